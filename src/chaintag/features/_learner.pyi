from chaintag.arrays import Floats, Integers
from chaintag.chain._base import Kernels

class Learner:
    dense_weights: Floats
    move_weights: Floats
    def __init__(
        self,
        kernels: Kernels,
        features: Integers,
        renumbered: Integers,
        sparse_counts: Integers,
        tags: Integers,
        legal_moves: Floats,
        longest: int,
        seed: int,
    ) -> None: ...
    def sparse_weights(self) -> tuple[Integers, Integers, Floats]: ...
    def learn(self, spans: Integers, rate: float, dropout: float, margin: float) -> None: ...
    def scores(self, first: int, end: int) -> Floats: ...
