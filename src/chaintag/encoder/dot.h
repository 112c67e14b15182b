/* Dot products of bytes, four to each 32-bit lane.
 *
 *   i_dot4(sums, a, b)   sums[i] + a[4i] b[4i] + ... + a[4i + 3] b[4i + 3]
 *
 * The bytes of `a` run from 0 to 127, and those of `b` from -127 to 127. Then no pair of products
 * overflows 16 bits, so every form below is exact, and they all agree.
 */
#ifndef CHAINTAG_DOT_H
#define CHAINTAG_DOT_H

#include <stdint.h>
#include <string.h>

static inline int32_t four_bytes(const void *from) {
    int32_t bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

#if !defined(CHAINTAG_PLAIN_C) && defined(__AVX512BW__)
#include <immintrin.h>
#define INT_LANES 16
typedef __m512i ivec;
#define i_load(from) _mm512_loadu_si512(from)
#define i_store(to, a) _mm512_storeu_si512(to, a)
#define i_splat _mm512_set1_epi32
#define i_dot4 _mm512_dpbusd_epi32

#elif !defined(CHAINTAG_PLAIN_C) && defined(__AVX2__)
#include <immintrin.h>
#define INT_LANES 8
typedef __m256i ivec;
#define i_load(from) _mm256_loadu_si256((const ivec *)(from))
#define i_store(to, a) _mm256_storeu_si256((ivec *)(to), a)
#define i_splat _mm256_set1_epi32
static inline ivec i_dot4(ivec sums, ivec a, ivec b) {
    ivec pairs = _mm256_maddubs_epi16(a, b);
    return _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}

#elif !defined(CHAINTAG_PLAIN_C) && (defined(__SSE2__) || defined(_M_X64))
#include <emmintrin.h>
#define INT_LANES 4
typedef __m128i ivec;
#define i_load(from) _mm_loadu_si128((const ivec *)(from))
#define i_store(to, a) _mm_storeu_si128((ivec *)(to), a)
#define i_splat _mm_set1_epi32
static inline ivec i_dot4(ivec sums, ivec a, ivec b) {
    ivec low_a = _mm_and_si128(a, _mm_set1_epi16(0xFF));
    ivec even = _mm_madd_epi16(low_a, _mm_srai_epi16(_mm_slli_epi16(b, 8), 8));
    ivec odd = _mm_madd_epi16(_mm_srli_epi16(a, 8), _mm_srai_epi16(b, 8));
    return _mm_add_epi32(sums, _mm_add_epi32(even, odd));
}

#elif !defined(CHAINTAG_PLAIN_C) && defined(__aarch64__)
#include <arm_neon.h>
#define INT_LANES 4
typedef int32x4_t ivec;
#define i_load(from) vreinterpretq_s32_s8(vld1q_s8((const int8_t *)(from)))
#define i_store vst1q_s32
#define i_splat vdupq_n_s32
static inline ivec i_dot4(ivec sums, ivec a, ivec b) {
    int8x16_t x = vreinterpretq_s8_s32(a), y = vreinterpretq_s8_s32(b);
#ifdef __ARM_FEATURE_DOTPROD
    return vdotq_s32(sums, x, y);
#else
    int16x8_t low = vmull_s8(vget_low_s8(x), vget_low_s8(y));
    return vpadalq_s16(sums, vpaddq_s16(low, vmull_high_s8(x, y)));
#endif
}

#else
#define INT_LANES 4
typedef struct { int32_t lane[INT_LANES]; } ivec;
static inline ivec i_load(const void *from) { ivec a; memcpy(&a, from, sizeof a); return a; }
static inline void i_store(int32_t *to, ivec a) { memcpy(to, &a, sizeof a); }
static inline ivec i_splat(int32_t x) { ivec a = {{x, x, x, x}}; return a; }
static inline ivec i_dot4(ivec sums, ivec a, ivec b) {
    const int8_t *x = (const int8_t *)&a, *y = (const int8_t *)&b;
    for (int i = 0; i < 4 * INT_LANES; i++) sums.lane[i / 4] += x[i] * y[i];
    return sums;
}
#endif

#endif
