"""Minimises the penalised objective, with CRFsuite's rules for when to stop."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from chaintag.arrays import Floats
from chaintag.sklearn.lbfgs import Step, descend
from chaintag.sklearn.objective import Data, Objective, Support

_LARGE_VALUE = 10


class Settings(NamedTuple):
    """With CRFsuite's names and defaults."""

    c1: float = 0.0
    c2: float = 1.0
    min_freq: float = 0.0
    epsilon: float = 1e-5
    delta: float = 1e-5
    max_iterations: int = 2**31 - 1
    num_memories: int = 6
    period: int = 10
    max_linesearch: int = 20


def minimise(
    data: Data,
    support: Support,
    start: Floats,
    settings: Settings,
    threads: int | None,
    report: Callable[[int, Step], None],
) -> Floats:
    """The weights at the minimum of the negative log-likelihood + c1 |w| + c2 |w|^2."""
    objective = Objective(data, support, threads)
    unit = 1 / _scales(data, support)  # the search runs on weights / unit

    def penalised(x: Floats) -> tuple[float, Floats]:
        weights = x * unit
        value, gradient = objective(weights)
        gradient += 2 * settings.c2 * weights
        gradient *= unit
        return value + settings.c2 * float(weights @ weights), gradient

    l1 = settings.c1 * unit if settings.c1 else None
    values: list[float] = []
    weights = start
    if not len(start):
        return start
    with threadpool_limits(1, "blas"):  # its idle threads spin, and would starve ours
        steps = descend(penalised, start / unit, l1, settings.num_memories, settings.max_linesearch)
        for iteration, step in enumerate(steps):
            weights = step.x * unit
            values.append(step.value)
            if iteration:
                report(iteration, step._replace(x=weights))
            flat = step.slope <= settings.epsilon * max(1.0, float(np.linalg.norm(weights)))
            stalled = 0 < settings.period <= iteration and (
                values[-1 - settings.period] - step.value < settings.delta * step.value
            )
            if flat or stalled or iteration == settings.max_iterations:
                break
    return weights


def _scales(data: Data, support: Support) -> Floats:
    """A value of 1e4 makes its weight 1e8 times stiffer than others, which would stall L-BFGS.

    Ordinary features are left alone. Scaling them by their counts lowers the loss sooner, but
    is slow to share weight evenly between features that always occur together.
    """
    matrix = data.features
    uses = np.bincount(matrix.indices, minlength=matrix.shape[1]).clip(1)
    sizes = np.sqrt(np.bincount(matrix.indices, matrix.data**2, matrix.shape[1]) / uses)
    sizes[sizes < _LARGE_VALUE] = 1
    return np.concatenate([sizes[support.attributes], np.ones(support.transitions.sum())])
