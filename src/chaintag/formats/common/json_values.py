"""One line of JSON, read and written so that every number keeps its value."""

import json
import secrets
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from chaintag._support.patterns import pattern

_MARK = secrets.token_hex(16)
_MARKED = pattern(f'"{_MARK}([^"]*)"')


@dataclass(frozen=True)
class _Exact:
    """A number that no float holds."""

    text: str

    def __repr__(self) -> str:
        return self.text


def _number(text: str) -> float | _Exact:
    shortest = repr(value := float(text))
    is_held = shortest == text or (len(text) < 100 and _same(shortest, text))
    return value if is_held else _Exact(text)


def _same(first: str, second: str) -> bool:
    try:
        return Decimal(first) == Decimal(second)
    except ArithmeticError:
        return False


_DECODER = json.JSONDecoder(parse_float=_number)
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=lambda number: _MARK + number.text)


def value_of(text: str) -> Any:
    return _DECODER.decode(text)


def cause_of(error: json.JSONDecodeError) -> str:
    return f"{error.msg.removesuffix(' at')} at character {error.colno}"


def line_of(value: Any) -> str:
    text = _ENCODER.encode(value)
    text = _MARKED.sub(r"\1", text) if _MARK in text else text
    # A lone surrogate has no UTF-8, but its backslash escape is valid JSON.
    return text.encode(errors="backslashreplace").decode() + "\n"


def objects_in(value: Any) -> list[dict[str, Any]]:
    return [x for x in value if isinstance(x, dict)] if isinstance(value, list) else []
