"""Which runs of words make the updates of training, and which are held back to check it."""

import numpy as np

from chaintag.arrays import Integers
from chaintag.spans import LegalMoves

_LONGEST_SPAN = 256  # longer sentences are cut, so that weights change as often as they should
_HELD_BACK_SHARE = 0.05
_HELD_BACK_WORDS = (250, 10_000)  # fewer say too little; more say nothing new
_HELD_BACK_RUNS = 5


def training_spans(tags: Integers, offsets: Integers, legal: LegalMoves) -> Integers:
    """[n, 2]: the first word and the end of each run of words that makes one update."""
    bounds = [offsets]
    long = np.flatnonzero(np.diff(offsets) > 2 * _LONGEST_SPAN)
    if len(long):
        may_start, may_stop = (np.append(edge, True)[tags] for edge in (legal.start, legal.stop))
        cuts = np.append(np.flatnonzero(may_stop[:-1] & may_start[1:]) + 1, len(tags))
        for first, end in zip(offsets[long], offsets[long + 1], strict=True):
            wanted = np.arange(first + _LONGEST_SPAN, end, _LONGEST_SPAN)
            bounds.append(cuts[np.searchsorted(cuts, wanted)])
    starts = np.unique(np.concatenate(bounds))
    labelled = np.logical_or.reduceat(tags >= 0, starts[:-1])
    return np.column_stack([starts[:-1], starts[1:]])[labelled]


def hold_back(spans: Integers, most_words: int = _HELD_BACK_WORDS[1]) -> tuple[Integers, Integers]:
    """The spans held back, and the rest. Runs of neighbours are more like new text than scraps."""
    n_words = int(np.diff(spans).sum())
    wanted = min(_HELD_BACK_SHARE * n_words, _HELD_BACK_WORDS[1], most_words)
    if wanted < _HELD_BACK_WORDS[0]:
        return spans[:0], spans
    held = np.linspace(0, _HELD_BACK_RUNS, len(spans), endpoint=False) % 1 > 1 - wanted / n_words
    return spans[held], spans[~held]
