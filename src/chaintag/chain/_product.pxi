# The inner loop of every recurrence: a vector times a matrix, in one of two semirings.
#
#   SUM_PRODUCT   out[j] = sum_n x[n] * rows[n][j]
#   MAX_PLUS      out[j] = max_n x[n] + rows[n][j]
#
# A tile of columns stays in registers while the rows go by, and even and odd rows have
# accumulators of their own, which halves the chain of dependent instructions.
# The functions are inlined where `semiring`, `lanes`, `tile` and the NULL pointers are constants.

cdef enum Semiring:
    SUM_PRODUCT
    MAX_PLUS

cdef enum:
    TILE = 5  # vectors

cdef struct Operands:
    const real* x         # NULL: every x[n] is 1
    Py_ssize_t x_step
    const real** rows     # NULL: rows[n] is matrix + n * stride
    Py_ssize_t n_rows
    const real* matrix
    Py_ssize_t stride
    Lanes lanes           # across SENTENCES, x[n] and out[j] are vectors; `matrix` is transposed


cdef inline void absorb_row(
    Semiring semiring, int tile, const Operands* of, Py_ssize_t n, Py_ssize_t column, vec* sums
) noexcept nogil:
    cdef vec x, entry
    cdef const real* row
    cdef int v
    if of.lanes == TAGS:
        x = v_splat(of.x[n * of.x_step] if of.x else 1)
        row = (of.rows[n] if of.rows else of.matrix + n * of.stride) + column
    else:
        x = v_load(of.x + n * LANES)
        row = of.matrix + <size_t>column // LANES * of.stride + n
    for v in range(tile):
        entry = v_load(row + v * LANES) if of.lanes == TAGS else v_splat(row[v * of.stride])
        if semiring == MAX_PLUS:
            sums[v] = v_max(sums[v], v_add(x, entry))
        else:
            sums[v] = v_mul_add(x, entry, sums[v])


cdef inline void product_tile(
    Semiring semiring, int tile, const Operands* of, Py_ssize_t column, real* out
) noexcept nogil:
    cdef vec[TILE] even, odd
    cdef Py_ssize_t n
    cdef int v
    for v in range(tile):
        even[v] = odd[v] = v_splat(-INFINITY if semiring == MAX_PLUS else 0)
    for n in range(0, of.n_rows - 1, 2):
        absorb_row(semiring, tile, of, n, column, even)
        absorb_row(semiring, tile, of, n + 1, column, odd)
    if of.n_rows & 1:
        absorb_row(semiring, tile, of, of.n_rows - 1, column, even)
    for v in range(tile):
        v_store(
            out + column + v * LANES,
            v_max(even[v], odd[v]) if semiring == MAX_PLUS else v_add(even[v], odd[v]),
        )


cdef inline void product(
    Semiring semiring, Operands of, Py_ssize_t width, real* out
) noexcept nogil:
    cdef Py_ssize_t column = 0
    while width - column >= TILE * LANES:
        product_tile(semiring, TILE, &of, column, out)
        column += TILE * LANES
    if width - column == 4 * LANES:
        product_tile(semiring, 4, &of, column, out)
    elif width - column == 3 * LANES:
        product_tile(semiring, 3, &of, column, out)
    elif width - column == 2 * LANES:
        product_tile(semiring, 2, &of, column, out)
    elif width - column == LANES:
        product_tile(semiring, 1, &of, column, out)


cdef inline void step(
    Semiring semiring, const real* x, const real* matrix, Py_ssize_t n_tags, Py_ssize_t width,
    real* out,
) noexcept nogil:
    """The product with all of a padded tags-by-tags matrix."""
    if x:  # always true; it lets the compiler drop the test from the loop
        product(semiring, Operands(x, 1, NULL, n_tags, matrix, width, TAGS), width, out)
