"""A fitted model, as it is pickled."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from chaintag._support.arrays import offsets_from
from chaintag.chain import Moves
from chaintag.crfsuite import Tagger, modelfile
from chaintag.crfsuite.model import Model
from chaintag.linear import Table


@dataclass(frozen=True)
class Fitted:
    """Users keep their models as pickles of this, so its name and its fields must stay."""

    classes: tuple[Any, ...]
    columns: dict[str, int]  # of the attributes that have a weight, in order
    states: sparse.csr_array  # [attributes, classes]
    moves: Moves

    @classmethod
    def of(cls, model: Model) -> "Fitted":
        _, counts, tags, values = model.states
        shape = len(model.attributes), len(model.labels)
        states = sparse.csr_array((values, tags, offsets_from(counts)), shape)
        columns = {name: n for n, name in enumerate(model.attributes)}
        return cls(model.labels, columns, states, model.moves)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def model(self) -> Model:
        states = self.states
        counts, tags = (x.astype(np.uint16) for x in (np.diff(states.indptr), states.indices))
        table = Table(np.arange(len(counts)), counts, tags, states.data)
        return Model(self.classes, list(self.columns), table, self.moves)

    @cached_property
    def tagger(self) -> Tagger:
        return Tagger.of(self.model)

    @cached_property
    def size(self) -> int:
        return len(modelfile.write(self.model))

    @cached_property
    def state_features(self) -> dict[tuple[str, Any], float]:
        return self.model.state_features()

    @cached_property
    def transitions(self) -> dict[tuple[Any, Any], float]:
        return self.model.transitions()
