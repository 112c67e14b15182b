"""What a model records of its training: the version, the seed, the options and the corpora."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

import chaintag
from chaintag._support.patterns import pattern
from chaintag.data.adjustments import without_span_warnings
from chaintag.data.batch import MATCHES
from chaintag.evaluation.corpus import GoldCorpus
from chaintag.inference import DecodingOptions
from chaintag.inference.pipeline import Pipeline
from chaintag.models.training_set import TrainingSet
from chaintag.storage import Fields
from chaintag.training.inner_spans import InnerSpans
from chaintag.training.job import Job

_HUB_NAME = pattern(r"\w[\w.-]*(?:/\w[\w.-]*)?")
_RATES = ("precision", "recall", "f1", "inner_recall", "word_accuracy")


def provenance(seed: int, options: Fields, corpus: Fields, dev: Fields | None = None) -> Fields:
    own = {"version": chaintag.__version__, "seed": seed, "options": options}
    return own | {"corpus": corpus, "dev": dev}


def of_job(job: Job, trained: Pipeline) -> Fields:
    dev = job.dev_facts and job.dev_facts | {"scores": _scores(trained, job.given.dev)}
    return provenance(job.run.seed, _options(job, trained), {**job.corpus_facts}, dev)


def sha256_of(parts: Iterable[Any]) -> str:
    """Of arrays of whole numbers, and values that JSON can hold."""
    digest = hashlib.sha256()
    for part in parts:
        is_array = isinstance(part, np.ndarray)
        content = part.astype("<i8").tobytes() if is_array else json.dumps(part).encode()
        digest.update(len(content).to_bytes(8, "little"))
        digest.update(content)
    return digest.hexdigest()


def facts_of(corpus: TrainingSet, inner: InnerSpans | None) -> Fields:
    """The hash is of the words, sentences, tags and input columns as they were read.

    The names of the columns and the bounds of the documents are left out, as formats differ there.
    """
    spanned = (x for x in corpus.labels if x.layer.scheme)
    n_spans = sum(len(x.layer.spans.find(x.tags, corpus.offsets).first) for x in spanned)
    return {
        "sha256": sha256_of([*_parts(corpus), *(_parts(inner.corpus) if inner else ())]),
        "sentences": len(corpus.offsets) - 1,
        "words": len(corpus.words),
        "spans": n_spans + (inner.n_inner if inner else 0),
    }


def _parts(corpus: TrainingSet) -> Iterator[Any]:
    yield from (corpus.vocabulary, corpus.words, corpus.offsets)
    for layer, tags, _ in corpus.labels:
        used, numbers = np.unique(tags, return_inverse=True)  # a dev corpus's layer has more
        yield from ([layer.tags[n] if n >= 0 else None for n in used.tolist()], numbers)
        yield layer.edits and sorted(layer.edits.listed.items())
    yield from (values for name, values in corpus.columns.items() if name != MATCHES)


def _options(job: Job, trained: Pipeline) -> Fields:
    """As they took effect, so that "auto" and what it chose give the same bytes."""
    given, resources = job.given, job.run.resources
    of_kind = {name: _plain(name, value) for name, value in job.options.items()}
    if "encoder" in given.kind.inputs:
        of_kind["encoder"] = trained.encoder is not None
    return {
        "kind": given.kind.name,
        "layers": [x.layer.name for x in job.models],
        "scheme": [x.layer.scheme for x in job.models],
        "features": list(given.features),
        "sentences": trained.tokenizer.sentences,
        "nested": any(x.nesting for x in job.models),
        "mentions": any(x.state.agreement for x in job.models),
        "recase": bool(given.recase),
        "gazetteers": list(resources.gazetteers),
        "rules": list(trained.rules.labels) if trained.rules else [],
        "abbreviations": len(given.abbreviations),
        "base": _corpus_of(given.base),
        "teacher": _corpus_of(given.teacher),
        "untagged_words": job.summary.get("untagged_words", 0),
        "teacher_words": job.summary.get("taught_words", 0),
    } | of_kind


def _plain(name: str, value: Any) -> Any:
    """Of a file or a folder, it says only that there was one."""
    if value is None or isinstance(value, int | float | list):
        return value
    if name == "device":
        return str(value)
    is_name = name == "encoder" and isinstance(value, str) and _HUB_NAME.fullmatch(value)
    return value if is_name and not os.path.exists(value) else True  # noqa: PTH110


def _corpus_of(model: Pipeline | None) -> str | bool | None:
    """Another model goes by the hash of its own corpus, if it has that."""
    if model is None:
        return None
    return model.provenance["corpus"]["sha256"] if model.provenance else True


def _scores(trained: Pipeline, dev: Any) -> Mapping[str, Fields]:
    """As `evaluate` gives them. A corpus that it refuses must not cost the model."""
    options = DecodingOptions()
    try:
        with without_span_warnings():
            reports = GoldCorpus.of(dev, trained, options).reports(["viterbi"], False, options)
    except ValueError:
        return {}
    return {
        name: {x: getattr(report, x) for x in _RATES if getattr(report, x) is not None}
        for name, report in reports["viterbi"].layers.items()
    }
