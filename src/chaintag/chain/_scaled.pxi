# Forward-backward in scaled probabilities: K exponentials a word instead of K^2.
#
# Terms that underflow are lost. That is harmless while every sum they would have joined stays
# above TRUSTED, or is zero because the tag cannot be reached. Otherwise the sentence is given up,
# and the caller redoes it in log space.

cdef enum:
    PAIR_RUN = 128  # words whose pair counts are summed in `real` before they move to double

cdef struct Scaled:  # one sentence's pass
    const real* emissions
    Py_ssize_t length
    real* odds     # [t, j] = exp(emissions[t, j]), shifted to 1 or less; its rows are not padded
    real* alpha    # [t, j], proportional to p(words up to t, y_t = j)
    real* arrival  # [t, j] = sum_i alpha[t-1, i] * odds[i, j]; the way back overwrites it
    real* row
    real* other_row
    double log_z     # so far, apart from `divisors`
    double divisors  # their product, which joins log_z before it can leave the range of a double
    bint trusted


cdef inline Py_ssize_t scaled_size(Py_ssize_t n_words, Py_ssize_t n_tags) noexcept nogil:
    return (3 * n_words + 2 + GROUP) * padded(n_tags)


cdef bint lost_a_reachable_tag(
    const Moves* moves, const Scaled* work, Py_ssize_t t
) noexcept nogil:
    cdef Py_ssize_t n_tags = moves.n_tags, k
    cdef const real* start = moves.out_of + n_tags * moves.width
    cdef const real* arrival = work.arrival + t * moves.width
    cdef const real* before = arrival - moves.width
    cdef const real* emissions = work.emissions
    cdef bint reached
    for k in range(n_tags):
        reached = before[k] > 0 if t > 1 else start[k] > -INFINITY
        work.row[k] = emissions[(t - 1) * n_tags + k] if reached else -INFINITY
    step(MAX_PLUS, work.row, moves.out_of, n_tags, moves.width, work.other_row)
    for k in range(n_tags):
        if arrival[k] < TRUSTED and min(work.other_row[k], emissions[t * n_tags + k]) > -INFINITY:
            return True
    return False


cdef inline double shift_first_word(
    const Moves* moves, const real* emissions, real* logs, Py_ssize_t stride
) noexcept nogil:
    """Fills in the logs of the first word's alpha. Returns their shift: -inf if all are that."""
    cdef const real* start = moves.out_of + moves.n_tags * moves.width
    cdef double shift = -INFINITY
    cdef Py_ssize_t j
    for j in range(moves.n_tags):
        shift = max(shift, <double>start[j] + emissions[j])
    for j in range(moves.n_tags if shift > -INFINITY else 0):
        logs[j * stride] = <double>start[j] + emissions[j] - shift
    return shift


cdef inline real shift_of_sentence(
    const real* emissions, Py_ssize_t length, Py_ssize_t n_tags
) noexcept nogil:
    """The range of a double is so wide that one shift serves every word after the first."""
    return finite_or_zero(largest(emissions + n_tags, (length - 1) * n_tags))


cdef inline double all_shifts(
    const Moves* moves, double of_words, Py_ssize_t length
) noexcept nogil:
    return of_words + (length - 1) * moves.shift + moves.stop_shift


cdef inline double shift_rows(
    const Scaled* work, Py_ssize_t n_tags, Py_ssize_t width
) noexcept nogil:
    """Fills `odds` with its logs from the second word on, and returns the sum of the shifts."""
    cdef Py_ssize_t size = (work.length - 1) * n_tags, t, j
    cdef const real* row = work.emissions + n_tags
    cdef real* odds = work.odds + n_tags
    cdef double shifts = 0
    cdef real shift
    cdef vec tops
    if sizeof(real) == sizeof(double):
        shift = shift_of_sentence(work.emissions, work.length, n_tags)
        for j from 0 <= j < size by LANES:
            v_store(odds + j, v_sub(load_scores(row, j, size), v_splat(shift)))
        return (work.length - 1) * shift
    for t in range(1, work.length):
        tops = v_splat(-INFINITY)
        for j from 0 <= j < width by LANES:
            tops = v_max(tops, load_scores(row, j, n_tags))
        shift = finite_or_zero(v_largest(tops))
        shifts += shift
        for j from 0 <= j < width by LANES:
            v_store(odds + j, v_sub(load_scores(row, j, n_tags), v_splat(shift)))
        row += n_tags
        odds += n_tags
    return shifts


