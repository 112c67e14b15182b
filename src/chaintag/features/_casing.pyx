"""What a capital letter is worth in a sentence. Model files depend on this; never change it."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from chaintag._support.runtime cimport memory_of
from chaintag.features.spelling cimport CAPITALISED, CAPITALS, SMALL

cnp.import_array()

cdef enum:
    NO_CAPITALS = 1
    ALL_CAPITALS = 2
    MOST_WORDS_CAPITALISED = 3
    ORDINARY = 4


def casing(batch, cnp.ndarray cases not None):
    offsets = batch.offsets
    cdef cnp.npy_intp n_words = len(cases)
    cdef const uint64_t* of_word = <uint64_t*>memory_of(cases, cnp.NPY_UINT64, n_words)
    cdef const int64_t* bounds = <int64_t*>memory_of(offsets, cnp.NPY_INT64, 1)
    result = cnp.PyArray_EMPTY(1, &n_words, cnp.NPY_UINT64, 0)
    cdef uint64_t* out = <uint64_t*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t b, t, small, capitalised, capitals
    cdef uint64_t value
    for b in range(len(offsets) - 1):
        if not 0 <= bounds[b] <= bounds[b + 1] <= n_words:
            raise ValueError("a sentence changed while it was being tagged")
        small = capitalised = capitals = 0
        for t in range(bounds[b], bounds[b + 1]):
            small += of_word[t] == SMALL
            capitalised += of_word[t] == CAPITALISED
            capitals += of_word[t] == CAPITALS
        value = (
            NO_CAPITALS if capitalised + capitals == 0
            else ALL_CAPITALS if capitals > small + capitalised
            else MOST_WORDS_CAPITALISED if capitalised + capitals > small
            else ORDINARY
        )
        for t in range(bounds[b], bounds[b + 1]):
            out[t] = value
    return result
