"""A text as the letters that a reader sees, with their places in the string."""

import re
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from chaintag._support.arrays import Array, Booleans, Integers
from chaintag._support.patterns import pattern
from chaintag._support.unicode import PARAGRAPH_BREAK, SPACE, code_points, is_space
from chaintag.tokenizer.characters import attaches

_JOINER = 0x200D
_LONGEST_RUN = 2**16  # without a space or an ideographic full stop; a longer one is in no language
_RUN = pattern(rf"[^{SPACE}、。，！？]+")
_ACCENT = pattern(r"[\u0300-\u036f]")
_ACCENTED = pattern(r"\w[\u0300-\u036f]+")


class Letters(NamedTuple):
    """White space is left out. A letter with its accents is one, however it is encoded."""

    codes: Array  # uint32
    starts: Integers
    ends: Integers
    gaps: Booleans  # whether white space, or the end, follows
    offsets: Integers  # of the paragraphs


def without_accents(text: str) -> tuple[str, Integers | None]:
    """Less those that no letter takes in. If that changes it, also each new offset in the old."""
    if text.isascii() or not (_ACCENT.search(text) and _ACCENTED.search(text)):
        return text, None
    is_kept = np.ones(len(text) + 1, bool)

    def compose(match: re.Match[str]) -> str:
        is_kept[match.start() + 1 : match.end()] = False
        return normalize("NFC", match[0][:4])[0]

    return _ACCENTED.sub(compose, text), np.flatnonzero(is_kept)


def letters_of(text: str) -> Letters:
    codes = code_points(text)
    spaces = np.append(is_space(codes), True)
    attached = np.zeros(len(spaces), bool)
    if not text.isascii():
        wide = set(codes[codes > 127].tolist())
        attached[:-1] = (
            np.isin(codes, marks, kind="table")
            if (marks := [x for x in wide if attaches(chr(x))])
            else False
        )
        attached[1:-1] |= (codes[:-1] == _JOINER) & (codes[1:] > _JOINER)  # joined emoji
        attached &= ~spaces & ~np.roll(spaces, 1)
    if np.diff(np.flatnonzero(spaces), prepend=-1).max() > _LONGEST_RUN:
        # Tokenizer takes about 100 bytes a letter, so such a run counts as one.
        for start, end in (match.span() for match in _RUN.finditer(text)):
            if end - start > _LONGEST_RUN:
                attached[start + 1 : end] = True
    starts = np.flatnonzero(~spaces & ~attached)
    ends = np.flatnonzero(~spaces[:-1] & ~attached[1:]) + 1
    letters = codes[starts]
    for n in np.flatnonzero(ends - starts > 1).tolist():
        letters[n] = ord(normalize("NFC", text[starts[n] : ends[n]][:32])[0])
    breaks = np.searchsorted(starts, [match.start() for match in PARAGRAPH_BREAK.finditer(text)])
    offsets = np.concatenate([[0], breaks, [len(starts)]]).astype(np.int64)
    offsets = offsets[np.diff(offsets, prepend=-1) > 0]
    return Letters(letters, starts, ends, spaces[ends], offsets)
