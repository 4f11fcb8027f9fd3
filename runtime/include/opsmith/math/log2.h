/* Logarithms to the bases 2 and 10. */
#ifndef OPSMITH_MATH_LOG2_H
#define OPSMITH_MATH_LOG2_H

#include "opsmith/math/exact.h"
#include "opsmith/math/fitted/log2.h"
#include "opsmith/math/log.h"

/* (hi + lo) log(1 + f) + addend, for a reduced f and a small addend. */
OPSMITH_INLINE float opsmith_log_times32(float f, float hi, float lo, float addend) {
    const float small = opsmith_mul_add_float32(f, lo, addend), tail = opsmith_log_tail32(f, -0.0f);
    return opsmith_product_plus32(f, hi, opsmith_mul_add_float32(tail, hi, small));
}

/* log2(x) in float32.
 * Method:  x = 2^k (1 + f), and the result is k + log(1 + f) / ln 2.
 * Domain:  every float. -inf at either zero, NaN below.
 * Error:   under 1.1 ULP with FMA and 1.3 without, over all 2^32 inputs.
 *          Exact at powers of 2.
 * Coefficients: python -m codegen.fit log log2 */
OPSMITH_INLINE float opsmith_log2_float32(float x) {
    const opsmith_log_reduced32 t = opsmith_log_reduce32(x);
    const float rest = opsmith_log_times32(t.f, OPSMITH_LOG2E_HI_F32, OPSMITH_LOG2E_LO_F32, -0.0f);
    return opsmith_log_special32(x, t.k + rest);
}

/* log10(x) in float32.
 * Method:  x = 2^k (1 + f), and the result is k log10(2) + log(1 + f) / ln 10.
 * Domain:  every float. -inf at either zero, NaN below.
 * Error:   under 1.0 ULP with FMA and 1.2 without, over all 2^32 inputs.
 *          Exact at powers of 10.
 * Coefficients: python -m codegen.fit log log2 */
OPSMITH_INLINE float opsmith_log10_float32(float x) {
    const opsmith_log_reduced32 t = opsmith_log_reduce32(x);
    const float rest = opsmith_log_times32(t.f, OPSMITH_LOG10E_HI_F32, OPSMITH_LOG10E_LO_F32,
                                           t.k * OPSMITH_LOG10_2_LO_F32);
    return opsmith_log_special32(x, opsmith_mul_add_float32(t.k, OPSMITH_LOG10_2_HI_F32, rest));
}

OPSMITH_INLINE double opsmith_log_times64(double f, double hi, double lo, double addend) {
    const double small = opsmith_mul_add_float64(f, lo, addend), tail = opsmith_log_tail64(f, -0.0);
    return opsmith_product_plus64(f, hi, opsmith_mul_add_float64(tail, hi, small));
}

/* log2(x) in float64.
 * Method:  x = 2^k (1 + f), and the result is k + log(1 + f) / ln 2.
 * Domain:  every double. -inf at either zero, NaN below.
 * Error:   under 1.0 ULP with FMA and 1.1 without, sampled.
 *          Exact at powers of 2.
 * Coefficients: python -m codegen.fit log log2 */
OPSMITH_INLINE double opsmith_log2_float64(double x) {
    const opsmith_log_reduced64 t = opsmith_log_reduce64(x);
    const double rest = opsmith_log_times64(t.f, OPSMITH_LOG2E_HI_F64, OPSMITH_LOG2E_LO_F64, -0.0);
    return opsmith_log_special64(x, t.k + rest);
}

/* log10(x) in float64.
 * Method:  x = 2^k (1 + f), and the result is k log10(2) + log(1 + f) / ln 10.
 * Domain:  every double. -inf at either zero, NaN below.
 * Error:   under 0.9 ULP, with or without FMA, sampled.
 *          Exact at powers of 10.
 * Coefficients: python -m codegen.fit log log2 */
OPSMITH_INLINE double opsmith_log10_float64(double x) {
    const opsmith_log_reduced64 t = opsmith_log_reduce64(x);
    const double rest = opsmith_log_times64(t.f, OPSMITH_LOG10E_HI_F64, OPSMITH_LOG10E_LO_F64,
                                           t.k * OPSMITH_LOG10_2_LO_F64);
    return opsmith_log_special64(x, opsmith_mul_add_float64(t.k, OPSMITH_LOG10_2_HI_F64, rest));
}

#endif
