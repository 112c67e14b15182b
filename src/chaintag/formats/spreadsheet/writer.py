"""Writes `csv`, with a word in each row."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.files import FilePath
from chaintag._support.patterns import pattern
from chaintag.data import Sentence
from chaintag.data.column import Column
from chaintag.formats._rows import Table
from chaintag.formats.common import fields
from chaintag.formats.common.formulas import all_guarded, as_text, is_tsv, kept_harmless
from chaintag.formats.common.json_values import line_of
from chaintag.formats.common.output import Field, Grid, Output, outputs, own_columns
from chaintag.formats.common.raw import TaggedTexts
from chaintag.formats.lines import BLANK
from chaintag.formats.spreadsheet.header import SheetLayout
from chaintag.formats.spreadsheet.rows import SentenceNames, starts_sentence
from chaintag.formats.spreadsheet.sentences import Cells

CELL = Field("\r\n\0", BLANK, BLANK)
# Unless these are quoted too, a spreadsheet set to another delimiter could split a cell.
_RISKY = pattern(r"[,;\t\r]")


def write(sentences: Iterable[Sentence], path: FilePath) -> Iterator[str]:
    """Every sentence takes the layout of the first, so that the result is one table."""
    layout, grid, taken = SheetLayout(), None, SentenceNames()
    last_row, delimiter = list[str](), "\t" if is_tsv(path) else None
    for number, sentence in enumerate(sentences, 1):
        source = sentence.source
        if not (sentence.words or isinstance(source, Cells)):  # an empty text keeps its row
            continue
        if grid is None and isinstance(source, Cells):
            layout = source.layout
        own = source if isinstance(source, Cells) and source.layout == layout else None
        columns = outputs(sentence, own is not None, own_columns(sentence))
        table: list[list[str]] = []
        if grid is None:
            names = fields.column_names(layout.names)
            grid = Grid(names, layout.tag, sentence, columns, own is not None)
            table = _heading(layout, grid)
        if own is not None:
            rows = [list(map(kept_harmless, row)) for row in own.rows]
        else:
            rows = [[""] * len(layout.names) for _ in sentence.words]
        if layout.sentence and not _is_named(layout, last_row, rows[0], taken, sentence.document):
            while str(number) in last_row or not taken.add(sentence.document, [str(number)]):
                number += 1
            for row in rows:
                row[layout.sentence[0]] = str(number)
        last_row, cells = rows[-1], list[Sequence[str]](zip(*rows, strict=True))
        if sentence.words:
            CELL.check("csv", "word", sentence.words)
            cells[layout.word] = list(map(as_text, sentence.words))
            rows = list(map(list, grid.filled(cells, columns, own is not None, _as_cells, "")))
        else:
            rows = [row + [""] * len(grid.added) for row in rows]
        mark = "\ufeff" if table and layout.has_byte_order_mark else ""
        ending: list[list[str]] = [] if layout.sentence else [[]]
        yield mark + rows_as_text([*table, *rows, *ending], delimiter or layout.delimiter)


def _heading(layout: SheetLayout, grid: Grid) -> list[list[str]]:
    return [[*map(kept_harmless, x)] for x in (*layout.title, (*layout.names, *grid.added))]


def write_raw(batches: Iterable[TaggedTexts], path: FilePath) -> Iterator[bytes]:
    n_done = 0
    for batch in batches:
        sheet = batch.records[0][0]
        layout, delimiter = sheet.layout, "\t" if is_tsv(path) else sheet.layout.delimiter
        columns, offsets = _raw_columns(batch, layout.word, n_done)
        is_first, n_done = not n_done, n_done + len(offsets) - 1
        if is_first:  # the header is quoted as the first sentence is
            sample, names = batch.sample(source=sheet), fields.column_names(layout.names)
            table = _heading(layout, Grid(names, None, sample, outputs(sample, True), True))
            table += map(list, zip(*(x.tolist(0, offsets[1]) for x in columns), strict=True))
            yield ("\ufeff" * layout.has_byte_order_mark + rows_as_text(table, delimiter)).encode()
        yield from Table(columns, offsets[is_first:], delimiter).parts()


def _raw_columns(batch: TaggedTexts, word: int, n_done: int) -> tuple[list[Column], Integers]:
    """The cells of all rows, and the offsets of the sentences. An empty text keeps its row."""
    offsets, bounds = batch.annotations.segmentation.offsets, batch.bounds()
    n_sentences = np.diff(bounds)
    empty = bounds[:-1][n_sentences == 0]
    sizes, made = np.insert(np.diff(offsets), empty, 1), []
    for n, column in enumerate(batch.columns()):
        CELL.check_column("csv", "tag" if n else "word", column)
        numbers = np.insert(column.numbers, offsets[empty], len(column.values))
        made.append(Column([*all_guarded(as_text, column.values), ""], numbers))
    sentences = np.arange(len(sizes)).repeat(sizes)
    texts = np.arange(len(n_sentences)).repeat(np.maximum(n_sentences, 1)).repeat(sizes)
    given = enumerate(zip(*[row for _, row in batch.records], strict=True))
    own = [made[0] if n == word else Column(all_guarded(kept_harmless, x), texts) for n, x in given]
    names = Column(map(str, range(n_done + 1, n_done + len(sizes) + 1)), sentences)
    return [*own, names, *made[1:]], np.append(0, sizes.cumsum())


def rows_as_text(rows: list[list[str]], delimiter: str, quote_all: bool = False) -> str:
    text, risky = io.StringIO(), quote_all or _RISKY.search("".join(map("".join, rows)))
    quoting: Any = csv.QUOTE_ALL if risky else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=delimiter, lineterminator="\n", quoting=quoting).writerows(rows)
    return text.getvalue()


def exact_cell(value: str) -> str:
    """Reading gives the value back, and a spreadsheet runs no formula but still sees a number."""
    return as_text(value) if value.startswith("'") else kept_harmless(value)


def records_as_rows(
    records: Iterable[dict[str, Any]], names: list[str], delimiter: str
) -> Iterator[str]:
    """After a header. A null is an empty cell, and a list or an object is in JSON."""

    def cell(value: Any) -> str:
        if value is None or isinstance(value, str):
            return exact_cell(value or "")
        return line_of(value)[:-1]

    rows: Iterable[list[Any]] = ([record.get(name) for name in names] for record in records)
    for row in chain([names], rows) if names else ():
        yield rows_as_text([list(map(cell, row))], delimiter)


def _is_named(
    layout: SheetLayout, last_row: list[str], row: list[str], taken: SentenceNames, document: object
) -> bool:
    """Whether a sentence's first row would be read as starting a sentence of its own."""
    name = [row[n] for n in layout.sentence]
    starts = not last_row or starts_sentence(layout.sentence, last_row, row)
    return any(name) and starts and taken.add(document, name)


def _as_cells(output: Output) -> list[str]:
    CELL.check("csv", "tag", [value for value in output.values if value is not None])
    return [as_text(value or "") for value in output.values]
