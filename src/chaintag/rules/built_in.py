"""The rules that any model can take by name.

Each is tried only on the lines that have its sign, which is quick to find. None looks past a blank
line, so texts may be joined. Every repeat is bounded or cannot backtrack, so the time is linear.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from unicodedata import is_normalized

from chaintag._support.patterns import pattern
from chaintag.rules import addresses, numbers
from chaintag.rules.matches import Span
from chaintag.tokenizer.nfc import in_nfc

_DIGITS = pattern(r"\d(?:[^\w\n]{0,3}\d){5}")


class BuiltIn(NamedTuple):
    sign: re.Pattern[str]
    find: Callable[[str, int, int], Iterator[Span]]  # in a text, between two offsets


# Where two match just the same characters, the first wins.
_RULES = {
    "EMAIL": BuiltIn(pattern("@"), addresses.emails),
    "URL": BuiltIn(pattern(r"[.:](?:[A-Za-z]{2}|//)"), addresses.urls),
    "IP": BuiltIn(pattern(r"[.:](?:\d{1,3}\.\d|[0-9A-Fa-f]{0,4}:)"), addresses.ips),
    "IBAN": BuiltIn(_DIGITS, numbers.ibans),
    "CARD": BuiltIn(_DIGITS, numbers.cards),
    "SSN": BuiltIn(_DIGITS, numbers.ssns),
    "PHONE": BuiltIn(_DIGITS, numbers.phones),
}
NAMES = tuple(_RULES)


def find(names: Sequence[str], text: str) -> Iterator[tuple[str, list[Span]]]:
    """As in the text's NFC, since their matches cut tokens, which no encoding may change."""
    if not names or is_normalized("NFC", text):
        return _find(names, text)
    text, places = in_nfc(text)
    return ((x, [(places.item(a), places.item(b)) for a, b in y]) for x, y in _find(names, text))


def _find(names: Sequence[str], text: str) -> Iterator[tuple[str, list[Span]]]:
    lines: dict[str, list[Span]] = {}
    for name, (sign, find_in) in _RULES.items():
        if name in names:
            if sign.pattern not in lines:
                lines[sign.pattern] = list(_lines_with(sign, text))
            yield name, [span for line in lines[sign.pattern] for span in find_in(text, *line)]


def _lines_with(sign: re.Pattern[str], text: str) -> Iterator[Span]:
    end = 0
    while found := sign.search(text, end):
        start = text.rfind("\n", end, found.start()) + 1
        end = end if (end := text.find("\n", found.end())) >= 0 else len(text)
        yield start, end
