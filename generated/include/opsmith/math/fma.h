/* Generated from stdlib/math/fma.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_FMA_H
#define OPSMITH_MATH_FMA_H

#include "opsmith/vector.h"
#include <math.h>

/* a * b + c.
 * Method:  without the instruction, the exact product and sum are kept as pairs, and what lies
 *          below the result is rounded to odd, which makes the second rounding harmless
 *          (Boldo and Melquiond's method).
 * Hard:    float64 without the instruction, where such a pair would overflow or underflow. */
#if OPSMITH_HAS_FMA
OPSMITH_INLINE f32xN fma_f32xN(f32xN a, f32xN b, f32xN c) {
    return mul_add_f32xN(a, b, c);
}
#else
OPSMITH_INLINE f32xN fma_f32xN(f32xN a, f32xN b, f32xN c) {
    const f64xN t = f64xN_from_low_f32xN(a) * f64xN_from_low_f32xN(b);
    const f64xN t2 = f64xN_from_low_f32xN(c);
    const f64xN total_hi = t + t2;
    const f64xN t3 = total_hi - t;
    const f64xN total_lo = t - (total_hi - t3) + (t2 - t3);
    const u64xN t4 = (u64xN)total_hi;
    const u64xN overshot = (t4 ^ (u64xN)total_lo) >> UINT64_C(63);
    const f64xN wide = select_f64xN(less_f64xN(splat_f64xN(0.0), abs_f64xN(total_lo)), (f64xN)((t4 - overshot) | UINT64_C(1)), total_hi);
    const f64xN t5 = f64xN_from_high_f32xN(a) * f64xN_from_high_f32xN(b);
    const f64xN t6 = f64xN_from_high_f32xN(c);
    const f64xN total_hi2 = t5 + t6;
    const f64xN t7 = total_hi2 - t5;
    const f64xN total_lo2 = t5 - (total_hi2 - t7) + (t6 - t7);
    const u64xN t8 = (u64xN)total_hi2;
    const u64xN overshot2 = (t8 ^ (u64xN)total_lo2) >> UINT64_C(63);
    const f64xN wide2 = select_f64xN(less_f64xN(splat_f64xN(0.0), abs_f64xN(total_lo2)), (f64xN)((t8 - overshot2) | UINT64_C(1)), total_hi2);
    return f32xN_from_f64xN(wide, wide2);
}
#endif

OPSMITH_INLINE float opsmith_fma_float32(float a, float b, float c) {
    return __builtin_fmaf(a, b, c);
}

#if OPSMITH_HAS_FMA
OPSMITH_INLINE f64xN fma_f64xN(f64xN a, f64xN b, f64xN c) {
    const f64xN usual = mul_add_f64xN(a, b, c);
    return usual;
}
#else
OPSMITH_OUTLINE f64xN fma_hard_f64xN(f64xN a, f64xN b, f64xN c, f64xN result, m64xN wanted) {
    const f64xN flags = select_f64xN(wanted, splat_f64xN(1), splat_f64xN(0));
    for (int k = 0; k < OPSMITH_LANES64; k++) {
        if (flags[k] != 0) result[k] = fma(a[k], b[k], c[k]);
    }
    return result;
}

OPSMITH_INLINE f64xN fma_f64xN(f64xN a, f64xN b, f64xN c) {
    const f64xN product_hi = a * b;
    const f64xN total_hi = product_hi + c;
    const f64xN t = total_hi - product_hi;
    const f64xN total_lo = product_hi - (total_hi - t) + (c - t);
    const f64xN x_hi = (f64xN)(((u64xN)a + UINT64_C(67108864)) & UINT64_C(18446744073575333888));
    const f64xN y_hi = (f64xN)(((u64xN)b + UINT64_C(67108864)) & UINT64_C(18446744073575333888));
    const f64xN y_lo = b - y_hi;
    const f64xN x_lo = a - x_hi;
    const f64xN product_lo = x_hi * y_hi - product_hi + x_hi * y_lo + x_lo * y_hi + x_lo * y_lo;
    const f64xN total_hi2 = total_lo + product_lo;
    const f64xN t2 = total_hi2 - total_lo;
    const f64xN total_lo2 = total_lo - (total_hi2 - t2) + (product_lo - t2);
    const u64xN t3 = (u64xN)total_hi2;
    const u64xN overshot = (t3 ^ (u64xN)total_lo2) >> UINT64_C(63);
    const f64xN rest = select_f64xN(less_f64xN(splat_f64xN(0.0), abs_f64xN(total_lo2)), (f64xN)((t3 - overshot) | UINT64_C(1)), total_hi2);
    const f64xN usual = select_f64xN(less_f64xN(splat_f64xN(0.0), abs_f64xN(rest)), total_hi + rest, total_hi);
    const f64xN t4 = abs_f64xN(a);
    const m64xN t5 = and_m64xN(less_f64xN(splat_f64xN(0.0), t4), less_f64xN(t4, splat_f64xN(__builtin_inf())));
    const f64xN t6 = abs_f64xN(b);
    const m64xN is_ordinary = and_m64xN(and_m64xN(t5, less_f64xN(splat_f64xN(0.0), t6)), less_f64xN(t6, splat_f64xN(__builtin_inf())));
    const f64xN t7 = t4 * t6;
    const f64xN t8 = abs_f64xN(c);
    const m64xN t9 = and_m64xN(less_f64xN(splat_f64xN(1.0463951242053392e+298), t8), less_f64xN(t8, splat_f64xN(__builtin_inf())));
    const m64xN is_huge = or_m64xN(less_f64xN(splat_f64xN(1.0463951242053392e+298), t4 + t6 + t7), t9);
    const m64xN t10 = or_m64xN(is_huge, less_f64xN(t7, splat_f64xN(1.1830521861667747e-271)));
    const m64xN is_hard = and_m64xN(is_ordinary, t10);
    const f64xN provisional = usual;
    const m64xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return fma_hard_f64xN(a, b, c, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_fma_float64(double a, double b, double c) {
    return __builtin_fma(a, b, c);
}

#endif
