/* Generated from stdlib/math/expm1.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_EXPM1_H
#define OPSMITH_MATH_EXPM1_H

#include "opsmith/vector.h"

/* e^x - 1.
 * Method:  x = k ln 2 + r, and the result is (2^k - 1) + 2^k (e^r - 1).
 * Domain:  every float; -0 stays -0. Above 88 (float64: 709), where 2^k may overflow, x is hard.
 * Error:   under 1.3 ULP. */
#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f32xN expm1_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    static _Alignas(64) const float powers[] = {
        1.0f, 1.0218972f, 1.0442737f, 1.0671405f,
        1.0905077f, 1.1143868f, 1.1387886f, 1.1637249f,
        1.1892071f, 1.2152474f, 1.2418578f, 1.269051f,
        1.2968396f, 1.3252367f, 1.3542556f, 1.38391f,
        1.4142135f, 1.4451808f, 1.4768262f, 1.5091645f,
        1.5422108f, 1.5759809f, 1.6104903f, 1.6457555f,
        1.6817929f, 1.7186193f, 1.7562522f, 1.7947091f,
        1.8340081f, 1.8741677f, 1.9152066f, 1.9571441f,
    };
    const f32xN t = min_f32xN(splat_f32xN(176.0f), x);
    const f32xN shifted = mul_add_f32xN(t, splat_f32xN(1.442695f), splat_f32xN(393216.0f));
    const f32xN power = lookup_f32xN(powers, (u32xN)shifted);
    const f32xN k = shifted - 393216.0f;
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), t);
    const f32xN r = mul_add_f32xN(k, splat_f32xN(-1.4286068e-06f), r_hi);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.16666766f), r, splat_f32xN(0.50000405f));
    const f32xN slope = mul_add_f32xN(t2, r, splat_f32xN(1.0f));
    const f32xN t3 = select_f32xN(less_f32xN(t, splat_f32xN(-104.0f)), splat_f32xN(0.0f), mul_add_f32xN(power * r, slope, power));
    const f32xN by_table = scale_f32xN(t3, k);
    return select_f32xN(wanted, by_table, usual);
}

OPSMITH_INLINE f32xN expm1_f32xN(f32xN x) {
    static _Alignas(64) const float powers[] = {
        1.0f, 1.0218972f, 1.0442737f, 1.0671405f,
        1.0905077f, 1.1143868f, 1.1387886f, 1.1637249f,
        1.1892071f, 1.2152474f, 1.2418578f, 1.269051f,
        1.2968396f, 1.3252367f, 1.3542556f, 1.38391f,
        1.4142135f, 1.4451808f, 1.4768262f, 1.5091645f,
        1.5422108f, 1.5759809f, 1.6104903f, 1.6457555f,
        1.6817929f, 1.7186193f, 1.7562522f, 1.7947091f,
        1.8340081f, 1.8741677f, 1.9152066f, 1.9571441f,
    };
    static _Alignas(64) const float misses[] = {
        0.0f, -4.708458e-08f, 4.628547e-08f, -5.560423e-08f,
        -1.19921575e-08f, -4.8776066e-08f, 4.729782e-08f, -3.4814427e-08f,
        3.193418e-08f, -2.6886665e-08f, 3.6210572e-08f, 1.118421e-09f,
        -3.0990723e-08f, -2.6383011e-08f, -7.475213e-09f, -4.2456357e-08f,
        1.7114271e-08f, 2.3001967e-08f, -3.0476834e-08f, -1.6538538e-08f,
        5.233334e-09f, -3.5920646e-08f, 6.1075918e-09f, -3.1140544e-08f,
        -1.4719606e-08f, -2.8218102e-08f, -5.258795e-09f, -6.3603873e-09f,
        -6.1282597e-09f, -2.4880409e-08f, 5.1406093e-09f, -8.697267e-09f,
    };
    const f32xN limited = max_f32xN(splat_f32xN(-20.0f), x);
    const f32xN shifted = mul_add_f32xN(limited, splat_f32xN(1.442695f), splat_f32xN(393216.0f));
    const u32xN t = (u32xN)shifted;
    const f32xN power = lookup_f32xN(powers, t);
    const f32xN k = shifted - 393216.0f;
    const f32xN scale = scale_f32xN(power, k);
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), limited);
    const f32xN miss = lookup_f32xN(misses, t);
    const f32xN r_lo = mul_add_f32xN(k, splat_f32xN(-1.4286068e-06f), miss);
    const f32xN r = r_hi + r_lo;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.16666692f), r, splat_f32xN(0.5000037f));
    const f32xN excess = r_hi + mul_add_f32xN(r * r, t2, r_lo);
    const f32xN result = mul_add_f32xN(scale, excess, scale - 1.0f);
    const f32xN provisional = copysign_f32xN(result, x);
    const m32xN hard_lanes = less_f32xN(splat_f32xN(88.0f), x);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return expm1_hard_f32xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN expm1_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN t = max_f32xN(splat_f32xN(-176.0f), min_f32xN(splat_f32xN(176.0f), x));
    const f32xN shifted = mul_add_f32xN(t, splat_f32xN(1.442695f), splat_f32xN(12583166.0f));
    const f32xN k = shifted - 12583166.0f;
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), t);
    const f32xN r = mul_add_f32xN(k, splat_f32xN(-1.4286068e-06f), r_hi);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.0013820955f), r, splat_f32xN(0.008368684f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, r, splat_f32xN(0.041668266f)), r, splat_f32xN(0.16666521f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, r, splat_f32xN(0.49999994f)), r, splat_f32xN(1.0f));
    const u32xN t5 = (u32xN)shifted;
    const u32xN half = t5 >> 1u;
    const f32xN by_polynomial = mul_add_f32xN(t4, r, splat_f32xN(1.0f)) * (f32xN)(half << 23u) * (f32xN)((t5 - half) << 23u);
    return select_f32xN(wanted, by_polynomial, usual);
}

