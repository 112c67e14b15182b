"""Raw text as letters, and as sentences of tokens, each a (start, end) in the string as given."""

from chaintag.text.characters import PARAGRAPH_BREAK
from chaintag.text.places import TokenSpans
from chaintag.text.rules import Rules, is_closed, split_by_rule
from chaintag.text.words import Split, words_at, words_of

__all__ = [
    "PARAGRAPH_BREAK",
    "Rules",
    "Split",
    "TokenSpans",
    "is_closed",
    "split_by_rule",
    "words_at",
    "words_of",
]
