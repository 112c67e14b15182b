"""Operations on long vectors. BLAS has some, but its idle threads spin and would starve ours."""

import numpy as np

from libc.math cimport copysign

cdef enum:
    LANES = 8    # sums that do not wait for one another
    PIECE = 512  # values, which stay in the fastest cache between two operations


cdef inline double sum_products(const double* a, const double* b, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t n, lane
    cdef double[LANES] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    for n in range(size // LANES):
        for lane in range(LANES):
            sums[lane] += a[n * LANES + lane] * b[n * LANES + lane]
    for n in range(size // LANES * LANES, size):
        sums[0] += a[n] * b[n]
    for lane in range(1, LANES):
        sums[0] += sums[lane]
    return sums[0]


def dot(const double[::1] a, const double[::1] b):
    cdef double total
    with nogil:
        total = sum_products(&a[0], &b[0], min(a.shape[0], b.shape[0]))
    return total


def add_scaled(double[::1] sums, const double[::1] addend, double factor, const double[::1] other):
    """sums += factor * addend. Returns the new dot(sums, other), for no further pass."""
    cdef Py_ssize_t size = min(sums.shape[0], addend.shape[0], other.shape[0]), first, n
    cdef double total = 0
    with nogil:
        for first from 0 <= first < size by PIECE:
            for n in range(first, min(first + PIECE, size)):
                sums[n] += factor * addend[n]
            total += sum_products(&sums[first], &other[first], min(PIECE, size - first))
    return total


def pseudo_gradient(const double[::1] x, const double[::1] gradient, const double[::1] l1):
    """With the penalty sum(l1 * |x|), which at x = 0 cancels as much of the gradient as it can."""
    result = np.empty(min(x.shape[0], gradient.shape[0], l1.shape[0]))
    cdef double[::1] out = result
    cdef double pull
    cdef Py_ssize_t n
    with nogil:
        for n in range(out.shape[0]):
            pull = min(max(-gradient[n], -l1[n]), l1[n])
            out[n] = gradient[n] + (x[n] == 0) * pull + (x[n] != 0) * copysign(l1[n], x[n])
    return result
