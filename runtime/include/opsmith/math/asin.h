/* Inverse sine and cosine. */
#ifndef OPSMITH_MATH_ASIN_H
#define OPSMITH_MATH_ASIN_H

#include "opsmith/math/clamp.h"
#include "opsmith/math/fitted/asin.h"

/* s^2, for the s <= 1/2 with asin(a) = asin(s) or pi / 2 - 2 asin(s). Negative if a > 1. */
OPSMITH_INLINE float opsmith_asin_square32(float a) {
    const float inner = a * a, outer = opsmith_mul_add_float32(a, -0.5f, 0.5f);
    return opsmith_select_float32(inner < outer, inner, outer);
}

/* quarters pi / 2 + m asin(s) / s. Where the two leading terms cancel, their sum is exact. */
OPSMITH_INLINE float opsmith_asin_sum32(float quarters, float m, float square) {
    const float lo = quarters * OPSMITH_ASIN_ONE_LO_F32;
    return opsmith_mul_add_float32(quarters, OPSMITH_ASIN_ONE_HI_F32, m) +
           opsmith_mul_add_float32(m * square, opsmith_asin_poly32(square), lo);
}

/* asin(x) in float32.
 * Method:  a degree-11 polynomial up to 1/2; above, pi / 2 - 2 asin(sqrt((1 - x) / 2)).
 * Domain:  every float. NaN outside [-1, 1].
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit asin */
OPSMITH_INLINE float opsmith_asin_float32(float x) {
    const float a = __builtin_fabsf(x), square = opsmith_asin_square32(a);
    const bool outer = a > 0.5f;
    const float m = opsmith_select_float32(outer, -2.0f * __builtin_sqrtf(square), a);
    const float quarters = opsmith_select_float32(outer, opsmith_opaque32(1.0f), 0.0f);
    return __builtin_copysignf(opsmith_asin_sum32(quarters, m, square), x);
}

/* acos(x) in float32.
 * Method:  pi / 2 - asin(x) for |x| <= 1/2; else 2 asin(sqrt((1 - |x|) / 2)), or pi less that.
 * Domain:  every float. NaN outside [-1, 1].
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit asin */
OPSMITH_INLINE float opsmith_acos_float32(float x) {
    const float a = __builtin_fabsf(x), square = opsmith_asin_square32(a);
    const float side = __builtin_copysignf(1.0f, x);
    const bool outer = a > 0.5f;
    const float m = opsmith_select_float32(outer, (side + side) * __builtin_sqrtf(square), -x);
    const float quarters = 1.0f - opsmith_select_float32(outer, side, 0.0f);
    return opsmith_asin_sum32(quarters, m, square);
}

/* s^2, for the s <= 1/2 with asin(a) = asin(s) or pi / 2 - 2 asin(s). Negative if a > 1. */
OPSMITH_INLINE double opsmith_asin_square64(double a) {
    const double inner = a * a, outer = opsmith_mul_add_float64(a, -0.5, 0.5);
    return opsmith_select_float64(inner < outer, inner, outer);
}

/* quarters pi / 2 + m asin(s) / s. Where the two leading terms cancel, their sum is exact. */
OPSMITH_INLINE double opsmith_asin_sum64(double quarters, double m, double square) {
    const double lo = quarters * OPSMITH_ASIN_ONE_LO_F64;
    return opsmith_mul_add_float64(quarters, OPSMITH_ASIN_ONE_HI_F64, m) +
           opsmith_mul_add_float64(m * square, opsmith_asin_poly64(square), lo);
}

/* asin(x) in float64.
 * Method:  a degree-25 polynomial up to 1/2; above, pi / 2 - 2 asin(sqrt((1 - x) / 2)).
 * Domain:  every double. NaN outside [-1, 1].
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit asin */
OPSMITH_INLINE double opsmith_asin_float64(double x) {
    const double a = __builtin_fabs(x), square = opsmith_asin_square64(a);
    const bool outer = a > 0.5;
    const double m = opsmith_select_float64(outer, -2.0 * __builtin_sqrt(square), a);
    const double quarters = opsmith_select_float64(outer, opsmith_opaque64(1.0), 0.0);
    return __builtin_copysign(opsmith_asin_sum64(quarters, m, square), x);
}

/* acos(x) in float64.
 * Method:  pi / 2 - asin(x) for |x| <= 1/2; else 2 asin(sqrt((1 - |x|) / 2)), or pi less that.
 * Domain:  every double. NaN outside [-1, 1].
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit asin */
OPSMITH_INLINE double opsmith_acos_float64(double x) {
    const double a = __builtin_fabs(x), square = opsmith_asin_square64(a);
    const double side = __builtin_copysign(1.0, x);
    const bool outer = a > 0.5;
    const double m = opsmith_select_float64(outer, (side + side) * __builtin_sqrt(square), -x);
    const double quarters = 1.0 - opsmith_select_float64(outer, side, 0.0);
    return opsmith_asin_sum64(quarters, m, square);
}

#endif
