# A linear layer in integers:  out[j] = bias[j] + scale[j] * sum_i weights[j, i] * x[i]
#
# An input x is kept as a code from 0 to 127, which is ZERO + STEPS * x. The sums are exact, and
# the floats are rounded in the order written, so no batch and no processor changes a result.

import numpy as np

cimport cython
cimport numpy as cnp
from libc.math cimport sqrtf
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from chaintag._support.runtime cimport aligned, count_work, memory_of, prefetch, scratch

cdef extern from "dot.h" nogil:
    ctypedef struct ivec:
        pass
    enum:
        INT_LANES
    ivec i_load(const void* source)
    void i_store(int32_t* target, ivec a)
    ivec i_splat(int32_t x)
    ivec i_dot4(ivec sums, ivec a, ivec b)
    int32_t four_bytes(const void* source)

cnp.import_array()

cdef enum:
    ZERO = 64
    STEPS = 16
    BLOCK = 32  # outputs whose weights lie together. Widths are multiples of it
    VECTORS = BLOCK // INT_LANES
    TILE = INT_LANES * INT_LANES // 32 + (INT_LANES == 4)  # words whose sums fit in the registers
    RUN = 128  # words that go through a layer together


cdef struct Matrix:
    const int8_t* weights  # [block, input / 4, BLOCK, 4]
    const int32_t* origins  # what each sum starts from, to take ZERO off the codes
    const float* scales
    const float* biases
    Py_ssize_t n_inputs, n_outputs


# A word's input is `n_taps` rows of codes, one after the other: taps[word * n_taps + tap].
cdef void multiply(
    const Matrix* matrix, const uint8_t** taps, Py_ssize_t n_taps, Py_ssize_t n_words, float* out
) noexcept nogil:
    cdef Py_ssize_t column, t
    for column from 0 <= column < matrix.n_outputs by BLOCK:
        t = 0
        while t + TILE <= n_words:
            multiply_tile(TILE, matrix, column, taps + t * n_taps, n_taps, out, t)
            t += TILE
        while TILE > 2 and t + 2 <= n_words:
            multiply_tile(2, matrix, column, taps + t * n_taps, n_taps, out, t)
            t += 2
        for t in range(t, n_words):
            multiply_tile(1, matrix, column, taps + t * n_taps, n_taps, out, t)


cdef inline void multiply_tile(
    int tile, const Matrix* matrix, Py_ssize_t column, const uint8_t** taps, Py_ssize_t n_taps,
    float* out, Py_ssize_t first,
) noexcept nogil:
    cdef const int8_t* weights = matrix.weights + column * matrix.n_inputs
    cdef Py_ssize_t width = matrix.n_inputs // n_taps, tap, i
    cdef ivec[8][8] sums
    cdef int32_t[BLOCK] totals
    cdef float[BLOCK] results
    cdef ivec codes
    cdef int t, v
    for t in range(tile):
        for v in range(VECTORS):
            sums[t][v] = i_load(matrix.origins + column + v * INT_LANES)
    for tap in range(n_taps):
        for i in range(0, width, 4):
            for t in range(tile):
                codes = i_splat(four_bytes(taps[t * n_taps + tap] + i))
                for v in range(VECTORS):
                    sums[t][v] = i_dot4(sums[t][v], codes, i_load(weights + 4 * INT_LANES * v))
            weights += 4 * BLOCK
    for t in range(tile):
        for v in range(VECTORS):
            i_store(&totals[v * INT_LANES], sums[t][v])
        for i in range(BLOCK):
            results[i] = matrix.biases[column + i] + matrix.scales[column + i] * totals[i]
        memcpy(out + (first + t) * matrix.n_outputs + column, results, sizeof(results))


