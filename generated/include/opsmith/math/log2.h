/* Generated from stdlib/math/log2.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_LOG2_H
#define OPSMITH_MATH_LOG2_H

#include "opsmith/vector.h"

/* log2(x).
 * Method:  x = 2^k (1 + f), and the result is k + log(1 + f) / ln 2.
 *          With AVX-512, it has a table and a polynomial of its own.
 * Domain:  every float. -inf at either zero, NaN below.
 * Error:   under 1.3 ULP. Exact at powers of 2. */
#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f32xN log2_f32xN(f32xN x) {
    static _Alignas(64) const float log2_hi[] = {
        0.0f, 0.069244385f, 0.11734009f, 0.14199829f,
        0.19262695f, 0.21862793f, 0.2720642f, 0.29953003f,
        0.32754517f, 0.38528442f, 0.41500854f, 0.44540405f,
        0.4764099f, 0.5081177f, 0.54055786f, 0.57373047f,
        0.607666f, 0.64242554f, 0.64242554f, 0.67807007f,
        0.7145691f, 0.7520447f, 0.7520447f, 0.79052734f,
        0.8300476f, 0.8300476f, 0.870697f, 0.9125366f,
        0.9125366f, 0.9555969f, 0.9555969f, 1.0f,
    };
    static _Alignas(64) const float reciprocals[] = {
        1.0f, 0.953125f, 0.921875f, 0.90625f,
        0.875f, 0.859375f, 0.828125f, 0.8125f,
        0.796875f, 0.765625f, 0.75f, 0.734375f,
        0.71875f, 0.703125f, 0.6875f, 0.671875f,
        0.65625f, 0.640625f, 0.640625f, 0.625f,
        0.609375f, 0.59375f, 0.59375f, 0.578125f,
        0.5625f, 0.5625f, 0.546875f, 0.53125f,
        0.53125f, 0.515625f, 0.515625f, 0.5f,
    };
    static _Alignas(64) const float log2_lo[] = {
        0.0f, 1.8277671e-05f, 1.6862747e-05f, 2.0713856e-05f,
        1.8124818e-05f, 1.2356788e-05f, 1.5336453e-05f, 3.0252562e-05f,
        2.9492014e-05f, 5.7320567e-06f, 2.8954357e-05f, 7.095588e-06f,
        2.8131833e-05f, 2.922789e-05f, 1.0520034e-05f, 4.776548e-06f,
        1.6561597e-05f, 2.2458273e-05f, 2.2458273e-05f, 1.8367533e-06f,
        2.8689341e-05f, 2.7808823e-05f, 2.7808823e-05f, 1.9290621e-05f,
        2.7391136e-05f, 2.7391136e-05f, 1.9961572e-05f, 5.376559e-07f,
        5.376559e-07f, 8.956814e-06f, 8.956814e-06f, 0.0f,
    };
    const f32xN k = exponent_f32xN(x);
    const f32xN mantissa = mantissa_f32xN(x);
    const u32xN entry = (u32xN)mantissa >> 18u;
    const f32xN hi = lookup_f32xN(log2_hi, entry);
    const f32xN hi2 = k + hi;
    const f32xN reciprocal = lookup_f32xN(reciprocals, entry);
    const f32xN r = mul_add_f32xN(mantissa, reciprocal, splat_f32xN(-1.0f));
    const f32xN t = mul_add_f32xN(splat_f32xN(-0.3547458f), r, splat_f32xN(0.4810417f));
    const f32xN t2 = mul_add_f32xN(mul_add_f32xN(t, r, splat_f32xN(-0.72134936f)), r, splat_f32xN(8.406062e-09f));
    const f32xN lo = lookup_f32xN(log2_lo, entry);
    const f32xN small = mul_add_f32xN(t2, r, lo);
    return hi2 + mul_add_f32xN(r, splat_f32xN(1.442695f), small);
}
#elif OPSMITH_HAS_FMA
OPSMITH_OUTLINE f32xN log2_harder_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN unit = select_f32xN(less_f32xN(x, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset = (u32xN)(x * unit) - 1060439283u;
    const u32xN total = offset + (1065353216u - (u32xN)unit);
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const u32xN fraction = offset & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t = f * f;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.07619065f), t, splat_f32xN(-0.13248086f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, t, splat_f32xN(-0.1660841f)), t, splat_f32xN(-0.2500161f));
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.12912986f), t, splat_f32xN(0.14180851f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, t, splat_f32xN(0.20002005f)), t, splat_f32xN(0.33333325f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t3, f, t5), f, splat_f32xN(-0.49999988f));
    const f32xN tail = mul_add_f32xN(t, t6, splat_f32xN(-0.0f));
    const f32xN small = mul_add_f32xN(f, splat_f32xN(1.925963e-08f), splat_f32xN(-0.0f));
    const f32xN t7 = mul_add_f32xN(f, splat_f32xN(1.442695f), mul_add_f32xN(tail, splat_f32xN(1.442695f), small));
    return select_f32xN(wanted, k + t7, usual);
}

