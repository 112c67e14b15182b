"""The sources of sentences that were cut from running text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from chaintag._support.unicode import PARAGRAPH_BREAK
from chaintag.data.segmentation import TokenSpans, tokens_at
from chaintag.data.source import Schema, Source, Values, Written


@dataclass(slots=True)
class Passage(Source):
    schema: Schema
    as_written: Written

    def column(self, name: str) -> Values:
        raise KeyError(name)

    def written(self) -> Written:
        return self.as_written

    def is_raw(self) -> bool:
        return True


@dataclass(slots=True)
class Excerpt(Passage):
    """A sentence of a longer text."""

    fields: dict[str, Any] | None  # of the text's record
    is_last: bool
    tags: Values | None = None
    counts: Counter[str] | None = None
    joints: Sequence[int] = ()  # the words that would start a sentence, were it not for a span
    is_annotated: bool = False  # by a tagger, whose tokens may be learnt from as a corpus's are

    def column(self, name: str) -> Values:
        return list(self.tags or ())

    def is_raw(self) -> bool:
        return self.as_written.is_guess or self.is_annotated

    def adjustments(self) -> Counter[str] | None:
        return self.counts

    def none_is_unlabelled(self) -> bool:
        return True


def written_at(text: str, spans: TokenSpans, last_end: int) -> Written:
    """`last_end` is that of the sentence before."""
    if not spans:
        return Written("", [], False, False, is_guess=True)
    first, end = spans[0][0], spans[-1][1]
    starts_paragraph = bool(PARAGRAPH_BREAK.search(text, last_end, first))
    space_after, (tokens, later) = text[end : end + 1].isspace(), tokens_at(text, spans)
    return Written(text[first:end], tokens, starts_paragraph, space_after, True, 0, later)
