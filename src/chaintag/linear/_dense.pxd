from libc.stdint cimport uint8_t, uint64_t

from chaintag.chain.vectors cimport Vectors
from chaintag.linear._shortlist cimport Shortlist


cdef class DenseDescent:
    cdef const float[:, ::1] features
    cdef float[:, ::1] weights, squares
    cdef float[:, ::1] inputs, gradient
    cdef float[::1] scores
    cdef uint8_t[::1] has_moved
    cdef const size_t[::1] rows
    cdef Py_ssize_t n_tags, width
    cdef float rate, first_squares
    cdef uint8_t dropout  # out of 256
    cdef uint64_t random
    cdef Vectors vectors

    cdef void add_scores(
        self, Py_ssize_t first, Py_ssize_t length, float share, float* emissions
    ) noexcept nogil
    cdef void update(
        self, const float* of_listed, Py_ssize_t length, Shortlist shortlist, float negligible
    ) noexcept nogil