OPSMITH_OUTLINE f32xN log2_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN t = select_f32xN(equal_f32xN(x, splat_f32xN(0.0f)), splat_f32xN(-__builtin_inff()), splat_f32xN(__builtin_nanf("")));
    const m32xN t2 = and_m32xN(less_f32xN(splat_f32xN(0.0f), x), less_f32xN(x, splat_f32xN(1.1754944e-38f)));
    const f32xN provisional = select_f32xN(wanted, t, usual);
    const m32xN hard_lanes = and_m32xN(wanted, t2);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return log2_harder_f32xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f32xN log2_f32xN(f32xN x) {
    const u32xN total = (u32xN)x - 1060439283u;
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const u32xN fraction = total & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t = f * f;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.07619065f), t, splat_f32xN(-0.13248086f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, t, splat_f32xN(-0.1660841f)), t, splat_f32xN(-0.2500161f));
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.12912986f), t, splat_f32xN(0.14180851f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, t, splat_f32xN(0.20002005f)), t, splat_f32xN(0.33333325f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t3, f, t5), f, splat_f32xN(-0.49999988f));
    const f32xN tail = mul_add_f32xN(t, t6, splat_f32xN(-0.0f));
    const f32xN small = mul_add_f32xN(f, splat_f32xN(1.925963e-08f), splat_f32xN(-0.0f));
    const f32xN t7 = mul_add_f32xN(f, splat_f32xN(1.442695f), mul_add_f32xN(tail, splat_f32xN(1.442695f), small));
    const f32xN least = x - 3.4028235e+38f;
    const f32xN normal = max_f32xN(k + t7, least);
    const f32xN provisional = normal;
    const m32xN hard_lanes = less_f32xN(x, splat_f32xN(1.1754944e-38f));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return log2_hard_f32xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN log2_harder_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN unit = select_f32xN(less_f32xN(x, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset = (u32xN)(x * unit) - 1060439283u;
    const u32xN total = offset + (1065353216u - (u32xN)unit);
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const u32xN fraction = offset & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t = f * 1.442695f;
    const f32xN t2 = (f32xN)((u32xN)f & 4294963200u);
    const f32xN t3 = f - t2;
    const f32xN t4 = t2 * 1.4423828f - t + t2 * 0.00031220913f + t3 * 1.4423828f + t3 * 0.00031220913f;
    const f32xN t5 = f * f;
    const f32xN t6 = mul_add_f32xN(splat_f32xN(-0.07619065f), t5, splat_f32xN(-0.13248086f));
    const f32xN t7 = mul_add_f32xN(mul_add_f32xN(t6, t5, splat_f32xN(-0.1660841f)), t5, splat_f32xN(-0.2500161f));
    const f32xN t8 = mul_add_f32xN(splat_f32xN(0.12912986f), t5, splat_f32xN(0.14180851f));
    const f32xN t9 = mul_add_f32xN(mul_add_f32xN(t8, t5, splat_f32xN(0.20002005f)), t5, splat_f32xN(0.33333325f));
    const f32xN t10 = mul_add_f32xN(mul_add_f32xN(t7, f, t9), f, splat_f32xN(-0.49999988f));
    const f32xN tail = mul_add_f32xN(t5, t10, splat_f32xN(-0.0f));
    const f32xN small = mul_add_f32xN(f, splat_f32xN(1.925963e-08f), splat_f32xN(-0.0f));
    const f32xN t11 = k + (t + (t4 + mul_add_f32xN(tail, splat_f32xN(1.442695f), small)));
    return select_f32xN(wanted, t11, usual);
}

OPSMITH_OUTLINE f32xN log2_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN t = select_f32xN(equal_f32xN(x, splat_f32xN(0.0f)), splat_f32xN(-__builtin_inff()), splat_f32xN(__builtin_nanf("")));
    const m32xN t2 = and_m32xN(less_f32xN(splat_f32xN(0.0f), x), less_f32xN(x, splat_f32xN(1.1754944e-38f)));
    const f32xN provisional = select_f32xN(wanted, t, usual);
    const m32xN hard_lanes = and_m32xN(wanted, t2);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return log2_harder_f32xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f32xN log2_f32xN(f32xN x) {
    const u32xN total = (u32xN)x - 1060439283u;
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const u32xN fraction = total & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t = f * 1.442695f;
    const f32xN t2 = (f32xN)((u32xN)f & 4294963200u);
    const f32xN t3 = f - t2;
    const f32xN t4 = t2 * 1.4423828f - t + t2 * 0.00031220913f + t3 * 1.4423828f + t3 * 0.00031220913f;
    const f32xN t5 = f * f;
    const f32xN t6 = mul_add_f32xN(splat_f32xN(-0.07619065f), t5, splat_f32xN(-0.13248086f));
    const f32xN t7 = mul_add_f32xN(mul_add_f32xN(t6, t5, splat_f32xN(-0.1660841f)), t5, splat_f32xN(-0.2500161f));
    const f32xN t8 = mul_add_f32xN(splat_f32xN(0.12912986f), t5, splat_f32xN(0.14180851f));
    const f32xN t9 = mul_add_f32xN(mul_add_f32xN(t8, t5, splat_f32xN(0.20002005f)), t5, splat_f32xN(0.33333325f));
    const f32xN t10 = mul_add_f32xN(mul_add_f32xN(t7, f, t9), f, splat_f32xN(-0.49999988f));
    const f32xN tail = mul_add_f32xN(t5, t10, splat_f32xN(-0.0f));
    const f32xN small = mul_add_f32xN(f, splat_f32xN(1.925963e-08f), splat_f32xN(-0.0f));
    const f32xN t11 = k + (t + (t4 + mul_add_f32xN(tail, splat_f32xN(1.442695f), small)));
    const f32xN least = x - 3.4028235e+38f;
    const f32xN normal = max_f32xN(t11, least);
    const f32xN provisional = normal;
    const m32xN hard_lanes = less_f32xN(x, splat_f32xN(1.1754944e-38f));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return log2_hard_f32xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_log2_float32(float x) {
    return lane_f32xN(log2_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f64xN log2_f64xN(f64xN x) {
    static _Alignas(64) const double log2_hi[] = {
        0.0, 0.1420190048720542, 0.19264507794196106, 0.2995602818587031,
        0.3561438102251486, 0.4150374992786965, 0.47643804394283507, 0.5405683813623909,
        0.6076825772211123, 0.6780719051125743, 0.7520724865562443, 0.7520724865562443,
        0.830074998557393, 0.9125371587492737, 0.9125371587492737, 1.0,
    };
    static _Alignas(64) const double reciprocals[] = {
        1.0, 0.90625, 0.875, 0.8125,
        0.78125, 0.75, 0.71875, 0.6875,
        0.65625, 0.625, 0.59375, 0.59375,
        0.5625, 0.53125, 0.53125, 0.5,
    };
    static _Alignas(64) const double log2_lo[] = {
        0.0, 3.736684162192024e-13, 4.348299516065895e-13, 2.0474716408719944e-13,
        1.266771905137232e-13, 1.4733181985781966e-13, 1.520621696507556e-13, 3.1180651700181383e-13,
        1.2741442057794507e-13, 6.33385952568616e-14, 1.7024883460791358e-13, 1.7024883460791358e-13,
        2.9466363971563933e-13, 3.869337143362557e-13, 3.869337143362557e-13, 0.0,
    };
    const f64xN k = exponent_f64xN(x);
    const f64xN mantissa = mantissa_f64xN(x);
    const u64xN entry = (u64xN)mantissa >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log2_hi, entry);
    const f64xN hi2 = k + hi;
    const f64xN reciprocal = lookup_f64xN(reciprocals, entry);
    const f64xN r = mul_add_f64xN(mantissa, reciprocal, splat_f64xN(-1.0));
    const f64xN t = r * r;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(0.16023613485659272), t, splat_f64xN(0.20610026344568802));
    const f64xN t3 = mul_add_f64xN(mul_add_f64xN(t2, t, splat_f64xN(0.28853900703946017)), t, splat_f64xN(0.4808983469633582));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(-0.12944064197048116), t, splat_f64xN(-0.18038302398804865));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t4, t, splat_f64xN(-0.24044912476383637)), t, splat_f64xN(-0.36067376024254194));
    const f64xN t6 = mul_add_f64xN(t3, r, mul_add_f64xN(t5, t, splat_f64xN(-0.7213475204444791)));
    const f64xN lo = lookup_f64xN(log2_lo, entry);
    const f64xN small = mul_add_f64xN(mul_add_f64xN(t6, r, splat_f64xN(2.8553603314190042e-18)), r, lo);
    return hi2 + mul_add_f64xN(r, splat_f64xN(1.4426950408889634), small);
}
#elif OPSMITH_HAS_FMA
OPSMITH_OUTLINE f64xN log2_harder_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN unit = select_f64xN(less_f64xN(x, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(x * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const u64xN fraction = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t = square * square;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t, splat_f64xN(0.1818356285141965));
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t, splat_f64xN(0.22222198604917034));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t2, t, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t3, t, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t4, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN tail = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, splat_f64xN(-0.0)));
    const f64xN small = mul_add_f64xN(f, splat_f64xN(2.0355273740931033e-17), splat_f64xN(-0.0));
    const f64xN t5 = mul_add_f64xN(f, splat_f64xN(1.4426950408889634), mul_add_f64xN(tail, splat_f64xN(1.4426950408889634), small));
    return select_f64xN(wanted, k + t5, usual);
}

