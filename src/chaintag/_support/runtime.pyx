"""What every compiled module needs: checked pointers, scratch memory and Ctrl-C."""

cimport numpy as cnp
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals

from chaintag._support.threads import raise_if_abandoned

cnp.import_array()

cdef enum:
    CACHE_LINE = 64
    SMALL_BYTES = 1 << 20  # bytes objects are quicker to make, but NumPy asks for huge pages


cdef void* memory_of(object array, int type_number, Py_ssize_t least_size) except? NULL:
    """The memory of a C-ordered array, or NULL for None. The last guard before a raw loop."""
    if array is None:
        return NULL
    if not (
        cnp.PyArray_Check(array)
        and cnp.PyArray_ISCARRAY_RO(array)
        and (
            cnp.PyArray_TYPE(array) == type_number
            or cnp.PyArray_EquivTypenums(cnp.PyArray_TYPE(array), type_number)
        )
        and cnp.PyArray_SIZE(array) >= least_size
    ):
        raise ValueError("a kernel was given an array of the wrong type, layout or size")
    return cnp.PyArray_DATA(array)


cdef object scratch(Py_ssize_t n_bytes):
    """Uninitialised memory that lives as long as the result; `aligned` gives its address."""
    cdef cnp.npy_intp size = n_bytes + CACHE_LINE
    if size < SMALL_BYTES:
        return PyBytes_FromStringAndSize(NULL, size)
    return cnp.PyArray_EMPTY(1, &size, cnp.NPY_UINT8, 0)


cdef void* aligned(object memory) noexcept:
    cdef char* address = (
        PyBytes_AS_STRING(memory) if type(memory) is bytes else <char*>cnp.PyArray_DATA(memory)
    )
    return address + (CACHE_LINE - <size_t>address % CACHE_LINE) % CACHE_LINE


cdef int check_interrupt() except -1 nogil:
    with gil:
        PyErr_CheckSignals()
        raise_if_abandoned()
    return 0
