"""Removing entities from text: by their marginals, and then by their other mentions."""

from chaintag.redaction.redactor import Redactor

__all__ = ["Redactor"]
