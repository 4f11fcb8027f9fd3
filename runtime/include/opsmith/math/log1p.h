/* log(1 + x), and the inverse hyperbolic functions, which are built on it. */
#ifndef OPSMITH_MATH_LOG1P_H
#define OPSMITH_MATH_LOG1P_H

#include "opsmith/math/exact.h"
#include "opsmith/math/log.h"

/* log(1 + hi + lo) + doublings ln 2, for a finite hi > -1 and lo of about its last place. */
OPSMITH_INLINE float opsmith_log1p_sum32(float hi, float lo, float doublings) {
    const float sum = 1.0f + hi;
    const opsmith_log_reduced32 t = opsmith_log_reduce_scaled32(sum, 1.0f);
    /* What the sum lost is divided by 2^k (1 + f). Both are doubled, as 2^-k may be subnormal. */
    const float scale = opsmith_from_bits_float32(opsmith_bits_float32(2.0f) - t.exponent);
    const float lost = (hi - (sum - 1.0f) + lo) * scale;
    const float slope = opsmith_mul_add_float32(t.f, 0.42f, -0.52f);
    const float reciprocal = opsmith_mul_add_float32(slope, t.f, 0.5f); /* near 1 / (2 + 2 f) */
    const float k = t.k + doublings;
    const float small = opsmith_mul_add_float32(lost, reciprocal, k * OPSMITH_LN2_LO_F32);
    return opsmith_mul_add_float32(k, OPSMITH_LN2_HI_F32, t.f + opsmith_log_tail32(t.f, small));
}

/* log(1 + x) in float32.
 * Method:  the logarithm of 1 + x as rounded, corrected to first order for the rounding.
 * Domain:  every float. -inf at -1, NaN below; -0 stays -0.
 * Error:   under 1.0 ULP with FMA and 1.1 without, over all 2^32 inputs.
 * Coefficients: python -m codegen.fit log */
OPSMITH_INLINE float opsmith_log1p_float32(float x) {
    const float result = opsmith_log_special32(1.0f + x, opsmith_log1p_sum32(x, -0.0f, -0.0f));
    return opsmith_select_float32(__builtin_fabsf(x) < 0x1p-24f, x, result);
}

/* asinh(x) in float32.
 * Method:  log1p(a + a^2 / (1 + sqrt(1 + a^2))) with a = |x|; log1p(a) + ln 2 for a huge a.
 * Domain:  every float. -0 stays -0.
 * Error:   under 1.3 ULP, with or without FMA, over all 2^32 inputs.
 * Coefficients: python -m codegen.fit log */
OPSMITH_INLINE float opsmith_asinh_float32(float x) {
    const float a = __builtin_fabsf(x), zero = opsmith_opaque32(0.0f);
    const bool huge = a > 0x1p26f;
    const float b = opsmith_select_float32(huge, zero, a);
    const float root = __builtin_sqrtf(opsmith_mul_add_float32(b, b, 1.0f));
    const opsmith_pair32 sum = opsmith_fast_two_sum32(a, b * b / (1.0f + root));
    const float doublings = opsmith_select_float32(huge, 1.0f, zero);
    const float finite = opsmith_log1p_sum32(sum.hi, sum.lo, doublings);
    return opsmith_select_float32(a < __builtin_inff(), __builtin_copysignf(finite, x), x);
}

/* acosh(x) in float32.
 * Method:  log1p(d + sqrt(d^2 + 2 d)) with d = x - 1 and the root refined to a pair;
 *          log1p(d) + ln 2 for a huge x.
 * Domain:  every float. NaN below 1.
 * Error:   under 0.9 ULP with FMA and 1.0 without, sampled.
 * Coefficients: python -m codegen.fit log */
OPSMITH_INLINE float opsmith_acosh_float32(float x) {
    const float d = x - 1.0f, zero = opsmith_opaque32(0.0f);
    const bool huge = x > 0x1p23f;
    const float b = opsmith_select_float32(huge, zero, d);
    const float root = __builtin_sqrtf(opsmith_mul_add_float32(b, b, b + b));
    const float residual = opsmith_mul_add_float32(b, b, opsmith_residual32(b + b, root, root));
    const float root_lo = residual / opsmith_mul_add_float32(root, 2.0f, 0x1p-60f); /* not 0/0 */
    const opsmith_pair32 sum = opsmith_fast_two_sum32(root, d);
    const float doublings = opsmith_select_float32(huge, 1.0f, zero);
    const float finite = opsmith_log1p_sum32(sum.hi, sum.lo + root_lo, doublings);
    const float result = opsmith_select_float32(x < __builtin_inff(), finite, x);
    return opsmith_select_float32(x < 1.0f, __builtin_nanf(""), result);
}

/* atanh(x) in float32.
 * Method:  log1p(2 a + 2 a^2 / (1 - a)) / 2 with a = |x|.
 * Domain:  every float. Infinite at -1 and 1, NaN beyond; -0 stays -0.
 * Error:   under 1.4 ULP, with or without FMA, over all 2^32 inputs.
 * Coefficients: python -m codegen.fit log */
