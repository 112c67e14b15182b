"""`Layer`: what a model predicts."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from chaintag.data.source import NO_VALUE, Values
from chaintag.data.spans import LegalMoves, are_span_tags, legal_moves

UNNAMED = "tag"  # the layer of tags that came from no named column
EMPTY_CELL = "\0"  # what a file's empty cell reads as until a layer says what it means

_FEATURES = re.compile(r"[\w\[\]]+=[^|]+(?:\|[\w\[\]]+=[^|]+)*")


@dataclass(frozen=True)
class Layer:
    name: str  # of the column that it is read from and written to
    tags: tuple[str, ...]
    scheme: str | None = None  # None unless the tags mark spans
    blank: str | None = None  # the tag that is written as no value; None if that means unlabelled

    @cached_property
    def legal(self) -> LegalMoves:
        return legal_moves(self.tags, self.scheme)

    def tags_of(self, cells: Values) -> Values:
        """From cells, among which EMPTY_CELL may be."""
        blanks = (EMPTY_CELL, NO_VALUE) if self.scheme else (EMPTY_CELL,)
        if EMPTY_CELL not in cells and not (self.scheme and NO_VALUE in cells):
            return cells
        return [self.blank if cell in blanks else cell for cell in cells]


def blank_tag(name: str, cells: Collection[str]) -> str | None:
    """What having no value means in a column with these distinct cells."""
    values = set(cells) - {EMPTY_CELL, NO_VALUE}
    if len(values) == len(cells):
        return None
    if are_span_tags(values):
        # Untyped tags may split a whole text into words, and then nothing lies outside.
        return None if "O" in values or all(len(tag) == 1 for tag in values) else "O"
    is_features = name.lower() == "feats" or all(map(_FEATURES.fullmatch, values))
    return NO_VALUE if NO_VALUE in cells or is_features else None
