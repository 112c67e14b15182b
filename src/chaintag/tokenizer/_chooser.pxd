from libc.stdint cimport int64_t, uint8_t, uint64_t

from chaintag._support.buffer cimport Buffer
from chaintag.chain.kernels cimport Kernels
from chaintag.features.lookup cimport Lookup
from chaintag.features.templates cimport Templates
from chaintag.tokenizer._text cimport Text

cdef enum:
    N_TAGS = 3  # tag k is the boundary with the bit 1 << k
    N_ROWS = 2  # what an item adds to its own scores, and to those of the item before

cdef struct Items:  # letters or pre-tokens, in sequences that are not empty
    const uint64_t* columns  # attribute a of item t is at a * stride + t
    Py_ssize_t stride
    const float* rows        # of each, or NULL
    const int64_t* offsets
    Py_ssize_t n_sequences

cdef struct Room:  # to work in
    Buffer letters, columns, scores


cdef class Chooser:
    cdef Templates own, others
    cdef Py_ssize_t[N_ROWS + 1] firsts  # of each row's templates
    cdef Lookup lookup
    cdef Kernels kernels
    cdef Py_ssize_t n_attributes
    cdef bint words_hold_spaces

    cdef int find_rows(
        self, const uint64_t* columns, Py_ssize_t n_items, float* rows, Buffer* memory
    ) except -1 nogil
    cdef int choose(self, Items items, uint8_t* bits, Buffer* memory) except -1 nogil
    cdef int label(
        self, const Text* texts, uint8_t** bits, Py_ssize_t n_texts, Room* work
    ) except -1 nogil
