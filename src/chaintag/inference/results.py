"""What is kept of decoding a run of sentences: tags with their confidences, or entities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from chaintag._support.arrays import Floats, Integers, offsets_from
from chaintag.data import Layer
from chaintag.data.annotations import LabelledSpans
from chaintag.data.spans import Spans
from chaintag.inference.decoding import Decoding

_MOST_TAGS_TO_KEEP = 64  # with more, the scores take more memory than the tokens would
_NO_CONFIDENCES = np.zeros(0, np.float32)


@dataclass(slots=True)
class Results:
    n_words: int
    tags: list[Integers]  # for each layer
    confidences: Floats | Callable[[], Floats]  # of the first
    spans: LabelledSpans | None

    @classmethod
    def joined(cls, parts: Sequence["Results"]) -> "Results":
        starts, spans = offsets_from([x.n_words for x in parts]), parts[0].spans
        tags = [np.concatenate(x) for x in zip(*(x.tags for x in parts), strict=True)]
        if spans is not None:
            own = [x.spans for x in parts if x.spans]
            moved = [np.add(x.spans, [[n], [n], [0]]) for x, n in zip(own, starts, strict=False)]
            probabilities = np.concatenate([x.probabilities for x in own])
            spans = LabelledSpans(Spans(*np.hstack(moved)), probabilities, spans.labels)
        later = partial(_joined, [x.confidences for x in parts])
        may_wait = any(callable(x.confidences) for x in parts)
        return cls(int(starts[-1]), tags, later if may_wait else later(), spans)

    def part(self, first: int, end: int) -> "Results":
        """For those words, which cut no span."""
        spans, confidences = self.spans, _joined([self.confidences])[first:end]
        if spans is not None and spans.probabilities is not None:
            own = slice(*spans.spans.first.searchsorted([first, end]))
            moved = np.add(np.array(spans.spans)[:, own], [[-first], [-first], [0]])
            spans = LabelledSpans(Spans(*moved), spans.probabilities[own], spans.labels)
        return Results(end - first, [x[first:end] for x in self.tags], confidences, spans)


def _joined(parts: list[Floats | Callable[[], Floats]]) -> Floats:
    return np.concatenate([x() if callable(x) else x for x in parts])


class Wanted(Protocol):
    layers: Sequence[Layer]  # whose tags are
    is_random: bool

    def __call__(self, decodings: list[Decoding]) -> Results: ...


class BestTags:
    """The first layer's scores are kept until its confidences are asked for, if they are small or
    the texts are the pieces of a stream, which nobody keeps.
    """

    is_random = False

    def __init__(
        self, layers: Sequence[Layer], is_stream: bool = False, learns: bool = True
    ) -> None:
        """If it `learns`, then once any are asked for, it finds the next ones with their tags."""
        self.layers, self._learns = layers, learns
        self._may_wait = is_stream or len(layers[0].tags) <= _MOST_TAGS_TO_KEEP

    def __call__(self, decodings: list[Decoding]) -> Results:
        tags = [x.tags("viterbi") for x in decodings]
        later = partial(self._asked_for, decodings[0].confidences_later(tags[0]))
        spanned = next((x for x in decodings if x.model.layer.scheme), None)
        spans = spanned.all_spans("viterbi") if spanned and spanned.model.nesting else None
        return Results(len(tags[0]), tags, later if self._may_wait else later(), spans)

    def _asked_for(self, confidences: Callable[[], Floats]) -> Floats:
        self._may_wait &= not self._learns
        return confidences()


class Entities:
    """Only those, of every layer and depth, each with its probability."""

    layers: Sequence[Layer] = ()

    def __init__(self, decoder: str) -> None:
        self._decoder, self.is_random = decoder, decoder.startswith("gibbs")

    def __call__(self, decodings: list[Decoding]) -> Results:
        spans = spans_of_all(decodings, self._decoder)
        return Results(len(decodings[0].batch.types), [], _NO_CONFIDENCES, spans)


def spans_of_all(decodings: Sequence[Decoding], decoder: str) -> LabelledSpans:
    if len(decodings) == 1:
        return decodings[0].all_spans(decoder)
    parts = [x.all_spans(decoder) for x in decodings]
    return LabelledSpans.merged(parts, list(dict.fromkeys(y for x in parts for y in x.labels)))
