# A build's `Vectors`; vectors.pyx says what each method does.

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
