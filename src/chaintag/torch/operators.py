"""`PaddedBatch` as operators that autograd, `torch.compile` and tracing can see through."""

from collections.abc import Callable, Sequence
from typing import Any, List, Optional  # noqa: UP035  # as PyTorch before 2.7 needs them

import torch
from torch import Tensor

from chaintag.torch import recurrence
from chaintag.torch.padded import (
    PaddedBatch,
    in_mixed_precision,
    result_type,
    scaled_tensors,
    sum_with_gradients,
)

Tensors = List[Tensor]  # noqa: UP006
MaybeTensor = Optional[Tensor]  # noqa: UP045

# They copy to the CPU, which a CUDA graph cannot record. Older PyTorch has no tag to say so.
_OPTIONS: dict[str, Any] = {"mutates_args": ()}
if hasattr(torch.Tag, "cudagraph_unsafe"):
    _OPTIONS["tags"] = (torch.Tag.cudagraph_unsafe,)


@torch.library.custom_op("chaintag::log_likelihood", **_OPTIONS)
def log_likelihood(
    emissions: Tensor,
    transitions: Tensor,
    start: Tensor,
    stop: Tensor,
    tags: MaybeTensor,
    mask: MaybeTensor,
    batch_first: bool,
    may_overflow: bool,
) -> Tensor:
    scores = emissions, transitions, start, stop
    return PaddedBatch(scores, tags, mask, batch_first, may_overflow).log_likelihood()


@torch.library.custom_op("chaintag::log_likelihood_backward", **_OPTIONS)
def log_likelihood_backward(
    upstream: Tensor, scores: Tensors, tags: MaybeTensor, mask: MaybeTensor, batch_first: bool
) -> Tensors:
    return PaddedBatch(scores, tags, mask, batch_first, True).gradients(upstream)


@torch.library.custom_op("chaintag::viterbi", **_OPTIONS)
def viterbi(scores: Tensors, mask: MaybeTensor, batch_first: bool, pad: int) -> Tensor:
    batch = PaddedBatch(scores, None, mask, batch_first)
    return batch.padded(batch.chain.viterbi()[0], pad)


@torch.library.custom_op("chaintag::marginals", **_OPTIONS)
def marginals(scores: Tensors, mask: MaybeTensor, batch_first: bool) -> Tensor:
    batch = PaddedBatch(scores, None, mask, batch_first)
    return batch.padded(batch.chain.marginals(), 0)


@log_likelihood.register_fake
def _(emissions: Tensor, *others: Any) -> Tensor:
    n_rows = emissions.shape[0 if others[-2] else 1]
    return emissions.new_empty(n_rows, dtype=result_type(emissions))


@log_likelihood_backward.register_fake
def _(upstream: Tensor, scores: Tensors, *others: Any) -> Tensors:
    return [tensor.new_empty(tensor.shape) for tensor in scores]


@viterbi.register_fake
def _(scores: Tensors, *others: Any) -> Tensor:
    return scores[0].new_empty(scores[0].shape[:2], dtype=torch.int64)


@marginals.register_fake
def _(scores: Tensors, *others: Any) -> Tensor:
    return scores[0].new_empty(scores[0].shape, dtype=result_type(scores[0]))


def _save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:-2])
    ctx.batch_first = inputs[-2]


def _backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
    *scores, tags, mask = ctx.saved_tensors
    if torch.is_grad_enabled():
        return *_differentiable(ctx, upstream), None, None, None, None
    gradients = log_likelihood_backward(upstream, scores, tags, mask, ctx.batch_first)
    return *gradients, None, None, None, None


log_likelihood.register_autograd(_backward, setup_context=_save)


def _differentiable(ctx: Any, upstream: Tensor) -> list[Tensor | None]:
    """For `create_graph=True`. Views keep apart the inputs that are made from one another."""
    *saved, tags, mask = ctx.saved_tensors
    scores = [x.view_as(x) for x in saved]
    values = recurrence.log_likelihood(scores[0], scores[1:], tags, mask, ctx.batch_first)
    wanted = [x for x in scores if x.requires_grad]
    upstream = upstream.expand_as(values)
    found = iter(
        torch.autograd.grad(values, wanted, upstream, create_graph=True, allow_unused=True)
    )
    return [next(found) if x.requires_grad else None for x in scores]


class EagerLogLikelihood(torch.autograd.Function):
    """`log_likelihood` outside a compiler, where dispatch would cost more than the kernels.

    With a `factor`, it sums the rows times that, and finds the gradient in the same pass.
    """

    @staticmethod
    def forward(
        ctx: Any, given: tuple[MaybeTensor, MaybeTensor, bool, float | None], *scores: Tensor
    ) -> Tensor:
        """Autograd looks at every argument, so those without a gradient come as one."""
        tags, mask, ctx.batch_first, ctx.factor = given
        ctx.save_for_backward(*scores, tags, mask)
        if ctx.factor is None:
            batch = ctx.batch = PaddedBatch(scores, *given[:3], in_mixed_precision(scores[0]))
            return batch.log_likelihood()
        value, ctx.gradients = sum_with_gradients(scores, *given[:3], ctx.factor)
        return value

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        saved = ctx.saved_tensors  # raises if one was changed in place; a batch shares its memory
        gradients: Sequence[Tensor | None]
        if torch.is_grad_enabled():
            gradients = _differentiable(ctx, upstream * (1 if ctx.factor is None else ctx.factor))
        elif ctx.factor is None:
            gradients = ctx.batch.gradients(upstream)
        else:
            gradients = scaled_tensors(ctx.gradients, upstream.item(), saved[:4])
        return None, *gradients


eager_log_likelihood: Callable[..., Tensor] = EagerLogLikelihood.apply
