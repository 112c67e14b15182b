from collections.abc import Iterable
from typing import Any, TypeVar

from chaintag.arrays import Integers

_Tag = TypeVar("_Tag")

def word_lists(sentences: Iterable[Any], n_tags: int) -> tuple[list[list[str]], Integers]: ...
def tag_lists(tags: Integers, offsets: Integers, tagset: tuple[_Tag, ...]) -> list[list[_Tag]]: ...

class Lexicon:
    words: list[str]
    def __init__(self, words: Iterable[str]) -> None: ...
    def numbers(self, sentences: list[list[str]]) -> tuple[Integers, Integers, list[str]]: ...
