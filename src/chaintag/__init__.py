"""Sequence labelling: HMM, CRF and neural taggers on one set of compiled chain kernels."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from chaintag.chain import Chain, Moves, NoPathError
    from chaintag.data import CorpusError, Document, Sentence, SpanWarning, Token
    from chaintag.encoder import WordEncoder
    from chaintag.evaluation import Report, score_tags
    from chaintag.formats import read_corpus, read_documents, write_corpus
    from chaintag.inference import Entity, TextEntity
    from chaintag.storage import ModelFileError
    from chaintag.tagger import Tagger
else:
    # Names load on first use, because spaCy imports this package whenever it starts.
    _HOMES = {
        "chain": ("Chain", "Moves", "NoPathError"),
        "data": ("CorpusError", "Document", "Sentence", "SpanWarning", "Token"),
        "encoder": ("WordEncoder",),
        "evaluation": ("Report", "score_tags"),
        "formats": ("read_corpus", "read_documents", "write_corpus"),
        "inference": ("Entity", "TextEntity"),
        "storage": ("ModelFileError",),
        "tagger": ("Tagger",),
    }

    def __getattr__(name: str) -> object:
        if name in ("torch", "sklearn", "spacy", "crfsuite"):
            return import_module(f"chaintag.{name}")
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"chaintag.{home}"), name))
        raise AttributeError(f"module 'chaintag' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "Chain",
    "CorpusError",
    "Document",
    "Entity",
    "ModelFileError",
    "Moves",
    "NoPathError",
    "Report",
    "Sentence",
    "SpanWarning",
    "Tagger",
    "TextEntity",
    "Token",
    "WordEncoder",
    "read_corpus",
    "read_documents",
    "score_tags",
    "write_corpus",
]
