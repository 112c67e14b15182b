"""What general knowledge says of a stretch of text, and what that leaves a tokenizer to choose."""

from collections.abc import Iterable, Sequence
from enum import Enum
from itertools import chain
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Booleans, Integers

# What may follow a character, as bits.
MORE_WORD, WORD_END, SENTENCE_END = 1, 2, 4
ANY, _AN_END, _NO_END = 7, WORD_END | SENTENCE_END, MORE_WORD | WORD_END


_Places = list[tuple[Integers, Integers, int]]


class Effect(Enum):
    """What may come at the start of a stretch, inside it, and at its end."""

    WHOLE = _AN_END, MORE_WORD, _AN_END
    JOINED = ANY, MORE_WORD, ANY
    CUT_BEFORE = _AN_END, ANY, ANY
    GOES_ON = ANY, _NO_END, _NO_END
    ENDS = ANY, ANY, SENTENCE_END


class Constraints(NamedTuple):
    kind: str  # a treebank may overrule each; model files hold these names
    effect: Effect
    spans: Sequence[tuple[int, int]]

    def places(self) -> _Places:
        """Offsets in the text, each with the number of its span, and the bits that they allow."""
        starts, ends = np.fromiter(chain.from_iterable(self.spans), np.int64).reshape(-1, 2).T
        numbers, n_inner = np.arange(len(starts)), (ends - starts - 1).clip(0)
        owners = numbers.repeat(n_inner * (self.effect.value[1] != ANY))
        inner = np.arange(len(owners)) + (ends - n_inner.cumsum())[owners]
        parts = zip(
            (starts, inner, ends), (numbers, owners, numbers), self.effect.value, strict=True
        )
        return [part for part in parts if part[2] != ANY]


def narrow(allowed: Array, constraints: Iterable[Constraints]) -> None:
    """`allowed[n]` has the bits for offset n. A span that defies an earlier one says nothing."""
    for own in (x for x in constraints if x.spans):
        places = own.places()
        is_void = _broken(places, len(own.spans), allowed)
        for offsets, owners, bits in places:
            allowed[offsets[~is_void[owners]]] &= bits


def broken(constraints: Constraints, allowed: Array) -> Booleans:
    return _broken(constraints.places(), len(constraints.spans), allowed)


def _broken(places: _Places, n_spans: int, allowed: Array) -> Booleans:
    result = np.zeros(n_spans, bool)
    for offsets, owners, bits in places:
        result[owners[allowed[offsets] & bits == 0]] = True
    return result
