/* Generated from stdlib/math/sign.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_SIGN_H
#define OPSMITH_MATH_SIGN_H

#include "opsmith/vector.h"

/* Whether it is set. */
OPSMITH_INLINE m32xN signbit_f32xN(f32xN x) {
    return less_i32xN((i32xN)x, splat_i32xN(0));
}

OPSMITH_INLINE bool opsmith_signbit_float32(float x) {
    return __builtin_signbitf(x);
}

OPSMITH_INLINE m64xN signbit_f64xN(f64xN x) {
    return less_i64xN((i64xN)x, splat_i64xN(0));
}

OPSMITH_INLINE bool opsmith_signbit_float64(double x) {
    return __builtin_signbit(x);
}

/* |size|, with the sign of `sign`. */

OPSMITH_INLINE float opsmith_copysign_float32(float size, float sign) {
    return __builtin_copysignf(size, sign);
}


OPSMITH_INLINE double opsmith_copysign_float64(double size, double sign) {
    return __builtin_copysign(size, sign);
}

#endif
