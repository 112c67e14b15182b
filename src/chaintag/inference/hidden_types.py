"""Decodes with every type of span, and then reads the hidden ones as outside."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from chaintag._support.arrays import Booleans, Floats, Integers
from chaintag.chain import Chain
from chaintag.data.marks import OUTSIDE_TAGS
from chaintag.inference.decoding import Decoding, confidences_of


class WithoutHiddenTypes(Decoding):
    """So hiding a type changes no span of another. Its chain still has every tag."""

    def tags(self, decoder: str) -> Integers:
        tags = super().tags(decoder)
        return np.where(self._is_hidden[tags], self._outside, tags)

    def confidences(self, tags: Integers) -> Floats:
        return self.confidences_later(tags)()

    def confidences_later(self, tags: Integers) -> Callable[[], Floats]:
        return partial(_confidences, self.chain, tags, self._is_hidden, self._outside)

    @cached_property
    def _is_hidden(self) -> Booleans:
        return np.asarray(self.model.spans.label != self.model.layer.spans.label)[:-1]

    @cached_property
    def _outside(self) -> int:
        layer = self.model.layer
        outside: list[int] = np.flatnonzero(layer.spans.label[:-1] < 0).tolist()
        if not outside:
            raise ValueError(
                "this model has no tag for what lies outside the spans, so with `types=` it gives "
                "entities but no tags"
            )
        return max(outside, key=lambda n: layer.tags[n] in OUTSIDE_TAGS)


def _confidences(chain: Chain, tags: Integers, is_hidden: Booleans, outside: int) -> Floats:
    marginals = chain.marginals().copy()
    marginals[:, outside] += marginals[:, is_hidden].sum(axis=1)
    return confidences_of(marginals, tags)
