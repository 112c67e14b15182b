from collections.abc import Iterable

from chaintag._support.arrays import Integers

class Lexicon:
    words: list[str]
    n_common: int
    def __init__(self, words: Iterable[str], scores_per_word: int = 0) -> None: ...
    def numbers(self, sentences: list[list[str]]) -> tuple[Integers, Integers, list[str]]: ...
