from libc.stdint cimport int32_t, uint64_t

from chaintag.chain._base cimport Kernels
from chaintag.features._table cimport Table

cdef struct Entry:
    int32_t tag
    float weight

cdef struct Sum:  # one row of scores to add up
    const uint64_t* keys
    const float** rows  # ready-made rows to add, with room after them for one more for each key
    float* out          # later sums must follow in memory, since each may spill 15 values
    Py_ssize_t n_keys
    Py_ssize_t n_rows

cdef enum:
    MOST_KEYS = 1024  # in one call of `add_up`


cdef class Lookup:
    cdef Table table
    cdef uint64_t* sieve
    cdef Kernels kernels
    cdef readonly Py_ssize_t n_tags
    cdef float* dense
    cdef float* dense_totals
    cdef Entry* entries
    cdef tuple memory

    cdef void add_up(self, Sum* sums, Py_ssize_t n_sums) noexcept nogil
    cdef float interpolate(
        self, const uint64_t* keys, const float* strengths, Py_ssize_t n_keys, const float* base,
        float* out,
    ) noexcept nogil
