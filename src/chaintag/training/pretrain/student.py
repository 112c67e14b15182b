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


def _groups(table: Tensor, numbers: Tensor) -> Tensor:
    """[types, groups * ROW_WIDTH]. The numbers count the table's rows from 1."""
    table = functional.pad(table, (0, 0, 1, 0))
    *spellings, features = numbers.tensor_split(
        [PIECES_SHAPE[1] * (n + 1) for n in range(PIECES_SHAPE[0])], 1
    )
    bags = [(numbers[:, :1], "sum"), *((x, "mean") for x in spellings), (features, "sum")]
    return torch.cat(
        [functional.embedding_bag(x, table, mode=mode, padding_idx=0) for x, mode in bags], 1
    )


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

    def arrays(self, rows: Integers, types: Integers, offsets: Integers) -> list[Integers]:
        """The arguments of `forward`. `rows` has what `Vocabulary.rows` gives for the types."""
        distinct, places = np.unique(np.append(0, rows), return_inverse=True)
        lengths = np.diff(offsets)
        before = np.arange(len(types)) - offsets[:-1].repeat(lengths)
        room = np.stack([before, lengths.repeat(lengths) - 1 - before])
        numbers = places[1:].reshape(rows.shape)
        return [*self._by_kind(distinct[1:]), numbers, types.astype(np.int64), room]

    def _by_kind(self, rows: Integers) -> list[Integers]:
        """Rows that ascend from 1, as numbers of pieces and of features."""
        rows, n_pieces = rows.astype(np.int64) - 1, len(self.pieces)
        return [rows[rows < n_pieces], rows[rows >= n_pieces] - n_pieces]

    def forward(
        self, pieces: Tensor, features: Tensor, numbers: Tensor, types: Tensor, room: Tensor
    ) -> Tensor:
        """[N, width]"""
        groups = _groups(self._table(pieces, features), numbers)
        hidden = functional.hardswish(self.layers[0](norm(groups)))
        x = self.layers[1](norm(hidden)).float().index_select(0, types)
        for layer, step in zip(self.layers[2:], self.dilations, strict=True):
            own, is_inside = norm(x).to(hidden.dtype), room[..., None] >= step
            taps = own.roll(step, 0) * is_inside[0], own, own.roll(-step, 0) * is_inside[1]
            x = x + functional.hardswish(layer(torch.cat(taps, 1)))
        return norm(x)

    def _table(self, pieces: Tensor, features: Tensor) -> Tensor:
        return torch.cat([self.projection(self.pieces[pieces]).float(), self.features(features)])

    @torch.no_grad()
    def compiled(self, keys: Array, credit: str | None, learnt: Array) -> WordEncoder:
        rows = self._by_kind(np.arange(1, len(keys) + 1))
        table = self._table(*(torch.from_numpy(x).to(self.pieces.device) for x in rows))
        layers = [
            Affine(Quantized.of(x.weight.numpy(force=True)), x.bias.numpy(force=True).copy())
            for x in self.layers
            if isinstance(x, nn.Linear)
        ]
        quantized = Quantized.of(table.numpy(force=True))
        return WordEncoder(keys, quantized, layers, self.dilations, credit, learnt)
