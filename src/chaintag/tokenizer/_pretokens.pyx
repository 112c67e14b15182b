"""A pre-token, which stands between white space, is cut into words once, wherever it comes up."""

import os

import numpy as np

cimport cython
from libc.stdint cimport uint32_t
from libc.stdlib cimport free
from libc.string cimport memset

from chaintag._support.buffer cimport appended, n_items, room
from chaintag._support.hash_table cimport HashTable, Slot, extend, find, new_table, prefetch_slot
from chaintag._support.runtime cimport scramble
from chaintag._support.store cimport entry_of
from chaintag.tokenizer._text cimport CLASSES, SPACE, CodePoints, next_paragraph

cdef enum:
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


cdef look_up(Pretokens* found, Store cache):
    """Gives each its entry. Those of the `new` are blank."""
    cdef Pretoken* items = <Pretoken*>found.items.data
    cdef Py_ssize_t size = n_items(&found.items, sizeof(Pretoken)), n
    cdef Pretoken** new = <Pretoken**>room(&found.new, size * sizeof(Pretoken*))
    cdef Py_ssize_t n_missed = 0, n_new = 0, n_bytes = 0
    with cython.critical_section(cache):
        for n in range(size):
            prefetch_slot(&cache.table, items[min(n + AHEAD, size - 1)].key)
            items[n].entry, new[n_missed] = <Entry*>entry_of(cache, items[n].key), items + n
            n_missed += items[n].entry == NULL
    if not n_missed:
        return
    cdef HashTable seen
    cdef Slot* slot
    _seen_memory = new_table(&seen, n_missed)
    for n in range(n_missed):
        n_bytes += entry_size(new[n])
    cdef char* entries = <char*>room(&found.new_entries, n_bytes)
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


cdef keep(const Pretokens* found, Store cache):
    """The new entries, once they are filled."""
    cdef Pretoken** new = <Pretoken**>found.new.data
    cdef Py_ssize_t n
    with cython.critical_section(cache):
        for n in range(n_items(&found.new, sizeof(Pretoken*))):
            if new[n].key:
                cache.keep(new[n].key, new[n].entry, entry_size(new[n]))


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
