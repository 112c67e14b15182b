"""Temperatures from sentences that a model has not seen, where its own training leaves too few."""

from collections.abc import Iterator

import numpy as np

from chaintag._support.arrays import Integers
from chaintag.chain import Chain
from chaintag.chain.calibration import affordable_words, fit_temperature
from chaintag.models.training_set import TrainingSet, is_enough
from chaintag.training.job import Job

_FOLDS = 5
_FEWEST_WORDS = 50  # to learn anything from
_FEWEST_BESIDE_A_BASE = 2000  # fewer words change a model too little to need a new temperature
_ENOUGH_WORDS = 10_000


def find_temperatures(job: Job) -> Job:
    """They stay None if the kind fits its own as it trains, or if there is too little to go by."""
    corpus, kind, bases = job.corpus, job.given.kind, job.run.bases
    dev = job.dev if is_enough(job.dev) else None
    encoder = job.options.get("encoder")  # by default, each layer does as its base does
    is_alike = all(x and (encoder is None or bool(x.encoder) == bool(encoder)) for x in bases)
    if is_alike and not dev and corpus.n_labelled < _FEWEST_BESIDE_A_BASE:
        return job.with_run(temperatures=[base.state.temperature for base in bases if base])
    n_words = len(corpus.words) - corpus.offsets[corpus.n_pseudo_labelled]
    if kind.calibrates_itself_from is not None and (dev or n_words >= kind.calibrates_itself_from):
        return job
    trial = job.preliminary("To measure confidence")
    samples: list[list[tuple[Chain, Integers]]] = [[] for _ in corpus.labels]
    for seen, unseen in [(corpus, dev)] if dev else _splits(corpus, kind.calibration_folds):
        for n, model in enumerate(trial.fit(seen, job.dev)):
            samples[n].append((model.chain(unseen.batch), unseen.labels[n].tags))
    return job.with_run(temperatures=list(map(fit_temperature, samples))) if samples[0] else job


def _splits(corpus: TrainingSet, most: int) -> Iterator[tuple[TrainingSet, TrainingSet]]:
    """Each fold in turn, after the rest, until they have enough words."""
    n_tags = max(len(labels.layer.tags) for labels in corpus.labels)
    wanted, lengths = min(_ENOUGH_WORDS, affordable_words(n_tags)), np.diff(corpus.offsets)
    first = corpus.n_pseudo_labelled
    own = corpus.part(np.arange(first, len(lengths))) if first else corpus
    parts = [first + fold for fold in own.folds(_FOLDS)]
    for fold in (parts[1::2] + parts[::2])[:most] if len(own.words) >= _FEWEST_WORDS else ():
        rest = np.setdiff1d(np.arange(len(lengths)), fold)
        if wanted <= 0 or 2 * lengths[rest].sum() < len(corpus.words):
            continue
        seen, step = corpus.part(rest), max(int(lengths[fold].sum()) // wanted, 1)
        if all(labels.tags.max() >= 0 for labels in seen.labels):
            wanted -= int(lengths[fold[::step]].sum())
            yield seen, corpus.part(fold[::step])
