"""Weights as they are kept and passed around: a sparse table."""

from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Floats, Integers
from chaintag.chain import Moves
from chaintag.linear.weights import Weights

DENSE_SHARE = 12  # a vector add serves this many tags in the time of one scattered add
_N_HALVES = 2**16


class Table(NamedTuple):
    """Each key in turn has some of the entries, and an entry is a tag with its value."""

    keys: Array
    counts: Array  # uint16: how many entries each key has
    tags: Array  # uint16
    values: Floats

    @classmethod
    def from_entries(cls, keys: Array, tags: Integers, values: Floats) -> "Table":
        """The entries of a key must lie together."""
        firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
        counts = np.diff(firsts, append=len(keys)).astype(np.uint16)
        return cls(keys[firsts], counts, tags.astype(np.uint16), values)

    @classmethod
    def empty(cls) -> "Table":
        return cls.from_entries(np.zeros(0, np.int32), np.zeros(0, int), np.zeros(0, np.float32))

    def entry_keys(self) -> Array:
        return np.repeat(self.keys, self.counts)

    def renamed(self, names: Array) -> "Table":
        """With names[key] for each key."""
        return self._replace(keys=names[self.keys])

    def laid_out(self, moves: Moves, temperature: float = 1.0) -> Weights:
        """For scoring, in the float width of `moves`. Feature n is the nth key."""
        dense = np.flatnonzero(self.counts >= moves.n_tags / DENSE_SHARE)
        weights = Weights(self.counts, self.tags, dense, moves.n_tags, moves.dtype)
        values, codes = self.values, None
        if values.dtype == np.float16 and len(values) > _N_HALVES and moves.dtype == np.float32:
            # NumPy is slow to widen them, so it does that once for each possible value.
            values, codes = (
                np.arange(_N_HALVES, dtype=np.uint16).view(np.float16),
                values.view(np.uint16),
            )
        with np.errstate(invalid="ignore"):
            values = np.divide(values, temperature, dtype=moves.dtype)
        if values.dtype == np.float32:
            weights.fill(self.counts, self.tags, values, codes)
        else:
            weights.values[weights.cells_of(self.counts, self.tags)] = values
        return weights
