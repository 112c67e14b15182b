# A padded batch's log-likelihood and its gradient, in one call. Between the other steps of
# training a network, the caches are cold and each call into NumPy costs as much as many sentences.

cdef enum:
    IGNORED = -100  # a tag that masks its position

cdef struct Packing:  # of the kept positions, end to end
    int64_t* offsets
    int64_t* places  # each word's, among all the positions as they lie in memory
    int64_t* tags


cdef inline cnp.ndarray in_c_order(array, int type_number):
    cdef int flags = cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_FORCECAST
    return cnp.PyArray_FROM_OTF(array, type_number, flags)


cdef inline real* reals(cnp.ndarray array) noexcept:
    return <real*>cnp.PyArray_DATA(array)


cdef inline cnp.ndarray new_like(cnp.ndarray array):
    return cnp.PyArray_EMPTY(array.ndim, array.shape, REAL, 0)


cdef bint pack(
    const Packing* packing, cnp.ndarray tags, cnp.ndarray mask, bint batch_first, Py_ssize_t n_tags
) except -1:
    """Returns False if a tag is out of range."""
    cdef Py_ssize_t n_rows = tags.shape[not batch_first], length = tags.shape[batch_first]
    cdef const int64_t* given = <int64_t*>cnp.PyArray_DATA(tags)
    cdef const char* kept = <char*>memory_of(mask, cnp.NPY_BOOL, n_rows * length)
    cdef Py_ssize_t n = 0, b, t, place
    packing.offsets[0] = 0
    for b in range(n_rows):
        for t in range(length):
            place = b * length + t if batch_first else t * n_rows + b
            if given[place] != IGNORED and (not kept or kept[place]):
                packing.places[n], packing.tags[n] = place, given[place]
                if not 0 <= packing.tags[n] < n_tags:
                    return False
                n += 1
        packing.offsets[b + 1] = n
    return True


cdef void sum_edges(
    const Batch* batch, Py_ssize_t n_tags, const real* marginals, double* start, double* stop
) noexcept nogil:
    cdef Py_ssize_t b, k
    for b in range(batch.n_sentences):
        for k in range(n_tags if length_of(batch, b) else 0):
            start[k] += marginals[batch.offsets[b] * n_tags + k]
            stop[k] += marginals[(batch.offsets[b + 1] - 1) * n_tags + k]


def padded_likelihood(
    list scores, cnp.ndarray tags not None, mask, bint batch_first, double factor
):
    """`factor` times the rows' total log-likelihood, and its gradient for each of the `scores`.

    Those are emissions [B, T, K] or [T, B, K], transitions, start and stop. None stands for
    whatever needs a closer look: bad input, underflow, or totals that are far from 0.
    """
    if not cnp.PyArray_CanCastSafely(cnp.PyArray_TYPE(tags), cnp.NPY_INT64):
        return None
    for x in scores:
        if not cnp.PyArray_CanCastSafely(cnp.PyArray_TYPE(<cnp.ndarray?>x), REAL):
            return None
    cdef list arrays = [in_c_order(x, REAL) for x in scores]
    cdef cnp.ndarray emissions, transitions, start, stop, array
    cdef cnp.ndarray labels = in_c_order(tags, cnp.NPY_INT64)
    emissions, transitions, start, stop = arrays
    if not (emissions.ndim == 3 and transitions.ndim == labels.ndim == 2 and start.ndim == 1):
        return None
    cdef Py_ssize_t n_tags = emissions.shape[2], n_rows = emissions.shape[not batch_first]
    cdef Py_ssize_t n_places = emissions.shape[0] * emissions.shape[1], b, n, k
    if not (
        0 < n_tags == transitions.shape[0] == transitions.shape[1] == start.shape[0]
        and cnp.PyArray_SAMESHAPE(start, stop)
        and labels.shape[0] == emissions.shape[0] and labels.shape[1] == emissions.shape[1]
    ):
        return None

    cdef Py_ssize_t n_counts = (n_tags + 2) * n_tags
    numbers = scratch(8 * (3 * n_rows + 1 + 2 * n_places + n_counts))
    cdef int64_t* offsets = <int64_t*>aligned(numbers)
    cdef Packing packing = Packing(offsets, offsets + n_rows + 1, offsets + n_rows + 1 + n_places)
    cdef double* log_z = <double*>(packing.tags + n_places)
    cdef double* weights = log_z + n_rows
    cdef double* counts = weights + n_rows  # of the transitions, then of start and stop
    mask = None if mask is None else in_c_order(mask, cnp.NPY_BOOL)
    if not pack(&packing, labels, mask, batch_first, n_tags):
        return None
    cdef Batch batch = batch_of(offsets, n_rows, n_tags)
    cdef Py_ssize_t size = batch.n_words * n_tags, row_bytes = n_tags * sizeof(real)
    cdef bint is_packed = batch_first and batch.n_words == n_places
    memory = scratch((moves_size(n_tags) + (0 if is_packed else 2 * size)) * sizeof(real))
    cdef list gradients = [new_like(array) for array in arrays]
    cdef real* packed = reals(emissions)
    cdef real* of_packed = reals(gradients[0])
    if not is_packed:
        packed = <real*>aligned(memory) + moves_size(n_tags)
        of_packed = packed + size
        for n in range(batch.n_words):
            memcpy(packed + n * n_tags, reals(emissions) + packing.places[n] * n_tags, row_bytes)
    batch.emissions = packed
    if not (
        none_above(packed, size, largest_score)
        and are_scores(transitions) and are_scores(start) and are_scores(stop)
    ):
        return None

    cdef Moves moves
    cdef double value = 0
    lay_out(&moves, <real*>aligned(memory), n_tags, reals(transitions), reals(start), reals(stop))
    memset(counts, 0, n_counts * sizeof(double))
    for b in range(n_rows):
        weights[b] = -factor
    forward_backward(&moves, batch, weights, log_z, of_packed, counts)
    for b in range(n_rows):
        if not -FAR_FROM_ZERO < log_z[b] < FAR_FROM_ZERO:
            return None
        value += min(score_path(&moves, &batch, b, packing.tags + offsets[b]) - log_z[b], 0)
        weights[b] = factor

    sum_edges(&batch, n_tags, of_packed, counts + n_tags * n_tags, counts + n_counts - n_tags)
    for array in gradients[1:]:
        n = cnp.PyArray_SIZE(array)
        for k in range(n):
            reals(array)[k] = counts[k]
        counts += n
    add_path_counts(
        &batch, n_tags, packing.tags, weights, of_packed,
        reals(gradients[1]), reals(gradients[2]), reals(gradients[3]),
    )
    if not is_packed:
        array = gradients[0]
        memset(reals(array), 0, n_places * row_bytes)
        for n in range(batch.n_words):
            memcpy(reals(array) + packing.places[n] * n_tags, of_packed + n * n_tags, row_bytes)
    array = cnp.PyArray_EMPTY(0, NULL, REAL, 0)
    reals(array)[0] = value * factor
    return array, gradients


def times(cnp.ndarray array not None, real factor):
    """`array * factor`, sooner, and with no warning of an overflow."""
    cdef const real* values = <real*>memory_of(array, REAL, 0)
    cdef cnp.ndarray result = new_like(array)
    cdef real* out = reals(result)
    cdef Py_ssize_t n
    for n in range(cnp.PyArray_SIZE(array)):
        out[n] = values[n] * factor
    return result
