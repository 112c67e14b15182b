"""`Pipeline`: a tokenizer and a model for each layer, and their place in a model file."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, BinaryIO

from chaintag import storage
from chaintag._support.unicode import exact
from chaintag.data import Document, Sentence
from chaintag.data.passage import RAW_WORDS
from chaintag.data.segmentation import Segmentation, as_one_text
from chaintag.data.token_columns import TokenColumns
from chaintag.features.lexicon import Lexicon
from chaintag.inference.decoding import DecodingOptions
from chaintag.inference.documents import Annotator, Text
from chaintag.inference.entities import TextEntity
from chaintag.inference.results import BestTags, Entities
from chaintag.models import Model, model_class
from chaintag.models.resources import ENCODER
from chaintag.models.state import LayerState
from chaintag.storage import Contents, ModelFileError, Record
from chaintag.tokenizer import Tokenizer
from chaintag.tokenizer.saving import learnt_fields, saved_tokenizer, settings_fields

if TYPE_CHECKING:
    from chaintag.encoder import WordEncoder


def entities_in(text: str, columns: TokenColumns) -> list[TextEntity]:
    return columns.entities(TextEntity, exact(text))


@dataclass(frozen=True)
class Pipeline:
    models: tuple[Model, ...]  # of one kind, one for each layer
    tokenizer: Tokenizer = Tokenizer()  # noqa: RUF009
    credit: str | None = None  # for the data, where its licence asks for that
    summary: Mapping[str, Any] | None = None  # of the corpus, if these were just trained

    def __post_init__(self) -> None:
        lexicon = self.models[0].lexicon
        object.__setattr__(self, "tokenizer", self.tokenizer.with_vocabulary(lambda: lexicon.words))

    @property
    def all_models(self) -> list[Model]:
        """With those that are there only to help another."""
        return list(dict.fromkeys([*self.models, *(y for x in self.models for y in x.helpers)]))

    @property
    def main(self) -> Model:
        """One that has what the layers share. Lemmas are made alike in every kind."""
        return next((x for x in self.all_models if x.layer.edits is None), self.models[0])

    @property
    def encoder(self) -> "WordEncoder | None":
        return self.main.resources.encoder

    def describe(self) -> dict[str, Any]:
        first = self.main
        return {
            "kind": first.kind,
            "known_words": len(first.lexicon.words),
            "features": list(first.needs.columns),
            "gazetteers": {x: len(names) for x, names in first.resources.gazetteers.items()},
            "word_classes": list(first.resources.clusters),
            "encoder": self.encoder and self.encoder.describe(),
            "learnt_splitting": self.tokenizer.characters is not None,
            "learnt_span_edges": self.tokenizer.span_edges is not None,
            "keeps_punctuation": self.tokenizer.parted_marks is not None,
            "sentences": self.tokenizer.sentences,
            "credit": self.credit,
            "corpus": copy.deepcopy(self.summary),
            "layers": {
                model.layer.name: {
                    "tags": list(model.layer.tags),
                    "scheme": model.layer.scheme,
                    "blank": model.layer.blank,
                    "temperature": model.state.temperature,
                    "reads": [x.layer.name for x in model.helpers],
                    "uses_mentions": model.state.agreement > 0,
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

    def annotate(
        self, texts: Iterable[Text], threads: int | None = None, one_document: bool = False
    ) -> Iterator[Document]:
        """With every layer's best tags. `Annotator.stream` explains the arguments."""
        wanted = BestTags([model.layer for model in self.models], one_document)
        annotator = Annotator(self.tokenizer, self.models, wanted, DecodingOptions())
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
        """The entities of the first layer of spans."""
        batches = self.extractor(options).stream(texts, threads, one_document)
        return chain.from_iterable(map(entities_in, *batch) for batch in batches)

    def extract_one(self, text: str, options: DecodingOptions | None) -> list[TextEntity]:
        extractor = self._extractor if options is None else self.extractor(options)
        return entities_in(text, extractor.annotate([text], None)[1][0])

    def extractor(self, options: DecodingOptions, decoder: str = "viterbi") -> Annotator:
        """What it annotates has tokens and entities, but no tags."""
        return Annotator(self.tokenizer, [self.span_model()], Entities(decoder), options)

    @cached_property
    def _annotator(self) -> Annotator:
        wanted = BestTags([model.layer for model in self.models], learns=False)
        return Annotator(self.tokenizer, self.models, wanted, DecodingOptions())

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
            own = {"model": model.fields(), "reads": [x.layer.name for x in model.helpers]}
            layers[model.layer.name] = (
                model.state.fields() | own | {"hidden": model not in self.models}
            )
        shared = first.shared_fields() | settings_fields(self.tokenizer)
        encoder = self.encoder
        return Contents(
            {"kind": first.kind, "credit": self.credit} | shared,
            learnt_fields(self.tokenizer),
            layers,
            encoder.fields() if encoder else None,
        )

    @classmethod
    def from_contents(cls, contents: Contents) -> "Pipeline":
        shared, records = (
            Record(contents.shared | {ENCODER: contents.encoder}),
            {x: Record(y) for x, y in contents.layers.items()},
        )
        states = {name: LayerState.from_record(name, record) for name, record in records.items()}
        plain = [
            (x, records[name].part("model")) for name, x in states.items() if not x.layer.edits
        ]
        loaded = model_class(shared.value("kind", str)).load(shared, plain) if plain else []
        helpers = {model.layer.name: model for model in loaded}
        lexicon, models = loaded[0].lexicon if loaded else Lexicon(shared.strings("words")), []
        for name, record in records.items():
            if record.optional("hidden", bool):
                continue
            if name in helpers:
                models.append(helpers[name])
            else:
                from chaintag.models.lemmatizer import Lemmatizer  # most models have none

                read = [Record(helpers).value(x, Model) for x in record.strings("reads")]  # type: ignore[type-abstract]
                models.append(
                    Lemmatizer.from_record(states[name], record.part("model"), lexicon, read)
                )
        if not models:
            raise ValueError("all of its layers are hidden")
        return cls(
            tuple(models),
            saved_tokenizer(shared, contents.tokenizer),
            shared.optional("credit", str),
        )

    @classmethod
    def read(cls, file: BinaryIO, name: str, layers: Sequence[str] | None = None) -> "Pipeline":
        """`name` is the file's, for messages."""
        try:
            contents = storage.read(file, layers)
        except ValueError as error:
            raise type(error)(f"{name}: {error}") from None
        try:
            return cls.from_contents(contents)
        except (TypeError, ValueError) as error:
            raise ModelFileError(f"{name}: not a sound model: {error}") from None
