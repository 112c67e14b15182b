# Forward, backward and sampling in log space: K^2 exponentials a word, and nothing underflows.
# Only the float64 builds have these.

cdef struct LogSpace:
    real* alpha    # [t, j] = log p(words up to t, y_t = j) - offset[t], with 0 as its largest
    real* arrival  # [t, j] = logsumexp_i alpha[t-1, i] + transitions[i, j]
    real* offset
    real* row
    real* other_row


cdef object new_log_space(LogSpace* work, Py_ssize_t longest, Py_ssize_t width):
    memory = scratch(((2 * longest + 2) * width + longest) * sizeof(real))
    work.alpha = <real*>aligned(memory)
    work.arrival = work.alpha + longest * width
    work.row = work.arrival + longest * width
    work.other_row = work.row + width
    work.offset = work.other_row + width
    return memory


cdef inline vec v_finite(vec shift) noexcept nogil:
    return v_max(shift, v_splat(-1.7e308))


# alpha[0, j] = transitions[before, j] + emissions[0, j]
# alpha[t, j] = emissions[t, j] + logsumexp_i(alpha[t-1, i] + transitions[i, j])
cdef int log_forward(
    const Moves* moves, const real* emissions, Py_ssize_t length, Py_ssize_t before,
    const LogSpace* work, Py_ssize_t* work_done,
) except -1 nogil:
    """`before` is the tag in front of these words, or n_tags at the start of a sentence."""
    cdef Py_ssize_t n_tags = moves.n_tags, width = moves.width, t, i, j
    cdef real* alpha = work.alpha
    cdef real* arrival = work.arrival
    cdef const real* previous
    cdef real top
    cdef vec peak, sums, term
    memcpy(arrival, moves.out_of + before * width, width * sizeof(real))
    for t in range(length):
        if t:
            previous = alpha - width
            step(MAX_PLUS, previous, moves.out_of, n_tags, width, arrival)
            for j from 0 <= j < width by LANES:
                peak, sums = v_finite(v_load(arrival + j)), v_splat(0)
                for i in range(n_tags):
                    if previous[i] > -INFINITY:
                        term = v_add(v_splat(previous[i]), v_load(moves.out_of + i * width + j))
                        sums = v_add(sums, v_exp(v_sub(term, peak)))
                v_store(work.row + j, sums)
            for j in range(n_tags):
                if work.row[j] > 1:
                    arrival[j] += log(work.row[j])
        for j from 0 <= j < width by LANES:
            v_store(alpha + j, v_add(v_load(arrival + j), load_scores(emissions, j, n_tags)))
        top = finite_or_zero(largest(alpha, width))
        for j from 0 <= j < width by LANES:
            v_store(alpha + j, v_sub(v_load(alpha + j), v_splat(top)))
        work.offset[t] = top + (work.offset[t - 1] if t else 0)
        alpha += width
        arrival += width
        emissions += n_tags
        count_work(work_done, 16 * n_tags * width)
    return 0


# p(y_t = i | y_(t+1) = after, and all that follows)  ~  exp(alpha[t, i] + transitions[i, after])
cdef inline real backward_odds(
    const Moves* moves, const LogSpace* work, Py_ssize_t t, Py_ssize_t after
) noexcept nogil:
    """Leaves the odds in work.row and their logs in work.other_row, and returns their shift."""
    add(work.alpha + t * moves.width, moves.into + after * moves.width, moves.width, work.other_row)
    return exponentiate(work.other_row, moves.width, work.row)


cdef double log_total(const Moves* moves, const LogSpace* work, Py_ssize_t length) noexcept nogil:
    cdef real shift = backward_odds(moves, work, length - 1, moves.n_tags)
    return work.offset[length - 1] + shift + log(total(work.row, moves.width))


# With back[i, j] = p(y_t = i | y_(t+1) = j), and the sentence's edge as the one j after its end:
#   p(y_t = i, y_(t+1) = j) = back[i, j] * gamma[t+1, j]      gamma[t, i] = their sum over j
#   entropy = -sum_t sum_j gamma[t+1, j] * sum_i back[i, j] * log back[i, j]
cdef int log_backward(
    const Moves* moves, Py_ssize_t length, const LogSpace* work, double weight,
    real* marginals, double* pair_counts, double* entropy, Py_ssize_t* work_done,
) except -1 nogil:
    """Follows `log_forward` on a possible sentence. Each output may be NULL."""
    cdef Py_ssize_t n_tags = moves.n_tags, width = moves.width, t, i, j
    cdef real* gamma
    cdef real shift, odds_sum, share
    cdef vec surprise
    cdef bint last
    for t in range(length - 1, -1, -1):
        last = t == length - 1
        gamma = work.arrival + t * width
        memset(gamma, 0, width * sizeof(real))
        for j in range(n_tags if last else 0, n_tags + last):
            share = 1 if last else gamma[width + j]
            if not share > 0:
                continue
            shift = backward_odds(moves, work, t, j)
            odds_sum = total(work.row, width)
            add_scaled(work.row, share / odds_sum, width, gamma)
            if pair_counts and not last:
                for i in range(n_tags):
                    pair_counts[i * n_tags + j] += weight * share / odds_sum * work.row[i]
            if entropy:
                surprise = v_splat(0)
                for i from 0 <= i < width by LANES:
                    surprise = v_mul_add(
                        v_load(work.row + i),
                        v_finite(v_sub(v_load(work.other_row + i), v_splat(shift))),
                        surprise,
                    )
                entropy[0] += share * (log(odds_sum) - v_total(surprise) / odds_sum)
        if marginals:
            for i in range(n_tags):
                marginals[t * n_tags + i] = weight * gamma[i]
        count_work(work_done, 32 * n_tags * width)
    return 0


cdef int sample_backward(
    const Moves* moves, Py_ssize_t length, Py_ssize_t after, const LogSpace* work,
    uint64_t* random, int64_t* tags, real* conditional_sums, Py_ssize_t* work_done,
) except -1 nogil:
    """Follows `log_forward`. Returns False if no path leads to `after`."""
    cdef Py_ssize_t t
    cdef real odds_sum
    for t in range(length - 1, -1, -1):
        backward_odds(moves, work, t, after)
        after = draw(work.row, moves.width, random, &odds_sum)
        if after < 0:
            return False
        tags[t] = after
        if conditional_sums:
            add_scaled(work.row, 1 / odds_sum, moves.width, conditional_sums + t * moves.width)
    count_work(work_done, 32 * length * moves.width)
    return True


# A Gibbs sweep over blocks: each is drawn exactly, given the tags on either side of it.
# The cuts move from sweep to sweep, so that no pair of neighbours is always split.
cdef int sweep_blocks(
    const Moves* moves, Sampler* sampler, const LogSpace* work, Py_ssize_t block, bint first_sweep,
    real* conditional_sums, Py_ssize_t* work_done,
) except -1 nogil:
    cdef Py_ssize_t first = 0, end = sampler.length
    cdef bint whole = block >= sampler.length
    if not whole:
        end = 1 + random_bits(&sampler.random) % block
    while first < sampler.length:
        if first_sweep or not whole:
            log_forward(
                moves, sampler.emissions + first * moves.n_tags, end - first,
                sampler.tags[first - 1], work, work_done,
            )
        if not sample_backward(
            moves, end - first, sampler.tags[end], work, &sampler.random, sampler.tags + first,
            conditional_sums + first * moves.width if conditional_sums else NULL, work_done,
        ):
            return False
        first, end = end, min(end + block, sampler.length)
    return True
