"""An encoder with an output for each layer."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from chaintag._support.arrays import Floats, Integers
from chaintag.data.pieces import words_in
from chaintag.models.neural.devices import precision
from chaintag.models.neural.encoder import Encoder

_WORDS_PER_BATCH = 2048


class Network(nn.Module):
    def __init__(self, encoder: Encoder, tag_counts: Sequence[int]) -> None:
        super().__init__()
        self.encoder, self._tag_counts = encoder, tag_counts
        self.outputs = nn.ModuleList(nn.Linear(encoder.width, n_tags) for n_tags in tag_counts)

    def forward(self, read: Any, pieces: Integers) -> list[Tensor]:
        vectors = self.encoder(read, pieces)
        return [output(vectors) for output in self.outputs]

    def emissions(self, read: Any, pieces: Integers) -> list[Floats]:
        """[words, K] for each layer, for the words of each (first, end) in turn."""
        lengths = pieces[:, 1] - pieces[:, 0]
        starts, longest = np.cumsum(lengths) - lengths, self.encoder.longest
        results: list[Floats] = [np.empty((lengths.sum(), n), np.float32) for n in self._tag_counts]

        def fill(rows: Any, given: Integers, kept: slice) -> None:
            for result, scores in zip(results, self(read, given), strict=True):
                result[rows] = scores[kept].numpy(force=True)

        device = next(self.outputs.parameters()).device
        with torch.no_grad(), precision(device):
            for group in by_length(lengths * (lengths <= longest), _WORDS_PER_BATCH):
                rows = words_in(np.column_stack([starts[group], starts[group] + lengths[group]]))
                fill(rows, pieces[group], slice(None))
            for n in np.flatnonzero(lengths > longest).tolist():
                first, end = pieces[n].tolist()
                for start in range(first, end, longest):
                    low = max(start - self.encoder.overlap, first)
                    high = min(start + longest + self.encoder.overlap, end)
                    own = slice(starts[n] + start - first, starts[n] + high - first)
                    fill(own, np.array([[low, high]]), slice(start - low, None))
        return results


def by_length(
    lengths: Integers, words_per_batch: int, random: np.random.Generator | None = None
) -> Iterator[list[int]]:
    """Groups of pieces with similar lengths, so that little is padding. Empty ones are left out."""
    jitter = 1 if random is None else random.uniform(0.85, 1.15, len(lengths))
    group: list[int] = []
    longest = 0
    for n in np.argsort(lengths * jitter, kind="stable").tolist():
        if group and (len(group) + 1) * max(longest, lengths[n]) > words_per_batch:
            yield group
            group, longest = [], 0
        if lengths[n]:
            group.append(n)
            longest = max(longest, lengths[n])
    if group:
        yield group
