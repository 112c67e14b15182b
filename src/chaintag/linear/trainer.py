"""The interface that every trainer has, with the weights that it starts from and ends with."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Booleans, Floats
from chaintag._support.progress import Progress, silent
from chaintag.chain import Moves
from chaintag.linear.examples import Examples
from chaintag.linear.table import Table

_USUAL_ACCUMULATOR = 5.0


class DenseWeights(NamedTuple):
    """Those of the dense features, with AdaGrad's accumulators. Both are [width, K]."""

    values: Floats
    accumulators: Floats


class Start(NamedTuple):
    """The weights to fine-tune."""

    table: Table
    accumulators: Floats  # AdaGrad's: for each value, its sum of squared gradients so far
    moves: Floats  # a square, as `Moves.from_square` takes it
    move_accumulators: Floats
    dense: DenseWeights | None = None

    @classmethod
    def from_weights(cls, table: Table, moves: Floats) -> "Start":
        """For a model that kept no more: each accumulator is taken to be of the usual size."""
        accumulators = np.full(len(table.tags), _USUAL_ACCUMULATOR)
        return cls(table, accumulators, moves, np.full_like(moves, 100 * _USUAL_ACCUMULATOR))

    def part(self, kept: Booleans) -> "Start":
        """With only some of the table's keys."""
        (keys, counts, tags, values), entries = self.table, np.repeat(kept, self.table.counts)
        table = Table(keys[kept], counts[kept], tags[entries], values[entries])
        return self._replace(table=table, accumulators=self.accumulators[entries])

    def among(self, names: Array) -> tuple["Start", "Start"]:
        """The part whose keys are among `names`, with their numbers there as keys, and the rest."""
        order = np.argsort(names)
        numbers = order[np.searchsorted(names[order], self.table.keys).clip(0, len(names) - 1)]
        is_used = names[numbers] == self.table.keys
        used = self.part(is_used)
        return used._replace(table=used.table._replace(keys=numbers[is_used])), self.part(~is_used)


class Fit(NamedTuple):
    table: Table  # its keys are the numbers of features
    moves: Moves
    temperature: float = 1.0  # what all scores are to be divided by
    accumulators: Floats | None = None  # as in `Start`, if the trainer keeps those
    stopped: str = ""  # why, if the trainer decides that
    dense: DenseWeights | None = None

    def largest(self, most: int) -> "Fit":
        """With at most so many weights, which are the largest."""
        if len(self.table.values) <= most:
            return self
        sizes = np.abs(self.table.values, dtype=np.float32)
        kept = sizes > np.partition(sizes, -most - 1)[-most - 1]
        entries = (x[kept] for x in (self.table.entry_keys(), self.table.tags, self.table.values))
        accumulators = None if self.accumulators is None else self.accumulators[kept]
        return self._replace(table=Table.from_entries(*entries), accumulators=accumulators)


class Trainer(ABC):
    """An optimiser with its settings."""

    @abstractmethod
    def fit(self, examples: Examples, progress: Progress = silent) -> Fit:
        """To save their memory, this overwrites the features of `examples`."""
