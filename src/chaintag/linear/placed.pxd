from chaintag.linear.weights cimport Terms, Weights


cdef class PlacedFeatures:
    cdef readonly Weights weights
    cdef Terms terms
    cdef Py_ssize_t n_words
    cdef tuple arrays

    cdef int open_terms(self, Py_ssize_t first, Py_ssize_t end, Terms* terms) except -1 nogil
