from chaintag.arrays import Array, Floats
from chaintag.chain._base import Kernels
from chaintag.features.weights import Weights

class Lookup:
    n_tags: int
    def __init__(self, weights: Weights, kernels: Kernels) -> None: ...
    def emissions(self, keys: Array) -> Floats: ...
