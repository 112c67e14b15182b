"""The rows of a Parquet file, a few at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from chaintag._support.patterns import pattern
from chaintag.data import CorpusError
from chaintag.formats.common.fields import Header
from chaintag.formats.common.json_values import line_of
from chaintag.formats.lines import Lines
from chaintag.formats.parquet.values import codecs_of
from chaintag.formats.spreadsheet.unpacked import SheetLines

_NOT_IN_JSON = pattern(
    r"\b(timestamp|(date|time|decimal)\d+|duration|map)[\[(<]|binary(?!:)|\.uuid"
)
_ROWS = 1024
_BUFFER_BYTES = 2**20  # without a buffer, a whole row group is read at once


class Rows:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name, self._close = name, file.close
        with self.checked():
            self._file = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            self.schema: pa.Schema = self._file.schema_arrow
            self._codecs = codecs_of(self.schema)
        if len(self._codecs) < len(self.schema):
            raise CorpusError(f"{name}: two columns have the same name")

    @contextmanager
    def checked(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, ValueError, RecursionError) as error:
            cause = f"cannot be read as Parquet: {str(error).strip()}"
            raise CorpusError(f"{self.name}: {cause}") from None

    def batches(self, size: int, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        with self.checked():
            for batch in self._file.iter_batches(size, columns=columns, use_threads=False):
                batch.validate(full=True)  # a damaged file may hold strings that are not UTF-8
                yield batch

    def first_record(self) -> dict[str, Any]:
        """All nulls if there is none."""
        rows = chain(chain.from_iterable(self._values(1)), [[None] * len(self.schema)])
        return dict(zip(self.schema.names, next(rows), strict=True))

    def rows_in(self, n_bytes: int) -> int:
        """On average."""
        whole = self._file.metadata
        size = sum(whole.row_group(n).total_byte_size for n in range(whole.num_row_groups))
        return max(int(n_bytes * whole.num_rows // max(size, 1)), 1)

    def _values(self, size: int = _ROWS) -> Iterator[list[tuple[Any, ...]]]:
        for batch in self.batches(size):
            with self.checked():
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
