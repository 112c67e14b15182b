"""Word embeddings and a convolution over letters, under a BiLSTM."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from chaintag._support.arrays import Floats, Integers
from chaintag.data import Batch
from chaintag.models.neural.bilstm.inputs import (
    PADDING,
    UNKNOWN,
    Alphabet,
    Inputs,
    Spellings,
    inputs_for,
    vector_table,
)
from chaintag.models.neural.encoder import Encoder

_WORD_DROPOUT = 2.0  # a form seen n times is hidden with probability 2 / (2 + n), or 5%


class Sizes(NamedTuple):
    word: int = 64
    letter: int = 32
    filters: int = 192
    window: int = 5
    hidden: int = 128
    vector: int = 0


class BiLstm(Encoder):
    vectors: Tensor
    hidden_shares: Tensor | None

    def __init__(self, alphabet: Alphabet, sizes: Sizes, dropout: float = 0) -> None:
        super().__init__()
        n_forms, n_letters, n_vectors = alphabet.sizes
        self.alphabet, self.sizes, self.width = alphabet, sizes, 2 * sizes.hidden
        self.register_buffer("hidden_shares", None, persistent=False)
        self.forms = nn.Embedding(n_forms, sizes.word)
        nn.init.normal_(self.forms.weight, std=0.1)
        self.register_buffer("vectors", torch.zeros(n_vectors, sizes.vector, dtype=torch.float16))
        self.letters = nn.Embedding(n_letters, sizes.letter, padding_idx=PADDING)
        self.convolution = nn.Linear(sizes.window * sizes.letter, sizes.filters)
        # Two LSTMs on plain padded batches run faster than one on packed sequences.
        width = sizes.word + sizes.vector + sizes.filters
        self.rightward = nn.LSTM(width, sizes.hidden, batch_first=True)
        self.leftward = nn.LSTM(width, sizes.hidden, batch_first=True)
        self.dropout = nn.Dropout(dropout)

    def prepare(self, vectors: Floats, vocabulary: list[str], counts: Integers) -> None:
        """For training on words with these counts, and with the alphabet's word vectors."""
        self.vectors.copy_(torch.from_numpy(vector_table(vectors)))
        spellings = self.alphabet.spell(vocabulary)
        rows = np.column_stack([spellings.forms, spellings.parts])
        uses = np.bincount(rows.ravel(), counts.repeat(rows.shape[1]))
        shares = np.maximum(_WORD_DROPOUT / (_WORD_DROPOUT + uses), 0.05)
        shares[PADDING] = 0
        self.hidden_shares = torch.from_numpy(shares).float()

    def read(self, batch: Batch) -> tuple[Integers, Spellings]:
        """Each word's row among the spellings, and those."""
        return batch.types.numbers, self.alphabet.spell(list(batch.types.values))

    def forward(self, read: tuple[Integers, Spellings], pieces: Integers) -> Tensor:
        inputs = inputs_for(pieces, *read, self.vectors.device)
        if self.training:
            inputs = inputs._replace(forms=self._hide(inputs.forms), parts=self._hide(inputs.parts))
        kept = inputs.mask.flatten().nonzero()[:, 0]
        vectors: Tensor = self.dropout(self._states(inputs).flatten(0, 1).index_select(0, kept))
        return vectors

    def _hide(self, rows: Tensor) -> Tensor:
        assert self.hidden_shares is not None
        hidden = torch.rand(rows.shape, device=rows.device) < self.hidden_shares[rows]
        return rows.masked_fill(hidden, UNKNOWN)

    def _spell(self, letters: Tensor) -> Tensor:
        """[types, filters]: each filter's best match among the windows around a word's letters."""
        window = self.sizes.window
        padded = nn.functional.pad(letters, (window // 2, (window - 1) // 2))
        present = letters != PADDING
        matches = self.convolution(self.letters(padded.unfold(1, window, 1)[present]).flatten(1))
        # Padded, as MPS has no segment_reduce.
        by_word: Tensor = matches.new_zeros(*letters.shape, self.sizes.filters)
        by_word[present] = matches
        return by_word.amax(1).relu()

    def _states(self, inputs: Inputs) -> Tensor:
        spelling = nn.functional.embedding(inputs.types, self._spell(inputs.letters))
        forms = self.forms(torch.cat([inputs.forms[..., None], inputs.parts], 2))
        parts = forms[:, :, 1:] * (inputs.parts != PADDING)[..., None]
        words = torch.cat(
            [forms[:, :, 0] + parts.sum(2) / 2, self.vectors[inputs.vectors].float(), spelling], 2
        )
        words = self.dropout(words)
        n_rows, length = inputs.mask.shape
        steps = torch.arange(length, device=words.device)
        mirrored = torch.where(inputs.mask, inputs.mask.sum(1, keepdim=True) - 1 - steps, steps)
        mirrored = (
            mirrored + length * torch.arange(n_rows, device=words.device)[:, None]
        ).flatten()

        def mirror(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, mirrored).view(n_rows, length, -1)

        return torch.cat([self.rightward(words)[0], mirror(self.leftward(mirror(words))[0])], 2)
