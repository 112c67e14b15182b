"""A CRF over named features, as a CRFsuite file holds one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from chaintag._support.arrays import Integers, offsets_from
from chaintag.chain import Chain, Moves
from chaintag.features.items import Encoder, Names
from chaintag.linear import Fit, Table
from chaintag.linear.weights import Weights

_ITEMS_AT_A_TIME = 4096


@dataclass(frozen=True)
class Model:
    labels: tuple[Any, ...]
    attributes: list[str]
    states: Table  # its nth key is the nth attribute
    moves: Moves

    @classmethod
    def of(cls, labels: Sequence[Any], names: Sequence[str], fit: Fit) -> "Model":
        """With only the attributes that have a weight."""
        keys = fit.table.keys
        attributes = list(map(names.__getitem__, keys.tolist()))
        table = fit.table._replace(keys=np.arange(len(keys)))
        return cls(tuple(labels), attributes, table, fit.moves)

    @cached_property
    def _names(self) -> Names:
        return Names(self.attributes)

    @cached_property
    def _weights(self) -> Weights:
        return self.states.laid_out(self.moves)

    def chain_of_one(self, xseq: Any) -> Chain:
        encoder = Encoder(self._names, False)
        offsets = np.array((0, encoder.add(xseq)), np.int64)
        return Chain.from_moves(encoder.scores(self._weights), self.moves, offsets)

    def chain(self, X: Iterable[Any], threads: int | None) -> Chain:
        encoder, lengths, parts, n_waiting = Encoder(self._names, False), [], [], 0
        for number, xseq in enumerate(X):
            lengths.append(encoder.add(xseq, f"X[{number}]"))
            if (n_waiting := n_waiting + lengths[-1]) >= _ITEMS_AT_A_TIME:
                parts.append(encoder.scores(self._weights))
                n_waiting = 0
        emissions = np.concatenate([*parts, encoder.scores(self._weights)])
        return Chain.from_moves(emissions, self.moves, offsets_from(lengths), threads=threads)

    def state_features(self) -> dict[tuple[str, Any], float]:
        table = self.states
        return self._named(self.attributes, table.entry_keys(), table.tags, table.values)

    def transitions(self) -> dict[tuple[Any, Any], float]:
        pairs = np.nonzero(self.moves.transitions)
        return self._named(self.labels, pairs[0], pairs[1], self.moves.transitions[pairs])

    def _named(
        self, names: Sequence[Any], rows: Integers, tags: Integers, values: Any
    ) -> dict[Any, float]:
        cells = zip(rows.tolist(), tags.tolist(), values.tolist(), strict=True)
        return {(names[row], self.labels[tag]): value for row, tag, value in cells}
