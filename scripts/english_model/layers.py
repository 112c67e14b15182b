"""Trains the model's layers on the teacher's tags."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from chaintag import Sentence, Tagger, WordEncoder
from chaintag._support.arrays import Array, Integers, offsets_from
from chaintag._support.unicode import composed
from chaintag.rules.built_in import NAMES
from chaintag.training.pretrain.pool import Pool

from .corpora import ABBREVIATIONS, English
from .cuts import cut_examples
from .guidelines import GUIDELINES
from .lemmas import inflection_examples, with_lemmas
from .pool import LAYERS
from .pruning import contents_of, keep_clusters, keep_weights, keep_words, listed, tagger_of
from .scheme import TAGS, allowed_tags, spans_of
from .treebank import with_emoji, with_other_signs

LINEAR = LAYERS[1:]
WORDS_FOR_LINEAR, WORDS_FOR_ENTITIES = 8_900_000, 3_000_000  # of the untagged text
LINEAR_EPOCHS, ENTITY_EPOCHS = 5, 3  # on that text
TREEBANK_RATE, ENTITY_RATE = 0.055, 0.04
WORDS_WITH_CLUSTERS, WORDS_LISTED = 130_000, 65_000
WEIGHTS_TO_FINE_TUNE = 1_500_000
CALIBRATING = "redocred"  # the others miss more names, which would be taken for errors


def last(pool: Pool, n_words: int) -> Integers:
    """Of the untagged sentences. Wikipedia, of which there is too much, comes first."""
    return np.arange(pool.offsets.searchsorted(pool.offsets[-1] - n_words), len(pool.offsets) - 1)


def _sentences(pool: Pool, chosen: Integers, columns: dict[str, list[str]]) -> list[Sentence]:
    bounds = pairwise(offsets_from(pool.lengths[chosen]).tolist())
    return [
        Sentence(words, columns={name: tags[first:end] for name, tags in columns.items()})
        for words, (first, end) in zip(pool.spelt(chosen), bounds, strict=True)
    ]


def _named(numbers: Array, tagset: Sequence[str]) -> list[str]:
    return [tagset[n] for n in numbers.tolist()]


def augmented(treebank: list[Sentence]) -> list[Sentence]:
    return treebank + with_emoji(treebank) + with_other_signs(treebank)


def for_its_tokenizer(english: English, treebank: list[Sentence], scratch: Path) -> Tagger:
    corpus = treebank + cut_examples(treebank, scratch)
    more = {"untagged": english.raw_texts, "abbreviations": ABBREVIATIONS}
    return Tagger.train(corpus, layers="upos", epochs=1, **more)


def first_model(english: English, treebank: list[Sentence], pool: Pool) -> Tagger:
    """It has the word clusters."""
    untagged = [*english.raw_texts, *pool.spelt(np.arange(pool.n_tagged, len(pool.offsets) - 1))]
    tagger = Tagger.train(
        augmented(treebank), layers="upos", untagged=untagged, abbreviations=ABBREVIATIONS
    )
    commonest = np.argsort(-np.bincount(pool.words), kind="stable")[:WORDS_WITH_CLUSTERS]
    keep_clusters(contents := contents_of(tagger), [pool.vocabulary[n] for n in commonest])
    return tagger_of(contents)


def from_the_teacher(
    first: Tagger, pool: Pool, tags: Array, tagsets: dict[str, list[str]]
) -> Tagger:
    """The `tags` are those of the pool's last words."""
    columns = {name: _named(own, tagsets[name]) for name, own in zip(LINEAR, tags, strict=True)}
    sentences = _sentences(pool, chosen := last(pool, WORDS_FOR_LINEAR), columns)
    contents = contents_of(Tagger.train(sentences, layers=LINEAR, base=first, epochs=LINEAR_EPOCHS))
    keep_weights(contents, dict.fromkeys(LINEAR, WEIGHTS_TO_FINE_TUNE))
    counts = np.bincount(pool.words[pool.rows(chosen)])
    commonest = [composed(pool.vocabulary[n]) for n in np.argsort(-counts, kind="stable")]
    words = [*listed(commonest)[:WORDS_LISTED], *first.models.main.lexicon.words]
    keep_words(contents, list(dict.fromkeys(words)))
    return tagger_of(contents)


def from_the_treebank(base: Tagger, treebank: list[Sentence], wordnet: Path) -> Tagger:
    corpus = augmented(treebank) + inflection_examples(treebank)
    tagger = Tagger.train(corpus, layers=LINEAR, base=base, learning_rate=TREEBANK_RATE)
    return with_lemmas(tagger, treebank, wordnet)


def of_entities(english: English, pool: Pool, tags: Array, encoder: WordEncoder) -> Tagger:
    """The tagged corpora have the teacher's tags wherever their own labels leave a choice."""
    chosen = np.append(np.arange(pool.n_tagged), last(pool, WORDS_FOR_ENTITIES))
    dev = list(map(_where_settled, english.parts(CALIBRATING)[1]))
    sentences = _sentences(pool, chosen, {"ner": _named(tags[pool.rows(chosen)], TAGS)})
    tagger = Tagger.train(
        sentences,
        layers="ner",
        encoder=encoder,
        recase=True,
        epochs=ENTITY_EPOCHS,
        learning_rate=ENTITY_RATE,
        dev=dev,
    )
    return tagger.with_rules(NAMES)


def _where_settled(sentence: Sentence) -> Sentence:
    """With a tag for each word that may have only one."""
    sets = allowed_tags(sentence.words, spans_of(sentence.tags), GUIDELINES[CALIBRATING])
    tags = [TAGS[x.bit_length() - 1] if x.bit_count() == 1 else None for x in sets]
    return Sentence(sentence.words, columns={"ner": tags})
