"""Chooses what has a row in the embedding table: the teacher's pieces, then words and affixes."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from chaintag._support.arrays import Array, Floats
from chaintag.encoder.vocabulary import PIECES_SHAPE, Vocabulary, piece_key
from chaintag.training.pretrain.pool import Pool

_MOST_ROWS, _MOST_PIECES, _MOST_AFFIXES = 80_000, 50_000, 4_000  # which come to 11 MB
_FEWEST_USES, _FEWEST_TYPES = 2, 3  # of a word with a row of its own; with an affix that has one


class Pieces(NamedTuple):
    """A transformer's vocabulary, whatever its kind of tokenizer."""

    texts: list[str]  # with a space before those that start a word
    vectors: Tensor


class Rows(NamedTuple):
    keys: Array
    piece_vectors: Tensor  # for the first keys, standardised
    uses: Floats  # of each row from 0: the count of its word in the pool, or else infinity


def choose_rows(pool: Pool, pieces: Pieces | None) -> Rows:
    counts = np.bincount(pool.words, minlength=len(pool.vocabulary))
    keys, vectors = np.zeros(0, np.uint64), torch.zeros(0, 1)
    if pieces is not None:
        keys, vectors = _useful_pieces(pool.vocabulary, pieces)
    features = Vocabulary(keys).feature_keys(pool.vocabulary)
    affixes, _ = _commonest(features[:, 1:].ravel(), None, _FEWEST_TYPES, _MOST_AFFIXES)
    keys = np.append(keys, affixes)
    words, uses = _commonest(features[:, 0], counts, _FEWEST_USES, _MOST_ROWS - len(keys))
    return Rows(np.append(keys, words), vectors, np.append(np.full(len(keys) + 1, np.inf), uses))


def _commonest(keys: Array, weights: Array | None, least: int, most: int) -> tuple[Array, Floats]:
    distinct, numbers = np.unique(keys, return_inverse=True)
    totals = np.bincount(numbers, weights) * (distinct != 0)
    order = np.argsort(-totals, kind="stable")[: min(most, int((totals >= least).sum()))]
    return distinct[order], totals[order]


def _useful_pieces(words: list[str], pieces: Pieces) -> tuple[Array, Tensor]:
    """Those that the words use, and then others in their letters, in the teacher's own order."""
    letters, firsts = {*"".join(words).lower()}, dict[int, int]()
    for n, text in enumerate(pieces.texts):
        if (own := text.removeprefix(" ")) and {*own.lower()} <= letters:
            firsts.setdefault(piece_key(own, own != text), n)
    keys = np.array(list(firsts), np.uint64)
    rows = Vocabulary(keys).rows(words)[:, : np.prod(PIECES_SHAPE)]
    uses = np.bincount(rows.ravel(), minlength=len(keys) + 1)[1:]
    kept = np.sort(np.argsort(-uses, kind="stable")[:_MOST_PIECES])
    vectors = pieces.vectors[np.array(list(firsts.values()), np.int64)[kept].tolist()].float()
    return keys[kept], (vectors - vectors.mean(0)) / vectors.std(0, correction=0).clamp(1e-6)
