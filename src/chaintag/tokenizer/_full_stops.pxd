from chaintag._support.buffer cimport Buffer
from chaintag.tokenizer._known_words cimport KnownWords
from chaintag.tokenizer._text cimport Text


cdef Py_ssize_t read_stop(
    Text text, Py_ssize_t start, KnownWords words, Buffer* found
) except -1 nogil
