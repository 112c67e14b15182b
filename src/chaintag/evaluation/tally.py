"""Counts agreement between gold and predicted tags, a batch at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from chaintag._support.arrays import Booleans, Integers, offsets_from
from chaintag._support.limits import check_tag_count
from chaintag.data.source import NO_VALUE
from chaintag.data.spans import Spans, SpanTags, are_span_tags
from chaintag.evaluation.report import Confusion, Report, Row, share

TagLists = Sequence[Sequence[str | None]]

# Which scheme the tags follow is known only at the end, so spans are counted under each reading.
_LENIENT = "IOB1"
_READINGS = {"IOB2": "IOB2", "IOBES": "IOBES", "BILOU": "IOBES"}


class Tally:
    def __init__(self, *, strict: bool = False) -> None:
        self._strict = strict
        self._numbers: dict[Any, int] = defaultdict(count().__next__, {None: -1})
        self._pairs: Counter[tuple[int, int]] = Counter()
        self._sentences = self._right_sentences = self._right_unknown = 0
        self._unknown: int | None = None
        self._openings = np.zeros(2, np.int64)
        # [reading][label] = gold, predicted, correct
        self._spans: dict[str, dict[str, Integers]] = defaultdict(dict)

    def add(self, gold: TagLists, predicted: TagLists, known: Booleans | None = None) -> None:
        """The two have the same shape. `known` says which words were seen in training."""
        offsets = offsets_from(np.fromiter(map(len, gold), np.int64, len(gold)))
        truth, guess = (self._encode(tags, int(offsets[-1])) for tags in (gold, predicted))
        tagset, labelled = self._tagset(), truth >= 0
        wrong = labelled & (truth != guess)
        size = len(tagset) + 1
        pairs = (truth * size + guess + 1)[labelled]
        distinct, counts = np.unique(pairs, return_counts=True)
        for pair, times in zip(distinct.tolist(), counts.tolist(), strict=True):
            self._pairs[pair // size, pair % size - 1] += times

        n_labelled, n_wrong = (
            np.diff(np.append(0, np.cumsum(x))[offsets]) for x in (labelled, wrong)
        )
        self._sentences += int(np.count_nonzero(n_labelled))
        self._right_sentences += int(np.count_nonzero((n_labelled > 0) & (n_wrong == 0)))
        if known is not None:
            self._unknown = (self._unknown or 0) + int(np.count_nonzero(labelled & ~known))
            self._right_unknown += int(np.count_nonzero(labelled & ~known & ~wrong))
        spans = SpanTags(tagset)
        if spans.labels:
            self._add_spans(spans, truth, np.where(labelled, guess, -1), offsets)

    def _encode(self, tags: TagLists, n_words: int) -> Integers:
        numbers = map(self._numbers.__getitem__, chain.from_iterable(tags))
        return np.fromiter(numbers, np.int64, n_words)

    def _tagset(self) -> list[str]:
        tagset = list(self._numbers)[1:]
        check_tag_count(len(tagset) // 2)  # each side may have its own
        for tag in tagset:
            if not isinstance(tag, str):
                raise TypeError(f"a tag must be a string, not {tag!r:.60}")
        return tagset

    def _add_spans(
        self, tags: SpanTags, truth: Integers, guess: Integers, offsets: Integers
    ) -> None:
        gold, found = tags.find(truth, offsets), tags.find(guess, offsets)
        readings = {_LENIENT}
        if self._strict:
            readings.update(_READINGS.values())
            self._openings += tags.openings(truth, offsets)
        for reading in readings:
            kept_gold = _well_formed(tags, truth, gold, reading)
            kept_found = _well_formed(tags, guess, found, reading)
            right = kept_found.among(kept_gold, len(truth))
            groups = (kept_gold.label, kept_found.label, kept_found.label[right])
            counts = np.column_stack([np.bincount(x, minlength=len(tags.labels)) for x in groups])
            totals = self._spans[reading]
            for name, row in zip(tags.labels, counts, strict=True):
                totals[name] = totals.get(name, 0) + row

    def report(self) -> Report:
        names: list[Any] = [*self._tagset(), None]
        gold, predicted, correct = Counter[str](), Counter[str](), Counter[str]()
        confusions = []
        for (truth, guess), times in self._pairs.items():
            gold[names[truth]] += times
            if guess >= 0:
                predicted[names[guess]] += times
            if truth == guess:
                correct[names[truth]] += times
            else:
                confusions.append(Confusion(names[truth], names[guess], times))
        per_span = self._span_rows(set(gold), set(predicted))
        rows = (per_span or {}).values()
        total = Row.from_counts(
            sum(x.gold for x in rows), sum(x.predicted for x in rows), sum(x.correct for x in rows)
        )
        return Report(
            n_words=gold.total(),
            n_sentences=self._sentences,
            word_accuracy=share(correct.total(), gold.total()),
            sentence_accuracy=share(self._right_sentences, self._sentences),
            unknown_accuracy=share(self._right_unknown, self._unknown or 0),
            n_unknown=self._unknown,
            precision=None if per_span is None else total.precision,
            recall=None if per_span is None else total.recall,
            f1=None if per_span is None else total.f1,
            per_tag={
                tag: Row.from_counts(gold[tag], predicted[tag], correct[tag])
                for tag in sorted(gold | predicted)
            },
            per_span=per_span or {},
            confusions=sorted(confusions, key=lambda x: (-x.times, x.gold, x.predicted or "")),
        )

    def _span_rows(self, gold: set[str], predicted: set[str]) -> dict[str, Row] | None:
        """None unless the tags mark spans."""
        gold, predicted = (
            {"O" if x == NO_VALUE else x for x in tags} for tags in (gold, predicted)
        )
        if not are_span_tags(gold) and not are_span_tags(gold | predicted):
            return None
        scheme = SpanTags(sorted(predicted if gold == {"O"} else gold)).scheme(self._openings)
        totals = self._spans[_READINGS.get(scheme, _LENIENT) if self._strict else _LENIENT]
        return {x: Row.from_counts(*totals[x].tolist()) for x in sorted(totals) if totals[x].any()}


def _well_formed(tags: SpanTags, numbers: Integers, spans: Spans, scheme: str) -> Spans:
    kept = tags.well_formed(numbers, spans, scheme)
    return Spans(*(part[kept] for part in spans))


def score_tags(gold: Iterable[Any], predicted: Iterable[Any], *, strict: bool = False) -> Report:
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
    tally = Tally(strict=strict)
    tally.add(truth, guess)
    return tally.report()


def _tag_lists(name: str, sentences: Iterable[Any]) -> TagLists:
    lists = []
    for tags in sentences:
        if isinstance(tags, str | bytes):
            raise TypeError(
                f"{name} must be a list of tag lists, but holds the string {tags!r:.40}"
            )
        lists.append(tags if type(tags) is list else list(getattr(tags, "tags", tags)))
    return lists
