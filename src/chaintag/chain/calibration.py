"""Temperature scaling: dividing all scores by one number makes confidence honest."""

import math

import numpy as np

from chaintag._support.arrays import Integers
from chaintag.chain.chain import Chain

_RANGE = (0.5, 5.0)


def affordable_words(n_tags: int) -> int:
    """How many words to fit on: each costs K scores of memory, and K^2 operations a try."""
    return min(2_000_000 // n_tags, 2_200_000_000 // n_tags**2)


def fit_temperature(chain: Chain, gold: Integers) -> float:
    """Where mean word confidence equals accuracy on held-out tags (-1: unknown)."""
    moves, offsets = chain.moves, chain.offsets
    offsets = offsets[: np.searchsorted(offsets, affordable_words(moves.n_tags)) + 1]
    emissions, gold = chain.emissions[: offsets[-1]], gold[: offsets[-1]]
    words = np.flatnonzero(gold >= 0)
    if not len(words):
        return 1.0
    tags = Chain.from_moves(emissions, moves, offsets).viterbi()[0][words]
    accuracy = (np.count_nonzero(tags == gold[words]) + 0.5) / (len(words) + 1)
    low, high = _RANGE
    for _ in range(7):
        middle = math.sqrt(low * high)
        tried = Chain.from_moves(emissions / middle, moves.at_temperature(middle), offsets)
        if tried.marginals()[words, tags].mean(dtype=np.float64) > accuracy:
            low = middle
        else:
            high = middle
    return math.sqrt(low * high)
