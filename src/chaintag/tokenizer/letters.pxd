from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from chaintag._support.buffer cimport Buffer
from chaintag.tokenizer._text cimport Text

cdef enum:
    N_OF_PRETOKEN = 7  # attributes

cdef struct Letters:  # white space is left out, and a letter with its accents is one
    Py_ssize_t size
    int64_t* ends
    uint32_t* codes
    uint8_t* gaps  # whether white space, or the end, follows


cdef int find_letters(Text text, Letters* letters, Buffer* memory) except -1 nogil
cdef int describe_pretoken(Text text, uint64_t* attributes, Buffer* memory) except -1 nogil
