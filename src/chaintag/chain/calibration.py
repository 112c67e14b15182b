"""Temperature scaling: one factor on all scores makes confidence honest, at no other cost."""

import math

import numpy as np

from chaintag.arrays import Integers
from chaintag.chain.chain import Chain

_RANGE = (0.2, 2.0)


def fit_sharpness(chain: Chain, gold: Integers) -> float:
    """The factor at which mean word confidence equals accuracy on held-out tags (-1: unknown)."""
    labelled = gold >= 0
    if not labelled.any():
        return 1.0
    best = chain.viterbi()[0]
    words, tags = np.flatnonzero(labelled), best[labelled]
    accuracy = (np.count_nonzero(tags == gold[labelled]) + 0.5) / (len(words) + 1)
    low, high = _RANGE
    for _ in range(7):
        factor = math.sqrt(low * high)
        moves = chain._moves.times(factor)
        scaled = Chain._from_parts(factor * chain.emissions, moves, chain._offsets, chain._threads)
        if scaled.marginals()[words, tags].mean(dtype=np.float64) > accuracy:
            high = factor
        else:
            low = factor
    return math.sqrt(low * high)
