/* log(1 + e^x) and log(e^x + e^y). */
#ifndef OPSMITH_MATH_SOFTPLUS_H
#define OPSMITH_MATH_SOFTPLUS_H

#include "opsmith/math/exact.h"
#include "opsmith/math/exp.h"
#include "opsmith/math/fitted/softplus.h"

/* log(1 + e + e_lo) for e in [0, 1], where no reduction is needed: with s = e / (2 + e),
 * log(1 + e) = 2 atanh(s) and 2 s = e - s e. */
OPSMITH_INLINE float opsmith_softplus_log1p32(float e, float e_lo) {
    /* Where s no longer matters, this keeps its powers from being slow subnormals. */
    const float kept = opsmith_select_float32(e > 0x1p-30f, e, opsmith_opaque32(0.0f));
    const float s = kept / (2.0f + kept);
    const float square = s * s;
    const float slope = opsmith_mul_add_float32(square, opsmith_softplus_poly32(square), -kept);
    return e + opsmith_mul_add_float32(s, opsmith_mul_add_float32(e_lo, -1.5f, slope), e_lo);
}

/* log(1 + e^x) in float32.
 * Method:  max(x, 0) + log(1 + e^-|x|).
 * Domain:  every float. Subnormal below -87.34, 0 below -103.98.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit exp softplus */
OPSMITH_INLINE float opsmith_softplus_float32(float x) {
    const float negative = opsmith_at_least32(-__builtin_fabsf(x), -OPSMITH_EXP_LIMIT_F32);
    const opsmith_exp_reduced32 t = opsmith_exp_reduce32(negative, OPSMITH_TWO_BIASES_F32);
    const float e = opsmith_exp_scale32(opsmith_exp_near_zero32(t.r), t.biased);
    return opsmith_at_least32(x, 0.0f) + opsmith_softplus_log1p32(e, 0.0f);
}

/* log(e^x + e^y) in float32.
 * Method:  max + log(1 + e^(min - max)), with the difference and the exponential kept as pairs.
 * Domain:  every pair of REALs. NaN if either is; otherwise +inf if either is.
 * Error:   2 ULP.
 *          Where a negative max cancels the logarithm, the error is absolute, under one epsilon.
 * Coefficients: python -m codegen.fit exp softplus */
OPSMITH_INLINE float opsmith_logaddexp_float32(float x, float y) {
    const float larger = opsmith_select_float32(x > y, x, y);
    const float smaller = opsmith_select_float32(y < x, y, x);
    const opsmith_pair32 gap = opsmith_two_sum32(smaller, -larger);
    const float lowest = opsmith_opaque32(-OPSMITH_EXP_LIMIT_F32);
    /* Equal infinities leave a NaN gap, which counts as a wide one. */
    const float gap_hi = opsmith_select_float32(gap.hi > lowest, gap.hi, lowest);
    opsmith_exp_reduced32 t = opsmith_exp_reduce32(gap_hi, OPSMITH_TWO_BIASES_F32);
    t.r_lo += opsmith_select_float32(gap.hi > lowest, gap.lo, opsmith_opaque32(0.0f));
    t.r = t.r_hi + t.r_lo;
    const opsmith_pair32 p = opsmith_fast_two_sum32(1.0f, t.r_hi + opsmith_exp_tail32(t));
    const float e = opsmith_exp_scale32(p.hi, t.biased);
    const float sum = larger + opsmith_softplus_log1p32(e, opsmith_exp_scale32(p.lo, t.biased));
    return opsmith_select_float32(x != x, x, sum);
}

OPSMITH_INLINE double opsmith_softplus_log1p64(double e, double e_lo) {
    /* Where s no longer matters, this keeps its powers from being slow subnormals. */
    const double kept = opsmith_select_float64(e > 0x1p-60, e, opsmith_opaque64(0.0));
    const double s = kept / (2.0 + kept);
    const double square = s * s;
    const double slope = opsmith_mul_add_float64(square, opsmith_softplus_poly64(square), -kept);
    return e + opsmith_mul_add_float64(s, opsmith_mul_add_float64(e_lo, -1.5, slope), e_lo);
}

/* log(1 + e^x) in float64.
 * Method:  max(x, 0) + log(1 + e^-|x|).
 * Domain:  every double. Subnormal below -708.40, 0 below -745.14.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit exp softplus */
OPSMITH_INLINE double opsmith_softplus_float64(double x) {
    const double negative = opsmith_at_least64(-__builtin_fabs(x), -OPSMITH_EXP_LIMIT_F64);
    const opsmith_exp_reduced64 t = opsmith_exp_reduce64(negative, OPSMITH_TWO_BIASES_F64);
    const double e = opsmith_exp_scale64(opsmith_exp_near_zero64(t.r), t.biased);
    return opsmith_at_least64(x, 0.0) + opsmith_softplus_log1p64(e, 0.0);
}

/* log(e^x + e^y) in float64.
 * Method:  max + log(1 + e^(min - max)), with the difference and the exponential kept as pairs.
 * Domain:  every pair of REALs. NaN if either is; otherwise +inf if either is.
 * Error:   2 ULP.
 *          Where a negative max cancels the logarithm, the error is absolute, under one epsilon.
 * Coefficients: python -m codegen.fit exp softplus */
OPSMITH_INLINE double opsmith_logaddexp_float64(double x, double y) {
    const double larger = opsmith_select_float64(x > y, x, y);
    const double smaller = opsmith_select_float64(y < x, y, x);
    const opsmith_pair64 gap = opsmith_two_sum64(smaller, -larger);
    const double lowest = opsmith_opaque64(-OPSMITH_EXP_LIMIT_F64);
    /* Equal infinities leave a NaN gap, which counts as a wide one. */
    const double gap_hi = opsmith_select_float64(gap.hi > lowest, gap.hi, lowest);
    opsmith_exp_reduced64 t = opsmith_exp_reduce64(gap_hi, OPSMITH_TWO_BIASES_F64);
    t.r_lo += opsmith_select_float64(gap.hi > lowest, gap.lo, opsmith_opaque64(0.0));
    t.r = t.r_hi + t.r_lo;
    const opsmith_pair64 p = opsmith_fast_two_sum64(1.0, t.r_hi + opsmith_exp_tail64(t));
    const double e = opsmith_exp_scale64(p.hi, t.biased);
    const double sum = larger + opsmith_softplus_log1p64(e, opsmith_exp_scale64(p.lo, t.biased));
    return opsmith_select_float64(x != x, x, sum);
}

#endif
