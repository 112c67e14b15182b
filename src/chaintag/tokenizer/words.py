"""The words that stand at places in a text."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from chaintag._support.patterns import pattern
from chaintag._support.unicode import SPACE
from chaintag.tokenizer._pretokens import plain_words
from chaintag.tokenizer.places import Places, TokenSpans
from chaintag.tokenizer.rules import LINE_HYPHEN

Split: TypeAlias = Callable[[str], Sequence[TokenSpans]]

_SPACES = pattern(f"[{SPACE}]+")
_UNSEEN = pattern(f"{LINE_HYPHEN.pattern}|[\u00ad\u2060]")


class Part(tuple[int, int]):
    """The place of a word in a token of several. If it is not spelt there, that is the token's."""

    word: str | None
    is_first: bool

    @classmethod
    def at(cls, span: tuple[int, int], word: str | None, is_first: bool) -> "Part":
        part = cls(span)
        part.word, part.is_first = word, is_first
        return part


def words_at(text: str, spans: TokenSpans) -> list[str]:
    """A line break inside a word is a space, or takes its hyphen with it."""
    words = [text[start:end] for start, end in spans]
    if not "".join(words).isprintable() or "  " in "".join(words):
        words = [_SPACES.sub(" ", _UNSEEN.sub("", word)).strip() or word for word in words]
    if Part in map(type, spans):
        return [
            getattr(span, "word", None) or word for span, word in zip(spans, words, strict=True)
        ]
    return words


def words_of(text: str, sentences: Sequence[TokenSpans]) -> list[list[str]]:
    if not isinstance(sentences, Places):
        return [words_at(text, spans) for spans in sentences]
    found = enumerate(plain_words(text, sentences.spans, sentences.offsets))
    return [words_at(text, sentences[n]) if words is None else words for n, words in found]


def tokens_at(text: str, spans: TokenSpans) -> tuple[list[str], tuple[int, ...]]:
    """As `Written` has them: the tokens, and which words go on with the token before."""
    tokens = [text[start:end] for start, end in spans]
    if Part not in map(type, spans):
        return tokens, ()
    later = tuple(n for n, x in enumerate(spans) if isinstance(x, Part) and not x.is_first)
    for n in later:
        if n and spans[n] == spans[n - 1]:
            tokens[n] = ""
    return tokens, later
