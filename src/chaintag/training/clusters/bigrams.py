"""How often each word follows each other in a text, which is counted as it streams by."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.unicode import composed

_WORDS_AT_A_TIME = 2**20


class Bigrams(NamedTuple):
    words: list[str]  # composed (NFC), commonest first; the number after the last is the edge
    firsts: Integers
    seconds: Integers
    counts: Integers

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> "Bigrams":
        numbers: dict[str | None, int] = defaultdict(count().__next__)
        pairs: Integers
        counts: Integers
        edge, pairs, counts = numbers[None], np.zeros(0, np.int64), np.zeros(0, np.int64)
        stream = [edge]

        def add_stream() -> tuple[Integers, Integers]:
            own = np.array(stream, np.int64)
            new, times = np.unique(own[:-1] << 32 | own[1:], return_counts=True)
            del stream[1:]
            return _summed(np.append(pairs, new), np.append(counts, times))

        for words in filter(None, sentences):
            stream += map(numbers.__getitem__, words)
            stream.append(edge)
            if len(stream) >= max(_WORDS_AT_A_TIME, len(pairs) // 2):
                pairs, counts = add_stream()
        pairs, counts = add_stream()
        spellings = [composed(word) for word in numbers if word is not None]
        firsts, seconds = ((x - 1) % len(numbers) for x in (pairs >> 32, pairs & 0xFFFFFFFF))
        return cls(spellings, firsts, seconds, counts).respelt(spellings)

    @property
    def frequencies(self) -> Integers:
        return np.bincount(self.firsts, self.counts, len(self.words) + 1)[:-1].astype(np.int64)

    def respelt(self, spellings: Sequence[str]) -> "Bigrams":
        """With a new spelling for each word. Those that then are alike are one."""
        totals: dict[str, int] = defaultdict(int)
        for spelling, times in zip(spellings, self.frequencies.tolist(), strict=True):
            totals[spelling] += times
        words = sorted(sorted(totals), key=totals.__getitem__, reverse=True)
        numbers = {word: n for n, word in enumerate(words)}
        new = np.array([*map(numbers.__getitem__, spellings), len(words)], np.int64)
        pairs, counts = _summed(new[self.firsts] << 32 | new[self.seconds], self.counts)
        firsts, seconds = (x.astype(np.int32) for x in (pairs >> 32, pairs & 0xFFFFFFFF))
        return Bigrams(words, firsts, seconds, counts)


def _summed(keys: Integers, counts: Integers) -> tuple[Integers, Integers]:
    distinct, groups = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(groups, counts).astype(np.int64)
