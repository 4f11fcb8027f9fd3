/* The cube root. */
#ifndef OPSMITH_MATH_CBRT_H
#define OPSMITH_MATH_CBRT_H

#include "opsmith/math/exp.h"
#include "opsmith/math/fitted/cbrt.h"
#include "opsmith/math/log.h"

/* The cube root of x in float32.
 * Method:  |x| = 8^q w. A rough root y of w is cut to 8 bits, so that y^3 is exact, and then
 *          multiplied by a degree-4 polynomial for (1 + e)^(1/3), where e = (w - y^3) / y^3.
 * Domain:  every float. Zeros and infinities stay as they are.
 * Error:   under 0.6 ULP, with or without FMA, sampled.
 *          Exact at cubes.
 * Coefficients: python -m codegen.fit cbrt */
OPSMITH_INLINE float opsmith_cbrt_float32(float x) {
    const float a = __builtin_fabsf(x), rounder = OPSMITH_ROUNDER_F32 + 127;
    const opsmith_log_reduced32 t = opsmith_log_reduce32(a);
    const float q_shifted = opsmith_mul_add_float32(t.k, 1.0f / 3, rounder);
    const float rest_shifted = opsmith_mul_add_float32(q_shifted - rounder, -3.0f, t.k + rounder);
    const float w = (1.0f + t.f) * opsmith_exp_power32(opsmith_bits_float32(rest_shifted));
    const uint32_t rough = opsmith_bits_float32(opsmith_cbrt_rough_poly32(w));
    const float y = opsmith_from_bits_float32(rough & (UINT32_MAX << 16));
    const float cube = y * y * y;
    const float e = (w - cube) / cube;
    const float root = opsmith_mul_add_float32(y * e, opsmith_cbrt_poly32(e), y);
    const float finite = root * opsmith_exp_power32(opsmith_bits_float32(q_shifted));
    const bool ordinary = a + a > a; /* not 0, inf or NaN */
    return opsmith_select_float32(ordinary, __builtin_copysignf(finite, x), x);
}

/* The cube root of x in float64.
 * Method:  |x| = 8^q w. A rough root y of w is cut to 17 bits, so that y^3 is exact, and then
 *          multiplied by a degree-6 polynomial for (1 + e)^(1/3), where e = (w - y^3) / y^3.
 * Domain:  every double. Zeros and infinities stay as they are.
 * Error:   under 0.6 ULP, with or without FMA, sampled.
 *          Exact at cubes.
 * Coefficients: python -m codegen.fit cbrt */
OPSMITH_INLINE double opsmith_cbrt_float64(double x) {
    const double a = __builtin_fabs(x), rounder = OPSMITH_ROUNDER_F64 + 1023;
    const opsmith_log_reduced64 t = opsmith_log_reduce64(a);
    const double q_shifted = opsmith_mul_add_float64(t.k, 1.0 / 3, rounder);
    const double rest_shifted = opsmith_mul_add_float64(q_shifted - rounder, -3.0, t.k + rounder);
    const double w = (1.0 + t.f) * opsmith_exp_power64(opsmith_bits_float64(rest_shifted));
    const uint64_t rough = opsmith_bits_float64(opsmith_cbrt_rough_poly64(w));
    const double y = opsmith_from_bits_float64(rough & (UINT64_MAX << 36));
    const double cube = y * y * y;
    const double e = (w - cube) / cube;
    const double root = opsmith_mul_add_float64(y * e, opsmith_cbrt_poly64(e), y);
    const double finite = root * opsmith_exp_power64(opsmith_bits_float64(q_shifted));
    const bool ordinary = a + a > a; /* not 0, inf or NaN */
    return opsmith_select_float64(ordinary, __builtin_copysign(finite, x), x);
}

#endif
