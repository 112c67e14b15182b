"""Sparse products into memory that the caller keeps: new pages cost more than the arithmetic."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from chaintag._runtime cimport data, prefetch, spend
from chaintag.chain._base cimport Kernels

cnp.import_array()

cdef enum:
    RUN = 32    # rows summed at a time
    AHEAD = 48  # how many rows early to ask for memory
    SPARE = 16  # `sum_rows` works in whole vectors


def with_spare(Py_ssize_t n_rows, Py_ssize_t n_columns):
    """A matrix of zeros with the spare memory after it that `Product.times` needs."""
    return np.zeros(n_rows * n_columns + SPARE)[:n_rows * n_columns].reshape(n_rows, n_columns)


cdef class Product:
    """A CSR matrix, to multiply dense matrices with one column for each tag."""

    cdef object values, indices, offsets
    cdef Py_ssize_t n_rows, n_inner

    def __cinit__(self, matrix):
        matrix.check_format()
        self.n_rows, self.n_inner = matrix.shape
        self.values = matrix.data.astype(np.float64, copy=False)
        self.indices = matrix.indices.astype(np.int32, copy=False)
        self.offsets = matrix.indptr.astype(np.int64)

    def times(self, dense, Kernels kernels not None, result):
        """`dense` and `result` come from `with_spare`. `kernels` are float64."""
        cdef Py_ssize_t n_tags = kernels.n_tags, row, first, n, size, k, spent = 0
        cdef const double* matrix = <double*>data(
            dense.base, cnp.NPY_FLOAT64, self.n_inner * n_tags + SPARE
        )
        cdef const int64_t* offsets = <int64_t*>data(self.offsets, cnp.NPY_INT64, self.n_rows + 1)
        cdef const double* values = <double*>data(self.values, cnp.NPY_FLOAT64, 0)
        cdef const int32_t* indices = <int32_t*>data(self.indices, cnp.NPY_INT32, 0)
        cdef Py_ssize_t last = offsets[self.n_rows] - 1
        cdef const void* rows[RUN]
        cdef const double* later
        cdef double* out = <double*>data(result.base, cnp.NPY_FLOAT64, self.n_rows * n_tags + SPARE)
        partial = with_spare(1, n_tags)
        cdef double* run_sum = <double*>cnp.PyArray_DATA(partial)
        with nogil:
            for row in range(self.n_rows):
                for first from offsets[row] <= first < offsets[row + 1] by RUN:
                    size = min(offsets[row + 1] - first, RUN)
                    for n in range(size):
                        rows[n] = matrix + indices[first + n] * n_tags
                        later = matrix + indices[min(first + n + AHEAD, last)] * n_tags
                        for k from 0 <= k < min(n_tags + 8, 32) by 8:
                            prefetch(later + k)
                    if first == offsets[row]:
                        kernels.sum_rows(rows, values + first, size, n_tags, out)
                        continue
                    kernels.sum_rows(rows, values + first, size, n_tags, run_sum)
                    for k in range(n_tags):
                        out[k] += run_sum[k]
                if offsets[row] == offsets[row + 1]:
                    for k in range(n_tags):  # the row before spilled into this one
                        out[k] = 0
                out += n_tags
                spend(&spent, (offsets[row + 1] - offsets[row]) * n_tags)


cdef class Scatter:
    """A COO matrix, to multiply vectors."""

    cdef object rows, columns, values
    cdef Py_ssize_t n_rows, n_columns

    def __cinit__(self, rows, columns, values, Py_ssize_t n_rows, Py_ssize_t n_columns):
        for places, size in ((rows, n_rows), (columns, n_columns)):
            if size >= 2**31 or (len(places) and not 0 <= places.min() <= places.max() < size):
                raise ValueError("an index is out of range, or the data is too large")
        self.rows, self.columns = rows.astype(np.int32), columns.astype(np.int32)
        self.values, self.n_rows, self.n_columns = values, n_rows, n_columns

    def add_product(self, vector, sums, bint transposed):
        cdef Py_ssize_t size = len(self.values), n
        cdef const int32_t* target = <int32_t*>data(self.rows, cnp.NPY_INT32, size)
        cdef const int32_t* source = <int32_t*>data(self.columns, cnp.NPY_INT32, size)
        cdef const double* values = <double*>data(self.values, cnp.NPY_FLOAT64, size)
        cdef Py_ssize_t n_out = self.n_rows, n_in = self.n_columns
        if transposed:
            target, source, n_out, n_in = source, target, n_in, n_out
        cdef const double* x = <double*>data(vector, cnp.NPY_FLOAT64, n_in)
        cdef double* out = <double*>data(sums, cnp.NPY_FLOAT64, n_out)
        with nogil:
            for n in range(size):
                out[target[n]] += values[n] * x[source[n]]
