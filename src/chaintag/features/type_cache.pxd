from libc.stdint cimport int32_t

from chaintag._support.store cimport Cache
from chaintag.data.column cimport Column

cdef enum:
    AHEAD = 16  # how many tokens early to ask for their types

cdef struct Tokens:
    const int32_t* numbers
    Py_ssize_t size
    const char** entries  # for each type


cdef class TypeCache:
    cdef Py_ssize_t entry_size  # in bytes
    cdef Cache cache

    cdef object new_entries(self, list words, char** entries)
    cdef object open_tokens(self, Column words, Tokens* tokens)


cdef inline const char* entry_at(const Tokens* tokens, Py_ssize_t t) noexcept nogil:
    return tokens.entries[tokens.numbers[t]]
