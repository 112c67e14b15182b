"""Tells whether an encoder learnt a corpus's tags, from the least hashes of those it did learn."""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from chaintag._support.arrays import Array

_MOST_HASHES = 4096
_FEWEST_WORDS = 5  # shorter sentences recur by chance


def sketch(sentences: Iterable[Sequence[str]]) -> Array:
    return _hashes(sentences)[:_MOST_HASHES]


def share_among(learnt: Array, sentences: Iterable[Sequence[str]]) -> float:
    """The least hashes are a uniform sample, so only the sentences in their range are counted."""
    own = _hashes(sentences)
    own = own[own <= learnt[-1]] if len(learnt) >= _MOST_HASHES else own
    return int(np.isin(own, learnt).sum()) / (len(own) + 1)  # one match proves little


def _hashes(sentences: Iterable[Sequence[str]]) -> Array:
    texts = (" ".join(x) for x in sentences if len(x) >= _FEWEST_WORDS)
    return np.unique(np.array([zlib.crc32(x.encode(errors="replace")) for x in texts], np.uint64))
