from libc.stdint cimport uint8_t, uint64_t

from chaintag._support.buffer cimport Buffer
from chaintag._support.store cimport Store
from chaintag.tokenizer._chooser cimport N_ROWS, N_TAGS
from chaintag.tokenizer._text cimport Paragraph, Text
from chaintag.tokenizer.letters cimport N_OF_PRETOKEN

cdef struct Entry:  # what is known of a pre-token wherever it stands
    uint64_t[N_OF_PRETOKEN] attributes
    float[N_ROWS * N_TAGS] rows  # of the gap model
    uint8_t[8] boundaries  # one for each of its offsets, running on past the struct

cdef struct Pretoken:
    Py_ssize_t start, end
    uint64_t key  # 0 if it is too long to keep
    Entry* entry

cdef struct Pretokens:
    Buffer items        # of Pretoken
    Buffer paragraphs   # of Paragraph
    Buffer new          # of Pretoken*: the first of each that the cache lacks
    Buffer new_entries


cdef int find_pretokens(Text text, Pretokens* found) except -1 nogil
cdef look_up(Pretokens* found, Store cache)
cdef keep(const Pretokens* found, Store cache)
cdef void release(Pretokens* found) noexcept nogil
