"""Inner spans. A second chain takes the words of each span as a sequence, and then those of each
span that it finds. So an inner span cannot leave its outer one, and other words cost nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Booleans, Floats, Integers, offsets_from
from chaintag.chain import Chain
from chaintag.data import Batch
from chaintag.data.annotations import LabelledSpans
from chaintag.data.column import Column
from chaintag.data.nesting import MOST_DEPTH
from chaintag.data.spans import Spans
from chaintag.features.lexicon import Lexicon
from chaintag.features.word_types import class_keys
from chaintag.models.crf.model import Crf
from chaintag.models.crf.state import CrfState
from chaintag.models.resources import Resources
from chaintag.models.state import LayerState
from chaintag.storage import Fields, Record

OUTER = "outer span"  # the input column with its type, and each word's place in it
# In words. Only its neighbours may show that a span has a second type. Model files depend on this.
_CONTEXT = 1


class Sequences(NamedTuple):
    """One for each span, with a little of its sentence on either side."""

    batch: Batch
    places: Integers  # the number that each of its words had
    is_beside: Booleans  # for each word, whether it lies outside the span

    @classmethod
    def of(
        cls, whole: Batch, columns: Iterable[str], spans: Spans, labels: Sequence[str]
    ) -> "Sequences":
        sentences = whole.offsets.searchsorted(spans.first, "right")
        starts = np.maximum(spans.first - _CONTEXT, whole.offsets[sentences - 1])
        sizes = np.minimum(spans.last + 1 + _CONTEXT, whole.offsets[sentences]) - starts
        offsets = offsets_from(sizes)
        places = np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(sizes)
        first, last, label = (x.repeat(sizes) for x in spans)
        is_beside = (places < first) | (places > last)
        codes = np.where(is_beside, 0, 1 + 4 * label + (places == first) + 2 * (places == last))
        values = ["O", *(f"{x}-{name.lower()}" for name in labels for x in "IBES")]
        own = {x: [whole.columns[x][n] for n in places.tolist()] for x in columns if x != OUTER}
        own[OUTER] = [*Column(values, codes).tolist()]
        return cls(Batch(whole.types.taken(places), offsets, None, own), places, is_beside)


class Nesting(NamedTuple):
    model: Crf
    depth: int  # of the deepest inner span in training
    holders: tuple[str, ...]  # the types that held any, in lower case

    def scored(
        self, batch: Batch, outer: LabelledSpans
    ) -> tuple[Floats, Integers, Integers, Integers] | None:
        """For those that may hold any: their words' emissions, offsets and numbers in the batch,
        and their own numbers.
        """
        may_hold = np.array([label.lower() in self.holders for label in outer.labels], bool)
        if not len(chosen := np.flatnonzero(may_hold[outer.spans.label])):
            return None
        model, spans = self.model, outer.taken(chosen).spans
        own, places, is_beside = Sequences.of(batch, model.needs.columns, spans, outer.labels)
        emissions = model.emissions(own)
        emissions[is_beside] = np.where(model.layer.spans.label[:-1] < 0, 0, -np.inf)
        return emissions, own.offsets, places, chosen

    def inside(
        self, batch: Batch, outer: LabelledSpans, threshold: float | None
    ) -> Iterator[LabelledSpans]:
        """Those of each depth in turn. A probability is given the span that holds it."""
        labels = self.model.layer.spans.labels
        seen = np.zeros((len(outer.spans.first), len(labels)), bool)  # types, on its very words
        for _ in range(self.depth):
            if (scored := self.scored(batch, outer)) is None:
                return
            emissions, offsets, places, chosen = scored
            (first, last, label), probabilities = self._decoded(emissions, offsets, threshold)
            owners = chosen[offsets.searchsorted(first, "right") - 1]
            first, last = places[first], places[last]
            is_whole = (first == outer.spans.first[owners]) & (last == outer.spans.last[owners])
            is_same = np.array([[x.lower() == y.lower() for y in labels] for x in outer.labels])
            seen = (seen[owners] | is_same[outer.spans.label[owners]]) & is_whole[:, None]
            new = ~seen[np.arange(len(label)), label]
            spans, seen = Spans(first[new], last[new], label[new]), seen[new]
            yield (outer := LabelledSpans(spans, probabilities[new], labels))

    def _decoded(
        self, emissions: Floats, offsets: Integers, threshold: float | None
    ) -> tuple[Spans, Floats]:
        model = self.model
        if threshold is not None:
            return model.span_probabilities.at_least(emissions, offsets, threshold)
        tags = Chain.from_moves(emissions, model.moves, offsets, threads=1).viterbi()[0]
        spans = model.spans.find(tags, offsets)
        return spans, model.span_probabilities.of(emissions, offsets, spans)

    def fields(self) -> Fields:
        model = self.model
        own = {"words": model.lexicon.words, "depth": self.depth, "holders": list(self.holders)}
        return model.state.fields() | own | {"model": model.fields()}

    @classmethod
    def from_record(cls, name: str, record: Record, resources: Resources) -> "Nesting":
        """The name and the resources are those of the outer model."""
        state, words = LayerState.from_record(name, record), record.strings("words")
        depth = record.value("depth", int)
        if state.layer.scheme != "IOB2" or "O" not in state.layer.tags:
            raise ValueError("its inner spans are not in IOB2")
        if not 1 <= depth <= MOST_DEPTH:
            raise ValueError("the depth of its inner spans is out of range")
        own = CrfState.from_record(record.part("model"), len(words), len(state.layer.tags))
        model = Crf(state, own, Lexicon(words), class_keys(words), resources)
        return cls(model, depth, tuple(record.strings("holders")))
