"""`TableExtractor`: a row for each entity, beside the kept columns of its text's row."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from chaintag._support.extras import require
from chaintag._support.tables import library_of
from chaintag._support.threads import check_threads
from chaintag.inference import DecodingOptions
from chaintag.inference.inputs import text_lists
from chaintag.inference.pipeline import Pipeline
from chaintag.tables.columns import ENTITIES, entity_columns


class TableExtractor:
    def __init__(
        self,
        pipeline: Pipeline,
        options: DecodingOptions,
        text: str = "text",
        keep: Iterable[str] | str = (),
        threads: int | None = None,
    ) -> None:
        self._annotator, self._threads = pipeline.extractor(options), check_threads(threads)
        is_one = isinstance(keep, str) or not isinstance(keep, Iterable)  # pandas may number them
        self._text, self._keep = text, list[Any]([keep] if is_one else dict.fromkeys(keep))
        for name in (x for x in self._keep if x in ENTITIES.names):
            raise ValueError(
                f"the entities have a column {name!r} of their own; rename yours to keep it"
            )

    def table(self, table: Any) -> Any:
        """Of the same kind."""
        if isinstance(table, pa.RecordBatchReader):
            return pa.RecordBatchReader.from_batches(self.schema(table.schema), self.batches(table))
        if isinstance(table, pa.Table | pa.RecordBatch):
            return self._of_arrow(table, 0)
        if "datasets" in library_of(table):
            return self._of_dataset(table)
        return self._of_frame(table)

    def schema(self, given: pa.Schema) -> pa.Schema:
        """That of the entities of such a table, whose names are checked."""
        self._check(given.names)
        row, *rest = ENTITIES
        return pa.schema([row, *map(given.field, self._keep), *rest])

    def batches(
        self, batches: Iterable[pa.RecordBatch], first_row: int = 0
    ) -> Iterator[pa.RecordBatch]:
        """One for each, lazily and in flat memory. The rows are numbered throughout."""
        for batch in batches:
            yield self._of_arrow(batch, first_row)
            first_row += len(batch)

    def _of_arrow(self, table: Any, first_row: int) -> Any:
        schema, found = self.schema(table.schema), self._entities(table.column(self._text))
        rows, *rest = found.columns
        if isinstance(table, pa.RecordBatch):
            rows, *rest = (x.combine_chunks() for x in found.columns)
        kept = (_taken(table.column(name), rows) for name in self._keep)
        return type(table).from_arrays([rows.to_numpy() + first_row, *kept, *rest], schema=schema)

    def _of_dataset(self, dataset: Any) -> Any:
        from datasets import Dataset, DatasetInfo, Features

        if not isinstance(dataset, Dataset):
            raise _not_a_table(dataset)
        self._check(dataset.column_names)
        columns = [*dict.fromkeys([self._text, *self._keep])]
        found = self._of_arrow(dataset.with_format("arrow", columns)[:], 0)
        features = Features.from_arrow_schema(found.schema)
        features.update({name: dataset.features[name] for name in self._keep})
        return Dataset(found, DatasetInfo(features=features))

    def _of_frame(self, given: Any) -> Any:
        """Kept columns never leave their library, so they may hold what Arrow cannot."""
        require("narwhals", extra="tables")
        import narwhals as nw

        frame = nw.from_native(given, eager_only=True, pass_through=True)
        if not isinstance(frame, nw.DataFrame):
            raise _not_a_table(given)
        self._check(frame.columns)
        entities = self._entities(frame.get_column(self._text).to_native())
        found = nw.from_arrow(entities, backend=frame.implementation)
        if not self._keep:
            return found.to_native()
        places = [frame.columns.index(name) for name in self._keep]
        kept = nw.maybe_reset_index(frame[:, places][entities["row"].to_numpy()])
        return nw.concat([found[:, :1], kept, found[:, 1:]], how="horizontal").to_native()

    def _entities(self, column: Any) -> pa.Table:
        parts, n_rows = [], 0
        for texts, found in self._annotator.stream_joined(text_lists(column), self._threads):
            parts.append(entity_columns(texts, found, n_rows))
            n_rows += len(texts.shifts)
        return pa.Table.from_batches(parts, ENTITIES)

    def _check(self, names: Sequence[Any]) -> None:
        for option, name in [("text", self._text), *(("keep", x) for x in self._keep)]:
            if (count := names.count(name)) != 1:
                raise ValueError(
                    f"{'several columns are' if count else 'no column is'} named {name!r} "
                    f"(`{option}=`); the names are {', '.join(map(str, names)):.300}"
                )


def _taken(column: Any, rows: Any) -> Any:
    if pa.types.is_string_view(column.type) or pa.types.is_binary_view(column.type):
        return column.cast(pa.large_binary()).take(rows).cast(column.type)
    try:
        return column.take(rows)
    except pa.ArrowNotImplementedError:  # for views inside lists or records, and for runs
        parts = [column[:0], *(column[row : row + 1] for row in rows.to_pylist())]
        if isinstance(column, pa.Array):
            return pa.concat_arrays(parts)
        return pa.chunked_array([x for part in parts for x in part.chunks], column.type)


def _not_a_table(given: object) -> TypeError:
    return TypeError(
        "expected a pandas or Polars DataFrame, an Arrow Table, RecordBatch or RecordBatchReader, "
        f"or a Dataset, but got a {type(given).__name__}; a lazy or distributed table goes through "
        "a part at a time, and `extract_many` takes plain texts"
    )
