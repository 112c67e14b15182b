"""Tables and their columns, which are known by their attributes so that no library is imported.

Tables and mappings iterate over their column names, which must never be taken for text.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, filterfalse, islice
from typing import Any

_FIRST_ROWS, _MOST_ROWS, _CHARACTERS_AT_A_TIME = 1024, 2**15, 2**21
_SAMPLED = 61  # one row in so many shows how long they are
_ARROW_STRINGS = ("string", "large_string", "string_view")
_TO_LIST = ("to_pylist", "to_list", "tolist")  # in Arrow, Polars, and pandas or NumPy


def is_table(value: object) -> bool:
    """Of pandas, Polars, Arrow, datasets or the like, by the names that their classes have."""
    kind = type(value)
    if hasattr(kind, "words"):  # a Sentence has columns too
        return False
    names = ("columns", "column_names", "read_next_batch")
    return issubclass(kind, Mapping) or any(hasattr(kind, name) for name in names)


def library_of(value: object) -> set[str]:
    """The packages that define its class and that one's bases."""
    return {kind.__module__.partition(".")[0] for kind in type(value).__mro__}


def is_column(value: object) -> bool:
    return bool(_list_method(value) or "datasets" in library_of(value)) and not is_table(value)


def is_null(value: object) -> bool:
    """pandas has three more ways to say None."""
    is_nan = isinstance(value, float) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def values_in(column: Iterable[Any], wanted: str) -> Iterator[Any]:
    """As Python's own values, lazily. A table is refused at once."""
    if is_table(column):
        raise TypeError(
            f"expected {wanted}, but got a whole {type(column).__name__}; pass one of its columns"
        )
    return chain.from_iterable(lists_in(column)) if is_column(column) else iter(column)


def lists_in(column: Any) -> Iterator[list[Any]]:
    """A slice at a time, which is many times faster than a value at a time."""
    rows = None if _list_method(column) else iter(column)  # one of datasets may have no length
    by_position, first, size = getattr(column, "iloc", column), 0, _FIRST_ROWS
    while part := list(islice(rows, size)) if rows else _as_list(by_position[first : first + size]):
        sample = part[::_SAMPLED]
        usual = 1 + sum(len(x) for x in sample if isinstance(x, str)) // len(sample)
        first, size = first + size, min(_MOST_ROWS, 1 + _CHARACTERS_AT_A_TIME // usual)
        yield part


def _list_method(column: object) -> str | None:
    return next((name for name in _TO_LIST if hasattr(type(column), name)), None)


def _as_list(part: Any) -> Any:
    if str(getattr(part, "type", None)) in _ARROW_STRINGS:  # to_pylist makes a scalar of each
        part = part.to_numpy(zero_copy_only=False)
    return getattr(part, _list_method(part) or "tolist")()


def with_nulls_of(column: Iterable[Any], results: Iterable[Any]) -> Iterator[Any]:
    """There is a result for each value."""
    pairs = zip(values_in(column, "a column"), results, strict=True)
    return (None if type(x) is not str and is_null(x) else result for x, result in pairs)


def has_rows(value: object) -> bool:
    """Whether it is a table, and no mere mapping."""
    return type(value) is not list and is_table(value) and not isinstance(value, Mapping)


def as_rows(corpus: Any) -> Any:
    """A corpus to iterate over. A table stands whole among its items."""
    if isinstance(corpus, Mapping):
        part = "one of its splits" if "datasets" in library_of(corpus) else "a list of its rows"
        raise TypeError(
            "expected a path, a table, or sentences, texts or records, but got a "
            f"{type(corpus).__name__}; pass {part}"
        )
    return [corpus] if has_rows(corpus) else corpus


def without_nulls(values: Iterable[Any]) -> Iterable[Any]:
    """Only a table's column may have any."""
    return filterfalse(is_null, values_in(values, "a column")) if is_column(values) else values
