"""Moved."""

from chaintag.formats.resources.vectors import read_vectors

__all__ = ["read_vectors"]
