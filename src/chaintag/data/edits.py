"""Lemmas as tags: each is the edit that makes a word into its lemma."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from chaintag._support.patterns import pattern
from chaintag._support.unicode import composed
from chaintag.data.rewrites import CASES, Rewrites, in_each_case

LISTED = "listed"  # the tag for a lemma that is looked up, as no other word has its edit
OTHER = "other"  # in scores, for a lemma that no tag makes

_NAME = pattern(r"lemmas?|lemmata", re.IGNORECASE)
_LONGEST_WORD = 64  # that is edited in more than its case
_AFFIX = r"((?:[^\\> ]|\\.)*)"
_TAG = pattern(rf"(lower|same|title)(?: \^{_AFFIX}>{_AFFIX})?(?: \${_AFFIX}>{_AFFIX})?", re.DOTALL)


def is_lemma(name: str | None) -> bool:
    """Whether a column or a layer of this name holds lemmas."""
    return name is not None and bool(_NAME.fullmatch(name))


class Edit(NamedTuple):
    """Its tag is such as `lower $ies>y`, or `lower ^ge> $t>en`."""

    case: str
    old_start: str = ""
    new_start: str = ""
    old_end: str = ""
    new_end: str = ""

    @classmethod
    def between(cls, word: str, lemma: str) -> "Edit":
        """The one that keeps the longest stretch of the word."""
        best, longest = cls("lower", old_end=word.lower(), new_end=lemma), 0
        for case, own in zip(CASES, in_each_case(word), strict=True):
            if own == lemma:
                return cls(case)
            if max(len(own), len(lemma)) <= _LONGEST_WORD:
                from difflib import SequenceMatcher  # slow to import, and only training needs it

                first, start, size = SequenceMatcher(None, own, lemma, False).find_longest_match()
                if size > longest and (size > 1 or first == start == 0):
                    ends = own[first + size :], lemma[start + size :]
                    best, longest = cls(case, own[:first], lemma[:start], *ends), size
        return best

    @classmethod
    def of_tag(cls, tag: str) -> "Edit":
        if (match := _TAG.fullmatch(tag)) is None:
            raise ValueError(f"{tag!r:.40} is no edit")
        return cls(*(re.sub(r"(?s)\\(.)", r"\1", part) for part in match.groups("")))

    def tag(self) -> str:
        a, b, c, d = (re.sub(r"([\\> ])", r"\\\1", part) for part in self[1:])
        return self.case + f" ^{a}>{b}" * bool(a or b) + f" ${c}>{d}" * bool(c or d)


class Edits:
    """A lemma layer's tags at work. Each lemma that a word can have is made by just one of them."""

    def __init__(self, tags: Sequence[str], listed: Mapping[str, str]) -> None:
        """`listed` is by words in lower case."""
        if Edit("same").tag() not in tags or not all(listed.values()):
            raise ValueError("some word would have no lemma")
        self.tags, self.listed = tags, listed
        edits = {n: Edit.of_tag(x) for n, x in enumerate(tags) if x != LISTED}
        self.rewrites = Rewrites(edits, listed, tags.index(LISTED) if LISTED in tags else None)
        self.lemmas = lru_cache(2**14)(self._lemmas)

    def __reduce__(self) -> tuple[Any, ...]:
        return Edits, (self.tags, self.listed)

    def _lemmas(self, word: str) -> dict[int, str]:
        """By the number of each tag that fits the word. Of those that agree, the smallest wins."""
        return {n: self.rewrites.lemma(word, n) for n in self.rewrites.numbers(word)}

    def number_of(self, word: str, lemma: str) -> int | None:
        lemma = composed(lemma)
        return next((n for n, own in self.lemmas(word).items() if own == lemma), None)

    def tags_for(self, words: Sequence[str], lemmas: Sequence[str | None]) -> list[str | None]:
        numbers = (
            lemma and self.number_of(word, lemma) for word, lemma in zip(words, lemmas, strict=True)
        )
        return [
            None if not lemma else self.tags[n] if isinstance(n, int) else OTHER
            for n, lemma in zip(numbers, lemmas, strict=True)
        ]
