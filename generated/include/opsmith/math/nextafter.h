/* Generated from stdlib/math/nextafter.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_NEXTAFTER_H
#define OPSMITH_MATH_NEXTAFTER_H

#include "opsmith/vector.h"

/* The bits of a positive float count up with its value. */
OPSMITH_INLINE f32xN nextafter_f32xN(f32xN x, f32xN y) {
    const f32xN size = abs_f32xN(x);
    const f32xN side = select_f32xN(equal_f32xN(x, splat_f32xN(0.0f)), y, x);
    const u32xN t = (u32xN)size;
    const u32xN t2 = select_u32xN(less_f32xN(size, copysign_f32xN(splat_f32xN(1.0f), side) * y), t + 1u, t - 1u);
    const f32xN moved = (f32xN)t2;
    return select_f32xN(or_m32xN(less_f32xN(x, y), less_f32xN(y, x)), copysign_f32xN(moved, side), select_f32xN(equal_f32xN(x, y), y, x + y));
}

OPSMITH_INLINE float opsmith_nextafter_float32(float x, float y) {
    return lane_f32xN(nextafter_f32xN(splat_f32xN(x), splat_f32xN(y)), 0);
}

OPSMITH_INLINE f64xN nextafter_f64xN(f64xN x, f64xN y) {
    const f64xN size = abs_f64xN(x);
    const f64xN side = select_f64xN(equal_f64xN(x, splat_f64xN(0.0)), y, x);
    const u64xN t = (u64xN)size;
    const u64xN t2 = select_u64xN(less_f64xN(size, copysign_f64xN(splat_f64xN(1.0), side) * y), t + UINT64_C(1), t - UINT64_C(1));
    const f64xN moved = (f64xN)t2;
    return select_f64xN(or_m64xN(less_f64xN(x, y), less_f64xN(y, x)), copysign_f64xN(moved, side), select_f64xN(equal_f64xN(x, y), y, x + y));
}

OPSMITH_INLINE double opsmith_nextafter_float64(double x, double y) {
    return lane_f64xN(nextafter_f64xN(splat_f64xN(x), splat_f64xN(y)), 0);
}

/* Among the float16 numbers. */
OPSMITH_INLINE f32xN nextafter_float16_f32xN(f32xN x, f32xN y) {
    const f32xN t = round_to_float16_f32xN(x);
    const f32xN t2 = round_to_float16_f32xN(y);
    const f32xN size = abs_f32xN(t);
    const f32xN side = select_f32xN(equal_f32xN(t, splat_f32xN(0.0f)), t2, t);
    const f32xN gap = max_f32xN(splat_f32xN(5.9604645e-08f), size * 0.00061035156f);
    const f32xN inward = select_f32xN(equal_f32xN(size, splat_f32xN(__builtin_inff())), splat_f32xN(65504.0f), size - gap);
    const f32xN t3 = select_f32xN(less_f32xN(size, copysign_f32xN(splat_f32xN(1.0f), side) * t2), size + gap, inward);
    const f32xN moved = round_to_float16_f32xN(t3);
    return select_f32xN(or_m32xN(less_f32xN(t, t2), less_f32xN(t2, t)), copysign_f32xN(moved, side), select_f32xN(equal_f32xN(t, t2), t2, t + t2));
}

OPSMITH_INLINE float opsmith_nextafter_float16_float32(float x, float y) {
    return lane_f32xN(nextafter_float16_f32xN(splat_f32xN(x), splat_f32xN(y)), 0);
}

/* Among the bfloat16 numbers. */
OPSMITH_INLINE f32xN nextafter_bfloat16_f32xN(f32xN x, f32xN y) {
    const f32xN t = round_to_bfloat16_f32xN(x);
    const f32xN t2 = round_to_bfloat16_f32xN(y);
    const f32xN size = abs_f32xN(t);
    const f32xN side = select_f32xN(equal_f32xN(t, splat_f32xN(0.0f)), t2, t);
    const f32xN gap = max_f32xN(splat_f32xN(9.1835e-41f), size * 0.0048828125f);
    const f32xN inward = select_f32xN(equal_f32xN(size, splat_f32xN(__builtin_inff())), splat_f32xN(3.3895314e+38f), size - gap);
    const f32xN t3 = select_f32xN(less_f32xN(size, copysign_f32xN(splat_f32xN(1.0f), side) * t2), size + gap, inward);
    const f32xN moved = round_to_bfloat16_f32xN(t3);
    return select_f32xN(or_m32xN(less_f32xN(t, t2), less_f32xN(t2, t)), copysign_f32xN(moved, side), select_f32xN(equal_f32xN(t, t2), t2, t + t2));
}

OPSMITH_INLINE float opsmith_nextafter_bfloat16_float32(float x, float y) {
    return lane_f32xN(nextafter_bfloat16_f32xN(splat_f32xN(x), splat_f32xN(y)), 0);
}

#endif
