from collections.abc import Iterable
from typing import Any, TypeVar

from chaintag._support.arrays import Integers

_Tag = TypeVar("_Tag")

def word_lists(
    sentences: Iterable[Any], n_tags: int
) -> tuple[list[list[str]], Integers, list[int]]: ...
def span_lists(spans: Integers, offsets: Integers) -> list[list[tuple[int, int]]]: ...
def tag_lists(tags: Integers, offsets: Integers, tagset: tuple[_Tag, ...]) -> list[list[_Tag]]: ...
def tag_pairs(
    words: list[str], tags: Integers, tagset: tuple[str, ...]
) -> list[tuple[str, str]]: ...
