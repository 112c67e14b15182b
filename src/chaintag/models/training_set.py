"""A corpus as numbers, which is how every model reads it."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, pairwise
from unicodedata import normalize

import numpy as np

from chaintag.arrays import Integers, offsets_from
from chaintag.corpus.sentence import Sentence
from chaintag.limits import check_sentence_size, check_tag_count
from chaintag.spans import LegalMoves, SpanTags, are_span_tags, legal_moves


@dataclass(frozen=True)
class TrainingSet:
    vocabulary: list[str]  # composed (NFC), commonest first
    tagset: list[str]
    scheme: str | None  # None unless the tags mark spans
    words: Integers  # [N] int32
    tags: Integers  # [N] int32, -1 where unlabelled
    offsets: Integers  # no sentence is empty

    @classmethod
    def read(
        cls, sentences: Iterable[Sentence], like: "TrainingSet | None" = None
    ) -> "TrainingSet":
        """With `like`, tags are numbered as there, and those it lacks count as unlabelled."""
        word_numbers: dict[str, int] = defaultdict(count().__next__)
        tag_numbers: dict[str | None, int] = defaultdict(count().__next__, {None: -1})
        word_stream, tag_stream, lengths = array("i"), array("i"), []
        for sentence in sentences:
            if sentence.words:
                word_stream.fromlist(list(map(word_numbers.__getitem__, sentence.words)))
                tag_stream.fromlist(list(map(tag_numbers.__getitem__, sentence.tags)))
                lengths.append(len(sentence.words))
                check_tag_count(len(tag_numbers) - 1)
        names = [tag for tag in tag_numbers if tag is not None]
        if not names:
            role = "corpus" if like is None else "dev corpus"
            raise ValueError(
                f"the {role} has no tagged words"
                + (
                    "; if it should, check its format and column (--format, --column)"
                    * any(lengths)
                )
            )
        check_sentence_size(max(lengths), len(names))

        offsets = offsets_from(lengths)
        tags: Integers = np.frombuffer(tag_stream, np.int32)
        scheme = None if like is None else like.scheme
        if are_span_tags(names) and (like is None or scheme):
            spans = SpanTags(names)
            scheme = scheme or spans.scheme(spans.openings(tags, offsets))
            names, tags = spans.mended(tags, offsets, scheme)
        tagset = sorted(names) if like is None else like.tagset
        check_tag_count(len(tagset))
        column = {tag: n for n, tag in enumerate(tagset)}
        tags = np.array([*(column.get(tag, -1) for tag in names), -1], np.int32)[tags]
        vocabulary, words = _by_frequency(list(word_numbers), np.frombuffer(word_stream, np.int32))
        return cls(vocabulary, tagset, scheme, words, tags, offsets)

    @property
    def legal(self) -> LegalMoves:
        return legal_moves(self.tagset, self.scheme)

    def sentences(self) -> list[list[str]]:
        words = [self.vocabulary[n] for n in self.words.tolist()]
        return [words[first:end] for first, end in pairwise(self.offsets.tolist())]

    def word_tag_counts(self) -> tuple[Integers, Integers, Integers]:
        """The words, tags and counts of the distinct labelled pairs, and nothing else."""
        labelled = self.tags >= 0
        pairs = self.words[labelled].astype(np.int64) * len(self.tagset) + self.tags[labelled]
        distinct, counts = np.unique(pairs, return_counts=True)
        return distinct // len(self.tagset), distinct % len(self.tagset), counts


def _by_frequency(spellings: list[str], words: Integers) -> tuple[list[str], Integers]:
    """Ties are alphabetical: in order of first sight, rare words would spell out the corpus."""
    composed = [normalize("NFC", word) for word in spellings]
    alphabetical = sorted(set(composed))
    number = {word: n for n, word in enumerate(alphabetical)}
    words = np.array([number[word] for word in composed], np.int32)[words]
    order = np.argsort(-np.bincount(words), kind="stable")
    return [alphabetical[n] for n in order.tolist()], np.argsort(order).astype(np.int32)[words]
