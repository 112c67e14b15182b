"""A base model's counts and transitions, in the terms of a layer that may have more tags."""

import numpy as np

from chaintag._support.arrays import Floats, Integers
from chaintag.data import Layer
from chaintag.linear import Table
from chaintag.models.base import Model
from chaintag.models.state import Counts


def tag_numbers(old: Layer, new: Layer) -> Integers:
    """Of each old tag among the new, and then of the sentence's edge."""
    numbers = {tag: n for n, tag in enumerate(new.tags)}
    return np.array([*map(numbers.__getitem__, old.tags), len(new.tags)], np.uint16)


def earlier_counts(base: Model | None, layer: Layer) -> Counts | None:
    if base is None or base.state.counts is None:
        return None
    (words, moves), numbers = base.state.counts, tag_numbers(base.layer, layer)
    if words.keys.max(initial=0) >= len(base.lexicon.words) or moves.keys.max(initial=0) >= len(
        numbers
    ):
        raise ValueError("the counts in the model of `base=` do not fit its words or tags")
    moves = Table(numbers[moves.keys].astype(np.int32), *moves[1:])
    return Counts(*(x._replace(tags=numbers[x.tags]) for x in (words, moves)))


def widened(square: Floats, old: Layer, new: Layer) -> Floats:
    """Moves among the old tags, as moves among the new."""
    result, numbers = np.zeros((len(new.tags) + 1,) * 2, np.float32), tag_numbers(old, new)
    result[np.ix_(numbers, numbers)] = square
    return result
