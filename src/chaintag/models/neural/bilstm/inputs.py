"""Sentences as the tensors that the network reads."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from chaintag._support.arrays import Floats, Integers
from chaintag._support.patterns import pattern
from chaintag._support.unicode import normalized

PADDING, UNKNOWN, EDGE = range(3)
_RESERVED = 3
_LETTERS_PER_END = 9  # of a longer word, the middle is left out
_SEPARATOR = pattern(r"(?<=.)[ _-](?=.)")
_WIDTH = 2 * _LETTERS_PER_END + 2


class Spellings(NamedTuple):
    """For each word type, its rows in the network's tables."""

    forms: Integers
    parts: Integers  # [types, 2]: the forms at the ends of a word with spaces or hyphens
    vectors: Integers
    letters: Integers  # [types, _WIDTH]


class Inputs(NamedTuple):
    forms: Tensor  # [B, T]
    parts: Tensor  # [B, T, 2]
    vectors: Tensor  # [B, T]
    types: Tensor  # [B, T]: rows of `letters`
    letters: Tensor  # [types, letters]
    mask: Tensor  # [B, T]; padding is on the right


@dataclass(frozen=True)
class Alphabet:
    forms: list[str]  # lower case
    letters: list[str]  # decomposed, so that accents and Hangul syllables share their parts
    vector_words: list[str]

    @classmethod
    def of(cls, vocabulary: list[str], vector_words: list[str]) -> "Alphabet":
        whole = [word.lower() for word in vocabulary]
        forms = list(dict.fromkeys(whole + [x for form in whole for x in _SEPARATOR.split(form)]))
        return cls(forms, sorted(set(normalized("NFD", "".join(vocabulary)))), vector_words)

    @property
    def sizes(self) -> list[int]:
        return [_RESERVED + len(names) for names in (self.forms, self.letters, self.vector_words)]

    @cached_property
    def _numbers(self) -> list[dict[str, int]]:
        tables = (self.forms, self.letters, self.vector_words)
        return [{name: n for n, name in enumerate(names, _RESERVED)} for names in tables]

    def spell(self, words: list[str]) -> Spellings:
        forms, letters, vectors = self._numbers
        table = np.zeros((len(words), _WIDTH), np.int64)
        for row, word in zip(table, words, strict=True):
            parts = normalized("NFD", word)
            if len(parts) > 2 * _LETTERS_PER_END:
                parts = parts[:_LETTERS_PER_END] + parts[-_LETTERS_PER_END:]
            row[: len(parts) + 2] = [EDGE, *(letters.get(part, UNKNOWN) for part in parts), EDGE]
        pieces = (_SEPARATOR.split(word.lower()) for word in words)
        ends = [[forms.get(x[n], UNKNOWN) * (len(x) > 1) for n in (0, -1)] for x in pieces]
        return Spellings(
            np.array([forms.get(word.lower(), UNKNOWN) for word in words], np.int64),
            np.array(ends, np.int64).reshape(-1, 2),
            np.array([vectors.get(x) or vectors.get(x.lower(), UNKNOWN) for x in words], np.int64),
            table,
        )


def vector_table(vectors: Floats) -> Floats:
    """Word vectors behind rows of zeros for the reserved numbers."""
    return np.concatenate([np.zeros((_RESERVED, vectors.shape[1]), vectors.dtype), vectors])


def inputs_for(
    pieces: Integers, words: Integers, spellings: Spellings, device: torch.device
) -> Inputs:
    """`words` are rows of `spellings`. Padding repeats the last word of a piece."""
    places = pieces[:, :1] + np.arange((pieces[:, 1] - pieces[:, 0]).max())
    mask = places < pieces[:, 1:]
    places = np.minimum(places, pieces[:, 1:] - 1)
    numbers = words[places]
    distinct, types = np.unique(numbers, return_inverse=True)
    letters = spellings.letters[distinct]
    letters = letters[:, : np.count_nonzero(letters.any(axis=0))]
    arrays = (
        spellings.forms[numbers],
        spellings.parts[numbers],
        spellings.vectors[numbers],
        types.reshape(mask.shape),
        letters,
        mask,
    )
    return Inputs(*(torch.from_numpy(array).to(device) for array in arrays))
