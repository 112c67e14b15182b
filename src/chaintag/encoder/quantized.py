"""Matrices with a byte for each weight, and a scale for each row."""

from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Floats
from chaintag.storage import Record

_LARGEST = 127


class Quantized(NamedTuple):
    weights: Array  # int8 [rows, columns]
    scales: Floats

    @classmethod
    def of(cls, matrix: Floats) -> "Quantized":
        matrix = np.asarray(matrix, np.float32)
        scales = (np.abs(matrix).max(axis=1, initial=0) / np.float32(_LARGEST)).clip(1e-20)
        return cls(np.rint(matrix / scales[:, None]).astype(np.int8, order="C"), scales)

    @classmethod
    def from_record(cls, record: Record) -> "Quantized":
        weights = record.array("weights", np.int8, None, None)
        return cls(weights, record.finite("scales", len(weights)).astype(np.float32))
