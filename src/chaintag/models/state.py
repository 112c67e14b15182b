"""What a model of any kind keeps for its layer, and how that is saved."""

from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Floats
from chaintag._support.limits import check_tag_count
from chaintag.data import Layer
from chaintag.data.edits import Edits
from chaintag.data.spans import SCHEMES
from chaintag.linear import Table
from chaintag.storage import Record
from chaintag.storage.record import Fields
from chaintag.storage.weights import as_square, read_table

_TEMPERATURES = (1e-3, 1e3)


class Counts(NamedTuple):
    """What the corpus held, so that training can go on without it."""

    word_tags: Table  # its keys are numbers in the lexicon
    moves: Table  # from the key to the tag, where the tag after the last is the sentence's edge

    def plus(self, other: "Counts | None") -> "Counts":
        return self if other is None else Counts(*map(_added, self, other))


def _added(*tables: Table) -> Table:
    pairs = np.concatenate([x.entry_keys().astype(np.int64) << 16 | x.tags for x in tables])
    distinct, entries = np.unique(pairs, return_inverse=True)
    totals = np.bincount(entries, np.concatenate([x.values for x in tables])).astype(np.float32)
    return Table.from_entries((distinct >> 16).astype(np.int32), distinct & 0xFFFF, totals)


class LayerState(NamedTuple):
    layer: Layer
    moves: Floats  # as learnt, in a square as `Moves.from_square` takes it
    temperature: float  # every score is divided by it; no weight is stored that way
    counts: Counts | None  # None in a model from a file of version 1
    agreement: float = 0.0  # how far a word's other mentions in its document count

    def fields(self) -> Fields:
        # The scheme says which moves are forbidden, so the file needs no infinities.
        moves = np.nan_to_num(self.moves, neginf=0)
        return {
            "tags": list(self.layer.tags),
            "scheme": self.layer.scheme,
            "blank": self.layer.blank,
            "outside": self.layer.outside,
            "listed": self.layer.edits and self.layer.edits.listed,
            "transitions": moves[:-1, :-1],
            "start": moves[-1, :-1],
            "stop": moves[:-1, -1],
            "temperature": self.temperature,
            "agreement": self.agreement,
            "counts": self.counts and {x: y._asdict() for x, y in self.counts._asdict().items()},
        }

    @classmethod
    def from_record(cls, name: str, record: Record) -> "LayerState":
        tags, scheme = tuple(record.strings("tags")), record.optional("scheme", str)
        blank, outside = record.optional("blank", str), record.optional("outside", str)
        n_tags, layer = len(tags), Layer(name, tags, scheme, blank, outside=outside)
        check_tag_count(n_tags)
        if not tags or len(set(tags)) < n_tags or scheme not in (None, *SCHEMES):
            raise ValueError("its tag set is empty, repeats a tag, or follows no known scheme")
        if (listed := record.optional("listed", dict)) is not None:
            lemmas = {word: Record(listed).value(word, str) for word in listed}
            layer = Layer(name, tags, edits=Edits(tags, lemmas))
        temperature = record.value("temperature", float)
        if not _TEMPERATURES[0] <= temperature <= _TEMPERATURES[1]:
            raise ValueError("its temperature is out of range")
        moves = as_square(
            record.finite("transitions", n_tags, n_tags),
            record.finite("start", n_tags),
            record.finite("stop", n_tags),
        )
        moves[~layer.legal.square()] = -np.inf
        counts = None
        if record.optional("counts", dict) is not None:
            counts = Counts(
                read_table(record.part("counts").part("word_tags"), np.int32, n_tags),
                read_table(record.part("counts").part("moves"), np.int32, n_tags + 1),
            )
        agreement = record.optional("agreement", float) or 0.0
        if not 0 <= agreement <= 100:
            raise ValueError("its agreement is out of range")
        return cls(layer, moves, temperature, counts, agreement)
