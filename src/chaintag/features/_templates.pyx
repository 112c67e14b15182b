"""Feature templates, such as "plain[-1] class": attributes of nearby words, hashed to one key.

A term is an attribute with an optional offset, or `casing`. A template of no terms is a bias.
"""

import re
import zlib

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from chaintag._runtime cimport aligned, data, scramble, scratch, spend
from chaintag.features._letters cimport as_key, extend
from chaintag.features._spelling cimport CAPITALISED, CAPITALS, CASE, SMALL

cnp.import_array()

TERM = re.compile(r"(\w+)(?:\[([+-][12])\])?")


def places(str template):
    """The offsets of the words that a template looks at, with None for the whole sentence."""
    return {offset for _, offset in _terms(template)}


def _terms(str template):
    matches = [TERM.fullmatch(term) for term in template.split()]
    if len(matches) > MOST_TERMS or not all(matches):
        raise ValueError(f"{template!r} is not a feature template")
    return [(term[1], None if term[0] == "casing" else int(term[2] or 0)) for term in matches]


cdef class Templates:
    def __cinit__(self, templates, tuple attributes not None):
        cdef Template* item
        cdef int n
        templates = list(templates)
        if len(templates) > MOST_TEMPLATES or len(attributes) > MOST_ATTRIBUTES:
            raise ValueError("too many feature templates")
        self.size, self.n_attributes = len(templates), len(attributes)
        for n in range(MOST_ATTRIBUTES):
            self.edge[n] = EDGE
        for index, template in enumerate(templates):
            item, terms = &self.items[index], _terms(template)
            item.seed, item.n_terms = scramble(zlib.crc32(template.encode()) + 1), len(terms)
            for n, (name, offset) in enumerate(terms):
                if offset is None and attributes[CASE] == "case":
                    item.place[n], item.attribute[n], self.uses_casing = CASING, 0, True
                elif name in attributes:
                    item.place[n], item.attribute[n] = offset + REACH, attributes.index(name)
                else:
                    raise ValueError(f"{name!r} is not an attribute that a template can use")
                self.n_used = max(self.n_used, CASE + 1, item.attribute[n] + 1)

    cdef uint64_t casing(self, const uint64_t** words, Py_ssize_t length) noexcept nogil:
        """What a capital is worth here: none are used, all are, most words have one, or normal."""
        cdef Py_ssize_t t, small = 0, capitalised = 0, capitals = 0
        for t in range(length if self.uses_casing else 0):
            small += words[t][CASE] == SMALL
            capitalised += words[t][CASE] == CAPITALISED
            capitals += words[t][CASE] == CAPITALS
        if capitalised + capitals == 0:
            return 1
        if capitals > small + capitalised:
            return 2
        return 3 if capitalised + capitals > small else 4

    cdef void fill_keys(
        self, const Window* windows, Py_ssize_t n_windows, uint64_t* keys
    ) noexcept nogil:
        """keys[window, template], for at most RUN windows; 0 if an attribute is missing."""
        cdef uint64_t[RUN] runs, present
        cdef const Template* template
        cdef Py_ssize_t t, n
        cdef int term, place, attribute
        cdef uint64_t value
        for n in range(self.size):
            template = &self.items[n]
            for t in range(n_windows):
                runs[t], present[t] = template.seed, <uint64_t>-1
            for term in range(template.n_terms):
                place, attribute = template.place[term], template.attribute[term]
                for t in range(n_windows):
                    value = windows[t].at[place][attribute]
                    runs[t] = extend(runs[t], value)
                    present[t] &= -<uint64_t>(value != 0)
            for t in range(n_windows):
                keys[t * self.size + n] = as_key(runs[t]) & present[t]

    def keys(self, cnp.ndarray attributes not None, cnp.ndarray rows not None, offsets):
        """[N, templates] for sentences whose word t has the attributes in row `rows[t]`."""
        cdef Py_ssize_t n_words = len(rows), n_rows = len(attributes), n_offsets = len(offsets)
        cdef const uint64_t* table = <uint64_t*>data(
            attributes, cnp.NPY_UINT64, n_rows * self.n_attributes
        )
        cdef const int32_t* row = <int32_t*>data(rows, cnp.NPY_INT32, n_words)
        cdef const int64_t* bounds = <int64_t*>data(offsets, cnp.NPY_INT64, n_offsets)
        cdef Py_ssize_t t, b, n, first, start, length, spent = 0
        cdef Window[RUN] windows
        cdef uint64_t casing
        result = np.zeros((n_words, self.size), np.uint64)
        cdef uint64_t* keys = <uint64_t*>cnp.PyArray_DATA(result)
        memory = scratch(n_words * sizeof(void*))
        cdef const uint64_t** words = <const uint64_t**>aligned(memory)
        with nogil:
            for t in range(n_words):
                if not 0 <= row[t] < n_rows:
                    raise ValueError("a word has no attributes")
                words[t] = table + row[t] * self.n_attributes
            for b in range(n_offsets - 1):
                first, length = bounds[b], bounds[b + 1] - bounds[b]
                if first < 0 or length < 0 or first + length > n_words:
                    raise ValueError("sentence offsets do not match the words")
                casing = self.casing(words + first, length)
                for start from 0 <= start < length by RUN:
                    n = min(length - start, RUN)
                    for t in range(n):
                        look_around(
                            <const void**>words + first, length, start + t, self.edge,
                            <const void**>windows[t].at,
                        )
                        windows[t].at[CASING] = &casing
                    self.fill_keys(windows, n, keys + (first + start) * self.size)
                spend(&spent, 16 * length * self.size)
        return result
