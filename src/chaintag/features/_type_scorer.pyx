"""Scores that depend on a word's type alone, from templates that look at one word."""

import numpy as np

from chaintag.features.word_types import ATTRIBUTES

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.string cimport memcpy, memset

from chaintag._support.runtime cimport aligned, count_work, scratch
from chaintag.chain.vectors cimport SPARE, widest_row
from chaintag.features.alphabet cimport PyList_GET_ITEM, PyUnicode_GET_LENGTH
from chaintag.features.lookup cimport keys_size
from chaintag.features.spelling cimport N_COLUMNS, spell_word
from chaintag.features.templates cimport EDGE, Run
from chaintag.features.word_types cimport N_ATTRIBUTES

cnp.import_array()

cdef enum:
    TYPE_RUN = 16  # types whose rows are made together


cdef class TypeScorer(TypeCache):
    """The base of the scorers, which say in `score_types` what a type's rows are."""

    cdef prepare(self, WordTypes word_types, Lookup lookup, list own, Py_ssize_t n_rows, list kept):
        """A type gets `n_rows` rows from the templates `own`, and the attributes `kept`."""
        self.word_types, self.lookup = word_types, lookup
        self.own = Templates(own, ATTRIBUTES, of_one_word=True)
        self.n_tags, self.n_rows, self.row_size = lookup.n_tags, n_rows, n_rows * lookup.n_tags
        self.kept = np.array([ATTRIBUTES.index(name) for name in kept], np.int32)
        # Vectors read past the last row, and must find numbers there.
        cdef Py_ssize_t n_floats = self.row_size + widest_row(self.n_tags) - self.n_tags
        self.entry_size = 8 * (len(kept) + n_floats // 2 + 1)

    cdef void score_types(self, uint64_t* keys, Py_ssize_t n_types, float* rows) noexcept nogil:
        """`keys` is [template, type], with the room that `Keys` need."""

    cdef object new_entries(self, list words, char** entries):
        """Each has its attributes and then its rows. `words` of None is a sentence's edge."""
        cdef Py_ssize_t n_types = 1 if words is None else len(words)
        cdef Py_ssize_t work_size = (
            self.own.work_size + keys_size(self.own.size, TYPE_RUN, self.n_rows)
            + (min(n_types, TYPE_RUN) * self.row_size + SPARE) // 2 + 1
        )
        memory = scratch(8 * work_size + n_types * self.entry_size)
        cdef uint64_t* work = <uint64_t*>aligned(memory)
        entries[0] = <char*>(work + work_size)
        if n_types < TYPE_RUN:
            self.fill_entries(words, n_types, work, entries[0])
        else:
            with nogil:
                self.fill_entries(words, n_types, work, entries[0])
        return memory

    cdef int fill_entries(
        self, list words, Py_ssize_t n_types, uint64_t* work, char* entries
    ) except -1 nogil:
        cdef Py_ssize_t n_kept = self.kept.shape[0], n_keys = TYPE_RUN * self.own.size
        cdef Py_ssize_t first, t, a, work_done = 0
        cdef uint64_t* keys = work + self.own.work_size
        cdef float* rows = <float*>(keys + keys_size(self.own.size, TYPE_RUN, self.n_rows))
        cdef uint64_t[TYPE_RUN][N_COLUMNS] spellings
        cdef uint64_t[N_ATTRIBUTES][TYPE_RUN] attributes
        cdef const uint64_t* columns[N_ATTRIBUTES]
        cdef uint64_t* entry
        cdef PyObject* word
        cdef Run run
        for a in range(N_ATTRIBUTES):
            columns[a], attributes[a][0] = attributes[a], EDGE
        for first from 0 <= first < n_types by TYPE_RUN:
            run.first, run.size = 0, min(n_types - first, TYPE_RUN)
            if words is not None:
                for t in range(run.size):
                    word = PyList_GET_ITEM(<PyObject*>words, first + t)
                    spell_word(word, spellings[t])
                    count_work(&work_done, 64 * PyUnicode_GET_LENGTH(word))
                self.word_types.describe(spellings[0], run.size, attributes[0], TYPE_RUN)
            self.own.fill_keys(columns, &run, work, keys)
            self.score_types(keys, run.size, rows)
            for t in range(run.size):
                entry = <uint64_t*>(entries + (first + t) * self.entry_size)
                memset(entry, 0, self.entry_size)
                for a in range(n_kept):
                    entry[a] = attributes[self.kept[a]][t]
                memcpy(entry + n_kept, rows + t * self.row_size, self.row_size * sizeof(float))
            count_work(&work_done, 8 * TYPE_RUN * self.row_size + 64 * n_keys)
        return 0

    cdef object new_emissions(self, Py_ssize_t n_words):
        """[N, K], uninitialised, with SPARE after it."""
        cdef cnp.npy_intp[2] shape = [n_words, self.n_tags]
        memory = scratch((n_words * self.n_tags + SPARE) * sizeof(float))
        emissions = cnp.PyArray_SimpleNewFromData(2, shape, cnp.NPY_FLOAT32, aligned(memory))
        cnp.set_array_base(emissions, memory)
        return emissions
