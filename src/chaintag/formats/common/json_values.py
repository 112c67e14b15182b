"""JSON, read and written so that every number keeps its value."""

import json
import os
from contextlib import suppress
from typing import Any

from chaintag.formats._json import Exact, line_of

__all__ = ["cause_of", "line_of", "objects_in", "value_of", "values_of"]


def _number(text: str) -> float | Exact:
    if (shortest := repr(value := float(text))) == text:
        return value
    from decimal import Decimal  # seldom needed, and slow to import

    with suppress(ArithmeticError):  # an exponent too great even for a Decimal
        if len(text) < 100 and Decimal(shortest) == Decimal(text):
            return value
    return Exact(text)


_DECODER = json.JSONDecoder(parse_float=_number)


def value_of(text: str) -> Any:
    return _DECODER.decode(text)


def values_of(lines: list[str]) -> list[Any] | None:
    """That of each line, or None if one has none. As one array they are read twice as fast.

    A number that no line can know stands between them, and shows that each is one whole value.
    """
    mark = int.from_bytes(os.urandom(7), "big")
    try:
        values: list[Any] = _DECODER.decode("[" + f"\n,{mark},".join([*lines, "0]"]))
    except (ValueError, RecursionError):
        return None
    return values[:-1:2] if values[1::2] == [mark] * len(lines) else None


def cause_of(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return str(error)
    return f"{error.msg.removesuffix(' at')} at character {error.colno}"


def objects_in(value: Any) -> list[dict[str, Any]]:
    return [x for x in value if isinstance(x, dict)] if isinstance(value, list) else []
