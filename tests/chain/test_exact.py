"""Every exact method against enumeration, on every build of the kernels."""

import numpy as np
import pytest
from enumeration import Paths, random_scores, small_chains, wide_chain
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

from chaintag import Chain, Moves
from chaintag.chain import NoPathError

pytestmark = pytest.mark.usefixtures("every_build")


def tolerance(scores):
    return 5e-5 if scores.emissions.dtype == np.float32 else 1e-9


def score_tolerance(scores):
    """Viterbi compares sums in the emissions' own width."""
    finite = np.abs(scores.transitions[np.isfinite(scores.transitions)])
    return 32 * np.finfo(finite.dtype).eps * finite.max(initial=1)


@given(small_chains())
def test_log_partition(scores):
    log_z = scores.chain().log_partition()
    assert log_z.dtype == np.float64
    expected = [paths.log_z for paths in scores.sentences()]
    assert_allclose(log_z, expected, rtol=tolerance(scores) / 100, atol=tolerance(scores))


@given(small_chains())
def test_forward(scores):
    no_stop = np.zeros_like(scores.stop)
    log_alpha = scores.split(scores.chain().forward())
    for rows, found in zip(scores.split(scores.emissions), log_alpha, strict=True):
        for t in range(len(rows)):
            paths = Paths(rows[: t + 1], scores.transitions, scores.start, no_stop)
            expected = np.logaddexp.reduce(paths.scores.reshape(-1, paths.n_tags), axis=0)
            assert_allclose(found[t], expected, rtol=tolerance(scores), atol=tolerance(scores))


