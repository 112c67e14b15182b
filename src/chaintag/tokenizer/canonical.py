"""A text is split in one form, NFC with LF line ends, so that its encoding has no say."""

import re
from unicodedata import is_normalized

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.unicode import SPACE, code_points, exact, normalized
from chaintag.data.segmentation import Segmentation
from chaintag.tokenizer.characters import attaches


def canonical(text: str) -> tuple[str, Integers | None]:
    """If that form is not the text as given, also each of its offsets there."""
    text, origins = exact(text), None
    if "\r" in text:
        text, origins = _with_line_feeds(text)
    if not is_normalized("NFC", text):
        text, offsets = _in_nfc(text)
        origins = offsets if origins is None else origins[offsets]
    return text, origins


def moved_back(tokens: Segmentation, origins: Integers) -> Segmentation:
    """A token goes if it was cut from what is one character in the text as given."""
    spans = origins[tokens.spans]
    moved = Segmentation(spans, tokens.offsets, tokens.is_later, tokens.forms)
    return moved.taken(np.flatnonzero(spans[:, 0] < spans[:, 1]))


def _with_line_feeds(text: str) -> tuple[str, Integers]:
    """Also returns each new offset in the old text, as `_in_nfc` does."""
    codes, is_kept = code_points(text), np.ones(len(text) + 1, bool)
    is_kept[1:-1] = (codes[:-1] != ord("\r")) | (codes[1:] != ord("\n"))
    return text.replace("\r\n", "\n").replace("\r", "\n"), np.flatnonzero(is_kept)


def _in_nfc(text: str) -> tuple[str, Integers]:
    """A letter at a time. The marks that did not compose keep their places at its end."""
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
