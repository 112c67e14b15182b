from libc.stdint cimport uint64_t

cdef enum:
    REACH = 2  # a template looks at most this many words to either side
    WINDOW = 2 * REACH + 1
    CASING = WINDOW  # the place of the whole sentence's one attribute
    MOST_TERMS = 4
    MOST_TEMPLATES = 96
    MOST_ATTRIBUTES = 32
    RUN = 64  # words whose keys are made, and whose memory is asked for, together
    EDGE = 0x7FFFFFFF  # every attribute of the words beyond a sentence's ends

cdef struct Template:
    uint64_t seed
    int n_terms
    int[MOST_TERMS] place  # offset + REACH, or CASING
    int[MOST_TERMS] attribute

cdef struct Window:  # the attributes at each place around one word
    const uint64_t* at[WINDOW + 1]


cdef class Templates:
    cdef Template[MOST_TEMPLATES] items
    cdef readonly Py_ssize_t size
    cdef readonly Py_ssize_t n_attributes
    cdef Py_ssize_t n_used  # no template needs an attribute beyond these
    cdef bint uses_casing
    cdef uint64_t[MOST_ATTRIBUTES] edge

    cdef uint64_t casing(self, const uint64_t** words, Py_ssize_t length) noexcept nogil
    cdef void fill_keys(
        self, const Window* windows, Py_ssize_t n_windows, uint64_t* keys
    ) noexcept nogil


cdef inline void look_around(
    const void** words, Py_ssize_t length, Py_ssize_t t, const void* edge, const void** places
) noexcept nogil:
    cdef Py_ssize_t place, seen
    for place in range(WINDOW):
        seen = t + place - REACH
        places[place] = words[seen] if <size_t>seen < <size_t>length else edge
