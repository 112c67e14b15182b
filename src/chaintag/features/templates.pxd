from libc.stdint cimport int32_t, int64_t, uint64_t

from chaintag.chain.vectors cimport Vectors

cdef enum:
    RUN = 64  # words whose keys are made, and whose memory is asked for, together
    EDGE = 0x7FFFFFFF  # every attribute of the words beyond a sentence's ends

cdef struct Run:
    Py_ssize_t n_words    # of the whole batch
    Py_ssize_t first
    Py_ssize_t size
    Py_ssize_t sentence   # of its last word
    int32_t[RUN] before   # how many words its sentence has on either side of each word
    int32_t[RUN] after


cdef class Templates:
    cdef readonly Py_ssize_t size
    cdef readonly tuple attributes
    cdef Py_ssize_t work_size
    cdef Vectors vectors
    cdef const uint64_t[::1] seeds
    cdef const int32_t[::1] first_use, uses  # template n uses terms uses[first_use[n]:...[n + 1]]
    cdef const int32_t[:, ::1] terms         # the distinct (attribute, offset)

    cdef void fill_keys(
        self, const uint64_t** columns, const Run* run, uint64_t* work, uint64_t* keys
    ) noexcept nogil


cdef inline bint advance(Run* run, const int64_t* offsets, Py_ssize_t n_words) noexcept nogil:
    """Moves on to the next words, across the ends of sentences. Start from a Run of zeros."""
    cdef Py_ssize_t t, b = run.sentence
    run.first, run.n_words = run.first + run.size, n_words
    run.size = min(n_words - run.first, RUN)
    for t in range(run.size):
        while run.first + t >= offsets[b + 1]:
            b += 1
        run.before[t], run.after[t] = run.first + t - offsets[b], offsets[b + 1] - run.first - t - 1
    run.sentence = b
    return run.size > 0


cdef inline bint in_sentence(const Run* run, Py_ssize_t t, int32_t offset) noexcept nogil:
    return (-offset <= run.before[t]) & (offset <= run.after[t])
