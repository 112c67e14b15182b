"""The reference for every chain algorithm: all paths, written out."""

import itertools
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

from chaintag import Chain


class Scores(NamedTuple):
    emissions: np.ndarray
    transitions: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    lengths: list

    def chain(self):
        return Chain(*self[:4], lengths=self.lengths)

    def sentences(self):
        return [Paths(rows, *self[1:4]) for rows in self.split(self.emissions)]

    def split(self, rows):
        return np.split(rows, np.cumsum(self.lengths)[:-1])


class Paths:
    """With `choices`, only the paths through the tags that it lists for each word."""

    def __init__(self, emissions, transitions, start, stop, choices=None):
        length, n_tags = emissions.shape
        self.n_tags = n_tags
        choices = [range(n_tags)] * length if choices is None else choices
        self.tags = np.array(list(itertools.product(*choices)), dtype=int)
        self.scores = emissions.astype(float)[np.arange(length), self.tags].sum(axis=1)
        self.scores += transitions.astype(float)[self.tags[:, :-1], self.tags[:, 1:]].sum(axis=1)
        if length:
            self.scores += start.astype(float)[self.tags[:, 0]] + stop[self.tags[:, -1]]
        self.log_z = np.logaddexp.reduce(self.scores)
        self.possible = self.log_z > -np.inf
        if self.possible:
            self.probabilities = np.exp(self.scores - self.log_z)

    def number_of(self, tags):
        return np.asarray(tags) @ self.n_tags ** np.arange(self.tags.shape[1])[::-1]

    def score_of(self, tags):
        return self.scores[(self.tags == tags).all(axis=1)].item()

    def marginals(self):
        columns = [np.bincount(tags, self.probabilities, self.n_tags) for tags in self.tags.T]
        return np.array(columns).reshape(-1, self.n_tags)

    def pair_counts(self):
        counts = np.zeros((self.n_tags, self.n_tags))
        np.add.at(counts, (self.tags[:, :-1], self.tags[:, 1:]), self.probabilities[:, None])
        return counts

    def entropy(self):
        p = self.probabilities[self.probabilities > 0]
        return -(p * np.log(p)).sum()


def random_scores(seed, n_tags, lengths, dtype=np.float64, scale=1.0, forbidden=0.0):
    random = np.random.default_rng(seed)

    def draw(*shape):
        values = random.uniform(-scale, scale, shape)
        values[random.random(shape) < forbidden] = -np.inf
        return values.astype(dtype)

    emissions = draw(sum(lengths), n_tags)
    return Scores(emissions, draw(n_tags, n_tags), draw(n_tags), draw(n_tags), list(lengths))


@st.composite
def small_chains(draw):
    n_tags = draw(st.sampled_from([1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 33, 49, 67, 101]))
    longest = 6 if n_tags <= 4 else 4 if n_tags <= 9 else 3 if n_tags <= 33 else 2
    n_sentences = draw(st.sampled_from([1, 2, 3, 4, 5, 6, 9, 13]))  # kernels take four at a time
    return random_scores(
        draw(st.integers(0, 2**32)),
        n_tags,
        draw(st.lists(st.integers(0, longest), min_size=n_sentences, max_size=n_sentences)),
        draw(st.sampled_from([np.float32, np.float64])),
        draw(st.sampled_from([1.0, 5.0, 40.0, 400.0, 1e4])),
        draw(st.sampled_from([0.0, 0.0, 0.1, 0.5])),
    )


def wide_chain(seed, n_tags, lengths, dtype, gap):
    """Scores, and each sentence's paths. A few tags at each word lie `gap` above all the others.

    Those others are left out of the paths, so that long sentences can be enumerated.
    """
    scores = random_scores(seed, n_tags, lengths, dtype, scale=2)
    random, sentences = np.random.default_rng(seed), []
    for rows in scores.split(scores.emissions):
        sizes = np.ones(len(rows), int)
        for t in random.integers(max(len(rows), 1), size=7 * bool(len(rows))):
            sizes[t] += 2
        choices = [random.choice(n_tags, size, replace=False) for size in sizes]
        for row, own in zip(rows, choices, strict=True):
            row[np.setdiff1d(np.arange(n_tags), own)] -= gap
        sentences.append(Paths(rows, *scores[1:4], choices))
    return scores, sentences