OPSMITH_OUTLINE f64xN log2_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN t = select_f64xN(equal_f64xN(x, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), splat_f64xN(__builtin_nan("")));
    const m64xN t2 = and_m64xN(less_f64xN(splat_f64xN(0.0), x), less_f64xN(x, splat_f64xN(2.2250738585072014e-308)));
    const f64xN provisional = select_f64xN(wanted, t, usual);
    const m64xN hard_lanes = and_m64xN(wanted, t2);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return log2_harder_f64xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f64xN log2_f64xN(f64xN x) {
    const u64xN total = (u64xN)x - UINT64_C(4604544271217802189);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const u64xN fraction = total & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t = square * square;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t, splat_f64xN(0.1818356285141965));
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t, splat_f64xN(0.22222198604917034));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t2, t, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t3, t, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t4, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN tail = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, splat_f64xN(-0.0)));
    const f64xN small = mul_add_f64xN(f, splat_f64xN(2.0355273740931033e-17), splat_f64xN(-0.0));
    const f64xN t5 = mul_add_f64xN(f, splat_f64xN(1.4426950408889634), mul_add_f64xN(tail, splat_f64xN(1.4426950408889634), small));
    const f64xN least = x - 1.7976931348623157e+308;
    const f64xN normal = max_f64xN(k + t5, least);
    const f64xN provisional = normal;
    const m64xN hard_lanes = less_f64xN(x, splat_f64xN(2.2250738585072014e-308));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return log2_hard_f64xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN log2_harder_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN unit = select_f64xN(less_f64xN(x, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(x * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const u64xN fraction = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN t = f * 1.4426950408889634;
    const f64xN t2 = (f64xN)((u64xN)f & UINT64_C(18446744073575333888));
    const f64xN t3 = f - t2;
    const f64xN t4 = t2 * 1.4426950216293335 - t + t2 * 1.92596298909109e-08 + t3 * 1.4426950216293335;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t5 = square * square;
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t5, splat_f64xN(0.1818356285141965));
    const f64xN t7 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t5, splat_f64xN(0.22222198604917034));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t6, t5, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t7, t5, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t8, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN tail = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, splat_f64xN(-0.0)));
    const f64xN small = mul_add_f64xN(f, splat_f64xN(2.0355273740931033e-17), splat_f64xN(-0.0));
    const f64xN t9 = t4 + t3 * 1.92596298909109e-08 + mul_add_f64xN(tail, splat_f64xN(1.4426950408889634), small);
    return select_f64xN(wanted, k + (t + t9), usual);
}

