"""Moved."""

from chaintag.formats.resources.gazetteers import names_of_pattern, read_names

__all__ = ["names_of_pattern", "read_names"]
