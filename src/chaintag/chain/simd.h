/* Vector primitives for the chain kernels.
 *
 * `vec` holds LANES values of `real`, which is double under CHAINTAG_FLOAT64 and float otherwise.
 * The compiler's target picks the instructions; CHAINTAG_PLAIN_C forces the portable form.
 */
#ifndef CHAINTAG_SIMD_H
#define CHAINTAG_SIMD_H

#include <float.h>
#include <stdint.h>
#include <string.h>

#ifdef CHAINTAG_FLOAT64
typedef double real;
#define BY_WIDTH(f32, f64) f64
#else
typedef float real;
#define BY_WIDTH(f32, f64) f32
#endif

#define PASTE_(a, b, c) a##b##c
#define PASTE(a, b, c) PASTE_(a, b, c)
#define MANTISSA_BITS BY_WIDTH(23, 52)

#if defined(CHAINTAG_PLAIN_C)
#define VECTOR_BITS 128
#elif defined(__AVX512F__)
#define VECTOR_BITS 512
#define X86 _mm512_
#elif defined(__AVX2__)
#define VECTOR_BITS 256
#define X86 _mm256_
#elif defined(__SSE2__) || defined(_M_X64)
#define VECTOR_BITS 128
#define X86 _mm_
#elif defined(__aarch64__)
#define VECTOR_BITS 128
#define NEON
#else
#define VECTOR_BITS 128
#endif
#define LANES (VECTOR_BITS / BY_WIDTH(32, 64))

/* ---- Lane by lane. v_shift_to_exponent moves each lane's low bits into its exponent field. */

#if defined(X86)
#include <immintrin.h>
#define OP(name) PASTE(X86, name, BY_WIDTH(_ps, _pd))
#define AS_INTEGERS PASTE(X86, BY_WIDTH(castps_si, castpd_si), VECTOR_BITS)
#define AS_REALS PASTE(PASTE(X86, castsi, VECTOR_BITS), BY_WIDTH(_ps, _pd), )
typedef PASTE(__m, VECTOR_BITS, BY_WIDTH(, d)) vec;
#define v_load OP(loadu)
#define v_store OP(storeu)
#define v_splat OP(set1)
#define v_add OP(add)
#define v_sub OP(sub)
#define v_mul OP(mul)
#define v_div OP(div)
#define v_max OP(max)
#if VECTOR_BITS > 128
#define v_mul_add OP(fmadd)
#endif
#define v_shift_to_exponent(a) \
    AS_REALS(PASTE(X86, slli_epi, BY_WIDTH(32, 64))(AS_INTEGERS(a), MANTISSA_BITS))

#elif defined(NEON)
#include <arm_neon.h>
#define OP(name) PASTE(name, _, BY_WIDTH(f32, f64))
typedef BY_WIDTH(float32x4_t, float64x2_t) vec;
#define v_load OP(vld1q)
#define v_store OP(vst1q)
#define v_splat OP(vdupq_n)
#define v_add OP(vaddq)
#define v_sub OP(vsubq)
#define v_mul OP(vmulq)
#define v_div OP(vdivq)
#define v_max OP(vmaxq)
#define v_mul_add(a, b, c) OP(vfmaq)(c, a, b)
#define v_shift_to_exponent(a) BY_WIDTH( \
    vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(a), 23)), \
    vreinterpretq_f64_u64(vshlq_n_u64(vreinterpretq_u64_f64(a), 52)))

#else
typedef struct { real lane[LANES]; } vec;
#define LANEWISE(name, expression) \
    static inline vec name(vec a, vec b) { \
        for (int i = 0; i < LANES; i++) { \
            real x = a.lane[i], y = b.lane[i]; \
            a.lane[i] = (expression); \
        } \
        return a; \
    }
LANEWISE(v_add, x + y)
LANEWISE(v_sub, x - y)
LANEWISE(v_mul, x * y)
LANEWISE(v_div, x / y)
LANEWISE(v_max, x > y ? x : y)
static inline vec v_load(const real *from) { vec a; memcpy(&a, from, sizeof a); return a; }
static inline void v_store(real *to, vec a) { memcpy(to, &a, sizeof a); }
static inline vec v_splat(real x) {
    vec a;
    for (int i = 0; i < LANES; i++) a.lane[i] = x;
    return a;
}
static inline vec v_shift_to_exponent(vec a) {
    BY_WIDTH(uint32_t, uint64_t) bits[LANES];
    memcpy(bits, &a, sizeof a);
    for (int i = 0; i < LANES; i++) bits[i] <<= MANTISSA_BITS;
    memcpy(&a, bits, sizeof a);
    return a;
}
#endif

#ifndef v_mul_add
#define v_mul_add(a, b, c) v_add(v_mul(a, b), c)
#endif

/* ---- Across lanes.
 * v_at_least     bit i is set where a[i] >= b[i]; never for NaN
 * v_load_first   the first n lanes from memory, `fill` in the others; 0 < n <= LANES
 * v_running_sum  lane i becomes a[0] + ... + a[i]
 * v_total        adds the upper half of the lanes to the lower, until one is left
 * v_where        a[i] where x[i] >= y[i], and b[i] elsewhere
 * v_zip          a[0], b[0], a[1], b[1] and so on, over two vectors
 */

