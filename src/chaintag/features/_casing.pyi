from chaintag._support.arrays import Array
from chaintag.data import Batch

def casing(batch: Batch, cases: Array) -> Array: ...
