"""Writes a line of JSON as `json` would, which takes longer to set up than this takes in all."""

from json import dumps
from math import isfinite

cimport cython
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.math cimport llrint
from libc.stdio cimport snprintf
from libc.stdlib cimport free

from chaintag._support.buffer cimport Buffer, appended
from chaintag.data.column cimport Column
from chaintag.formats._utf8 cimport (
    Bytes,
    Piece,
    bytes_in,
    encode,
    end_piece,
    put,
    put_byte,
    put_piece,
)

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
        return bytes_in(&out).decode()
    finally:
        free(out.data)


def lines_with(list records not None, list names not None, list values not None):
    """As `line_of` each `record | {name: value}`."""
    cdef Buffer out = Buffer(NULL, 0, 0)
    try:
        for record, name, value in zip(records, names, values, strict=True):
            if name in <dict?>record:
                put_value(&out, record | {name: value})
            else:
                put_byte(&out, c"{")
                put_member(&out, name, value, put_members(&out, record))
                put_byte(&out, c"}")
            put_byte(&out, c"\n")
        return bytes_in(&out)
    finally:
        free(out.data)


def tagged_lines(list records not None, names_after, list columns not None, offsets, bounds):
    """Each record with its part of each `Column`, and then the [first, end] of its sentences.

    `names_after` names those, given a record's own names. `bounds` are the records' offsets among
    the sentences, and `offsets` those of the sentences among the words.
    """
    cdef Buffer out = Buffer(NULL, 0, 0)
    cdef list words = offsets.tolist(), sentences = bounds.tolist(), own_names = None, names = []
    cdef list encoded = [Items(column) for column in columns]
    cdef Py_ssize_t n, k, b, first, n_members
    if len(sentences) != len(records) + 1 or min(sentences) < 0 or max(sentences) >= len(words):
        raise ValueError("a record lacks its sentences")
    try:
        for n, record in enumerate(records):
            if list(<dict?>record) != own_names:
                own_names = list(record)
                names = [line_of(x).rstrip().encode() + b": [" for x in names_after(own_names)]
                if len(names) != len(encoded) + 1:
                    raise ValueError("a column lacks its name")
            put_byte(&out, c"{")
            n_members, first = put_members(&out, record), words[sentences[n]]
            for k in range(len(names)):
                put(&out, b", ", 2 * (n_members + k > 0))
                put(&out, <bytes>names[k], len(<bytes>names[k]))
                if k < len(encoded):
                    (<Items>encoded[k]).write(&out, first, words[sentences[n + 1]])
                    put_byte(&out, c"]")
            for b in range(sentences[n], sentences[n + 1]):
                put(&out, b", ", 2 * (b > <Py_ssize_t>sentences[n]))
                put_byte(&out, c"[")
                put_number(&out, <Py_ssize_t>words[b] - first)
                put(&out, b", ", 2)
                put_number(&out, <Py_ssize_t>words[b + 1] - first)
                put_byte(&out, c"]")
            put(&out, b"]}\n", 3)
        return bytes_in(&out)
    finally:
        free(out.data)


@cython.final
cdef class Items:
    """A column with each of its values written once, after a comma."""

    cdef Column column
    cdef Buffer texts, pieces

    def __cinit__(self, Column column not None):
        cdef Py_ssize_t start
        self.column = column
        for value in column.values:
            start = self.texts.size
            put(&self.texts, b", ", 2)
            put_value(&self.texts, value)
            end_piece(&self.texts, start, <Piece*>appended(&self.pieces, sizeof(Piece)))

    def __dealloc__(self):
        free(self.texts.data)
        free(self.pieces.data)

    cdef int write(self, Buffer* out, Py_ssize_t first, Py_ssize_t end) except -1:
        cdef Py_ssize_t n, comma = 2
        cdef Piece piece
        if not 0 <= first <= end <= self.column.size:
            raise ValueError("those words are not in the column")
        for n in range(first, end):
            piece = (<Piece*>self.pieces.data)[self.column.number[n]]
            put_piece(out, &self.texts, Piece(piece.start + comma, piece.size - comma))
            comma = 0
        return 0


def has_list(dict record not None, skipped):
    """Whether a field of another name is a list, or looks like one of lists or objects."""
    for name, value in record.items():
        if isinstance(value, list) or (
            isinstance(value, str) and len(value) > 1 and (<str>value)[0] == "["
            and (<str>value)[1] in "[{("
        ):
            if name not in skipped:
                return True
    return False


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
    if type(value) is float and 0 < <double>value < 1:
        number = llrint(<double>value * 1e4)
        if number / 1e4 == <double>value:
            return put_probability(out, number)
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
    _owner = encode(<str?>written, "strict", &text)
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


cdef int put_probability(Buffer* out, long long rest) except -1:
    """In ten thousandths."""
    put(out, b"0.", 2)
    while rest:
        put_byte(out, c"0" + rest // 1000)
        rest = rest % 1000 * 10
    return 0


cdef inline int put_number(Buffer* out, unsigned long long number) except -1:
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
    _owner = encode(value, "surrogatepass", &text)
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
