"""Decodes words as if the tags of HTML among them were not there, and keeps those out of spans."""

from collections.abc import Callable
from functools import partial

import numpy as np

from chaintag._support.arrays import Floats, Integers
from chaintag.data import Batch
from chaintag.data.annotations import LabelledSpans
from chaintag.data.edits import Edit
from chaintag.data.spans import Spans
from chaintag.data.taggings import tags_for
from chaintag.features.lexicon import Lexicon
from chaintag.inference.decoding import Decoding

_STAND_IN = "<"  # by its spelling, a tag would pass for a name
_SAME = Edit("same").tag()


def without_markup(batch: Batch, lexicon: Lexicon) -> tuple[Batch, Integers]:
    """Tags that training never had become sentences of their own, at the end.

    Also returns the number that each word had.
    """
    markup = np.zeros(0, np.int64) if batch.markup is None else batch.markup
    return batch.set_apart(markup[~lexicon.knows(batch.types.taken(markup))], _STAND_IN)


class AroundMarkup(Decoding):
    """Its own `chain`, for those who need one for the whole batch, has the same words' scores.

    But its transitions pass through the tags, so its best path may differ beside one.
    """

    def __init__(self, batch: Batch, inner: Decoding, order: Integers) -> None:
        """`inner` decodes what `without_markup` returned."""
        super().__init__(inner.model, batch, inner.options, inner.threads)
        assert batch.markup is not None
        self._inner, self._order, self._markup = inner, order, batch.markup
        layer = self.model.layer
        self._is_in_span = np.zeros(len(layer.tags), bool)
        if layer.scheme is not None:
            self._is_in_span = layer.spans.label[:-1] >= 0
        self._is_fixed = layer.edits is not None or layer.scheme is not None
        self._as_decoded: dict[bytes, Integers] = {}  # for each result of `tags`

    def _scores(self) -> Floats:
        layer, scores = self.model.layer, np.empty_like(self._inner.emissions)
        scores[self._order] = self._inner.emissions
        if layer.edits is not None:
            scores[self._markup] = np.where(np.array(layer.tags) == _SAME, 0, -np.inf)
        elif layer.scheme is not None:
            scores[self._markup] = np.where(self._is_in_span & ~self._is_in_span.all(), -np.inf, 0)
        return scores

    def tags(self, decoder: str) -> Integers:
        # With no tag for what lies outside, they join a span.
        if self._is_in_span.all() and not self.model.state.hidden_types:
            return super().tags(decoder)
        layer, decoded = self.model.layer, self._inner.tags(decoder)
        tags = np.empty_like(decoded)
        tags[self._order] = decoded
        if layer.edits is not None:
            tags[self._markup] = layer.tags.index(_SAME)
        elif self._is_fixed:
            spans, _ = self._placed(layer.spans.find(decoded, self._inner.batch.offsets))
            repaired = tags_for(spans, layer, self.batch.offsets)
            # What lies outside the spans may have several tags.
            tags = np.where((layer.spans.label[[tags, repaired]] < 0).all(axis=0), tags, repaired)
        self._as_decoded[tags.tobytes()] = decoded
        return tags

    def spans(self, decoder: str) -> LabelledSpans:
        return self._placed_spans(self._inner.spans(decoder))

    def all_spans(self, decoder: str) -> LabelledSpans:
        if self.model.nesting is None:
            return self.spans(decoder)
        return self.found_by(lambda inner: inner.all_spans(decoder))

    def found_by(self, find: Callable[[Decoding], LabelledSpans]) -> LabelledSpans:
        found = self._placed_spans(find(self._inner))
        return LabelledSpans.merged([found], found.labels)

    def _placed_spans(self, found: LabelledSpans) -> LabelledSpans:
        spans, owners = self._placed(found.spans)
        assert found.probabilities is not None
        return LabelledSpans(spans, found.probabilities[owners], found.labels)

    def _placed(self, spans: Spans) -> tuple[Spans, Integers]:
        """Their parts in the batch as it was given, and the number of the span of each."""
        in_order = np.argsort(self._order[spans.first], kind="stable")
        first, last = (self._order[x[in_order]] for x in spans[:2])
        parts, owners = Spans(first, last, spans.label[in_order]).around(self._markup)
        return parts, in_order[owners]

    def word_marginals(self) -> Floats:
        """A tag of HTML has zeros."""
        marginals = np.empty_like(self._inner.marginals)
        marginals[self._order] = self._inner.marginals
        marginals[self._markup] = 0
        return marginals

    def confidences(self, tags: Integers) -> Floats:
        """For a result of `tags`."""
        if self._is_in_span.all():
            return super().confidences(tags)
        confidences = np.empty(len(tags), np.float32)
        confidences[self._order] = self._inner.confidences(self._as_decoded[tags.tobytes()])
        if self._is_fixed:
            confidences[self._markup] = 1
        return confidences

    def confidences_later(self, tags: Integers) -> Callable[[], Floats]:
        return partial(self.confidences, tags)
