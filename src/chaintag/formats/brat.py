"""Moved."""

from chaintag.formats.standoff.brat import is_named

__all__ = ["is_named"]
