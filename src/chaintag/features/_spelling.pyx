"""What can be said of a word on its own. Model files depend on these; add, but never change."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset

from chaintag._runtime cimport data
from chaintag.features._letters cimport (
    DIGIT,
    LOWER,
    NO_LETTERS,
    UPPER,
    PyUnicode_DATA,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
    PyUnicode_READ,
    as_key,
    extend,
    kind_of,
    plain,
)
from chaintag.features._table cimport Slot, find, new_table

cnp.import_array()

ATTRIBUTES = (
    "plain",        # lower case, with digits and quotes made alike
    "shape",        # the kinds of its characters, with repeats cut to two
    "case",
    "plain_class",  # the set of tags that words with its plain spelling take in training
    "form",
    "marks",        # whether it starts with a capital, holds a digit, holds a hyphen
    "length",
    "coda",         # the last consonant of a final Hangul syllable
    "prefix1", "prefix2", "prefix3", "prefix4",
    "suffix1", "suffix2", "suffix3", "suffix4", "suffix5", "suffix6",
    "second_last",  # character
    "class",        # like plain_class, for this form alone
    "stem_class",   # the same, for the longest known word that it begins with
    "ending",       # what follows that word
    "first_part", "last_part",  # of a word that holds spaces, hyphens or underscores
    "first_class", "last_class",
)

cdef enum:
    TAIL = 8  # the last characters, which affixes and stems look at


cdef inline uint64_t plain_key(uint64_t run) noexcept nogil:
    return as_key(run + 1)


cdef class Speller:
    def __cinit__(self, keys=None, classes=None):
        """`classes[n]` is the ambiguity class of `keys[n]`, a key from `class_keys`."""
        cdef Py_ssize_t n_keys = 0 if keys is None else len(keys), n
        cdef const uint64_t* key = <const uint64_t*>data(keys, cnp.NPY_UINT64, n_keys)
        cdef const int32_t* value = <const int32_t*>data(classes, cnp.NPY_INT32, n_keys)
        self.memory = new_table(&self.classes, n_keys)
        for n in range(n_keys if value else 0):
            find(&self.classes, key[n])[0] = Slot(key[n], value[n], 1)

    def attributes(self, list words not None):
        result = np.empty((len(words), N_ATTRIBUTES), np.uint64)
        cdef uint64_t* rows = <uint64_t*>cnp.PyArray_DATA(result)
        cdef Py_ssize_t n
        for n in range(len(words)):
            word = words[n]
            if not isinstance(word, str):
                raise TypeError(f"a word must be a string, not {word!r}")
            self.describe(<PyObject*>word, rows + n * N_ATTRIBUTES)
        return result

    cdef inline uint64_t class_of(self, uint64_t key) noexcept nogil:
        return 1 + <uint32_t>find(&self.classes, key).value

    cdef void describe(self, PyObject* word, uint64_t* attributes) noexcept nogil:
        cdef Py_ssize_t length = PyUnicode_GET_LENGTH(word), i, n, cut
        cdef const void* characters = PyUnicode_DATA(word)
        cdef int width = PyUnicode_KIND(word), repeats = 0
        cdef uint64_t form = NO_LETTERS, run = NO_LETTERS, shape = NO_LETTERS, suffix = NO_LETTERS
        cdef uint64_t part = 0
        cdef uint64_t[TAIL] stems    # [i % TAIL] = the plain hash of the first i characters
        cdef uint64_t[TAIL + 1] suffixes
        cdef uint32_t[TAIL] tail
        cdef uint32_t c = 0, kind, last_kind = 0
        cdef bint capital = False, upper = False, lower = False, digit = False, hyphen = False
        cdef const Slot* known
        memset(attributes, 0, N_ATTRIBUTES * sizeof(uint64_t))

        for i in range(length):
            c = PyUnicode_READ(width, characters, i)
            kind = kind_of(c)
            stems[i % TAIL], tail[i % TAIL] = run, plain(c, kind)
            if (c == 32 or c == 45 or c == 95) and 0 < i < length - 1:
                attributes[FIRST_PART], part = attributes[FIRST_PART] or run, NO_LETTERS
            elif part:
                part = extend(part, tail[i % TAIL])
            form, run = extend(form, c), extend(run, tail[i % TAIL])
            if i < 4:
                attributes[PREFIX1 + i] = run
            repeats = repeats + 1 if kind == last_kind else 0
            if repeats < 2:
                shape = extend(shape, kind if kind >= UPPER else tail[i % TAIL])
            last_kind = kind
            capital |= i == 0 and kind == UPPER
            upper |= kind == UPPER
            lower |= kind == LOWER
            digit |= kind == DIGIT
            hyphen |= c == 45
        attributes[FORM], attributes[PLAIN], attributes[SHAPE] = form, run, shape
        attributes[CASE] = (
            CAPITALS if upper and not lower and length > 1
            else CAPITALISED if capital else SMALL if lower else NO_CASE
        )
        attributes[MARKS] = 1 + capital + 2 * digit + 4 * hyphen
        attributes[LENGTH] = 1 + min(length, 12)
        if 0xAC00 <= c <= 0xD7A3:
            attributes[CODA] = 1 + (c - 0xAC00) % 28

        for n in range(1, min(length, TAIL) + 1):
            suffixes[n] = suffix = extend(suffix, tail[(length - n) % TAIL])
            if n <= 6:
                attributes[SUFFIX1 + n - 1] = suffix
        if length > 1:
            attributes[SECOND_LAST] = 1 + tail[(length - 2) % TAIL]

        attributes[CLASS] = self.class_of(as_key(form))
        attributes[PLAIN_CLASS] = self.class_of(plain_key(run))
        if part:
            attributes[LAST_PART] = part
            attributes[FIRST_CLASS] = self.class_of(plain_key(attributes[FIRST_PART]))
            attributes[LAST_CLASS] = self.class_of(plain_key(part))
        for cut in range(1, min(length // 2 + 1, TAIL - 1, length - 1) + 1):
            known = find(&self.classes, plain_key(stems[(length - cut) % TAIL]))
            if known.key:
                attributes[STEM_CLASS] = 1 + <uint32_t>known.value
                attributes[ENDING] = suffixes[cut]
                break


def class_keys(list words not None):
    """[words, 2]: the keys under which each word's class and plain class are looked up."""
    keys = np.ascontiguousarray(Speller().attributes(words)[:, [FORM, PLAIN]])
    cdef uint64_t* key = <uint64_t*>cnp.PyArray_DATA(keys)
    cdef Py_ssize_t n
    for n in range(len(keys)):
        key[2 * n], key[2 * n + 1] = as_key(key[2 * n]), plain_key(key[2 * n + 1])
    return keys
