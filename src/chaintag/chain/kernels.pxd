from libc.stdint cimport int64_t


cdef class Kernels:
    cdef readonly Py_ssize_t n_tags

    # For training loops in other modules. Each `void*` points to floats of the build's width.
    cdef void set_moves(
        self, Py_ssize_t n_tags, const void* transitions, const void* start, const void* stop
    ) noexcept nogil
    cdef int forward_backward_one(
        self, const void* emissions, Py_ssize_t length, double weight, void* work, void* marginals,
        double* pair_counts, double* log_z, Py_ssize_t* work_done,
    ) except -1 nogil
    cdef int filter_one(
        self, const void* emissions, Py_ssize_t length, void* work, void* marginals, void* alpha,
        Py_ssize_t* work_done,
    ) except -1 nogil
    cdef int viterbi_one(
        self, const void* emissions, Py_ssize_t length, void* work, int64_t* tags,
        Py_ssize_t* work_done,
    ) except -1 nogil
