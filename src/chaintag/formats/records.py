"""Moved."""

from chaintag.formats.standoff.records import is_pair

__all__ = ["is_pair"]
