"""Which single line breaks end a heading or an item, and which only wrap prose."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from chaintag._support.patterns import pattern
from chaintag._support.unicode import PARAGRAPH_BREAK
from chaintag.tokenizer.characters import BULLETS, EMOJI, EMOTICON, STOPS

_NEARBY = 4  # lines on either side; none further away has a say
_NARROW, _WIDEST = 40, 160  # characters in a wrapped line
_FULL = 0.8  # of the width, as proportional letters leave lines uneven
_LONGEST_NAME = 16  # of a thing in a bare list

_LINE = pattern(r"[^\r\n\u2028]+")
_STANDS_ALONE = pattern(r"#{1,6} |```|\|.*\||([-=_*~])(?: ?\1){2,}$")
_MARKER = pattern(
    rf"(?:#{{1,6}} +)?(?:[{BULLETS}] *|"
    r"(?:[-*+–·]|\(?(?:\d{1,3}|[A-Za-z]|[ivx]{2,4})[.)]|\d\d?(?:\.\d\d?)+\.?) +)"
)
_FIELD = pattern(r"[^\W\d_][\w .'-]{0,24}: |\[?\d\d?:\d\d")  # "Subject: ", or a line of a log
_SIGNS_OFF = pattern(rf"(?:{EMOJI}|^{EMOTICON}|^#[^\W\d]\w+)\Z(?<![©®™])")
_FIRST_LETTER = pattern(r"\W{0,9}(\w)")
_FIRST_WORD = pattern(r"\w{1,30}")
_PROSE = pattern(rf"\S+ [a-z].{{0,{_WIDEST}}}[{STOPS}]")
_HAS_STOP = pattern(rf"\w\w[{STOPS}]")


class LineBreaks(NamedTuple):
    breaks: list[int]  # the ends of lines that end a sentence
    markers: list[tuple[int, int]]  # of items, such as "2.", which end none


class LineWords(NamedTuple):
    starters: Collection[str]
    inner: Collection[str]
    open_words: Collection[str]


def line_breaks_in(text: str, words: LineWords) -> LineBreaks:
    layout, has_other_breaks = LineBreaks([], []), "\r" in text or "\u2028" in text
    for start, end in _paragraphs(text):
        is_one_line = text.find("\n", start, end) < 0 and not has_other_breaks
        if is_one_line or not (found := list(_LINE.finditer(text, start, end)))[1:]:
            first = start if is_one_line or not found else found[0].start()
            if marker := _MARKER.match(text, first, end):
                layout.markers.append((marker.start(), marker.start() + len(marker[0].rstrip())))
            continue
        paragraph = _Paragraph([_Line(x) for x in found if not x[0].isspace()], words)
        for n, line in enumerate(paragraph.lines):
            if line.marker and paragraph.is_item(n):
                layout.markers.append((line.start, line.start + len(line.marker[0].rstrip())))
            if n and (paragraph.is_item(n) or paragraph.ends_at(n - 1)):
                before = paragraph.lines[n - 1]
                layout.breaks.append(before.start + len(before.text))
    return layout


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for match in PARAGRAPH_BREAK.finditer(text):
        yield start, match.start()
        start = match.end()
    yield start, len(text)


class _Line:
    __slots__ = ("indent", "is_small", "marker", "size", "start", "text")

    def __init__(self, match: re.Match[str]) -> None:
        self.text, self.size = match[0].strip(), len(match[0].rstrip())
        self.indent = self.size - len(self.text)
        self.start, self.marker = match.start() + self.indent, _MARKER.match(self.text)
        first = _FIRST_LETTER.match(self.text)
        self.is_small = first is not None and first[1].islower()


class _Paragraph:
    def __init__(self, lines: list[_Line], words: LineWords) -> None:
        self.lines, self._words, sizes = lines, words, [min(x.size, _WIDEST) for x in lines]
        self._widths = [max(sizes[_nearby(n)]) for n in range(len(lines))]
        # A line is full if the first word of the next would hardly have fitted.
        self._are_full = [
            line.size <= _WIDEST
            and line.size + 1 + len(following.text[:_WIDEST].split()[0]) > _FULL * width
            for line, following, width in zip(lines, lines[1:], self._widths, strict=False)
        ]

    def _is_ragged(self, n: int) -> bool:
        are_full = self._are_full[_nearby(n)]
        return sum(are_full) < 0.75 * len(are_full)

    def _is_wrapped(self, n: int) -> bool:
        """Whether the line is full, and is either wide or among lines that plainly run on."""
        if not self._are_full[n] or self._widths[n] >= _NARROW:
            return self._are_full[n]
        if self._is_ragged(n):
            return False
        lines = self.lines[_nearby(n)]
        runs_on = any(x.is_small and not x.marker for x in lines[1:])
        return runs_on or (self._has_stops(n) and not self.lines[n].marker)

    def _has_stops(self, n: int) -> bool:
        return any(_HAS_STOP.search(x.text) for x in self.lines[_nearby(n)])

    def is_item(self, n: int) -> bool:
        """Wrapping may bring a dash, a number or an initial to the start of a line."""
        line, last = self.lines[n], self.lines[n - 1].text[-1]
        if line.marker is None or not n or line.text[0] in f"{BULLETS}#" or last in f":{STOPS}":
            return line.marker is not None
        others = [x.marker[0] for x in self.lines[_nearby(n)] if x.marker and x is not line]
        return not self._is_wrapped(n - 1) or (bool(others) and line.text[0] != "–")

    def ends_at(self, n: int) -> bool:
        line, following = self.lines[n : n + 2]
        if _STANDS_ALONE.match(line.text) or _STANDS_ALONE.match(following.text):
            return True
        last = line.text[-20:].split()[-1]
        if last in self._words.open_words or (last[-1] == "-" and last[-2:-1].isalpha()):
            return False
        if line.marker and following.indent > line.indent:
            return False
        if (_FIELD.match(line.text) and _FIELD.match(following.text)) or _SIGNS_OFF.search(last):
            return True
        if following.is_small:
            is_list = self._is_ragged(n) or self._widths[n] < _LONGEST_NAME
            return is_list and len(self.lines) > 2 and last[-1] != "," and not self._has_stops(n)
        first = _FIRST_WORD.match(following.text)
        is_in_name = first and first[0] in self._words.inner and last.istitle() and last.isalpha()
        if is_in_name and not line.marker and _PROSE.match(following.text):
            return False
        if not self._is_wrapped(n):
            return not (self._are_full[n] and last[-1] in ",;" and not self._is_ragged(n))
        return (
            bool(first and first[0] in self._words.starters and first[0][1:]) and last[-1].isalnum()
        )


def _nearby(n: int) -> slice:
    return slice(max(n - _NEARBY, 0), n + _NEARBY + 1)
