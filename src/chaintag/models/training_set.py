"""A corpus as numbers, which is how every model reads it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import Any

import numpy as np

from chaintag._support.arrays import Integers, offsets_from
from chaintag._support.unicode import normalized
from chaintag.data import Batch
from chaintag.data.copies import families
from chaintag.data.matching import is_empty
from chaintag.data.pieces import words_in
from chaintag.data.source import Values
from chaintag.models.labels import Labels
from chaintag.tokenizer.running_text import RunningText

_FEWEST_DEV_WORDS = 250
_CHANCE_COPIES = 0.1  # of the words


@dataclass(frozen=True)
class TrainingSet:
    vocabulary: list[str]  # composed (NFC), commonest first
    words: Integers  # [N] int32
    offsets: Integers  # every sentence has a labelled word
    documents: Integers  # their offsets, in sentences
    labels: list[Labels]  # for each layer
    columns: dict[str, Values]  # those that models may read
    text: RunningText = field(default_factory=RunningText)  # as the corpus's makers split it
    guessed_text: RunningText = field(default_factory=RunningText)  # as rules and spans split it
    tagged: Integers | slice = field(default_factory=lambda: slice(None))  # among those with words
    summary: dict[str, Any] = field(default_factory=dict)  # of what was read, for the user
    n_taught: int = 0  # the first sentences, whose labels are a teacher's and can judge no model
    splits_sentences: bool = True  # False if each text is one sequence

    @cached_property
    def batch(self) -> Batch:
        words = np.array(self.vocabulary, object)[self.words].tolist()
        sentences = [words[first:end] for first, end in pairwise(self.offsets.tolist())]
        return Batch(sentences, self.offsets, self.documents, self.columns)

    @cached_property
    def families(self) -> Integers:
        """For each sentence, the first of its copies and near copies."""
        return families_of(self.vocabulary, self.words, self.offsets)

    @property
    def n_labelled(self) -> int:
        return max(int(np.count_nonzero(labels.tags >= 0)) for labels in self.labels)

    def apart_from(self, other: "TrainingSet") -> "TrainingSet | None":
        """Without its copies of the other's sentences, if there are more than chance brings."""
        words = np.concatenate([other.words, self.words + len(other.vocabulary)])
        offsets = np.concatenate([other.offsets, self.offsets[1:] + len(other.words)])
        n_others = len(other.offsets) - 1
        is_new = (
            families_of(other.vocabulary + self.vocabulary, words, offsets)[n_others:] >= n_others
        )
        if np.diff(self.offsets)[~is_new].sum() <= _CHANCE_COPIES * len(self.words):
            return self
        rest = self.part(np.flatnonzero(is_new)) if is_new.any() else None
        return rest if rest and all(x.tags.max() >= 0 for x in rest.labels) else None

    def with_layers(self, kept: list[bool]) -> "TrainingSet":
        """And with only the sentences that have a label in one of those, if there are any."""
        if all(kept):
            return self
        own = replace(self, labels=list(compress(self.labels, kept)))
        if not own.labels:
            return own
        has_label = np.any([labels.tags >= 0 for labels in own.labels], axis=0)
        tagged = np.logical_or.reduceat(has_label, self.offsets[:-1])
        if tagged.all():
            return own
        part = own.part(np.flatnonzero(tagged))
        return replace(part, summary=self.summary, splits_sentences=self.splits_sentences)

    def words_of(self, sentences: Integers) -> Integers:
        return words_in(np.column_stack([self.offsets[sentences], self.offsets[sentences + 1]]))

    def part(self, sentences: Integers) -> "TrainingSet":
        """Those sentences, with the same layers and a vocabulary of their own."""
        sentences = np.sort(sentences)
        words = self.words_of(sentences)
        types, numbers = np.unique(self.words[words], return_inverse=True)
        return TrainingSet(
            *by_frequency([self.vocabulary[n] for n in types.tolist()], numbers),
            offsets_from(np.diff(self.offsets)[sentences]),
            np.unique(np.searchsorted(sentences, self.documents)),
            [labels._replace(tags=labels.tags[words]) for labels in self.labels],
            {name: np.array(x, object)[words].tolist() for name, x in self.columns.items()},
            n_taught=int(np.searchsorted(sentences, self.n_taught)),
        )

    def before(self, other: "TrainingSet") -> "TrainingSet":
        """A teacher's sentences and then the other's, which has the same layers and no columns."""
        words = np.append(self.words, other.words + len(self.vocabulary))
        offsets = np.append(self.offsets, other.offsets[1:] + len(self.words))
        layers = zip(self.labels, other.labels, strict=True)
        return TrainingSet(
            *by_frequency(self.vocabulary + other.vocabulary, words),
            offsets,
            np.append(self.documents, other.documents[1:] + len(self.offsets) - 1),
            [theirs._replace(tags=np.append(own.tags, theirs.tags)) for own, theirs in layers],
            {},
            n_taught=len(self.offsets) - 1,
        )

    def after(self, earlier: list[str]) -> "TrainingSet":
        """With a vocabulary that starts with those words, whether it has them or not."""
        numbers = {word: n for n, word in enumerate(earlier)}
        vocabulary = earlier + [word for word in self.vocabulary if word not in numbers]
        numbers.update((word, n) for n, word in enumerate(vocabulary[len(earlier) :], len(earlier)))
        words = np.array([numbers[word] for word in self.vocabulary], np.int32)[self.words]
        return replace(self, vocabulary=vocabulary, words=words)

    def may_be_empty(self, column: str) -> bool:
        """Whether some sentence has no value at all in that column."""
        values = self.columns[column]
        return any(is_empty(values[first:end]) for first, end in pairwise(self.offsets.tolist()))


def families_of(vocabulary: list[str], words: Integers, offsets: Integers) -> Integers:
    """A copy in another case is a copy too."""
    firsts: dict[str, int] = {}
    folded = [firsts.setdefault(word.casefold(), n) for n, word in enumerate(vocabulary)]
    return families(np.array(folded, np.int32)[words], offsets)


def by_frequency(spellings: list[str], words: Integers) -> tuple[list[str], Integers]:
    """Ties are alphabetical: in order of first sight, rare words would spell out the corpus."""
    composed = [normalized("NFC", word) for word in spellings]
    alphabetical = sorted(set(composed))
    number = {word: n for n, word in enumerate(alphabetical)}
    words = np.array([number[word] for word in composed], np.int32)[words]
    order = np.argsort(-np.bincount(words), kind="stable")
    return [alphabetical[n] for n in order.tolist()], np.argsort(order).astype(np.int32)[words]


def is_enough(dev: TrainingSet | None) -> bool:
    return dev is not None and dev.n_labelled >= _FEWEST_DEV_WORDS
