"""Which builds of the kernels this processor can run."""

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GNUC__)
    #include <cpuid.h>
    static void read_cpuid(int leaf, unsigned *r) {
        __cpuid_count(leaf, 0, r[0], r[1], r[2], r[3]);
    }
    static unsigned read_xcr0(void) {
        unsigned low, high;
        __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
        return low;
    }
    #elif defined(_M_X64)
    #include <intrin.h>
    static void read_cpuid(int leaf, unsigned *r) { __cpuidex((int *)r, leaf, 0); }
    static unsigned read_xcr0(void) { return (unsigned)_xgetbv(0); }
    #else
    static void read_cpuid(int leaf, unsigned *r) { r[0] = r[1] = r[2] = r[3] = 0; }
    static unsigned read_xcr0(void) { return 0; }
    #endif
    """
    void read_cpuid(int leaf, unsigned* registers)
    unsigned read_xcr0()


cdef bint has_bits(unsigned register, tuple positions):
    return all([register >> position & 1 for position in positions])


def supported_builds():
    """The builds that this processor and its operating system can run, slowest first."""
    cdef unsigned[4] highest, basic, extended
    builds = ["baseline"]
    read_cpuid(0, highest)
    if highest[0] < 7:
        return builds
    read_cpuid(1, basic)
    read_cpuid(7, extended)
    # FMA, XSAVE, AVX; AVX2, BMI1, BMI2; the system saves the 256-bit registers
    if has_bits(basic[2], (12, 27, 28)) and has_bits(extended[1], (5, 3, 8)):
        if has_bits(read_xcr0(), (1, 2)):
            builds.append("avx2")
            # AVX-512 F, DQ, CD, BW, VL; the system saves the 512-bit registers
            if has_bits(extended[1], (16, 17, 28, 30, 31)) and has_bits(read_xcr0(), (5, 6, 7)):
                builds.append("avx512")
                builds += ["vnni"] * has_bits(extended[2], (11,))  # its dot products of bytes
    return builds
