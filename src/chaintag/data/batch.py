"""`Batch`: sentences as models score them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from chaintag._support.arrays import Integers, distinct, split_evenly
from chaintag.data.lists import tag_lists, word_lists
from chaintag.data.matching import input_values
from chaintag.data.sentence import Sentence
from chaintag.data.source import Values

_MOST_WORDS = 16_384
_MOST_SCORES = 2**21
_MOST_DOCUMENT_WORDS = 50_000  # a longer one is read as several
_NO_COLUMNS: Mapping[str, Any] = MappingProxyType({})

PAUSE = Sentence([])  # stands in a stream where its input waits, and is no part of it


class Needs(NamedTuple):
    """What models read besides the words."""

    # By name, whether the column may be empty throughout a sentence, as it was in training.
    columns: Mapping[str, bool] = _NO_COLUMNS
    documents: bool = False


class Batch:
    __slots__ = ("columns", "documents", "first_sentence", "offsets", "shared", "words")

    def __init__(
        self,
        words: list[list[str]],
        offsets: Integers,
        documents: Integers | None = None,
        columns: Mapping[str, Values] = _NO_COLUMNS,
        first_sentence: int = 0,
    ) -> None:
        self.words = words
        self.offsets = offsets  # of the sentences, in words
        self.documents = documents  # their offsets, in sentences; None if each stands alone
        self.columns = columns  # each with a value for every word of the batch
        self.first_sentence = first_sentence  # its number in a longer stream
        self.shared: dict[object, Any] = {}  # work that one layer's model leaves for the next

    @classmethod
    def of(cls, sentences: Iterable[Any], n_tags: int, needs: Needs, first: int = 0) -> "Batch":
        """From Sentences or lists of words, within the limits for `n_tags` tags."""
        if not (needs.columns or needs.documents):
            words, offsets = word_lists(sentences, n_tags)
            return cls(words, offsets, None, _NO_COLUMNS, first)
        given = sentences if isinstance(sentences, str | bytes) else list(sentences)
        words, offsets = word_lists(given, n_tags)
        if not needs.columns and all(getattr(x, "document", None) is None for x in given):
            return cls(words, offsets, None, _NO_COLUMNS, first)
        items = [
            item if isinstance(item, Sentence) else Sentence(own)
            for item, own in zip(given, words, strict=True)
        ]
        columns = {
            name: [value for x in items for value in input_values(x, name, may_be_empty)]
            for name, may_be_empty in needs.columns.items()
        }
        starts = [n for n, (_, starts) in enumerate(document_starts(items)) if starts]
        return cls(words, offsets, np.array([*starts, len(items)]), columns, first)

    def named(self, tags: Integers, tagset: tuple[str, ...]) -> list[list[str]]:
        """Each sentence's tags, from the numbers of all."""
        return tag_lists(tags, self.offsets, tagset)

    def document_offsets(self) -> Integers:
        """In words."""
        return self.offsets if self.documents is None else self.offsets[self.documents]

    def has_longer_documents(self) -> bool:
        """Whether any has more than a sentence."""
        documents = self.documents
        return documents is not None and len(documents) < len(self.offsets) and self.offsets[-1] > 0

    def runs(self, n: int) -> list[slice]:
        """At most `n` runs of sentences with about as many words each, which cut no document."""
        runs = split_evenly(self.document_offsets(), n)
        if self.documents is None:
            return runs
        return [slice(*self.documents[[run.start, run.stop]].tolist()) for run in runs]

    def part(self, run: slice) -> "Batch":
        offsets, documents = self.offsets[run.start : run.stop + 1], self.documents
        if documents is not None:
            documents = documents[(run.start <= documents) & (documents <= run.stop)] - run.start
        columns = {name: x[offsets[0] : offsets[-1]] for name, x in self.columns.items()}
        first = self.first_sentence + run.start
        return Batch(self.words[run], offsets - offsets[0], documents, columns, first)


def document_starts(sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, bool]]:
    """Each sentence, with whether it starts a document."""
    document, n_words = None, 0
    for sentence in sentences:
        n_words += len(sentence.words)
        starts = document is None or sentence.document != document or n_words > _MOST_DOCUMENT_WORDS
        if starts:
            document, n_words = sentence.document, len(sentence.words)
        yield sentence, starts


def document_bounds(offsets: Integers, starts: Sequence[int]) -> Integers:
    """The same for sentences with those offsets, in texts with those first sentences."""
    bounds = distinct([*starts, len(offsets) - 1])
    cuts = []
    for n in np.flatnonzero(np.diff(offsets[bounds]) > _MOST_DOCUMENT_WORDS).tolist():
        first = bounds[n]
        while first < bounds[n + 1]:
            cuts.append(first)
            fitting = np.searchsorted(offsets, offsets[first] + _MOST_DOCUMENT_WORDS, "right") - 1
            first = max(fitting, first + 1)
    return distinct([*bounds, *cuts]) if cuts else bounds


def batches(
    sentences: Iterable[Sentence], n_tags: int = 1, whole_documents: bool = False
) -> Iterator[tuple[int, Sequence[Sentence]]]:
    """Cuts a stream, so that memory stays flat. Each batch follows its first sentence's number."""
    batch: list[Sentence] = []
    first = n_words = 0
    enough = min(_MOST_WORDS, _MOST_SCORES // n_tags)
    marked = document_starts(sentences) if whole_documents else ((x, True) for x in sentences)
    for sentence, may_cut in marked:
        if batch and (sentence is PAUSE or (may_cut and n_words >= enough)):
            yield first, batch
            first, batch, n_words = first + len(batch), [], 0
        if sentence is not PAUSE:
            batch.append(sentence)
            n_words += len(sentence.words) + 1
    if batch:
        yield first, batch
