from libc.stdint cimport int32_t, uint64_t

from chaintag.features.lexicon cimport Lexicon, Words
from chaintag.features.lookup cimport Keys, Lookup
from chaintag.features.templates cimport Templates
from chaintag.features.word_types cimport WordTypes

cdef enum:
    AHEAD = 16  # how many tokens early to ask for their types

cdef struct Types:
    uint64_t* attributes  # [type, kept]
    float* rows           # [type, row_size]

cdef struct Tokens:
    const int32_t* numbers
    Py_ssize_t size
    Py_ssize_t n_common
    Types[2] types  # the common ones, then the batch's others


cdef class TypeCache:
    cdef Lexicon lexicon
    cdef WordTypes word_types
    cdef Lookup lookup
    cdef Templates own
    cdef Py_ssize_t n_tags, n_rows, row_size
    cdef const int32_t[::1] kept
    cdef Types common
    cdef object memory
    cdef unsigned char[::1] is_ready  # for each common type

    cdef prepare(
        self, Lexicon lexicon, WordTypes word_types, Lookup lookup,
        list own, Py_ssize_t n_rows, list kept,
    )
    cdef void score_types(self, Keys asked, Py_ssize_t n_types, float* rows) noexcept nogil
    cdef object new_types(self, spellings, Types* types)
    cdef make_ready(self, const Tokens* tokens)
    cdef object open_tokens(self, Words words, Tokens* tokens)
    cdef object new_emissions(self, Py_ssize_t n_words)


cdef inline const float* rows_of(
    const Tokens* tokens, Py_ssize_t t, Py_ssize_t row_size
) noexcept nogil:
    cdef bint is_new = tokens.numbers[t] >= tokens.n_common
    return tokens.types[is_new].rows + (tokens.numbers[t] - is_new * tokens.n_common) * row_size


cdef inline const uint64_t* attributes_of(
    const Tokens* tokens, Py_ssize_t t, Py_ssize_t n_kept
) noexcept nogil:
    cdef bint is_new = tokens.numbers[t] >= tokens.n_common
    return tokens.types[is_new].attributes + (tokens.numbers[t] - is_new * tokens.n_common) * n_kept
