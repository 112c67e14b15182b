"""Of a lemma layer's many edits, the few that fit each word, and what a dictionary says of them."""

from chaintag._support.patterns import pattern
from chaintag._support.unicode import exact

cimport cython
from cpython.object cimport PyObject
from libc.string cimport memcpy

from chaintag._support.hash_table cimport Slot, as_key, extend, find, new_table, prefetch_slot
from chaintag._support.runtime cimport aligned, scratch
from chaintag._support.store cimport entry_of
from chaintag.data.rewrites cimport Fit, key_of
from chaintag.data.words cimport find_keys
from chaintag.features.spelling cimport N_COLUMNS, spell_word

cdef extern from "Python.h":
    PyObject** PySequence_Fast_ITEMS(object items)

_ADDRESS = pattern(r"://|@\w|\w\.[a-z]{2,4}(?:/|$)|[/\\]\w+[/\\]")  # or a path: its own lemma

cdef enum:
    KNOWN_LEMMA = 4  # what an edit gains if its result is one
    KNOWN_PAIR = 1   # and what more if the word is known to have it
    MOST_BYTES = 32 << 20


cdef inline uint64_t pair_key(uint64_t lemma, uint64_t word) noexcept:
    return as_key(extend(lemma, 1) + word)


cdef class Choices:
    def __cinit__(self, Rewrites rewrites not None, Py_ssize_t n_edits, dict dictionary not None):
        """The `dictionary` has the words of each known lemma, in lower case."""
        cdef uint64_t own, key
        self.rewrites, self.n_edits, self.cache = rewrites, n_edits, Cache(MOST_BYTES)
        self.known_memory = new_table(
            &self.known, len(dictionary) + sum(map(len, dictionary.values()))
        )
        for lemma, words in dictionary.items():
            own = key_of(exact(lemma))
            find(&self.known, own)[0] = Slot(own, KNOWN_LEMMA, 0)
            for word in <list?>words:
                key = pair_key(own, key_of(exact(word)))
                find(&self.known, key)[0] = Slot(key, KNOWN_PAIR, 0)

    cdef object of(self, Column words, const Word** entries):
        """Finds an entry for each type. Returns what must be kept for as long as they are read."""
        cdef Py_ssize_t n_types = len(words.values), n
        memory = scratch(8 * n_types)
        cdef uint64_t* keys = <uint64_t*>aligned(memory)
        cdef list made = []
        cdef bytes entry
        find_keys(PySequence_Fast_ITEMS(words.values), n_types, keys)
        store = self.cache.store()
        with cython.critical_section(store):
            for n in range(n_types):
                entries[n] = <Word*>entry_of(store, keys[n])
        for n in range(n_types):
            if not entries[n]:
                entry = self.new_entry(exact(words.values[n]), keys[n])
                entries[n] = <Word*><char*>entry
                made.append(entry)
                with cython.critical_section(store):
                    store.keep(keys[n], entries[n], len(entry))
        return store, made

    cdef bytes new_entry(self, str word, uint64_t key):
        cdef Py_ssize_t most = self.rewrites.size, size, n
        memory = scratch(most * (sizeof(Fit) + sizeof(Choice)) + sizeof(Word))
        cdef Fit* fits = <Fit*>aligned(memory)
        cdef Word* entry = <Word*>(fits + most)
        cdef Choice* choices = entry.choices
        cdef uint64_t lower = key_of(word.lower())
        cdef uint64_t[N_COLUMNS] spelling
        cdef bint is_known = False
        size = self.rewrites.fit(word, fits)
        for n in range(size):
            prefetch_slot(&self.known, fits[n].lemma)
        spell_word(<PyObject*>word, spelling)
        memcpy(entry.attributes, spelling, sizeof(entry.attributes))
        for n in range(size):
            choices[n] = Choice(fits[n].number, find(&self.known, fits[n].lemma).value)
            if choices[n].gain:
                choices[n].gain += find(&self.known, pair_key(fits[n].lemma, lower)).value
            is_known |= choices[n].gain > KNOWN_LEMMA
            if not 0 <= choices[n].edit < self.n_edits:
                raise ValueError("an edit's number is not in the tag set")
        if not (is_known or word.isalpha()) and _ADDRESS.search(word):
            for n in range(size):
                if fits[n].lemma == key_of(word):
                    choices[0], size = Choice(fits[n].number, 0), 1
                    break
        if not 0 < size <= self.n_edits:
            raise ValueError("some word would have no lemma")
        entry.key, entry.n_choices = key, size
        return (<char*>entry)[:sizeof(Word) + (size - 1) * sizeof(Choice)]
