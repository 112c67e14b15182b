from cpython.object cimport PyObject
from libc.stdint cimport uint64_t


cdef void find_keys(PyObject** words, Py_ssize_t n_words, uint64_t* keys) noexcept
