"""The rows of a `csv` file, checked and grouped into sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

from chaintag._support.limits import MAX_SENTENCE_WORDS
from chaintag.formats.common import fields
from chaintag.formats.lines import BLANK, Lines, Piece
from chaintag.formats.spreadsheet.header import SheetLayout
from chaintag.formats.spreadsheet.parser import read_cells, split_line

_PLAIN_DIGITS = {0xFF10 + n: str(n) for n in range(10)}
_FILLERS = ("", "-", "--", "–", "—", "#", "[-]", "(-)")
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


def _split_at_tabs(line: str, layout: SheetLayout, quotes_all: bool) -> list[str]:
    """Most programs write tabs without quoting, so quotes are text unless they had a purpose."""
    plain = line.split("\t")
    cells = split_line(line, "\t") if '"' in line else None
    if cells is None or len(cells) < len(layout.names) or not cells[layout.word]:
        return plain
    unquoted = "".join(set(cells) - set(plain))
    is_whole = len(plain) > 1 and all(cell.startswith('"') for cell in plain)
    return cells if quotes_all or is_whole or {*unquoted} & {*'",;\t'} else plain


def _is_cut_in_quotes(line: str, layout: SheetLayout) -> bool:
    """Whether a row of tabs stops early, in a quoted text that goes on in the next line."""
    if not layout.was_text or '"' not in line or line.count("\t") + 1 >= len(layout.names):
        return False
    return line.rpartition("\t")[2].startswith('"') and split_line(line, "\t") is None


def read_rows(lines: Lines, layout: SheetLayout, keeps_empty: bool) -> Iterator[Any]:
    """Pieces of cells and what is wrong with them. All are as wide as the header, or empty."""
    names, width, header = list(layout.names), len(layout.names), len(layout.title)
    needed = [layout.word] if layout.tag is None else [layout.word, layout.tag]
    quotes_all = '"' in lines.head[header]

    def unquoted(line: str) -> list[str] | None:
        if layout.delimiter == "\t" and not _is_cut_in_quotes(line, layout):
            return _split_at_tabs(line, layout, quotes_all)
        return None if '"' in line else line.split(layout.delimiter) if line else []

    def is_filler(cells: list[str]) -> bool:
        """No word, and only such marks as stand in a row of units."""
        has_word = layout.was_text or cells[layout.word : layout.word + 1] != [""]
        return not has_word and all(x in _FILLERS for x in cells)

    for piece in read_cells(lines, header, layout.delimiter, unquoted, False, layout.was_text):
        if not isinstance(piece, tuple):
            yield piece
            continue
        cells, cause = [cell.strip(BLANK) for cell in piece[1]], None
        is_empty_text = layout.was_text and width == 1 and piece[1] == [""]  # as "" is written
        is_blank = not (any(cells) or is_empty_text) or is_filler(cells)
        if is_blank or (cells[0] == names[0] and cells[:width] == names):
            if keeps_empty:
                yield piece[0], ([], None)
            continue
        if len(cells) != width and (any(cells[width:]) or len(cells) <= max(needed)):
            cause = f"{len(cells)} cells, where the header has {width}"
        elif not layout.was_text and not cells[layout.word]:
            cause = "the word is empty"
        elif (
            not layout.was_text
            and "\n" in "".join(cells)
            and any(_is_broken(cells[n]) for n in needed)
        ):
            cause = "a word or tag holds a line break; is a quote not doubled?"
        if len(cells) != width:
            cells = cells[:width] + [""] * (width - len(cells))
        yield piece[0], (cells, cause)


def _is_broken(cell: str) -> bool:
    """NumPy wraps a long list, whose numbers or strings hold no line break themselves."""
    return "\n" in cell and not fields.printed_items(cell)


def grouped(lines: Lines, layout: SheetLayout, document: Sequence[int]) -> Iterator[Piece]:
    """Sentence names decide once there are any, and empty rows until then.

    A new value in one of the `document` columns always starts a sentence.
    """
    keys = (*layout.sentence, *document)
    group: list[list[str]] = []
    first, named, fault = 0, False, None
    for item in read_rows(lines, layout, keeps_empty=True):
        if item is None:
            yield None
            continue
        number, (row, cause) = item
        if group and (starts_sentence(keys, group[-1], row) if row else not named):
            yield first, (group, fault)
            group, fault = [], None
        if row:
            first = first if group else number
            fault = fault or (lines.error(number, cause) if cause else None)
            named = named or any(row[n] for n in layout.sentence[:1])
            group.append(row)
            if len(group) > MAX_SENTENCE_WORDS:
                lines.check_length(first, len(group))
    if group:
        yield first, (group, fault)


def starts_sentence(keys: Sequence[int], previous: list[str], row: list[str]) -> bool:
    """Full-width digits, which East Asian keyboards type, name what plain ones do."""
    return any(
        row[n] not in ("", previous[n]) and _plain(row[n]) != _plain(previous[n]) for n in keys
    )


def _plain(name: str) -> str:
    return name if name.isascii() else name.translate(_PLAIN_DIGITS)
