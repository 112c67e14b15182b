"""The encoder in PyTorch, to train it. encoder/_network.pxi has its maths and compiled form."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from chaintag._support.arrays import Array, Integers
from chaintag.encoder import WordEncoder
from chaintag.encoder.quantized import Quantized
from chaintag.encoder.vocabulary import PIECES_SHAPE
from chaintag.encoder.word_encoder import STEPS, ZERO, Affine

ROW_WIDTH = 128  # of the embedding table
_PROJECTION_WIDTH = 256
_N_GROUPS = PIECES_SHAPE[0] + 2
_FIRST_ROW_SIZE = 0.05


def norm(x: Tensor) -> Tensor:
    """Within the range of the compiled form's codes."""
    x = x * torch.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6)
    return functional.hardtanh(x, -ZERO / STEPS, (ZERO - 1) / STEPS)


class Student(nn.Module):
    """The table's first rows are a projection of the teacher's pieces, and the rest are free.

    So a piece that is never seen in training still gets a useful row.
    """

    pieces: Tensor

    def __init__(
        self, pieces: Tensor, n_features: int, width: int, dilations: Sequence[int]
    ) -> None:
        """`pieces` has the teacher's vector for each, if there is a teacher."""
        super().__init__()
        self.register_buffer("pieces", pieces)
        self.features = nn.Embedding(n_features, ROW_WIDTH)
        nn.init.normal_(self.features.weight, std=_FIRST_ROW_SIZE)
        self.projection = nn.Sequential(
            nn.Linear(pieces.shape[1], _PROJECTION_WIDTH),
            nn.Hardswish(),
            nn.Linear(_PROJECTION_WIDTH, ROW_WIDTH),
        )
        self.dilations = list(dilations)
        sizes = [(_N_GROUPS * ROW_WIDTH, 2 * width), (2 * width, width)]
        sizes += [(3 * width, width)] * len(dilations)
        self.layers = nn.ModuleList(nn.Linear(*size) for size in sizes)

    def forward(self, rows: Integers, types: Integers, offsets: Integers) -> Tensor:
        """[N, width]. `rows` has what `Vocabulary.rows` gives for the types."""
        device, lengths = self.pieces.device, np.diff(offsets)
        before = np.arange(len(types)) - offsets[:-1].repeat(lengths)
        room = torch.from_numpy(np.stack([before, lengths.repeat(lengths) - 1 - before])).to(device)
        hidden = functional.hardswish(self.layers[0](norm(self._groups(rows))))
        x = self.layers[1](norm(hidden)).float()[torch.from_numpy(types).long().to(device)]
        for layer, step in zip(self.layers[2:], self.dilations, strict=True):
            own, is_inside = norm(x).to(hidden.dtype), room[..., None] >= step
            taps = own.roll(step, 0) * is_inside[0], own, own.roll(-step, 0) * is_inside[1]
            x = x + functional.hardswish(layer(torch.cat(taps, 1)))
        return norm(x)

    def _groups(self, rows: Integers) -> Tensor:
        """[types, groups * ROW_WIDTH]"""
        distinct, places = np.unique(np.append(0, rows), return_inverse=True)
        table = self._table(torch.from_numpy(distinct[1:]).long().to(self.pieces.device))
        table = functional.pad(table, (0, 0, 1, 0))
        numbers = torch.from_numpy(places[1:].reshape(rows.shape)).to(table.device)
        *spellings, features = numbers.tensor_split(
            [PIECES_SHAPE[1] * (n + 1) for n in range(PIECES_SHAPE[0])], 1
        )
        bags = [(numbers[:, :1], "sum"), *((x, "mean") for x in spellings), (features, "sum")]
        return torch.cat(
            [functional.embedding_bag(x, table, mode=mode, padding_idx=0) for x, mode in bags], 1
        )

    def _table(self, rows: Tensor) -> Tensor:
        """Those rows, which ascend from 1."""
        n_pieces = len(self.pieces)
        projected = self.projection(self.pieces[rows[rows <= n_pieces] - 1]).float()
        return torch.cat([projected, self.features(rows[rows > n_pieces] - n_pieces - 1)])

    @torch.no_grad()
    def compiled(self, keys: Array, credit: str | None, learnt: Array) -> WordEncoder:
        table = self._table(torch.arange(1, len(keys) + 1, device=self.pieces.device))
        layers = [
            Affine(Quantized.of(x.weight.numpy(force=True)), x.bias.numpy(force=True).copy())
            for x in self.layers
            if isinstance(x, nn.Linear)
        ]
        quantized = Quantized.of(table.numpy(force=True))
        return WordEncoder(keys, quantized, layers, self.dilations, credit, learnt)
