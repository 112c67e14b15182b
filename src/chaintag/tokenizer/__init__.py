"""Raw text as letters, and as sentences of tokens, each a (start, end) in the string as given."""

from chaintag.tokenizer.characters import PARAGRAPH_BREAK
from chaintag.tokenizer.places import TokenSpans
from chaintag.tokenizer.rule_cutter import RuleCutter, is_closed, split_by_rule
from chaintag.tokenizer.words import Split, words_at, words_of

__all__ = [
    "PARAGRAPH_BREAK",
    "RuleCutter",
    "Split",
    "TokenSpans",
    "is_closed",
    "split_by_rule",
    "words_at",
    "words_of",
]