#if VECTOR_BITS == 512
#define FIRST_LANES(n) ((1u << (n)) - 1)
#define MOVE_UP(a, n) AS_REALS(PASTE(X86, alignr_epi, BY_WIDTH(32, 64))( \
    AS_INTEGERS(a), _mm512_setzero_si512(), LANES - (n)))
#define v_at_least(a, b) ((unsigned)PASTE(OP(cmp), _mask, )(a, b, _CMP_GE_OQ))
#define v_load_first(from, n, fill) OP(mask_loadu)(fill, FIRST_LANES(n), from)
#define v_store_first(to, n, a) OP(mask_storeu)(to, FIRST_LANES(n), a)
#define v_largest OP(reduce_max)
#define v_where(x, y, a, b) OP(mask_blend)(v_at_least(x, y), b, a)
static inline real v_total(vec a) {
    a = v_add(a, BY_WIDTH(_mm512_shuffle_f32x4, _mm512_shuffle_f64x2)(a, a, 0x4E));
    a = v_add(a, BY_WIDTH(_mm512_shuffle_f32x4, _mm512_shuffle_f64x2)(a, a, 0xB1));
    a = v_add(a, OP(permute)(a, BY_WIDTH(0x4E, 0x55)));
    a = BY_WIDTH(v_add(a, OP(permute)(a, 0xB1)), a);
    return BY_WIDTH(_mm512_cvtss_f32, _mm512_cvtsd_f64)(a);
}
static inline void v_zip(vec a, vec b, vec *out) {
    const __m512i low = BY_WIDTH(
        _mm512_set_epi32(23, 7, 22, 6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0),
        _mm512_set_epi64(11, 3, 10, 2, 9, 1, 8, 0));
    const __m512i half = BY_WIDTH(_mm512_set1_epi32, _mm512_set1_epi64)(LANES / 2);
    out[0] = OP(permutex2var)(a, low, b);
    out[1] = OP(permutex2var)(a, _mm512_or_si512(low, half), b);
}
static inline vec v_running_sum(vec a) {
    a = v_add(a, MOVE_UP(a, 1));
    a = v_add(a, MOVE_UP(a, 2));
    a = v_add(a, MOVE_UP(a, 4));
    return BY_WIDTH(v_add(a, MOVE_UP(a, 8)), a);
}

#elif VECTOR_BITS == 256
#define FIRST_LANES(n) _mm256_cmpgt_epi32( \
    _mm256_set1_epi32((int)(n) * BY_WIDTH(1, 2)), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))
#define v_at_least(a, b) ((unsigned)OP(movemask)(OP(cmp)(a, b, _CMP_GE_OQ)))
#define v_load_first(from, n, fill) \
    OP(blendv)(fill, OP(maskload)(from, FIRST_LANES(n)), AS_REALS(FIRST_LANES(n)))
#define v_store_first(to, n, a) OP(maskstore)(to, FIRST_LANES(n), a)
#define FOLD(name, combine) \
    static inline real name(vec a) { \
        a = combine(a, OP(permute2f128)(a, a, 1)); \
        a = combine(a, OP(permute)(a, BY_WIDTH(0x4E, 5))); \
        a = BY_WIDTH(combine(a, OP(permute)(a, 0xB1)), a); \
        return BY_WIDTH(_mm256_cvtss_f32, _mm256_cvtsd_f64)(a); \
    }
FOLD(v_largest, v_max)
FOLD(v_total, v_add)
#define v_where(x, y, a, b) OP(blendv)(b, a, OP(cmp)(x, y, _CMP_GE_OQ))
static inline void v_zip(vec a, vec b, vec *out) {
    vec low = OP(unpacklo)(a, b), high = OP(unpackhi)(a, b);
    out[0] = OP(permute2f128)(low, high, 0x20);
    out[1] = OP(permute2f128)(low, high, 0x31);
}
static inline vec v_running_sum(vec a) {
    a = BY_WIDTH(v_add(a, AS_REALS(_mm256_slli_si256(AS_INTEGERS(a), 4))), a);
    a = v_add(a, AS_REALS(_mm256_slli_si256(AS_INTEGERS(a), 8)));
    vec last_of_half = OP(permute)(a, BY_WIDTH(0xFF, 15));
    return v_add(a, OP(permute2f128)(last_of_half, last_of_half, 8));
}

