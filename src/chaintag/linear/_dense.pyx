"""AdaGrad for dense features: a vector for each word, and a weight for each component and tag.

    scores[t, k] += sum_i features[t, i] * weights[i, k]

A piece of a corpus makes one step, for the tags whose gradient is not negligible.
"""

import numpy as np

from chaintag.chain import builds

from libc.math cimport fabsf, sqrtf

from chaintag._support.runtime cimport prefetch, random_bits
from chaintag.chain.vectors cimport SPARE, widest_row


cdef class DenseDescent:
    def __cinit__(
        self, features, weights, squares, Py_ssize_t n_tags, Py_ssize_t longest, float rate,
        float first_squares, double dropout, uint64_t seed,
    ):
        """Changes `weights`, [width, K with padding], and their `squares`, [K, width]."""
        self.features, self.weights, self.squares = features, weights, squares
        self.n_tags, self.width = n_tags, features.shape[1]
        if (
            self.width % SPARE
            or weights.shape != (self.width, widest_row(n_tags))
            or squares.shape != (n_tags, self.width)
        ):
            raise ValueError("the dense weights do not fit the features or the tags")
        self.rate, self.first_squares = rate, first_squares
        self.dropout, self.random = min(<int>(256 * dropout), 255), seed
        self.inputs = np.zeros((longest, self.width), np.float32)
        self.gradient = np.zeros((n_tags, self.width), np.float32)
        self.scores = np.zeros(widest_row(n_tags), np.float32)
        self.has_moved = np.zeros(n_tags, np.uint8)
        self.rows = np.array([row.ctypes.data for row in weights], np.uintp)
        self.vectors = builds.MODULES[np.float32].Vectors()

    cdef void add_scores(
        self, Py_ssize_t first, Py_ssize_t length, float share, float* emissions
    ) noexcept nogil:
        """That `share` of the scores, under dropout. `update` then learns from the same inputs."""
        cdef float scale = 256.0 / (256 - self.dropout)
        cdef Py_ssize_t width = self.width, t, i, k
        cdef uint64_t[1] dice
        cdef const float* given = &self.features[first, 0]
        cdef float* inputs
        for i in range(0, length * width, 16):
            prefetch(given + i)
        for t in range(length):
            given, inputs = &self.features[first + t, 0], &self.inputs[t, 0]
            for i in range(0, width, 8):
                dice[0] = random_bits(&self.random)
                for k in range(8):
                    inputs[i + k] = given[i + k] * scale * ((<uint8_t*>dice)[k] >= self.dropout)
            self.vectors.sum_rows(
                <const void**>&self.rows[0], inputs, width, self.n_tags, &self.scores[0]
            )
            for k in range(self.n_tags):
                emissions[t * self.n_tags + k] += share * self.scores[k]

    cdef void update(
        self, const float* of_listed, Py_ssize_t length, Shortlist shortlist, float negligible
    ) noexcept nogil:
        """From the gradient of the scores, [length, the shortlist's size]."""
        cdef Py_ssize_t width = self.width, t, n, i, k
        cdef float rate = self.rate, first_squares = self.first_squares
        cdef float* gradient
        cdef float* squares
        for t in range(length):
            for n in range(shortlist.size):
                if fabsf(of_listed[n]) > negligible:
                    k = shortlist.tags[n]
                    gradient, self.has_moved[k] = &self.gradient[k, 0], True
                    self.vectors.add_to_rows(
                        <void**>&gradient, of_listed + n, 1, width, &self.inputs[t, 0]
                    )
            of_listed += shortlist.size
        for k in range(self.n_tags):
            if self.has_moved[k]:
                gradient, squares, self.has_moved[k] = &self.gradient[k, 0], &self.squares[k, 0], 0
                for i in range(width):
                    squares[i] += gradient[i] * gradient[i]
                    gradient[i] *= rate / sqrtf(squares[i] + first_squares)
                for i in range(width):
                    self.weights[i, k] -= gradient[i]
                    gradient[i] = 0
