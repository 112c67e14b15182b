"""`Pipeline`: a tokenizer and a model for each layer, and their place in a model file."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol, cast

from chaintag import storage
from chaintag._support.arguments import names_in
from chaintag._support.unicode import exact
from chaintag.data import Batch, Document, Sentence
from chaintag.data.annotations import MoreLayers
from chaintag.data.batch import Needs
from chaintag.data.matching import unused_name
from chaintag.data.passage import RAW_WORDS, Passage, written_at
from chaintag.data.segmentation import Segmentation, as_one_text
from chaintag.data.source import find_name
from chaintag.data.token_columns import TokenColumns
from chaintag.inference.decoding import DecodingOptions
from chaintag.inference.documents import Annotator, Text
from chaintag.inference.entities import Entity, TextEntity, by_sentence
from chaintag.inference.loading import models_in
from chaintag.inference.results import BestTags, Entities, spans_of_all
from chaintag.inference.streams import decodings_of, needs_of
from chaintag.models import Model
from chaintag.models.base import RULES_ALONE
from chaintag.storage import Contents, Fields, ModelFileError, Record
from chaintag.storage.provenance import checked_provenance
from chaintag.tokenizer import Tokenizer
from chaintag.tokenizer.saving import learnt_fields, saved_tokenizer, settings_fields

if TYPE_CHECKING:
    from chaintag.encoder import WordEncoder
    from chaintag.rules import Rules

_OF_RULES = "ner"  # the layer of rules that stand alone
_MOST_CHOICES = 32  # of types, whose pipelines are kept


def entities_in(text: str, columns: TokenColumns) -> list[TextEntity]:
    return columns.entities(TextEntity, exact(text))


class Unloaded(MoreLayers, Protocol):
    """The layers of a pipeline's file that are to be loaded when they are first needed."""

    def span_model(self) -> Model: ...


