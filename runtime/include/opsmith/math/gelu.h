/* x Phi(x), with Phi the normal distribution function, and its approximation by tanh. */
#ifndef OPSMITH_MATH_GELU_H
#define OPSMITH_MATH_GELU_H

#include "opsmith/math/erfc.h"
#include "opsmith/math/fitted/exp2.h"
#include "opsmith/math/fitted/gelu.h"

/* gelu(x) in float32.
 * Method:  max(x, 0) - a Phi(-a) with a = |x|; a degree-12 polynomial gives log2(Phi(-a)).
 * Domain:  every float. -0 far below zero, and at -inf.
 * Error:   4 ULP.
 *          Below -1 the error is absolute, under one epsilon, but 9 bits are right for bfloat16.
 * Coefficients: python -m codegen.fit gelu */
OPSMITH_INLINE float opsmith_gelu_float32(float x) {
    const float rounder = OPSMITH_ROUNDER_F32 + 64; /* a factor of 2^64 keeps the tail normal */
    const float a = opsmith_at_most32(__builtin_fabsf(x), OPSMITH_GELU_LIMIT_F32);
    const float slope = opsmith_gelu_poly32(a);
    const float shifted = opsmith_mul_add_float32(a, slope, rounder);
    const float r = opsmith_residual32(rounder - shifted, -a, slope);
    const float p = opsmith_mul_add_float32(opsmith_exp2_poly32(r), r, 1.0f);
    const uint32_t tail = opsmith_bits_float32(p) + (opsmith_bits_float32(shifted) << 23);
    const float loss = a * opsmith_from_bits_float32(tail);
    return opsmith_mul_add_float32(loss, -0x1p-65f, opsmith_at_least32(x, -0.0f));
}

/* gelu(x) in float64.
 * Method:  max(x, 0) - a Phi(-a) with a = |x|, where 2 Phi(-a) is e^(-a^2 / 2) / (1 + a) times a
 *          degree-22 polynomial in a / (a + 6).
 * Domain:  every double. -0 far below zero, and at -inf.
 * Error:   4 ULP.
 * Coefficients: python -m codegen.fit gelu */
OPSMITH_INLINE double opsmith_gelu_float64(double x) {
    const double a = opsmith_at_most64(__builtin_fabs(x), OPSMITH_GELU_LIMIT_F64);
    const double u = a / (a + OPSMITH_GELU_PIVOT_F64);
    const double excess = u * opsmith_gelu_poly64(opsmith_mul_add_float64(u, 2.0, -1.0));
    const double loss = opsmith_erfc_gaussian64(a, 0.5 * a, excess) * (a / (1.0 + a));
    return opsmith_mul_add_float64(loss, -0x1p-65, opsmith_at_least64(x, -0.0));
}

/* x (1 + tanh(u)) / 2 in float32, where u = sqrt(2 / pi) (x + 0.044715 x^3).
 * Method:  x / (1 + 2^w), with the linear part of w = -2u / ln 2 left unrounded.
 * Domain:  every float. -0 far below zero, and at -inf.
 * Error:   4 ULP.
 *          Below -1 the error is absolute, under one epsilon.
 * Coefficients: python -m codegen.fit gelu */
OPSMITH_INLINE float opsmith_gelu_tanh_float32(float x) {
    /* 2^w may overflow before the result underflows, so the divisor is scaled by 2^-64. */
    const float scale = 0x1p-64f, rounder = OPSMITH_ROUNDER_F32 + (127 - 64);
    const float saturated = 6.0f; /* the result rounds to x from here on */
    const float y = opsmith_clamp32(x, -11.0f, saturated);
    const float bend =
        opsmith_mul_add_float32(y * y, -OPSMITH_GELU_CUBIC_F32, -OPSMITH_GELU_LINEAR_LO_F32);
    const float shifted = opsmith_mul_add_float32(y, bend - OPSMITH_GELU_LINEAR_HI_F32, rounder);
    const float linear = opsmith_residual32(rounder - shifted, y, OPSMITH_GELU_LINEAR_HI_F32);
    const float r = opsmith_mul_add_float32(y, bend, linear);
    const float p = opsmith_mul_add_float32(opsmith_exp2_poly32(r), r, 1.0f);
    const float power = opsmith_exp_power32(opsmith_bits_float32(shifted));
    const float result = y / opsmith_mul_add_float32(p, power, scale) * scale;
    return opsmith_select_float32(x > opsmith_opaque32(saturated), x, result);
}

/* x (1 + tanh(u)) / 2 in float64, where u = sqrt(2 / pi) (x + 0.044715 x^3).
 * Method:  x / (1 + 2^w), with the linear part of w = -2u / ln 2 left unrounded.
 * Domain:  every double. -0 far below zero, and at -inf.
 * Error:   4 ULP.
 *          Below -1 the error is absolute, under one epsilon.
 * Coefficients: python -m codegen.fit gelu */
OPSMITH_INLINE double opsmith_gelu_tanh_float64(double x) {
    /* 2^w may overflow before the result underflows, so the divisor is scaled by 2^-512. */
    const double scale = 0x1p-512, rounder = OPSMITH_ROUNDER_F64 + (1023 - 512);
    const double saturated = 8.0; /* the result rounds to x from here on */
    const double y = opsmith_clamp64(x, -22.0, saturated);
    const double bend =
        opsmith_mul_add_float64(y * y, -OPSMITH_GELU_CUBIC_F64, -OPSMITH_GELU_LINEAR_LO_F64);
    const double shifted = opsmith_mul_add_float64(y, bend - OPSMITH_GELU_LINEAR_HI_F64, rounder);
    const double linear = opsmith_residual64(rounder - shifted, y, OPSMITH_GELU_LINEAR_HI_F64);
    const double r = opsmith_mul_add_float64(y, bend, linear);
    const double p = opsmith_mul_add_float64(opsmith_exp2_poly64(r), r, 1.0);
    const double power = opsmith_exp_power64(opsmith_bits_float64(shifted));
    const double result = y / opsmith_mul_add_float64(p, power, scale) * scale;
    return opsmith_select_float64(x > opsmith_opaque64(saturated), x, result);
}

#endif
