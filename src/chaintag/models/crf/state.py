"""What a CRF keeps for one layer."""

from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Floats, Integers
from chaintag.data import Layer
from chaintag.linear import Start, Table
from chaintag.models.base import Model
from chaintag.models.warm_start import earlier_counts, tag_numbers, widened
from chaintag.storage import Record
from chaintag.storage.record import Fields
from chaintag.storage.weights import read_table

_EVIDENCE_STEPS = 8  # to each doubling
# A file of version 1 has its weights divided by about this temperature, and no evidence.
FIRST_VERSIONS_TEMPERATURE, _USUAL_EVIDENCE = 2.2, 50.0  # the latter is for a weight of 1
_OFTEN = 3.0  # the evidence of a common feature
_NEW_WEIGHT, _NEW_EVIDENCE = 0.35, 0.1  # as shares of its lowest weight, and of its evidence
_MOVE_EVIDENCE = 0.3  # for each time that a move was seen


class CrfState(NamedTuple):
    templates: list[str]
    columns: dict[str, bool]  # as in `Needs`
    classes: Integers  # [words, 2]
    weights: Table
    # How firmly the corpus holds each weight, for training to go on from:
    # _EVIDENCE_STEPS * log2(1 + its squared gradients), in a byte. None from a file of version 1.
    evidence: Array | None

    def fields(self) -> Fields:
        columns = list(map(list, self.columns.items()))
        return self._asdict() | {"columns": columns, "weights": self.weights._asdict()}

    @classmethod
    def from_record(cls, record: Record, n_words: int, n_tags: int) -> "CrfState":
        columns = record.value("columns", list)
        if not all(isinstance(x, list) and list(map(type, x)) == [str, bool] for x in columns):
            raise ValueError("'columns' must hold names, each with whether it may be empty")
        weights = read_table(record.part("weights"), np.uint64, n_tags)
        has_evidence = record.fields.get("evidence") is not None
        return cls(
            record.strings("templates"),
            dict(columns),
            record.array("classes", np.int32, n_words, 2),
            weights,
            record.array("evidence", np.uint8, len(weights.tags)) if has_evidence else None,
        )

    def start(self, base: Model, layer: Layer) -> Start:
        """For training to go on from `base`, whose state this is, with the tags of `layer`."""
        weights = self.weights._replace(tags=tag_numbers(base.layer, layer)[self.weights.tags])
        moves = widened(base.state.moves, base.layer, layer)
        if self.evidence is None:
            weights = weights._replace(
                values=weights.values * np.float32(FIRST_VERSIONS_TEMPERATURE)
            )
            evidence, moves = (
                _USUAL_EVIDENCE * np.abs(weights.values),
                moves * FIRST_VERSIONS_TEMPERATURE,
            )
        else:
            evidence = np.exp2(self.evidence / _EVIDENCE_STEPS, dtype=np.float32) - 1
        seen = widened(np.full_like(base.state.moves, 100), base.layer, layer)
        if (counts := earlier_counts(base, layer)) is not None:
            seen /= 10
            seen[counts.moves.entry_keys(), counts.moves.tags] += counts.moves.values
        start = Start(weights, evidence, moves, _MOVE_EVIDENCE * seen)
        new = [n for n, tag in enumerate(layer.tags) if tag not in {*base.layer.tags}]
        return _with_new_tags(start, new) if new else start


def _with_new_tags(start: Start, new: list[int]) -> Start:
    """The base's corpus never had those tags, so each of its common features speaks against them.

    Otherwise a few examples of a new type would claim every capitalised word.
    """
    keys, counts, tags, values = start.table
    firsts = np.cumsum(counts, dtype=np.int64) - counts
    evidence = np.add.reduceat(start.evidence, firsts)
    lowest = np.minimum.reduceat(values, firsts).clip(max=0)
    common = np.flatnonzero((evidence > _OFTEN) & (lowest < 0))
    owners = np.append(np.repeat(np.arange(len(keys)), counts), common.repeat(len(new)))
    order = np.argsort(owners, kind="stable")
    tags = np.append(tags, np.tile(new, len(common)))
    values = np.append(values, _NEW_WEIGHT * lowest[common].repeat(len(new)))
    evidence = np.append(start.evidence, _NEW_EVIDENCE * evidence[common].repeat(len(new)))
    table = Table.from_entries(keys[owners[order]], tags[order], values[order])
    return start._replace(table=table, evidence=evidence[order])


def in_bytes(evidence: Floats | None) -> Array | None:
    if evidence is None:
        return None
    return np.asarray(np.rint(_EVIDENCE_STEPS * np.log2(1 + evidence)).clip(0, 255), np.uint8)
