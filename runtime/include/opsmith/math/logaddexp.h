/* log(e^x + e^y). */
#ifndef OPSMITH_MATH_LOGADDEXP_H
#define OPSMITH_MATH_LOGADDEXP_H

#include "opsmith/math/exact.h"
#include "opsmith/math/exp.h"
#include "opsmith/math/log1p.h"

/* log(e^x + e^y) in float32.
 * Method:  max + log(1 + e^(min - max)), with the difference and the exponential kept as pairs.
 * Domain:  every pair of REALs. NaN if either is; otherwise +inf if either is.
 * Error:   under 1.4 ULP with FMA and 1.5 without, sampled.
 *          Where a negative max cancels the logarithm, the error is absolute, under one epsilon.
 * Coefficients: python -m codegen.fit exp log */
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
    const opsmith_pair32 head = opsmith_fast_two_sum32(1.0f, t.r_hi);
    const opsmith_pair32 p = opsmith_fast_two_sum32(head.hi, head.lo + opsmith_exp_tail32(t));
    const float e = opsmith_exp_scale32(p.hi, t.biased);
    const float e_lo = opsmith_exp_scale32(p.lo, t.biased);
    const float sum = larger + opsmith_log1p_sum32(e, e_lo, -0.0f);
    return opsmith_select_float32(x != x, x, sum);
}

/* log(e^x + e^y) in float64.
 * Method:  max + log(1 + e^(min - max)), with the difference and the exponential kept as pairs.
 * Domain:  every pair of REALs. NaN if either is; otherwise +inf if either is.
 * Error:   under 1.3 ULP, with or without FMA, sampled.
 *          Where a negative max cancels the logarithm, the error is absolute, under one epsilon.
 * Coefficients: python -m codegen.fit exp log */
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
    const opsmith_pair64 head = opsmith_fast_two_sum64(1.0, t.r_hi);
    const opsmith_pair64 p = opsmith_fast_two_sum64(head.hi, head.lo + opsmith_exp_tail64(t));
    const double e = opsmith_exp_scale64(p.hi, t.biased);
    const double e_lo = opsmith_exp_scale64(p.lo, t.biased);
    const double sum = larger + opsmith_log1p_sum64(e, e_lo, -0.0);
    return opsmith_select_float64(x != x, x, sum);
}

#endif
