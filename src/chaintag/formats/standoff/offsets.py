"""The conventions by which tools count offsets, and the characters that each makes of them.

Tools in JavaScript or Java count an emoji as two, and those in Go or Rust count bytes.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, NamedTuple

from chaintag._support.patterns import pattern
from chaintag.data.document import Document, Origin, TextSpan

CHARACTERS, UTF16, BYTES, TOKENS = "characters", "UTF-16 units", "UTF-8 bytes", "tokens"
NOWHERE = -1  # for an offset outside the text, or inside a character

WIDE = pattern("[\U00010000-\U0010ffff]")
_CRLF = pattern("\r\n")
_SPACE = pattern(r"(?:\s|\\[nrt])+")  # Label Studio escapes line breaks in a span's text
_REACH = 64  # how far from its offsets a span's text is looked for

Edges = list[tuple[int, int]]


class Given(NamedTuple):
    start: int
    end: int
    label: str = ""
    text: str | None = None
    line: int | None = None  # if it has one to itself, which the fragments of one span share


class Convention(NamedTuple):
    unit: str = CHARACTERS
    line_break: int = 0  # the units that each counts for, unless it counts as it is written
    is_inclusive: bool = False

    def __str__(self) -> str:
        breaks = ("", ", with CRLF as one", ", with each line break as two")[self.line_break]
        return self.unit + breaks + ", with inclusive ends" * self.is_inclusive


@dataclass(slots=True, eq=False, repr=False)
class Draft:
    """A text whose offsets are still as its file gives them."""

    text: str
    spans: list[Given]
    origin: Origin
    tokens: Edges | None = None  # in the unit of the spans
    words: list[Any] | None = None  # the texts of the tokens, where those are strings
    sentence_starts: list[int] | None = None
    unit: str | None = CHARACTERS  # the likeliest, or None if the offsets are surely characters
    is_inclusive: bool | None = False  # likewise; None if the record's shape does not tell
    input_hash: object = None  # the same in all of Prodigy's records of one text
    field: str | None = None  # in which the text was found, if other records may have another
    doubt: str | None = None  # why the record by itself shows no such field

    def __reduce__(self) -> tuple[Any, ...]:
        """In plain values, which are pickled several times as fast."""
        _, spans, origin, *rest = _OF_DRAFT(self)
        spans = list(map(tuple, spans))
        return _draft, (self.text, spans, _OF_ORIGIN(origin), dict(origin.adjustments), rest)

    @classmethod
    def of(cls, document: Document) -> "Draft":
        """For a format that ties its spans to its tokens."""
        spans = [Given(*span) for span in document.entities]
        return cls(document.text, spans, document.origin, unit=None)

    def token_edges(self, convention: Convention) -> Edges | None:
        """In characters. None unless there are tokens, and all are in the text."""
        if self.tokens:
            return self._in_characters(self.tokens, convention)
        edges, end = [], 0
        for word in self.words or ():
            if not isinstance(word, str) or (start := self.text.find(word, end)) < 0:
                return None
            edges.append((start, end := start + len(word)))
        return edges or None

    def edges(self, spans: list[Given], convention: Convention) -> Edges:
        """In characters."""
        unit, _, more = convention
        edges = [(x[0], x[1] + more) for x in spans]
        if unit == TOKENS:
            tokens = self.token_edges(convention) or []
            return [
                (tokens[start][0], tokens[end - 1][1] if start < end else tokens[start][0])
                if 0 <= start <= end <= len(tokens) and start < len(tokens)
                else (NOWHERE, NOWHERE)
                for start, end in edges
            ]
        return self._in_characters(edges, convention)

    def _in_characters(self, edges: Edges, convention: Convention) -> Edges:
        if convention.unit in (CHARACTERS, TOKENS) and not convention.line_break:
            return edges
        places = characters_at(self.text, (x for pair in edges for x in pair), convention)
        return [(places[start], places[end]) for start, end in edges]


_OF_DRAFT = attrgetter(*(x.name for x in fields(Draft)))
_OF_ORIGIN = attrgetter(*(x.name for x in fields(Origin) if x.name != "adjustments"))


def _draft(text: str, spans: Any, origin: Any, adjustments: Any, rest: Any) -> Draft:
    draft = Draft(text, list(map(Given._make, spans)), Origin(*origin), *rest)
    if adjustments:
        draft.origin.adjustments.update(adjustments)
    return draft


def utf16_offsets(text: str) -> Callable[[int], int]:
    """From characters to UTF-16 units."""
    wide = [match.start() for match in WIDE.finditer(text)]
    return lambda offset: offset + bisect_left(wide, offset)


def characters_at(text: str, offsets: Iterable[int], convention: Convention) -> dict[int, int]:
    counted = text
    if convention.line_break:
        counted = text.replace(*(("\r\n", "\n") if convention.line_break == 1 else ("\n", "\r\n")))
    places = _decoded(counted, sorted(set(offsets)), convention.unit)
    if convention.line_break == 1:
        breaks = [match.start() - n for n, match in enumerate(_CRLF.finditer(text))]
        return {x: y + bisect_left(breaks, y) for x, y in places.items()}
    if convention.line_break == 2:
        breaks = [match.start() for match in _CRLF.finditer(counted)]
        return {x: y - bisect_left(breaks, y) for x, y in places.items()}
    return places


def _decoded(text: str, offsets: list[int], unit: str) -> dict[int, int]:
    if unit not in (UTF16, BYTES):
        return {offset: offset for offset in offsets}
    codec, width, inner = (
        ("utf-8", 1, (0x80, 0xC0)) if unit == BYTES else ("utf-16-be", 2, (0xDC, 0xE0))
    )
    data = text.encode(codec, "replace")
    places, done, size = {}, 0, 0
    for offset in offsets:
        end = offset * width
        if not 0 <= end <= len(data) or (end < len(data) and inner[0] <= data[end] < inner[1]):
            places[offset] = NOWHERE
        else:
            places[offset] = size = size + len(data[done:end].decode(codec))
            done = end
    return places


def alike(found: str, own: str) -> bool:
    return found == own or _SPACE.sub("", found) == _SPACE.sub("", own)


def placed(
    text: str, span: Given, start: int, end: int, adjustments: Counter[str]
) -> TextSpan | None:
    """At those characters, or else where its own text is. None if it is empty."""
    if span.text and not (0 <= start <= end and alike(text[start:end], span.text)):
        start = _nearest(text, span, span.start if start == NOWHERE else start)
        end = start + len(span.text)
    if not 0 <= start <= end <= len(text):
        raise ValueError(
            f"the span from {span.start} to {span.end} is no part of a text of "
            f"{len(text):,} characters"
        )
    if start == end:
        adjustments["blank"] += 1
        return None
    if start != span.start or end != span.end:
        adjustments["moved"] += 1
    return TextSpan(start, end, span.label)


def _nearest(text: str, span: Given, start: int) -> int:
    own, start = span.text or "", max(start, 0)
    places = (
        text.rfind(own, max(start - _REACH, 0), start + len(own)),
        text.find(own, start, start + _REACH + len(own)),
    )
    if max(places) < 0:
        raise ValueError(
            f"the span from {span.start} to {span.end} should be {own!r:.40}, but the text has "
            f"{text[start : start + len(own)]!r:.40} there; was the text changed?"
        )
    return min((x for x in places if x >= 0), key=lambda x: abs(x - start))