@dataclass(frozen=True)
class Pipeline:
    models: tuple[Model, ...]  # of one kind, one for each layer
    tokenizer: Tokenizer = Tokenizer()  # noqa: RUF009
    credit: str | None = None  # for the data, where its licence asks for that
    summary: Mapping[str, Any] | None = None  # of the corpus, if these were just trained
    unloaded: Unloaded | None = None
    provenance: Fields | None = None  # of its training; older files have none

    def __post_init__(self) -> None:
        """A tokenizer that suits the models already keeps its cache."""
        tokenizer, vocabulary = self.tokenizer, self.models[0].lexicon.listed
        if tokenizer.matcher is not self.rules or tokenizer.rules.vocabulary != vocabulary:
            tokenizer = replace(tokenizer.with_vocabulary(vocabulary), matcher=self.rules)
            object.__setattr__(self, "tokenizer", tokenizer)

    @property
    def rules(self) -> "Rules | None":
        return cast("Rules | None", needs_of(self.models).rules)

    def with_rules(self, rules: "Rules") -> "Pipeline":
        """Beside any that it has. They go to the first layer of spans, or else to a new one."""
        from chaintag.models.ruled import Blank, Ruled

        new, models = rules.labels, self.plain_models
        rules = self.rules.plus(rules) if self.rules else rules
        if not any(x.layer.scheme for x in models):
            name = unused_name(_OF_RULES, [x.layer.name for x in self.all_models])
            models.append(Blank(name, models[0].lexicon))
        n = next(n for n, x in enumerate(models) if x.layer.scheme)
        hidden = (x for x in models[n].state.hidden_types if not find_name(x, new))
        models[n] = Ruled(models[n].hiding(hidden), rules)
        return replace(self, models=tuple(models))

    def without_rules(self) -> "Pipeline":
        return replace(self, models=tuple(self.plain_models))

    @property
    def has_spans(self) -> bool:
        return any(model.layer.scheme for model in self.models)

    def with_spans(self, alone: bool = False) -> "Pipeline":
        """With its unloaded layer of spans, if it has no other: after the rest, or `alone`."""
        if self.unloaded is None or self.has_spans:
            return self
        return self._spans_alone if alone else self._spans_last

    @cached_property
    def _spans_alone(self) -> "Pipeline":
        assert self.unloaded is not None
        return replace(self, models=(self.unloaded.span_model(),))

    @cached_property
    def _spans_last(self) -> "Pipeline":
        return replace(self, models=(*self.models, *self._spans_alone.models))

    def with_types(self, names: Any) -> "Pipeline":
        """Its layers of spans hide all others. None leaves it as it is."""
        if names is None:
            return self
        key = tuple(names_in("types", names, distinct=False))
        if (found := self._by_types.get(key)) is None:
            if len(self._by_types) >= _MOST_CHOICES:
                self._by_types.clear()
            found = self._by_types[key] = self.showing(self.types_among(key), self.span_models)
        return found

    def showing(self, types: Sequence[str], among: Sequence[Model]) -> "Pipeline":
        """As `with_types`, but they may be any, and only those of its models hide any."""

        def chosen(model: Model) -> Model:
            shown = {find_name(x, model.types) for x in types}
            return model.hiding(x for x in model.all_types if x not in shown)

        return replace(self, models=tuple(chosen(x) if x in among else x for x in self.models))

    @cached_property
    def _by_types(self) -> dict[tuple[str, ...], "Pipeline"]:
        return {}

    def of_rules(self, rules: "Rules") -> "Pipeline":
        """With its tokenizer, and nothing but those rules."""
        from chaintag.models.ruled import Blank

        blank = Blank(_OF_RULES, self.models[0].lexicon)
        return Pipeline((blank,), self.tokenizer, self.credit).with_rules(rules)

    @property
    def plain_models(self) -> list[Model]:
        """Without their rules."""
        return [model.without_rules for model in self.models]

    @property
    def all_models(self) -> list[Model]:
        """With those that are there only to help another."""
        return list(dict.fromkeys([*self.models, *(y for x in self.models for y in x.helpers)]))

    @property
    def main(self) -> Model:
        """One that has what the layers share. Lemmas are made alike in every kind."""
        trained = (x for x in self.all_models if x.layer.edits is None and x.kind != RULES_ALONE)
        return next(trained, self.models[0])

    @property
    def encoder(self) -> "WordEncoder | None":
        return next((x.encoder for x in self.all_models if x.encoder), None)

    def describe(self) -> dict[str, Any]:
        first = self.main
        return {
            "kind": first.kind,
            "known_words": len(first.lexicon.words),
            "features": list(first.needs.columns),
            "gazetteers": {x: len(names) for x, names in first.resources.gazetteers.items()},
            "word_classes": list(first.resources.clusters),
            "encoder": self.encoder and self.encoder.describe(),
            "rules": self.rules.describe() if self.rules else {},
            "learnt_splitting": self.tokenizer.characters is not None,
            "learnt_span_edges": self.tokenizer.span_edges is not None,
            "keeps_punctuation": self.tokenizer.parted_marks is not None,
            "sentences": self.tokenizer.sentences,
            "credit": self.credit,
            "provenance": copy.deepcopy(self.provenance),
            "corpus": copy.deepcopy(self.summary),
            "layers": {
                model.layer.name: {
                    "tags": list(model.layer.tags),
                    "scheme": model.layer.scheme,
                    "blank": model.layer.blank,
                    "temperature": model.state.temperature,
                    "reads": [x.layer.name for x in model.helpers],
                    "uses_mentions": model.state.agreement > 0,
                    "uses_encoder": model.encoder is not None,
                    "types": model.types,
                    "inner_depth": model.nesting.depth if model.nesting else 0,
                    "unredacted": [x for x in model.types if x in model.state.unredacted],
                }
                for model in self.models
            },
        }

    def span_model(self) -> Model:
        """The first whose tags mark spans."""
        for model in self.models:
            if model.layer.scheme is not None:
                return model
        raise ValueError(
            "this model's tags do not mark spans, as B-PER and I-PER would; the English model's "
            "do with `layers=` ner"
        )

    @cached_property
    def span_models(self) -> list[Model]:
        """Those that have spans to show."""
        return [x for x in self.models if x.types] or [self.span_model()]

    @cached_property
    def first_spans(self) -> "Pipeline":
        """With no layer but its first of spans."""
        return replace(self, models=(self.span_model(),))

    def types_among(self, names: Any) -> list[str]:
        """Those of its layers of spans, as they spell them."""
        own = list(dict.fromkeys(y for x in self.span_models for y in x.types))
        chosen = names_in("types", names, distinct=False)
        for name in (x for x in chosen if find_name(x, own) is None):
            raise ValueError(
                f"the model has no type {name!r:.40}, only {', '.join(own):.300}; "
                "`rules=` adds others"
            )
        if not chosen:
            raise ValueError("types must name at least one type")
        return list(dict.fromkeys(find_name(name, own) or name for name in chosen))

    def annotate(
        self, texts: Iterable[Text], threads: int | None = None, one_document: bool = False
    ) -> Iterator[Document]:
        """With every layer's best tags. `Annotator.stream` explains the arguments."""
        wanted = BestTags([model.layer for model in self.models], one_document)
        annotator = Annotator(self.tokenizer, self.models, wanted, DecodingOptions(), self.unloaded)
        batches = annotator.stream(texts, threads, one_document)
        return chain.from_iterable(map(Document.annotated, *batch) for batch in batches)

    def annotate_one(self, text: str) -> Document:
        return Document.annotated(text, self._annotator.annotate([text], None)[1][0])

    def extract(
        self,
        texts: Iterable[Text],
        options: DecodingOptions,
        threads: int | None = None,
        one_document: bool = False,
    ) -> Iterator[list[TextEntity]]:
        """The entities of every layer of spans."""
        batches = self.extractor(options).stream(texts, threads, one_document)
        return chain.from_iterable(map(entities_in, *batch) for batch in batches)

    def extract_one(self, text: str, options: DecodingOptions | None) -> list[TextEntity]:
        extractor = self._extractor if options is None else self.extractor(options)
        return entities_in(text, extractor.annotate([text], None)[1][0])

    def entities(self, words: Iterable[Any], options: DecodingOptions) -> list[list[Entity]]:
        """As `extract`, for Sentences or lists of words."""
        batch = Batch.of(words, *self._for_entities)
        decodings = decodings_of(self.span_models, batch, options, None)
        return by_sentence(spans_of_all(decodings, "viterbi"), batch.offsets)

    @cached_property
    def _for_entities(self) -> tuple[int, Needs]:
        return max(len(x.layer.tags) for x in self.span_models), needs_of(self.span_models)

    def extractor(self, options: DecodingOptions, decoder: str = "viterbi") -> Annotator:
        """What it annotates has tokens and entities, but no tags."""
        return Annotator(self.tokenizer, self.span_models, Entities(decoder), options)

    @cached_property
    def _annotator(self) -> Annotator:
        wanted = BestTags([model.layer for model in self.models], learns=False)
        return Annotator(self.tokenizer, self.models, wanted, DecodingOptions(), self.unloaded)

    @cached_property
    def _extractor(self) -> Annotator:
        return self.extractor(DecodingOptions())

    def sentences_in(self, text: str) -> list[Sentence]:
        """Untagged, as one document. A text without words has one empty sentence."""
        return self.sentences_in_each([text])[0]

    def sentences_in_each(self, texts: Sequence[str]) -> list[list[Sentence]]:
        """As `sentences_in`, for no more than it costs with one text of their size."""
        text, found, bounds = self.split_together(texts)
        words, result = found.words(text), []
        for first, end in pairwise(bounds):
            own = [Sentence.parsed(x, None, None, RAW_WORDS) for x in words[first:end] or [[]]]
            if self.rules and first < end:  # patterns need the text
                ends = [0, *found.spans[found.offsets[first + 1 : end] - 1, 1].tolist()]
                written = map(written_at, repeat(text), found[first:end], ends)
                sources = (Passage(RAW_WORDS.schema, x) for x in written)
                own = list(
                    map(Sentence.parsed, words[first:end], repeat(None), repeat(None), sources)
                )
            document = object()
            for sentence in own:
                sentence.document = document
            result.append(own)
        return result

    def split_together(self, texts: Sequence[str]) -> tuple[str, Segmentation, list[int]]:
        """As one, with two characters between each two. Also gives their offsets in sentences."""
        text, shifts = as_one_text(texts)
        found = self.tokenizer.split(text, shifts or [0])
        firsts = found.spans[found.offsets[:-1], 0].searchsorted(shifts).tolist()
        return text, found, [*firsts, len(found)]

    def without_sentences(self) -> "Pipeline":
        """One that takes each text as one sequence."""
        return replace(self, tokenizer=replace(self.tokenizer, sentences=False))

    def contents(self) -> Contents:
        first, layers = self.main, {}
        for model in self.all_models:
            own: Fields = {"model": model.fields(), "reads": [x.layer.name for x in model.helpers]}
            own |= {"hidden": model not in self.models}
            if model.nesting:
                own |= {"nesting": model.nesting.fields()}
            if self.rules and model.needs.rules:
                own |= {"rules": self.rules.fields()}
            layers[model.layer.name] = model.without_rules.state.fields() | own
        shared = first.shared_fields() | settings_fields(self.tokenizer)
        encoder = self.encoder
        return Contents(
            {"kind": first.kind, "credit": self.credit, "provenance": self.provenance} | shared,
            learnt_fields(self.tokenizer),
            layers,
            encoder.fields() if encoder else None,
        )

    @classmethod
    def from_contents(cls, contents: Contents, encoder: "WordEncoder | None" = None) -> "Pipeline":
        """`encoder` is theirs, if it is loaded already."""
        shared, models = Record(contents.shared), models_in(contents, encoder)
        tokenizer = saved_tokenizer(shared, contents.tokenizer)
        provenance = shared.parsed("provenance", checked_provenance)
        return cls(tuple(models), tokenizer, shared.optional("credit", str), provenance=provenance)

    @classmethod
    def read(
        cls,
        file: BinaryIO,
        name: str,
        layers: Sequence[str] | None = None,
        encoder: "Callable[[], WordEncoder] | None" = None,
    ) -> "Pipeline":
        """`name` is the file's, for messages. `encoder` gives the file's own, to share it."""
        try:
            contents = storage.read(file, layers, encoder is None)
        except ValueError as error:
            raise type(error)(f"{name}: {error}") from None
        shared = encoder() if encoder and contents.needs_encoder else None
        try:
            return cls.from_contents(contents, shared)
        except (TypeError, ValueError) as error:
            raise ModelFileError(f"{name}: not a sound model: {error}") from None
