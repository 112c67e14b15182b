"""Sums and hashes in the processor's widest vectors, for the code that makes emissions."""

import numpy as np


def spare_zeros(Py_ssize_t size, dtype):
    """A flat array that starts a cache line, with SPARE more zeros after its end."""
    memory = np.zeros(size + 2 * SPARE, dtype)
    first = -memory.ctypes.data % 64 // memory.itemsize
    return memory[first:first + size]


cdef class Vectors:
    """Each build overrides every method. They work in whole vectors, so rows need SPARE."""

    cdef void sum_rows(
        self, const void** rows, const void* factors, Py_ssize_t n_rows, Py_ssize_t n_columns,
        void* out,
    ) noexcept nogil:
        """out = sum_n factors[n] * rows[n], where NULL factors are all 1. `out` may be a row.

        What follows `out` is overwritten, so fill an array's rows in order.
        """

    cdef void add_to_rows(
        self, void** rows, const void* factors, Py_ssize_t n_rows, Py_ssize_t n_columns,
        const void* addend,
    ) noexcept nogil:
        """rows[n] += factors[n] * addend. What follows each row is rewritten, but unchanged."""

    cdef void hash_columns(
        self, uint64_t seed, const uint64_t** columns, Py_ssize_t n_columns, Py_ssize_t size,
        uint64_t* keys,
    ) noexcept nogil:
        """keys[t] is a hash of the seed and each columns[n][t], or 0 if any of those is 0."""

    cdef void select(
        self, const int32_t* room, int32_t least, const uint64_t* values, uint64_t other,
        Py_ssize_t size, uint64_t* out,
    ) noexcept nogil:
        """out[t] = values[t] if room[t] >= least else other"""
