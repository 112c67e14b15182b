"""Entities as callers get them, and the tags that mark some spans."""

from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Integers, distinct
from chaintag.data import Layer
from chaintag.data.marks import BEGIN, INSIDE
from chaintag.data.spans import Spans, SpanTags


class Entity(NamedTuple):
    label: str
    start: int
    end: int  # exclusive
    probability: float


class TextEntity(NamedTuple):
    text: str
    label: str
    start: int
    end: int  # exclusive
    probability: float


def tags_for(spans: Spans, layer: Layer, offsets: Integers) -> Integers:
    """The tagging that has just those spans, as nearly as the layer's tags can write it."""
    own = layer.spans
    if not (own.label[:-1] < 0).any():
        raise ValueError("`threshold=` needs a model with a tag for what lies outside the spans")
    # First in IOB2, with the numbers 2 * label and 2 * label + 1, and O last.
    plain = SpanTags([*(f"{x}-{n}" for n in range(len(own.labels)) for x in "BI"), "O"])
    tags = np.full(offsets[-1], len(plain.tagset) - 1)
    for first, last, label in zip(*(part.tolist() for part in spans), strict=True):
        tags[first : last + 1], tags[first] = 2 * label + 1, 2 * label
    scheme = "IOE2" if layer.scheme == "IOE" else layer.scheme or ""
    roles = plain.right_roles(tags, distinct(offsets), scheme)
    numbers = np.empty((len(own.labels) + 1, own.role.max() + 1), np.int64)
    for role in (None, INSIDE, BEGIN):  # a stand-in, for a role that has no tag of its own
        chosen = np.flatnonzero(own.role[:-1] == role) if role else np.arange(len(layer.tags))
        numbers[own.label[chosen]] = chosen[:, None]
    numbers[own.label[:-1], own.role[:-1]] = np.arange(len(layer.tags))
    return np.asarray(numbers[tags // 2, roles])
