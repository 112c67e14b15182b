"""All the sentences of pretraining as numbers, each once, with the tags that any corpus gave it."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np

from chaintag._support.arrays import Integers, offsets_from
from chaintag.data.pieces import words_in
from chaintag.models.training_set import TrainingSet

_LONGEST_SENTENCE = 128  # words; a longer one is cut


@dataclass(frozen=True)
class Pool:
    """The tagged sentences come first. Each layer of each corpus has a head, which predicts it."""

    vocabulary: list[str]
    words: Integers
    offsets: Integers
    corpora: list[Integers]  # the sentences of each
    tag_counts: list[int]  # of each head
    gold: Integers  # [tagged words, heads], -1 where a head has no label

    @classmethod
    def of(cls, corpora: Sequence[TrainingSet], untagged: Iterable[list[str]]) -> "Pool":
        sentences = _DistinctSentences()
        placed = [[sentences.add(x) for x in corpus.batch.words] for corpus in corpora]
        layers = [(x, own) for y, own in zip(corpora, placed, strict=True) for x in y.labels]
        gold = np.full((len(sentences.words), len(layers)), -1, np.int16)
        for words in untagged:
            sentences.add(words)
        offsets = offsets_from(sentences.lengths)
        for head, (labels, own) in enumerate(layers):
            rows = words_in(_runs(offsets, np.concatenate(own)))
            gold[rows[labels.tags >= 0], head] = labels.tags[labels.tags >= 0]
        return cls(
            list(sentences.types),
            np.frombuffer(sentences.words, np.int32),
            offsets,
            [np.unique(np.concatenate(own)) for own in placed],
            [len(labels.layer.tags) for labels, _ in layers],
            gold,
        )

    @property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)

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

    def gold_at(self, rows: Integers) -> Integers:
        """[rows, heads]"""
        found = np.full((len(rows), len(self.tag_counts)), -1, np.int64)
        is_tagged = rows < len(self.gold)
        found[is_tagged] = self.gold[rows[is_tagged]]
        return found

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
