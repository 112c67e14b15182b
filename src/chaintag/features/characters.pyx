"""What can be said of each character of a text. Model files depend on these; add, never change."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from chaintag._support.hash_table cimport extend
from chaintag._support.runtime cimport memory_of
from chaintag.features.alphabet cimport LOWER, NO_LETTERS, UPPER, kind_of, plain

cnp.import_array()

# A run is a stretch of one kind of character, cases aside. A pre-token lies between white space.
ATTRIBUTES = (
    "letter",
    "kind",
    "gap",         # whether white space follows
    "run",         # its run, up to here
    "last_run",    # the run before that
    "head",        # its pre-token, up to here
    "head_shape",
    "rest",        # its run, from here on
    "tail",        # its pre-token, from here on
    "tail_shape",
)


cdef inline uint64_t caseless(uint64_t kind) noexcept nogil:
    return LOWER if kind == UPPER else kind


cdef inline void scan(
    uint64_t** columns, Py_ssize_t first, Py_ssize_t length, Py_ssize_t step, int run, int chunk,
    int shape,
) noexcept nogil:
    """Fill the attributes that look back along the scan, which goes either way."""
    cdef const uint64_t* letter = columns[LETTER]
    cdef const uint64_t* kind = columns[KIND]
    cdef uint64_t in_run = 1, last_run = 1, in_chunk = 0, in_shape = 0
    cdef bint new_chunk
    cdef Py_ssize_t n, t
    for n in range(length):
        t = first + n * step
        new_chunk = n == 0 or columns[GAP][min(t, t - step)] == 2
        if new_chunk or caseless(kind[t - step]) != caseless(kind[t]):
            last_run, in_run = in_run, NO_LETTERS
        if new_chunk:
            in_chunk = in_shape = NO_LETTERS
        if new_chunk or kind[t - step] != kind[t]:
            in_shape = extend(in_shape, kind[t])
        in_run, in_chunk = extend(in_run, letter[t]), extend(in_chunk, letter[t])
        columns[run][t], columns[chunk][t], columns[shape][t] = in_run, in_chunk, in_shape
        if step > 0:
            columns[LAST_RUN][t] = last_run


cdef void describe_paragraph(
    const uint32_t* codes, const uint8_t* gaps, Py_ssize_t length, uint64_t* out, Py_ssize_t stride
) noexcept nogil:
    """Attribute a of character t goes to out[a * stride + t]."""
    cdef uint64_t* columns[N_ATTRIBUTES]
    cdef Py_ssize_t t
    cdef uint32_t kind
    for t in range(N_ATTRIBUTES):
        columns[t] = out + t * stride
    for t in range(length):
        kind = kind_of(codes[t])
        columns[LETTER][t], columns[GAP][t] = 1 + plain(codes[t], kind), 1 + gaps[t]
        columns[KIND][t] = kind if kind >= UPPER else columns[LETTER][t]
    scan(columns, 0, length, 1, RUN, HEAD, HEAD_SHAPE)
    scan(columns, length - 1, length, -1, REST, TAIL, TAIL_SHAPE)


def describe(cnp.ndarray codes not None, cnp.ndarray gaps not None, cnp.ndarray offsets not None):
    """[attributes, N] for the characters that are not white space, in paragraphs at `offsets`."""
    cdef Py_ssize_t n = len(codes), n_offsets = len(offsets), first, b
    cdef const uint32_t* code = <uint32_t*>memory_of(codes, cnp.NPY_UINT32, n)
    cdef const uint8_t* gap = <uint8_t*>memory_of(gaps, cnp.NPY_BOOL, n)
    cdef const int64_t* bounds = <int64_t*>memory_of(offsets, cnp.NPY_INT64, n_offsets)
    result = np.zeros((N_ATTRIBUTES, n), np.uint64)
    cdef uint64_t* out = <uint64_t*>cnp.PyArray_DATA(result)
    with nogil:
        for b in range(n_offsets - 1):
            first = bounds[b]
            if not 0 <= first < bounds[b + 1] <= n:
                raise ValueError("paragraph offsets do not match the characters")
            describe_paragraph(code + first, gap + first, bounds[b + 1] - first, out + first, n)
    return result
