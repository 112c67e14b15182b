"""Sentences that share a pass, one in each lane, get what each would get alone."""

import numpy as np
import pytest
from enumeration import random_scores
from numpy.testing import assert_allclose, assert_array_equal

from chaintag import Chain
from chaintag.chain import NoPathError

pytestmark = pytest.mark.usefixtures("every_build")
LENGTHS = {
    "equal": [7] * 32,
    "single words": [1] * 35,
    "mixed": [0, 300, 255, 256, *np.random.default_rng(0).integers(0, 14, 120).tolist()],
}


def alone(scores):
    return [Chain(rows, *scores[1:4]) for rows in scores.split(scores.emissions)]


def with_a_path(scores):
    scores.emissions[:, 0] = scores.transitions[0, 0] = scores.start[0] = scores.stop[0] = 0
    return scores


@pytest.mark.parametrize("n_tags", [1, 2, 4, 9, 17, 49, 96, 130])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("lengths", LENGTHS)
def test_log_z_and_marginals_bit_for_bit(n_tags, dtype, lengths):
    for scale, forbidden in ((3, 0), (3, 0.3), (15, 0), (60, 0), (900, 0.1)):
        scores = random_scores(n_tags, n_tags, LENGTHS[lengths], dtype, scale, forbidden)
        expected = [x.log_partition()[0] for x in alone(scores)]
        assert_array_equal(scores.chain().log_partition(), expected)
        scores = with_a_path(scores)
        expected = np.concatenate([x.marginals() for x in alone(scores)])
        assert_array_equal(scores.chain().marginals(), expected)


@pytest.mark.parametrize("n_tags", [1, 2, 5, 17, 49])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("lengths", LENGTHS)
def test_weighted_counts(n_tags, dtype, lengths):
    weights = np.random.default_rng(0).normal(size=len(LENGTHS[lengths]))
    for scale, forbidden in ((3, 0.3), (15, 0), (150, 0.1)):  # of which some lanes underflow
        scores = random_scores(n_tags, n_tags, LENGTHS[lengths], dtype, scale, forbidden)
        scores = with_a_path(scores)
        each = [x.expected_counts([w]) for x, w in zip(alone(scores), weights, strict=True)]
        found, close = scores.chain().expected_counts(weights), 1000 * np.finfo(dtype).eps
        assert_array_equal(found.emissions, np.concatenate([x.emissions for x in each]))
        assert_allclose(found.transitions, sum(x.transitions for x in each), close, close)


@pytest.mark.parametrize("n_tags", [1, 2, 4, 9, 17, 49, 96])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("lengths", LENGTHS)
def test_best_paths_with_ties_and_forbidden_moves(n_tags, dtype, lengths):
    scores = random_scores(n_tags, n_tags, LENGTHS[lengths], dtype, 3)
    rounded = scores._replace(emissions=scores.emissions.round(), transitions=scores[1].round())
    rounded.transitions[1::2, 2::3] = rounded.start[1::2] = -np.inf
    for case in (scores, rounded):
        expected = zip(*(x.viterbi() for x in alone(case)), strict=True)
        for found, own in zip(case.chain().viterbi(), expected, strict=True):
            assert_array_equal(found, np.concatenate(own))


def test_a_sentence_with_no_path_spoils_no_other():
    scores = random_scores(0, 5, [4] * 32, np.float32)
    expected = scores.chain().log_partition()
    scores.emissions[4 * 9 + 2] = expected[9] = -np.inf
    assert_array_equal(scores.chain().log_partition(), expected)
    for method in (Chain.viterbi, Chain.marginals):
        with pytest.raises(NoPathError, match="sentence 9 "):
            method(scores.chain())


def test_a_path_through_a_mask_changes_no_other():
    close = np.float32([[0, 0], [5, 5]])  # float32 loses the second tag's lead, and float64 not
    transitions, start = [[0, -np.inf], [-np.inf, 1e-7]], [0, 0]
    masked = np.float32([[0, -np.inf], [-1e9, 0]])
    both = Chain(np.vstack([close, masked]), transitions, start, lengths=[2, 2])
    assert_array_equal(both.viterbi()[0][:2], Chain(close, transitions, start).viterbi()[0])
