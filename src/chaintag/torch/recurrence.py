"""The layer's sums in PyTorch's own operations, for what must see inside them.

That is `torch.func` and second derivatives. Everything else goes through the kernels.
"""

import torch
from torch import Tensor

from chaintag.torch.padded import IGNORED, result_type

_FORBIDDEN = -1e30  # in place of -inf, whose gradients would be NaN


# alpha[t, j] = emissions[t, j] + log sum_i exp(alpha[t-1, i] + transitions[i, j])
def _log_partition(emissions: Tensor, moves: list[Tensor], kept: Tensor) -> Tensor:
    transitions, start, stop = (x.to(emissions.dtype).clamp(min=_FORBIDDEN) for x in moves)
    alpha, has_begun = emissions.new_zeros(emissions.shape[1:]), kept.new_zeros(kept.shape[1], 1)
    for scores, is_kept in zip(emissions.clamp(min=_FORBIDDEN), kept[..., None], strict=True):
        arrival = torch.where(has_begun, (alpha[..., None] + transitions).logsumexp(1), start)
        alpha, has_begun = torch.where(is_kept, arrival + scores, alpha), has_begun | is_kept
    return torch.where(has_begun[:, 0], (alpha + stop).logsumexp(1), 0)


def kept_positions(emissions: Tensor, tags: Tensor | None, mask: Tensor | None) -> Tensor:
    kept = torch.ones_like(emissions[..., 0], dtype=torch.bool) if mask is None else mask != 0
    return kept & (tags.long() != IGNORED) if tags is not None and tags.dim() == 2 else kept


def path_score(emissions: Tensor, moves: list[Tensor], tags: Tensor, mask: Tensor | None) -> Tensor:
    """Here time is the first dimension."""
    kept, dtype = kept_positions(emissions, tags, mask), result_type(emissions)
    emissions, transitions, start, stop = (x.to(dtype) for x in (emissions, *moves))
    tags, places = torch.where(kept, tags.long(), 0), torch.arange(len(tags), device=tags.device)
    latest = torch.where(kept, places[:, None], -1).cummax(0).values
    before = torch.cat([torch.full_like(latest[:1], -1), latest[:-1]])
    entering = torch.where(
        before < 0, start[tags], transitions[tags.gather(0, before.clamp(min=0)), tags]
    )
    steps = torch.where(kept, entering + emissions.gather(2, tags[..., None])[..., 0], 0)
    last = tags.gather(0, latest[-1:].clamp(min=0))[0]
    return steps.sum(0) + torch.where(latest[-1] < 0, 0, stop[last])


def log_likelihood(
    emissions: Tensor,
    moves: list[Tensor],
    tags: Tensor | None,
    mask: Tensor | None,
    batch_first: bool,
) -> Tensor:
    """As `PaddedBatch.log_likelihood`."""
    if batch_first:
        emissions = emissions.transpose(0, 1)
        tags, mask = (None if x is None else x.transpose(0, 1) for x in (tags, mask))
    # In float32, a path through a mask such as -1e9 would lose all else. MPS has nothing wider.
    wide = emissions.to(torch.float32 if emissions.is_mps else torch.float64)
    return _log_likelihood(wide, moves, tags, mask).to(result_type(emissions))


def _log_likelihood(
    emissions: Tensor, moves: list[Tensor], tags: Tensor | None, mask: Tensor | None
) -> Tensor:
    kept = kept_positions(emissions, tags, mask)
    emissions = torch.where(kept[..., None], emissions, 0)
    tops = emissions.detach().amax(2, keepdim=True).nan_to_num(neginf=0)
    emissions = emissions - tops
    log_z = _log_partition(emissions, moves, kept)
    if tags is None:
        return -(log_z + tops.sum((0, 2)))
    if tags.dim() == 2:
        return path_score(emissions, moves, tags, mask) - log_z
    gold = _log_partition(torch.where(tags, emissions, _FORBIDDEN), moves, kept)
    return torch.where(gold > _FORBIDDEN / 2, gold - log_z, -torch.inf)
