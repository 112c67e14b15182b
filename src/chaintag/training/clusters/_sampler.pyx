"""Collapsed Gibbs sampling for a Bayesian HMM in which each word type has one cluster.

The transitions, each cluster's words, and each cluster's spellings have Dirichlet priors, which are
integrated out. With type w taken out of all the counts, and G(x, m) = Gamma(x + m) / Gamma(x),

    p(cluster of w = k | the rest)  ~
        prod_c G(moves[c, k] + a, before[c]) * G(moves[k, c] + a, after[c])     its neighbours
        / G(tokens[k] + A, count)                                               k's moves in all
        * (types[k] + 1) / G(tokens[k] + types[k] + 1, count + 1)               k emits w
        * prod_f (spelt[f(w), k] + d) / (types[k] + D_f)                        its spelling

`before` and `after` count the clusters of w's neighbours, and the edge of a sentence is one more
cluster. The count from k to k rises once, by before[k] + after[k] + the times w follows itself.
"""

import numpy as np

from libc.math cimport exp, lgamma
from libc.stdint cimport int32_t, int64_t, uint64_t

from chaintag._support.runtime cimport count_work, random_bits

cdef enum:
    MOST_TABLED = 1 << 22

cdef double MOVE_PRIOR = 0.1, SPELLING_PRIOR = 0.1
cdef double NEGLIGIBLE = -20  # a log probability


cdef class LogGamma:
    """Of a whole number plus a constant."""

    cdef double[::1] table
    cdef double shift
    cdef int64_t size

    def __cinit__(self, double shift, int64_t largest):
        cdef int64_t n
        self.shift, self.size = shift, min(largest + 1, MOST_TABLED)
        self.table = np.empty(self.size)
        for n in range(self.size):
            self.table[n] = lgamma(n + shift)


cdef inline double log_rise(LogGamma gamma, int64_t x, int64_t m) noexcept nogil:
    """log G(x + the constant, m)"""
    if x + m < gamma.size:
        return gamma.table[x + m] - gamma.table[x]
    return lgamma(x + m + gamma.shift) - lgamma(x + gamma.shift)


cdef class Side:
    """Each type's neighbours on one side, and the transitions as seen from there."""

    cdef const int64_t[::1] starts, counts
    cdef const int32_t[::1] types
    cdef int64_t[:, ::1] moves  # [the neighbour's cluster, the word's]
    cdef int64_t[::1] of_cluster  # among the neighbours of the type in hand
    cdef int32_t[::1] met       # the clusters where that is not 0
    cdef Py_ssize_t n_met

    def __cinit__(self, own, others, counts, clusters, Py_ssize_t n_clusters):
        order, size = np.argsort(own, kind="stable"), n_clusters + 1
        self.starts = np.searchsorted(own[order], np.arange(len(clusters) + 1)).astype(np.int64)
        self.types, self.counts = others[order], counts[order]
        pairs = clusters[others].astype(np.int64) * size + clusters[own]
        self.moves = np.bincount(pairs, counts, size * size).astype(np.int64).reshape(size, size)
        self.of_cluster, self.met = np.zeros(size, np.int64), np.zeros(size, np.int32)


cdef inline int64_t gather(Side side, Py_ssize_t word, const int32_t* clusters) noexcept nogil:
    """Returns how often the word is its own neighbour, which `of_cluster` leaves out."""
    cdef Py_ssize_t n
    cdef int32_t other
    cdef int64_t repeats = 0
    for n in range(side.n_met):
        side.of_cluster[side.met[n]] = 0
    side.n_met = 0
    for n in range(side.starts[word], side.starts[word + 1]):
        if side.types[n] == word:
            repeats += side.counts[n]
            continue
        other = clusters[side.types[n]]
        if not side.of_cluster[other]:
            side.met[side.n_met] = other
            side.n_met += 1
        side.of_cluster[other] += side.counts[n]
    return repeats


cdef inline void shift(Side side, Side opposite, int32_t own, int sign) noexcept nogil:
    cdef Py_ssize_t n
    for n in range(side.n_met):
        side.moves[side.met[n], own] += sign * side.of_cluster[side.met[n]]
        opposite.moves[own, side.met[n]] += sign * side.of_cluster[side.met[n]]


cdef inline void add_neighbours(
    Side side, LogGamma gamma, Py_ssize_t n_clusters, double* scores
) noexcept nogil:
    cdef Py_ssize_t n, k
    cdef const int64_t* row
    cdef int64_t times
    for n in range(side.n_met):
        row, times = &side.moves[side.met[n], 0], side.of_cluster[side.met[n]]
        for k in range(n_clusters):
            scores[k] += log_rise(gamma, row[k], times)


