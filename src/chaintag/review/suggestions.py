"""Which items of a pool are most worth labelling: those that a model is least sure of."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from chaintag._support.arrays import Integers, offsets_from
from chaintag.data import Document, Sentence
from chaintag.data.words import word_types
from chaintag.formats.pools import item_of, read_pool
from chaintag.formats.standoff.records import is_pair
from chaintag.inference import DecodingOptions, decode_stream
from chaintag.inference.pipeline import Pipeline
from chaintag.models.training_set import originals_of

# Labelling costs something for each item, as for so many words, and then something for each word.
_WORDS_PER_ITEM = 10


def suggest(models: Pipeline, pool: Any, n: int) -> list[Any]:
    """By entropy over cost, with one item from each originals of near copies."""
    if isinstance(pool, str | os.PathLike):
        pool = read_pool(pool, models.tokenizer.split, models.models[0].layer.tags).items
    items = list(pool)
    return [items[number] for number in ranked(models, items)[:n].tolist()]


def ranked(models: Pipeline, items: list[Any]) -> Integers:
    owners: list[int] = []
    words: list[list[str]] = [[] for _ in items]

    def sentences() -> Iterator[Sentence]:
        for number, item in enumerate(items):
            for sentence in _sentences(item, models):
                owners.append(number)
                words[number] += sentence.words
                yield sentence

    decoded = decode_stream(models.models, sentences(), DecodingOptions())
    parts = [sum(x.chain.entropy() for x in decodings) for _, decodings in decoded]
    lengths = np.array(list(map(len, words)), np.int64)
    if not len(filled := np.flatnonzero(lengths)):
        return filled
    worth = np.bincount(owners, np.concatenate(parts), len(items)) / (lengths + _WORDS_PER_ITEM)
    types = word_types(words)
    originals = originals_of(list(types.values), types.numbers, offsets_from(lengths[filled]))
    order = np.argsort(-worth[filled], kind="stable")
    return filled[order[np.sort(np.unique(originals[order], return_index=True)[1])]]


def _sentences(item: Any, models: Pipeline) -> list[Sentence]:
    item = item_of(item) if isinstance(item, dict) or is_pair(item) else item
    if isinstance(item, str | Document):
        return models.sentences_in(item if isinstance(item, str) else item.text)
    return [item if isinstance(item, Sentence) else Sentence(item)]
