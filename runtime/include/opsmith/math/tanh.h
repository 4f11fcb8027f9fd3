/* The hyperbolic tangent. */
#ifndef OPSMITH_MATH_TANH_H
#define OPSMITH_MATH_TANH_H

#include "opsmith/math/exp.h"
#include "opsmith/math/fitted/tanh.h"

/* tanh(x) in float32.
 * Method:  |x| = k ln 2 + r with 0 <= r < ln 2. A degree-4 polynomial in r^2 gives
 *          h = r coth r - 1, and e^2r = (1 + h + r) / (1 + h - r). So one division gives what tanh
 *          lacks of r when k = 0, and what it lacks of 1 otherwise.
 * Domain:  every float. -0 stays -0.
 * Error:   under 1.5 ULP, with or without FMA, over all 2^32 inputs.
 * Coefficients: python -m codegen.fit tanh */
OPSMITH_INLINE float opsmith_tanh_float32(float x) {
    const float a = opsmith_at_most32(__builtin_fabsf(x), 10.0f);
    const float lowered = opsmith_mul_add_float32(a, OPSMITH_LOG2E_F32, -0.499f); /* rounds down */
    const float shifted = lowered + OPSMITH_ROUNDER_F32;
    const float k = shifted - OPSMITH_ROUNDER_F32;
    const float r = opsmith_mul_add_float32(k, -OPSMITH_TANH_LN2_F32, a);
    const float scale = opsmith_exp_power32(2 * opsmith_bits_float32(shifted) + 127); /* 4^k */
    const float square = r * r;
    const float h = square * opsmith_tanh_poly32(square);
    const float divisor = opsmith_mul_add_float32(scale, h + r, h - r) + (scale + 1.0f);
    const bool small = k == 0.0f;
    const float lack = opsmith_select_float32(small, r * h, 1.0f + (h - r)) / divisor;
    const float start = opsmith_select_float32(small, a, opsmith_opaque32(1.0f));
    return __builtin_copysignf(opsmith_mul_add_float32(lack, -2.0f, start), x);
}

/* tanh(x) in float64.
 * Method:  |x| = k ln 2 + r with 0 <= r < ln 2. A degree-9 polynomial in r^2 gives
 *          h = r coth r - 1, and e^2r = (1 + h + r) / (1 + h - r). So one division gives what tanh
 *          lacks of r when k = 0, and what it lacks of 1 otherwise.
 * Domain:  every double. -0 stays -0.
 * Error:   under 1.5 ULP, with or without FMA, sampled.
 * Coefficients: python -m codegen.fit tanh */
OPSMITH_INLINE double opsmith_tanh_float64(double x) {
    const double a = opsmith_at_most64(__builtin_fabs(x), 20.0);
    const double lowered = opsmith_mul_add_float64(a, OPSMITH_LOG2E_F64, -0.499); /* rounds down */
    const double shifted = lowered + OPSMITH_ROUNDER_F64;
    const double k = shifted - OPSMITH_ROUNDER_F64;
    const double r = opsmith_mul_add_float64(k, -OPSMITH_TANH_LN2_F64, a);
    const double scale = opsmith_exp_power64(2 * opsmith_bits_float64(shifted) + 1023); /* 4^k */
    const double square = r * r;
    const double h = square * opsmith_tanh_poly64(square);
    const double divisor = opsmith_mul_add_float64(scale, h + r, h - r) + (scale + 1.0);
    const bool small = k == 0.0;
    const double lack = opsmith_select_float64(small, r * h, 1.0 + (h - r)) / divisor;
    const double start = opsmith_select_float64(small, a, opsmith_opaque64(1.0));
    return __builtin_copysign(opsmith_mul_add_float64(lack, -2.0, start), x);
}

#endif
