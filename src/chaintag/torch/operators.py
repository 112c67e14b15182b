"""`PaddedBatch` as operators that autograd and `torch.compile` can see through."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from chaintag.torch.padded import PaddedBatch, result_type


@torch.library.custom_op("chaintag::log_likelihood", mutates_args=())
def log_likelihood(
    emissions: Tensor,
    transitions: Tensor,
    start: Tensor,
    stop: Tensor,
    tags: Tensor,
    mask: Tensor | None,
    batch_first: bool,
) -> Tensor:
    return PaddedBatch(
        emissions, transitions, start, stop, tags, mask, batch_first
    ).log_likelihood()


@torch.library.custom_op("chaintag::log_likelihood_backward", mutates_args=())
def log_likelihood_backward(
    upstream: Tensor, scores: list[Tensor], tags: Tensor, mask: Tensor | None, batch_first: bool
) -> list[Tensor]:
    emissions, transitions, start, stop = scores
    return PaddedBatch(emissions, transitions, start, stop, tags, mask, batch_first).gradients(
        upstream
    )


@torch.library.custom_op("chaintag::viterbi", mutates_args=())
def viterbi(scores: list[Tensor], mask: Tensor | None, batch_first: bool, pad: int) -> Tensor:
    emissions, transitions, start, stop = scores
    batch = PaddedBatch(emissions, transitions, start, stop, None, mask, batch_first)
    return batch.padded(batch.chain.viterbi()[0], pad)


@log_likelihood.register_fake
def _(emissions: Tensor, *others: Any) -> Tensor:
    return emissions.new_empty(
        emissions.shape[0 if others[-1] else 1], dtype=result_type(emissions)
    )


@log_likelihood_backward.register_fake
def _(upstream: Tensor, scores: list[Tensor], *others: Any) -> list[Tensor]:
    return [tensor.new_empty(tensor.shape) for tensor in scores]


@viterbi.register_fake
def _(scores: list[Tensor], *others: Any) -> Tensor:
    return scores[0].new_empty(scores[0].shape[:2], dtype=torch.int64)


def _save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:-1])
    ctx.batch_first = inputs[-1]


def _backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
    *scores, tags, mask = ctx.saved_tensors
    return *log_likelihood_backward(upstream, scores, tags, mask, ctx.batch_first), None, None, None


log_likelihood.register_autograd(_backward, setup_context=_save)


class EagerLogLikelihood(torch.autograd.Function):
    """`log_likelihood` outside a compiler, where dispatch would cost more than the kernels."""

    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> Tensor:
        ctx.save_for_backward(*inputs[:-1])
        batch = ctx.batch = PaddedBatch(*inputs)
        return batch.log_likelihood()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        _ = ctx.saved_tensors  # raises if one was changed in place, as the batch shares its memory
        return *ctx.batch.gradients(upstream), None, None, None
