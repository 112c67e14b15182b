"""The trainer that finds CRFsuite's optimum, with CRFsuite's rules for when to stop."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Floats
from chaintag._support.progress import Progress, silent
from chaintag.linear._algebra import dot
from chaintag.linear._counts import uses
from chaintag.linear.examples import Examples, Features
from chaintag.linear.objective import Objective, Support
from chaintag.linear.quasi_newton import descend
from chaintag.linear.trainer import Fit, Trainer

_LARGE_VALUE = 10


class Iteration(NamedTuple):
    number: int
    loss: float
    slope: float  # the length of the steepest direction
    n_weights: int  # those that are not 0
    norm: float
    fit: Callable[[], Fit]


@dataclass(frozen=True)
class Lbfgs(Trainer):
    """Minimises -log-likelihood + c1 |w| + c2 |w|^2. The names and defaults are CRFsuite's."""

    c1: float = 0.0
    c2: float = 1.0
    min_freq: float = 0.0
    epsilon: float = 1e-5
    delta: float = 1e-5
    max_iterations: int = 0  # no limit
    num_memories: int = 6
    period: int = 10
    max_linesearch: int = 20
    all_possible_states: bool = False
    all_possible_transitions: bool = False
    threads: int | None = None
    start: Fit | None = None
    watch: Callable[[Iteration], None] | None = None

    def fit(self, examples: Examples, progress: Progress = silent) -> Fit:
        everything = self.all_possible_states, self.all_possible_transitions
        support = Support.of(examples, self.min_freq, *everything)
        unit = 1 / _scales(examples.features, support)  # the search runs on weights / unit
        objective = Objective(examples, support, self.threads)

        def penalised(x: Floats) -> tuple[float, Floats]:
            weights = x * unit
            value, gradient = objective(weights)
            gradient += 2 * self.c2 * weights
            gradient *= unit
            return value + self.c2 * dot(weights, weights), gradient

        weights = objective.parameters_of(self.start) if self.start else np.zeros(support.size)
        l1 = self.c1 * unit if self.c1 else None
        losses: list[float] = []
        steps = descend(penalised, weights / unit, l1, self.num_memories, self.max_linesearch)
        for number, step in enumerate(steps):
            weights = step.x * unit
            norm = math.sqrt(dot(weights, weights))
            losses.append(step.value)
            progress("Training", number, self.max_iterations or None)
            if number and self.watch:
                n_weights, fit = int(np.count_nonzero(weights)), partial(objective.fit_at, weights)
                self.watch(Iteration(number, step.value, step.slope, n_weights, norm, fit))
            flat = step.slope <= self.epsilon * max(1.0, norm)
            stalled = 0 < self.period <= number and (
                losses[-1 - self.period] - step.value < self.delta * step.value
            )
            if flat or stalled or 0 < self.max_iterations == number:
                break
        return objective.fit_at(weights)


def _scales(features: Features, support: Support) -> Floats:
    """A value of 1e4 makes its weight 1e8 times stiffer than others, which would stall L-BFGS.

    Ordinary features are left alone. Scaling them by their counts lowers the loss sooner, but
    is slow to share weight evenly between features that always occur together.
    """
    scales, values = np.ones(support.size), features.values
    if values is not None and max(values.max(initial=0), -values.min(initial=0)) >= _LARGE_VALUE:
        squares = np.bincount(features.numbers, values**2, features.n_features)
        sizes = np.sqrt(squares / uses(features).clip(1))
        scales[: len(support.tags)] = np.where(sizes < _LARGE_VALUE, 1, sizes)[support.features()]
    return scales
