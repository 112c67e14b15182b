"""Users' dicts and lists of features, as numbers.

A feature's name is its keys and any string value, joined by colons. Names are told apart by a
63-bit hash that is taken part by part, so that only a new name is ever made as a string.
"""

from collections.abc import Iterable, Mapping
from numbers import Number

import numpy as np

from chaintag.linear import Features

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.object cimport PyObject
from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from chaintag._support.hash_table cimport HashTable, Slot, as_key, extend, find, new_table
from chaintag._support.runtime cimport count_work, memory_of
from chaintag.chain.vectors cimport SPARE
from chaintag.features.alphabet cimport (
    NO_LETTERS,
    PyUnicode_DATA,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
    PyUnicode_READ,
)
from chaintag.linear.weights cimport Terms, Weights

cnp.import_array()

cdef enum:
    DEEPEST = 32
    COLON = 58

cdef double LARGEST_VALUE = 1e30


cdef inline uint64_t hash_on(uint64_t run, PyObject* text) noexcept:
    cdef const void* characters = PyUnicode_DATA(text)
    cdef int width = PyUnicode_KIND(text)
    cdef Py_ssize_t n
    if width == 1:
        for n in range(PyUnicode_GET_LENGTH(text)):
            run = extend(run, (<const uint8_t*>characters)[n])
    else:
        for n in range(PyUnicode_GET_LENGTH(text)):
            run = extend(run, PyUnicode_READ(width, characters, n))
    return run


cdef inline str as_name(name):
    if type(name) is str:
        return <str>name
    if isinstance(name, str):
        return str.__str__(name)
    if isinstance(name, bytes):
        return (<bytes>name).decode("utf-8", "surrogateescape")
    raise TypeError(f"a feature's name must be a string, not {name!r:.60}")


cdef void* resized(void* memory, Py_ssize_t n_bytes) except NULL:
    memory = PyMem_Realloc(memory, n_bytes)
    if not memory:
        raise MemoryError
    return memory


cdef object copied(const void* source, cnp.npy_intp size, int type_number):
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(1, &size, type_number, 0)
    if size:
        memcpy(cnp.PyArray_DATA(result), source, cnp.PyArray_NBYTES(result))
    return result


cdef class Names:
    """Numbers features in order of first sight."""

    cdef HashTable table
    cdef object memory
    cdef list names

    def __cinit__(self, names=()):
        self.names = list(map(as_name, names))
        self.rebuild(len(self.names))

    def __len__(self):
        return len(self.names)

    def __iter__(self):
        return iter(self.names)

    def __reduce__(self):
        return Names, (self.names,)

    cdef rebuild(self, Py_ssize_t room):
        cdef Py_ssize_t n
        cdef uint64_t key
        self.memory = new_table(&self.table, room)
        for n, name in enumerate(self.names):
            key = as_key(hash_on(NO_LETTERS, <PyObject*>name))
            find(&self.table, key)[0] = Slot(key, n, 0)

    cdef int32_t add(self, uint64_t key, str name) except -1:
        cdef Py_ssize_t number = len(self.names)
        if 2 * number >= <Py_ssize_t>self.table.mask:
            self.rebuild(2 * number)
        self.names.append(name)
        find(&self.table, key)[0] = Slot(key, number, 0)
        return number


