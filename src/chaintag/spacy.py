"""The spaCy component: `nlp.add_pipe("chaintag")`.

spaCy imports this module whenever it starts, so the tagger is imported only when it is needed.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import chaintag
from chaintag._support.extras import require

require("spacy", extra="spacy")

from spacy.language import Language  # noqa: E402
from spacy.parts_of_speech import IDS  # noqa: E402
from spacy.scorer import Scorer, get_ner_prf  # noqa: E402
from spacy.tokens import Doc, Span, Token  # noqa: E402
from spacy.util import minibatch  # noqa: E402

if TYPE_CHECKING:
    from chaintag.data import Layer, Sentence
    from chaintag.inference import Entity
    from chaintag.inference.pipeline import Pipeline
    from chaintag.tagger import Tagger

_MODEL_FILE, _SOURCE_FILE = "model.chaintag", "source.txt"
_ATTRIBUTES = ("pos", "tag", "morph", "lemma", "ents")
_SPANS_KEY = "sc"  # where spaCy's span categorizer, scorer and displaCy look
_OF_SPACES = {"pos": "SPACE", "tag": "_SP"}
_START = attrgetter("idx")
_SCORES = ("pos_acc", "tag_acc", "morph_acc", "lemma_acc", "ents_f")


class _Words(NamedTuple):
    """Those of a `Doc`, as the tagger reads them."""

    sentences: list[list[str]]
    tokens: list[Token]  # spaCy's, but for white space
    parts: list[slice] | None = None  # for each word the tokens that start in it, unless it is one


class Component:
    """Each layer sets `doc.ents`, `lemma_`, `morph`, `pos_` or else `tag_`, as its tags suit."""

    def __init__(
        self,
        model: str | None = None,
        attribute: str | None = None,
        layers: list[str] | None = None,
        types: list[str] | None = None,
    ) -> None:
        """`attribute` is the first layer's."""
        if attribute not in (None, *_ATTRIBUTES):
            raise ValueError(
                f"attribute must be one of {', '.join(_ATTRIBUTES)}, not {attribute!r}"
            )
        self._model, self._attribute, self._layers = model, attribute, layers
        self._types = types
        self._tagger: Tagger | None = None

    @property
    def tagger(self) -> "Tagger":
        """Loaded on first use: a saved pipeline brings its own copy, wherever the first one was."""
        if self._tagger is None:
            self._tagger = chaintag.Tagger.named(self._model or "en", self._layers)
        return self._tagger

    @tagger.setter
    def tagger(self, tagger: "Tagger") -> None:
        self._tagger = tagger

    @property
    def _pipeline(self) -> "Pipeline":
        """The saved copy keeps every type, so that another config can choose others."""
        pipeline = self.tagger.models
        return pipeline if self._types is None else pipeline.with_spans().with_types(self._types)

    @property
    def attributes(self) -> "dict[str, Layer]":
        """The layer that sets each."""
        found: dict[str, Layer] = {}
        for model in self._pipeline.models:
            name = fitting = _fitting(model.layer)
            if not found and (name := self._attribute or fitting) not in ("tag", fitting):
                raise ValueError(f"this model's tags cannot set {name}; use {fitting}")
            if name == self._attribute and name in found and self._layers is None:
                continue
            if name in found:
                raise ValueError(
                    f"the layers {found[name].name} and {model.layer.name} would both set {name}; "
                    'choose with config={"layers": [...]}'
                )
            found[name] = model.layer
        return found

    @property
    def labels(self) -> tuple[str, ...]:
        """The tags and the types of span, but for morphology and lemmas."""
        if (
            self._tagger is None
            and self._model not in (None, "en")
            and not Path(str(self._model)).exists()
        ):
            return ()  # spaCy asks while it loads a pipeline, before the saved copy is read
        layers = [x for name, x in self.attributes.items() if name not in ("morph", "lemma")]
        types = {x.layer.name: x.types for x in self._pipeline.models}
        found = (label for x in layers for label in (types[x.name] if x.scheme else x.tags))
        return tuple(dict.fromkeys(label or "ENTITY" for label in found))

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        from chaintag.inference import DecodingOptions, decode_stream

        attributes, models = self.attributes, self._pipeline.models
        for batch in minibatch(docs, batch_size):
            words = self._words(batch)
            has_rules = self._pipeline.rules is not None
            given = (x for n, own in enumerate(words) for x in _sentences(own, n, has_rules))
            tags: dict[str, list[list[str]]] = {x.layer.name: [] for x in models}
            nested: list[list[Entity]] = []
            for _, decodings in decode_stream(models, given, DecodingOptions()):
                for model, decoding in zip(models, decodings, strict=True):
                    tags[model.layer.name] += decoding.named(decoding.tags("viterbi"))
                    if model.nesting and model.layer is attributes.get("ents"):
                        nested += decoding.entities()
            end = 0
            for doc, own in zip(batch, words, strict=True):
                first, end = end, end + len(own.sentences)
                for name, layer in attributes.items():
                    if name == "ents":
                        _set_entities(doc, own, tags[layer.name][first:end], layer.scheme)
                        if nested:
                            _set_span_group(doc, own, nested[first:end])
                    else:
                        _set_values(doc, own, tags[layer.name][first:end], name)
                yield doc

    def _words(self, docs: list[Doc]) -> list[_Words]:
        """spaCy's words will do, unless the model has learnt from text that was cut otherwise.

        They are in the pipeline's own sentences if it has found any, and else in the tagger's.
        """
        pipeline, result, shift = self._pipeline, [], 0
        takes_spacys = pipeline.tokenizer.sentences and pipeline.tokenizer.parted_marks is None
        every = [list(doc) for doc in docs]
        are_split = [takes_spacys and doc.has_annotation("SENT_START") for doc in docs]
        texts = [
            "" if is_split else "".join([x.text_with_ws for x in tokens])
            for tokens, is_split in zip(every, are_split, strict=True)
        ]
        text, found, bounds = pipeline.split_together(texts)
        starts = found.spans[found.offsets[:-1], 0].tolist()
        own_words = [] if takes_spacys else found.words(text)
        for n, doc in enumerate(docs):
            tokens, first, end = [x for x in every[n] if not x.is_space], bounds[n], bounds[n + 1]
            if takes_spacys:
                own = [x - shift for x in starts[first:end]]
                own = [x.start_char for x in doc.sents] if are_split[n] else own
                cuts = {0, len(tokens), *(bisect_left(tokens, x, key=_START) for x in own)}
                words = [x.text for x in tokens]
                result.append(_Words([words[a:b] for a, b in pairwise(sorted(cuts))], tokens))
            else:
                spans = found.spans[found.offsets[first] : found.offsets[end]] - shift
                edges = np.searchsorted(list(map(_START, tokens)), spans).T.tolist()
                result.append(_Words(own_words[first:end], tokens, list(map(slice, *edges))))
            shift += len(texts[n]) + 2
        return result

    def score(self, examples: Iterable[Any], **_: Any) -> dict[str, Any]:
        """For `nlp.evaluate`, under the names that spaCy's own components use."""
        examples, scores = list(examples), dict[str, Any]()
        for name in self.attributes:
            if name == "ents":
                scores |= get_ner_prf(examples)
            else:
                getter = (lambda token, _: token.morph.key) if name == "morph" else getattr
                scores |= Scorer.score_token_attr(examples, name, getter=getter)
        return scores

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.tagger.save(Path(path, _MODEL_FILE))
        Path(path, _SOURCE_FILE).write_text(ascii(self._model), "ascii")

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Component":
        """The saved copy stands for the `model` that it was saved under, and for no other."""
        source = Path(path, _SOURCE_FILE)
        if (
            self._model is None
            or not source.exists()
            or source.read_text("ascii") == ascii(self._model)
        ):
            self._tagger = chaintag.Tagger.load(Path(path, _MODEL_FILE), self._layers)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.tagger.to_bytes()

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> "Component":
        self._tagger = chaintag.Tagger.from_bytes(content, self._layers)
        return self


