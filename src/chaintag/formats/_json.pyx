"""Writes a line of JSON as `json` would, which takes longer to set up than this takes in all."""

from json import dumps
from math import isfinite

from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.stdio cimport snprintf
from libc.stdlib cimport free

from chaintag._support.buffer cimport Buffer, appended
from chaintag.formats._utf8 cimport Bytes, decoded, encode, put, put_byte

cdef extern from "Python.h":
    int Py_EnterRecursiveCall(const char* where) except *
    void Py_LeaveRecursiveCall()


class Exact:
    """A number that no float holds."""

    def __init__(self, str text not None):
        self.text = text

    def __repr__(self):
        return self.text

    def __eq__(self, other):
        return isinstance(other, Exact) and self.text == other.text

    def __hash__(self):
        return hash(self.text)


def line_of(value):
    cdef Buffer out = Buffer(NULL, 0, 0)
    try:
        put_value(&out, value)
        put_byte(&out, c"\n")
        return decoded(out.data, out.size)
    finally:
        free(out.data)


def lines_of(list records not None, list names not None, list columns not None):
    """Each record with more members: its own tuple of `names`, and a value from each column."""
    cdef Buffer out = Buffer(NULL, 0, 0)
    cdef Py_ssize_t n = 0, k
    cdef tuple row
    try:
        for row in zip(records, names, *columns, strict=True):
            put_byte(&out, c"{")
            n = put_members(&out, <dict?>row[0])
            for k, name in enumerate(row[1]):
                if k + 2 < len(row):
                    put_member(&out, name, row[k + 2], n + k)
            put(&out, b"}\n", 2)
        return decoded(out.data, out.size)
    finally:
        free(out.data)


cdef int put_value(Buffer* out, value) except -1:
    cdef Bytes text
    cdef int overflows = 0
    cdef long long number
    if type(value) is str:
        return put_string(out, <str>value)
    if type(value) is int:
        number = PyLong_AsLongLongAndOverflow(value, &overflows)
        if number >= 0 and not overflows:
            return put_number(out, number)
    if isinstance(value, (dict, list, tuple)):
        Py_EnterRecursiveCall(" while encoding a JSON object")
        try:
            return put_container(out, value)
        finally:
            Py_LeaveRecursiveCall()
    if value is None or type(value) is bool:
        written = "null" if value is None else "true" if value else "false"
    elif (type(value) is float and isfinite(value)) or type(value) is Exact:
        written = repr(value)
    else:
        written = dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace").decode()
    _owner = encode(<str?>written, &text)
    return put(out, text.data, text.size)


cdef int put_container(Buffer* out, value) except -1:
    cdef bint is_first = True
    if isinstance(value, dict):
        put_byte(out, c"{")
        put_members(out, value if type(value) is dict else dict(value))
        return put_byte(out, c"}")
    put_byte(out, c"[")
    for item in value:
        if not is_first:
            put(out, b", ", 2)
        put_value(out, item)
        is_first = False
    return put_byte(out, c"]")


cdef Py_ssize_t put_members(Buffer* out, dict members) except -1:
    cdef Py_ssize_t n = 0
    for name, value in members.items():
        put_member(out, name, value, n)
        n += 1
    return n


cdef inline int put_member(Buffer* out, name, value, Py_ssize_t n_before) except -1:
    if n_before:
        put(out, b", ", 2)
    put_value(out, name if isinstance(name, str) else dumps(name))
    put(out, b": ", 2)
    return put_value(out, value)


cdef inline int put_number(Buffer* out, long long number) except -1:
    cdef char[20] digits
    cdef int first = 20
    while number or first == 20:
        first -= 1
        digits[first] = c"0" + number % 10
        number //= 10
    return put(out, digits + first, 20 - first)


cdef int put_string(Buffer* out, str value) except -1:
    """A lone surrogate has no UTF-8, so it is escaped."""
    cdef Bytes text
    _owner = encode(value, &text)
    cdef const unsigned char* byte = <const unsigned char*>text.data
    cdef const unsigned char* last = byte + text.size
    cdef char* end = <char*>appended(out, 6 * text.size + 2)
    cdef unsigned int code
    end[0] = c'"'
    end += 1
    while byte < last:
        code = byte[0]
        byte += 1
        if code >= 32 and code != c'"' and code != c"\\" and (code != 0xED or byte[0] < 0xA0):
            end[0] = code
            end += 1
        elif code == c'"' or code == c"\\":
            end[0], end[1] = c"\\", code
            end += 2
        elif 8 <= code <= 13 and code != 11:
            end[0], end[1] = c"\\", (<const char*>b"btn fr")[code - 8]
            end += 2
        else:
            if code == 0xED:
                code = 0xD000 | (byte[0] & 63) << 6 | byte[1] & 63
                byte += 2
            end += snprintf(end, 7, b"\\u%04x", code)
    end[0] = c'"'
    out.size = end + 1 - out.data
    return 0
