"""Cuts a stream of sentences into batches, so that memory stays flat."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

Item = TypeVar("Item")

_MOST_WORDS = 16_384
_MOST_SCORES = 2**21


def batches(
    sentences: Iterable[Item], n_tags: int = 1, size: Callable[[Any], int] = len
) -> Iterator[tuple[int, list[Item]]]:
    """Each batch, after the number of its first sentence."""
    batch: list[Item] = []
    first = n_words = 0
    enough = min(_MOST_WORDS, _MOST_SCORES // n_tags)
    for sentence in sentences:
        batch.append(sentence)
        n_words += size(sentence) + 1
        if n_words >= enough:
            yield first, batch
            first, batch, n_words = first + len(batch), [], 0
    if batch:
        yield first, batch