def _fitting(layer: "Layer") -> str:
    if layer.scheme or layer.edits:
        return "ents" if layer.scheme else "lemma"
    if layer.name.lower() in ("feats", "morph") and all("=" in x or x == "_" for x in layer.tags):
        return "morph"
    return "pos" if set(layer.tags) <= IDS.keys() and layer.name != "xpos" else "tag"


def _sentences(words: _Words, document: int, with_text: bool) -> "Iterator[Sentence]":
    """Patterns need the text between the words."""
    from chaintag.data.passage import Passage
    from chaintag.data.source import Schema, Written

    end = 0
    for own in words.sentences:
        sentence, end = chaintag.Sentence(own), end + len(own)
        if with_text and words.parts is None:
            doc, first, last = (
                words.tokens[0].doc,
                words.tokens[end - len(own)],
                words.tokens[end - 1],
            )
            written = Written(doc[first.i : last.i + 1].text, own, False, True)
            sentence = chaintag.Sentence.parsed(own, None, None, Passage(Schema(""), written))
        sentence.document = document
        yield sentence


def _set_values(doc: Doc, words: _Words, tags: list[list[str]], name: str) -> None:
    attribute, values = f"{name}_", chain.from_iterable(tags)
    if len(words.tokens) < len(doc) and name != "morph":
        for token in (x for x in doc if x.is_space):
            setattr(token, attribute, _OF_SPACES.get(name, token.text))
    pairs: Iterable[tuple[Token, str]] = zip(words.tokens, values, strict=False)
    if words.parts is not None:
        pairs = (
            (x, y) for own, y in zip(words.parts, values, strict=True) for x in words.tokens[own]
        )
    for token, value in pairs:
        if name == "morph":
            token.set_morph(value)  # type: ignore[attr-defined]
        else:
            setattr(token, attribute, value)


