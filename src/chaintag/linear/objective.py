"""The negative log-likelihood of all the examples, as a function of one vector of parameters."""

import numpy as np

from chaintag._support.arrays import Floats, split_evenly
from chaintag._support.threads import thread_map
from chaintag.chain import Chain, Moves, as_labels
from chaintag.chain.vectors import spare_zeros
from chaintag.linear._counts import uses
from chaintag.linear.examples import Examples
from chaintag.linear.placed import PlacedFeatures
from chaintag.linear.support import Support
from chaintag.linear.table import DENSE_SHARE
from chaintag.linear.weights import Weights

_SCORES_PER_RUN = 2**17  # so that a run's emissions and their gradient stay in the cache
_FEWEST_WORDS_PER_TASK = 4096
_SUMS_PER_PART = 2**15
_MOST_TASKS = 8  # each has a whole gradient of its own


class Objective:
    """As in CRFsuite, the start and the end of a sentence have no weights."""

    def __init__(self, examples: Examples, support: Support, threads: int | None) -> None:
        self._examples, self._support, self._threads = examples, support, threads
        n_tags, offsets = examples.n_tags, examples.offsets
        # Each task clears and adds up every dense row, which only a common feature repays.
        used = uses(examples.features)
        dense = np.flatnonzero((support.counts >= n_tags / DENSE_SHARE) & (used >= n_tags))
        dense = dense[np.argsort(-used[dense], kind="stable")]
        self._weights = Weights(support.counts, support.tags, dense, n_tags, np.float64)
        self._cells = self._weights.cells_of(support.counts, support.tags).astype(np.intp)
        self._features = PlacedFeatures(examples.features, self._weights)
        n_tasks = min(int(offsets[-1]) // _FEWEST_WORDS_PER_TASK, _MOST_TASKS)
        # The sums are kept from call to call: new pages cost more than the arithmetic.
        self._tasks = [
            (sentences, spare_zeros(len(self._weights.values), np.float64))
            for sentences in split_evenly(offsets, n_tasks)
        ]

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        """The value and its gradient."""
        self._weights.values[self._cells] = parameters[: len(self._cells)]
        moves = self._support.moves_at(parameters, self._examples)
        results = thread_map(lambda task: self._add_up(moves, *task), self._tasks, self._threads)
        (_, sums), *others = self._tasks

        def add_others(first: int) -> None:
            for _, more in others:
                sums[first : first + _SUMS_PER_PART] += more[first : first + _SUMS_PER_PART]

        thread_map(add_others, range(0, len(sums), _SUMS_PER_PART), self._threads)
        of_transitions = np.sum([pairs for _, pairs in results], axis=0)
        gradient = np.concatenate([sums[self._cells], of_transitions[self._support.transitions]])
        return sum(value for value, _ in results), gradient

    def _add_up(self, moves: Moves, sentences: slice, sums: Floats) -> tuple[float, Floats]:
        examples, n_tags = self._examples, moves.n_tags
        offsets = examples.offsets[sentences.start : sentences.stop + 1]
        weights = examples.sentence_weights
        weights = np.ones(len(offsets) - 1) if weights is None else weights[sentences]
        value, of_transitions = 0.0, np.zeros((n_tags, n_tags))
        sums.fill(0)
        n_runs = int(offsets[-1] - offsets[0]) // max(_SCORES_PER_RUN // n_tags, n_tags)
        for run in split_evenly(offsets - offsets[0], n_runs):
            bounds = offsets[run.start : run.stop + 1]
            first, end = int(bounds[0]), int(bounds[-1])
            emissions = self._features.scores(first, end)
            chain = Chain.from_moves(emissions, moves, bounds - first, threads=1)
            labels = as_labels(examples.tags[first:end], n_tags)
            gradient = chain.likelihood_gradient(labels, -weights[run])
            self._features.add_gradient(first, gradient.emissions, sums)
            of_transitions += gradient.transitions
            value -= float((weights[run] * gradient.log_likelihood).sum())
        return value, of_transitions
