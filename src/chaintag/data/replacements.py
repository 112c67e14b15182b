"""Spans of a text that give way to other text."""

from collections.abc import Iterable
from typing import NamedTuple


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


def replaced(text: str, replacements: Iterable[Replacement]) -> str:
    """They come in order, and do not overlap."""
    parts, done = list[str](), 0
    for start, end, new in replacements:
        parts += text[done:start], new
        done = end
    return "".join([*parts, text[done:]])
