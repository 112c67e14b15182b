"""Writes columns of cells as rows, which takes longer in Python than tagging them does."""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from chaintag._support.buffer cimport Buffer, appended
from chaintag._support.runtime cimport aligned, memory_of, scratch
from chaintag.data.column cimport Column
from chaintag.formats._utf8 cimport Bytes, decoded, encode, put, put_byte

cnp.import_array()

cdef enum:
    NEEDS_QUOTES = 1
    IS_RISKY = 2  # a spreadsheet that is set to another delimiter could split it

cdef struct Cell:
    Bytes text
    int traits

cdef struct Cells:
    Cell* values
    Py_ssize_t n_values
    const int32_t* number  # NULL if all rows have the one value


@cython.final
cdef class Table:
    """Each column is a `Column` or one string. Rows offsets[b] to offsets[b + 1] are a group."""

    cdef list owners
    cdef Cells* columns
    cdef const int64_t* offsets
    cdef Py_ssize_t n_columns, n_groups

    def __cinit__(self, columns, cnp.ndarray offsets not None):
        cdef Py_ssize_t k, n
        cdef Cells* own
        cdef tuple values
        columns, offsets = tuple(columns), offsets.copy()
        self.owners, self.n_columns = [columns, offsets], len(columns)
        self.n_groups = len(offsets) - 1
        self.offsets = <int64_t*>memory_of(offsets, cnp.NPY_INT64, 1)
        for n in range(self.n_groups):
            if not 0 <= self.offsets[n] <= self.offsets[n + 1]:
                raise ValueError("the offsets of rows must not fall")
        self.columns = <Cells*>self.memory(self.n_columns * sizeof(Cells))
        for k, column in enumerate(columns):
            own = self.columns + k
            if isinstance(column, Column):
                if len(column) < self.offsets[self.n_groups]:
                    raise ValueError("a row lacks a cell")
                values, own.number = (<Column>column).values, (<Column>column).number
            else:
                values, own.number = (column,), NULL
            own.values, own.n_values = <Cell*>self.memory(len(values) * sizeof(Cell)), len(values)
            for n in range(own.n_values):
                self.owners.append(encode(<str?>values[n], &own.values[n].text))

    cdef void* memory(self, Py_ssize_t n_bytes) except NULL:
        self.owners.append(scratch(n_bytes + 1))
        return aligned(self.owners[len(self.owners) - 1])

    cdef inline Cell* cell(self, Py_ssize_t row, Py_ssize_t k) noexcept nogil:
        cdef Cells* own = self.columns + k
        return own.values + (own.number[row] if own.number else 0)

    def joined(self):
        """For each group, its cells one after another."""
        cdef Buffer out = Buffer(NULL, 0, 0)
        cdef Py_ssize_t b, row, k
        cdef Cell* cell
        cdef list result = []
        try:
            for b in range(self.n_groups):
                out.size = 0
                for row in range(self.offsets[b], self.offsets[b + 1]):
                    for k in range(self.n_columns):
                        cell = self.cell(row, k)
                        put(&out, cell.text.data, cell.text.size)
                result.append(decoded(out.data, out.size))
        finally:
            free(out.data)
        return result

    def delimited(self, char delimiter):
        """As `rows_as_text` gives each group, if there are several columns."""
        cdef Buffer out = Buffer(NULL, 0, 0)
        cdef Py_ssize_t b, row, k, n
        cdef int traits
        try:
            with nogil:
                for k in range(self.n_columns):
                    for n in range(self.columns[k].n_values):
                        find_traits(self.columns[k].values + n, delimiter)
                for b in range(self.n_groups):
                    traits = 0
                    for row in range(self.offsets[b], self.offsets[b + 1]):
                        for k in range(self.n_columns):
                            traits |= self.cell(row, k).traits
                    for row in range(self.offsets[b], self.offsets[b + 1]):
                        for k in range(self.n_columns):
                            put_cell(&out, self.cell(row, k), traits & IS_RISKY)
                            put_byte(&out, delimiter if k + 1 < self.n_columns else c"\n")
            return decoded(out.data, out.size)
        finally:
            free(out.data)


cdef void find_traits(Cell* cell, char delimiter) noexcept nogil:
    cdef int traits = 0
    cdef char c
    cdef Py_ssize_t n
    for n in range(cell.text.size):
        c = cell.text.data[n]
        traits |= NEEDS_QUOTES * (c == delimiter or c == c'"' or c == c"\n")
        traits |= IS_RISKY * (c == c"," or c == c";" or c == c"\t" or c == c"\r")
    cell.traits = traits


cdef inline int put_cell(Buffer* out, const Cell* cell, bint quotes_all) except -1 nogil:
    cdef char c
    cdef Py_ssize_t n
    if not (quotes_all or cell.traits):
        return put(out, cell.text.data, cell.text.size)
    cdef char* end = <char*>appended(out, 2 * cell.text.size + 2)
    end[0] = c'"'
    for n in range(cell.text.size):
        end[1] = end[2] = c = cell.text.data[n]
        end += 1 + (c == c'"')
    end[1] = c'"'
    out.size = end + 2 - out.data
    return 0
