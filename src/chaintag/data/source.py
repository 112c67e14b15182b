"""What a reader leaves with a sentence: the way to its other columns, in no format's terms."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from chaintag._support.patterns import pattern
from chaintag._support.unicode import SPACE

Values: TypeAlias = list[str | None]

NO_VALUE = "_"  # in a column where having none is itself a tag, as in FEATS

_VISIBLE = pattern(f"[^{SPACE}]")
_SAYS_NOTHING = pattern(r"tags?|labels?|[0-9]+", re.IGNORECASE)


class CorpusError(ValueError):
    """A corpus cannot be read, or cannot be written in the format asked for."""


def says_nothing(name: str) -> bool:
    """Whether a column's name, such as "tag" or a position, could stand over any kind of tags."""
    return bool(_SAYS_NOTHING.fullmatch(name))


def find_name(name: str, names: Iterable[str]) -> str | None:
    """The very name or else the first that differs only in case."""
    alike = [other for other in names if other.lower() == name.lower()]
    return name if name in alike else next(iter(alike), None)


@dataclass(frozen=True)
class Schema:
    """The columns of a file, besides its words. Without a header, their names are positions."""

    file: str
    names: tuple[str, ...] = ()
    tags: str | None = None  # the one that `Sentence.tags` shows
    chosen: bool = False  # whether the user named that one
    guessed: bool = False  # whether it is merely the only one left, under a name that tags lack
    doubt: str | None = None  # why there is none, if several could be it
    unit: str = field(default="line", kw_only=True)  # what its sentences' `line` counts

    def find(self, name: str) -> str | None:
        """The column that holds a layer of this name."""
        return find_name(name, self.names)


class Written(NamedTuple):
    """A sentence as it stands in a text."""

    text: str
    # One for each word. They spell the text, white space aside. The words of a contraction such
    # as French "du" are not in the text: the first has the whole token, and the others have "".
    tokens: list[str]
    starts_paragraph: bool
    space_after: bool
    is_guess: bool = False  # whether a tokenizer found the tokens, and not the corpus's makers
    n_cuts: int = 0  # of such tokens, at the edges of spans
    later: tuple[int, ...] = ()  # the words that share a token with the one before, as n't does
    starts_document: bool = False
    is_of_words: bool = False  # whether the text is only the corpus's words, with spaces between

    def spans(self) -> list[tuple[int, int]]:
        """Each word's start and end in the text. The words of a contraction share theirs."""
        visible = [match.start() for match in _VISIBLE.finditer(self.text)]
        spans, span, done = [], (0, 0), 0
        for token in self.tokens:
            if size := len(_VISIBLE.findall(token)):
                span = visible[done], visible[done + size - 1] + 1
                done += size
            spans.append(span)
        return spans


class Source(ABC):
    """Columns are parsed only when asked for, as most never are."""

    __slots__ = ()

    schema: Schema

    @abstractmethod
    def column(self, name: str) -> Values:
        """For one of `names`, or a result of `schema.find`. None stands for an empty cell."""

    def names(self) -> Sequence[str]:
        return self.schema.names

    def numbering(self) -> Sequence[str]:
        """Those of `names` that only number the words or the sentences."""
        return ()

    def portable(self, is_named: bool) -> Sequence[str]:
        """Those of `names` that go into another format, which may not be one that names them."""
        numbering = self.numbering()
        return [name for name in self.names() if name not in numbering]

    def of_text(self) -> dict[str, str]:
        """The plain fields, such as an id, of the record whose text the sentence is from."""
        return {}

    def lines_before(self, word: int) -> int:
        """From the line of the first word to that of this one."""
        return 0

    def written(self) -> Written | None:
        return None

    def is_raw(self) -> bool:
        """Whether a tokenizer found its words."""
        return False

    def adjustments(self) -> Counter[str] | None:
        """If its tags were made from spans: what became of those, so far in its whole stream."""
        return None

    def none_is_unlabelled(self) -> bool:
        """Whether None is sure to mean that nobody labelled the word."""
        return False
