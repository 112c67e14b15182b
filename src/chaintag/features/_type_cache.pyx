"""What depends on a word's type alone is worked out once for that type.

The lexicon's common words keep theirs from their first use, and any other word for one batch.
"""

import numpy as np

from chaintag.features.word_types import ATTRIBUTES

cimport cython
cimport numpy as cnp
from libc.string cimport memcpy, memset

from chaintag._support.runtime cimport aligned, count_work, memory_of, prefetch, scratch
from chaintag.chain.vectors cimport SPARE
from chaintag.features.lookup cimport keys_at, keys_size
from chaintag.features.spelling cimport N_COLUMNS, spell
from chaintag.features.templates cimport EDGE, Run
from chaintag.features.word_types cimport N_ATTRIBUTES

cnp.import_array()

cdef enum:
    TYPE_RUN = 16  # types whose rows are made together


cdef class TypeCache:
    """The base of the scorers, which say in `score_types` what a type's rows are."""

    cdef prepare(
        self, Lexicon lexicon, WordTypes word_types, Lookup lookup,
        list own, Py_ssize_t n_rows, list kept,
    ):
        """A type gets `n_rows` rows from the templates `own`, and the attributes `kept`."""
        self.lexicon, self.word_types, self.lookup = lexicon, word_types, lookup
        self.own = Templates(own, ATTRIBUTES, of_one_word=True)
        self.n_tags, self.n_rows, self.row_size = lookup.n_tags, n_rows, n_rows * lookup.n_tags
        self.kept = np.array([ATTRIBUTES.index(name) for name in kept], np.int32)
        cdef Py_ssize_t n_types = lexicon.n_common, n_kept = len(kept)
        self.memory = scratch(8 * n_types * n_kept + 4 * (n_types * self.row_size + SPARE))
        self.common.attributes = <uint64_t*>aligned(self.memory)
        self.common.rows = <float*>(self.common.attributes + n_types * n_kept)
        memset(self.common.rows + n_types * self.row_size, 0, 4 * SPARE)
        self.is_ready = np.zeros(n_types + 1, np.uint8)
        self.is_ready[n_types] = 1

    cdef void score_types(self, Keys asked, Py_ssize_t n_types, float* rows) noexcept nogil:
        """`asked.keys` is [type, template], and there is room for the starts of all the rows."""

    cdef object new_types(self, spellings, Types* types):
        """Returns their memory. With `spellings` of None, the one type is a sentence's edge."""
        cdef Py_ssize_t n_types = 1 if spellings is None else len(spellings)
        cdef const uint64_t* spelt = <uint64_t*>memory_of(
            spellings, cnp.NPY_UINT64, n_types * N_COLUMNS
        )
        cdef Py_ssize_t n_kept = self.kept.shape[0], n_keys = TYPE_RUN * self.own.size
        cdef Py_ssize_t work_size = self.own.work_size + keys_size(n_keys, TYPE_RUN * self.n_rows)
        cdef Py_ssize_t first, t, a, work_done = 0
        cdef uint64_t[N_ATTRIBUTES][TYPE_RUN] attributes
        cdef const uint64_t* columns[N_ATTRIBUTES]
        cdef Run run
        memory = scratch(8 * (work_size + n_types * n_kept) + 4 * (n_types * self.row_size + SPARE))
        cdef uint64_t* work = <uint64_t*>aligned(memory)
        cdef Keys asked = keys_at(work + self.own.work_size, n_keys)
        types.attributes = work + work_size
        types.rows = <float*>(types.attributes + n_types * n_kept)
        memset(types.rows + n_types * self.row_size, 0, 4 * SPARE)
        for a in range(N_ATTRIBUTES):
            columns[a], attributes[a][0] = attributes[a], EDGE
        with nogil:
            for first from 0 <= first < n_types by TYPE_RUN:
                run.first, run.size = 0, min(n_types - first, TYPE_RUN)
                if spelt:
                    self.word_types.describe(
                        spelt + first * N_COLUMNS, run.size, attributes[0], TYPE_RUN
                    )
                for t in range(run.size):
                    for a in range(n_kept):
                        types.attributes[(first + t) * n_kept + a] = attributes[self.kept[a]][t]
                self.own.fill_keys(columns, &run, work, asked.keys)
                self.score_types(asked, run.size, types.rows + first * self.row_size)
                count_work(&work_done, 8 * TYPE_RUN * self.row_size + 64 * n_keys)
        return memory

    cdef make_ready(self, const Tokens* tokens):
        """One thread at a time looks or writes, and never to a type that another may read."""
        cdef Py_ssize_t n_kept = self.kept.shape[0], size = self.row_size, t, number
        cdef set wanted = None
        cdef Types made
        with cython.critical_section(self):
            for t in range(tokens.size):
                if not self.is_ready[min(tokens.numbers[t], tokens.n_common)]:
                    wanted = set() if wanted is None else wanted
                    wanted.add(tokens.numbers[t])
        if wanted is None:
            return
        cdef list numbers = list(wanted)
        cdef object words = self.lexicon.words
        _memory = self.new_types(spell([words[n] for n in numbers]), &made)
        with cython.critical_section(self):
            for t, number in enumerate(numbers):
                if not self.is_ready[number]:
                    memcpy(self.common.rows + number * size, made.rows + t * size, 4 * size)
                    memcpy(
                        self.common.attributes + number * n_kept, made.attributes + t * n_kept,
                        8 * n_kept,
                    )
                    self.is_ready[number] = 1

    cdef object open_tokens(self, Words words, Tokens* tokens):
        """Returns the memory of the new types."""
        tokens.numbers = <int32_t*>cnp.PyArray_DATA(words.numbers)
        tokens.size, tokens.n_common = cnp.PyArray_SIZE(words.numbers), self.lexicon.n_common
        tokens.types[0] = self.common
        self.make_ready(tokens)
        cdef Py_ssize_t t
        for t in range(min(tokens.size, AHEAD)):  # a sentence alone is too short to hide the wait
            if tokens.numbers[t] < tokens.n_common:
                prefetch(attributes_of(tokens, t, self.kept.shape[0]))
                prefetch(rows_of(tokens, t, self.row_size))
        if words.new_spellings is not None:
            return self.new_types(words.new_spellings, &tokens.types[1])

    cdef object new_emissions(self, Py_ssize_t n_words):
        """[N, K], uninitialised, with SPARE after it."""
        cdef cnp.npy_intp[2] shape = [n_words, self.n_tags]
        memory = scratch((n_words * self.n_tags + SPARE) * sizeof(float))
        emissions = cnp.PyArray_SimpleNewFromData(2, shape, cnp.NPY_FLOAT32, aligned(memory))
        cnp.set_array_base(emissions, memory)
        return emissions
