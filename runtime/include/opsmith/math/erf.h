/* The error function. */
#ifndef OPSMITH_MATH_ERF_H
#define OPSMITH_MATH_ERF_H

#include "opsmith/math/clamp.h"
#include "opsmith/math/fitted/erf.h"

/* erf(x) in float32.
 * Method:  a degree-13 polynomial below 1; above, 1 - p(x - 1)^4 with p of degree 8.
 * Domain:  every float.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit erf */
OPSMITH_INLINE float opsmith_erf_float32(float x) {
    const float a = opsmith_at_most32(__builtin_fabsf(x), OPSMITH_ERF_LIMIT_F32);
    const float near = opsmith_mul_add_float32(a, opsmith_erf_near_poly32(a * a), a);
    const float root = opsmith_erf_far_poly32(a - 1.0f), square = root * root;
    const float far = opsmith_mul_add_float32(-square, square, 1.0f);
    return __builtin_copysignf(opsmith_select_float32(a < 1.0f, near, far), x);
}

/* erf(x) in float64.
 * Method:  a degree-23 polynomial below 1; above, 1 - p(x - 1)^4 with p of degree 20.
 * Domain:  every double.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit erf */
OPSMITH_INLINE double opsmith_erf_float64(double x) {
    const double a = opsmith_at_most64(__builtin_fabs(x), OPSMITH_ERF_LIMIT_F64);
    const double near = opsmith_mul_add_float64(a, opsmith_erf_near_poly64(a * a), a);
    const double root = opsmith_erf_far_poly64(a - 1.0), square = root * root;
    const double far = opsmith_mul_add_float64(-square, square, 1.0);
    return __builtin_copysign(opsmith_select_float64(a < 1.0, near, far), x);
}

#endif