OPSMITH_INLINE float opsmith_atanh_float32(float x) {
    const float a = __builtin_fabsf(x), gap = 1.0f - a;
    const opsmith_pair32 sum = opsmith_two_sum32(a + a, (a + a) * a / gap);
    const float finite = 0.5f * opsmith_log1p_sum32(sum.hi, sum.lo, -0.0f);
    const float edge = opsmith_select_float32(gap == 0.0f, __builtin_inff(), __builtin_nanf(""));
    return __builtin_copysignf(opsmith_select_float32(gap > 0.0f, finite, edge), x);
}

OPSMITH_INLINE double opsmith_log1p_sum64(double hi, double lo, double doublings) {
    const double sum = 1.0 + hi;
    const opsmith_log_reduced64 t = opsmith_log_reduce_scaled64(sum, 1.0);
    /* What the sum lost is divided by 2^k (1 + f). Both are doubled, as 2^-k may be subnormal. */
    const double scale = opsmith_from_bits_float64(opsmith_bits_float64(2.0) - t.exponent);
    const double lost = (hi - (sum - 1.0) + lo) * scale;
    const double slope = opsmith_mul_add_float64(t.f, 0.42, -0.52);
    const double reciprocal = opsmith_mul_add_float64(slope, t.f, 0.5); /* near 1 / (2 + 2 f) */
    const double k = t.k + doublings;
    const double small = opsmith_mul_add_float64(lost, reciprocal, k * OPSMITH_LN2_LO_F64);
    return opsmith_mul_add_float64(k, OPSMITH_LN2_HI_F64, t.f + opsmith_log_tail64(t.f, small));
}

/* log(1 + x) in float64.
 * Method:  the logarithm of 1 + x as rounded, corrected to first order for the rounding.
 * Domain:  every double. -inf at -1, NaN below; -0 stays -0.
 * Error:   under 0.8 ULP, with or without FMA, sampled.
 * Coefficients: python -m codegen.fit log */
OPSMITH_INLINE double opsmith_log1p_float64(double x) {
    const double result = opsmith_log_special64(1.0 + x, opsmith_log1p_sum64(x, -0.0, -0.0));
    return opsmith_select_float64(__builtin_fabs(x) < 0x1p-53, x, result);
}

/* asinh(x) in float64.
 * Method:  log1p(a + a^2 / (1 + sqrt(1 + a^2))) with a = |x|; log1p(a) + ln 2 for a huge a.
 * Domain:  every double. -0 stays -0.
 * Error:   under 1.3 ULP, with or without FMA, sampled.
 * Coefficients: python -m codegen.fit log */
OPSMITH_INLINE double opsmith_asinh_float64(double x) {
    const double a = __builtin_fabs(x), zero = opsmith_opaque64(0.0);
    const bool huge = a > 0x1p54;
    const double b = opsmith_select_float64(huge, zero, a);
    const double root = __builtin_sqrt(opsmith_mul_add_float64(b, b, 1.0));
    const opsmith_pair64 sum = opsmith_fast_two_sum64(a, b * b / (1.0 + root));
    const double doublings = opsmith_select_float64(huge, 1.0, zero);
    const double finite = opsmith_log1p_sum64(sum.hi, sum.lo, doublings);
    return opsmith_select_float64(a < __builtin_inf(), __builtin_copysign(finite, x), x);
}

/* acosh(x) in float64.
 * Method:  log1p(d + sqrt(d^2 + 2 d)) with d = x - 1 and the root refined to a pair;
 *          log1p(d) + ln 2 for a huge x.
 * Domain:  every double. NaN below 1.
 * Error:   under 0.8 ULP, with or without FMA, sampled.
 * Coefficients: python -m codegen.fit log */
OPSMITH_INLINE double opsmith_acosh_float64(double x) {
    const double d = x - 1.0, zero = opsmith_opaque64(0.0);
    const bool huge = x > 0x1p52;
    const double b = opsmith_select_float64(huge, zero, d);
    const double root = __builtin_sqrt(opsmith_mul_add_float64(b, b, b + b));
    const double residual = opsmith_mul_add_float64(b, b, opsmith_residual64(b + b, root, root));
    const double root_lo = residual / opsmith_mul_add_float64(root, 2.0, 0x1p-60); /* not 0/0 */
    const opsmith_pair64 sum = opsmith_fast_two_sum64(root, d);
    const double doublings = opsmith_select_float64(huge, 1.0, zero);
    const double finite = opsmith_log1p_sum64(sum.hi, sum.lo + root_lo, doublings);
    const double result = opsmith_select_float64(x < __builtin_inf(), finite, x);
    return opsmith_select_float64(x < 1.0, __builtin_nan(""), result);
}

/* atanh(x) in float64.
 * Method:  log1p(2 a + 2 a^2 / (1 - a)) / 2 with a = |x|.
 * Domain:  every double. Infinite at -1 and 1, NaN beyond; -0 stays -0.
 * Error:   under 1.3 ULP, with or without FMA, sampled.
 * Coefficients: python -m codegen.fit log */
OPSMITH_INLINE double opsmith_atanh_float64(double x) {
    const double a = __builtin_fabs(x), gap = 1.0 - a;
    const opsmith_pair64 sum = opsmith_two_sum64(a + a, (a + a) * a / gap);
    const double finite = 0.5 * opsmith_log1p_sum64(sum.hi, sum.lo, -0.0);
    const double edge = opsmith_select_float64(gap == 0.0, __builtin_inf(), __builtin_nan(""));
    return __builtin_copysign(opsmith_select_float64(gap > 0.0, finite, edge), x);
}

#endif
