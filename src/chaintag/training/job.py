"""The value that each step of training takes and returns."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from chaintag.data import Sentence
from chaintag.models.base import Model, Run
from chaintag.models.training_set import TrainingSet
from chaintag.storage import Fields
from chaintag.tokenizer import Tokenizer
from chaintag.training.arguments import Arguments
from chaintag.training.inner_spans import InnerSpans
from chaintag.training.recase import with_recased_copies
from chaintag.training.tokenizer import TokenizerTrainer


class Job(NamedTuple):
    given: Arguments
    options: Mapping[str, Any]  # all of the kind's
    run: Run
    whole: TrainingSet  # with every layer
    corpus: TrainingSet  # with those that the kind learns, which lemmas are not
    tokenizer_trainer: TokenizerTrainer
    summary: Mapping[str, Any]  # for the user
    bases: Mapping[str, Model] = {}  # by the name of the layer that fine-tunes each
    inner: InnerSpans | None = None  # if they are to be learnt
    dev: TrainingSet | None = None
    corpus_facts: Mapping[str, Any] = {}  # its hash and counts, as it was read
    dev_facts: Fields | None = None
    pseudo_labelled: Sequence[Sentence] = ()
    models: Sequence[Model] = ()
    tokenizer: Tokenizer = Tokenizer()

    def with_run(self, **settings: Any) -> "Job":
        return self._replace(run=self.run._replace(**settings))

    def noting(self, **facts: Any) -> "Job":
        return self._replace(summary={**self.summary, **facts})

    def preliminary(self, purpose: str) -> "Job":
        """For models that only serve the final ones, and so are not calibrated."""

        def progress(task: str, done: int, total: int | None) -> None:
            self.run.progress(f"{purpose}: {task.lower()}", done, total)

        return self.with_run(progress=progress, temperatures=[1.0] * len(self.corpus.labels))

    def augmented(self, corpus: TrainingSet) -> TrainingSet:
        """Just before a model is fitted, so that no other step sees the copies."""
        given = self.given
        return with_recased_copies(corpus, self.run.seed, given.rules) if given.recase else corpus

    def fit(self, corpus: TrainingSet, dev: TrainingSet | None, **options: Any) -> list[Model]:
        corpus = self.augmented(corpus)
        return self.given.kind.fit(corpus, dev, self.run, **{**self.options, **options})
