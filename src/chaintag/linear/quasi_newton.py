"""L-BFGS, and its orthant-wise form (Andrew and Gao, 2007) for an L1 penalty."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Floats
from chaintag.linear._algebra import add_scaled, dot, pseudo_gradient

_SUFFICIENT_DECREASE = 1e-4


class Point(NamedTuple):
    x: Floats
    value: float  # with the L1 penalty
    gradient: Floats  # without it


class Step(NamedTuple):
    x: Floats
    value: float
    slope: float  # the length of the steepest direction
    n_trials: int  # of the search that led here
    share: float  # of the full step, that it took


def descend(
    function: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    l1: Floats | None,
    memories: int,
    most_trials: int,
) -> Iterator[Step]:
    """The start, then each improvement on function(x) + sum(l1 * |x|), until none is found."""

    def evaluate(x: Floats) -> Point:
        value, gradient = function(x)
        return Point(x, value + (0.0 if l1 is None else dot(l1, np.abs(x))), gradient)

    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=memories)
    point, n_trials, share = evaluate(start), 0, 0.0
    while True:
        steepest = point.gradient if l1 is None else pseudo_gradient(point.x, point.gradient, l1)
        slope = float(np.sqrt(dot(steepest, steepest)))
        yield Step(point.x, point.value, slope, n_trials, share)
        if slope == 0:
            return
        while True:
            direction = _two_loops(steepest, history) if history else steepest / -slope
            found = _search(evaluate, point, direction, steepest, l1 is not None, most_trials)
            if found is not None:
                break
            if not history:
                return
            history.clear()
        better, move, n_trials, share = found
        change = better.gradient - point.gradient
        if (curvature := dot(move, change)) > 0:
            history.append((move, change, curvature))
        point = better


def _two_loops(gradient: Floats, history: deque[tuple[Floats, Floats, float]]) -> Floats:
    """-H gradient, where H is the inverse Hessian that the remembered steps suggest.

    Each update of the direction also takes the product that the next one needs.
    """
    moves, changes, curvatures = zip(*history, strict=True)
    direction, shares = -gradient, []
    product = dot(direction, moves[-1])
    for n in reversed(range(len(history))):
        shares.append(product / curvatures[n])
        product = add_scaled(direction, changes[n], -shares[-1], moves[n - 1] if n else changes[0])
    scale = curvatures[-1] / dot(changes[-1], changes[-1])
    direction *= scale
    product *= scale
    for n, following in enumerate([*changes[1:], direction]):
        product = add_scaled(direction, moves[n], shares.pop() - product / curvatures[n], following)
    return direction


def _search(
    evaluate: Callable[[Floats], Point],
    point: Point,
    direction: Floats,
    steepest: Floats,
    orthant_wise: bool,
    most_trials: int,
) -> tuple[Point, Floats, int, float] | None:
    """Backtrack until the value falls enough. Returns the point, the move, and how it was found."""
    if orthant_wise:
        direction *= direction * steepest < 0
    share = 1.0
    for n_trials in range(1, most_trials + 1):
        x = point.x + direction
        if orthant_wise:
            x *= x * point.x >= 0  # a weight stops at zero rather than crossing it
        trial, move = evaluate(x), x - point.x
        promised = dot(steepest, move)
        if promised < 0 and trial.value <= point.value + _SUFFICIENT_DECREASE * promised:
            return trial, move, n_trials, share
        excess = trial.value - point.value - promised
        factor = float(np.clip(-promised / (2 * excess), 0.1, 0.5)) if excess > 0 else 0.5
        direction *= factor
        share *= factor
    return None