@given(small_chains())
def test_path_score(scores):
    sentences = scores.sentences()
    picks = [len(paths.tags) * 2 // 3 for paths in sentences]
    tags = np.concatenate([paths.tags[n] for paths, n in zip(sentences, picks, strict=True)])
    expected = [paths.scores[n] for paths, n in zip(sentences, picks, strict=True)]
    assert_allclose(scores.chain().path_score(tags), expected, atol=1e-9)


@given(small_chains())
def test_what_needs_a_path(scores):
    chain, sentences = scores.chain(), scores.sentences()
    if not all(paths.possible for paths in sentences):
        first = [paths.possible for paths in sentences].index(False)
        for method in (
            *(chain.viterbi, chain.marginals, chain.expected_counts, chain.entropy, chain.gibbs),
            *(lambda: chain.nbest(2), lambda: chain.sample(2)),
        ):
            with pytest.raises(NoPathError, match=f"sentence {first} "):
                method()
        return
    slack = score_tolerance(scores)
    tags, best = chain.viterbi()
    assert_allclose(best, [paths.scores.max() for paths in sentences], atol=slack)
    assert_array_equal(chain.path_score(tags), best)

    marginals = chain.marginals()
    expected = np.concatenate([paths.marginals() for paths in sentences])
    assert marginals.dtype == scores.emissions.dtype
    assert_allclose(marginals, expected, atol=tolerance(scores))
    assert not marginals[np.isneginf(scores.emissions)].any()
    assert_allclose(chain.entropy(), [paths.entropy() for paths in sentences], atol=1e-8)

    for paths, ranked in zip(sentences, chain.nbest(12), strict=True):
        expected = np.sort(paths.scores[paths.scores > -np.inf])[::-1][:12]
        numbers = [int(paths.number_of(tags)) for tags, _ in ranked]
        assert len(set(numbers)) == len(numbers)
        assert_allclose([score for _, score in ranked], expected, atol=slack)
        assert_allclose(paths.scores[numbers], expected, atol=slack)

    for draws in (chain.sample(3, seed=0), chain.gibbs(sweeps=6, seed=0).samples):
        assert all(np.isfinite(chain.path_score(tags)).all() for tags in draws)


@given(small_chains())
def test_expected_counts(scores):
    sentences = scores.sentences()
    if not all(paths.possible for paths in sentences):
        return
    weights = np.resize([0.5, -2.0, 0.0], len(sentences))
    counts = scores.chain().expected_counts(weights)
    weighted = list(zip(weights, sentences, strict=True))
    gammas = [weight * paths.marginals() for weight, paths in weighted]
    close = {"atol": 4 * tolerance(scores), "rtol": tolerance(scores)}
    assert_allclose(counts.emissions, np.concatenate(gammas), **close)
    assert_allclose(counts.transitions, sum(w * p.pair_counts() for w, p in weighted), **close)
    assert_allclose(counts.start, sum(gamma[:1].sum(axis=0) for gamma in gammas), **close)
    assert_allclose(counts.stop, sum(gamma[-1:].sum(axis=0) for gamma in gammas), **close)
    assert_allclose(counts.log_partition, scores.chain().log_partition(), atol=tolerance(scores))


@given(small_chains())
def test_constrain(scores):
    allowed = np.random.default_rng(0).random(scores.emissions.shape) < 0.7
    expected = []
    for paths, mask in zip(scores.sentences(), scores.split(allowed), strict=True):
        kept = mask[np.arange(len(mask)), paths.tags].all(axis=1)
        expected.append(np.logaddexp.reduce(paths.scores[kept], initial=-np.inf))
    found = scores.chain().constrain(allowed).log_partition()
    assert_allclose(found, expected, rtol=tolerance(scores) / 100, atol=tolerance(scores))


@pytest.mark.parametrize("n_tags", [17, 49, 97, 130, 300])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("gap", [40, np.inf])
def test_long_sentences_with_many_tags(n_tags, dtype, gap):
    scores, sentences = wide_chain(n_tags, n_tags, [31, 5, 0, 64, 12, 1, 40, 9, 23], dtype, gap)
    chain, close = scores.chain(), {"atol": 10 * tolerance(scores)}
    assert_allclose(chain.log_partition(), [paths.log_z for paths in sentences], **close)
    best = [paths.tags[paths.scores.argmax()] for paths in sentences]
    assert_array_equal(chain.viterbi()[0], np.concatenate(best))
    counts = chain.expected_counts()
    assert_allclose(counts.emissions, np.concatenate([x.marginals() for x in sentences]), **close)
    assert_allclose(counts.transitions, sum(x.pair_counts() for x in sentences), **close)
    assert_allclose(chain.entropy(), [paths.entropy() for paths in sentences], atol=1e-8)
    draws = scores.split(chain.sample(1, seed=0)[0])
    for paths, ranked, drawn in zip(sentences, chain.nbest(12), draws, strict=True):
        expected = np.sort(paths.scores)[::-1][:12]
        assert_allclose(
            [paths.score_of(tags) for tags, _ in ranked[: len(expected)]], expected, **close
        )
        assert np.isfinite(paths.score_of(drawn))


@given(small_chains())
def test_the_likelihood_and_its_gradient(scores):
    sentences, chain = scores.sentences(), scores.chain()
    if not all(paths.possible for paths in sentences):
        return
    weights, close = np.resize([2.0, -0.5], len(sentences)), {"atol": 20 * tolerance(scores)}
    tags = chain.sample(1, seed=0)[0]
    one_hot = tags[:, None] == np.arange(len(scores.start))
    allowed = one_hot | (np.random.default_rng(0).random(one_hot.shape) < 0.5)
    for labels, mask in ((tags, one_hot), (allowed, allowed)):
        kept = scores._replace(emissions=np.where(mask, scores.emissions, -np.inf)).sentences()
        pairs = list(zip(weights, kept, sentences, strict=True))
        gradient = chain.likelihood_gradient(labels, weights)
        for found in (chain.log_likelihood(labels), gradient.log_likelihood):
            slack = 20 * tolerance(scores) + 20 * score_tolerance(scores)
            assert_allclose(found, [a.log_z - b.log_z for _, a, b in pairs], atol=slack)
        of_emissions = [w * (a.marginals() - b.marginals()) for w, a, b in pairs]
        assert_allclose(gradient.emissions, np.concatenate(of_emissions), **close)
        of_transitions = sum(w * (a.pair_counts() - b.pair_counts()) for w, a, b in pairs)
        assert_allclose(gradient.transitions, of_transitions, **close)
        assert_allclose(gradient.stop, sum(x[-1:].sum(axis=0) for x in of_emissions), **close)


def test_worked_example():
    matrix = np.zeros((5, 5))
    matrix[0] = [-1.7072, -0.8968, -0.2316, -0.6008, -9999.99]
    matrix[1] = [-0.6801, 1.2532, 0.6238, 1.5398, -9999.99]
    matrix[2:, 3] = [-1.5908, -9999.99, -1.1208]
    emissions = [
        [0.5097, -0.0811, 0.3995, -0.1383, 0.3875],
        [0.4825, -0.0873, 0.414, -0.1281, 0.4278],
    ]
    alpha = Chain(emissions, matrix.T, matrix[:, 3], matrix[4]).forward()
    assert_allclose([alpha[0, 0], alpha[0, 1], alpha[1, 0]], [-0.0911, 1.4587, 1.2528], atol=1e-3)


@pytest.mark.parametrize(("dtype", "gap"), [(np.float32, 10), (np.float64, 100)])
def test_a_tag_that_underflows_and_then_wins(dtype, gap):
    emissions = np.array([[0, -gap]] * 12 + [[-gap, 0]] * 20, dtype)
    chain = Chain(emissions, [[0, -np.inf], [-np.inf, 0]])
    assert_allclose(chain.log_partition(), [-12 * gap])
    assert_allclose(chain.marginals(), [[0, 1]] * 32, atol=1e-6)


@pytest.mark.parametrize("n_tags", [3, 17, 130])
def test_ties_go_to_the_lower_tag(n_tags):
    emissions = np.zeros((5, n_tags), np.float32)
    emissions[:, 0] = -1
    assert Chain(emissions, np.zeros((n_tags, n_tags))).viterbi()[0].tolist() == [1] * 5


@pytest.mark.parametrize("forbidden", [0.0, 0.3])
def test_skipping_predecessors_keeps_the_best_path(forbidden):
    scores = random_scores(0, 300, [60], forbidden=forbidden)
    emissions = scores.emissions * 20
    best = scores.start + emissions[0]
    for row in emissions[1:]:
        best = (best[:, None] + scores.transitions).max(axis=0) + row
    assert_allclose(Chain(emissions, *scores[1:4]).viterbi()[1], (best + scores.stop).max())


def test_float32_holds_over_100_000_words():
    narrow = random_scores(1, 9, [100_000], np.float32, scale=5).chain()
    wide = Chain(narrow.emissions.astype(float), narrow.transitions, narrow.start, narrow.stop)
    assert_allclose(narrow.marginals(), wide.marginals(), atol=1e-5)
    assert_allclose(narrow.log_partition(), wide.log_partition(), rtol=1e-7)
    assert_allclose(narrow.viterbi()[1], wide.viterbi()[1], rtol=1e-9)
    assert_allclose(narrow.expected_counts().transitions, wide.expected_counts().transitions, 1e-5)


def test_forbidden_moves_alone_do_not_need_log_space(monkeypatch):
    monkeypatch.delattr(Moves, "log_kernels")
    chain = random_scores(2, 17, [30] * 20, np.float32, forbidden=0.4).chain()
    assert_allclose(chain.marginals().sum(axis=1), 1, atol=1e-5)


def test_a_very_low_row_does_not_hide_the_best_predecessor(every_build):
    transitions, emissions = np.zeros((128, 128), np.float32), np.full((2, 128), -50, np.float32)
    transitions[[0, 1, -1]] = [[-0.45], [0.45], [-1.28e9]]
    emissions[[0, 0, 1], [0, 1, 0]] = 0, -0.55, 0
    assert Chain(emissions, transitions).viterbi()[0].tolist() == [1, 0]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("mask", [-1e9, -1e30, 1e9])
def test_a_finite_mask_across_a_row_is_as_no_evidence(dtype, mask):
    random = np.random.default_rng(0)
    emissions, transitions = random.normal(size=(12, 5)).astype(dtype), random.normal(size=(5, 5))
    emissions[[0, 4, 9]] = 0
    masked = np.where(emissions == 0, mask, emissions).astype(dtype)
    plain, chain = (Chain(x, transitions, lengths=[7, 5]) for x in (emissions, masked))
    tags = plain.viterbi()[0]
    for answer in (
        lambda x: x.viterbi()[0],
        lambda x: x.entropy(),
        lambda x: x.marginals(),
        lambda x: x.log_likelihood(tags),
        lambda x: x.likelihood_gradient(tags).transitions,
        lambda x: [path for path, _ in x.nbest(4)[1]],
        lambda x: x.sample(5, seed=0),
    ):
        assert_allclose(answer(chain), answer(plain), atol=1e-4)
    assert_allclose(chain.viterbi()[1], plain.viterbi()[1] + [2 * mask, mask], rtol=1e-6)
