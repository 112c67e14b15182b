from collections.abc import Callable, Container, Sequence
from typing import Any

from chaintag._support.arrays import Integers
from chaintag.data.column import Column

class Exact:
    text: str
    def __init__(self, text: str) -> None: ...

def line_of(value: Any) -> str: ...
def lines_with(records: list[dict[str, Any]], names: list[str], values: list[Any]) -> bytes: ...
def tagged_lines(
    records: list[dict[str, Any]],
    names_after: Callable[[list[str]], Sequence[str]],
    columns: list[Column],
    offsets: Integers,
    bounds: Integers,
) -> bytes: ...
def has_list(record: dict[str, Any], skipped: Container[str]) -> bool: ...
