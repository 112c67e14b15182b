"""`Batch`: sentences as models score them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

import numpy as np

from chaintag._support.arrays import Integers, distinct, offsets_from, split_evenly
from chaintag.data.column import Column
from chaintag.data.lists import tag_lists, word_lists
from chaintag.data.matching import input_values
from chaintag.data.segmentation import Segmentation
from chaintag.data.sentence import Sentence
from chaintag.data.source import Values
from chaintag.data.words import read, word_types

_MOST_WORDS = 16_384
_MOST_SCORES = 2**21
_MOST_DOCUMENT_WORDS = 50_000  # a longer one is read as several
_NO_COLUMNS: Mapping[str, Any] = MappingProxyType({})

PAUSE = Sentence([])  # stands in a stream where its input waits, and is no part of it
MATCHES = "rule match"  # the column with each word's IOB2 tag in a rule's match, or else None


class Matcher(Protocol):
    """`Rules`, which find that column."""

    def column(self, sentences: Sequence[Sentence]) -> Values: ...

    def split(
        self, text: str, starts: Sequence[int], found: Segmentation
    ) -> tuple[Segmentation, Values, Sequence[Integers]]: ...

    def on_tokens(self, text: str, starts: Sequence[int], found: Segmentation) -> Values: ...


class Needs(NamedTuple):
    """What models read besides the words."""

    # By name, whether the column may be empty throughout a sentence, as it was in training.
    columns: Mapping[str, bool] = _NO_COLUMNS
    documents: bool = False
    rules: Matcher | None = None


class Batch:
    __slots__ = (
        *("offsets", "documents", "columns", "first_sentence", "markup", "shared"),
        *("_words", "_types"),
    )

    def __init__(
        self,
        words: list[list[str]] | Column,
        offsets: Integers,
        documents: Integers | None = None,
        columns: Mapping[str, Values] = _NO_COLUMNS,
        first_sentence: int = 0,
        markup: Integers | None = None,
    ) -> None:
        """`words` that come as a column are composed (NFC) already."""
        self._words = words if isinstance(words, list) else None
        self._types = None if isinstance(words, list) else words
        self.offsets = offsets  # of the sentences, in words
        self.documents = documents  # their offsets, in sentences; None if each stands alone
        self.columns = columns  # each with a value for every word of the batch
        self.first_sentence = first_sentence  # its number in a longer stream
        self.markup = markup  # the words that are tags of HTML, in order
        self.shared: dict[object, Any] = {}  # work that one layer's model leaves for the next

    @property
    def words(self) -> list[list[str]]:
        if self._words is None:
            self._words = self.types.by_sentence(self.offsets)
        return self._words

    @property
    def types(self) -> Column:
        """The same words, composed (NFC)."""
        if self._types is None:
            self._types = word_types(self.words)
        return self._types

    @classmethod
    def of(cls, sentences: Iterable[Any], n_tags: int, needs: Needs, first: int = 0) -> "Batch":
        """From Sentences or lists of words, within the limits for `n_tags` tags."""
        if needs.columns or needs.documents or needs.rules:
            sentences = sentences if isinstance(sentences, str | bytes) else list(sentences)
        words, offsets, raw = word_lists(sentences, n_tags)
        batch = cls(words, offsets, None, _NO_COLUMNS, first)
        if raw:
            batch._read(raw)
        if (
            needs.columns
            or needs.rules
            or (
                needs.documents and any(getattr(x, "document", None) is not None for x in sentences)
            )
        ):
            items = [
                item if isinstance(item, Sentence) else Sentence(own)
                for item, own in zip(sentences, words, strict=True)
            ]
            batch.columns = columns = {
                name: [value for x in items for value in input_values(x, name, may_be_empty)]
                for name, may_be_empty in needs.columns.items()
            }
            if needs.rules:
                columns[MATCHES] = needs.rules.column(items)
            starts = [n for n, (_, starts) in enumerate(document_starts(items)) if starts]
            batch.documents = np.array([*starts, len(items)], np.int64)
        return batch

    @classmethod
    def joined(cls, parts: Sequence["Batch"]) -> "Batch":
        """Of raw text. Several lose their documents."""
        if len(parts) == 1:
            return parts[0]
        starts = offsets_from([x.offsets[-1] for x in parts])
        offsets = [x.offsets[:-1] + n for x, n in zip(parts, starts, strict=False)]
        own = [x.markup + n for x, n in zip(parts, starts, strict=False) if x.markup is not None]
        types, markup = Column.joined(x.types for x in parts), np.concatenate(own) if own else None
        columns = {name: [y for x in parts for y in x.columns[name]] for name in parts[0].columns}
        return cls(types, np.concatenate([*offsets, starts[-1:]]), None, columns, 0, markup)

    def _read(self, raw: list[int]) -> None:
        """Those sentences are of raw text."""
        given, (types, markup) = self.types, read(self.types)
        if types is not given or markup is not None:
            is_raw = np.isin(np.arange(len(self.words)), raw).repeat(np.diff(self.offsets))
            numbers = given.numbers + len(given.values) * is_raw
            self._types = Column(given.values + types.values, numbers).taken(slice(None))
            self._words, self.markup = None, None if markup is None else markup[is_raw[markup]]

    def named(self, tags: Integers, tagset: tuple[str, ...]) -> list[list[str]]:
        """Each sentence's tags, from the numbers of all."""
        return tag_lists(tags, self.offsets, tagset)

    def document_offsets(self) -> Integers:
        """In words."""
        return self.offsets if self.documents is None else self.offsets[self.documents]

    def has_longer_documents(self) -> bool:
        """Whether any has more than a sentence."""
        documents = self.documents
        return documents is not None and len(documents) < len(self.offsets) and len(self.types) > 0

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
        start, end, markup = offsets.item(0), offsets.item(-1), self.markup
        columns = {name: x[start:end] for name, x in self.columns.items()}
        if markup is not None:
            markup = markup[slice(*markup.searchsorted([start, end]))] - start
        words = self.types.taken(slice(start, end)) if self._words is None else self._words[run]
        return Batch(
            words, offsets - start, documents, columns, self.first_sentence + run.start, markup
        )

    def set_apart(self, words: Integers, stand_in: str) -> tuple["Batch", Integers]:
        """Without those, but with a sentence of the `stand_in` for each at the end.

        Also returns the new order.
        """
        order = np.append(np.delete(np.arange(self.offsets[-1]), words), words)
        offsets, alone = self.offsets - words.searchsorted(self.offsets), np.arange(len(words)) + 1
        documents = self.documents
        if documents is not None:
            documents = np.append(documents, documents[-1] + alone)
        columns = {name: [x[n] for n in order.tolist()] for name, x in self.columns.items()}
        offsets = np.append(offsets, offsets[-1] + alone)
        values, numbers = self.types.values, self.types.numbers.copy()
        numbers[words] = len(values)
        types = Column((*values, stand_in), numbers).taken(order)
        return Batch(types, offsets, documents, columns, self.first_sentence), order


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
    bounds = np.array([*dict.fromkeys([*starts, len(offsets) - 1])], np.int64)
    if offsets.item(-1) <= _MOST_DOCUMENT_WORDS:
        return bounds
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
