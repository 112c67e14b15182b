"""Boundaries between letters, learnt from a corpus as a chain."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag._support.unicode import code_points, is_space
from chaintag.features.characters import ATTRIBUTES, describe
from chaintag.features.templates import Templates
from chaintag.linear import AdaGrad
from chaintag.storage import Record
from chaintag.storage.record import Fields
from chaintag.tokenizer.boundary_model import BoundaryModel, keys_in_batches
from chaintag.tokenizer.constraints import ANY, MORE_WORD
from chaintag.tokenizer.letters import Letters, letters_of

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
        self._templates = Templates(model.templates, ATTRIBUTES)

    @classmethod
    def train(
        cls, text: str, truth: Array, seed: int, base: "CharacterModel | None"
    ) -> "CharacterModel":
        """`truth` has, for each offset, the bit of what comes there."""
        letters, earlier = letters_of(text), base._model if base else None
        templates, bits = earlier.templates if earlier else TEMPLATES, truth[letters.ends]
        keys, trainer = (
            _key_batches(Templates(templates, ATTRIBUTES), letters),
            replace(_TRAINER, seed=seed),
        )
        return cls(
            BoundaryModel.train(templates, keys, bits, letters.offsets, trainer, earlier),
            holds_spaces(bits[letters.gaps]) or bool(base and base._words_hold_spaces),
        )

    @classmethod
    def from_record(cls, record: Record) -> "CharacterModel":
        return cls(BoundaryModel.from_record(record), record.value("words_hold_spaces", bool))

    def fields(self) -> Fields:
        return self._model.fields() | {"words_hold_spaces": self._words_hold_spaces}

    def boundaries(self, text: str, allowed: Array | None = None) -> Array:
        """For each offset, one of its `allowed` bits, or 0 after white space."""
        allowed = np.full(len(text) + 1, ANY, np.uint8) if allowed is None else allowed
        letters = letters_of(text)
        boundaries = np.append(False, ~is_space(code_points(text))).astype(np.uint8) * MORE_WORD
        if len(letters.codes):
            bits, keys = allowed[letters.ends], _key_batches(self._templates, letters)
            if not self._words_hold_spaces:
                bits[letters.gaps] = ANY - MORE_WORD
            boundaries[letters.ends] = self._model.choose(keys, bits, letters.offsets)
        return boundaries


def holds_spaces(at_gaps: Array) -> bool:
    """Whether a corpus's words do, beyond a slip."""
    return bool((at_gaps == MORE_WORD).mean() > 1e-4)


def _key_batches(templates: Templates, letters: Letters) -> Iterator[Array]:
    def columns_of(part: slice, offsets: Integers) -> Array:
        return describe(letters.codes[part], letters.gaps[part], offsets)

    return keys_in_batches(templates, columns_of, letters.offsets, _CONTEXT)
