"""A tag set read as spans: where they lie, and which tags and moves a scheme allows."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Booleans, Floats, Integers, edges
from chaintag.data._spans import find_spans
from chaintag.data.marks import BEGIN, END, INSIDE, OUTSIDE, SINGLE, UNKNOWN, mark_of
from chaintag.data.marks import are_span_tags as are_span_tags

SCHEMES = ("IOB1", "IOB2", "IOBES", "BILOU", "IOE", "IO")


class LegalMoves(NamedTuple):
    transitions: Booleans
    start: Booleans
    stop: Booleans

    def square(self) -> Booleans:
        """[K + 1, K + 1], where the last tag is the edge of the sentence."""
        legal = np.pad(self.transitions, (0, 1))
        legal[-1, :-1], legal[:-1, -1] = self.start, self.stop
        return legal

    def scores(self, dtype: type = np.float32) -> Floats:
        """In such a square, 0 where a move is legal and -inf where it is not."""
        return np.asarray(np.where(self.square(), 0, -np.inf), dtype)


class Spans(NamedTuple):
    first: Integers
    last: Integers
    label: Integers

    def among(self, others: "Spans", n_words: int) -> Booleans:
        """Which of these are spans of `others` too."""
        last, label = np.full((2, n_words), -1, np.int32)
        last[others.first], label[others.first] = others.last, others.label
        return np.asarray((last[self.first] == self.last) & (label[self.first] == self.label))

    def cross(self, others: "Spans") -> Booleans:
        """Which of these have just one end inside one of `others`, which are flat and in order."""
        first, last = np.append(others.first, 0), np.append(others.last, -1)
        at_start = others.first.searchsorted(self.first) - 1
        at_end = others.first.searchsorted(self.last, "right") - 1
        leaves = (self.first <= last[at_start]) & (last[at_start] < self.last)
        return np.asarray(leaves | ((self.first < first[at_end]) & (self.last < last[at_end])))

    def around(self, words: Integers | None) -> tuple["Spans", Integers | slice]:
        """Their parts that lie between those words, and the number of the span of each."""
        if words is None:
            return self, slice(None)
        low, high = words.searchsorted(self.first), words.searchsorted(self.last, "right")
        if (low == high).all():
            return self, slice(None)
        owners = np.arange(len(low)).repeat(high - low + 1)
        cuts = np.arange(len(owners)) - owners.searchsorted(owners) + low[owners]
        padded = np.concatenate([[-1], words, [self.last.max() + 1]])
        first = np.maximum(self.first[owners], padded[cuts] + 1)
        last = np.minimum(self.last[owners], padded[cuts + 1] - 1)
        kept = first <= last
        return Spans(first[kept], last[kept], self.label[owners[kept]]), owners[kept]


class SpanTags:
    """Tag number -1 is an unlabelled word. A tag like NOUN counts as O, except in the IO scheme."""

    def __init__(
        self, tagset: Sequence[str], scheme: str | None = None, hidden: Collection[str] = ()
    ) -> None:
        """The `hidden` types keep their numbers, but their tags count as O."""
        self.tagset = tagset
        marks = [mark_of(tag, bare_types=scheme == "IO") for tag in tagset]
        self.labels = sorted({mark.label for mark in marks if mark})
        self.marks = marks = [None if x and x.label in hidden else x for x in marks]
        number = {label: n for n, label in enumerate(self.labels)}
        self.role = np.array([x.role if x else OUTSIDE for x in marks] + [UNKNOWN], np.int8)
        self.label = np.array([number[x.label] if x else -1 for x in marks] + [-1], np.int32)
        self._leaves_open = (self.role == BEGIN) | (self.role == INSIDE)
        self.carries_on = (self.role == INSIDE) | (self.role == END)

    def continues(self, before: Integers, after: Integers) -> Booleans:
        """Whether tag `after` extends the span of tag `before`, as conlleval reads them."""
        same = self.label[before] == self.label[after]
        return np.asarray(self._leaves_open[before] & self.carries_on[after] & same)

    def _joins(self, tags: Integers, offsets: Integers) -> Booleans:
        """[N + 1]: whether each word extends the span of the word before it."""
        joins = np.zeros(len(tags) + 1, bool)
        joins[1:-1] = self.continues(tags[:-1], tags[1:])
        joins[offsets] = False
        return joins

    def find(self, tags: Integers, offsets: Integers) -> Spans:
        """The spans as conlleval reads them: a tag that extends no span opens one."""
        found = find_spans(tags, offsets, self.label, self._leaves_open, self.carries_on)
        return Spans(found[0], found[1], found[2])

    def right_roles(self, tags: Integers, offsets: Integers, scheme: str) -> Integers:
        """The role that each word must have for the same spans in a scheme, or in IOE1 or IOE2.

        Next to an unlabelled word, a tag is taken at its word.
        """
        role, label, joins = self.role[tags], self.label[tags], self._joins(tags, offsets)
        before, after = np.roll(tags, 1), np.roll(tags, -1)
        firsts, lasts = edges(offsets)
        knows_before, knows_after = before >= 0, after >= 0
        touches_before, touches_after = self.label[before] == label, self.label[after] == label
        knows_before[firsts] = knows_after[lasts] = True
        touches_before[firsts] = touches_after[lasts] = False
        opens = np.where(knows_before, ~joins[:-1], ~self.carries_on[tags])
        closes = np.where(knows_after, ~joins[1:], ~self._leaves_open[tags])
        if scheme == "IOB1":
            opens &= touches_before | ~knows_before
        if scheme == "IOE1":
            closes &= touches_after | ~knows_after
        opens &= not scheme.startswith("IOE") and scheme != "IO"
        closes &= scheme not in ("IOB1", "IOB2", "IO")
        right = np.where(opens, np.where(closes, SINGLE, BEGIN), np.where(closes, END, INSIDE))
        return np.where(label >= 0, right, role)

    def misfits(self, tags: Integers, offsets: Integers, scheme: str) -> Booleans:
        """Which words' tags break the scheme."""
        return np.asarray(self.right_roles(tags, offsets, scheme) != self.role[tags])

    def legal_moves(self, scheme: str) -> LegalMoves:
        tags = np.arange(len(self.tagset))
        role, label = self.role[tags], self.label[tags]
        continues = self.continues(tags[:, None], tags)
        needs_span, needs_more = self.carries_on[tags], np.zeros(len(tags), bool)
        if scheme == "IOB1":
            needs_span, continues = role == BEGIN, label[:, None] == label
        elif scheme in ("IOE", "IO"):
            needs_span = needs_more
        elif scheme != "IOB2":
            needs_more = self._leaves_open[tags]
        return LegalMoves(continues | ~(needs_more[:, None] | needs_span), ~needs_span, ~needs_more)


def legal_moves(tagset: Sequence[str], scheme: str | None) -> LegalMoves:
    if scheme is not None:
        return SpanTags(tagset, scheme).legal_moves(scheme)
    anywhere = np.ones(len(tagset), bool)
    return LegalMoves(np.ones((len(tagset), len(tagset)), bool), anywhere, anywhere)


def named_spans(tags: Sequence[str], scheme: str | None = None) -> list[tuple[int, int, str]]:
    """The first word, last word and label of each span in one sentence."""
    tagset = sorted(set(tags))
    reader = SpanTags(tagset, scheme)
    numbers = np.array([tagset.index(tag) for tag in tags], np.int64)
    first, last, labels = (x.tolist() for x in reader.find(numbers, np.array([0, len(tags)])))
    return list(zip(first, last, (reader.labels[n] for n in labels), strict=True))
