from libc.stdint cimport int32_t, uint32_t, uint64_t

from chaintag._support.hash_table cimport HashTable, as_key, extend, find
from chaintag.tokenizer._text cimport Text

cdef extern from "Python.h" nogil:
    uint32_t Py_UNICODE_TOLOWER(uint32_t character)

cdef enum:
    IN_LOWER_CASE = 2


cdef class WordSet:
    cdef HashTable table
    cdef object memory
    cdef bint is_plain
    cdef Py_ssize_t longest


cdef inline uint64_t hashed(uint64_t run, Text word, bint is_plain) noexcept nogil:
    cdef Py_ssize_t n
    cdef uint32_t c
    for n in range(word.size):
        c = word.codes[n]
        if is_plain and c < 128:
            c += 32 * (c - 65u < 26)
        elif is_plain:  # a sigma has two small forms
            c = 39 if c == 0x2019 else 0x3C3 if c == 0x3C2 else Py_UNICODE_TOLOWER(c)
        run = extend(run, c)
    return run


cdef inline int32_t value_of_joined(WordSet words, Text first, Text second) noexcept nogil:
    if first.size + second.size > words.longest:
        return 0
    cdef uint64_t run = hashed(hashed(1, first, words.is_plain), second, words.is_plain)
    return find(&words.table, as_key(run)).value


cdef inline int32_t value_of(WordSet words, Text word) noexcept nogil:
    """0 for a word that is not among them."""
    return value_of_joined(words, word, Text(NULL, 0))
