from libc.stdint cimport uint8_t

from chaintag.tokenizer._text cimport Text
from chaintag.tokenizer._word_set cimport WordSet


cdef class RuleCutter:
    cdef WordSet abbreviations, suffixes, prefixes
    cdef bint joins_at_hyphen, joins_at_apostrophe, joins_at_ampersand

    cdef void cut(self, Text text, uint8_t* allowed) noexcept nogil
    cdef void mark_ends(self, Text text, uint8_t* marks) noexcept nogil
    cdef Py_ssize_t word_end(self, Text text, Py_ssize_t n) noexcept nogil
    cdef bint goes_on(
        self, Text text, Py_ssize_t first, Py_ssize_t middle, Py_ssize_t end
    ) noexcept nogil
    cdef Py_ssize_t mark_clitics(self, Text word, uint8_t* marks) noexcept nogil
