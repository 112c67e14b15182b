"""Padded tensors as a `Chain` over the kept positions, and its results as padded tensors."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from chaintag._support.arrays import Array, Floats, offsets_from
from chaintag.chain import Chain, Moves
from chaintag.chain.builds import MODULES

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
        scores: Sequence[Tensor],
        tags: Tensor | None,
        mask: Tensor | None,
        batch_first: bool,
        may_overflow: bool = False,
    ) -> None:
        """`scores` are emissions and transitions. If they `may_overflow`, that gives NaN."""
        self._inputs, self._batch_first, self._may_overflow = scores, batch_first, may_overflow
        emissions, *self._moves = map(_as_array, scores)
        rows = self._by_row(emissions)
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
            word, tag = np.argwhere(~(emissions <= MODULES[moves.dtype].LARGEST_SCORE))[0].tolist()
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
        if self._kept is None:
            padded = self._by_row(packed.reshape(*self._shape, *packed.shape[1:]))
        else:
            padded = np.full((*self._inputs[0].shape[:2], *packed.shape[1:]), fill, packed.dtype)
            self._by_row(padded)[self._kept] = packed
        tensor = torch.from_numpy(np.ascontiguousarray(padded))
        return tensor if self._inputs[0].is_cpu else tensor.to(self._inputs[0].device)

    def lists(self, tags: Array) -> list[list[int]]:
        if self._kept is None:
            rows: list[list[int]] = tags.reshape(self._shape).tolist()
            return rows
        flat, bounds = tags.tolist(), self._offsets.tolist()
        return [flat[first:end] for first, end in pairwise(bounds)]

    def _tensor(self, values: Any) -> Tensor:
        tensor = torch.from_numpy(np.asarray(values, self._emissions.dtype))
        return tensor if self._inputs[0].is_cpu else tensor.to(self._inputs[0].device)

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
        return self._as_tensors(self._differentiated(_as_array(upstream).astype(np.float64))[:4])

    def sum_with_gradients(self, factor: float) -> tuple[Tensor, Callable[[float], list[Tensor]]]:
        """The sum of the rows times `factor`, and its gradients for any upstream one."""
        *gradients, values = self._differentiated(np.full(self._shape[0], factor))

        def scaled(upstream: float) -> list[Tensor]:
            with np.errstate(all="ignore"):  # a loss scaler must see its own overflow
                return self._as_tensors([x * upstream for x in gradients])

        return self._tensor(values.sum() * factor), scaled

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
        return [np.full_like(x, np.nan) for x in (self._emissions, *self._moves, weights)]

    def _as_tensors(self, gradients: Sequence[Floats]) -> list[Tensor]:
        tensors = (self.padded(gradients[0], 0), *map(torch.from_numpy, gradients[1:]))
        pairs = zip(tensors, self._inputs, strict=True)
        return [  # the type first, as MPS takes no float64
            x if like.is_cpu and x.dtype is like.dtype else x.to(like.dtype).to(like.device)
            for x, like in pairs
        ]
