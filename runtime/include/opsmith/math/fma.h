/* a * b + c, rounded once on every target.
 * Method:  without the instruction, the exact product and sum are kept as pairs, and what lies
 *          below the result is rounded to odd, which makes the second rounding harmless
 *          (Boldo and Melquiond's method).
 * Hard:    float64 without the instruction, where such a pair would overflow or underflow. */
#ifndef OPSMITH_MATH_FMA_H
#define OPSMITH_MATH_FMA_H

#include "opsmith/math/exact.h"

/* x + y; if that is inexact, the neighbour whose last bit is set. */
OPSMITH_INLINE double opsmith_sum_to_odd(double x, double y) {
    const opsmith_pair64 sum = opsmith_two_sum64(x, y);
    const uint64_t bits = opsmith_bits_float64(sum.hi);
    const uint64_t overshot = (bits ^ opsmith_bits_float64(sum.lo)) >> 63;
    const double odd = opsmith_from_bits_float64((bits - overshot) | 1);
    return opsmith_select_float64(__builtin_fabs(sum.lo) > 0, odd, sum.hi);
}

/* Cutting a double leaves 27 bits below, too many to square. Rounding it leaves 26 and a sign. */
OPSMITH_INLINE opsmith_pair64 opsmith_split_evenly(double x) {
    const double raised = opsmith_from_bits_float64(opsmith_bits_float64(x) + (1 << 26));
    const double hi = opsmith_split64(raised).hi;
    return (opsmith_pair64){hi, x - hi};
}

OPSMITH_INLINE float opsmith_fma_float32(float a, float b, float c) {
    return OPSMITH_HAS_FMA ? __builtin_fmaf(a, b, c) : (float)opsmith_sum_to_odd((double)a * b, c);
}

OPSMITH_INLINE bool opsmith_fma_is_hard_float64(double a, double b, double c) {
    a = __builtin_fabs(a), b = __builtin_fabs(b), c = __builtin_fabs(c);
    const double inf = __builtin_inf();
    const bool huge = (a + b + a * b > 0x1p990) | ((c > 0x1p990) & (c < inf));
    const bool ordinary = (a > 0) & (a < inf) & (b > 0) & (b < inf);
    return !OPSMITH_HAS_FMA & ordinary & (huge | (a * b < 0x1p-900));
}

OPSMITH_INLINE double opsmith_fma_fast_float64(double a, double b, double c) {
    if (OPSMITH_HAS_FMA) {
        return __builtin_fma(a, b, c);
    }
    const opsmith_pair64 x = opsmith_split_evenly(a), y = opsmith_split_evenly(b);
    const double error = x.hi * y.hi - a * b + x.hi * y.lo + x.lo * y.hi + x.lo * y.lo;
    const opsmith_pair64 sum = opsmith_two_sum64(a * b, c);
    const double rest = opsmith_sum_to_odd(sum.lo, error);
    /* The rest is NaN beside an infinity, and adding a zero could change the sign of one. */
    return opsmith_select_float64(__builtin_fabs(rest) > 0, sum.hi + rest, sum.hi);
}

OPSMITH_OUTLINE double opsmith_fma_float64(double a, double b, double c) {
    return opsmith_fma_is_hard_float64(a, b, c) ? __builtin_fma(a, b, c)
                                                : opsmith_fma_fast_float64(a, b, c);
}

#endif
