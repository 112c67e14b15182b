"""The spaCy component: `nlp.add_pipe("chaintag")`.

spaCy imports this module whenever it starts, so the tagger is imported only when it is needed.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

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
    from chaintag.tagger import Tagger

_MODEL_FILE, _SOURCE_FILE = "model.chaintag", "source.txt"
_ATTRIBUTES = ("pos", "tag", "morph", "lemma", "ents")
_OF_SPACES = {"pos": "SPACE", "tag": "_SP"}
_SCORES = ("pos_acc", "tag_acc", "morph_acc", "lemma_acc", "ents_f")


class _Word(NamedTuple):
    text: str
    tokens: list[Token]  # those of spaCy that start in it


class Component:
    """Each layer sets `doc.ents`, `lemma_`, `morph`, `pos_` or else `tag_`, as its tags suit."""

    def __init__(
        self,
        model: str | None = None,
        attribute: str | None = None,
        layers: list[str] | None = None,
    ) -> None:
        """`attribute` is the first layer's."""
        if attribute not in (None, *_ATTRIBUTES):
            raise ValueError(
                f"attribute must be one of {', '.join(_ATTRIBUTES)}, not {attribute!r}"
            )
        self._model, self._attribute, self._layers = model, attribute, layers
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
    def attributes(self) -> "dict[str, Layer]":
        """The layer that sets each."""
        found: dict[str, Layer] = {}
        for model in self.tagger.models.models:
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
        found = (label for x in layers for label in (x.spans.labels if x.scheme else x.tags))
        return tuple(dict.fromkeys(label or "ENTITY" for label in found))

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        attributes = self.attributes
        for batch in minibatch(docs, batch_size):
            sentences = [self._sentences(doc) for doc in batch]
            given = (_sentence(x, number) for number, own in enumerate(sentences) for x in own)
            tagged = self.tagger.tag_corpus(given)
            for doc, own in zip(batch, sentences, strict=True):
                results = [(words, next(tagged).columns) for words in own]
                for name, layer in attributes.items():
                    values = [(words, columns[layer.name]) for words, columns in results]
                    if name == "ents":
                        _set_entities(doc, values, layer.scheme)
                    else:
                        _set_values(doc, values, name)
                yield doc

    def _sentences(self, doc: Doc) -> list[list[_Word]]:
        """spaCy's words will do, unless the model has learnt from text that was cut otherwise."""
        tokenizer = self.tagger.models.tokenizer
        if tokenizer.sentences and tokenizer.parted_marks is None:
            return [[_Word(x.text, [x]) for x in own] for own in self._tokens(doc)]
        return list(_own_words(doc, list(tokenizer.split(doc.text))))

    def _tokens(self, doc: Doc) -> list[list[Token]]:
        """In the pipeline's own sentences if it has found any, and else in the tagger's."""
        if doc.has_annotation("SENT_START"):
            return [[token for token in span if not token.is_space] for span in doc.sents]
        starts = [spans[0][0] for spans in self.tagger.split(doc.text)]
        tokens = (token for token in doc if not token.is_space)
        return [list(run) for _, run in groupby(tokens, lambda x: bisect_right(starts, x.idx))]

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


def _own_words(doc: Doc, sentences: list[list[tuple[int, int]]]) -> Iterator[list[_Word]]:
    from chaintag.data.segmentation import words_at

    text, tokens = doc.text, [token for token in doc if not token.is_space]
    starts = [token.idx for token in tokens]
    for spans in sentences:
        yield [
            _Word(word, tokens[bisect_left(starts, start) : bisect_left(starts, end)])
            for word, (start, end) in zip(words_at(text, spans), spans, strict=True)
        ]


def _sentence(words: list[_Word], document: int) -> "Sentence":
    sentence = chaintag.Sentence([word.text for word in words])
    sentence.document = document
    return sentence


def _set_values(doc: Doc, tagged: list[tuple[list[_Word], Any]], name: str) -> None:
    for token in (x for x in doc if x.is_space and name != "morph"):
        setattr(token, f"{name}_", _OF_SPACES.get(name, token.text))
    for words, values in tagged:
        for token, value in ((x, y) for w, y in zip(words, values, strict=True) for x in w.tokens):
            if name == "morph":
                token.set_morph(value)  # type: ignore[attr-defined]
            else:
                setattr(token, f"{name}_", value)


def _set_entities(doc: Doc, tagged: list[tuple[list[_Word], Any]], scheme: str | None) -> None:
    """What earlier components found or blocked stays, as they do with spaCy's own recogniser."""
    from chaintag.data.spans import named_spans

    found = (
        Span(doc, tokens[0].i, tokens[-1].i + 1, label or "ENTITY")
        for words, tags in tagged
        for first, last, label in named_spans(tags, scheme)
        if (tokens := [token for word in words[first : last + 1] for token in word.tokens])
    )
    free = [span for span in found if not any(token.ent_iob_ in ("B", "I") for token in span)]
    blocked = [doc[x.i : x.i + 1] for x in doc if x.ent_iob_ == "B" and not x.ent_type]
    doc.set_ents([*doc.ents, *free], blocked=blocked)


@Language.factory(
    "chaintag",
    default_config={"model": None, "attribute": None, "layers": None},
    assigns=[*(f"token.{x}" for x in (*_ATTRIBUTES[:-1], "ent_iob", "ent_type")), "doc.ents"],
    default_score_weights=dict.fromkeys(_SCORES),
)
def make_component(
    nlp: Language, name: str, model: str | None, attribute: str | None, layers: list[str] | None
) -> Component:
    return Component(model, attribute, layers)
