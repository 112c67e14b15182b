from chaintag._support.arrays import Floats, Integers
from chaintag.linear._dense import DenseDescent
from chaintag.linear._dropout import Dropout
from chaintag.linear._loss import SentenceLoss
from chaintag.linear.placed import PlacedFeatures

FIRST_SQUARES: float

class Descent:
    squares_of_moves: Floats
    squares: Floats
    def __init__(
        self,
        features: PlacedFeatures,
        gold: Integers,
        moves: Floats,
        dropout: Dropout,
        loss: SentenceLoss,
        rate: float,
        negligible: float,
        rates: Floats | None = None,
        dense: DenseDescent | None = None,
    ) -> None: ...
    def run(self, pieces: Integers, borders: Integers, piece_weights: Floats) -> None: ...
