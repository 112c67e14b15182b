"""The gradient of one sentence's loss with respect to its scores, over the tags of a shortlist.

    loss = log sum_y exp(score(y) + margin * wrong(y)) - log sum_(y fits labels) exp(score(y))

wrong(y) counts the labelled words that y gets wrong: they have a head start, so that the right tag
must win clearly. The gradient is what the first sum expects less what the second does.

The scores of entering the first word and of leaving the last are part of those words' emissions.
"""

import numpy as np

from chaintag.chain import Moves

from libc.math cimport INFINITY
from libc.string cimport memset

from chaintag.chain.vectors cimport widest_row


cdef class SentenceLoss:
    def __cinit__(self, Shortlist shortlist not None, Py_ssize_t longest, float margin):
        cdef Py_ssize_t n = shortlist.most
        self.kernels = Moves(n, np.zeros((n, n))).kernels
        self.shortlist, self.longest, self.margin = shortlist, longest, margin
        self.emissions, self.of_emissions, self.of_labels = np.zeros((3, longest * n), np.float32)
        self.of_transitions = np.zeros(n * n)
        self.moves = np.zeros((n + 1) * n, np.float32)  # the last row stays 0
        self.work = np.zeros((3 * longest + 3) * widest_row(n), np.float32)

    cdef void load_moves(self, const float* square) noexcept nogil:
        """`square` is [K + 1, K + 1], where the last tag is the edge of the sentence."""
        cdef Py_ssize_t n = self.shortlist.size, edge = self.shortlist.n_tags, i, j
        cdef const int32_t* listed = &self.shortlist.tags[0]
        cdef float* transitions = &self.moves[0]
        cdef float* no_scores = transitions + self.shortlist.most * self.shortlist.most
        for i in range(n):
            for j in range(n):
                transitions[i * n + j] = square[listed[i] * (edge + 1) + listed[j]]
        self.kernels.set_moves(n, transitions, no_scores, no_scores)

    cdef void clear_move_gradients(self) noexcept nogil:
        cdef Py_ssize_t n = self.shortlist.size
        memset(&self.of_transitions[0], 0, n * n * sizeof(double))

    cdef int differentiate(
        self, const float* emissions, float scale, const int32_t* gold, Py_ssize_t length,
        float weight, Py_ssize_t* work_done,
    ) except -1 nogil:
        """For the scores `scale * emissions`. Returns False if no path fits the labels."""
        cdef Py_ssize_t n = self.shortlist.size, n_tags = self.shortlist.n_tags, t, k
        cdef const int32_t* listed = &self.shortlist.tags[0]
        cdef float* scores = &self.emissions[0]
        cdef float* gradient = &self.of_emissions[0]
        cdef float margin
        for t in range(length):
            margin = self.margin if gold[t] >= 0 else 0
            if self.shortlist.is_whole:  # which the compiler does in vectors
                for k in range(t * n, (t + 1) * n):
                    scores[k] = scale * emissions[k] + margin
            else:
                for k in range(n):
                    scores[t * n + k] = scale * emissions[t * n_tags + listed[k]] + margin
            if gold[t] >= 0:
                scores[t * n + self.shortlist.place_of[gold[t]]] -= margin
        if not self.kernels.forward_backward_one(
            scores, length, weight, &self.work[0], gradient, &self.of_transitions[0], NULL,
            work_done,
        ):
            return False
        if not self.subtract_labels(gold, length, weight, work_done):
            self.clear_move_gradients()  # they hold one side of this sentence
            return False
        return True

    cdef int subtract_labels(
        self, const int32_t* gold, Py_ssize_t length, float weight, Py_ssize_t* work_done
    ) except -1 nogil:
        """Returns False if no path fits them."""
        cdef Py_ssize_t n = self.shortlist.size, t, k
        cdef const int32_t* place_of = &self.shortlist.place_of[0]
        cdef bint labelled = True
        for t in range(length):
            labelled &= gold[t] >= 0
        if labelled:
            for t in range(length):
                self.of_emissions[t * n + place_of[gold[t]]] -= weight
                if t:
                    self.of_transitions[place_of[gold[t - 1]] * n + place_of[gold[t]]] -= weight
            return True
        for t in range(length):
            for k in range(n if gold[t] >= 0 else 0):
                self.emissions[t * n + k] = 0 if k == place_of[gold[t]] else -INFINITY
        if not self.kernels.forward_backward_one(
            &self.emissions[0], length, -weight, &self.work[0], &self.of_labels[0],
            &self.of_transitions[0], NULL, work_done,
        ):
            return False
        for k in range(length * n):
            self.of_emissions[k] += self.of_labels[k]
        return True
