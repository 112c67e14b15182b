"""Users' dicts and lists of features, as numbers."""

from collections.abc import Mapping
from numbers import Real

import numpy as np

cimport numpy as cnp
from libc.math cimport fabs
from libc.stdint cimport int32_t

from chaintag._support.runtime cimport count_work

cnp.import_array()

cdef enum:
    DEEPEST = 32

cdef double LARGEST_VALUE = 1e30


cdef str as_name(name):
    if isinstance(name, str):
        return <str>name if type(name) is str else str.__str__(name)
    if isinstance(name, bytes):
        return (<bytes>name).decode()
    raise TypeError(f"a feature's name must be a string, not {name!r:.60}")


cdef cnp.ndarray doubled(array):
    longer = np.empty(2 * len(array), array.dtype)
    longer[:len(array)] = array
    return longer


cdef class Encoder:
    """Numbers features by `columns`, which grows if `learning`; otherwise new ones are dropped."""

    cdef dict columns
    cdef bint learning
    cdef Py_ssize_t size
    cdef cnp.ndarray indices, values

    def __cinit__(self, dict columns not None, bint learning):
        self.columns, self.learning = columns, learning
        self.indices, self.values = np.empty(256, np.int32), np.empty(256)

    def encode(self, sequences):
        """The starts, numbers and values of a `Features`, and the sequences' lengths."""
        cdef list ends = [0], lengths = []
        cdef Py_ssize_t work_done = 0, first
        for b, sequence in enumerate(sequences):
            if isinstance(sequence, (str, bytes, Mapping)):
                raise TypeError(
                    f"X[{b}] is a {type(sequence).__name__}, where a list of items belongs; X is "
                    "a list of sequences, each a list with one dict of features for each word"
                )
            if type(sequence).__name__ == "ItemSequence":
                sequence = sequence.items()
            first = len(ends)
            for item in sequence:
                try:
                    self.add_item(item)
                except (TypeError, ValueError, OverflowError) as error:
                    kind = TypeError if isinstance(error, TypeError) else ValueError
                    raise kind(f"X[{b}][{len(ends) - first}]: {error}") from None
                ends.append(self.size)
                count_work(&work_done, 10_000)
            lengths.append(len(ends) - first)
        arrays = (np.array(ends, np.int64), self.indices[:self.size], self.values[:self.size])
        return arrays, np.array(lengths, np.int64)

    cdef add_item(self, item):
        if isinstance(item, (str, bytes)):
            raise TypeError(
                f"an item must be a dict or list of features, not the string {item!r:.40}; "
                "is a level of nesting missing?"
            )
        self.add_group("", item, 0)

    cdef add_group(self, str prefix, group, int depth):
        if depth > DEEPEST:
            raise ValueError("features are nested too deeply")
        if type(group) is dict or isinstance(group, Mapping):
            for key, value in (<dict>(group if type(group) is dict else dict(group))).items():
                self.add_value(prefix + as_name(key) if depth else as_name(key), value, depth)
        elif isinstance(group, np.ndarray) and group.dtype.kind in "fiub" and group.ndim == 1:
            for position, value in enumerate(group.tolist()):
                self.add(f"{prefix}{position}", value)
        elif isinstance(group, (list, tuple, set, frozenset, np.ndarray)):
            names = [as_name(name) for name in group]
            for name in sorted(names) if isinstance(group, (set, frozenset)) else names:
                self.add(prefix + name, 1)
        else:
            raise TypeError(
                f"{prefix[:len(prefix) - 1] or 'an item'!r} is {group!r:.40}; expected "
                f"{'a string, a number, ' if depth else ''}a dict, a list or a vector"
            )

    cdef add_value(self, str name, value, int depth):
        if type(value) is float:
            self.add(name, <double>value)
        elif isinstance(value, (str, bytes)):
            self.add(f"{name}:{as_name(value)}", 1)
        elif isinstance(value, (int, float)) or isinstance(value, (Real, np.bool_)):
            self.add(name, float(value))
        else:
            self.add_group(name + ":", value, depth + 1)

    cdef add(self, str name, double value):
        if not fabs(value) <= LARGEST_VALUE:
            raise ValueError(f"{name!r} is {value}; values must be finite and at most 1e30")
        column = self.columns.get(name)
        if column is None:
            if not self.learning:
                return
            column = self.columns[name] = len(self.columns)
        if self.size == self.values.shape[0]:
            self.indices, self.values = doubled(self.indices), doubled(self.values)
        (<int32_t*>cnp.PyArray_DATA(self.indices))[self.size] = column
        (<double*>cnp.PyArray_DATA(self.values))[self.size] = value
        self.size += 1
