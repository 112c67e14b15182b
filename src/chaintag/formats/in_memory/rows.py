"""The rows of any table, as the plain values that JSON has."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from chaintag._support.extras import require
from chaintag._support.tables import is_null, library_of
from chaintag.formats.standoff.records import holds_spans

_ROWS_AT_A_TIME = 1000
_AS_THEY_ARE = {str, int, bool, type(None)}


class Rows(NamedTuple):
    records: Iterator[dict[str, Any]]
    features: dict[str, Any]  # of its columns, as datasets saves them


def rows_of(table: Any) -> Rows:
    libraries = library_of(table)
    if "datasets" in libraries:  # in Arrow's format, no image or sound is decoded
        features = table.features.to_dict() if table.features else {}
        return Rows(_of_batches(table.with_format("arrow").iter(_ROWS_AT_A_TIME)), features)
    if "pyarrow" in libraries:
        batches = table if hasattr(table, "read_next_batch") else [table]
        return Rows(_of_batches(batches), _features_in(table.schema))
    require("narwhals", extra="tables")
    import narwhals as nw

    frame = nw.from_native(table, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise TypeError(
            f"expected a corpus, but got a {type(table).__name__}; collect it into a pandas, "
            "Polars or Arrow table, or pass a list of its rows"
        )
    names = list(map(str, frame.columns))
    return Rows((_record(zip(names, x, strict=True)) for x in frame.iter_rows()), {})


def _of_batches(batches: Iterable[Any]) -> Iterator[dict[str, Any]]:
    for batch in batches:
        for first in range(0, len(batch), _ROWS_AT_A_TIME):
            yield from (_record(x.items()) for x in batch.slice(first, _ROWS_AT_A_TIME).to_pylist())


def _features_in(schema: Any) -> dict[str, Any]:
    """A table that datasets has made or saved has them in its metadata."""
    with suppress(KeyError, TypeError, ValueError):
        return dict(json.loads(schema.metadata[b"huggingface"])["info"]["features"])
    return {}


def _record(cells: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {name: _plain(value) for name, value in cells}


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
