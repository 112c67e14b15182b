"""A fitted model: its weights, by the names of features and labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from chaintag.arrays import Floats
from chaintag.chain import Moves
from chaintag.sklearn.objective import Support


@dataclass(frozen=True)
class Fitted:
    classes: tuple[Any, ...]
    columns: dict[str, int]  # of the attributes that have a weight
    states: sparse.csr_array  # [attributes, classes]
    moves: Moves

    @classmethod
    def of(
        cls, classes: list[Any], names: list[str], support: Support, weights: Floats
    ) -> "Fitted":
        n_states, n_tags = len(support.tags), len(classes)
        kept = np.flatnonzero(weights[:n_states])
        used, rows = np.unique(support.attributes[kept], return_inverse=True)
        states = sparse.csr_array((weights[kept], (rows, support.tags[kept])), (len(used), n_tags))
        transitions = np.zeros((n_tags, n_tags))
        transitions[support.transitions] = weights[n_states:]
        columns = {names[attribute]: n for n, attribute in enumerate(used.tolist())}
        return cls(tuple(classes), columns, states, Moves(n_tags, transitions, dtype=np.float64))

    def weights_on(self, classes: list[Any], names: list[str], support: Support) -> Floats:
        """These weights in another model's order, with 0 for those that are new."""
        states = self.states.copy()
        states.resize((len(self.columns) + 1, len(self.classes) + 1))
        old_class = {name: n for n, name in enumerate(self.classes)}
        tags = np.array([old_class.get(name, -1) for name in classes])
        rows = np.array([self.columns.get(name, -1) for name in names], np.int64)
        known = states[rows[support.attributes], tags[support.tags]] if len(support.tags) else []
        transitions = np.pad(self.moves.transitions, (0, 1))[np.ix_(tags, tags)]
        return np.concatenate([known, transitions[support.transitions]])
