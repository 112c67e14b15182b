"""`Column`: a value for each token, as numbers among the distinct values."""

import numpy as np

cimport numpy as cnp
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int64_t, uint32_t

from chaintag._support.hash_table cimport (
    HashTable,
    Slot,
    as_key,
    extend,
    find,
    grown,
    new_table,
    prefetch_slot,
)
from chaintag._support.runtime cimport aligned, memory_of, scratch

cnp.import_array()

cdef enum:
    AHEAD = 8  # how many keys early to ask for memory
    RUN = 8192  # keys between two looks at how full the table is


cdef class Column:
    """A value may be there twice, or not be used."""

    def __cinit__(self, values, cnp.ndarray numbers not None):
        cdef Py_ssize_t n
        cdef uint32_t largest = 0
        self.values = tuple(values)
        self.numbers = cnp.PyArray_FROM_OTF(
            numbers, cnp.NPY_INT32, cnp.NPY_ARRAY_CARRAY_RO | cnp.NPY_ARRAY_FORCECAST
        )
        self.number, self.size = <int32_t*>cnp.PyArray_DATA(self.numbers), cnp.PyArray_SIZE(numbers)
        for n in range(self.size):
            largest = max(largest, <uint32_t>self.number[n])
        if self.size and largest >= len(self.values):
            raise ValueError("a number is not that of a value")

    def __len__(self):
        return self.size

    def __reduce__(self):
        return Column, (self.values, self.numbers)

    def tolist(self, Py_ssize_t first=0, end=None):
        return values_from(self, first, self.size if end is None else end)

    def by_sentence(self, cnp.ndarray offsets not None):
        cdef const int64_t* bounds = <int64_t*>memory_of(offsets, cnp.NPY_INT64, 1)
        cdef Py_ssize_t b
        return [values_from(self, bounds[b], bounds[b + 1]) for b in range(len(offsets) - 1)]

    def taken(self, index):
        """Those tokens, with only the values that they have."""
        cdef Column chosen = Column(self.values, self.numbers[index])
        numbers, firsts = combinations([chosen])
        return Column([value_at(chosen, n) for n in firsts], numbers)

    @staticmethod
    def joined(columns):
        values, numbers = [], []
        for column in columns:
            numbers.append(column.numbers + len(values))
            values += column.values
        return Column(values, np.concatenate(numbers))


cdef list values_from(Column column, Py_ssize_t first, Py_ssize_t end):
    if not 0 <= first <= end <= column.size:
        raise ValueError("those tokens are not in the column")
    cdef list result = PyList_New(end - first)
    cdef Py_ssize_t n
    for n in range(first, end):
        value = value_at(column, n)
        Py_INCREF(value)
        PyList_SET_ITEM(result, n - first, value)
    return result


cdef object numbered(uint64_t* keys, Py_ssize_t size, Py_ssize_t* n_found):
    """Each key's number among the distinct ones. Where those come first is left in `keys`."""
    cdef cnp.npy_intp length = size
    if size >= 1 << 31:
        raise ValueError("a batch has more than 2,147,483,647 words, which is the limit")
    numbers = cnp.PyArray_EMPTY(1, &length, cnp.NPY_INT32, 0)
    cdef int32_t* number = <int32_t*>cnp.PyArray_DATA(numbers)
    cdef Py_ssize_t n_distinct = 0, first, n
    cdef HashTable table
    cdef Slot* slot
    cdef bint is_new
    _table_memory = new_table(&table, min(size, RUN))
    for first from 0 <= first < size by RUN:
        if 4 * (n_distinct + min(size - first, RUN)) > 3 * <Py_ssize_t>(table.mask + 1):
            _table_memory = grown(&table)
        for n in range(first, min(first + RUN, size)):
            prefetch_slot(&table, keys[min(n + AHEAD, size - 1)])
            slot = find(&table, keys[n])
            is_new, slot.key = slot.key == 0, keys[n]
            number[n] = slot.value = slot.value | n_distinct & -<int32_t>is_new
            keys[n_distinct] = n
            n_distinct += is_new
    n_found[0] = n_distinct
    return numbers


def combinations(list columns not None):
    """Numbers the distinct rows of some columns. Also returns where each comes first."""
    cdef Column column = <Column?>columns[0]
    cdef Py_ssize_t size = column.size, n
    memory = scratch(8 * size)
    cdef uint64_t* keys = <uint64_t*>aligned(memory)
    for n in range(size):
        keys[n] = 1
    for own in columns:
        column = <Column?>own
        if column.size != size:
            raise ValueError("the columns differ in length")
        for n in range(size):
            keys[n] = extend(keys[n], column.number[n]) + 1
    for n in range(size):
        keys[n] = as_key(keys[n])
    numbers = numbered(keys, size, &size)
    return numbers, [keys[n] for n in range(size)]
