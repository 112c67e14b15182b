"""Cuts pre-tokens at punctuation, for a tokenizer that has not learnt to."""

import re
from itertools import pairwise

import numpy as np

from chaintag._support.arrays import Array
from chaintag._support.patterns import pattern
from chaintag._support.unicode import SPACE
from chaintag.data.segmentation import TokenSpans
from chaintag.tokenizer.characters import UNSPACED, attaches
from chaintag.tokenizer.constraints import MORE_WORD, WORD_END
from chaintag.tokenizer.word_settings import WordSettings, plain

_LETTER = rf"[^\W{UNSPACED}]"


class RuleCutter:
    def __init__(self, settings: WordSettings) -> None:
        self._settings, self._abbreviations = settings, set(settings.abbreviations)
        marks = re.escape(settings.joiners.replace("'", "'’"))
        joint = "|".join([r"(?<=\d)[.,:](?=\d)", *([f"[{marks}]"] if marks else [])])
        word = f"{_LETTER}+(?:(?:{joint}){_LETTER}+)*"
        initials = rf"(?:(?![\d_]){_LETTER}\.){{2,}}(?!\w)"
        self._token = pattern(rf"{initials}|({word})|\w|([^\w{SPACE}])\2*")

    def boundaries(self, text: str, allowed: Array) -> Array:
        is_end = allowed & MORE_WORD == 0
        is_end[[end for _, end in self.tokens(text, 0, len(text))]] = True
        return np.where(is_end & (allowed != MORE_WORD), WORD_END, MORE_WORD).astype(np.uint8)

    def tokens(self, text: str, start: int, end: int) -> TokenSpans:
        part = text[start:end]
        if not part.isascii():
            # Marks are not word characters to `re`. After a letter they stand in as one.
            marks = "".join(filter(attaches, set(part)))
            if marks:
                part = re.sub(f"(?<={_LETTER})[{marks}]+", lambda x: "a" * len(x[0]), part)
        tokens: TokenSpans = []
        for match in self._token.finditer(part):
            first, last = start + match.start(), start + match.end()
            if tokens and tokens[-1][1] == first and self._goes_on(text, *tokens[-1], last):
                tokens[-1] = tokens[-1][0], last
            elif match[1] and ("'" in match[1] or "’" in match[1]):
                tokens += self._without_clitics(text, first, last)
            else:
                tokens.append((first, last))
        return tokens

    def _goes_on(self, text: str, first: int, middle: int, last: int) -> bool:
        """Whether the second of two tokens that touch belongs to the first."""
        if text[middle].isascii():
            is_full_stop = text[middle] == "." and last == middle + 1 and last - first < 16
            return is_full_stop and plain(text[first:last]) in self._abbreviations
        return attaches(text[middle]) or text[middle - 1] == "\u200d"

    def _without_clitics(self, text: str, first: int, last: int) -> TokenSpans:
        word, cuts = text[first:last], {first, last}
        for suffix in self._settings.suffixes:
            if plain(word[-len(suffix) :]) == suffix:
                cuts.add(max(last - len(suffix), first))
                break
        else:
            for prefix in self._settings.prefixes:
                if plain(word[: len(prefix)]) == prefix:
                    cuts.add(min(first + len(prefix), last))
        return list(pairwise(sorted(cuts)))
