from libc.stdint cimport int32_t, uint64_t

cdef enum:
    SPARE = 16  # values of slack that an array needs after its last row, for the widest vector


cdef class Vectors:
    # Each `void*` points to floats of the build's width.
    cdef void sum_rows(
        self, const void** rows, const void* factors, Py_ssize_t n_rows, Py_ssize_t n_columns,
        void* out,
    ) noexcept nogil
    cdef void add_to_rows(
        self, void** rows, const void* factors, Py_ssize_t n_rows, Py_ssize_t n_columns,
        const void* addend,
    ) noexcept nogil
    cdef void hash_columns(
        self, uint64_t seed, const uint64_t** columns, Py_ssize_t n_columns, Py_ssize_t size,
        uint64_t* keys,
    ) noexcept nogil
    cdef void select(
        self, const int32_t* room, int32_t least, const uint64_t* values, uint64_t other,
        Py_ssize_t size, uint64_t* out,
    ) noexcept nogil


cdef inline Py_ssize_t widest_row(Py_ssize_t n_columns) noexcept nogil:
    """Room for a row that is padded for any build."""
    return (n_columns + SPARE - 1) // SPARE * SPARE
