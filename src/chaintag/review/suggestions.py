"""Which items of a pool are most worth labelling: those that a model is least sure of."""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from chaintag._support.arrays import offsets_from
from chaintag.data import Document, Sentence
from chaintag.data.adjustments import without_span_warnings
from chaintag.data.words import word_types
from chaintag.evaluation.corpus import FIRST_ITEMS, are_of_spans
from chaintag.formats import items_of
from chaintag.formats.pools import item_of, read_pool
from chaintag.formats.preannotation import Found
from chaintag.formats.standoff.records import is_pair
from chaintag.inference import DecodingOptions, decode_stream
from chaintag.inference.pipeline import Pipeline, entities_in
from chaintag.models.training_set import originals_of
from chaintag.review.exclusion import Done
from chaintag.review.variety import Match, varied

# Labelling costs something for each item, as for so many words, and then something for each word.
_WORDS_PER_ITEM = 10
_ITEMS_AT_A_TIME = 500


def suggest(models: Pipeline, pool: Any, n: int, exclude: Any = ()) -> list[Any]:
    if isinstance(pool, str | os.PathLike):
        read = read_pool(pool, models.tokenizer.split, models.models[0].layer.tags)
        items, models = read.items, for_pool(models, read.pieces)
    else:
        models = for_pool(models, items := list(pool))
    return [items[number] for number in ranked(models, items, exclude)[0][:n]]


def for_pool(models: Pipeline, pool: Sequence[Any]) -> Pipeline:
    """If the pool has spans, an unloaded layer of spans takes the others' place."""
    if models.unloaded is None:
        return models
    given = (
        x for x in pool[:FIRST_ITEMS] if isinstance(x, Sentence | Document | dict) or is_pair(x)
    )
    with suppress(ValueError), without_span_warnings():  # a pool need not be a sound corpus
        items = (x for x in items_of(given) if isinstance(x, Sentence) or x.entities)
        if are_of_spans(items, models):
            return models.with_spans(alone=True)
    return models


def ranked(models: Pipeline, items: list[Any], exclude: Any = ()) -> tuple[list[int], int]:
    """By entropy over cost, one from each group of near copies. Also counts those excluded."""
    done, n_done = Done(exclude, models), 0
    owners: list[int] = []
    words: list[list[str]] = [[] for _ in items]

    def sentences() -> Iterator[Sentence]:
        nonlocal n_done
        runs = (items[n : n + _ITEMS_AT_A_TIME] for n in range(0, len(items), _ITEMS_AT_A_TIME))
        for number, (item, own) in enumerate(chain.from_iterable(_cut(x, models) for x in runs)):
            if any(x.words for x in own) and done.has(item, own):
                n_done += 1
                continue
            for sentence in own:
                owners.append(number)
                words[number] += sentence.words
                yield sentence

    entropies, matches = list[float](), defaultdict[int, list[Match]](list)
    for batch, decodings in decode_stream(models.models, sentences(), DecodingOptions()):
        own = np.sum([x.chain.entropy() for x in decodings], axis=0).clip(0)
        for decoding in (x for x in decodings if x.model.layer.scheme and not own.all()):
            for n, entities in enumerate(decoding.entities()):
                matches[owners[len(entropies) + n]] += [
                    (x.label, " ".join(batch[n].words[x.start : x.end]).casefold())
                    for x in entities
                ]
        entropies += own.tolist()
    if not any(words):
        return [], n_done
    costs = np.array(list(map(len, words))) + _WORDS_PER_ITEM
    worth = (np.bincount(owners, entropies, len(items)) / costs).tolist()
    order = _without_copies(words, worth)
    return [x for x in order if worth[x]] + varied(
        [x for x in order if not worth[x]], matches
    ), n_done


def _without_copies(words: list[list[str]], worth: list[float]) -> list[int]:
    """The best of each group, best first. A hash settles ties, so that the file's order cannot."""
    filled = [n for n, own in enumerate(words) if own]
    types, offsets = word_types(words), offsets_from([len(words[n]) for n in filled])
    originals = originals_of(list(types.values), types.numbers, offsets)
    hashes = [zlib.crc32(" ".join(words[n]).encode(errors="replace")) for n in filled]
    order = np.lexsort((hashes, [-worth[n] for n in filled]))
    firsts = np.sort(np.unique(originals[order], return_index=True)[1])
    return [filled[n] for n in order[firsts].tolist()]


def _cut(
    items: list[Any], models: Pipeline
) -> Iterator[tuple[Document | Sentence, list[Sentence]]]:
    """Each item with its sentences."""
    items = [item_of(x) if isinstance(x, dict) or is_pair(x) else x for x in items]
    items = [x.text if isinstance(x, Document) else x for x in items]
    of_texts = iter(models.sentences_in_each([x for x in items if isinstance(x, str)]))
    for item in items:
        if isinstance(item, str):
            yield Document(item), next(of_texts)
        else:
            sentence = item if isinstance(item, Sentence) else Sentence(item)
            yield sentence, [sentence]


def found_in(models: Pipeline, texts: list[str]) -> Iterator[Found]:
    """What `extract` finds in each, with the tokens that it is made of."""
    for batch in models.first_spans.extractor(DecodingOptions()).stream(texts, None, False):
        for text, own in zip(*batch, strict=True):
            yield Found(text, own.offsets().tolist(), entities_in(text, own))
