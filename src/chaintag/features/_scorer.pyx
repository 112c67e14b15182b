"""Sentences to emissions.

What a word adds to its own scores, and to its neighbours', depends on its spelling alone. So each
word type gets those rows once: the commonest known words when the model is made, any other once
a batch. A token then costs a few vector adds, and a look-up for each template that spans words.
"""

import numpy as np

from chaintag.features._spelling import ATTRIBUTES
from chaintag.features._templates import places

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t, uint64_t

from chaintag._runtime cimport aligned, data, prefetch, scratch, spend
from chaintag.features._letters cimport PyList_GET_ITEM
from chaintag.features._lexicon cimport Lexicon
from chaintag.features._lookup cimport MOST_ROWS, Lookup
from chaintag.features._spelling cimport N_ATTRIBUTES, Speller
from chaintag.features._table cimport expect
from chaintag.features._templates cimport MOST_TEMPLATES, REACH, WINDOW, Templates, key_of

cnp.import_array()

cdef enum:
    SPARE = 16              # `sum_rows` works in whole vectors
    READY_BYTES = 48 << 20  # for the rows of known words
    RUN = 16                # tokens whose memory is asked for together

cdef struct Types:
    uint64_t* attributes  # [type, N_ATTRIBUTES]
    float* rows           # [type, place, K]


cdef class Scorer:
    cdef Lexicon lexicon
    cdef Speller speller
    cdef Lookup lookup
    cdef Templates spanning  # the templates that look at more than one word
    cdef Py_ssize_t n_tags, reach, type_size, n_ready
    cdef Types ready         # the edge of the sentence comes last
    cdef object memory

    cdef prepare(self, Lexicon lexicon, Speller speller, Lookup lookup, spanning, Py_ssize_t reach):
        cdef Py_ssize_t n
        self.lexicon, self.speller, self.lookup = lexicon, speller, lookup
        self.spanning = Templates(spanning, ATTRIBUTES)
        self.n_tags, self.reach = lookup.n_tags, reach
        self.type_size = (2 * reach + 1) * self.n_tags
        self.n_ready = min(
            len(lexicon.words), READY_BYTES // (4 * self.type_size + 8 * N_ATTRIBUTES)
        )
        self.memory = self.new_types(lexicon.words[:self.n_ready], 1, &self.ready)
        self.score_type(self.spanning.edge, self.ready.rows + self.n_ready * self.type_size)

    cdef void score_type(self, const uint64_t* attributes, float* rows) noexcept nogil:
        """rows[place]: what this word adds to the token that sees it at that place."""

    cdef object new_types(self, list words, Py_ssize_t n_extra, Types* types):
        cdef Py_ssize_t n_types = len(words), n, spent = 0
        memory = scratch(
            n_types * N_ATTRIBUTES * 8 + ((n_types + n_extra) * self.type_size + SPARE) * 4
        )
        types.attributes = <uint64_t*>aligned(memory)
        types.rows = <float*>(types.attributes + n_types * N_ATTRIBUTES)
        if n_types:
            with nogil:
                for n in range(n_types):
                    self.speller.describe(
                        PyList_GET_ITEM(<PyObject*>words, n), types.attributes + n * N_ATTRIBUTES
                    )
                for n in range(n_types):
                    self.score_type(
                        types.attributes + n * N_ATTRIBUTES, types.rows + n * self.type_size
                    )
                    spend(&spent, 8 * self.type_size + 2000)
        return memory

    def score(self, list sentences not None):
        """The emissions [N, K] and offsets of lists of words."""
        if self.lexicon is None:
            raise TypeError("Scorer is abstract")
        numbers, offsets, new_words = self.lexicon.encode(sentences, self.n_ready)
        cdef const int32_t* number = <int32_t*>cnp.PyArray_DATA(numbers)
        cdef const int64_t* ends = <int64_t*>cnp.PyArray_DATA(offsets)
        cdef Py_ssize_t n_sentences = cnp.PyArray_SIZE(offsets) - 1, n_words = ends[n_sentences]
        cdef Py_ssize_t b, t, index, spent = 0
        cdef Types new
        cdef const Types* types
        _new_memory = self.new_types(new_words, 0, &new)

        memory = scratch(2 * n_words * sizeof(void*))
        cdef const uint64_t** attributes = <const uint64_t**>aligned(memory)
        cdef const float** rows = <const float**>(attributes + n_words)
        out_memory = scratch((n_words * self.n_tags + SPARE) * sizeof(float))
        cdef float* out = <float*>aligned(out_memory)
        with nogil:
            for t in range(n_words):
                types = &self.ready if number[t] < self.n_ready else &new
                index = number[t] if number[t] < self.n_ready else number[t] - self.n_ready
                attributes[t] = types.attributes + index * N_ATTRIBUTES
                rows[t] = types.rows + index * self.type_size
            for b in range(n_sentences):
                self.score_sentence(
                    attributes + ends[b], rows + ends[b], ends[b + 1] - ends[b],
                    out + ends[b] * self.n_tags, &spent,
                )
        cdef cnp.npy_intp[2] shape = [n_words, self.n_tags]
        emissions = cnp.PyArray_SimpleNewFromData(2, shape, cnp.NPY_FLOAT32, out)
        cnp.set_array_base(emissions, out_memory)
        return emissions, offsets

    cdef int score_sentence(
        self, const uint64_t** attributes, const float** rows, Py_ssize_t length, float* out,
        Py_ssize_t* spent,
    ) except -1 nogil:
        cdef Py_ssize_t n_keys = self.spanning.size, n_places = 2 * self.reach + 1
        cdef Py_ssize_t first, end, t, n, seen
        cdef uint64_t casing = self.spanning.casing(attributes, length)
        cdef const float* edge = self.ready.rows + self.n_ready * self.type_size
        cdef uint64_t[RUN * MOST_TEMPLATES] keys
        cdef const float* terms[MOST_ROWS]
        for first from 0 <= first < length by RUN:
            end = min(first + RUN, length)
            for t in range(first, end):
                for n from 0 <= n < min(self.type_size, 128) by 16:
                    prefetch(rows[t] + n)
            if n_keys:
                self.spanning.fill_keys(attributes, length, casing, first, end, keys)
                for n in range((end - first) * n_keys):
                    expect(&self.lookup.table, keys[n])
            for t in range(first, end):
                for n in range(n_places):
                    seen = t + n - self.reach
                    terms[n] = (rows[seen] if <size_t>seen < <size_t>length else edge)
                    terms[n] += n * self.n_tags
                self.lookup.sum(
                    &keys[(t - first) * n_keys], n_keys, terms, n_places, out + t * self.n_tags
                )
            spend(spent, RUN * (self.type_size + 64 * n_keys))
        return 0


