"""What can be said of each character of a text. Model files depend on these; add, never change."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from chaintag._runtime cimport data
from chaintag.features._letters cimport LOWER, NO_LETTERS, UPPER, extend, kind_of, plain

cnp.import_array()

# A run is a stretch of one kind of character, cases aside. A chunk lies between white space.
ATTRIBUTES = (
    "letter",
    "kind",
    "gap",         # whether white space follows
    "run",         # its run, up to here
    "last_run",    # the run before that
    "head",        # its chunk, up to here
    "head_shape",
    "rest",        # its run, from here on
    "next_run",    # the run after that
    "tail",        # its chunk, from here on
    "tail_shape",
)

cdef enum:
    LETTER, KIND, GAP, RUN, LAST_RUN, HEAD, HEAD_SHAPE, REST, NEXT_RUN, TAIL, TAIL_SHAPE
    N_ATTRIBUTES


cdef inline uint64_t caseless(uint64_t kind) noexcept nogil:
    return LOWER if kind == UPPER else kind


cdef void scan(
    uint64_t* row, Py_ssize_t length, Py_ssize_t stride, int run, int other_run, int chunk,
    int shape,
) noexcept nogil:
    """Fill the four attributes that look back along the scan, which goes either way."""
    cdef const uint64_t* previous
    cdef bint new_chunk
    cdef Py_ssize_t t
    for t in range(length):
        previous = row - stride if t else row
        new_chunk = t == 0 or (previous[GAP] if stride > 0 else row[GAP]) == 2
        if new_chunk or caseless(previous[KIND]) != caseless(row[KIND]):
            row[other_run] = previous[run] if t else 1
            row[run] = extend(NO_LETTERS, row[LETTER])
        else:
            row[other_run] = previous[other_run]
            row[run] = extend(previous[run], row[LETTER])
        row[chunk] = extend(NO_LETTERS if new_chunk else previous[chunk], row[LETTER])
        if new_chunk or previous[KIND] != row[KIND]:
            row[shape] = extend(NO_LETTERS if new_chunk else previous[shape], row[KIND])
        else:
            row[shape] = previous[shape]
        row += stride


def describe(cnp.ndarray codes not None, cnp.ndarray gaps not None, cnp.ndarray offsets not None):
    """[N, attributes] for the characters that are not white space, in paragraphs at `offsets`."""
    cdef Py_ssize_t n = len(codes), n_offsets = len(offsets), t, b, length
    cdef const uint32_t* code = <uint32_t*>data(codes, cnp.NPY_UINT32, n)
    cdef const uint8_t* gap = <uint8_t*>data(gaps, cnp.NPY_BOOL, n)
    cdef const int64_t* bounds = <int64_t*>data(offsets, cnp.NPY_INT64, n_offsets)
    result = np.zeros((n, N_ATTRIBUTES), np.uint64)
    cdef uint64_t* rows = <uint64_t*>cnp.PyArray_DATA(result)
    cdef uint64_t* row
    cdef uint32_t kind
    with nogil:
        for t in range(n):
            row, kind = rows + t * N_ATTRIBUTES, kind_of(code[t])
            row[LETTER], row[GAP] = 1 + plain(code[t], kind), 1 + gap[t]
            row[KIND] = kind if kind >= UPPER else row[LETTER]
        for b in range(n_offsets - 1):
            length = bounds[b + 1] - bounds[b]
            if bounds[b] < 0 or length <= 0 or bounds[b + 1] > n:
                raise ValueError("paragraph offsets do not match the characters")
            row = rows + bounds[b] * N_ATTRIBUTES
            scan(row, length, N_ATTRIBUTES, RUN, LAST_RUN, HEAD, HEAD_SHAPE)
            row += (length - 1) * N_ATTRIBUTES
            scan(row, length, -N_ATTRIBUTES, REST, NEXT_RUN, TAIL, TAIL_SHAPE)
    return result
