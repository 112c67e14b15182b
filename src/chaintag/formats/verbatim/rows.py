"""The rows of a CSV or TSV file."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from chaintag._support.patterns import pattern
from chaintag.data.replacements import Replacement, replaced
from chaintag.data.source import find_name
from chaintag.formats.lines import Lines
from chaintag.formats.spreadsheet.header import heading_with
from chaintag.formats.spreadsheet.records import checked_cells
from chaintag.formats.standoff.records import TEXT_FIELD
from chaintag.formats.verbatim.record import Field, Record

_LINE_END = pattern(r"\r\n?|\n")


def records(lines: Lines, columns: Sequence[str]) -> Iterator[Record | None]:
    follows = not columns and TEXT_FIELD in heading_with(lines.head, TEXT_FIELD).header.names
    columns = columns or [TEXT_FIELD if follows else "text"]
    written = filter(None, lines.twin().verbatim())
    heading = heading_with(lines.head, columns[0])
    names, delimiter = heading.header.names, heading.delimiter
    for name in (x for x in columns if lines.head and find_name(x, names) is None):
        cause = f"no column is named {name!r}; name the text with `text=`"
        raise lines.error(heading.line + 1, cause)
    wanted = {name.lower() for name in columns}
    yield Record("".join(islice(written, heading.line + 1)))
    for piece in checked_cells(lines, heading):
        if piece is None:
            yield None
            continue
        if not isinstance(piece, tuple):
            raise piece
        cells, start = piece[1], 0
        row = "".join(islice(written, 1 + sum(len(_LINE_END.findall(x)) for x in cells)))
        fields, others = [], []
        if follows and any(cells):
            named = dict(zip(names, cells, strict=False)).get(TEXT_FIELD) or "text"
            if find_name(named, names) is None:
                cause = f"no column is named as {TEXT_FIELD} says; name the text with `text=`"
                raise lines.error(piece[0], cause)
            wanted = {"text", named.lower()}
        for name, cell in zip(names, cells, strict=False):
            is_quoted = row.startswith('"', start) and row.startswith(_quoted(cell), start)
            end = start + len(_quoted(cell) if is_quoted else cell)
            if name.lower() in wanted:
                fields.append(Field(start, end, cell, partial(_with, cell, is_quoted, delimiter)))
            else:
                others.append((name, cell))
            start = end + len(delimiter)
        yield Record(row, fields, others)


def _quoted(cell: str) -> str:
    return '"{}"'.format(cell.replace('"', '""'))


def _with(cell: str, is_quoted: bool, delimiter: str, replacements: Sequence[Replacement]) -> str:
    cell = replaced(cell, replacements)
    return _quoted(cell) if is_quoted or delimiter in cell else cell
