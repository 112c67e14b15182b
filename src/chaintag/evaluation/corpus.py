"""A tagged corpus, with the pipeline that it is to be compared with."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from chaintag._support.arguments import names_in
from chaintag.data import Document, Sentence
from chaintag.data.depths import Depths
from chaintag.data.document import documents_in
from chaintag.data.layer import EMPTY_CELL
from chaintag.data.marks import OUTSIDE_TAGS, are_mostly_span_tags
from chaintag.data.matching import gold_columns
from chaintag.data.source import NO_VALUE, find_name
from chaintag.data.stacked import JOINT, unstacked
from chaintag.evaluation.decoders import score_decoders
from chaintag.evaluation.gold_types import GoldTypes
from chaintag.evaluation.report import Report
from chaintag.evaluation.texts import score_texts
from chaintag.formats import items_of, sentences_of
from chaintag.formats.standoff.sentences import whole_texts
from chaintag.inference import DecodingOptions
from chaintag.inference.pipeline import Pipeline

FIRST_ITEMS = 200  # which show what a corpus is of


class GoldCorpus(NamedTuple):
    pipeline: Pipeline
    are_texts: bool  # and so the items are Documents, and not Sentences
    items: Iterator[Any]
    types: GoldTypes

    @classmethod
    def of(
        cls, corpus: Any, pipeline: Pipeline, options: DecodingOptions, types: Any = None
    ) -> "GoldCorpus":
        """If the corpus is of spans, an unloaded layer of spans takes the others' place."""
        items = items_of(corpus)
        first = list(islice(items, FIRST_ITEMS if pipeline.unloaded else 1))
        asks_for_spans = types is not None or options.threshold is not None
        if pipeline.unloaded and (asks_for_spans or are_of_spans(first, pipeline)):
            pipeline = pipeline.with_spans(alone=True)
        are_texts = pipeline.has_spans and bool(first) and isinstance(first[0], Document)
        models = [pipeline.span_model()] if asks_for_spans else []  # or it is an error
        models = pipeline.span_models if models and are_texts else models
        own = [y for x in models for y in x.types]
        chosen = GoldTypes(None if types is None else names_in("types", types, distinct=False), own)
        if chosen.names is not None:
            pipeline = pipeline.showing([find_name(x, own) or x for x in chosen.names], models)
        items = chain(first, items)
        if are_texts:
            return cls(pipeline, True, documents_in(items), chosen)
        sentences = sentences_of(items, pipeline.tokenizer.split)
        types_learnt = (y for x in pipeline.models for y in x.all_types)
        if pipeline.has_spans and not any(JOINT in x for x in types_learnt):
            sentences = unstacked(sentences)
        if first and _may_have_depths(first[0], pipeline):
            model, layers = pipeline.span_model(), [x.layer.name for x in pipeline.span_models]
            sentences = Depths(model.all_types, layers, model.needs.columns).read(sentences)
        return cls(pipeline, False, sentences, chosen)

    def reports(
        self, decoders: Sequence[str], strict: bool, options: DecodingOptions
    ) -> dict[str, Report]:
        pipeline, are_texts, items, types = self
        if are_texts:
            documents = list(items) if len(decoders) > 1 else items
            found = {x: score_texts(pipeline, documents, x, options, types) for x in decoders}
        else:
            items = items if pipeline.tokenizer.sentences else whole_texts(items)
            found = score_decoders(pipeline.models, items, decoders, strict, options, types)
        types.check_all_exist()
        return {decoder: self._with_absent_types(report) for decoder, report in found.items()}

    def _with_absent_types(self, report: Report) -> Report:
        layers = {}
        for name, own in report.layers.items():
            models = (x for x in self.pipeline.models if self.are_texts or x.layer.name == name)
            used = [label for label, row in own.per_span.items() if row.gold]
            absent = dict.fromkeys(y for x in models for y in x.types if used and y not in used)
            layers[name] = replace(own, absent_types=list(absent))
        return replace(next(iter(layers.values())), layers=layers)


def _may_have_depths(first: Sentence | Document, pipeline: Pipeline) -> bool:
    """A flat model is compared with one column, unless it cannot tell which."""
    if not (isinstance(first, Sentence) and pipeline.has_spans):
        return False
    model = pipeline.span_model()
    return model.nesting is not None or (first.in_doubt and first.find(model.layer.name) is None)


def are_of_spans(items: Iterable[Any], pipeline: Pipeline) -> bool:
    """Whether they are texts with spans, or have span tags where the first layer's would be."""
    name, tags = pipeline.models[0].layer.name, Counter[str]()
    for item in items:
        if isinstance(item, Document) and item.is_text_with_spans:
            return True
        for sentence in item.sentences if isinstance(item, Document) else [item]:
            cells = sentence.cells(gold_columns([name], sentence)[0]) if sentence.words else []
            tags.update(x for x in cells if x and x not in (EMPTY_CELL, NO_VALUE))
    return bool(tags) and (tags.keys() <= {*OUTSIDE_TAGS} or are_mostly_span_tags(tags))
