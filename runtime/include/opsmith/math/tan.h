/* Tangent. */
#ifndef OPSMITH_MATH_TAN_H
#define OPSMITH_MATH_TAN_H

#include "opsmith/math/angle.h"
#include "opsmith/math/fitted/tan.h"

/* The tangent of the angle, times the sign of `sign`. */
OPSMITH_INLINE float opsmith_tan_of32(opsmith_angle32 angle, float sign) {
    const float r = angle.hi, square = r * r;
    const float slope = opsmith_mul_add_float32(square, 1.5f, 1.0f); /* roughly that of tan at r */
    const float excess =
        opsmith_mul_add_float32(r * square, opsmith_tan_poly32(square), slope * angle.lo);
    const opsmith_pair32 t = opsmith_fast_two_sum32(r, excess);
    /* A Newton step on the reciprocal takes t.lo into account. */
    const float inverse = 1.0f / t.hi;
    const float error =
        opsmith_mul_add_float32(-inverse, t.lo, opsmith_residual32(1.0f, inverse, t.hi));
    const float cotangent = opsmith_mul_add_float32(inverse, error, inverse);
    const float size = opsmith_angle_choose32(angle.quarters, t.hi, cotangent);
    return opsmith_angle_flip32(size, (angle.quarters << 31) ^ opsmith_bits_float32(sign));
}

/* The tangent of the angle, times the sign of `sign`. */
OPSMITH_INLINE double opsmith_tan_of64(opsmith_angle64 angle, double sign) {
    const double r = angle.hi, square = r * r;
    const double slope = opsmith_mul_add_float64(square, 1.5, 1.0); /* roughly that of tan at r */
    const double excess =
        opsmith_mul_add_float64(r * square, opsmith_tan_poly64(square), slope * angle.lo);
    const opsmith_pair64 t = opsmith_fast_two_sum64(r, excess);
    /* A Newton step on the reciprocal takes t.lo into account. */
    const double inverse = 1.0 / t.hi;
    const double error =
        opsmith_mul_add_float64(-inverse, t.lo, opsmith_residual64(1.0, inverse, t.hi));
    const double cotangent = opsmith_mul_add_float64(inverse, error, inverse);
    const double size = opsmith_angle_choose64(angle.quarters, t.hi, cotangent);
    return opsmith_angle_flip64(size, (angle.quarters << 63) ^ opsmith_bits_float64(sign));
}

/* tan(x) in float64.
 * Method:  x = n pi / 2 + r; a degree-31 polynomial gives tan(r), inverted for odd n.
 * Domain:  every double; NaN at the infinities. Beyond 2^40, x is hard.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit angle tan */
OPSMITH_INLINE double opsmith_tan_fast_float64(double x) {
    return opsmith_tan_of64(opsmith_angle_near64(__builtin_fabs(x)), x);
}

OPSMITH_INLINE bool opsmith_tan_is_hard_float64(double x) { return opsmith_angle_is_far64(x); }

OPSMITH_OUTLINE double opsmith_tan_float64(double x) {
    if (!opsmith_tan_is_hard_float64(x)) return opsmith_tan_fast_float64(x);
    return opsmith_tan_of64(opsmith_angle_far64(__builtin_fabs(x)), x);
}

/* tan(x) in float32.
 * Method:  x = n pi / 2 + r; a degree-15 polynomial gives tan(r), inverted for odd n.
 * Domain:  every float; NaN at the infinities. Beyond 2^20 (2^18 without FMA), x is hard.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit angle tan */
OPSMITH_INLINE float opsmith_tan_fast_float32(float x) {
    return opsmith_tan_of32(opsmith_angle_near32(__builtin_fabsf(x)), x);
}

OPSMITH_INLINE bool opsmith_tan_is_hard_float32(float x) { return opsmith_angle_is_far32(x); }

OPSMITH_OUTLINE float opsmith_tan_float32(float x) {
    if (!opsmith_tan_is_hard_float32(x)) return opsmith_tan_fast_float32(x);
    return (float)opsmith_tan_float64(x);
}

#endif
