"""The steps that decide whether a layer is nested, and fit the model of its inner spans."""

import copy
from collections import Counter
from dataclasses import replace

from chaintag.data.source import find_name
from chaintag.models.base import Model
from chaintag.models.crf.model import Crf
from chaintag.models.nesting import OUTER, Nesting
from chaintag.models.training_set import Labels
from chaintag.storage import Record
from chaintag.training.base_types import in_terms_of
from chaintag.training.calibrate import find_temperatures
from chaintag.training.inner_spans import InnerSpans
from chaintag.training.job import Job
from chaintag.training.label_reader import renumbered

# A span is right at any depth, but a chain shares its probability among a span and those around
# it, and so would often choose none. This is added to the log odds of each.
_SPAN_BONUS = 0.75
_LEAST_INNER = 0.01  # as a share of the outer spans; fewer are slips of the annotators


def choose_inner_spans(job: Job, inner: InnerSpans | None) -> Job:
    """Those that are learnt no longer count as left out."""
    base_is_nested = job.given.base and any(x.nesting for x in job.given.base.models)
    least = 0 if job.given.nested is True or base_is_nested else _LEAST_INNER
    if inner is None or inner.n_inner < least * inner.n_outer:
        return job
    name, layers = job.whole.labels[inner.layer].layer.name, job.summary["layers"]
    job = job.noting(layers=layers | {name: layers[name] | {"inner_spans": inner.n_inner}})
    if texts := Counter[str](job.summary.get("texts")):
        n_learnt = min(texts["nested"], inner.n_inner)
        job = job.noting(texts=dict(texts + Counter(spans=n_learnt) - Counter(nested=n_learnt)))
    return job._replace(inner=inner)


def fit_nesting(job: Job) -> Job:
    """If the corpus has no inner spans, a layer keeps its base's model of them."""
    if job.given.nested is False:
        return job
    models = list(job.models)
    for n, model in enumerate(models):
        base = job.bases.get(model.layer.name)
        earlier = base.nesting if base else None
        if job.inner and job.whole.labels[job.inner.layer].layer.name == model.layer.name:
            nesting = _fitted(job, job.inner, model, earlier)
            own = job.inner.corpus.labels[0].layer.spans.labels
            model = model.hiding(x for x in model.state.hidden_types if not find_name(x, own))
        elif earlier is None:
            continue
        else:
            _check_has_encoder(model, earlier)
            nesting = Nesting.from_record(
                model.layer.name, Record(earlier.fields()), model.resources
            )
        model.use_span_bonus(_SPAN_BONUS)
        model.nesting, models[n] = nesting, model
    return job._replace(models=models)


def _check_has_encoder(outer: Model, earlier: Nesting) -> None:
    if earlier.model.encoder and not outer.encoder:
        raise ValueError(
            "the inner spans of `base=` need its encoder, and the corpus has none to learn from; "
            "leave out `encoder=`, or turn `nested=` off"
        )


def _fitted(job: Job, inner: InnerSpans, outer: Model, earlier: Nesting | None) -> Nesting:
    """It is a CRF whatever the outer model is, with the same resources and input columns."""
    given, options = copy.copy(job.given), job.options
    if given.kind.name != Crf.kind:
        given.kind_name = Crf.kind
        options = given.kind.defaults()
    corpus, base = inner.corpus, earlier.model if earlier else None
    labels = _spelt_as(corpus.labels[0], outer)
    if base is not None:
        labels = in_terms_of(labels, base.layer, corpus.offsets)
    columns = {x: y for x, y in corpus.columns.items() if x == OUTER or x in outer.needs.columns}
    corpus = replace(corpus, labels=[labels], columns=columns)
    resources = outer.resources if outer.encoder else replace(outer.resources, encoder=None)

    def progress(task: str, done: int, total: int | None) -> None:
        job.run.progress(f"Inner spans: {task.lower()}", done, total)

    own = job._replace(given=given, options=options, whole=corpus, corpus=corpus, dev=None)
    own = find_temperatures(own.with_run(progress=progress, resources=resources, bases=[base]))
    (model,) = own.fit(corpus, None)
    assert isinstance(model, Crf)
    model.use_span_bonus(_SPAN_BONUS)
    depth = max(inner.depth, earlier.depth if earlier else 0)
    holders = sorted({*inner.holders, *(earlier.holders if earlier else ())})
    return Nesting(model, depth, tuple(holders))


def _spelt_as(labels: Labels, outer: Model) -> Labels:
    """A base may have respelt the outer types."""
    types = outer.layer.spans.labels
    names = [x[:2] + (find_name(x[2:], types) or x[2:]) for x in labels.layer.tags]
    tagset = sorted({*names})
    layer = replace(labels.layer, tags=tuple(tagset))
    return Labels(layer, renumbered(labels.tags, list(names), tagset))