cdef class Sampler:
    cdef readonly object clusters
    cdef int32_t[::1] of_type
    cdef Side before, after
    cdef const int64_t[::1] counts
    cdef const int32_t[:, ::1] spellings
    cdef int64_t[::1] tokens, types
    cdef int32_t[:, ::1] spelt
    cdef double[::1] scores, log_spelt, of_size
    cdef LogGamma of_move, of_moves, of_words
    cdef Py_ssize_t n_clusters
    cdef uint64_t random

    def __cinit__(self, firsts, seconds, counts, spellings, start, Py_ssize_t n_clusters, seed):
        """The pair of types (firsts[n], seconds[n]) came counts[n] times; the last is the edge.

        `spellings` is [type, feature], where each feature has its own run of numbers.
        """
        n_types = len(start)
        in_range = 0 <= min(firsts.min(), seconds.min(), spellings.min(), start.min())
        in_range &= max(firsts.max(), seconds.max()) <= n_types and start.max() < n_clusters
        if not (in_range and counts.min() > 0 and len(spellings) == n_types):
            raise ValueError("the pairs, the spellings and the clusters do not fit one another")
        self.of_type = clusters = np.append(start, [n_clusters]).astype(np.int32)
        self.clusters, self.n_clusters, self.random = clusters[:n_types], n_clusters, seed
        self.before = Side(seconds, firsts, counts, clusters, n_clusters)
        self.after = Side(firsts, seconds, counts, clusters, n_clusters)
        self.counts = of_types = np.bincount(firsts, counts, n_types)[:n_types].astype(np.int64)
        self.tokens = np.bincount(start, of_types, n_clusters).astype(np.int64)
        self.types = np.bincount(start, minlength=n_clusters).astype(np.int64)
        self.spellings, self.scores = spellings, np.empty(n_clusters)
        self.spelt = spelt = np.zeros((spellings.max() + 1, n_clusters), np.int32)
        np.add.at(spelt, (spellings, start[:, None]), 1)

        sizes, largest = np.arange(spellings.size + 1), 2 * counts.sum() + 2
        self.log_spelt = np.log(sizes + SPELLING_PRIOR)
        self.of_size = np.log(sizes + 1) - sum([
            np.log(sizes + SPELLING_PRIOR * len(np.unique(values))) for values in spellings.T
        ])
        self.of_move = LogGamma(MOVE_PRIOR, largest)
        self.of_moves = LogGamma(MOVE_PRIOR * (n_clusters + 1), largest)
        self.of_words = LogGamma(1, largest)

    def sweep(self, double temperature):
        """Redraws the cluster of each type, from its probabilities to the power 1 / temperature."""
        cdef Py_ssize_t word, work_done = 0
        cdef int64_t repeats
        with nogil:
            for word in range(self.counts.shape[0]):
                gather(self.before, word, &self.of_type[0])
                repeats = gather(self.after, word, &self.of_type[0])
                self.count(word, repeats, -1)
                self.score(word, repeats)
                self.of_type[word] = self.draw(temperature)
                self.count(word, repeats, 1)
                count_work(&work_done, 8 * self.n_clusters * (self.before.n_met + 8))

    cdef inline void count(self, Py_ssize_t word, int64_t repeats, int sign) noexcept nogil:
        cdef int32_t own = self.of_type[word]
        cdef Py_ssize_t f
        shift(self.before, self.after, own, sign)
        shift(self.after, self.before, own, sign)
        self.before.moves[own, own] += sign * repeats
        self.after.moves[own, own] += sign * repeats
        self.tokens[own] += sign * self.counts[word]
        self.types[own] += sign
        for f in range(self.spellings.shape[1]):
            self.spelt[self.spellings[word, f], own] += sign

    cdef inline void score(self, Py_ssize_t word, int64_t repeats) noexcept nogil:
        """The log of the formula above, for each cluster."""
        cdef double* scores = &self.scores[0]
        cdef int64_t count = self.counts[word], stays, before, after
        cdef Py_ssize_t k, f
        for k in range(self.n_clusters):
            scores[k] = (
                self.of_size[self.types[k]]
                - log_rise(self.of_moves, self.tokens[k], count)
                - log_rise(self.of_words, self.tokens[k] + self.types[k], count + 1)
            )
            before, after = self.before.of_cluster[k], self.after.of_cluster[k]
            if repeats or (before and after):  # in place of the two rises that the sides add
                stays = self.before.moves[k, k]
                scores[k] += (
                    log_rise(self.of_move, stays + before, after + repeats)
                    - log_rise(self.of_move, stays, after)
                )
        add_neighbours(self.before, self.of_move, self.n_clusters, scores)
        add_neighbours(self.after, self.of_move, self.n_clusters, scores)
        for f in range(self.spellings.shape[1]):
            for k in range(self.n_clusters):
                scores[k] += self.log_spelt[self.spelt[self.spellings[word, f], k]]

    cdef inline int32_t draw(self, double temperature) noexcept nogil:
        cdef double* scores = &self.scores[0]
        cdef double top = scores[0], total = 0, scaled
        cdef Py_ssize_t k
        for k in range(self.n_clusters):
            top = max(top, scores[k])
        for k in range(self.n_clusters):
            scaled = (scores[k] - top) / temperature
            total += exp(scaled) if scaled > NEGLIGIBLE else 0
            scores[k] = total
        total *= (random_bits(&self.random) >> 11) / <double>(1ULL << 53)
        for k in range(self.n_clusters - 1):
            if total < scores[k]:
                return k
        return self.n_clusters - 1
