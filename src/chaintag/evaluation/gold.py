"""Gold spans in a model's own terms, so that another scheme or spelling costs it nothing."""

from collections.abc import Iterable
from itertools import chain, pairwise

import numpy as np

from chaintag._support.arrays import Integers, offsets_from
from chaintag.data import Layer
from chaintag.data.schemes import READINGS, repaired
from chaintag.data.source import Values
from chaintag.data.spans import SpanTags


def in_terms_of(layer: Layer, gold: list[Values]) -> list[Values]:
    """Tags that merely break the layer's own scheme here and there stay as they are."""
    if layer.scheme is None or not any(gold):
        return gold
    flat = list(chain.from_iterable(gold))
    names = [tag for tag in dict.fromkeys(flat) if tag is not None]
    numbers: dict[str | None, int] = {None: -1} | {tag: n for n, tag in enumerate(names)}
    tags: Integers = np.fromiter(map(numbers.__getitem__, flat), np.int32, len(flat))
    offsets = offsets_from(list(map(len, gold)))
    edges = np.unique(offsets)  # without the empty sentences
    if _follow_another(SpanTags(names), tags, edges, layer.scheme):
        names, tags = repaired(names, tags, edges, layer.scheme)
    elif list(map(layer.respelt, names)) == names:
        return gold
    flat = np.array([*map(layer.respelt, names), None], object)[tags].tolist()
    return [flat[first:end] for first, end in pairwise(offsets.tolist())]


def _follow_another(spans: SpanTags, tags: Integers, offsets: Integers, scheme: str) -> bool:
    def fewest_misfits(readings: Iterable[str]) -> int:
        return min(int(spans.misfits(tags, offsets, x).sum()) for x in readings)

    own = fewest_misfits(("IOE1", "IOE2") if scheme == "IOE" else [scheme])
    return own > 0 and own > 2 * fewest_misfits(READINGS)
