cdef class Kernels:
    cdef readonly Py_ssize_t n_tags

    # For training loops in other modules. Each `void*` points to floats of the build's width.
    cdef void set_moves(
        self, Py_ssize_t n_tags, const void* transitions, const void* start, const void* stop
    ) noexcept nogil
    cdef int smooth_sentence(
        self, const void* emissions, Py_ssize_t length, void* work, void* marginals,
        double* pair_counts, Py_ssize_t* spent,
    ) except -1 nogil
    cdef void sum_rows(
        self, const void** rows, const void* factors, Py_ssize_t n_rows, Py_ssize_t n_columns,
        void* out,
    ) noexcept nogil


cdef inline Py_ssize_t widest_row(Py_ssize_t n_tags) noexcept nogil:
    """Room for a row of scores that is padded for any build."""
    return (n_tags + 15) // 16 * 16
