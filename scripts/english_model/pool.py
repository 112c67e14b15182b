"""All the corpora and text as one pool, with a head for each corpus and one that they share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from chaintag import Sentence, read_corpus
from chaintag._support.arrays import Array, Integers
from chaintag.training.pretrain.heads import Head
from chaintag.training.pretrain.pool import Corpus, Pool

from .corpora import CORPORA, MADE_UP, TEXTS, English
from .guidelines import GUIDELINES
from .privacy import without_contact_details
from .scheme import TAGS, allowed_tags, spans_of

LAYERS = ("ner", "upos", "xpos", "feats")  # of the first heads; the treebank is the first corpus


def english_pool(english: English) -> tuple[Pool, dict[str, list[str]]]:
    """Also gives the tags of each of LAYERS."""
    tagged = {"ewt": list(read_corpus(english.treebank))}
    tagged |= {name: english.corpus(name) for name in (*CORPORA, MADE_UP)}
    sets = {name: _sets(name, sentences) for name, sentences in tagged.items()}
    distinct = np.unique(np.concatenate(list(sets.values())))
    shared = Head((distinct[:, None] >> np.arange(len(TAGS))) % 2 == 1)
    corpora, tagsets = [], {"ner": list(TAGS)}
    for name, sentences in tagged.items():
        labels = {shared: distinct.searchsorted(sets[name])}
        for layer in LAYERS[1:] if name == "ewt" else () if name == MADE_UP else [None]:
            tags, numbers = _numbered(x.column(layer) if layer else x.tags for x in sentences)
            labels[Head.of(len(tags))] = numbers
            tagsets |= {layer: tags} if layer else {}
        corpora.append(Corpus([x.words for x in sentences], labels))
    pool = Pool.of(corpora, chain.from_iterable(map(english.untagged, (*TEXTS, MADE_UP))))
    return replace(pool, vocabulary=list(map(without_contact_details, pool.vocabulary))), tagsets


def _sets(name: str, sentences: Sequence[Sentence]) -> Array:
    if name == "ewt":
        found = (allowed_tags(_by_tags(x), [], GUIDELINES[name]) for x in sentences)
    else:
        found = (allowed_tags(x.words, spans_of(x.tags), GUIDELINES[name]) for x in sentences)
    return np.fromiter(chain.from_iterable(found), np.int64)


def _by_tags(sentence: Sentence) -> list[str]:
    """With a capital on each proper noun, and none for opening the sentence."""
    is_proper = [(x or "").startswith("NNP") for x in sentence.column("xpos")]
    words = [x.title() if y else x for x, y in zip(sentence.words, is_proper, strict=True)]
    return words if any(is_proper[:2]) else [words[0].lower(), *words[1:]]


def _numbered(columns: Iterable[Sequence[str | None]]) -> tuple[list[str], Integers]:
    values = [x or "_" for column in columns for x in column]
    numbers = {tag: n for n, tag in enumerate(sorted({*values}))}
    return list(numbers), np.array([numbers[x] for x in values])
