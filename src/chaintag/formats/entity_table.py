"""Moved."""

from chaintag.formats.extracting import entity_table as write

__all__ = ["write"]
