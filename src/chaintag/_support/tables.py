"""Tables and mappings iterate over their column names, which must never be taken for text."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any


def is_table(value: object) -> bool:
    """Of pandas, Polars, Arrow, datasets or the like, by the names that their classes have."""
    kind = type(value)
    if hasattr(kind, "words"):  # a Sentence has columns too
        return False
    return issubclass(kind, Mapping) or hasattr(kind, "columns") or hasattr(kind, "column_names")


def values_in(column: Iterable[Any], wanted: str) -> Iterator[Any]:
    """A table is refused at once. Arrow's columns hold its own scalars, which are unwrapped."""
    if is_table(column):
        raise TypeError(
            f"expected {wanted}, but got a whole {type(column).__name__}; pass one of its columns"
        )
    return (x.as_py() for x in column) if hasattr(column, "to_pylist") else iter(column)


def as_rows(corpus: Any) -> Any:
    """Of all tables, only one of `datasets` iterates over its rows."""
    if is_table(corpus) and not hasattr(type(corpus), "features"):
        raise TypeError(
            f"expected a path, or sentences, texts or records, but got a {type(corpus).__name__}; "
            "pass a list of its rows"
        )
    return corpus