OPSMITH_INLINE f32xN expm1_f32xN(f32xN x) {
    const f32xN limited = max_f32xN(splat_f32xN(-20.0f), x);
    const f32xN shifted = mul_add_f32xN(limited, splat_f32xN(1.442695f), splat_f32xN(12583039.0f));
    const f32xN scale = (f32xN)((u32xN)shifted << 23u);
    const f32xN k = shifted - 12583039.0f;
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), limited);
    const f32xN r = mul_add_f32xN(k, splat_f32xN(-1.4286068e-06f), r_hi);
    const f32xN t = mul_add_f32xN(splat_f32xN(0.00019761814f), r, splat_f32xN(0.0013932324f));
    const f32xN t2 = mul_add_f32xN(mul_add_f32xN(t, r, splat_f32xN(0.008333546f)), r, splat_f32xN(0.041666493f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, r, splat_f32xN(0.16666666f)), r, splat_f32xN(0.5f));
    const f32xN tail = mul_add_f32xN(r * r, t3, k * -1.4286068e-06f);
    const f32xN head = mul_add_f32xN(scale, r_hi, scale - 1.0f);
    const f32xN result = mul_add_f32xN(scale, tail, head);
    const f32xN provisional = copysign_f32xN(result, x);
    const m32xN hard_lanes = less_f32xN(splat_f32xN(88.0f), x);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return expm1_hard_f32xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_expm1_float32(float x) {
    return lane_f32xN(expm1_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f64xN expm1_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    static _Alignas(64) const double powers[] = {
        1.0, 1.0442737824274138, 1.0905077326652577, 1.1387886347566916,
        1.189207115002721, 1.241857812073484, 1.2968395546510096, 1.3542555469368927,
        1.4142135623730951, 1.4768261459394993, 1.5422108254079407, 1.6104903319492543,
        1.681792830507429, 1.7562521603732995, 1.8340080864093424, 1.9152065613971474,
    };
    const f64xN t = min_f64xN(splat_f64xN(1418.0), x);
    const f64xN shifted = mul_add_f64xN(t, splat_f64xN(1.4426950408889634), splat_f64xN(422212465065984.0));
    const f64xN power = lookup_f64xN(powers, (u64xN)shifted);
    const f64xN k = shifted - 422212465065984.0;
    const f64xN r_hi = mul_add_f64xN(k, splat_f64xN(-0.6931471805601177), t);
    const f64xN r = mul_add_f64xN(k, splat_f64xN(1.7239444525614835e-13), r_hi);
    const f64xN t2 = mul_add_f64xN(splat_f64xN(0.0013889143562922667), r, splat_f64xN(0.008333496421347345));
    const f64xN t3 = mul_add_f64xN(mul_add_f64xN(t2, r, splat_f64xN(0.041666666658523616)), r, splat_f64xN(0.16666666662846033));
    const f64xN slope = mul_add_f64xN(mul_add_f64xN(t3, r, splat_f64xN(0.5000000000000008)), r, splat_f64xN(1.0000000000000022));
    const f64xN t4 = select_f64xN(less_f64xN(t, splat_f64xN(-746.0)), splat_f64xN(0.0), mul_add_f64xN(power * r, slope, power));
    const f64xN by_table = scale_f64xN(t4, k);
    return select_f64xN(wanted, by_table, usual);
}

OPSMITH_INLINE f64xN expm1_f64xN(f64xN x) {
    static _Alignas(64) const double powers[] = {
        1.0, 1.0442737824274138, 1.0905077326652577, 1.1387886347566916,
        1.189207115002721, 1.241857812073484, 1.2968395546510096, 1.3542555469368927,
        1.4142135623730951, 1.4768261459394993, 1.5422108254079407, 1.6104903319492543,
        1.681792830507429, 1.7562521603732995, 1.8340080864093424, 1.9152065613971474,
    };
    static _Alignas(64) const double misses[] = {
        0.0, 8.189317638195514e-17, -2.7939114859515733e-17, 7.826573258636076e-17,
        3.3484623336251524e-17, 3.750854201303127e-17, 1.9572585293112036e-17, 5.68648095791174e-17,
        -6.835808657661923e-17, -2.3591094770850053e-17, 5.1548301170786783e-17, 1.5341410053603723e-17,
        4.875160526227062e-17, 1.685487290628973e-17, 1.790126907604513e-17, -5.5450656186394274e-17,
    };
    const f64xN limited = max_f64xN(splat_f64xN(-40.0), x);
    const f64xN shifted = mul_add_f64xN(limited, splat_f64xN(1.4426950408889634), splat_f64xN(422212465065984.0));
    const u64xN t = (u64xN)shifted;
    const f64xN power = lookup_f64xN(powers, t);
    const f64xN k = shifted - 422212465065984.0;
    const f64xN scale = scale_f64xN(power, k);
    const f64xN r_hi = mul_add_f64xN(k, splat_f64xN(-0.6931471805601177), limited);
    const f64xN miss = lookup_f64xN(misses, t);
    const f64xN r_lo = mul_add_f64xN(k, splat_f64xN(1.7239444525614835e-13), miss);
    const f64xN r = r_hi + r_lo;
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.001388910462754362), t2, splat_f64xN(0.04166666666130509));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.00019841458558034485), t2, splat_f64xN(0.008333333332975012));
    const f64xN t5 = mul_add_f64xN(t3, r, mul_add_f64xN(t4, t2, splat_f64xN(0.16666666666666669)));
    const f64xN t6 = mul_add_f64xN(t2, mul_add_f64xN(t5, r, splat_f64xN(0.5000000000000003)), r_lo);
    const f64xN excess = r_hi + t6;
    const f64xN result = mul_add_f64xN(scale, excess, scale - 1.0);
    const f64xN provisional = copysign_f64xN(result, x);
    const m64xN hard_lanes = less_f64xN(splat_f64xN(709.0), x);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return expm1_hard_f64xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN expm1_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN t = max_f64xN(splat_f64xN(-1418.0), min_f64xN(splat_f64xN(1418.0), x));
    const f64xN shifted = mul_add_f64xN(t, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441057790.0));
    const f64xN k = shifted - 6755399441057790.0;
    const f64xN r_hi = mul_add_f64xN(k, splat_f64xN(-0.6931471805601177), t);
    const f64xN r = mul_add_f64xN(k, splat_f64xN(1.7239444525614835e-13), r_hi);
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), t2, splat_f64xN(2.480149294505734e-05));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(0.0013888888943891199)), t2, splat_f64xN(0.041666666666528275));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(2.5006789683681465e-08), t2, splat_f64xN(2.755756084392312e-06));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(0.00019841269541993612)), t2, splat_f64xN(0.008333333333473353));
    const f64xN t7 = mul_add_f64xN(t4, r, mul_add_f64xN(t6, t2, splat_f64xN(0.16666666666666458)));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, r, splat_f64xN(0.5000000000000011)), r, splat_f64xN(1.0));
    const u64xN t9 = (u64xN)shifted;
    const u64xN half = t9 >> UINT64_C(1);
    const f64xN t10 = mul_add_f64xN(t8, r, splat_f64xN(1.0)) * (f64xN)(half << UINT64_C(52));
    const f64xN by_polynomial = t10 * (f64xN)((t9 - half) << UINT64_C(52));
    return select_f64xN(wanted, by_polynomial, usual);
}

