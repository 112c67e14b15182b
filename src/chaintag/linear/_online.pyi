from enum import IntEnum

from chaintag._support.arrays import Booleans, Floats, Integers
from chaintag.linear.examples import Examples
from chaintag.linear.placed import PlacedFeatures

class Rule(IntEnum):
    PERCEPTRON = 0
    PASSIVE_AGGRESSIVE = 1
    AROW = 2

class Corrections:
    step: float
    def __init__(
        self,
        features: PlacedFeatures,
        examples: Examples,
        transitions: Floats,
        has_weight: Booleans,
        rule: Rule,
        spread: Floats,
        power: float,
        most: float,
        slack: float,
    ) -> None: ...
    def run(self, order: Integers) -> float: ...

class Gradients:
    def __init__(
        self,
        features: PlacedFeatures,
        examples: Examples,
        transitions: Floats,
        has_weight: Booleans,
    ) -> None: ...
    def run(self, order: Integers, decay: float, time: float) -> float: ...
