"""How likely a label is to be wrong, given that somebody chose it: a noisy channel.

A word's true tag is drawn from the held-out marginals, raised to a power that lets their tails be
too thin or too thick. At some rate the annotator slips, to another tag that is drawn from the
marginals at a second power: 0 if any slip is as likely as another, and 1 if slips are plausible.
The corpus gives a posterior over the rate and both powers, and each word's is averaged over that.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Booleans, Floats, Integers

_RATES = np.geomspace(1e-4, 0.2, 16)
_TAILS = np.geomspace(0.8, 1.25, 7)
_LOG_PRIOR = -0.5 * (np.log(_TAILS) / 0.07) ** 2  # the marginals are about calibrated already
_SLIPS = (0.0, 0.5, 1.0)
_RUN_TEMPERING = 0.25  # a model's error over a span adds up with its length, and thins the tail
_LEAST = 1e-12  # for a marginal, so that a sum less its greatest term is still above 0
_SCORES_AT_A_TIME = 2**16


class HeldOut(NamedTuple):
    words: Integers  # their numbers in the corpus
    labels: Integers  # -1 for none
    marginals: Floats


class Doubt(NamedTuple):
    word: int
    suggested: int
    probability: float  # that the label is wrong, and that tag right


def doubts(folds: Iterable[HeldOut], is_outside: Booleans) -> list[Doubt]:
    """Each word that has a likelier tag than its label, the likeliest errors first.

    Words that seem to be outside spans have a channel of their own, as a span is far more often
    missed or mistyped than invented.
    """
    channels = _Channel(), _Channel()
    for words, labels, marginals in folds:
        best = marginals.argmax(axis=1)
        lengths = _run_lengths((labels >= 0) & (best != labels))
        temperatures = lengths ** (_RUN_TEMPERING * is_outside.any())
        step = max(_SCORES_AT_A_TIME // marginals.shape[1], 1)
        for side, channel in enumerate(channels):
            rows = np.flatnonzero((labels >= 0) & (is_outside[best] == side))
            for own in (rows[n : n + step] for n in range(0, len(rows), step)):
                part = HeldOut(words[own], labels[own], marginals[own])
                channel.add(part, 1 / lengths[own], temperatures[own])
    found = (doubt for channel in channels for doubt in channel.doubts())
    return sorted(found, key=lambda x: (-x.probability, x.word))


def _run_lengths(differs: Booleans) -> Integers:
    """Neighbours that all differ are one piece of evidence, as a long span is one decision."""
    runs = np.cumsum(~(differs & np.append(False, differs[:-1])))
    lengths: Integers = np.bincount(runs)[runs]
    return lengths


class _Channel:
    def __init__(self) -> None:
        self._log_posterior = np.zeros((len(_RATES), len(_SLIPS), len(_TAILS))) + _LOG_PRIOR
        self._doubted: list[tuple[Array, ...]] = []

    def add(self, held_out: HeldOut, weights: Array, temperatures: Array) -> None:
        words, labels, marginals = held_out
        rows, best = np.arange(len(words)), marginals.argmax(axis=1)
        logs = np.log(marginals.astype(np.float64).clip(_LEAST))
        tempered = logs / temperatures[:, None]
        truth = np.exp(np.multiply.outer(_TAILS, tempered))  # [tails, words, tags]
        truth /= truth.sum(axis=2, keepdims=True)
        pull = np.exp(np.multiply.outer(_SLIPS, logs))
        # The chance that a slip from each tag ends at the label.
        slips = pull[:, rows, labels, None] / (pull.sum(axis=2, keepdims=True) - pull)
        slips[:, rows, labels] = 0
        right, wrong = truth[:, rows, labels], np.einsum("swk,twk->stw", slips, truth)
        self._log_posterior += (np.log(_likelihoods(right, wrong)) * weights).sum(axis=3)
        rows = np.flatnonzero(best != labels)
        best = best[rows]
        from_best = slips[:, None, rows, best] * truth[:, rows, best]
        self._doubted.append((words[rows], best, right[:, rows], wrong[..., rows], from_best))

    def doubts(self) -> Iterable[Doubt]:
        posterior = np.exp(self._log_posterior - self._log_posterior.max())
        weights = posterior / posterior.sum() * _RATES[:, None, None]
        for words, best, right, wrong, from_best in self._doubted:
            chances = np.einsum("rst,rstw->w", weights, from_best / _likelihoods(right, wrong))
            yield from map(Doubt, words.tolist(), best.tolist(), chances.clip(0, 1).tolist())


def _likelihoods(right: Array, wrong: Array) -> Array:
    """[rates, slips, tails, words]: of each label."""
    result: Array = right + np.multiply.outer(_RATES, wrong - right)
    return result
