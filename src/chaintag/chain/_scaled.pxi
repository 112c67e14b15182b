# Forward-backward in scaled probabilities: K exponentials a word instead of K^2.
#
# Terms that underflow are lost. That is harmless while every sum they would have joined stays
# above TRUSTED, or is zero because the tag cannot be reached. Otherwise the sentence is given up,
# and the caller redoes it in log space.

cdef enum:
    PAIR_RUN = 128  # words whose pair counts are summed in `real` before they move to double

cdef struct Scaled:
    real* alpha    # [t, j], proportional to p(words up to t, y_t = j)
    real* arrival  # [t, j] = sum_i alpha[t-1, i] * odds[i, j]; the way back overwrites it
    real* row
    real* other_row


cdef inline Py_ssize_t scaled_size(Py_ssize_t longest, Py_ssize_t n_tags) noexcept nogil:
    return (2 * longest + 2) * padded(n_tags)


cdef inline Scaled scaled_in(real* memory, Py_ssize_t longest, Py_ssize_t width) noexcept nogil:
    cdef real* rows = memory + 2 * longest * width
    return Scaled(memory, memory + longest * width, rows, rows + width)


cdef bint lost_a_reachable_tag(
    const Moves* moves, const real* emissions, Py_ssize_t t, const Scaled* work
) noexcept nogil:
    cdef Py_ssize_t n_tags = moves.n_tags, k
    cdef const real* start = moves.out_of + n_tags * moves.width
    cdef const real* arrival = work.arrival + t * moves.width
    cdef const real* before = arrival - moves.width
    cdef bint reached
    for k in range(n_tags):
        reached = before[k] > 0 if t > 1 else start[k] > -INFINITY
        work.row[k] = emissions[(t - 1) * n_tags + k] if reached else -INFINITY
    step(MAX_PLUS, work.row, moves.out_of, n_tags, work.other_row)
    for k in range(n_tags):
        if arrival[k] < TRUSTED and min(work.other_row[k], emissions[t * n_tags + k]) > -INFINITY:
            return True
    return False


# alpha[0, j] = exp(start[j] + emissions[0, j])
# alpha[t, j] = exp(emissions[t, j]) * arrival[t, j] / sum_i alpha[t-1, i]
# Z           = sum_j alpha[T-1, j] * exp(stop[j]) * (every divisor above)
#
# Each exponential is shifted to peak at 1, and the shifts join log Z in double. Dividing by the
# previous word's sum lets the processor work that sum out beside the product.
cdef int scaled_forward(
    const Moves* moves, const real* emissions, Py_ssize_t length, const Scaled* work,
    double* log_z, Py_ssize_t* spent,
) except -1 nogil:
    """Returns whether the result can be trusted."""
    cdef Py_ssize_t n_tags = moves.n_tags, width = moves.width, t, j
    cdef const real* start = moves.out_of + n_tags * width
    cdef real* alpha = work.alpha
    cdef real* arrival = work.arrival
    cdef unsigned last_padding = ALL_LANES & ~(ALL_LANES >> (width - n_tags)), trusted
    cdef double shifts = -INFINITY, divisors = 1
    cdef real divisor
    cdef vec sums, reaching, factor

    for j in range(n_tags):
        shifts = max(shifts, <double>start[j] + emissions[j])
    if shifts == -INFINITY:
        return False
    for j in range(n_tags):
        work.row[j] = <double>start[j] + emissions[j] - shifts
    exponentiate(work.row, n_tags, alpha)
    divisor = total(alpha, width)

    for t in range(1, length):
        alpha += width
        arrival += width
        shifts += exponentiate(emissions + t * n_tags, n_tags, alpha)
        step(SUM_PRODUCT, alpha - width, moves.odds_out_of, n_tags, arrival)
        factor, sums, trusted = v_splat(1 / divisor), v_splat(0), ALL_LANES
        for j from 0 <= j < width by LANES:
            reaching = v_load(arrival + j)
            trusted &= v_at_least(reaching, v_splat(TRUSTED)) | (
                last_padding if j + LANES == width else 0
            )
            reaching = v_mul(reaching, v_mul(v_load(alpha + j), factor))
            v_store(alpha + j, reaching)
            sums = v_add(sums, reaching)
        if trusted != ALL_LANES and lost_a_reachable_tag(moves, emissions, t, work):
            return False
        if divisors < 1e-20:
            shifts += log(divisors)
            divisors = 1
        divisors *= divisor
        divisor = v_total(sums)
        if not divisor >= TRUSTED:
            return False
        spend(spent, n_tags * width)

    for j from 0 <= j < width by LANES:
        reaching = v_mul(v_load(alpha + j), v_load(moves.odds_into + n_tags * width + j))
        v_store(work.row + j, reaching)
    divisor = total(work.row, width)
    if not divisor >= TRUSTED:
        return False
    log_z[0] = shifts + (length - 1) * moves.shift + moves.stop_shift + log(divisors) + log(divisor)
    return True


