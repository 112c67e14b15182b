"""Word embeddings and a character convolution, a BiLSTM, and a score for each tag."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from chaintag.arrays import Floats, Integers
from chaintag.models.bilstm.inputs import (
    PADDING,
    Alphabet,
    Inputs,
    Spellings,
    by_length,
    inputs_for,
)

_WORDS_PER_BATCH = 2048
_PIECE, _OVERLAP = 4096, 128  # a longer sentence is read in overlapping pieces


class Sizes(NamedTuple):
    word: int = 64
    letter: int = 32
    filters: int = 192
    window: int = 5
    hidden: int = 128
    vector: int = 0


class Network(nn.Module):
    vectors: Tensor

    def __init__(self, alphabet: Alphabet, sizes: Sizes, n_tags: int, dropout: float = 0) -> None:
        super().__init__()
        n_forms, n_letters, n_vectors = alphabet.sizes
        self.n_tags = n_tags
        self.forms = nn.Embedding(n_forms, sizes.word)
        nn.init.normal_(self.forms.weight, std=0.1)
        self.register_buffer("vectors", torch.zeros(n_vectors, sizes.vector))
        self.letters = nn.Embedding(n_letters, sizes.letter, padding_idx=PADDING)
        self.window = sizes.window
        self.convolution = nn.Linear(sizes.window * sizes.letter, sizes.filters)
        # Two LSTMs on plain padded batches run faster than one on packed sequences.
        width = sizes.word + sizes.vector + sizes.filters
        self.rightward = nn.LSTM(width, sizes.hidden, batch_first=True)
        self.leftward = nn.LSTM(width, sizes.hidden, batch_first=True)
        self.output = nn.Linear(2 * sizes.hidden, n_tags)
        self.dropout = nn.Dropout(dropout)

    def _spell(self, letters: Tensor) -> Tensor:
        """[types, filters]: each filter's best match among the windows around a word's letters."""
        padded = nn.functional.pad(letters, (self.window // 2, (self.window - 1) // 2))
        present = letters != PADDING
        matches = self.convolution(
            self.letters(padded.unfold(1, self.window, 1)[present]).flatten(1)
        )
        return torch.segment_reduce(matches, "max", lengths=present.sum(1), unsafe=True).relu()

    def forward(self, inputs: Inputs) -> Tensor:
        spelling = nn.functional.embedding(inputs.types, self._spell(inputs.letters))
        forms = self.forms(torch.cat([inputs.forms[..., None], inputs.parts], 2))
        parts = forms[:, :, 1:] * (inputs.parts != PADDING)[..., None]
        words = torch.cat(
            [forms[:, :, 0] + parts.sum(2) / 2, self.vectors[inputs.vectors], spelling], 2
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

        states = torch.cat([self.rightward(words)[0], mirror(self.leftward(mirror(words))[0])], 2)
        scores: Tensor = self.output(self.dropout(states))
        return scores

    def emissions(self, words: Integers, offsets: Integers, spellings: Spellings) -> Floats:
        """[N, K] for sentences end to end, whose words are rows of `spellings`."""
        result = np.empty((len(words), self.n_tags), np.float32)
        device = self.output.weight.device
        spans = np.column_stack([offsets[:-1], offsets[1:]])
        long = spans[:, 1] - spans[:, 0] > _PIECE
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            for batch in by_length(spans[~long], _WORDS_PER_BATCH):
                inputs, places = inputs_for(batch, words, spellings, device)
                result[places[inputs.mask.cpu().numpy()]] = self(inputs)[inputs.mask].cpu().numpy()
            for first, end in spans[long].tolist():
                for start in range(first, end, _PIECE):
                    low, high = max(start - _OVERLAP, first), min(start + _PIECE + _OVERLAP, end)
                    scores = self(inputs_for(np.array([[low, high]]), words, spellings, device)[0])
                    result[start:high] = scores[0, start - low :].cpu().numpy()
        return result
