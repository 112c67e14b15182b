"""Scores for cells as files have them, where an empty one may be unlabelled or may be a tag."""

import copy
from collections.abc import Iterable
from itertools import chain
from typing import Any

from chaintag._support.arrays import Booleans
from chaintag.data import Sentence
from chaintag.data.layer import EMPTY_CELL, blank_tag, lacks_outside
from chaintag.data.marks import OUTSIDE_TAGS
from chaintag.data.schemes import AUTO, NONE, READINGS, outside_named, scheme_named
from chaintag.data.source import NO_VALUE
from chaintag.evaluation.counts import Counts, TagLists
from chaintag.evaluation.report import Report


class Tally:
    """What empty cells mean shows only at the end, so from the first on they count both ways."""

    def __init__(self, *, strict: bool = False, scheme: str = AUTO) -> None:
        self._scheme = scheme.upper() if str(scheme).upper() in READINGS else scheme_named(scheme)
        outside = outside_named(self._scheme)
        self._scheme = "IO" if outside else self._scheme
        self._as_unlabelled = Counts(strict, self._scheme)
        if outside:
            self._as_unlabelled.numbers[outside] = self._as_unlabelled.numbers["O"]
        self._as_unlabelled.numbers[EMPTY_CELL] = -1
        self._as_blank: Counts | None = None

    def add(self, gold: TagLists, predicted: TagLists, known: Booleans | None = None) -> None:
        """The two have the same shape. `known` says which words were seen in training."""
        if self._as_blank is None and EMPTY_CELL in set(chain.from_iterable(gold)):
            self._as_blank = copy.deepcopy(self._as_unlabelled)
            numbers = self._as_blank.numbers
            numbers[EMPTY_CELL] = numbers[NO_VALUE] = numbers["O"]
        self._as_unlabelled.add(gold, predicted, known)
        if self._as_blank is not None:
            self._as_blank.add(gold, predicted, known)

    def report(self) -> Report:
        cells = self._as_unlabelled.gold_counts()
        if self._as_blank is None or not cells:
            return self._as_unlabelled.report()
        as_spans = None if self._scheme == AUTO else self._scheme != NONE
        if (blank := blank_tag("", {**cells, EMPTY_CELL: 1}, as_spans)) is None:
            report, n_outside = self._as_unlabelled.report(), sum(cells[x] for x in OUTSIDE_TAGS)
            sizes = report.n_words + report.n_left_out, report.n_words, n_outside
            if report.f1 is not None and n_outside and lacks_outside(*sizes):
                raise ValueError(
                    "most gold words are blank and few are O, so it is not clear whether a blank "
                    "lies outside the spans. Write O for all of those words, or for none"
                )
            if report.f1 is None and self._scheme == AUTO and sizes[0] > 2 * sizes[1]:
                self._check_blanks_are_unlabelled(self._as_blank.report(), report.n_left_out)
            return report
        numbers = self._as_blank.numbers
        numbers.tagset[numbers[EMPTY_CELL]] = blank
        return self._as_blank.report()

    @staticmethod
    def _check_blanks_are_unlabelled(as_outside: Report, n_blank: int) -> None:
        if 2 * as_outside.per_tag["O"].correct > n_blank:
            raise ValueError(
                "most words have no tag on either side. If the tags are types of span with blanks "
                "between, pass `scheme=` IO; to leave those words out, pass `scheme=` none"
            )


def score_tags(
    gold: Iterable[Any], predicted: Iterable[Any], *, strict: bool = False, scheme: str = AUTO
) -> Report:
    """Compare two lists of tag lists.

    Spans are read as conlleval reads them. With `strict`, one that breaks its scheme is no span.
    """
    truth, guess = _tag_lists("gold", gold), _tag_lists("predicted", predicted)
    for number, (right, found) in enumerate(zip(truth, guess, strict=False)):
        if len(right) != len(found):
            raise ValueError(
                f"sentence {number} has {len(right)} gold tags but {len(found)} predicted ones"
            )
    if len(truth) != len(guess):
        raise ValueError(f"there are {len(truth)} gold sentences but {len(guess)} predicted ones")
    tally = Tally(strict=strict, scheme=scheme)
    tally.add(truth, guess)
    return tally.report()


def _tag_lists(name: str, sentences: Iterable[Any]) -> TagLists:
    lists = []
    for tags in sentences:
        if isinstance(tags, str | bytes):
            raise TypeError(
                f"{name} must be a list of tag lists, but holds the string {tags!r:.40}"
            )
        if isinstance(tags, Sentence):
            tags = tags.cells(None)
        lists.append(tags if type(tags) is list else list(tags))
    return lists
