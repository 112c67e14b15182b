"""Which items of a pool are most worth labelling: those that a model is least sure of."""

import os
from collections.abc import Iterator
from itertools import chain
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
_ITEMS_AT_A_TIME = 500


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
        runs = (items[n : n + _ITEMS_AT_A_TIME] for n in range(0, len(items), _ITEMS_AT_A_TIME))
        for number, own in enumerate(chain.from_iterable(_sentences(x, models) for x in runs)):
            for sentence in own:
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


def _sentences(items: list[Any], models: Pipeline) -> list[list[Sentence]]:
    """Those of each item."""
    items = [item_of(x) if isinstance(x, dict) or is_pair(x) else x for x in items]
    items = [x.text if isinstance(x, Document) else x for x in items]
    of_texts = iter(models.sentences_in_each([x for x in items if isinstance(x, str)]))
    return [
        next(of_texts) if isinstance(x, str) else [x if isinstance(x, Sentence) else Sentence(x)]
        for x in items
    ]