OPSMITH_OUTLINE f64xN log2_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN t = select_f64xN(equal_f64xN(x, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), splat_f64xN(__builtin_nan("")));
    const m64xN t2 = and_m64xN(less_f64xN(splat_f64xN(0.0), x), less_f64xN(x, splat_f64xN(2.2250738585072014e-308)));
    const f64xN provisional = select_f64xN(wanted, t, usual);
    const m64xN hard_lanes = and_m64xN(wanted, t2);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return log2_harder_f64xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f64xN log2_f64xN(f64xN x) {
    const u64xN total = (u64xN)x - UINT64_C(4604544271217802189);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const u64xN fraction = total & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN t = f * 1.4426950408889634;
    const f64xN t2 = (f64xN)((u64xN)f & UINT64_C(18446744073575333888));
    const f64xN t3 = f - t2;
    const f64xN t4 = t2 * 1.4426950216293335 - t + t2 * 1.92596298909109e-08 + t3 * 1.4426950216293335;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t5 = square * square;
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t5, splat_f64xN(0.1818356285141965));
    const f64xN t7 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t5, splat_f64xN(0.22222198604917034));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t6, t5, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t7, t5, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t8, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN tail = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, splat_f64xN(-0.0)));
    const f64xN small = mul_add_f64xN(f, splat_f64xN(2.0355273740931033e-17), splat_f64xN(-0.0));
    const f64xN t9 = t4 + t3 * 1.92596298909109e-08 + mul_add_f64xN(tail, splat_f64xN(1.4426950408889634), small);
    const f64xN least = x - 1.7976931348623157e+308;
    const f64xN normal = max_f64xN(k + (t + t9), least);
    const f64xN provisional = normal;
    const m64xN hard_lanes = less_f64xN(x, splat_f64xN(2.2250738585072014e-308));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return log2_hard_f64xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_log2_float64(double x) {
    return lane_f64xN(log2_f64xN(splat_f64xN(x)), 0);
}

/* log10(x).
 * Method:  x = 2^k (1 + f), and the result is k log10(2) + log(1 + f) / ln 10.
 *          With AVX-512, it has a table and a polynomial of its own.
 * Domain:  every float. -inf at either zero, NaN below.
 * Error:   under 1.2 ULP. Exact at powers of 10. */
