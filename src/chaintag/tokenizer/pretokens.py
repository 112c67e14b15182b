"""A pre-token, which stands between white space, is cut into words once, wherever it comes up."""

from collections.abc import Callable
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag.tokenizer._pretokens import pretokens_in, spread
from chaintag.tokenizer.constraints import ANY, SENTENCE_END, WORD_END
from chaintag.tokenizer.rules import Rules
from chaintag.tokenizer.shapes import is_plain

_FIRM = 8  # a bit for a boundary that a shape made, and that the neighbours cannot change
_MOST_PRETOKENS, _LONGEST_KEPT = 200_000, 64
_NEAREST = np.array([bits & WORD_END or bits & -bits for bits in range(ANY + 1)], np.uint8)


class Pretokens(NamedTuple):
    ends: Integers
    paragraphs: Integers  # their offsets, in pre-tokens
    attributes: Array  # [attributes, pre-tokens]
    boundaries: Array  # for each offset in the text, the bit of what comes there; 0 after a space

    def constrain(self, allowed: Array) -> None:
        places = np.flatnonzero(allowed != ANY)
        own = self.boundaries[places]
        places = places[(own != 0) & (own & (allowed[places] | _FIRM) == 0)]
        self.boundaries[places] = _NEAREST[allowed[places]]


class PretokenCache:
    """Threads can share one: an entry never changes, and any that is lost is made again."""

    def __init__(
        self,
        rules: Rules,
        cut: Callable[[str, Array], Array],
        describe: Callable[[list[str]], Array] = lambda x: np.empty((0, len(x)), np.uint64),
    ) -> None:
        """`cut` makes the boundaries for a text within what is allowed."""
        self._rules, self._cut, self._describe = rules, cut, describe
        self._entries: dict[str, bytes] = {}
        self._width = len(describe([]))

    def read(self, text: str) -> Pretokens:
        starts, ends, paragraphs = pretokens_in(text)
        results = np.empty((self._width, len(ends)), np.uint64), np.zeros(len(text) + 1, np.uint8)
        numbers = np.arange(len(ends), dtype=np.int64)
        missing, unknown = spread(self._entries, text, starts, ends, numbers, *results)
        if unknown:
            new = self._new_entries(unknown)
            spread(new, text, starts, ends, missing, *results)
            if len(self._entries) > _MOST_PRETOKENS:
                self._entries = {}
            if max(map(len, unknown)) > _LONGEST_KEPT:
                new = {pretoken: x for pretoken, x in new.items() if len(pretoken) <= _LONGEST_KEPT}
            self._entries.update(new)
        return Pretokens(ends, paragraphs, *results)

    def _new_entries(self, pretokens: list[str]) -> dict[str, bytes]:
        plain = list(filter(is_plain, pretokens))
        others = list(filterfalse(set(plain).__contains__, pretokens))
        pretokens = others + plain
        text, ends = "\n\n".join(pretokens), np.cumsum(np.array(list(map(len, pretokens))) + 2) - 2
        allowed, shaped = np.full(len(text) + 1, ANY, np.uint8), "\n\n".join(others)
        allowed[: len(shaped) + 1] = self._rules.within_pretokens(shaped)
        allowed[ends] = ANY
        boundaries = self._cut(text, allowed)
        self._rules.rejoin(text, boundaries)
        boundaries[(allowed != ANY) & (allowed != WORD_END | SENTENCE_END)] |= _FIRM
        boundaries[ends] = WORD_END
        content, attributes = boundaries[1:].tobytes(), self._describe(pretokens).T.tobytes()
        size = 8 * self._width
        return {
            pretoken: attributes[n * size : (n + 1) * size] + content[end - len(pretoken) : end]
            for n, (pretoken, end) in enumerate(zip(pretokens, ends.tolist(), strict=True))
        }
