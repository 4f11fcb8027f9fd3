/* Sine and cosine. Those of one argument share all but their last steps. */
#ifndef OPSMITH_MATH_SIN_H
#define OPSMITH_MATH_SIN_H

#include "opsmith/math/angle.h"
#include "opsmith/math/fitted/sin.h"

/* The sine of the angle plus `ahead` quarter turns, times the sign of `sign`. */
OPSMITH_INLINE float opsmith_sin_of32(opsmith_angle32 angle, unsigned ahead, float sign) {
    const float r = angle.hi, square = r * r;
    const float sine = opsmith_mul_add_float32(r * square, opsmith_sin_poly32(square), r);
    const float cosine = opsmith_mul_add_float32(square, opsmith_cos_poly32(square), 1.0f);
    const uint32_t quarters = angle.quarters + ahead;
    const float size = opsmith_angle_choose32(quarters, sine, cosine);
    return opsmith_angle_flip32(size, (quarters << 30) ^ opsmith_bits_float32(sign));
}

/* The sine of the angle plus `ahead` quarter turns, times the sign of `sign`. */
OPSMITH_INLINE double opsmith_sin_of64(opsmith_angle64 angle, unsigned ahead, double sign) {
    const double r = angle.hi, square = r * r;
    const double sine =
        r + opsmith_mul_add_float64(r * square, opsmith_sin_poly64(square), angle.lo);
    const double cosine =
        1.0 + opsmith_mul_add_float64(square, opsmith_cos_poly64(square), -r * angle.lo);
    const uint64_t quarters = angle.quarters + ahead;
    const double size = opsmith_angle_choose64(quarters, sine, cosine);
    return opsmith_angle_flip64(size, (quarters << 62) ^ opsmith_bits_float64(sign));
}

/* sin(x) in float64.
 * Method:  x = n pi / 2 + r; polynomials of degree 13 and 14 give sin(r) and cos(r).
 * Domain:  every double; NaN at the infinities. Beyond 2^40, x is hard.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit angle sin */
OPSMITH_INLINE double opsmith_sin_fast_float64(double x) {
    return opsmith_sin_of64(opsmith_angle_near64(__builtin_fabs(x)), 0, x);
}

OPSMITH_INLINE bool opsmith_sin_is_hard_float64(double x) { return opsmith_angle_is_far64(x); }

OPSMITH_OUTLINE double opsmith_sin_float64(double x) {
    if (!opsmith_sin_is_hard_float64(x)) return opsmith_sin_fast_float64(x);
    return opsmith_sin_of64(opsmith_angle_far64(__builtin_fabs(x)), 0, x);
}

/* sin(x) in float32.
 * Method:  x = n pi / 2 + r; polynomials of degree 7 and 8 give sin(r) and cos(r).
 * Domain:  every float; NaN at the infinities. Beyond 2^20 (2^18 without FMA), x is hard.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit angle sin */
OPSMITH_INLINE float opsmith_sin_fast_float32(float x) {
    return opsmith_sin_of32(opsmith_angle_rounded32(__builtin_fabsf(x)), 0, x);
}

OPSMITH_INLINE bool opsmith_sin_is_hard_float32(float x) { return opsmith_angle_is_far32(x); }

OPSMITH_OUTLINE float opsmith_sin_float32(float x) {
    if (!opsmith_sin_is_hard_float32(x)) return opsmith_sin_fast_float32(x);
    return (float)opsmith_sin_float64(x);
}

/* cos(x) in float64.
 * Method:  x = n pi / 2 + r; polynomials of degree 13 and 14 give sin(r) and cos(r).
 * Domain:  every double; NaN at the infinities. Beyond 2^40, x is hard.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit angle sin */
OPSMITH_INLINE double opsmith_cos_fast_float64(double x) {
    return opsmith_sin_of64(opsmith_angle_near64(__builtin_fabs(x)), 1, 1);
}

OPSMITH_INLINE bool opsmith_cos_is_hard_float64(double x) { return opsmith_angle_is_far64(x); }

OPSMITH_OUTLINE double opsmith_cos_float64(double x) {
    if (!opsmith_cos_is_hard_float64(x)) return opsmith_cos_fast_float64(x);
    return opsmith_sin_of64(opsmith_angle_far64(__builtin_fabs(x)), 1, 1);
}

/* cos(x) in float32.
 * Method:  x = n pi / 2 + r; polynomials of degree 7 and 8 give sin(r) and cos(r).
 * Domain:  every float; NaN at the infinities. Beyond 2^20 (2^18 without FMA), x is hard.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit angle sin */
OPSMITH_INLINE float opsmith_cos_fast_float32(float x) {
    return opsmith_sin_of32(opsmith_angle_rounded32(__builtin_fabsf(x)), 1, 1);
}

OPSMITH_INLINE bool opsmith_cos_is_hard_float32(float x) { return opsmith_angle_is_far32(x); }

OPSMITH_OUTLINE float opsmith_cos_float32(float x) {
    if (!opsmith_cos_is_hard_float32(x)) return opsmith_cos_fast_float32(x);
    return (float)opsmith_cos_float64(x);
}

#endif
