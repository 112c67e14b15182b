"""Gathers a corpus's column of tags, and works out its layer."""

from array import array
from collections import defaultdict
from dataclasses import replace
from itertools import count

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.limits import check_tag_count
from chaintag.data import CorpusError, Layer, Sentence
from chaintag.data.layer import EMPTY_CELL, blank_tag, lacks_outside
from chaintag.data.marks import OUTSIDE_TAGS, are_mostly_span_tags, mark_of
from chaintag.data.schemes import AUTO, NONE, StrayTagError, find_scheme, outside_named, repaired
from chaintag.data.source import NO_VALUE, Values
from chaintag.data.spans import SpanTags
from chaintag.models.training_set import Labels
from chaintag.training.label_checks import check_class_numbers, check_outside, respelt


class LabelReader:
    """Gathers a column as it streams by, and then works out what layer it is."""

    def __init__(self) -> None:
        self._numbers: dict[str | None, int] = defaultdict(count().__next__, {None: -1})
        self._stream = array("i")
        self._first_seen: dict[str | None, str] = {None: ""}
        self._is_from_file = False

    def add(self, cells: Values, sentence: Sentence, number: int) -> None:
        self._stream.fromlist(list(map(self._numbers.__getitem__, cells)))
        if len(self._numbers) > len(self._first_seen):
            check_tag_count(len(self._numbers) - 2)  # besides None, one may be the empty cell
            self._is_from_file |= sentence.source is not None
            for word, cell in enumerate(cells):
                if cell not in self._first_seen:
                    self._first_seen[cell] = sentence.place(word) or f"sentence {number}"

    def labels(
        self, name: str, offsets: Integers, scheme: str, is_one_of_many: bool
    ) -> Labels | None:
        """None if no word is tagged. A scheme for many layers skips those that it cannot mean."""
        counts, outside = self._counts(), outside_named(scheme)
        if outside is not None:
            scheme, outside = "IO", outside if outside in counts or not is_one_of_many else None
        if is_one_of_many and scheme not in (AUTO, NONE) and outside is None:
            values = {x: n for x, n in counts.items() if x not in (EMPTY_CELL, NO_VALUE)}
            scheme = scheme if are_mostly_span_tags(values) or "O" in values else NONE
        as_spans = None if scheme == AUTO else scheme != NONE
        blank = blank_tag(name, counts, as_spans)
        # A first idea of the layer, which is enough to read its empty cells.
        is_spanned = blank == "O" or (blank is None and NO_VALUE in counts)
        names, tags = self._tags(Layer(name, (), "IOB2" if is_spanned else None, blank))
        if names in ([], [blank]):
            return None
        if scheme == AUTO and self._is_from_file:
            check_class_numbers(name, names, self._first_seen[names[0]])
        if scheme == "IO":
            check_outside(names, tags, offsets, outside)
        meanings, n_respelt = respelt(names, tags, scheme, outside)
        if meanings != names:
            self._first_seen = {
                x: self._first_seen.get(y, "") for x, y in zip(meanings, names, strict=True)
            } | self._first_seen
            names = list(dict.fromkeys(meanings))
            tags = renumbered(tags, list(meanings), names)
        try:
            found = find_scheme(names, tags, offsets, scheme)
        except StrayTagError as error:
            raise CorpusError(
                f"{self._first_seen[error.tag]}: the tag {error.tag!r:.40} {error}. Correct it, "
                "or say with `scheme=` how to read the tags; none takes them as they are"
            ) from None
        if found is not None:
            self._check_outside_is_learnt(names, tags, offsets)
        names, tags, n_repaired = in_scheme(names, tags, offsets, found)
        check_tag_count(len(names))
        layer = Layer(name, tuple(sorted(names)), found, blank, outside=outside)
        return Labels(
            layer, renumbered(tags, list(names), list(layer.tags)), n_repaired + n_respelt
        )

    def check_has_spans(self) -> None:
        if self._numbers.keys() <= {None, "O"}:
            raise CorpusError(
                "the corpus has no tagged words: its texts have no spans, or none was accepted. If "
                "they are under another key, name that with `column=`"
            )

    def _check_outside_is_learnt(self, names: list[str], tags: Integers, offsets: Integers) -> None:
        """Otherwise the model would put every word into a span."""
        labelled = np.add.reduceat((tags >= 0).astype(np.int64), offsets[:-1])
        n_labelled, n_words = labelled.sum(), np.diff(offsets)[labelled > 0].sum()
        outside = [tag for tag in names if tag in OUTSIDE_TAGS]
        n_outside = np.isin(tags, [names.index(tag) for tag in outside]).sum()
        if lacks_outside(n_words, n_labelled, n_outside):
            place = self._first_seen.get(outside[0]) if outside else None
            few = f"few are O (the first: {place})" if place else "none is O"
            raise CorpusError(
                f"most words have no tag and {few}, so a model could not learn what lies outside "
                "the spans. Tag those words O, or pass `scheme=` none to take the tags as they are"
            )

    def labels_like(self, layer: Layer, offsets: Integers) -> Labels | None:
        """For a dev corpus. Tags that the layer lacks count as unlabelled."""
        blank = layer.blank or (layer.scheme and blank_tag(layer.name, self._counts(), True))
        names, tags = self._tags(replace(layer, blank=blank or None))
        if not names:
            return None
        layer.check_fits(dict(zip(names, np.bincount(tags + 1)[1:], strict=True)), "dev corpus")
        return _labels_of(layer, names, tags, offsets)

    def labels_for_student(self, layer: Layer, offsets: Integers) -> Labels:
        """From a teacher. Its types of span that the layer lacks are outside."""
        names, tags = self._tags(layer)
        if layer.scheme is not None:
            meanings: Values = [_for_student(name, layer) for name in names]
            names = list(dict.fromkeys(filter(None, meanings)))
            tags = renumbered(tags, meanings, names)
        return _labels_of(layer, names, tags, offsets)

    def _counts(self) -> dict[str, int]:
        counts = np.bincount(np.frombuffer(self._stream, np.int32) + 1)[1:].tolist()
        return dict(zip((x for x in self._numbers if x is not None), counts, strict=True))

    def _tags(self, layer: Layer) -> tuple[list[str], Integers]:
        meanings = layer.tags_of(list(self._numbers)[1:])
        names = list(dict.fromkeys(tag for tag in meanings if tag is not None))
        return names, renumbered(np.frombuffer(self._stream, np.int32), meanings, names)


