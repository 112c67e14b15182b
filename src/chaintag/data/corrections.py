"""A tagger's annotations of a text, with the entities that the user has put in their place."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from chaintag._support.arrays import Integers
from chaintag.data.annotations import Annotations
from chaintag.data.layer import Layer
from chaintag.data.schemes import repaired
from chaintag.data.segmentation import Segmentation
from chaintag.data.token_columns import TokenColumns
from chaintag.data.words import words_in

_NEW_LAYER = Layer("ner", (), "IOB2")


def corrected(
    text: str, columns: TokenColumns, entities: Sequence[tuple[int, int, str]]
) -> TokenColumns:
    """`entities` are flat and in order. Each comes to start and end with tokens of one sentence."""
    edges = np.array([entity[:2] for entity in entities], np.int64).reshape(-1, 2)
    tokens, origins = columns.segmentation().cut_at(edges.ravel())
    firsts = np.searchsorted(tokens.spans[:, 1], edges[:, 0], side="right")
    ends = np.searchsorted(tokens.spans[:, 0], edges[:, 1])
    tags, is_inside = ["O"] * len(origins), np.zeros(len(origins) + 1, bool)
    for first, end, (_, _, label) in zip(firsts.tolist(), ends.tolist(), entities, strict=True):
        tags[first:end] = [f"{'I' if n > first else 'B'}-{label}" for n in range(first, end)]
        is_inside[first + 1 : end] = True
    offsets = tokens.offsets[~is_inside[tokens.offsets]]

    layers = list(columns.layers)
    old = ([*chain(*columns.values(n))] for n in range(len(layers)))
    values = [[own[n] for n in origins.tolist()] for own in old]
    if not any(layer.scheme for layer in layers):
        layers, values = [*layers, _NEW_LAYER], [*values, tags]
    n = next(n for n, layer in enumerate(layers) if layer.scheme)
    values[n] = _in_scheme(tags, offsets, layers[n])
    tokens = Segmentation(tokens.spans, offsets, tokens.is_later, tokens.forms)
    confidences = columns.confidences()[origins] if n else np.ones(len(origins), np.float32)
    return Annotations.alone(tokens, layers, words_in(text, tokens).tolist(), values, confidences)


def _in_scheme(tags: list[str], offsets: Integers, layer: Layer) -> list[str]:
    """From IOB2, in the layer's own spelling."""
    if layer.scheme == "IO":
        return [tag[2:] or "O" for tag in tags]
    names = sorted(set(tags))
    numbers: Integers = np.array(list(map(names.index, tags)), np.int32)
    names, numbers = repaired(names, numbers, offsets, layer.scheme or "")
    return [layer.respelt(names[n]) for n in numbers.tolist()]
