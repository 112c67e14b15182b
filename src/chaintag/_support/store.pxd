from libc.stdint cimport uint64_t

from chaintag._support.hash_table cimport HashTable, find


cdef class Store:
    cdef HashTable table
    cdef char* entries
    cdef object table_memory, memory
    cdef Py_ssize_t n_entries, n_refused, n_bytes, most_bytes
    cdef bint is_spent

    cdef keep(self, uint64_t key, const void* entry, Py_ssize_t n_bytes)


cdef class Cache:
    cdef Store current
    cdef Py_ssize_t most_bytes

    cdef Store store(self)


cdef inline char* entry_of(Store store, uint64_t key) noexcept:
    """NULL if it has none."""
    cdef Py_ssize_t place = find(&store.table, key).value
    return store.entries + place if place else NULL
