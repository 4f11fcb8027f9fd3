/* Runs of float16 and bfloat16 to and from float32, with the same bits as convert.h gives.
 *
 * Compilers don't find the float16 instructions on their own, so these name them, as builtins:
 * <immintrin.h> would double the build time. With a constant count the loops unroll, and a block
 * on the stack stays in registers. */
#ifndef OPSMITH_HALF_H
#define OPSMITH_HALF_H

#include "opsmith/convert.h"

/* Each target has a number of lanes and two conversions; 0 asks for rounding to nearest even. */
#if defined(__AVX512F__)
#define OPSMITH_HALF_LANES 16
#define OPSMITH_HALF_LANE short
#define OPSMITH_WIDEN_LANES(x) __builtin_ia32_vcvtph2ps512_mask(x, (opsmith_floats){0}, 0xffff, 4)
#define OPSMITH_NARROW_LANES(x) __builtin_ia32_vcvtps2ph512_mask(x, 0, (opsmith_halves){0}, 0xffff)
#elif defined(__F16C__)
#define OPSMITH_HALF_LANES 8
#define OPSMITH_HALF_LANE short
#define OPSMITH_WIDEN_LANES(x) __builtin_ia32_vcvtph2ps256(x)
#define OPSMITH_NARROW_LANES(x) __builtin_ia32_vcvtps2ph256(x, 0)
#elif defined(__aarch64__) && defined(__clang__)
#define OPSMITH_HALF_LANES 4
#define OPSMITH_HALF_LANE __fp16
#define OPSMITH_WIDEN_LANES(x) __builtin_convertvector(x, opsmith_floats)
#define OPSMITH_NARROW_LANES(x) __builtin_convertvector(x, opsmith_halves)
#elif defined(__aarch64__)
#define OPSMITH_HALF_LANES 4
#define OPSMITH_HALF_LANE __fp16
#define OPSMITH_WIDEN_LANES(x) __builtin_aarch64_float_extend_lo_v4sf(x)
#define OPSMITH_NARROW_LANES(x) __builtin_aarch64_float_truncate_lo_v4hf(x)
#endif

#ifdef OPSMITH_HALF_LANES
typedef OPSMITH_HALF_LANE opsmith_halves
    __attribute__((vector_size(2 * OPSMITH_HALF_LANES), aligned(2), may_alias));
typedef float opsmith_floats
    __attribute__((vector_size(4 * OPSMITH_HALF_LANES), aligned(4), may_alias));
#endif

OPSMITH_INLINE void opsmith_widen_block_float16(const uint16_t *from, float *to, int64_t count) {
    int64_t done = 0;
#ifdef OPSMITH_HALF_LANES
    done = count & -OPSMITH_HALF_LANES;
#pragma GCC unroll 4
    for (int64_t i = 0; i < done; i += OPSMITH_HALF_LANES) {
        *(opsmith_floats *)(to + i) = OPSMITH_WIDEN_LANES(*(const opsmith_halves *)(from + i));
    }
#endif
    for (int64_t i = done; i < count; i++) {
        to[i] = opsmith_widen_float16(from[i]);
    }
}

OPSMITH_INLINE void opsmith_narrow_block_float16(const float *from, uint16_t *to, int64_t count) {
    int64_t done = 0;
#ifdef OPSMITH_HALF_LANES
    done = count & -OPSMITH_HALF_LANES;
#pragma GCC unroll 4
    for (int64_t i = 0; i < done; i += OPSMITH_HALF_LANES) {
        *(opsmith_halves *)(to + i) = OPSMITH_NARROW_LANES(*(const opsmith_floats *)(from + i));
    }
#endif
    for (int64_t i = done; i < count; i++) {
        to[i] = opsmith_float16_from_float32(from[i]);
    }
}

/* These vectorise as they are, provided that they aren't unrolled first. */
OPSMITH_INLINE void opsmith_widen_block_bfloat16(const uint16_t *from, float *to, int64_t count) {
#pragma GCC unroll 1
    for (int64_t i = 0; i < count; i++) {
        to[i] = opsmith_widen_bfloat16(from[i]);
    }
}

OPSMITH_INLINE void opsmith_narrow_block_bfloat16(const float *from, uint16_t *to, int64_t count) {
#pragma GCC unroll 1
    for (int64_t i = 0; i < count; i++) {
        to[i] = opsmith_bfloat16_from_float32(from[i]);
    }
}

#endif
