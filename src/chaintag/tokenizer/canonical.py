"""A text is split in one form, NFC with LF line ends, so that its encoding has no say."""

import re
from collections.abc import Sequence
from unicodedata import is_normalized

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.unicode import SPACE, code_points, exact, normalized
from chaintag.tokenizer.characters import attaches
from chaintag.tokenizer.places import Places, TokenSpans
from chaintag.tokenizer.words import Part, Split


def split_canonically(split: Split, text: str) -> Sequence[TokenSpans]:
    """What `split` makes of the canonical form, at the offsets of the text as given."""
    text, origins = exact(text), list[Integers]()
    if "\r" in text:
        text, offsets = _with_line_feeds(text)
        origins.append(offsets)
    if not is_normalized("NFC", text):
        text, offsets = _in_nfc(text)
        origins.append(offsets)
    sentences = split(text)
    for offsets in reversed(origins):
        sentences = _moved(sentences, offsets)
    return sentences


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


def _moved(sentences: Sequence[TokenSpans], offsets: Integers) -> Sequence[TokenSpans]:
    if isinstance(sentences, Places):
        spans = offsets[sentences.spans]
        if (spans[:, 0] < spans[:, 1]).all():
            return Places(spans, sentences.offsets)
    old = offsets.tolist()

    def moved(span: tuple[int, int]) -> tuple[int, int]:
        place = old[span[0]], old[span[1]]
        return Part.at(place, span.word, span.is_first) if isinstance(span, Part) else place

    # A token is empty if it was cut from what is one character in the text as given.
    kept = ([x for x in map(moved, spans) if x[0] < x[1]] for spans in sentences)
    return list(filter(None, kept))
