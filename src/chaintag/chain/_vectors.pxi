# A build's `Vectors`; vectors.pyx says what each method does.

from libc.stdint cimport int32_t

from chaintag._support.hash_table cimport as_key, extend
from chaintag.chain cimport vectors

cdef struct Spread:
    real** rows
    const real* factors
    Py_ssize_t n_rows
    const real* addend


cdef inline void spread_tile(
    int tile, const Spread* of, Py_ssize_t column, Py_ssize_t n_columns
) noexcept nogil:
    """A tile of the addend stays in registers while the rows go by. Past its end it is 0."""
    cdef vec[TILE] addend
    cdef vec factor
    cdef real* row
    cdef Py_ssize_t n, j
    cdef int v
    for v in range(tile):
        j = column + v * LANES
        addend[v] = v_load(of.addend + j) if j + LANES <= n_columns else v_load_first(
            of.addend + j, n_columns - j, v_splat(0)
        )
    for n in range(of.n_rows):
        row, factor = of.rows[n] + column, v_splat(of.factors[n] if of.factors else 1)
        for v in range(tile):
            v_store(row + v * LANES, v_mul_add(factor, addend[v], v_load(row + v * LANES)))


# The compiler makes vectors of this loop.
cdef inline void hash_each(
    uint64_t seed, const uint64_t** columns, Py_ssize_t n_columns, Py_ssize_t size, uint64_t* keys
) noexcept nogil:
    cdef uint64_t key, present
    cdef Py_ssize_t t, n
    for t in range(size):
        key, present = seed, 1
        for n in range(n_columns):
            key = extend(key, columns[n][t])
            present &= columns[n][t] != 0
        keys[t] = as_key(key) & -present


cdef class Vectors(vectors.Vectors):
    cdef void sum_rows(
        self, const void** rows, const void* factors, Py_ssize_t n_rows, Py_ssize_t n_columns,
        void* out,
    ) noexcept nogil:
        cdef Operands of = Operands(NULL, 1, <const real**>rows, n_rows, NULL, 0, TAGS)
        if not rows:
            return
        if factors:  # twice, so that each copy is compiled without the test
            of.x = <const real*>factors
            product(SUM_PRODUCT, of, padded(n_columns), <real*>out)
        else:
            product(SUM_PRODUCT, of, padded(n_columns), <real*>out)

    cdef void add_to_rows(
        self, void** rows, const void* factors, Py_ssize_t n_rows, Py_ssize_t n_columns,
        const void* addend,
    ) noexcept nogil:
        cdef Py_ssize_t column = 0
        cdef Spread of = Spread(<real**>rows, <const real*>factors, n_rows, <const real*>addend)
        while n_columns - column > (TILE - 1) * LANES:
            spread_tile(TILE, &of, column, n_columns)
            column += TILE * LANES
        while column < n_columns:
            spread_tile(1, &of, column, n_columns)
            column += LANES

    cdef void hash_columns(
        self, uint64_t seed, const uint64_t** columns, Py_ssize_t n_columns, Py_ssize_t size,
        uint64_t* keys,
    ) noexcept nogil:
        if n_columns == 1:  # the usual sizes are compiled without their inner loop
            hash_each(seed, columns, 1, size, keys)
        elif n_columns == 2:
            hash_each(seed, columns, 2, size, keys)
        elif n_columns == 3:
            hash_each(seed, columns, 3, size, keys)
        else:
            hash_each(seed, columns, n_columns, size, keys)

    cdef void select(
        self, const int32_t* room, int32_t least, const uint64_t* values, uint64_t other,
        Py_ssize_t size, uint64_t* out,
    ) noexcept nogil:
        cdef uint64_t chosen
        cdef Py_ssize_t t
        for t in range(size):
            chosen = -<int64_t>(room[t] >= least)
            out[t] = values[t] & chosen | other & ~chosen
