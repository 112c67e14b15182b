"""Scores for spans that may lie inside each other."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from chaintag.data import Layer, Sentence
from chaintag.data.layer import EMPTY_CELL
from chaintag.data.nesting import WordSpan, inner_among, word_spans
from chaintag.data.source import Values
from chaintag.evaluation.gold_types import GoldTypes
from chaintag.evaluation.report import Row, share, span_scores
from chaintag.inference import Entity


class SpanCounts:
    def __init__(self) -> None:
        self._gold, self._found, self._right = Counter[str](), Counter[str](), Counter[str]()
        self._n_inner = self._n_inner_found = 0

    def add(self, gold: Sequence[tuple[int, int, str]], found: Collection[Any]) -> None:
        """Distinct spans of one text, as (start, end, label)."""
        right, inner = {*gold} & {*found}, inner_among(gold)
        for counts, spans in (self._gold, gold), (self._found, found), (self._right, right):
            counts.update(span[2] for span in spans)
        self._n_inner += len(inner)
        self._n_inner_found += len(right.intersection(inner))

    def scores(self) -> dict[str, Any]:
        """As fields of a `Report`."""
        counts, names = (self._gold, self._found, self._right), sorted(self._gold | self._found)
        rows = {name: Row.from_counts(*(x[name] for x in counts)) for name in names}
        recall = share(self._n_inner_found, self._n_inner)
        return span_scores(rows) | {"inner_recall": recall, "n_inner": self._n_inner}


def gold_spans(sentence: Sentence, tags: Values, layer: Layer, types: GoldTypes) -> list[WordSpan]:
    """Those of its gold tags, and its inner ones of the chosen types."""
    outer = word_spans(["O" if x == EMPTY_CELL else x for x in tags], layer.scheme)
    return list(dict.fromkeys([*outer, *(x for x in sentence.inner if types.has(x[2]))]))


def on_labelled_words(entities: Iterable[Entity], tags: Values) -> list[Entity]:
    return [x for x in entities if any(tags[x.start : x.end])]
