"""The runs of words that may lie in an entity of some chosen types."""

from collections.abc import Sequence

import numpy as np

from chaintag.data import Layer
from chaintag.data.annotations import LabelledSpans
from chaintag.data.spans import Spans
from chaintag.inference.decoding import Decoding
from chaintag.inference.results import Results

_LEAST_TO_GO_ON = 0.3  # of a word's probability, for it to extend the run before it


class LikelyWords:
    """A miss costs more than a false hit, so each word is judged by its own marginals."""

    layers: Sequence[Layer] = ()
    is_random = False

    def __init__(self, layer: Layer, types: Sequence[str], threshold: float) -> None:
        own, self._types, self._threshold = layer.spans, types, threshold
        self._tags_of = [own.label[:-1] == own.labels.index(name) for name in types]
        self._is_chosen = np.any(self._tags_of, axis=0)
        self._opens = self._is_chosen & ~own.carries_on[:-1]
        self._opens &= layer.scheme not in ("IOE", "IO")

    def __call__(self, decodings: list[Decoding]) -> Results:
        marginals, offsets = decodings[0].word_marginals(), decodings[0].batch.offsets
        totals = np.einsum("tk,k->t", marginals, self._is_chosen.astype(np.float32))
        words = np.flatnonzero(totals >= self._threshold * (1 - 1e-4))  # sure ones may round down
        rows = marginals[words] / totals[words, None]
        shares = np.column_stack([rows[:, tags].sum(axis=1) for tags in self._tags_of])
        is_alike = np.minimum(shares[1:], shares[:-1]).sum(axis=1) >= _LEAST_TO_GO_ON
        goes_on = np.append(False, is_alike & (np.diff(words) == 1))[: len(words)]
        goes_on &= rows[:, self._opens].sum(axis=1) <= 1 - _LEAST_TO_GO_ON
        firsts = np.flatnonzero(~goes_on | np.isin(words, offsets))
        lasts = np.append(firsts[1:], len(words))[: len(firsts)] - 1
        labels = np.add.reduceat(shares * totals[words, None], firsts).argmax(axis=1)
        likeliest = np.maximum.reduceat(totals[words], firsts).astype(np.float64)
        found = LabelledSpans(Spans(words[firsts], words[lasts], labels), likeliest, self._types)
        return Results(len(totals), [], np.zeros(0, np.float32), found)
