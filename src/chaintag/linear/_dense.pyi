from chaintag._support.arrays import Floats

class DenseDescent:
    def __init__(
        self,
        features: Floats,
        weights: Floats,
        squares: Floats,
        n_tags: int,
        longest: int,
        rate: float,
        first_squares: float,
        dropout: float,
        seed: int,
    ) -> None: ...
