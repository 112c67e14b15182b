"""A batch's words as a `Column`, from lists or from a text. They are told apart by a hash."""

import os

import numpy as np

from chaintag._support.unicode import composed
from chaintag.data.stand_ins import as_read, as_shown, is_tag

cimport numpy as cnp
from libc.string cimport memcpy, memset

from chaintag._support.hash_table cimport as_key
from chaintag._support.runtime cimport aligned, prefetch, scramble, scratch
from chaintag._support.space cimport is_space
from chaintag.data.column cimport Column, numbered
from chaintag.data.spans_view cimport SpansView, view_of

cdef extern from "Python.h":
    bint is_string "PyUnicode_Check"(PyObject* item)
    bint is_compact "PyUnicode_IS_COMPACT"(PyObject* text)
    Py_ssize_t PyUnicode_GET_LENGTH(PyObject* text)
    int PyUnicode_KIND(PyObject* text)
    void* PyUnicode_DATA(PyObject* text)
    PyObject* PyList_GET_ITEM(PyObject* items, Py_ssize_t index)
    str PyUnicode_Substring(str text, Py_ssize_t start, Py_ssize_t end)

cdef extern from *:
    """
    #ifdef Py_GIL_DISABLED
    #define CHAINTAG_HAS_GIL 0
    #else
    #define CHAINTAG_HAS_GIL 1
    #endif
    """
    const bint HAS_GIL "CHAINTAG_HAS_GIL"

cnp.import_array()

cdef enum:
    AHEAD = 16  # how many words early to ask for memory

# So that nobody can write two words with one key.
cdef uint64_t SEED = int.from_bytes(os.urandom(8), "little")
# The eight bytes from n on are a mask for the last n bytes of eight.
cdef const char* LAST_BYTES = b"\0\0\0\0\0\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff"


cdef inline uint64_t eight_bytes(const char* source) noexcept:
    cdef uint64_t value
    memcpy(&value, source, 8)
    return value


cdef inline uint64_t key_of(PyObject* text, Py_ssize_t first, Py_ssize_t end) noexcept:
    """A hash of that part's memory, which takes no branch on lengths up to 16 bytes."""
    cdef int kind = PyUnicode_KIND(text)
    cdef const char* start = <const char*>PyUnicode_DATA(text) + first * kind
    cdef Py_ssize_t size = (end - first) * kind, i
    cdef uint64_t run = scramble(SEED + 8 * size + kind), mask
    cdef char[16] copy
    if not is_compact(text) and size < 8:  # only a compact string has its header just before it
        memset(copy, 0, 16)
        start = <const char*>memcpy(&copy[8], start, size)
    for i in range(8, size - 8, 8):
        run = scramble(run ^ eight_bytes(start + i))
    mask = eight_bytes(LAST_BYTES + min(size, 8))
    run = scramble(run ^ eight_bytes(start + min(size - 8, 0)) & mask)
    return as_key(run ^ eight_bytes(start + size - 8) & mask)


cdef void find_keys(PyObject** words, Py_ssize_t n_words, uint64_t* keys) noexcept:
    """0 for what is no string."""
    cdef const char* ahead
    cdef Py_ssize_t t
    for t in range(n_words):
        ahead = <const char*>words[min(t + AHEAD, n_words - 1)]
        prefetch(ahead)
        prefetch(ahead + 56)
        keys[t] = key_of(words[t], 0, PyUnicode_GET_LENGTH(words[t])) if is_string(words[t]) else 0


def word_types(list sentences not None):
    """The words of all, composed (NFC). No value is there twice."""
    if not HAS_GIL:  # another thread could then free a word that is borrowed below
        sentences = [(<list?>own)[:] for own in sentences[:]]
    cdef Py_ssize_t n_words = 0, n = 0, b, t
    cdef PyObject* sentence
    for b in range(len(sentences)):
        n_words += len(<list?>sentences[b])
    memory = scratch(n_words * (sizeof(uint64_t) + sizeof(PyObject*)))
    cdef uint64_t* keys = <uint64_t*>aligned(memory)
    cdef PyObject** words = <PyObject**>(keys + n_words)
    cdef list values = [], wide = []

    # The words are borrowed. Nothing here starts a collection, so their lists cannot change.
    for b in range(len(sentences)):
        sentence = PyList_GET_ITEM(<PyObject*>sentences, b)
        for t in range(min(len(<list?><object>sentence), n_words - n)):
            words[n + t] = PyList_GET_ITEM(sentence, t)
        n += len(<list>sentence)
    if n != n_words:
        raise ValueError("a sentence changed while it was being tagged")
    find_keys(words, n_words, keys)
    for t in range(n_words):
        if not keys[t]:
            raise TypeError(f"a word must be a string, not {<object>words[t]!r:.60}")
    numbers = numbered(keys, n_words, &n)
    for t in range(n):
        values.append(<object>words[keys[t]])
        if PyUnicode_KIND(words[keys[t]]) > 1:  # Latin-1 has no combining marks
            wide.append(values[t])

    if not wide or list(map(composed, wide)) == wide:
        return Column(values, numbers)
    cdef Column merged = word_types([list(map(composed, values))])
    return Column(merged.values, merged.numbers[numbers])


def words_in(str text not None, segmentation):
    """Those of its tokens, as they are shown."""
    cdef SpansView own = view_of(segmentation, len(text))
    memory = scratch(8 * own.n_tokens)
    cdef uint64_t* keys = <uint64_t*>aligned(memory)
    cdef Py_ssize_t n_types, n
    cdef list values = []
    for n in range(own.n_tokens):
        keys[n] = key_of(<PyObject*>text, own.spans[n].start, own.spans[n].end)
    numbers = numbered(keys, own.n_tokens, &n_types)
    for n in range(n_types):
        word = PyUnicode_Substring(text, own.spans[keys[n]].start, own.spans[keys[n]].end)
        values.append(as_shown(word) if has_unseen(word) else word)
    if segmentation.forms is not None:
        for n in np.flatnonzero(segmentation.forms).tolist():
            numbers[n] = len(values)
            values.append(segmentation.forms[n])
    return Column(values, numbers)


cdef inline bint has_unseen(str word) noexcept:
    cdef Py_UCS4 c
    for c in word:
        if not 32 < c < 127 and (is_space(c) or c == 0xAD or c == 0x2060):
            return True
    return False


cdef inline bint may_change(str word) noexcept:
    cdef Py_UCS4 c
    for c in word:
        if c in "&`´" or c >= 0x2BC:
            return len(word) > 1 or c > 0x7F
    return False


def read(Column words not None):
    """As models read the tokens of raw text. Also returns which are markup, or None if none is."""
    cdef list values = None, tags = None
    cdef Py_ssize_t n
    cdef str word
    for n, word in enumerate(words.values):
        if len(word) > 2 and word[0] == "<" and is_tag(word):
            tags = tags or []
            tags.append(n)
        elif may_change(word) and (new := as_read(word)) != word:
            values = values or list(words.values)
            values[n] = new
    markup = None
    if tags:
        is_markup = np.zeros(len(words.values), bool)
        is_markup[tags] = True
        markup = np.flatnonzero(is_markup[words.numbers])
    return words if values is None else Column(values, words.numbers), markup
