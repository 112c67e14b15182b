"""Temperatures from sentences that a model has not seen, where its own training leaves too few."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from chaintag._support.arrays import Integers
from chaintag.chain import Chain
from chaintag.chain.calibration import affordable_words, fit_temperature
from chaintag.data.copies import folds
from chaintag.models.base import Run
from chaintag.models.kinds import Kind
from chaintag.models.training_set import TrainingSet, is_enough

_FOLDS = 5
_FEWEST_WORDS = 50  # to learn anything from
_FEWEST_BESIDE_A_BASE = 2000  # fewer words change a model too little to need a new temperature
_ENOUGH_WORDS = 10_000


def find_temperatures(
    model: Kind,
    corpus: TrainingSet,
    dev: TrainingSet | None,
    run: Run,
    options: dict[str, Any],
) -> list[float] | None:
    """None if the model can fit its own as it trains, or if there is too little to go by."""
    has_dev = is_enough(dev)
    if run.bases and all(run.bases) and not has_dev and corpus.n_labelled < _FEWEST_BESIDE_A_BASE:
        return [base.temperature_to_go_on() for base in run.bases if base]
    own = model.calibrates_itself_from
    if own is not None and (has_dev or len(corpus.words) - corpus.offsets[corpus.n_taught] >= own):
        return None

    def progress(task: str, done: int, total: int | None) -> None:
        run.progress(f"To measure confidence: {task.lower()}", done, total)

    plain = run._replace(progress=progress, temperatures=[1.0] * len(corpus.labels))
    samples: list[list[tuple[Chain, Integers]]] = [[] for _ in corpus.labels]
    splits = (
        [(corpus, dev)] if dev is not None and has_dev else _splits(corpus, model.calibration_folds)
    )
    for seen, unseen in splits:
        for n, trained in enumerate(model.fit(seen, dev, plain, **options)):
            samples[n].append((trained.chain(unseen.batch), unseen.labels[n].tags))
    return list(map(fit_temperature, samples)) if samples[0] else None


def _splits(corpus: TrainingSet, most: int) -> Iterator[tuple[TrainingSet, TrainingSet]]:
    """Each fold in turn, after the rest, until they have enough words."""
    n_tags = max(len(labels.layer.tags) for labels in corpus.labels)
    wanted, lengths = min(_ENOUGH_WORDS, affordable_words(n_tags)), np.diff(corpus.offsets)
    first = corpus.n_taught
    own = corpus.part(np.arange(first, len(lengths))) if first else corpus
    parts = [first + fold for fold in folds(own.families, own.offsets, _FOLDS)]
    for fold in (parts[1::2] + parts[::2])[:most] if len(own.words) >= _FEWEST_WORDS else ():
        rest = np.setdiff1d(np.arange(len(lengths)), fold)
        if wanted <= 0 or 2 * lengths[rest].sum() < len(corpus.words):
            continue
        seen, step = corpus.part(rest), max(int(lengths[fold].sum()) // wanted, 1)
        if all(labels.tags.max() >= 0 for labels in seen.labels):
            wanted -= int(lengths[fold[::step]].sum())
            yield seen, corpus.part(fold[::step])
