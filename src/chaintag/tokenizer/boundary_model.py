"""A chain that says what follows each letter or pre-token of a text: more word, or an end."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from chaintag._support.arrays import Array, Integers, offsets_within
from chaintag._support.threads import raise_if_abandoned
from chaintag.chain import Moves
from chaintag.data.spans import legal_moves
from chaintag.features.index import number_keys
from chaintag.features.lookup import Lookup
from chaintag.features.templates import Templates
from chaintag.linear import AdaGrad, Examples, Start, Table
from chaintag.storage import Record
from chaintag.storage.record import Fields
from chaintag.storage.weights import read_table, square_of
from chaintag.tokenizer._chooser import Chooser

# In the order of the bits in constraints.pxd.
_TAGS = ("more of its word", "the end of its word", "the end of its sentence")
_BATCH = 16_384


def keys_in_batches(
    templates: Templates,
    columns_of: Callable[[slice, Integers], Array],
    paragraphs: Integers,
    reach: int,
) -> Iterator[Array]:
    """`columns_of` takes a batch with `reach` more on either side, and its paragraphs' offsets."""
    size = int(paragraphs[-1])
    for first in range(0, size, _BATCH):
        raise_if_abandoned()
        low, high = max(first - reach, 0), min(first + _BATCH + reach, size)
        offsets = offsets_within(paragraphs, low, high)
        keys = templates.keys(columns_of(slice(low, high), offsets), offsets)
        yield keys[first - low : first - low + _BATCH]


class BoundaryModel:
    def __init__(self, templates: list[str], weights: Table, moves: Moves) -> None:
        self.templates, self._weights, self._moves = templates, weights, moves

    @classmethod
    def train(
        cls,
        templates: list[str],
        key_batches: Iterable[Array],
        bits: Array,
        paragraphs: Integers,
        trainer: AdaGrad,
        base: "BoundaryModel | None",
    ) -> "BoundaryModel":
        features, keys = number_keys(key_batches, len(bits), len(templates))
        tags = (bits >> 1).astype(np.int32)
        examples = Examples(features, tags, paragraphs, legal_moves(_TAGS, None))
        fit = trainer.fit_by_key(examples, keys, base._start() if base else None)
        # The last of a paragraph must end a sentence, so stop scores decide nothing.
        return cls(templates, fit.table, Moves(len(_TAGS), fit.moves.transitions, fit.moves.start))

    def _start(self) -> Start:
        return Start.from_weights(self._weights, square_of(self._moves))

    @classmethod
    def from_record(cls, record: Record) -> "BoundaryModel":
        n = len(_TAGS)
        return cls(
            record.strings("templates"),
            read_table(record.part("weights"), np.uint64, n),
            Moves(n, record.finite("transitions", n, n), record.finite("start", n)),
        )

    def fields(self) -> Fields:
        return {
            "templates": self.templates,
            "weights": self._weights._asdict(),
            "transitions": self._moves.transitions,
            "start": self._moves.start,
        }

    def chooser(
        self, attributes: tuple[str, ...], words_hold_spaces: bool, has_rows: bool
    ) -> Chooser:
        lookup = Lookup(self._weights.keys, self._weights.laid_out(self._moves))
        kernels = self._moves.kernels
        return Chooser(self.templates, attributes, lookup, kernels, words_hold_spaces, has_rows)
