"""Files to sentences, and back."""

from chaintag.corpus.formats import read_corpus, sentences_of, write_corpus
from chaintag.corpus.lines import CorpusError
from chaintag.corpus.sentence import Sentence

__all__ = ["CorpusError", "Sentence", "read_corpus", "sentences_of", "write_corpus"]
