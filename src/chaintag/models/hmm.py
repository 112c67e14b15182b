"""A first-order hidden Markov model, estimated by counting."""

from typing import Any

import numpy as np

from chaintag.arguments import real_number
from chaintag.arrays import Floats, Integers, edges
from chaintag.chain import Moves
from chaintag.features._scorer import BackoffScorer
from chaintag.features._spelling import ATTRIBUTES, Speller
from chaintag.features._templates import Templates
from chaintag.features.weights import Weights
from chaintag.modelfile import Record
from chaintag.models.base import Model
from chaintag.models.training_set import TrainingSet
from chaintag.progress import Progress

# P(tag | word) starts as P(tag) and is refined by the counts at each level in turn. A level's
# strength is how many counts the estimate so far is worth. Spelling levels count rare words only,
# since those resemble the unknown ones.
_SPELLING_LEVELS = {"marks": 1.0, "shape": 4.0} | {
    f"marks case suffix{n}": 4.0 for n in range(1, 7)
}
_WORD_LEVELS = {"plain": 2.0, "form": 0.7}
_RARE = 30
_MOVE_STRENGTH = 4.0


class Hmm(Model):
    kind = "hmm"

    def __init__(
        self,
        words: list[str],
        moves: Moves,
        levels: list[str],
        strengths: Floats,
        tag_counts: Floats,
        counts: Weights,
    ) -> None:
        super().__init__(words, moves)
        self._levels, self._strengths = levels, strengths
        self._tag_counts, self._counts = tag_counts, counts
        self._log_prior = np.log(tag_counts / tag_counts.sum())
        lookup = counts.lookup(moves)
        self._scorer = BackoffScorer(self.lexicon, lookup, levels, strengths, tag_counts)

    @classmethod
    def train(
        cls,
        corpus: TrainingSet,
        dev: TrainingSet | None,
        seed: int,
        progress: Progress,
        *,
        smoothing: float = 1.0,
    ) -> "Hmm":
        """`smoothing` scales how far every count is pulled towards its fall-back estimate."""
        smoothing = real_number("smoothing", smoothing, positive=True, below=1e6)
        levels = _SPELLING_LEVELS | _WORD_LEVELS
        strengths = np.array([*levels.values()], np.float32) * np.float32(max(smoothing, 1e-9))
        labelled = corpus.tags[corpus.tags >= 0]
        tag_counts = np.bincount(labelled, minlength=len(corpus.tagset)).clip(0.5)
        moves = _estimate_moves(corpus, tag_counts, smoothing * _MOVE_STRENGTH)
        counts = _count_levels(corpus, list(levels))
        return cls(
            corpus.vocabulary, moves, list(levels), strengths, tag_counts.astype(np.float32), counts
        )

    @classmethod
    def from_record(cls, record: Record, words: list[str], moves: Moves) -> "Hmm":
        levels = record.strings("levels")
        strengths = record.finite("strengths", len(levels)).astype(np.float32)
        tag_counts = record.finite("tag_counts", moves.n_tags).astype(np.float32)
        counts = Weights.from_record(record.part("counts"), moves.n_tags)
        if any((numbers < 1e-12).any() for numbers in (strengths, tag_counts, counts.values)):
            raise ValueError("counts and strengths must be positive")
        return cls(words, moves, levels, strengths, tag_counts, counts)

    def fields(self) -> dict[str, Any]:
        return {
            "levels": self._levels,
            "strengths": self._strengths,
            "tag_counts": self._tag_counts,
            "counts": self._counts._asdict(),
        }

    def score(self, sentences: list[list[str]]) -> tuple[Floats, Integers]:
        return self._scorer.score(sentences)

    def naive_scores(self, emissions: Floats) -> Floats:
        """log P(word | tag) + log P(tag)"""
        return np.asarray(emissions + self._log_prior)


def _estimate_moves(corpus: TrainingSet, tag_counts: Floats, strength: float) -> Moves:
    """P(next | tag), where the edge of the sentence is one more tag, the last."""
    edge = len(corpus.tagset)
    firsts, lasts = edges(corpus.offsets)
    before, after = corpus.tags.astype(np.int64), np.roll(corpus.tags, -1)
    after[lasts] = edge
    before = np.concatenate([before, np.full(len(firsts), edge)])
    after = np.concatenate([after, corpus.tags[firsts]])
    pairs = (before * (edge + 1) + after)[(before >= 0) & (after >= 0)]
    counts = np.bincount(pairs, minlength=(edge + 1) ** 2).reshape(edge + 1, edge + 1)

    allowed = np.zeros(counts.shape, bool)
    allowed[:-1, :-1], allowed[-1, :-1], allowed[:-1, -1] = corpus.legal
    fallback = allowed * np.append(tag_counts, len(firsts))
    fallback /= fallback.sum(axis=1, keepdims=True).clip(1e-9)
    # Witten-Bell: a tag that has had many different successors is likelier to have a new one.
    pull = strength * np.count_nonzero(counts, axis=1).clip(1)[:, None]
    probabilities = (counts + pull * fallback) / (counts.sum(axis=1, keepdims=True) + pull)
    scores = np.log(probabilities, out=np.full(counts.shape, -np.inf), where=allowed)
    return Moves(edge, scores[:-1, :-1], scores[-1, :-1], scores[:-1, -1])


def _count_levels(corpus: TrainingSet, levels: list[str]) -> Weights:
    n_types, n_tags = len(corpus.vocabulary), len(corpus.tagset)
    keys = Templates(levels, ATTRIBUTES).keys(
        Speller().attributes(corpus.vocabulary),
        np.arange(n_types, dtype=np.int32),
        np.arange(n_types + 1, dtype=np.int64),
    )
    words, tags, counts = corpus.word_tag_counts()
    word_counts = np.bincount(words, counts, n_types)[words]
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
    return Weights.from_entries(distinct_keys, entries // n_tags, entries % n_tags, totals)
