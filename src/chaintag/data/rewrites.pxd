from libc.stdint cimport int32_t, uint64_t

from chaintag._support.hash_table cimport as_key, extend

cdef struct Fit:  # an edit that fits a word
    uint64_t lemma  # the key of what it makes
    int32_t number


cdef class Rewrites:
    cdef dict by_number
    cdef tuple smallest_first
    cdef object listed, listed_number
    cdef readonly Py_ssize_t size

    cdef Py_ssize_t fit(self, str word, Fit* found) except -1


cdef inline uint64_t hashed(uint64_t run, str text, Py_ssize_t start, Py_ssize_t end) noexcept:
    cdef Py_ssize_t n
    for n in range(start, end):
        run = extend(run, <Py_UCS4>text[n])
    return run


cdef inline uint64_t key_of(str text) noexcept:
    return as_key(hashed(1, text, 0, len(text)))
