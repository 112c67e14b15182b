"""Rules in training: their matches are an input column, and are checked against the labels."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from chaintag.data import Sentence
from chaintag.data.batch import MATCHES, batches
from chaintag.data.source import find_name
from chaintag.data.spans import Spans, SpanTags
from chaintag.models.training_set import Labels, TrainingSet
from chaintag.rules import Rules
from chaintag.training.inner_spans import InnerSpans
from chaintag.training.job import Job


def with_matches(sentences: Iterable[Sentence], rules: Rules) -> Iterator[Sentence]:
    for _, batch in batches(sentences, whole_documents=True):
        column, end = rules.column(batch), 0
        for sentence in batch:
            yield sentence.carrying({MATCHES: column[end : (end := end + len(sentence))]})


def compare_rules(job: Job) -> Job:
    """With the first layer of spans. Only a CRF of one layer, with no teacher, reads matches."""
    if (rules := job.given.rules) is None:
        return job
    whole, spanned = job.whole, [x for x in job.whole.labels if x.layer.scheme]
    matches = _matches_in(whole, rules)
    if spanned:
        job = job.noting(rules=_disagreements(whole, spanned[0], matches, rules, job.inner))
    is_read = any(MATCHES in x.needs.columns for x in job.bases.values()) or (
        "features" in job.given.kind.inputs
        and len(whole.labels) == len(spanned) == 1
        and job.given.teacher is None
        and len(matches.first) > 0
    )
    columns = {name: x for name, x in whole.columns.items() if is_read or name != MATCHES}
    return job._replace(whole=replace(whole, columns=columns))


def _matches_in(corpus: TrainingSet, rules: Rules) -> Spans:
    """Their labels are numbers among the rules' sorted labels."""
    tags = [None, *(f"{letter}-{label}" for label in rules.labels for letter in "BI")]
    numbers = {tag: n for n, tag in enumerate(tags)}
    column = np.array([numbers[tag] for tag in corpus.columns[MATCHES]], np.int64)
    return SpanTags([tag or "O" for tag in tags]).find(column, corpus.offsets)


def _disagreements(
    corpus: TrainingSet, labels: Labels, matches: Spans, rules: Rules, inner: InnerSpans | None
) -> dict[str, dict[str, int]]:
    """If the corpus has no such type, a match disagrees only by running into another span."""
    own, tags = labels.layer.spans, labels.tags
    gold, found = own.find(tags, corpus.offsets), {}
    n_unlabelled, n_inside = (np.append(0, np.cumsum(x)) for x in (tags < 0, own.label[tags] >= 0))
    is_labelled = n_unlabelled[matches.last + 1] == n_unlabelled[matches.first]
    for n, label in enumerate(sorted(rules.labels)):
        first, last, _ = (x[is_labelled & (matches.label == n)] for x in matches)
        if (name := find_name(label, own.labels)) is None:
            agrees = n_inside[last + 1] == n_inside[first]
        else:
            as_gold = Spans(first, last, np.full(len(first), own.labels.index(name)))
            agrees = as_gold.among(gold, len(tags))
        if inner is not None:
            held = {(a, b - 1) for a, b, own in inner.spans if own.lower() == label.lower()}
            agrees |= np.array(
                [x in held for x in zip(first.tolist(), last.tolist(), strict=True)], bool
            )
        found[label] = {"matches": len(first), "disagreements": int((~agrees).sum())}
    return found
