"""Transition, start and stop scores, checked and laid out once for any number of chains."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from chaintag.chain import builds, checks
from chaintag.limits import check_tag_count

if TYPE_CHECKING:
    from chaintag.chain._base import LogKernels

# A move this far below the best is never drawn, so for a sampler it is forbidden.
_AS_GOOD_AS_FORBIDDEN = 100.0


class Moves:
    def __init__(
        self,
        n_tags: int,
        transitions: ArrayLike,
        start: ArrayLike | None = None,
        stop: ArrayLike | None = None,
        *,
        dtype: type = np.float32,
    ) -> None:
        check_tag_count(n_tags)
        self.n_tags = n_tags
        self.transitions = checks.move_scores("transitions", transitions, (n_tags, n_tags), dtype)
        self.start, self.stop = (
            np.zeros(n_tags, dtype)
            if scores is None
            else checks.move_scores(name, scores, (n_tags,), dtype)
            for name, scores in (("start", start), ("stop", stop))
        )
        self.kernels = builds.MODULES[dtype].Kernels(self.transitions, self.start, self.stop)

    def __reduce__(self) -> tuple[Any, ...]:
        scores = (self.transitions, self.start, self.stop)
        return partial(Moves, dtype=self.start.dtype.type), (self.n_tags, *scores)

    def times(self, factor: float) -> "Moves":
        scores = (factor * array for array in (self.transitions, self.start, self.stop))
        return Moves(self.n_tags, *scores, dtype=self.start.dtype.type)

    @cached_property
    def log_kernels(self) -> "LogKernels":
        scores = (array.astype(np.float64) for array in (self.transitions, self.start, self.stop))
        return builds.MODULES[np.float64].LogKernels(*scores)

    @cached_property
    def constrained(self) -> bool:
        """Whether some move is forbidden, which can trap a sampler that changes one word."""
        lowest, highest = float(self.transitions.min()), float(self.transitions.max())
        return lowest <= highest - _AS_GOOD_AS_FORBIDDEN
