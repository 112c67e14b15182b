"""Each trainer's gradient against finite differences of a loss that is found by enumeration."""

import numpy as np
import pytest
import toy
from enumeration import Paths
from numpy.testing import assert_allclose

from chaintag import Chain, score_tags
from chaintag.data.spans import legal_moves
from chaintag.features.index import number_keys
from chaintag.features.items import Encoder, Names
from chaintag.features.spelling import spell
from chaintag.features.templates import Templates
from chaintag.features.word_types import ATTRIBUTES, WordTypes
from chaintag.linear import AdaGrad, Examples, Features
from chaintag.linear._descent import FIRST_SQUARES, Descent
from chaintag.linear._dropout import Dropout
from chaintag.linear._loss import SentenceLoss
from chaintag.linear._shortlist import Shortlist
from chaintag.linear.lbfgs import Lbfgs
from chaintag.linear.objective import Objective, Support
from chaintag.linear.placed import PlacedFeatures
from chaintag.linear.weights import Weights

pytestmark = pytest.mark.usefixtures("every_build")

TAGSET = ["O", "B-X", "I-X", "B-Y"]
N_FEATURES = 7


def random_words(n_words, with_values, seed=0):
    """Features, and the same as a matrix. No word has a feature twice."""
    random = np.random.default_rng(seed)
    design = random.random((n_words, N_FEATURES)) < 0.6
    values = random.uniform(-2, 2, design.shape) * design if with_values else 1.0 * design
    starts, numbers = np.append(0, design.sum(axis=1).cumsum()), design.nonzero()[1]
    own = values[design] if with_values else None
    return Features(starts, numbers.astype(np.int32), own, N_FEATURES), values


def loss(emissions, square, tags, margin=0.0):
    paths = Paths(emissions, square[:-1, :-1], square[-1, :-1], square[:-1, -1])
    wrong = ((paths.tags != tags) & (tags >= 0)).sum(axis=1)
    everything = np.logaddexp.reduce(paths.scores + margin * wrong)
    return everything - np.logaddexp.reduce(paths.scores[wrong == 0])


def slopes(function, array):
    """Of a function that reads `array`; 0 where that is -inf."""
    result = np.zeros(array.shape)
    for place in zip(*np.isfinite(array).nonzero(), strict=True):
        middle, ends = array[place], []
        for array[place] in (middle + 1e-5, middle - 1e-5):
            ends.append(function())
        array[place], result[place] = middle, (ends[0] - ends[1]) / 2e-5
    return result


def between(entry, exit, inner, before, after):
    """The square of a piece with those tags beside it (-1: unknown), from one for each use."""
    own = inner.copy()
    own[-1], own[:, -1] = 0 if before < 0 else entry[before], 0 if after < 0 else exit[:, after]
    return own


