from libc.stdint cimport uint8_t, uint64_t

from chaintag._support.buffer cimport Buffer
from chaintag.chain.kernels cimport Kernels
from chaintag.features.lookup cimport Lookup
from chaintag.features.templates cimport Templates
from chaintag.tokenizer._text cimport Text


cdef struct Room:  # to work in
    Buffer letters, columns, scores


cdef class Chooser:
    cdef Templates templates
    cdef Lookup lookup
    cdef Kernels kernels
    cdef Py_ssize_t n_attributes
    cdef bint words_hold_spaces

    cdef int choose(
        self, const uint64_t* columns, Py_ssize_t length, uint8_t* bits, Buffer* memory
    ) except -1 nogil
    cdef int label(self, Text text, uint8_t* bits, Room* work) except -1 nogil
