/* The sign bit, which zeros and NaN have too. */
#ifndef OPSMITH_MATH_SIGN_H
#define OPSMITH_MATH_SIGN_H

#include "opsmith/base.h"

OPSMITH_INLINE bool opsmith_signbit_float32(float x) {
    return (int32_t)opsmith_bits_float32(x) < 0;
}

/* Narrowing keeps the sign, and SSE2 can't compare 64-bit integers. */
OPSMITH_INLINE bool opsmith_signbit_float64(double x) { return opsmith_signbit_float32((float)x); }

OPSMITH_INLINE float opsmith_copysign_float32(float size, float sign) {
    return __builtin_copysignf(size, sign);
}

OPSMITH_INLINE double opsmith_copysign_float64(double size, double sign) {
    return __builtin_copysign(size, sign);
}

#endif
