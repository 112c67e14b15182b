"""Hides a random share of each word's features, so that no weight can count on another."""

import numpy as np

from chaintag._support.runtime cimport random_bits
from chaintag.linear.weights cimport prefetch_weights

cdef enum:
    IN_CACHE = 1 << 15  # weights. The commonest features come first, and need no asking for


cdef class Dropout:
    def __cinit__(self, double share, uint64_t seed):
        self.share, self.random = min(<int>(256 * share), 255), seed
        self.scale = 256.0 / (256 - self.share)
        self.starts, self.places = np.zeros(0, np.int64), np.zeros(0, np.int32)

    cdef int thin_out(
        self, Terms* terms, Py_ssize_t n_words, const WeightsView* view
    ) except -1 nogil:
        """Points `terms` at the survivors, until the next call, and asks for their weights."""
        cdef Py_ssize_t first = terms.starts[0], size = terms.starts[n_words] - first
        if n_words >= self.starts.shape[0] or size >= self.places.shape[0]:
            with gil:
                self.starts = np.zeros(max(2 * n_words + 1, len(self.starts)), np.int64)
                room = max(2 * size + 1, len(self.places))
                self.places, self.rare = np.zeros((2, room), np.int32)
                self.factors = np.zeros(room, np.float32)
                self.dice = np.zeros(room // 8 + 1, np.uint64)
        cdef const uint8_t* dice = <uint8_t*>&self.dice[0]
        cdef const float* factors = <const float*>terms.factors
        cdef const int32_t* given = terms.places
        cdef int32_t* places = &self.places[0]
        cdef Py_ssize_t t, n, kept = 0
        cdef uint8_t share = self.share
        for n in range(size // 8 + 1):
            self.dice[n] = random_bits(&self.random)
        for t in range(n_words):
            for n in range(terms.starts[t], terms.starts[t + 1]):
                places[kept] = given[n]
                if factors:
                    self.factors[kept] = factors[n]
                kept += dice[n - first] >= share
            self.starts[t + 1] = kept
        cdef int32_t* rare = &self.rare[0]
        cdef Py_ssize_t n_rare = 0
        for n in range(kept):
            rare[n_rare] = places[n]
            n_rare += places[n] >= IN_CACHE
        for n in range(n_rare):
            prefetch_weights(view, rare[n])
        terms.starts, terms.places = &self.starts[0], places
        if factors:
            terms.factors = &self.factors[0]
        return 0
