"""The rows of a `csv` file, checked and grouped into sentences."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias

from chaintag._support.limits import MAX_SENTENCE_WORDS
from chaintag.data import CorpusError
from chaintag.formats import csv_parser
from chaintag.formats.common import fields
from chaintag.formats.csv_layout import Layout, split_line
from chaintag.formats.lines import BLANK, Lines

# Each stream here has None where input pauses.
Row: TypeAlias = tuple[int, list[str], CorpusError | None]  # line, cells, and what is wrong
Group: TypeAlias = tuple[int, list[list[str]], CorpusError | None]

_PLAIN_DIGITS = {0xFF10 + n: str(n) for n in range(10)}
_MOST_NAMES = 100_000  # remembered, so that memory stays flat


class SentenceNames:
    """Those in use. One that ends in no digit may be a mere mark, or the sentence's text."""

    def __init__(self) -> None:
        self._seen: set[tuple[object, ...]] = set()

    def add(self, document: object, name: Sequence[str]) -> bool:
        """Whether it is new."""
        if (document, *name) in self._seen:
            return False
        if len(self._seen) >= _MOST_NAMES:
            self._seen.clear()
        if name and name[0][-1:].isdecimal():
            self._seen.add((document, *name))
        return True


def _records(lines: Lines, layout: Layout, skipped: int) -> Iterator[tuple[int, list[str]] | None]:
    rest = lines.with_pauses()
    unpaused = (line for line in rest if line is not None)
    number = 1 + len(list(islice(unpaused, skipped)))
    waiting: list[str] = []
    quotes_all = '"' in lines.head[skipped - 1]  # even the header

    def next_line() -> str | None:
        line = waiting.pop() if waiting else next(unpaused, None)
        return None if line is None else line.rstrip(BLANK) + "\n"

    feed = iter(next_line, None)
    reader = csv_parser.reader(feed, delimiter=layout.delimiter, strict=True, skipinitialspace=True)
    for line in rest:
        if line is None:
            yield None
        elif layout.delimiter == "\t" and not _is_cut_in_quotes(line, layout):
            yield number, _split_at_tabs(line, layout, quotes_all)
            number += 1
        elif '"' not in line:
            yield number, line.split(layout.delimiter)
            number += 1
        else:
            waiting.append(line)
            n_read = reader.line_num
            try:
                cells = next(reader)
            except csv_parser.Error as error:
                raise lines.error(number, csv_parser.cause_of(error)) from None
            yield number, cells
            number += reader.line_num - n_read


def _split_at_tabs(line: str, layout: Layout, quotes_all: bool) -> list[str]:
    """Most programs write tabs without quoting, so quotes are text unless they had a purpose."""
    plain = line.split("\t")
    cells = split_line(line, "\t") if '"' in line else None
    if cells is None or len(cells) < len(layout.names) or not cells[layout.word]:
        return plain
    unquoted = "".join(set(cells) - set(plain))
    is_whole = len(plain) > 1 and all(cell.startswith('"') for cell in plain)
    return cells if quotes_all or is_whole or {*unquoted} & {*'",;\t'} else plain


def _is_cut_in_quotes(line: str, layout: Layout) -> bool:
    """Whether a row of tabs stops early, in a quoted text that goes on in the next line."""
    if not layout.was_text or '"' not in line or line.count("\t") + 1 >= len(layout.names):
        return False
    return line.rpartition("\t")[2].startswith('"') and split_line(line, "\t") is None


def read_rows(lines: Lines, layout: Layout, skipped: int) -> Iterator[Row | None]:
    """Each is as wide as the header, or has no cells if it is empty."""
    width = len(layout.names)
    needed = [layout.word] if layout.tag is None else [layout.word, layout.tag]
    for record in _records(lines, layout, skipped):
        if record is None:
            yield None
            continue
        number, cells, cause = record[0], [cell.strip(BLANK) for cell in record[1]], None
        if not any(cells) or tuple(cells[:width]) == layout.names:
            yield number, [], None
            continue
        if any(cells[width:]) or len(cells) <= max(needed):
            cause = f"{len(cells)} cells, where the header has {width}"
        elif not layout.was_text and not cells[layout.word]:
            cause = "the word is empty"
        elif not layout.was_text and any(_is_broken(cells[n]) for n in needed):
            cause = "a word or tag holds a line break; is a quote not doubled?"
        fault = None if cause is None else lines.error(number, cause)
        yield number, cells[:width] + [""] * (width - len(cells)), fault


def _is_broken(cell: str) -> bool:
    """NumPy wraps a long list, whose numbers or strings hold no line break themselves."""
    return "\n" in cell and not fields.printed_items(cell)


def grouped(
    lines: Lines, rows: Iterable[Row | None], layout: Layout, document: Sequence[int]
) -> Iterator[Group | None]:
    """Sentence names decide once there are any, and empty rows until then.

    A new value in one of the `document` columns always starts a sentence.
    """
    keys = (*layout.sentence, *document)
    group: list[list[str]] = []
    first, named, fault = 0, False, None
    for item in rows:
        if item is None:
            yield None
            continue
        number, row, own_fault = item
        if group and (starts_sentence(keys, group[-1], row) if row else not named):
            yield first, group, fault
            group, fault = [], None
        if row:
            first, fault = first if group else number, fault or own_fault
            named = named or any(row[n] for n in layout.sentence[:1])
            group.append(row)
            if len(group) > MAX_SENTENCE_WORDS:
                lines.check_length(first, len(group))
    if group:
        yield first, group, fault


def starts_sentence(keys: Sequence[int], previous: list[str], row: list[str]) -> bool:
    """Full-width digits, which East Asian keyboards type, name what plain ones do."""
    return any(
        row[n] not in ("", previous[n]) and _plain(row[n]) != _plain(previous[n]) for n in keys
    )


def _plain(name: str) -> str:
    return name if name.isascii() else name.translate(_PLAIN_DIGITS)
