"""Moved."""

from chaintag.formats.corpus import open_two_columns

__all__ = ["open_two_columns"]
