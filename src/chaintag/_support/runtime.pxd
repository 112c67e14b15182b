from libc.stdint cimport uint64_t

cdef enum:
    FEW = 256  # items, which take less time than letting go of the GIL and getting it back

cdef void* memory_of(object array, int type_number, Py_ssize_t least_size) except? NULL
cdef object scratch(Py_ssize_t n_bytes)
cdef void* aligned(object memory) noexcept
cdef int check_interrupt() except -1 nogil


cdef inline int count_work(Py_ssize_t* work_done, Py_ssize_t operations) except -1 nogil:
    """Looks for Ctrl-C every few hundredths of a second."""
    work_done[0] += operations + 64
    if work_done[0] > 200_000_000:
        work_done[0] = 0
        check_interrupt()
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
    /* Without the empty asm, GCC takes a function that only prefetches for pure, and drops it. */
    static inline void chaintag_prefetch(const void *address) {
        __builtin_prefetch(address);
        __asm__ volatile("");
    }
    #else
    #define chaintag_prefetch(address) ((void)0)
    #endif
    """
    void prefetch "chaintag_prefetch"(const void* address) noexcept nogil
