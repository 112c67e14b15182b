"""What a trainer learns from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Floats, Integers
from chaintag.data.spans import LegalMoves


class Features(NamedTuple):
    """Word t has the features numbers[starts[t]:starts[t + 1]]."""

    starts: Integers  # int64
    numbers: Integers  # int32, below `n_features`
    values: Floats | None  # one for each number; None if all are 1
    n_features: int
    shares: Floats | None = None  # each feature's share of AdaGrad's rate; None if all are 1


@dataclass(frozen=True)
class Examples:
    features: Features
    tags: Integers  # int32; -1 where a word is unlabelled
    offsets: Integers
    legal: LegalMoves
    sentence_weights: Floats | None = None  # None if all are 1
    originals: Integers | None = None  # for each sentence, the first of its near-duplicates
    dense: Floats | None = None  # [N, width] in float32: more features, which only AdaGrad reads

    @property
    def n_tags(self) -> int:
        return len(self.legal.start)

    def borders_of(self, pieces: Integers) -> Integers:
        """[n, 2]: the tags before and after each run of words; `n_tags` at a sentence's edge."""
        is_edge = np.zeros(len(self.tags) + 1, bool)
        is_edge[self.offsets] = True
        beside = self.tags.take(pieces - np.array([1, 0]), mode="clip")
        return np.asarray(np.where(is_edge[pieces], self.n_tags, beside), np.int32)

    def weights_of(self, words: Integers) -> Floats:
        """The weight of each word's sentence."""
        if self.sentence_weights is None:
            return np.ones(len(words))
        return self.sentence_weights[np.searchsorted(self.offsets, words, side="right") - 1]
