"""A `csv` file with a text a row, read to the letter so that offsets stay true."""

import ast
from collections.abc import Iterator
from itertools import islice
from typing import Any

from chaintag._support.patterns import pattern
from chaintag.data import CorpusError, Document, Sentence
from chaintag.formats import csv_parser
from chaintag.formats.common import fields
from chaintag.formats.common.formulas import as_read
from chaintag.formats.common.json_values import value_of
from chaintag.formats.csv_layout import Heading, find_heading, split_line
from chaintag.formats.lines import BLANK, Lines
from chaintag.formats.standoff.offsets import Draft
from chaintag.formats.standoff.records import Records, flattened, holds_spans
from chaintag.formats.standoff.validator import validated

_SPANS = pattern(r"""\[\s*(?:\{[^{}]*["']start\w*["']+\s*:|[\[(]\s*[0-9]+\s*,\s*[0-9]+\s*,)""")


def heading_of(lines: Lines, text: str = "text") -> Heading:
    """The one with a column of that name, or else the first line."""
    for index, line in enumerate(lines.head[:20]):
        for delimiter in ",;\t":
            names = split_line(line[:4096], delimiter) or []
            if len(names) > 1 and text.lower() in (x.strip(BLANK).lower() for x in names):
                return Heading(index, delimiter, fields.Header(names))
    index, line = next(((n, x) for n, x in enumerate(lines.head) if x.strip(BLANK)), (0, ""))
    delimiter = max(",;\t", key=line.count)
    return Heading(index, delimiter, fields.Header(split_line(line, delimiter) or []))


def has_spans(lines: Lines) -> bool:
    """Whether cells list spans, as in Label Studio's export."""
    heading = heading_of(lines)
    if "annotation_id" in heading.header.names:
        return True
    return (find_heading(lines.head) is not None) and any(map(_SPANS.search, lines.head))


def rows(lines: Lines, heading: Heading) -> Iterator[tuple[int, dict[str, Any]] | None]:
    """Each by the header's names, after its line. None stands where input pauses."""
    found = lines.parsed(_checked, _rows(lines, heading))
    return (None if isinstance(x, Sentence) else x for x in found)


def _checked(number: int, row: dict[str, Any] | CorpusError) -> tuple[int, dict[str, Any]]:
    if isinstance(row, CorpusError):
        raise row
    return number, row


def _rows(
    lines: Lines, heading: Heading
) -> Iterator[tuple[int, dict[str, Any] | CorpusError] | None]:
    names, number = fields.column_names(heading.header.names), 1
    rest = lines.verbatim()
    unpaused = (line for line in rest if line is not None)
    number += len(list(islice(unpaused, heading.line + 1)))
    waiting: list[str] = []
    feed = iter(lambda: waiting.pop() if waiting else next(unpaused, None), None)
    reader = csv_parser.reader(feed, delimiter=heading.delimiter, strict=True)
    for line in rest:
        if line is None:
            yield None
            continue
        n_read = reader.line_num
        plain = line.rstrip("\r\n").split("\t")
        # Most programs write tabs without quoting, so a row that fits as it stands is taken so.
        if heading.delimiter == "\t" and len(plain) == len(names) and not split_line(line, "\t"):
            cells, n_read = plain, n_read - 1
        else:
            waiting.append(line)
            try:
                cells = next(reader)
            except csv_parser.Error as error:
                cells, cause = [], csv_parser.cause_of(error)
                if reader.line_num > n_read + 1:  # skipping it could take good rows along
                    raise lines.error(number, f"{cause}, so the row has no clear end") from None
                yield number, lines.error(number, cause)
        if "".join(cells[len(names) :]).strip():
            cause = f"{len(cells)} cells, where the header has {len(names)}"
            yield number, lines.error(number, cause)
        elif "".join(cells).strip() and [x.strip(BLANK) for x in cells] != heading.header.names:
            yield number, dict(zip(names, [*map(as_read, cells), *[""] * len(names)], strict=False))
        number += reader.line_num - n_read


def read(lines: Lines, column: fields.Column) -> Iterator[Sentence | Document]:
    records = Records(lines.name, column)

    def parse(number: int, row: dict[str, Any]) -> list[Draft]:
        try:
            item = {x: cell if x.lower() == "text" else _parsed(cell) for x, cell in row.items()}
            return list(records.drafts(item, number))
        except (TypeError, ValueError) as error:
            raise lines.error(number, error) from None

    yield from validated(
        flattened(lines.parsed(parse, rows(lines, heading_of(lines)))), lines.on_bad
    )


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
