"""Raw text to sentences of tokens, each a (start, end) in the string as given."""

from chaintag.text.rules import Splitter, TokenSpans, split_by_rule

__all__ = ["Splitter", "TokenSpans", "split_by_rule"]
