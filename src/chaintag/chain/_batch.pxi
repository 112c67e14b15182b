# Sentences laid end to end, and the small groups of them that the recurrences take together.
#
# Each step of a recurrence waits for the step before it. So a kernel takes one step in each
# sentence of a group in turn, and the processor overlaps them.

cdef enum:
    GROUP = 4
    GROUP_SCORES = 4096  # a group's rows should stay in the fastest cache

cdef struct Batch:
    const real* emissions
    const int64_t* offsets
    Py_ssize_t n_sentences
    Py_ssize_t n_words  # up to the end of the last sentence
    Py_ssize_t longest
    Py_ssize_t group_words  # no group has more
    const char* is_done     # [b]: a bundle took it. NULL if none did

cdef struct Group:
    Py_ssize_t size
    Py_ssize_t longest
    Py_ssize_t[GROUP + 1] offsets  # counted from the group's first word


cdef Batch batch_of(const int64_t* offsets, Py_ssize_t n_sentences, Py_ssize_t n_tags) except *:
    """All but its emissions."""
    cdef Batch batch = Batch(NULL, offsets, n_sentences, offsets[n_sentences], 0, 0, NULL)
    cdef Py_ssize_t b
    for b in range(n_sentences):
        if not 0 <= offsets[b] <= offsets[b + 1]:
            raise ValueError("sentence offsets must not decrease")
        batch.longest = max(batch.longest, offsets[b + 1] - offsets[b])
    batch.group_words = max(batch.longest, min(batch.n_words, GROUP_SCORES // padded(n_tags)))
    return batch


cdef Batch open_batch(cnp.ndarray emissions, cnp.ndarray offsets, Py_ssize_t n_tags) except *:
    cdef const int64_t* bounds = <const int64_t*>memory_of(offsets, cnp.NPY_INT64, 1)
    cdef Batch batch = batch_of(bounds, cnp.PyArray_SIZE(offsets) - 1, n_tags)
    batch.emissions = <const real*>memory_of(emissions, REAL, batch.n_words * n_tags)
    return batch


cdef const int64_t* open_tags(cnp.ndarray tags, const Batch* batch, Py_ssize_t n_tags) except NULL:
    cdef const int64_t* values = <const int64_t*>memory_of(tags, cnp.NPY_INT64, batch.n_words)
    cdef Py_ssize_t t
    for t in range(batch.offsets[0], batch.n_words):
        if not 0 <= values[t] < n_tags:
            raise ValueError(f"tags run from 0 to {n_tags - 1}, but word {t} has {values[t]}")
    return values


cdef inline bint is_done(const Batch* batch, Py_ssize_t b) noexcept nogil:
    return batch.is_done and batch.is_done[b]


cdef inline Group group_at(const Batch* batch, Py_ssize_t first) noexcept nogil:
    cdef const int64_t* offsets = batch.offsets + first
    cdef Group group
    cdef Py_ssize_t s
    memset(&group, 0, sizeof(group))
    for s in range(min(GROUP, batch.n_sentences - first)):
        if offsets[s + 1] - offsets[0] > batch.group_words or is_done(batch, first + s):
            break
        group.size, group.offsets[s + 1] = s + 1, offsets[s + 1] - offsets[0]
        group.longest = max(group.longest, offsets[s + 1] - offsets[s])
    return group


cdef inline void prefetch_later_group(const real* emissions, Py_ssize_t width) noexcept nogil:
    """Asks for the row a group's worth further on, so that it arrives in time."""
    cdef Py_ssize_t j
    for j from 0 <= j < width by 64 // sizeof(real):
        prefetch(<const char*>(emissions + j) + GROUP_SCORES * sizeof(real))


cdef inline Group alone(Py_ssize_t length) noexcept nogil:
    cdef Group group
    memset(&group, 0, sizeof(group))
    group.size, group.longest, group.offsets[1] = 1, length, length
    return group
