from chaintag.features._table cimport Table


cdef class Lexicon:
    cdef Table table
    cdef object memory
    cdef readonly list words

    cdef tuple encode(self, list sentences, Py_ssize_t n_ready)
