"""What a tagger says of a batch of texts, in columns. Strings are made when they are asked for."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from chaintag._support.arrays import Booleans, Floats, Integers
from chaintag.data.column import Column, combinations
from chaintag.data.layer import Layer
from chaintag.data.segmentation import Segmentation
from chaintag.data.source import find_name
from chaintag.data.spans import Spans, SpanTags
from chaintag.data.token_columns import TokenColumns, rows_of, shares_of

_NO_SPANS = Spans(*np.zeros((3, 0), np.int64))


class LabelledSpans(NamedTuple):
    spans: Spans  # in the order of their starts, by the numbers of their words in a batch
    probabilities: Floats | None
    labels: Sequence[str]

    @classmethod
    def merged(cls, parts: Sequence["LabelledSpans"], labels: Sequence[str]) -> "LabelledSpans":
        """Each span once, by its start and outermost first. Ties go to the earlier part.

        They have probabilities, and only these labels.
        """
        numbers = {x: n for n, x in enumerate(labels)}
        first, last = (np.concatenate([x.spans[n] for x in parts]) for n in range(2))
        own = (np.array([numbers[y] for y in x.labels], np.int64)[x.spans.label] for x in parts)
        label, probabilities = np.concatenate([*own]), np.concatenate([x[1] for x in parts])
        extents = first * (last.max(initial=0) + 1) - last
        order = np.lexsort((label, extents))
        is_new = np.ones(len(order), bool)
        is_new[order[1:]] = (np.diff(extents[order]) != 0) | (np.diff(label[order]) != 0)
        order = np.argsort(extents, kind="stable")
        whole = cls(Spans(first, last, label), probabilities, labels)
        return whole.taken(order[is_new[order]])

    def taken(self, index: Integers | Booleans) -> "LabelledSpans":
        probabilities = None if self.probabilities is None else self.probabilities[index]
        return LabelledSpans(Spans(*(x[index] for x in self.spans)), probabilities, self.labels)

    def without(self, types: Collection[str]) -> "LabelledSpans":
        if not types:
            return self
        return self.taken(np.array([x not in types for x in self.labels], bool)[self.spans.label])


def values_of(layer: Layer, words: Column, tags: Integers) -> Column:
    """The tags by name, or the lemmas that they make."""
    named = Column(layer.tags, tags)
    if layer.edits is None:
        return named
    numbers, firsts = combinations([words, named])
    own = map(words.values.__getitem__, words.numbers[firsts].tolist())
    return Column(map(layer.edits.rewrites.lemma, own, tags[firsts].tolist()), numbers)


class MoreLayers(Protocol):
    """Those that a tagger has not loaded, which tag its tokens once they are asked for."""

    @property
    def names(self) -> Sequence[str]: ...

    def span_layer(self) -> Layer: ...

    def column(self, name: str, annotations: "Annotations") -> Column: ...


class Annotations:
    """The texts of a batch share one."""

    __slots__ = (
        *("segmentation", "words", "markup", "layers", "matches", "more", "texts"),
        *("_columns", "_named", "_confidences", "_spans", "_rows"),
    )

    def __init__(
        self,
        segmentation: Segmentation,
        words: Column,
        markup: Integers | None,
        layers: Sequence[Layer],
        columns: list[Column],
        confidences: Floats | Callable[[], Floats],
        spans: LabelledSpans | None = None,
    ) -> None:
        """The confidences are the first layer's. The spans are by default those that tags mark."""
        self.segmentation, self.words, self.markup, self.layers = (
            segmentation,
            words,
            markup,
            layers,
        )
        self._columns, self._confidences, self._spans = columns, confidences, spans
        self._named: dict[str, Column] = {}
        self._rows: Column | None = None
        self.matches: Sequence[Integers] = ()  # the starts, ends and labels of all rules' matches
        self.more: MoreLayers | None = None
        self.texts: Sequence[str] = ()  # if there are more

    @classmethod
    def alone(
        cls,
        segmentation: Segmentation,
        layers: Sequence[Layer],
        words: list[str],
        values: Sequence[list[str]],
        confidences: Floats,
    ) -> TokenColumns:
        """Those of one text, from lists."""
        columns = list(map(_as_column, values))
        own = cls(segmentation, _as_column(words), None, layers, columns, confidences)
        return shares_of(own, [0])[0]

    def column(self, layer: int) -> Column:
        return self._columns[layer]

    def named(self, name: str) -> Column:
        if (column := self._named.get(name)) is None:
            column = self._named[name] = self._find(name)
        return column

    def _find(self, name: str) -> Column:
        own = [layer.name for layer in self.layers]
        names = dict.fromkeys([*own, *(self.more.names if self.more else ())])
        if (found := find_name(str(name), names)) is None:
            raise KeyError(f"no layer is named {name!r}, only {', '.join(names)}")
        if self.more and found not in own:
            return self.more.column(found, self)
        return self._columns[own.index(found)]

    @property
    def confidences(self) -> Floats:
        own = self._confidences
        if callable(own):
            own = self._confidences = own()
        return own

    @property
    def spans(self) -> LabelledSpans:
        """By default those of the first layer that has any, which may be loaded for them."""
        if self._spans is None:
            self._spans = self._spans_of_tags()
        return self._spans

    @property
    def are_nested(self) -> bool:
        """Whether some spans overlap, and so are not all in the tags."""
        first, last, _ = self._spans.spans if self._spans else _NO_SPANS
        return bool((first[1:] <= last[:-1]).any())

    def _spans_of_tags(self) -> LabelledSpans:
        own = (x for x in zip(self.layers, self._columns, strict=True) if x[0].scheme)
        if found := next(own, None):
            layer, tags = found
        elif self.more:
            tags = self.named((layer := self.more.span_layer()).name)
        else:
            return LabelledSpans(_NO_SPANS, None, ())
        reader = layer.spans if tags.values == layer.tags else SpanTags(tags.values, layer.scheme)
        spans = reader.find(tags.numbers, self.segmentation.offsets)
        return LabelledSpans(spans.around(self.markup)[0], None, reader.labels)

    @property
    def rows(self) -> Any:
        """A column of each token's tag and attributes. Tokens with the same values share a row."""
        if self._rows is None:
            numbers, firsts = combinations(self._columns)
            names = [layer.name for layer in self.layers]
            self._rows = Column(rows_of(names, self._columns, firsts), numbers)
        return self._rows


def _as_column(values: list[str]) -> Column:
    numbers = {value: n for n, value in enumerate(dict.fromkeys(values))}
    return Column(numbers, np.array(list(map(numbers.__getitem__, values)), np.int32))
