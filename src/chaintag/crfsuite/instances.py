"""The sequences that a trainer has been given, as numbers."""

from array import array
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from chaintag._support.arrays import Booleans, Floats, offsets_from
from chaintag._support.limits import check_sentence_size, check_tag_count
from chaintag.chain import Moves
from chaintag.crfsuite.model import Model
from chaintag.data.spans import legal_moves
from chaintag.features.items import Encoder, Names
from chaintag.linear import Examples, Features, Fit


class Instances:
    def __init__(self, earlier: Model | None = None, *, is_for_once: bool = False) -> None:
        """An `earlier` model's attributes and labels come first."""
        self._is_for_once = is_for_once  # then `split` need not keep its own copy of the items
        self.names, self._earlier = Names(earlier.attributes if earlier else ()), earlier
        self.labels = {label: n for n, label in enumerate(earlier.labels if earlier else ())}
        self._encoder, self._tags = Encoder(self.names, True), array("i")
        self.lengths, self.groups = array("q"), array("q")

    def add(
        self, xseq: Any, yseq: Iterable[Any], group: int, x: str = "xseq", y: str = "yseq"
    ) -> None:
        """`x` and `y` are their names in messages."""
        if isinstance(yseq, str | bytes) or not isinstance(yseq, Iterable):
            Encoder(Names(), False).add(xseq, x)  # if that is wrong too, it is the likelier cause
            raise TypeError(f"{y} is {yseq!r:.40}, where a list of labels belongs")
        labels = yseq.tolist() if isinstance(yseq, np.ndarray) else list(yseq)
        groups = array("q", [group])  # raises before anything has changed
        for t, label in enumerate(labels if not {*map(type, labels)} <= {str} else ()):
            if not isinstance(label, str | bytes | int | np.integer):
                raise TypeError(f"{y}[{t}] is {label!r:.40}; a label is a string or an integer")
            labels[t] = label.decode() if isinstance(label, bytes) else label
        check_sentence_size(len(labels))
        self.lengths.append(self._encoder.add(xseq, x, len(labels)))
        self.groups += groups
        self._tags.fromlist([self.labels.setdefault(x, len(self.labels)) for x in labels])

    def split(
        self, holdout: int, weights: Floats | None
    ) -> tuple[list[Any], int, Examples, Examples | None]:
        """The labels, and how many of the first are to be learnt; the examples; those held out."""
        lengths, tags = np.array(self.lengths, np.int64), np.array(self._tags, np.int32)
        is_held = (np.array(self.groups, np.int64) == holdout) & (holdout >= 0) & (lengths > 0)
        is_kept = ~is_held & (lengths > 0)
        is_learnt = np.bincount(tags[is_kept.repeat(lengths)], minlength=len(self.labels)) > 0
        is_learnt[: len(self._earlier.labels) if self._earlier else 0] = True
        order, n_learnt = np.argsort(~is_learnt, kind="stable"), int(is_learnt.sum())
        check_tag_count(n_learnt)
        labels = list(map(list(self.labels).__getitem__, order.tolist()))
        tags, legal = np.argsort(order).astype(np.int32)[tags], legal_moves(labels[:n_learnt], None)
        whole = Examples(self._encoder.features(), tags, offsets_from(lengths), legal, weights)
        if self._is_for_once:
            del self._encoder
        held = _part(whole, is_held) if is_held.any() else None
        return labels, n_learnt, _part(whole, is_kept), held

    def start(self, n_labels: int) -> Fit | None:
        """The earlier model's weights, among so many labels."""
        if self._earlier is None:
            return None
        n_new = n_labels - len(self._earlier.labels)
        transitions = np.pad(self._earlier.moves.transitions, (0, n_new))
        return Fit(self._earlier.states, Moves(n_labels, transitions, dtype=np.float64))


def _part(whole: Examples, is_kept: Booleans) -> Examples:
    lengths, weights = np.diff(whole.offsets), whole.sentence_weights
    weights = None if weights is None else weights[is_kept]
    part = replace(whole, offsets=offsets_from(lengths[is_kept]), sentence_weights=weights)
    if (words := is_kept.repeat(lengths)).all():
        return part
    starts, numbers, values, n_features = whole.features[:4]
    uses = words.repeat(sizes := np.diff(starts))
    values = None if values is None else values[uses]
    features = Features(offsets_from(sizes[words]), numbers[uses], values, n_features)
    return replace(part, features=features, tags=whole.tags[words])
