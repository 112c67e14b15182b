# Text that is put together in UTF-8. A lone surrogate passes through, for the caller to judge.

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.string cimport memcpy

from chaintag._support.buffer cimport Buffer, appended

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(str text)
    char* PyUnicode_DATA(str text)

cdef struct Bytes:
    const char* data
    Py_ssize_t size


cdef inline object encode(str text, Bytes* out):
    """Returns what owns them."""
    if len(text) == 0 or PyUnicode_IS_ASCII(text):
        out.data, out.size = PyUnicode_DATA(text), len(text)
        return text
    cdef bytes own = text.encode("utf-8", "surrogatepass")
    out.data, out.size = own, len(own)
    return own


cdef inline int put(Buffer* out, const char* data, Py_ssize_t size) except -1 nogil:
    memcpy(appended(out, size), data, size)
    return 0


cdef inline int put_byte(Buffer* out, char byte) except -1 nogil:
    (<char*>appended(out, 1))[0] = byte
    return 0


cdef inline str decoded(const char* data, Py_ssize_t size):
    return PyUnicode_DecodeUTF8(data, size, "surrogatepass")
