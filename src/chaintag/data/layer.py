"""`Layer`: what a model predicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.patterns import pattern
from chaintag.data.edits import Edits
from chaintag.data.marks import OUTSIDE_TAGS, are_mostly_span_tags, mark_of
from chaintag.data.source import NO_VALUE, Values
from chaintag.data.spans import LegalMoves, SpanTags, legal_moves

UNNAMED = "tag"  # the layer of tags that came from no named column
EMPTY_CELL = "\0"  # what a file's empty cell reads as until a layer says what it means

_LEAST_OUTSIDE = 0.05
_FEATURES = pattern(r"[\w\[\]]+=[^|]+(?:\|[\w\[\]]+=[^|]+)*")


@dataclass(frozen=True)
class Layer:
    name: str  # of the column that it is read from and written to
    tags: tuple[str, ...]
    scheme: str | None = None  # None unless the tags mark spans
    blank: str | None = None  # the tag that is written as no value; None if that means unlabelled
    edits: Edits | None = field(default=None, compare=False)  # if its tags make lemmas
    outside: str | None = None  # what its corpus wrote in place of O

    @cached_property
    def legal(self) -> LegalMoves:
        return legal_moves(self.tags, self.scheme)

    @cached_property
    def spans(self) -> SpanTags:
        return SpanTags(self.tags, self.scheme)

    def numbers_in(self, wider: "Layer") -> Integers:
        """Of each tag among those of a layer that has them all, and then of the sentence's edge."""
        numbers = {tag: n for n, tag in enumerate(wider.tags)}
        return np.array([*map(numbers.__getitem__, self.tags), len(wider.tags)], np.uint16)

    def check_fits(self, counts: Mapping[str, int], corpus: str) -> None:
        """Refuse a corpus with these counts of tags if they are mostly of another kind."""
        kinds = {tag: self._kind(tag) for tag in (*counts, *self.tags)}
        own, theirs = ({kinds[tag] for tag in tags} for tags in (self.tags, counts))
        n_foreign = sum(n for tag, n in counts.items() if kinds[tag] not in own)
        shares_only_outside = self.scheme and own & theirs == {None} and len(theirs) > 1
        if 2 * n_foreign > sum(counts.values()) or shares_only_outside:
            commonest = sorted(counts, key=lambda tag: -counts[tag])
            raise ValueError(
                f"the {corpus}'s tags ({_some(commonest)}) are mostly not those of the model's "
                f"layer {self.name} ({_some(self.tags)}); if it has the right ones in another "
                "column, choose that with `column=`"
            )

    def _kind(self, tag: str) -> tuple[str] | str | None:
        """Spans of one type are of one kind in any scheme. What lies outside is None."""
        if self.scheme and (tag in OUTSIDE_TAGS or tag == self.outside):
            return None
        mark = self.scheme and mark_of(tag, self.scheme == "IO")
        return (mark.label,) if mark else tag

    def respelt(self, tag: str) -> str:
        """The layer's own way to write a span tag or O, if it has one."""
        if self.scheme is None or tag in self.tags:
            return tag
        return self._by_meaning.get(self._meaning(tag), tag)

    @cached_property
    def _by_meaning(self) -> dict[object, str]:
        return {self._meaning(tag): tag for tag in self.tags}

    def _meaning(self, tag: str) -> object:
        mark = mark_of(tag, self.scheme == "IO")
        if mark is None or tag == self.outside:
            return self._kind(tag)
        return mark.role, mark.label.strip().lower()

    def tags_for(self, words: Sequence[str], values: Values) -> Values:
        """Values are tags, unless they are lemmas."""
        return values if self.edits is None else self.edits.tags_for(words, self.tags_of(values))

    def value_of(self, word: str, tag: int) -> str:
        """An edit that does not fit the word has no value, and stands for itself."""
        return self.edits.lemmas(word).get(tag, self.tags[tag]) if self.edits else self.tags[tag]

    def tags_of(self, cells: Values) -> Values:
        """From cells, among which EMPTY_CELL may be."""
        blanks = (EMPTY_CELL, NO_VALUE) if self.scheme else (EMPTY_CELL,)
        if EMPTY_CELL not in cells and not (self.scheme and NO_VALUE in cells):
            return cells
        return [self.blank if cell in blanks else cell for cell in cells]


def _some(tags: Sequence[str]) -> str:
    return ", ".join(f"{tag:.30}" for tag in tags[:6]) + ", ..." * (len(tags) > 6)


def blank_tag(name: str, counts: Mapping[str, int], as_spans: bool | None = None) -> str | None:
    """What having no value means in a column with these counts of cells.

    `as_spans` says whether its tags mark spans, if that is not to be told from them.
    """
    values = {cell: n for cell, n in counts.items() if cell not in (EMPTY_CELL, NO_VALUE)}
    if len(values) == len(counts):
        return None
    if are_mostly_span_tags(values) if as_spans is None else as_spans:
        # Untyped tags may split a whole text into words, and then nothing lies outside.
        is_untyped = as_spans is None and all(len(tag) == 1 for tag in values)
        return None if is_untyped or values.keys() & OUTSIDE_TAGS else "O"
    is_features = name.lower() == "feats" or all(map(_FEATURES.fullmatch, values))
    return NO_VALUE if NO_VALUE in counts or is_features else None


def lacks_outside(n_words: int, n_labelled: int, n_outside: int) -> bool:
    """Whether span tags leave most words blank, and too few O to show that blank is not O."""
    return 2 * n_labelled < n_words and n_outside < _LEAST_OUTSIDE * n_labelled
