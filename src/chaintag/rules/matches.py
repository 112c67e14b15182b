"""Matches as spans of characters, and what they do to tokens and sentences."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Integers, offsets_from
from chaintag.data import Sentence
from chaintag.data.batch import document_starts
from chaintag.data.document import trim
from chaintag.data.segmentation import BETWEEN_TEXTS, Segmentation
from chaintag.data.source import Values

Span = tuple[int, int]


class Matches(NamedTuple):
    starts: Integers
    ends: Integers
    labels: Integers

    @classmethod
    def of(cls, text: str, spans: Iterable[Span], label: int) -> "Matches":
        """Without white space at their ends."""
        trimmed = (trim(text, *span) for span in spans)
        rows = [(start, end, label) for start, end in trimmed if start < end]
        return cls(*np.array(rows, np.int64).reshape(-1, 3).T)

    def taken(self, index: Integers) -> "Matches":
        return Matches(*(x[index] for x in self))


def longest(matches: Matches) -> Matches:
    """In order. Of those that overlap the longest wins, then the leftmost, then the first given."""
    starts, ends, _ = matches = matches.taken(np.argsort(matches.starts, kind="stable"))
    follows_on = np.append(False, starts[1:] < np.maximum.accumulate(ends)[:-1])[: len(starts)]
    rivals = np.flatnonzero(follows_on | np.append(follows_on[1:], False)[: len(starts)])
    if not len(rivals):
        return matches
    is_taken, losers = bytearray(int(ends.max())), []
    rivals = rivals[np.argsort((starts - ends)[rivals], kind="stable")]
    for n, start, end in np.column_stack([rivals, starts[rivals], ends[rivals]]).tolist():
        if is_taken[start] or is_taken[end - 1]:  # no longer match can lie inside this one
            losers.append(n)
        else:
            is_taken[start:end] = b"\1" * (end - start)
    return matches.taken(np.delete(np.arange(len(starts)), losers))


def _touched(matches: Matches, spans: Integers) -> tuple[Integers, Integers]:
    """The first token of each, and the one after its last."""
    firsts = spans[:, 1].searchsorted(matches.starts, "right")
    return firsts, spans[:, 0].searchsorted(matches.ends)


def tokens_of(matches: Matches, spans: Integers) -> Matches:
    """Widened to whole tokens."""
    firsts, ends = _touched(matches, spans)
    kept = firsts < ends
    return Matches(spans[firsts[kept], 0], spans[ends[kept] - 1, 1], matches.labels[kept])


def kept_whole(found: Segmentation, matches: Matches) -> Segmentation:
    if not len(matches.starts):
        return found
    found, _ = found.cut_at(np.append(matches.starts, matches.ends))
    firsts, ends = _touched(matches, found.spans)
    owners = ends.searchsorted(found.offsets, "right")
    is_inside = np.append(firsts, len(found.spans))[owners] < found.offsets
    return Segmentation(found.spans, found.offsets[~is_inside], found.is_later, found.forms)


def as_column(spans: Integers, matches: Matches, labels: Sequence[str]) -> Values:
    """For each token, its IOB2 tag if it is in a match, and None otherwise."""
    column: Values = [None] * len(spans)
    tags = [(f"B-{label}", f"I-{label}") for label in labels]
    for first, end, n in np.column_stack([*_touched(matches, spans), matches.labels]).tolist():
        if first < end:
            column[first:end] = tags[n][0], *[tags[n][1]] * (end - first - 1)
    return column


def spelt_out(sentences: Sequence[Sentence]) -> tuple[str, list[int], Segmentation]:
    """One text, where each document starts in it, and where the words stand.

    A sentence is as it was written, if that is known, and otherwise has a space between its words.
    """
    parts, starts, spans, size, gap = list[str](), list[int](), list[Span](), 0, ""
    for sentence, starts_document in document_starts(sentences):
        if (written := sentence.written) is not None and len(written.tokens) == len(sentence):
            text, own = written.text, written.spans()
        else:
            text, ends = (
                " ".join(sentence.words),
                offsets_from([len(x) + 1 for x in sentence.words]),
            )
            own = list(zip(ends[:-1].tolist(), (ends[1:] - 1).tolist(), strict=True))
        if parts and (starts_document or (written and written.starts_paragraph)):
            gap = BETWEEN_TEXTS
        size += len(gap)
        starts += [size] * starts_document
        spans += ((size + start, size + end) for start, end in own)
        parts += gap, text
        size, gap = size + len(text), "" if written and not written.space_after else " "
    offsets = offsets_from([len(x) for x in sentences])
    return (
        "".join(parts),
        starts or [0],
        Segmentation(np.array(spans, np.int64).reshape(-1, 2), offsets),
    )
