"""Temperature scaling: dividing all scores by one number makes confidence honest."""

import math
from collections.abc import Sequence

import numpy as np

from chaintag._support.arrays import Integers
from chaintag.chain.chain import Chain

_RANGE = (0.4, 12.0)
_HALVINGS = 8


def affordable_words(n_tags: int) -> int:
    """How many words to fit on: each costs K scores of memory, and K^2 operations a try."""
    return min(2_000_000 // n_tags, 2_200_000_000 // n_tags**2)


def fit_temperature(samples: Sequence[tuple[Chain, Integers]]) -> float:
    """Where mean word confidence equals accuracy, on chains with held-out tags (-1: unknown)."""
    parts, n_right, n_words = [], 0, 0
    for chain, gold in samples:
        moves, offsets = chain.moves, chain.offsets
        offsets = offsets[: np.searchsorted(offsets, affordable_words(moves.n_tags)) + 1]
        emissions, words = chain.emissions[: offsets[-1]], np.flatnonzero(gold[: offsets[-1]] >= 0)
        tags = Chain.from_moves(emissions, moves, offsets).viterbi()[0][words]
        parts.append((emissions, moves, offsets, (words, tags)))
        n_right, n_words = n_right + int((tags == gold[words]).sum()), n_words + len(words)
    if not n_words:
        return 1.0

    def confidence(at: float) -> float:
        total = 0.0
        for emissions, moves, offsets, chosen in parts:
            marginals = Chain.from_moves(
                emissions / at, moves.at_temperature(at), offsets
            ).marginals()
            total += marginals[chosen].sum(dtype=np.float64)
        return total / n_words

    low, high = _RANGE
    for _ in range(_HALVINGS):
        middle = math.sqrt(low * high)
        too_sure = confidence(middle) > (n_right + 0.5) / (n_words + 1)
        low, high = (middle, high) if too_sure else (low, middle)
    return math.sqrt(low * high)
