"""Where a text's words stand, in arrays: a tuple for each would cost more than its tag."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag.text._chunks import as_lists, places_of

TokenSpans: TypeAlias = list[tuple[int, int]]


class Places(Sequence[TokenSpans]):
    def __init__(self, spans: Integers, offsets: Integers) -> None:
        """Sentence b is spans[offsets[b]:offsets[b + 1]]."""
        self.spans, self.offsets = spans, offsets

    @classmethod
    def chosen(cls, choices: Array) -> "Places":
        """`choices[n]` has the bit of what comes at offset n; 0 after white space."""
        return cls(*places_of(choices))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[TokenSpans]:
        return iter(as_lists(self.spans, self.offsets))

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, int):
            return as_lists(self.spans, self.offsets[chosen : chosen + 2])[0]
        assert chosen.step == 1
        return Places(self.spans, self.offsets[chosen.start : chosen.start + len(chosen) + 1])


def longest_of(sentences: Sequence[TokenSpans]) -> int:
    if isinstance(sentences, Places):
        return int(np.diff(sentences.offsets).max(initial=0))
    return max(map(len, sentences), default=0)
