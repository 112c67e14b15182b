from libc.stdint cimport int32_t, uint64_t


cdef class Shortlist:
    cdef bint is_whole
    cdef Py_ssize_t n_tags, size, most
    cdef int32_t[::1] tags      # those listed
    cdef int32_t[::1] place_of  # each tag's place among them, or -1
    cdef float[::1] gaps
    cdef uint64_t random

    cdef void choose(
        self, const float* emissions, const int32_t* gold, Py_ssize_t length
    ) noexcept nogil
