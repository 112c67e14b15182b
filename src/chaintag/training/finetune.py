"""Fine-tuning: finds each layer's base, and puts the corpus in its terms."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from chaintag.data.layer import UNNAMED
from chaintag.data.marks import OUTSIDE_TAGS
from chaintag.data.source import find_name
from chaintag.models.base import RULES_ALONE, Model
from chaintag.models.kinds import Kind
from chaintag.models.resources import Resources
from chaintag.models.training_set import Labels, TrainingSet
from chaintag.training.base_types import for_corpus, in_terms_of, types_in, with_unmarked_types
from chaintag.training.english import is_english
from chaintag.training.gazetteers import merged
from chaintag.training.job import Job
from chaintag.training.lemmas import with_edits_of
from chaintag.training.sequences import SHARE_OF_CHUNKS

_LEAST_SHARED = 0.25  # of the words, whose plain tags the base must have


def match_base(job: Job) -> Job:
    """A general base's types of span are wanted only by a corpus that has some of them."""
    if job.given.base is None:
        return job
    corpus, are_general = job.whole, job.given.base_is_general
    bases = [x for x in job.given.base.plain_models if x.kind != RULES_ALONE]
    marked = types_in(x.layer for x in corpus.labels).keys()
    lent = [
        x for x in bases if not (are_general and x.layer.scheme) or marked & types_in([x.layer])
    ]
    found, labels, read = dict[str, Model](), [], dict[str, Any]()
    for own in corpus.labels:
        taken = {x.layer.name.lower() for x in corpus.labels if x is not own}
        taken |= {x.layer.name.lower() for x in found.values()}
        free = [x for x in lent if x.layer.name.lower() not in taken]
        base, facts = _base_of(own, free), job.summary["layers"][own.layer.name]
        if base is not None and own.layer.edits:
            own = with_edits_of(own, corpus.vocabulary, corpus.words, base.layer)
            facts = facts | {"base": base.layer.name, "new_tags": [], "base_spans": {}}
        elif base is not None:
            _check_can_fine_tune(base, job.given.kind, corpus)
            base = for_corpus(base, own.layer, are_general)
            own = in_terms_of(own, base.layer, corpus.offsets)
            if own.layer.name == UNNAMED and base.layer.name not in job.summary["layers"]:
                own = own._replace(layer=replace(own.layer, name=base.layer.name))
            own, kept = with_unmarked_types(own, base, corpus)
            new = sorted({*own.layer.tags} - {*base.layer.tags})
            facts = facts | {"base": base.layer.name, "new_tags": new, "base_spans": kept}
        if base is not None:
            found[own.layer.name] = base
        labels.append(own)
        read[own.layer.name] = facts
    used = {x.layer.name for x in found.values()}
    left = [x.layer.name for x in bases if x.layer.name not in used]
    hidden = {name.lower() for x in found.values() for name in x.state.hidden_types}
    kept_types = types_in(x.layer for x in labels).keys() - hidden
    rules = job.given.rules_for([x.layer for x in labels])
    kept_types |= {x.lower() for x in (rules.labels if rules else ())}
    types = {x: x.lower() in kept_types for x in job.given.base_types}
    job = job._replace(whole=replace(corpus, labels=labels), bases=found)
    return job.noting(layers=read, unused_base_layers=left, base_types=types)


def keep_base_resources(job: Job) -> Job:
    """Its gazetteers go with its weights. Its word clusters serve any model that can use them."""
    if job.given.base is None:
        return job
    earlier = next((x.resources.gazetteers for x in job.run.bases if x), {})
    clusters = job.given.base.main.resources.clusters if "untagged" in job.given.kind.inputs else {}
    gazetteers = merged(earlier, job.run.resources.gazetteers)
    return job.with_run(resources=Resources(gazetteers, clusters))


def choose_encoder(job: Job) -> Job:
    """The one that is given, or else the base's. Only a CRF reads one.

    A layer that is fine-tuned from one without it does without too, unless it is given.
    """
    if "encoder" not in job.given.kind.inputs:
        return job
    given, lent = job.options["encoder"], job.given.base.encoder if job.given.base else None
    if given and any(x and x.encoder and not given.is_like(x.encoder) for x in job.run.bases):
        raise ValueError(
            "the weights of `base=` are for its own encoder, which `encoder=` is not; leave out "
            "one of the two"
        )
    lent = lent if any(x is None or x.encoder for x in job.run.bases) else None
    encoder = lent if given is None else given or None
    if encoder and encoder.has_learnt(job.corpus.batch):
        warnings.warn(
            "the encoder was pretrained on this corpus's tags, so the model will trust it too much "
            "on new text; pretrain with `teacher=` and more `untagged=` text, or give `dev=` at "
            "least, which corrects the probabilities",
            stacklevel=1,
        )
    if given is None and not (lent or any(job.run.bases)) and is_english(job.corpus):
        job = job.noting(suggested_encoder="en")
    return job.with_run(resources=replace(job.run.resources, encoder=encoder))


def _base_of(labels: Labels, bases: list[Model]) -> Model | None:
    """The one that has the most of these tags. A layer of names can serve any other names."""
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
    if not base.state.counts.has_words:
        return "NP" not in base.layer.spans.labels
    _, _, tags, counts = base.state.counts.word_tags
    return bool(counts[base.layer.spans.label[tags] >= 0].sum() < SHARE_OF_CHUNKS * counts.sum())


def _check_can_fine_tune(base: Model, kind: Kind, corpus: TrainingSet) -> None:
    if base.kind != kind.name or "base" not in kind.inputs:
        raise ValueError(
            f"kind {kind.name} cannot fine-tune the {base.kind} of `base=`; only a crf and an hmm "
            "can be fine-tuned, each as its own kind"
        )
    if kind.name == "hmm" and not base.state.counts.has_words:
        raise ValueError("the hmm of `base=` has no counts to add to; train it again")
    if missing := [name for name in base.needs.columns if name not in corpus.columns]:
        raise ValueError(f"the model of `base=` reads {', '.join(missing)}; add to `features=`")
