"""A sparse table from feature keys to a value for some tags, as a model file holds it."""

from typing import NamedTuple

import numpy as np

from chaintag.arrays import Array, Floats, Integers
from chaintag.chain import Moves
from chaintag.features._lookup import Lookup
from chaintag.modelfile import Record


class Weights(NamedTuple):
    keys: Array  # uint64, never 0
    counts: Array  # uint16: how many of the entries below belong to each key
    tags: Array  # uint16
    values: Floats

    @classmethod
    def from_entries(cls, keys: Array, rows: Integers, tags: Integers, values: Floats) -> "Weights":
        """Entry n belongs to keys[rows[n]], and `rows` ascends."""
        used, counts = np.unique(rows, return_counts=True)
        return cls(keys[used], counts.astype(np.uint16), tags.astype(np.uint16), values)

    @classmethod
    def from_record(cls, record: Record, n_tags: int) -> "Weights":
        keys = record.array("keys", np.uint64, None)
        counts = record.array("counts", np.uint16, len(keys))
        tags = record.array("tags", np.uint16, int(counts.sum(dtype=np.int64)))
        values = record.finite("values", len(tags))
        if not keys.all() or (tags >= n_tags).any():
            raise ValueError("a weight has no key, or a tag outside the tag set")
        return cls(keys, counts, tags, values)

    def lookup(self, moves: Moves) -> Lookup:
        return Lookup(self, moves.kernels)
