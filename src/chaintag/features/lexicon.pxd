from chaintag._support.hash_table cimport HashTable


cdef class Words:
    cdef readonly object numbers, offsets, new_spellings


cdef class Lexicon:
    cdef HashTable table
    cdef object memory
    cdef readonly list words
    cdef readonly Py_ssize_t n_common

    cdef Words words_of(self, batch)
    cdef tuple encode(self, list sentences, Py_ssize_t n_known)
