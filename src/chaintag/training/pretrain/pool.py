"""All the sentences of pretraining as numbers, each once, with the tags that any corpus gave it."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Integers, offsets_from
from chaintag.data.pieces import words_in
from chaintag.models.training_set import TrainingSet
from chaintag.training.pretrain.heads import Head, labelled_words

_LONGEST_SENTENCE = 128  # words; a longer one is cut


class Corpus(NamedTuple):
    sentences: Sequence[list[str]]
    labels: Mapping[Head, Integers]  # for each word, or -1

    @classmethod
    def of(cls, corpus: TrainingSet) -> "Corpus":
        """With a head of its own for each layer."""
        return cls(corpus.batch.words, {Head.of(len(x.layer.tags)): x.tags for x in corpus.labels})


@dataclass(frozen=True)
class Pool:
    """The tagged sentences come first."""

    vocabulary: list[str]
    words: Integers
    offsets: Integers
    corpora: list[Integers]  # the sentences of each
    heads: list[Head]
    gold: Integers  # [tagged words, heads], -1 where a head has no label

    @classmethod
    def of(cls, corpora: Sequence[Corpus], untagged: Iterable[list[str]]) -> "Pool":
        sentences = _DistinctSentences()
        placed = [[sentences.add(x) for x in corpus.sentences] for corpus in corpora]
        heads = list(dict.fromkeys(head for corpus in corpora for head in corpus.labels))
        gold = np.full((len(sentences.words), len(heads)), -1, np.int16)
        for words in untagged:
            sentences.add(words)
        offsets = offsets_from(sentences.lengths)
        for corpus, own in zip(corpora, placed, strict=True):
            rows = words_in(_runs(offsets, np.concatenate(own)))
            for head, labels in corpus.labels.items():
                gold[rows[labels >= 0], heads.index(head)] = labels[labels >= 0]
        return cls(
            list(sentences.types),
            np.frombuffer(sentences.words, np.int32),
            offsets,
            [np.unique(np.concatenate(own)) for own in placed],
            heads,
            gold,
        )

    @property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)

    @property
    def n_tags(self) -> int:
        """Of all the heads."""
        return sum(head.n_tags for head in self.heads)

    @property
    def labelling(self) -> list[Array]:
        """All that says what is to be learnt of the tagged words."""
        return [
            self.gold,
            np.array([x.weight for x in self.heads]),
            *(x.allowed for x in self.heads),
        ]

    @property
    def n_tagged(self) -> int:
        """Sentences."""
        return int(np.searchsorted(self.offsets, len(self.gold)))

    def rows(self, sentences: Integers) -> Integers:
        """The positions of their words."""
        return words_in(_runs(self.offsets, sentences))

    def spelt(self, sentences: Integers) -> list[list[str]]:
        words = [self.vocabulary[n] for n in self.words[self.rows(sentences)].tolist()]
        lengths = self.offsets[sentences + 1] - self.offsets[sentences]
        return [words[first:end] for first, end in pairwise(offsets_from(lengths).tolist())]

    def labelled(self, rows: Integers) -> list[list[Array]]:
        """As `labelled_words`, for the words at those positions."""
        found = np.full((len(rows), len(self.heads)), -1, np.int16)
        is_tagged = rows < len(self.gold)
        found[is_tagged] = self.gold[rows[is_tagged]]
        return labelled_words(self.heads, found)

    def tagged_sample(self, n_words: int, random: np.random.Generator) -> Integers:
        """A corpus's share goes with the root of its size, so that the small ones count too."""
        if not self.corpora:
            return np.empty(0, np.int64)
        lengths = self.lengths
        sizes = np.array([lengths[own].sum() for own in self.corpora])
        epochs = n_words / np.sqrt(sizes).sum() / np.sqrt(sizes)
        drawn = (
            np.resize(random.permutation(own), max(round(n * len(own)), 1))
            for own, n in zip(self.corpora, epochs, strict=True)
        )
        return np.concatenate(list(drawn))


def _runs(offsets: Integers, sentences: Integers) -> Integers:
    return np.column_stack([offsets[sentences], offsets[sentences + 1]])


class _DistinctSentences:
    def __init__(self) -> None:
        self.types: dict[str, int] = defaultdict(count().__next__)
        self.words, self.lengths = array("i"), list[int]()
        self._numbers: dict[bytes, int] = {}

    def add(self, words: list[str]) -> list[int]:
        """The numbers of the sentences that it makes."""
        found = []
        for first in range(0, len(words), _LONGEST_SENTENCE):
            own = array("i", map(self.types.__getitem__, words[first : first + _LONGEST_SENTENCE]))
            found.append(self._numbers.setdefault(own.tobytes(), len(self.lengths)))
            if found[-1] == len(self.lengths):
                self.words += own
                self.lengths.append(len(own))
        return found
