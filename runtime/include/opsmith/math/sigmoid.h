/* The logistic function, and x times it. */
#ifndef OPSMITH_MATH_SIGMOID_H
#define OPSMITH_MATH_SIGMOID_H

#include "opsmith/math/exp.h"

/* Here the scaled 2^k below is exactly 0, so that -inf causes no slow underflow. */
#define OPSMITH_SIGMOID_FLOOR_F32 (-132.4f)
#define OPSMITH_SIGMOID_FLOOR_F64 (-886.5)

/* With x = k ln 2 + r, this is 2^k / (2^k + e^-r). Scaling both sides up keeps them normal, and
 * leaves subnormal results to the division. */
OPSMITH_INLINE float opsmith_sigmoid_above_floor32(float x) {
    const opsmith_exp_reduced32 t = opsmith_exp_reduce32(opsmith_at_most32(x, 20.0f), 127 + 64);
    const float scale = opsmith_exp_power32(t.biased);
    return scale / opsmith_mul_add_float32(opsmith_exp_near_zero32(-t.r), 0x1p64f, scale);
}

/* 1 / (1 + e^-x) in float32.
 * Method:  one exponential and one division, as above.
 * Domain:  every float. Subnormal below -87.34, 0 below -103.98.
 * Error:   under 2.5 ULP, with or without FMA, over all 2^32 inputs.
 * Coefficients: python -m codegen.fit exp */
OPSMITH_INLINE float opsmith_sigmoid_float32(float x) {
    return opsmith_sigmoid_above_floor32(opsmith_at_least32(x, OPSMITH_SIGMOID_FLOOR_F32));
}

/* x / (1 + e^-x) in float32.
 * Method:  x times the logistic function.
 * Domain:  every float. -inf gives -0.
 * Error:   under 2.5 ULP, with or without FMA, over all 2^32 inputs.
 *          Below -1 the error is absolute, under one epsilon.
 * Coefficients: python -m codegen.fit exp */
OPSMITH_INLINE float opsmith_silu_float32(float x) {
    x = opsmith_at_least32(x, OPSMITH_SIGMOID_FLOOR_F32);
    return x * opsmith_sigmoid_above_floor32(x);
}

OPSMITH_INLINE double opsmith_sigmoid_above_floor64(double x) {
    const opsmith_exp_reduced64 t = opsmith_exp_reduce64(opsmith_at_most64(x, 40.0), 1023 + 256);
    const double scale = opsmith_exp_power64(t.biased);
    return scale / opsmith_mul_add_float64(opsmith_exp_near_zero64(-t.r), 0x1p256, scale);
}

/* 1 / (1 + e^-x) in float64.
 * Method:  one exponential and one division, as above.
 * Domain:  every double. Subnormal below -708.40, 0 below -745.14.
 * Error:   under 2.0 ULP, with or without FMA, sampled.
 * Coefficients: python -m codegen.fit exp */
OPSMITH_INLINE double opsmith_sigmoid_float64(double x) {
    return opsmith_sigmoid_above_floor64(opsmith_at_least64(x, OPSMITH_SIGMOID_FLOOR_F64));
}

/* x / (1 + e^-x) in float64.
 * Method:  x times the logistic function.
 * Domain:  every double. -inf gives -0.
 * Error:   under 2.4 ULP, with or without FMA, sampled.
 *          Below -1 the error is absolute, under one epsilon.
 * Coefficients: python -m codegen.fit exp */
OPSMITH_INLINE double opsmith_silu_float64(double x) {
    x = opsmith_at_least64(x, OPSMITH_SIGMOID_FLOOR_F64);
    return x * opsmith_sigmoid_above_floor64(x);
}

#endif
