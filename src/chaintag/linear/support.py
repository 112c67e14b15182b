"""Which weights exist, as CRFsuite decides it, and what its trainers share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Booleans, Floats, Integers
from chaintag.chain import Moves
from chaintag.linear._counts import seen_pairs, uses
from chaintag.linear.examples import Examples
from chaintag.linear.table import Table
from chaintag.linear.trainer import Fit, Trainer

LAST_ITERATION = "it reached max_iterations"


class Support(NamedTuple):
    """Which weights exist. The parameters are those of the features, then the transitions."""

    counts: Array  # for every feature, as in a Table
    tags: Array
    transitions: Booleans

    @classmethod
    def of(
        cls, examples: Examples, min_freq: float, all_states: bool, all_transitions: bool
    ) -> "Support":
        """As in CRFsuite, a pair counts as seen even where its value is 0."""
        n_features, n_tags = examples.features.n_features, examples.n_tags
        pairs = _transition_counts(examples)
        transitions = (all_transitions | (pairs > 0)) & (pairs >= min_freq)
        transitions &= examples.legal.transitions
        if all_states and not min_freq:
            is_used = uses(examples.features) > 0
            every_tag = np.tile(np.arange(n_tags, dtype=np.uint16), int(is_used.sum()))
            return cls(is_used * np.uint16(n_tags), every_tag, transitions)
        room = np.minimum(uses(examples.features), n_tags)
        counts, tags, totals = seen_pairs(examples, room, with_totals=min_freq > 0)
        if totals is not None:
            often = totals >= min_freq
            owners = np.repeat(np.arange(n_features), counts)[often]
            counts, tags = np.bincount(owners, minlength=n_features).astype(np.uint16), tags[often]
        return cls(counts, tags, transitions)

    @property
    def size(self) -> int:
        return len(self.tags) + int(self.transitions.sum())

    def features(self) -> Integers:
        """The feature of each of the first parameters."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def _pairs(self, table: Table) -> tuple[Integers, Integers]:
        """Its own and the table's, each as one number."""
        n_tags, keys = len(self.transitions), table.entry_keys().astype(np.int64)
        return self.features() * n_tags + self.tags, keys * n_tags + table.tags

    def with_those_of(self, fit: Fit) -> "Support":
        """And with the weights that it has for the same features."""
        ours, theirs = self._pairs(fit.table)
        pairs = np.union1d(ours, theirs[self.counts[fit.table.entry_keys()] > 0])
        features, tags = np.divmod(pairs, len(self.transitions))
        counts = np.bincount(features, minlength=len(self.counts)).astype(np.uint16)
        return Support(
            counts, tags.astype(np.uint16), self.transitions | (fit.moves.transitions != 0)
        )

    def parameters_of(self, fit: Fit | None) -> Floats:
        """Its weights that exist here, and 0 for the others."""
        parameters = np.zeros(self.size)
        if fit is not None:
            _, here, there = np.intersect1d(*self._pairs(fit.table), True, return_indices=True)
            parameters[here] = fit.table.values[there]
            parameters[len(self.tags) :] = fit.moves.transitions[self.transitions]
        return parameters

    def moves_at(self, parameters: Floats, examples: Examples) -> Moves:
        square = examples.legal.scores(np.float64)
        square[:-1, :-1][self.transitions] = parameters[len(self.tags) :]
        return Moves.from_square(square)


def _transition_counts(examples: Examples) -> Floats:
    tags, n_tags = examples.tags.astype(np.int64), examples.n_tags
    follows = np.append(np.append(False, (tags[:-1] >= 0) & (tags[1:] >= 0)), False)
    follows[examples.offsets] = False
    words = np.flatnonzero(follows)
    pairs = tags[words - 1] * n_tags + tags[words]
    counts = np.bincount(pairs, examples.weights_of(words), n_tags**2)
    return np.asarray(counts, np.float64).reshape(n_tags, n_tags)


class Iteration(NamedTuple):
    number: int
    loss: float
    facts: dict[str, float]  # under the names that python-crfsuite's log has for them
    fit: Callable[[], Fit]


@dataclass(frozen=True)
class SupportedTrainer(Trainer):
    """The names and defaults here and in each subclass are CRFsuite's."""

    min_freq: float = 0.0
    all_possible_states: bool = False
    all_possible_transitions: bool = False
    threads: int | None = None
    start: Fit | None = None  # its weights for features that the examples lack stay as they are
    watch: Callable[[Iteration], None] | None = None
    on_support: Callable[[int], None] | None = None  # with the number of weights

    def support_of(self, examples: Examples) -> Support:
        everything = self.all_possible_states, self.all_possible_transitions
        support = Support.of(examples, self.min_freq, *everything)
        if self.start is not None:
            support = support.with_those_of(self.start)
        if self.on_support:
            self.on_support(support.size)
        return support

    def fit_at(
        self, parameters: Floats, support: Support, examples: Examples, stopped: str = ""
    ) -> Fit:
        """Without the weights that are 0."""
        kept = np.flatnonzero(parameters[: len(support.tags)])
        entries = [support.features()[kept], support.tags[kept], parameters[kept]]
        if self.start is not None:
            keys, (_, _, tags, values) = self.start.table.entry_keys(), self.start.table
            is_unused = support.counts[keys] == 0
            entries = [
                np.append(x, y[is_unused])
                for x, y in zip(entries, (keys, tags, values), strict=True)
            ]
        return Fit(
            Table.from_entries(*entries), support.moves_at(parameters, examples), stopped=stopped
        )
