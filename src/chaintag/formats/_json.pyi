from collections.abc import Sequence
from typing import Any

class Exact:
    text: str
    def __init__(self, text: str) -> None: ...

def line_of(value: Any) -> str: ...
def lines_of(
    records: list[dict[str, Any]], names: list[Sequence[str]], columns: list[list[Any]]
) -> str: ...
