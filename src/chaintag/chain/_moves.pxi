# Transition scores, laid out for the kernels. Tag number `n_tags` stands for the edge of the
# sentence, so start and stop scores are the last rows of `out_of` and `into`.

cdef enum:
    FEW_TAGS = 96  # up to here, trying every predecessor is cheaper than choosing among them

cdef struct Moves:
    Py_ssize_t n_tags
    Py_ssize_t width
    real* out_of       # [i, j] = transitions[i, j]
    real* into         # [j, i] = transitions[i, j]
    real* odds_out_of  # exp(out_of - shift)
    real* odds_into    # exp(into - shift)
    real* best_exit    # [i] = max_j transitions[i, j] - usual[j]
    real* worst_exit   # [i] = min_j transitions[i, j] - usual[j]
    real* usual        # [j] = the mean of the finite transitions into j
    double shift       # the largest transition; the edge rows have shifts of their own
    double start_shift
    double stop_shift


cdef inline Py_ssize_t moves_size(Py_ssize_t n_tags) noexcept nogil:
    return (4 * (n_tags + 1) + 3) * padded(n_tags)


cdef void bound_exits(Moves* moves) noexcept nogil:
    """For Viterbi's choice of predecessors. The bounds are widened by what rounding can lose."""
    cdef Py_ssize_t n_tags = moves.n_tags, i, j, n
    cdef double total, score, best, worst, size
    for j in range(n_tags):
        total, n = 0, 0
        for i in range(n_tags):
            if moves.into[j * moves.width + i] > -INFINITY:
                total, n = total + moves.into[j * moves.width + i], n + 1
        moves.usual[j] = total / max(n, 1)
    for i in range(n_tags):
        best, worst, size = -INFINITY, INFINITY, 0
        for j in range(n_tags):
            score = moves.out_of[i * moves.width + j]
            best, worst = max(best, score - moves.usual[j]), min(worst, score - moves.usual[j])
            if score > -INFINITY:
                size = max(size, max(score, -score) + max(moves.usual[j], -moves.usual[j]))
        moves.best_exit[i], moves.worst_exit[i] = best + 1e-6 * size, worst - 1e-6 * size


cdef void lay_out(
    Moves* moves, real* memory, Py_ssize_t n_tags,
    const real* transitions, const real* start, const real* stop,
) noexcept nogil:
    cdef Py_ssize_t width = padded(n_tags), edge = n_tags * width, size = edge + width
    cdef Py_ssize_t first, i, j
    cdef real highest = -INFINITY
    cdef vec shift
    moves.n_tags, moves.width = n_tags, width
    moves.out_of, moves.into = memory, memory + size
    moves.odds_out_of, moves.odds_into = memory + 2 * size, memory + 3 * size
    moves.best_exit, moves.worst_exit = memory + 4 * size, memory + 4 * size + width
    moves.usual = memory + 4 * size + 2 * width

    for j from 0 <= j < width by LANES:
        v_store(moves.out_of + edge + j, load_scores(start, j, n_tags))
        v_store(moves.into + edge + j, load_scores(stop, j, n_tags))
        v_store(moves.best_exit + j, v_splat(-INFINITY))
    for i in range(n_tags):
        v_store(moves.into + (i + 1) * width - LANES, v_splat(-INFINITY))
    for i in range(n_tags):
        for j from 0 <= j < width by LANES:
            v_store(moves.out_of + i * width + j, load_scores(transitions + i * n_tags, j, n_tags))
        highest = max(highest, largest(transitions + i * n_tags, n_tags))
    for first from 0 <= first < n_tags by 16:  # a line of cache at a time
        for j in range(n_tags):
            for i in range(first, min(first + 16, n_tags)):
                moves.into[j * width + i] = transitions[i * n_tags + j]
    if width > FEW_TAGS:
        bound_exits(moves)

    moves.shift = finite_or_zero(highest)
    shift = v_splat(moves.shift)
    for j from 0 <= j < edge by LANES:
        v_store(moves.odds_out_of + j, v_exp(v_sub(v_load(moves.out_of + j), shift)))
        v_store(moves.odds_into + j, v_exp(v_sub(v_load(moves.into + j), shift)))
    moves.start_shift = exponentiate(start, n_tags, moves.odds_out_of + edge)
    moves.stop_shift = exponentiate(stop, n_tags, moves.odds_into + edge)


cdef inline void follow_moves(
    Semiring semiring, Lanes lanes, const Moves* moves, const real* matrix, const real* transposed,
    const real* row, Py_ssize_t width, real* out,
) noexcept nogil:
    """A row times a matrix of the moves."""
    if lanes == TAGS:
        step(semiring, row, matrix, moves.n_tags, width, out)
    else:
        product(
            semiring, Operands(row, 1, NULL, moves.n_tags, transposed, moves.width, SENTENCES),
            width, out,
        )


# score(y) = start[y_1] + sum_t emissions[t, y_t] + sum_t transitions[y_(t-1), y_t] + stop[y_T]
cdef inline double score_path(
    const Moves* moves, const Batch* batch, Py_ssize_t b, const int64_t* tags
) noexcept nogil:
    cdef const real* emissions = batch.emissions + batch.offsets[b] * moves.n_tags
    cdef Py_ssize_t length = batch.offsets[b + 1] - batch.offsets[b], t, previous = moves.n_tags
    cdef double score = 0
    if length == 0:
        return 0
    for t in range(length):
        score += (
            <double>moves.out_of[previous * moves.width + tags[t]]
            + emissions[t * moves.n_tags + tags[t]]
        )
        previous = tags[t]
    return score + moves.into[moves.n_tags * moves.width + previous]


cdef void add_path_counts(
    const Batch* batch, Py_ssize_t n_tags, const int64_t* path, const double* weights,
    real* emissions, real* pairs, real* start, real* stop,
) noexcept nogil:
    """Adds the gradient of the weighted path scores."""
    cdef Py_ssize_t b, t, first, end
    for b in range(batch.n_sentences):
        first, end = batch.offsets[b], batch.offsets[b + 1]
        for t in range(first, end):
            emissions[t * n_tags + path[t]] += weights[b]
            (pairs + path[t - 1] * n_tags if t > first else start)[path[t]] += weights[b]
        if first < end:
            stop[path[end - 1]] += weights[b]
