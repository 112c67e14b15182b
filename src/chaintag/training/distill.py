"""Distillation: a student learns from pseudo-labelled text, and the corpus has the last word."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from chaintag._support.arrays import offsets_from
from chaintag._support.progress import silent
from chaintag.data import Layer, Sentence
from chaintag.data.source import find_name
from chaintag.data.words import word_types
from chaintag.inference.pipeline import Pipeline
from chaintag.models.base import Model
from chaintag.models.training_set import TrainingSet, by_frequency
from chaintag.training.job import Job
from chaintag.training.label_reader import LabelReader

_MOST_LACKING = 0.02  # of the words with tags
_MOST_EPOCHS, _MOST_WEIGHTS = 5, 1_000_000  # on the pseudo-labelled text
_LATER_RATE = 0.5  # as a share: the corpus is to correct the teacher, not to erase it


def teachers_for(corpus: TrainingSet, teacher: Pipeline, kind: str) -> list[Model]:
    """For each layer, the teacher's of its name. A lone layer may take the likeliest instead."""
    by_name, found = {x.layer.name: x for x in teacher.models if not x.layer.edits}, []
    if not by_name:
        raise ValueError("`teacher=` has only lemmas, which cannot be distilled")
    if columns := [*corpus.columns, *teacher.models[0].needs.columns]:
        raise ValueError(f"`teacher=` labels words alone, so neither model can read {columns[0]!r}")
    for layer, tags, _ in corpus.labels:
        name, counts = find_name(layer.name, by_name), Counter[str]()
        if name is None and len(corpus.labels) > 1:
            raise ValueError(f"the teacher has no layer {layer.name}, only {', '.join(by_name)}")
        for tag, n in zip(_tag_types(layer), np.bincount(tags + 1)[1:].tolist(), strict=False):
            counts[tag] += n * bool(tag)
        likeliest = max(by_name.values(), key=lambda x: len({*_tag_types(x.layer)} & {*+counts}))
        found.append(by_name[name] if name else likeliest)
        known = {*_tag_types(found[-1].layer)}
        lacking = Counter({tag: n for tag, n in counts.items() if n and tag not in known})
        # Only a CRF lets the corpus overrule the many words that the teacher labels.
        most = _MOST_LACKING if kind != "crf" else 0.99 if layer.scheme else 0.5
        if lacking.total() > most * counts.total():
            names = ", ".join(f"{tag:.30}" for tag, _ in lacking.most_common(6))
            raise ValueError(
                f"the layer {found[-1].layer.name} of `teacher=` lacks {names}, which the corpus "
                f"has, and a {kind} would learn to do without"
            )
    return found


def _tag_types(layer: Layer) -> list[str]:
    """For each tag, itself or its type of span. Outside is an empty string."""
    if layer.scheme is None:
        return list(layer.tags)
    return [
        layer.spans.labels[n] or "spans" if n >= 0 else ""
        for n in layer.spans.label[: len(layer.tags)].tolist()
    ]


def try_options(job: Job) -> Job:
    """On a few sentences, so that what only `fit` can refuse shows before the teacher's work."""
    if job.given.teacher is not None:
        firsts = [np.argmax(labels.tags >= 0) for labels in job.corpus.labels]
        few = np.unique(np.searchsorted(job.corpus.offsets, firsts, side="right") - 1)
        job.preliminary("").with_run(progress=silent, bases=()).fit(job.corpus.part(few), None)
    return job


def distill(job: Job) -> Job:
    """A kind that can be fine-tuned gets the student as its base. Others learn both at once."""
    if not job.pseudo_labelled:
        return job
    text, options = _in_terms_of(job.corpus, job.pseudo_labelled), dict(job.options)
    if "base" not in job.given.kind.inputs:
        return job._replace(corpus=text.before(job.corpus))
    brief = {"epochs": min(options["epochs"], _MOST_EPOCHS)} if options.get("epochs") else {}
    student = job.preliminary("From the teacher").with_run(most_weights=_MOST_WEIGHTS)
    if "learning_rate" in options:
        options["learning_rate"] *= _LATER_RATE
    return job._replace(options=options).with_run(bases=student.fit(text, None, **brief))


def _in_terms_of(corpus: TrainingSet, sentences: Sequence[Sentence]) -> TrainingSet:
    """A tag that the corpus lacks is left unlabelled or, if it is of another type of span, is O."""
    types = word_types([x.words for x in sentences])
    offsets = offsets_from([len(x.words) for x in sentences])
    labels = []
    for (layer, _, _), name in zip(corpus.labels, sentences[0].columns, strict=True):
        reader = LabelReader()
        for number, sentence in enumerate(sentences):
            reader.add(sentence.column(name), sentence, number)
        labels.append(reader.labels_for_student(layer, offsets))
    vocabulary, words = by_frequency(list(types.values), types.numbers)
    return TrainingSet(vocabulary, words, offsets, np.arange(len(offsets)), labels, {})
