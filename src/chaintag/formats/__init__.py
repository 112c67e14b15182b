"""Files to sentences and documents, and back: a module for each format."""

from chaintag.formats.corpus import items_of, read_corpus, read_documents, sentences_of
from chaintag.formats.writing import write_corpus

__all__ = ["items_of", "read_corpus", "read_documents", "sentences_of", "write_corpus"]
