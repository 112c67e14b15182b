"""The probability that a label is wrong, where the true tags are known."""

import numpy as np
import pytest
import toy

from chaintag import Tagger
from chaintag.review.label_noise import HeldOut, doubts


def simulated(rate, n=20_000, n_tags=6):
    """The doubts about labels that slip at that rate, and which of them are right."""
    generator = np.random.default_rng(0)
    scores = generator.normal(0, 8, (n, n_tags))
    marginals = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    truth = (scores + generator.gumbel(size=scores.shape)).argmax(axis=1)
    labels = (truth + (generator.random(n) < rate) * generator.integers(1, n_tags, n)) % n_tags
    labels[::50] = -1
    found = doubts([HeldOut(np.arange(n), labels, marginals)], np.zeros(n_tags, bool))
    words, suggested, chances = map(np.array, zip(*found, strict=True))
    assert (labels[words] >= 0).all() and (np.diff(chances) <= 0).all()
    return chances, (suggested == truth[words]) & (labels[words] != truth[words])


def test_probabilities_match_the_share_that_are_right():
    chances, is_slip = simulated(0.02)
    sure = chances > 0.5
    assert sure.sum() > 200
    assert chances[sure].mean() == pytest.approx(is_slip[sure].mean(), abs=0.04)


def test_a_models_own_errors_are_not_taken_for_slips():
    chances, _ = simulated(0)
    assert len(chances) > 1000 and chances.max() < 0.5


def test_a_small_clean_corpus_raises_no_alarm():
    suspects = Tagger.audit(toy.rare_names(200, 0))
    assert suspects and suspects[0].probability < 0.5
