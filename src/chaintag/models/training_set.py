"""A corpus as numbers, which is how every model reads it."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Booleans, Integers, edges, offsets_from
from chaintag._support.unicode import composed
from chaintag.data import Batch, Layer
from chaintag.data.column import Column
from chaintag.data.duplicates import folds, originals
from chaintag.data.matching import is_empty
from chaintag.data.pieces import words_in
from chaintag.data.source import Values
from chaintag.linear import Table
from chaintag.models.state import Counts

_FEWEST_DEV_WORDS = 250
_CHANCE_DUPLICATES = 0.1  # of the words


class Labels(NamedTuple):
    """One layer's tags."""

    layer: Layer
    tags: Integers  # [N] int32, -1 where unlabelled
    n_repaired: int = 0

    def counts(self, words: Integers, offsets: Integers) -> Counts:
        edge = len(self.layer.tags)
        firsts, lasts = edges(offsets)
        after = np.roll(self.tags, -1)
        after[lasts] = edge
        before = np.concatenate([self.tags, np.full(len(firsts), edge)])
        moves = _count_pairs(before, np.concatenate([after, self.tags[firsts]]), edge + 1)
        return Counts(_count_pairs(words, self.tags, edge), moves)


def _count_pairs(keys: Integers, tags: Integers, n_tags: int) -> Table:
    pairs = (keys.astype(np.int64) * n_tags + tags)[(keys >= 0) & (tags >= 0)]
    distinct, counts = np.unique(pairs, return_counts=True)
    own = (distinct // n_tags).astype(np.int32)
    return Table.from_entries(own, distinct % n_tags, counts.astype(np.float32))


class Copied(NamedTuple):
    """What a corpus was made from, if it ends with recased copies of its sentences."""

    written: "TrainingSet"  # its sentences and its vocabulary come first
    sources: Integers  # for each sentence of the whole, the written one that it is or copies


@dataclass(frozen=True)
class TrainingSet:
    vocabulary: list[str]  # composed (NFC), commonest first
    words: Integers  # [N] int32
    offsets: Integers  # every sentence has a labelled word
    documents: Integers  # their offsets, in sentences
    labels: list[Labels]  # for each layer
    columns: dict[str, Values]  # those that models may read
    n_pseudo_labelled: int = 0  # the first sentences; a teacher's labels can judge no model
    copied: Copied | None = None

    @property
    def as_written(self) -> "TrainingSet":
        """Without recased copies. A model's lexicon and counts are of this, as the tokenizer and
        redaction take a word that is known in lower case for an ordinary one.
        """
        return self.copied.written if self.copied else self

    @property
    def is_pseudo_labelled(self) -> Booleans:
        """For each sentence."""
        sources = self.copied.sources if self.copied else np.arange(len(self.offsets) - 1)
        return sources < self.n_pseudo_labelled

    @cached_property
    def batch(self) -> Batch:
        words = np.array(self.vocabulary, object)[self.words].tolist()
        sentences = [words[first:end] for first, end in pairwise(self.offsets.tolist())]
        return Batch(sentences, self.offsets, self.documents, self.columns)

    def batch_in(self, order: Integers) -> Batch:
        """Those sentences' words alone."""
        words = Column(self.vocabulary, self.words[self.words_of(order)])
        return Batch(words, offsets_from(np.diff(self.offsets)[order]))

    @cached_property
    def originals(self) -> Integers:
        """For each sentence, the first of its near-duplicates."""
        if self.copied:
            return self.copied.written.originals[self.copied.sources]
        return originals_of(self.vocabulary, self.words, self.offsets)

    @property
    def n_labelled(self) -> int:
        return max(int(np.count_nonzero(labels.tags >= 0)) for labels in self.labels)

    def apart_from(self, other: "TrainingSet") -> "TrainingSet | None":
        """Without its near-duplicates of the other's sentences, if chance would bring fewer."""
        words = np.concatenate([other.words, self.words + len(other.vocabulary)])
        offsets = np.concatenate([other.offsets, self.offsets[1:] + len(other.words)])
        n_others = len(other.offsets) - 1
        firsts = originals_of(other.vocabulary + self.vocabulary, words, offsets)
        is_new = firsts[n_others:] >= n_others
        if np.diff(self.offsets)[~is_new].sum() <= _CHANCE_DUPLICATES * len(self.words):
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
        return own if tagged.all() else own.part(np.flatnonzero(tagged))

    def folds(self, n: int) -> list[Integers]:
        return folds(self.originals, self.offsets, n)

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
            n_pseudo_labelled=int(np.searchsorted(sentences, self.n_pseudo_labelled)),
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
            n_pseudo_labelled=len(self.offsets) - 1,
        )

    def after(self, earlier: list[str]) -> "TrainingSet":
        """With a vocabulary that starts with those words, whether it has them or not."""
        copied = self.copied and self.copied._replace(written=self.copied.written.after(earlier))
        earlier = copied.written.vocabulary if copied else earlier
        numbers = {word: n for n, word in enumerate(earlier)}
        vocabulary = earlier + [word for word in self.vocabulary if word not in numbers]
        numbers.update((word, n) for n, word in enumerate(vocabulary[len(earlier) :], len(earlier)))
        words = np.array([numbers[word] for word in self.vocabulary], np.int32)[self.words]
        return replace(self, vocabulary=vocabulary, words=words, copied=copied)

    def may_be_empty(self, column: str) -> bool:
        """Whether some sentence has no value at all in that column."""
        values = self.columns[column]
        return any(is_empty(values[first:end]) for first, end in pairwise(self.offsets.tolist()))


def originals_of(vocabulary: list[str], words: Integers, offsets: Integers) -> Integers:
    """Case is ignored."""
    firsts: dict[str, int] = {}
    folded = [firsts.setdefault(word.casefold(), n) for n, word in enumerate(vocabulary)]
    return originals(np.array(folded, np.int32)[words], offsets)


def by_frequency(spellings: list[str], words: Integers) -> tuple[list[str], Integers]:
    """Ties are alphabetical: in order of first sight, rare words would spell out the corpus."""
    forms = [composed(word) for word in spellings]
    alphabetical = sorted(set(forms))
    number = {word: n for n, word in enumerate(alphabetical)}
    words = np.array([number[word] for word in forms], np.int32)[words]
    order = np.argsort(-np.bincount(words), kind="stable")
    return [alphabetical[n] for n in order.tolist()], np.argsort(order).astype(np.int32)[words]


def is_enough(dev: TrainingSet | None) -> bool:
    return dev is not None and dev.n_labelled >= _FEWEST_DEV_WORDS
