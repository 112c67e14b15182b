"""From hashed keys to the places of their weights, and so to scores."""

import numpy as np

cimport numpy as cnp
from libc.string cimport memcpy

from chaintag._support.hash_table cimport Slot, find, new_table, prefetch_slot
from chaintag._support.runtime cimport aligned, count_work, memory_of, prefetch, scratch
from chaintag.chain.vectors cimport SPARE
from chaintag.features.templates cimport RUN
from chaintag.linear.weights cimport Terms, WeightsView, prefetch_weights

cnp.import_array()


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
        self, Keys asked, Py_ssize_t n_sums, const void** ready, Py_ssize_t n_ready, float* out
    ) noexcept nogil:
        """Overwrites `asked`. The other arguments are those of `Weights.score`.

        Waiting for memory is most of the cost, so each pass asks for what the next one needs.
        """
        cdef HashTable table = self.table
        cdef WeightsView view = self.weights.view
        cdef const uint64_t* sieve = &self.sieve[0]
        cdef uint64_t key
        cdef Py_ssize_t s, n, first = 0, n_keys = 0
        for n in range(asked.starts[n_sums]):
            prefetch(sieve + sieve_word(&table, asked.keys[n]))
        for s in range(n_sums):
            for n in range(first, asked.starts[s + 1]):
                key = asked.keys[n_keys] = asked.keys[n]
                n_keys += (key != 0) & (sieve_bits(key) & ~sieve[sieve_word(&table, key)] == 0)
            first, asked.starts[s + 1] = asked.starts[s + 1], n_keys
        for n in range(n_keys):
            prefetch_slot(&table, asked.keys[n])
        for n in range(n_keys):
            asked.places[n] = find(&table, asked.keys[n]).value
            prefetch_weights(&view, asked.places[n])
        self.weights.score(Terms(asked.starts, asked.places, NULL), n_sums, ready, n_ready, out)

    def emissions(self, const uint64_t[:, ::1] keys not None):
        """[N, K]: the sum of the weights of each row of keys."""
        cdef Py_ssize_t n_words = keys.shape[0], width = keys.shape[1], first, t, n, work_done = 0
        memory = scratch(8 * keys_size(RUN * width, RUN))
        cdef Keys asked = keys_at(<uint64_t*>aligned(memory), RUN * width)
        result = np.empty(n_words * self.n_tags + SPARE, np.float32)
        cdef float* out = <float*>cnp.PyArray_DATA(result)
        with nogil:
            for first from 0 <= first < n_words by RUN:
                n = min(n_words - first, RUN)
                memcpy(asked.keys, &keys[first, 0], 8 * n * width)
                for t in range(n + 1):
                    asked.starts[t] = t * width
                self.add_up(asked, n, NULL, 0, out + first * self.n_tags)
                count_work(&work_done, RUN * width * (32 + self.n_tags))
        return result[:n_words * self.n_tags].reshape(n_words, self.n_tags)
