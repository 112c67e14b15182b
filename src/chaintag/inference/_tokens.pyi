from typing import Any, TypeVar

from chaintag._support.arrays import Floats, Integers

_Token = TypeVar("_Token")

def built(
    kind: type[_Token],
    text: str,
    spans: Integers,
    unspelt: set[int],
    first: int,
    shifts: list[int],
    words: list[list[str]],
    keys: list[Any],
    shared: dict[Any, tuple[str, dict[str, Any]]],
    confidences: Floats,
) -> list[list[_Token]]: ...