def _spans(doc: Doc, words: _Words, spans: Iterable[Iterable[tuple[int, int, str]]]) -> list[Span]:
    """From each sentence's, which count its words."""
    found, n_before, parts = [], 0, words.parts
    for sentence, own in zip(words.sentences, spans, strict=True):
        for first, end, label in own:
            first, end = n_before + first, n_before + end
            part = slice(parts[first].start, parts[end - 1].stop) if parts else slice(first, end)
            if tokens := words.tokens[part]:
                found.append(Span(doc, tokens[0].i, tokens[-1].i + 1, label or "ENTITY"))
        n_before += len(sentence)
    return found


def _set_span_group(doc: Doc, words: _Words, entities: "list[list[Entity]]") -> None:
    """`doc.ents` cannot overlap. What earlier components put in the group stays."""
    found = _spans(doc, words, ([(x.start, x.end, x.label) for x in own] for own in entities))
    every = [*doc.spans.get(_SPANS_KEY, ()), *found]
    doc.spans[_SPANS_KEY] = list({(x.start, x.end, x.label): x for x in every}.values())


def _set_entities(doc: Doc, words: _Words, tags: list[list[str]], scheme: str | None) -> None:
    """What earlier components found or blocked stays, as they do with spaCy's own recogniser."""
    from chaintag.data.nesting import word_spans

    found = _spans(doc, words, (word_spans(own, scheme) for own in tags))
    if not doc.has_annotation("ENT_IOB"):
        return doc.set_ents(found)
    free = [span for span in found if not any(token.ent_iob_ in ("B", "I") for token in span)]
    blocked = [doc[x.i : x.i + 1] for x in doc if x.ent_iob_ == "B" and not x.ent_type]
    doc.set_ents([*doc.ents, *free], blocked=blocked)


@Language.factory(
    "chaintag",
    default_config={"model": None, "attribute": None, "layers": None, "types": None},
    assigns=[*(f"token.{x}" for x in (*_ATTRIBUTES[:-1], "ent_iob", "ent_type")), "doc.ents"],
    default_score_weights=dict.fromkeys(_SCORES),
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    attribute: str | None,
    layers: list[str] | None,
    types: list[str] | None,
) -> Component:
    return Component(model, attribute, layers, types)
