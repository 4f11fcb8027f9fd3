/* e^x - 1. */
#ifndef OPSMITH_MATH_EXPM1_H
#define OPSMITH_MATH_EXPM1_H

#include "opsmith/math/exp.h"
#include "opsmith/math/fitted/expm1.h"

/* e^x - 1 in float32.
 * Method:  x = k ln 2 + r, and the result is (2^k - 1) + 2^k (e^r - 1), summed large terms first
 *          because they cancel exactly. It is formed at half size, as 2^k may overflow.
 * Domain:  every float. +inf above 88.72; -0 stays -0.
 * Error:   under 1.3 ULP, with or without FMA, over all 2^32 inputs.
 * Coefficients: python -m codegen.fit expm1 */
OPSMITH_INLINE float opsmith_expm1_float32(float x) {
    const float limited = opsmith_clamp32(x, -20.0f, 89.0f);
    const opsmith_exp_reduced32 t = opsmith_exp_reduce32(limited, 127 - 1);
    const float scale = opsmith_exp_power32(t.biased);
    const float head = opsmith_mul_add_float32(scale, t.r_hi, scale - 0.5f);
    const float tail = opsmith_mul_add_float32(t.r * t.r, opsmith_expm1_poly32(t.r), t.r_lo);
    const float half = opsmith_mul_add_float32(scale, tail, head);
    return opsmith_select_float32(__builtin_fabsf(x) < 0x1p-25f, x, half + half);
}

/* e^x - 1 in float64.
 * Method:  x = k ln 2 + r, and the result is (2^k - 1) + 2^k (e^r - 1), summed large terms first
 *          because they cancel exactly. It is formed at half size, as 2^k may overflow.
 * Domain:  every double. +inf above 709.78; -0 stays -0.
 * Error:   under 1.2 ULP, with or without FMA, sampled.
 * Coefficients: python -m codegen.fit expm1 */
OPSMITH_INLINE double opsmith_expm1_float64(double x) {
    const double limited = opsmith_clamp64(x, -40.0, 710.0);
    const opsmith_exp_reduced64 t = opsmith_exp_reduce64(limited, 1023 - 1);
    const double scale = opsmith_exp_power64(t.biased);
    const double head = opsmith_mul_add_float64(scale, t.r_hi, scale - 0.5);
    const double tail = opsmith_mul_add_float64(t.r * t.r, opsmith_expm1_poly64(t.r), t.r_lo);
    const double half = opsmith_mul_add_float64(scale, tail, head);
    return opsmith_select_float64(__builtin_fabs(x) < 0x1p-54, x, half + half);
}

#endif
