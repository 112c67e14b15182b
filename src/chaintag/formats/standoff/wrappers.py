"""The records in a JSON value that is not simply a list of them."""

from collections.abc import Iterator
from typing import Any

from chaintag.formats.standoff.records import is_record

_DEEPEST = 2


def records_within(whole: Any) -> list[Any] | None:
    """None if it is one record itself, or holds none."""
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else None
    if is_record(whole) or not whole:
        return None
    if any(map(is_record, rows := _rows(whole))):
        return rows
    found = dict(_lists(whole, _DEEPEST))
    if len(found) > 1:
        listed = ", ".join(found)
        raise ValueError(f"several lists hold records ({listed:.200}); save each to its own file")
    return next(iter(found.values()), None)


def _rows(whole: dict[str, Any]) -> list[Any]:
    """Of a table as pandas writes it: by column, which is its default, split, or by index."""
    names: Any = whole.get("columns")
    rows: Any = whole.get("data")
    values = list(whole.values())
    is_split = isinstance(names, list) and isinstance(rows, list)
    if is_split and all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    if all(map(is_record, values)):
        return values
    if not all(isinstance(x, dict) and x.keys() == values[0].keys() for x in values):
        return []
    return [{name: column[row] for name, column in whole.items()} for row in values[0]]


def _lists(value: dict[str, Any], depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key, inner in value.items():
        if isinstance(inner, list) and is_record(next(filter(None, inner), None)):
            yield key, list(filter(None, inner))
        elif isinstance(inner, dict) and depth > 1:
            yield from ((f"{key}.{name}", x) for name, x in _lists(inner, depth - 1))
