"""Where term lists match, however the tokenizer cut the words."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag._support.patterns import pattern
from chaintag.data.column import Column
from chaintag.data.segmentation import Segmentation
from chaintag.data.words import read, word_types
from chaintag.features.gazetteer import Gazetteer
from chaintag.rules.matches import Matches

_LINE_BREAK = pattern(r"[\n\r\u2028\u2029]")
_FINEST = pattern(r"(?:[^\W_]|[\u0300-\u036f])+|\S")
_FIRST_UNSPACED = 0xE00  # of the scripts that a gazetteer reads without gaps


def term_matches(
    lists: Mapping[int, Gazetteer], text: str, found: Segmentation, words: Column
) -> Iterator[Matches]:
    """The `lists` are by the numbers of their labels."""
    types, markup = read(words)
    kept = np.delete(np.arange(len(types)), [] if markup is None else markup)
    types = types if markup is None else types.taken(kept)
    firsts, lasts, rejoined = _rejoined(text, found, kept, types)
    for label, names in lists.items():
        first, last = _in_one_line(text, found, *kept[names.matches(types)])
        if len(firsts):
            a, b = names.matches(rejoined)
            is_new = (lasts[b] - firsts[a] > b - a) & ~_crosses(found, firsts[a], lasts[b])
            first, last = np.append(first, firsts[a[is_new]]), np.append(last, lasts[b[is_new]])
        yield Matches(found.spans[first, 0], found.spans[last, 1], np.full(len(first), label))


def finest_tokens(text: str) -> Segmentation:
    """Runs of letters and digits, and single signs. Each is a sentence, as lines are unknown."""
    spans = np.array([x.span() for x in _FINEST.finditer(text)], np.int64).reshape(-1, 2)
    return Segmentation(spans, np.arange(len(spans) + 1))


def _rejoined(
    text: str, found: Segmentation, kept: Integers, types: Column
) -> tuple[Integers, Integers, Column]:
    """The sentences in which a run of letters was cut, as 64GB is, with each such run as one word.

    Returns the first and the last token of each word, and the words.
    """
    spans = found.spans[kept]
    joints = 1 + np.flatnonzero(spans[1:, 0] == spans[:-1, 1])
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    beside = points.take(np.column_stack([spans[joints, 0] - 1, spans[joints, 0]]), mode="clip")
    joints = joints[(np.char.isalnum(beside.view("U1")) & (beside < _FIRST_UNSPACED)).all(axis=1)]
    if not len(joints):
        return joints, joints, types
    sentences = found.offsets.searchsorted(kept, "right")
    chosen = np.flatnonzero(np.isin(sentences, sentences[joints], kind="table"))
    starts = np.append(np.flatnonzero(~np.isin(chosen, joints)), len(chosen))
    parts = [types.values[n] for n in types.numbers[chosen].tolist()]
    words = ["".join(parts[a:b]) for a, b in pairwise(starts.tolist())]
    return kept[chosen[starts[:-1]]], kept[chosen[starts[1:] - 1]], word_types([words])


def _crosses(found: Segmentation, first: Integers, last: Integers) -> Array:
    return np.asarray(np.not_equal(*found.offsets.searchsorted([first, last], "right")))


def _in_one_line(
    text: str, found: Segmentation, first: Integers, last: Integers
) -> tuple[Integers, Integers]:
    """A term may run across a supposed sentence end, as J. Crew does, but not to another line."""
    crosses = _crosses(found, first, last)
    for n in np.flatnonzero(crosses).tolist():
        start, end = found.spans[first[n], 0], found.spans[last[n], 1]
        crosses[n] = bool(_LINE_BREAK.search(text, start, end))
    return first[~crosses], last[~crosses]
