"""A text in NFC, with the way back to its offsets."""

import re
from unicodedata import is_normalized

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.unicode import SPACE, normalized
from chaintag.tokenizer.characters import attaches


def in_nfc(text: str) -> tuple[str, Integers]:
    """With each new offset in the old text. Marks that did not compose keep their places."""
    wide = sorted(x for x in set(text) if not x.isascii())
    marks = "".join(filter(attaches, wide)) or "\u0301"
    replaced = "".join(x for x in wide if not is_normalized("NFC", x)) or "\u212b"
    letter = re.compile(f"[^{SPACE}][{marks}]+|[{marks}]+|[{replaced}]")
    repeats = np.ones(len(text) + 1, np.int64)

    def compose(match: re.Match[str]) -> str:
        new, (start, end) = normalized("NFC", match[0]), match.span()
        n_lost = end - start - len(new)
        repeats[start + 1 : start + 1 + max(n_lost, 0)] = 0
        repeats[start + 1] += max(-n_lost, 0)
        return new

    return letter.sub(compose, text), np.arange(len(repeats)).repeat(repeats)
