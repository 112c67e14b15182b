"""The batches of a Parquet file, or of a folder of them as Spark, Hive and Dask write it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from chaintag._support.patterns import pattern
from chaintag.data import CorpusError
from chaintag.formats.common.listing import partitions_of, parts_in
from chaintag.formats.folders import warn_of_splits
from chaintag.formats.parquet.values import features_of

_BATCH_BYTES = 2**22
_BUFFER_BYTES = 2**20  # without a buffer, a whole row group is read at once
_SAMPLED_ROWS = 16
_INTEGER = pattern(r"0|-?[1-9][0-9]{0,17}")

Columns = Sequence[str] | None


@contextmanager
def checked(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, RecursionError) as error:
        raise CorpusError(f"{name}: cannot be read as Parquet: {str(error).strip()}") from None


class File:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name, self.close = name, file.close
        with checked(name):
            self._file = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            self.schema: pa.Schema = self._file.schema_arrow
        if len(set(self.schema.names)) < len(self.schema):
            raise CorpusError(f"{name}: two columns have the same name")

    def batches(self, most_rows: int, columns: Columns = None) -> Iterator[pa.RecordBatch]:
        """Of a few megabytes each. Row groups whose rows are about as long are read together."""
        whole = self._file.metadata

        def rows_that_fit(number: int) -> int:
            group = whole.row_group(number)
            fitting = _BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
            return min(most_rows, 1 << (max(fitting, 1).bit_length() - 1))

        with checked(self.name):
            for size, run in groupby(range(whole.num_row_groups), rows_that_fit):
                groups = list(run)
                # A long text that repeats is stored once, so the stored size may say too little.
                sample = islice(self._read(min(size, _SAMPLED_ROWS), groups, columns), 1)
                yield from self._read(min([size, *map(_rows_that_fit, sample)]), groups, columns)

    def _read(self, size: int, groups: list[int], columns: Columns) -> Iterator[pa.RecordBatch]:
        for batch in self._file.iter_batches(size, groups, columns, use_threads=False):
            batch.validate(full=True)  # a damaged file may hold strings that are not UTF-8
            yield batch


def _rows_that_fit(sample: pa.RecordBatch) -> int:
    """With one dictionary for all, its entries count only as often as they are used."""
    columns = (
        x.dictionary_decode() if pa.types.is_dictionary(x.type) else x for x in sample.columns
    )
    return max(_BATCH_BYTES * len(sample) // max(sum(x.nbytes for x in columns), 1), 1)


class Folder:
    """It has the columns of all its files, and one for each name in a path such as year=2024/."""

    def __init__(self, folder: Path) -> None:
        self.name = os.fspath(folder)
        self._parts = {x: partitions_of(x, folder) for x in parts_in(folder)}
        if not self._parts:
            raise CorpusError(f"{folder}: the folder has no Parquet file")
        warn_of_splits(folder, list(self._parts))
        schemas = list(
            {(x.schema, repr(features_of(x.schema))): x.schema for x in self._files()}.values()
        )
        if len({repr(x) for x in map(features_of, schemas) if "ClassLabel" in repr(x)}) > 1:
            raise CorpusError(f"{folder}: its files differ in their features; name one of them")
        with checked(self.name):
            joint = pa.unify_schemas(schemas, promote_options="permissive")
        in_all = set(joint.names).intersection(*(x.names for x in schemas))
        fields = [x if x.name in in_all else x.with_nullable(True) for x in joint]
        for name in dict.fromkeys(x for own in self._parts.values() for x in own):
            if name not in joint.names:
                values = (own.get(name) or "0" for own in self._parts.values())
                are_numbers = all(map(_INTEGER.fullmatch, values))  # 007 is no number
                fields.append(pa.field(name, pa.int64() if are_numbers else pa.string()))
        self.schema: pa.Schema = pa.schema(fields, joint.metadata)

    def close(self) -> None:
        """Each file is open only while it is read."""

    def _files(self) -> Iterator[File]:
        for path in self._parts:
            with path.open("rb") as file:
                yield File(file, os.fspath(path))

    def batches(self, most_rows: int, columns: Columns = None) -> Iterator[pa.RecordBatch]:
        schema = pa.schema(map(self.schema.field, columns or self.schema.names))
        for file, partitions in zip(self._files(), self._parts.values(), strict=True):
            for batch in file.batches(
                most_rows, [x for x in schema.names if x in file.schema.names]
            ):
                with checked(file.name):
                    filled = [_column(batch, x, partitions.get(x.name)) for x in schema]
                yield pa.record_batch(filled, schema=schema)


def _column(batch: pa.RecordBatch, field: pa.Field, partition: str | None) -> Any:
    if field.name in batch.schema.names:
        return batch.column(field.name).cast(field.type)
    if partition is None:
        return pa.nulls(len(batch), field.type)
    return pa.repeat(partition, len(batch)).cast(field.type)
