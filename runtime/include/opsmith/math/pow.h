/* x^y, with the special cases of C99 Annex F. */
#ifndef OPSMITH_MATH_POW_H
#define OPSMITH_MATH_POW_H

#include "opsmith/math/exact.h"
#include "opsmith/math/exp.h"
#include "opsmith/math/fitted/pow.h"
#include "opsmith/math/log.h"

/* For a >= 0. Infinity counts as an integer. */
OPSMITH_INLINE bool opsmith_pow_is_integer32(float a) {
    a = opsmith_at_most32(a, 0x1p23f);
    return a + 0x1p23f - 0x1p23f == a;
}

/* What |x|^y is to be multiplied by: 1, -1 or NaN. */
OPSMITH_INLINE float opsmith_pow_sign32(float x, float y) {
    const float a = __builtin_fabsf(y), one = opsmith_opaque32(1.0f);
    const bool even = opsmith_pow_is_integer32(0.5f * a), finite_negative = x + x < x;
    const float whole = opsmith_select_float32(even, one, __builtin_copysignf(1.0f, x));
    const float fractional = opsmith_select_float32(finite_negative, __builtin_nanf(""), one);
    return opsmith_select_float32(opsmith_pow_is_integer32(a), whole, fractional);
}

/* `finite`, unless log(a) is infinite or NaN: then that, or 0 for y = 0, as even NaN^0 is 1. */
OPSMITH_INLINE float opsmith_pow_log_special32(float a, float y, float finite) {
    float special = opsmith_select_float32(a == 0.0f, opsmith_opaque32(-__builtin_inff()), a);
    special = opsmith_select_float32(y == 0.0f, opsmith_opaque32(0.0f), special);
    return opsmith_select_float32(a + a > a, finite, special);
}

/* An exponent with the same effect as y that never makes y log|x| a NaN for |x| = 1, unless it is
 * a NaN and x = -1. */
OPSMITH_INLINE float opsmith_pow_exponent32(float x, float y) {
    return opsmith_select_float32(x == 1.0f, x, opsmith_clamp32(y, -0x1p100f, 0x1p100f));
}

OPSMITH_INLINE bool opsmith_pow_is_integer64(double a) {
    a = opsmith_at_most64(a, 0x1p52);
    return a + 0x1p52 - 0x1p52 == a;
}

OPSMITH_INLINE double opsmith_pow_sign64(double x, double y) {
    const double a = __builtin_fabs(y), one = opsmith_opaque64(1.0);
    const bool even = opsmith_pow_is_integer64(0.5 * a), finite_negative = x + x < x;
    const double whole = opsmith_select_float64(even, one, __builtin_copysign(1.0, x));
    const double fractional = opsmith_select_float64(finite_negative, __builtin_nan(""), one);
    return opsmith_select_float64(opsmith_pow_is_integer64(a), whole, fractional);
}

OPSMITH_INLINE double opsmith_pow_log_special64(double a, double y, double finite) {
    double special = opsmith_select_float64(a == 0.0, opsmith_opaque64(-__builtin_inf()), a);
    special = opsmith_select_float64(y == 0.0, opsmith_opaque64(0.0), special);
    return opsmith_select_float64(a + a > a, finite, special);
}

OPSMITH_INLINE double opsmith_pow_exponent64(double x, double y) {
    return opsmith_select_float64(x == 1.0, x, opsmith_clamp64(y, -0x1p100, 0x1p100));
}

/* x^y in float32.
 * Method:  2^(y log2|x|), with both polynomials and the product in float64.
 * Domain:  every pair of floats.
 * Error:   under 0.6 ULP, with or without FMA, sampled.
 *          Exact where the result is a float, as in 10^3.
 * Coefficients: python -m codegen.fit pow */
