from libc.stdint cimport uint64_t

cdef void* data(object array, int type_number, Py_ssize_t least_size) except? NULL
cdef object scratch(Py_ssize_t n_bytes)
cdef void* aligned(object memory) noexcept
cdef int poll() except -1 nogil


cdef inline int spend(Py_ssize_t* spent, Py_ssize_t operations) except -1 nogil:
    """Count work, and look for Ctrl-C every few hundredths of a second."""
    spent[0] += operations + 64
    if spent[0] > 200_000_000:
        spent[0] = 0
        poll()
    return 0


cdef inline uint64_t scramble(uint64_t bits) noexcept nogil:
    """SplitMix64's bijection. Model files hold its outputs, so it must never change."""
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline uint64_t random_bits(uint64_t* state) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    return scramble(state[0])


cdef extern from *:
    """
    #if defined(__GNUC__)
    #define chaintag_prefetch(address) __builtin_prefetch(address)
    #else
    #define chaintag_prefetch(address) ((void)0)
    #endif
    """
    void prefetch "chaintag_prefetch"(const void* address) noexcept nogil
