"""An HMM's emissions, by Bayes' rule from tag counts under ever more specific keys:

    P(word | tag) = P(tag | word) * (count(word) + strength) / total(tag)

From p = P(tag), each level's key in turn refines the estimate of P(tag | word):

    p[k] <- (counts[key, k] + strength * p[k]) / (sum_k counts[key, k] + strength)

Unrolled from the last key, that is one weighted sum of the rows of counts.
"""

from chaintag.features.grammar import parse

cimport numpy as cnp
from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from chaintag._support.hash_table cimport Slot, find, prefetch_slot
from chaintag._support.runtime cimport prefetch
from chaintag.data.column cimport Column
from chaintag.features._type_scorer cimport TypeScorer, rows_of
from chaintag.features.lookup cimport Lookup
from chaintag.features.type_cache cimport AHEAD, Tokens
from chaintag.features.word_types cimport WordTypes
from chaintag.linear.weights cimport Terms

cnp.import_array()

cdef enum:
    MOST_LEVELS = 256


cdef class BackoffScorer(TypeScorer):
    cdef const float[::1] strengths, prior, log_totals
    cdef float temperature

    def __cinit__(
        self, Lookup lookup not None, list levels not None, strengths, tag_counts, log_totals,
        float temperature,
    ):
        """`lookup` has the counts, with their totals."""
        if not 0 < len(levels) == len(strengths) <= MOST_LEVELS:
            raise ValueError("each level needs a strength")
        if not len(tag_counts) == len(log_totals) == lookup.n_tags:
            raise ValueError("each tag needs a count and a total")
        if any([term.offset for terms in parse(levels) for term in terms]):
            raise ValueError("a level can look only at its own word")
        self.strengths, self.temperature = strengths, temperature
        self.prior, self.log_totals = tag_counts / tag_counts.sum(), log_totals
        self.prepare(WordTypes(), lookup, levels, 1, [])

    cdef void score_types(self, uint64_t* keys, Py_ssize_t n_types, float* rows) noexcept nogil:
        cdef Py_ssize_t n_levels = self.own.size, t, k
        for k in range(n_types * n_levels):
            prefetch_slot(&self.lookup.table, keys[k])
        for t in range(n_types):
            self.score_type(keys + t, n_types, rows + t * self.n_tags)

    cdef inline void score_type(
        self, const uint64_t* keys, Py_ssize_t stride, float* row
    ) noexcept nogil:
        cdef int32_t[MOST_LEVELS] places
        cdef float[MOST_LEVELS] shares
        cdef int64_t[2] starts = [0, 0]
        cdef Py_ssize_t last = self.own.size - 1, level, k
        cdef float remaining = 1, count = self.strengths[last], estimate
        cdef const Slot* slot
        for level in range(last, -1, -1):
            slot = find(&self.lookup.table, keys[level * stride])
            if slot.key:
                places[starts[1]] = slot.value
                shares[starts[1]] = remaining / (slot.total + self.strengths[level])
                remaining = shares[starts[1]] * self.strengths[level]
                count += slot.total if level == last else 0
                starts[1] += 1
        self.lookup.weights.score(Terms(&starts[0], &places[0], &shares[0]), 1, NULL, 0, row)
        for k in range(self.n_tags):
            estimate = (row[k] + remaining * self.prior[k]) * count
            row[k] = (logf(max(estimate, <float>1e-37)) - self.log_totals[k]) / self.temperature

    def emissions(self, batch):
        """[N, K]"""
        cdef Tokens tokens
        words = <Column?>batch.types
        _entries = self.open_tokens(words, &tokens)
        emissions = self.new_emissions(tokens.size)
        cdef float* out = <float*>cnp.PyArray_DATA(emissions)
        cdef Py_ssize_t n_tags = self.n_tags, t
        cdef const float* later
        with nogil:
            for t in range(tokens.size):
                later = rows_of(&tokens, min(t + AHEAD, tokens.size - 1), 0)
                prefetch(later)
                prefetch(later + 16)
                memcpy(out + t * n_tags, rows_of(&tokens, t, 0), n_tags * sizeof(float))
        return emissions
