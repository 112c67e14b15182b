"""Finds the spans in a tagging, which in NumPy takes longer than tagging a sentence does."""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t

from chaintag._support.runtime cimport memory_of

cnp.import_array()


def find_spans(tags, offsets, labels, leaves_open, carries_on):
    """[3, spans]: the first word, last word and label of each.

    The other arrays are by tag, and end with an entry for tag -1.
    """
    tags = cnp.PyArray_FROM_OTF(tags, cnp.NPY_INT64, cnp.NPY_ARRAY_CARRAY_RO)
    offsets = cnp.PyArray_FROM_OTF(offsets, cnp.NPY_INT64, cnp.NPY_ARRAY_CARRAY_RO)
    cdef Py_ssize_t size = len(tags), n_kinds = len(labels), n_offsets = len(offsets)
    cdef const int64_t* tag = <int64_t*>memory_of(tags, cnp.NPY_INT64, size)
    cdef const int64_t* bounds = <int64_t*>memory_of(offsets, cnp.NPY_INT64, n_offsets)
    cdef const int32_t* label = <int32_t*>memory_of(labels, cnp.NPY_INT32, 1)
    cdef const uint8_t* is_open = <uint8_t*>memory_of(leaves_open, cnp.NPY_BOOL, n_kinds)
    cdef const uint8_t* goes_on = <uint8_t*>memory_of(carries_on, cnp.NPY_BOOL, n_kinds)
    cdef Py_ssize_t b, t, n, own, before
    cdef cnp.npy_intp[2] shape = [3, 0]
    cdef int64_t* out = NULL
    for t in range(size):
        if not -1 <= tag[t] < n_kinds - 1:
            raise ValueError("a tag number is not in the tag set")
    while True:  # once to count them, and once to write them
        b, n = 0, -1
        for t in range(size):
            own = tag[t] if tag[t] >= 0 else n_kinds - 1
            if label[own] < 0:
                continue
            while b < n_offsets and bounds[b] < t:
                b += 1
            before = tag[t - 1] if t and tag[t - 1] >= 0 else n_kinds - 1
            if (b < n_offsets and bounds[b] == t) or not (
                t and is_open[before] and goes_on[own] and label[before] == label[own]
            ):
                n += 1
                if out:
                    out[n], out[2 * shape[1] + n] = t, label[own]
            if out:
                out[shape[1] + n] = t
        if out:
            return result
        shape[1] = n + 1
        result = cnp.PyArray_EMPTY(2, shape, cnp.NPY_INT64, 0)
        if n < 0:
            return result
        out = <int64_t*>cnp.PyArray_DATA(result)
