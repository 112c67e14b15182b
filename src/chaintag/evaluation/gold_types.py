"""The types of span that are scored. The gold spans of the others are left out."""

from collections.abc import Sequence
from itertools import chain

from chaintag.data import Document, Layer
from chaintag.data.layer import EMPTY_CELL
from chaintag.data.marks import mark_of
from chaintag.data.source import NO_VALUE, Values, find_name


class GoldTypes:
    def __init__(self, names: Sequence[str] | None = None, of_model: Sequence[str] = ()) -> None:
        """None stands for all."""
        if names is not None and not names:
            raise ValueError("types must name at least one type")
        self.names, self._met = names, dict.fromkeys(of_model)

    def has(self, label: str) -> bool:
        self._met[label] = None
        return self.names is None or find_name(label, self.names) is not None

    def in_text(self, document: Document) -> Document:
        if self.names is None:
            return document
        own = Document(document.text, [x for x in document.entities if self.has(x[2])])
        own.origin, own.sentences = document.origin, document.sentences
        return own

    def in_cells(self, cells: list[Values], layer: Layer) -> list[Values]:
        """A corpus that leaves blank what lies outside its spans gets no O."""
        if self.names is None:
            return cells
        distinct = {*chain(*cells)} - {EMPTY_CELL, NO_VALUE}
        marks = (mark_of(x, layer.scheme == "IO") for x in distinct if x and x != layer.outside)
        others = {x.tag for x in marks if x and not self.has(x.label)}
        blank = next((x for x in (EMPTY_CELL, NO_VALUE) if any(x in own for own in cells)), "O")
        outside = "O" if "O" in distinct else blank
        return [[outside if x in others else x for x in own] for own in cells]

    def check_all_exist(self) -> None:
        """Once the corpus has been read."""
        for name in (x for x in self.names or () if find_name(x, self._met) is None):
            raise ValueError(
                f"neither the model nor the corpus has a type {name!r:.40}, only "
                f"{', '.join(self._met):.300}"
            )
