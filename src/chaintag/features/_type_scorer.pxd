from libc.stdint cimport int32_t, uint64_t

from chaintag.features.lookup cimport Lookup
from chaintag.features.templates cimport Templates
from chaintag.features.type_cache cimport Tokens, TypeCache, entry_at
from chaintag.features.word_types cimport WordTypes


cdef class TypeScorer(TypeCache):
    cdef WordTypes word_types
    cdef Lookup lookup
    cdef Templates own
    cdef Py_ssize_t n_tags, n_rows, row_size
    cdef const int32_t[::1] kept

    cdef prepare(self, WordTypes word_types, Lookup lookup, list own, Py_ssize_t n_rows, list kept)
    cdef void score_types(self, uint64_t* keys, Py_ssize_t n_types, float* rows) noexcept nogil
    cdef int fill_entries(
        self, list words, Py_ssize_t n_types, uint64_t* work, char* entries
    ) except -1 nogil
    cdef object new_emissions(self, Py_ssize_t n_words)


cdef inline const uint64_t* attributes_of(const Tokens* tokens, Py_ssize_t t) noexcept nogil:
    return <const uint64_t*>entry_at(tokens, t)


cdef inline const float* rows_of(
    const Tokens* tokens, Py_ssize_t t, Py_ssize_t n_kept
) noexcept nogil:
    return <const float*>(attributes_of(tokens, t) + n_kept)