# codes = ZERO + STEPS * x / sqrt(mean(x^2) + 1e-6), rounded and kept within 0 to 127
cdef inline void normalise(const float* x, Py_ssize_t width, uint8_t* codes) noexcept nogil:
    cdef float[BLOCK] squares
    cdef uint8_t[BLOCK] own
    cdef Py_ssize_t first, i, half
    cdef float factor, code
    memset(squares, 0, sizeof(squares))
    for first from 0 <= first < width by BLOCK:
        for i in range(BLOCK):
            squares[i] += x[first + i] * x[first + i]
    for i in range(16):
        squares[i] += squares[i + 16]
    for i in range(4):
        squares[i] = (squares[i] + squares[i + 8]) + (squares[i + 4] + squares[i + 12])
    factor = (squares[0] + squares[2]) + (squares[1] + squares[3])
    factor = STEPS / sqrtf(factor / width + <float>1e-6)
    for first from 0 <= first < width by BLOCK:
        for i in range(BLOCK):
            own[i] = <uint8_t><int32_t>clipped(x[first + i] * factor + <float>(ZERO + 0.5), 0, 127)
        memcpy(codes + first, own, BLOCK)


cdef inline float clipped(float x, float low, float high) noexcept nogil:
    """NaN gives `low`."""
    x = x if x > low else low
    return x if x < high else high


cdef inline float hard_swish(float x) noexcept nogil:
    return x * clipped(x * <float>(1.0 / 6) + <float>0.5, 0, 1)


@cython.final
cdef class Linear:
    cdef Matrix matrix
    cdef object memory
    cdef readonly Py_ssize_t n_columns

    def __cinit__(self, weights, scales, biases):
        """`weights` is int8 [outputs, inputs], from -127 up. The inputs come in blocks."""
        self.n_columns, n_inputs = weights.shape
        if n_inputs % BLOCK or weights.min(initial=0) < -127:
            raise ValueError("a layer's weights have the wrong size or range")
        padding = (BLOCK - self.n_columns % BLOCK) % BLOCK
        weights = np.pad(weights, [(0, padding), (0, 0)])
        blocks = weights.reshape(-1, BLOCK, n_inputs // 4, 4).transpose(0, 2, 1, 3).copy()
        origins = -ZERO * weights.sum(axis=1, dtype=np.int32)
        floats = np.pad(np.array([scales / STEPS, biases], np.float32), [(0, 0), (0, padding)])
        packed = scratch(blocks.size)
        memcpy(aligned(packed), memory_of(blocks, cnp.NPY_INT8, 0), blocks.size)
        self.memory = packed, origins, floats
        cdef const float* both = <float*>memory_of(floats, cnp.NPY_FLOAT32, 2 * len(weights))
        self.matrix = Matrix(
            <int8_t*>aligned(packed), <int32_t*>memory_of(origins, cnp.NPY_INT32, len(weights)),
            both, both + <Py_ssize_t>len(weights), n_inputs, len(weights),
        )

    def add(self, cnp.ndarray codes not None, cnp.ndarray scores not None):
        """Adds its outputs for codes [N, inputs] to scores [N, outputs]."""
        cdef Py_ssize_t size = len(codes), width = self.matrix.n_inputs, n_columns = self.n_columns
        cdef const uint8_t* rows = <uint8_t*>memory_of(codes, cnp.NPY_UINT8, size * width)
        cdef float* out = <float*>memory_of(scores, cnp.NPY_FLOAT32, size * n_columns)
        memory = scratch(min(size, RUN) * self.matrix.n_outputs * sizeof(float))
        cdef float* work = <float*>aligned(memory)
        if size < RUN:
            self.add_rows(rows, size, work, out)
        else:
            with nogil:
                self.add_rows(rows, size, work, out)

    cdef int add_rows(
        self, const uint8_t* codes, Py_ssize_t size, float* work, float* out
    ) except -1 nogil:
        cdef Py_ssize_t n_columns = self.n_columns, first, t, k, work_done = 0
        cdef const uint8_t* rows[RUN]
        for first from 0 <= first < size by RUN:
            for t in range(min(size - first, RUN)):
                rows[t] = codes + (first + t) * self.matrix.n_inputs
            multiply(&self.matrix, rows, 1, min(size - first, RUN), work)
            for t in range(min(size - first, RUN)):
                for k in range(n_columns):
                    out[(first + t) * n_columns + k] += work[t * self.matrix.n_outputs + k]
            count_work(&work_done, RUN * self.matrix.n_inputs * n_columns // 4)
        return 0
