"""Splitting at white space and punctuation, for models that have not learnt to split."""

import re
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from chaintag._support.arrays import Array
from chaintag._support.patterns import pattern
from chaintag._support.unicode import SPACE
from chaintag.tokenizer.canonical import split_canonically
from chaintag.tokenizer.characters import CLOSERS, PARAGRAPH_BREAK, STOPS, UNSPACED, attaches
from chaintag.tokenizer.constraints import MORE_WORD, SENTENCE_END, WORD_END
from chaintag.tokenizer.places import Places, TokenSpans
from chaintag.tokenizer.pretokens import PretokenCache
from chaintag.tokenizer.rules import Rules
from chaintag.tokenizer.word_settings import WordSettings, plain

_LETTER = rf"[^\W{UNSPACED}]"


class RuleCutter:
    def __init__(self, habits: WordSettings, conventions: Rules = Rules()) -> None:  # noqa: B008
        self._habits, self._abbreviations = habits, set(habits.abbreviations)
        self._conventions = replace(
            conventions, overruled=conventions.overruled | habits.overruled()
        )
        marks = re.escape(habits.joiners.replace("'", "'’"))
        joint = "|".join([r"(?<=\d)[.,:](?=\d)", *([f"[{marks}]"] if marks else [])])
        word = f"{_LETTER}+(?:(?:{joint}){_LETTER}+)*"
        initials = rf"(?:(?![\d_]){_LETTER}\.){{2,}}(?!\w)"
        self._token = pattern(rf"{initials}|({word})|\w|([^\w{SPACE}])\2*")
        self._cache = PretokenCache(self._conventions, self._cut)

    def split(self, text: str) -> list[TokenSpans]:
        return list(split_canonically(self.split_as_given, text))

    def split_as_given(self, text: str) -> list[TokenSpans]:
        chunks, allowed = self._cache.read(text), self._conventions.in_context(text)
        chunks.bend_to(allowed)
        chunks.choices[chunks.ends[chunks.paragraphs[1:] - 1]] = WORD_END
        return _sentences(text, list(chain.from_iterable(Places.chosen(chunks.choices))), allowed)

    def sentences_of(self, text: str, tokens: TokenSpans) -> list[TokenSpans]:
        return _sentences(text, tokens, self._conventions.in_context(text))

    def _cut(self, text: str, allowed: Array) -> Array:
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
            is_stop = text[middle] == "." and last == middle + 1 and last - first < 16
            return is_stop and plain(text[first:last]) in self._abbreviations
        return attaches(text[middle]) or text[middle - 1] == "\u200d"

    def _without_clitics(self, text: str, first: int, last: int) -> TokenSpans:
        word, cuts = text[first:last], {first, last}
        for suffix in self._habits.suffixes:
            if plain(word[-len(suffix) :]) == suffix:
                cuts.add(max(last - len(suffix), first))
                break
        else:
            for prefix in self._habits.prefixes:
                if plain(word[: len(prefix)]) == prefix:
                    cuts.add(min(first + len(prefix), last))
        return list(pairwise(sorted(cuts)))


def _sentences(text: str, tokens: TokenSpans, allowed: Array) -> list[TokenSpans]:
    sentences: list[TokenSpans] = []
    breaks = (match.start() for match in PARAGRAPH_BREAK.finditer(text))
    next_break, ended, choices, before = -1, False, allowed.tobytes(), 0
    for first, last in tokens:
        character, starts, closes = text[first], next_break < first, False
        while next_break < first:
            next_break = next(breaks, len(text))
        starts = starts or choices[before] == SENTENCE_END
        if ended and not starts:
            touches = first == before
            closes = touches and character in CLOSERS
            goes_on = (touches and text[first - 1].isascii()) or character.islower()
            may_end = choices[before] & SENTENCE_END != 0
            starts = may_end and not (closes or goes_on or character in STOPS)
        if starts:
            sentences.append([])
        ended, before = closes or character in STOPS, last
        sentences[-1].append((first, last))
    return sentences


split_by_rule = RuleCutter(WordSettings()).split


def is_closed(text: str, last: TokenSpans) -> bool:
    """Whether a text's last sentence is over: its paragraph is, or it has its final stop."""
    tokens = (text[start:end].strip(CLOSERS) for start, end in reversed(last))
    stop = next(filter(None, tokens), None)
    has_stop = stop is not None and not stop.strip(STOPS)
    return has_stop or bool(PARAGRAPH_BREAK.search(text, last[-1][1]))
