"""The spaCy component: `nlp.add_pipe("chaintag")`.

spaCy imports this module whenever it starts, so the tagger is imported only when it is needed.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import chaintag
from chaintag._support.extras import require

require("spacy", extra="spacy")

from spacy.language import Language  # noqa: E402
from spacy.parts_of_speech import IDS  # noqa: E402
from spacy.tokens import Doc, Span, Token  # noqa: E402
from spacy.util import minibatch  # noqa: E402

if TYPE_CHECKING:
    from chaintag.tagger import Tagger

_MODEL_FILE = "model.chaintag"
_ATTRIBUTES = ("pos", "tag", "ents")


class Component:
    """Sets `doc.ents` for span tags, `token.pos_` for Universal POS tags, or else `token.tag_`."""

    def __init__(self, model: str | None = None, attribute: str | None = None) -> None:
        if attribute not in (None, *_ATTRIBUTES):
            raise ValueError(
                f"attribute must be one of {', '.join(_ATTRIBUTES)}, not {attribute!r}"
            )
        self._model, self._attribute = model, attribute
        self._tagger: Tagger | None = None

    @property
    def tagger(self) -> Tagger:
        """Loaded on first use: a saved pipeline brings its own copy, wherever the first one was."""
        if self._tagger is None:
            load, pretrained = chaintag.Tagger.load, chaintag.Tagger.pretrained
            self._tagger = pretrained("en") if self._model is None else load(self._model)
        return self._tagger

    @tagger.setter
    def tagger(self, tagger: Tagger) -> None:
        self._tagger = tagger

    @property
    def attribute(self) -> str:
        universal = set(self.tagger.tagset) <= IDS.keys() and self.tagger.layers[0] != "xpos"
        fitting = "ents" if self.tagger.scheme else "pos" if universal else "tag"
        if self._attribute not in (None, "tag", fitting):
            raise ValueError(f"this model's tags cannot set {self._attribute}; use {fitting}")
        return self._attribute or fitting

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        attribute = self.attribute
        for batch in minibatch(docs, batch_size):
            sentences = [self._sentences(doc) for doc in batch]
            words = ([token.text for token in tokens] for doc in sentences for tokens in doc)
            predicted = iter(self.tagger.predict(words))
            for doc, own in zip(batch, sentences, strict=True):
                tagged = [(tokens, next(predicted)) for tokens in own]
                if attribute == "ents":
                    _set_entities(doc, tagged, self.tagger.scheme)
                else:
                    _set_tags(doc, tagged, attribute)
                yield doc

    def _sentences(self, doc: Doc) -> list[list[Token]]:
        """The pipeline's own sentences if it has found any, and else the tagger's."""
        if doc.has_annotation("SENT_START"):
            return [[token for token in span if not token.is_space] for span in doc.sents]
        starts = [spans[0][0] for spans in self.tagger.split(doc.text)]
        tokens = (token for token in doc if not token.is_space)
        return [list(run) for _, run in groupby(tokens, lambda x: bisect_right(starts, x.idx))]

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.tagger.save(Path(path, _MODEL_FILE))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Component:
        self._tagger = chaintag.Tagger.load(Path(path, _MODEL_FILE))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.tagger.to_bytes()

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Component:
        self._tagger = chaintag.Tagger.from_bytes(content)
        return self


def _set_tags(doc: Doc, tagged: list[tuple[list[Token], list[str]]], attribute: str) -> None:
    name, space = ("pos_", "SPACE") if attribute == "pos" else ("tag_", "_SP")
    for token in doc:
        if token.is_space:
            setattr(token, name, space)
    for tokens, tags in tagged:
        for token, tag in zip(tokens, tags, strict=True):
            setattr(token, name, tag)


def _set_entities(
    doc: Doc, tagged: list[tuple[list[Token], list[str]]], scheme: str | None
) -> None:
    """Entities that earlier components found stay, as they do with spaCy's own recogniser."""
    from chaintag.data.spans import named_spans

    found = (
        Span(doc, tokens[first].i, tokens[last].i + 1, label or "ENTITY")
        for tokens, tags in tagged
        for first, last, label in named_spans(tags, scheme)
    )
    free = [span for span in found if not any(token.ent_type for token in span)]
    doc.set_ents([*doc.ents, *free])


@Language.factory("chaintag", default_config={"model": None, "attribute": None})
def make_component(nlp: Language, name: str, model: str | None, attribute: str | None) -> Component:
    return Component(model, attribute)
