/* Generated from stdlib/math/atan.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_ATAN_H
#define OPSMITH_MATH_ATAN_H

#include "opsmith/vector.h"

/* atan(x).
 * Method:  a polynomial in x up to 1/2, in (x - 1) / (x + 1) up to 2, and then in -1 / x.
 * Domain:  every float.
 * Error:   2 ULP. */
OPSMITH_INLINE f32xN atan_f32xN(f32xN x) {
    const f32xN a = abs_f32xN(x);
    const f32xN sine = select_f32xN(less_f32xN(splat_f32xN(0.5f), a), splat_f32xN(1.0f), splat_f32xN(0.0f));
    const f32xN cosine = select_f32xN(less_equal_f32xN(a, splat_f32xN(2.0f)), splat_f32xN(1.0f), splat_f32xN(0.0f));
    const f32xN t = 1.0f + sine - cosine;
    const f32xN limited = min_f32xN(splat_f32xN(1073741800.0f), a);
    const f32xN t2 = mul_add_f32xN(limited, cosine, -sine) / mul_add_f32xN(limited, sine, cosine);
    const f32xN square = t2 * t2;
    const f32xN t3 = mul_add_f32xN(splat_f32xN(-0.051251616f), square, splat_f32xN(0.101558276f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, square, splat_f32xN(-0.14174213f)), square, splat_f32xN(0.19994168f));
    const f32xN tail = mul_add_f32xN(t2 * square, mul_add_f32xN(t4, square, splat_f32xN(-0.33333233f)), t * 0.035398163f);
    return copysign_f32xN(mul_add_f32xN(t, splat_f32xN(0.75f), t2) + tail, x);
}

OPSMITH_INLINE float opsmith_atan_float32(float x) {
    return lane_f32xN(atan_f32xN(splat_f32xN(x)), 0);
}

OPSMITH_INLINE f64xN atan_f64xN(f64xN x) {
    const f64xN a = abs_f64xN(x);
    const f64xN sine = select_f64xN(less_f64xN(splat_f64xN(0.5), a), splat_f64xN(1.0), splat_f64xN(0.0));
    const f64xN cosine = select_f64xN(less_equal_f64xN(a, splat_f64xN(2.0)), splat_f64xN(1.0), splat_f64xN(0.0));
    const f64xN t = 1.0 + sine - cosine;
    const f64xN limited = min_f64xN(splat_f64xN(5.764607523034235e+17), a);
    const f64xN t2 = mul_add_f64xN(limited, cosine, -sine) / mul_add_f64xN(limited, sine, cosine);
    const f64xN square = t2 * t2;
    const f64xN t3 = square * square;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(-0.02743432247177034), square, splat_f64xN(0.041864661861284964));
    const f64xN t5 = t3 * t3;
    const f64xN t6 = mul_add_f64xN(splat_f64xN(-0.051219926468209075), square, splat_f64xN(0.058582960930902275));
    const f64xN t7 = mul_add_f64xN(splat_f64xN(-0.06663810226399733), square, splat_f64xN(0.07692073877794223));
    const f64xN t8 = mul_add_f64xN(splat_f64xN(-0.09090896242810453), square, splat_f64xN(0.11111110659574532));
    const f64xN t9 = mul_add_f64xN(splat_f64xN(-0.1428571427638488), square, splat_f64xN(0.19999999999903104));
    const f64xN t10 = mul_add_f64xN(mul_add_f64xN(t6, t3, t7), t5, mul_add_f64xN(t8, t3, t9));
    const f64xN t11 = mul_add_f64xN(mul_add_f64xN(splat_f64xN(0.010116400778251681), t3, t4), t5 * t5, t10);
    const f64xN tail = mul_add_f64xN(t2 * square, mul_add_f64xN(t11, square, splat_f64xN(-0.3333333333333298)), t * 0.03539816339744831);
    return copysign_f64xN(mul_add_f64xN(t, splat_f64xN(0.75), t2) + tail, x);
}

OPSMITH_INLINE double opsmith_atan_float64(double x) {
    return lane_f64xN(atan_f64xN(splat_f64xN(x)), 0);
}

/* atan2(y, x).
 * Method:  the nearest axis or diagonal, plus the arctangent of the slope against it.
 * Domain:  every pair of floats, with the zeros and infinities of C's Annex F. It is hard if
 *          |x| + |y| overflows.
 * Error:   2 ULP. */
