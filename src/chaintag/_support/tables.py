"""Tables and their columns, which are known by their attributes so that no library is imported.

Tables and mappings iterate over their column names, which must never be taken for text.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

_ROWS_AT_A_TIME = 1024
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
    has_list = any(hasattr(type(value), name) for name in _TO_LIST)
    return (has_list or "datasets" in library_of(value)) and not is_table(value)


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
    name = next((name for name in _TO_LIST if hasattr(type(column), name)), None)
    return iter(column) if name is None else chain.from_iterable(_lists_in(column, name))


def _lists_in(column: Any, method: str) -> Iterator[list[Any]]:
    """A slice at a time, which is many times faster than a value at a time."""
    by_position = getattr(column, "iloc", column)
    are_arrow_strings = str(getattr(column, "type", None)) in _ARROW_STRINGS
    for first in range(0, len(column), _ROWS_AT_A_TIME):
        part = by_position[first : first + _ROWS_AT_A_TIME]
        if are_arrow_strings:  # to_pylist would make a scalar of each first
            yield part.to_numpy(zero_copy_only=False).tolist()
        else:
            yield getattr(part, method)()


def with_nulls_of(column: Iterable[Any], results: Iterable[Any]) -> Iterator[Any]:
    """There is a result for each value."""
    pairs = zip(values_in(column, "a column"), results, strict=True)
    return (None if type(x) is not str and is_null(x) else result for x, result in pairs)


def as_rows(corpus: Any) -> Any:
    """Of all tables, only one of `datasets` iterates over its rows."""
    if is_table(corpus) and not hasattr(type(corpus), "features"):
        raise TypeError(
            f"expected a path, or sentences, texts or records, but got a {type(corpus).__name__}; "
            "pass a list of its rows"
        )
    return corpus
