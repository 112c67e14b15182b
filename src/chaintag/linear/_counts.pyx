"""How often features occur in some `Examples`, and with which tags."""

import numpy as np

cimport numpy as cnp
from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint16_t

from chaintag._support.runtime cimport memory_of

cnp.import_array()


def uses(features):
    """How many words have each feature. Unlike numpy.bincount, this does not copy the numbers."""
    counts = np.zeros(features.n_features, np.int32)
    cdef Py_ssize_t size = len(features.numbers), n_features = len(counts), n
    cdef const int32_t* number = <int32_t*>memory_of(features.numbers, cnp.NPY_INT32, size)
    cdef int32_t* count = <int32_t*>cnp.PyArray_DATA(counts)
    with nogil:
        for n in range(size):
            if not 0 <= number[n] < n_features:
                raise ValueError("a feature's number is out of range")
            count[number[n]] += 1
    return counts


def seen_pairs(examples, room, bint with_totals=False):
    """The `counts` and `tags`, as in a `Table`, of the tags that each feature occurs with.

    `room` is the most tags to list for each feature. The third result, if asked for, is each
    pair's sum of absolute values times sentence weights.
    """
    starts, numbers, values = examples.features[:3]
    if len(starts) != len(examples.tags) + 1 or (np.diff(starts, prepend=0) < 0).any():
        raise ValueError("the words' features do not follow one another")
    room = room.astype(np.uint16)
    firsts = np.cumsum(room, dtype=np.int64) - room
    counts, tags = np.zeros(len(room), np.uint16), np.full(room.sum(), 0xFFFF, np.uint16)
    totals = np.zeros(len(tags)) if with_totals else None
    values = np.asarray(values, np.float64) if with_totals and values is not None else None
    weights = examples.weights_of(np.arange(len(examples.tags)))
    cdef Py_ssize_t n_words = len(weights), n_features = len(room), t, n, feature, entry, end
    cdef const int64_t* start = <int64_t*>memory_of(starts, cnp.NPY_INT64, n_words + 1)
    cdef const int32_t* number = <int32_t*>memory_of(numbers, cnp.NPY_INT32, start[n_words])
    cdef const double* value = <double*>memory_of(values, cnp.NPY_FLOAT64, start[n_words])
    cdef const int32_t* gold = <int32_t*>memory_of(examples.tags, cnp.NPY_INT32, n_words)
    cdef const double* weight = <double*>memory_of(weights, cnp.NPY_FLOAT64, n_words)
    cdef const uint16_t* most = <uint16_t*>cnp.PyArray_DATA(room)
    cdef const int64_t* first = <int64_t*>cnp.PyArray_DATA(firsts)
    cdef uint16_t* count = <uint16_t*>cnp.PyArray_DATA(counts)
    cdef uint16_t* tag = <uint16_t*>cnp.PyArray_DATA(tags)
    cdef double* total = <double*>memory_of(totals, cnp.NPY_FLOAT64, 0)
    with nogil:
        for t in range(n_words):
            if gold[t] < 0 or weight[t] == 0:
                continue
            for n in range(start[t], start[t + 1]):
                feature = number[n]
                if not 0 <= feature < n_features:
                    raise ValueError("a feature's number is out of range")
                if not most[feature]:
                    continue
                entry, end = first[feature], first[feature] + count[feature]
                while entry < end and tag[entry] != gold[t]:
                    entry += 1
                if entry == first[feature] + most[feature]:
                    continue
                tag[entry] = gold[t]
                count[feature] += entry == end
                if total:
                    total[entry] += weight[t] * (fabs(value[n]) if value else 1)
    used = tags != 0xFFFF
    return counts, tags[used], totals[used] if with_totals else None
