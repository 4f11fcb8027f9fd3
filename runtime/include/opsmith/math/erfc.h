/* The complementary error function. */
#ifndef OPSMITH_MATH_ERFC_H
#define OPSMITH_MATH_ERFC_H

#include "opsmith/math/exact.h"
#include "opsmith/math/exp.h"
#include "opsmith/math/fitted/erfc.h"

/* (1 + excess) e^(-a b) 2^64. The last factor keeps it normal until the caller's final product. */
OPSMITH_INLINE float opsmith_erfc_gaussian32(float a, float b, float excess) {
    const float rounder = OPSMITH_ROUNDER_F32 + (127 + 64);
    const float shifted = opsmith_mul_add_float32(a * b, -OPSMITH_LOG2E_F32, rounder);
    const float k = shifted - rounder;
    const float r_hi = opsmith_residual32(k * -OPSMITH_LN2_HI_F32, a, b);
    const float r_lo = k * -OPSMITH_LN2_LO_F32;
    const float growth =
        r_hi + opsmith_exp_tail32((opsmith_exp_reduced32){.r = r_hi + r_lo, .r_lo = r_lo});
    const float both = growth + opsmith_mul_add_float32(growth, excess, excess);
    const float power = opsmith_exp_power32(opsmith_bits_float32(shifted));
    return opsmith_mul_add_float32(both, power, power);
}

/* erfc(x) in float32.
 * Method:  e^(-x^2) / (1 + 2x) times a degree-9 polynomial in x / (x + 2); 2 - erfc(-x) below 0.
 * Domain:  every float. Subnormal above 9.20, 0 above 10.06.
 * Error:   4 ULP.
 * Coefficients: python -m codegen.fit erfc */
OPSMITH_INLINE float opsmith_erfc_float32(float x) {
    const float a = opsmith_at_most32(__builtin_fabsf(x), OPSMITH_ERFC_LIMIT_F32);
    const float u = a / (a + OPSMITH_ERFC_PIVOT_F32);
    const float excess = u * opsmith_erfc_poly32(opsmith_mul_add_float32(u, 2.0f, -1.0f));
    const float tail =
        opsmith_erfc_gaussian32(a, a, excess) / opsmith_mul_add_float32(a, 2.0f, 1.0f);
    const float side = __builtin_copysignf(1.0f, x);
    return opsmith_mul_add_float32(tail, side * 0x1p-64f, 1.0f - side);
}

/* (1 + excess) e^(-a b) 2^64. The last factor keeps it normal until the caller's final product. */
OPSMITH_INLINE double opsmith_erfc_gaussian64(double a, double b, double excess) {
    const double rounder = OPSMITH_ROUNDER_F64 + (1023 + 64);
    const double shifted = opsmith_mul_add_float64(a * b, -OPSMITH_LOG2E_F64, rounder);
    const double k = shifted - rounder;
    const double r_hi = opsmith_residual64(k * -OPSMITH_LN2_HI_F64, a, b);
    const double r_lo = k * -OPSMITH_LN2_LO_F64;
    const double growth =
        r_hi + opsmith_exp_tail64((opsmith_exp_reduced64){.r = r_hi + r_lo, .r_lo = r_lo});
    const double both = growth + opsmith_mul_add_float64(growth, excess, excess);
    const double power = opsmith_exp_power64(opsmith_bits_float64(shifted));
    return opsmith_mul_add_float64(both, power, power);
}

/* erfc(x) in float64.
 * Method:  e^(-x^2) / (1 + 2x) times a degree-22 polynomial in x / (x + 4); 2 - erfc(-x) below 0.
 * Domain:  every double. Subnormal above 26.55, 0 above 27.23.
 * Error:   4 ULP.
 * Coefficients: python -m codegen.fit erfc */
OPSMITH_INLINE double opsmith_erfc_float64(double x) {
    const double a = opsmith_at_most64(__builtin_fabs(x), OPSMITH_ERFC_LIMIT_F64);
    const double u = a / (a + OPSMITH_ERFC_PIVOT_F64);
    const double excess = u * opsmith_erfc_poly64(opsmith_mul_add_float64(u, 2.0, -1.0));
    const double tail =
        opsmith_erfc_gaussian64(a, a, excess) / opsmith_mul_add_float64(a, 2.0, 1.0);
    const double side = __builtin_copysign(1.0, x);
    return opsmith_mul_add_float64(tail, side * 0x1p-64, 1.0 - side);
}

#endif
