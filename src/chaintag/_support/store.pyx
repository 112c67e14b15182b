"""A cache of bounded size, from keys to blocks of bytes.

An entry never changes or moves, so a thread that holds the store can read those that it has found
without the GIL. It finds and keeps them in a critical section.
"""

cimport cython
from libc.string cimport memcpy

from chaintag._support.hash_table cimport Slot, grown, new_table
from chaintag._support.runtime cimport aligned, scratch

cdef enum:
    MOST_ENTRIES = 200_000
    PATIENCE = 16  # times its entries that a full one refuses; its first are often the commonest
    FIRST_PLACE = 64  # 0 stands for none


cdef class Store:
    def __cinit__(self, Py_ssize_t most_bytes):
        """Memory is taken only as it is filled."""
        self.table_memory, self.memory = new_table(&self.table, 512), scratch(most_bytes)
        self.entries, self.most_bytes = <char*>aligned(self.memory), most_bytes
        self.n_bytes = FIRST_PLACE

    cdef keep(self, uint64_t key, const void* entry, Py_ssize_t n_bytes):
        """A copy, unless it has one or is full."""
        if self.n_entries >= MOST_ENTRIES or self.n_bytes + n_bytes > self.most_bytes:
            self.n_refused += 1
            self.is_spent = self.n_refused > PATIENCE * self.n_entries
            return
        if 2 * self.n_entries >= <Py_ssize_t>self.table.mask:
            self.table_memory = grown(&self.table)
        cdef Slot* slot = find(&self.table, key)
        if not slot.key:
            memcpy(self.entries + self.n_bytes, entry, n_bytes)
            slot[0] = Slot(key, self.n_bytes, 0)
            self.n_entries += 1
            self.n_bytes += n_bytes


cdef class Cache:
    """Holds a store, and replaces it once it is spent."""

    def __cinit__(self, Py_ssize_t most_bytes):
        self.most_bytes = most_bytes

    cdef Store store(self):
        with cython.critical_section(self):
            if self.current is None or self.current.is_spent:
                self.current = Store(self.most_bytes)
            return self.current
