"""Writes columns of cells as rows, which takes longer in Python than tagging them does."""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from chaintag._support.buffer cimport Buffer, appended
from chaintag._support.runtime cimport aligned, memory_of, scratch
from chaintag.data.column cimport Column
from chaintag.formats._utf8 cimport (
    Bytes,
    Piece,
    bytes_in,
    encode,
    end_piece,
    put,
    put_byte,
    put_piece,
)

cnp.import_array()

cdef enum:
    PART_BYTES = 1 << 21

cdef struct Cell:
    Piece[2] forms  # as it is usually written, and where all are quoted
    bint is_risky   # whether a spreadsheet that is set to another delimiter could split it

cdef struct Cells:
    Cell* values
    const int32_t* number  # NULL if all rows have the one value


@cython.final
cdef class Table:
    """Each column is a `Column` or one string. Rows offsets[b] to offsets[b + 1] are a group.

    With a `delimiter` and several columns, a group is written as by `rows_as_text`. Without one,
    its cells simply follow one another.
    """

    cdef list owners
    cdef Buffer texts
    cdef Cells* columns
    cdef const int64_t* offsets
    cdef Py_ssize_t n_columns, n_groups
    cdef char delimiter

    def __cinit__(
        self, columns, cnp.ndarray offsets not None, str delimiter=None, str errors="strict"
    ):
        cdef Py_ssize_t k, n
        cdef Cells* own
        cdef Bytes text
        cdef tuple values
        columns, offsets = tuple(columns), offsets.copy()
        self.owners, self.n_columns = [columns, offsets], len(columns)
        self.n_groups, self.delimiter = len(offsets) - 1, ord(delimiter) if delimiter else 0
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
            own.values = <Cell*>self.memory(len(values) * sizeof(Cell))
            for n in range(len(values)):
                _owner = encode(<str?>values[n], errors, &text)
                self.prepare(own.values + n, text, k + 1 == self.n_columns)

    def __dealloc__(self):
        free(self.texts.data)

    cdef void* memory(self, Py_ssize_t n_bytes) except NULL:
        self.owners.append(scratch(n_bytes + 1))
        return aligned(self.owners[len(self.owners) - 1])

    cdef int prepare(self, Cell* cell, Bytes text, bint is_last) except -1:
        cdef Buffer* texts = &self.texts
        cdef Py_ssize_t start = texts.size, n
        cdef bint needs_quotes = False
        cdef char c, ending = c"\n" if is_last else self.delimiter
        put(texts, text.data, text.size)
        cell.is_risky = False
        if not self.delimiter:
            return end_piece(texts, start, &cell.forms[0])
        put_byte(texts, ending)
        end_piece(texts, start, &cell.forms[0])
        start = texts.size
        cdef char* end = <char*>appended(texts, 2 * text.size + 3)
        end[0] = c'"'
        for n in range(text.size):
            end[1] = end[2] = c = text.data[n]
            end += 1 + (c == c'"')
            needs_quotes |= c == self.delimiter or c == c'"' or c == c"\n"
            cell.is_risky |= c == c"," or c == c";" or c == c"\t" or c == c"\r"
        end[1], end[2] = c'"', ending
        texts.size = end + 3 - texts.data
        end_piece(texts, start, &cell.forms[1])
        cell.forms[0] = cell.forms[needs_quotes]
        return 0

    cdef inline Cell* cell(self, Py_ssize_t row, Py_ssize_t k) noexcept nogil:
        cdef Cells* own = self.columns + k
        return own.values + (own.number[row] if own.number else 0)

    cdef int put_group(self, Buffer* out, Py_ssize_t b) except -1 nogil:
        cdef Py_ssize_t row, k
        cdef bint quotes_all = False
        for k in range(self.n_columns if self.delimiter else 0):
            for row in range(self.offsets[b], self.offsets[b + 1]):
                quotes_all |= self.cell(row, k).is_risky
        for row in range(self.offsets[b], self.offsets[b + 1]):
            for k in range(self.n_columns):
                put_piece(out, &self.texts, self.cell(row, k).forms[quotes_all])
        return 0

    def groups(self):
        cdef Buffer out = Buffer(NULL, 0, 0)
        cdef Py_ssize_t b
        cdef list result = []
        try:
            for b in range(self.n_groups):
                out.size = 0
                self.put_group(&out, b)
                result.append(bytes_in(&out))
        finally:
            free(out.data)
        return result

    def parts(self):
        """All the groups, a few at a time: a wide cell may come again in each of many rows."""
        cdef Py_ssize_t done = 0
        while done < self.n_groups:
            yield self.part(&done)

    cdef bytes part(self, Py_ssize_t* done):
        cdef Buffer out = Buffer(NULL, 0, 0)
        try:
            with nogil:
                while done[0] < self.n_groups and out.size < PART_BYTES:
                    self.put_group(&out, done[0])
                    done[0] += 1
            return bytes_in(&out)
        finally:
            free(out.data)
