# Viterbi and log Z for bundles: LANES sentences of like length, one in each lane. No lane is
# padding, no sum runs across lanes, and one pass over the transitions serves them all.

cdef enum:
    LONGEST_BUNDLED = 255
    BUNDLE_SCORES = 1 << 21
    BUNDLE_SPARE = 8 * LANES  # scores after a bundle's own, which are moved four rows at a time

cdef struct Bundle:
    Py_ssize_t[LANES] sentences  # the shortest first
    Py_ssize_t[LANES] lengths
    const real* emissions[LANES]
    const real* following[LANES]  # those of the next bundle

cdef struct Bundles:
    Py_ssize_t size
    const Py_ssize_t* sentences  # LANES for each
    char* is_done
    Py_ssize_t n_scores          # room enough for any one's


cdef inline Py_ssize_t length_of(const Batch* batch, Py_ssize_t b) noexcept nogil:
    return batch.offsets[b + 1] - batch.offsets[b]


cdef object choose_bundles(Bundles* bundles, Batch* batch, Py_ssize_t n_tags):
    """Sorts by length, and keeps the runs that fill most of their lanes. Returns their memory."""
    cdef Py_ssize_t limit = min(LONGEST_BUNDLED, BUNDLE_SCORES // (n_tags * LANES))
    cdef Py_ssize_t[LONGEST_BUNDLED + 2] places
    cdef Py_ssize_t b, s, length, n_words, first = 0, longest = 0
    memset(bundles, 0, sizeof(Bundles))
    if batch.n_sentences < LANES or LANES < 4:
        return None
    memory = scratch(batch.n_sentences * (sizeof(Py_ssize_t) + 1))
    cdef Py_ssize_t* order = <Py_ssize_t*>aligned(memory)
    bundles.sentences, bundles.is_done = order, <char*>(order + batch.n_sentences)
    memset(bundles.is_done, 0, batch.n_sentences)
    memset(places, 0, sizeof(places))
    for b in range(batch.n_sentences):
        if 0 < length_of(batch, b) <= limit:
            places[length_of(batch, b) + 1] += 1
    for length in range(1, limit + 1):
        places[length + 1] += places[length]
    for b in range(batch.n_sentences):
        if 0 < length_of(batch, b) <= limit:
            order[places[length_of(batch, b)]] = b
            places[length_of(batch, b)] += 1
    while first + LANES <= places[limit]:
        length, n_words = length_of(batch, order[first + LANES - 1]), 0
        for s in range(LANES):
            n_words += length_of(batch, order[first + s])
        if 4 * n_words < 3 * LANES * length:
            first += 1
            continue
        for s in range(LANES):
            order[bundles.size * LANES + s] = order[first + s]
        bundles.size, first, longest = bundles.size + 1, first + LANES, length
    bundles.n_scores = longest * n_tags * LANES + BUNDLE_SPARE
    batch.is_done = bundles.is_done
    return memory


cdef inline Bundle bundle_at(
    const Bundles* bundles, const Batch* batch, Py_ssize_t n, Py_ssize_t n_tags
) noexcept nogil:
    cdef Bundle bundle
    cdef Py_ssize_t s, b
    for s in range(LANES):
        b = bundles.sentences[n * LANES + s]
        bundle.sentences[s], bundle.lengths[s] = b, length_of(batch, b)
        bundle.emissions[s] = batch.emissions + batch.offsets[b] * n_tags
        b = bundles.sentences[min(n + 1, bundles.size - 1) * LANES + s]
        bundle.following[s] = batch.emissions + batch.offsets[b] * n_tags
    return bundle


cdef inline void prefetch_following(
    const Bundle* bundle, Py_ssize_t t, Py_ssize_t n_tags
) noexcept nogil:
    """The lines of cache that begin in word t."""
    cdef size_t row = n_tags * sizeof(real), line, s
    for line in range((t * row + 63) // 64, ((t + 1) * row + 63) // 64):
        for s in range(LANES):
            prefetch(<void*>(<size_t>bundle.following[s] + 64 * line))


cdef void interleave(const Bundle* bundle, Py_ssize_t n_tags, real* rows) noexcept nogil:
    """rows[n * LANES + s] is the nth emission of sentence s, or 0 past its end."""
    cdef Py_ssize_t size = bundle.lengths[LANES - 1] * n_tags + 4, common, first, s, n
    cdef const real* four[4]
    cdef real* targets[4]
    for first from 0 <= first < LANES by 4:
        common = bundle.lengths[first] * n_tags // 4 * 4
        for s in range(4):
            four[s], targets[s] = bundle.emissions[first + s], rows + s * LANES + first
        for n in range(0, common, 4):
            transpose_four(four, n, targets, n * LANES)
        for s in range(first, first + 4):
            for n in range(common, bundle.lengths[s] * n_tags):
                rows[n * LANES + s] = bundle.emissions[s][n]
            for n in range(bundle.lengths[s] * n_tags, size):
                rows[n * LANES + s] = 0


cdef void separate(const real* rows, Py_ssize_t size, real* sentences) noexcept nogil:
    """sentences[s * size + n] = rows[n * LANES + s], where `size` is a multiple of 4."""
    cdef Py_ssize_t first, s, n
    cdef const real* four[4]
    cdef real* targets[4]
    for first from 0 <= first < LANES by 4:
        for s in range(4):
            four[s], targets[s] = rows + s * LANES + first, sentences + (first + s) * size
        for n in range(0, size, 4):
            transpose_four(four, n * LANES, targets, n)
    v_store(sentences + LANES * size, v_splat(0))


cdef inline void trace_bundle(
    const Moves* moves, Py_ssize_t width, const Bundle* bundle, const real* arrival,
    const real* deltas, Py_ssize_t size, int64_t** tags,
) noexcept nogil:
    """The way back. Past a row of `deltas` lies the next, which the padding of `into` masks."""
    cdef Py_ssize_t n_tags = moves.n_tags, first = LANES, t, s
    cdef real[FEW_TAGS] ending
    for t in range(bundle.lengths[LANES - 1] - 1, -1, -1):
        for s in range(first, LANES):
            tags[s][t] = tag_before(
                moves, width, deltas + s * size + t * n_tags, tags[s][t + 1],
                arrival[((t + 1) * n_tags + tags[s][t + 1]) * LANES + s],
            )
        while first and bundle.lengths[first - 1] > t:
            first -= 1
            tags[first][t] = last_tag(moves, width, deltas + first * size + t * n_tags, ending)


cdef void decode_bundle(
    Moves moves, const Bundle* bundle, real* memory, Py_ssize_t n_scores, int64_t** tags
) noexcept nogil:
    """`memory` holds 3 * n_scores. Each row of delta takes the place of its emissions."""
    cdef Py_ssize_t width = moves.n_tags * LANES, longest = bundle.lengths[LANES - 1], t
    cdef Py_ssize_t size = (longest * moves.n_tags + 3) // 4 * 4
    cdef Trellis trellis = Trellis(memory, memory + n_scores, NULL, NULL)
    cdef real* deltas = memory + 2 * n_scores
    cdef vec top = v_splat(0)
    interleave(bundle, moves.n_tags, trellis.delta)
    for t in range(longest):
        prefetch_following(bundle, t, moves.n_tags)
        top = viterbi_step(
            SENTENCES, &moves, width, &trellis, trellis.delta + t * width, t, t == 0, top, NULL
        )
    separate(trellis.delta, size, deltas)
    if moves.width == LANES:
        trace_bundle(&moves, LANES, bundle, trellis.arrival, deltas, size, tags)
    elif moves.width == 3 * LANES:
        trace_bundle(&moves, 3 * LANES, bundle, trellis.arrival, deltas, size, tags)
    else:
        trace_bundle(&moves, moves.width, bundle, trellis.arrival, deltas, size, tags)


cdef int decode_bundles(
    const Moves* moves, const Batch* batch, const Bundles* bundles, real* memory, int64_t* path,
    double* scores, Py_ssize_t* work_done,
) except -1 nogil:
    cdef int64_t* tags[LANES]
    cdef Bundle bundle
    cdef Py_ssize_t n, s, b
    for n in range(bundles.size):
        bundle = bundle_at(bundles, batch, n, moves.n_tags)
        for s in range(LANES):
            tags[s] = path + batch.offsets[bundle.sentences[s]]
        decode_bundle(moves[0], &bundle, memory, bundles.n_scores, tags)
        for s in range(LANES):
            b = bundle.sentences[s]
            scores[b], bundles.is_done[b] = score_path(moves, batch, b, tags[s]), True
        count_work(work_done, bundles.n_scores * moves.n_tags)
    return 0


cdef inline void take_odds(real* row, Py_ssize_t width, double* log_z) noexcept nogil:
    """Turns emissions into odds of 1 or less, and adds each sentence's shift to its log Z."""
    cdef vec top = v_load(row)
    cdef real[LANES] shifts
    cdef Py_ssize_t j, s
    for j from LANES <= j < width by LANES:
        top = v_max(top, v_load(row + j))
    top = row_top(SENTENCES, top)
    for j from 0 <= j < width by LANES:
        v_store(row + j, v_exp(v_sub(v_load(row + j), top)))
    v_store(shifts, top)
    for s in range(LANES):
        log_z[s] += shifts[s]


cdef inline vec weigh(
    const real* row, const real* by_tag, Py_ssize_t width, real* out
) noexcept nogil:
    """Multiplies, and returns each sentence's sum."""
    cdef Py_ssize_t j
    for j from 0 <= j < width by LANES:
        v_store(out + j, v_mul(v_load(row + j), load_by_tag(SENTENCES, by_tag, j)))
    return row_total(SENTENCES, out, width)


cdef int sum_bundle(
    Moves moves, const Bundle* bundle, real* memory, double* results, char* is_done,
    Py_ssize_t* work_done,
) except -1 nogil:
    """log Z. A sentence where some sum is not TRUSTED is left undone, for a closer look."""
    cdef Py_ssize_t width = moves.n_tags * LANES, edge = moves.n_tags * moves.width, t, s, ended = 0
    cdef real* arrival = memory
    cdef real* alpha = memory + width  # each row takes the place of its odds
    cdef double[LANES] log_z, divisors
    cdef real[LANES] sums
    cdef unsigned trusted = ALL_LANES
    interleave(bundle, moves.n_tags, alpha)
    for s in range(LANES):
        log_z[s] = moves.start_shift + (bundle.lengths[s] - 1) * moves.shift + moves.stop_shift
        divisors[s] = 1
    for t in range(bundle.lengths[LANES - 1]):
        prefetch_following(bundle, t, moves.n_tags)
        take_odds(alpha, width, log_z)
        if t == 0:
            weigh(alpha, moves.odds_out_of + edge, width, alpha)
        else:
            v_store(
                sums, forward_step(SENTENCES, &moves, width, alpha - width, alpha, arrival, alpha)
            )
            trusted &= trusted_lanes(arrival, width, width)  # so is the divisor, which is no less
            for s in range(ended, LANES):
                join_divisor(log_z + s, divisors + s, sums[s])
        if bundle.lengths[ended] == t + 1:
            v_store(sums, weigh(alpha, moves.odds_into + edge, width, arrival))
            while ended < LANES and bundle.lengths[ended] == t + 1:
                s, ended = ended, ended + 1
                is_done[bundle.sentences[s]] = trusted >> s & 1 and sums[s] >= TRUSTED
                results[bundle.sentences[s]] = log_z[s] + log(divisors[s]) + log(sums[s])
        if not trusted >> ended:
            break
        alpha += width
        count_work(work_done, width * moves.n_tags)
    return 0
