# Characters as features see them. Model files hold hashes of these, so they must never change.

from cpython.object cimport PyObject
from libc.stdint cimport uint32_t

# These read only a string's immutable memory or a constant table, so they need no GIL.
cdef extern from "Python.h" nogil:
    Py_ssize_t PyUnicode_GET_LENGTH(PyObject* text)
    int PyUnicode_KIND(PyObject* text)
    void* PyUnicode_DATA(PyObject* text)
    uint32_t PyUnicode_READ(int kind, const void* characters, Py_ssize_t index)
    uint32_t Py_UNICODE_TOLOWER(uint32_t character)
    bint Py_UNICODE_ISALPHA(uint32_t character)
    bint Py_UNICODE_ISLOWER(uint32_t character)
    bint Py_UNICODE_ISUPPER(uint32_t character)
    bint Py_UNICODE_ISDECIMAL(uint32_t character)
    PyObject* PyList_GET_ITEM(PyObject* items, Py_ssize_t index)

cdef enum:
    NO_LETTERS = 0x2545F491  # the hash of an empty run

# Letters and digits have these kinds, which lie above Unicode. Anything else is its own kind.
cdef enum:
    UPPER = 0x110000
    LOWER = 0x110001
    DIGIT = 0x110002
    CASELESS = 0x110003
    HIRAGANA = 0x110004
    KATAKANA = 0x110005


cdef inline uint32_t kind_of(uint32_t c) noexcept nogil:
    if c < 128:
        if c - 97u < 26:
            return LOWER
        return UPPER if c - 65u < 26 else DIGIT if c - 48u < 10 else c
    if Py_UNICODE_ISLOWER(c):
        return LOWER
    if Py_UNICODE_ISUPPER(c):
        return UPPER
    if Py_UNICODE_ISDECIMAL(c):
        return DIGIT
    if 0x3041 <= c <= 0x30FF and c != 0x30FB:
        return HIRAGANA if c < 0x30A0 else KATAKANA
    # In this range, what is not a letter is nearly always a vowel sign or an accent.
    return CASELESS if Py_UNICODE_ISALPHA(c) or 0x300 <= c < 0x2000 else c


cdef inline uint32_t plain(uint32_t c, uint32_t kind) noexcept nogil:
    """Lower case, with every digit as 0 and every apostrophe and double quote straight."""
    if kind == UPPER:
        return c + 32 if c < 128 else Py_UNICODE_TOLOWER(c)
    if kind == DIGIT:
        return 48
    return 39 if 0x2018 <= c <= 0x2019 else 34 if 0x201C <= c <= 0x201D else c
