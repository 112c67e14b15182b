"""Gazetteers, matched against runs of words however those are split.

A name is a hash of its letters in lower case. A gap counts only between two letters of a script
that uses spaces, so "H&M" matches the words H, &, M. The list also holds each start of a name at
which a word could end, so a match is given up as soon as no name begins like it.
Model files hold these hashes, so they must never change.
"""

import numpy as np

from chaintag._support.unicode import composed

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.unicode cimport Py_UNICODE_ISSPACE
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from chaintag._support.hash_table cimport extend
from chaintag._support.runtime cimport scramble
from chaintag.data.column cimport Column
from chaintag.features.alphabet cimport (
    CASELESS,
    DIGIT,
    NO_LETTERS,
    UPPER,
    PyUnicode_KIND,
    kind_of,
    plain,
)

cnp.import_array()

cdef enum:  # the low bits of a key
    WHOLE = 1
    START = 2
    FLAGS = 3

cdef enum:  # a word's place in a name
    OUTSIDE = 1
    ALONE, FIRST, MIDDLE, LAST

cdef struct Reader:
    uint64_t run
    bint in_word, after_gap


cdef inline uint64_t key_of(const Reader* reader) noexcept:
    return scramble(reader.run) & ~<uint64_t>FLAGS


cdef inline bint is_spaced(uint32_t c, uint32_t kind) noexcept:
    return UPPER <= kind <= DIGIT or (kind == CASELESS and c < 0xE00)


cdef inline Py_ssize_t read(Reader* reader, str text, uint64_t* starts) except -1:
    """Returns how many places it passed where a word could end, whose keys go to `starts`."""
    cdef Py_UCS4 letter
    cdef uint32_t c, kind
    cdef Py_ssize_t n = 0
    cdef bint joins
    reader.after_gap = True
    for letter in text:
        if Py_UNICODE_ISSPACE(letter):
            reader.after_gap = True
            continue
        c = letter
        kind = kind_of(c)
        joins = reader.in_word and is_spaced(c, kind)
        if starts and reader.run != NO_LETTERS and (reader.after_gap or not joins):
            starts[n] = key_of(reader) | START
            n += 1
        if joins and reader.after_gap:
            reader.run = extend(reader.run, 32)
        reader.run = extend(reader.run, c if kind == DIGIT else plain(c, kind))
        reader.in_word, reader.after_gap = is_spaced(c, kind), False
    return n


cdef inline str checked(word):
    if not isinstance(word, str):
        raise TypeError(f"a name or a word must be a string, not {word!r:.60}")
    text = composed(word) if PyUnicode_KIND(<PyObject*>word) > 1 else word
    return text if type(text) is str else str.__str__(text)


def keys_of(names):
    """The distinct keys of a gazetteer's names, in order."""
    cdef list texts = [checked(name) for name in names]
    cdef uint64_t[::1] keys = np.empty(sum(map(len, texts)) + 1, np.uint64)
    cdef Py_ssize_t n = 0
    cdef Reader reader
    for text in texts:
        reader = Reader(NO_LETTERS, False, False)
        n += read(&reader, text, &keys[n])
        if reader.run != NO_LETTERS:
            keys[n] = key_of(&reader) | WHOLE
            n += 1
    return np.unique(np.asarray(keys[:n]))


cdef class Gazetteer:
    cdef readonly object keys
    cdef const uint64_t[::1] ordered
    cdef const int64_t[::1] buckets  # where the keys with each value of their top bits start
    cdef int shift

    def __cinit__(self, *key_lists):
        """From one or more results of `keys_of`."""
        keys = np.sort(np.concatenate([np.zeros(0, np.uint64), *key_lists]), kind="stable")
        self.ordered = self.keys = keys[np.append(True, np.diff(keys) > 0)[:len(keys)]]
        bits = max(len(self.keys).bit_length() - 2, 1)
        self.shift = 64 - bits
        firsts = np.arange(2**bits, dtype=np.uint64) << np.uint64(self.shift)
        self.buckets = np.append(np.searchsorted(self.keys, firsts), len(self.keys)).astype("i8")

    def __len__(self):
        return np.count_nonzero(self.keys & np.uint64(WHOLE))

    cdef inline int flags(self, uint64_t key) noexcept:
        cdef Py_ssize_t bucket = key >> self.shift, n
        cdef int found = 0
        for n in range(self.buckets[bucket], self.buckets[bucket + 1]):
            if self.ordered[n] & ~<uint64_t>FLAGS == key:
                found |= self.ordered[n] & FLAGS
        return found

    cdef tuple opened(self, Column column):
        """Its types as they are read, and whether each starts any name."""
        cdef list words = [checked(word) for word in column.values]
        cdef bytearray starts = bytearray(len(words))
        cdef Reader reader
        cdef Py_ssize_t t
        for t in range(len(words)):
            reader = Reader(NO_LETTERS, False, False)
            read(&reader, words[t], NULL)
            starts[t] = self.flags(key_of(&reader))
        return words, starts

    cdef Py_ssize_t longest_end(
        self, list words, const int32_t* numbers, Py_ssize_t first, Py_ssize_t limit,
        double hidden, list every,
    ) except -1:
        """Of the names from that word, or 0. Each one's first and last word go to `every`."""
        cdef Reader reader = Reader(NO_LETTERS, False, False)
        cdef Py_ssize_t end = 0, t
        cdef int flags
        for t in range(first, limit):
            read(&reader, words[numbers[t]], NULL)
            flags = self.flags(key_of(&reader))
            if flags & WHOLE and (key_of(&reader) >> 8 & 255) >= 256 * hidden:
                end = t + 1
                if every is not None:
                    every += first, t
            if not flags & START:
                break
        PyErr_CheckSignals()
        return end

    def matches(self, Column column not None):
        """[2, matches]: the first and the last word of every name in one run of words."""
        cdef list words, found = []
        cdef bytearray starts
        cdef Py_ssize_t first
        words, starts = self.opened(column)
        for first in range(column.size):
            if starts[column.number[first]]:
                self.longest_end(words, column.number, first, column.size, 0, found)
        return np.array(found, np.int64).reshape(-1, 2).T

    def places(self, batch, double hidden=0):
        """Each word's place in the longest name, from the left. `hidden` is a share of names."""
        cdef Column column = batch.types
        cdef const int64_t[::1] offsets = batch.offsets
        result = np.full(column.size, OUTSIDE, np.uint64)
        cdef uint64_t[::1] out = result
        cdef list words
        cdef bytearray starts
        cdef Py_ssize_t b, first, end, t
        words, starts = self.opened(column)
        for b in range(offsets.shape[0] - 1):
            if not 0 <= offsets[b] <= offsets[b + 1] <= column.size:
                raise ValueError("a sentence changed while it was being tagged")
            end = offsets[b]
            for first in range(offsets[b], offsets[b + 1]):
                if first < end or not starts[column.number[first]]:
                    continue
                end = self.longest_end(words, column.number, first, offsets[b + 1], hidden, None)
                for t in range(first, end):
                    out[t] = (
                        (ALONE if t == end - 1 else FIRST) if t == first
                        else LAST if t == end - 1 else MIDDLE
                    )
        return result
