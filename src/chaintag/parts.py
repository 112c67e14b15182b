"""What a trained tagger consists of, and its place in a model file."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from chaintag.chain import Moves
from chaintag.limits import check_tag_count
from chaintag.modelfile import Record
from chaintag.models import Model, model_class
from chaintag.spans import SCHEMES, legal_moves
from chaintag.text.segmenter import Segmenter

_MOVES = ("transitions", "start", "stop")


@dataclass(frozen=True)
class Parts:
    model: Model
    tagset: tuple[str, ...]
    scheme: str | None  # None unless the tags mark spans
    segmenter: Segmenter | None
    conllu_column: str | None  # the one it was trained on, and so reads and writes by default
    credit: str | None = None  # for the data, where its licence asks for that

    def fields(self) -> dict[str, Any]:
        moves = self.model.moves
        return {
            "kind": self.model.kind,
            "tagset": list(self.tagset),
            "scheme": self.scheme,
            "conllu_column": self.conllu_column,
            "credit": self.credit,
            "words": self.model.lexicon.words,
            # The scheme says which moves are forbidden, so the file needs no infinities.
            **{name: np.nan_to_num(getattr(moves, name), neginf=0) for name in _MOVES},
            "model": self.model.fields(),
            "segmenter": self.segmenter and self.segmenter.fields(),
        }

    @classmethod
    def from_record(cls, record: Record) -> "Parts":
        tagset, scheme = record.strings("tagset"), record.optional("scheme", str)
        n_tags = len(tagset)
        check_tag_count(n_tags)
        if not tagset or len(set(tagset)) < n_tags or scheme not in (None, *SCHEMES):
            raise ValueError("its tag set is empty, repeats a tag, or follows no known scheme")
        scores = (
            record.finite(name, *barriers.shape) + barriers
            for name, barriers in zip(_MOVES, legal_moves(tagset, scheme).scores(), strict=True)
        )
        model = model_class(record.value("kind", str)).from_record(
            record.part("model"), record.strings("words"), Moves(n_tags, *scores)
        )
        splits = record.optional("segmenter", dict) is not None
        return cls(
            model,
            tuple(tagset),
            scheme,
            Segmenter.from_record(record.part("segmenter")) if splits else None,
            record.optional("conllu_column", str),
            record.optional("credit", str),
        )