cdef class SumScorer(Scorer):
    """A CRF's emissions: the sum of the weights of a token's features."""

    cdef Templates own  # the templates that look at one word, ordered by its place
    cdef Py_ssize_t[WINDOW + 1] first_own

    def __cinit__(
        self, Lexicon lexicon not None, Speller speller not None, Lookup lookup not None, templates
    ):
        own, spanning = [[] for _ in range(WINDOW)], []
        for template in templates:
            offsets = places(template) or {0}
            if len(offsets) > 1 or None in offsets:
                spanning.append(template)
            else:
                own[offsets.pop() + REACH].append(template)
        self.own = Templates(sum(own, []), ATTRIBUTES)
        for place in range(WINDOW):
            self.first_own[place + 1] = self.first_own[place] + len(own[place])
        self.prepare(lexicon, speller, lookup, spanning, REACH)

    cdef void score_type(self, const uint64_t* attributes, float* rows) noexcept nogil:
        cdef const uint64_t* window[WINDOW]
        cdef const float* terms[MOST_ROWS]
        cdef uint64_t[MOST_TEMPLATES] keys
        cdef Py_ssize_t n
        for n in range(WINDOW):
            window[n] = attributes
        for n in range(self.own.size):
            keys[n] = key_of(&self.own.items[n], window)
            expect(&self.lookup.table, keys[n])
        for n in range(WINDOW):
            self.lookup.sum(
                &keys[self.first_own[n]], self.first_own[n + 1] - self.first_own[n], terms, 0,
                rows + n * self.n_tags,
            )


cdef class BackoffScorer(Scorer):
    """An HMM's emissions, by Bayes' rule from tag counts under ever more specific keys:

    P(word | tag) = P(tag | word) * (count(word) + strength) / (all words * P(tag))
    """

    cdef Templates levels
    cdef float[MOST_TEMPLATES] strengths
    cdef const float* prior
    cdef const float* log_tag_counts
    cdef tuple arrays

    def __cinit__(
        self, Lexicon lexicon not None, Lookup lookup not None, levels, strengths, tag_counts
    ):
        if not levels or len(strengths) != len(levels) or any(places(x) - {0} for x in levels):
            raise ValueError("each level needs a strength, and can look only at its own word")
        self.levels = Templates(levels, ATTRIBUTES)
        for n, strength in enumerate(strengths):
            self.strengths[n] = strength
        prior = np.append(tag_counts / tag_counts.sum(), np.zeros(SPARE)).astype(np.float32)
        self.arrays = (prior, np.log(tag_counts).astype(np.float32))
        self.prior = <float*>data(prior, cnp.NPY_FLOAT32, lookup.n_tags + SPARE)
        self.log_tag_counts = <float*>data(self.arrays[1], cnp.NPY_FLOAT32, lookup.n_tags)
        self.prepare(lexicon, Speller(), lookup, [], 0)

    cdef void score_type(self, const uint64_t* attributes, float* rows) noexcept nogil:
        cdef const uint64_t* window[WINDOW]
        cdef uint64_t[MOST_TEMPLATES] keys
        cdef Py_ssize_t n_levels = self.levels.size, n
        cdef float count
        window[REACH] = attributes
        for n in range(n_levels):
            keys[n] = key_of(&self.levels.items[n], window)
        count = self.lookup.interpolate(keys, self.strengths, n_levels, self.prior, rows)
        count += self.strengths[n_levels - 1]
        for n in range(self.n_tags):
            rows[n] = logf(max(rows[n] * count, <float>1e-37)) - self.log_tag_counts[n]
