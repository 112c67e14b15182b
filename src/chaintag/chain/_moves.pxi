# Transition scores, laid out for the kernels. Tag number `n_tags` stands for the edge of the
# sentence, so start and stop scores are the last rows of `out_of` and `into`.

cdef struct Moves:
    Py_ssize_t n_tags
    Py_ssize_t width
    real* out_of       # [i, j] = transitions[i, j]
    real* into         # [j, i] = transitions[i, j]
    real* odds_out_of  # exp(out_of - shift)
    real* odds_into    # exp(into - shift)
    real* best_exit    # [i] = max_j transitions[i, j]
    real* worst_exit   # [i] = min_j transitions[i, j]
    double shift       # the largest transition; the edge rows have shifts of their own
    double stop_shift


cdef inline Py_ssize_t moves_size(Py_ssize_t n_tags) noexcept nogil:
    return (4 * (n_tags + 1) + 2) * padded(n_tags)


cdef void lay_out(
    Moves* moves, real* memory, Py_ssize_t n_tags,
    const real* transitions, const real* start, const real* stop,
) noexcept nogil:
    cdef Py_ssize_t width = padded(n_tags), edge = n_tags * width, size = edge + width
    cdef Py_ssize_t i, j
    cdef real worst
    cdef vec shift
    moves.n_tags, moves.width = n_tags, width
    moves.out_of, moves.into = memory, memory + size
    moves.odds_out_of, moves.odds_into = memory + 2 * size, memory + 3 * size
    moves.best_exit, moves.worst_exit = memory + 4 * size, memory + 4 * size + width

    for j from 0 <= j < width by LANES:
        v_store(moves.out_of + edge + j, load_scores(start, j, n_tags))
        v_store(moves.into + edge + j, load_scores(stop, j, n_tags))
        v_store(moves.best_exit + j, v_splat(-INFINITY))
    for i in range(n_tags):
        v_store(moves.into + (i + 1) * width - LANES, v_splat(-INFINITY))
    for i in range(n_tags):
        for j from 0 <= j < width by LANES:
            v_store(moves.out_of + i * width + j, load_scores(transitions + i * n_tags, j, n_tags))
        worst = INFINITY
        for j in range(n_tags):
            moves.into[j * width + i] = transitions[i * n_tags + j]
            worst = min(worst, transitions[i * n_tags + j])
        moves.worst_exit[i] = worst
        moves.best_exit[i] = largest(transitions + i * n_tags, n_tags)

    moves.shift = finite_or_zero(largest(moves.best_exit, n_tags))
    shift = v_splat(moves.shift)
    for j from 0 <= j < edge by LANES:
        v_store(moves.odds_out_of + j, v_exp(v_sub(v_load(moves.out_of + j), shift)))
        v_store(moves.odds_into + j, v_exp(v_sub(v_load(moves.into + j), shift)))
    exponentiate(start, n_tags, moves.odds_out_of + edge)
    moves.stop_shift = exponentiate(stop, n_tags, moves.odds_into + edge)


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
