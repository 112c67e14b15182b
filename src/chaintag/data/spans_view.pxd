# A `Segmentation`'s arrays, checked for a compiled loop. They live as long as it does.

cimport numpy as cnp
from libc.stdint cimport int64_t

from chaintag._support.runtime cimport memory_of

cdef struct Span:
    int64_t start, end

cdef struct SpansView:
    const Span* spans
    const int64_t* offsets
    Py_ssize_t n_tokens, n_sentences


cdef inline SpansView view_of(segmentation, Py_ssize_t text_size) except *:
    cdef SpansView view
    cdef Py_ssize_t n
    spans, offsets = segmentation.spans, segmentation.offsets
    view.n_tokens, view.n_sentences = len(spans), len(offsets) - 1
    view.spans = <Span*>memory_of(<cnp.ndarray?>spans, cnp.NPY_INT64, 2 * view.n_tokens)
    view.offsets = <int64_t*>memory_of(<cnp.ndarray?>offsets, cnp.NPY_INT64, 1)
    cdef bint fits = view.offsets[0] == 0 and view.offsets[view.n_sentences] == view.n_tokens
    for n in range(view.n_sentences):
        fits &= view.offsets[n] <= view.offsets[n + 1]
    for n in range(view.n_tokens):
        fits &= (0 <= view.spans[n].start) & (view.spans[n].start <= view.spans[n].end)
        fits &= view.spans[n].end <= text_size
    if not fits:
        raise ValueError("a token lies outside its text or its sentence")
    return view
