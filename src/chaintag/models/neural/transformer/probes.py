"""What an encoder does with fixed input shows faults that its configuration hides."""

import threading

import numpy as np
import torch
from torch import Tensor

from chaintag._support.arrays import Floats
from chaintag.models.neural.devices import precision
from chaintag.models.neural.encoder import Encoder
from chaintag.models.neural.transformer.pieces import Pieces

KEPT_VECTORS = 4
# As shares of the vectors' size. Rounding differs more between machines than between batches.
_BETWEEN_MACHINES, _BETWEEN_BATCHES = 5e-4, 5e-5
_STRIDE = 7919  # a prime, which spreads the pieces over the vocabulary
_PROBING = threading.Lock()


def probe(encoder: Encoder, n_pieces: int, window: int) -> Floats:
    """A few vectors of one full window. Model files hold these, so the input must never change."""
    vectors = _vectors(encoder, n_pieces, [(0, window)])
    return vectors[np.arange(KEPT_VECTORS) * (window - 1) // (KEPT_VECTORS - 1)]


def is_as_saved(found: Floats, saved: Floats) -> bool:
    return _is_close(found, saved, _BETWEEN_MACHINES)


def ignores_padding(encoder: Encoder, n_pieces: int, window: int) -> bool:
    """Otherwise a sentence's tags would depend on the others in its batch."""
    short = window // 16 + 2
    alone = _vectors(encoder, n_pieces, [(0, short)])
    padded = _vectors(encoder, n_pieces, [(0, short), (0, window)])[:short]
    return _is_close(padded, alone, _BETWEEN_BATCHES)


def _vectors(encoder: Encoder, n_pieces: int, runs: list[tuple[int, int]]) -> Floats:
    """The encoder is on the CPU, with its dropout off. Each word is one piece."""
    n_words = max(end for _, end in runs)
    pieces = Pieces(np.arange(1, n_words + 1) * _STRIDE % n_pieces, np.arange(n_words + 1))
    with _PROBING, torch.no_grad(), precision(torch.device("cpu")):
        # `set_float32_matmul_precision` lets oneDNN round to bfloat16.
        was_on, torch.backends.mkldnn.enabled = torch.backends.mkldnn.enabled, False  # type: ignore[assignment]
        try:
            vectors: Tensor = encoder(pieces, np.array(runs))
        except Exception as error:  # each architecture fails in its own way
            raise ValueError(f"its encoder does not run on text alone: {error}") from None
        finally:
            torch.backends.mkldnn.enabled = was_on
    if vectors.shape[1:] != (encoder.width,) or not vectors.isfinite().all():
        raise ValueError("its encoder gives no finite vector of `hidden_size` for each piece")
    return vectors.numpy()


def _is_close(found: Floats, expected: Floats, share: float) -> bool:
    return bool(np.linalg.norm(found - expected) <= share * np.linalg.norm(expected))