#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f32xN log10_f32xN(f32xN x) {
    static _Alignas(64) const float log10_hi[] = {
        0.0f, 0.020843506f, 0.035308838f, 0.04272461f,
        0.0579834f, 0.0657959f, 0.08187866f, 0.090148926f,
        0.098602295f, 0.1159668f, 0.12490845f, 0.13406372f,
        0.1434021f, 0.1529541f, 0.16271973f, 0.17269897f,
        0.18292236f, 0.1933899f, 0.1933899f, 0.20410156f,
        0.21508789f, 0.2263794f, 0.2263794f, 0.23797607f,
        0.24984741f, 0.24984741f, 0.26208496f, 0.27468872f,
        0.27468872f, 0.2876587f, 0.2876587f, 0.3010254f,
    };
    static _Alignas(64) const float reciprocals[] = {
        1.0f, 0.953125f, 0.921875f, 0.90625f,
        0.875f, 0.859375f, 0.828125f, 0.8125f,
        0.796875f, 0.765625f, 0.75f, 0.734375f,
        0.71875f, 0.703125f, 0.6875f, 0.671875f,
        0.65625f, 0.640625f, 0.640625f, 0.625f,
        0.609375f, 0.59375f, 0.59375f, 0.578125f,
        0.5625f, 0.5625f, 0.546875f, 0.53125f,
        0.53125f, 0.515625f, 0.515625f, 0.5f,
    };
    static _Alignas(64) const float log10_lo[] = {
        0.0f, 6.6331136e-06f, 1.912445e-05f, 2.7371047e-05f,
        8.54854e-06f, 2.1386053e-05f, 2.5442274e-05f, 2.7704567e-05f,
        7.502964e-06f, 1.709708e-05f, 3.0289342e-05f, 1.8395345e-05f,
        2.0042693e-05f, 1.3358646e-05f, 7.5709354e-06f, 1.2543795e-05f,
        8.320305e-06f, 6.224686e-06f, 6.224686e-06f, 1.8420156e-05f,
        2.7476332e-05f, 1.6982836e-05f, 1.6982836e-05f, 2.1756982e-06f,
        3.0061106e-05f, 3.0061106e-05f, 2.6968695e-05f, 1.2336239e-05f,
        1.2336239e-05f, 7.3427e-06f, 7.3427e-06f, 4.605039e-06f,
    };
    const f32xN k = exponent_f32xN(x);
    const f32xN mantissa = mantissa_f32xN(x);
    const u32xN entry = (u32xN)mantissa >> 18u;
    const f32xN hi = lookup_f32xN(log10_hi, entry);
    const f32xN hi2 = mul_add_f32xN(k, splat_f32xN(0.3010254f), hi);
    const f32xN reciprocal = lookup_f32xN(reciprocals, entry);
    const f32xN r = mul_add_f32xN(mantissa, reciprocal, splat_f32xN(-1.0f));
    const f32xN t = mul_add_f32xN(splat_f32xN(-0.1068088f), r, splat_f32xN(0.14480808f));
    const f32xN t2 = mul_add_f32xN(mul_add_f32xN(t, r, splat_f32xN(-0.21714778f)), r, splat_f32xN(-1.33702995e-08f));
    const f32xN lo = lookup_f32xN(log10_lo, entry);
    const f32xN lo2 = mul_add_f32xN(k, splat_f32xN(4.605039e-06f), lo);
    const f32xN small = mul_add_f32xN(t2, r, lo2);
    return hi2 + mul_add_f32xN(r, splat_f32xN(0.4342945f), small);
}
#elif OPSMITH_HAS_FMA
OPSMITH_OUTLINE f32xN log10_harder_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN unit = select_f32xN(less_f32xN(x, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset = (u32xN)(x * unit) - 1060439283u;
    const u32xN total = offset + (1065353216u - (u32xN)unit);
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const u32xN fraction = offset & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t = f * f;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.07619065f), t, splat_f32xN(-0.13248086f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, t, splat_f32xN(-0.1660841f)), t, splat_f32xN(-0.2500161f));
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.12912986f), t, splat_f32xN(0.14180851f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, t, splat_f32xN(0.20002005f)), t, splat_f32xN(0.33333325f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t3, f, t5), f, splat_f32xN(-0.49999988f));
    const f32xN tail = mul_add_f32xN(t, t6, splat_f32xN(-0.0f));
    const f32xN small = mul_add_f32xN(f, splat_f32xN(-1.010305e-08f), k * 4.605039e-06f);
    const f32xN t7 = mul_add_f32xN(f, splat_f32xN(0.4342945f), mul_add_f32xN(tail, splat_f32xN(0.4342945f), small));
    return select_f32xN(wanted, mul_add_f32xN(k, splat_f32xN(0.3010254f), t7), usual);
}

