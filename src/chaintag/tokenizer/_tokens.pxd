# A `Segmentation` in the making. Start from zeros, and release it at the end.

from libc.stdint cimport int64_t

from chaintag._support.buffer cimport Buffer, appended

cdef struct Tokens:
    Py_ssize_t size
    Py_ssize_t n_ended  # in sentences
    Buffer spans
    Buffer offsets      # but for the first


cdef object segmentation_of(Tokens* tokens)
cdef void release_tokens(Tokens* tokens) noexcept nogil


cdef inline int add_token(Tokens* tokens, Py_ssize_t start, Py_ssize_t end) except -1 nogil:
    cdef int64_t* span = <int64_t*>appended(&tokens.spans, 16)
    span[0], span[1] = start, end
    tokens.size += 1
    return 0


cdef inline int end_sentence(Tokens* tokens, Py_ssize_t n_tokens) except -1 nogil:
    """After so many in all. None is empty."""
    if n_tokens > tokens.n_ended:
        (<int64_t*>appended(&tokens.offsets, 8))[0] = tokens.n_ended = n_tokens
    return 0
