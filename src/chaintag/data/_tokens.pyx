"""Builds a text's tokens, which takes longer in Python than tagging them does."""

cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from libc.stdint cimport int64_t

from chaintag._support.runtime cimport memory_of

cnp.import_array()

cdef extern from "Python.h":
    int PyObject_GenericSetDict(object item, object attributes, void* context) except -1
    void PyObject_GC_UnTrack(PyObject* item)
    int PyGC_Disable()
    int PyGC_Enable()
    const unsigned long PY_VERSION_HEX


def built(*arguments):
    """As `sentences_of`. Before Python 3.12, every 700th token would set off a collection."""
    was_collecting = PY_VERSION_HEX < 0x030C0000 and PyGC_Disable()
    try:
        return sentences_of(*arguments)
    finally:
        if was_collecting:
            PyGC_Enable()


def sentences_of(
    type kind not None, str text not None, segmentation, Py_ssize_t first_span, Py_ssize_t shift,
    list words not None, list rows not None, confidences, Py_ssize_t first_row,
):
    """Sentences of tuples of that `kind`, one for each of the `words`.

    Their spans, each less the shift, start at `first_span`. Their confidences and their rows, each
    a tag and a dict of attributes, start at `first_row`.
    """
    cdef Py_ssize_t size = sum(map(len, words)), n = 0, start, end
    cdef list result = [], tokens, own_words
    cdef str word
    if not issubclass(kind, tuple) or not (0 <= first_span and 0 <= first_row <= len(rows) - size):
        raise ValueError("each word needs a span and a row")
    spans, forms = segmentation.spans, segmentation.forms
    cdef const int64_t* span = <int64_t*>memory_of(spans, cnp.NPY_INT64, 2 * (first_span + size))
    cdef const float* confidence = <float*>memory_of(confidences, cnp.NPY_FLOAT32, len(rows))
    for own_words in words:
        tokens = []
        for word in own_words[:size - n]:
            start, end = span[2 * (first_span + n)] - shift, span[2 * (first_span + n) + 1] - shift
            if len(word) != end - start or " " in word:
                if forms is None or forms[first_span + n] is None:
                    word = text[start:end]
            tag, attributes = <tuple?>rows[first_row + n]
            arguments = ((word, start, end, tag, <double>confidence[first_row + n]),)
            token = (<PyTypeObject*>tuple).tp_new(kind, <PyObject*>arguments, NULL)
            PyObject_GenericSetDict(token, attributes, NULL)
            PyObject_GC_UnTrack(<PyObject*>token)  # it holds only strings and numbers
            tokens.append(token)
            n += 1
        result.append(tokens)
    return result
