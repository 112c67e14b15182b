"""The attributes of a word type: its spelling, and what one layer has learnt of such words.

Model files depend on these; add, but never change.
"""

import numpy as np

from chaintag.features.spelling import ATTRIBUTES as OF_SPELLING

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint32_t

from chaintag._support.hash_table cimport HashTable, Slot, as_key, find, new_table, prefetch_slot
from chaintag._support.runtime cimport memory_of
from chaintag.features.spelling cimport (
    FIRST_PART,
    FORM,
    LAST_PART,
    LONGEST_ENDING,
    N_COLUMNS,
    PLAIN,
    STEM1,
    SUFFIX1,
    spell_word,
)

cnp.import_array()

ATTRIBUTES = (
    *OF_SPELLING,
    "class",        # the set of tags that this form takes in training
    "plain_class",  # the same, for all words with its plain spelling
    "stem_class",   # the same, for the longest known word that it begins with
    "ending",       # what follows that word
    "first_class", "last_class",  # of its parts
    "group1", "group2",              # its clusters in untagged text, a coarse and a fine one
    "plain_group1", "plain_group2",  # the same, for all words with its plain spelling
    "vector1", "vector2",            # the clusters of its vector
)


cdef uint64_t OF_VECTORS = 0x2545F4914F6CDD1DULL


cdef inline uint64_t plain_key(uint64_t plain) noexcept nogil:
    return as_key(plain + 1)


def class_keys(list words not None):
    """[words, 2]: the keys under which each word's class and plain class are looked up."""
    cdef list own = words[:]
    keys = np.empty((len(own), 2), np.uint64)
    cdef uint64_t* key = <uint64_t*>cnp.PyArray_DATA(keys)
    cdef uint64_t[N_COLUMNS] spelling
    cdef Py_ssize_t n
    for n in range(len(own)):
        if not isinstance(own[n], str):
            raise TypeError(f"a word must be a string, not {own[n]!r}")
        spell_word(<PyObject*>own[n], spelling)
        key[2 * n], key[2 * n + 1] = as_key(spelling[FORM]), plain_key(spelling[PLAIN])
    return keys


def vector_keys(keys):
    """From a result of `class_keys`, so that one table can hold both."""
    return keys ^ np.uint64(OF_VECTORS)


cdef class ClusterTable:
    """Each value has two clusters from 1, in its low and its high 16 bits."""

    def __cinit__(self, keys, values):
        cdef Py_ssize_t n_keys = len(keys), n
        cdef const uint64_t* key = <const uint64_t*>memory_of(keys, cnp.NPY_UINT64, n_keys)
        cdef const int32_t* value = <const int32_t*>memory_of(values, cnp.NPY_INT32, n_keys)
        self.keys, self.values, self.memory = keys, values, new_table(&self.table, n_keys)
        for n in range(n_keys):
            prefetch_slot(&self.table, key[min(n + 8, n_keys - 1)])
            find(&self.table, key[n])[0] = Slot(key[n], value[n], 0)


cdef inline void add_clusters(
    const HashTable* table, const uint64_t* word, uint64_t* out, Py_ssize_t stride
) noexcept nogil:
    """A word that is not in the table has a cluster of its own, 0."""
    cdef uint64_t form = as_key(word[FORM]), plain = plain_key(word[PLAIN])
    cdef uint32_t[3] values = [
        find(table, form).value,
        find(table, plain).value,
        find(table, form ^ OF_VECTORS).value or find(table, plain ^ OF_VECTORS).value,
    ]
    cdef Py_ssize_t n
    for n in range(3):
        out[(GROUP1 + 2 * n) * stride] = 1 + (values[n] & 0xFFFF)
        out[(GROUP2 + 2 * n) * stride] = 1 + (values[n] >> 16)


cdef class WordTypes:
    def __cinit__(self, keys=None, classes=None, ClusterTable clusters=None):
        """`classes[n]` is the ambiguity class of `keys[n]`, a key from `class_keys`."""
        cdef Py_ssize_t n_keys = 0 if keys is None else len(keys), n
        cdef const uint64_t* key = <const uint64_t*>memory_of(keys, cnp.NPY_UINT64, n_keys)
        cdef const int32_t* value = <const int32_t*>memory_of(classes, cnp.NPY_INT32, n_keys)
        self.clusters, self.memory = clusters, new_table(&self.classes, n_keys)
        for n in range(n_keys if value else 0):
            find(&self.classes, key[n])[0] = Slot(key[n], value[n], 0)

    def attributes(self, cnp.ndarray spellings not None):
        """[ATTRIBUTES, words], from the result of `spell`."""
        cdef Py_ssize_t n = len(spellings)
        cdef const uint64_t* rows = <uint64_t*>memory_of(spellings, cnp.NPY_UINT64, n * N_COLUMNS)
        result = np.empty((N_ATTRIBUTES, n), np.uint64)
        self.describe(rows, n, <uint64_t*>cnp.PyArray_DATA(result), n)
        return result

    cdef inline uint64_t class_of(self, uint64_t key) noexcept nogil:
        return 1 + <uint32_t>find(&self.classes, key).value

    cdef void describe(
        self, const uint64_t* spellings, Py_ssize_t n_types, uint64_t* columns, Py_ssize_t stride
    ) noexcept nogil:
        """Attribute a of type t goes to columns[a * stride + t]."""
        cdef const uint64_t* word
        cdef const Slot* stem
        cdef uint64_t* out
        cdef Py_ssize_t t, a, cut
        for t in range(n_types):
            word = spellings + t * N_COLUMNS
            prefetch_slot(&self.classes, as_key(word[FORM]))
            prefetch_slot(&self.classes, plain_key(word[PLAIN]))
            for a in range(N_ATTRIBUTES):
                columns[a * stride + t] = word[a] if a < CLASS else 0
        for t in range(n_types):
            word, out = spellings + t * N_COLUMNS, columns + t
            out[CLASS * stride] = self.class_of(as_key(word[FORM]))
            out[PLAIN_CLASS * stride] = self.class_of(plain_key(word[PLAIN]))
            if self.clusters is not None:
                add_clusters(&self.clusters.table, word, out, stride)
            if word[LAST_PART]:
                out[FIRST_CLASS * stride] = self.class_of(plain_key(word[FIRST_PART]))
                out[LAST_CLASS * stride] = self.class_of(plain_key(word[LAST_PART]))
            for cut in range(LONGEST_ENDING):
                if not word[STEM1 + cut]:
                    break
                stem = find(&self.classes, plain_key(word[STEM1 + cut]))
                if stem.key:
                    out[STEM_CLASS * stride] = 1 + <uint32_t>stem.value
                    out[ENDING * stride] = word[SUFFIX1 + cut]
                    break