OPSMITH_INLINE f64xN expm1_f64xN(f64xN x) {
    const f64xN limited = max_f64xN(splat_f64xN(-40.0), x);
    const f64xN shifted = mul_add_f64xN(limited, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441056767.0));
    const f64xN scale = (f64xN)((u64xN)shifted << UINT64_C(52));
    const f64xN k = shifted - 6755399441056767.0;
    const f64xN r_hi = mul_add_f64xN(k, splat_f64xN(-0.6931471805601177), limited);
    const f64xN r = mul_add_f64xN(k, splat_f64xN(1.7239444525614835e-13), r_hi);
    const f64xN t = r * r;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(2.089618037449062e-09), t, splat_f64xN(2.755732227495997e-07));
    const f64xN t3 = mul_add_f64xN(mul_add_f64xN(t2, t, splat_f64xN(2.480158728667582e-05)), t, splat_f64xN(0.0013888888888890993));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(2.5108700286479967e-08), t, splat_f64xN(2.755724509002352e-06));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t4, t, splat_f64xN(0.00019841269885428076)), t, splat_f64xN(0.00833333333332176));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t3, t, splat_f64xN(0.041666666666666685)), r, mul_add_f64xN(t5, t, splat_f64xN(0.16666666666666677)));
    const f64xN tail = mul_add_f64xN(t, mul_add_f64xN(t6, r, splat_f64xN(0.5)), k * 1.7239444525614835e-13);
    const f64xN head = mul_add_f64xN(scale, r_hi, scale - 1.0);
    const f64xN result = mul_add_f64xN(scale, tail, head);
    const f64xN provisional = copysign_f64xN(result, x);
    const m64xN hard_lanes = less_f64xN(splat_f64xN(709.0), x);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return expm1_hard_f64xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_expm1_float64(double x) {
    return lane_f64xN(expm1_f64xN(splat_f64xN(x)), 0);
}

#endif
