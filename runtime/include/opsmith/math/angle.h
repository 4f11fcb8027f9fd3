/* Reduction of an angle to a whole number of quarter turns and a rest of at most pi / 4. */
#ifndef OPSMITH_MATH_ANGLE_H
#define OPSMITH_MATH_ANGLE_H

#include "opsmith/math/exact.h"
#include "opsmith/math/exp.h"
#include "opsmith/math/fitted/angle.h"

/* The angle (quarters mod 4) pi / 2 + hi + lo. */
typedef struct {
    float hi, lo;
    uint32_t quarters;
} opsmith_angle32;

/* Whether x is finite, and too large for pi / 2 in three parts. */
OPSMITH_INLINE bool opsmith_angle_is_far32(float x) {
    const float a = __builtin_fabsf(x);
    return (a > (OPSMITH_HAS_FMA ? 0x1p20f : 0x1p18f)) & (a < __builtin_inff());
}

/* Cody and Waite's reduction, for an a >= 0 that is not far. Infinity gives NaN. */
OPSMITH_INLINE opsmith_angle32 opsmith_angle_near32(float a) {
    const float shifted = opsmith_mul_add_float32(a, OPSMITH_TWO_OVER_PI_F32, OPSMITH_ROUNDER_F32);
    const float n = shifted - OPSMITH_ROUNDER_F32;
    const float first = opsmith_residual32(a, n, OPSMITH_QUARTER_TURN_HI_F32); /* exact */
    const opsmith_pair32 second = opsmith_two_product32(n, -OPSMITH_QUARTER_TURN_MID_F32);
    const float third = opsmith_mul_add_float32(n, -OPSMITH_QUARTER_TURN_LO_F32, second.lo);
    /* Exact even when `first` is the smaller, since it is a multiple of the other's last bit. */
    const opsmith_pair32 rest = opsmith_fast_two_sum32(first, second.hi);
    return (opsmith_angle32){rest.hi, rest.lo + third, opsmith_bits_float32(shifted)};
}

/* The same with lo rounded into hi, which FMA does in a third of the steps. */
OPSMITH_INLINE opsmith_angle32 opsmith_angle_rounded32(float a) {
    const opsmith_angle32 angle = opsmith_angle_near32(a);
    if (!OPSMITH_HAS_FMA) return (opsmith_angle32){angle.hi + angle.lo, 0.0f, angle.quarters};
    const float n = opsmith_from_bits_float32(angle.quarters) - OPSMITH_ROUNDER_F32;
    float r = opsmith_residual32(a, n, OPSMITH_QUARTER_TURN_HI_F32);
    r = opsmith_residual32(r, n, OPSMITH_QUARTER_TURN_MID_F32);
    r = opsmith_residual32(r, n, OPSMITH_QUARTER_TURN_LO_F32);
    return (opsmith_angle32){r, 0.0f, angle.quarters};
}

/* Chooses by the parity of `quarters`. */
OPSMITH_INLINE float opsmith_angle_choose32(uint32_t quarters, float even, float odd) {
    return opsmith_select_float32(quarters & 1, odd, even);
}

/* Negates x if the top bit of `sign` is set. */
OPSMITH_INLINE float opsmith_angle_flip32(float x, uint32_t sign) {
    return opsmith_from_bits_float32(opsmith_bits_float32(x) ^ (sign & ~(UINT32_MAX >> 1)));
}

/* The angle (quarters mod 4) pi / 2 + hi + lo. */
typedef struct {
    double hi, lo;
    uint64_t quarters;
} opsmith_angle64;

/* Whether x is finite, and too large for pi / 2 in three parts. */
OPSMITH_INLINE bool opsmith_angle_is_far64(double x) {
    const double a = __builtin_fabs(x);
    return (a > 0x1p40) & (a < __builtin_inf());
}

