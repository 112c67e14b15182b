from libc.stdint cimport int32_t

from chaintag.chain.kernels cimport Kernels
from chaintag.linear._shortlist cimport Shortlist


cdef class SentenceLoss:
    cdef Kernels kernels
    cdef Shortlist shortlist
    cdef Py_ssize_t longest
    cdef float margin
    # Gradients, indexed by place in the shortlist. Those of the transitions add up.
    cdef float[::1] of_emissions    # [length, size]
    cdef double[::1] of_transitions  # [size, size]
    cdef float[::1] emissions, moves, of_labels, work

    cdef void load_moves(self, const float* square) noexcept nogil
    cdef void clear_move_gradients(self) noexcept nogil
    cdef int differentiate(
        self, const float* emissions, float scale, const int32_t* gold, Py_ssize_t length,
        float weight, Py_ssize_t* work_done,
    ) except -1 nogil
    cdef int subtract_labels(
        self, const int32_t* gold, Py_ssize_t length, float weight, Py_ssize_t* work_done
    ) except -1 nogil
