from chaintag._support.arrays import Array, Floats
from chaintag.linear.weights import Weights

class Lookup:
    n_tags: int
    def __init__(self, keys: Array, weights: Weights, totals: Floats | None = None) -> None: ...
    def emissions(self, keys: Array) -> Floats: ...
