"""A pre-token, which stands between white space, is cut into words once, wherever it comes up."""

import os

import numpy as np

cimport cython
from libc.stdint cimport uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from chaintag._support.buffer cimport appended, n_items, room
from chaintag._support.hash_table cimport Slot, extend, find, new_table, prefetch_slot
from chaintag._support.runtime cimport aligned, scramble, scratch
from chaintag.tokenizer._text cimport CLASSES, SPACE, CodePoints, next_paragraph

cdef enum:
    MOST_ENTRIES = 200_000
    MOST_BYTES = 16 << 20
    LONGEST_KEPT = 64
    AHEAD = 16  # how many pre-tokens early to ask for memory

# So that nobody can write two pre-tokens with one key.
cdef uint64_t SEED = int.from_bytes(os.urandom(8), "little")


cdef inline Py_ssize_t entry_size(const Pretoken* pretoken) noexcept nogil:
    return sizeof(Entry) + (pretoken.end - pretoken.start) // 8 * 8


cdef int find_pretokens(Text text, Pretokens* found) except -1 nogil:
    """A key holds the length, so an entry always fits."""
    cdef const uint32_t* classes = CLASSES
    cdef Paragraph paragraph = Paragraph(0, 0, 0)
    cdef Py_ssize_t n, start, end
    cdef uint64_t key
    while next_paragraph(text, &paragraph):
        (<Paragraph*>appended(&found.paragraphs, sizeof(Paragraph)))[0] = paragraph
        n, end = paragraph.start, paragraph.end
        while n < end:
            while classes[text.codes[n]] & SPACE:
                n += 1
            start, key = n, SEED
            while n < end and not classes[text.codes[n]] & SPACE:
                key = extend(key, text.codes[n])
                n += 1
            key = scramble(key) >> 7 | <uint64_t>(n - start) << 57
            (<Pretoken*>appended(&found.items, sizeof(Pretoken)))[0] = Pretoken(
                start, n, key if n - start <= LONGEST_KEPT else 0, NULL
            )
    return 0


cdef void release(Pretokens* found) noexcept nogil:
    free(found.items.data)
    free(found.paragraphs.data)
    free(found.new.data)
    free(found.new_entries.data)


cdef class PretokenCache:
    """Threads can share one, as an entry never changes or moves. A full one is to be replaced."""

    def __cinit__(self):
        self.table_memory, self.memory = new_table(&self.table, 512), scratch(MOST_BYTES)

    cdef bint is_full(self) noexcept:
        return self.n_entries >= MOST_ENTRIES or self.n_bytes > MOST_BYTES - 4 * LONGEST_KEPT

    cdef look_up(self, Pretokens* found):
        """Gives each its entry. Those of the `new` are blank."""
        cdef Pretoken* items = <Pretoken*>found.items.data
        cdef Py_ssize_t size = n_items(&found.items, sizeof(Pretoken)), n_bytes = 0, n
        cdef Pretoken** new = <Pretoken**>room(&found.new, size * sizeof(Pretoken*))
        cdef char* entries = <char*>aligned(self.memory)
        cdef Py_ssize_t n_missed = 0, n_new = 0
        cdef Slot* slot
        with cython.critical_section(self):
            for n in range(size):
                prefetch_slot(&self.table, items[min(n + AHEAD, size - 1)].key)
                slot = find(&self.table, items[n].key)
                items[n].entry, new[n_missed] = <Entry*>(entries + slot.value), items + n
                n_missed += slot.key == 0
        if not n_missed:
            return
        cdef HashTable seen
        _seen_memory = new_table(&seen, n_missed)
        for n in range(n_missed):
            n_bytes += entry_size(new[n])
        entries = <char*>room(&found.new_entries, n_bytes)
        for n in range(n_missed):
            slot = find(&seen, new[n].key)
            if slot.key:
                new[n].entry = new[slot.value].entry
                continue
            if new[n].key:
                slot[0] = Slot(new[n].key, n_new, 0)
            new[n].entry, new[n_new] = <Entry*>entries, new[n]
            entries += entry_size(new[n])
            n_new += 1
        found.new.size = n_new * sizeof(Pretoken*)

    cdef keep(self, const Pretokens* found):
        """Once the new entries are filled."""
        cdef Pretoken** new = <Pretoken**>found.new.data
        cdef char* entries = <char*>aligned(self.memory)
        cdef Py_ssize_t size = n_items(&found.new, sizeof(Pretoken*)), n
        cdef Slot* slot
        with cython.critical_section(self):
            for n in range(size):
                if 2 * self.n_entries >= <Py_ssize_t>self.table.mask:
                    self.grow()
                prefetch_slot(&self.table, new[min(n + AHEAD, size - 1)].key)
                slot = find(&self.table, new[n].key)
                if new[n].key and not slot.key and not self.is_full():
                    memcpy(entries + self.n_bytes, new[n].entry, entry_size(new[n]))
                    slot[0] = Slot(new[n].key, self.n_bytes, 0)
                    self.n_entries += 1
                    self.n_bytes += entry_size(new[n])

    cdef grow(self):
        cdef HashTable wider
        cdef size_t n
        memory = new_table(&wider, 2 * (self.table.mask + 1))
        for n in range(self.table.mask + 1):
            if self.table.slots[n].key:
                find(&wider, self.table.slots[n].key)[0] = self.table.slots[n]
        self.table, self.table_memory = wider, memory


def pretokens_in(string):
    """Their starts and ends, and the offsets of the paragraphs among them."""
    cdef CodePoints text = CodePoints(string)
    cdef Pretokens found
    memset(&found, 0, sizeof(found))
    try:
        find_pretokens(text.text, &found)
        items = rows_of(&found.items, sizeof(Pretoken))
        starts = rows_of(&found.paragraphs, sizeof(Paragraph))[:, 0]
    finally:
        release(&found)
    return items[:, 0], items[:, 1], np.append(np.searchsorted(items[:, 0], starts), len(items))


cdef rows_of(const Buffer* buffer, Py_ssize_t row_size):
    content = buffer.data[:buffer.size] if buffer.size else b""
    return np.frombuffer(content, np.intp).reshape(-1, row_size // sizeof(Py_ssize_t))
