"""A corpus as numbers, which is how every model reads it."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from unicodedata import normalize

import numpy as np

from chaintag._support.arrays import Integers, offsets_from
from chaintag._support.limits import check_sentence_size
from chaintag.data import Batch, Sentence
from chaintag.data.batch import column_values, document_starts
from chaintag.data.layer import UNNAMED
from chaintag.data.matching import gold_columns, no_column
from chaintag.data.source import Values, says_nothing
from chaintag.models.labels import LabelReader, Labels
from chaintag.models.splitter import WrittenText


@dataclass(frozen=True)
class TrainingSet:
    vocabulary: list[str]  # composed (NFC), commonest first
    words: Integers  # [N] int32
    offsets: Integers  # no sentence is empty
    documents: Integers  # their offsets, in sentences
    labels: list[Labels]  # for each layer
    columns: dict[str, Values]  # those that models may read
    text: WrittenText

    @classmethod
    def read(
        cls, sentences: Iterable[Sentence], layers: Sequence[str] | None, columns: Sequence[str]
    ) -> "TrainingSet":
        """With `layers` of None, the one layer is the sentences' tags."""
        return _Reader(layers, columns, None).read(sentences)

    def read_alike(self, sentences: Iterable[Sentence]) -> "TrainingSet":
        """A dev corpus, with this one's layers and columns."""
        names = [labels.layer.name for labels in self.labels]
        return _Reader(names, list(self.columns), self).read(sentences)

    @cached_property
    def batch(self) -> Batch:
        words = np.array(self.vocabulary, object)[self.words].tolist()
        sentences = [words[first:end] for first, end in pairwise(self.offsets.tolist())]
        return Batch(sentences, self.offsets, self.documents, self.columns)

    def may_be_empty(self, column: str) -> bool:
        """Whether some sentence has no value at all in that column."""
        values = self.columns[column]
        return not all(any(values[first:end]) for first, end in pairwise(self.offsets.tolist()))


class _Reader:
    def __init__(
        self, layers: Sequence[str] | None, columns: Sequence[str], like: TrainingSet | None
    ) -> None:
        self._layers, self._like = layers, like
        self._names: list[str] = []  # as the first sentence with columns spells them
        self._labels = [LabelReader() for _ in layers or [UNNAMED]]
        self._columns: dict[str, Values] = {name: [] for name in columns}
        self._all_columns: list[str] = []

    def read(self, sentences: Iterable[Sentence]) -> TrainingSet:
        numbers: dict[str, int] = defaultdict(count().__next__)
        stream, text, lengths, documents = array("i"), WrittenText(), list[int](), []
        for sentence, starts_document in document_starts(x for x in sentences if x.words):
            if starts_document:
                documents.append(len(lengths))
            if not lengths:
                self._all_columns = list(sentence.columns)
            stream.fromlist(list(map(numbers.__getitem__, sentence.words)))
            lengths.append(len(sentence.words))
            for n, column in enumerate(self._gold_columns(sentence)):
                self._labels[n].add(sentence.cells(column))
            for name, values in self._columns.items():
                values += column_values(sentence, name, may_be_empty=True)
            if self._like is None and sentence.source is not None:
                text.add(sentence)
        offsets = offsets_from(lengths)
        labels = [self._finished(n, offsets) for n in range(len(self._labels))]
        check_sentence_size(max(lengths), max(len(x.layer.tags) for x in labels))
        for name in (name for name, values in self._columns.items() if len(set(values)) < 2):
            if self._like is None:
                raise ValueError(f"the column {name!r} of `features=` is the same for every word")
        vocabulary, words = _by_frequency(list(numbers), np.frombuffer(stream, np.int32))
        starts = np.array([*documents, len(lengths)])
        return TrainingSet(vocabulary, words, offsets, starts, labels, self._columns, text)

    def _gold_columns(self, sentence: Sentence) -> list[str | None]:
        column, schema = sentence.tag_column, sentence.schema
        if self._layers is None:
            if not self._names and column is not None:
                # A position is worth keeping only if it was chosen: other files have other widths.
                is_name = not column.isdecimal() or (schema is not None and schema.chosen)
                self._names = [column if is_name else UNNAMED]
            return [None]
        columns = gold_columns(self._layers, sentence)
        if self._like is None and columns[0] is None and column and not says_nothing(column):
            raise no_column(self._layers[0], sentence, "check `layers=`")
        self._names = self._names or [sentence.find(name) or name for name in self._layers]
        return columns

    def _finished(self, n: int, offsets: Integers) -> Labels:
        like = None if self._like is None else self._like.labels[n].layer
        name = (self._names or self._layers or [UNNAMED])[n]
        labels = self._labels[n].labels(name, offsets, like)
        if labels is not None:
            return labels
        cause = f"the {'dev ' if like else ''}corpus has no tagged words"
        if self._all_columns:
            names = ", ".join(self._all_columns)
            cause += f" for {name}; `column=` or `layers=` chooses among its columns: {names}"
        elif offsets[-1]:
            cause += "; if it should, check its format and column (`format=`, `column=`)"
        raise ValueError(cause)


def _by_frequency(spellings: list[str], words: Integers) -> tuple[list[str], Integers]:
    """Ties are alphabetical: in order of first sight, rare words would spell out the corpus."""
    composed = [normalize("NFC", word) for word in spellings]
    alphabetical = sorted(set(composed))
    number = {word: n for n, word in enumerate(alphabetical)}
    words = np.array([number[word] for word in composed], np.int32)[words]
    order = np.argsort(-np.bincount(words), kind="stable")
    return [alphabetical[n] for n in order.tolist()], np.argsort(order).astype(np.int32)[words]
