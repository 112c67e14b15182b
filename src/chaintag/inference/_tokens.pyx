"""Builds a batch's tokens, which takes longer in Python than tagging them does."""

from cpython.object cimport PyObject, PyTypeObject
from libc.stdint cimport int64_t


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
    type kind not None, str text not None, const int64_t[:, ::1] spans not None,
    set unspelt not None, Py_ssize_t first, list shifts not None, list words not None,
    list keys not None, dict shared not None, const float[::1] confidences not None,
):
    """Sentences of tuples of that `kind`, from `spans[first]` on, each less its shift.

    Each word has a key and a confidence. `shared` has each key's tag and dict of attributes.
    """
    cdef list result = [], tokens, own_words
    cdef Py_ssize_t n = 0, shift, start, end
    cdef tuple parts
    cdef str word
    if not issubclass(kind, tuple) or not 0 <= first <= spans.shape[0] - len(keys):
        raise ValueError("each word needs a span")
    for own_words, shift in zip(words, shifts, strict=True):
        if n + len(own_words) > min(len(keys), confidences.shape[0]):
            raise ValueError("each word needs a key and a confidence")
        tokens = []
        for word in own_words:
            start, end, parts = spans[first + n, 0], spans[first + n, 1], shared[keys[n]]
            if (len(word) != end - start or " " in word) and first + n not in unspelt:
                word = text[start:end]
            tag, attributes = parts
            arguments = ((word, start - shift, end - shift, tag, <double>confidences[n]),)
            token = (<PyTypeObject*>tuple).tp_new(kind, <PyObject*>arguments, NULL)
            PyObject_GenericSetDict(token, attributes, NULL)
            PyObject_GC_UnTrack(<PyObject*>token)  # it holds only strings and numbers
            tokens.append(token)
            n += 1
        result.append(tokens)
    return result
