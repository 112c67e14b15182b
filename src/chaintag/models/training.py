"""Reads a corpus once, and trains its layers' models and a splitter side by side."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from chaintag._support.progress import counted
from chaintag._support.threads import thread_map
from chaintag.data import Sentence
from chaintag.models import Model, Run, model_class
from chaintag.models.calibration import find_temperatures
from chaintag.models.model_set import ModelSet
from chaintag.models.reading import Wanted, read_dev_set, read_training_set
from chaintag.models.splitter import Splitter


def train_models(
    sentences: Iterable[Sentence],
    dev_sentences: Iterable[Sentence] | None,
    kind: str,
    wanted: Wanted,
    run: Run,
    options: dict[str, Any],
) -> ModelSet:
    model = model_class(kind)
    parameters = inspect.signature(model.train).parameters.values()
    known = [option.name for option in parameters if option.kind is option.KEYWORD_ONLY]
    unknown = sorted(options.keys() - known)
    if wanted.columns and not model.reads_columns:
        unknown.append("features")
    if unknown:
        names = ", ".join(f"`{name}=`" for name in known)
        raise TypeError(f"kind {kind!r} has no option `{unknown[0]}=`; it has {names}")

    corpus = read_training_set(counted(sentences, run.progress, "Reading sentences"), wanted)
    dev, summary = None, corpus.summary
    if dev_sentences is not None:
        whole = read_dev_set(dev_sentences, corpus)
        dev = whole.apart_from(corpus)
        summary = summary | {"dev_copies": len(whole.offsets) - (len(dev.offsets) if dev else 1)}

    def train() -> Sequence[Model]:
        temperatures = find_temperatures(model, corpus, dev, run, options)
        return model.train(corpus, dev, run._replace(temperatures=temperatures), **options)

    jobs: list[Callable[[], Any]] = [train]
    if corpus.text.is_enough():
        jobs.append(lambda: Splitter.train(corpus.text, run.seed))
    models, *splitter = thread_map(lambda job: job(), jobs, run.threads)
    return ModelSet(tuple(models), next(iter(splitter), None), summary=summary)