OPSMITH_OUTLINE f32xN atan2_hard_f32xN(f32xN y, f32xN x, f32xN usual, m32xN wanted) {
    const m32xN t = equal_f32xN(abs_f32xN(x), splat_f32xN(__builtin_inff()));
    const m32xN t2 = equal_f32xN(abs_f32xN(y), splat_f32xN(__builtin_inff()));
    const f32xN shrink = select_f32xN(or_m32xN(t, t2), splat_f32xN(0.0f), splat_f32xN(0.25f));
    const f32xN near_x = select_f32xN(t, copysign_f32xN(splat_f32xN(1.0f), x), x * shrink);
    const f32xN side = copysign_f32xN(splat_f32xN(1.0f), near_x);
    const f32xN near_y = select_f32xN(t2, copysign_f32xN(splat_f32xN(1.0f), y), y * shrink);
    const f32xN up = abs_f32xN(near_y);
    const f32xN across = abs_f32xN(near_x);
    const f32xN large = max_f32xN(up, across);
    const f32xN small = min_f32xN(across, up);
    const m32xN is_diagonal = less_f32xN(large, small + small);
    const f32xN turn = copysign_f32xN(splat_f32xN(1.0f), across - up);
    const f32xN eighths = mul_add_f32xN(-side, select_f32xN(is_diagonal, splat_f32xN(0.0f), turn), 2.0f - side);
    const f32xN rise = select_f32xN(is_diagonal, small - large, small);
    const f32xN t3 = (f32xN)((u32xN)rise ^ (((u32xN)side ^ (u32xN)turn) & 2147483648u));
    const f32xN nonzero = max_f32xN(splat_f32xN(1e-45f), large);
    const f32xN run = select_f32xN(is_diagonal, small + large, nonzero);
    const f32xN t4 = t3 / run;
    const f32xN square = t4 * t4;
    const f32xN t5 = mul_add_f32xN(splat_f32xN(-0.051251616f), square, splat_f32xN(0.101558276f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t5, square, splat_f32xN(-0.14174213f)), square, splat_f32xN(0.19994168f));
    const f32xN tail = mul_add_f32xN(t4 * square, mul_add_f32xN(t6, square, splat_f32xN(-0.33333233f)), eighths * 0.035398163f);
    const f32xN t7 = copysign_f32xN(mul_add_f32xN(eighths, splat_f32xN(0.75f), t4) + tail, near_y);
    return select_f32xN(wanted, t7, usual);
}

OPSMITH_INLINE f32xN atan2_f32xN(f32xN y, f32xN x) {
    const f32xN side = copysign_f32xN(splat_f32xN(1.0f), x);
    const f32xN up = abs_f32xN(y);
    const f32xN across = abs_f32xN(x);
    const f32xN large = max_f32xN(up, across);
    const f32xN small = min_f32xN(across, up);
    const m32xN is_diagonal = less_f32xN(large, small + small);
    const f32xN turn = copysign_f32xN(splat_f32xN(1.0f), across - up);
    const f32xN eighths = mul_add_f32xN(-side, select_f32xN(is_diagonal, splat_f32xN(0.0f), turn), 2.0f - side);
    const f32xN rise = select_f32xN(is_diagonal, small - large, small);
    const f32xN t = (f32xN)((u32xN)rise ^ (((u32xN)side ^ (u32xN)turn) & 2147483648u));
    const f32xN nonzero = max_f32xN(splat_f32xN(1e-45f), large);
    const f32xN run = select_f32xN(is_diagonal, small + large, nonzero);
    const f32xN t2 = t / run;
    const f32xN square = t2 * t2;
    const f32xN t3 = mul_add_f32xN(splat_f32xN(-0.051251616f), square, splat_f32xN(0.101558276f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, square, splat_f32xN(-0.14174213f)), square, splat_f32xN(0.19994168f));
    const f32xN tail = mul_add_f32xN(t2 * square, mul_add_f32xN(t4, square, splat_f32xN(-0.33333233f)), eighths * 0.035398163f);
    const f32xN provisional = copysign_f32xN(mul_add_f32xN(eighths, splat_f32xN(0.75f), t2) + tail, y);
    const m32xN hard_lanes = equal_f32xN(across + up, splat_f32xN(__builtin_inff()));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return atan2_hard_f32xN(y, x, provisional, hard_lanes);
}

OPSMITH_INLINE float opsmith_atan2_float32(float y, float x) {
    return lane_f32xN(atan2_f32xN(splat_f32xN(y), splat_f32xN(x)), 0);
}

