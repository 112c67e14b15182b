from numpy.typing import DTypeLike

from chaintag._support.arrays import Floats

def spare_zeros(size: int, dtype: DTypeLike) -> Floats: ...

class Vectors: ...
