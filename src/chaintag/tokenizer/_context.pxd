from libc.stdint cimport uint32_t

from chaintag._support.buffer cimport Buffer
from chaintag.tokenizer._known_words cimport KnownWords
from chaintag.tokenizer._text cimport Text


cdef int read_context(
    Text text, uint32_t classes, KnownWords words, Buffer* found, Buffer* memory
) except -1 nogil
