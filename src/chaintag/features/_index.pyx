"""Numbers the feature keys of a training set, and counts them."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int32_t, uint64_t

from chaintag._runtime cimport data, spend
from chaintag.features._table cimport Slot, Table, expect, find, new_table

cnp.import_array()

cdef enum:
    AHEAD = 32  # how many keys early to ask for memory


cdef class FeatureIndex:
    cdef Table table
    cdef object memory
    cdef Py_ssize_t size

    def __cinit__(self):
        self.memory = new_table(&self.table, 1 << 12)

    cdef grow(self):
        cdef Table larger
        cdef uint64_t place
        memory = new_table(&larger, self.table.mask + 1)
        for place in range(self.table.mask + 1):
            if self.table.slots[place].key:
                find(&larger, self.table.slots[place].key)[0] = self.table.slots[place]
        self.table, self.memory = larger, memory

    def add(self, cnp.ndarray keys not None, cnp.ndarray numbers not None):
        """Write each key's number, in order of first sight, into `numbers`; -1 for key 0."""
        cdef Py_ssize_t n_keys = cnp.PyArray_SIZE(keys), n, spent = 0
        cdef const uint64_t* key = <uint64_t*>data(keys, cnp.NPY_UINT64, n_keys)
        cdef int32_t* number = <int32_t*>data(numbers, cnp.NPY_INT32, n_keys)
        cdef Slot* slot
        with nogil:
            for n in range(n_keys):
                expect(&self.table, key[min(n + AHEAD, n_keys - 1)])
                if not key[n]:
                    number[n] = -1
                    continue
                slot = find(&self.table, key[n])
                if not slot.key:
                    slot[0] = Slot(key[n], self.size, 0)
                    self.size += 1
                number[n] = slot.value
                slot.count += 1
                if 4 * self.size > 3 * <Py_ssize_t>self.table.mask:
                    with gil:
                        self.grow()
                spend(&spent, 0)

    def keys_and_counts(self):
        """Both in the order of the numbers."""
        keys, counts = np.empty(self.size, np.uint64), np.empty(self.size, np.int32)
        cdef uint64_t* key = <uint64_t*>cnp.PyArray_DATA(keys)
        cdef int32_t* count = <int32_t*>cnp.PyArray_DATA(counts)
        cdef uint64_t place
        cdef Slot slot
        for place in range(self.table.mask + 1):
            slot = self.table.slots[place]
            if slot.key:
                key[slot.value], count[slot.value] = slot.key, slot.count
        return keys, counts
