"""The one scorer against plain matrix products, on every build of the kernels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chaintag.chain.vectors import spare_zeros
from chaintag.linear import Features
from chaintag.linear.placed import PlacedFeatures
from chaintag.linear.weights import Weights

pytestmark = pytest.mark.usefixtures("every_build")

N_FEATURES = 60


@pytest.mark.parametrize("n_tags", [1, 3, 8, 17, 20, 49, 81, 300])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("with_values", [False, True])
def test_scores_and_their_gradient(n_tags, dtype, with_values):
    random = np.random.default_rng(n_tags)
    exists = random.random((N_FEATURES, n_tags)) < random.choice([0, 0.1, 1], (N_FEATURES, 1))
    matrix = random.normal(size=exists.shape) * exists
    counts, tags = exists.sum(axis=1).astype(np.uint16), exists.nonzero()[1].astype(np.uint16)
    weights = Weights(counts, tags, random.permutation(N_FEATURES)[:25], n_tags, dtype)
    cells = weights.cells_of(counts, tags)
    weights.values[cells] = matrix[exists]
    order = np.argsort(cells)
    assert np.array_equal(weights.owners_of(cells[order]), np.array(exists.nonzero())[:, order])

    sizes = [5, 0, 1, 128, 129, 700, 0, 30, 2, 2, 9]
    numbers = random.integers(N_FEATURES, size=sum(sizes), dtype=np.int32)
    values = random.normal(size=len(numbers)) if with_values else None
    design = np.zeros((len(sizes), N_FEATURES))
    words = np.repeat(np.arange(len(sizes)), sizes)
    np.add.at(design, (words, numbers), 1 if values is None else values)
    placed = PlacedFeatures(Features(np.cumsum([0, *sizes]), numbers, values, N_FEATURES), weights)

    close = {"atol": 1e-3 if dtype is np.float32 else 1e-10}
    assert_allclose(placed.scores(0, len(sizes)), design @ matrix, **close)
    assert_allclose(placed.scores(3, 5), design[3:5] @ matrix, **close)
    upstream = random.normal(size=(len(sizes) - 2, n_tags)).astype(dtype)
    sums = spare_zeros(len(weights.values), dtype)
    placed.add_gradient(2, upstream, sums)
    assert_allclose(sums[cells], (design[2:].T @ upstream)[exists], **close)


@pytest.mark.parametrize(
    ("starts", "numbers"), [([0, 2], [0]), ([0, 1, 0], [0]), ([0, 1], [1]), ([0, 1], [-1])]
)
def test_features_that_do_not_fit_are_refused(starts, numbers):
    one = np.ones(1, np.uint16)
    weights = Weights(one, one, np.array([0]), 2, np.float32)
    with pytest.raises(ValueError, match="feature"):
        PlacedFeatures(Features(np.array(starts), np.array(numbers, np.int32), None, 1), weights)
