# Text that is put together in UTF-8.

from libc.string cimport memcpy

from chaintag._support.buffer cimport Buffer, appended, room

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(str text)
    char* PyUnicode_DATA(str text)

cdef enum:
    STEP = 16  # bytes that one instruction copies

cdef struct Bytes:
    const char* data
    Py_ssize_t size

cdef struct Piece:  # of a Buffer that has STEP bytes to spare at its end
    Py_ssize_t start, size


cdef inline object encode(str text, str errors, Bytes* out):
    """Returns what owns them."""
    if len(text) == 0 or PyUnicode_IS_ASCII(text):
        out.data, out.size = PyUnicode_DATA(text), len(text)
        return text
    cdef bytes own = text.encode("utf-8", errors)
    out.data, out.size = own, len(own)
    return own


cdef inline int put(Buffer* out, const char* data, Py_ssize_t size) except -1 nogil:
    memcpy(appended(out, size), data, size)
    return 0


cdef inline int put_byte(Buffer* out, char byte) except -1 nogil:
    (<char*>appended(out, 1))[0] = byte
    return 0


cdef inline int end_piece(Buffer* source, Py_ssize_t start, Piece* piece) except -1 nogil:
    room(source, source.size + STEP)
    piece.start, piece.size = start, source.size - start
    return 0


cdef inline int put_piece(Buffer* out, const Buffer* source, Piece piece) except -1 nogil:
    """In whole steps, as most pieces are too short to repay a call."""
    cdef char* end = <char*>room(out, out.size + piece.size + STEP) + out.size
    cdef Py_ssize_t n = 0
    while n < piece.size:
        memcpy(end + n, source.data + piece.start + n, STEP)
        n += STEP
    out.size += piece.size
    return 0


cdef inline bytes bytes_in(const Buffer* out):
    return out.data[:out.size] if out.size else b""
