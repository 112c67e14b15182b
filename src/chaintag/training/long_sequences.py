"""Cuts a few very long sequences into many, as jackknifing and calibration hold out whole ones."""

from dataclasses import replace

import numpy as np

from chaintag.data.pieces import training_pieces
from chaintag.models.training_set import TrainingSet

_LARGEST_SHARE = 0.05  # of the words, in one sequence


def in_enough_sequences(corpus: TrainingSet) -> TrainingSet:
    if not corpus.labels or np.diff(corpus.offsets).max() <= _LARGEST_SHARE * len(corpus.words):
        return corpus
    pieces = training_pieces(corpus.offsets, [(x.tags, x.layer.legal) for x in corpus.labels])
    offsets = np.union1d(corpus.offsets, pieces)
    documents = np.searchsorted(offsets, corpus.offsets[corpus.documents])
    return replace(corpus, offsets=offsets, documents=documents)
