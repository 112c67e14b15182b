"""Finds annotation that was never finished, which would be learnt as having no entities.

A witness learns from the sentences or texts that have spans, and then reads those that have none.
What it is sure of there, less its usual false alarms and divided by its recall, estimates how much
nobody marked. This is mixture proportion estimation, as in positive-unlabelled learning.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Booleans, Floats, Integers
from chaintag._support.progress import silent
from chaintag.models.base import Run
from chaintag.models.kinds import KINDS
from chaintag.models.resources import Resources
from chaintag.models.training_set import Labels, TrainingSet
from chaintag.training.sequences import in_enough_sequences

_FEWEST_UNITS = 10  # with spans, without them, and with a sure find
_FEWEST_TO_BE_SURE = 60  # with spans
_TOO_MUCH = 0.12  # of all the words in spans, marked or missed
_MOST_OF_A_RUN = 0.4  # of the words in spans that so much text usually has
_LEAST_CHANCE = 1e-9  # of a run so long, if the units without spans were scattered
_SUREST = 0.35  # the share of the marked words that count as sure finds
_UNSURE = 0.4  # no find is likelier to lie outside
_WORDS_TO_LEARN, _WORDS_TO_READ = 40_000, 40_000
_EPOCHS, _FOLDS, _TEMPERATURE = 4, 4, 1.5


class Unfinished(NamedTuple):
    missed: float  # the estimated share of the words in spans that are not marked
    word: int  # the place in the corpus of an early one
    by_text: bool
    is_sure: bool  # if not, they may be things of a like type that nobody was asked to mark


def find_unfinished(
    corpus: TrainingSet, labels: Labels, of_texts: bool, resources: Resources
) -> Unfinished | None:
    """For a layer of spans. Whole texts may have been skipped, or else sentences."""
    levels = [True, False] if of_texts and _has_many_texts(corpus) else [False]
    found = (_Annotation(corpus, labels, x, resources).unfinished() for x in levels)
    return max(filter(None, found), key=lambda x: x.is_sure, default=None)


def without_unmarked(
    corpus: TrainingSet, labels: Labels, of_texts: bool, resources: Resources
) -> Labels:
    """Unlabelled in the texts without spans, and in such sentences if texts are left half done."""
    if of_texts and _has_many_texts(corpus):
        labels = _Annotation(corpus, labels, True, resources).marked_only()
        found = _Annotation(corpus, labels, False, resources).unfinished()
        if not (found and found.is_sure):
            return labels
    return _Annotation(corpus, labels, False, resources).marked_only()


def _has_many_texts(corpus: TrainingSet) -> bool:
    return len(corpus.documents) > 2 * _FEWEST_UNITS


class _Annotation:
    """A layer of spans, in units that someone either labelled or did not."""

    def __init__(
        self, corpus: TrainingSet, labels: Labels, by_text: bool, resources: Resources
    ) -> None:
        self._corpus = corpus = in_enough_sequences(replace(corpus, labels=[labels]))
        self._labels, self._by_text, self._resources = labels, by_text, resources
        self._inside = labels.layer.spans.label[labels.tags] >= 0
        bounds = corpus.offsets[corpus.documents] if by_text else corpus.offsets
        self._unit = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        self._is_marked = np.logical_or.reduceat(self._inside, bounds[:-1])
        self._known = (labels.tags >= 0) & self._is_marked[self._unit]
        self._doubted = (labels.tags >= 0) & ~self._is_marked[self._unit]

    def marked_only(self) -> Labels:
        tags = np.where(self._known, self._labels.tags, -1)
        return self._labels._replace(tags=tags.astype(np.int32))

    def unfinished(self) -> Unfinished | None:
        """Counts of words come first, as they clear most corpora in no time."""
        n_marked, n_inside = int(self._is_marked.sum()), int(self._inside.sum())
        if not n_marked or self._n_units(self._doubted) < _FEWEST_UNITS:
            return None
        by_counts, run = self._outside_by_counts(), self._longest_run()
        suspects = [(self._doubted, n_inside * _TOO_MUCH / (1 - _TOO_MUCH))]
        if run is not None:
            expected = n_inside * run.sum() / self._known.sum()
            if n_marked < 2 * _FEWEST_UNITS:  # too few for a witness, so the run alone must tell
                share = expected / (expected + n_inside)
                return Unfinished(share, int(run.argmax()), self._by_text, True)
            suspects.insert(0, (run, _MOST_OF_A_RUN * expected))
        for doubted, too_many in suspects if n_marked >= _FEWEST_UNITS else ():
            counted, error, names = self._missed(by_counts, doubted)
            # If no word that is marked elsewhere is among them, they may just be other words.
            if not (by_counts[doubted] <= 0.5).any():
                continue
            if counted + error < too_many and counted < too_many / 3:
                continue
            missed, _, finds = self._missed(self._outside_by_model, doubted)
            if missed >= too_many and self._n_units(finds) >= _FEWEST_UNITS:
                both_agree = counted >= too_many and self._n_units(names) >= _FEWEST_UNITS
                is_sure = doubted is run or (both_agree and n_marked >= _FEWEST_TO_BE_SURE)
                early = finds[:_FEWEST_UNITS]
                surest = int(early[self._outside_by_model[early].argmin()])
                return Unfinished(missed / (missed + n_inside), surest, self._by_text, is_sure)
        return None

    def _n_units(self, words: Booleans | Integers) -> int:
        return int(np.count_nonzero(np.bincount(self._unit[words])))

    # missed = (the rate of finds in the doubted words - that in known outside words) / recall
    def _missed(self, outside: Floats, doubted: Booleans) -> tuple[float, float, Integers]:
        """How many doubted words lie in spans, its standard error, and the sure finds.

        `outside` is NaN for the words that were not read.
        """
        read = ~np.isnan(outside)
        inside, others = (outside[read & self._known & x] for x in (self._inside, ~self._inside))
        limit = min(float(np.quantile(inside, _SUREST)), _UNSURE) if len(inside) else 0
        finds, n_read = np.flatnonzero(doubted & (outside <= limit)), (read & doubted).sum()
        if not (n_read and (inside <= limit).any()):
            return 0, np.inf, finds
        n_false = (others <= limit).sum() * n_read / max(len(others), 1)
        each = doubted.sum() / n_read / (inside <= limit).mean()
        return each * max(len(finds) - n_false, 0), each * np.sqrt(len(finds) + 1), finds

    def _longest_run(self) -> Booleans | None:
        """The words of the longest run of units without spans, if it is too long for chance."""
        bounds = np.flatnonzero(np.concatenate([[True], self._is_marked, [True]]))
        longest = int(np.diff(bounds).argmax())
        first, end = int(bounds[longest]), int(bounds[longest + 1]) - 1
        n_others = len(self._is_marked) - end + first + 1
        chance = (1 - self._is_marked.sum() / n_others) ** (end - first)
        if end - first < _FEWEST_UNITS or chance > _LEAST_CHANCE:
            return None
        return np.asarray(self._doubted & (first <= self._unit) & (self._unit < end))

    def _outside_by_counts(self) -> Floats:
        """Each word's probability of lying outside, from its other uses in marked units."""
        words = self._corpus.words
        n_uses, n_inside = (np.bincount(words, x)[words] - x for x in (self._known, self._inside))
        return np.asarray(1 - n_inside / (n_uses + 1))

    @cached_property
    def _outside_by_model(self) -> Floats:
        """The same from CRFs that have not seen the word's sentence, for a sample of the words."""
        corpus, labels = self._corpus, self._labels
        lengths, firsts = np.diff(corpus.offsets), corpus.offsets[:-1]
        groups = corpus.originals[np.searchsorted(self._unit[firsts], self._unit[firsts])]
        folds = np.random.default_rng(0).integers(_FOLDS, size=len(lengths))[groups]
        has_labels = np.logical_or.reduceat(labels.tags >= 0, firsts)
        marked = has_labels & self._is_marked[self._unit[firsts]]
        doubted = has_labels & ~marked

        def sample(chosen: Booleans, most_words: int) -> Integers:
            return np.flatnonzero(chosen)[:: int(lengths[chosen].sum()) // most_words + 1]

        outside, is_outside = np.full(len(corpus.words), np.nan), labels.layer.spans.label[:-1] < 0
        n_folds = int(np.clip(_WORDS_TO_LEARN // lengths[marked].sum(), 1, _FOLDS))
        for fold in range(n_folds):
            seen = sample(marked & (folds != fold), _WORDS_TO_LEARN)
            unseen = np.union1d(
                sample(marked & (folds == fold), _WORDS_TO_READ),
                sample(doubted, _WORDS_TO_READ)[fold::n_folds],
            )
            if len(seen) and len(unseen):
                run = Run(0, 1, silent, [_TEMPERATURE], self._resources)
                (model,) = KINDS["crf"].fit(corpus.part(seen), None, run, epochs=_EPOCHS)
                marginals = model.chain(corpus.part(unseen).batch, 1).marginals()
                outside[corpus.words_of(unseen)] = marginals[:, is_outside].sum(axis=1)
        return outside
