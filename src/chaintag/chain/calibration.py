"""Temperature scaling: one factor on all scores makes confidence honest, at no other cost."""

import math

import numpy as np

from chaintag.arrays import Integers
from chaintag.chain.chain import Chain

_RANGE = (0.2, 2.0)


def affordable_words(n_tags: int) -> int:
    """How many words to fit on: each costs K scores of memory, and K^2 operations a try."""
    return min(2_000_000 // n_tags, 2_200_000_000 // n_tags**2)


def fit_sharpness(chain: Chain, gold: Integers) -> float:
    """The factor at which mean word confidence equals accuracy on held-out tags (-1: unknown)."""
    enough = np.searchsorted(chain._offsets, affordable_words(chain._moves.n_tags))
    offsets = chain._offsets[: enough + 1]
    chain = Chain._from_parts(chain.emissions[: offsets[-1]], chain._moves, offsets, chain._threads)
    gold = gold[: offsets[-1]]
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
