/* Generated from stdlib/math/remainder.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_REMAINDER_H
#define OPSMITH_MATH_REMAINDER_H

#include "opsmith/math/huge_quotient.h"
#include "opsmith/vector.h"

/* x % y.
 * Method:  the whole part of |x| / |y| is right or one too many, and the exact remainder of that
 *          tells which.
 * Domain:  every pair of floats.
 * Hard:    a quotient too large for every integer near it to be a float.
 * Error:   correctly rounded. */
#if OPSMITH_HAS_FMA
OPSMITH_OUTLINE f32xN remainder_hard_f32xN(f32xN x, f32xN y, f32xN result, m32xN wanted) {
    const f32xN flags = select_f32xN(wanted, splat_f32xN(1), splat_f32xN(0));
    for (int k = 0; k < OPSMITH_LANES32; k++) {
        if (flags[k] != 0) result[k] = opsmith_huge_remainder32(x[k], y[k]);
    }
    return result;
}

OPSMITH_INLINE f32xN remainder_f32xN(f32xN x, f32xN y) {
    const f32xN sign = copysign_f32xN(splat_f32xN(1.0f), x) * y;
    const f32xN a = abs_f32xN(x);
    const f32xN b = abs_f32xN(y);
    const f32xN t = a / b;
    const f32xN t2 = floor_f32xN(t);
    const f32xN t3 = select_f32xN(equal_f32xN(t2, splat_f32xN(0.0f)), a, mul_add_f32xN(-t2, b, a));
    const f32xN r = select_f32xN(less_f32xN(t3, splat_f32xN(0.0f)), t3 + b, t3);
    const m32xN steps_down = and_m32xN(less_f32xN(sign, splat_f32xN(0.0f)), less_f32xN(splat_f32xN(0.0f), r));
    const m32xN t4 = and_m32xN(less_equal_f32xN(splat_f32xN(16777216.0f), t), less_f32xN(a, splat_f32xN(__builtin_inff())));
    const m32xN is_hard = and_m32xN(t4, less_f32xN(splat_f32xN(0.0f), b));
    const f32xN provisional = copysign_f32xN(select_f32xN(steps_down, b - r, r), y);
    const m32xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return remainder_hard_f32xN(x, y, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN remainder_hard_f32xN(f32xN x, f32xN y, f32xN result, m32xN wanted) {
    const f32xN flags = select_f32xN(wanted, splat_f32xN(1), splat_f32xN(0));
    for (int k = 0; k < OPSMITH_LANES32; k++) {
        if (flags[k] != 0) result[k] = opsmith_huge_remainder32(x[k], y[k]);
    }
    return result;
}

OPSMITH_INLINE f32xN remainder_f32xN(f32xN x, f32xN y) {
    const f32xN sign = copysign_f32xN(splat_f32xN(1.0f), x) * y;
    const f32xN a = abs_f32xN(x);
    const f32xN b = abs_f32xN(y);
    const f32xN t = a / b;
    const f32xN t2 = floor_f32xN(t);
    const f32xN scale = select_f32xN(less_f32xN(splat_f32xN(8.5070587e+37f), a), splat_f32xN(0.25f), splat_f32xN(1.0f));
    const f32xN t3 = b * scale;
    const f32xN product_hi = t2 * t3;
    const f32xN x_hi = (f32xN)(((u32xN)t2 + 2048u) & 4294963200u);
    const f32xN y_hi = (f32xN)(((u32xN)t3 + 2048u) & 4294963200u);
    const f32xN y_lo = t3 - y_hi;
    const f32xN x_lo = t2 - x_hi;
    const f32xN product_lo = x_hi * y_hi - product_hi + x_hi * y_lo + x_lo * y_hi + x_lo * y_lo;
    const f32xN t4 = select_f32xN(equal_f32xN(t2, splat_f32xN(0.0f)), a, (a * scale - product_hi - product_lo) / scale);
    const f32xN r = select_f32xN(less_f32xN(t4, splat_f32xN(0.0f)), t4 + b, t4);
    const m32xN steps_down = and_m32xN(less_f32xN(sign, splat_f32xN(0.0f)), less_f32xN(splat_f32xN(0.0f), r));
    const m32xN t5 = and_m32xN(less_equal_f32xN(splat_f32xN(16777216.0f), t), less_f32xN(a, splat_f32xN(__builtin_inff())));
    const m32xN is_hard = and_m32xN(t5, less_f32xN(splat_f32xN(0.0f), b));
    const f32xN provisional = copysign_f32xN(select_f32xN(steps_down, b - r, r), y);
    const m32xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return remainder_hard_f32xN(x, y, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_remainder_float32(float x, float y) {
    return lane_f32xN(remainder_f32xN(splat_f32xN(x), splat_f32xN(y)), 0);
}

#if OPSMITH_HAS_FMA
OPSMITH_OUTLINE f64xN remainder_hard_f64xN(f64xN x, f64xN y, f64xN result, m64xN wanted) {
    const f64xN flags = select_f64xN(wanted, splat_f64xN(1), splat_f64xN(0));
    for (int k = 0; k < OPSMITH_LANES64; k++) {
        if (flags[k] != 0) result[k] = opsmith_huge_remainder64(x[k], y[k]);
    }
    return result;
}

OPSMITH_INLINE f64xN remainder_f64xN(f64xN x, f64xN y) {
    const f64xN sign = copysign_f64xN(splat_f64xN(1.0), x) * y;
    const f64xN a = abs_f64xN(x);
    const f64xN b = abs_f64xN(y);
    const f64xN t = a / b;
    const f64xN t2 = floor_f64xN(t);
    const f64xN t3 = select_f64xN(equal_f64xN(t2, splat_f64xN(0.0)), a, mul_add_f64xN(-t2, b, a));
    const f64xN r = select_f64xN(less_f64xN(t3, splat_f64xN(0.0)), t3 + b, t3);
    const m64xN steps_down = and_m64xN(less_f64xN(sign, splat_f64xN(0.0)), less_f64xN(splat_f64xN(0.0), r));
    const m64xN t4 = and_m64xN(less_equal_f64xN(splat_f64xN(9007199254740992.0), t), less_f64xN(a, splat_f64xN(__builtin_inf())));
    const m64xN is_hard = and_m64xN(t4, less_f64xN(splat_f64xN(0.0), b));
    const f64xN provisional = copysign_f64xN(select_f64xN(steps_down, b - r, r), y);
    const m64xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return remainder_hard_f64xN(x, y, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN remainder_hard_f64xN(f64xN x, f64xN y, f64xN result, m64xN wanted) {
    const f64xN flags = select_f64xN(wanted, splat_f64xN(1), splat_f64xN(0));
    for (int k = 0; k < OPSMITH_LANES64; k++) {
        if (flags[k] != 0) result[k] = opsmith_huge_remainder64(x[k], y[k]);
    }
    return result;
}

OPSMITH_INLINE f64xN remainder_f64xN(f64xN x, f64xN y) {
    const f64xN sign = copysign_f64xN(splat_f64xN(1.0), x) * y;
    const f64xN a = abs_f64xN(x);
    const f64xN b = abs_f64xN(y);
    const f64xN t = a / b;
    const f64xN t2 = floor_f64xN(t);
    const f64xN scale = select_f64xN(less_f64xN(splat_f64xN(4.4942328371557893e+307), a), splat_f64xN(0.25), splat_f64xN(1.0));
    const f64xN t3 = b * scale;
    const f64xN product_hi = t2 * t3;
    const u64xN t4 = ((u64xN)t2 + UINT64_C(67108864)) & UINT64_C(18446744073575333888);
    const f64xN x_hi = (f64xN)t4;
    const u64xN t5 = ((u64xN)t3 + UINT64_C(67108864)) & UINT64_C(18446744073575333888);
    const f64xN y_hi = (f64xN)t5;
    const f64xN y_lo = t3 - y_hi;
    const f64xN x_lo = t2 - x_hi;
    const f64xN product_lo = x_hi * y_hi - product_hi + x_hi * y_lo + x_lo * y_hi + x_lo * y_lo;
    const f64xN t6 = select_f64xN(equal_f64xN(t2, splat_f64xN(0.0)), a, (a * scale - product_hi - product_lo) / scale);
    const f64xN r = select_f64xN(less_f64xN(t6, splat_f64xN(0.0)), t6 + b, t6);
    const m64xN steps_down = and_m64xN(less_f64xN(sign, splat_f64xN(0.0)), less_f64xN(splat_f64xN(0.0), r));
    const m64xN t7 = and_m64xN(less_equal_f64xN(splat_f64xN(9007199254740992.0), t), less_f64xN(a, splat_f64xN(__builtin_inf())));
    const m64xN is_hard = and_m64xN(t7, less_f64xN(splat_f64xN(0.0), b));
    const f64xN provisional = copysign_f64xN(select_f64xN(steps_down, b - r, r), y);
    const m64xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return remainder_hard_f64xN(x, y, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_remainder_float64(double x, double y) {
    return lane_f64xN(remainder_f64xN(splat_f64xN(x), splat_f64xN(y)), 0);
}

/* x // y.
 * Method:  that of the remainder.
 * Domain:  every pair of floats. With an infinity it is floor(x / y), as the Array API prefers. */
#if OPSMITH_HAS_FMA
OPSMITH_OUTLINE f32xN floor_divide_hard_f32xN(f32xN x, f32xN y, f32xN result, m32xN wanted) {
    const f32xN flags = select_f32xN(wanted, splat_f32xN(1), splat_f32xN(0));
    for (int k = 0; k < OPSMITH_LANES32; k++) {
        if (flags[k] != 0) result[k] = opsmith_huge_quotient32(x[k], y[k]);
    }
    return result;
}

OPSMITH_INLINE f32xN floor_divide_f32xN(f32xN x, f32xN y) {
    const f32xN sign = copysign_f32xN(splat_f32xN(1.0f), x) * y;
    const f32xN a = abs_f32xN(x);
    const f32xN b = abs_f32xN(y);
    const f32xN t = a / b;
    const f32xN t2 = floor_f32xN(t);
    const f32xN t3 = select_f32xN(equal_f32xN(t2, splat_f32xN(0.0f)), a, mul_add_f32xN(-t2, b, a));
    const m32xN t4 = less_f32xN(t3, splat_f32xN(0.0f));
    const f32xN r = select_f32xN(t4, t3 + b, t3);
    const m32xN steps_down = and_m32xN(less_f32xN(sign, splat_f32xN(0.0f)), less_f32xN(splat_f32xN(0.0f), r));
    const m32xN t5 = and_m32xN(steps_down, less_f32xN(b, splat_f32xN(__builtin_inff())));
    const f32xN q = select_f32xN(t4, t2 - 1.0f, t2);
    const f32xN quotient = copysign_f32xN(select_f32xN(t5, q + 1.0f, q), sign);
    const m32xN t6 = and_m32xN(less_equal_f32xN(splat_f32xN(16777216.0f), t), less_f32xN(a, splat_f32xN(__builtin_inff())));
    const m32xN is_hard = and_m32xN(t6, less_f32xN(splat_f32xN(0.0f), b));
    const f32xN provisional = quotient;
    const m32xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return floor_divide_hard_f32xN(x, y, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN floor_divide_hard_f32xN(f32xN x, f32xN y, f32xN result, m32xN wanted) {
    const f32xN flags = select_f32xN(wanted, splat_f32xN(1), splat_f32xN(0));
    for (int k = 0; k < OPSMITH_LANES32; k++) {
        if (flags[k] != 0) result[k] = opsmith_huge_quotient32(x[k], y[k]);
    }
    return result;
}

OPSMITH_INLINE f32xN floor_divide_f32xN(f32xN x, f32xN y) {
    const f32xN sign = copysign_f32xN(splat_f32xN(1.0f), x) * y;
    const f32xN a = abs_f32xN(x);
    const f32xN b = abs_f32xN(y);
    const f32xN t = a / b;
    const f32xN t2 = floor_f32xN(t);
    const f32xN scale = select_f32xN(less_f32xN(splat_f32xN(8.5070587e+37f), a), splat_f32xN(0.25f), splat_f32xN(1.0f));
    const f32xN t3 = b * scale;
    const f32xN product_hi = t2 * t3;
    const f32xN x_hi = (f32xN)(((u32xN)t2 + 2048u) & 4294963200u);
    const f32xN y_hi = (f32xN)(((u32xN)t3 + 2048u) & 4294963200u);
    const f32xN y_lo = t3 - y_hi;
    const f32xN x_lo = t2 - x_hi;
    const f32xN product_lo = x_hi * y_hi - product_hi + x_hi * y_lo + x_lo * y_hi + x_lo * y_lo;
    const f32xN t4 = select_f32xN(equal_f32xN(t2, splat_f32xN(0.0f)), a, (a * scale - product_hi - product_lo) / scale);
    const m32xN t5 = less_f32xN(t4, splat_f32xN(0.0f));
    const f32xN r = select_f32xN(t5, t4 + b, t4);
    const m32xN steps_down = and_m32xN(less_f32xN(sign, splat_f32xN(0.0f)), less_f32xN(splat_f32xN(0.0f), r));
    const m32xN t6 = and_m32xN(steps_down, less_f32xN(b, splat_f32xN(__builtin_inff())));
    const f32xN q = select_f32xN(t5, t2 - 1.0f, t2);
    const f32xN quotient = copysign_f32xN(select_f32xN(t6, q + 1.0f, q), sign);
    const m32xN t7 = and_m32xN(less_equal_f32xN(splat_f32xN(16777216.0f), t), less_f32xN(a, splat_f32xN(__builtin_inff())));
    const m32xN is_hard = and_m32xN(t7, less_f32xN(splat_f32xN(0.0f), b));
    const f32xN provisional = quotient;
    const m32xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return floor_divide_hard_f32xN(x, y, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_floor_divide_float32(float x, float y) {
    return lane_f32xN(floor_divide_f32xN(splat_f32xN(x), splat_f32xN(y)), 0);
}

#if OPSMITH_HAS_FMA
OPSMITH_OUTLINE f64xN floor_divide_hard_f64xN(f64xN x, f64xN y, f64xN result, m64xN wanted) {
    const f64xN flags = select_f64xN(wanted, splat_f64xN(1), splat_f64xN(0));
    for (int k = 0; k < OPSMITH_LANES64; k++) {
        if (flags[k] != 0) result[k] = opsmith_huge_quotient64(x[k], y[k]);
    }
    return result;
}

OPSMITH_INLINE f64xN floor_divide_f64xN(f64xN x, f64xN y) {
    const f64xN sign = copysign_f64xN(splat_f64xN(1.0), x) * y;
    const f64xN a = abs_f64xN(x);
    const f64xN b = abs_f64xN(y);
    const f64xN t = a / b;
    const f64xN t2 = floor_f64xN(t);
    const f64xN t3 = select_f64xN(equal_f64xN(t2, splat_f64xN(0.0)), a, mul_add_f64xN(-t2, b, a));
    const m64xN t4 = less_f64xN(t3, splat_f64xN(0.0));
    const f64xN r = select_f64xN(t4, t3 + b, t3);
    const m64xN steps_down = and_m64xN(less_f64xN(sign, splat_f64xN(0.0)), less_f64xN(splat_f64xN(0.0), r));
    const m64xN t5 = and_m64xN(steps_down, less_f64xN(b, splat_f64xN(__builtin_inf())));
    const f64xN q = select_f64xN(t4, t2 - 1.0, t2);
    const f64xN quotient = copysign_f64xN(select_f64xN(t5, q + 1.0, q), sign);
    const m64xN t6 = and_m64xN(less_equal_f64xN(splat_f64xN(9007199254740992.0), t), less_f64xN(a, splat_f64xN(__builtin_inf())));
    const m64xN is_hard = and_m64xN(t6, less_f64xN(splat_f64xN(0.0), b));
    const f64xN provisional = quotient;
    const m64xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return floor_divide_hard_f64xN(x, y, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN floor_divide_hard_f64xN(f64xN x, f64xN y, f64xN result, m64xN wanted) {
    const f64xN flags = select_f64xN(wanted, splat_f64xN(1), splat_f64xN(0));
    for (int k = 0; k < OPSMITH_LANES64; k++) {
        if (flags[k] != 0) result[k] = opsmith_huge_quotient64(x[k], y[k]);
    }
    return result;
}

OPSMITH_INLINE f64xN floor_divide_f64xN(f64xN x, f64xN y) {
    const f64xN sign = copysign_f64xN(splat_f64xN(1.0), x) * y;
    const f64xN a = abs_f64xN(x);
    const f64xN b = abs_f64xN(y);
    const f64xN t = a / b;
    const f64xN t2 = floor_f64xN(t);
    const f64xN scale = select_f64xN(less_f64xN(splat_f64xN(4.4942328371557893e+307), a), splat_f64xN(0.25), splat_f64xN(1.0));
    const f64xN t3 = b * scale;
    const f64xN product_hi = t2 * t3;
    const u64xN t4 = ((u64xN)t2 + UINT64_C(67108864)) & UINT64_C(18446744073575333888);
    const f64xN x_hi = (f64xN)t4;
    const u64xN t5 = ((u64xN)t3 + UINT64_C(67108864)) & UINT64_C(18446744073575333888);
    const f64xN y_hi = (f64xN)t5;
    const f64xN y_lo = t3 - y_hi;
    const f64xN x_lo = t2 - x_hi;
    const f64xN product_lo = x_hi * y_hi - product_hi + x_hi * y_lo + x_lo * y_hi + x_lo * y_lo;
    const f64xN t6 = select_f64xN(equal_f64xN(t2, splat_f64xN(0.0)), a, (a * scale - product_hi - product_lo) / scale);
    const m64xN t7 = less_f64xN(t6, splat_f64xN(0.0));
    const f64xN r = select_f64xN(t7, t6 + b, t6);
    const m64xN steps_down = and_m64xN(less_f64xN(sign, splat_f64xN(0.0)), less_f64xN(splat_f64xN(0.0), r));
    const m64xN t8 = and_m64xN(steps_down, less_f64xN(b, splat_f64xN(__builtin_inf())));
    const f64xN q = select_f64xN(t7, t2 - 1.0, t2);
    const f64xN quotient = copysign_f64xN(select_f64xN(t8, q + 1.0, q), sign);
    const m64xN t9 = and_m64xN(less_equal_f64xN(splat_f64xN(9007199254740992.0), t), less_f64xN(a, splat_f64xN(__builtin_inf())));
    const m64xN is_hard = and_m64xN(t9, less_f64xN(splat_f64xN(0.0), b));
    const f64xN provisional = quotient;
    const m64xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return floor_divide_hard_f64xN(x, y, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_floor_divide_float64(double x, double y) {
    return lane_f64xN(floor_divide_f64xN(splat_f64xN(x), splat_f64xN(y)), 0);
}

#endif
