"""Moved."""

from chaintag.formats.common.fields import Column

__all__ = ["Column"]
