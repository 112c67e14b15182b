from libc.stdint cimport int32_t, uint64_t


cdef class Column:
    cdef readonly tuple values
    cdef readonly object numbers
    cdef const int32_t* number  # each is that of a value
    cdef Py_ssize_t size


cdef object numbered(uint64_t* keys, Py_ssize_t size, Py_ssize_t* n_found)


cdef inline object value_at(Column column, Py_ssize_t n):
    return column.values[column.number[n]]
