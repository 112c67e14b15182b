"""The last guard of training: a model must beat the majority baseline on its own corpus."""

import numpy as np

from chaintag._support.arrays import Integers
from chaintag.models.base import Model
from chaintag.models.training_set import TrainingSet
from chaintag.training.job import Job

_FEWEST_WORDS, _SAMPLE_WORDS = 50, 3000
_SCORES_AT_A_TIME = 2**21


def check_beats_baseline(job: Job) -> Job:
    is_trial_run = "epochs" in job.given.options and len(job.corpus.words) < _FEWEST_WORDS
    for model, labels in () if is_trial_run else zip(job.models, job.corpus.labels, strict=True):
        _check(model, job.corpus, labels.tags)
    return job


def _check(model: Model, corpus: TrainingSet, gold: Integers) -> None:
    """A sample settles it for nearly every model. Only the whole corpus can fail one."""
    counts = np.bincount(gold[gold >= 0])
    if np.count_nonzero(counts) < 2:
        return
    commonest, sentences = int(counts.argmax()), np.arange(len(corpus.offsets) - 1)

    def gains_and_losses(chosen: Integers) -> Integers:
        """The words that only the model gets right, and those that only the baseline does."""
        found = model.chain(corpus.part(chosen).batch).viterbi()[0]
        own = gold[corpus.words_of(chosen)]
        differs = found != commonest
        return np.array([(differs & (own == found)).sum(), (differs & (own == commonest)).sum()])

    gains, losses = gains_and_losses(sentences[:: len(gold) // _SAMPLE_WORDS + 1])
    if gains - losses > 2 * np.sqrt(gains + losses):
        return
    n_parts = min(len(gold) * len(model.layer.tags) // _SCORES_AT_A_TIME + 1, len(sentences))
    gains, losses = np.sum(list(map(gains_and_losses, np.array_split(sentences, n_parts))), axis=0)
    if gains <= losses:
        raise ValueError(
            f"the model has learnt nothing for {model.layer.name}: it gets "
            f"{(counts.max() + gains - losses) / counts.sum():.1%} of its own training words "
            f"right, and {model.layer.tags[commonest]!r:.40} for every word gets "
            f"{counts.max() / counts.sum():.1%}. Check that the words and tags are read rightly "
            "(`column=`), that like words have like tags, and any options for the kind of model"
        )
