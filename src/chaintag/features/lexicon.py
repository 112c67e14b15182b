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

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.words)

    def knows(self, words: Column) -> Booleans:
        of_types = np.fromiter(map(self._known.__contains__, words.values), bool, len(words.values))
        return np.asarray(of_types[words.numbers])
