"""Words' features as places among some weights: the way from Python to the scorer."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memmove

from chaintag._support.runtime cimport count_work, memory_of
from chaintag.chain.vectors cimport SPARE
from chaintag.linear.weights cimport WeightsView, prefetch_weights

cnp.import_array()

cdef enum:
    RUN = 4  # words whose weights are asked for while those before them are summed


cdef class PlacedFeatures:
    def __cinit__(self, features, Weights weights not None):
        """Takes over the arrays of a `Features`, and drops the features that have no weight."""
        starts, numbers, factors = features[:3]
        if factors is not None:
            all_ones = factors.min(initial=1) == factors.max(initial=1)
            factors = None if all_ones else factors.astype(weights.values.dtype, copy=False)
        self.weights, self.n_words = weights, len(starts) - 1
        self.arrays = starts, numbers, factors
        cdef Py_ssize_t size = len(numbers), n_features = len(weights.places)
        cdef Py_ssize_t width = weights.view.item_size, t, n, first = 0, kept = 0
        cdef int64_t* start = <int64_t*>memory_of(starts, cnp.NPY_INT64, 1)
        cdef int32_t* number = <int32_t*>memory_of(numbers, cnp.NPY_INT32, size)
        cdef char* factor = <char*>memory_of(factors, cnp.PyArray_TYPE(weights.values), size)
        cdef const int32_t* place = <int32_t*>memory_of(weights.places, cnp.NPY_INT32, 0)
        self.terms = Terms(start, number, factor)
        with nogil:
            start[0] = 0
            for t in range(self.n_words):
                if not first <= start[t + 1] <= size:
                    raise ValueError("the words' features do not follow one another")
                for n in range(first, start[t + 1]):
                    if not 0 <= number[n] < n_features:
                        raise ValueError("a feature's number is out of range")
                    if factor and kept < n:
                        memmove(factor + kept * width, factor + n * width, width)
                    number[kept] = place[number[n]]
                    kept += number[kept] != 0
                first, start[t + 1] = start[t + 1], kept

    cdef int open_terms(self, Py_ssize_t first, Py_ssize_t end, Terms* terms) except -1 nogil:
        if not 0 <= first <= end <= self.n_words:
            raise ValueError("there are no such words")
        terms[0] = Terms(self.terms.starts + first, self.terms.places, self.terms.factors)
        return 0

    def scores(self, Py_ssize_t first, Py_ssize_t end):
        """[words, K], for the words from `first` to `end`."""
        cdef Terms terms
        self.open_terms(first, end, &terms)
        cdef WeightsView view = self.weights.view
        cdef Py_ssize_t n_words = end - first, t, n, work_done = 0
        result = np.empty(n_words * view.n_tags + SPARE, self.weights.values.dtype)
        cdef char* out = <char*>cnp.PyArray_DATA(result)
        with nogil:
            for t from 0 <= t < n_words by RUN:
                n = prefetch_next_run(&view, terms, n_words - t)
                self.weights.score(terms, min(n_words - t, RUN), NULL, 0, out)
                terms.starts += RUN
                out += RUN * view.n_tags * view.item_size
                count_work(&work_done, n * view.n_tags)
        return result[:n_words * view.n_tags].reshape(n_words, view.n_tags)

    def add_gradient(self, Py_ssize_t first, cnp.ndarray of_scores not None, sums):
        """From the gradient [words, K] of the scores of the words from `first` on.

        `sums` is shaped like the weights' values, and comes from `spare_zeros`.
        """
        cdef WeightsView view = self.weights.view
        cdef Py_ssize_t n_words = len(of_scores), t, n, work_done = 0
        cdef Terms terms
        self.open_terms(first, first + n_words, &terms)
        cdef int kind = cnp.PyArray_TYPE(self.weights.values)
        cdef const char* rows = <char*>memory_of(of_scores, kind, n_words * view.n_tags)
        view.values = memory_of(sums, kind, len(self.weights.values))
        memory_of(sums.base, kind, len(sums) + 2 * SPARE)
        with nogil:
            for t from 0 <= t < n_words by RUN:
                n = prefetch_next_run(&view, terms, n_words - t)
                self.weights.add_gradient(terms, min(n_words - t, RUN), rows, view.values)
                terms.starts += RUN
                rows += RUN * view.n_tags * view.item_size
                count_work(&work_done, n * view.n_tags)


cdef inline Py_ssize_t prefetch_next_run(
    const WeightsView* view, Terms terms, Py_ssize_t n_words
) noexcept nogil:
    """Returns how many features it has."""
    cdef Py_ssize_t first = terms.starts[min(RUN, n_words)], n
    cdef Py_ssize_t end = terms.starts[min(2 * RUN, n_words)]
    for n in range(first, end):
        prefetch_weights(view, terms.places[n])
    return end - first
