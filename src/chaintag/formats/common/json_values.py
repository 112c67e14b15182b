"""JSON, read and written so that every number keeps its value."""

import json
from contextlib import suppress
from typing import Any

from chaintag.formats._json import Exact, line_of

__all__ = ["cause_of", "line_of", "objects_in", "value_of"]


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
    try:  # most have no space around them, and to look for it takes a third of the time
        value, end = _DECODER.raw_decode(text)
    except ValueError:
        end = -1
    return value if end == len(text) else _DECODER.decode(text)


def cause_of(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return str(error)
    return f"{error.msg.removesuffix(' at')} at character {error.colno}"


def objects_in(value: Any) -> list[dict[str, Any]]:
    return [x for x in value if isinstance(x, dict)] if isinstance(value, list) else []
