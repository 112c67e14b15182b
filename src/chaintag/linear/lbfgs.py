"""The trainer that finds CRFsuite's optimum, with CRFsuite's rules for when to stop."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from chaintag._support.arrays import Floats
from chaintag._support.progress import Progress, silent
from chaintag.linear._algebra import dot
from chaintag.linear._counts import uses
from chaintag.linear.examples import Examples, Features
from chaintag.linear.objective import Objective
from chaintag.linear.quasi_newton import descend
from chaintag.linear.support import LAST_ITERATION, Iteration, Support, SupportedTrainer
from chaintag.linear.trainer import Fit

_LARGE_VALUE = 10


@dataclass(frozen=True)
class Lbfgs(SupportedTrainer):
    """Minimises -log-likelihood + c1 |w| + c2 |w|^2."""

    c1: float = 0.0
    c2: float = 1.0
    epsilon: float = 1e-5
    delta: float = 1e-5
    max_iterations: int = 0  # no limit
    num_memories: int = 6
    period: int = 10
    max_linesearch: int = 20

    def fit(self, examples: Examples, progress: Progress = silent) -> Fit:
        support = self.support_of(examples)
        unit = 1 / _scales(examples.features, support)  # the search runs on weights / unit
        objective = Objective(examples, support, self.threads)

        def penalised(x: Floats) -> tuple[float, Floats]:
            weights = x * unit
            value, gradient = objective(weights)
            gradient += 2 * self.c2 * weights
            gradient *= unit
            return value + self.c2 * dot(weights, weights), gradient

        weights = support.parameters_of(self.start)
        l1 = self.c1 * unit if self.c1 else None
        losses: list[float] = []
        steps = descend(penalised, weights / unit, l1, self.num_memories, self.max_linesearch)
        for number, step in enumerate(steps):
            weights = step.x * unit
            norm = math.sqrt(dot(weights, weights))
            losses.append(step.value)
            progress("Training", number, self.max_iterations or None)
            if number and self.watch:
                facts = {
                    "feature_norm": norm,
                    "error_norm": step.slope,
                    "active_features": int(np.count_nonzero(weights)),
                    "linesearch_trials": step.n_trials,
                    "linesearch_step": step.share,
                }
                self.watch(
                    Iteration(
                        number, step.value, facts, partial(self.fit_at, weights, support, examples)
                    )
                )
            reasons = {
                "the gradient fell below epsilon": step.slope <= self.epsilon * max(1.0, norm),
                "the loss fell by less than delta in a period": 0 < self.period <= number
                and losses[-1 - self.period] - step.value < self.delta * step.value,
                LAST_ITERATION: 0 < self.max_iterations == number,
            }
            for reason in (reason for reason, holds in reasons.items() if holds):
                return self.fit_at(weights, support, examples, reason)
        return self.fit_at(weights, support, examples, "no step lowers the loss any further")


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
