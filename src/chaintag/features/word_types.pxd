from libc.stdint cimport uint64_t

from chaintag._support.hash_table cimport HashTable
from chaintag.features cimport spelling

cdef enum:  # the attributes after those of spelling, in the order of ATTRIBUTES
    CLASS = spelling.N_ATTRIBUTES
    PLAIN_CLASS, STEM_CLASS, ENDING, FIRST_CLASS, LAST_CLASS
    GROUP1, GROUP2, PLAIN_GROUP1, PLAIN_GROUP2, VECTOR1, VECTOR2
    N_ATTRIBUTES


cdef class ClusterTable:
    cdef HashTable table
    cdef object memory
    cdef readonly object keys, values


cdef class WordTypes:
    cdef HashTable classes
    cdef ClusterTable clusters
    cdef object memory

    cdef inline uint64_t class_of(self, uint64_t key) noexcept nogil
    cdef void describe(
        self, const uint64_t* spellings, Py_ssize_t n_types, uint64_t* columns, Py_ssize_t stride
    ) noexcept nogil
