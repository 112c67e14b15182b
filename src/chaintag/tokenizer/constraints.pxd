from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from chaintag._support.buffer cimport Buffer, appended
from chaintag.tokenizer._text cimport Text

cdef enum:  # what may follow a character, as bits
    MORE_WORD = 1
    WORD_END = 2
    SENTENCE_END = 4
    NO_END = MORE_WORD | WORD_END
    AN_END = WORD_END | SENTENCE_END
    ANY = 7
    FIRM = 8  # a further bit, where a shape made the boundary and the neighbours cannot change it

cdef enum:  # effects: what may come at the start of a stretch, inside it, and at its end
    WHOLE = AN_END << 8 | MORE_WORD << 4 | AN_END
    APART = WORD_END << 8 | MORE_WORD << 4 | WORD_END
    JOINED = ANY << 8 | MORE_WORD << 4 | ANY
    CUT_BEFORE = AN_END << 8 | ANY << 4 | ANY
    GOES_ON = ANY << 8 | NO_END << 4 | NO_END
    ENDS = ANY << 8 | ANY << 4 | SENTENCE_END

cdef enum:
    RANK = 1 << 12  # a kind of constraint is its rank, below 64, times this, plus its effect

cdef struct Constraint:
    int kind
    bint is_void
    Py_ssize_t start, end


cdef void move_back(Buffer* found, const Py_ssize_t* offsets) noexcept nogil
cdef void narrow(
    Text text, uint32_t classes, uint8_t* allowed, Buffer* found, uint64_t overruled
) noexcept nogil
cdef void tally(Buffer* found, const uint8_t* truth, int64_t* counts) noexcept nogil


cdef inline int add(Buffer* found, int kind, Py_ssize_t start, Py_ssize_t end) except -1 nogil:
    """Neither offset may lie beyond the text."""
    cdef Constraint* new = <Constraint*>appended(found, sizeof(Constraint))
    new[0] = Constraint(kind, False, max(start, 0), max(end, 0))
    return 0