OPSMITH_OUTLINE f64xN atan2_hard_f64xN(f64xN y, f64xN x, f64xN usual, m64xN wanted) {
    const m64xN t = equal_f64xN(abs_f64xN(x), splat_f64xN(__builtin_inf()));
    const m64xN t2 = equal_f64xN(abs_f64xN(y), splat_f64xN(__builtin_inf()));
    const f64xN shrink = select_f64xN(or_m64xN(t, t2), splat_f64xN(0.0), splat_f64xN(0.25));
    const f64xN near_x = select_f64xN(t, copysign_f64xN(splat_f64xN(1.0), x), x * shrink);
    const f64xN side = copysign_f64xN(splat_f64xN(1.0), near_x);
    const f64xN near_y = select_f64xN(t2, copysign_f64xN(splat_f64xN(1.0), y), y * shrink);
    const f64xN up = abs_f64xN(near_y);
    const f64xN across = abs_f64xN(near_x);
    const f64xN large = max_f64xN(up, across);
    const f64xN small = min_f64xN(across, up);
    const m64xN is_diagonal = less_f64xN(large, small + small);
    const f64xN turn = copysign_f64xN(splat_f64xN(1.0), across - up);
    const f64xN eighths = mul_add_f64xN(-side, select_f64xN(is_diagonal, splat_f64xN(0.0), turn), 2.0 - side);
    const f64xN rise = select_f64xN(is_diagonal, small - large, small);
    const u64xN t3 = (u64xN)rise ^ (((u64xN)side ^ (u64xN)turn) & UINT64_C(9223372036854775808));
    const f64xN nonzero = max_f64xN(splat_f64xN(5e-324), large);
    const f64xN run = select_f64xN(is_diagonal, small + large, nonzero);
    const f64xN t4 = (f64xN)t3 / run;
    const f64xN square = t4 * t4;
    const f64xN t5 = square * square;
    const f64xN t6 = mul_add_f64xN(splat_f64xN(-0.02743432247177034), square, splat_f64xN(0.041864661861284964));
    const f64xN t7 = t5 * t5;
    const f64xN t8 = mul_add_f64xN(splat_f64xN(-0.051219926468209075), square, splat_f64xN(0.058582960930902275));
    const f64xN t9 = mul_add_f64xN(splat_f64xN(-0.06663810226399733), square, splat_f64xN(0.07692073877794223));
    const f64xN t10 = mul_add_f64xN(splat_f64xN(-0.09090896242810453), square, splat_f64xN(0.11111110659574532));
    const f64xN t11 = mul_add_f64xN(splat_f64xN(-0.1428571427638488), square, splat_f64xN(0.19999999999903104));
    const f64xN t12 = mul_add_f64xN(mul_add_f64xN(t8, t5, t9), t7, mul_add_f64xN(t10, t5, t11));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(splat_f64xN(0.010116400778251681), t5, t6), t7 * t7, t12);
    const f64xN tail = mul_add_f64xN(t4 * square, mul_add_f64xN(t13, square, splat_f64xN(-0.3333333333333298)), eighths * 0.03539816339744831);
    const f64xN t14 = copysign_f64xN(mul_add_f64xN(eighths, splat_f64xN(0.75), t4) + tail, near_y);
    return select_f64xN(wanted, t14, usual);
}

OPSMITH_INLINE f64xN atan2_f64xN(f64xN y, f64xN x) {
    const f64xN side = copysign_f64xN(splat_f64xN(1.0), x);
    const f64xN up = abs_f64xN(y);
    const f64xN across = abs_f64xN(x);
    const f64xN large = max_f64xN(up, across);
    const f64xN small = min_f64xN(across, up);
    const m64xN is_diagonal = less_f64xN(large, small + small);
    const f64xN turn = copysign_f64xN(splat_f64xN(1.0), across - up);
    const f64xN eighths = mul_add_f64xN(-side, select_f64xN(is_diagonal, splat_f64xN(0.0), turn), 2.0 - side);
    const f64xN rise = select_f64xN(is_diagonal, small - large, small);
    const u64xN t = (u64xN)rise ^ (((u64xN)side ^ (u64xN)turn) & UINT64_C(9223372036854775808));
    const f64xN nonzero = max_f64xN(splat_f64xN(5e-324), large);
    const f64xN run = select_f64xN(is_diagonal, small + large, nonzero);
    const f64xN t2 = (f64xN)t / run;
    const f64xN square = t2 * t2;
    const f64xN t3 = square * square;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(-0.02743432247177034), square, splat_f64xN(0.041864661861284964));
    const f64xN t5 = t3 * t3;
    const f64xN t6 = mul_add_f64xN(splat_f64xN(-0.051219926468209075), square, splat_f64xN(0.058582960930902275));
    const f64xN t7 = mul_add_f64xN(splat_f64xN(-0.06663810226399733), square, splat_f64xN(0.07692073877794223));
    const f64xN t8 = mul_add_f64xN(splat_f64xN(-0.09090896242810453), square, splat_f64xN(0.11111110659574532));
    const f64xN t9 = mul_add_f64xN(splat_f64xN(-0.1428571427638488), square, splat_f64xN(0.19999999999903104));
    const f64xN t10 = mul_add_f64xN(mul_add_f64xN(t6, t3, t7), t5, mul_add_f64xN(t8, t3, t9));
    const f64xN t11 = mul_add_f64xN(mul_add_f64xN(splat_f64xN(0.010116400778251681), t3, t4), t5 * t5, t10);
    const f64xN tail = mul_add_f64xN(t2 * square, mul_add_f64xN(t11, square, splat_f64xN(-0.3333333333333298)), eighths * 0.03539816339744831);
    const f64xN provisional = copysign_f64xN(mul_add_f64xN(eighths, splat_f64xN(0.75), t2) + tail, y);
    const m64xN hard_lanes = equal_f64xN(across + up, splat_f64xN(__builtin_inf()));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return atan2_hard_f64xN(y, x, provisional, hard_lanes);
}

OPSMITH_INLINE double opsmith_atan2_float64(double y, double x) {
    return lane_f64xN(atan2_f64xN(splat_f64xN(y), splat_f64xN(x)), 0);
}

#endif
