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
from libc.string cimport memcpy

from chaintag._runtime cimport aligned, data, prefetch, scratch, spend
from chaintag.features._letters cimport PyList_GET_ITEM
from chaintag.features._lexicon cimport Lexicon
from chaintag.features._lookup cimport MOST_KEYS, Lookup, Sum
from chaintag.features._spelling cimport N_ATTRIBUTES, Speller
from chaintag.features._table cimport expect
from chaintag.features._templates cimport (
    CASING,
    MOST_TEMPLATES,
    REACH,
    RUN,
    WINDOW,
    Templates,
    Window,
    look_around,
)

cnp.import_array()

cdef enum:
    SPARE = 16              # `sum_rows` works in whole vectors
    READY_BYTES = 48 << 20  # for the known words
    TYPE_RUN = MOST_KEYS // MOST_TEMPLATES  # word types whose rows are made together

cdef struct Types:
    uint64_t* attributes  # [type, n_kept]: those that spanning templates need
    float* rows           # [type, place, K]

cdef struct Tokens:
    const uint64_t** attributes
    const float** rows
    const int64_t* ends  # of the sentences, after a 0
    Py_ssize_t n_sentences


cdef class Scorer:
    cdef Lexicon lexicon
    cdef Speller speller
    cdef Lookup lookup
    cdef Py_ssize_t n_tags, n_kept, type_size, n_ready
    cdef Types ready
    cdef object memory

    cdef prepare(
        self, Lexicon lexicon, Speller speller, Lookup lookup, Py_ssize_t n_places,
        Py_ssize_t n_kept,
    ):
        self.lexicon, self.speller, self.lookup = lexicon, speller, lookup
        self.n_tags, self.n_kept, self.type_size = lookup.n_tags, n_kept, n_places * lookup.n_tags
        self.n_ready = min(len(lexicon.words), READY_BYTES // (4 * self.type_size + 8 * n_kept))
        self.memory = self.new_types(lexicon.words[:self.n_ready], &self.ready)

    cdef void score_types(self, const Window* types, Py_ssize_t n, float* rows) noexcept nogil:
        """Each window has one type at every place. There are at most TYPE_RUN of them."""

    cdef int score_tokens(self, const Tokens* tokens, float* out) except -1 nogil:
        return 0

    cdef object new_types(self, list words, Types* types):
        cdef Py_ssize_t n_types = len(words), kept = self.n_kept, first, n, t, place, spent = 0
        cdef uint64_t[TYPE_RUN][N_ATTRIBUTES] attributes
        cdef Window[TYPE_RUN] windows
        if n_types == 0:
            return None
        memory = scratch(n_types * (8 * kept + 4 * self.type_size) + 4 * SPARE)
        types.attributes = <uint64_t*>aligned(memory)
        types.rows = <float*>(types.attributes + n_types * kept)
        with nogil:
            for first from 0 <= first < n_types by TYPE_RUN:
                n = min(n_types - first, TYPE_RUN)
                for t in range(n):
                    self.speller.describe(
                        PyList_GET_ITEM(<PyObject*>words, first + t), attributes[t]
                    )
                    memcpy(types.attributes + (first + t) * kept, attributes[t], 8 * kept)
                    for place in range(WINDOW):
                        windows[t].at[place] = attributes[t]
                self.score_types(windows, n, types.rows + first * self.type_size)
                spend(&spent, n * (8 * self.type_size + 2000))
        return memory

    def score(self, list sentences not None):
        """The emissions [N, K] and offsets of lists of words."""
        if self.lexicon is None:
            raise TypeError("Scorer is abstract")
        numbers, offsets, new_words = self.lexicon.encode(sentences, self.n_ready)
        cdef const int32_t* number = <int32_t*>cnp.PyArray_DATA(numbers)
        cdef Py_ssize_t n_words = cnp.PyArray_SIZE(numbers), t, index
        cdef Types[2] types
        cdef bint is_new
        types[0] = self.ready
        _new_memory = self.new_types(new_words, &types[1])

        cdef Tokens tokens
        memory = scratch(2 * n_words * sizeof(void*))
        tokens.attributes = <const uint64_t**>aligned(memory)
        tokens.rows = <const float**>(tokens.attributes + n_words)
        tokens.ends = <int64_t*>cnp.PyArray_DATA(offsets)
        tokens.n_sentences = cnp.PyArray_SIZE(offsets) - 1
        out_memory = scratch((n_words * self.n_tags + SPARE) * sizeof(float))
        cdef float* out = <float*>aligned(out_memory)
        with nogil:
            for t in range(n_words):
                is_new = number[t] >= self.n_ready
                index = number[t] - is_new * self.n_ready
                tokens.attributes[t] = types[is_new].attributes + index * self.n_kept
                tokens.rows[t] = types[is_new].rows + index * self.type_size
                prefetch(tokens.attributes[t])
            self.score_tokens(&tokens, out)
        cdef cnp.npy_intp[2] shape = [n_words, self.n_tags]
        emissions = cnp.PyArray_SimpleNewFromData(2, shape, cnp.NPY_FLOAT32, out)
        cnp.set_array_base(emissions, out_memory)
        return emissions, offsets


cdef class SumScorer(Scorer):
    """A CRF's emissions: the sum of the weights of a token's features."""

    cdef Templates own       # the templates that look at one word, ordered by its place
    cdef Templates spanning  # those that look at more
    cdef Py_ssize_t[WINDOW + 1] first_own
    cdef object edge_memory
    cdef float* edge_rows

    def __cinit__(
        self, Lexicon lexicon not None, Speller speller not None, Lookup lookup not None, templates
    ):
        cdef Window edge
        own, spanning = [[] for _ in range(WINDOW)], []
        for template in templates:
            offsets = places(template) or {0}
            if len(offsets) > 1 or None in offsets:
                spanning.append(template)
            else:
                own[offsets.pop() + REACH].append(template)
        self.own = Templates(sum(own, []), ATTRIBUTES)
        self.spanning = Templates(spanning, ATTRIBUTES)
        for place in range(WINDOW):
            self.first_own[place + 1] = self.first_own[place] + len(own[place])
            edge.at[place] = self.own.edge
        self.prepare(lexicon, speller, lookup, WINDOW, self.spanning.n_used)
        self.edge_memory = scratch((self.type_size + SPARE) * sizeof(float))
        self.edge_rows = <float*>aligned(self.edge_memory)
        self.score_types(&edge, 1, self.edge_rows)

    cdef void score_types(self, const Window* types, Py_ssize_t n, float* rows) noexcept nogil:
        """rows[type, place]: what a word adds to the token that sees it at that place."""
        cdef uint64_t[MOST_KEYS] keys
        cdef const float* terms[MOST_KEYS]
        cdef Sum[TYPE_RUN * WINDOW] sums
        cdef Py_ssize_t t, place, first
        self.own.fill_keys(types, n, keys)
        for t in range(n):
            for place in range(WINDOW):
                first = t * self.own.size + self.first_own[place]
                sums[t * WINDOW + place] = Sum(
                    &keys[first], &terms[first], rows + (t * WINDOW + place) * self.n_tags,
                    self.first_own[place + 1] - self.first_own[place], 0,
                )
        self.lookup.add_up(sums, n * WINDOW)

    cdef int score_tokens(self, const Tokens* tokens, float* out) except -1 nogil:
        """Works through runs of tokens, which cross the ends of sentences."""
        cdef Py_ssize_t n_keys = self.spanning.size, n_words = tokens.ends[tokens.n_sentences]
        cdef Py_ssize_t run = min(MOST_KEYS // (n_keys + WINDOW), RUN), spent = 0
        cdef Py_ssize_t first, n, t, k, b = 0, start = 0, length = 0
        cdef uint64_t casing = 0
        cdef uint64_t[RUN] casings
        cdef uint64_t[MOST_KEYS] keys
        cdef const float* terms[MOST_KEYS]
        cdef const float** rows
        cdef Window[RUN] windows
        cdef Sum[RUN] sums
        for first from 0 <= first < n_words by run:
            n = min(n_words - first, run)
            for t in range(n):
                while first + t == start + length:
                    start, length, b = tokens.ends[b], tokens.ends[b + 1] - tokens.ends[b], b + 1
                    casing = self.spanning.casing(tokens.attributes + start, length)
                look_around(
                    <const void**>tokens.attributes + start, length, first + t - start,
                    self.spanning.edge, <const void**>windows[t].at,
                )
                casings[t], windows[t].at[CASING] = casing, &casings[t]
                rows = &terms[t * (n_keys + WINDOW)]
                look_around(
                    <const void**>tokens.rows + start, length, first + t - start, self.edge_rows,
                    <const void**>rows,
                )
                for k in range(WINDOW):
                    rows[k] += k * self.n_tags
                for k from 0 <= k < min(self.type_size + 2 * SPARE, 288) by 16:
                    prefetch(tokens.rows[first + t] + k)
                sums[t] = Sum(
                    &keys[t * n_keys], rows, out + (first + t) * self.n_tags, n_keys, WINDOW
                )
            self.spanning.fill_keys(windows, n, keys)
            self.lookup.add_up(sums, n)
            spend(&spent, n * (self.type_size + 64 * n_keys))
        return 0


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
        self.prepare(lexicon, Speller(), lookup, 1, 0)

    cdef void score_types(self, const Window* types, Py_ssize_t n, float* rows) noexcept nogil:
        cdef uint64_t[MOST_KEYS] keys
        cdef Py_ssize_t n_levels = self.levels.size, t, k
        cdef float count
        self.levels.fill_keys(types, n, keys)
        for k in range(n * n_levels):
            expect(&self.lookup.table, keys[k])
        for t in range(n):
            count = self.strengths[n_levels - 1] + self.lookup.interpolate(
                &keys[t * n_levels], self.strengths, n_levels, self.prior, rows
            )
            for k in range(self.n_tags):
                rows[k] = logf(max(rows[k] * count, <float>1e-37)) - self.log_tag_counts[k]
            rows += self.n_tags

    cdef int score_tokens(self, const Tokens* tokens, float* out) except -1 nogil:
        cdef Py_ssize_t n_words = tokens.ends[tokens.n_sentences], t
        for t in range(n_words):
            prefetch(tokens.rows[min(t + 16, n_words - 1)])
            prefetch(tokens.rows[min(t + 16, n_words - 1)] + 16)
            memcpy(out + t * self.n_tags, tokens.rows[t], self.n_tags * sizeof(float))
        return 0
