from chaintag.tokenizer._known_words cimport KnownWords
from chaintag.tokenizer._text cimport Text


cdef Py_ssize_t word_start(Text text, Py_ssize_t end, Py_ssize_t stop) noexcept nogil
cdef Text word_before(Text text, Py_ssize_t stop, KnownWords words) noexcept nogil
cdef int use_of(Text text, Text word, Text following, KnownWords words) noexcept nogil
cdef bint is_starter(Text word, KnownWords words) noexcept nogil
cdef int kind_after(
    Text word, int use, bint has_tail, Text following, KnownWords words
) except -1 nogil