/* Cody and Waite's reduction, for an a >= 0 that is not far. Infinity gives NaN. */
OPSMITH_INLINE opsmith_angle64 opsmith_angle_near64(double a) {
    const double shifted = opsmith_mul_add_float64(a, OPSMITH_TWO_OVER_PI_F64, OPSMITH_ROUNDER_F64);
    const double n = shifted - OPSMITH_ROUNDER_F64;
    const double first = opsmith_residual64(a, n, OPSMITH_QUARTER_TURN_HI_F64); /* exact */
    const opsmith_pair64 second = opsmith_two_product64(n, -OPSMITH_QUARTER_TURN_MID_F64);
    const double third = opsmith_mul_add_float64(n, -OPSMITH_QUARTER_TURN_LO_F64, second.lo);
    /* Exact even when `first` is the smaller, since it is a multiple of the other's last bit. */
    const opsmith_pair64 rest = opsmith_fast_two_sum64(first, second.hi);
    return (opsmith_angle64){rest.hi, rest.lo + third, opsmith_bits_float64(shifted)};
}

/* Chooses by the parity of `quarters`, with a mask because SSE2 can't compare 64-bit integers. */
OPSMITH_INLINE double opsmith_angle_choose64(uint64_t quarters, double even, double odd) {
    const uint64_t change = opsmith_bits_float64(even) ^ opsmith_bits_float64(odd);
    return opsmith_from_bits_float64(opsmith_bits_float64(even) ^ (change & -(quarters & 1)));
}

/* Negates x if the top bit of `sign` is set. */
OPSMITH_INLINE double opsmith_angle_flip64(double x, uint64_t sign) {
    return opsmith_from_bits_float64(opsmith_bits_float64(x) ^ (sign & ~(UINT64_MAX >> 1)));
}

/* The 64 bits of 2 / pi that start `position` bits into its table. */
OPSMITH_INLINE uint64_t opsmith_angle_window(int position) {
    const uint64_t *word = &opsmith_two_over_pi_words[position / 64];
    return (uint64_t)(((__uint128_t)word[0] << 64 | word[1]) >> (64 - position % 64));
}

/* n as two doubles, by way of three exact pieces: a cast of 128 bits is a slow library call. */
OPSMITH_INLINE opsmith_pair64 opsmith_angle_round(__int128_t n) {
    const int64_t mask = (INT64_C(1) << 42) - 1;
    const double top = (double)(int64_t)(n >> 84), middle = (double)((int64_t)(n >> 42) & mask);
    const opsmith_pair64 sum = opsmith_fast_two_sum64(top * 0x1p84, middle * 0x1p42);
    return opsmith_fast_two_sum64(sum.hi, sum.lo + (double)((int64_t)n & mask));
}

/* Payne and Hanek's reduction, for a far a > 0.
 * With a = m 2^e, the bits of 2 / pi above 2^(1 - e) only add whole turns. m times the next 192
 * gives the quarters to 126 binary places, of which no double cancels more than 62. */
OPSMITH_OUTLINE opsmith_angle64 opsmith_angle_far64(double a) {
    const uint64_t bits = opsmith_bits_float64(a), unit = UINT64_C(1) << 52;
    const __uint128_t m = unit | (bits & (unit - 1));
    const int e = (int)(bits >> 52) - 1075, position = e + 62;
    const __uint128_t product = (m * opsmith_angle_window(position) << 64) +
                                m * opsmith_angle_window(position + 64) +
                                (m * opsmith_angle_window(position + 128) >> 64);
    const __uint128_t quarters = (product + ((__uint128_t)1 << 125)) >> 126;
    const opsmith_pair64 f = opsmith_angle_round((__int128_t)(product - (quarters << 126)));
    const opsmith_pair64 rest = opsmith_two_product64(f.hi, OPSMITH_QUARTER_TURN_HI_F64);
    const double cross = f.hi * OPSMITH_QUARTER_TURN_MID_F64 + f.lo * OPSMITH_QUARTER_TURN_HI_F64;
    const opsmith_pair64 sum = opsmith_fast_two_sum64(rest.hi, rest.lo + cross);
    return (opsmith_angle64){sum.hi * 0x1p-126, sum.lo * 0x1p-126, (uint64_t)quarters};
}

#endif
