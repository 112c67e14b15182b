"""Cuts a model down, in the form that its file has."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np

from chaintag import Tagger, storage
from chaintag.features.word_types import class_keys
from chaintag.inference.pipeline import Pipeline
from chaintag.linear import Table
from chaintag.storage import Contents

from .privacy import NOT_LISTED


def contents_of(tagger: Tagger) -> Contents:
    return storage.read(io.BytesIO(tagger.to_bytes()))


def tagger_of(contents: Contents) -> Tagger:
    return Tagger(Pipeline.from_contents(contents))


def keep_weights(contents: Contents, most: Mapping[str, int]) -> None:
    """Keeps the features whose weights are large and often of use, as each costs its key too."""
    for name, n_kept in most.items():
        model = contents.layers[name]["model"]
        table = Table(**model["weights"])
        accumulators = model["evidence"]  # AdaGrad's, under their name in the file
        worth = np.abs(table.values, dtype=np.float32) * np.sqrt(accumulators + 1.0)
        best = np.maximum.reduceat(worth, np.cumsum(table.counts, dtype=np.int64) - table.counts)
        worth = np.minimum(worth, best.repeat(table.counts) / 2)
        kept = worth > np.sort(worth)[-min(n_kept, len(worth))]
        entries = (x[kept] for x in (table.entry_keys(), table.tags, table.values))
        model.update(weights=Table.from_entries(*entries)._asdict(), evidence=accumulators[kept])


def keep_clusters(contents: Contents, words: list[str]) -> None:
    """Only those of these words, in any case."""
    for part in contents.shared["groups"]:
        kept = np.isin(part["keys"], class_keys(words))
        part.update(keys=part["keys"][kept], values=part["values"][kept])


def keep_words(contents: Contents, words: list[str]) -> None:
    """Makes those the vocabulary. One that the model did not have gets no class and no counts."""
    numbers = {word: n for n, word in enumerate(words)}
    places = np.array([numbers.get(word, -1) for word in contents.shared["words"]], np.int32)
    contents.shared["words"] = words
    for layer in (x for x in contents.layers.values() if "classes" in x["model"]):
        classes = np.zeros((len(words) + 1, 2), np.int32)
        classes[places] = layer["model"]["classes"]
        layer["model"]["classes"] = classes[:-1]
        pairs = Table(**layer["counts"]["word_tags"])
        keys = places[pairs.entry_keys()]
        kept = np.argsort(keys, kind="stable")[(keys < 0).sum() :]
        table = Table.from_entries(keys[kept], pairs.tags[kept], pairs.values[kept])
        layer["counts"]["word_tags"] = table._asdict()


def listed(words: list[str]) -> list[str]:
    """Even the made-up addresses and numbers stay out of the lists: they could be somebody's."""
    return [word for word in words if not NOT_LISTED.search(word)]


def unlist_lemmas(layer: dict[str, Any]) -> None:
    for table in (layer["listed"], layer["model"]["dictionary"]):
        for key, value in list(table.items()):
            if any(map(NOT_LISTED.search, [key, *([value] if isinstance(value, str) else value)])):
                del table[key]
