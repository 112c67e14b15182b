from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from chaintag.linear.weights cimport Terms, WeightsView


cdef class Dropout:
    cdef uint8_t share  # out of 256
    cdef float scale    # what makes up for it
    cdef uint64_t random
    cdef int64_t[::1] starts
    cdef int32_t[::1] places, rare
    cdef float[::1] factors
    cdef uint64_t[::1] dice

    cdef int thin_out(
        self, Terms* terms, Py_ssize_t n_words, const WeightsView* view
    ) except -1 nogil
