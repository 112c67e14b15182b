# An open-addressing table from scrambled 64-bit keys to numbers. Key 0 marks an empty slot.

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memset

from chaintag._support.runtime cimport aligned, prefetch, scramble, scratch

cdef struct Slot:
    uint64_t key
    int32_t value
    float total  # of the weights at that place, where a `Lookup` was asked to keep it

cdef struct HashTable:
    Slot* slots
    uint64_t mask


# Model files hold the results of these two, so they must never change.
cdef inline uint64_t extend(uint64_t run, uint64_t value) noexcept nogil:
    run = (run ^ value) * 0x9E3779B97F4A7C15ULL
    return run ^ (run >> 29)


cdef inline uint64_t as_key(uint64_t run) noexcept nogil:
    return scramble(run) | 1ULL << 63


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


cdef inline object grown(HashTable* table):
    """Moves it to memory that is four times as large, and returns that."""
    cdef HashTable old = table[0]
    cdef size_t n
    memory = new_table(table, 2 * (old.mask + 1))
    for n in range(old.mask + 1):
        if old.slots[n].key:
            find(table, old.slots[n].key)[0] = old.slots[n]
    return memory
