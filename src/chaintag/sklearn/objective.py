"""The negative log-likelihood of a CRF over users' features, and its gradient."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from chaintag.arrays import Array, Booleans, Floats, Integers, offsets_from, split_evenly
from chaintag.chain import Chain, Moves
from chaintag.parallel import thread_map
from chaintag.sklearn._products import Product, Scatter, with_spare

_WORDS_PER_BLOCK = 4096
_MOST_BLOCKS = 8  # each has a whole gradient of its own
_DENSE_SHARE = 3  # a vector add serves this many tags in the time of one scattered add


class Data(NamedTuple):
    features: sparse.csr_array  # [words, attributes]
    tags: Integers
    lengths: Integers
    sentence_weights: Floats
    n_tags: int


class Support(NamedTuple):
    """Which weights exist. A parameter vector holds the states, then the transitions."""

    attributes: Integers  # ascending; each with the tag at the same place
    tags: Integers
    transitions: Booleans


def observed(data: Data, values: Floats) -> tuple[sparse.csr_array, Array]:
    """Sums of `values` by attribute and tag, and counts by pair of tags; both weighted."""
    matrix, n_tags = data.features, data.n_tags
    weights = np.repeat(data.sentence_weights, data.lengths)
    labels = sparse.csr_array(
        (weights, data.tags, np.arange(len(weights) + 1)), (len(weights), n_tags)
    )
    valued = sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
    follows = np.ones(len(weights) + 1, bool)
    follows[offsets_from(data.lengths)] = False
    words = np.flatnonzero(follows)
    pairs = np.bincount(data.tags[words - 1] * n_tags + data.tags[words], weights[words], n_tags**2)
    return sparse.csr_array((labels.T.tocsr() @ valued).T), pairs.reshape(n_tags, n_tags)


def find_support(data: Data, min_freq: float, all_states: bool, all_transitions: bool) -> Support:
    """A pair counts as seen even where its value is 0 or False, as in CRFsuite."""
    sizes, pairs = observed(data, np.abs(data.features.data) + 1e-200)
    if all_states and not min_freq:
        attributes, tags = np.divmod(np.arange(sizes.shape[0] * data.n_tags), data.n_tags)
    else:
        entries = sizes.tocoo()
        often = entries.data >= min_freq
        attributes, tags = entries.row[often], entries.col[often]
    transitions = (all_transitions | (pairs > 0)) & (pairs >= min_freq)
    return Support(attributes.astype(np.int64), tags.astype(np.int64), transitions)


class _Block:
    """Some sentences. Attributes with many weights multiply dense rows of them; each weight of
    the others has a column in one flat matrix, whose rows are the cells of the emissions."""

    def __init__(
        self,
        data: Data,
        sentences: slice,
        words: slice,
        dense: Integers,
        spread: sparse.csr_array,
        tags: Integers,
    ) -> None:
        self.offsets = offsets_from(data.lengths[sentences])
        self.weights = data.sentence_weights[sentences]
        features = data.features[words]
        common = features[:, dense]
        self.forward, self.backward = Product(common), Product(common.T.tocsr())
        uses = (features @ spread).tocoo()
        cells = uses.row.astype(np.int64) * data.n_tags + tags[uses.col]
        n_words, n_states = features.shape[0], spread.shape[1]
        self.rare = Scatter(cells, uses.col, uses.data, n_words * data.n_tags, n_states)
        self.emissions, self.marginals = (with_spare(n_words, data.n_tags) for _ in range(2))
        self.dense_counts, self.counts = with_spare(len(dense), data.n_tags), np.zeros(n_states)


class Objective:
    def __init__(self, data: Data, support: Support, threads: int | None) -> None:
        self._support, self._n_tags, self._threads = support, data.n_tags, threads
        n_attributes, n_states = data.features.shape[1], len(support.tags)
        states, pairs = observed(data, data.features.data)
        seen = states[support.attributes, support.tags] if n_states else np.zeros(0)
        self._observed = np.concatenate([seen, pairs[support.transitions]])

        n_weights = np.bincount(support.attributes, minlength=n_attributes)
        is_dense = n_weights * _DENSE_SHARE >= max(data.n_tags, 2 * _DENSE_SHARE)
        dense, in_dense = np.flatnonzero(is_dense), is_dense[support.attributes]
        self._dense_states, rare_states = np.flatnonzero(in_dense), np.flatnonzero(~in_dense)
        rows = (np.cumsum(is_dense) - 1)[support.attributes[in_dense]]
        self._dense_cells = rows * data.n_tags + support.tags[in_dense]
        self._dense_weights = with_spare(len(dense), data.n_tags)
        places = (support.attributes[rare_states], rare_states)
        spread = sparse.csr_array((np.ones(len(rare_states)), places), (n_attributes, n_states))

        offsets = offsets_from(data.lengths)
        runs = split_evenly(offsets, min(int(offsets[-1]) // _WORDS_PER_BLOCK, _MOST_BLOCKS))

        def block(run: slice) -> _Block:
            words = slice(offsets[run.start], offsets[run.stop])
            return _Block(data, run, words, dense, spread, support.tags)

        self._blocks = thread_map(block, runs, threads)

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        n_states, n_tags = len(self._support.tags), self._n_tags
        states, transitions = parameters[:n_states], np.zeros((n_tags, n_tags))
        transitions[self._support.transitions] = parameters[n_states:]
        moves = Moves(n_tags, transitions, dtype=np.float64)
        self._dense_weights.ravel()[self._dense_cells] = states[self._dense_states]

        def expect(block: _Block) -> tuple[float, Floats, Floats]:
            block.forward.times(self._dense_weights, moves.kernels, block.emissions)
            block.rare.add_product(states, block.emissions, transposed=False)
            pairs = np.zeros((n_tags, n_tags))
            chain = Chain._from_parts(block.emissions, moves, block.offsets, 1)
            log_z = chain._smooth(block.weights, block.marginals, pairs)
            block.counts.fill(0)
            block.rare.add_product(block.marginals, block.counts, transposed=True)
            block.backward.times(block.marginals, moves.kernels, block.dense_counts)
            block.counts[self._dense_states] = block.dense_counts.ravel()[self._dense_cells]
            return float(block.weights @ log_z), block.counts, pairs

        value, gradient = -float(self._observed @ parameters), -self._observed
        for log_z, counts, pairs in thread_map(expect, self._blocks, self._threads):
            value += log_z
            gradient[:n_states] += counts
            gradient[n_states:] += pairs[self._support.transitions]
        return value, gradient
