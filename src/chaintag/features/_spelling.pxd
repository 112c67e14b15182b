from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from chaintag.features._table cimport Table

# The columns of a word's attributes, in the order of ATTRIBUTES. 0 means that it has none.
cdef enum:
    PLAIN, SHAPE, CASE, PLAIN_CLASS  # first, as templates that span words use only these
    FORM, MARKS, LENGTH, CODA
    PREFIX1, PREFIX2, PREFIX3, PREFIX4
    SUFFIX1, SUFFIX2, SUFFIX3, SUFFIX4, SUFFIX5, SUFFIX6
    SECOND_LAST
    CLASS, STEM_CLASS, ENDING
    FIRST_PART, LAST_PART, FIRST_CLASS, LAST_CLASS
    N_ATTRIBUTES

cdef enum:
    NO_CASE = 1
    SMALL = 2
    CAPITALISED = 3
    CAPITALS = 4


cdef class Speller:
    cdef Table classes
    cdef object memory

    cdef inline uint64_t class_of(self, uint64_t key) noexcept nogil
    cdef void describe(self, PyObject* word, uint64_t* attributes) noexcept nogil
