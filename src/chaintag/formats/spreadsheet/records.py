"""A `csv` file with a text a row, read to the letter so that offsets stay true."""

import ast
from collections.abc import Iterator
from functools import partial
from typing import Any

from chaintag._support.files import FilePath
from chaintag._support.patterns import pattern
from chaintag.data import Document
from chaintag.data.source import find_name
from chaintag.formats.common import fields
from chaintag.formats.common.formulas import as_read, is_tsv, kept_harmless
from chaintag.formats.common.json_values import line_of, value_of
from chaintag.formats.format import RecordFile
from chaintag.formats.lines import BLANK, Lines, Piece
from chaintag.formats.spreadsheet.header import Heading, find_heading, heading_with, holds_texts
from chaintag.formats.spreadsheet.parser import read_cells, split_line
from chaintag.formats.spreadsheet.writer import rows_as_text
from chaintag.formats.standoff.offsets import Draft
from chaintag.formats.standoff.records import Records, text_of
from chaintag.formats.standoff.span_shapes import holds_spans
from chaintag.formats.standoff.validator import validated

_SPANS = pattern(r"""\[\s*(?:\{[^{}]*["']start\w*["']+\s*:|[\[(]\s*[0-9]+\s*,\s*[0-9]+\s*,)""")


def has_spans(head: list[str]) -> bool:
    """Whether cells list spans, as in Label Studio's export."""
    if "annotation_id" in heading_with(head, "text").header.names:
        return True
    return any(map(_SPANS.search, head)) and find_heading(head) is not None


def has_records(head: list[str]) -> bool:
    """Whether a row is an item to label, rather than a word of one."""
    header = heading_with(head, "text").header
    has_text = not header.convincing and bool(find_name("text", header.names))
    return has_text or holds_texts(head) or has_spans(head)


def open_records(lines: Lines, text: str | None) -> RecordFile:
    heading = heading_with(lines.head, text or "text")
    if text is not None and (names := heading.header.names):
        try:  # or a file of one line would pass for a header, and give nothing
            text_of(dict.fromkeys(fields.column_names(names), ""), text)
        except ValueError as error:
            raise lines.error(heading.line + 1, f"{error}; name the text with `column=`") from None
    return RecordFile(_rows(lines, heading), partial(write_records, delimiter=heading.delimiter))


def checked_cells(lines: Lines, heading: Heading) -> Iterator[Piece]:
    """Those of every row as they stand, blank rows too."""
    width = len(heading.header.names)

    def unquoted(line: str) -> list[str] | None:
        """Most programs write tabs without quoting, so a row that fits as it stands is taken so."""
        if '"' not in line:
            return own.split(heading.delimiter) if (own := line.rstrip("\r\n")) else []
        cells = line.rstrip("\r\n").split("\t") if heading.delimiter == "\t" else []
        return cells if cells and len(cells) == width and not split_line(line, "\t") else None

    for piece in read_cells(lines, heading.line, heading.delimiter, unquoted, True, True):
        if isinstance(piece, tuple) and len(piece[1]) > width and "".join(piece[1][width:]).strip():
            piece = lines.error(piece[0], f"{len(piece[1])} cells, where the header has {width}")
        yield piece


def _rows(lines: Lines, heading: Heading) -> Iterator[Piece]:
    """Each by the header's names."""
    header, names = heading.header.names, fields.column_names(heading.header.names)
    width, first_name = len(names), "".join(header[:1])
    for piece in checked_cells(lines, heading):
        if not isinstance(piece, tuple):
            yield piece
            continue
        number, cells = piece
        if width == 1 and cells == [""]:  # as an empty text is written, in quotes
            yield number, {names[0]: ""}
        elif (joined := "".join(cells)).strip() and (
            first_name not in cells[0] or [x.strip(BLANK) for x in cells] != header
        ):
            cells += [""] * (width - len(cells))
            yield (
                number,
                dict(zip(names, map(as_read, cells) if "'" in joined else cells, strict=False)),
            )


def read(lines: Lines, column: fields.Column) -> Iterator[Document]:
    records = Records(lines.name, column)

    def parse(number: int, row: dict[str, Any]) -> list[Draft]:
        item = {x: cell if x.lower() == "text" else _parsed(cell) for x, cell in row.items()}
        return list(records.drafts(item, number))

    return validated(lines.parsed(parse, open_records(lines, None).records), lines.on_bad)


def _parsed(cell: str) -> Any:
    """A list of spans in JSON, or as Python prints it. Any other cell stays as it is."""
    if cell.strip() == "[]":
        return []
    if not _SPANS.match(cell := cell.strip() if cell.lstrip()[:1] == "[" else cell):
        return cell
    for parse in (value_of, ast.literal_eval):
        try:
            if holds_spans(value := parse(cell)):
                return value
        except (ValueError, SyntaxError, RecursionError, MemoryError):
            continue
    raise ValueError(f"this list of spans cannot be read: {cell!r:.60}")


def write_records(rows: list[dict[str, Any]], path: FilePath, delimiter: str = ",") -> list[str]:
    def cell(value: Any) -> str:
        return kept_harmless(value if isinstance(value, str) else line_of(value).rstrip())

    names = list(dict.fromkeys(name for row in rows for name in row))
    table = [names, *([row.get(name, "") for name in names] for row in rows)] if rows else []
    cells = [list(map(cell, row)) for row in table]
    return [rows_as_text(cells, "\t" if is_tsv(path) else delimiter, quote_all=True)]
