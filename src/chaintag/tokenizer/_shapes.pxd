from chaintag._support.buffer cimport Buffer
from chaintag.tokenizer._text cimport Text


cdef int find_shapes(Text text, Buffer* found, Buffer* memory) except -1
