"""What a tagger thought of a sentence, as numbers and as a page."""

from chaintag.explain.explanation import Explanation, explain_sentence
from chaintag.explain.page import html_page

__all__ = ["Explanation", "explain_sentence", "html_page"]