cdef class Encoder:
    """Gathers sequences of items. `names` grows if `learning`; otherwise new ones are dropped."""

    cdef Names names
    cdef bint learning, is_busy
    cdef int32_t* numbers
    cdef double* values  # NULL while all are 1
    cdef int64_t* starts
    cdef Py_ssize_t size, room, n_items, room_for_items
    cdef PyObject* parts[DEEPEST + 2]  # of the name at hand

    def __cinit__(self, Names names not None, bint learning):
        self.names, self.learning, self.room, self.room_for_items = names, learning, 256, 32
        self.numbers = <int32_t*>resized(NULL, 4 * self.room)
        self.starts = <int64_t*>resized(NULL, 8 * self.room_for_items)
        self.starts[0] = 0

    def __dealloc__(self):
        PyMem_Free(self.numbers)
        PyMem_Free(self.values)
        PyMem_Free(self.starts)

    cdef claim(self):
        with cython.critical_section(self):
            if self.is_busy:
                raise RuntimeError("a trainer takes one sequence at a time")
            self.is_busy = True

    def add(self, sequence, str place="xseq", Py_ssize_t length=-1):
        """Returns how many items it has. If they are bad or not `length`, nothing is added."""
        cdef Py_ssize_t first = self.n_items, work_done = 0
        if type(sequence) is not list:
            if isinstance(sequence, (str, bytes, Mapping)):
                raise TypeError(
                    f"{place} is a {type(sequence).__name__}, where a list of items belongs, with "
                    "one dict of features for each word"
                )
            if type(sequence).__name__ == "ItemSequence":
                sequence = getattr(sequence, "as_pairs", sequence.items)()
        self.claim()
        try:
            for item in sequence:
                self.add_item(item, place, first)
                count_work(&work_done, 10_000)
            if 0 <= length != self.n_items - first:
                raise ValueError(f"{place} has {self.n_items - first} items, but {length} labels")
        except BaseException:
            self.n_items, self.size = first, self.starts[first]
            raise
        finally:
            self.is_busy = False
        return self.n_items - first

    def features(self):
        """A copy of all that was added."""
        self.claim()
        try:
            return Features(
                copied(self.starts, self.n_items + 1, cnp.NPY_INT64),
                copied(self.numbers, self.size, cnp.NPY_INT32),
                copied(self.values, self.size, cnp.NPY_FLOAT64) if self.values else None,
                len(self.names),
            )
        finally:
            self.is_busy = False

    def scores(self, Weights weights not None):
        """[items, K] for all that was added, which is then forgotten."""
        cdef const int32_t* place = <int32_t*>memory_of(
            weights.places, cnp.NPY_INT32, len(self.names.names)
        )
        memory_of(weights.values, cnp.NPY_FLOAT64, 0)
        cdef cnp.npy_intp[2] shape = [self.n_items, weights.view.n_tags]
        cdef cnp.npy_intp size = shape[0] * shape[1] + SPARE, n
        memory = cnp.PyArray_EMPTY(1, &size, cnp.NPY_FLOAT64, 0)
        cdef void* out = cnp.PyArray_DATA(memory)
        for n in range(self.size):
            self.numbers[n] = place[self.numbers[n]]
        weights.score(Terms(self.starts, self.numbers, self.values), self.n_items, NULL, 0, out)
        self.size = self.n_items = 0
        result = cnp.PyArray_SimpleNewFromData(2, shape, cnp.NPY_FLOAT64, out)
        cnp.set_array_base(result, memory)
        return result

    cdef add_item(self, item, str place, Py_ssize_t first):
        try:
            if isinstance(item, (str, bytes)):
                raise TypeError(
                    f"an item must be a dict or list of features, not the string {item!r:.40}; "
                    "is a level of nesting missing?"
                )
            self.add_group(NO_LETTERS, item, 0)
        except (TypeError, ValueError, OverflowError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"{place}[{self.n_items - first}]: {error}") from None
        if self.n_items + 2 > self.room_for_items:
            self.starts = <int64_t*>resized(self.starts, 16 * self.room_for_items)
            self.room_for_items *= 2
        self.n_items += 1
        self.starts[self.n_items] = self.size

    cdef inline uint64_t enter(self, uint64_t run, str part, int depth) noexcept:
        """The caller keeps `part` alive for as long as it is in the name at hand."""
        self.parts[depth] = <PyObject*>part
        return hash_on(extend(run, COLON) if depth else run, <PyObject*>part)

    cdef str name(self, int n_parts):
        if n_parts == 1:
            return <str>self.parts[0]
        return ":".join([<str>self.parts[n] for n in range(n_parts)])

    cdef add_group(self, uint64_t run, group, int depth):
        cdef str part
        if depth >= DEEPEST:
            raise ValueError("features are nested too deeply")
        if type(group) is list:
            for name in <list>group:
                part = self.checked_name(name, depth)
                self.add_feature(self.enter(run, part, depth), depth + 1, 1)
        elif type(group) is dict:
            for key, value in (<dict>group).items():
                if value is not False or self.learning:
                    part = self.checked_name(key, depth)
                    self.add_value(self.enter(run, part, depth), value, depth + 1)
        elif type(group) is Pairs:
            for key, value in group:
                part = self.checked_name(key, depth)
                self.add_feature(self.enter(run, part, depth), depth + 1, value)
        elif isinstance(group, Mapping):
            self.add_group(run, dict(group), depth)
        elif isinstance(group, np.ndarray) and group.dtype.kind in "fiub" and group.ndim == 1:
            self.add_group(run, {str(n): x for n, x in enumerate(group.tolist())}, depth)
        elif isinstance(group, (set, frozenset)):
            self.add_group(run, sorted([self.checked_name(x, depth) for x in group]), depth)
        elif isinstance(group, Iterable):
            self.add_group(run, list(group), depth)
        else:
            raise TypeError(
                f"{repr(self.name(depth)) if depth else 'an item'} is {group!r:.40}; expected "
                f"{'a string, a number, ' if depth else ''}a dict, a list or a vector"
            )

    cdef inline str checked_name(self, name, int depth):
        if type(name) is not str and depth and not isinstance(name, (str, bytes)):
            raise TypeError(f"{self.name(depth)!r} holds {name!r:.40}, where a name belongs")
        return as_name(name)

    cdef inline add_value(self, uint64_t run, value, int depth):
        cdef str part
        if value is True:
            self.add_feature(run, depth, 1)
        elif type(value) is float:
            self.add_feature(run, depth, <double>value)
        elif isinstance(value, (str, bytes)):
            part = as_name(value)
            self.add_feature(self.enter(run, part, depth), depth + 1, 1)
        elif type(value) is dict or type(value) is list:
            self.add_group(run, value, depth)
        elif isinstance(value, (int, float)) or isinstance(value, (Number, np.bool_)):
            if not abs(value) <= LARGEST_VALUE:
                raise ValueError(self.out_of_range(depth, value))
            self.add_feature(run, depth, float(value))
        else:
            self.add_group(run, value, depth)

    cdef str out_of_range(self, int n_parts, value):
        shown = value if isinstance(value, float) else "too large"
        return f"{self.name(n_parts)!r} is {shown}; values must be finite and at most 1e30"

    cdef inline int add_feature(self, uint64_t run, int n_parts, double value) except -1:
        if not fabs(value) <= LARGEST_VALUE:
            raise ValueError(self.out_of_range(n_parts, value))
        cdef Slot known = find(&self.names.table, as_key(run))[0]
        cdef Py_ssize_t n
        if not known.key:
            if not self.learning:
                return 0
            known.value = self.names.add(as_key(run), self.name(n_parts))
        if self.size == self.room:
            self.numbers = <int32_t*>resized(self.numbers, 8 * self.room)
            if self.values:
                self.values = <double*>resized(self.values, 16 * self.room)
            self.room *= 2
        if value != 1 and not self.values:
            self.values = <double*>resized(NULL, 8 * self.room)
            for n in range(self.size):
                self.values[n] = 1
        self.numbers[self.size] = known.value
        if self.values:
            self.values[self.size] = value
        self.size += 1
        return 0


class Pairs(list):
    """An item as (name, value) pairs, among which a name may come twice."""
