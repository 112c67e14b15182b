from collections.abc import Iterable

from chaintag.arrays import Array, Integers

def places(template: str) -> set[int | None]: ...

class Templates:
    size: int
    n_attributes: int
    def __init__(self, templates: Iterable[str], attributes: tuple[str, ...]) -> None: ...
    def keys(self, attributes: Array, rows: Integers, offsets: Integers) -> Array: ...
