from collections.abc import Iterable, Iterator

from chaintag._support.arrays import Integers
from chaintag.data.column import Column

class Table:
    def __init__(
        self,
        columns: Iterable[Column | str],
        offsets: Integers,
        delimiter: str | None = None,
        errors: str = "strict",
    ) -> None: ...
    def groups(self) -> list[bytes]: ...
    def parts(self) -> Iterator[bytes]: ...
