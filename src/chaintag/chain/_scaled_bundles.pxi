# Forward-backward for bundles, on the steps of _scaled.pxi, and for a whole batch.
#
# A sentence where some sum is not TRUSTED is left undone, for a closer look on its own. Its lane,
# like one whose sentence has ended, may hold anything.

cdef enum:
    PAIR_ROWS = 4  # a tile of pair counts, which stays in registers
    PAIR_COLUMNS = 3
    MOST_NARROW_TAGS = 32  # with more, and vectors of 16 bytes, the way back is quicker alone

cdef struct BundlePass:
    real* alpha    # each row takes the place of its odds
    real* arrival  # one row, unless there is a way back
    real* gamma    # one row
    real* marginals
    real[LANES] lengths  # 0 for a sentence that is left undone
    real[LANES] weights


cdef inline void take_odds(
    const Moves* moves, const Bundle* bundle, real* odds, double* log_z
) noexcept nogil:
    """As `begin_forward`."""
    cdef Py_ssize_t n_tags = moves.n_tags, width = n_tags * LANES, t, j, s
    cdef real[LANES] tops
    cdef double[LANES] shifts
    cdef real* row
    cdef vec top
    interleave(bundle, n_tags, odds)
    for s in range(LANES):
        log_z[s], shifts[s] = shift_first_word(moves, bundle.emissions[s], odds + s, LANES), 0
        if sizeof(real) == sizeof(double):
            tops[s] = shift_of_sentence(bundle.emissions[s], bundle.lengths[s], n_tags)
            shifts[s] = (bundle.lengths[s] - 1) * tops[s]
    for j from 0 <= j < width by LANES:
        v_store(odds + j, v_exp(v_load(odds + j)))
    for t in range(1, bundle.lengths[LANES - 1]):
        row = odds + t * width
        if sizeof(real) < sizeof(double):
            top = v_load(row)
            for j from LANES <= j < width by LANES:
                top = v_max(top, v_load(row + j))
            v_store(tops, row_top(SENTENCES, top))
            for s in range(LANES):
                shifts[s] += tops[s]
        top = v_load(tops)
        for j from 0 <= j < width by LANES:
            v_store(row + j, v_exp(v_sub(v_load(row + j), top)))
    for s in range(LANES):
        log_z[s] = all_shifts(moves, log_z[s] + shifts[s], bundle.lengths[s])


cdef int bundle_forward(
    Moves moves, const Bundle* bundle, BundlePass* work, double* results, Py_ssize_t* work_done
) except -1 nogil:
    """Writes each log Z, and notes the lengths of the sentences that are done."""
    cdef Py_ssize_t width = moves.n_tags * LANES, t, s, ended = 0
    cdef real* alpha = work.alpha
    cdef real* arrival = work.arrival
    cdef double[LANES] log_z, divisors
    cdef real[LANES] sums
    cdef unsigned trusted = ALL_LANES
    take_odds(&moves, bundle, alpha, log_z)
    for s in range(LANES):
        divisors[s], work.lengths[s] = 1, 0
    for t in range(bundle.lengths[LANES - 1]):
        prefetch_following(bundle, t, moves.n_tags)
        if t:
            v_store(
                sums, forward_step(SENTENCES, &moves, width, alpha - width, alpha, arrival, alpha)
            )
            trusted &= trusted_lanes(arrival, width, width) & trusted_lanes(sums, LANES, LANES)
            for s in range(ended, LANES):
                join_divisor(log_z + s, divisors + s, sums[s])
        if bundle.lengths[ended] == t + 1:
            v_store(sums, last_gamma(SENTENCES, &moves, width, alpha, work.gamma))
            while ended < LANES and bundle.lengths[ended] == t + 1:
                s, ended = ended, ended + 1
                if trusted >> s & 1 and sums[s] >= TRUSTED and log_z[s] > -INFINITY:
                    work.lengths[s] = t + 1
                    results[bundle.sentences[s]] = log_z[s] + (log(divisors[s]) + log(sums[s]))
        if not trusted >> ended:
            break
        alpha += width
        arrival += width if work.marginals else 0
        count_work(work_done, width * moves.n_tags)
    return 0


cdef inline Py_ssize_t longest_done(const BundlePass* work) noexcept nogil:
    return <Py_ssize_t>v_largest(v_load(work.lengths))


cdef int bundle_backward(
    Moves moves, const Bundle* bundle, const BundlePass* work, real** marginals,
    Py_ssize_t* work_done,
) except -1 nogil:
    """Each sentence joins the way back at its last word."""
    cdef Py_ssize_t width = moves.n_tags * LANES, longest = longest_done(work), t, j, s
    cdef vec lengths = v_load(work.lengths)
    cdef vec last_sums, after
    cdef Py_ssize_t[LANES] sizes
    cdef real* row
    for t in range(longest - 1, -1, -1):
        row, after = work.marginals + t * width, v_splat(t + 2)
        if v_at_least(lengths, v_splat(t + 1)) != v_at_least(lengths, after):
            last_sums = last_gamma(SENTENCES, &moves, width, work.alpha + t * width, row)
            for j from 0 <= j < width by LANES:
                v_store(work.gamma + j, v_where(
                    lengths, after, v_load(work.gamma + j), v_div(v_load(row + j), last_sums)
                ))
        backward_step(
            SENTENCES, &moves, width, work.alpha + t * width, work.arrival + t * width, t == 0,
            v_load(work.weights), work.gamma, row,
        )
        count_work(work_done, width * moves.n_tags)
    for s in range(LANES):
        sizes[s] = <Py_ssize_t>work.lengths[s] * moves.n_tags
    separate(work.marginals, longest * moves.n_tags, sizes, marginals)
    return 0


