from collections.abc import Mapping

from chaintag.data.edits import Edit

CASES: tuple[str, ...]

def in_each_case(word: str) -> tuple[str, ...]: ...

class Rewrites:
    def __init__(
        self, edits: dict[int, Edit], listed: Mapping[str, str], listed_number: int | None
    ) -> None: ...
    def numbers(self, word: str) -> list[int]: ...
    def lemma(self, word: str, number: int) -> str: ...
