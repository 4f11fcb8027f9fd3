/* 2^x. */
#ifndef OPSMITH_MATH_EXP2_H
#define OPSMITH_MATH_EXP2_H

#include "opsmith/math/exp.h"
#include "opsmith/math/fitted/exp2.h"

/* 2^x in float32.
 * Method:  x = k + r with k an integer and |r| <= 1/2; a degree-6 polynomial gives 2^r.
 * Domain:  every float. +inf from 128 up, subnormal below -126, 0 from -150 down.
 * Error:   under 0.9 ULP with FMA and 1.1 without, over all 2^32 inputs.
 *          Exact at integers.
 * Coefficients: python -m codegen.fit exp2 */
OPSMITH_INLINE float opsmith_exp2_float32(float x) {
    const float rounder = OPSMITH_ROUNDER_F32 + OPSMITH_TWO_BIASES_F32;
    x = opsmith_clamp32(x, -OPSMITH_TWO_BIASES_F32, OPSMITH_TWO_BIASES_F32);
    const float shifted = x + rounder;
    const float r = x - (shifted - rounder);
    const float p = opsmith_mul_add_float32(opsmith_exp2_poly32(r), r, 1.0f);
    return opsmith_exp_scale32(p, opsmith_bits_float32(shifted));
}

/* 2^x in float64.
 * Method:  x = k + r with k an integer and |r| <= 1/2; a degree-11 polynomial gives 2^r.
 * Domain:  every double. +inf from 1024 up, subnormal below -1022, 0 from -1075 down.
 * Error:   under 0.9 ULP with FMA and 1.1 without, sampled.
 *          Exact at integers.
 * Coefficients: python -m codegen.fit exp2 */
OPSMITH_INLINE double opsmith_exp2_float64(double x) {
    const double rounder = OPSMITH_ROUNDER_F64 + OPSMITH_TWO_BIASES_F64;
    x = opsmith_clamp64(x, -OPSMITH_TWO_BIASES_F64, OPSMITH_TWO_BIASES_F64);
    const double shifted = x + rounder;
    const double r = x - (shifted - rounder);
    const double p = opsmith_mul_add_float64(opsmith_exp2_poly64(r), r, 1.0);
    return opsmith_exp_scale64(p, opsmith_bits_float64(shifted));
}

#endif
