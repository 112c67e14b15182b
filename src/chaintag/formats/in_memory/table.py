"""A table as a corpus. It is read as its export would be, so that it may be in any layout that a
file may: as JSON Lines if it has lists in its cells, and otherwise as CSV.
"""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from chaintag.data import CorpusError, Sentence
from chaintag.data.source import find_name
from chaintag.formats.common.class_numbers import UNLABELLED, Namer, namer
from chaintag.formats.common.fields import COLUMN_HINT, Header
from chaintag.formats.common.formulas import as_text
from chaintag.formats.format import ReadOptions
from chaintag.formats.in_memory.rows import rows_of
from chaintag.formats.lines import Lines
from chaintag.formats.registry import named

_TELLING_ROWS = 1000
_HINT = "name one with `layers=` in training, or drop the others"

Record = dict[str, Any]


def read_table(table: Any, tags: Sequence[str], keeps_numbers: bool) -> Iterator[Any]:
    """The first of `tags` that is a column's name chooses that one.

    If it `keeps_numbers`, the tags stay class numbers even where the table has names for them.
    """
    name, (records, features) = f"the {type(table).__name__}", rows_of(table)
    if not (head := list(islice(records, _TELLING_ROWS))):
        return
    columns = list(head[0])
    header, chosen = (
        Header(columns),
        next(filter(None, (find_name(x, columns) for x in tags)), None),
    )
    tag = chosen or header.choose(None, columns).name
    namers = {x: own for x in columns if (own := namer(features.get(x)))}
    if keeps_numbers and tag:
        namers.pop(tag, None)
    records = _named(chain(head, records), namers, name)
    if any(isinstance(x, list | dict) for record in head for x in record.values()):
        word = None if header.word is None else columns[header.word]
        found, lines = named("jsonl"), Lines(_Stream(_as_json(records, word)), name, "utf-8")
        lines.unit = "row"
    else:
        stream = _Stream(_as_csv(records, columns, tag))
        found, lines = named("csv"), Lines(stream, f"{name} as CSV", "utf-8")
    for item in found.items(lines, ReadOptions(chosen)):
        if isinstance(item, Sentence) and item.in_doubt and item.schema:
            raise CorpusError(str(item.schema.doubt).replace(COLUMN_HINT, _HINT))
        yield item


def _named(records: Iterable[Record], namers: dict[str, Namer], table: str) -> Iterator[Record]:
    for number, record in enumerate(records, 1):
        for column, name in namers.items():
            try:
                record[column] = name(record[column])
            except ValueError as error:
                raise CorpusError(f"{table}, row {number}, column {column}: {error}") from None
        yield record


def _as_json(records: Iterable[Record], word: str | None) -> Iterator[str]:
    """A row without words is a blank line, which keeps the others' numbers."""
    for record in records:
        is_null = word is not None and record.get(word) is None and record.get("text") is None
        yield "\n" if is_null else f"{json.dumps(record)}\n"


def _as_csv(records: Iterable[Record], columns: list[str], tag: str | None) -> Iterator[str]:
    def cell(name: str, value: Any) -> str:
        if value is None or (name == tag and value in UNLABELLED):
            return ""
        return as_text(value if isinstance(value, str) else json.dumps(value))

    for row in chain([columns], ([cell(x, y.get(x)) for x in columns] for y in records)):
        csv.writer(line := io.StringIO()).writerow(row)
        yield line.getvalue()


class _Stream:
    """Lines as the bytes of a file."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines

    def read1(self, size: int) -> bytes:
        content = bytearray()
        while len(content) < size and (line := next(self._lines, "")):
            content += line.encode(errors="replace")
        return bytes(content)
