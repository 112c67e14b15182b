"""Padded tensors as a `Chain` over the kept positions, and its results as padded tensors."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from chaintag._support.arrays import Array, Floats
from chaintag.chain import Chain

IGNORED = -100


def _as_array(tensor: Tensor) -> Array:
    if tensor.dtype in (torch.float16, torch.bfloat16):
        tensor = tensor.float()
    return tensor.numpy(force=True)


def result_type(emissions: Tensor) -> torch.dtype:
    return torch.float64 if emissions.dtype == torch.float64 else torch.float32


class PaddedBatch:
    """`tags` is [B, T] of tag numbers, or [B, T, K] of the tags allowed, or None.

    With `batch_first` false, every padded tensor has its first two dimensions the other way round.
    """

    def __init__(
        self,
        emissions: Tensor,
        transitions: Tensor,
        start: Tensor,
        stop: Tensor,
        tags: Tensor | None,
        mask: Tensor | None,
        batch_first: bool,
    ) -> None:
        self._inputs, self._batch_first = (emissions, transitions, start, stop), batch_first
        scores = self._by_row(_as_array(emissions))
        labels = None if tags is None else self._by_row(_as_array(tags))
        kept = None if mask is None else self._by_row(_as_array(mask)).astype(bool, copy=False)
        if labels is not None and labels.ndim == 2 and labels.dtype.kind == "i":
            kept = labels != IGNORED if kept is None else kept & (labels != IGNORED)
        self._shape = n_rows, length = scores.shape[:2]
        self._kept = None if kept is None or kept.all() else kept
        self.lengths = np.full(n_rows, length) if self._kept is None else self._kept.sum(axis=1)
        self._labels = None if labels is None else self._pack(labels)
        moves = map(_as_array, (transitions, start, stop))
        threads = torch.get_num_threads()
        self.chain = Chain(self._pack(scores), *moves, lengths=self.lengths, threads=threads)

    def _by_row(self, padded: Array) -> Array:
        return padded if self._batch_first else padded.swapaxes(0, 1)

    def _pack(self, rows: Array) -> Array:
        if self._kept is None:
            return rows.reshape(self._shape[0] * self._shape[1], *rows.shape[2:])
        return np.asarray(rows[self._kept])

    def padded(self, packed: Array, fill: float) -> Tensor:
        """A result per word, in the layout of the emissions and on their device."""
        if self._kept is None:
            padded = self._by_row(packed.reshape(*self._shape, *packed.shape[1:]))
        else:
            padded = np.full((*self._inputs[0].shape[:2], *packed.shape[1:]), fill, packed.dtype)
            self._by_row(padded)[self._kept] = packed
        return torch.from_numpy(np.ascontiguousarray(padded)).to(self._inputs[0].device)

    def lists(self, tags: Array) -> list[list[int]]:
        if self._kept is None:
            rows: list[list[int]] = tags.reshape(self._shape).tolist()
            return rows
        flat, bounds = tags.tolist(), self.chain.offsets.tolist()
        return [flat[first:end] for first, end in pairwise(bounds)]

    def log_likelihood(self) -> Tensor:
        assert self._labels is not None
        values: Floats = self.chain.log_likelihood(self._labels).astype(
            self.chain.moves.dtype, copy=False
        )
        return torch.from_numpy(values).to(self._inputs[0].device)

    def gradients(self, upstream: Tensor) -> list[Tensor]:
        """Of sum_b upstream[b] * log_likelihood[b]."""
        chain, labels = self.chain, self._labels
        assert labels is not None
        weights = _as_array(upstream).astype(np.float64)
        gradients: list[Floats]
        if not np.isfinite(weights).all():  # a loss scaler overflowed, and must see that it did
            shapes = (chain.emissions, chain.transitions, chain.start, chain.stop)
            gradients = [np.full_like(scores, np.nan) for scores in shapes]
        else:
            gradients = list(chain.likelihood_gradient(labels, weights)[:4])
        tensors = (self.padded(gradients[0], 0), *map(torch.from_numpy, gradients[1:]))
        return [tensor.to(like) for tensor, like in zip(tensors, self._inputs, strict=True)]
