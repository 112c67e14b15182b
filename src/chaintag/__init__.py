"""Sequence labelling: HMM, CRF and BiLSTM-CRF taggers on one set of compiled chain kernels."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from chaintag.chain import Chain, NoPathError
    from chaintag.corpus import CorpusError, Sentence, read_corpus, write_corpus
    from chaintag.entities import Entity
    from chaintag.evaluation import Report, score_tags
    from chaintag.modelfile import ModelFileError
    from chaintag.tagger import Tagger, Token
else:
    # Names load on first use, because spaCy imports this package whenever it starts.
    _HOMES = {
        "chain": ("Chain", "NoPathError"),
        "corpus": ("CorpusError", "Sentence", "read_corpus", "write_corpus"),
        "entities": ("Entity",),
        "evaluation": ("Report", "score_tags"),
        "modelfile": ("ModelFileError",),
        "tagger": ("Tagger", "Token"),
    }

    def __getattr__(name: str) -> object:
        if name in ("torch", "sklearn", "spacy"):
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
    "Entity",
    "ModelFileError",
    "NoPathError",
    "Report",
    "Sentence",
    "Tagger",
    "Token",
    "read_corpus",
    "score_tags",
    "write_corpus",
]
