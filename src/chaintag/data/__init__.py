"""Data that says what it is: sentences with named columns, documents, layers and batches."""

from chaintag.data.adjustments import SpanWarning
from chaintag.data.batch import Batch
from chaintag.data.document import Document
from chaintag.data.layer import Layer
from chaintag.data.sentence import Sentence
from chaintag.data.source import CorpusError
from chaintag.data.token import Token

__all__ = ["Batch", "CorpusError", "Document", "Layer", "Sentence", "SpanWarning", "Token"]
