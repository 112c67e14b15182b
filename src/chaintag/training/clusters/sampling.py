"""A cluster for each word type, by Gibbs sampling that cools as it goes."""

import numpy as np

from chaintag._support.arrays import Floats, Integers
from chaintag._support.progress import Progress
from chaintag._support.threads import raise_if_abandoned
from chaintag.features.spelling import ATTRIBUTES, spell
from chaintag.training.clusters._sampler import Sampler
from chaintag.training.clusters.bigrams import Bigrams

MAX_CLUSTERS = 1024

_SPELLING = ("marks", "suffix2")
_COMMONEST_VALUES = 2000  # of each; the others count as one
_FIRST_SWEEPS, _COOLING_SWEEPS, _LAST_TEMPERATURE = 4, 10, 0.2
_MOST_TO_MERGE = 160


def find_clusters(bigrams: Bigrams, n_clusters: int, seed: int, progress: Progress) -> Integers:
    """Numbered by their share of the text, from the largest. Some may stay empty.

    One word at a time seldom parts a cluster that holds two kinds. So the sampler starts with more
    clusters than are wanted, and the most alike are merged.
    """
    spellings, n_words = _spellings(bigrams.words), len(bigrams.words)
    n_first = max(min(3 * n_clusters, _MOST_TO_MERGE), n_clusters)
    cooling = np.minimum(np.linspace(4, 0, _COOLING_SWEEPS) + _LAST_TEMPERATURE, 1).tolist()
    clusters: Integers = np.arange(n_words).clip(0, n_first - 1)
    for size, temperatures in ((n_first, [1.0] * _FIRST_SWEEPS), (n_clusters, cooling)):
        start = clusters if size == n_first else _merged(bigrams, clusters, n_first, size)
        sampler = Sampler(*bigrams[1:], spellings, start, size, seed ^ len(temperatures))
        for done, temperature in enumerate(temperatures, 1):
            sampler.sweep(temperature)
            progress(f"Sampling {size} word clusters", done, len(temperatures))
        clusters = sampler.clusters
    sizes = np.bincount(clusters, bigrams.frequencies, n_clusters)
    return np.argsort(np.argsort(-sizes, kind="stable"))[clusters]


def moves_between(bigrams: Bigrams, clusters: Integers, n_clusters: int) -> Floats:
    """[K + 1, K + 1] counts, where the last cluster is the edge of the sentence."""
    with_edge, size = np.append(clusters, [n_clusters]).astype(np.int64), n_clusters + 1
    pairs = with_edge[bigrams.firsts] * size + with_edge[bigrams.seconds]
    return np.bincount(pairs, bigrams.counts, size * size).astype(float).reshape(size, size)


def _merged(bigrams: Bigrams, clusters: Integers, n_clusters: int, wanted: int) -> Integers:
    """A few pairs at a time, as finding the best ones takes K^3."""
    while n_clusters > wanted:
        raise_if_abandoned()
        losses, into = _losses(moves_between(bigrams, clusters, n_clusters)), np.arange(n_clusters)
        for _ in range(-(-(n_clusters - wanted) // 6)):
            pair = list(np.unravel_index(losses.argmin(), losses.shape))
            into[pair[1]], losses[pair], losses[:, pair] = pair[0], np.inf, np.inf
        kept, into = np.unique(into, return_inverse=True)
        clusters, n_clusters = into[clusters], len(kept)
    return clusters


# With f(x) = x log x, the text's log likelihood is  sum f(moves) - 2 sum f(each cluster's words).
def _losses(moves: Floats) -> Floats:
    """[i, j]: how far that falls if clusters i and j become one."""

    def f(counts: Floats) -> Floats:
        return np.asarray(counts * np.log(counts.clip(1)))

    def rise(first: Floats, second: Floats) -> Floats:
        return np.asarray(f(first + second) - f(first) - f(second))

    inner, sizes = moves[:-1, :-1], moves.sum(axis=1)[:-1]
    i_i, j_j = np.diag(inner)[:, None], np.diag(inner)
    gains = sum(rise(rows[:, None], rows).sum(axis=2) for rows in (moves[:-1], moves.T[:-1]))
    # The four transitions within the pair become one, not two pairs each way as that sum has it.
    gains += rise(i_i + inner.T, inner + j_j) - rise(i_i, inner) - rise(inner.T, j_j)
    losses: Floats = 2 * rise(sizes[:, None], sizes) - gains
    np.fill_diagonal(losses, np.inf)
    return losses


def _spellings(words: list[str]) -> Integers:
    spelt, columns, used = spell(words), [], 0
    for name in _SPELLING:
        values = spelt[:, ATTRIBUTES.index(name)]
        _, numbers, counts = np.unique(values, return_inverse=True, return_counts=True)
        ranks = np.argsort(np.argsort(-counts, kind="stable")).clip(0, _COMMONEST_VALUES)
        columns.append(used + ranks[numbers])
        used += int(ranks.max()) + 1
    return np.ascontiguousarray(np.column_stack(columns), np.int32)
