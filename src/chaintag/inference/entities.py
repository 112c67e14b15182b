"""Entities as callers get them."""

from typing import NamedTuple

from chaintag._support.arrays import Integers
from chaintag.data.annotations import LabelledSpans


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


def by_sentence(found: LabelledSpans, offsets: Integers) -> list[list[Entity]]:
    """Each sentence's, by the numbers of their words in it."""
    spans, probabilities, labels = found
    assert probabilities is not None
    result: list[list[Entity]] = [[] for _ in range(len(offsets) - 1)]
    owners = offsets.searchsorted(spans.first, "right") - 1
    places = owners, spans.first - offsets[owners], spans.last + 1 - offsets[owners]
    columns = (x.tolist() for x in (*places, spans.label, probabilities))
    for owner, first, end, label, probability in zip(*columns, strict=True):
        result[owner].append(Entity(labels[label], first, end, probability))
    return result
