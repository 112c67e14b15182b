"""Trains the model's layers on the teacher's tags."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from chaintag import Sentence, Tagger
from chaintag._support.arrays import Array, Integers, offsets_from
from chaintag.training.pretrain.pool import Pool

from .corpora import ABBREVIATIONS, English
from .pool import LAYERS
from .pruning import contents_of, keep_clusters, tagger_of

TAGGED = LAYERS[1:]
_WORDS_WITH_CLUSTERS, _WORDS_LISTED = 130_000, 70_000


class Taught(NamedTuple):
    pool: Pool
    tagsets: dict[str, list[str]]
    tags: Array  # [layers, words]

    def last(self, n_words: int) -> Integers:
        """Of the untagged sentences. Wikipedia, of which there is too much, comes first."""
        offsets = self.pool.offsets
        return np.arange(offsets.searchsorted(offsets[-1] - n_words), len(offsets) - 1)

    def sentences(self, chosen: Integers, layers: tuple[str, ...]) -> list[Sentence]:
        rows, bounds = self.pool.rows(chosen), offsets_from(self.pool.lengths[chosen]).tolist()
        columns = {
            name: np.array(self.tagsets[name], object)[self.tags[LAYERS.index(name), rows]].tolist()
            for name in layers
        }
        return [
            Sentence(words, columns={name: tags[first:end] for name, tags in columns.items()})
            for words, (first, end) in zip(self.pool.spelt(chosen), pairwise(bounds), strict=True)
        ]


def with_clusters(english: English, treebank: list[Sentence], pool: Pool) -> Tagger:
    """A first model, which has the tokenizer and the word clusters."""
    raw = sorted(english.data.glob("untagged/*.txt.gz"))  # only raw text shows how full stops go
    text = pool.spelt(np.arange(pool.n_tagged, len(pool.offsets) - 1))
    untagged = [*raw, *text]
    tagger = Tagger.train(treebank, layers="upos", untagged=untagged, abbreviations=ABBREVIATIONS)
    commonest = np.argsort(-np.bincount(pool.words), kind="stable")[:_WORDS_WITH_CLUSTERS]
    keep_clusters(contents := contents_of(tagger), [pool.vocabulary[n] for n in commonest])
    return tagger_of(contents)
