"""What becomes of a base's types of span in fine-tuning."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.limits import check_tag_count
from chaintag.data import Layer
from chaintag.data.marks import mark_of
from chaintag.models.base import Model
from chaintag.models.training_set import Labels, TrainingSet
from chaintag.training.job import Job
from chaintag.training.label_reader import in_scheme, renumbered

_MOST_MISTAKES = 15
_NAMES = {"per", "loc", "org"}  # a general base lends these together


def types_in(layers: Iterable[Layer]) -> dict[str, str]:
    """The types of span, by their names in lower case."""
    return {x.lower(): x for layer in layers if layer.scheme for x in layer.spans.labels}


def for_corpus(base: Model, layer: Layer, is_general: bool) -> Model:
    """Hiding the types that the corpus's `layer` is not to have.

    Their tags stay, since without them their words would pass for the other types.
    """
    if base.layer.scheme is None:
        return base
    wanted = {*types_in([layer])}
    if not is_general:
        wanted |= {x.lower() for x in base.types}
    elif wanted & _NAMES:
        wanted |= _NAMES
    hidden = [x for key, x in types_in([base.layer]).items() if key not in wanted]
    return base.hiding(hidden)


def with_unmarked_types(
    labels: Labels, base: Model, corpus: TrainingSet
) -> tuple[Labels, dict[str, int]]:
    """A type that the corpus never marks would be forgotten, so the base marks it there.

    But a few such spans, in a corpus that brings no new type, are the base's own mistakes.
    Also counts those of the types that are not hidden.
    """
    if labels.layer.scheme is None:
        return labels, {}
    own, theirs = labels.layer.spans, {*base.layer.spans.labels}
    marked = {own.labels[n] for n in np.unique(own.label[labels.tags]).tolist() if n >= 0}
    if marked >= theirs or not marked:
        return labels, {}
    fewest = 1 if marked - theirs else _MOST_MISTAKES
    labels, added = _marked_by(base, labels, corpus, theirs - marked, fewest)
    return labels, {x: n for x, n in added.items() if x in base.types}


def mark_hidden_types_in_dev(job: Job) -> Job:
    """Otherwise each of their spans would count as a confident mistake."""
    if job.dev is None:
        return job
    labels = list(job.dev.labels)
    for n, own in enumerate(labels):
        if (base := job.bases.get(own.layer.name)) and base.state.hidden_types:
            labels[n], _ = _marked_by(base, own, job.dev, base.state.hidden_types, 1)
    return job._replace(dev=replace(job.dev, labels=labels))


def inherit_types(job: Job) -> Job:
    """A layer hides the types that its base does, and `redact` keeps the same ones."""
    for model in job.models:
        if base := job.bases.get(model.layer.name):
            model.state = model.state._replace(
                hidden_types=base.state.hidden_types,
                unredacted=base.state.unredacted,
                unredacted_text=base.state.unredacted_text,
            )
    return job


def _marked_by(
    base: Model, labels: Labels, corpus: TrainingSet, types: Collection[str], fewest: int
) -> tuple[Labels, Counter[str]]:
    """With the base's spans of those types where it has none, and their counts.

    A type that is not hidden needs the `fewest` spans.
    """
    own, theirs = labels.layer.spans, base.layer.spans
    guess, tags, added = base.chain(corpus.batch).viterbi()[0], labels.tags.copy(), Counter[str]()
    numbers, spans = base.layer.numbers_in(labels.layer), theirs.find(guess, corpus.offsets)
    counts, hidden = np.bincount(spans.label), base.state.hidden_types
    for first, last, n in zip(*spans, strict=True):
        label, is_free = theirs.labels[n], (own.label[tags[first : last + 1]] < 0).all()
        if label in types and (counts[n] >= fewest or label in hidden) and is_free:
            tags[first : last + 1] = numbers[guess[first : last + 1]]
            added[label] += 1
    return in_terms_of(labels._replace(tags=tags), base.layer, corpus.offsets), added


def in_terms_of(labels: Labels, other: Layer, offsets: Integers) -> Labels:
    """In the other layer's scheme and spelling, and with its tags too."""
    names, alike = list(labels.layer.tags), {tag.lower(): tag for tag in other.tags}
    if labels.layer.scheme == "IO" or other.scheme == "IO":
        marks = (mark_of(tag, labels.layer.scheme == "IO") for tag in names)
        prefix = "" if other.scheme == "IO" else "I-"
        names = [prefix + mark.label if mark else "O" for mark in marks]
    distinct = list(dict.fromkeys(names))
    tags = renumbered(labels.tags, list(names), distinct)
    names, tags, _ = in_scheme(distinct, tags, offsets, other.scheme)
    names = [x if x in other.tags else alike.get(x.lower(), other.respelt(x)) for x in names]
    tagset = sorted({*names, *other.tags})
    check_tag_count(len(tagset))
    blank, outside = labels.layer.blank or other.blank, labels.layer.outside or other.outside
    layer = Layer(labels.layer.name, tuple(tagset), other.scheme, blank, outside=outside)
    return labels._replace(layer=layer, tags=renumbered(tags, list(names), tagset))
