"""Padded tensors as a `Chain` over the kept positions, and its results as padded tensors."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from chaintag._support.arrays import Array, Floats, offsets_from
from chaintag.chain import Chain, Moves, builds

IGNORED = -100
_WITHOUT_AUTOCAST = () if torch.amp.is_autocast_available("mps") else ("mps",)  # as in 2.4
_MOST_IN_ONE_CALL = 2**24  # scores times tags; more are worth sharing among threads


def _as_array(tensor: Tensor) -> Array:
    try:
        return tensor.numpy(force=True)
    except TypeError:  # NumPy has no bfloat16
        return tensor.float().numpy(force=True)


def result_type(emissions: Tensor) -> torch.dtype:
    return torch.float64 if emissions.dtype == torch.float64 else torch.float32


def in_mixed_precision(emissions: Tensor) -> bool:
    """Scores may then overflow, and a loss that is not finite makes `GradScaler` skip the step."""
    kind = emissions.device.type
    if emissions.element_size() == 2:
        return True
    return kind not in _WITHOUT_AUTOCAST and torch.is_autocast_enabled(kind)


def _width_of(emissions: Array) -> type:
    return np.float64 if emissions.itemsize == 8 else np.float32


def _beside(array: Array, like: Tensor) -> Tensor:
    tensor = torch.from_numpy(array)
    return tensor if like.is_cpu else tensor.to(like.device)


def sum_with_gradients(
    scores: Sequence[Tensor],
    tags: Tensor | None,
    mask: Tensor | None,
    batch_first: bool,
    factor: float,
) -> tuple[Tensor, list[Floats]]:
    """The sum of the rows' log-likelihoods times `factor`, and its gradient for each of `scores`.

    The usual batch takes one compiled call, which declines any that needs a closer look.
    """
    found = None
    if tags is not None and tags.dim() == 2:
        arrays = list(map(_as_array, scores))
        emissions, kept = arrays[0], None if mask is None else _as_array(mask)
        if emissions.size * emissions.shape[2] <= _MOST_IN_ONE_CALL:
            build = builds.MODULES[_width_of(emissions)]
            found = build.padded_likelihood(arrays, _as_array(tags), kept, batch_first, factor)
    if found is None:
        batch = PaddedBatch(scores, tags, mask, batch_first, in_mixed_precision(scores[0]))
        found = batch.sum_with_gradients(factor)
    return _beside(found[0], scores[0]), found[1]


def scaled_tensors(
    gradients: Sequence[Floats], factor: float, scores: Sequence[Tensor]
) -> list[Tensor]:
    """Each gradient times `factor`, on the device of its scores. Autograd gives it their type."""
    times = builds.MODULES[gradients[0].dtype.type].times
    tensors = [torch.from_numpy(times(x, factor)) for x in gradients]
    return [  # the type first, as MPS takes no float64
        x if like.is_cpu else x.to(like.dtype).to(like.device)
        for x, like in zip(tensors, scores, strict=True)
    ]


class PaddedBatch:
    """`tags` is [B, T] of tag numbers, or [B, T, K] of the tags allowed, or None.

    With `batch_first` false, every padded tensor has its first two dimensions the other way round.
    """

    def __init__(
        self,
        scores: Sequence[Tensor],
        tags: Tensor | None,
        mask: Tensor | None,
        batch_first: bool,
        may_overflow: bool = False,
    ) -> None:
        """`scores` are emissions and transitions. If they `may_overflow`, that gives NaN."""
        self._inputs, self._batch_first, self._may_overflow = scores, batch_first, may_overflow
        emissions, *self._moves = map(_as_array, scores)
        rows = self._by_row(emissions.astype(_width_of(emissions), copy=False))
        labels = None if tags is None else self._by_row(_as_array(tags))
        kept = None if mask is None else self._by_row(_as_array(mask)).astype(bool, copy=False)
        if labels is not None and labels.ndim == 2 and labels.dtype.kind == "i":
            kept = labels != IGNORED if kept is None else kept & (labels != IGNORED)
        self._shape = n_rows, length = rows.shape[:2]
        self._kept = None if kept is None or kept.all() else kept
        self._labels = None if labels is None else self._pack(labels)
        self._emissions = self._pack(rows)
        if self._kept is None:
            self._offsets = np.arange(n_rows + 1) * length
        else:
            self._offsets = offsets_from(self._kept.sum(axis=1))

    @property
    def chain(self) -> Chain:
        emissions, threads = self._emissions, torch.get_num_threads()
        moves = Moves(emissions.shape[1], *self._moves, dtype=emissions.dtype)
        try:
            return Chain.from_moves(emissions, moves, self._offsets, threads=threads)
        except ValueError:
            limit = builds.MODULES[moves.dtype].LARGEST_SCORE
            word, tag = np.argwhere(~(emissions <= limit))[0].tolist()
            raise ValueError(
                f"emissions{[*self._place(word), tag]} is {emissions[word, tag]}; a score must be "
                "-inf or a number of a usual size, never NaN or +inf"
            ) from None

    def _place(self, word: int) -> list[int]:
        """In the user's tensors."""
        kept = np.ones(self._shape, bool) if self._kept is None else self._kept
        return [int(n) for n in np.argwhere(kept)[word][:: 1 if self._batch_first else -1]]

    def _explain(self, error: ValueError) -> None:
        """Returns only if it came of an overflow that is to show as NaN."""
        labels, n_tags = self._labels, self._emissions.shape[1]
        if labels is not None and labels.ndim == 1:
            for word in np.flatnonzero((labels < 0) | (labels >= n_tags)).tolist():
                found = f"tags{self._place(word)} is {labels[word]}"
                raise ValueError(f"tags run from 0 to {n_tags - 1}, but {found}") from None
        is_broken = not np.isfinite(self._emissions).all() or any(
            np.isnan(x).any() for x in self._moves
        )
        if not (self._may_overflow and is_broken):
            raise error

    def _by_row(self, padded: Array) -> Array:
        return padded if self._batch_first else padded.swapaxes(0, 1)

    def _pack(self, rows: Array) -> Array:
        if self._kept is None:
            return rows.reshape(self._shape[0] * self._shape[1], *rows.shape[2:])
        return np.asarray(rows[self._kept])

    def padded(self, packed: Array, fill: float) -> Tensor:
        """A result per word, in the layout of the emissions and on their device."""
        return _beside(self._padded_array(packed, fill), self._inputs[0])

    def _padded_array(self, packed: Array, fill: float) -> Array:
        if self._kept is None:
            padded = self._by_row(packed.reshape(*self._shape, *packed.shape[1:]))
        else:
            padded = np.full((*self._inputs[0].shape[:2], *packed.shape[1:]), fill, packed.dtype)
            self._by_row(padded)[self._kept] = packed
        return np.ascontiguousarray(padded)

    def lists(self, tags: Array) -> list[list[int]]:
        if self._kept is None:
            rows: list[list[int]] = tags.reshape(self._shape).tolist()
            return rows
        flat, bounds = tags.tolist(), self._offsets.tolist()
        return [flat[first:end] for first, end in pairwise(bounds)]

    def _tensor(self, values: Any) -> Tensor:
        return _beside(np.asarray(values, self._emissions.dtype), self._inputs[0])

    def log_likelihood(self) -> Tensor:
        """Of each row. Without tags, it is -log Z."""
        try:
            if self._labels is None:
                return self._tensor(-self.chain.log_partition())
            return self._tensor(self.chain.log_likelihood(self._labels))
        except ValueError as error:
            self._explain(error)
            return self._tensor(np.full(self._shape[0], np.nan))

    def gradients(self, upstream: Tensor) -> list[Tensor]:
        """Of sum_b upstream[b] * log_likelihood[b]."""
        first, *others = self._differentiated(_as_array(upstream).astype(np.float64))[:4]
        pairs = zip([self._padded_array(first, 0), *others], self._inputs, strict=True)
        # The type first, as MPS takes no float64.
        return [torch.from_numpy(x).to(like.dtype).to(like.device) for x, like in pairs]

    def sum_with_gradients(self, factor: float) -> tuple[Floats, list[Floats]]:
        first, *others, values = self._differentiated(np.full(self._shape[0], factor))
        gradients = [self._padded_array(first, 0), *others]
        return np.asarray(values.sum() * factor, first.dtype), gradients

    def _differentiated(self, weights: Floats) -> Sequence[Floats]:
        """The four gradients, and the rows' values."""
        try:
            if np.isfinite(weights).all():  # else a loss scaler overflowed, and must see that
                if self._labels is not None:
                    return self.chain.likelihood_gradient(self._labels, weights)
                *counts, log_z = self.chain.expected_counts(-weights)
                return [*counts, -log_z]
        except ValueError as error:
            self._explain(error)
        arrays = self._emissions, *self._moves, weights
        return [np.full(x.shape, np.nan, self._emissions.dtype) for x in arrays]
