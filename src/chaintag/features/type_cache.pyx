"""What depends on a word's type alone is worked out once for that type."""

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from chaintag._support.hash_table cimport prefetch_slot
from chaintag._support.runtime cimport aligned, prefetch, scratch
from chaintag._support.store cimport Store, entry_of
from chaintag.data.words cimport find_keys

cdef extern from "Python.h":
    PyObject** PySequence_Fast_ITEMS(object items)

cdef enum:
    MOST_BYTES = 48 << 20


cdef class TypeCache:
    """A subclass sets `entry_size`, and says in `new_entries` what a type's entry is."""

    def __cinit__(self, *_):
        self.cache = Cache(MOST_BYTES)

    cdef object new_entries(self, list words, char** entries):
        """Points `entries` at theirs, which follow one another, and returns that memory."""
        raise NotImplementedError

    cdef object open_tokens(self, Column words, Tokens* tokens):
        """Returns what must be kept for as long as they are read."""
        cdef Py_ssize_t n_types = len(words.values), n_new = 0, n
        memory = scratch(n_types * (sizeof(uint64_t) + sizeof(char*) + sizeof(int32_t)))
        cdef uint64_t* keys = <uint64_t*>aligned(memory)
        cdef const char** entries = <const char**>(keys + n_types)
        cdef int32_t* new = <int32_t*>(entries + n_types)
        cdef char* made
        cdef Store store
        tokens[0] = Tokens(words.number, words.size, entries)
        find_keys(PySequence_Fast_ITEMS(words.values), n_types, keys)
        store = self.cache.store()
        with cython.critical_section(store):
            for n in range(n_types):
                prefetch_slot(&store.table, keys[min(n + AHEAD, n_types - 1)])
                entries[n], new[n_new] = entry_of(store, keys[n]), n
                n_new += entries[n] == NULL
        for n in range(min(n_types, AHEAD)):  # a sentence alone is too short to hide the wait
            prefetch(entries[n])
            prefetch(entries[n] + 64)
        if not n_new:
            return memory, store
        cdef list new_words = [words.values[new[n]] for n in range(n_new)]
        for n in range(n_new):
            if not keys[new[n]]:
                raise TypeError(f"a word must be a string, not {new_words[n]!r:.60}")
        new_memory = self.new_entries(new_words, &made)
        with cython.critical_section(store):
            for n in range(n_new):
                entries[new[n]] = made + n * self.entry_size
                store.keep(keys[new[n]], entries[new[n]], self.entry_size)
        return memory, store, new_memory
