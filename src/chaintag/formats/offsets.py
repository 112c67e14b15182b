"""An export's offsets as characters of its text, whatever the tool counted.

Tools in JavaScript or Java count an emoji as two, and some count CRLF as one.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from chaintag._support.patterns import pattern
from chaintag.data.document import TextSpan

_WIDE = pattern("[\U00010000-\U0010ffff]")
_CRLF = pattern("\r\n")
_SPACE = pattern(r"(?:\s|\\[nrt])+")  # Label Studio escapes line breaks in a span's text
_REACH = 64  # how far from its offsets a span's text is looked for

Reading = Callable[[int], int]


class Given(NamedTuple):
    start: int
    end: int
    label: str = ""
    text: str | None = None


def utf16_offsets(text: str) -> Reading:
    """From characters to UTF-16 units."""
    wide = [match.start() for match in _WIDE.finditer(text)]
    return lambda offset: offset + bisect_left(wide, offset)


def _counting(text: str, *patterns: re.Pattern[str]) -> Reading:
    """From offsets that count those patterns otherwise, to characters."""
    marks = sorted((x.start(), 1 if y is _WIDE else -1) for y in patterns for x in y.finditer(text))
    places, shifts = [], [0]
    for start, more in marks:
        places.append(start + shifts[-1])
        shifts.append(shifts[-1] + more)
    return lambda offset: offset - shifts[bisect_left(places, offset)]


def best_reading(text: str, spans: Sequence[Given], likely_utf16: bool) -> Reading:
    """The likely one, unless another has fewer spans that plainly do not fit."""
    has_wide, has_crlf = not text.isascii() and bool(_WIDE.search(text)), "\r\n" in text
    if not (has_wide or has_crlf):
        return int
    units = [[_WIDE], []] if likely_utf16 else [[], [_WIDE]]
    readings = [_counting(text, *x, *y) for y in ([], [_CRLF])[: 1 + has_crlf] for x in units]
    return min(
        readings, key=lambda x: sum(_misfit(text, x(y.start), x(y.end), y.text) for y in spans)
    )


def _misfit(text: str, start: int, end: int, own: str | None) -> int:
    """Without its own text, a span is odd if it has white space at an end or cuts a word."""
    if not 0 <= start < end <= len(text):
        return 100
    if own is not None:
        return 100 * (not _alike(text[start:end], own))
    pairs = (text[n - 1 : n + 1] for n in (start, end) if 0 < n < len(text))
    n_cuts = sum(all(x.islower() or x.isupper() or x.isdigit() for x in pair) for pair in pairs)
    return n_cuts + text[start].isspace() + text[end - 1].isspace()


def _alike(found: str, own: str) -> bool:
    return found == own or _SPACE.sub("", found) == _SPACE.sub("", own)


def settled(
    text: str, spans: Sequence[Given], reading: Reading, adjustments: Counter[str]
) -> list[TextSpan]:
    result = []
    for span in spans:
        start, end = reading(span.start), reading(span.end)
        if span.text and not (start >= 0 and _alike(text[start:end], span.text)):
            start = _nearest(text, span, start)
            end = start + len(span.text)
        if not 0 <= start <= end <= len(text):
            raise ValueError(
                f"the span from {span.start} to {span.end} is no part of a text of "
                f"{len(text):,} characters"
            )
        if start == end:
            adjustments["blank"] += 1
            continue
        adjustments["moved"] += (start, end) != span[:2]
        result.append(TextSpan(start, end, span.label))
    return result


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