def _for_student(tag: str, layer: Layer) -> str:
    mark = mark_of(tag, False)
    label = mark.label if mark else tag
    if label not in layer.spans.labels:
        return "O"
    return label if layer.scheme == "IO" else tag if mark else f"I-{label}"


def _labels_of(layer: Layer, names: list[str], tags: Integers, offsets: Integers) -> Labels:
    marks_spans = layer.scheme and SpanTags(names, layer.scheme).labels
    names, tags, _ = in_scheme(names, tags, offsets, layer.scheme if marks_spans else None)
    return Labels(layer, renumbered(tags, list(map(layer.respelt, names)), list(layer.tags)))


def in_scheme(
    names: list[str], tags: Integers, offsets: Integers, scheme: str | None
) -> tuple[list[str], Integers, int]:
    """Also returns how many tags were repaired."""
    if scheme is None:
        return names, tags, 0
    new_names, new = repaired(names, tags, offsets, scheme)
    return new_names, new, int(np.count_nonzero(renumbered(tags, list(names), new_names) != new))


def renumbered(tags: Integers, old: Values, new: list[str]) -> Integers:
    numbers: dict[str | None, int] = {tag: n for n, tag in enumerate(new)}
    return np.array([*(numbers.get(tag, -1) for tag in old), -1], np.int32)[tags]
