"""From feature keys and labels to the weights of a calibrated linear-chain CRF."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from chaintag.arrays import Array, Floats, Integers, offsets_from
from chaintag.chain import Chain, Moves
from chaintag.chain.calibration import affordable_words, fit_sharpness
from chaintag.features._index import FeatureIndex
from chaintag.features._learner import Learner
from chaintag.features.sampling import hold_back, training_spans
from chaintag.features.weights import Weights
from chaintag.progress import Progress
from chaintag.spans import LegalMoves

# In steps of the learning rate: the least weight kept, and the least for a feature's largest.
_SMALLEST_WEIGHT, _SMALLEST_FEATURE = 0.35, 0.9
_FEWEST_USES_OF_A_DENSE_ROW = 3
_USUAL_SHARPNESS = 0.7  # what dev sets ask of models trained on too little to hold any back
_SCORES_PER_PIECE = 2**18


class Schedule(NamedTuple):
    epochs: int
    rate: float
    dropout: float
    margin: float


class Examples:
    """Words as numbered features, with their tags (-1 for none) and sentence offsets."""

    def __init__(
        self, key_batches: Iterable[Array], n_templates: int, tags: Integers, offsets: Integers
    ) -> None:
        self.tags, self.offsets = tags, offsets
        self.features = np.empty((len(tags), n_templates), np.int32)
        index, done = FeatureIndex(), 0
        for keys in key_batches:
            index.add(keys, self.features[done : done + len(keys)])
            done += len(keys)
        self.keys, self.counts = index.keys_and_counts()


def learn(
    examples: Examples,
    legal: LegalMoves,
    schedule: Schedule,
    seed: int,
    progress: Progress,
    *,
    calibrate: bool,
) -> tuple[Weights, Moves]:
    """With `calibrate`, some sentences stay out until the last epochs, to measure confidence."""
    n_tags = len(legal.start)
    random = np.random.default_rng(seed)
    spans = training_spans(examples.tags, examples.offsets, legal)
    learner, keys = _new_learner(examples, legal, int(np.diff(spans).max()), seed)
    held_back, rest = hold_back(spans, affordable_words(n_tags) if calibrate else 0)
    last_epochs = max(schedule.epochs // 5, 1)
    sharpness = _USUAL_SHARPNESS if calibrate else 1.0
    for epoch in range(schedule.epochs):
        if epoch and epoch == schedule.epochs - last_epochs and len(held_back):
            sharpness = _measure_sharpness(learner, held_back, examples.tags)
            rest = np.concatenate([spans, held_back])  # twice an epoch, to catch up
        chosen = rest if schedule.epochs > 1 else spans
        learner.learn(random.permutation(chosen), *schedule[1:])
        progress("Training", epoch + 1, schedule.epochs)
    weights = _weights(learner, keys, n_tags, schedule.rate, sharpness)
    return weights, _moves(learner.move_weights * sharpness)


def _new_learner(
    examples: Examples, legal: LegalMoves, longest: int, seed: int
) -> tuple[Learner, Array]:
    """Also returns the keys in the learner's order: commonest first, to keep those in cache."""
    n_tags = len(legal.start)
    order = np.argsort(-np.minimum(examples.counts, 2**15 - 1).astype(np.int16), kind="stable")
    renumbered = np.empty(len(order), np.int32)
    renumbered[order] = np.arange(len(order))
    counts = examples.counts[order]
    sparse_counts = counts[counts < max(_FEWEST_USES_OF_A_DENSE_ROW, n_tags // 8)]
    scores = np.zeros((n_tags + 1, n_tags + 1), np.float32)
    scores[:-1, :-1], scores[-1, :-1], scores[:-1, -1] = legal.scores()
    kernels = _moves(scores).kernels
    arrays = (examples.features, renumbered, sparse_counts, examples.tags, scores)
    return Learner(kernels, *arrays, longest, seed), examples.keys[order]


def _measure_sharpness(learner: Learner, spans: Integers, tags: Integers) -> float:
    emissions = np.concatenate([learner.scores(first, end) for first, end in spans.tolist()])
    gold = np.concatenate([tags[first:end] for first, end in spans.tolist()])
    offsets = offsets_from(spans[:, 1] - spans[:, 0])
    return fit_sharpness(
        Chain._from_parts(emissions, _moves(learner.move_weights), offsets, 1), gold
    )


def _moves(scores: Floats) -> Moves:
    return Moves(len(scores) - 1, scores[:-1, :-1], scores[-1, :-1], scores[:-1, -1])


def _weights(learner: Learner, keys: Array, n_tags: int, rate: float, sharpness: float) -> Weights:
    """Drops what is too small to matter, and halves the size of the rest."""
    parts = []
    for rows, tags, values in _large_entries(learner, n_tags, _SMALLEST_WEIGHT * rate):
        kept = np.isin(rows, rows[np.abs(values) > _SMALLEST_FEATURE * rate])
        halved = (values[kept] * sharpness).astype(np.float16)
        parts.append(Weights.from_entries(keys, rows[kept], tags[kept], halved))
    return Weights(*map(np.concatenate, zip(*parts, strict=True)))


def _large_entries(
    learner: Learner, n_tags: int, smallest: float
) -> Iterator[tuple[Integers, Integers, Floats]]:
    """Features, tags and weights, in pieces so that memory does not peak at the very end."""
    dense, step = learner.dense_weights, _SCORES_PER_PIECE // n_tags * n_tags
    for first in range(0, len(dense), step):
        places = first + np.flatnonzero(np.abs(dense[first : first + step]) > smallest)
        yield places // n_tags, places % n_tags, dense[places]
    offsets, tags, sparse = learner.sparse_weights()
    places = np.flatnonzero(np.abs(sparse) > smallest)
    rows = len(dense) // n_tags + np.searchsorted(offsets, places, side="right") - 1
    yield rows, tags[places], sparse[places]