OPSMITH_INLINE float opsmith_pow_float32(float x, float y) {
    const float a = __builtin_fabsf(x);
    const opsmith_log_reduced32 t = opsmith_log_reduce32(a);
    const double k = opsmith_pow_log_special32(a, y, t.k), f = t.f;
    const double s = f / (2.0 + f);
    const double log2 = opsmith_mul_add_float64(s, opsmith_pow_log2_poly64(s * s), k);
    const double power = opsmith_clamp64(log2 * opsmith_pow_exponent32(x, y), -200.0, 200.0);
    const double rounder = OPSMITH_ROUNDER_F64 + 1023, shifted = power + rounder;
    const double r = power - (shifted - rounder);
    const double p = opsmith_mul_add_float64(opsmith_pow_exp2_poly64(r), r, 1.0);
    const double magnitude = p * opsmith_exp_power64(opsmith_bits_float64(shifted));
    return (float)magnitude * opsmith_pow_sign32(x, y);
}

/* log(2^k (1 + f)) to about 2^-64, as 2 atanh(s) = 2 s + s^3 (2/3 + ...) with s = f / (2 + f). */
OPSMITH_INLINE opsmith_pair64 opsmith_pow_log64(double k, double f) {
    const opsmith_pair64 divisor = opsmith_fast_two_sum64(2.0, f);
    const double reciprocal = 1.0 / divisor.hi, s = f * reciprocal;
    const double residual = opsmith_residual64(f, s, divisor.hi) - s * divisor.lo;
    const opsmith_pair64 square = opsmith_two_product64(s, s);
    opsmith_pair64 cube = opsmith_two_product64(s, square.hi);
    cube.lo = opsmith_mul_add_float64(s, square.lo, cube.lo);
    const double series = square.hi * opsmith_pow_log_poly64(square.hi);
    const opsmith_pair64 factor = opsmith_fast_two_sum64(OPSMITH_TWO_THIRDS_HI_F64, series);
    const opsmith_pair64 term = opsmith_two_product64(cube.hi, factor.hi);
    const opsmith_pair64 head = opsmith_fast_two_sum64(k * OPSMITH_LN2_HI_F64, s + s);
    const opsmith_pair64 sum = opsmith_fast_two_sum64(head.hi, term.hi);

    /* What s lacks counts 2 / (1 - s^2) times. */
    const double slope = opsmith_mul_add_float64(square.hi + square.hi, 1.0 + square.hi, 2.0);
    double lo = opsmith_mul_add_float64(cube.lo, factor.hi, term.lo);
    lo = opsmith_mul_add_float64(cube.hi, factor.lo + OPSMITH_TWO_THIRDS_LO_F64, lo);
    lo = opsmith_mul_add_float64(residual * reciprocal, slope, lo);
    lo = opsmith_mul_add_float64(k, OPSMITH_LN2_LO_F64, lo + (head.lo + sum.lo));
    return (opsmith_pair64){sum.hi, lo};
}

/* x^y in float64.
 * Method:  e^(y log|x|), with the logarithm and the product kept as pairs.
 * Domain:  every pair of doubles.
 * Error:   under 1.0 ULP, with or without FMA, sampled.
 * Coefficients: python -m codegen.fit exp pow */
OPSMITH_INLINE double opsmith_pow_float64(double x, double y) {
    const double a = __builtin_fabs(x), exponent = opsmith_pow_exponent64(x, y);
    const opsmith_log_reduced64 t = opsmith_log_reduce64(a);
    const opsmith_pair64 log = opsmith_pow_log64(t.k, t.f);
    const double log_hi = opsmith_pow_log_special64(a, y, log.hi);
    const opsmith_pair64 power = opsmith_two_product64(log_hi, exponent);
    const double lo = opsmith_mul_add_float64(log.lo, exponent, power.lo);
    const bool in_range = __builtin_fabs(power.hi) < OPSMITH_EXP_LIMIT_F64;
    const double power_lo = opsmith_select_float64(in_range, lo, opsmith_opaque64(0.0));
    return opsmith_exp_sum64(power.hi, power_lo) * opsmith_pow_sign64(x, y);
}

#endif
