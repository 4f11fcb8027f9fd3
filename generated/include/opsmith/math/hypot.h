/* Generated from stdlib/math/hypot.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_HYPOT_H
#define OPSMITH_MATH_HYPOT_H

#include "opsmith/vector.h"

/* sqrt(x^2 + y^2).
 * Method:  just that.
 * Domain:  every pair of floats. An infinity gives +inf, even beside NaN.
 * Hard:    where the squares overflow or underflow. Both are then scaled by a power of two.
 * Error:   under 1.3 ULP. */
OPSMITH_OUTLINE f32xN hypot_hard_f32xN(f32xN x, f32xN y, f32xN usual, m32xN wanted) {
    const f32xN t = abs_f32xN(x);
    const f32xN t2 = abs_f32xN(y);
    const m32xN t3 = or_m32xN(equal_f32xN(t, splat_f32xN(__builtin_inff())), equal_f32xN(t2, splat_f32xN(__builtin_inff())));
    const f32xN larger = max_f32xN(t2, t);
    const f32xN t4 = select_f32xN(less_f32xN(larger, splat_f32xN(9.094947e-13f)), splat_f32xN(1.23794004e+27f), splat_f32xN(1.0f));
    const f32xN scale = select_f32xN(less_f32xN(splat_f32xN(1099511600000.0f), larger), splat_f32xN(8.077936e-28f), t4);
    const f32xN t5 = x * scale;
    const f32xN t6 = y * scale;
    const f32xN length = sqrt_f32xN(mul_add_f32xN(t5, t5, t6 * t6)) / scale;
    return select_f32xN(wanted, select_f32xN(t3, splat_f32xN(__builtin_inff()), length), usual);
}

OPSMITH_INLINE f32xN hypot_f32xN(f32xN x, f32xN y) {
    const f32xN total = mul_add_f32xN(x, x, y * y);
    const m32xN is_tiny = and_m32xN(less_f32xN(total, splat_f32xN(9.8607613e-32f)), not_equal_f32xN((f32xN)((u32xN)x | (u32xN)y), splat_f32xN(0.0f)));
    const f32xN provisional = sqrt_f32xN(total);
    const m32xN hard_lanes = or_m32xN(is_tiny, not_m32xN(less_f32xN(total, splat_f32xN(__builtin_inff()))));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return hypot_hard_f32xN(x, y, provisional, hard_lanes);
}

OPSMITH_INLINE float opsmith_hypot_float32(float x, float y) {
    return lane_f32xN(hypot_f32xN(splat_f32xN(x), splat_f32xN(y)), 0);
}

OPSMITH_OUTLINE f64xN hypot_hard_f64xN(f64xN x, f64xN y, f64xN usual, m64xN wanted) {
    const f64xN t = abs_f64xN(x);
    const f64xN t2 = abs_f64xN(y);
    const m64xN t3 = or_m64xN(equal_f64xN(t, splat_f64xN(__builtin_inf())), equal_f64xN(t2, splat_f64xN(__builtin_inf())));
    const f64xN larger = max_f64xN(t2, t);
    const f64xN t4 = select_f64xN(less_f64xN(larger, splat_f64xN(3.8725919148493183e-121)), splat_f64xN(5.260135901548374e+210), splat_f64xN(1.0));
    const f64xN scale = select_f64xN(less_f64xN(splat_f64xN(2.5822498780869086e+120), larger), splat_f64xN(1.90109156629516e-211), t4);
    const f64xN t5 = x * scale;
    const f64xN t6 = y * scale;
    const f64xN length = sqrt_f64xN(mul_add_f64xN(t5, t5, t6 * t6)) / scale;
    return select_f64xN(wanted, select_f64xN(t3, splat_f64xN(__builtin_inf()), length), usual);
}

OPSMITH_INLINE f64xN hypot_f64xN(f64xN x, f64xN y) {
    const f64xN total = mul_add_f64xN(x, x, y * y);
    const m64xN is_tiny = and_m64xN(less_f64xN(total, splat_f64xN(1.0020841800044864e-292)), not_equal_f64xN((f64xN)((u64xN)x | (u64xN)y), splat_f64xN(0.0)));
    const f64xN provisional = sqrt_f64xN(total);
    const m64xN hard_lanes = or_m64xN(is_tiny, not_m64xN(less_f64xN(total, splat_f64xN(__builtin_inf()))));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return hypot_hard_f64xN(x, y, provisional, hard_lanes);
}

OPSMITH_INLINE double opsmith_hypot_float64(double x, double y) {
    return lane_f64xN(hypot_f64xN(splat_f64xN(x), splat_f64xN(y)), 0);
}

#endif
