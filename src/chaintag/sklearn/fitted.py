"""A fitted model: its weights, by the names of features and labels."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from chaintag._support.arrays import Floats, offsets_from
from chaintag.chain import Moves
from chaintag.linear import Features, Fit, Table
from chaintag.linear.placed import PlacedFeatures
from chaintag.linear.weights import Weights


@dataclass(frozen=True)
class Fitted:
    """Users keep their models as pickles of this, so its name and its fields must stay."""

    classes: tuple[Any, ...]
    columns: dict[str, int]  # of the attributes that have a weight
    states: sparse.csr_array  # [attributes, classes]
    moves: Moves

    @classmethod
    def of(cls, classes: list[Any], names: list[str], fit: Fit) -> "Fitted":
        used, counts, tags, values = fit.table
        states = sparse.csr_array((values, tags, offsets_from(counts)), (len(used), len(classes)))
        columns = {names[feature]: n for n, feature in enumerate(used.tolist())}
        return cls(tuple(classes), columns, states, fit.moves)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def emissions(self, features: Features) -> Floats:
        return PlacedFeatures(features, self._weights).scores(0, len(features.starts) - 1)

    @cached_property
    def _weights(self) -> Weights:
        states = self.states
        counts, tags = (x.astype(np.uint16) for x in (np.diff(states.indptr), states.indices))
        return Table(np.arange(len(counts)), counts, tags, states.data).laid_out(self.moves)

    def renumbered(self, classes: list[Any], columns: dict[str, int]) -> Fit:
        """In another model's numbers, without the features and labels that it lacks."""
        new_class = {name: n for n, name in enumerate(classes)}
        tags = np.array([new_class.get(name, -1) for name in self.classes])
        rows = np.array([columns.get(name, -1) for name in self.columns], np.int64)
        entries = self.states.tocoo()
        kept = (rows[entries.row] >= 0) & (tags[entries.col] >= 0)
        table = Table.from_entries(
            rows[entries.row[kept]], tags[entries.col[kept]], entries.data[kept]
        )
        transitions = np.zeros((len(classes) + 1,) * 2)  # the last row and column take the rest
        transitions[np.ix_(tags, tags)] = self.moves.transitions
        return Fit(table, Moves(len(classes), transitions[:-1, :-1], dtype=np.float64))
