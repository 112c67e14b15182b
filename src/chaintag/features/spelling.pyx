"""What can be said of a word on its own. Model files depend on these; add, but never change."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from chaintag._support.hash_table cimport extend
from chaintag._support.runtime cimport count_work
from chaintag.features.alphabet cimport (
    DIGIT,
    LOWER,
    NO_LETTERS,
    UPPER,
    PyList_GET_ITEM,
    PyUnicode_DATA,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
    PyUnicode_READ,
    kind_of,
    plain,
)

cnp.import_array()

ATTRIBUTES = (
    "plain",        # lower case, with digits and quotes made alike
    "shape",        # the kinds of its characters, with repeats cut to two
    "case",
    "form",
    "marks",        # whether it starts with a capital, holds a digit, holds a hyphen
    "length",
    "coda",         # the last consonant of a final Hangul syllable
    "prefix1", "prefix2", "prefix3", "prefix4",
    "second_last",  # character
    "first_part", "last_part",  # of a word that holds spaces, hyphens or underscores
    "symbol",       # the class of a word that starts with an emoji, a currency sign or the like
    "suffix1", "suffix2", "suffix3", "suffix4", "suffix5", "suffix6",
)

cdef enum:
    TAIL = 8  # the last characters, which suffixes and stems look at

cdef enum:
    CURRENCY = 1
    DASH, QUOTE, FRACTION, PICTURE


cpdef object spell(list words):
    """[words, N_COLUMNS], whose first columns are the ATTRIBUTES."""
    cdef list own = list(words)  # no other thread can change it
    cdef cnp.npy_intp[2] shape = [len(own), N_COLUMNS]
    result = cnp.PyArray_EMPTY(2, shape, cnp.NPY_UINT64, 0)
    cdef uint64_t* rows = <uint64_t*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t n, work_done = 0
    cdef PyObject* text
    for word in own:
        if not isinstance(word, str):
            raise TypeError(f"a word must be a string, not {word!r}")
    with nogil:
        for n in range(shape[0]):
            text = PyList_GET_ITEM(<PyObject*>own, n)
            spell_word(text, rows + n * N_COLUMNS)
            count_work(&work_done, 64 * PyUnicode_GET_LENGTH(text))
    return result


cdef void spell_word(PyObject* word, uint64_t* attributes) noexcept nogil:
    cdef Py_ssize_t length = PyUnicode_GET_LENGTH(word), i, n
    cdef const void* characters = PyUnicode_DATA(word)
    cdef int width = PyUnicode_KIND(word), repeats = 0
    cdef uint64_t form = NO_LETTERS, run = NO_LETTERS, shape = NO_LETTERS, suffix = NO_LETTERS
    cdef uint64_t part = 0
    cdef uint64_t[TAIL] stems    # [i % TAIL] = the plain hash of the first i characters
    cdef uint32_t[TAIL] tail
    cdef uint32_t c = 0, kind, last_kind = 0
    cdef bint capital = False, upper = False, lower = False, digit = False, hyphen = False
    memset(attributes, 0, N_COLUMNS * sizeof(uint64_t))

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

    for n in range(1, min(length, LONGEST_ENDING) + 1):
        attributes[SUFFIX1 + n - 1] = suffix = extend(suffix, tail[(length - n) % TAIL])
        if n < length and n <= length // 2 + 1:
            attributes[STEM1 + n - 1] = stems[(length - n) % TAIL]
    if length > 1:
        attributes[SECOND_LAST] = 1 + tail[(length - 2) % TAIL]
    attributes[LAST_PART] = part
    if length and not (upper or lower):
        attributes[SYMBOL] = symbol_class(PyUnicode_READ(width, characters, 0))


cdef inline uint64_t symbol_class(uint32_t c) noexcept nogil:
    """So that a sign which training never saw is tagged as its fellows are."""
    if c == 36 or 0xA2 <= c <= 0xA5 or 0x20A0 <= c <= 0x20CF:
        return CURRENCY
    if c == 45 or 0x2010 <= c <= 0x2015:
        return DASH
    if c == 34 or c == 0xAB or c == 0xBB or 0x201A <= c <= 0x201F or 0x2039 <= c <= 0x203A:
        return QUOTE
    if 0xBC <= c <= 0xBE or 0x2150 <= c <= 0x215F:
        return FRACTION
    if 0x2190 <= c <= 0x21FF or 0x2300 <= c <= 0x23FF or 0x2600 <= c <= 0x27BF:
        return PICTURE
    return PICTURE if 0x2B00 <= c <= 0x2BFF or 0x1F000 <= c <= 0x1FAFF else 0
