"""A first-order hidden Markov model, estimated by counting."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Floats
from chaintag.data import Batch, Layer
from chaintag.features.backoff import BackoffScorer
from chaintag.features.lexicon import Lexicon
from chaintag.features.lookup import Lookup
from chaintag.features.spelling import spell
from chaintag.features.templates import Templates
from chaintag.features.word_types import ATTRIBUTES, WordTypes
from chaintag.linear import Table
from chaintag.models.base import Model, Run
from chaintag.models.state import NO_COUNTS, Counts, LayerState
from chaintag.models.training_set import TrainingSet
from chaintag.storage import Fields, Record
from chaintag.storage.weights import read_table

# P(tag | word) starts as P(tag) and is refined by the counts at each level in turn. A level's
# strength is how many counts the estimate so far is worth. Spelling levels count rare words only,
# since those resemble the unknown ones.
_SPELLING_LEVELS = {"marks": 1.0, "shape": 4.0} | {
    f"marks case suffix{n}": 4.0 for n in range(1, 7)
}
_WORD_LEVELS = {"plain": 2.0, "form": 0.7}
_RARE = 30
_MOVE_STRENGTH = 4.0
_SCORES_AT_A_TIME = 2**19


class Estimates(NamedTuple):
    levels: list[str]
    strengths: Floats
    tag_counts: Floats
    log_totals: Floats  # what makes each tag's emissions a distribution
    counts: Table  # of the tags under each level's keys

    @classmethod
    def from_record(cls, record: Record, n_tags: int) -> "Estimates":
        levels = record.strings("levels")
        strengths = record.finite("strengths", len(levels)).astype(np.float32)
        tag_counts = record.finite("tag_counts", n_tags).astype(np.float32)
        counts = read_table(record.part("counts"), np.uint64, n_tags)
        if any((numbers < 1e-12).any() for numbers in (strengths, tag_counts, counts.values)):
            raise ValueError("counts and strengths must be positive")
        log_totals = record.finite("log_totals", n_tags).astype(np.float32)
        return cls(levels, strengths, tag_counts, log_totals, counts)


class Hmm(Model):
    kind = "hmm"

    def __init__(self, state: LayerState, lexicon: Lexicon, estimates: Estimates) -> None:
        super().__init__(state, lexicon)
        levels, strengths, tag_counts, log_totals, counts = self._estimates = estimates
        self._log_prior = (log_totals - np.log(tag_counts.sum())) / state.temperature
        owners = np.repeat(np.arange(len(counts.keys)), counts.counts)
        totals = np.bincount(owners, counts.values, len(counts.keys)).astype(np.float32)
        lookup = Lookup(counts.keys, counts.laid_out(self.moves), totals)
        self._scorer = BackoffScorer(
            lookup, levels, strengths, tag_counts, log_totals, state.temperature
        )

    @classmethod
    def fit(
        cls, corpus: TrainingSet, dev: TrainingSet | None, run: Run, *, smoothing: float
    ) -> list["Hmm"]:
        """`smoothing` scales how far every count is pulled towards its fall-back estimate."""
        for base in filter(None, run.bases):
            corpus = corpus.after(base.lexicon.words)

        def counts(own: TrainingSet, n: int) -> Counts:
            labels, base = own.labels[n], run.base_of(n)
            earlier = base.counts_for(labels.layer) if base else NO_COUNTS
            return labels.counts(own.words, own.offsets).plus(earlier)

        temperatures = run.temperatures or [1.0] * len(corpus.labels)
        layers = [
            (x.layer, counts(corpus, n), temperatures[n]) for n, x in enumerate(corpus.labels)
        ]
        models = cls.from_counts(corpus.vocabulary, layers, smoothing)
        if (written := corpus.as_written) is corpus:
            return models
        lexicon = Lexicon(written.vocabulary)
        return [
            cls(x.state._replace(counts=counts(written, n)), lexicon, x._estimates)
            for n, x in enumerate(models)
        ]

    @classmethod
    def from_counts(
        cls, words: list[str], layers: Sequence[tuple[Layer, Counts, float]], smoothing: float = 1.0
    ) -> list["Hmm"]:
        """Each layer comes with its counts and its temperature."""
        levels = _SPELLING_LEVELS | _WORD_LEVELS
        strengths = np.array([*levels.values()], np.float32) * np.float32(max(smoothing, 1e-9))
        keys = Templates(levels, ATTRIBUTES).keys(
            WordTypes().attributes(spell(words)), np.arange(len(words) + 1, dtype=np.int64)
        )
        lexicon, models = Lexicon(words), []
        for layer, counts, temperature in layers:
            pairs, n_tags = counts.word_tags, len(layer.tags)
            tag_counts = np.bincount(pairs.tags, pairs.values, n_tags).clip(0.5)
            n_sentences = counts.moves.values[counts.moves.entry_keys() == n_tags].sum()
            frequencies = np.append(tag_counts, max(n_sentences, 1))
            moves = _estimate_moves(layer, counts.moves, frequencies, smoothing * _MOVE_STRENGTH)
            by_level = _count_levels(pairs, keys, list(levels), n_tags)
            sizes = tag_counts.astype(np.float32)
            estimates = Estimates(list(levels), strengths, sizes, np.log(sizes), by_level)
            model = cls(LayerState(layer, moves, temperature, counts), lexicon, estimates)
            models.append(model._normalised())
        return models

    # Smoothing and the temperature leave scores that are no longer probabilities. Dividing tag k's
    # emissions by their sum Z_k, and multiplying the transitions into k by it, changes no score.
    # The transitions M then become distributions again by factors that cancel along every path:
    #   beta_i = stop_i + sum_j M_ij beta_j / c        P(j | i) = M_ij beta_j / (c beta_i)
    # Any c above M's largest eigenvalue gives the same posteriors; this one keeps sentences about
    # as long as they were.
    def _normalised(self) -> "Hmm":
        """The same posteriors, from an HMM whose scores are all log probabilities."""
        temperature, estimates = self.state.temperature, self._estimates
        # All unknown words are one outcome, which is at most as likely as the last level allows.
        log_sums = (np.log(estimates.strengths[-1]) - estimates.log_totals) / temperature
        sums, step = np.exp(log_sums, dtype=np.float64), _SCORES_AT_A_TIME // self.moves.n_tags
        for first in range(0, len(self.lexicon.words), step):
            batch = Batch.of([self.lexicon.words[first : first + step]], 1, self.needs)
            sums += np.exp(self.emissions(batch)).sum(axis=0, dtype=np.float64)
        moves = np.exp(self.state.moves.astype(np.float64) / temperature) * np.append(sums, 1)
        stop, between = moves[:-1, -1], moves[:-1, :-1]
        scale = _growth(between) / min(_growth(np.exp(self.state.moves[:-1, :-1])), 1 - 1e-9)
        beta = np.linalg.solve(np.eye(len(stop)) - between / scale, stop).clip(1e-300)
        moves *= np.append(beta / scale, 1)
        moves /= moves.sum(axis=1, keepdims=True).clip(1e-300)
        scores = np.where(self.layer.legal.square(), np.log(moves.clip(1e-300)), -np.inf)
        log_totals = (estimates.log_totals + temperature * np.log(sums)).astype(np.float32)
        state = self.state._replace(moves=(temperature * scores).astype(np.float32))
        return Hmm(state, self.lexicon, estimates._replace(log_totals=log_totals))

    @classmethod
    def load(cls, shared: Record, layers: Sequence[tuple[LayerState, Record]]) -> list["Hmm"]:
        lexicon = Lexicon(shared.strings("words"))
        return [cls(x, lexicon, Estimates.from_record(own, len(x.layer.tags))) for x, own in layers]

    def fields(self) -> Fields:
        return self._estimates._asdict() | {"counts": self._estimates.counts._asdict()}

    def emissions(self, batch: Batch) -> Floats:
        return self._scorer.emissions(batch)

    def naive_scores(self, emissions: Floats) -> Floats:
        """log P(word | tag) + log P(tag)"""
        return np.asarray(emissions + self._log_prior)


def _growth(matrix: Floats) -> float:
    """A close upper bound on the largest eigenvalue, by Collatz and Wielandt."""
    vector = np.ones(len(matrix))
    for _ in range(20):
        vector = np.einsum("ij,j", matrix, vector / vector.max()).clip(1e-100)
    return max(float((np.einsum("ij,j", matrix, vector) / vector).max()), 1e-100)


def _estimate_moves(layer: Layer, seen: Table, frequencies: Floats, strength: float) -> Floats:
    """log P(next | tag), where the edge of the sentence is one more tag, the last."""
    allowed = layer.legal.square()
    counts = np.zeros(allowed.shape)
    counts[seen.entry_keys(), seen.tags] = seen.values
    fallback = allowed * frequencies
    fallback /= fallback.sum(axis=1, keepdims=True).clip(1e-9)
    # Witten-Bell: a tag that has had many different successors is likelier to have a new one.
    pull = strength * np.count_nonzero(counts, axis=1).clip(1)[:, None]
    probabilities = (counts + pull * fallback) / (counts.sum(axis=1, keepdims=True) + pull)
    scores = np.log(probabilities, out=np.full(counts.shape, -np.inf), where=allowed)
    return np.asarray(scores, np.float32)


def _count_levels(word_tags: Table, keys: Array, levels: list[str], n_tags: int) -> Table:
    """`keys` is [word, level]."""
    words, tags, counts = word_tags.entry_keys(), word_tags.tags, word_tags.values
    word_counts = np.bincount(words, counts)[words]
    # [pair, level]. At the spelling levels each rare word has one vote, split between its tags.
    votes = np.column_stack(
        [
            counts if level in _WORD_LEVELS else (word_counts <= _RARE) * counts / word_counts
            for level in levels
        ]
    )
    pairs, columns = np.nonzero((votes > 0) & (keys[words] != 0))
    distinct_keys, rows = np.unique(keys[words[pairs], columns], return_inverse=True)
    entries, entry_of = np.unique(rows * n_tags + tags[pairs], return_inverse=True)
    totals = np.bincount(entry_of, votes[pairs, columns]).astype(np.float32)
    return Table.from_entries(distinct_keys[entries // n_tags], entries % n_tags, totals)
