# Operations on one row of scores. A padded row is `width` long, a whole number of vectors,
# and its padding is -inf among log scores and 0 among probabilities.
# Loops by LANES are written `for j from`, because Cython compiles range() only with a literal step.

cimport numpy as cnp
from libc.math cimport INFINITY, NAN, log
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from chaintag._support.runtime cimport (
    FEW,
    aligned,
    count_work,
    memory_of,
    prefetch,
    random_bits,
    scramble,
    scratch,
)

cdef extern from "simd.h" nogil:
    ctypedef struct vec:
        pass
    enum:
        LANES
        REAL "BY_WIDTH(NPY_FLOAT32, NPY_FLOAT64)"
    const real TRUSTED, LOWEST
    vec v_load(const real* source)
    vec v_load_first(const real* source, int n, vec fill)
    void v_store(real* target, vec a)
    void v_store_first(real* target, int n, vec a)
    vec v_splat(real x)
    vec v_add(vec a, vec b)
    vec v_sub(vec a, vec b)
    vec v_mul(vec a, vec b)
    vec v_div(vec a, vec b)
    vec v_max(vec a, vec b)
    vec v_mul_add(vec a, vec b, vec c)
    vec v_exp(vec a)
    vec v_running_sum(vec a)
    unsigned v_at_least(vec a, vec b)
    real v_largest(vec a)
    real v_total(vec a)
    real v_first(vec a)
    real v_last(vec a)
    vec v_where(vec x, vec y, vec a, vec b)
    void v_transpose(vec* square)
    int lowest_bit(uint64_t bits)

cnp.import_array()

cdef enum:
    ALL_LANES = (1 << LANES) - 1
    FAR_FROM_ZERO = 10_000  # a total beyond this may come of a mask such as -1e9

cdef enum Lanes:  # what they run across
    TAGS       # a row is one word's: row[j]
    SENTENCES  # a row is LANES sentences' words at one position: row[j * LANES + s], unpadded


cdef inline Py_ssize_t padded(Py_ssize_t n) noexcept nogil:
    return (n + LANES - 1) // LANES * LANES


cdef inline vec load_scores(const real* row, Py_ssize_t j, Py_ssize_t n) noexcept nogil:
    """The vector at j of an unpadded row of n log scores."""
    if j + LANES <= n:
        return v_load(row + j)
    return v_load_first(row + j, n - j, v_splat(-INFINITY))


cdef inline void store_unpadded(real* row, Py_ssize_t j, Py_ssize_t n, vec a) noexcept nogil:
    if j + LANES <= n:
        v_store(row + j, a)
    else:
        v_store_first(row + j, n - j, a)


cdef inline real largest(const real* row, Py_ssize_t n) noexcept nogil:
    cdef vec top = v_splat(-INFINITY)
    cdef Py_ssize_t j
    for j from 0 <= j < n by LANES:
        top = v_max(top, load_scores(row, j, n))
    return v_largest(top)


cdef inline real finite_or_zero(real shift) noexcept nogil:
    """A shift that is safe to subtract from a row of -inf."""
    return shift if shift > -INFINITY else 0


cdef inline real exponentiate(const real* row, Py_ssize_t n, real* odds) noexcept nogil:
    """odds = exp(row - shift), padded, with 1 as its largest value. Returns the shift."""
    cdef real shift = finite_or_zero(largest(row, n))
    cdef Py_ssize_t j
    for j from 0 <= j < n by LANES:
        v_store(odds + j, v_exp(v_sub(load_scores(row, j, n), v_splat(shift))))
    return shift


cdef inline vec row_top(Lanes lanes, vec tops) noexcept nogil:
    """From the maximum of a row's vectors, that of each word: finite, and so safe to subtract."""
    return v_max(v_splat(v_largest(tops)) if lanes == TAGS else tops, v_splat(LOWEST))


cdef inline vec row_total(Lanes lanes, const real* row, Py_ssize_t width) noexcept nogil:
    """Each word's sum. Both layouts add in the same order, so they agree bit for bit."""
    cdef Py_ssize_t run = LANES if lanes == TAGS else LANES * LANES, j, k
    cdef vec[LANES] sums
    for k in range(run // LANES):
        sums[k] = v_load(row + k * LANES) if k * LANES < width else v_splat(0)
    for j from run <= j < width by run:
        for k in range(run // LANES):
            if j + k * LANES < width:
                sums[k] = v_add(sums[k], v_load(row + j + k * LANES))
    if lanes == TAGS:
        return v_splat(v_total(sums[0]))
    for j in range(1, 5):
        for k in range(LANES >> j):
            sums[k] = v_add(sums[k], sums[k + (LANES >> j)])
    return sums[0]


cdef inline real total(const real* row, Py_ssize_t width) noexcept nogil:
    return v_first(row_total(TAGS, row, width))


cdef inline vec load_by_tag(Lanes lanes, const real* row, Py_ssize_t j) noexcept nogil:
    """What meets the vector at j, from a padded row that is the same for every sentence."""
    return v_load(row + j) if lanes == TAGS else v_splat(row[<size_t>j // LANES])


cdef inline void add(const real* a, const real* b, Py_ssize_t width, real* out) noexcept nogil:
    cdef Py_ssize_t j
    for j from 0 <= j < width by LANES:
        v_store(out + j, v_add(v_load(a + j), v_load(b + j)))


cdef inline void add_scaled(
    const real* row, real factor, Py_ssize_t width, real* sums
) noexcept nogil:
    cdef Py_ssize_t j
    for j from 0 <= j < width by LANES:
        v_store(sums + j, v_mul_add(v_load(row + j), v_splat(factor), v_load(sums + j)))


cdef inline Py_ssize_t draw(
    const real* weights, Py_ssize_t width, uint64_t* random, real* weight_sum
) noexcept nogil:
    """Draw k with probability weights[k] / weight_sum, or return -1 if that sum is not TRUSTED.

    The cumulative distribution runs down each lane before moving to the next, so one running
    sum across lanes serves any number of vectors, and no branch depends on the draw.
    """
    cdef vec lane_sums = v_load(weights)
    cdef vec through_lane, reached, target
    cdef Py_ssize_t j, lane, k
    cdef double uniform
    for j from LANES <= j < width by LANES:
        lane_sums = v_add(lane_sums, v_load(weights + j))
    through_lane = v_running_sum(lane_sums)
    weight_sum[0] = v_last(through_lane)
    if not TRUSTED <= weight_sum[0] < INFINITY:
        return -1
    while True:
        uniform = <int64_t>(random_bits(random) >> 11) * 1.1102230246251565e-16  # 2^-53
        target = v_splat(<real>uniform * weight_sum[0])
        lane = lowest_bit(v_at_least(through_lane, target) | 1u << (LANES - 1))
        reached = v_sub(through_lane, lane_sums)
        k = lane
        for j from 0 <= j < width - LANES by LANES:
            reached = v_add(reached, v_load(weights + j))
            k += (v_at_least(target, reached) >> lane & 1) * LANES
        if weights[k] > 0:  # rounding can land on a forbidden tag, about once in 10^7 draws
            return k
