/* Generated from stdlib/math/sigmoid.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_SIGMOID_H
#define OPSMITH_MATH_SIGMOID_H

#include "opsmith/vector.h"

/* 1 / (1 + e^-x).
 * Method:  x = k ln 2 + r, and the result is 2^k / (2^k + e^-r).
 * Domain:  every float. 0 below -103.98 (float64: -745.14).
 * Error:   under 2.5 ULP. */
OPSMITH_INLINE f32xN sigmoid_f32xN(f32xN x) {
    const f32xN t = min_f32xN(splat_f32xN(20.0f), max_f32xN(splat_f32xN(-132.4f), x));
    const f32xN shifted = mul_add_f32xN(t, splat_f32xN(1.442695f), splat_f32xN(12583103.0f));
    const f32xN scale = (f32xN)((u32xN)shifted << 23u);
    const f32xN k = shifted - 12583103.0f;
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), t);
    const f32xN r = mul_add_f32xN(k, splat_f32xN(-1.4286068e-06f), r_hi);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.0013820955f), r, splat_f32xN(-0.008368684f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, r, splat_f32xN(0.041668266f)), r, splat_f32xN(-0.16666521f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, r, splat_f32xN(0.49999994f)), r, splat_f32xN(-1.0f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, r, splat_f32xN(1.0f)), splat_f32xN(1.8446744e+19f), scale);
    return scale / t5;
}

OPSMITH_INLINE float opsmith_sigmoid_float32(float x) {
    return lane_f32xN(sigmoid_f32xN(splat_f32xN(x)), 0);
}

OPSMITH_INLINE f64xN sigmoid_f64xN(f64xN x) {
    const f64xN t = min_f64xN(splat_f64xN(40.0), max_f64xN(splat_f64xN(-886.5), x));
    const f64xN shifted = mul_add_f64xN(t, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441057023.0));
    const f64xN scale = (f64xN)((u64xN)shifted << UINT64_C(52));
    const f64xN k = shifted - 6755399441057023.0;
    const f64xN r_hi = mul_add_f64xN(k, splat_f64xN(-0.6931471805601177), t);
    const f64xN r = mul_add_f64xN(k, splat_f64xN(1.7239444525614835e-13), r_hi);
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), t2, splat_f64xN(2.480149294505734e-05));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(0.0013888888943891199)), t2, splat_f64xN(0.041666666666528275));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(-2.5006789683681465e-08), t2, splat_f64xN(-2.755756084392312e-06));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(-0.00019841269541993612)), t2, splat_f64xN(-0.008333333333473353));
    const f64xN t7 = mul_add_f64xN(t4, r, mul_add_f64xN(t6, t2, splat_f64xN(-0.16666666666666458)));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, r, splat_f64xN(0.5000000000000011)), r, splat_f64xN(-1.0));
    const f64xN t9 = mul_add_f64xN(mul_add_f64xN(t8, r, splat_f64xN(1.0)), splat_f64xN(1.157920892373162e+77), scale);
    return scale / t9;
}

OPSMITH_INLINE double opsmith_sigmoid_float64(double x) {
    return lane_f64xN(sigmoid_f64xN(splat_f64xN(x)), 0);
}

/* x / (1 + e^-x).
 * Method:  x times the logistic function.
 * Domain:  every float. -inf gives -0.
 * Error:   under 2.5 ULP. Below -1 the error is absolute, under one epsilon. */
OPSMITH_INLINE f32xN silu_f32xN(f32xN x) {
    const f32xN floored = max_f32xN(splat_f32xN(-132.4f), x);
    const f32xN t = min_f32xN(splat_f32xN(20.0f), floored);
    const f32xN shifted = mul_add_f32xN(t, splat_f32xN(1.442695f), splat_f32xN(12583103.0f));
    const f32xN scale = (f32xN)((u32xN)shifted << 23u);
    const f32xN k = shifted - 12583103.0f;
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), t);
    const f32xN r = mul_add_f32xN(k, splat_f32xN(-1.4286068e-06f), r_hi);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.0013820955f), r, splat_f32xN(-0.008368684f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, r, splat_f32xN(0.041668266f)), r, splat_f32xN(-0.16666521f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, r, splat_f32xN(0.49999994f)), r, splat_f32xN(-1.0f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, r, splat_f32xN(1.0f)), splat_f32xN(1.8446744e+19f), scale);
    return floored * (scale / t5);
}

OPSMITH_INLINE float opsmith_silu_float32(float x) {
    return lane_f32xN(silu_f32xN(splat_f32xN(x)), 0);
}

OPSMITH_INLINE f64xN silu_f64xN(f64xN x) {
    const f64xN floored = max_f64xN(splat_f64xN(-886.5), x);
    const f64xN t = min_f64xN(splat_f64xN(40.0), floored);
    const f64xN shifted = mul_add_f64xN(t, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441057023.0));
    const f64xN scale = (f64xN)((u64xN)shifted << UINT64_C(52));
    const f64xN k = shifted - 6755399441057023.0;
    const f64xN r_hi = mul_add_f64xN(k, splat_f64xN(-0.6931471805601177), t);
    const f64xN r = mul_add_f64xN(k, splat_f64xN(1.7239444525614835e-13), r_hi);
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), t2, splat_f64xN(2.480149294505734e-05));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(0.0013888888943891199)), t2, splat_f64xN(0.041666666666528275));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(-2.5006789683681465e-08), t2, splat_f64xN(-2.755756084392312e-06));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(-0.00019841269541993612)), t2, splat_f64xN(-0.008333333333473353));
    const f64xN t7 = mul_add_f64xN(t4, r, mul_add_f64xN(t6, t2, splat_f64xN(-0.16666666666666458)));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, r, splat_f64xN(0.5000000000000011)), r, splat_f64xN(-1.0));
    const f64xN t9 = mul_add_f64xN(mul_add_f64xN(t8, r, splat_f64xN(1.0)), splat_f64xN(1.157920892373162e+77), scale);
    return floored * (scale / t9);
}

OPSMITH_INLINE double opsmith_silu_float64(double x) {
    return lane_f64xN(silu_f64xN(splat_f64xN(x)), 0);
}

#endif
