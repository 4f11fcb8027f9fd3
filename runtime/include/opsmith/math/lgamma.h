/* The logarithm of the gamma function's absolute value. */
#ifndef OPSMITH_MATH_LGAMMA_H
#define OPSMITH_MATH_LGAMMA_H

#include "opsmith/math/exact.h"
#include "opsmith/math/fitted/lgamma.h"
#include "opsmith/math/log.h"

/* The C library's, in the forms that write no global sign. Strict C11 does not declare them. */
double lgamma_r(double x, int *sign);
long double lgammal_r(long double x, int *sign);

/* lgamma(x) in float32.
 * Method:  from 1/2 to 6, (x - 1) (x - 2) / (x + 2.5) times a degree-13 polynomial; below,
 *          lgamma(x + 1) - log(x); above, Stirling's formula with a fitted remainder.
 * Domain:  every float. +inf at the poles and the infinities. Negative x is hard: its terms
 *          cancel, so it goes to the C library in a wider type.
 * Error:   4 ULP.
 * Coefficients: python -m codegen.fit lgamma */
OPSMITH_INLINE float opsmith_lgamma_fast_float32(float x) {
    const float a = __builtin_fabsf(x), logarithm = opsmith_log_float32(a);
    const bool low = a < 0.5f, high = a > OPSMITH_LGAMMA_STIRLING_FROM_F32;
    const float step = opsmith_select_float32(low, 0.0f, opsmith_opaque32(1.0f));
    const float d = a - step; /* y - 1, where y is a, or a + 1 if low */
    const float pivot = OPSMITH_LGAMMA_PIVOT_F32;
    const float t = (d + (1.0f - pivot)) / (d + (1.0f + pivot));
    /* One division serves both methods. */
    const float q = opsmith_select_float32(high, 1.0f, opsmith_residual32(-d, -d, d)) /
                    opsmith_select_float32(high, a, d + 3.5f);
    const float middle = opsmith_mul_add_float32(q, opsmith_lgamma_middle_poly32(t), q + q);
    const float series = opsmith_lgamma_stirling_poly32(q * q);
    const float remainder = opsmith_mul_add_float32(q, series, OPSMITH_LGAMMA_OFFSET_F32);
    const float stirling = opsmith_mul_add_float32(a - 0.5f, logarithm - 1.0f, remainder);
    const float stepped_down = middle - opsmith_select_float32(low, logarithm, 0.0f);
    return opsmith_select_float32(high, stirling, stepped_down);
}

OPSMITH_INLINE bool opsmith_lgamma_is_hard_float32(float x) {
    return (x < 0.0f) & (x > -__builtin_inff());
}

OPSMITH_OUTLINE float opsmith_lgamma_float32(float x) {
    int sign;
    if (!opsmith_lgamma_is_hard_float32(x)) return opsmith_lgamma_fast_float32(x);
    return (float)lgamma_r(x, &sign);
}

/* lgamma(x) in float64.
 * Method:  from 1/2 to 6, (x - 1) (x - 2) / (x + 2.5) times a degree-30 polynomial; below,
 *          lgamma(x + 1) - log(x); above, Stirling's formula with a fitted remainder.
 * Domain:  every double. +inf at the poles and the infinities. Negative x is hard: its terms
 *          cancel, so it goes to the C library in a wider type.
 * Error:   4 ULP.
 * Coefficients: python -m codegen.fit lgamma */
OPSMITH_INLINE double opsmith_lgamma_fast_float64(double x) {
    const double a = __builtin_fabs(x), logarithm = opsmith_log_float64(a);
    const bool low = a < 0.5, high = a > OPSMITH_LGAMMA_STIRLING_FROM_F64;
    const double step = opsmith_select_float64(low, 0.0, opsmith_opaque64(1.0));
    const double d = a - step; /* y - 1, where y is a, or a + 1 if low */
    const double pivot = OPSMITH_LGAMMA_PIVOT_F64;
    const double t = (d + (1.0 - pivot)) / (d + (1.0 + pivot));
    /* One division serves both methods. */
    const double q = opsmith_select_float64(high, 1.0, opsmith_residual64(-d, -d, d)) /
                    opsmith_select_float64(high, a, d + 3.5);
    const double middle = opsmith_mul_add_float64(q, opsmith_lgamma_middle_poly64(t), q + q);
    const double series = opsmith_lgamma_stirling_poly64(q * q);
    const double remainder = opsmith_mul_add_float64(q, series, OPSMITH_LGAMMA_OFFSET_F64);
    const double stirling = opsmith_mul_add_float64(a - 0.5, logarithm - 1.0, remainder);
    const double stepped_down = middle - opsmith_select_float64(low, logarithm, 0.0);
    return opsmith_select_float64(high, stirling, stepped_down);
}

OPSMITH_INLINE bool opsmith_lgamma_is_hard_float64(double x) {
    return (x < 0.0) & (x > -__builtin_inf());
}

OPSMITH_OUTLINE double opsmith_lgamma_float64(double x) {
    int sign;
    if (!opsmith_lgamma_is_hard_float64(x)) return opsmith_lgamma_fast_float64(x);
    return (double)lgammal_r(x, &sign);
}

#endif
