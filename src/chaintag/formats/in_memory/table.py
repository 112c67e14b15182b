"""A table as a corpus. It is read as its export would be, so that it may be in any layout that a
file may: as JSON Lines if it has lists in its cells, and otherwise as CSV.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from chaintag._support.spool import Spool
from chaintag._support.tables import has_rows
from chaintag.data import CorpusError, Sentence
from chaintag.data.source import find_name
from chaintag.formats.common.class_numbers import UNLABELLED
from chaintag.formats.common.fields import COLUMN_HINT, Header
from chaintag.formats.format import ReadOptions
from chaintag.formats.in_memory.rows import Record, plain_record, records_of
from chaintag.formats.jsonl import JSONL, word_key
from chaintag.formats.lines import Lines
from chaintag.formats.spreadsheet import CSV
from chaintag.formats.spreadsheet.header import holds_texts
from chaintag.formats.spreadsheet.unpacked import SheetLines

USUAL_TAGS = "ner_tags"  # where a dataset has several columns of tags
_TELLING_ROWS = 1000
_ROW_BYTES = 1000  # a guess, which only settles when rows go to disk
_HINT = "name one with `layers=` in training, or drop the others"


class RowReader(NamedTuple):
    tags: Sequence[str] = (USUAL_TAGS,)  # the first that is a column's name chooses that one
    keeps_numbers: bool = False  # even where the table has names for its classes
    needs_tags: bool = False

    def among(self, parts: Iterable[Any]) -> Iterator[Any]:
        """The same, with items in place of tables and of records that list their words."""
        for are_records, run in groupby(parts, _has_words):
            if are_records:
                yield from self._items(map(plain_record, run), "the records")
                continue
            for part in run:
                if isinstance(part, Sentence) or not has_rows(part):
                    yield part
                else:
                    records = records_of(
                        part, lambda x: self._of_tags(x) if self.keeps_numbers else None
                    )
                    yield from self._items(records, f"the {type(part).__name__}")

    def _chosen(self, columns: list[str]) -> str | None:
        return next(filter(None, (find_name(x, columns) for x in self.tags)), None)

    def _of_tags(self, columns: list[str]) -> str | None:
        return self._chosen(columns) or Header(columns).choose(None, columns).name

    def _items(self, records: Iterator[Record], name: str) -> Iterator[Any]:
        if not (head := list(islice(records, _TELLING_ROWS))):
            return
        columns = list(head[0])

        def as_sheet(records: Iterable[Record]) -> Lines:
            rows = chain([columns], _as_cells(records, columns, self._of_tags(columns)))
            return SheetLines.of(rows, name, 0, lambda: None)

        with closing(Spool()) as spool:
            is_sheet = not _has_lists(head, records, spool)
            if is_sheet and not self.needs_tags:  # records of raw texts keep their fields' types
                is_sheet = Header(columns).convincing and not holds_texts(as_sheet(head).head)
            every = chain(head, spool, records)
            lines = (
                as_sheet(every)
                if is_sheet
                else Lines.made(_as_json(every, columns), name, lambda: None)
            )
            for item in (CSV if is_sheet else JSONL).items(
                lines, ReadOptions(self._chosen(columns))
            ):
                if self.needs_tags and isinstance(item, Sentence) and item.in_doubt and item.schema:
                    raise CorpusError(str(item.schema.doubt).replace(COLUMN_HINT, _HINT))
                yield item


def _has_words(part: object) -> bool:
    return type(part) is dict and word_key(part, wants_spans=True) is not None


def _has_lists(head: list[Record], rest: Iterator[Record], spool: Spool) -> bool:
    """While a column has had only nulls, more rows are read, and wait in the spool."""
    unknown = set(head[0])
    for number, record in enumerate(chain(head, rest), 1):
        if number > len(head):
            spool.add(record, _ROW_BYTES)
        if any(isinstance(x, list | dict) for x in record.values()):
            return True
        unknown = {x for x in unknown if record.get(x) is None}
        if not unknown and number >= len(head):
            break
    return False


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