@pytest.mark.parametrize("tags", [[1, 2, 0, 3], [1, -1, -1, 0], [3]])
@pytest.mark.parametrize("with_values", [False, True])
@pytest.mark.parametrize(("margin", "weight"), [(0.0, 1.0), (2.0, 0.5)])
@pytest.mark.parametrize("size", [1, 200], ids=["ordinary", "underflowing"])
@pytest.mark.parametrize("borders", [(4, 4), (2, 0), (-1, -1)])
def test_adagrads_gradient(tags, with_values, margin, weight, size, borders):
    """A tiny first step is -rate * g / sqrt(g^2 + FIRST_SQUARES) for each word's gradient g."""
    random, tags, n_tags = np.random.default_rng(1), np.array(tags, np.int32), len(TAGSET)
    exists = random.random((N_FEATURES, n_tags)) < 0.6
    exists[:3] = True
    counts, listed = exists.sum(axis=1).astype(np.uint16), exists.nonzero()[1].astype(np.uint16)
    start = random.normal(size=exists.shape).astype(np.float32) * exists
    start[:, 1] += size * exists[:, 1]
    square = legal_moves(TAGSET, "IOB2").scores() + random.normal(size=(5, 5)).astype(np.float32)
    features, design = random_words(len(tags), with_values)
    uses, emissions = [square.astype(float) for _ in range(3)], design @ start

    def piece_loss():
        return weight * loss(emissions, between(*uses, *borders), tags, margin)

    of_emissions = slopes(piece_loss, emissions)
    weights = Weights(counts, listed, np.arange(3), n_tags, np.float32)
    cells = weights.cells_of(counts, listed)
    weights.values[cells] = start[exists]
    sentence_loss = SentenceLoss(Shortlist(n_tags, len(tags), 0), len(tags), margin)
    placed, rate, before = PlacedFeatures(features, weights), 0.1, square.copy()
    descent = Descent(placed, tags, square, Dropout(0, 0), sentence_loss, rate, 0)
    descent.run(np.array([[0, len(tags)]]), np.array([borders], np.int32), np.array([weight]))

    by_word, near = design[:, :, None] * of_emissions[:, None, :], 1e-5 * size
    steps = -rate * by_word / np.sqrt(np.cumsum(by_word**2, axis=0) + FIRST_SQUARES)
    assert_allclose(weights.values[cells] - start[exists], steps.sum(axis=0)[exists], atol=near)
    assert_allclose(descent.squares[cells], (by_word**2).sum(axis=0)[exists], atol=10 * near)
    of_moves = np.array([slopes(piece_loss, moves) for moves in uses])
    of_moves = rate * of_moves / np.sqrt(np.cumsum(of_moves**2, axis=0) + FIRST_SQUARES)
    assert_allclose(square, before - of_moves.sum(axis=0), atol=near)
    assert np.abs(steps).max() > 0.01


def test_a_feature_steps_by_its_share_of_the_rate():
    def first_steps(shares):
        features = Features(
            np.array([0, 3, 5, 7]), np.int32([0, 1, 2, 0, 1, 0, 1]), None, 3, shares
        )
        examples = Examples(
            features, np.int32([1, 1, 1]), np.array([0, 3]), legal_moves("ab", None)
        )
        table = AdaGrad(1, 0.1, margin=4.0).fit(examples).table
        return table.values[np.lexsort((table.tags, table.entry_keys()))].astype(float)

    assert_allclose(
        first_steps(np.float32([1, 0.5, 0.01])) / first_steps(None), [1, 1, 0.5, 0.5, 0.01], 0.01
    )


def test_a_shortlist_leaves_out_only_tags_that_hardly_count():
    n_tags, random = 200, np.random.default_rng(0)
    start = random.normal(size=(1, n_tags)).astype(np.float32)
    start[0, random.permutation(n_tags)[:150]] -= 30
    tags = np.array([start.argmin(), start.argmax()], np.int32)
    counts, listed = np.array([n_tags], np.uint16), np.arange(n_tags, dtype=np.uint16)
    weights = Weights(counts, listed, np.array([0]), n_tags, np.float32)
    cells = weights.cells_of(counts, listed)
    weights.values[cells] = start[0]
    placed = PlacedFeatures(Features(np.arange(3), np.zeros(2, np.int32), None, 1), weights)
    square = np.zeros((n_tags + 1, n_tags + 1), np.float32)
    sentence_loss = SentenceLoss(Shortlist(n_tags, 2, 0), 2, 0)
    descent = Descent(placed, tags, square, Dropout(0, 0), sentence_loss, 0.1, 0)
    descent.run(np.array([[0, 2]]), np.full((1, 2), n_tags, np.int32), np.ones(1))
    gradient = np.exp(start) / np.exp(start).sum() - (tags[:, None] == np.arange(n_tags))
    assert_allclose(descent.squares[cells], (gradient**2).sum(axis=0), atol=1e-5)
    assert square[tags[0], tags[1]] > 0


