from libc.stdint cimport uint64_t

from chaintag.features._letters cimport as_key, extend

cdef enum:
    REACH = 2  # a template looks at most this many words to either side
    WINDOW = 2 * REACH + 1
    CASING = WINDOW  # the place of the whole sentence's one attribute
    MOST_TERMS = 4
    MOST_TEMPLATES = 96
    MOST_ATTRIBUTES = 32
    EDGE = 0x7FFFFFFF  # every attribute of the words beyond a sentence's ends

cdef struct Template:
    uint64_t seed
    int n_terms
    int[MOST_TERMS] place  # offset + REACH, or CASING
    int[MOST_TERMS] attribute


cdef class Templates:
    cdef Template[MOST_TEMPLATES] items
    cdef readonly Py_ssize_t size
    cdef readonly Py_ssize_t n_attributes
    cdef bint uses_casing
    cdef uint64_t[MOST_ATTRIBUTES] edge

    cdef uint64_t casing(self, const uint64_t** words, Py_ssize_t length) noexcept nogil
    cdef void fill_keys(
        self, const uint64_t** words, Py_ssize_t length, uint64_t casing,
        Py_ssize_t first, Py_ssize_t end, uint64_t* keys,
    ) noexcept nogil


cdef inline uint64_t key_of(const Template* template, const uint64_t** window) noexcept nogil:
    """window[place] holds the attributes at each place. Returns 0 if one of them is missing."""
    cdef uint64_t run = template.seed, value
    cdef bint missing = False
    cdef int n
    for n in range(template.n_terms):
        value = window[template.place[n]][template.attribute[n]]
        missing |= value == 0
        run = extend(run, value)
    return 0 if missing else as_key(run)
