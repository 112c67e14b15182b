"""A student learns from its teacher's labels first, and the corpus has the last word."""

from collections import Counter
from typing import Any

import numpy as np

from chaintag._support.progress import silent
from chaintag.data import Layer, Sentence
from chaintag.data.source import find_name
from chaintag.features.lexicon import Lexicon
from chaintag.inference.pipeline import Pipeline
from chaintag.models.base import Model, Run
from chaintag.models.kinds import Kind
from chaintag.models.training_set import TrainingSet, by_frequency
from chaintag.training.label_reader import LabelReader

_MOST_LACKING = 0.02  # of the words with tags


def teachers_for(corpus: TrainingSet, teacher: Pipeline, kind: Kind) -> list[Model]:
    """For each layer, the teacher's of its name. A lone layer may take the likeliest instead."""
    by_name, found = {x.layer.name: x for x in teacher.models if not x.layer.edits}, []
    if not by_name:
        raise ValueError("`teacher=` has only lemmas, which are not taught")
    if columns := [*corpus.columns, *teacher.models[0].needs.columns]:
        raise ValueError(f"`teacher=` labels words alone, so neither model can read {columns[0]!r}")
    for layer, tags, _ in corpus.labels:
        name, counts = find_name(layer.name, by_name), Counter[str]()
        if name is None and len(corpus.labels) > 1:
            raise ValueError(f"the teacher has no layer {layer.name}, only {', '.join(by_name)}")
        for tag, n in zip(_kinds(layer), np.bincount(tags + 1)[1:].tolist(), strict=False):
            counts[tag] += n * bool(tag)
        likeliest = max(by_name.values(), key=lambda x: len({*_kinds(x.layer)} & {*+counts}))
        found.append(by_name[name] if name else likeliest)
        known = {*_kinds(found[-1].layer)}
        lacking = Counter({tag: n for tag, n in counts.items() if n and tag not in known})
        # Only a CRF lets the corpus overrule the many words that the teacher labels.
        most = _MOST_LACKING if kind.name != "crf" else 0.99 if layer.scheme else 0.5
        if lacking.total() > most * counts.total():
            names = ", ".join(f"{tag:.30}" for tag, _ in lacking.most_common(6))
            raise ValueError(
                f"the layer {found[-1].layer.name} of `teacher=` lacks {names}, which the corpus "
                f"has, and would teach a {kind.name} to do without"
            )
    return found


def _kinds(layer: Layer) -> list[str]:
    """For each tag, itself or its type of span. Outside is an empty string."""
    if layer.scheme is None:
        return list(layer.tags)
    return [
        layer.spans.labels[n] or "spans" if n >= 0 else ""
        for n in layer.spans.label[: len(layer.tags)].tolist()
    ]


def rehearse(model: Kind, corpus: TrainingSet, run: Run, options: dict[str, Any]) -> None:
    """So that a bad option shows before the teacher's long work, and not after."""
    firsts = [np.argmax(labels.tags >= 0) for labels in corpus.labels]
    few = corpus.part(np.unique(np.searchsorted(corpus.offsets, firsts, side="right") - 1))
    plain = run._replace(progress=silent, temperatures=[1.0] * len(firsts), bases=())
    model.fit(few, None, plain, **options)


def study(
    model: Kind,
    corpus: TrainingSet,
    taught: list[Sentence],
    run: Run,
    options: dict[str, Any],
) -> tuple[TrainingSet, Run]:
    """The corpus and the settings with which training then goes on."""
    lessons = _in_terms_of(corpus, taught)
    if "base" not in model.inputs:
        return lessons.before(corpus), run

    def progress(task: str, done: int, total: int | None) -> None:
        run.progress(f"From the teacher: {task.lower()}", done, total)

    first = run._replace(progress=progress, temperatures=[1.0] * len(corpus.labels), is_lesson=True)
    return corpus, run._replace(bases=model.fit(lessons, None, first, **options), had_lessons=True)


def _in_terms_of(corpus: TrainingSet, taught: list[Sentence]) -> TrainingSet:
    """A tag that the corpus lacks is left unlabelled or, if it is of another type of span, is O."""
    numbers, offsets, spellings = Lexicon([]).numbers([x.words for x in taught])
    labels = []
    for (layer, _, _), name in zip(corpus.labels, taught[0].columns, strict=True):
        reader = LabelReader()
        for number, sentence in enumerate(taught):
            reader.add(sentence.column(name), sentence, number)
        labels.append(reader.labels_for_student(layer, offsets))
    vocabulary, words = by_frequency(spellings, numbers)
    return TrainingSet(vocabulary, words, offsets, np.arange(len(offsets)), labels, {})
