"""A word as rows of the embedding table: its subword pieces, and features of its spelling.

Rows are found by hashed keys, so an encoder holds no text. Model files depend on all of this.
"""

import numpy as np

cimport numpy as cnp

from chaintag._support.hash_table cimport Slot, as_key, extend, find, new_table, prefetch_slot
from chaintag._support.runtime cimport memory_of
from chaintag.features cimport spelling
from chaintag.features.alphabet cimport (
    DIGIT,
    UPPER,
    PyUnicode_DATA,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
    PyUnicode_READ,
    kind_of,
    plain,
)

cdef extern from "Python.h" nogil:
    uint32_t Py_UNICODE_TOUPPER(uint32_t character)

cnp.import_array()

PIECES_SHAPE = N_SPELLINGS, MOST_PIECES

cdef enum:
    LONGEST = 32  # characters of a word that are cut into pieces
    FIRST_PIECE = 0x100  # where a piece's hash starts; a feature's starts at its number
    LATER_PIECE = 0x101
    MANY_PIECES = 4

# The first is the word itself. The last feature counts its pieces.
cdef int[N_FEATURES - 1] ATTRIBUTES = [
    spelling.PLAIN, spelling.SHAPE, spelling.PREFIX1, spelling.PREFIX3, spelling.SUFFIX1,
    spelling.SUFFIX2, spelling.SUFFIX3, spelling.SYMBOL, spelling.LENGTH,
]


cdef inline uint32_t lower(uint32_t c) noexcept nogil:
    """With straight quotes."""
    return c if kind_of(c) == DIGIT else plain(c, kind_of(c))


cdef inline uint32_t as_written(uint32_t c) noexcept nogil:
    return c if kind_of(c) == UPPER else lower(c)


cdef list checked(list words):
    cdef list own = words[:]
    if not all([isinstance(word, str) for word in own]):
        raise TypeError("a word must be a string")
    return own


def piece_key(str piece not None, bint starts_word):
    cdef uint64_t run = FIRST_PIECE if starts_word else LATER_PIECE
    cdef Py_UCS4 c
    for c in piece:
        run = extend(run, as_written(c))
    return as_key(run)


cdef class Vocabulary:
    def __cinit__(self, cnp.ndarray keys not None):
        """Row n + 1 has keys[n]. Row 0 stands for none."""
        cdef const uint64_t* key = <uint64_t*>memory_of(keys, cnp.NPY_UINT64, len(keys))
        cdef Py_ssize_t n
        self.size = len(keys)
        self.memory = new_table(&self.table, self.size)
        for n in range(self.size):
            prefetch_slot(&self.table, key[min(n + 8, self.size - 1)])
            if key[n]:
                find(&self.table, key[n])[0] = Slot(key[n], n + 1, 0)

    def rows(self, list words not None):
        """[words, N_ROWS]: the pieces of each spelling in turn, and then the features."""
        words = checked(words)
        cdef int32_t[:, ::1] found = np.empty((len(words), N_ROWS), np.int32)
        cdef Py_ssize_t n
        for n, word in enumerate(words):
            self.find_rows(<PyObject*>word, &found[n, 0])
        return np.asarray(found)

    def feature_keys(self, list words not None):
        """[words, N_FEATURES], with 0 where a word has no such feature."""
        words = checked(words)
        cdef uint64_t[:, ::1] found = np.empty((len(words), N_FEATURES), np.uint64)
        cdef int32_t[N_ROWS] pieces
        cdef Py_ssize_t n
        for n, word in enumerate(words):
            self.describe(<PyObject*>word, pieces, &found[n, 0])
        return np.asarray(found)

    cdef void find_rows(self, PyObject* word, int32_t* rows) noexcept nogil:
        cdef uint64_t[N_FEATURES] keys
        cdef int n
        self.describe(word, rows, keys)
        for n in range(N_FEATURES):
            prefetch_slot(&self.table, keys[n])
        for n in range(N_FEATURES):
            rows[N_SPELLINGS * MOST_PIECES + n] = find(&self.table, keys[n]).value

    cdef void describe(self, PyObject* word, int32_t* pieces, uint64_t* keys) noexcept nogil:
        cdef uint64_t[spelling.N_COLUMNS] attributes
        cdef uint32_t[LONGEST] letters
        cdef int length = min(PyUnicode_GET_LENGTH(word), LONGEST), n
        spelling.spell_word(word, attributes)
        for n in range(N_FEATURES - 1):
            keys[n] = attributes[ATTRIBUTES[n]] and as_key(extend(n, attributes[ATTRIBUTES[n]]))
        for n in range(length):
            letters[n] = as_written(PyUnicode_READ(PyUnicode_KIND(word), PyUnicode_DATA(word), n))
        self.cut(letters, length, pieces)
        for n in range(length):
            letters[n] = lower(letters[n])
        # A common noun is one piece in lower case, and a name is often one only with its capital.
        cdef uint64_t counts = extend(N_FEATURES - 1, attributes[spelling.CASE])
        counts = extend(counts, min(self.cut(letters, length, pieces + MOST_PIECES), MANY_PIECES))
        if length:
            letters[0] = Py_UNICODE_TOUPPER(letters[0])
        n = self.cut(letters, length, pieces + 2 * MOST_PIECES)
        keys[N_FEATURES - 1] = as_key(extend(counts, min(n, MANY_PIECES)))

    cdef int cut(self, const uint32_t* letters, int length, int32_t* pieces) noexcept nogil:
        """Takes the longest piece each time, skips a letter that starts none, and counts them."""
        cdef uint64_t[LONGEST] keys
        cdef uint64_t run
        cdef int start = 0, n_pieces = 0, end, n
        cdef int32_t row
        for n in range(MOST_PIECES):
            pieces[n] = 0
        while start < length and n_pieces < MOST_PIECES:
            run, row, end = LATER_PIECE if start else FIRST_PIECE, 0, length
            for n in range(start, length):
                run = extend(run, letters[n])
                keys[n] = as_key(run)
                prefetch_slot(&self.table, keys[n])
            while not row and end > start:
                end -= 1
                row = find(&self.table, keys[end]).value
            pieces[n_pieces], start = row, end + 1
            n_pieces += row != 0
        return n_pieces
