"""White space and Unicode normalization, as every part of the package takes them."""

from typing import Literal
from unicodedata import normalize

import numpy as np

from chaintag._support.arrays import Array, Booleans
from chaintag._support.patterns import pattern

INVISIBLE = "\ufeff\u200b"  # they part words as white space does
_MAY_BE_SPACE = (*range(0xA1), 0x1680, *range(0x2000, 0x2060), 0x3000)
WHITE_SPACE = "".join(filter(str.isspace, map(chr, _MAY_BE_SPACE))) + INVISIBLE
SPACE = rf"\s{INVISIBLE}"  # the same, as the inside of a regular expression's set
_IS_SPACE = np.zeros(2**16, bool)  # by code point
_IS_SPACE[list(map(ord, WHITE_SPACE))] = True

# A pattern that opens with a set is found many times faster.
PARAGRAPH_BREAK = pattern(r"[\n\r\u2029](?:(?<=\u2029)|(?:(?<=\n)|(?!\n))[^\S\r\n]*[\r\n])")
_NORMAL_PIECE = 1024


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint32)


def is_space(codes: Array) -> Booleans:
    return _IS_SPACE.take(codes, mode="clip")


def normalized(form: Literal["NFC", "NFD"], word: str) -> str:
    """In pieces if it is very long, as sorting a run of accents takes quadratic time."""
    if len(word) <= _NORMAL_PIECE:
        return normalize(form, word)
    starts = range(0, len(word), _NORMAL_PIECE)
    return "".join(normalize(form, word[start : start + _NORMAL_PIECE]) for start in starts)


def composed(word: str) -> str:
    """In NFC, as models keep their words."""
    return word if word.isascii() else normalized("NFC", word)


def exact(text: str) -> str:
    """Compiled code takes no subclass, such as NumPy's."""
    return str.__str__(text)
