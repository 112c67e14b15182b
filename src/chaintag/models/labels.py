"""One layer's tags in a training corpus, as numbers."""

from array import array
from collections import defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Integers, edges
from chaintag._support.limits import MAX_TAGS, check_tag_count
from chaintag.data import Layer
from chaintag.data.layer import blank_tag
from chaintag.data.source import Values
from chaintag.data.spans import SpanTags, are_span_tags
from chaintag.linear import Table
from chaintag.models.basics import Counts


class Labels(NamedTuple):
    layer: Layer
    tags: Integers  # [N] int32, -1 where unlabelled

    def counts(self, words: Integers, offsets: Integers) -> Counts:
        edge = len(self.layer.tags)
        firsts, lasts = edges(offsets)
        after = np.roll(self.tags, -1)
        after[lasts] = edge
        before = np.concatenate([self.tags, np.full(len(firsts), edge)])
        moves = _count_pairs(before, np.concatenate([after, self.tags[firsts]]), edge + 1)
        return Counts(_count_pairs(words, self.tags, edge), moves)


def _count_pairs(keys: Integers, tags: Integers, n_tags: int) -> Table:
    pairs = (keys.astype(np.int64) * n_tags + tags)[(keys >= 0) & (tags >= 0)]
    distinct, counts = np.unique(pairs, return_counts=True)
    own = (distinct // n_tags).astype(np.int32)
    return Table.from_entries(own, distinct % n_tags, counts.astype(np.float32))


class LabelReader:
    """Gathers a column as it streams by, and then works out what layer it is."""

    def __init__(self) -> None:
        self._numbers: dict[str | None, int] = defaultdict(count().__next__, {None: -1})
        self._stream = array("i")

    def add(self, cells: Values) -> None:
        self._stream.fromlist(list(map(self._numbers.__getitem__, cells)))
        if len(self._numbers) > MAX_TAGS:
            check_tag_count(len(self._numbers) - 2)  # besides None, one may be the empty cell

    def labels(self, name: str, offsets: Integers, like: Layer | None = None) -> Labels | None:
        """None if no word is tagged. With `like`, tags that it lacks count as unlabelled."""
        cells = [cell for cell in self._numbers if cell is not None]
        layer = like or _layer_of(name, cells)
        meanings = layer.tags_of(list(cells))
        names = list(dict.fromkeys(tag for tag in meanings if tag is not None))
        if not names or (names == [layer.blank] and like is None):
            return None
        tags = _renumbered(np.frombuffer(self._stream, np.int32), meanings, names)
        scheme = layer.scheme
        if scheme and are_span_tags(names):
            spans = SpanTags(names)
            scheme = scheme if like else spans.scheme(spans.openings(tags, offsets))
            names, tags = spans.mended(tags, offsets, scheme)
        check_tag_count(len(names))
        layer = like or Layer(name, tuple(sorted(names)), scheme, layer.blank)
        return Labels(layer, _renumbered(tags, list(names), list(layer.tags)))


def _layer_of(name: str, cells: list[str]) -> Layer:
    """A first idea, which has no tags yet and may have the wrong one of the span schemes."""
    blank = blank_tag(name, cells)
    as_spans = Layer(name, (), "IOB2", blank)
    marks_spans = are_span_tags(tag for tag in as_spans.tags_of(list(cells)) if tag is not None)
    return as_spans if marks_spans else Layer(name, (), None, blank)


def _renumbered(tags: Integers, old: Values, new: list[str]) -> Integers:
    numbers: dict[str | None, int] = {tag: n for n, tag in enumerate(new)}
    return np.array([*(numbers.get(tag, -1) for tag in old), -1], np.int32)[tags]
