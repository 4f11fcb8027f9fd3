/* The derivative of gelu: Phi(x) + x phi(x), with phi the normal density. */
#ifndef OPSMITH_MATH_GELU_SLOPE_H
#define OPSMITH_MATH_GELU_SLOPE_H

#include "opsmith/math/erfc.h"
#include "opsmith/math/fitted/gelu_slope.h"

/* gelu'(x) in float32.
 * Method:  with a = |x|, gelu'(-a) = 1 - gelu'(a) is e^(-a^2 / 2) times the difference of a
 *          degree-7 polynomial in a / (a + 4), and a phi(0).
 * Domain:  every float. 0 below -13, where it is under 1e-35.
 * Error:   absolute, under two epsilon; below -1 also relative, under 1e-5.
 * Coefficients: python -m codegen.fit gelu_slope */
OPSMITH_INLINE float opsmith_gelu_slope_float32(float x) {
    const float a = opsmith_at_most32(__builtin_fabsf(x), OPSMITH_GELU_SLOPE_LIMIT_F32);
    const float u = a / (a + OPSMITH_GELU_SLOPE_PIVOT_F32);
    const float line = opsmith_mul_add_float32(a, -OPSMITH_NORMAL_PEAK_F32, 0.5f);
    const float factor = opsmith_mul_add_float32(opsmith_gelu_slope_poly32(u), u, line);
    const opsmith_exp_reduced32 t = opsmith_exp_reduce32(-0.5f * a * a, 127);
    const float below = opsmith_exp_near_zero32(t.r) * (opsmith_exp_power32(t.biased) * factor);
    const float slope = opsmith_select_float32(x > 0.0f, 1.0f - below, below);
    return opsmith_select_float32(x < -OPSMITH_GELU_SLOPE_LIMIT_F32, opsmith_opaque32(0.0f), slope);
}

/* gelu'(x) in float64.
 * Method:  the definition.
 * Domain:  every double.
 * Error:   absolute, under two epsilon; from -37 to -1 also relative, under 1e-12.
 * Coefficients: python -m codegen.fit gelu_slope */
OPSMITH_INLINE double opsmith_gelu_slope_float64(double x) {
    x = opsmith_clamp64(x, -40.0, 40.0);
    const double density = opsmith_exp_float64(-0.5 * x * x) * OPSMITH_NORMAL_PEAK_F64;
    return 0.5 * opsmith_erfc_float64(x * -OPSMITH_ROOT_HALF_F64) + x * density;
}

#endif
