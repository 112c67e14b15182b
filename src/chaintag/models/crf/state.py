"""What a CRF keeps for one layer."""

from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag.data import Layer
from chaintag.linear import DenseWeights, Start, Table
from chaintag.models.base import Model
from chaintag.storage import Fields, Record
from chaintag.storage.weights import accumulators_from_bytes, read_table

_OFTEN = 3.0  # the accumulators of a common feature, in all
_NEW_WEIGHT, _NEW_ACCUMULATOR = 0.35, 0.1  # as shares of its lowest weight, and of that sum
_PER_MOVE = 0.3  # what a transition's accumulator gains each time that it was seen


class CrfState(NamedTuple):
    templates: list[str]
    columns: dict[str, bool]  # as in `Needs`
    classes: Integers  # [words, 2]
    weights: Table
    accumulators: Array  # AdaGrad's, for fine-tuning: a byte for each weight
    dense: DenseWeights | None  # for the encoder's vectors

    def fields(self) -> Fields:
        own = {"columns": list(map(list, self.columns.items())), "weights": self.weights._asdict()}
        fields = self._asdict() | own | {"dense": self.dense and self.dense._asdict()}
        fields["evidence"] = fields.pop("accumulators")
        return fields

    @classmethod
    def from_record(cls, record: Record, n_words: int, n_tags: int) -> "CrfState":
        columns = record.value("columns", list)
        if not all(isinstance(x, list) and list(map(type, x)) == [str, bool] for x in columns):
            raise ValueError("'columns' must hold names, each with whether it may be empty")
        weights = read_table(record.part("weights"), np.uint64, n_tags)
        return cls(
            record.strings("templates"),
            dict(columns),
            record.array("classes", np.int32, n_words, 2),
            weights,
            record.array("evidence", np.uint8, len(weights.tags)),
            record.parsed("dense", lambda x: _dense_weights(x, n_tags)),
        )

    def start(self, base: Model, layer: Layer) -> Start:
        """To fine-tune `base`, whose state this is, with the tags of `layer`."""
        weights = self.weights._replace(tags=base.layer.numbers_in(layer)[self.weights.tags])
        state, counts = base.state, base.counts_for(layer).moves
        seen = state.widened(np.full_like(state.moves, 10), layer)
        seen[counts.entry_keys(), counts.tags] += counts.values
        accumulators = accumulators_from_bytes(self.accumulators)
        start = Start(weights, accumulators, state.widened(state.moves, layer), _PER_MOVE * seen)
        if self.dense is not None:
            widened = np.zeros((2, len(self.dense.values), len(layer.tags)), np.float32)
            widened[..., base.layer.numbers_in(layer)[:-1]] = self.dense
            start = start._replace(dense=DenseWeights(*widened))
        new = [n for n, tag in enumerate(layer.tags) if tag not in {*base.layer.tags}]
        return _with_new_tags(start, new) if new else start


def _dense_weights(record: Record, n_tags: int) -> DenseWeights:
    values = record.finite("values", None, n_tags)
    return DenseWeights(values, np.abs(record.finite("accumulators", *values.shape)))


def _with_new_tags(start: Start, new: list[int]) -> Start:
    """The base's corpus never had those tags, so each of its common features speaks against them.

    Otherwise a few examples of a new type would claim every capitalised word.
    """
    keys, counts, tags, values = start.table
    firsts = np.cumsum(counts, dtype=np.int64) - counts
    totals = np.add.reduceat(start.accumulators, firsts)
    lowest = np.minimum.reduceat(values, firsts).clip(max=0)
    common = np.flatnonzero((totals > _OFTEN) & (lowest < 0))
    owners = np.append(np.repeat(np.arange(len(keys)), counts), common.repeat(len(new)))
    order = np.argsort(owners, kind="stable")
    tags = np.append(tags, np.tile(new, len(common)))
    values = np.append(values, _NEW_WEIGHT * lowest[common].repeat(len(new)))
    accumulators = np.append(start.accumulators, _NEW_ACCUMULATOR * totals[common].repeat(len(new)))
    table = Table.from_entries(keys[owners[order]], tags[order], values[order])
    return start._replace(table=table, accumulators=accumulators[order])
