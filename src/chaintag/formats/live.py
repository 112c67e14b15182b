"""Moved."""

from chaintag.formats.lines import Live

__all__ = ["Live"]
