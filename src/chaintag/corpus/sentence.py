"""`Sentence`: words, their tags, and the rows of the file that they came from."""

from collections.abc import Iterable, Iterator
from typing import Any

_STRING: set[type] = {str}
_STRING_OR_NONE: set[type] = {str, type(None)}


class Sentence:
    """`tags[i]` is None where word i is not tagged. It iterates as (word, tag) pairs."""

    __slots__ = ("confidences", "line", "source", "tags", "words")

    words: list[str]
    tags: list[str | None]
    confidences: list[float] | None
    line: int | None  # where it starts in its file
    source: Any  # what its format's writer needs to give the same rows back

    def __init__(self, words: Iterable[str], tags: Iterable[str | None] | None = None) -> None:
        self.words = _checked("word", words, _STRING)
        self.tags = [None] * len(self.words) if tags is None else self._checked_tags(tags)
        self.confidences = self.line = self.source = None

    @classmethod
    def parsed(cls, words: list[str], tags: list[Any], line: int, source: Any = None) -> "Sentence":
        """For readers, whose words and tags need no check."""
        sentence = cls.__new__(cls)
        sentence.words, sentence.tags, sentence.confidences = words, tags, None
        sentence.line, sentence.source = line, source
        return sentence

    def with_tags(
        self, tags: Iterable[str | None] | None, confidences: Iterable[float] | None = None
    ) -> "Sentence":
        """A copy with other tags. Written in its own format, nothing else about it changes."""
        copy = Sentence(self.words, tags)
        copy.line, copy.source = self.line, self.source
        if confidences is not None:
            copy.confidences = [float(value) for value in confidences]
            if len(copy.confidences) != len(self.words):
                raise ValueError("a sentence needs one confidence for each word")
        return copy

    def _checked_tags(self, tags: Iterable[str | None]) -> list[str | None]:
        checked = _checked("tag", tags, _STRING_OR_NONE)
        if len(checked) != len(self.words):
            raise ValueError(f"a sentence of {len(self.words)} words was given {len(checked)} tags")
        return checked

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[tuple[str, str | None]]:
        return zip(self.words, self.tags, strict=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sentence) and (self.words, self.tags) == (other.words, other.tags)

    def __repr__(self) -> str:
        return f"Sentence({self.words!r}, {self.tags!r})"


def _checked(noun: str, items: Iterable[Any], types: set[type]) -> list[Any]:
    if isinstance(items, str | bytes):
        raise TypeError(f"expected a list of {noun}s, not the string {items[:40]!r}")
    values = list(items)
    if set(map(type, values)) <= types:
        return values
    for value in values:
        if not isinstance(value, tuple(types)):
            raise TypeError(f"a {noun} must be a string, not {value!r:.60}")
    return [None if value is None else str.__str__(value) for value in values]  # as for numpy.str_


def as_sentence(item: Any) -> Sentence:
    """A `Sentence`, or a list of (word, tag) pairs."""
    if isinstance(item, Sentence):
        return item
    pairs = list(item) if isinstance(item, Iterable) else [item]
    if not set(map(type, pairs)) <= {tuple, list} or not set(map(len, pairs)) <= {2}:
        for pair in pairs:
            if isinstance(pair, str | bytes) or not hasattr(pair, "__len__") or len(pair) != 2:
                raise TypeError(
                    f"a corpus is a list of sentences, each a list of (word, tag) pairs, "
                    f"but one sentence is {item!r:.80}"
                )
    return Sentence(*zip(*pairs, strict=True)) if pairs else Sentence([])
