"""Boundaries between letters, learnt from a corpus as a chain."""

from dataclasses import replace

from chaintag._support.arrays import Array, Integers
from chaintag.features.characters import ATTRIBUTES, describe
from chaintag.features.templates import Templates
from chaintag.linear import AdaGrad
from chaintag.storage import Record
from chaintag.storage.record import Fields
from chaintag.tokenizer.boundary_model import BoundaryModel, keys_in_batches
from chaintag.tokenizer.constraints import Boundary
from chaintag.tokenizer.letters import letters_of

TEMPLATES = [
    # Nearby letters: all there is to go by in a script without spaces.
    *("gap letter", "gap letter[+1]", "gap letter letter[+1]"),
    *("gap letter[-1] letter", "gap letter[+1] letter[+2]"),
    *("gap kind[-1] kind kind[+1]", "gap kind kind[+1] kind[+2]"),
    # What would be the word before the boundary, and the word after it.
    *("gap run kind[+1]", "gap last_run run kind[+1]", "gap kind rest[+1]"),
    *("gap head", "gap head_shape kind[+1]", "gap tail[+1] kind[+1]", "gap kind tail_shape[+1]"),
    *("gap run rest[+1]", "gap letter[+1] letter[+2] letter[+3]", "gap run letter[+1] rest[+2]"),
]
_TRAINER = AdaGrad(epochs=5, rate=0.3, dropout=0.1, margin=2.0)
_CONTEXT = 256  # letters on either side of a batch


class CharacterModel:
    def __init__(self, model: BoundaryModel, words_hold_spaces: bool) -> None:
        self._model, self._words_hold_spaces = model, words_hold_spaces
        self.chooser = model.chooser(ATTRIBUTES, words_hold_spaces, has_rows=False)

    @classmethod
    def train(
        cls, text: str, truth: Array, seed: int, base: "CharacterModel | None"
    ) -> "CharacterModel":
        """`truth` has, for each offset, the bit of what comes there."""
        (codes, ends, gaps, paragraphs), earlier = letters_of(text), base._model if base else None
        templates, bits = earlier.templates if earlier else TEMPLATES, truth[ends]

        def columns_of(part: slice, offsets: Integers) -> Array:
            return describe(codes[part], gaps[part], offsets)

        keys = keys_in_batches(Templates(templates, ATTRIBUTES), columns_of, paragraphs, _CONTEXT)
        trainer = replace(_TRAINER, seed=seed)
        return cls(
            BoundaryModel.train(templates, keys, bits, paragraphs, trainer, earlier),
            holds_spaces(bits[gaps]) or bool(base and base._words_hold_spaces),
        )

    @classmethod
    def from_record(cls, record: Record) -> "CharacterModel":
        return cls(BoundaryModel.from_record(record), record.value("words_hold_spaces", bool))

    def fields(self) -> Fields:
        return self._model.fields() | {"words_hold_spaces": self._words_hold_spaces}


def holds_spaces(at_gaps: Array) -> bool:
    """Whether a corpus's words do, beyond a slip."""
    return bool((at_gaps == Boundary.MORE_WORD).mean() > 1e-4)