OPSMITH_OUTLINE f32xN log10_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN t = select_f32xN(equal_f32xN(x, splat_f32xN(0.0f)), splat_f32xN(-__builtin_inff()), splat_f32xN(__builtin_nanf("")));
    const m32xN t2 = and_m32xN(less_f32xN(splat_f32xN(0.0f), x), less_f32xN(x, splat_f32xN(1.1754944e-38f)));
    const f32xN provisional = select_f32xN(wanted, t, usual);
    const m32xN hard_lanes = and_m32xN(wanted, t2);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return log10_harder_f32xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f32xN log10_f32xN(f32xN x) {
    const u32xN total = (u32xN)x - 1060439283u;
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const u32xN fraction = total & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t = f * f;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.07619065f), t, splat_f32xN(-0.13248086f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, t, splat_f32xN(-0.1660841f)), t, splat_f32xN(-0.2500161f));
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.12912986f), t, splat_f32xN(0.14180851f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, t, splat_f32xN(0.20002005f)), t, splat_f32xN(0.33333325f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t3, f, t5), f, splat_f32xN(-0.49999988f));
    const f32xN tail = mul_add_f32xN(t, t6, splat_f32xN(-0.0f));
    const f32xN small = mul_add_f32xN(f, splat_f32xN(-1.010305e-08f), k * 4.605039e-06f);
    const f32xN t7 = mul_add_f32xN(f, splat_f32xN(0.4342945f), mul_add_f32xN(tail, splat_f32xN(0.4342945f), small));
    const f32xN least = x - 3.4028235e+38f;
    const f32xN normal = max_f32xN(mul_add_f32xN(k, splat_f32xN(0.3010254f), t7), least);
    const f32xN provisional = normal;
    const m32xN hard_lanes = less_f32xN(x, splat_f32xN(1.1754944e-38f));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return log10_hard_f32xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN log10_harder_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN unit = select_f32xN(less_f32xN(x, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset = (u32xN)(x * unit) - 1060439283u;
    const u32xN total = offset + (1065353216u - (u32xN)unit);
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const u32xN fraction = offset & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t = f * 0.4342945f;
    const f32xN t2 = (f32xN)((u32xN)f & 4294963200u);
    const f32xN t3 = f - t2;
    const f32xN t4 = t2 * 0.4342041f - t + t2 * 9.0390444e-05f + t3 * 0.4342041f + t3 * 9.0390444e-05f;
    const f32xN t5 = f * f;
    const f32xN t6 = mul_add_f32xN(splat_f32xN(-0.07619065f), t5, splat_f32xN(-0.13248086f));
    const f32xN t7 = mul_add_f32xN(mul_add_f32xN(t6, t5, splat_f32xN(-0.1660841f)), t5, splat_f32xN(-0.2500161f));
    const f32xN t8 = mul_add_f32xN(splat_f32xN(0.12912986f), t5, splat_f32xN(0.14180851f));
    const f32xN t9 = mul_add_f32xN(mul_add_f32xN(t8, t5, splat_f32xN(0.20002005f)), t5, splat_f32xN(0.33333325f));
    const f32xN t10 = mul_add_f32xN(mul_add_f32xN(t7, f, t9), f, splat_f32xN(-0.49999988f));
    const f32xN tail = mul_add_f32xN(t5, t10, splat_f32xN(-0.0f));
    const f32xN small = mul_add_f32xN(f, splat_f32xN(-1.010305e-08f), k * 4.605039e-06f);
    const f32xN t11 = mul_add_f32xN(k, splat_f32xN(0.3010254f), t + (t4 + mul_add_f32xN(tail, splat_f32xN(0.4342945f), small)));
    return select_f32xN(wanted, t11, usual);
}

OPSMITH_OUTLINE f32xN log10_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN t = select_f32xN(equal_f32xN(x, splat_f32xN(0.0f)), splat_f32xN(-__builtin_inff()), splat_f32xN(__builtin_nanf("")));
    const m32xN t2 = and_m32xN(less_f32xN(splat_f32xN(0.0f), x), less_f32xN(x, splat_f32xN(1.1754944e-38f)));
    const f32xN provisional = select_f32xN(wanted, t, usual);
    const m32xN hard_lanes = and_m32xN(wanted, t2);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return log10_harder_f32xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f32xN log10_f32xN(f32xN x) {
    const u32xN total = (u32xN)x - 1060439283u;
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const u32xN fraction = total & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t = f * 0.4342945f;
    const f32xN t2 = (f32xN)((u32xN)f & 4294963200u);
    const f32xN t3 = f - t2;
    const f32xN t4 = t2 * 0.4342041f - t + t2 * 9.0390444e-05f + t3 * 0.4342041f + t3 * 9.0390444e-05f;
    const f32xN t5 = f * f;
    const f32xN t6 = mul_add_f32xN(splat_f32xN(-0.07619065f), t5, splat_f32xN(-0.13248086f));
    const f32xN t7 = mul_add_f32xN(mul_add_f32xN(t6, t5, splat_f32xN(-0.1660841f)), t5, splat_f32xN(-0.2500161f));
    const f32xN t8 = mul_add_f32xN(splat_f32xN(0.12912986f), t5, splat_f32xN(0.14180851f));
    const f32xN t9 = mul_add_f32xN(mul_add_f32xN(t8, t5, splat_f32xN(0.20002005f)), t5, splat_f32xN(0.33333325f));
    const f32xN t10 = mul_add_f32xN(mul_add_f32xN(t7, f, t9), f, splat_f32xN(-0.49999988f));
    const f32xN tail = mul_add_f32xN(t5, t10, splat_f32xN(-0.0f));
    const f32xN small = mul_add_f32xN(f, splat_f32xN(-1.010305e-08f), k * 4.605039e-06f);
    const f32xN t11 = mul_add_f32xN(k, splat_f32xN(0.3010254f), t + (t4 + mul_add_f32xN(tail, splat_f32xN(0.4342945f), small)));
    const f32xN least = x - 3.4028235e+38f;
    const f32xN normal = max_f32xN(t11, least);
    const f32xN provisional = normal;
    const m32xN hard_lanes = less_f32xN(x, splat_f32xN(1.1754944e-38f));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return log10_hard_f32xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_log10_float32(float x) {
    return lane_f32xN(log10_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f64xN log10_f64xN(f64xN x) {
    static _Alignas(64) const double log10_hi[] = {
        0.0, 0.042751980420689506, 0.0579919469773813, 0.09017663034865109,
        0.10720996964755614, 0.12493873660787358, 0.1434221423019153, 0.1627272974974403,
        0.18293068358570963, 0.20411998265581133, 0.22639637736665463, 0.22639637736665463,
        0.2498774732162019, 0.27470105694146696, 0.27470105694146696, 0.30102999566361177,
    };
    static _Alignas(64) const double reciprocals[] = {
        1.0, 0.90625, 0.875, 0.8125,
        0.78125, 0.75, 0.71875, 0.6875,
        0.65625, 0.625, 0.59375, 0.59375,
        0.5625, 0.53125, 0.53125, 0.5,
    };
    static _Alignas(64) const double log10_lo[] = {
        0.0, 2.603827452530852e-13, 3.0545148822097805e-13, 4.3692380556874144e-13,
        3.122305995789308e-13, 4.263736452453345e-13, 3.9779642373537836e-13, 2.594359632639561e-13,
        2.770777825798484e-13, 1.1345357820417986e-13, 4.22381453636852e-13, 4.22381453636852e-13,
        3.979999396042049e-13, 1.6508856800633836e-13, 1.6508856800633836e-13, 3.694239077158931e-13,
    };
    const f64xN k = exponent_f64xN(x);
    const f64xN mantissa = mantissa_f64xN(x);
    const u64xN entry = (u64xN)mantissa >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log10_hi, entry);
    const f64xN hi2 = mul_add_f64xN(k, splat_f64xN(0.30102999566361177), hi);
    const f64xN reciprocal = lookup_f64xN(reciprocals, entry);
    const f64xN r = mul_add_f64xN(mantissa, reciprocal, splat_f64xN(-1.0));
    const f64xN t = r * r;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(0.048234921290726616), t, splat_f64xN(0.062042363533630275));
    const f64xN t3 = mul_add_f64xN(mul_add_f64xN(t2, t, splat_f64xN(0.08685889603688368)), t, splat_f64xN(0.14476482730119544));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(-0.038958843731825496), t, splat_f64xN(-0.0543006772896585));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t4, t, splat_f64xN(-0.07238239907851057)), t, splat_f64xN(-0.10857362048184574));
    const f64xN t6 = mul_add_f64xN(t3, r, mul_add_f64xN(t5, t, splat_f64xN(-0.21714724095162516)));
    const f64xN lo = lookup_f64xN(log10_lo, entry);
    const f64xN lo2 = mul_add_f64xN(k, splat_f64xN(3.694239077158931e-13), lo);
    const f64xN small = mul_add_f64xN(mul_add_f64xN(t6, r, splat_f64xN(5.715197644382199e-18)), r, lo2);
    return hi2 + mul_add_f64xN(r, splat_f64xN(0.4342944819032518), small);
}
#elif OPSMITH_HAS_FMA
OPSMITH_OUTLINE f64xN log10_harder_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN unit = select_f64xN(less_f64xN(x, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(x * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const u64xN fraction = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t = square * square;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t, splat_f64xN(0.1818356285141965));
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t, splat_f64xN(0.22222198604917034));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t2, t, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t3, t, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t4, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN tail = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, splat_f64xN(-0.0)));
    const f64xN small = mul_add_f64xN(f, splat_f64xN(1.098319650216765e-17), k * -8.532344317057107e-14);
    const f64xN t5 = mul_add_f64xN(f, splat_f64xN(0.4342944819032518), mul_add_f64xN(tail, splat_f64xN(0.4342944819032518), small));
    return select_f64xN(wanted, mul_add_f64xN(k, splat_f64xN(0.3010299956640665), t5), usual);
}

