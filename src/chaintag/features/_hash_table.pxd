# An open-addressing table from scrambled 64-bit keys to numbers. Key 0 marks an empty slot.

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memset

from chaintag._support.runtime cimport aligned, prefetch, scratch

cdef struct Slot:
    uint64_t key
    int32_t value
    float total  # of the weights at that place, where a `Lookup` was asked to keep it

cdef struct HashTable:
    Slot* slots
    uint64_t mask


cdef inline object new_table(HashTable* table, Py_ssize_t most_keys):
    """Returns the table's memory. It is at most half full with `most_keys` in it."""
    cdef Py_ssize_t size = 8
    while size < 2 * most_keys:
        size *= 2
    memory = scratch(size * sizeof(Slot))
    table.slots, table.mask = <Slot*>aligned(memory), size - 1
    memset(table.slots, 0, size * sizeof(Slot))
    return memory


cdef inline Slot* find(const HashTable* table, uint64_t key) noexcept nogil:
    """The key's slot, or else the empty one where it belongs, whose fields are all 0."""
    cdef uint64_t place = key & table.mask
    while (table.slots[place].key != key) & (table.slots[place].key != 0):
        place = (place + 1) & table.mask
    return table.slots + place


cdef inline void prefetch_slot(const HashTable* table, uint64_t key) noexcept nogil:
    prefetch(table.slots + (key & table.mask))
