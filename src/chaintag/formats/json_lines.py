"""Moved."""

from chaintag.formats.common.json_values import line_of

__all__ = ["line_of"]
