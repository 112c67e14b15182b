"""Moved."""

from chaintag.data.passage import Excerpt
from chaintag.formats.standoff.sentences import counted_in, tags_at, text_cut_into, whole_texts

__all__ = ["Excerpt", "counted_in", "tags_at", "text_cut_into", "whole_texts"]