cdef inline void begin_forward(const Moves* moves, Py_ssize_t width, Scaled* work) noexcept nogil:
    """Takes all the exponentials, in a loop where none waits for another."""
    cdef Py_ssize_t n_tags = moves.n_tags, j
    cdef real* odds = work.odds
    cdef double shifts = shift_first_word(moves, work.emissions, odds, 1)
    work.trusted = shifts > -INFINITY
    if not work.trusted:
        return
    shifts += shift_rows(work, n_tags, width)
    v_store(odds + work.length * n_tags, v_splat(-INFINITY))
    for j from 0 <= j < work.length * n_tags by LANES:
        v_store(odds + j, v_exp(v_load(odds + j)))
    v_store(odds + work.length * n_tags, v_splat(0))
    for j from 0 <= j < width by LANES:
        v_store(work.alpha + j, v_max(load_scores(odds, j, n_tags), v_splat(0)))
    work.log_z = all_shifts(moves, shifts, work.length)


# alpha[0, j] = exp(start[j] + emissions[0, j])
# alpha[t, j] = exp(emissions[t, j]) * arrival[t, j] / sum_i alpha[t-1, i]
# Z           = sum_j alpha[T-1, j] * exp(stop[j]) * (every divisor above)
#
# Each exponential is shifted to 1 or less, and the shifts join log Z in double. Dividing by the
# previous word's sum lets the processor work that sum out beside the product.
cdef inline vec forward_step(
    Lanes lanes, const Moves* moves, Py_ssize_t width, const real* before, const real* odds,
    real* arrival, real* alpha,
) noexcept nogil:
    """Returns the divisor."""
    cdef vec divisor = row_total(lanes, before, width)
    cdef vec factor = v_div(v_splat(1), divisor)
    cdef Py_ssize_t j
    follow_moves(
        SUM_PRODUCT, lanes, moves, moves.odds_out_of, moves.odds_into, before, width, arrival
    )
    for j from 0 <= j < width by LANES:
        v_store(alpha + j, v_mul(v_load(arrival + j), v_mul(v_load(odds + j), factor)))
    return divisor


cdef inline unsigned trusted_lanes(
    const real* row, Py_ssize_t width, Py_ssize_t n_scores
) noexcept nogil:
    """The lanes where all of the row is TRUSTED, but for its padding."""
    cdef unsigned padding = ALL_LANES & ~(ALL_LANES >> (width - n_scores))
    cdef unsigned trusted = v_at_least(v_load(row + width - LANES), v_splat(TRUSTED)) | padding
    cdef Py_ssize_t j
    for j from 0 <= j < width - LANES by LANES:
        trusted &= v_at_least(v_load(row + j), v_splat(TRUSTED))
    return trusted


cdef inline void join_divisor(double* log_z, double* divisors, real divisor) noexcept nogil:
    if not 1e-20 < divisors[0] < 1e20:
        log_z[0] += log(divisors[0])
        divisors[0] = 1
    divisors[0] *= divisor


