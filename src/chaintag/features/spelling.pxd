from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

# The columns of a word's spelling, in the order of ATTRIBUTES. 0 means that it has none.
cdef enum:
    PLAIN, SHAPE, CASE, FORM, MARKS, LENGTH, CODA
    PREFIX1, PREFIX2, PREFIX3, PREFIX4
    SECOND_LAST, FIRST_PART, LAST_PART, SYMBOL
    SUFFIX1, SUFFIX2, SUFFIX3, SUFFIX4, SUFFIX5, SUFFIX6
    N_ATTRIBUTES

# Further columns, which no template names: one more suffix, then what comes before each suffix.
cdef enum:
    LONGEST_ENDING = 7
    STEM1 = SUFFIX1 + LONGEST_ENDING
    N_COLUMNS = STEM1 + LONGEST_ENDING

cdef enum:
    NO_CASE = 1
    SMALL = 2
    CAPITALISED = 3
    CAPITALS = 4


cpdef object spell(list words)
cdef void spell_word(PyObject* word, uint64_t* attributes) noexcept nogil
