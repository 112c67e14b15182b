"""What every compiled module needs: checked pointers, scratch memory and Ctrl-C."""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals

from chaintag.parallel import raise_if_abandoned

cnp.import_array()

cdef enum:
    CACHE_LINE = 64


cdef void* data(object array, int type_number, Py_ssize_t least_size) except? NULL:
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
    return cnp.PyArray_EMPTY(1, &size, cnp.NPY_UINT8, 0)


cdef void* aligned(object memory) noexcept:
    cdef char* address = <char*>cnp.PyArray_DATA(memory)
    return address + (CACHE_LINE - <size_t>address % CACHE_LINE) % CACHE_LINE


cdef int poll() except -1 nogil:
    with gil:
        PyErr_CheckSignals()
        raise_if_abandoned()
    return 0
