"""A text's tokens with their tags, in columns. Strings and `Token`s are made when asked for."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from chaintag._support.arrays import Floats, Integers, offsets_from
from chaintag.data._tokens import built
from chaintag.data.layer import Layer
from chaintag.data.lists import tag_lists
from chaintag.data.segmentation import Segmentation
from chaintag.data.spans import Spans, SpanTags

BySentence = list[list[str]]


class _Token(NamedTuple):
    text: str  # as written, unless it is one of several words in a token that does not spell them
    start: int
    end: int  # exclusive
    tag: str  # of the first layer, as the confidence is
    confidence: float


class Token(_Token):
    """It unpacks as those five fields, and is read-only, as tokens share their attributes."""

    _columns: tuple[tuple[str, str], ...] = ()

    @property
    def columns(self) -> dict[str, str]:
        """The tag of every layer, by name."""
        return dict(self._columns)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a Token is read-only, and cannot take {name}")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a Token is read-only, and cannot lose {name}")

    def _replace(self, **fields: Any) -> "Token":
        token = Token(*super()._replace(**fields))
        vars(token).update(vars(self))
        return token


def values_of(layer: Layer, words: BySentence, tags: Integers, offsets: Integers) -> BySentence:
    """Each sentence's tags by name, or the lemmas that they make."""
    if layer.edits is None:
        return tag_lists(tags, offsets, layer.tags)
    numbers = iter(tags.tolist())
    return [list(map(layer.value_of, own, numbers)) for own in words]


def in_sentences(spans: Spans, offsets: Integers) -> Iterator[tuple[int, int, int, int]]:
    """Each span's sentence, its first word and its end there, and its label."""
    owners = np.searchsorted(offsets, spans.first, side="right") - 1
    columns = owners, spans.first - offsets[owners], spans.last + 1 - offsets[owners], spans.label
    return zip(*(x.tolist() for x in columns), strict=True)


class Annotations:
    """What a tagger says of a run of sentences. The texts of a batch share one."""

    def __init__(
        self,
        layers: Sequence[Layer],
        words: BySentence,
        values: Sequence[BySentence | Integers],
        confidences: Floats | Callable[[], Floats],
    ) -> None:
        """Each layer has its values or its tags' numbers. The confidences are the first's."""
        self.layers, self.words = layers, words
        self._values, self._confidences = list(values), confidences
        self.offsets = offsets_from(list(map(len, words)))

    def values(self, layer: int) -> BySentence:
        own = self._values[layer]
        if not isinstance(own, list):
            own = self._values[layer] = values_of(self.layers[layer], self.words, own, self.offsets)
        return own

    def confidences(self) -> Floats:
        own = self._confidences
        if callable(own):
            own = self._confidences = own()
        return own

    @cached_property
    def entities(self) -> Sequence[Sequence[tuple[Any, ...]]]:
        """Each sentence's, in the first layer of spans: (label, first word, end, and any more)."""
        found: list[list[tuple[str, int, int]]] = [[] for _ in self.words]
        n = next((n for n, layer in enumerate(self.layers) if layer.scheme), None)
        if n is not None:
            tags = list(chain.from_iterable(self.values(n)))
            numbers = {tag: number for number, tag in enumerate(sorted(set(tags)))}
            reader = SpanTags(list(numbers), self.layers[n].scheme)
            spans = reader.find(np.fromiter(map(numbers.__getitem__, tags), np.int64), self.offsets)
            for owner, first, end, label in in_sentences(spans, self.offsets):
                found[owner].append((reader.labels[label] or "span", first, end))
        return found

    @cached_property
    def rows(self) -> list[tuple[str, dict[str, Any]]]:
        """Each token's tag and attributes. Tokens with the same values share one row."""
        names = [layer.name for layer in self.layers]
        columns = [chain.from_iterable(self.values(n)) for n in range(len(names))]
        keys: list[Any] = list(zip(*columns, strict=True) if names[1:] else columns[0])
        distinct = {key: key if names[1:] else (key,) for key in set(keys)}
        rows = {
            key: (values[0], {"_columns": tuple(zip(names, values, strict=True))})
            for key, values in distinct.items()
        }
        return list(map(rows.__getitem__, keys))


class TokenColumns:
    """One text's share of a batch's arrays."""

    __slots__ = ("_batch", "_end", "_first", "_shift", "layers", "n_missing", "parts")

    def __init__(
        self, batch: Segmentation, first: int, end: int, shift: int, layers: Sequence[Layer]
    ) -> None:
        """It has those sentences of a batch, in whose text its own starts at `shift`."""
        self._batch, self._first, self._end, self._shift = batch, first, end, shift
        self.layers, self.n_missing = layers, end - first  # of its sentences, from the parts
        self.parts: list[tuple[Annotations, int, int]] = []  # its sentences in each, in order

    def __len__(self) -> int:
        return self._end - self._first

    def segmentation(self) -> Segmentation:
        return self._batch.part(self._first, self._end, self._shift)

    def offsets(self) -> Integers:
        bounds = self._batch.offsets
        return self._batch.spans[bounds[self._first] : bounds[self._end]] - self._shift

    def entities(self) -> Iterator[tuple[Any, ...]]:
        """(start, end, label, and whatever more the annotations have), in characters."""
        place, shift, n_done = self._batch.spans.item, self._shift, self._first
        for own, first, end in self.parts:
            for sentence, entities in enumerate(own.entities[first:end], n_done):
                for label, word, after, *more in entities:
                    n = self._batch.offsets.item(sentence)
                    yield place(n + word, 0) - shift, place(n + after - 1, 1) - shift, label, *more
            n_done += end - first

    def words(self) -> BySentence:
        return [x for own, first, end in self.parts for x in own.words[first:end]]

    def values(self, layer: int) -> BySentence:
        return [x for own, first, end in self.parts for x in own.values(layer)[first:end]]

    def tokens(self, text: str) -> list[list[Token]]:
        sentences: list[list[Token]] = []
        for own, first, end in self.parts:
            start, words = (
                self._batch.offsets.item(self._first + len(sentences)),
                own.words[first:end],
            )
            rows = own.rows, own.confidences(), own.offsets.item(first)
            sentences += built(Token, text, self._batch, start, self._shift, words, *rows)
        return sentences

    def confidences(self) -> Floats:
        parts = (x.confidences()[x.offsets[a] : x.offsets[b]] for x, a, b in self.parts)
        return np.concatenate([np.zeros(0, np.float32), *parts])

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the rest of its batch, or more of the model than the tags of its spans."""
        layers = [Layer(x.name, x.tags if x.scheme else (), x.scheme, x.blank) for x in self.layers]
        values = list(map(self.values, range(len(layers))))
        return self.of, (self.segmentation(), layers, self.words(), values, self.confidences())

    @classmethod
    def of(
        cls,
        segmentation: Segmentation,
        layers: Sequence[Layer],
        words: BySentence,
        values: Sequence[BySentence],
        confidences: Floats,
    ) -> "TokenColumns":
        columns = cls(segmentation, 0, len(words), 0, layers)
        columns.parts.append((Annotations(layers, words, values, confidences), 0, len(words)))
        columns.n_missing = 0
        return columns
