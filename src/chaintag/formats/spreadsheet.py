"""`csv`: a spreadsheet with a header and a word a row."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from chaintag._support.limits import MAX_SENTENCE_WORDS
from chaintag.data import Sentence
from chaintag.data.source import Schema, Source, Values
from chaintag.formats import fields, inline
from chaintag.formats.lines import BLANK, Lines
from chaintag.formats.output import Field, Grid, Output, outputs

_DELIMITERS = ",;\t"
_MOST_TITLE_LINES = 20
# A spreadsheet would run these as formulas, but shows them as text behind an apostrophe.
# Those that already have apostrophes get one more, so that reading can always take one off.
_FORMULA = re.compile(r"'*[ ]*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)?")
_CELL = Field("\r\n\0", BLANK, BLANK)


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...] = ("sentence", "word")
    word: int = 1
    tag: int | None = None
    sentence: tuple[int, ...] = (0,)  # a change in any of these columns starts a sentence
    delimiter: str = field(default=",", compare=False)
    title: tuple[tuple[str, ...], ...] = field(default=(), compare=False)


@dataclass(slots=True)
class Cells(Source):
    schema: Schema
    layout: Layout
    rows: list[list[str]]

    def column(self, name: str) -> Values:
        return self.at(fields.column_names(self.layout.names).index(name))

    def at(self, place: int) -> Values:
        return [_as_read(row[place]) or None for row in self.rows]


def _split(line: str, delimiter: str) -> list[str] | None:
    try:
        return next(csv.reader([line], delimiter=delimiter, strict=True), [])
    except csv.Error:
        return None


def find_header(head: list[str]) -> tuple[int, str, fields.Header] | None:
    """The header's place, the delimiter and the header; a convincing one if there is any."""
    found = []
    for index, line in enumerate(head[:_MOST_TITLE_LINES]):
        for delimiter in _DELIMITERS:
            header = fields.Header(_split(line[:4096], delimiter) or [])
            if header.word is not None:
                found.append((index, delimiter, header))
    return min(found, key=lambda x: (not x[2].convincing, x[0]), default=None)


