"""`WordEncoder`: its weights, its file, and the vectors that it gives a batch's words."""

import io
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from chaintag import storage
from chaintag._support.arrays import Array, Floats
from chaintag._support.files import FilePath, replacing
from chaintag._support.once import once
from chaintag.data import Batch
from chaintag.encoder import builds
from chaintag.encoder.learnt import share_among, sketch
from chaintag.encoder.quantized import Quantized
from chaintag.encoder.vocabulary import Vocabulary
from chaintag.storage import Contents, Fields, ModelFileError, Record
from chaintag.storage.included import is_included, path_of

ZERO, STEPS = 64, 16  # a vector's value x has the code ZERO + STEPS * x
BLOCK, MOST_DEPTH = 32, 16  # a width is a multiple of the first
_N_TAPS = 3


class Affine(NamedTuple):
    matrix: Quantized  # [outputs, inputs]
    biases: Floats


class WordEncoder:
    """A small convolutional network that gives each word a vector. It never changes.

    `Tagger.pretrain` makes one, and `Tagger.train` takes it, or its file, as `encoder=`.
    """

    def __init__(
        self,
        keys: Array,
        table: Quantized,
        layers: Sequence[Affine],
        dilations: Sequence[int],
        credit: str | None = None,
        learnt: Array | None = None,
    ) -> None:
        """`layers` are the two of the embedding, and then a convolution for each dilation.

        `learnt` is a sketch of the sentences whose tags it was trained on.
        """
        self._learnt = sketch([]) if learnt is None else learnt
        self._keys, self._table, self._layers = keys, table, list(layers)
        self._dilations, self.credit, self._build = list(dilations), credit, builds.load()
        if len(layers) != len(dilations) + 2 or not dilations:
            raise ValueError("the encoder needs a dilation for each convolution")
        if any(len(x.biases) % BLOCK for x in layers):
            raise ValueError(f"the encoder's widths must be multiples of {BLOCK}")
        self.width = len(layers[1].biases)
        cached = [*layers[:2], _by_tap(layers[2]), *layers[3:]]
        compiled = [self._build.Linear(*x.matrix, x.biases) for x in cached]
        self._network = self._build.Network(Vocabulary(keys), *table, compiled, self._dilations)

    def codes(self, batch: Batch) -> Array:
        """[N, width] bytes. The layers that score a batch share one pass."""
        if (found := batch.shared.get(self)) is None:
            found = batch.shared[self] = self._network.codes(batch.types, batch.offsets)
        return found

    def vectors(self, batch: Batch) -> Floats:
        return np.asarray((self.codes(batch) - np.float32(ZERO)) / np.float32(STEPS))

    def scorer(self, weights: Floats) -> Callable[[Batch, Floats], None]:
        """It adds each word's vector times the `weights`, [width, K], to a batch's scores."""
        layer = self._build.Linear(*Quantized.of(weights.T), np.zeros(weights.shape[1]))
        return lambda batch, scores: layer.add(self.codes(batch), scores)

    def describe(self) -> dict[str, Any]:
        """`multiply_adds` counts those of a word whose type is in the cache."""
        work = sum(x.matrix.weights.size for x in self._layers[3:])
        sizes = {"width": self.width, "depth": len(self._dilations), "multiply_adds": work}
        return sizes | {"credit": self.credit}

    def has_learnt(self, batch: Batch) -> bool:
        """Whether it was trained on the tags of most of those sentences."""
        return share_among(self._learnt, batch.words) > 0.5

    def is_like(self, other: "WordEncoder") -> bool:
        """Whether both give the same vectors."""
        arrays = (
            [x._keys, *x._table, *(y.matrix.weights for y in x._layers)] for x in (self, other)
        )
        return self._dilations == other._dilations and all(map(np.array_equal, *arrays))

    def __repr__(self) -> str:
        return f"<WordEncoder: {len(self._dilations)} convolutions of width {self.width}>"

    def fields(self) -> Fields:
        return {
            "keys": self._keys,
            "table": self._table._asdict(),
            "layers": [x.matrix._asdict() | {"biases": x.biases} for x in self._layers],
            "dilations": self._dilations,
            "credit": self.credit,
            "learnt": self._learnt,
        }

    @classmethod
    def from_record(cls, record: Record) -> "WordEncoder":
        layers, dilations = [], record.value("dilations", list)
        for part in record.parts("layers"):
            matrix = Quantized.from_record(part)
            layers.append(Affine(matrix, part.finite("biases", len(matrix.scales))))
        if not all(type(n) is int and n < 2**31 for n in dilations):
            raise ValueError("'dilations' must hold small whole numbers")
        keys, table = record.array("keys", np.uint64, None), record.part("table")
        credit = record.optional("credit", str)
        learnt = record.array("learnt", np.uint64, None) if "learnt" in record.fields else None
        return cls(keys, Quantized.from_record(table), layers, dilations, credit, learnt)

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """As `Tagger.save`."""
        if not overwrite:
            storage.check_replaceable(path, with_encoder=True)
        with replacing(path) as file:
            storage.write(file, Contents({}, None, {}, self.fields()))

    @classmethod
    def load(cls, path: FilePath) -> "WordEncoder":
        """From its own file, or from that of a model that has one."""
        with Path(path).open("rb") as file:
            return cls._read(file, os.fspath(path))

    @classmethod
    def _read(cls, file: BinaryIO, name: str) -> "WordEncoder":
        try:
            return cls.from_record(Record(storage.read_encoder(file)))
        except (TypeError, ValueError) as error:
            raise ModelFileError(f"{name}: {error}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        storage.write(file := io.BytesIO(), Contents({}, None, {}, self.fields()))
        return self._read, (io.BytesIO(file.getvalue()), "pickled WordEncoder")

    @classmethod
    def named(cls, encoder: "WordEncoder | FilePath") -> "WordEncoder":
        """An encoder as it is, or that of a path, or for "en" the included one."""
        if isinstance(encoder, WordEncoder):
            return encoder
        return included_encoder("en") if is_included(encoder) else cls.load(encoder)


@once
def included_encoder(language: str) -> WordEncoder:
    """The included model's layers share it with every model that is trained on it here."""
    return WordEncoder.load(path_of(language))


def _by_tap(convolution: Affine) -> Affine:
    """From one word to what it adds at each tap. The middle one carries the bias."""
    (weights, scales), biases = convolution
    stacked = np.concatenate(np.split(weights, _N_TAPS, axis=1))
    return Affine(Quantized(stacked, np.tile(scales, _N_TAPS)), np.pad(biases, len(biases)))
