"""Tag schemes: which tags mark spans, where those spans lie, and which moves are legal."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Booleans, Floats, Integers, edges

SCHEMES = ("IOB1", "IOB2", "IOBES", "BILOU", "IOE")

OUTSIDE, BEGIN, INSIDE, END, SINGLE, UNKNOWN = range(6)
_ROLES = {"B": BEGIN, "I": INSIDE, "M": INSIDE, "E": END, "L": END, "S": SINGLE, "U": SINGLE}
_SPAN_TAG = re.compile(r"([BIMELSU])(?:[-_](.+))?", re.DOTALL)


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


def are_span_tags(tags: Iterable[str]) -> bool:
    """Whether every tag is O or a span prefix, with or without a type.

    Single letters alone could be parts of speech, so they need a B among them, or to be I and O.
    """
    marks = set(tags) - {"O"}
    if not marks or not all(map(_SPAN_TAG.fullmatch, marks)):
        return False
    return "B" in marks or marks == {"I"} or any(len(tag) > 1 for tag in marks)


class SpanTags:
    """A tag set read as spans. Tag number -1 is an unlabelled word; a tag like NOUN counts as O."""

    def __init__(self, tagset: Sequence[str]) -> None:
        self.tagset = tagset
        matches = [_SPAN_TAG.fullmatch(tag) for tag in tagset]
        self.prefixes = {match[1] for match in matches if match}
        self.labels = sorted({match[2] or "" for match in matches if match})
        number = {label: n for n, label in enumerate(self.labels)}
        self.role = np.array([_ROLES[x[1]] if x else OUTSIDE for x in matches] + [UNKNOWN], np.int8)
        self.label = np.array([number[x[2] or ""] if x else -1 for x in matches] + [-1], np.int32)
        self._in_span = self.label >= 0
        self._leaves_open = (self.role == BEGIN) | (self.role == INSIDE)
        self._carries_on = (self.role == INSIDE) | (self.role == END)

    def continues(self, before: Integers, after: Integers) -> Booleans:
        """Whether tag `after` extends the span of tag `before`, as conlleval reads them."""
        same = self.label[before] == self.label[after]
        return np.asarray(self._leaves_open[before] & self._carries_on[after] & same)

    def _joins(self, tags: Integers, offsets: Integers) -> Booleans:
        """[N + 1]: whether each word extends the span of the word before it."""
        joins = np.zeros(len(tags) + 1, bool)
        joins[1:-1] = self.continues(tags[:-1], tags[1:])
        joins[offsets] = False
        return joins

    def find(self, tags: Integers, offsets: Integers) -> Spans:
        """The spans as conlleval reads them: a tag that extends no span opens one."""
        joins, in_span = self._joins(tags, offsets), self._in_span[tags]
        first = np.flatnonzero(in_span & ~joins[:-1])
        return Spans(first, np.flatnonzero(in_span & ~joins[1:]), self.label[tags[first]])

    def well_formed(self, tags: Integers, spans: Spans, scheme: str) -> Booleans:
        opening, closing = self.role[tags[spans.first]], self.role[tags[spans.last]]
        if scheme == "IOB2":
            return np.asarray((opening == BEGIN) | (opening == SINGLE))
        if scheme in ("IOBES", "BILOU"):
            return np.asarray((opening == SINGLE) | ((opening == BEGIN) & (closing == END)))
        return np.ones(len(opening), bool)

    def openings(self, tags: Integers, offsets: Integers) -> Integers:
        """How many spans open with I, and with B, where only IOB2 would ask for a B."""
        first = self.find(tags, offsets).first
        at_start = np.isin(first, offsets)
        before = tags[first - 1]
        apart = at_start | ((before >= 0) & (self.label[before] != self.label[tags[first]]))
        return np.bincount(self.role[tags[first[apart]]], minlength=UNKNOWN)[[INSIDE, BEGIN]]

    def scheme(self, openings: Sequence[int] | Integers = (0, 0)) -> str:
        """The scheme that these tags follow; `openings` tells IOB1 from IOB2."""
        if not self.prefixes & set("BSU"):
            return "IOE" if self.prefixes & set("EL") else "IOB1"
        if self.prefixes & set("LU"):
            return "BILOU"
        if self.prefixes & set("ES"):
            return "IOBES"
        return "IOB1" if openings[0] > openings[1] else "IOB2"

    def legal_moves(self, scheme: str) -> LegalMoves:
        tags = np.arange(len(self.tagset))
        role, label = self.role[tags], self.label[tags]
        continues = self.continues(tags[:, None], tags)
        needs_span, needs_more = self._carries_on[tags], np.zeros(len(tags), bool)
        if scheme == "IOB1":
            needs_span, continues = role == BEGIN, label[:, None] == label
        elif scheme == "IOE":
            needs_span = needs_more
        elif scheme != "IOB2":
            needs_more = self._leaves_open[tags]
        return LegalMoves(continues | ~(needs_more[:, None] | needs_span), ~needs_span, ~needs_more)

    def mended(self, tags: Integers, offsets: Integers, scheme: str) -> tuple[list[str], Integers]:
        """A tag set, and tags in it, that mark the same spans legally.

        Next to an unlabelled word, a tag is taken at its word.
        """
        role, joins = self.role[tags], self._joins(tags, offsets)
        before, after = np.roll(tags, 1), np.roll(tags, -1)
        firsts, lasts = edges(offsets)
        knows_before, knows_after = before >= 0, after >= 0
        knows_before[firsts] = knows_after[lasts] = True
        opens = np.where(knows_before, ~joins[:-1], ~self._carries_on[tags])
        closes = np.where(knows_after, ~joins[1:], ~self._leaves_open[tags])
        if scheme == "IOB1":
            touches = self.label[before] == self.label[tags]
            touches[firsts] = False
            right = np.where(opens & (touches | ~knows_before), BEGIN, INSIDE)
        elif scheme == "IOB2":
            right = np.where(opens, BEGIN, INSIDE)
        elif scheme == "IOE":
            right = role
        else:
            right = np.where(opens, np.where(closes, SINGLE, BEGIN), np.where(closes, END, INSIDE))

        letters = {BEGIN: "B", INSIDE: "M" if "M" in self.prefixes else "I"}
        letters[END], letters[SINGLE] = "LU" if scheme == "BILOU" else "ES"
        numbers = {tag: n for n, tag in enumerate(self.tagset)}
        tags = tags.copy()
        for word in np.flatnonzero(self._in_span[tags] & (right != role)).tolist():
            tag = letters[right[word]] + self.tagset[tags[word]][1:]
            tags[word] = numbers.setdefault(tag, len(numbers))
        for tag in self._tags_needed(scheme, letters, partial=bool((tags < 0).any())):
            numbers.setdefault(tag, len(numbers))
        return list(numbers), tags

    def _tags_needed(self, scheme: str, letters: dict[int, str], partial: bool) -> list[str]:
        """Those without which a sentence, or a half-labelled span, has no legal tagging."""
        if scheme == "IOE":
            return []
        alone, around = {"IOB1": (INSIDE, [INSIDE]), "IOB2": (BEGIN, [BEGIN])}.get(
            scheme, (SINGLE, [BEGIN, INSIDE, END])
        )
        needed = [] if "O" in self.tagset else [letters[alone] + self.tagset[0][1:]]
        for tag, role in zip(self.tagset, self.role, strict=False):
            if partial and role not in (OUTSIDE, SINGLE):
                needed += [letters[other] + tag[1:] for other in around]
        return needed


def legal_moves(tagset: Sequence[str], scheme: str | None) -> LegalMoves:
    if scheme is not None:
        return SpanTags(tagset).legal_moves(scheme)
    anywhere = np.ones(len(tagset), bool)
    return LegalMoves(np.ones((len(tagset), len(tagset)), bool), anywhere, anywhere)


def checked_scheme(tagset: Sequence[str], scheme: str | None) -> str:
    """The scheme named, if these tags can follow it, or else the one that they suggest."""
    if not all(isinstance(tag, str) for tag in tagset) or not are_span_tags(tagset):
        raise ValueError("every tag must be O or have a span prefix, as B-PER and I-PER do")
    suggested = SpanTags(tagset).scheme()
    named = {"BIO": "IOB2", "BIOES": "IOBES"}.get(str(scheme).upper(), str(scheme).upper())
    if scheme is None:
        return suggested
    if named != suggested and (named, suggested) != ("IOB1", "IOB2"):
        raise ValueError(f"these tags are {suggested}, not {scheme}")
    return named


def named_spans(tags: Sequence[str]) -> list[tuple[int, int, str]]:
    """The first word, last word and label of each span in one sentence."""
    tagset = sorted(set(tags))
    reader = SpanTags(tagset)
    numbers = np.array([tagset.index(tag) for tag in tags], np.int64)
    first, last, labels = (x.tolist() for x in reader.find(numbers, np.array([0, len(tags)])))
    return list(zip(first, last, (reader.labels[n] for n in labels), strict=True))
