/* Inverse tangent, of a ratio or of a point. */
#ifndef OPSMITH_MATH_ATAN_H
#define OPSMITH_MATH_ATAN_H

#include "opsmith/math/clamp.h"
#include "opsmith/math/fitted/atan.h"

/* eighths pi / 4 + atan(t), for |t| <= 1/2. Where the leading terms cancel, their sum is exact. */
OPSMITH_INLINE float opsmith_atan_sum32(float eighths, float t) {
    const float square = t * t, lo = eighths * OPSMITH_ATAN_ONE_LO_F32;
    return opsmith_mul_add_float32(eighths, OPSMITH_ATAN_ONE_HI_F32, t) +
           opsmith_mul_add_float32(t * square, opsmith_atan_poly32(square), lo);
}

/* atan(x) in float32.
 * Method:  a degree-11 polynomial in x up to 1/2, in (x - 1) / (x + 1) up to 2, then in -1 / x.
 * Domain:  every float.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit atan */
OPSMITH_INLINE float opsmith_atan_float32(float x) {
    const float one = opsmith_opaque32(1.0f);
    const float a = opsmith_at_most32(__builtin_fabsf(x), 0x1p30f); /* 0 * inf would be NaN */
    /* Turning the point (1, a) back by 0, 1 or 2 eighths: these are its cosine and sine, scaled. */
    const float cosine = opsmith_select_float32(a <= 2.0f, one, 0.0f);
    const float sine = opsmith_select_float32(a > 0.5f, one, 0.0f);
    const float t =
        opsmith_mul_add_float32(a, cosine, -sine) / opsmith_mul_add_float32(a, sine, cosine);
    return __builtin_copysignf(opsmith_atan_sum32(1.0f + sine - cosine, t), x);
}

/* atan2(y, x) in float32.
 * Method:  the nearest axis or diagonal, plus the arctangent of the slope against it.
 * Domain:  every pair of floats, with the zeros and infinities of C's Annex F.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit atan */
OPSMITH_INLINE float opsmith_atan2_float32(float y, float x) {
    const float one = opsmith_opaque32(1.0f), across = __builtin_fabsf(x), up = __builtin_fabsf(y);
    const bool steep = up > across;
    float small = opsmith_select_float32(steep, across, up);
    float large = opsmith_select_float32(steep, up, across);
    const float scale = opsmith_select_float32(small > 1.0f, 0.5f * one, one);
    small *= scale; /* so that their sum can't overflow */
    large *= scale;
    const bool diagonal = (small + small >= large) & (large > 0.0f);
    const float rise = small - opsmith_select_float32(diagonal, large, 0.0f);
    const float run = large + opsmith_select_float32(diagonal, small, 0.0f);
    const float t = opsmith_select_float32(small == large, 0.0f, rise / run); /* 0/0, inf/inf */
    /* The angle is mirrored in the diagonal if steep, and in the y axis if x is negative. */
    const float side = __builtin_copysignf(1.0f, x), turn = __builtin_copysignf(1.0f, across - up);
    const float from_diagonal = opsmith_select_float32(diagonal, 0.0f, turn);
    const float eighths = 2.0f - opsmith_mul_add_float32(side, from_diagonal, side);
    return __builtin_copysignf(opsmith_atan_sum32(eighths, t * (side * turn)), y);
}

/* eighths pi / 4 + atan(t), for |t| <= 1/2. Where the leading terms cancel, their sum is exact. */
OPSMITH_INLINE double opsmith_atan_sum64(double eighths, double t) {
    const double square = t * t, lo = eighths * OPSMITH_ATAN_ONE_LO_F64;
    return opsmith_mul_add_float64(eighths, OPSMITH_ATAN_ONE_HI_F64, t) +
           opsmith_mul_add_float64(t * square, opsmith_atan_poly64(square), lo);
}

/* atan(x) in float64.
 * Method:  a degree-25 polynomial in x up to 1/2, in (x - 1) / (x + 1) up to 2, then in -1 / x.
 * Domain:  every double.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit atan */
OPSMITH_INLINE double opsmith_atan_float64(double x) {
    const double one = opsmith_opaque64(1.0);
    const double a = opsmith_at_most64(__builtin_fabs(x), 0x1p60); /* 0 * inf would be NaN */
    /* Turning the point (1, a) back by 0, 1 or 2 eighths: these are its cosine and sine, scaled. */
    const double cosine = opsmith_select_float64(a <= 2.0, one, 0.0);
    const double sine = opsmith_select_float64(a > 0.5, one, 0.0);
    const double t =
        opsmith_mul_add_float64(a, cosine, -sine) / opsmith_mul_add_float64(a, sine, cosine);
    return __builtin_copysign(opsmith_atan_sum64(1.0 + sine - cosine, t), x);
}

/* atan2(y, x) in float64.
 * Method:  the nearest axis or diagonal, plus the arctangent of the slope against it.
 * Domain:  every pair of doubles, with the zeros and infinities of C's Annex F.
 * Error:   2 ULP.
 * Coefficients: python -m codegen.fit atan */
OPSMITH_INLINE double opsmith_atan2_float64(double y, double x) {
    const double one = opsmith_opaque64(1.0), across = __builtin_fabs(x), up = __builtin_fabs(y);
    const bool steep = up > across;
    double small = opsmith_select_float64(steep, across, up);
    double large = opsmith_select_float64(steep, up, across);
    const double scale = opsmith_select_float64(small > 1.0, 0.5 * one, one);
    small *= scale; /* so that their sum can't overflow */
    large *= scale;
    const bool diagonal = (small + small >= large) & (large > 0.0);
    const double rise = small - opsmith_select_float64(diagonal, large, 0.0);
    const double run = large + opsmith_select_float64(diagonal, small, 0.0);
    const double t = opsmith_select_float64(small == large, 0.0, rise / run); /* 0/0, inf/inf */
    /* The angle is mirrored in the diagonal if steep, and in the y axis if x is negative. */
    const double side = __builtin_copysign(1.0, x), turn = __builtin_copysign(1.0, across - up);
    const double from_diagonal = opsmith_select_float64(diagonal, 0.0, turn);
    const double eighths = 2.0 - opsmith_mul_add_float64(side, from_diagonal, side);
    return __builtin_copysign(opsmith_atan_sum64(eighths, t * (side * turn)), y);
}

#endif
