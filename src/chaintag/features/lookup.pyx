"""From hashed keys to the places of their weights, and so to scores."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from chaintag._support.hash_table cimport Slot, find, new_table, prefetch_slot
from chaintag._support.runtime cimport aligned, count_work, memory_of, prefetch, scratch
from chaintag.chain.vectors cimport SPARE
from chaintag.features.templates cimport RUN
from chaintag.linear.weights cimport Terms, WeightsView, prefetch_weights

cnp.import_array()

cdef enum:
    GROUP = 64  # keys, or a few more, whose weights are asked for together
    LARGE_TABLE = 1 << 18  # slots; the sieve of a smaller one stays in cache


# Most keys that span words are not in the table. A Bloom filter, small enough to stay in cache,
# turns those away: each key in the table sets two bits in one of its words.
cdef inline uint64_t sieve_word(const HashTable* table, uint64_t key) noexcept nogil:
    return (key & table.mask) >> 4


cdef inline uint64_t sieve_bits(uint64_t key) noexcept nogil:
    return 1ULL << (key >> 40 & 63) | 1ULL << (key >> 46 & 63)


cdef class Lookup:
    """A missing key finds an empty slot, and so place 0, which holds zeros."""

    def __cinit__(self, keys, Weights weights not None, totals=None):
        """Feature n of the float32 `weights` has the key keys[n]."""
        cdef Py_ssize_t n_keys = len(weights.places), n
        cdef const uint64_t* key = <uint64_t*>memory_of(keys, cnp.NPY_UINT64, n_keys)
        cdef const int32_t* place = <int32_t*>memory_of(weights.places, cnp.NPY_INT32, n_keys)
        cdef const float* total = <float*>memory_of(totals, cnp.NPY_FLOAT32, n_keys)
        memory_of(weights.values, cnp.NPY_FLOAT32, 0)
        self.weights, self.n_tags = weights, weights.view.n_tags
        self.memory = new_table(&self.table, n_keys)
        self.sieve = np.zeros(self.table.mask // 16 + 1, np.uint64)
        with nogil:
            for n in range(n_keys):
                prefetch_slot(&self.table, key[min(n + 8, n_keys - 1)])
                self.sieve[sieve_word(&self.table, key[n])] |= sieve_bits(key[n])
                find(&self.table, key[n])[0] = Slot(key[n], place[n], total[n] if total else 0)

    cdef void add_up(
        self, Keys asked, const void** ready, Py_ssize_t n_ready, float* out
    ) noexcept nogil:
        """The other arguments are those of `Weights.score`, with a word for each row.

        Waiting for memory is most of the cost, so each step asks for what a later one needs.
        """
        cdef HashTable table = self.table
        cdef WeightsView view = self.weights.view
        cdef const uint64_t* sieve = &self.sieve[0]
        cdef Py_ssize_t n_items = asked.n_items, size = asked.firsts[asked.n_rows] * n_items
        cdef uint64_t* kept = asked.keys + size
        cdef int32_t* places = <int32_t*>(kept + size + 1)
        cdef int64_t* starts = <int64_t*>(kept + 2 * size + 1)
        cdef Py_ssize_t n_kept = 0, n_sums = 0, scored = 0, found = 0, end, t, row, n
        cdef uint64_t key, passes
        for n in range(size if table.mask >= LARGE_TABLE else 0):
            prefetch(sieve + sieve_word(&table, asked.keys[n]))
        starts[0] = 0
        for t in range(n_items):
            for row in range(asked.n_rows):
                for n in range(asked.firsts[row], asked.firsts[row + 1]):
                    key = kept[n_kept] = asked.keys[n * n_items + t]
                    passes = sieve_bits(key) & ~sieve[sieve_word(&table, key)] == 0
                    prefetch_slot(&table, key & -passes)
                    n_kept += passes
                n_sums += 1
                starts[n_sums] = n_kept
        while scored < n_sums:
            end = min(found + 1, n_sums)
            while end < n_sums and starts[end] < starts[found] + GROUP:
                end += 1
            for n in range(starts[found], starts[end]):
                places[n] = find(&table, kept[n]).value
                prefetch_weights(&view, places[n])
            self.weights.score(
                Terms(starts + scored, places, NULL), found - scored, ready + scored * n_ready,
                n_ready, out + scored * self.n_tags,
            )
            scored, found = found, end

    def emissions(self, const uint64_t[:, ::1] keys not None):
        """[N, K]: the sum of the weights of each row of keys."""
        cdef Py_ssize_t n_words = keys.shape[0], width = keys.shape[1], first, t, n, work_done = 0
        cdef Py_ssize_t[2] firsts = [0, width]
        memory = scratch(8 * keys_size(width, RUN, 1))
        cdef Keys asked = Keys(<uint64_t*>aligned(memory), 0, 1, &firsts[0])
        result = np.empty(n_words * self.n_tags + SPARE, np.float32)
        cdef float* out = <float*>cnp.PyArray_DATA(result)
        with nogil:
            for first from 0 <= first < n_words by RUN:
                asked.n_items = min(n_words - first, RUN)
                for t in range(asked.n_items):
                    for n in range(width):
                        asked.keys[n * asked.n_items + t] = keys[first + t, n]
                self.add_up(asked, NULL, 0, out + first * self.n_tags)
                count_work(&work_done, RUN * width * (32 + self.n_tags))
        return result[:n_words * self.n_tags].reshape(n_words, self.n_tags)