def read(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    if not any(line.strip(BLANK) for line in lines.head):
        return
    if (found := find_header(lines.head)) is None:
        cause = "csv needs a header with a column named word, token or form"
        raise lines.error(1, f"{cause}; for a file without one, try `format=` columns")
    index, delimiter, header = found
    assert header.word is not None
    known_as = fields.column_names(header.names)
    try:
        choice = header.choose(column, known_as).at(lines, index + 1)
    except ValueError as error:
        raise lines.error(index + 1, error) from None
    tag = None if choice.name is None else known_as.index(choice.name)
    names = header.names.copy()
    while not names[-1] and len(names) - 1 != tag:
        names.pop()
    keys = (*header.sentence, *header.document) if header.sentence else ()
    title = tuple(tuple(_split(line, delimiter) or [line]) for line in lines.head[:index])
    layout = Layout(tuple(names), header.word, tag, keys, delimiter, title)
    others = tuple(name for n, name in enumerate(known_as[: len(names)]) if n != header.word)
    schema, document = choice.schema(lines.name, others), None
    for first, rows in _group(lines, _rows(lines, layout, index + 1), layout):
        words, cells = [_as_read(row[layout.word]) for row in rows], Cells(schema, layout, rows)
        sentence = Sentence.parsed(words, None if tag is None else cells.at(tag), first, cells)
        if any(name := [rows[0][n] for n in header.document]):  # it may be given only once
            document = lines.name, *name
        sentence.document = document
        yield sentence


def _records(lines: Lines, layout: Layout, skipped: int) -> Iterator[tuple[int, list[str]]]:
    rest = iter(lines)
    for _ in range(skipped):
        next(rest)
    if layout.delimiter == "\t":
        # Most programs write tabs without quoting, and then " is just a word.
        for number, line in enumerate(rest, skipped + 1):
            cells = _split(line, "\t") if '"' in line else None
            quoted = cells is not None and len(cells) >= len(layout.names) and cells[layout.word]
            yield number, cells if cells and quoted else line.split("\t")
        return
    stripped = (line.rstrip(BLANK) + "\n" for line in rest)
    reader = csv.reader(stripped, delimiter=layout.delimiter, strict=True, skipinitialspace=True)
    number = skipped + 1
    try:
        for cells in reader:
            yield number, cells
            number = skipped + reader.line_num + 1
    except csv.Error as error:
        raise lines.error(number, f"a quote is not closed or not doubled ({error})") from None


def _rows(lines: Lines, layout: Layout, skipped: int) -> Iterator[tuple[int, list[str] | None]]:
    """Checked rows as wide as the header, and None for each empty one."""
    width = len(layout.names)
    needed = [layout.word] if layout.tag is None else [layout.word, layout.tag]
    for number, record in _records(lines, layout, skipped):
        cells = [cell.strip(BLANK) for cell in record]
        if not any(cells) or tuple(cells[:width]) == layout.names:
            yield number, None
        elif any(cells[width:]) or len(cells) <= max(needed):
            raise lines.error(number, f"{len(cells)} cells, where the header has {width}")
        elif not cells[layout.word]:
            raise lines.error(number, "the word is empty")
        elif any("\n" in cells[n] for n in needed):
            raise lines.error(number, "a word or tag holds a line break; is a quote not doubled?")
        else:
            yield number, cells[:width] + [""] * (width - len(cells))


def _group(
    lines: Lines, rows: Iterable[tuple[int, list[str] | None]], layout: Layout
) -> Iterator[tuple[int, list[list[str]]]]:
    """Sentence names decide once there are any, and empty rows until then."""
    group: list[list[str]] = []
    first, named = 0, False
    for number, row in rows:
        ends = not named if row is None else bool(group) and _starts(layout, group[-1], row)
        if ends and group:
            yield first, group
            group = []
        if row is not None:
            first = first if group else number
            named = named or any(row[n] for n in layout.sentence[:1])
            group.append(row)
            if len(group) > MAX_SENTENCE_WORDS:
                lines.check_length(first, len(group))
    if group:
        yield first, group


def _starts(layout: Layout, previous: list[str], row: list[str]) -> bool:
    return any(row[n] and row[n] != previous[n] for n in layout.sentence)


def _as_read(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _as_text(value: str) -> str:
    return f"'{value}" if _FORMULA.match(value) else value


def _kept_harmless(cell: str) -> str:
    """For a cell that is only passed through."""
    return cell if cell.startswith("'") or _NUMBER.fullmatch(cell) else _as_text(cell)


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    """Every sentence takes the layout of the first, so that the result is one table."""
    layout, grid = Layout(), None
    last_row: list[str] = []
    for number, sentence in enumerate(sentences, 1):
        source = sentence.source
        if grid is None and isinstance(source, Cells):
            layout = source.layout
        own = source if isinstance(source, Cells) and source.layout == layout else None
        columns = outputs(sentence, own is not None, inline.own_columns(sentence))
        table: list[list[str]] = []
        if grid is None:
            names = fields.column_names(layout.names)
            grid = Grid(names, layout.tag, sentence, columns, own is not None)
            table = [
                [*map(_kept_harmless, x)] for x in (*layout.title, (*layout.names, *grid.added))
            ]
        if own is not None:
            rows = [list(map(_kept_harmless, row)) for row in own.rows]
        else:
            rows = [[""] * len(layout.names) for _ in sentence.words]
        named = any(rows[0][n] for n in layout.sentence)
        if layout.sentence and not (named and (not last_row or _starts(layout, last_row, rows[0]))):
            name = str(number) + "+" * (str(number) in last_row)
            for row in rows:
                row[layout.sentence[0]] = name
        last_row, cells = rows[-1], list[Sequence[str]](zip(*rows, strict=True))
        _CELL.check("csv", "word", sentence.words)
        cells[layout.word] = list(map(_as_text, sentence.words))
        rows = list(map(list, grid.filled(cells, columns, own is not None, _as_cells, "")))
        text = io.StringIO()
        # Unless these are quoted too, a spreadsheet set to another delimiter could split a cell.
        risky = any(re.search(r"[,;\t]", cell) for row in rows for cell in row)
        quoting: Any = csv.QUOTE_ALL if risky else csv.QUOTE_MINIMAL
        writer = csv.writer(text, delimiter=layout.delimiter, lineterminator="\n", quoting=quoting)
        writer.writerows([*table, *rows, *([] if layout.sentence else [[]])])
        yield text.getvalue()


def _as_cells(output: Output) -> list[str]:
    _CELL.check("csv", "tag", [value for value in output.values if value is not None])
    return [_as_text(value or "") for value in output.values]
