"""The tags that mark some spans."""

import numpy as np

from chaintag._support.arrays import Integers, distinct
from chaintag.data.layer import Layer
from chaintag.data.marks import BEGIN, INSIDE
from chaintag.data.pieces import words_in
from chaintag.data.spans import Spans, SpanTags


def tags_for(spans: Spans, layer: Layer, offsets: Integers) -> Integers:
    """The tagging that has just those spans, as nearly as the layer's tags can write it.

    If it has no tag for what lies outside them, those words get any.
    """
    own = layer.spans
    # First in IOB2, with the numbers 2 * label and 2 * label + 1, and O last.
    plain = SpanTags([*(f"{x}-{n}" for n in range(len(own.labels)) for x in "BI"), "O"])
    tags = np.full(offsets[-1], len(plain.tagset) - 1)
    words = words_in(np.column_stack([spans.first, spans.last + 1]))
    tags[words] = 2 * spans.label.repeat(spans.last + 1 - spans.first) + 1
    tags[spans.first] = 2 * spans.label
    scheme = "IOE2" if layer.scheme == "IOE" else layer.scheme or ""
    roles = plain.right_roles(tags, distinct(offsets), scheme)
    numbers = np.zeros((len(own.labels) + 1, own.role.max() + 1), np.int64)
    for role in (None, INSIDE, BEGIN):  # a stand-in, for a role that has no tag of its own
        chosen = np.flatnonzero(own.role[:-1] == role) if role else np.arange(len(layer.tags))
        numbers[own.label[chosen]] = chosen[:, None]
    numbers[own.label[:-1], own.role[:-1]] = np.arange(len(layer.tags))
    return np.asarray(numbers[tags // 2, roles])
