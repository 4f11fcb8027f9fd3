/* Generated from stdlib/math/rsqrt.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_RSQRT_H
#define OPSMITH_MATH_RSQRT_H

#include "opsmith/vector.h"

/* 1 / sqrt(x).
 * Method:  just that: two correctly rounded operations.
 * Domain:  every float. An infinity of the same sign at either zero, NaN below.
 * Error:   under 1.5 ULP. */
OPSMITH_INLINE f32xN rsqrt_f32xN(f32xN x) {
    return 1.0f / sqrt_f32xN(x);
}

OPSMITH_INLINE float opsmith_rsqrt_float32(float x) {
    return 1 / __builtin_sqrtf(x);
}

OPSMITH_INLINE f64xN rsqrt_f64xN(f64xN x) {
    return 1.0 / sqrt_f64xN(x);
}

OPSMITH_INLINE double opsmith_rsqrt_float64(double x) {
    return 1 / __builtin_sqrt(x);
}

#endif