cdef inline void sum_pair_tile(
    const real* alpha, const real* ratio, Py_ssize_t n_words, Py_ssize_t width, vec* sums
) noexcept nogil:
    cdef Py_ssize_t t, i, j
    for i in range(PAIR_ROWS * PAIR_COLUMNS):
        sums[i] = v_splat(0)
    for t in range(n_words):
        for i in range(PAIR_ROWS):
            for j in range(PAIR_COLUMNS):
                sums[i * PAIR_COLUMNS + j] = v_mul_add(
                    v_load(alpha + t * width + i * LANES), v_load(ratio + t * width + j * LANES),
                    sums[i * PAIR_COLUMNS + j],
                )


cdef int add_bundle_pair_counts(
    Moves moves, const BundlePass* work, double* counts, Py_ssize_t* work_done
) except -1 nogil:
    """As `add_pair_counts`. A tile may overhang a row; what it sums there is not used."""
    cdef Py_ssize_t n_tags = moves.n_tags, width = n_tags * LANES, n_moves = longest_done(work) - 1
    cdef Py_ssize_t t, row, column, i, j
    cdef vec lengths = v_load(work.lengths)
    cdef vec weights = v_load(work.weights)
    cdef vec[PAIR_ROWS * PAIR_COLUMNS] sums
    cdef vec after, odds
    cdef real* alpha = work.alpha
    cdef real* ratio = work.arrival + width
    for t in range(n_moves):
        after = v_splat(t + 2)
        for j from t * width <= j < (t + 1) * width by LANES:
            v_store(alpha + j, v_where(lengths, after, v_load(alpha + j), v_splat(0)))
            v_store(ratio + j, v_where(lengths, after, v_load(ratio + j), v_splat(0)))
    for row from 0 <= row < n_tags by PAIR_ROWS:
        for column from 0 <= column < n_tags by PAIR_COLUMNS:
            sum_pair_tile(alpha + row * LANES, ratio + column * LANES, n_moves, width, sums)
            for i in range(PAIR_ROWS):
                for j in range(PAIR_COLUMNS):
                    if row + i < n_tags and column + j < n_tags:
                        odds = v_splat(moves.odds_out_of[(row + i) * moves.width + column + j])
                        counts[(row + i) * n_tags + column + j] += v_total(
                            v_mul(v_mul(sums[i * PAIR_COLUMNS + j], odds), weights)
                        )
        count_work(work_done, PAIR_ROWS * width * max(n_moves, 1))
    return 0


cdef int forward_backward_bundles(
    const Moves* moves, const Batch* batch, const Bundles* bundles, const double* weights,
    double* log_z, real* marginals, double* pair_counts,
) except -1:
    cdef Py_ssize_t n_tags = moves.n_tags, width = n_tags * LANES, n, s, b, work_done = 0
    cdef real* targets[LANES]
    cdef Bundle bundle
    cdef BundlePass work
    memory = scratch((2 * width + (3 if marginals else 1) * bundles.n_scores) * sizeof(real))
    work.gamma = <real*>aligned(memory)
    work.alpha = work.gamma + width
    work.arrival = work.alpha + bundles.n_scores
    work.marginals = work.arrival + bundles.n_scores if marginals else NULL
    with nogil:
        for n in range(bundles.size):
            bundle = bundle_at(bundles, batch, n, n_tags)
            bundle_forward(moves[0], &bundle, &work, log_z, &work_done)
            for s in range(LANES):
                bundles.is_done[bundle.sentences[s]] = work.lengths[s] > 0
            if not marginals:
                continue
            for s in range(LANES):
                b = bundle.sentences[s]
                targets[s] = marginals + batch.offsets[b] * n_tags
                work.weights[s] = weights[b] if weights and bundles.is_done[b] else 1
            bundle_backward(moves[0], &bundle, &work, targets, &work_done)
            if pair_counts:
                add_bundle_pair_counts(moves[0], &work, pair_counts, &work_done)
    return 0


cdef bint forward_backward(
    const Moves* moves, Batch batch, const double* weights, double* log_z, real* marginals,
    double* pair_counts,
) except -1:
    """Returns whether all went well. A sentence that underflowed gets only a log Z of NaN."""
    cdef Py_ssize_t n_tags = moves.n_tags, b = 0, s, work_done = 0
    cdef bint trusted = True
    cdef Group group
    cdef Scaled[GROUP] passes
    cdef Bundles bundles
    bundles.size = 0
    if not marginals or sizeof(vec) > 16 or n_tags <= MOST_NARROW_TAGS:
        _chosen = choose_bundles(&bundles, &batch, n_tags)
    if bundles.size:
        forward_backward_bundles(moves, &batch, &bundles, weights, log_z, marginals, pair_counts)
    memory = scratch(scaled_size(batch.group_words, n_tags) * sizeof(real))
    cdef real* work = <real*>aligned(memory)
    with nogil:
        while b < batch.n_sentences:
            if is_done(&batch, b):
                b += 1
                continue
            group = group_at(&batch, b)
            scaled_forward(
                moves[0], batch.emissions + batch.offsets[b] * n_tags, group, work, passes,
                &work_done,
            )
            for s in range(group.size):
                log_z[b] = passes[s].log_z if passes[s].trusted else NAN
                trusted &= passes[s].trusted
                if marginals:
                    add_expectations(
                        moves, passes + s, weights[b] if weights else 1,
                        marginals + batch.offsets[b] * n_tags, pair_counts, &work_done,
                    )
                b += 1
    return trusted