cdef inline void take_word(
    const Moves* moves, Py_ssize_t width, Scaled* work, Py_ssize_t t
) noexcept nogil:
    cdef real* alpha = work.alpha + t * width
    cdef real* arrival = work.arrival + t * width
    prefetch_later_group(work.emissions + t * moves.n_tags, width)
    cdef real divisor = v_first(forward_step(
        TAGS, moves, width, alpha - width, work.odds + t * moves.n_tags, arrival, alpha
    ))
    if not divisor >= TRUSTED or (
        trusted_lanes(arrival, width, moves.n_tags) != ALL_LANES
        and lost_a_reachable_tag(moves, work, t)
    ):
        work.trusted = False
    join_divisor(&work.log_z, &work.divisors, divisor)


cdef inline vec last_gamma(
    Lanes lanes, const Moves* moves, Py_ssize_t width, const real* alpha, real* gamma
) noexcept nogil:
    """From a last word's alpha, its marginals times the sum that is returned."""
    cdef const real* stop = moves.odds_into + moves.n_tags * moves.width
    cdef Py_ssize_t j
    for j from 0 <= j < width by LANES:
        v_store(gamma + j, v_mul(v_load(alpha + j), load_by_tag(lanes, stop, j)))
    return row_total(lanes, gamma, width)


cdef inline int forward_at_width(
    const Moves* moves, Py_ssize_t width, const Group* group, Scaled* passes, Py_ssize_t* work_done
) except -1 nogil:
    cdef Py_ssize_t s, t
    cdef real last
    for s in range(group.size):
        if passes[s].length:
            begin_forward(moves, width, passes + s)
    for t in range(1, group.longest):
        for s in range(group.size):
            if t < passes[s].length and passes[s].trusted:
                take_word(moves, width, passes + s, t)
        count_work(work_done, GROUP * width * width)
    for s in range(group.size):
        if passes[s].length and passes[s].trusted:
            t = passes[s].length - 1
            last = v_first(
                last_gamma(TAGS, moves, width, passes[s].alpha + t * width, passes[s].row)
            )
            passes[s].trusted = last >= TRUSTED
            passes[s].log_z += log(passes[s].divisors) + log(last)
    return 0


cdef int scaled_forward(
    Moves moves, const real* emissions, Group group, real* memory, Scaled* passes,
    Py_ssize_t* work_done,
) except -1 nogil:
    """Fills a pass for each sentence. Common widths get copies compiled for them."""
    cdef Py_ssize_t width = moves.width, size = group.offsets[group.size] * width, s, first
    for s in range(group.size):
        first = group.offsets[s]
        passes[s] = Scaled(
            emissions=emissions + first * moves.n_tags, length=group.offsets[s + 1] - first,
            alpha=memory + first * width, arrival=memory + size + first * width,
            row=memory + 2 * size, other_row=memory + 2 * size + width,
            odds=memory + 2 * size + (first + 2 + s) * width,
            log_z=0, divisors=1, trusted=True,
        )
    if width == LANES:
        return forward_at_width(&moves, LANES, &group, passes, work_done)
    if width == 2 * LANES:
        return forward_at_width(&moves, 2 * LANES, &group, passes, work_done)
    if width == 3 * LANES:
        return forward_at_width(&moves, 3 * LANES, &group, passes, work_done)
    if width == 5 * LANES:
        return forward_at_width(&moves, 5 * LANES, &group, passes, work_done)
    return forward_at_width(&moves, width, &group, passes, work_done)


