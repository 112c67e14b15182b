"""A corpus's inner spans, as a corpus of their own with a sequence for each span."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Integers
from chaintag.data import Batch, Layer
from chaintag.data.column import Column
from chaintag.data.nesting import MOST_DEPTH, WordSpan, iob2_tags, outermost, within
from chaintag.data.spans import Spans
from chaintag.models.nesting import Sequences
from chaintag.models.training_set import Labels, TrainingSet, by_frequency


class InnerSpans(NamedTuple):
    corpus: TrainingSet
    layer: int  # the number of the outer spans' layer
    n_outer: int
    spans: list[WordSpan]  # counted in the words of the outer corpus
    depth: int
    holders: tuple[str, ...]  # the types that hold any, in lower case

    @property
    def n_inner(self) -> int:
        return len(self.spans)


def inner_spans_of(corpus: TrainingSet, layer: int, given: Sequence[WordSpan]) -> InnerSpans | None:
    """None if no span of that layer holds one of those, which count the whole corpus's words."""
    own = corpus.labels[layer]
    if not given or own.layer.scheme is None:
        return None
    found, names = own.layer.spans.find(own.tags, corpus.offsets), own.layer.spans.labels
    level = [(a, b + 1, names[n]) for a, b, n in zip(*(x.tolist() for x in found), strict=True)]
    spellings = {name.lower(): name for name in names}
    rest = [(a, b, x if x in names else spellings.setdefault(x.lower(), x)) for a, b, x in given]
    parents, tags, holders, n_outer = list[WordSpan](), list[str](), set[str](), len(level)
    learnt, depth = list[WordSpan](), 0
    for n in range(MOST_DEPTH):
        held = within(level, rest)
        children = list(map(outermost, held))
        for parent, spans in zip(level, children, strict=True):
            tags += iob2_tags(spans, *parent[:2])
            holders.update([parent[2].lower()] if spans else ())
        parents += level
        if not (level := [span for spans in children for span in spans]):
            break
        rest, depth = [x for spans in held for x in spans], n + 1
        learnt += level
    if not learnt:
        return None
    inner = _as_corpus(corpus, own.layer.name, parents, tags)
    return InnerSpans(inner, layer, n_outer, learnt, depth, tuple(sorted(holders)))


def on_words(spans: Sequence[WordSpan], words: Integers) -> list[WordSpan]:
    """Those that start at one of these words, counted in them."""
    starts = np.array([span[0] for span in spans], np.int64)
    rows = zip(spans, words.searchsorted(starts).tolist(), np.isin(starts, words), strict=True)
    return [(n, n + end - start, label) for (start, end, label), n, is_kept in rows if is_kept]


def _as_corpus(
    corpus: TrainingSet, name: str, parents: list[WordSpan], tags: list[str]
) -> TrainingSet:
    starts, ends, types = zip(*parents, strict=True)
    names, numbers = np.unique(np.array(types, object), return_inverse=True)
    spans = Spans(np.array(starts), np.array(ends) - 1, numbers)
    whole = Batch(Column(corpus.vocabulary, corpus.words), corpus.offsets, None, corpus.columns)
    batch, _, is_beside = Sequences.of(whole, corpus.columns, spans, names.tolist())
    tagset, numbers = np.unique(np.array([*tags, "O"], object), return_inverse=True)
    own = np.full(len(is_beside), numbers[-1], np.int32)
    own[~is_beside] = numbers[:-1]
    labels = Labels(Layer(name, tuple(tagset), "IOB2"), own)
    vocabulary = by_frequency(list(batch.types.values), batch.types.numbers)
    documents = np.arange(len(batch.offsets))
    return TrainingSet(*vocabulary, batch.offsets, documents, [labels], dict(batch.columns))
