"""A layer's transitions, and the CRF loss that trains them and the network."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from chaintag._support.arrays import Floats, Integers
from chaintag.chain import Chain, Moves, as_labels
from chaintag.data import Layer
from chaintag.storage.weights import as_square


class CrfLoss(nn.Module):
    def __init__(self, layer: Layer) -> None:
        super().__init__()
        self._legal = layer.legal.square()
        self.moves = nn.Parameter(torch.empty(self._legal.shape).uniform_(-0.1, 0.1))

    def square(self) -> Floats:
        """The transitions, with -inf for what the scheme forbids."""
        return np.where(self._legal, self.moves.numpy(force=True), -np.inf)

    def forward(self, emissions: Tensor, tags: Integers, offsets: Integers) -> Tensor:
        """-log p(tags), summed over the sentences, and over the tags of unlabelled words."""
        loss: Tensor = _Loss.apply(emissions, self.moves, self.square(), tags, offsets)  # type: ignore[no-untyped-call]
        return loss


class _Loss(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        emissions: Tensor,
        moves: Tensor,
        square: Floats,
        tags: Integers,
        offsets: Integers,
    ) -> Tensor:
        scores, threads = emissions.to(moves.dtype).numpy(force=True), torch.get_num_threads()
        chain = Chain.from_moves(scores, Moves.from_square(square), offsets, threads=threads)
        gradient = chain.likelihood_gradient(as_labels(tags, chain.moves.n_tags))
        of_moves = as_square(gradient.transitions, gradient.start, gradient.stop)
        ctx.gradients = [
            torch.from_numpy(array).to(like.dtype).to(like.device)  # MPS takes no float64
            for array, like in ((gradient.emissions, emissions), (of_moves, moves))
        ]
        return moves.new_tensor(-gradient.log_likelihood.sum())

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * -upstream for gradient in ctx.gradients), None, None, None
