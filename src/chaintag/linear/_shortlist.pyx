"""The tags that one sentence's chain runs over in training: all, unless there are very many."""

import numpy as np

from libc.math cimport INFINITY

from chaintag._support.runtime cimport random_bits

cdef enum:
    MOST_IN_WHOLE = 128
    RIVALS = 64  # listed besides the sentence's own tags


cdef class Shortlist:
    def __cinit__(self, Py_ssize_t n_tags, Py_ssize_t longest, uint64_t seed):
        self.n_tags, self.is_whole, self.random = n_tags, n_tags <= MOST_IN_WHOLE, seed
        self.size = self.most = n_tags if self.is_whole else min(n_tags, RIVALS + longest)
        self.tags = np.arange(n_tags, dtype=np.int32)
        self.place_of = np.arange(n_tags, dtype=np.int32)
        self.gaps = np.zeros(n_tags, np.float32)

    cdef void choose(
        self, const float* emissions, const int32_t* gold, Py_ssize_t length
    ) noexcept nogil:
        """List the sentence's own tags, and the rivals that come closest to leading at a word."""
        cdef float* gap = &self.gaps[0]
        cdef int32_t* place_of = &self.place_of[0]
        cdef const float* row
        cdef float top, narrow = 0, wide = 64, limit
        cdef Py_ssize_t n_tags = self.n_tags, n = 0, n_within, t, k, room, first, widened
        for k in range(n_tags):
            gap[k], place_of[k] = INFINITY, -1
        for t in range(length):
            row, top = emissions + t * n_tags, -INFINITY
            for k in range(n_tags):
                top = max(top, row[k])
            for k in range(n_tags):
                gap[k] = min(gap[k], top - row[k])
            if gold[t] >= 0 and place_of[gold[t]] < 0:
                self.tags[n], place_of[gold[t]] = gold[t], n
                n += 1
        for _ in range(14):  # bisect for the gap that lets in enough rivals
            limit, n_within = (narrow + wide) / 2, 0
            for k in range(n_tags):
                n_within += gap[k] <= limit
            narrow, wide = (narrow, limit) if n_within >= RIVALS else (limit, wide)
        room, first = min(n + RIVALS, n_tags), random_bits(&self.random) % n_tags
        for widened in range(2):
            limit = wide if widened else narrow
            for t in range(first, first + n_tags):  # from a random place, to be fair to ties
                k = t - n_tags if t >= n_tags else t
                if gap[k] <= limit and place_of[k] < 0 and n < room:
                    self.tags[n], place_of[k] = k, n
                    n += 1
        self.size = n
