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

/* Reduces x = scaled / unit, for a positive normal `scaled` and a power of two. Other inputs give
 * some finite k and f. */
OPSMITH_INLINE opsmith_log_reduced32 opsmith_log_reduce_scaled32(float scaled, float unit) {
    const uint32_t bottom = opsmith_bits_float32(OPSMITH_SQRT_HALF_F32);
    const uint32_t offset = opsmith_bits_float32(scaled) - bottom;
    const uint32_t fraction = offset & ~(UINT32_MAX << 23);
    const uint32_t total = offset + opsmith_bits_float32(1.0f) - opsmith_bits_float32(unit);
    const float k = (float)((int32_t)total >> 23);
    const float f = opsmith_from_bits_float32(bottom + fraction) - 1.0f;
    return (opsmith_log_reduced32){k, f, total - fraction};
}

OPSMITH_INLINE opsmith_log_reduced32 opsmith_log_reduce32(float x) {
    const float one = opsmith_opaque32(1.0f);
    const float unit = opsmith_select_float32(x < __FLT_MIN__, 0x1p23f * one, one);
    return opsmith_log_reduce_scaled32(x * unit, unit);
}

/* log(1 + f) - f + addend, for a reduced f and a small addend. */
OPSMITH_INLINE float opsmith_log_tail32(float f, float addend) {
    return opsmith_mul_add_float32(f * f, opsmith_log_poly32(f), addend);
}

/* `finite` where x is positive and finite, and the logarithm of x elsewhere. */
OPSMITH_INLINE float opsmith_log_special32(float x, float finite) {
    const float least = x - __FLT_MAX__; /* below log(x), unless x is inf or NaN */
    float result = opsmith_select_float32(finite > least, finite, least);
    result = opsmith_select_float32(x == opsmith_opaque32(0.0f), -__builtin_inff(), result);
    return opsmith_select_float32(x < opsmith_opaque32(0.0f), __builtin_nanf(""), result);
}

/* log(x) in float32.
 * Method:  x = 2^k (1 + f); a degree-10 polynomial gives log(1 + f).
 * Domain:  every float. -inf at either zero, NaN below.
 * Error:   under 0.9 ULP with FMA and 1.0 without, over all 2^32 inputs.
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

OPSMITH_INLINE opsmith_log_reduced64 opsmith_log_reduce_scaled64(double scaled, double unit) {
    const uint64_t bottom = opsmith_bits_float64(OPSMITH_SQRT_HALF_F64);
    const uint64_t offset = opsmith_bits_float64(scaled) - bottom;
    const uint64_t fraction = offset & ~(UINT64_MAX << 52);
    const uint64_t total = offset + opsmith_bits_float64(1.0) - opsmith_bits_float64(unit);
    /* Only AVX-512 converts 64-bit integers, so k + 2048 is put in the low bits of 2^52. */
    const double shift = 0x1p52 + 2048;
    const double k = opsmith_from_bits_float64((total >> 52) ^ opsmith_bits_float64(shift)) - shift;
    const double f = opsmith_from_bits_float64(bottom + fraction) - 1.0;
    return (opsmith_log_reduced64){k, f, total - fraction};
}

OPSMITH_INLINE opsmith_log_reduced64 opsmith_log_reduce64(double x) {
    const double one = opsmith_opaque64(1.0);
    const double unit = opsmith_select_float64(x < __DBL_MIN__, 0x1p52 * one, one);
    return opsmith_log_reduce_scaled64(x * unit, unit);
}

/* As in float32, but a division is cheaper here than the 20 terms of a polynomial in f: with
 * s = f / (2 + f), log(1 + f) = 2 atanh(s) and 2 s = f - f^2 / 2 + s f^2 / 2. */
OPSMITH_INLINE double opsmith_log_tail64(double f, double addend) {
    const double s = f / (2.0 + f), square = s * s, half = 0.5 * f;
    const double slope = opsmith_mul_add_float64(square, opsmith_log_poly64(square), half * f);
    return opsmith_mul_add_float64(-half, f, opsmith_mul_add_float64(s, slope, addend));
}

OPSMITH_INLINE double opsmith_log_special64(double x, double finite) {
    const double least = x - __DBL_MAX__; /* below log(x), unless x is inf or NaN */
    double result = opsmith_select_float64(finite > least, finite, least);
    result = opsmith_select_float64(x == opsmith_opaque64(0.0), -__builtin_inf(), result);
    return opsmith_select_float64(x < opsmith_opaque64(0.0), __builtin_nan(""), result);
}

/* log(x) in float64.
 * Method:  x = 2^k (1 + f); a degree-15 polynomial in f / (2 + f) gives log(1 + f).
 * Domain:  every double. -inf at either zero, NaN below.
 * Error:   under 0.8 ULP with FMA and 0.9 without, sampled.
 * Coefficients: python -m codegen.fit log */
OPSMITH_INLINE double opsmith_log_float64(double x) {
    const opsmith_log_reduced64 t = opsmith_log_reduce64(x);
    const double rest = t.f + opsmith_log_tail64(t.f, t.k * OPSMITH_LN2_LO_F64);
    return opsmith_log_special64(x, opsmith_mul_add_float64(t.k, OPSMITH_LN2_HI_F64, rest));
}

#endif
