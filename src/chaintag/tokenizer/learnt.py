"""Splitting as a corpus was split: one chain cuts each chunk, and another judges the gaps."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag.features import characters
from chaintag.features.templates import Templates
from chaintag.linear import AdaGrad
from chaintag.storage import Record
from chaintag.storage.record import Fields
from chaintag.tokenizer import Split
from chaintag.tokenizer.boundary_model import BoundaryModel, keys_in_batches
from chaintag.tokenizer.character_model import CharacterModel, holds_spaces
from chaintag.tokenizer.constraints import ANY, MORE_WORD, SENTENCE_END
from chaintag.tokenizer.letters import letters_of
from chaintag.tokenizer.places import Places
from chaintag.tokenizer.pretokens import PretokenCache, Pretokens, pretokens_in
from chaintag.tokenizer.rules import Rules

# A chunk's attributes are those of its last letter and of its first. Model files depend on these.
_OF_LAST = {
    "last": "kind",
    "run": "run",
    "last_run": "last_run",
    "chunk": "head",
    "shape": "head_shape",
}
_OF_FIRST = {"first": "kind", "opening": "rest"}
_ATTRIBUTES = (*_OF_LAST, *_OF_FIRST)
_HALF = 24  # characters at either end of a long chunk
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


class LearntModels:
    def __init__(
        self, cutter: CharacterModel, gaps: BoundaryModel, words_hold_spaces: bool
    ) -> None:
        self._cutter, self._gaps, self._words_hold_spaces = cutter, gaps, words_hold_spaces
        self._templates = Templates(gaps.templates, _ATTRIBUTES)

    @classmethod
    def train(
        cls, text: str, truth: Array, seed: int, base: "LearntModels | None"
    ) -> "LearntModels":
        """`truth` has, for each offset, the bit of what comes there."""
        starts, ends, paragraphs = pretokens_in(text)
        chunks = [
            text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]
        cutter = CharacterModel.train(
            *_apart(chunks, ends, truth), seed, base._cutter if base else None
        )
        distinct = {chunk: n for n, chunk in enumerate(dict.fromkeys(chunks))}
        attributes = _describe(list(distinct)).take(list(map(distinct.__getitem__, chunks)), axis=1)
        templates, bits = base._gaps.templates if base else TEMPLATES, truth[ends]
        keys = _key_batches(Templates(templates, _ATTRIBUTES), attributes, paragraphs)
        trainer = replace(_TRAINER, seed=seed)
        gaps = BoundaryModel.train(
            templates, keys, bits, paragraphs, trainer, base._gaps if base else None
        )
        return cls(cutter, gaps, holds_spaces(bits) or bool(base and base._words_hold_spaces))

    @classmethod
    def from_record(cls, record: Record) -> "LearntModels":
        cutter, gaps = CharacterModel.from_record(record.part("cutter")), record.part("gaps")
        return cls(cutter, BoundaryModel.from_record(gaps), record.value("words_hold_spaces", bool))

    def fields(self) -> Fields:
        return {
            "cutter": self._cutter.fields(),
            "gaps": self._gaps.fields(),
            "words_hold_spaces": self._words_hold_spaces,
        }

    def under(self, conventions: Rules) -> Split:
        cache = PretokenCache(conventions, self._cutter.choices, _describe)
        return lambda text: self._split(cache.read(text), conventions.in_context(text))

    def _split(self, chunks: Pretokens, allowed: Array) -> Places:
        if not len(chunks.ends):
            return Places.chosen(chunks.choices)
        chunks.bend_to(allowed)
        bits = allowed[chunks.ends]
        if not self._words_hold_spaces:
            bits[bits != MORE_WORD] &= ANY - MORE_WORD
        keys = _key_batches(self._templates, chunks.attributes, chunks.paragraphs)
        chunks.choices[chunks.ends] = self._gaps.choose(keys, bits, chunks.paragraphs)
        return Places.chosen(chunks.choices)


def _apart(chunks: list[str], ends: Integers, truth: Array) -> tuple[str, Array]:
    """Each chunk as a paragraph. New text has new chunks, so common ones are there less often."""
    bits = truth.tobytes()
    counts = Counter(
        (x, bits[end - len(x) + 1 : end]) for x, end in zip(chunks, ends.tolist(), strict=True)
    )
    kept = [pair for pair, n in counts.items() for _ in range(round(n**_DAMPING))]
    after = bytes([SENTENCE_END, ANY, ANY])
    marks = bytes([ANY]) + after.join(inner for _, inner in kept) + after
    return "\n\n".join(chunk for chunk, _ in kept), np.frombuffer(marks, np.uint8)


def _describe(chunks: list[str]) -> Array:
    """[attributes, chunks]"""
    short = (x if len(x) <= 2 * _HALF else x[:_HALF] + x[-_HALF:] for x in chunks)
    letters = letters_of("\n\n".join(short))
    columns = dict(
        zip(
            characters.ATTRIBUTES,
            characters.describe(letters.codes, letters.gaps, letters.offsets),
            strict=True,
        )
    )
    lasts, firsts = letters.offsets[1:] - 1, letters.offsets[:-1]
    return np.array(
        [
            *(columns[x][lasts] for x in _OF_LAST.values()),
            *(columns[x][firsts] for x in _OF_FIRST.values()),
        ]
    )


def _key_batches(templates: Templates, attributes: Array, paragraphs: Integers) -> Iterator[Array]:
    return keys_in_batches(templates, lambda part, _: attributes[:, part], paragraphs, _REACH)
