"""Scores on raw text, where a span is right only if its characters and its type are."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any, NamedTuple

import numpy as np

from chaintag._support.arrays import offsets_from
from chaintag.data import Document
from chaintag.data.adjustments import warn_of
from chaintag.data.column import Column
from chaintag.data.document import TextSpan, documents_in, trim
from chaintag.data.nesting import outermost
from chaintag.data.segmentation import Segmentation
from chaintag.data.words import word_types
from chaintag.evaluation.gold_types import GoldTypes
from chaintag.evaluation.report import Report
from chaintag.evaluation.span_counts import SpanCounts
from chaintag.evaluation.tally import Tally
from chaintag.formats.standoff.sentences import counted_in
from chaintag.inference import DecodingOptions, TextEntity
from chaintag.inference.documents import Text
from chaintag.inference.pipeline import Pipeline, entities_in
from chaintag.models import Model
from chaintag.tokenizer import split_by_rule

_TEXTS_AT_A_TIME = 200
_NOWHERE = 2**62  # past any text


class Compared(NamedTuple):
    document: Document
    gold: list[TextSpan]  # in order; they may overlap, as may those that were found
    flat: list[TextSpan]  # those of them that one tag a word can show
    sentences: Segmentation
    found: list[TextEntity]


def compared(
    pipeline: Pipeline,
    documents: Iterable[Document],
    decoder: str,
    options: DecodingOptions,
    adjustments: Counter[str],
) -> Iterator[Compared]:
    waiting: deque[tuple[Document, list[TextSpan], list[TextSpan]]] = deque()

    def texts() -> Iterator[Text]:
        for document in documents:
            if (spans := _gold_spans(document, adjustments)) is not None:
                waiting.append((document, *spans))
                yield _as_given(document)

    for batch in pipeline.extractor(options, decoder).stream(texts(), None, False):
        for text, own in zip(*batch, strict=True):
            yield Compared(*waiting.popleft(), own.segmentation(), entities_in(text, own))
    warn_of(adjustments)


def _as_given(document: Document) -> Text:
    """A record that has only words is one sentence of those, as it would be in columns."""
    origin = document.origin
    tokens = [x for x in origin.tokens or () if x[0] < x[1]] if origin.is_of_words else []
    if not tokens:
        return document.text
    return document.text, Segmentation(np.array(tokens, np.int64), offsets_from([len(tokens)]))


def _gold_spans(
    document: Document, adjustments: Counter[str]
) -> tuple[list[TextSpan], list[TextSpan]] | None:
    """All of them and the flat ones, unless the text is not to be scored."""
    if document.origin.is_partial and not document.origin.left_out:
        adjustments["partial_texts"] += 1
    elif (flat := counted_in(document, adjustments)) is not None:
        gold = _every_span(document)
        n_overlapping = adjustments.pop("nested", 0) + adjustments.pop("crossing", 0)
        adjustments["spans"] += len(gold) - len(flat)
        adjustments["repeated"] += n_overlapping - (len(gold) - len(flat))
        return gold, flat
    return None


def _every_span(document: Document) -> list[TextSpan]:
    """A model that cannot find nested spans misses them, and its recall says so."""
    text = document.text
    spans = dict.fromkeys(
        TextSpan(*trim(text, x.start, x.end), x.label)
        for x in Document(text, document.entities).entities
    )
    # Of two on the same words, the first given is the outer one.
    return sorted((span for span in spans if span.start < span.end), key=lambda x: x[:2])


def score_texts(
    pipeline: Pipeline,
    documents: Iterable[Document],
    decoder: str,
    options: DecodingOptions,
    types: GoldTypes,
) -> Report:
    """Of what `extract` finds, in one report for all the layers of spans.

    The figures for words and tags are over the model's own words, in IOB2.
    """
    adjustments, models = Counter[str](), pipeline.span_models
    stream = compared(pipeline, map(types.in_text, documents), decoder, options, adjustments)
    report = _report(stream, adjustments, models)
    if types.names is None:
        _check_fits(report, models)
    return replace(report, layers={"+".join(x.layer.name for x in models): report})


def score_documents(
    gold: Iterable[Any], predicted: Iterable[Any], names: tuple[str, str]
) -> Report:
    """Two files of the same texts. The figures for words are over those that the rules find."""
    adjustments = Counter[str]()

    def pairs() -> Iterator[Compared]:
        for truth, guess in zip_longest(documents_in(gold), documents_in(predicted)):
            if truth is None or guess is None or truth.text != guess.text:
                places = (
                    x.place if x else f"the end of {y}"
                    for x, y in zip((truth, guess), names, strict=True)
                )
                raise ValueError("the files have different texts at {} and {}".format(*places))
            if (spans := _gold_spans(truth, adjustments)) is not None:
                text = truth.text
                found = [TextEntity(text[a:b], x, a, b, 1.0) for a, b, x in _every_span(guess)]
                yield Compared(truth, *spans, split_by_rule(text), found)

    report = _report(pairs(), adjustments, ())
    _check_fits(report, ())
    return report


def _check_fits(report: Report, models: Sequence[Model]) -> None:
    gold = {label: row.gold for label, row in report.per_span.items() if row.gold}
    if not gold:
        raise ValueError(
            "the corpus has no tagged words: its texts have no spans. If they are under another "
            "key, name that with `column=`"
        )
    if models and not any(gold.keys() & {*x.all_types} for x in models):
        models[0].layer.check_fits({f"B-{label}": n for label, n in gold.items()}, "corpus")


def _moved(spans: Iterable[Iterable[Any]], shifts: list[int]) -> list[TextSpan]:
    """Those of several texts, in the one that they make together."""
    pairs = zip(spans, shifts, strict=True)
    return [TextSpan(x.start + n, x.end + n, x.label) for own, n in pairs for x in own]


def _tags(sentences: Segmentation, spans: list[TextSpan]) -> list[list[str]]:
    """As `tags_at` gives each sentence's."""
    starts, ends = np.array([*(x[:2] for x in spans), (_NOWHERE, _NOWHERE)], np.int64).T
    owners = ends.searchsorted(sentences.spans[:, 0], "right")
    owners[starts[owners] >= sentences.spans[:, 1]] = len(spans)
    goes_on = np.append(False, owners[1:] == owners[:-1])[: len(owners)]
    goes_on[sentences.offsets[sentences.offsets < len(owners)]] = False
    tags = [*(f"{mark}-{x.label}" for x in spans for mark in "BI"), "O", "O"]
    return Column(tags, 2 * owners + goes_on).by_sentence(sentences.offsets)


def _report(
    stream: Iterator[Compared], adjustments: Counter[str], models: Sequence[Model]
) -> Report:
    are_flat = len(models) == 1 and not models[0].nesting
    counts, tally = SpanCounts(), Tally(scheme="IOB2")
    while batch := list(islice(stream, _TEXTS_AT_A_TIME)):
        texts = [x.document.text for x in batch]
        shifts = offsets_from(list(map(len, texts)))[:-1].tolist()
        found = _moved((x.found for x in batch), shifts)
        counts.add(_moved((x.gold for x in batch), shifts), found)
        text, own = "".join(texts), Segmentation.joined([x.sentences for x in batch], shifts)
        found = found if are_flat else outermost(found)
        known = None
        if models:
            words = [text[a:b] for a, b in own.spans.tolist()]
            known = models[0].lexicon.knows(word_types([words]))
        tally.add(_tags(own, _moved((x.flat for x in batch), shifts)), _tags(own, found), known)
    return replace(tally.report(), **counts.scores(), texts=dict(+adjustments))
