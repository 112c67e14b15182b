from libc.stdint cimport int32_t, int64_t, uint64_t

from chaintag._support.hash_table cimport HashTable
from chaintag.linear.weights cimport Weights

cdef struct Keys:  # row s of some scores is the sum for keys[starts[s]:starts[s + 1]]
    uint64_t* keys
    int64_t* starts
    int32_t* places  # room for one for each key


cdef class Lookup:
    cdef HashTable table
    cdef uint64_t[::1] sieve
    cdef Weights weights
    cdef readonly Py_ssize_t n_tags
    cdef object memory

    cdef void add_up(
        self, Keys asked, Py_ssize_t n_sums, const void** ready, Py_ssize_t n_ready, float* out
    ) noexcept nogil


cdef inline Py_ssize_t keys_size(Py_ssize_t n_keys, Py_ssize_t n_sums) noexcept nogil:
    """In words of eight bytes."""
    return 2 * n_keys + n_sums + 1


cdef inline Keys keys_at(uint64_t* memory, Py_ssize_t n_keys) noexcept nogil:
    return Keys(memory, <int64_t*>(memory + 2 * n_keys), <int32_t*>(memory + n_keys))
