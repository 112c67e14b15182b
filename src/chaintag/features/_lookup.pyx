"""A model's weights, laid out for scoring.

A key with weights for a good share of the tags has a dense row, and its slot's value is that
row's number. Any other has `count` sparse entries from `value` on. Row 0 is all zeros, so the
empty slot that a missing key finds needs no test.
"""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport uint16_t

from chaintag._runtime cimport aligned, data, scratch, spend
from chaintag.features._table cimport Slot, expect, find, new_table

cnp.import_array()

cdef enum:
    DENSE_SHARE = 12  # a vector add serves this many tags in the time of one scattered add
    SPARE = 16        # `sum_rows` works in whole vectors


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
        self.memory = (dense, entries, new_table(&self.table, n_keys))
        self.dense, self.entries = <float*>cnp.PyArray_DATA(dense), <Entry*>aligned(entries)
        self.kernels, self.n_tags = kernels, n_tags
        with nogil:
            for n in range(n_keys):
                expect(&self.table, keys[min(n + 8, n_keys - 1)])
                if counts[n] * DENSE_SHARE >= n_tags:
                    find(&self.table, keys[n])[0] = Slot(keys[n], n_dense, 0)
                    for e in range(first, first + counts[n]):
                        self.dense[n_dense * n_tags + tags[e]] = value[e]
                    n_dense += 1
                elif counts[n]:
                    find(&self.table, keys[n])[0] = Slot(keys[n], n_sparse, counts[n])
                    for e in range(first, first + counts[n]):
                        self.entries[n_sparse] = Entry(tags[e], value[e])
                        n_sparse += 1
                first += counts[n]

    cdef void sum(
        self, const uint64_t* keys, Py_ssize_t n_keys, const float** rows, Py_ssize_t n_rows,
        float* out,
    ) noexcept nogil:
        """out = the keys' weights plus the rows given. `rows` and `out` must have room to spare."""
        cdef const Slot* sparse[MOST_ROWS]
        cdef const Slot* slot
        cdef Py_ssize_t n, e, n_sparse = 0
        for n in range(n_keys):
            slot = sparse[n_sparse] = find(&self.table, keys[n])
            rows[n_rows] = self.dense + slot.value * self.n_tags
            n_rows += (slot.count == 0) & (slot.value != 0)
            n_sparse += slot.count != 0
        self.kernels.sum_rows(<const void**>rows, NULL, n_rows, self.n_tags, out)
        for n in range(n_sparse):
            for e in range(sparse[n].value, sparse[n].value + sparse[n].count):
                out[self.entries[e].tag] += self.entries[e].weight

    # Here the weights are counts. From p = base, each key in turn refines the estimate:
    #   p[k] <- (counts[key, k] + strength * p[k]) / (sum_k counts[key, k] + strength)
    # Unrolled from the last key, that is one weighted sum of the rows.
    cdef float interpolate(
        self, const uint64_t* keys, const float* strengths, Py_ssize_t n_keys, const float* base,
        float* out,
    ) noexcept nogil:
        """Returns the last key's total count."""
        cdef const Slot* slots[MOST_ROWS]
        cdef const float* rows[MOST_ROWS]
        cdef float[MOST_ROWS] shares, factors
        cdef float remaining = 1, total, last_total = 0
        cdef Py_ssize_t n, e, n_rows = 0
        for n in range(n_keys):
            expect(&self.table, keys[n])
        for n in range(n_keys - 1, -1, -1):
            slots[n], total = find(&self.table, keys[n]), 0
            if not slots[n].key:
                continue
            for e in range(slots[n].value, slots[n].value + slots[n].count):
                total += self.entries[e].weight
            if not slots[n].count:
                rows[n_rows], total = self.dense + slots[n].value * self.n_tags, 0
                for e in range(self.n_tags):
                    total += rows[n_rows][e]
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
        cdef Py_ssize_t n_words = keys.shape[0], n_keys = min(keys.shape[1], MOST_ROWS - 1)
        cdef const uint64_t* key = <uint64_t*>data(keys, cnp.NPY_UINT64, n_words * n_keys)
        cdef const float* rows[MOST_ROWS]
        cdef Py_ssize_t t, n, spent = 0
        result = np.empty(n_words * self.n_tags + SPARE, np.float32)
        cdef float* out = <float*>cnp.PyArray_DATA(result)
        with nogil:
            for t in range(n_words):
                for n in range(n_keys if t + 2 < n_words else 0):
                    expect(&self.table, key[(t + 2) * n_keys + n])
                self.sum(key + t * n_keys, n_keys, rows, 0, out + t * self.n_tags)
                spend(&spent, n_keys * (32 + self.n_tags))
        return result[:n_words * self.n_tags].reshape(n_words, self.n_tags)
