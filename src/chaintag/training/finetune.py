"""A corpus in the terms of the model that training goes on from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from chaintag.data import Layer
from chaintag.data.layer import UNNAMED
from chaintag.data.marks import OUTSIDE_TAGS
from chaintag.data.source import find_name
from chaintag.models import lemma_labels
from chaintag.models.base import Model
from chaintag.models.kinds import Kind
from chaintag.models.labels import Labels
from chaintag.models.mentions import SHARE_OF_CHUNKS
from chaintag.models.training_set import TrainingSet
from chaintag.models.warm_start import tag_numbers

_LEAST_SHARED = 0.25  # of the words, whose plain tags the base must have
_MOST_MISTAKES = 15


def joined_with(
    corpus: TrainingSet, bases: tuple[Model, ...], kind: Kind, are_general: bool
) -> tuple[TrainingSet, list[Model | None]]:
    """Also returns, for each layer, the model that it goes on from.

    A general base's types of span are wanted only by a corpus that has some of them.
    """
    marked = _types_in(x.layer for x in corpus.labels).keys()
    lent = [
        x for x in bases if not (are_general and x.layer.scheme) or marked & _types_in([x.layer])
    ]
    found, labels, read = list[Model | None](), [], dict[str, Any]()
    for own in corpus.labels:
        taken = {x.layer.name.lower() for x in corpus.labels if x is not own}
        free = [x for x in lent if x not in found and x.layer.name.lower() not in taken]
        base, facts = _base_of(own, free), corpus.summary["layers"][own.layer.name]
        if base is not None and own.layer.edits:
            own = lemma_labels.beside(own, corpus.vocabulary, corpus.words, base.layer)
            facts = facts | {"base": base.layer.name, "new_tags": [], "base_spans": {}}
        elif base is not None:
            _check_can_go_on(base, kind, corpus)
            own = own.beside(base.layer, corpus.offsets)
            if own.layer.name == UNNAMED and base.layer.name not in corpus.summary["layers"]:
                own = own._replace(layer=replace(own.layer, name=base.layer.name))
            own, kept = _with_unmarked_types(own, base, corpus)
            new = sorted({*own.layer.tags} - {*base.layer.tags})
            facts = facts | {"base": base.layer.name, "new_tags": new, "base_spans": kept}
        found.append(base)
        labels.append(own)
        read[own.layer.name] = facts
    left = [x.layer.name for x in bases if x not in found]
    kept_types = _types_in(x.layer for x in labels)
    types = {name: key in kept_types for key, name in _types_in(x.layer for x in bases).items()}
    summary = corpus.summary | {"layers": read, "unused_base_layers": left, "base_types": types}
    return replace(corpus, labels=labels, summary=summary), found


def _types_in(layers: Iterable[Layer]) -> dict[str, str]:
    """The types of span, by their names in lower case."""
    return {x.lower(): x for layer in layers if layer.scheme for x in layer.spans.labels}


def _base_of(labels: Labels, bases: list[Model]) -> Model | None:
    """The one that has the most of these tags. Names of any type can go on from other names."""
    layer, counts = labels.layer, np.bincount(labels.tags[labels.tags >= 0])

    def likeness(base: Model) -> tuple[float, bool]:
        if base.layer.edits or layer.edits:
            return float(bool(base.layer.edits and layer.edits)), True
        known, is_namesake = {*base.layer.tags}, bool(find_name(layer.name, [base.layer.name]))
        share = sum(n for tag, n in zip(layer.tags, counts, strict=False) if tag in known)
        if base.layer.scheme is None:
            return (layer.scheme is None) * share / counts.sum(), is_namesake
        types = {label.lower() for label in base.layer.spans.labels}
        if layer.scheme is None:
            if types & {tag.lower() for tag in layer.tags} and "O" in layer.tags:
                raise ValueError(
                    f"the model of `base=` has {base.layer.scheme} tags, and the corpus has "
                    "bare types; pass `scheme=` IO"
                )
            return float({*layer.tags} <= {*OUTSIDE_TAGS}), is_namesake
        n_shared = len(types & {label.lower() for label in layer.spans.labels})
        return n_shared + _marks_names(base), is_namesake

    best = max(bases, key=likeness, default=None)
    return best if best is not None and likeness(best)[0] >= _LEAST_SHARED else None


def _marks_names(base: Model) -> bool:
    """And not chunks, which cover most words."""
    if base.state.counts is None:
        return "NP" not in base.layer.spans.labels
    _, _, tags, counts = base.state.counts.word_tags
    return bool(counts[base.layer.spans.label[tags] >= 0].sum() < SHARE_OF_CHUNKS * counts.sum())


def _check_can_go_on(base: Model, kind: Kind, corpus: TrainingSet) -> None:
    if base.kind != kind.name or "base" not in kind.inputs:
        raise ValueError(
            f"kind {kind.name} cannot go on from the {base.kind} of `base=`; only a crf and an hmm "
            "can, each from its own kind"
        )
    if missing := [name for name in base.needs.columns if name not in corpus.columns]:
        raise ValueError(f"the model of `base=` reads {', '.join(missing)}; add to `features=`")


def _with_unmarked_types(
    labels: Labels, base: Model, corpus: TrainingSet
) -> tuple[Labels, dict[str, int]]:
    """A corpus that never marks some type would unteach it, so the base marks it there.

    But a few such spans, in a corpus that brings no new type, are the base's own mistakes.
    """
    if labels.layer.scheme is None:
        return labels, {}
    own, theirs = labels.layer.spans, base.layer.spans
    marked = {own.labels[n] for n in np.unique(own.label[labels.tags]).tolist() if n >= 0}
    if marked >= {*theirs.labels} or not marked:
        return labels, {}
    guess, tags, kept = base.chain(corpus.batch).viterbi()[0], labels.tags.copy(), Counter[str]()
    numbers, spans = tag_numbers(base.layer, labels.layer), theirs.find(guess, corpus.offsets)
    is_many = np.bincount(spans.label) >= (1 if marked - {*theirs.labels} else _MOST_MISTAKES)
    for first, last, label in zip(*spans, strict=True):
        is_free = (own.label[tags[first : last + 1]] < 0).all()
        if theirs.labels[label] not in marked and is_many[label] and is_free:
            tags[first : last + 1] = numbers[guess[first : last + 1]]
            kept[theirs.labels[label]] += 1
    return labels._replace(tags=tags).beside(base.layer, corpus.offsets), dict(kept)
