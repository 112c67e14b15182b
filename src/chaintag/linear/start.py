"""Weights that training goes on from."""

from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Booleans, Floats
from chaintag.linear.table import Table

_USUAL_EVIDENCE = 5.0


class Start(NamedTuple):
    table: Table
    evidence: Floats  # for each value, its sum of squared gradients so far
    moves: Floats  # a square, as `Moves.from_square` takes it
    move_evidence: Floats

    @classmethod
    def without_evidence(cls, table: Table, moves: Floats) -> "Start":
        """For a model that kept none: each weight is taken to have the usual amount."""
        evidence = np.full(len(table.tags), _USUAL_EVIDENCE)
        return cls(table, evidence, moves, np.full_like(moves, 100 * _USUAL_EVIDENCE))

    def part(self, kept: Booleans) -> "Start":
        """With only some of the table's keys."""
        (keys, counts, tags, values), entries = self.table, np.repeat(kept, self.table.counts)
        table = Table(keys[kept], counts[kept], tags[entries], values[entries])
        return self._replace(table=table, evidence=self.evidence[entries])

    def among(self, names: Array) -> tuple["Start", "Start"]:
        """The part whose keys are among `names`, with their numbers there as keys, and the rest."""
        order = np.argsort(names)
        numbers = order[np.searchsorted(names[order], self.table.keys).clip(0, len(names) - 1)]
        is_used = names[numbers] == self.table.keys
        used = self.part(is_used)
        return used._replace(table=used.table._replace(keys=numbers[is_used])), self.part(~is_used)