OPSMITH_OUTLINE f64xN log10_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN t = select_f64xN(equal_f64xN(x, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), splat_f64xN(__builtin_nan("")));
    const m64xN t2 = and_m64xN(less_f64xN(splat_f64xN(0.0), x), less_f64xN(x, splat_f64xN(2.2250738585072014e-308)));
    const f64xN provisional = select_f64xN(wanted, t, usual);
    const m64xN hard_lanes = and_m64xN(wanted, t2);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return log10_harder_f64xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f64xN log10_f64xN(f64xN x) {
    const u64xN total = (u64xN)x - UINT64_C(4604544271217802189);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const u64xN fraction = total & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t = square * square;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t, splat_f64xN(0.1818356285141965));
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t, splat_f64xN(0.22222198604917034));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t2, t, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t3, t, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t4, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN tail = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, splat_f64xN(-0.0)));
    const f64xN small = mul_add_f64xN(f, splat_f64xN(1.098319650216765e-17), k * -8.532344317057107e-14);
    const f64xN t5 = mul_add_f64xN(f, splat_f64xN(0.4342944819032518), mul_add_f64xN(tail, splat_f64xN(0.4342944819032518), small));
    const f64xN least = x - 1.7976931348623157e+308;
    const f64xN normal = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.3010299956640665), t5), least);
    const f64xN provisional = normal;
    const m64xN hard_lanes = less_f64xN(x, splat_f64xN(2.2250738585072014e-308));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return log10_hard_f64xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN log10_harder_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN unit = select_f64xN(less_f64xN(x, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(x * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const u64xN fraction = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN t = f * 0.4342944819032518;
    const f64xN t2 = (f64xN)((u64xN)f & UINT64_C(18446744073575333888));
    const f64xN t3 = f - t2;
    const f64xN t4 = t2 * 0.4342944771051407 - t + t2 * 4.798111130632776e-09 + t3 * 0.4342944771051407;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t5 = square * square;
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t5, splat_f64xN(0.1818356285141965));
    const f64xN t7 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t5, splat_f64xN(0.22222198604917034));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t6, t5, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t7, t5, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t8, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN tail = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, splat_f64xN(-0.0)));
    const f64xN small = mul_add_f64xN(f, splat_f64xN(1.098319650216765e-17), k * -8.532344317057107e-14);
    const f64xN t9 = t4 + t3 * 4.798111130632776e-09 + mul_add_f64xN(tail, splat_f64xN(0.4342944819032518), small);
    return select_f64xN(wanted, mul_add_f64xN(k, splat_f64xN(0.3010299956640665), t + t9), usual);
}

