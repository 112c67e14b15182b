"""The interface that every build of the kernels shares; _entry_points.pxi implements it."""


cdef class Kernels:
    """Transition scores, with the loops that run on them. Each build overrides every method."""

    cdef void set_moves(
        self, Py_ssize_t n_tags, const void* transitions, const void* start, const void* stop
    ) noexcept nogil:
        """Replace the scores, with no more tags than at first. Not safe beside other calls."""

    cdef int forward_backward_one(
        self, const void* emissions, Py_ssize_t length, double weight, void* work, void* marginals,
        double* pair_counts, double* log_z, Py_ssize_t* work_done,
    ) except -1 nogil:
        """Write one sentence's marginals and add its pair counts, both times `weight`, and
        write its log Z unless that is NULL.

        Returns False if no path is possible. `work` holds 3 * length + 3 of the widest rows.
        """
        return False

    cdef int filter_one(
        self, const void* emissions, Py_ssize_t length, void* work, void* marginals, void* alpha,
        Py_ssize_t* work_done,
    ) except -1 nogil:
        """Write one sentence's marginals, and rows that are proportional to its forward
        probabilities. Returns False if they underflowed. `work` is as above.
        """
        return False

    cdef int viterbi_one(
        self, const void* emissions, Py_ssize_t length, void* work, int64_t* tags,
        Py_ssize_t* work_done,
    ) except -1 nogil:
        """Write one sentence's best tags. `work` is as above."""
        return 0
