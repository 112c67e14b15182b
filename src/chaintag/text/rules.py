"""Splitting at white space and punctuation, for models that have not learnt to split."""

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias
from unicodedata import category

TokenSpans: TypeAlias = list[tuple[int, int]]
Split: TypeAlias = Callable[[str], list[TokenSpans]]

PARAGRAPH_BREAK = re.compile(r"(?:\n|\r(?!\n))[^\S\r\n]*[\r\n]|\u2029")
_TOKEN = re.compile(r"\w+(?:(?:['’-]|(?<=\d)[.,:](?=\d))\w+)*|([^\w\s\ufeff])\1*")
_ENDS_SENTENCE = ".!?…。！？؟।"
_CLOSES = "\"')]}»”’」』"


def attaches(character: str) -> bool:
    """Whether a character belongs with the one before it: an accent, a joiner, a skin tone."""
    return (
        category(character)[0] == "M"
        or character in "\u200c\u200d"
        or "\u1160" <= character <= "\u11ff"  # the vowel or final consonant of a Hangul syllable
        or "\U0001f3fb" <= character <= "\U0001f3ff"
    )


def paragraphs(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for match in PARAGRAPH_BREAK.finditer(text):
        yield start, match.start()
        start = match.end()
    yield start, len(text)


def split_by_rule(text: str) -> list[TokenSpans]:
    sentences = []
    for start, end in paragraphs(text):
        sentence: TokenSpans = []
        ended = False
        for first, last in _tokens(text, start, end):
            character = text[first]
            closes = ended and character in _CLOSES and first == sentence[-1][1]
            if ended and not closes and character not in _ENDS_SENTENCE:
                touches = first == sentence[-1][1] and text[first - 1].isascii()
                if not touches and not character.islower():
                    sentences.append(sentence)
                    sentence = []
            sentence.append((first, last))
            ended = closes or character in _ENDS_SENTENCE
        if sentence:
            sentences.append(sentence)
    return sentences


def is_closed(text: str, last: TokenSpans) -> bool:
    """Whether a text's last sentence is over: its paragraph is, or it has its final stop."""
    tokens = (text[start:end].strip(_CLOSES) for start, end in reversed(last))
    stop = next(filter(None, tokens), None)
    has_stop = stop is not None and not stop.strip(_ENDS_SENTENCE)
    return has_stop or bool(PARAGRAPH_BREAK.search(text, last[-1][1]))


def _tokens(text: str, start: int, end: int) -> TokenSpans:
    part = text[start:end]
    if not part.isascii():
        # Marks are not word characters to `re`. After a letter they stand in as one.
        marks = "".join(filter(attaches, set(part)))
        if marks:
            part = re.sub(f"(?<=\\w)[{marks}]+", lambda match: "a" * len(match[0]), part)
    tokens: TokenSpans = []
    for match in _TOKEN.finditer(part):
        first, last = start + match.start(), start + match.end()
        joined = not text[first].isascii() and (
            attaches(text[first]) or text[first - 1] == "\u200d"
        )
        if joined and tokens and tokens[-1][1] == first:
            first = tokens.pop()[0]
        tokens.append((first, last))
    return tokens


def words_at(text: str, spans: TokenSpans) -> list[str]:
    """A line break inside a word is a space like any other."""
    return [" ".join(text[start:end].split()) for start, end in spans]
