"""A chunk, which stands between white space, is cut into words once, wherever it comes up."""

from collections.abc import Callable
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag._support.unicode import exact
from chaintag.tokenizer._pretokens import pretokens_in, spread, touching
from chaintag.tokenizer.constraints import ANY, SENTENCE_END, WORD_END
from chaintag.tokenizer.rules import Rules
from chaintag.tokenizer.shapes import is_plain

__all__ = ["PretokenCache", "Pretokens", "pretokens_in", "touching"]

_FIRM = 8  # a bit for a choice that the chunk's shape made, and that its neighbours cannot change
_MOST_CHUNKS, _LONGEST_KEPT = 200_000, 64
_NEAREST = np.array([bits & WORD_END or bits & -bits for bits in range(ANY + 1)], np.uint8)


class Pretokens(NamedTuple):
    ends: Integers
    paragraphs: Integers  # their offsets, in chunks
    attributes: Array  # [attributes, chunks]
    choices: Array  # for each offset in the text, the bit of what comes there; 0 after white space

    def bend_to(self, allowed: Array) -> None:
        places = np.flatnonzero(allowed != ANY)
        own = self.choices[places]
        places = places[(own != 0) & (own & (allowed[places] | _FIRM) == 0)]
        self.choices[places] = _NEAREST[allowed[places]]


class PretokenCache:
    """Threads can share one: an entry never changes, and any that is lost is made again."""

    def __init__(
        self,
        conventions: Rules,
        cut: Callable[[str, Array], Array],
        describe: Callable[[list[str]], Array] = lambda x: np.empty((0, len(x)), np.uint64),
    ) -> None:
        """`cut` makes the choices for a text within what is allowed."""
        self._conventions, self._cut, self._describe = conventions, cut, describe
        self._entries: dict[str, bytes] = {}
        self._width = len(describe([]))

    def read(self, text: str) -> Pretokens:
        text = exact(text)
        starts, ends, paragraphs = pretokens_in(text)
        results = np.empty((self._width, len(ends)), np.uint64), np.zeros(len(text) + 1, np.uint8)
        numbers = np.arange(len(ends), dtype=np.int64)
        missing, unknown = spread(self._entries, text, starts, ends, numbers, *results)
        if unknown:
            new = self._new_entries(unknown)
            spread(new, text, starts, ends, missing, *results)
            if len(self._entries) > _MOST_CHUNKS:
                self._entries = {}
            if max(map(len, unknown)) > _LONGEST_KEPT:
                new = {chunk: x for chunk, x in new.items() if len(chunk) <= _LONGEST_KEPT}
            self._entries.update(new)
        return Pretokens(ends, paragraphs, *results)

    def _new_entries(self, chunks: list[str]) -> dict[str, bytes]:
        plain = list(filter(is_plain, chunks))
        others = list(filterfalse(set(plain).__contains__, chunks))
        chunks = others + plain
        text, ends = "\n\n".join(chunks), np.cumsum(np.array(list(map(len, chunks))) + 2) - 2
        allowed, shaped = np.full(len(text) + 1, ANY, np.uint8), "\n\n".join(others)
        allowed[: len(shaped) + 1] = self._conventions.within_chunks(shaped)
        allowed[ends] = ANY
        choices = self._cut(text, allowed)
        self._conventions.rejoin(text, choices)
        choices[(allowed != ANY) & (allowed != WORD_END | SENTENCE_END)] |= _FIRM
        choices[ends] = WORD_END
        content, attributes = choices[1:].tobytes(), self._describe(chunks).T.tobytes()
        size = 8 * self._width
        return {
            chunk: attributes[n * size : (n + 1) * size] + content[end - len(chunk) : end]
            for n, (chunk, end) in enumerate(zip(chunks, ends.tolist(), strict=True))
        }
