"""Reads a corpus once, and trains its layers' models and a splitter side by side."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress
from typing import Any

from chaintag._support.progress import counted
from chaintag._support.threads import thread_map
from chaintag.formats import sentences_of
from chaintag.inference.pipeline import Pipeline
from chaintag.models import Model, Run
from chaintag.models.gazetteers import OUTSIDE, merged, read_gazetteers
from chaintag.models.kinds import Kind, kind_named
from chaintag.models.lemmatizer import Lemmatizer
from chaintag.models.mentions import agreement_for
from chaintag.models.training_set import TrainingSet
from chaintag.tokenizer.sentence_settings import Survey
from chaintag.training.baseline import check_learnt
from chaintag.training.calibrate import find_temperatures
from chaintag.training.dataset import Wanted, read_dev_set, read_training_set
from chaintag.training.distill import rehearse, study
from chaintag.training.finetune import joined_with
from chaintag.training.long_sequences import in_enough_sequences
from chaintag.training.resources import Resources, learn_from_text
from chaintag.training.tokenizer import OnlineTokenizer, fit_tokenizer


def train_models(
    source: Any,
    dev_source: Any,
    kind: str,
    wanted: Wanted,
    knowledge: Resources,
    run: Run,
    options: dict[str, Any],
) -> Pipeline:
    """A source is whatever `sentences_of` takes."""
    model, base = kind_named(kind), knowledge.base
    model.model_class()
    options = _check_options(model, options, wanted, knowledge)
    if "untagged" in model.inputs and "vectors" in options:
        knowledge = knowledge._replace(vectors=options.pop("vectors"))
    split = None
    if base is not None:
        if wanted.sentences is None and not base.tokenizer.sentences:
            wanted = wanted._replace(sentences=False)
        split = replace(base.tokenizer, sentences=True).split  # the reader joins them if need be
    sentences = counted(sentences_of(source, split), run.progress, "Reading sentences")
    has_spans = bool(base and any(x.layer.scheme for x in base.models))
    wanted = wanted._replace(may_lack_spans=has_spans and not knowledge.base_is_general)
    wanted = wanted._replace(gazetteers=read_gazetteers(knowledge.gazetteers))
    corpus, bases = read_training_set(sentences, wanted), list[Model | None]()
    if base is not None:
        corpus, bases = joined_with(corpus, base.models, model, knowledge.base_is_general)
    earlier = next((x.gazetteers for x in bases if x is not None and x.gazetteers), {})
    whole, all_bases = corpus, bases or [None] * len(corpus.labels)
    are_plain = [labels.layer.edits is None for labels in whole.labels]
    corpus = in_enough_sequences(whole.with_layers(are_plain))
    bases = list(compress(bases, are_plain))
    run = run._replace(gazetteers=merged(earlier, wanted.gazetteers), bases=bases)
    dev, summary = None, corpus.summary | _names_found(corpus, run)
    if dev_source is not None and corpus.labels:
        given = read_dev_set(sentences_of(dev_source, split), corpus, wanted.unmarked)
        dev = given.apart_from(corpus)
        summary = summary | {"dev_copies": len(given.offsets) - (len(dev.offsets) if dev else 1)}
    if not corpus.labels and (
        options or dev_source or knowledge.untagged or wanted.columns or run.gazetteers
    ):
        raise ValueError("lemmas alone are learnt with no options; add their POS to `layers=`")

    @cache
    def online() -> OnlineTokenizer:
        survey = Survey(whole.vocabulary, whole.words, whole.offsets)
        tokenizer = fit_tokenizer(
            whole, base.tokenizer if base else None, survey.settings(), run.seed
        )
        tokenizer = tokenizer.with_abbreviations(knowledge.abbreviations)
        return OnlineTokenizer(tokenizer.with_vocabulary(lambda: corpus.vocabulary), survey)

    if knowledge.teacher is not None:
        rehearse(model, corpus, run, options)
    learnt = learn_from_text(corpus, knowledge, lambda x: online().split(x), run, model)
    run, summary = run._replace(groups=learnt.groups), summary | learnt.summary

    def train() -> Sequence[Model]:
        if not corpus.labels:
            return []
        taught, own = (
            study(model, corpus, learnt.taught, run, options) if learnt.taught else (corpus, run)
        )
        temperatures = find_temperatures(model, taught, dev, own, options)
        models = model.fit(taught, dev, own._replace(temperatures=temperatures), **options)
        check_learnt(models, corpus, options)
        return models

    jobs: list[Callable[[], Any]] = [train, lambda: online().tokenizer()]
    models, tokenizer = thread_map(lambda job: job(), jobs, run.threads)
    for n, (trained, labels) in enumerate(zip(models, corpus.labels, strict=True)):
        own = run.base_of(n)
        usual = own.state.agreement if own and own.state.counts else agreement_for(labels)
        trained.use_mentions(usual if knowledge.mentions else 0.0)
    plain = iter(models)
    in_order = tuple(
        next(plain) if is_plain else Lemmatizer.of(whole, labels, models, own, run)
        for is_plain, labels, own in zip(are_plain, whole.labels, all_bases, strict=True)
    )
    return Pipeline(in_order, tokenizer, base.credit if base else None, summary)


def _check_options(
    kind: Kind, options: dict[str, Any], wanted: Wanted, knowledge: Resources
) -> dict[str, Any]:
    if knowledge.teacher is not None and knowledge.untagged is None:
        raise ValueError("`teacher=` needs `untagged=`, the text that it is to label")
    given = {
        "features": wanted.columns,
        "gazetteers": knowledge.gazetteers,
        "untagged": knowledge.untagged is not None and knowledge.teacher is None,
    }
    return kind.checked(options | {x: y for x, y in given.items() if x not in kind.inputs and y})


def _names_found(corpus: TrainingSet, run: Run) -> dict[str, Any]:
    """A list whose names never come up teaches nothing, and that should show."""
    found = {x: int((y.places(corpus.batch) > OUTSIDE).sum()) for x, y in run.gazetteers.items()}
    for label in (label for label, n in found.items() if not n and not any(run.bases)):
        warnings.warn(
            f"no name of the list {label} is in the corpus, so it teaches nothing", stacklevel=4
        )
    return {"words_in_names": found} if found else {}
