from chaintag._support.arrays import Array, Floats, Integers
from chaintag.linear.examples import Examples, Features

def uses(features: Features) -> Integers: ...
def seen_pairs(
    examples: Examples, room: Integers, with_totals: bool = False
) -> tuple[Array, Array, Floats | None]: ...
