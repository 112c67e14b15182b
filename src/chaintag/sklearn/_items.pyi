from collections.abc import Iterable
from typing import Any

from chaintag.arrays import Floats, Integers
from chaintag.chain._base import Kernels

class Encoder:
    def __init__(self, columns: dict[str, int], learning: bool) -> None: ...
    def encode(
        self, sequences: Iterable[Any]
    ) -> tuple[tuple[Floats, Integers, Integers], Integers]: ...

def with_spare(n_rows: int, n_columns: int) -> Floats: ...

class Product:
    def __init__(self, matrix: Any) -> None: ...
    def times(self, dense: Floats, kernels: Kernels) -> Floats: ...
