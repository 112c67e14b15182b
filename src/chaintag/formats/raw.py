"""Moved."""

from typing import Any

from chaintag.formats.format import ReadOptions
from chaintag.formats.text import TEXT

_CHUNK_CHARACTERS = _CONTEXT_CHARACTERS = 0


def read(lines: Any, column: Any, split: Any) -> Any:
    return TEXT.read(lines, ReadOptions(column, split))
