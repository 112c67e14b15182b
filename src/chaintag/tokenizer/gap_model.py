"""The boundary at the white space after each pre-token, learnt from a corpus as a chain."""

from collections import Counter
from dataclasses import replace

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag.features.templates import Templates
from chaintag.linear import AdaGrad
from chaintag.storage import Record
from chaintag.storage.record import Fields
from chaintag.tokenizer._pretokens import pretokens_in
from chaintag.tokenizer.boundary_model import BoundaryModel, keys_in_batches
from chaintag.tokenizer.character_model import holds_spaces
from chaintag.tokenizer.constraints import Boundary
from chaintag.tokenizer.letters import OF_PRETOKEN, describe_pretokens

TEMPLATES = [
    *("", "last", "first[+1]"),
    *(
        "run",
        "run first[+1]",
        "last_run run first[+1]",
        "chunk",
        "shape first[+1]",
        "last first[+1]",
    ),
    *("opening[+1] first[+1]", "last opening[+1] first[+1]", "chunk[+1]", "last shape[+1]"),
    *("chunk chunk[+1]", "shape[-1] shape first[+1]", "last shape[+1] shape[+2]"),
    *("chunk[-1] chunk", "chunk[+1] chunk[+2]"),
]
_TRAINER = AdaGrad(epochs=6, rate=0.15, dropout=0.25, margin=2.0)
_DAMPING = 0.7
_REACH = 2


class GapModel:
    def __init__(self, model: BoundaryModel, words_hold_spaces: bool) -> None:
        self._model, self._words_hold_spaces = model, words_hold_spaces
        self.chooser = model.chooser(OF_PRETOKEN, words_hold_spaces, has_rows=True)

    @classmethod
    def train(cls, text: str, truth: Array, seed: int, base: "GapModel | None") -> "GapModel":
        """`truth` has, for each offset, the bit of what comes there."""
        pretokens, ends, paragraphs = _spelt(text)
        distinct = {pretoken: n for n, pretoken in enumerate(dict.fromkeys(pretokens))}
        attributes = describe_pretokens(list(distinct)).take(
            list(map(distinct.__getitem__, pretokens)), axis=1
        )
        earlier, bits = base._model if base else None, truth[ends]
        templates = earlier.templates if earlier else TEMPLATES
        keys = keys_in_batches(
            Templates(templates, OF_PRETOKEN), lambda x, _: attributes[:, x], paragraphs, _REACH
        )
        trainer = replace(_TRAINER, seed=seed)
        model = BoundaryModel.train(templates, keys, bits, paragraphs, trainer, earlier)
        return cls(model, holds_spaces(bits) or bool(base and base._words_hold_spaces))

    @classmethod
    def from_record(cls, record: Record) -> "GapModel":
        model = BoundaryModel.from_record(record.part("gaps"))
        return cls(model, record.value("words_hold_spaces", bool))

    def fields(self) -> Fields:
        return {"gaps": self._model.fields(), "words_hold_spaces": self._words_hold_spaces}


def _spelt(text: str) -> tuple[list[str], Integers, Integers]:
    """The pre-tokens, their ends, and the offsets of the paragraphs among them."""
    starts, ends, paragraphs = pretokens_in(text)
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    return [text[start:end] for start, end in spans], ends, paragraphs


def apart(text: str, truth: Array) -> tuple[str, Array]:
    """Each pre-token as a paragraph. New text has new ones, so common ones are thinned."""
    (pretokens, ends, _), bits = _spelt(text), truth.tobytes()
    counts = Counter(
        (x, bits[end - len(x) + 1 : end]) for x, end in zip(pretokens, ends.tolist(), strict=True)
    )
    kept = [pair for pair, n in counts.items() for _ in range(round(n**_DAMPING))]
    after = bytes([Boundary.SENTENCE_END, Boundary.ANY, Boundary.ANY])
    marks = bytes([Boundary.ANY]) + after.join(inner for _, inner in kept) + after
    return "\n\n".join(pretoken for pretoken, _ in kept), np.frombuffer(marks, np.uint8)
