"""Raw text as sentences of tokens. `engine.py` lists the stages."""

from chaintag._support.unicode import PARAGRAPH_BREAK
from chaintag.tokenizer.engine import FINEST, Split, Tokenizer

__all__ = ["FINEST", "PARAGRAPH_BREAK", "Split", "Tokenizer", "split_by_rule"]

split_by_rule = Tokenizer().split
