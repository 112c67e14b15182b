"""Writes `csv`, with a word in each row."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from chaintag._support.files import FilePath
from chaintag.data import Sentence
from chaintag.formats.common import fields
from chaintag.formats.common.formulas import as_text, is_tsv, kept_harmless
from chaintag.formats.common.output import Field, Grid, Output, outputs, own_columns
from chaintag.formats.lines import BLANK
from chaintag.formats.spreadsheet.header import SheetLayout
from chaintag.formats.spreadsheet.rows import SentenceNames, starts_sentence
from chaintag.formats.spreadsheet.sentences import Cells

CELL = Field("\r\n\0", BLANK, BLANK)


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
            table = [
                [*map(kept_harmless, x)] for x in (*layout.title, (*layout.names, *grid.added))
            ]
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


def rows_as_text(rows: list[list[str]], delimiter: str, quote_all: bool = False) -> str:
    text = io.StringIO()
    # Unless these are quoted too, a spreadsheet set to another delimiter could split a cell.
    risky = quote_all or any(re.search(r"[,;\t\r]", cell) for row in rows for cell in row)
    quoting: Any = csv.QUOTE_ALL if risky else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=delimiter, lineterminator="\n", quoting=quoting).writerows(rows)
    return text.getvalue()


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
