"""Transition, start and stop scores, checked and laid out once for any number of chains."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from chaintag._support.arguments import whole_number
from chaintag._support.arrays import Floats, read_only
from chaintag._support.limits import check_tag_count
from chaintag.chain import builds, checks

if TYPE_CHECKING:
    from chaintag.chain.kernels import Kernels, LogKernels

# A move this far below the best is never drawn, so for a sampler it is forbidden.
_AS_GOOD_AS_FORBIDDEN = 100.0


class Moves:
    """Read-only scores for `Chain.from_moves`. `dtype` is numpy.float32 or numpy.float64."""

    n_tags: int
    dtype: type
    kernels: "Kernels"
    _scores: list[Floats]

    def __init__(
        self,
        n_tags: int,
        transitions: ArrayLike,
        start: ArrayLike | None = None,
        stop: ArrayLike | None = None,
        *,
        dtype: DTypeLike = np.float32,
    ) -> None:
        n_tags, width = whole_number("n_tags", n_tags, least=1), np.dtype(dtype).type
        check_tag_count(n_tags)
        if width not in builds.MODULES:
            raise ValueError(f"dtype must be float32 or float64, not {np.dtype(dtype)}")
        scores = [checks.move_scores("transitions", transitions, (n_tags, n_tags), width)]
        for name, edge in (("start", start), ("stop", stop)):
            scores.append(
                np.zeros(n_tags, width)
                if edge is None
                else checks.move_scores(name, edge, (n_tags,), width)
            )
        kernels = builds.MODULES[width].Kernels(*scores)
        vars(self).update(n_tags=n_tags, dtype=width, kernels=kernels, _scores=scores)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a Moves is read-only; for another {name}, make another Moves")

    @classmethod
    def from_square(cls, scores: Floats) -> "Moves":
        """From [K + 1, K + 1], where the last tag is the edge of the sentence."""
        parts = scores[:-1, :-1], scores[-1, :-1], scores[:-1, -1]
        return cls(len(scores) - 1, *parts, dtype=scores.dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Moves, dtype=self.dtype), (self.n_tags, *self._scores)

    @property
    def transitions(self) -> Floats:
        return read_only(self._scores[0])

    @property
    def start(self) -> Floats:
        return read_only(self._scores[1])

    @property
    def stop(self) -> Floats:
        return read_only(self._scores[2])

    def at_temperature(self, temperature: float) -> "Moves":
        """Every score divided by `temperature`."""
        if temperature == 1:
            return self
        scores = (array / temperature for array in self._scores)
        return Moves(self.n_tags, *scores, dtype=self.dtype)

    @cached_property
    def log_kernels(self) -> "LogKernels":
        scores = (array.astype(np.float64) for array in self._scores)
        return builds.MODULES[np.float64].LogKernels(*scores)

    @cached_property
    def constrained(self) -> bool:
        """Whether some move is forbidden, which can trap a sampler that changes one word."""
        lowest, highest = float(self.transitions.min()), float(self.transitions.max())
        return lowest <= highest - _AS_GOOD_AS_FORBIDDEN
