/* The hyperbolic sine and cosine. */
#ifndef OPSMITH_MATH_SINH_H
#define OPSMITH_MATH_SINH_H

#include "opsmith/math/exp.h"
#include "opsmith/math/fitted/sinh.h"

/* With |x| = k ln 2 + r,   e^|x| / 4  = up (1 + even + r + odd)
 * and                      e^-|x| / 4 = down (1 + even - r - odd).
 * The results are formed at half size, as 2^(k - 1) may overflow where they don't. */
typedef struct {
    float up, down, r, even, odd;
} opsmith_sinh_parts32;

OPSMITH_INLINE opsmith_sinh_parts32 opsmith_sinh_reduce32(float x) {
    const float a = opsmith_at_most32(__builtin_fabsf(x), 89.5f);
    const opsmith_exp_reduced32 t = opsmith_exp_reduce32(a, 127 - 2);
    const float square = t.r * t.r;
    const float down = opsmith_exp_power32(2 * (127 - 2) - t.biased);
    return (opsmith_sinh_parts32){
        .up = opsmith_exp_power32(t.biased),
        .down = opsmith_select_float32(a < 40.0f, down, opsmith_opaque32(0.0f)), /* or it wraps */
        .r = t.r_hi,
        .even = square * opsmith_cosh_poly32(square),
        .odd = opsmith_mul_add_float32(t.r * square, opsmith_sinh_poly32(square), t.r_lo),
    };
}

/* sinh(x) in float32.
 * Method:  sinh(k ln 2) cosh(r) + cosh(k ln 2) sinh(r), by two polynomials and no division.
 * Domain:  every float. Infinite past 89.41; -0 stays -0.
 * Error:   under 1.4 ULP with FMA and 1.5 without, over all 2^32 inputs.
 * Coefficients: python -m codegen.fit sinh */
OPSMITH_INLINE float opsmith_sinh_float32(float x) {
    const opsmith_sinh_parts32 t = opsmith_sinh_reduce32(x);
    const float sum = t.up + t.down, difference = t.up - t.down;
    const float head = opsmith_mul_add_float32(sum, t.r, difference);
    const float half = head + opsmith_mul_add_float32(sum, t.odd, difference * t.even);
    const float result = __builtin_copysignf(half + half, x);
    return opsmith_select_float32(__builtin_fabsf(x) < 0x1p-12f, x, result);
}

/* cosh(x) in float32.
 * Method:  (e^x + e^-x) / 2, both from the same two polynomials, summed small terms first.
 * Domain:  every float. +inf past 89.41.
 * Error:   under 1.1 ULP, with or without FMA, over all 2^32 inputs.
 * Coefficients: python -m codegen.fit sinh */
OPSMITH_INLINE float opsmith_cosh_float32(float x) {
    const opsmith_sinh_parts32 t = opsmith_sinh_reduce32(x);
    const float falling = opsmith_mul_add_float32(t.down, t.even - t.odd - t.r, t.down);
    const float rest = opsmith_mul_add_float32(t.up, t.even + t.odd, falling);
    const float half = t.up + opsmith_mul_add_float32(t.up, t.r, rest);
    return half + half;
}

typedef struct {
    double up, down, r, even, odd;
} opsmith_sinh_parts64;

OPSMITH_INLINE opsmith_sinh_parts64 opsmith_sinh_reduce64(double x) {
    const double a = opsmith_at_most64(__builtin_fabs(x), 710.6);
    const opsmith_exp_reduced64 t = opsmith_exp_reduce64(a, 1023 - 2);
    const double square = t.r * t.r;
    const double down = opsmith_exp_power64(2 * (1023 - 2) - t.biased);
    return (opsmith_sinh_parts64){
        .up = opsmith_exp_power64(t.biased),
        .down = opsmith_select_float64(a < 40.0, down, opsmith_opaque64(0.0)), /* or it wraps */
        .r = t.r_hi,
        .even = square * opsmith_cosh_poly64(square),
        .odd = opsmith_mul_add_float64(t.r * square, opsmith_sinh_poly64(square), t.r_lo),
    };
}

/* sinh(x) in float64.
 * Method:  sinh(k ln 2) cosh(r) + cosh(k ln 2) sinh(r), by two polynomials and no division.
 * Domain:  every double. Infinite past 710.47; -0 stays -0.
 * Error:   under 1.3 ULP with FMA and 1.4 without, sampled.
 * Coefficients: python -m codegen.fit sinh */
OPSMITH_INLINE double opsmith_sinh_float64(double x) {
    const opsmith_sinh_parts64 t = opsmith_sinh_reduce64(x);
    const double sum = t.up + t.down, difference = t.up - t.down;
    const double head = opsmith_mul_add_float64(sum, t.r, difference);
    const double half = head + opsmith_mul_add_float64(sum, t.odd, difference * t.even);
    const double result = __builtin_copysign(half + half, x);
    return opsmith_select_float64(__builtin_fabs(x) < 0x1p-27, x, result);
}

/* cosh(x) in float64.
 * Method:  (e^x + e^-x) / 2, both from the same two polynomials, summed small terms first.
 * Domain:  every double. +inf past 710.47.
 * Error:   under 1.0 ULP, with or without FMA, sampled.
 * Coefficients: python -m codegen.fit sinh */
OPSMITH_INLINE double opsmith_cosh_float64(double x) {
    const opsmith_sinh_parts64 t = opsmith_sinh_reduce64(x);
    const double falling = opsmith_mul_add_float64(t.down, t.even - t.odd - t.r, t.down);
    const double rest = opsmith_mul_add_float64(t.up, t.even + t.odd, falling);
    const double half = t.up + opsmith_mul_add_float64(t.up, t.r, rest);
    return half + half;
}

#endif
