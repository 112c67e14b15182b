"""Weights, AdaGrad's accumulators and transition scores, as a model file holds them."""

import numpy as np

from chaintag._support.arrays import Array, Floats
from chaintag.chain import Moves
from chaintag.linear import Table
from chaintag.storage.record import Record

_STEPS = 8  # of an accumulator's byte, to each doubling


def as_square(transitions: Floats, start: Floats, stop: Floats) -> Floats:
    square = np.pad(transitions.astype(np.float32), (0, 1))
    square[-1, :-1], square[:-1, -1] = start, stop
    return square


def square_of(moves: Moves) -> Floats:
    return as_square(moves.transitions, moves.start, moves.stop)


def read_table(record: Record, key_type: type, n_tags: int) -> Table:
    keys = record.array("keys", key_type, None)
    counts = record.array("counts", np.uint16, len(keys))
    tags = record.array("tags", np.uint16, int(counts.sum(dtype=np.int64)))
    values = record.finite("values", len(tags))
    if (key_type is np.uint64 and not keys.all()) or tags.max(initial=0) >= n_tags:
        raise ValueError("a weight has no key, or a tag outside the tag set")
    return Table(keys, counts, tags, values)


def accumulators_to_bytes(accumulators: Floats) -> Array:
    return np.asarray(np.rint(_STEPS * np.log2(1 + accumulators)).clip(0, 255), np.uint8)


def accumulators_from_bytes(stored: Array) -> Floats:
    return np.asarray(np.exp2(stored / _STEPS, dtype=np.float32) - 1)
