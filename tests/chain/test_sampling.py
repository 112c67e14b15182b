"""Both samplers against the exact distribution over paths."""

import numpy as np
import pytest
from enumeration import random_scores
from numpy.testing import assert_allclose

from chaintag import Chain

pytestmark = pytest.mark.usefixtures("every_build")

CASES = [
    (3, 4, np.float32, 0.0),
    (19, 2, np.float32, 0.0),
    (19, 2, np.float64, 0.0),
    (5, 4, np.float64, 0.2),
    (37, 1, np.float32, 0.25),
]


def assert_drawn_from(paths, draws):
    """Pearson's statistic lies within five standard deviations of its mean."""
    observed = np.bincount(paths.number_of(draws), minlength=len(paths.scores))
    expected = paths.probabilities * len(draws)
    possible = expected > 0
    assert not observed[~possible].any()
    statistic = ((observed - expected)[possible] ** 2 / expected[possible]).sum()
    assert statistic < possible.sum() + 5 * np.sqrt(2 * possible.sum())


def repeated(scores, copies):
    emissions = np.tile(scores.emissions, (copies, 1))
    return Chain(emissions, *scores[1:4], lengths=scores.lengths * copies)


@pytest.mark.parametrize(("n_tags", "length", "dtype", "forbidden"), CASES)
def test_exact_samples(n_tags, length, dtype, forbidden):
    scores = random_scores(3, n_tags, [length], dtype, forbidden=forbidden)
    assert_drawn_from(scores.sentences()[0], scores.chain().sample(50_000, seed=1))


@pytest.mark.parametrize(("n_tags", "length", "dtype", "forbidden"), CASES)
def test_gibbs_samples_and_marginals(n_tags, length, dtype, forbidden):
    scores = random_scores(3, n_tags, [length], dtype, forbidden=forbidden)
    paths = scores.sentences()[0]
    draws = repeated(scores, 20_000).gibbs(sweeps=30, samples=1, seed=1).samples
    assert_drawn_from(paths, draws.reshape(-1, length))
    found = scores.chain().gibbs(sweeps=40_000, seed=1).marginals
    assert_allclose(found, paths.marginals(), atol=0.015)


@pytest.mark.parametrize("block", [2, 3])
def test_gibbs_with_blocks(block):
    scores = random_scores(4, 3, [5])
    draws = repeated(scores, 20_000).gibbs(sweeps=20, samples=1, block=block, seed=1).samples
    assert_drawn_from(scores.sentences()[0], draws.reshape(-1, 5))


@pytest.mark.parametrize("barrier", [-np.inf, -10_000])
def test_gibbs_crosses_between_islands(barrier):
    chain = Chain(np.zeros((9, 2)), [[0, barrier], [barrier, 0]])
    assert_allclose(chain.gibbs(sweeps=4000, seed=0).marginals, 0.5, atol=0.05)
    assert chain.gibbs(block=1, seed=0).marginals[:, 0].min() == 1


def test_gibbs_when_the_odds_underflow():
    emissions = np.array([[200, 0, 0]], np.float32)
    chain = Chain(emissions, np.zeros((3, 3)), start=[-200, 0, np.log(2)])
    assert_allclose(chain.gibbs(sweeps=2, seed=0).marginals, [[0.25, 0.25, 0.5]], atol=1e-5)


def test_burn_in_stays_out_of_the_result():
    """From a start of all 0, the strong last word pulls its neighbours over sweep by sweep."""
    emissions = np.tile([0.0, 30.0], (8, 1))
    emissions[-1, 1] = 200
    init = np.zeros(8, int)
    chain = Chain(emissions, [[0, -60], [-60, 0]])
    late = chain.gibbs(sweeps=12, burn_in=10, init=init, seed=0)
    assert late.samples.all()
    assert_allclose(late.marginals[:, 1], 1)
    assert chain.gibbs(sweeps=12, burn_in=0, init=init, seed=0).marginals[0, 1] < 0.9
    assert not init.any()


def test_gibbs_samples_come_from_different_sweeps():
    samples = random_scores(0, 5, [20]).chain().gibbs(seed=0).samples
    assert len(np.unique(samples, axis=0)) == 5