# With gamma[t, j] = p(y_t = j), and ratio[t, j] = gamma[t, j] / arrival[t, j]:
#   p(y_(t-1) = i, y_t = j) = alpha[t-1, i] * odds[i, j] * ratio[t, j]
#   gamma[t-1, i]           = alpha[t-1, i] * sum_j odds[i, j] * ratio[t, j]
#
# This needs no second set of scale factors, and nothing in it can overflow.
cdef int scaled_backward(
    const Moves* moves, Py_ssize_t length, const Scaled* work, real weight, real* marginals,
    Py_ssize_t* spent,
) except -1 nogil:
    """Follows `scaled_forward`, which leaves the last word's unnormalised gamma in work.row."""
    cdef Py_ssize_t n_tags = moves.n_tags, width = moves.width, t, j
    cdef real* gamma = work.row
    cdef real* ratio
    cdef vec factor, share
    for t in range(length - 1, -1, -1):
        ratio = work.arrival + t * width
        factor = v_splat(1 / total(gamma, width))  # 1 but for rounding, which would build up
        for j from 0 <= j < width by LANES:
            share = v_mul(v_load(gamma + j), factor)
            store_unpadded(marginals + t * n_tags, j, n_tags, v_mul(share, v_splat(weight)))
            if t:
                v_store(ratio + j, v_mul(share, v_div(
                    v_splat(1), v_max(v_load(ratio + j), v_splat(TRUSTED))
                )))
        if t:
            step(SUM_PRODUCT, ratio, moves.odds_into, n_tags, gamma)
            for j from 0 <= j < width by LANES:
                share = v_mul(v_load(gamma + j), v_load(work.alpha + (t - 1) * width + j))
                v_store(gamma + j, share)
            spend(spent, n_tags * width)
    return 0


# counts[i, j] += weight * odds[i, j] * sum_t alpha[t-1, i] * ratio[t, j]
cdef int add_pair_counts(
    const Moves* moves, Py_ssize_t length, const Scaled* work, double weight, double* counts,
    Py_ssize_t* spent,
) except -1 nogil:
    cdef Py_ssize_t n_tags = moves.n_tags, width = moves.width, first, n, i, j
    cdef real* sums = work.row
    cdef const real* alpha
    cdef const real* odds
    for first from 1 <= first < length by PAIR_RUN:
        n = min(length - first, PAIR_RUN)
        alpha = work.alpha + (first - 1) * width
        for i in range(n_tags):
            product(
                SUM_PRODUCT,
                Operands(alpha + i, width, NULL, n, work.arrival + first * width, width),
                width, sums,
            )
            odds = moves.odds_out_of + i * width
            for j in range(n_tags):
                counts[i * n_tags + j] += weight * (odds[j] * sums[j])
        spend(spent, n * n_tags * width)
    return 0


cdef int smooth_scaled(
    const Moves* moves, const real* emissions, Py_ssize_t length, const Scaled* work,
    double weight, double* log_z, real* marginals, double* pair_counts, Py_ssize_t* spent,
) except -1 nogil:
    """Marginals and counts, times `weight`, may be NULL. On underflow: False, nothing written."""
    if length == 0:
        log_z[0] = 0
        return True
    if not scaled_forward(moves, emissions, length, work, log_z, spent):
        return False
    if marginals:
        scaled_backward(moves, length, work, weight, marginals, spent)
        if pair_counts:
            add_pair_counts(moves, length, work, weight, pair_counts, spent)
    return True
