/* The derivative of lgamma. */
#ifndef OPSMITH_MATH_DIGAMMA_H
#define OPSMITH_MATH_DIGAMMA_H

#include "opsmith/math/fitted/digamma.h"
#include "opsmith/math/log.h"
#include "opsmith/math/tan.h"

/* digamma(x) for x > 0. */
OPSMITH_INLINE double opsmith_digamma_positive(double x) {
    double steps = 0.0;
    for (; x < OPSMITH_DIGAMMA_ASYMPTOTIC_FROM_F64; x += 1.0) steps += 1.0 / x;
    const double inverse = 1.0 / x, square = inverse * inverse;
    const double remainder = square * opsmith_digamma_poly64(square) - 0.5 * inverse;
    return opsmith_log_float64(x) - steps + remainder;
}

/* digamma(x) in float64.
 * Method:  digamma(x + 1) - 1 / x up to 6, then a fitted asymptotic formula; below 0, reflection.
 * Domain:  every double. -1 / x at either zero; NaN at the negative integers and at -inf.
 * Error:   about 1e-15, relative where the result exceeds 1 and absolute elsewhere.
 * Coefficients: python -m codegen.fit digamma */
OPSMITH_OUTLINE double opsmith_digamma_float64(double x) {
    if (!(x < 0.0)) return opsmith_digamma_positive(x);
    const double pi = 2 * OPSMITH_QUARTER_TURN_HI_F64;
    const double fraction = x - __builtin_rint(x);
    if (fraction == 0.0) return __builtin_nan("");
    return opsmith_digamma_positive(1.0 - x) - pi / opsmith_tan_fast_float64(pi * fraction);
}

/* digamma(x) in float32: the float64 one, rounded. */
OPSMITH_OUTLINE float opsmith_digamma_float32(float x) { return (float)opsmith_digamma_float64(x); }

#endif
