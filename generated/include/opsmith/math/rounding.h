/* Generated from stdlib/math/rounding.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_ROUNDING_H
#define OPSMITH_MATH_ROUNDING_H

#include "opsmith/vector.h"

/* Rounds down. */

OPSMITH_INLINE float opsmith_floor_float32(float x) {
    return __builtin_floorf(x);
}


OPSMITH_INLINE double opsmith_floor_float64(double x) {
    return __builtin_floor(x);
}

/* Rounds up. */

OPSMITH_INLINE float opsmith_ceil_float32(float x) {
    return __builtin_ceilf(x);
}


OPSMITH_INLINE double opsmith_ceil_float64(double x) {
    return __builtin_ceil(x);
}

/* Rounds towards zero. */

OPSMITH_INLINE float opsmith_trunc_float32(float x) {
    return __builtin_truncf(x);
}


OPSMITH_INLINE double opsmith_trunc_float64(double x) {
    return __builtin_trunc(x);
}

/* Ties go to the even neighbour. */

OPSMITH_INLINE float opsmith_round_float32(float x) {
    return __builtin_rintf(x);
}


OPSMITH_INLINE double opsmith_round_float64(double x) {
    return __builtin_rint(x);
}

#endif
