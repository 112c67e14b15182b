"""The rows of a Parquet file or folder, a few at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from chaintag._support.files import FilePath
from chaintag._support.patterns import pattern
from chaintag.formats.common.fields import Header
from chaintag.formats.common.json_values import line_of
from chaintag.formats.lines import Lines, open_seekable
from chaintag.formats.parquet.files import File, Folder, checked
from chaintag.formats.parquet.values import codecs_of
from chaintag.formats.spreadsheet.unpacked import SheetLines

_NOT_IN_JSON = pattern(
    r"\b(timestamp|(date|time|decimal)\d+|duration|map)[\[(<]|binary(?!:)|\.uuid"
)
_ROWS = 1024


@contextmanager
def open_rows(path: FilePath) -> Iterator["Rows"]:
    if path != "-" and Path(path).is_dir():
        yield Rows(Folder(Path(path)))
    else:
        with open_seekable(path) as opened:
            yield Rows(File(*opened))


class Rows:
    def __init__(self, source: File | Folder) -> None:
        self.name, self.schema, self.batches = source.name, source.schema, source.batches
        self._close = source.close
        with checked(self.name):
            self._codecs = codecs_of(self.schema)

    def first_record(self) -> dict[str, Any]:
        """All nulls if there is none."""
        rows = chain(chain.from_iterable(self._values(1)), [[None] * len(self.schema)])
        return dict(zip(self.schema.names, next(rows), strict=True))

    def _values(self, size: int = _ROWS) -> Iterator[list[tuple[Any, ...]]]:
        for batch in self.batches(size):
            with checked(self.name):
                columns = [x.values(batch.column(name)) for name, x in self._codecs.items()]
            yield list(zip(*columns, strict=True))

    def without_json_type(self) -> list[str]:
        """The columns, such as those of dates, whose values alone do not show their type."""
        return [x.name for x in self.schema if _NOT_IN_JSON.search(str(x.type))]

    def is_sheet(self, wants_tags: bool) -> bool:
        """Whether it has no lists, and so holds its words and tags as a spreadsheet would."""
        header = Header(self.schema.names)
        if not header.convincing or any(
            x.type.num_fields or isinstance(x.type, pa.JsonType) for x in self.schema
        ):
            return False
        has_texts = any(name.lower() == "text" for name in self.schema.names)
        return wants_tags or not has_texts

    def as_json_lines(self) -> Lines:
        names = self.schema.names
        parts = (
            "".join([line_of(dict(zip(names, row, strict=True))) for row in rows])
            for rows in self._values()
        )
        return Lines.made(parts, self.name, self._close)

    def as_csv(self) -> Lines:
        def rows() -> Iterator[Sequence[str]]:
            yield self.schema.names
            for values in self._values():
                yield from (["" if x is None else str(x) for x in row] for row in values)

        return SheetLines.of(rows(), self.name, 0, self._close)
