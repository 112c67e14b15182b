"""Trains the model's layers on the teacher's tags."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chaintag import Sentence, Tagger, WordEncoder
from chaintag._support.arrays import Array, Integers, offsets_from
from chaintag._support.unicode import composed
from chaintag.rules.built_in import NAMES
from chaintag.training.pretrain.pool import Pool

from .corpora import ABBREVIATIONS, English
from .guidelines import GUIDELINES
from .lemmas import inflection_examples, with_lemmas
from .pool import LAYERS
from .pruning import contents_of, keep_clusters, keep_weights, keep_words, listed, tagger_of
from .scheme import TAGS, allowed_tags, spans_of
from .treebank import with_emoji, with_other_signs

LINEAR = LAYERS[1:]
WORDS_FOR_LINEAR, WORDS_FOR_ENTITIES = 7_000_000, 3_000_000  # of the untagged text
EPOCHS, LATER_RATE = 3, 0.055  # on that text; on the treebank, which is only to correct it
WORDS_WITH_CLUSTERS, WORDS_LISTED = 130_000, 65_000
WEIGHTS_TO_FINE_TUNE = 1_500_000
CALIBRATING = ("redocred", "wikigold", "btc", "uner-ewt")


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


def augmented(treebank: list[Sentence]) -> list[Sentence]:
    return treebank + with_emoji(treebank) + with_other_signs(treebank)


def first_model(english: English, treebank: list[Sentence], pool: Pool) -> Tagger:
    """It has the tokenizer and the word clusters."""
    raw = sorted(english.data.glob("untagged/*.txt.gz"))  # only raw text shows how full stops go
    untagged = [*raw, *pool.spelt(np.arange(pool.n_tagged, len(pool.offsets) - 1))]
    tagger = Tagger.train(
        augmented(treebank), layers="upos", untagged=untagged, abbreviations=ABBREVIATIONS
    )
    commonest = np.argsort(-np.bincount(pool.words), kind="stable")[:WORDS_WITH_CLUSTERS]
    keep_clusters(contents := contents_of(tagger), [pool.vocabulary[n] for n in commonest])
    return tagger_of(contents)


def from_the_teacher(first: Tagger, taught: Taught) -> Tagger:
    sentences = taught.sentences(chosen := taught.last(WORDS_FOR_LINEAR), LINEAR)
    contents = contents_of(Tagger.train(sentences, layers=LINEAR, base=first, epochs=EPOCHS))
    keep_weights(contents, dict.fromkeys(LINEAR, WEIGHTS_TO_FINE_TUNE))
    counts = np.bincount(taught.pool.words[taught.pool.rows(chosen)])
    commonest = [composed(taught.pool.vocabulary[n]) for n in np.argsort(-counts, kind="stable")]
    words = [*listed(commonest)[:WORDS_LISTED], *first.models.main.lexicon.words]
    keep_words(contents, list(dict.fromkeys(words)))
    return tagger_of(contents)


def from_the_treebank(base: Tagger, treebank: list[Sentence], wordnet: Path) -> Tagger:
    corpus = augmented(treebank) + inflection_examples(treebank)
    tagger = Tagger.train(corpus, layers=LINEAR, base=base, learning_rate=LATER_RATE)
    return with_lemmas(tagger, treebank, wordnet)


def of_entities(english: English, taught: Taught, encoder: WordEncoder) -> Tagger:
    """The tagged corpora have the teacher's tags wherever their own labels leave a choice."""
    chosen = np.append(np.arange(taught.pool.n_tagged), taught.last(WORDS_FOR_ENTITIES))
    dev = [_where_settled(x, name) for name in CALIBRATING for x in english.parts(name)[1]]
    sentences = taught.sentences(chosen, ("ner",))
    tagger = Tagger.train(
        sentences, layers="ner", encoder=encoder, recase=True, epochs=EPOCHS, dev=dev
    )
    return tagger.with_rules(NAMES)


def _where_settled(sentence: Sentence, corpus: str) -> Sentence:
    """With a tag for each word that may have only one."""
    sets = allowed_tags(sentence.words, spans_of(sentence.tags), GUIDELINES[corpus])
    tags = [TAGS[x.bit_length() - 1] if x.bit_count() == 1 else None for x in sets]
    return Sentence(sentence.words, columns={"ner": tags})
