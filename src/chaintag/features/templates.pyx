"""Feature templates at work: each hashes some attributes of nearby words to one key."""

import zlib

import numpy as np

from chaintag.chain import builds
from chaintag.features.grammar import parse

cimport numpy as cnp
from libc.string cimport memset

from chaintag._support.runtime cimport aligned, count_work, memory_of, scramble, scratch

cnp.import_array()


cdef inline void shift(
    Vectors vectors, const uint64_t* column, int32_t offset, const Run* run, uint64_t* out
) noexcept nogil:
    """What each word of the run sees at that offset."""
    cdef Py_ssize_t seen = run.first + offset, t
    cdef Py_ssize_t low = min(max(-seen, 0), run.size), high = min(run.n_words - seen, run.size)
    cdef const int32_t* room = <int32_t*>run.before if offset < 0 else <int32_t*>run.after
    for t in range(low):
        out[t] = EDGE
    offset = max(offset, -offset)
    vectors.select(room + low, offset, column + seen + low, EDGE, high - low, out + low)
    for t in range(max(low, high), run.size):
        out[t] = EDGE


cdef class Templates:
    def __cinit__(self, templates, tuple attributes not None, bint of_one_word=False):
        """`attributes` names the columns that they will be given.

        With `of_one_word` offsets are ignored, which gives the keys that a word has for whichever
        word sees it.
        """
        templates = list(templates)
        column = {name: n for n, name in enumerate(attributes)}
        numbers, uses, first_use = {}, [], [0]
        for terms in parse(templates):
            for name, offset in terms:
                if name not in column:
                    raise ValueError(f"{name!r} is not an attribute that a template can use")
                term = column[name], 0 if of_one_word else offset
                uses.append(numbers.setdefault(term, len(numbers)))
            first_use.append(len(uses))
        self.vectors = builds.MODULES[np.float32].Vectors()
        self.size, self.attributes = len(templates), attributes
        self.work_size = len(uses) + (0 if of_one_word else len(numbers) * RUN)
        self.seeds = np.array([scramble(zlib.crc32(x.encode()) + 1) for x in templates], np.uint64)
        self.first_use, self.uses = np.array(first_use, np.int32), np.array(uses, np.int32)
        self.terms = np.array(list(numbers), np.int32).reshape(-1, 2)

    cdef void fill_keys(
        self, const uint64_t** columns, const Run* run, uint64_t* work, uint64_t* keys
    ) noexcept nogil:
        """keys[template, word]; 0 if an attribute is missing. `work` holds `work_size` values."""
        cdef const uint64_t** values = <const uint64_t**>work  # for each use of a term
        cdef uint64_t* shifted = work + self.uses.shape[0]
        cdef Py_ssize_t n, term, n_terms
        cdef const uint64_t* column
        cdef int32_t offset
        for term in range(self.terms.shape[0]):
            if self.terms[term, 1]:
                column, offset = columns[self.terms[term, 0]], self.terms[term, 1]
                shift(self.vectors, column, offset, run, shifted + term * RUN)
        for n in range(self.uses.shape[0]):
            term = self.uses[n]
            values[n] = shifted + term * RUN
            if not self.terms[term, 1]:
                values[n] = columns[self.terms[term, 0]] + run.first
        for n in range(self.size):
            n_terms = self.first_use[n + 1] - self.first_use[n]
            self.vectors.hash_columns(self.seeds[n], values, n_terms, run.size, keys + n * run.size)
            values += n_terms

    def keys(self, columns, cnp.ndarray offsets not None):
        """[N, templates], from a column [N] for each attribute and the sentences' offsets."""
        cdef const int64_t* bounds = <int64_t*>memory_of(offsets, cnp.NPY_INT64, 1)
        cdef Py_ssize_t n_words = bounds[len(offsets) - 1], t, n, work_done = 0
        columns = list(columns)
        if len(columns) != len(self.attributes) or bounds[0] or (np.diff(offsets) < 0).any():
            raise ValueError("the columns do not fit the attributes, or the offsets decrease")
        memory = scratch(8 * (self.work_size + RUN * self.size + len(columns)))
        cdef uint64_t* work = <uint64_t*>aligned(memory)
        cdef uint64_t* of_run = work + self.work_size
        cdef const uint64_t** pointers = <const uint64_t**>(of_run + RUN * self.size)
        for n in range(len(columns)):
            pointers[n] = <uint64_t*>memory_of(<cnp.ndarray?>columns[n], cnp.NPY_UINT64, n_words)
        result = np.empty((n_words, self.size), np.uint64)
        cdef uint64_t* keys = <uint64_t*>cnp.PyArray_DATA(result)
        cdef Run run
        memset(&run, 0, sizeof(run))
        with nogil:
            while advance(&run, bounds, n_words):
                self.fill_keys(pointers, &run, work, of_run)
                for t in range(run.size):
                    for n in range(self.size):
                        keys[(run.first + t) * self.size + n] = of_run[n * run.size + t]
                count_work(&work_done, 16 * RUN * self.uses.shape[0])
        return result
