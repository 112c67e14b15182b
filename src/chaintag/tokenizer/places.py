"""Where a text's words stand, in arrays: a tuple for each would cost more than its tag."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, TypeAlias

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag.tokenizer._pretokens import as_lists, places_of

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


def grouped(sentences: Sequence[TokenSpans], starts: Sequence[int]) -> Sequence[TokenSpans]:
    """The same tokens as one sequence from each of those offsets to the next. Some may be empty."""
    if isinstance(sentences, Places):
        spans = sentences.spans[sentences.offsets[0] : sentences.offsets[-1]]
        return Places(spans, np.append(np.searchsorted(spans[:, 0], starts), len(spans)))
    tokens = list(chain.from_iterable(sentences))
    bounds = [bisect_left(tokens, (start, 0)) for start in starts]
    return [tokens[first:end] for first, end in pairwise([*bounds, len(tokens)])]


def without_empty(sentences: Sequence[TokenSpans]) -> Sequence[TokenSpans]:
    if isinstance(sentences, Places):
        return Places(sentences.spans, np.unique(sentences.offsets))
    return list(filter(None, sentences))


def longest_of(sentences: Sequence[TokenSpans]) -> int:
    if isinstance(sentences, Places):
        return int(np.diff(sentences.offsets).max(initial=0))
    return max(map(len, sentences), default=0)
