"""Moved."""

from chaintag.formats.resources.abbreviations import read_abbreviations

__all__ = ["read_abbreviations"]
