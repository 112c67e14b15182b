from chaintag._support.arrays import Array, Booleans, Integers

ATTRIBUTES: tuple[str, ...]

def describe(codes: Array, gaps: Booleans, offsets: Integers) -> Array: ...
