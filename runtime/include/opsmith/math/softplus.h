/* log(1 + e^x). */
#ifndef OPSMITH_MATH_SOFTPLUS_H
#define OPSMITH_MATH_SOFTPLUS_H

#include "opsmith/math/exp.h"
#include "opsmith/math/fitted/softplus.h"

/* log(1 + e) for e in [0, 1], where no reduction is needed: with s = e / (2 + e),
 * log(1 + e) = 2 atanh(s) and 2 s = e - s e. */
OPSMITH_INLINE float opsmith_softplus_log1p32(float e) {
    /* Where s no longer matters, this keeps its powers from being slow subnormals. */
    const float kept = opsmith_select_float32(e > 0x1p-30f, e, opsmith_opaque32(0.0f));
    const float s = kept / (2.0f + kept);
    const float square = s * s;
    const float slope = opsmith_mul_add_float32(square, opsmith_softplus_poly32(square), -kept);
    return opsmith_mul_add_float32(s, slope, e);
}

/* log(1 + e^x) in float32.
 * Method:  max(x, 0) + log(1 + e^-|x|).
 * Domain:  every float. Subnormal below -87.34, 0 below -103.98.
 * Error:   under 2.0 ULP with FMA and 2.2 without, sampled.
 * Coefficients: python -m codegen.fit exp softplus */
OPSMITH_INLINE float opsmith_softplus_float32(float x) {
    const float negative = opsmith_at_least32(-__builtin_fabsf(x), -OPSMITH_EXP_LIMIT_F32);
    const opsmith_exp_reduced32 t = opsmith_exp_reduce32(negative, OPSMITH_TWO_BIASES_F32);
    const float e = opsmith_exp_scale32(opsmith_exp_near_zero32(t.r), t.biased);
    return opsmith_at_least32(x, 0.0f) + opsmith_softplus_log1p32(e);
}

OPSMITH_INLINE double opsmith_softplus_log1p64(double e) {
    /* Where s no longer matters, this keeps its powers from being slow subnormals. */
    const double kept = opsmith_select_float64(e > 0x1p-60, e, opsmith_opaque64(0.0));
    const double s = kept / (2.0 + kept);
    const double square = s * s;
    const double slope = opsmith_mul_add_float64(square, opsmith_softplus_poly64(square), -kept);
    return opsmith_mul_add_float64(s, slope, e);
}

/* log(1 + e^x) in float64.
 * Method:  max(x, 0) + log(1 + e^-|x|).
 * Domain:  every double. Subnormal below -708.40, 0 below -745.14.
 * Error:   under 1.9 ULP with FMA and 2.2 without, sampled.
 * Coefficients: python -m codegen.fit exp softplus */
OPSMITH_INLINE double opsmith_softplus_float64(double x) {
    const double negative = opsmith_at_least64(-__builtin_fabs(x), -OPSMITH_EXP_LIMIT_F64);
    const opsmith_exp_reduced64 t = opsmith_exp_reduce64(negative, OPSMITH_TWO_BIASES_F64);
    const double e = opsmith_exp_scale64(opsmith_exp_near_zero64(t.r), t.biased);
    return opsmith_at_least64(x, 0.0) + opsmith_softplus_log1p64(e);
}

#endif
