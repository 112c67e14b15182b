from libc.stdint cimport int32_t, uint64_t

from chaintag._support.store cimport Cache
from chaintag.data.column cimport Column
from chaintag.features.lookup cimport Lookup
from chaintag.features.templates cimport Templates
from chaintag.features.word_types cimport WordTypes

cdef enum:
    AHEAD = 16  # how many tokens early to ask for their types

cdef struct Tokens:
    const int32_t* numbers
    Py_ssize_t size
    const char** entries  # for each type: its attributes, and then its rows
    Py_ssize_t n_kept     # attributes


cdef class TypeCache:
    cdef WordTypes word_types
    cdef Lookup lookup
    cdef Templates own
    cdef Py_ssize_t n_tags, n_rows, row_size, entry_size
    cdef const int32_t[::1] kept
    cdef Cache cache

    cdef prepare(self, WordTypes word_types, Lookup lookup, list own, Py_ssize_t n_rows, list kept)
    cdef void score_types(self, uint64_t* keys, Py_ssize_t n_types, float* rows) noexcept nogil
    cdef object new_entries(self, list words, char** entries)
    cdef int fill_entries(
        self, list words, Py_ssize_t n_types, uint64_t* work, char* entries
    ) except -1 nogil
    cdef object open_tokens(self, Column words, Tokens* tokens)
    cdef object new_emissions(self, Py_ssize_t n_words)


cdef inline const uint64_t* attributes_of(const Tokens* tokens, Py_ssize_t t) noexcept nogil:
    return <const uint64_t*>tokens.entries[tokens.numbers[t]]


cdef inline const float* rows_of(const Tokens* tokens, Py_ssize_t t) noexcept nogil:
    return <const float*>(attributes_of(tokens, t) + tokens.n_kept)
