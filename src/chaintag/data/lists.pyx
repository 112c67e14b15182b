"""Python's lists at the two ends of a batch: words in, tags and spans out."""

from chaintag._support.limits import MAX_SENTENCE_SCORES, MAX_SENTENCE_WORDS, check_sentence_size

cimport numpy as cnp
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int64_t

from chaintag._support.runtime cimport memory_of

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(PyObject* item)
    int PyGC_Disable()
    int PyGC_Enable()

cnp.import_array()


def word_lists(sentences, Py_ssize_t n_tags):
    """Any iterable of sentences as a list of lists, their offsets, and which are of raw text."""
    if isinstance(sentences, (str, bytes)):
        raise TypeError("expected sentences, each a list of words, but got one string")
    cdef list lists = list(sentences), raw = []
    cdef cnp.npy_intp size = len(lists) + 1
    cdef cnp.ndarray offsets = cnp.PyArray_EMPTY(1, &size, cnp.NPY_INT64, 0)
    cdef int64_t* ends = <int64_t*>cnp.PyArray_DATA(offsets)
    cdef Py_ssize_t longest = 0, b
    ends[0] = 0
    for b in range(len(lists)):
        words = lists[b]
        if type(words) is not list:
            if isinstance(words, (str, bytes)):
                raise TypeError(
                    f"a sentence must be a list of words, not the string {words[:40]!r}; "
                    "Tagger.annotate takes raw text"
                )
            if getattr(words, "is_raw", False):
                raw.append(b)
            words = lists[b] = list(getattr(words, "words", words))
        ends[b + 1] = ends[b] + len(<list>words)
        longest = max(longest, len(<list>words))
    if longest > MAX_SENTENCE_WORDS or longest * n_tags > MAX_SENTENCE_SCORES:
        check_sentence_size(longest, n_tags)
    return lists, offsets, raw


def tag_lists(cnp.ndarray tags not None, cnp.ndarray offsets not None, tuple tagset not None):
    cdef const int64_t* bounds = <int64_t*>memory_of(offsets, cnp.NPY_INT64, 1)
    cdef Py_ssize_t n_sentences = cnp.PyArray_SIZE(offsets) - 1, b, t
    cdef const int64_t* numbers = <int64_t*>memory_of(tags, cnp.NPY_INT64, bounds[n_sentences])
    cdef list result = [], names
    for b in range(n_sentences):
        if not 0 <= bounds[b] <= bounds[b + 1] <= bounds[n_sentences]:
            raise ValueError("sentence offsets must not decrease")
        names = PyList_New(bounds[b + 1] - bounds[b])
        for t in range(bounds[b], bounds[b + 1]):
            if not 0 <= numbers[t] < len(tagset):
                raise ValueError("a tag number is not in the tag set")
            name = tagset[numbers[t]]
            Py_INCREF(name)
            PyList_SET_ITEM(names, t - bounds[b], name)
        result.append(names)
    return result


def tag_pairs(list words not None, cnp.ndarray tags not None, tuple tagset not None):
    """(word, tag) for each word of one sentence."""
    cdef list own = words[:], pairs = []
    cdef const int64_t* numbers = <int64_t*>memory_of(tags, cnp.NPY_INT64, len(own))
    cdef Py_ssize_t t
    for t in range(len(own)):
        if not 0 <= numbers[t] < len(tagset):
            raise ValueError("a tag number is not in the tag set")
        pairs.append((own[t], tagset[numbers[t]]))
    return pairs


def span_lists(cnp.ndarray spans not None, cnp.ndarray offsets not None):
    """Each sentence's (start, end)."""
    was_on = PyGC_Disable()  # collections would take most of the time, and find nothing
    try:
        return lists_of_spans(spans, offsets)
    finally:
        if was_on:
            PyGC_Enable()


cdef list lists_of_spans(cnp.ndarray spans, cnp.ndarray offsets):
    cdef Py_ssize_t size = len(spans), b, n, first, end
    cdef const int64_t* span = <int64_t*>memory_of(spans, cnp.NPY_INT64, 2 * size)
    cdef const int64_t* bounds = <int64_t*>memory_of(offsets, cnp.NPY_INT64, 1)
    cdef list result = [], own
    for b in range(len(offsets) - 1):
        first, end = bounds[b], bounds[b + 1]
        if not 0 <= first <= end <= size:
            raise ValueError("sentence offsets must not decrease")
        own = PyList_New(end - first)
        for n in range(first, end):
            pair = span[2 * n], span[2 * n + 1]
            PyObject_GC_UnTrack(<PyObject*>pair)  # or each collection would look at all of them
            Py_INCREF(pair)
            PyList_SET_ITEM(own, n - first, pair)
        result.append(own)
    return result
