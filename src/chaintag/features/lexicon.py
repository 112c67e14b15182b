"""The words that a model knows."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from chaintag._support.arrays import Booleans
from chaintag.data.column import Column


class Lexicon:
    """Those seen in training, composed (NFC), commonest first."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(words)
        self._ranks: dict[int, dict[str, int]] = {}

    def listed(self) -> list[str]:
        return self.words

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.words)

    def ranks(self, n: int) -> dict[str, int]:
        """The place of each of the commonest words."""
        if n not in self._ranks:
            self._ranks[n] = {word: rank for rank, word in enumerate(self.words[:n])}
        return self._ranks[n]

    def knows(self, words: Column) -> Booleans:
        of_types = np.fromiter(map(self._known.__contains__, words.values), bool, len(words.values))
        return np.asarray(of_types[words.numbers])
