"""What each module in builds/ provides."""

from typing import Protocol

from chaintag._support.arrays import Array, Floats, Integers
from chaintag.data.column import Column
from chaintag.encoder.vocabulary import Vocabulary

class Linear:
    def __init__(self, weights: Array, scales: Floats, biases: Floats) -> None: ...
    def add(self, codes: Array, scores: Floats) -> None: ...

class Network:
    def __init__(
        self,
        vocabulary: Vocabulary,
        table: Array,
        table_scales: Floats,
        layers: list[Linear],
        dilations: list[int],
    ) -> None: ...
    def codes(self, words: Column, bounds: Integers) -> Array: ...

class Build(Protocol):
    Linear: type[Linear]
    Network: type[Network]
