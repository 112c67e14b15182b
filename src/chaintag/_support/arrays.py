"""Array types, and the offsets that mark sentences laid end to end."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Booleans: TypeAlias = NDArray[np.bool_]


def read_only(array: Array) -> Array:
    """A view of its own, so that reshaping it in place leaves the array as it is."""
    view = array.view()
    view.flags.writeable = False
    return view


def offsets_from(lengths: Sequence[int] | Integers) -> Integers:
    """[0, end of the first sentence, end of the second, ...]"""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def distinct(values: Sequence[int] | Integers) -> Integers:
    """In order. `np.unique` imports `numpy.ma`, which would slow every command's start."""
    ordered = np.sort(values)
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])


def edges(offsets: Integers) -> tuple[Integers, Integers]:
    """The first and the last word of each sentence that has words."""
    first, end = offsets[:-1], offsets[1:]
    has_words = first < end
    return first[has_words], end[has_words] - 1


def split_evenly(offsets: Integers, n_parts: int) -> list[slice]:
    """At most `n_parts` runs of whole sentences, with about the same number of words."""
    n_sentences = len(offsets) - 1
    if n_parts <= 1 or n_sentences <= 1:
        return [slice(0, n_sentences)]
    cuts = np.searchsorted(offsets, np.arange(1, n_parts) * (int(offsets[-1]) / n_parts))
    bounds = sorted({0, *cuts.tolist(), n_sentences})
    return list(map(slice, bounds, bounds[1:]))


def offsets_within(offsets: Integers, low: int, high: int) -> Integers:
    """Those of the runs as cut to the items from `low` to `high`."""
    inner = offsets[slice(*np.searchsorted(offsets, [low + 1, high]))]
    return np.asarray(np.concatenate([[low], inner, [high]]) - low, np.int64)
