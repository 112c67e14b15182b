from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint32_t, uint64_t

from chaintag._support.hash_table cimport HashTable

cdef enum:
    N_SPELLINGS = 3  # as written, in lower case, and with a capital
    MOST_PIECES = 6  # of each
    N_FEATURES = 10
    N_ROWS = N_SPELLINGS * MOST_PIECES + N_FEATURES


cdef class Vocabulary:
    cdef HashTable table
    cdef object memory
    cdef readonly Py_ssize_t size

    cdef void describe(self, PyObject* word, int32_t* pieces, uint64_t* keys) noexcept nogil
    cdef int cut(self, const uint32_t* letters, int length, int32_t* pieces) noexcept nogil
    cdef void find_rows(self, PyObject* word, int32_t* rows) noexcept nogil
