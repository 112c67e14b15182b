# Bundles: LANES sentences of like length, one in each lane. No lane is padding, no sum runs
# across lanes, and one pass over the transitions serves them all. They take the same steps as a
# sentence alone, in the same order, so its results are the same bit for bit.

cdef enum:
    LONGEST_BUNDLED = 255
    BUNDLE_SCORES = 1 << 21
    BUNDLE_SPARE = (LANES + 4) * LANES  # scores after a bundle's own, which are moved in squares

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
    cdef size_t row = n_tags * sizeof(real), line
    cdef Py_ssize_t s
    for line in range((t * row + 63) // 64, ((t + 1) * row + 63) // 64):
        for s in range(LANES):
            prefetch(<void*>(<size_t>bundle.following[s] + 64 * line))


cdef void interleave(const Bundle* bundle, Py_ssize_t n_tags, real* rows) noexcept nogil:
    """rows[n * LANES + s] is the nth emission of sentence s, or 0 past its end."""
    cdef Py_ssize_t size = bundle.lengths[LANES - 1] * n_tags, n, s, left
    cdef vec[LANES] square
    for n from 0 <= n < size by LANES:
        for s in range(LANES):
            left = bundle.lengths[s] * n_tags - n
            if left >= LANES:
                square[s] = v_load(bundle.emissions[s] + n)
            elif left > 0:
                square[s] = v_load_first(bundle.emissions[s] + n, left, v_splat(0))
            else:
                square[s] = v_splat(0)
        v_transpose(square)
        for s in range(LANES):
            v_store(rows + (n + s) * LANES, square[s])


cdef void separate(
    const real* rows, Py_ssize_t longest, const Py_ssize_t* sizes, real** sentences
) noexcept nogil:
    """sentences[s][n] = rows[n * LANES + s], for n below sizes[s], which is `longest` at most."""
    cdef Py_ssize_t n, s
    cdef vec[LANES] square
    for n from 0 <= n < longest by LANES:
        for s in range(LANES):
            square[s] = v_load(rows + (n + s) * LANES)
        v_transpose(square)
        for s in range(LANES):
            if n < sizes[s]:
                store_unpadded(sentences[s], n, sizes[s], square[s])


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
    cdef Py_ssize_t size = padded(longest * moves.n_tags), s
    cdef Py_ssize_t[LANES] sizes
    cdef real* targets[LANES]
    cdef Trellis trellis = Trellis(memory, memory + n_scores, NULL, NULL)
    cdef real* deltas = memory + 2 * n_scores
    cdef vec top = v_splat(0)
    interleave(bundle, moves.n_tags, trellis.delta)
    for t in range(longest):
        prefetch_following(bundle, t, moves.n_tags)
        top = viterbi_step(
            SENTENCES, &moves, width, &trellis, trellis.delta + t * width, t, t == 0, top, NULL
        )
    for s in range(LANES):
        sizes[s], targets[s] = size, deltas + s * size
    separate(trellis.delta, size, sizes, targets)
    v_store(deltas + LANES * size, v_splat(0))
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
