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
from chaintag.models.crf.model import Crf
from chaintag.models.gazetteers import Gazetteers
from chaintag.models.labels import Labels
from chaintag.models.long_sequences import in_enough_sequences
from chaintag.models.training_set import TrainingSet

UNMARKED = ("auto", "skip", "keep")  # what may become of the units without spans

_FEWEST_UNITS = 10  # with spans, without them, and with a sure find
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


class Annotation:
    """A corpus's densest layer of spans, in units that someone either labelled or did not."""

    def __init__(self, corpus: TrainingSet, of_texts: bool, gazetteers: Gazetteers) -> None:
        """The corpus has a layer of spans. The units are its texts, unless those are too few."""
        corpus, self._gazetteers = in_enough_sequences(corpus), gazetteers
        layers = [x for x in corpus.labels if x.layer.scheme]
        insides = [x.layer.spans.label[x.tags] >= 0 for x in layers]
        densest = int(np.argmax(np.sum(insides, axis=1)))
        self._labels, self._inside, self._corpus = layers[densest], insides[densest], corpus
        self.by_text = of_texts and len(corpus.documents) > 2 * _FEWEST_UNITS
        bounds = corpus.offsets[corpus.documents] if self.by_text else corpus.offsets
        self._unit = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        self.is_marked = np.logical_or.reduceat(np.any(insides, axis=0), bounds[:-1])
        self.in_marked_unit = self.is_marked[self._unit[corpus.offsets[:-1]]]  # by sentence
        is_labelled = self._labels.tags >= 0
        self._known = is_labelled & self.is_marked[self._unit]
        self._doubted = is_labelled & ~self.is_marked[self._unit]

    def without_unmarked(self, labels: Labels) -> Labels:
        """A layer of spans is unlabelled in the units that have none."""
        if labels.layer.scheme is None:
            return labels
        tags = np.where(self.is_marked[self._unit], labels.tags, -1)
        return labels._replace(tags=tags.astype(np.int32))

    def unfinished(self) -> Unfinished | None:
        """Counts of words come first, as they clear most corpora in no time."""
        sizes = (len(np.unique(self._unit[x])) for x in (self._known, self._doubted))
        if min(sizes) < _FEWEST_UNITS:
            return None
        n_inside, by_counts = int(self._inside.sum()), self._outside_by_counts()
        suspects = [(self._doubted, n_inside * _TOO_MUCH / (1 - _TOO_MUCH))]
        if (run := self._longest_run()) is not None:
            suspects.insert(0, (run, _MOST_OF_A_RUN * n_inside * run.sum() / self._known.sum()))
        for doubted, too_many in suspects:
            missed, error, _ = self._missed(by_counts, doubted)
            # If no word that is marked elsewhere is among them, they may just be other words.
            if not (by_counts[doubted] <= 0.5).any():
                continue
            if missed + error < too_many and missed < too_many / 3:
                continue
            missed, _, finds = self._missed(self._outside_by_model, doubted)
            if missed >= too_many and len(np.unique(self._unit[finds])) >= _FEWEST_UNITS:
                early = finds[:_FEWEST_UNITS]
                surest = early[self._outside_by_model[early].argmin()]
                return Unfinished(missed / (missed + n_inside), int(surest))
        return None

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
        bounds = np.flatnonzero(np.concatenate([[True], self.is_marked, [True]]))
        longest = int(np.diff(bounds).argmax())
        first, end = int(bounds[longest]), int(bounds[longest + 1]) - 1
        chance = (1 - self.is_marked.sum() / (len(self.is_marked) - end + first + 1)) ** (
            end - first
        )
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
        whole, labels = self._corpus, self._labels
        corpus = replace(whole, labels=[labels])
        lengths, firsts = np.diff(corpus.offsets), corpus.offsets[:-1]
        groups = whole.families[np.searchsorted(self._unit[firsts], self._unit[firsts])]
        folds = np.random.default_rng(0).integers(_FOLDS, size=len(lengths))[groups]
        has_labels = np.logical_or.reduceat(labels.tags >= 0, firsts)
        marked, doubted = has_labels & self.in_marked_unit, has_labels & ~self.in_marked_unit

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
                run = Run(0, 1, silent, [_TEMPERATURE], self._gazetteers)
                (model,) = Crf.train(corpus.part(seen), None, run, epochs=_EPOCHS)
                marginals = model.chain(corpus.part(unseen).batch, 1).marginals()
                outside[corpus.words_of(unseen)] = marginals[:, is_outside].sum(axis=1)
        return outside
