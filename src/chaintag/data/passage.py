"""The sources of sentences that were cut from running text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from chaintag._support.unicode import PARAGRAPH_BREAK
from chaintag.data.segmentation import TokenSpans, tokens_at
from chaintag.data.source import Schema, Source, Values, Written
from chaintag.data.stand_ins import STAND_IN, characters_for


class RawWords(Source):
    """Words that a tokenizer found, of whose text nothing is kept."""

    schema = Schema("")

    def column(self, name: str) -> Values:
        raise KeyError(name)

    def is_raw(self) -> bool:
        return True


RAW_WORDS = RawWords()


@dataclass(slots=True, eq=False, repr=False)
class Passage(Source):
    """A sentence of raw text."""

    schema: Schema
    as_written: Written

    def column(self, name: str) -> Values:
        raise KeyError(name)

    def written(self) -> Written:
        return self.as_written

    def is_raw(self) -> bool:
        return True


@dataclass(slots=True, eq=False, repr=False)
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

    def of_text(self) -> dict[str, str]:
        fields = (self.fields or {}).items()
        own = "text_field", (self.fields or {}).get("text_field", "text")
        plain = ((x, y) for x, y in fields if x not in own and not isinstance(y, list | dict))
        return {_escaped(x): "" if y is None else _escaped(str(y)) for x, y in plain}

    def is_raw(self) -> bool:
        return self.as_written.is_guess or self.is_annotated

    def adjustments(self) -> Counter[str] | None:
        return self.counts

    def none_is_unlabelled(self) -> bool:
        return True


def _escaped(text: str) -> str:
    """JSON can hold a lone surrogate, and no other format can."""
    return text.encode(errors="backslashreplace").decode()


def written_at(text: str, spans: TokenSpans, last_end: int) -> Written:
    """`last_end` is that of the sentence before."""
    if not spans:
        return Written("", [], False, False, is_guess=True)
    first, end = spans[0][0], spans[-1][1]
    starts_paragraph = bool(PARAGRAPH_BREAK.search(text, last_end, first))
    own, (tokens, later) = text[first:end], tokens_at(text, spans)
    if "&" in own:
        own = _with_plain_gaps(text, spans)
    return Written(own, tokens, starts_paragraph, has_space_at(text, end), True, 0, later)


def has_space_at(text: str, offset: int) -> bool:
    """A reference such as &nbsp; counts."""
    reference = text.startswith("&", offset) and STAND_IN.match(text, offset)
    return (characters_for(reference) if reference else text[offset : offset + 1]).isspace()


def _with_plain_gaps(text: str, spans: TokenSpans) -> str:
    """A reference between tokens becomes its white space, so that they spell the text."""
    pieces, done = [], spans[0][0]
    for start, end in spans:
        pieces += [STAND_IN.sub(characters_for, text[done:start]), text[max(start, done) : end]]
        done = end
    return "".join(pieces)
