"""Raw text as sentences of tokens. `engine.py` lists the stages."""

from chaintag.tokenizer.engine import FINEST, Split, Tokenizer

__all__ = ["FINEST", "Split", "Tokenizer", "split_by_rule"]

split_by_rule = Tokenizer().split
