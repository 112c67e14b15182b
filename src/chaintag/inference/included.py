"""The pipelines that come with the package, whose layers are each read once in a process."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from chaintag._support.once import once
from chaintag.data import Layer
from chaintag.data.annotations import Annotations
from chaintag.data.column import Column
from chaintag.inference.documents import another_column
from chaintag.inference.pipeline import Pipeline
from chaintag.models import Model
from chaintag.storage.included import path_of

if TYPE_CHECKING:
    from chaintag.encoder import WordEncoder

LAYERS = ("upos", "xpos", "feats", "lemma", "ner")


@dataclass(frozen=True)
class Included:
    """The layers of one language, on need. Pickles name this class."""

    language: str
    names = LAYERS

    def span_model(self) -> Model:
        return with_layers(self.language, "ner").models[0]

    def span_layer(self) -> Layer:
        return self.span_model().layer

    def column(self, name: str, annotations: Annotations) -> Column:
        return another_column(with_layers(self.language, name).models[0], annotations)


@once
def on_need(language: str) -> Pipeline:
    """With its first layer, which loads the others when they are needed."""
    return replace(with_layers(language, LAYERS[0]), unloaded=Included(language))


@once
def with_layers(language: str, *layers: str) -> Pipeline:
    with path_of(language).open("rb") as file:
        return Pipeline.read(file, language, layers, partial(_encoder, language))


def _encoder(language: str) -> "WordEncoder":
    from chaintag.encoder.word_encoder import included_encoder  # most layers start sooner without

    return included_encoder(language)
