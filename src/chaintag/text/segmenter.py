"""Word and sentence boundaries, learnt as a chain over letters."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from chaintag.arrays import Array, Floats, Integers
from chaintag.chain import Chain, Moves
from chaintag.features._templates import Templates
from chaintag.features.learning import Examples, Schedule, learn
from chaintag.features.weights import Weights
from chaintag.modelfile import Record
from chaintag.progress import silent
from chaintag.spans import legal_moves
from chaintag.text._characters import ATTRIBUTES, describe
from chaintag.text.letters import Letters, code_points, is_space, letters_of
from chaintag.text.rules import TokenSpans

# What follows a letter.
_TAGS = ("more of its word", "the end of its word", "the end of its sentence")
MORE_WORD, WORD_END, SENTENCE_END = range(len(_TAGS))

TEMPLATES = [
    # Nearby letters: all there is to go by in a script without spaces.
    *("gap letter", "gap letter[+1]", "gap letter letter[+1]"),
    *("gap letter[-1] letter", "gap letter[+1] letter[+2]"),
    *("gap kind[-1] kind kind[+1]", "gap kind kind[+1] kind[+2]"),
    # What would be the word before the boundary, and the word after it.
    *("gap run kind[+1]", "gap last_run run kind[+1]", "gap kind rest[+1]"),
    *("gap head", "gap head_shape kind[+1]", "gap tail[+1] kind[+1]", "gap kind tail_shape[+1]"),
]
SCHEDULE = Schedule(epochs=4, rate=0.2, dropout=0.1, margin=0.0)
MOST_TRAINING_LETTERS = 2_000_000
_SENTENCES_PER_PARAGRAPH = 20  # where the treebank marks none
_BATCH_LETTERS = 16_384
_CONTEXT = 256  # letters on either side of a batch


class Written(Protocol):
    """A sentence as it was written."""

    @property
    def text(self) -> str: ...
    @property
    def tokens(self) -> str: ...
    @property
    def starts_paragraph(self) -> bool: ...
    @property
    def space_after(self) -> bool: ...


class Segmenter:
    def __init__(
        self, templates: list[str], weights: Weights, moves: Moves, words_hold_spaces: bool
    ) -> None:
        self._template_names, self._templates = templates, Templates(templates, ATTRIBUTES)
        self._weights, self._lookup, self._moves = weights, weights.lookup(moves), moves
        self._words_hold_spaces = words_hold_spaces

    @classmethod
    def train(cls, sentences: Sequence[Written], seed: int) -> "Segmenter":
        letters, tags = _labelled_letters(sentences)
        keys = _key_batches(Templates(TEMPLATES, ATTRIBUTES), letters)
        examples = Examples(keys, len(TEMPLATES), tags, letters.offsets)
        words_hold_spaces = bool((tags[letters.gaps] == MORE_WORD).mean() > 1e-4)
        del letters
        legal = legal_moves(_TAGS, None)
        weights, moves = learn(examples, legal, SCHEDULE, seed, silent, calibrate=False)
        return cls(TEMPLATES, weights, moves, words_hold_spaces)

    @classmethod
    def from_record(cls, record: Record) -> "Segmenter":
        return cls(
            record.strings("templates"),
            Weights.from_record(record.part("weights"), 3),
            Moves(3, record.finite("transitions", 3, 3), record.finite("start", 3)),
            record.value("words_hold_spaces", bool),
        )

    def fields(self) -> dict[str, Any]:
        return {
            "templates": self._template_names,
            "weights": self._weights._asdict(),
            "transitions": self._moves.transitions,
            "start": self._moves.start,
            "words_hold_spaces": self._words_hold_spaces,
        }

    def split(self, text: str) -> list[TokenSpans]:
        letters = letters_of(text)
        if not len(letters.codes):
            return []
        tags = Chain._from_parts(self._emissions(letters), self._moves, letters.offsets).viterbi()[
            0
        ]
        lasts = np.flatnonzero(tags != MORE_WORD)
        firsts = np.append(0, lasts[:-1] + 1)
        tokens = list(
            zip(letters.starts[firsts].tolist(), letters.ends[lasts].tolist(), strict=True)
        )
        ends = np.flatnonzero(tags[lasts] == SENTENCE_END) + 1
        return [tokens[first:end] for first, end in pairwise([0, *ends.tolist()])]

    def _emissions(self, letters: Letters) -> Floats:
        batches = _key_batches(self._templates, letters)
        emissions = np.concatenate([self._lookup.emissions(keys) for keys in batches])
        if not self._words_hold_spaces:
            emissions[letters.gaps, MORE_WORD] = -np.inf
        emissions[letters.offsets[1:] - 1, :SENTENCE_END] = -np.inf
        return emissions


def _key_batches(templates: Templates, letters: Letters) -> Iterator[Array]:
    n_letters = len(letters.codes)
    for first in range(0, n_letters, _BATCH_LETTERS):
        low, high = max(first - _CONTEXT, 0), min(first + _BATCH_LETTERS + _CONTEXT, n_letters)
        inner = letters.offsets[slice(*np.searchsorted(letters.offsets, [low + 1, high]))]
        offsets = np.concatenate([[low], inner, [high]]) - low
        attributes = describe(letters.codes[low:high], letters.gaps[low:high], offsets)
        keys = templates.keys(attributes, np.arange(high - low, dtype=np.int32), offsets)
        yield keys[first - low : first - low + _BATCH_LETTERS]


def _labelled_letters(sentences: Sequence[Written]) -> tuple[Letters, Integers]:
    pieces, in_paragraph = [], 0
    for sentence in sentences:
        if sentence.starts_paragraph or in_paragraph == _SENTENCES_PER_PARAGRAPH:
            pieces.append("\n\n")
            in_paragraph = 0
        pieces.append(sentence.text + " " * sentence.space_after)
        in_paragraph += 1
    text = "".join(pieces)
    letters = letters_of(text)

    # The same characters again, with a mark after each token that says what it ends.
    marked = code_points("".join(sentence.tokens + "\r" for sentence in sentences))
    visible = ~is_space(marked)
    marks = np.flatnonzero((marked == ord("\n")) | (marked == ord("\r")))
    last_characters = np.flatnonzero(~is_space(code_points(text)))[np.cumsum(visible)[marks] - 1]
    tags = np.full(len(letters.codes), MORE_WORD, np.int32)
    last_letters = np.searchsorted(letters.starts, last_characters, side="right") - 1
    tags[last_letters] = np.where(marked[marks] == ord("\r"), SENTENCE_END, WORD_END)
    return letters, tags
