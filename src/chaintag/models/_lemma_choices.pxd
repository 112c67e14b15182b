from libc.stdint cimport int32_t, uint64_t

from chaintag._support.hash_table cimport HashTable
from chaintag._support.store cimport Cache
from chaintag.data.column cimport Column
from chaintag.data.rewrites cimport Rewrites
from chaintag.features.spelling cimport N_ATTRIBUTES

cdef struct Choice:
    int32_t edit
    float gain

cdef struct Word:  # a type
    uint64_t key
    uint64_t[N_ATTRIBUTES] attributes
    Py_ssize_t n_choices
    Choice[1] choices  # running on past the struct


cdef class Choices:
    cdef Rewrites rewrites
    cdef Py_ssize_t n_edits
    cdef HashTable known
    cdef object known_memory
    cdef Cache cache

    cdef object of(self, Column words, const Word** entries)
    cdef bytes new_entry(self, str word, uint64_t key)
