"""What a tagger thought of a sentence or got wrong in a corpus, as numbers and as pages."""

from chaintag.explain.errors_page import errors_page
from chaintag.explain.explanation import Explanation, explain_text
from chaintag.explain.page import html_page

__all__ = ["Explanation", "errors_page", "explain_text", "html_page"]
