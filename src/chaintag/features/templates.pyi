from collections.abc import Iterable

from chaintag._support.arrays import Array, Integers

class Templates:
    size: int
    attributes: tuple[str, ...]
    def __init__(
        self, templates: Iterable[str], attributes: tuple[str, ...], of_one_word: bool = False
    ) -> None: ...
    def keys(self, columns: Iterable[Array], offsets: Integers) -> Array: ...
