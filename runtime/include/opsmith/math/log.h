/* The natural logarithm, and the steps of it that other families share. */
#ifndef OPSMITH_MATH_LOG_H
#define OPSMITH_MATH_LOG_H

#include "opsmith/math/clamp.h"
#include "opsmith/math/fitted/exp.h"
#include "opsmith/math/fitted/log.h"

/* x = 2^k (1 + f) exactly, with k an integer and 1 + f between sqrt(1/2) and sqrt(2). */
typedef struct {
    float k, f;
    uint32_t exponent; /* k, in the place of an exponent field */
} opsmith_log_reduced32;

/* For a positive normal x. Any other gives some finite k and f. */
OPSMITH_INLINE opsmith_log_reduced32 opsmith_log_reduce_normal32(float x) {
    const uint32_t bits = opsmith_bits_float32(x);
    const uint32_t offset = bits - opsmith_bits_float32(OPSMITH_SQRT_HALF_F32);
    const uint32_t exponent = offset & (UINT32_MAX << 23);
    const float k = (float)((int32_t)offset >> 23);
    return (opsmith_log_reduced32){k, opsmith_from_bits_float32(bits - exponent) - 1.0f, exponent};
}

/* For a subnormal x too; then `exponent` is that of x scaled up. */
OPSMITH_INLINE opsmith_log_reduced32 opsmith_log_reduce32(float x) {
    const bool subnormal = x < 0x1p-126f;
    opsmith_log_reduced32 t = opsmith_log_reduce_normal32(opsmith_select_float32(subnormal, x * 0x1p23f, x));
    t.k -= opsmith_select_float32(subnormal, opsmith_opaque32(23.0f), 0.0f);
    return t;
}

/* log(1 + f) - f + addend, for a reduced f and a small addend. */
OPSMITH_INLINE float opsmith_log_tail32(float f, float addend) {
    return opsmith_mul_add_float32(f * f, opsmith_log_poly32(f), addend);
}

/* `finite` where x is positive and finite, and the logarithm of x elsewhere. */
OPSMITH_INLINE float opsmith_log_special32(float x, float finite) {
    float result = opsmith_select_float32(x < __builtin_inff(), finite, x);
    result = opsmith_select_float32(x == opsmith_opaque32(0.0f), -__builtin_inff(), result);
    return opsmith_select_float32(x < opsmith_opaque32(0.0f), __builtin_nanf(""), result);
}

/* log(x) in float32.
 * Method:  x = 2^k (1 + f); a degree-10 polynomial gives log(1 + f).
 * Domain:  every float. -inf at either zero, NaN below.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit log */
OPSMITH_INLINE float opsmith_log_float32(float x) {
    const opsmith_log_reduced32 t = opsmith_log_reduce32(x);
    const float rest = t.f + opsmith_log_tail32(t.f, t.k * OPSMITH_LN2_LO_F32);
    return opsmith_log_special32(x, opsmith_mul_add_float32(t.k, OPSMITH_LN2_HI_F32, rest));
}

typedef struct {
    double k, f;
    uint64_t exponent; /* k, in the place of an exponent field */
} opsmith_log_reduced64;

OPSMITH_INLINE opsmith_log_reduced64 opsmith_log_reduce_normal64(double x) {
    const uint64_t bits = opsmith_bits_float64(x);
    const uint64_t offset = bits - opsmith_bits_float64(OPSMITH_SQRT_HALF_F64);
    const uint64_t exponent = offset & (UINT64_MAX << 52);
    /* Only AVX-512 converts 64-bit integers, so k + 2048 is put in the low bits of 2^52. */
    const uint64_t shifted = (offset >> 52) ^ opsmith_bits_float64(0x1p52 + 2048);
    const double k = opsmith_from_bits_float64(shifted) - (0x1p52 + 2048);
    return (opsmith_log_reduced64){k, opsmith_from_bits_float64(bits - exponent) - 1.0, exponent};
}

OPSMITH_INLINE opsmith_log_reduced64 opsmith_log_reduce64(double x) {
    const bool subnormal = x < 0x1p-1022;
    opsmith_log_reduced64 t = opsmith_log_reduce_normal64(opsmith_select_float64(subnormal, x * 0x1p52, x));
    t.k -= opsmith_select_float64(subnormal, opsmith_opaque64(52.0), 0.0);
    return t;
}

/* As in float32, but a division is cheaper here than the 20 terms of a polynomial in f: with
 * s = f / (2 + f), log(1 + f) = 2 atanh(s) and 2 s = f - f^2 / 2 + s f^2 / 2. */
OPSMITH_INLINE double opsmith_log_tail64(double f, double addend) {
    const double s = f / (2.0 + f), square = s * s, half = 0.5 * f;
    const double slope = opsmith_mul_add_float64(square, opsmith_log_poly64(square), half * f);
    return opsmith_mul_add_float64(-half, f, opsmith_mul_add_float64(s, slope, addend));
}

OPSMITH_INLINE double opsmith_log_special64(double x, double finite) {
    double result = opsmith_select_float64(x < __builtin_inf(), finite, x);
    result = opsmith_select_float64(x == opsmith_opaque64(0.0), -__builtin_inf(), result);
    return opsmith_select_float64(x < opsmith_opaque64(0.0), __builtin_nan(""), result);
}

/* log(x) in float64.
 * Method:  x = 2^k (1 + f); a degree-15 polynomial in f / (2 + f) gives log(1 + f).
 * Domain:  every double. -inf at either zero, NaN below.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit log */
OPSMITH_INLINE double opsmith_log_float64(double x) {
    const opsmith_log_reduced64 t = opsmith_log_reduce64(x);
    const double rest = t.f + opsmith_log_tail64(t.f, t.k * OPSMITH_LN2_LO_F64);
    return opsmith_log_special64(x, opsmith_mul_add_float64(t.k, OPSMITH_LN2_HI_F64, rest));
}

#endif
