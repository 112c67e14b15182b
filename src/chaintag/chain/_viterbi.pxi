# The best path, and the runners-up.

import heapq

cdef struct Trellis:
    real* arrival    # [t, j]: the best score of reaching tag j at word t, before its emission
    real* delta      # [t, j]: with its emission, less a constant for each t
    real* contender_scores
    const real** contenders


cdef inline Trellis trellis_in(real* memory, Py_ssize_t longest, Py_ssize_t width) noexcept nogil:
    """It takes 2 * longest + 3 rows."""
    cdef real* scores = memory + 2 * longest * width
    return Trellis(memory, memory + longest * width, scores, <const real**>(scores + width))


cdef object new_trellis(Trellis* trellis, Py_ssize_t longest, Py_ssize_t width):
    memory = scratch((2 * longest + 3) * width * sizeof(real))
    trellis[0] = trellis_in(<real*>aligned(memory), longest, width)
    return memory


cdef inline Py_ssize_t first_reaching(
    const real* a, const real* b, real target, Py_ssize_t width
) noexcept nogil:
    """The lowest i with a[i] + b[i] >= target; b may be NULL. One branch serves 64 tags."""
    cdef Py_ssize_t group, j
    cdef uint64_t hits
    cdef vec sums
    for group in range(0, width, 64):
        hits = 0
        for j from group <= j < min(group + 64, width) by LANES:
            sums = v_add(v_load(a + j), v_load(b + j)) if b else v_load(a + j)
            hits |= <uint64_t>v_at_least(sums, v_splat(target)) << (j - group)
        if hits:
            return group + lowest_bit(hits)
    return 0


# Tag i cannot precede any tag on a best path if its best exit loses to the leader's worst:
#   delta[i] + max_j exit[i, j]  <  delta[leader] + min_j exit[leader, j]
# exit[i, j] = transitions[i, j] - usual[j], since what all pay to enter j favours none of them.
cdef Py_ssize_t find_contenders(
    const Moves* moves, const real* delta, real top, const Trellis* trellis
) noexcept nogil:
    cdef Py_ssize_t leader = first_reaching(delta, NULL, top, moves.width)
    cdef vec floor = v_splat(top + moves.worst_exit[leader])
    cdef Py_ssize_t j, i, n = 0
    cdef unsigned hits
    for j from 0 <= j < moves.width by LANES:
        hits = v_at_least(v_add(v_load(delta + j), v_load(moves.best_exit + j)), floor)
        while hits:
            i = j + lowest_bit(hits)
            hits &= hits - 1
            if i < moves.n_tags and delta[i] > -INFINITY:
                trellis.contenders[n] = moves.out_of + i * moves.width
                trellis.contender_scores[n] = delta[i]
                n += 1
    return n


# arrival[0, j] = start[j]
# arrival[t, j] = max_i delta[t-1, i] + transitions[i, j]
# delta[t, j]   = arrival[t, j] + emissions[t, j] - max_i delta[t-1, i]
#
# Subtracting the last maximum keeps scores near zero, where floats are finest.
cdef inline vec viterbi_step(
    Lanes lanes, const Moves* moves, Py_ssize_t width, const Trellis* trellis,
    const real* emissions, Py_ssize_t word, bint is_first, vec top, Py_ssize_t* work_done,
) noexcept nogil:
    """Takes the word's emissions and the top of delta at the word before; returns its own top."""
    cdef Py_ssize_t n_scores = moves.n_tags if lanes == TAGS else width, j, n
    cdef const real* start = moves.out_of + moves.n_tags * moves.width
    cdef real* arrival = trellis.arrival + word * width
    cdef real* delta = trellis.delta + word * width
    cdef vec scores, tops = v_splat(-INFINITY)
    if is_first:
        for j from 0 <= j < width by LANES:
            v_store(arrival + j, load_by_tag(lanes, start, j))
    elif lanes == SENTENCES or width <= FEW_TAGS:
        follow_moves(
            MAX_PLUS, lanes, moves, moves.out_of, moves.into, delta - width, width, arrival
        )
    else:
        n = find_contenders(moves, delta - width, v_first(top), trellis)
        product(
            MAX_PLUS, Operands(trellis.contender_scores, 1, trellis.contenders, n, NULL, 0, TAGS),
            width, arrival,
        )
        work_done[0] += n * width
    for j from 0 <= j < width by LANES:
        scores = v_add(v_load(arrival + j), v_sub(load_scores(emissions, j, n_scores), top))
        v_store(delta + j, scores)
        tops = v_max(tops, scores)
    return row_top(lanes, tops)


# y_(T-1) = argmax_j delta[T-1, j] + stop[j]
cdef inline int64_t last_tag(
    const Moves* moves, Py_ssize_t width, const real* delta, real* ending
) noexcept nogil:
    add(delta, moves.into + moves.n_tags * width, width, ending)
    return min(first_reaching(ending, NULL, largest(ending, width), width), moves.n_tags - 1)


# y_(t-1) = argmax_i delta[t-1, i] + transitions[i, y_t]
#
# That maximum is arrival[t, y_t], so the way back only looks for the first tag to reach it.
cdef inline int64_t tag_before(
    const Moves* moves, Py_ssize_t width, const real* delta, int64_t tag, real arrival
) noexcept nogil:
    return min(first_reaching(delta, moves.into + tag * width, arrival, width), moves.n_tags - 1)


cdef inline void back_step(
    const Moves* moves, Py_ssize_t width, const Trellis* trellis, Py_ssize_t word, int64_t* tags
) noexcept nogil:
    tags[word - 1] = tag_before(
        moves, width, trellis.delta + (word - 1) * width, tags[word],
        trellis.arrival[word * width + tags[word]],
    )


