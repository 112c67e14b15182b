# Gibbs sampling, one word at a time.

cdef struct Sampler:
    const real* emissions
    Py_ssize_t length
    int64_t* tags  # tags[-1] and tags[length] hold n_tags, the edge of the sentence
    real* odds     # [t, k] = exp(emissions[t, k]), shifted
    real* row
    uint64_t random


cdef inline uint64_t stream(uint64_t seed, uint64_t sentence) noexcept nogil:
    """Each sentence has random numbers of its own, so threads and batches cannot change them."""
    return scramble(scramble(seed) + sentence)


cdef void conditional_from_logs(
    const Moves* moves, const Sampler* sampler, Py_ssize_t t
) noexcept nogil:
    """The same odds as in `sweep_words`, for when their product underflows."""
    cdef const real* out_of = moves.out_of + sampler.tags[t - 1] * moves.width
    cdef const real* into = moves.into + sampler.tags[t + 1] * moves.width
    cdef const real* emissions = sampler.emissions + t * moves.n_tags
    cdef double top = -INFINITY
    cdef Py_ssize_t k
    for k in range(moves.n_tags):
        top = max(top, <double>out_of[k] + emissions[k] + into[k])
    for k in range(moves.n_tags):
        sampler.row[k] = <double>out_of[k] + emissions[k] + into[k] - top
    exponentiate(sampler.row, moves.n_tags, sampler.row)


# p(y_t = k | the rest) ~ exp(transitions[y_(t-1), k] + emissions[t, k] + transitions[k, y_(t+1)])
#
# Even words go first, then odd ones. Draws in the same half do not depend on each other,
# so the processor overlaps them.
cdef int sweep_words(const Moves* moves, Sampler* sampler, real* conditional_sums) noexcept nogil:
    """Returns False if some word has no possible tag."""
    cdef Py_ssize_t width = moves.width, length = sampler.length, half, t, j, k
    cdef int64_t* tags = sampler.tags
    cdef real* row = sampler.row
    cdef uint64_t random = sampler.random
    cdef const real* out_of
    cdef const real* into
    cdef const real* odds
    cdef real odds_sum
    for half in range(2):
        for t in range(half, length, 2):
            out_of = moves.odds_out_of + tags[t - 1] * width
            into = moves.odds_into + tags[t + 1] * width
            odds = sampler.odds + t * width
            for j from 0 <= j < width by LANES:
                v_store(
                    row + j, v_mul(v_mul(v_load(out_of + j), v_load(odds + j)), v_load(into + j))
                )
            k = draw(row, width, &random, &odds_sum)
            if k < 0:
                conditional_from_logs(moves, sampler, t)
                k = draw(row, width, &random, &odds_sum)
                if k < 0:
                    return False
            tags[t] = k
            if conditional_sums:
                add_scaled(row, 1 / odds_sum, width, conditional_sums + t * width)
    sampler.random = random
    return True