# With gamma[t, j] = p(y_t = j), and ratio[t, j] = gamma[t, j] / arrival[t, j]:
#   p(y_(t-1) = i, y_t = j) = alpha[t-1, i] * odds[i, j] * ratio[t, j]
#   gamma[t-1, i]           = alpha[t-1, i] * sum_j odds[i, j] * ratio[t, j]
#
# This needs no second set of scale factors, and nothing in it can overflow. Each gamma sums to 1
# but for rounding, which would build up: its sum is worked out beside the product and divided out.
cdef inline void backward_step(
    Lanes lanes, const Moves* moves, Py_ssize_t width, const real* alpha, real* arrival,
    bint is_first, vec weight, real* gamma, real* marginals,
) noexcept nogil:
    """Writes a word's marginals, turns its arrival into its ratio, and moves gamma back a word."""
    cdef Py_ssize_t n_scores = moves.n_tags if lanes == TAGS else width, j
    cdef vec factor = v_div(v_splat(1), row_total(lanes, gamma, width))
    cdef vec share
    for j from 0 <= j < width by LANES:
        share = v_load(gamma + j)
        store_unpadded(marginals, j, n_scores, v_mul(v_mul(share, factor), weight))
        if not is_first:
            v_store(arrival + j, v_mul(share, v_div(
                v_splat(1), v_max(v_load(arrival + j), v_splat(TRUSTED))
            )))
    if is_first:
        return
    follow_moves(
        SUM_PRODUCT, lanes, moves, moves.odds_into, moves.odds_out_of, arrival, width, gamma
    )
    for j from 0 <= j < width by LANES:
        v_store(gamma + j, v_mul(v_load(gamma + j), v_mul(v_load(alpha - width + j), factor)))


cdef inline int backward_at_width(
    const Moves* moves, Py_ssize_t width, const Scaled* work, real weight, real* marginals,
    Py_ssize_t* work_done,
) except -1 nogil:
    cdef Py_ssize_t last = work.length - 1, t, j
    cdef real* gamma = work.row
    cdef vec last_sum = last_gamma(TAGS, moves, width, work.alpha + last * width, gamma)
    for j from 0 <= j < width by LANES:
        v_store(gamma + j, v_div(v_load(gamma + j), last_sum))
    for t in range(last, -1, -1):
        backward_step(
            TAGS, moves, width, work.alpha + t * width, work.arrival + t * width, t == 0,
            v_splat(weight), gamma, marginals + t * moves.n_tags,
        )
        count_work(work_done, width * width)
    return 0


cdef int scaled_backward(
    Moves moves, Scaled work, real weight, real* marginals, Py_ssize_t* work_done
) except -1 nogil:
    if moves.width == LANES:
        return backward_at_width(&moves, LANES, &work, weight, marginals, work_done)
    if moves.width == 2 * LANES:
        return backward_at_width(&moves, 2 * LANES, &work, weight, marginals, work_done)
    if moves.width == 3 * LANES:
        return backward_at_width(&moves, 3 * LANES, &work, weight, marginals, work_done)
    return backward_at_width(&moves, moves.width, &work, weight, marginals, work_done)


# counts[i, j] += weight * odds[i, j] * sum_t alpha[t-1, i] * ratio[t, j]
cdef int add_pair_counts(
    const Moves* moves, const Scaled* work, double weight, double* counts, Py_ssize_t* work_done
) except -1 nogil:
    cdef Py_ssize_t n_tags = moves.n_tags, width = moves.width, first, n, i, j
    cdef real* sums = work.row
    cdef const real* alpha
    cdef const real* odds
    for first from 1 <= first < work.length by PAIR_RUN:
        n = min(work.length - first, PAIR_RUN)
        alpha = work.alpha + (first - 1) * width
        for i in range(n_tags):
            product(
                SUM_PRODUCT,
                Operands(alpha + i, width, NULL, n, work.arrival + first * width, width, TAGS),
                width, sums,
            )
            odds = moves.odds_out_of + i * width
            for j in range(n_tags):
                counts[i * n_tags + j] += weight * (odds[j] * sums[j])
        count_work(work_done, n * n_tags * width)
    return 0


cdef int add_expectations(
    const Moves* moves, const Scaled* work, double weight, real* marginals, double* pair_counts,
    Py_ssize_t* work_done,
) except -1 nogil:
    """Follows a forward pass, and writes nothing unless that can be trusted."""
    if work.trusted and work.length:
        scaled_backward(moves[0], work[0], weight, marginals, work_done)
        if pair_counts:
            add_pair_counts(moves, work, weight, pair_counts, work_done)
    return 0
