"""The texts of a Parquet file as Arrow batches, beside the columns that their entities keep."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from chaintag.data import CorpusError
from chaintag.formats.entity_tables import kept_names
from chaintag.formats.extracting import Text
from chaintag.formats.parquet.files import checked
from chaintag.formats.parquet.reading import Rows
from chaintag.formats.standoff.records import TEXT_FIELD, text_of

_MOST_ROWS = 2**14


class TextBatches:
    """Their last column is `text`."""

    def __init__(self, rows: Rows, asked: str | None) -> None:
        first, paths = rows.first_record(), list[tuple[str, ...]]()
        try:  # so that the text is found as in any other record
            probe = _numbered(rows.schema, (), paths)
            probe.pop(TEXT_FIELD, None)
            self._path = paths[int(text_of(probe, asked or first.get(TEXT_FIELD)))]
        except ValueError as error:
            raise CorpusError(f"{rows.name}: {error}; name the text with `text=`") from None
        text = first[self._path[0]] if len(self._path) == 1 else None
        plain = Text(text or "", first | {TEXT_FIELD: ".".join(self._path)}, 0).plain_fields()
        kept = [x for x in rows.schema if x.name in plain and not x.type.num_fields]
        self._rows, self._kept = rows, [x.name for x in kept]
        self._named = {x: y for x, y in first.items() if x == TEXT_FIELD and not asked}
        fields = map(pa.Field.with_name, kept, kept_names(*self._kept))
        self.schema = pa.schema([*fields, ("text", pa.large_string())])

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        rows, (top, *inner) = self._rows, self._path
        for batch in rows.batches(_MOST_ROWS, [*self._kept, *self._named, top]):
            if any(batch.column(x).unique().to_pylist() != [y] for x, y in self._named.items()):
                cause = f"its rows differ in {TEXT_FIELD}; name one text with `text=`"
                raise CorpusError(f"{rows.name}: {cause}, or write another format")
            texts = batch.column(top)
            for name in inner:  # unlike `field`, this heeds the nulls of the struct
                texts = texts.flatten()[texts.type.get_field_index(name)]
            with checked(rows.name):
                texts = texts.cast(pa.large_string())
            yield pa.record_batch([*map(batch.column, self._kept), texts], schema=self.schema)


def _numbered(
    fields: Sequence[pa.Field], outer: tuple[str, ...], paths: list[tuple[str, ...]]
) -> dict[str, Any]:
    """A record whose every string is the number of its own path."""
    record: dict[str, Any] = {}
    for field in fields:
        kind, path = field.type, (*outer, field.name)
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        if pa.types.is_struct(kind):
            record[field.name] = _numbered(kind, path, paths)
        elif str(kind).removeprefix("large_").startswith(("string", "binary", "null")):
            record[field.name] = str(len(paths))
            paths.append(path)
        else:
            record[field.name] = 0
    return record
