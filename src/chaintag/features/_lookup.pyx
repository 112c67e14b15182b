"""A model's weights, laid out for scoring.

A key with weights for a good share of the tags has a dense row, and its slot's value is that
row's number. Any other has `count` sparse entries from `value` on. Row 0 is all zeros, so the
empty slot that a missing key finds needs no test.
"""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport uint16_t

from chaintag._runtime cimport aligned, data, prefetch, scratch, spend
from chaintag.features._table cimport Slot, expect, find, new_table
from chaintag.features._templates cimport MOST_TEMPLATES, RUN

cnp.import_array()

cdef enum:
    DENSE_SHARE = 12  # a vector add serves this many tags in the time of one scattered add
    SPARE = 16        # `sum_rows` works in whole vectors


# Most keys that span words are not in the table. A Bloom filter, small enough to stay in cache,
# turns those away: each key in the table sets two bits in one of its words.
cdef inline uint64_t sieve_word(const Table* table, uint64_t key) noexcept nogil:
    return (key & table.mask) >> 4


cdef inline uint64_t sieve_bits(uint64_t key) noexcept nogil:
    return 1ULL << (key >> 40 & 63) | 1ULL << (key >> 46 & 63)


cdef class Lookup:
    def __cinit__(self, weights, Kernels kernels not None):
        """`weights` is a checked `Weights`; `kernels` are float32."""
        cdef Py_ssize_t n_keys = len(weights.keys), n_tags = kernels.n_tags, n, e
        cdef Py_ssize_t n_entries = weights.counts.sum(), n_dense = 1, n_sparse = 0, first = 0
        cdef const uint64_t* keys = <uint64_t*>data(weights.keys, cnp.NPY_UINT64, n_keys)
        cdef const uint16_t* counts = <uint16_t*>data(weights.counts, cnp.NPY_UINT16, n_keys)
        cdef const uint16_t* tags = <uint16_t*>data(weights.tags, cnp.NPY_UINT16, n_entries)
        values = weights.values.astype(np.float32)
        cdef const float* value = <float*>data(values, cnp.NPY_FLOAT32, n_entries)
        is_dense = weights.counts.astype(np.int64) * DENSE_SHARE >= n_tags
        dense = np.zeros((1 + is_dense.sum()) * n_tags + SPARE, np.float32)
        entries = scratch(weights.counts[~is_dense].sum() * sizeof(Entry))
        totals = np.zeros(1 + is_dense.sum(), np.float32)
        self.dense_totals = <float*>cnp.PyArray_DATA(totals)
        slots = new_table(&self.table, n_keys)
        sieve = np.zeros(self.table.mask // 16 + 1, np.uint64)
        self.sieve = <uint64_t*>cnp.PyArray_DATA(sieve)
        self.memory = (dense, totals, entries, slots, sieve)
        self.dense, self.entries = <float*>cnp.PyArray_DATA(dense), <Entry*>aligned(entries)
        self.kernels, self.n_tags = kernels, n_tags
        with nogil:
            for n in range(n_keys):
                expect(&self.table, keys[min(n + 8, n_keys - 1)])
                self.sieve[sieve_word(&self.table, keys[n])] |= sieve_bits(keys[n])
                if counts[n] * DENSE_SHARE >= n_tags:
                    find(&self.table, keys[n])[0] = Slot(keys[n], n_dense, 0)
                    for e in range(first, first + counts[n]):
                        self.dense[n_dense * n_tags + tags[e]] = value[e]
                        self.dense_totals[n_dense] += value[e]
                    n_dense += 1
                elif counts[n]:
                    find(&self.table, keys[n])[0] = Slot(keys[n], n_sparse, counts[n])
                    for e in range(first, first + counts[n]):
                        self.entries[n_sparse] = Entry(tags[e], value[e])
                        n_sparse += 1
                first += counts[n]

    cdef void add_up(self, Sum* sums, Py_ssize_t n_sums) noexcept nogil:
        """Waiting for memory is most of the cost, so each pass asks for what the next one needs."""
        cdef uint64_t[MOST_KEYS] keys
        cdef Sum* owners[MOST_KEYS]
        cdef const Slot* sparse[MOST_KEYS]
        cdef float* sparse_out[MOST_KEYS]
        cdef Table table = self.table
        cdef const uint64_t* sieve = self.sieve
        cdef const Slot* slot
        cdef const float* row
        cdef Sum* one
        cdef uint64_t key
        cdef Py_ssize_t n_tags = self.n_tags, s, n, e, n_asked = 0, n_keys = 0, n_sparse = 0
        for s in range(n_sums):
            for n in range(sums[s].n_keys):
                keys[n_asked], owners[n_asked] = sums[s].keys[n], sums + s
                prefetch(sieve + sieve_word(&table, keys[n_asked]))
                n_asked += keys[n_asked] != 0
        for n in range(n_asked):
            key, one = keys[n], owners[n]
            keys[n_keys], owners[n_keys] = key, one
            n_keys += sieve[sieve_word(&table, key)] & sieve_bits(key) == sieve_bits(key)
        for n in range(n_keys):
            expect(&table, keys[n])
        for n in range(n_keys):
            one, slot = owners[n], find(&table, keys[n])
            sparse[n_sparse], sparse_out[n_sparse] = slot, one.out
            n_sparse += slot.count != 0
            row = one.rows[one.n_rows] = self.dense + slot.value * (slot.count == 0) * n_tags
            one.n_rows += row != self.dense
            prefetch(row)
            prefetch(row + 16)
            prefetch(row + 31)
        for n in range(n_sparse):
            prefetch(self.entries + sparse[n].value)
        for s in range(n_sums):
            one = sums + s
            self.kernels.sum_rows(<const void**>one.rows, NULL, one.n_rows, n_tags, one.out)
        for n in range(n_sparse):
            for e in range(sparse[n].value, sparse[n].value + sparse[n].count):
                sparse_out[n][self.entries[e].tag] += self.entries[e].weight

    # Here the weights are counts. From p = base, each key in turn refines the estimate:
    #   p[k] <- (counts[key, k] + strength * p[k]) / (sum_k counts[key, k] + strength)
    # Unrolled from the last key, that is one weighted sum of the rows.
    cdef float interpolate(
        self, const uint64_t* keys, const float* strengths, Py_ssize_t n_keys, const float* base,
        float* out,
    ) noexcept nogil:
        """Returns the last key's total count."""
        cdef const Slot* slots[MOST_TEMPLATES]
        cdef const float* rows[MOST_TEMPLATES + 1]
        cdef float[MOST_TEMPLATES + 1] shares, factors
        cdef float remaining = 1, total, last_total = 0
        cdef Py_ssize_t n, e, n_rows = 0
        for n in range(n_keys - 1, -1, -1):
            slots[n], total = find(&self.table, keys[n]), 0
            if not slots[n].key:
                continue
            for e in range(slots[n].value, slots[n].value + slots[n].count):
                total += self.entries[e].weight
            if not slots[n].count:
                rows[n_rows] = self.dense + slots[n].value * self.n_tags
                total = self.dense_totals[slots[n].value]
            shares[n] = factors[n_rows] = remaining / (total + strengths[n])
            n_rows += not slots[n].count
            remaining = shares[n] * strengths[n]
            if n == n_keys - 1:
                last_total = total
        rows[n_rows], factors[n_rows] = base, remaining
        self.kernels.sum_rows(<const void**>rows, factors, n_rows + 1, self.n_tags, out)
        for n in range(n_keys):
            for e in range(slots[n].value, slots[n].value + slots[n].count):
                out[self.entries[e].tag] += shares[n] * self.entries[e].weight
        return last_total

    def emissions(self, cnp.ndarray keys not None):
        """[N, K]: the sum of the weights of each row of keys."""
        cdef Py_ssize_t n_words = keys.shape[0], n_keys = min(keys.shape[1], MOST_TEMPLATES)
        cdef const uint64_t* key = <uint64_t*>data(keys, cnp.NPY_UINT64, n_words * n_keys)
        cdef Py_ssize_t run = min(MOST_KEYS // max(n_keys, 1), RUN), first, t, n, spent = 0
        cdef const float* rows[MOST_KEYS]
        cdef Sum[RUN] sums
        result = np.empty(n_words * self.n_tags + SPARE, np.float32)
        cdef float* out = <float*>cnp.PyArray_DATA(result)
        with nogil:
            for first from 0 <= first < n_words by run:
                n = min(n_words - first, run)
                for t in range(n):
                    sums[t] = Sum(key, &rows[t * n_keys], out, n_keys, 0)
                    key += n_keys
                    out += self.n_tags
                self.add_up(sums, n)
                spend(&spent, MOST_KEYS * (32 + self.n_tags))
        return result[:n_words * self.n_tags].reshape(n_words, self.n_tags)
