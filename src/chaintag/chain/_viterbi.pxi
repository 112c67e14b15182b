# The best path, and the runners-up.

import heapq

cdef enum:
    FEW_TAGS = 96  # up to here, trying every predecessor is cheaper than choosing among them

cdef struct Trellis:
    real* arrival    # [t, j]: the best score of reaching tag j at word t, before its emission
    real* delta      # [t, j]: with its emission, less a constant for each t
    real* contender_scores
    const real** contenders


cdef object new_trellis(Trellis* trellis, Py_ssize_t longest, Py_ssize_t width):
    memory = scratch((2 * longest + 3) * width * sizeof(real))
    trellis.arrival = <real*>aligned(memory)
    trellis.delta = trellis.arrival + longest * width
    trellis.contender_scores = trellis.delta + longest * width
    trellis.contenders = <const real**>(trellis.contender_scores + width)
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
#   delta[i] + max_j transitions[i, j]  <  delta[leader] + min_j transitions[leader, j]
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
# delta[t, j]   = arrival[t, j] - max_i delta[t-1, i] + emissions[t, j]
#
# Subtracting the last maximum keeps scores near zero, where floats are finest.
cdef int fill_trellis(
    const Moves* moves, const real* emissions, Py_ssize_t length, const Trellis* trellis,
    Py_ssize_t* spent,
) except -1 nogil:
    cdef Py_ssize_t n_tags = moves.n_tags, width = moves.width
    cdef real* arrival = trellis.arrival
    cdef real* delta = trellis.delta
    cdef Py_ssize_t t, j, n
    cdef real top = 0
    cdef vec scores, tops
    for j from 0 <= j < width by LANES:
        v_store(arrival + j, v_load(moves.out_of + n_tags * width + j))
    for t in range(length):
        if t and n_tags <= FEW_TAGS:
            step(MAX_PLUS, delta - width, moves.out_of, n_tags, arrival)
        elif t:
            n = find_contenders(moves, delta - width, top, trellis)
            product(
                MAX_PLUS, Operands(trellis.contender_scores, 1, trellis.contenders, n, NULL, 0),
                width, arrival,
            )
            spend(spent, n * width)
        tops = v_splat(-INFINITY)
        for j from 0 <= j < width by LANES:
            scores = v_add(
                v_sub(v_load(arrival + j), v_splat(top)), load_scores(emissions, j, n_tags)
            )
            v_store(delta + j, scores)
            tops = v_max(tops, scores)
        top = finite_or_zero(v_largest(tops))
        arrival += width
        delta += width
        emissions += n_tags
    return spend(spent, length * width * min(n_tags, FEW_TAGS))


# y_(t-1) = argmax_i delta[t-1, i] + transitions[i, y_t]
#
# That maximum is arrival[t, y_t], so the way back only looks for the first tag to reach it.
cdef inline void trace_back(
    const Moves* moves, const Trellis* trellis, Py_ssize_t last, int64_t* tags
) noexcept nogil:
    cdef Py_ssize_t width = moves.width, tag = tags[last], t
    for t in range(last, 0, -1):
        tag = first_reaching(
            trellis.delta + (t - 1) * width, moves.into + tag * width,
            trellis.arrival[t * width + tag], width,
        )
        tags[t - 1] = tag = min(tag, moves.n_tags - 1)


cdef int best_path(
    const Moves* moves, const real* emissions, Py_ssize_t length, const Trellis* trellis,
    int64_t* tags, Py_ssize_t* spent,
) except -1 nogil:
    cdef Py_ssize_t width = moves.width
    cdef real* ending = trellis.contender_scores
    if length == 0:
        return 0
    fill_trellis(moves, emissions, length, trellis, spent)
    add(trellis.delta + (length - 1) * width, moves.into + moves.n_tags * width, width, ending)
    tags[length - 1] = min(
        first_reaching(ending, NULL, largest(ending, width), width), moves.n_tags - 1
    )
    trace_back(moves, trellis, length - 1, tags)
    return 0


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
    const Moves* moves, const real* emissions, Py_ssize_t length, const Trellis* trellis,
    Py_ssize_t n, Py_ssize_t* spent,
):
    cdef cnp.npy_intp size = length
    cdef cnp.ndarray path = cnp.PyArray_EMPTY(1, &size, cnp.NPY_INT64, 0)
    cdef int64_t* tags = <int64_t*>cnp.PyArray_DATA(path)
    cdef Py_ssize_t before = length, place, parent
    cdef list found = [], origins = [], queue = [], to_extend = []
    with nogil:
        best_path(moves, emissions, length, trellis, tags, spent)
    path_loss = 0.0
    while True:
        found.append((path, score_path(moves, emissions, length, tags)))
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
        spend(spent, 32 * length * moves.n_tags + 10_000)
        path_loss, parent, loss, place = heapq.heappop(queue)
        to_extend = [(parent, loss, place)]
        path = cnp.PyArray_Copy(found[parent][0])
        tags = <int64_t*>cnp.PyArray_DATA(path)
        before = place // moves.n_tags
        tags[before] = place % moves.n_tags
        trace_back(moves, trellis, before, tags)