cdef inline int decode_at_width(
    const Moves* moves, Py_ssize_t width, const real* emissions, const Group* group,
    const Trellis* trellis, int64_t* tags, Py_ssize_t* work_done,
) except -1 nogil:
    cdef real[GROUP] tops
    cdef const real* scores
    cdef Py_ssize_t t, s, word
    for t in range(group.longest):
        for s in range(group.size):
            word = group.offsets[s] + t
            if word < group.offsets[s + 1]:
                scores = emissions + word * moves.n_tags
                prefetch_later_group(scores, width)
                tops[s] = v_first(viterbi_step(
                    TAGS, moves, width, trellis, scores, word, t == 0,
                    v_splat(tops[s] if t else 0), work_done,
                ))
        count_work(work_done, GROUP * width * min(width, FEW_TAGS))
    for s in range(group.size):
        word = group.offsets[s + 1] - 1
        if word >= group.offsets[s]:
            scores = trellis.delta + word * width
            tags[word] = last_tag(moves, width, scores, trellis.contender_scores)
    for t in range(1, group.longest):
        for s in range(group.size):
            if group.offsets[s + 1] - t > group.offsets[s]:
                back_step(moves, width, trellis, group.offsets[s + 1] - t, tags)
    return 0


cdef int decode(
    Moves moves, const real* emissions, Group group, Trellis trellis, int64_t* tags,
    Py_ssize_t* work_done,
) except -1 nogil:
    """The best path of each sentence. Common widths get copies compiled for them."""
    if moves.width == LANES:
        return decode_at_width(&moves, LANES, emissions, &group, &trellis, tags, work_done)
    if moves.width == 2 * LANES:
        return decode_at_width(&moves, 2 * LANES, emissions, &group, &trellis, tags, work_done)
    if moves.width == 3 * LANES:
        return decode_at_width(&moves, 3 * LANES, emissions, &group, &trellis, tags, work_done)
    if moves.width == 5 * LANES:
        return decode_at_width(&moves, 5 * LANES, emissions, &group, &trellis, tags, work_done)
    return decode_at_width(&moves, moves.width, emissions, &group, &trellis, tags, work_done)


# Every other path is a detour from a better one: it shares that path's tags after some word t,
# takes another tag k at t, and follows the trellis back from there. That loses
#   delta[t, y_t] + transitions[y_t, y_(t+1)] - delta[t, k] - transitions[k, y_(t+1)]
# A path's own detours lie before its word t, so each path is found once.
cdef tuple next_detour(
    const Moves* moves, const Trellis* trellis, const int64_t* tags, Py_ssize_t length,
    Py_ssize_t before, double last_loss, Py_ssize_t last_place,
):
    """The least (loss, place) above the last one, where place = t * n_tags + k."""
    cdef Py_ssize_t n_tags = moves.n_tags, t, k, place, best_place = -1
    cdef double loss, best_loss = INFINITY
    cdef real kept, changed
    cdef const real* delta
    cdef const real* into
    with nogil:
        for t in range(before):
            delta = trellis.delta + t * moves.width
            into = moves.into + (tags[t + 1] if t + 1 < length else n_tags) * moves.width
            kept = delta[tags[t]] + into[tags[t]]
            for k in range(n_tags):
                changed = delta[k] + into[k]
                loss, place = <double>kept - changed, t * n_tags + k
                if loss < best_loss and k != tags[t] and (
                    loss > last_loss or (loss == last_loss and place > last_place)
                ):
                    best_loss, best_place = loss, place
    return best_loss, best_place


cdef list best_paths(
    const Moves* moves, const Batch* batch, Py_ssize_t b, const Trellis* trellis, Py_ssize_t n,
    Py_ssize_t* work_done,
):
    cdef const real* emissions = batch.emissions + batch.offsets[b] * moves.n_tags
    cdef Py_ssize_t length = batch.offsets[b + 1] - batch.offsets[b]
    cdef cnp.npy_intp size = length
    cdef cnp.ndarray path = cnp.PyArray_EMPTY(1, &size, cnp.NPY_INT64, 0)
    cdef int64_t* tags = <int64_t*>cnp.PyArray_DATA(path)
    cdef Py_ssize_t before = length, place, parent, word
    cdef list found = [], origins = [], queue = [], to_extend = []
    with nogil:
        decode(moves[0], emissions, alone(length), trellis[0], tags, work_done)
    path_loss = 0.0
    while True:
        found.append((path, score_path(moves, batch, b, tags)))
        if len(found) == n or found[0][1] == -INFINITY:
            return found
        origins.append((path_loss, before))
        to_extend.append((len(found) - 1, -INFINITY, -1))
        for parent, loss, place in to_extend:
            path_loss, before = origins[parent]
            tags = <int64_t*>cnp.PyArray_DATA(found[parent][0])
            loss, place = next_detour(moves, trellis, tags, length, before, loss, place)
            if place >= 0:
                heapq.heappush(queue, (path_loss + loss, parent, loss, place))
        if not queue:
            return found
        count_work(work_done, 32 * length * moves.n_tags + 10_000)
        path_loss, parent, loss, place = heapq.heappop(queue)
        to_extend = [(parent, loss, place)]
        path = cnp.PyArray_Copy(found[parent][0])
        tags = <int64_t*>cnp.PyArray_DATA(path)
        before = place // moves.n_tags
        tags[before] = place % moves.n_tags
        for word in range(before, 0, -1):
            back_step(moves, moves.width, trellis, word, tags)