@pytest.mark.parametrize("with_values", [False, True])
@pytest.mark.parametrize("all_states", [False, True])
@pytest.mark.parametrize("scheme", [None, "IOB2"])
def test_the_gradient_of_lbfgs(with_values, all_states, scheme):
    tags = np.array([1, 2, 0, 3, 1, -1, 2, 0, 0, 3, -1, 1, 2, 2, 0, 1], np.int32)
    offsets, sentence_weights = np.array([0, 4, 4, 8, 11, 16]), np.array([1, 3, 0.5, 2, 1])
    features, design = random_words(len(tags), with_values)
    examples = Examples(features, tags, offsets, legal_moves(TAGSET, scheme), sentence_weights)
    support = Support.of(examples, 0, all_states, False)
    objective = Objective(examples, support, None)
    parameters = np.random.default_rng(0).normal(size=support.size)

    def reference():
        fit, matrix = (
            Lbfgs().fit_at(parameters, support, examples),
            np.zeros((N_FEATURES, len(TAGSET))),
        )
        matrix[fit.table.entry_keys(), fit.table.tags] = fit.table.values
        square = legal_moves(TAGSET, scheme).scores(np.float64)
        square[:-1, :-1] = fit.moves.transitions
        sentences = zip(offsets, offsets[1:], sentence_weights, strict=False)
        return sum(w * loss(design[a:b] @ matrix, square, tags[a:b]) for a, b, w in sentences)

    value, gradient = objective(parameters)
    assert value == pytest.approx(reference())
    assert_allclose(gradient, slopes(reference, parameters), atol=1e-6)


def from_templates(words, offsets):
    templates = Templates(["", "form", "plain[-1]", "plain[+1]"], ATTRIBUTES)
    keys = templates.keys(WordTypes().attributes(spell(words)), offsets)
    return number_keys([keys], len(words), templates.size)[0]


@pytest.mark.parametrize("threads", [1, 2])
def test_keys_are_numbered_in_order_of_first_sight(threads):
    keys = np.random.default_rng(0).integers(0, 30_000, (20_000, 3), np.uint64)
    features, names = number_keys(np.array_split(keys, 7), len(keys), 3, threads=threads)
    assert names.tolist() == list(dict.fromkeys(keys[keys > 0].tolist()))
    assert np.array_equal(names[features.numbers], keys[keys > 0])
    assert np.array_equal(np.diff(features.starts), (keys > 0).sum(axis=1))
    with pytest.raises(ValueError, match="more keys"):
        number_keys([keys, keys], len(keys), 3, threads=threads)


def from_dicts(words, offsets):
    items = [
        {"word": word, "before": words[t - 1], "length": len(word) / 9}
        for t, word in enumerate(words)
    ]
    (encoder := Encoder(Names(), True)).add(items)
    return encoder.features()


@pytest.mark.parametrize(
    "trainer", [AdaGrad(10, 0.2, 0.1), Lbfgs(c2=0.1)], ids=["adagrad", "lbfgs"]
)
@pytest.mark.parametrize("features_of", [from_templates, from_dicts])
def test_any_features_train_with_any_trainer(trainer, features_of):
    corpus = toy.entities(100)
    words, names = zip(*(pair for pairs in corpus for pair in pairs), strict=True)
    tagset, offsets = sorted(set(names)), np.cumsum([0, *map(len, corpus)])
    tags = np.array([tagset.index(x) if t % 7 else -1 for t, x in enumerate(names)], np.int32)
    features = features_of(list(words), offsets)
    design = np.zeros((len(words), features.n_features))
    rows = np.repeat(np.arange(len(words)), np.diff(features.starts))
    design[rows, features.numbers] = 1 if features.values is None else features.values

    fit = trainer.fit(Examples(features, tags, offsets, legal_moves(tagset, "IOB2")))
    matrix = np.zeros((features.n_features, len(tagset)))
    matrix[fit.table.entry_keys(), fit.table.tags] = fit.table.values
    best = Chain.from_moves(design @ matrix, fit.moves, offsets).viterbi()[0]
    found = np.split(np.array(tagset)[best], offsets[1:-1])
    assert score_tags(toy.tags_of(corpus), [x.tolist() for x in found]).f1 > 0.97
