"""Numbers the keys of a training set's features, in order of first sight."""

from functools import partial

import numpy as np

from chaintag._support.threads import thread_map
from chaintag.linear import Features

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint64_t

from chaintag._support.hash_table cimport HashTable, Slot, find, new_table, prefetch_slot
from chaintag._support.runtime cimport count_work, memory_of

cnp.import_array()

cdef enum:
    AHEAD = 32  # how many keys early to ask for memory


def number_keys(key_batches, Py_ssize_t n_words, Py_ssize_t n_templates, shares=None, threads=1):
    """The `Features` of words whose keys come as arrays [words, templates], and each one's key.

    A feature gets its template's value among the `shares`, if there are any.
    With a second thread, one batch is numbered while this thread makes the next.
    """
    cdef Index index = Index(np.ones(n_templates) if shares is None else shares, n_templates)
    starts, numbers = np.zeros(n_words + 1, np.int64), np.empty(n_words * n_templates, np.int32)
    cdef Py_ssize_t done = 0
    make = partial(next, iter(key_batches), None)
    keys = make()
    while keys is not None:
        if keys.shape[1] != n_templates or done + len(keys) > n_words:
            raise ValueError("there are more keys than words and templates")
        tasks = make, partial(index.add, keys, starts[done:], numbers)
        done += len(keys)
        keys = thread_map(lambda task: task(), tasks, threads)[0]
    keys, of_features = index.contents()
    numbers, shares = numbers[:starts[n_words]], None if shares is None else of_features
    return Features(starts, numbers, None, index.size, shares), keys


cdef class Index:
    cdef HashTable table
    cdef object memory
    cdef Py_ssize_t size
    cdef const float[::1] shares

    def __cinit__(self, shares, Py_ssize_t n_templates):
        self.shares = np.array(shares, np.float32).reshape(n_templates)
        self.memory = new_table(&self.table, 1 << 12)

    cdef grow(self):
        cdef HashTable larger
        cdef uint64_t place
        memory = new_table(&larger, self.table.mask + 1)
        with nogil:
            for place in range(self.table.mask + 1):
                if self.table.slots[place].key:
                    find(&larger, self.table.slots[place].key)[0] = self.table.slots[place]
        self.table, self.memory = larger, memory

    def add(self, cnp.ndarray keys, cnp.ndarray all_starts, cnp.ndarray all_numbers):
        """Continues from numbers[starts[0]]. Key 0 is no feature."""
        cdef Py_ssize_t n_words = keys.shape[0], width = keys.shape[1], n_keys = n_words * width
        cdef const uint64_t* key = <uint64_t*>memory_of(keys, cnp.NPY_UINT64, n_keys)
        cdef int64_t* starts = <int64_t*>memory_of(all_starts, cnp.NPY_INT64, n_words + 1)
        cdef int32_t* numbers = <int32_t*>memory_of(all_numbers, cnp.NPY_INT32, starts[0] + n_keys)
        cdef Py_ssize_t t, n, end = starts[0], work_done = 0
        cdef Slot* slot
        with nogil:
            for t in range(n_words):
                for n in range(t * width, (t + 1) * width):
                    prefetch_slot(&self.table, key[min(n + AHEAD, n_keys - 1)])
                    if not key[n]:
                        continue
                    slot = find(&self.table, key[n])
                    if not slot.key:
                        slot[0] = Slot(key[n], self.size, self.shares[n - t * width])
                        self.size += 1
                    numbers[end] = slot.value
                    end += 1
                    if 4 * self.size > 3 * <Py_ssize_t>self.table.mask:
                        with gil:
                            self.grow()
                starts[t + 1] = end
                count_work(&work_done, 64 * width)

    cdef contents(self):
        """Each feature's key and share."""
        keys, shares = np.empty(self.size, np.uint64), np.empty(self.size, np.float32)
        cdef uint64_t* key = <uint64_t*>cnp.PyArray_DATA(keys)
        cdef float* share = <float*>cnp.PyArray_DATA(shares)
        cdef uint64_t place
        cdef Slot slot
        for place in range(self.table.mask + 1):
            slot = self.table.slots[place]
            if slot.key:
                key[slot.value], share[slot.value] = slot.key, slot.total
        return keys, shares
