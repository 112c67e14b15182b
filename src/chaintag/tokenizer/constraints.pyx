"""What general knowledge says of a stretch of text, and what that leaves a tokenizer to choose.

`allowed[n]` has a bit for each boundary that may come at offset n.
"""

from enum import IntEnum

from chaintag._support.buffer cimport n_items
from chaintag.tokenizer._text cimport MARK, WORD, has, skip


class Boundary(IntEnum):
    """The same bits, for Python."""

    MORE_WORD, WORD_END, SENTENCE_END, ANY = 1, 2, 4, 7


Effect = IntEnum("Effect", dict(WHOLE=WHOLE, APART=APART, JOINED=JOINED, CUT_BEFORE=CUT_BEFORE))


cdef inline bint is_broken(const Constraint* own, const uint8_t* allowed) noexcept nogil:
    cdef int inside = own.kind >> 4 & ANY
    cdef Py_ssize_t n
    for n in range(own.start + 1, own.end):
        if not allowed[n] & inside:
            return True
    return not (allowed[own.start] & own.kind >> 8 & ANY and allowed[own.end] & own.kind & ANY)


cdef inline void keep(uint8_t* allowed, int bits) noexcept nogil:
    """Two stretches of one kind may disagree, and something must remain."""
    allowed[0] = allowed[0] & bits & ANY or allowed[0]


cdef void move_back(Buffer* found, const Py_ssize_t* offsets) noexcept nogil:
    """After `drop_marks`."""
    cdef Constraint* own = <Constraint*>found.data
    cdef Py_ssize_t n
    for n in range(n_items(found, sizeof(Constraint))):
        own[n].start, own[n].end = offsets[own[n].start], offsets[own[n].end]


cdef void narrow(
    Text text, uint32_t classes, uint8_t* allowed, Buffer* found, uint64_t overruled
) noexcept nogil:
    """A stretch that defies one of an earlier kind says nothing. Nor does a kind that is
    `overruled`, which has a bit for each rank. If the text's `classes` show marks, none is
    parted from its letter.
    """
    cdef Constraint* own = <Constraint*>found.data
    cdef Py_ssize_t size = n_items(found, sizeof(Constraint)), k, n = 0
    cdef uint64_t ranks = 0
    cdef int rank = 0
    while classes & MARK and n < text.size:
        k = skip(text, n + 1, MARK) if has(text, n, WORD) else n + 1
        for n in range(n + 1, k):
            allowed[n] = MORE_WORD
        n = k
    for k in range(size):
        ranks |= 1ULL << own[k].kind // RANK
    ranks &= ~overruled
    while ranks:
        while not ranks >> rank & 1:
            rank += 1
        ranks &= ranks - 1
        for k in range(size):
            own[k].is_void = own[k].kind // RANK != rank or is_broken(own + k, allowed)
        for k in range(size):
            if not own[k].is_void:
                keep(allowed + own[k].start, own[k].kind >> 8)
                for n in range(own[k].start + 1, own[k].end):
                    keep(allowed + n, own[k].kind >> 4)
                keep(allowed + own[k].end, own[k].kind)


cdef void tally(Buffer* found, const uint8_t* truth, int64_t* counts) noexcept nogil:
    """counts[rank] has how many there were, and how many of those a corpus's own bits break."""
    cdef const Constraint* own = <Constraint*>found.data
    cdef Py_ssize_t n
    for n in range(n_items(found, sizeof(Constraint))):
        counts[own[n].kind // RANK * 2] += 1
        counts[own[n].kind // RANK * 2 + 1] += is_broken(own + n, truth)
