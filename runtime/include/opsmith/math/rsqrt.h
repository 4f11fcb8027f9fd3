/* The reciprocal square root. */
#ifndef OPSMITH_MATH_RSQRT_H
#define OPSMITH_MATH_RSQRT_H

#include "opsmith/base.h"

/* 1 / sqrt(x) in float32.
 * Method:  just that: two correctly rounded operations.
 * Domain:  every float. An infinity of the same sign at either zero, NaN below.
 * Error:   under 1.5 ULP, with or without FMA, sampled. */
OPSMITH_INLINE float opsmith_rsqrt_float32(float x) {
    return 1.0f / __builtin_sqrtf(x);
}

/* 1 / sqrt(x) in float64.
 * Method:  just that: two correctly rounded operations.
 * Domain:  every double. An infinity of the same sign at either zero, NaN below.
 * Error:   under 1.5 ULP, with or without FMA, sampled. */
OPSMITH_INLINE double opsmith_rsqrt_float64(double x) {
    return 1.0 / __builtin_sqrt(x);
}

#endif
