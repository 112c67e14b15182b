from collections.abc import Iterable
from typing import Any

from chaintag._support.arrays import Floats, Integers

class Encoder:
    def __init__(self, columns: dict[str, int], learning: bool) -> None: ...
    def encode(
        self, sequences: Iterable[Any]
    ) -> tuple[tuple[Integers, Integers, Floats], Integers]: ...
