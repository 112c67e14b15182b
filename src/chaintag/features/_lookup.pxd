from libc.stdint cimport int32_t, uint64_t

from chaintag.chain._base cimport Kernels
from chaintag.features._table cimport Table

cdef struct Entry:
    int32_t tag
    float weight

cdef enum:
    MOST_ROWS = 128  # keys and ready-made rows in one sum


cdef class Lookup:
    cdef Table table
    cdef Kernels kernels
    cdef readonly Py_ssize_t n_tags
    cdef float* dense
    cdef Entry* entries
    cdef tuple memory

    cdef void sum(
        self, const uint64_t* keys, Py_ssize_t n_keys, const float** rows, Py_ssize_t n_rows,
        float* out,
    ) noexcept nogil
    cdef float interpolate(
        self, const uint64_t* keys, const float* strengths, Py_ssize_t n_keys, const float* base,
        float* out,
    ) noexcept nogil
