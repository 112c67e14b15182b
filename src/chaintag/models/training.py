"""Reads a corpus once, and trains its layers' models and a splitter side by side."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from chaintag._support.progress import counted
from chaintag._support.threads import thread_map
from chaintag.data import Sentence
from chaintag.models import Run, model_class
from chaintag.models.model_set import ModelSet
from chaintag.models.splitter import Splitter
from chaintag.models.training_set import TrainingSet


def train_models(
    sentences: Iterable[Sentence],
    dev_sentences: Iterable[Sentence] | None,
    kind: str,
    layers: Sequence[str] | None,
    columns: Sequence[str],
    run: Run,
    options: dict[str, Any],
) -> ModelSet:
    model = model_class(kind)
    parameters = inspect.signature(model.train).parameters.values()
    known = [option.name for option in parameters if option.kind is option.KEYWORD_ONLY]
    unknown = sorted(options.keys() - known) + ["features"] * bool(
        columns and not model.reads_columns
    )
    if unknown:
        names = ", ".join(f"`{name}=`" for name in known)
        raise TypeError(f"kind {kind!r} has no option `{unknown[0]}=`; it has {names}")

    corpus = TrainingSet.read(
        counted(sentences, run.progress, "Reading sentences"), layers, columns
    )
    dev = None if dev_sentences is None else corpus.read_alike(dev_sentences)
    jobs: list[Callable[[], Any]] = [lambda: model.train(corpus, dev, run, **options)]
    if corpus.text.is_enough():
        jobs.append(lambda: Splitter.train(corpus.text, run.seed))
    models, *splitter = thread_map(lambda job: job(), jobs, run.threads)
    return ModelSet(tuple(models), next(iter(splitter), None))
