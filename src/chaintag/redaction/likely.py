"""The runs of words that may lie in an entity of some chosen types."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from chaintag._support.arrays import Floats, Integers
from chaintag.chain import Chain
from chaintag.data import Layer
from chaintag.data.annotations import LabelledSpans
from chaintag.data.source import find_name
from chaintag.data.spans import Spans
from chaintag.inference.decoding import Decoding
from chaintag.inference.results import Results

if TYPE_CHECKING:
    from chaintag.models.nesting import Nesting

_LEAST_TO_GO_ON = 0.3  # of a word's probability, for it to extend the run before it


class LikelyWords:
    """A miss costs more than a false hit, so each word is judged by its own marginals."""

    layers: Sequence[Layer] = ()
    is_random = False

    def __init__(self, types: Sequence[str], threshold: float) -> None:
        self._types, self._threshold = types, threshold

    def __call__(self, decodings: list[Decoding]) -> Results:
        parts = [part for decoding in decodings for part in self._of_layer(decoding)]
        found = parts[0] if len(parts) == 1 else LabelledSpans.merged(parts, self._types)
        return Results(len(decodings[0].batch.types), [], np.zeros(0, np.float32), found)

    def _of_layer(self, decoding: Decoding) -> Iterator[LabelledSpans]:
        model, offsets = decoding.model, decoding.batch.offsets
        yield self._runs(decoding.word_marginals(), offsets, model.layer, self._types)
        if model.nesting is not None:
            yield decoding.found_by(partial(self._inner_runs, model.nesting))

    def _inner_runs(self, nesting: "Nesting", decoding: Decoding) -> LabelledSpans:
        """They are sought in every likely run, whether or not its own type is to go."""
        batch, layer, inner = decoding.batch, decoding.model.layer, nesting.model
        outer = self._runs(decoding.marginals, batch.offsets, layer, layer.spans.labels)
        parts = [outer.taken(np.zeros(0, np.int64))._replace(labels=self._types)]
        best = decoding.all_spans("viterbi")  # a run may differ from the span that `extract` has
        for spans in outer, *nesting.inside(batch, outer, None), best:
            if (scored := nesting.scored(batch, spans)) is not None:
                emissions, offsets, places, _ = scored
                own = Chain.from_moves(emissions, inner.moves, offsets, threads=1).marginals()
                runs = self._runs(own, offsets, inner.layer, self._types)
                first, last, label = runs.spans
                parts.append(runs._replace(spans=Spans(places[first], places[last], label)))
        return LabelledSpans.merged(parts, self._types)

    def _runs(
        self, marginals: Floats, offsets: Integers, layer: Layer, types: Sequence[str]
    ) -> LabelledSpans:
        own = layer.spans
        numbers = {x: n for n, x in enumerate(own.labels)}
        tags_of = [own.label[:-1] == numbers.get(find_name(x, numbers) or x, -2) for x in types]
        is_chosen = np.any(tags_of, axis=0)
        opens = is_chosen & ~own.carries_on[:-1] & (layer.scheme not in ("IOE", "IO"))
        totals = np.einsum("tk,k->t", marginals, is_chosen.astype(np.float32))
        words = np.flatnonzero(totals >= self._threshold * (1 - 1e-4))  # sure ones may round down
        rows = marginals[words] / totals[words, None]
        shares = np.column_stack([rows[:, tags].sum(axis=1) for tags in tags_of])
        is_alike = np.minimum(shares[1:], shares[:-1]).sum(axis=1) >= _LEAST_TO_GO_ON
        goes_on = np.append(False, is_alike & (np.diff(words) == 1))[: len(words)]
        goes_on &= rows[:, opens].sum(axis=1) <= 1 - _LEAST_TO_GO_ON
        firsts = np.flatnonzero(~goes_on | np.isin(words, offsets))
        lasts = np.append(firsts[1:], len(words))[: len(firsts)] - 1
        labels = np.add.reduceat(shares * totals[words, None], firsts).argmax(axis=1)
        likeliest = np.maximum.reduceat(totals[words], firsts).astype(np.float64)
        return LabelledSpans(Spans(words[firsts], words[lasts], labels), likeliest, types)
