from collections.abc import Iterable

class WordSet:
    def __init__(self, words: Iterable[str], is_plain: bool = False) -> None: ...
