"""The rows of any table, as the plain values that JSON has."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from chaintag._support.extras import require
from chaintag._support.tables import is_null, library_of
from chaintag.formats.common.fields import Header
from chaintag.formats.standoff.span_shapes import holds_spans

_ROWS_AT_A_TIME = 1000
_AS_THEY_ARE = {str, int, bool, type(None)}
_OF_MEDIA = "bytes: binary"  # in the type of a dataset's images and sounds

Record = dict[str, Any]
Numbered = Callable[[list[str]], str | None]  # of these columns, the one that keeps class numbers


def records_of(table: Any, numbered: Numbered) -> Iterator[Record]:
    libraries = library_of(table)
    if "datasets" in libraries:  # in Arrow's format, no image or sound is decoded
        batches = table.with_format("arrow").iter(_ROWS_AT_A_TIME)
        metadata = table.features.arrow_schema.metadata if table.features else None
        return _of_batches(batches, metadata, numbered)
    if "pyarrow" in libraries:
        batches = table if hasattr(table, "read_next_batch") else [table]
        return _of_batches(batches, table.schema.metadata, numbered)
    require("narwhals", extra="tables")
    import narwhals as nw

    table = _with_index(table) if "pandas" in libraries else table
    frame = nw.from_native(table, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise TypeError(
            f"expected a corpus, but got a {type(table).__name__}; collect it into a pandas, "
            "Polars or Arrow table, or pass a list of its rows"
        )
    return map(partial(_record, list(map(str, frame.columns))), frame.iter_rows())


def _with_index(frame: Any) -> Any:
    """Its named levels are columns. One that repeats, as after `explode`, numbers the sentences."""
    index, columns = frame.index, list(map(str, frame.columns))
    if named := [x for x in index.names if x is not None and str(x) not in columns]:
        return frame.reset_index(named)
    header = Header(columns)
    if index.is_unique or header.sentence or header.word is None:
        return frame
    if columns[header.word].lower() == "text" or not isinstance(frame.iloc[0, header.word], str):
        return frame  # its rows are no words
    numbers = index.factorize()[0]  # in the order in which they first come
    return frame.assign(sentence_id=numbers) if (numbers[1:] >= numbers[:-1]).all() else frame


def _of_batches(batches: Iterable[Any], metadata: Any, numbered: Numbered) -> Iterator[Record]:
    """The metadata may name the numbers of each ClassLabel."""
    from chaintag.formats.parquet.values import codec_of, codecs_of

    for batch in batches:
        own = codecs_of(batch.schema.with_metadata(metadata or {}))
        codecs = {name: x for name, x in own.items() if _OF_MEDIA not in str(x.type)}
        if (name := numbered(names := list(codecs))) is not None:
            codecs[name] = codec_of(codecs[name].type)
        for first in range(0, len(batch), _ROWS_AT_A_TIME):
            part = batch.slice(first, _ROWS_AT_A_TIME)
            columns = (codec.values(part.column(name)) for name, codec in codecs.items())
            yield from map(partial(_record, names), zip(*columns, strict=True))


def plain_record(record: dict[Any, Any]) -> Record:
    return _record(list(map(str, record)), record.values())


def _record(names: list[str], values: Iterable[Any]) -> Record:
    return dict(zip(names, map(_plain, values), strict=True))


def _plain(value: Any) -> Any:
    if type(value) in _AS_THEY_ARE:
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if is_null(value) or isinstance(value, bytes):
        return None
    if isinstance(value, list | tuple):
        return list(value) if set(map(type, value)) <= _AS_THEY_ARE else list(map(_plain, value))
    if isinstance(value, dict):
        return _as_spans({str(name): _plain(x) for name, x in value.items()})
    if isinstance(value, float):  # beside a null, pandas makes a float of every integer
        return int(value) if value.is_integer() else value if abs(value) < float("inf") else None
    return value if isinstance(value, int | str) else str(value)


def _as_spans(fields: dict[str, Any]) -> Any:
    """In datasets, a Sequence of spans is a list for each of their fields."""
    lists = fields.values()
    if not (all(type(x) is list for x in lists) and len(set(map(len, lists))) == 1):
        return fields
    spans = [dict(zip(fields, values, strict=True)) for values in zip(*lists, strict=True)]
    return spans if holds_spans([dict.fromkeys(fields, 0)]) else fields
