"""The interface that every trainer has."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Floats
from chaintag._support.progress import Progress, silent
from chaintag.chain import Moves
from chaintag.linear.examples import Examples
from chaintag.linear.table import Table


class Fit(NamedTuple):
    table: Table  # its keys are the numbers of features
    moves: Moves
    temperature: float = 1.0  # what all scores are to be divided by
    # For each of the table's values, its sum of squared gradients, if the trainer keeps those.
    evidence: Floats | None = None
    stopped: str = ""  # why, if the trainer decides that

    def largest(self, most: int) -> "Fit":
        """With at most so many weights, which are the largest."""
        if len(self.table.values) <= most:
            return self
        sizes = np.abs(self.table.values, dtype=np.float32)
        kept = sizes > np.partition(sizes, -most - 1)[-most - 1]
        entries = (x[kept] for x in (self.table.entry_keys(), self.table.tags, self.table.values))
        evidence = None if self.evidence is None else self.evidence[kept]
        return self._replace(table=Table.from_entries(*entries), evidence=evidence)


class Trainer(ABC):
    """An optimiser with its settings."""

    @abstractmethod
    def fit(self, examples: Examples, progress: Progress = silent) -> Fit:
        """To save their memory, this overwrites the features of `examples`."""
