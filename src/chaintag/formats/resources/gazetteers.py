"""Gazetteers: a name a line, or spaCy's patterns in JSON Lines."""

import math
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from chaintag._support.files import FilePath
from chaintag._support.patterns import pattern
from chaintag.data import CorpusError
from chaintag.formats.jsonl import records_by_line
from chaintag.formats.lines import ENCODING_HINT, Lines, open_lines
from chaintag.formats.spreadsheet.parser import split_line

BETWEEN_SLASHES = pattern(r"/.+/[aimsx]*")  # a regular expression, in a file of rules

_JSON = pattern(r'\[?\s*\{\s*"|\[\s*"')
_LOCANT = r"(?:\d{1,3}\w?|\w|alpha|beta|cis|trans)['′’]*"
_LOCANTS = pattern(rf"\b{_LOCANT}(?:,{_LOCANT}){{1,20}}[-\])]")
_MOST_TITLE_LINES = 20
_OF_SPELLING = ("orth", "text", "lower", "norm")
_MOST_SPELLINGS = 10_000  # of one pattern


def read_names(path: FilePath) -> Iterator[tuple[str | None, str]]:
    """Each name, after its label if it has one."""
    try:
        with open_lines(path, None) as lines:
            head = [line.strip() for line in lines.head if line.strip()]
            if _JSON.match("".join(head[:3])):
                yield from lines.parsed(lambda _, x: [*names_of_pattern(x)], records_by_line(lines))
            else:
                yield from _names(lines, head)
    except CorpusError as error:
        raise CorpusError(str(error).replace(ENCODING_HINT, "save the list as UTF-8")) from None


def _names(lines: Lines, head: list[str]) -> Iterator[tuple[None, str]]:
    """A spreadsheet may have quoted them, and added empty columns."""
    head = [line for line in head if not BETWEEN_SLASHES.fullmatch(line)]
    delimiter = next((x for x in ",;" if head and _is_between_columns(x, head)), "\t")
    for number, line in filter(None, lines.filled()):
        is_pattern = BETWEEN_SLASHES.fullmatch(line.strip())
        cells = [x for x in (not is_pattern and split_line(line, delimiter)) or [line] if x.strip()]
        if len(cells) > 1:
            raise lines.error(number, "expected one name a line, but this one has columns")
        yield from ((None, cell) for cell in cells)


def _is_between_columns(mark: str, head: list[str]) -> bool:
    """A title or a footer may lack it, and a name may have it, as in N,N-diol or Paris, Texas."""
    head = [_LOCANTS.sub("", line) for line in head]
    bare, outside_numbers = (
        re.compile(f"{mark}(?! )"),
        re.compile(rf"(?<!\d){mark}(?! )|{mark}(?![ \d])"),
    )
    rows = [bool(outside_numbers.search(line)) for line in head]
    n_rows = sum(rows)
    is_under_title = n_rows > 1 and all(rows[-n_rows:]) and len(head) - n_rows < _MOST_TITLE_LINES
    return is_under_title or 2 * n_rows >= len(head) or all(map(bare.search, head))


def names_of_pattern(item: Any) -> Iterator[tuple[str | None, str]]:
    label, pattern = (item.get("label"), item.get("pattern")) if isinstance(item, dict) else (0, 0)
    if not isinstance(pattern, str | list) or not isinstance(label, str | None):
        raise ValueError('expected an object with a "label" and a "pattern"')
    choices = [[pattern]] if isinstance(pattern, str) else list(map(_spellings, pattern))
    if math.prod(map(len, choices)) > _MOST_SPELLINGS:
        raise ValueError(
            f"a pattern has more than {_MOST_SPELLINGS:,} spellings, which is the limit"
        )
    return ((label, " ".join(words)) for words in product(*choices))


def _spellings(token: Any) -> list[str]:
    tests = {str(x).lower(): y for x, y in token.items()} if isinstance(token, dict) else {}
    repeat, value = tests.pop("op", "1"), next((tests[x] for x in _OF_SPELLING if x in tests), None)
    words = value.get("IN", value.get("in")) if isinstance(value, dict) else [value]
    if repeat not in ("1", "?") or not (isinstance(words, list) and {*map(type, words)} == {str}):
        raise ValueError(
            f"{token!r:.60} does not spell a word. A gazetteer can hold ORTH, TEXT, LOWER and "
            "NORM, with IN and the operator ?"
        )
    return words + [""] * (repeat == "?")
