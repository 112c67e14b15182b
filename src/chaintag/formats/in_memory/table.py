"""A table as a corpus. It is read as its export would be, so that it may be in any layout that a
file may: as JSON Lines if it has lists in its cells, and otherwise as CSV.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from chaintag.data import CorpusError, Sentence
from chaintag.data.source import find_name
from chaintag.formats.common.class_numbers import UNLABELLED
from chaintag.formats.common.fields import COLUMN_HINT, Header
from chaintag.formats.format import ReadOptions
from chaintag.formats.in_memory.rows import Record, records_of
from chaintag.formats.jsonl import JSONL
from chaintag.formats.lines import Lines
from chaintag.formats.spreadsheet import CSV
from chaintag.formats.spreadsheet.unpacked import SheetLines

_TELLING_ROWS = 1000
_HINT = "name one with `layers=` in training, or drop the others"


def read_table(table: Any, tags: Sequence[str], keeps_numbers: bool) -> Iterator[Any]:
    """The first of `tags` that is a column's name chooses that one.

    If it `keeps_numbers`, the tags stay class numbers even where the table has names for them.
    """

    def chosen(columns: list[str]) -> str | None:
        return next(filter(None, (find_name(x, columns) for x in tags)), None)

    def of_tags(columns: list[str]) -> str | None:
        return chosen(columns) or Header(columns).choose(None, columns).name

    records = records_of(table, lambda columns: of_tags(columns) if keeps_numbers else None)
    if not (head := list(islice(records, _TELLING_ROWS))):
        return
    name, columns, records = f"the {type(table).__name__}", list(head[0]), chain(head, records)
    if any(isinstance(x, list | dict) for record in head for x in record.values()):
        found, lines = JSONL, Lines.made(_as_json(records, columns), name, lambda: None)
    else:
        rows = chain([columns], _as_cells(records, columns, of_tags(columns)))
        found, lines = CSV, SheetLines.of(rows, name, 0, lambda: None)
    for item in found.items(lines, ReadOptions(chosen(columns))):
        if isinstance(item, Sentence) and item.in_doubt and item.schema:
            raise CorpusError(str(item.schema.doubt).replace(COLUMN_HINT, _HINT))
        yield item


def _as_json(records: Iterable[Record], columns: list[str]) -> Iterator[str]:
    """A row without words is a blank line, which keeps the others' numbers."""
    word = None if (place := Header(columns).word) is None else columns[place]
    for record in records:
        is_null = word is not None and record.get(word) is None and record.get("text") is None
        yield "\n" if is_null else f"{json.dumps(record)}\n"


def _as_cells(
    records: Iterable[Record], columns: list[str], tag: str | None
) -> Iterator[list[str]]:
    def cell(name: str, value: Any) -> str:
        return "" if value is None or (name == tag and value in UNLABELLED) else str(value)

    return ([cell(name, record.get(name)) for name in columns] for record in records)
