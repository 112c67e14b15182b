from libc.stdint cimport uint8_t, uint64_t

from chaintag._support.buffer cimport Buffer
from chaintag.chain.kernels cimport Kernels
from chaintag.features.lookup cimport Lookup
from chaintag.features.templates cimport Templates
from chaintag.tokenizer._text cimport Text

cdef enum:
    N_TAGS = 3  # tag k is the boundary with the bit 1 << k
    N_ROWS = 2  # what an item adds to its own scores, and to those of the item before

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
        self, const uint64_t* attributes, float* rows, Buffer* memory
    ) except -1 nogil
    cdef int choose(
        self, const uint64_t* columns, const float* rows, Py_ssize_t length, uint8_t* bits,
        Buffer* memory,
    ) except -1 nogil
    cdef int label(self, Text text, uint8_t* bits, Room* work) except -1 nogil
