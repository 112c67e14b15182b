"""Moved."""

from chaintag.formats.registry import companions as is_named

__all__ = ["is_named"]
