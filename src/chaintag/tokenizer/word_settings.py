"""How a corpus splits its words, as far as the words alone show."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.patterns import pattern

JOINERS = "-'&"
_SUFFIX = pattern(r"n't|'[^\W\d_]{1,2}")
_PREFIX = pattern(r"[^\W\d_]{1,6}'")
_ABBREVIATION = pattern(r"[^\W\d_]{1,6}\.")
_PLAINLY_SHORT = ("mr", "mrs", "dr", "prof", "sra", "st", "vs")
_HANDLE = pattern(r"[@#]\w+")


class WordSettings(NamedTuple):
    joiners: str = "-'"  # what may stand inside a word
    suffixes: tuple[str, ...] = ()  # words that follow another without a space, such as 's
    prefixes: tuple[str, ...] = ()  # such as l'
    abbreviations: tuple[str, ...] = ()  # with their full stops
    handles: bool = False  # whether @name and #topic are words
    parts_stops: bool = False  # whether other abbreviations lose theirs

    def overruled(self) -> frozenset[str]:
        """The kinds of constraint that go against these."""
        kinds = ["handle"] * (not self.handles) + ["abbreviation", "initial"] * self.parts_stops
        return frozenset([*kinds, "unit"])  # words alone do not show where a number was cut


def plain(word: str) -> str:
    return word.lower().replace("’", "'")


def word_settings_of(vocabulary: Sequence[str], words: Integers) -> WordSettings:
    """`words` are the corpus's, as numbers in the vocabulary."""
    spellings, counts = list(map(plain, vocabulary)), np.bincount(words, minlength=len(vocabulary))
    totals = Counter[str]()
    for word, count in zip(spellings, counts.tolist(), strict=True):
        totals[word] += count
    marked = Counter({word: n for word, n in totals.items() if not word.isalnum()})
    is_small = np.array([word.isalpha() and word.islower() for word in vocabulary])[words]
    between = np.bincount(words[1:-1][is_small[:-2] & is_small[2:]], minlength=len(vocabulary))

    def matching(pattern: re.Pattern[str]) -> tuple[str, ...]:
        return tuple(sorted(x for x, n in marked.items() if n > 1 and pattern.fullmatch(x)))

    def joins(mark: str) -> bool:
        inner = re.compile(rf"[^\W\d_]+{mark}[^\W\d_]+")
        n_inside = sum(n for word, n in marked.items() if mark in word and inner.fullmatch(word))
        n_apart = sum(between[n] for n, word in enumerate(spellings) if word == mark)
        return bool(n_inside > n_apart if n_inside or n_apart else mark in WordSettings().joiners)

    is_short, is_stop = (
        np.array([x in own for x in spellings]) for own in (_PLAINLY_SHORT, (".",))
    )
    n_parted = int(np.count_nonzero(is_short[words[:-1]] & is_stop[words[1:]]))
    suffixes, prefixes = matching(_SUFFIX), matching(_PREFIX)
    has_apostrophes = any("'" in word[1:-1] for word in marked)
    return WordSettings(
        "".join(x for x in JOINERS if joins(x) or (x == "'" and bool(suffixes or prefixes))),
        suffixes if suffixes or prefixes or has_apostrophes else ("'s",),
        prefixes,
        tuple(x for x in matching(_ABBREVIATION) if marked[x] > totals[x[:-1]]),
        sum(n for x, n in marked.items() if _HANDLE.fullmatch(x)) > marked["@"] + marked["#"],
        n_parted > sum(marked[f"{x}."] for x in _PLAINLY_SHORT),
    )
