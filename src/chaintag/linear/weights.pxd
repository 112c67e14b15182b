from cython cimport floating
from libc.stdint cimport int32_t, int64_t, uint16_t

from chaintag._support.runtime cimport prefetch
from chaintag.chain.vectors cimport Vectors

cdef enum:
    LAST_ENTRY = 0x8000  # marks the tag of a sparse feature's last entry
    TAG_BITS = LAST_ENTRY - 1
    PIECE = 128          # features of one word that are taken together
    MOST_READY = 16      # rows that `score` can be given for each word

cdef struct WeightsView:
    void* values           # the dense rows, then the sparse entries
    const uint16_t* tags   # of the sparse entries
    Py_ssize_t n_tags
    Py_ssize_t row_size    # from one dense row to the next
    Py_ssize_t dense_size  # the place of the first sparse entry
    Py_ssize_t item_size

cdef struct Terms:  # word t's scores are a sum over the features from starts[t] to starts[t + 1]
    const int64_t* starts
    const int32_t* places
    const void* factors  # in the weights' width; NULL if all are 1


cdef class Weights:
    cdef WeightsView view
    cdef Vectors vectors
    cdef readonly object values, places, dense_features
    cdef object entry_tags

    cdef void score(
        self, Terms terms, Py_ssize_t n_words, const void** ready, Py_ssize_t n_ready, void* out
    ) noexcept nogil
    cdef void add_gradient(
        self, Terms terms, Py_ssize_t n_words, const void* of_scores, void* sums
    ) noexcept nogil


cdef inline Py_ssize_t part(
    const WeightsView* view, floating* values, const int32_t* places, const floating* factors,
    Py_ssize_t size, floating** rows, floating* row_factors, int32_t* sparse,
) noexcept nogil:
    """Sorts at most PIECE features into dense and sparse, without a branch that depends on them.

    Lists the dense ones' rows in `values` with their factors, and the indices of the sparse ones.
    Returns how many are dense.
    """
    cdef Py_ssize_t n, n_dense = 0, dense_size = view.dense_size
    for n in range(size):
        rows[n_dense], sparse[n - n_dense] = values + places[n], n
        if factors:
            row_factors[n_dense] = factors[n]
        n_dense += places[n] < dense_size
    return n_dense


cdef inline uint16_t tag_at(const WeightsView* view, Py_ssize_t place) noexcept nogil:
    """A sparse entry's tag, with LAST_ENTRY."""
    return view.tags[place - view.dense_size]


cdef inline void prefetch_weights(const WeightsView* view, Py_ssize_t place) noexcept nogil:
    """The start of a dense row, or a sparse feature's entries with their tags."""
    cdef size_t first = <size_t>view.values + place * view.item_size
    cdef size_t tags = <size_t>view.tags + 2 * (place - view.dense_size)
    cdef size_t dense = -<size_t>(place < view.dense_size)
    prefetch(<void*>first)
    prefetch(<void*>(dense & (first + 64) | ~dense & tags))
    prefetch(<void*>(first + (dense & 124)))
