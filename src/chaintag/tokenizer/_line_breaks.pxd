from chaintag._support.buffer cimport Buffer
from chaintag.tokenizer._known_words cimport KnownWords
from chaintag.tokenizer._text cimport Text


cdef int read_one_line(Text text, Buffer* found) except -1 nogil
cdef int read_lines(Text text, KnownWords words, Buffer* found, Buffer* memory) except -1 nogil