#else
#define SPILL(name, a) real name[LANES]; v_store(name, a)
#if defined(X86)
#define v_at_least(a, b) ((unsigned)OP(movemask)(OP(cmpge)(a, b)))
static inline vec v_where(vec x, vec y, vec a, vec b) {
    vec chosen = OP(cmpge)(x, y);
    return BY_WIDTH(_mm_or_ps, _mm_or_pd)(
        BY_WIDTH(_mm_and_ps, _mm_and_pd)(chosen, a), OP(andnot)(chosen, b));
}
static inline void v_zip(vec a, vec b, vec *out) {
    out[0] = OP(unpacklo)(a, b);
    out[1] = OP(unpackhi)(a, b);
}
#else
static inline vec v_where(vec x, vec y, vec a, vec b) {
    SPILL(left, x); SPILL(right, y); SPILL(chosen, a); SPILL(other, b);
    for (int i = 0; i < LANES; i++) chosen[i] = left[i] >= right[i] ? chosen[i] : other[i];
    return v_load(chosen);
}
static inline void v_zip(vec a, vec b, vec *out) {
    SPILL(x, a); SPILL(y, b);
    real both[2 * LANES];
    for (int i = 0; i < LANES; i++) both[2 * i] = x[i], both[2 * i + 1] = y[i];
    out[0] = v_load(both);
    out[1] = v_load(both + LANES);
}
static inline unsigned v_at_least(vec a, vec b) {
    SPILL(x, a); SPILL(y, b);
    unsigned bits = 0;
    for (int i = 0; i < LANES; i++) bits |= (unsigned)(x[i] >= y[i]) << i;
    return bits;
}
#endif
static inline vec v_load_first(const real *from, int n, vec fill) {
    SPILL(x, fill);
    for (int i = 0; i < LANES; i++) x[i] = i < n ? from[i] : x[i];
    return v_load(x);
}
static inline void v_store_first(real *to, int n, vec a) {
    SPILL(x, a);
    for (int i = 0; i < LANES; i++) if (i < n) to[i] = x[i];
}
static inline real v_largest(vec a) {
    SPILL(x, a);
    for (int i = 1; i < LANES; i++) x[0] = x[i] > x[0] ? x[i] : x[0];
    return x[0];
}
static inline real v_total(vec a) {
    SPILL(x, a);
    for (int half = LANES / 2; half; half /= 2)
        for (int i = 0; i < half; i++) x[i] += x[i + half];
    return x[0];
}
static inline vec v_running_sum(vec a) {
    SPILL(x, a);
    for (int i = 1; i < LANES; i++) x[i] += x[i - 1];
    return v_load(x);
}
#endif

static inline real v_first(vec a) { real x[LANES]; v_store(x, a); return x[0]; }
static inline real v_last(vec a) { real x[LANES]; v_store(x, a); return x[LANES - 1]; }

static inline void zip_halves(vec *square) {
    vec zipped[LANES];
    for (int i = 0; i < LANES / 2; i++) v_zip(square[i], square[i + LANES / 2], zipped + 2 * i);
    for (int i = 0; i < LANES; i++) square[i] = zipped[i];
}

/* Lane j of square[i] changes places with lane i of square[j]. */
#define v_transpose(square) do { \
    zip_halves(square); \
    if (LANES > 2) zip_halves(square); \
    if (LANES > 4) zip_halves(square); \
    if (LANES > 8) zip_halves(square); \
} while (0)

/* The position of the lowest set bit; `bits` is not 0. */
static inline int lowest_bit(uint64_t bits) {
#if defined(__GNUC__)
    return __builtin_ctzll(bits);
#else
    int position = 0;
    while (!(bits >> position & 1)) position++;
    return position;
#endif
}

/* exp(x) for x <= 0, within 2e-7 or 1e-14 of its value: x = n ln 2 + r, exp(x) = 2^n exp(r).
 * Clamping x makes the exponent field of 2^n zero, so -inf and all that underflows give exactly 0.
 */
static inline vec v_exp(vec x) {
    static const real taylor[] = {
        1.0, 1.0, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320,
        1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800};
    const int degree = BY_WIDTH(7, 11);
    const vec rounder = v_splat(BY_WIDTH(0x1.8p23f + 127, 0x1.8p52 + 1023));
    x = v_max(x, v_splat(BY_WIDTH(-88.03f, -709.09)));
    vec biased = v_mul_add(x, v_splat((real)1.4426950408889634), rounder);
    vec n = v_sub(biased, rounder);
    vec r = v_mul_add(n, v_splat(BY_WIDTH(-0.693359375f, -0.6931471803691238)), x);
    r = v_mul_add(n, v_splat(BY_WIDTH(2.12194440e-4f, -1.9082149292705877e-10)), r);
    /* Even and odd terms are summed apart, which halves the chain of dependent instructions. */
    vec square = v_mul(r, r), even = v_splat(taylor[degree - 1]), odd = v_splat(taylor[degree]);
    for (int i = degree - 2; i > 0; i -= 2) {
        even = v_mul_add(even, square, v_splat(taylor[i - 1]));
        odd = v_mul_add(odd, square, v_splat(taylor[i]));
    }
    return v_mul(v_mul_add(odd, r, even), v_shift_to_exponent(biased));
}

/* A sum of probabilities this large is untouched by terms that underflowed. */
#define TRUSTED BY_WIDTH(1e-28f, 1e-280)
#define LOWEST BY_WIDTH(-FLT_MAX, -DBL_MAX)

#endif