OPSMITH_OUTLINE f64xN log10_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN t = select_f64xN(equal_f64xN(x, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), splat_f64xN(__builtin_nan("")));
    const m64xN t2 = and_m64xN(less_f64xN(splat_f64xN(0.0), x), less_f64xN(x, splat_f64xN(2.2250738585072014e-308)));
    const f64xN provisional = select_f64xN(wanted, t, usual);
    const m64xN hard_lanes = and_m64xN(wanted, t2);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return log10_harder_f64xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f64xN log10_f64xN(f64xN x) {
    const u64xN total = (u64xN)x - UINT64_C(4604544271217802189);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const u64xN fraction = total & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN t = f * 0.4342944819032518;
    const f64xN t2 = (f64xN)((u64xN)f & UINT64_C(18446744073575333888));
    const f64xN t3 = f - t2;
    const f64xN t4 = t2 * 0.4342944771051407 - t + t2 * 4.798111130632776e-09 + t3 * 0.4342944771051407;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t5 = square * square;
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t5, splat_f64xN(0.1818356285141965));
    const f64xN t7 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t5, splat_f64xN(0.22222198604917034));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t6, t5, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t7, t5, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t8, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN tail = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, splat_f64xN(-0.0)));
    const f64xN small = mul_add_f64xN(f, splat_f64xN(1.098319650216765e-17), k * -8.532344317057107e-14);
    const f64xN t9 = t4 + t3 * 4.798111130632776e-09 + mul_add_f64xN(tail, splat_f64xN(0.4342944819032518), small);
    const f64xN least = x - 1.7976931348623157e+308;
    const f64xN normal = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.3010299956640665), t + t9), least);
    const f64xN provisional = normal;
    const m64xN hard_lanes = less_f64xN(x, splat_f64xN(2.2250738585072014e-308));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return log10_hard_f64xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_log10_float64(double x) {
    return lane_f64xN(log10_f64xN(splat_f64xN(x)), 0);
}

#endif
