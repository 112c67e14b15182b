from libc.stdint cimport uint8_t, uint32_t, uint64_t

cdef enum:  # in the order of ATTRIBUTES
    LETTER, KIND, GAP, RUN, LAST_RUN, HEAD, HEAD_SHAPE, REST, TAIL, TAIL_SHAPE
    N_ATTRIBUTES


cdef void describe_paragraph(
    const uint32_t* codes, const uint8_t* gaps, Py_ssize_t length, uint64_t* out, Py_ssize_t stride
) noexcept nogil
