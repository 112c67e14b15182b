"""The interface that every trainer has."""

from abc import ABC, abstractmethod
from typing import NamedTuple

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


class Trainer(ABC):
    """An optimiser with its settings."""

    @abstractmethod
    def fit(self, examples: Examples, progress: Progress = silent) -> Fit:
        """To save their memory, this overwrites the features of `examples`."""
