from chaintag.tokenizer._text cimport Text
from chaintag.tokenizer._word_set cimport WordSet

cdef enum:  # the value of an abbreviation: its `Use`, and whether it is more than letters and stops
    ANYWHERE = 1
    BEFORE_NUMBERS = 2
    LEADS = 3
    USE = 3
    IS_ODD = 4


cdef class KnownWords:
    cdef WordSet abbreviations, given, starters, inner, open_words
    cdef bint has_odd
    cdef WordSet in_any_case
    cdef object vocabulary

    cdef int read_vocabulary(self) except -1 nogil
    cdef bint has_in_lower_case(self, Text word) except -1 nogil
    cdef bint has_joined(self, Text first, Text second) except -1 nogil
