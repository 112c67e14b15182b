"""JSON, read and written so that every number keeps its value."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class _Exact:
    """A number that no float holds."""

    text: str

    def __repr__(self) -> str:
        return self.text


def _number(text: str) -> float | _Exact:
    if (shortest := repr(value := float(text))) == text:
        return value
    from decimal import Decimal  # seldom needed, and slow to import

    with suppress(ArithmeticError):  # an exponent too great even for a Decimal
        if len(text) < 100 and Decimal(shortest) == Decimal(text):
            return value
    return _Exact(text)


_DECODER = json.JSONDecoder(parse_float=_number)
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def value_of(text: str) -> Any:
    return _DECODER.decode(text)


def cause_of(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return str(error)
    return f"{error.msg.removesuffix(' at')} at character {error.colno}"


def _encoded(value: Any) -> str:
    """`json` has no hook for writing a number, so what surrounds an exact one is joined here."""
    try:
        return repr(value) if isinstance(value, _Exact) else _ENCODER.encode(value)
    except TypeError:
        if isinstance(value, dict):
            items = map("{}: {}".format, map(_encoded, value), map(_encoded, value.values()))
            return "{" + ", ".join(items) + "}"
        if isinstance(value, list | tuple):
            return "[" + ", ".join(map(_encoded, value)) + "]"
        raise


def line_of(value: Any) -> str:
    # A lone surrogate has no UTF-8, but its backslash escape is valid JSON.
    return _encoded(value).encode(errors="backslashreplace").decode() + "\n"


def objects_in(value: Any) -> list[dict[str, Any]]:
    return [x for x in value if isinstance(x, dict)] if isinstance(value, list) else []
