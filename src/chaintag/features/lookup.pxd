from libc.stdint cimport uint64_t

from chaintag._support.hash_table cimport HashTable
from chaintag.linear.weights cimport Weights

# Each item has rows of scores. Its row r is the sum for the templates from firsts[r] to
# firsts[r + 1].
cdef struct Keys:
    uint64_t* keys  # [template, item], with room after them to work in
    Py_ssize_t n_items
    Py_ssize_t n_rows
    const Py_ssize_t* firsts


cdef class Lookup:
    cdef HashTable table
    cdef uint64_t[::1] sieve
    cdef Weights weights
    cdef readonly Py_ssize_t n_tags
    cdef object memory

    cdef void add_up(
        self, Keys asked, const void** ready, Py_ssize_t n_ready, float* out
    ) noexcept nogil


cdef inline Py_ssize_t keys_size(
    Py_ssize_t n_templates, Py_ssize_t n_items, Py_ssize_t n_rows
) noexcept nogil:
    """With their room, in words of eight bytes."""
    return (3 * n_templates + n_rows) * n_items + 2
