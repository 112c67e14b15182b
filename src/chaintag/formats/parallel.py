"""Moved."""

from typing import Any

from chaintag.formats.registry import companions


def tags_beside(path: Any) -> Any:
    return next(iter(companions(path)), None)
