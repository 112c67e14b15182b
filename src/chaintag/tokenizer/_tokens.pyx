"""Hands a tokenizer's result over to Python."""

from chaintag.data.segmentation import Segmentation

cimport numpy as cnp
from libc.stdlib cimport free
from libc.string cimport memcpy

cnp.import_array()


cdef object segmentation_of(Tokens* tokens):
    end_sentence(tokens, tokens.size)
    cdef cnp.npy_intp[2] shape = [tokens.size, 2]
    cdef cnp.npy_intp n_offsets = 1 + tokens.offsets.size // 8
    spans = cnp.PyArray_EMPTY(2, shape, cnp.NPY_INT64, 0)
    offsets = cnp.PyArray_EMPTY(1, &n_offsets, cnp.NPY_INT64, 0)
    cdef int64_t* offset = <int64_t*>cnp.PyArray_DATA(offsets)
    offset[0] = 0
    if tokens.size:
        memcpy(cnp.PyArray_DATA(spans), tokens.spans.data, tokens.spans.size)
        memcpy(offset + 1, tokens.offsets.data, tokens.offsets.size)
    return Segmentation(spans, offsets)


cdef void release_tokens(Tokens* tokens) noexcept nogil:
    free(tokens.spans.data)
    free(tokens.offsets.data)
