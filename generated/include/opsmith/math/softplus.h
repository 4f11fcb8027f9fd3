/* Generated from stdlib/math/softplus.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_SOFTPLUS_H
#define OPSMITH_MATH_SOFTPLUS_H

#include "opsmith/vector.h"

/* log(1 + e^x).
 * Method:  max(x, 0) + log(1 + e^-|x|).
 * Domain:  every float. 0 below -103.98 (float64: -745.14).
 * Error:   under 2.3 ULP. */
#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f32xN softplus_f32xN(f32xN x) {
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
    const f32xN t = -abs_f32xN(x);
    const f32xN shifted = mul_add_f32xN(t, splat_f32xN(1.442695f), splat_f32xN(393216.0f));
    const f32xN power = lookup_f32xN(powers, (u32xN)shifted);
    const f32xN k = shifted - 393216.0f;
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), t);
    const f32xN r = mul_add_f32xN(k, splat_f32xN(-1.4286068e-06f), r_hi);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.16666766f), r, splat_f32xN(0.50000405f));
    const f32xN slope = mul_add_f32xN(t2, r, splat_f32xN(1.0f));
    const f32xN t3 = select_f32xN(less_f32xN(t, splat_f32xN(-104.0f)), splat_f32xN(0.0f), mul_add_f32xN(power * r, slope, power));
    const f32xN by_table = scale_f32xN(t3, k);
    const f32xN kept = select_f32xN(less_f32xN(splat_f32xN(9.313226e-10f), by_table), by_table, splat_f32xN(0.0f));
    const f32xN s = kept / (2.0f + kept);
    const f32xN square = s * s;
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.28029436f), square, splat_f32xN(0.27998212f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, square, splat_f32xN(0.4002175f)), square, splat_f32xN(0.6666641f));
    const f32xN slope2 = mul_add_f32xN(square, t5, -kept);
    return max_f32xN(splat_f32xN(0.0f), x) + mul_add_f32xN(s, slope2, by_table);
}
#else
OPSMITH_INLINE f32xN softplus_f32xN(f32xN x) {
    const f32xN t = max_f32xN(splat_f32xN(-176.0f), -abs_f32xN(x));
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
    const f32xN kept = select_f32xN(less_f32xN(splat_f32xN(9.313226e-10f), by_polynomial), by_polynomial, splat_f32xN(0.0f));
    const f32xN s = kept / (2.0f + kept);
    const f32xN square = s * s;
    const f32xN t6 = mul_add_f32xN(splat_f32xN(0.28029436f), square, splat_f32xN(0.27998212f));
    const f32xN t7 = mul_add_f32xN(mul_add_f32xN(t6, square, splat_f32xN(0.4002175f)), square, splat_f32xN(0.6666641f));
    const f32xN slope = mul_add_f32xN(square, t7, -kept);
    return max_f32xN(splat_f32xN(0.0f), x) + mul_add_f32xN(s, slope, by_polynomial);
}
#endif

OPSMITH_INLINE float opsmith_softplus_float32(float x) {
    return lane_f32xN(softplus_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f64xN softplus_f64xN(f64xN x) {
    static _Alignas(64) const double powers[] = {
        1.0, 1.0442737824274138, 1.0905077326652577, 1.1387886347566916,
        1.189207115002721, 1.241857812073484, 1.2968395546510096, 1.3542555469368927,
        1.4142135623730951, 1.4768261459394993, 1.5422108254079407, 1.6104903319492543,
        1.681792830507429, 1.7562521603732995, 1.8340080864093424, 1.9152065613971474,
    };
    const f64xN t = -abs_f64xN(x);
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
    const f64xN kept = select_f64xN(less_f64xN(splat_f64xN(8.673617379884035e-19), by_table), by_table, splat_f64xN(0.0));
    const f64xN s = kept / (2.0 + kept);
    const f64xN square = s * s;
    const f64xN t5 = square * square;
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.0834116372329605), t5, splat_f64xN(0.13301010040312394));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t6, t5, splat_f64xN(0.1818174408809697)), t5, splat_f64xN(0.28571428547956795));
    const f64xN t8 = mul_add_f64xN(splat_f64xN(0.17016742963752443), t5, splat_f64xN(0.1210582285327162));
    const f64xN t9 = mul_add_f64xN(mul_add_f64xN(t8, t5, splat_f64xN(0.15386556843033836)), t5, splat_f64xN(0.22222223964380086));
    const f64xN t10 = mul_add_f64xN(t7, square, mul_add_f64xN(t9, t5, splat_f64xN(0.40000000000156216)));
    const f64xN slope2 = mul_add_f64xN(square, mul_add_f64xN(t10, square, splat_f64xN(0.6666666666666631)), -kept);
    return max_f64xN(splat_f64xN(0.0), x) + mul_add_f64xN(s, slope2, by_table);
}
#else
OPSMITH_INLINE f64xN softplus_f64xN(f64xN x) {
    const f64xN t = max_f64xN(splat_f64xN(-1418.0), -abs_f64xN(x));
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
    const f64xN kept = select_f64xN(less_f64xN(splat_f64xN(8.673617379884035e-19), by_polynomial), by_polynomial, splat_f64xN(0.0));
    const f64xN s = kept / (2.0 + kept);
    const f64xN square = s * s;
    const f64xN t11 = square * square;
    const f64xN t12 = mul_add_f64xN(splat_f64xN(0.0834116372329605), t11, splat_f64xN(0.13301010040312394));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, t11, splat_f64xN(0.1818174408809697)), t11, splat_f64xN(0.28571428547956795));
    const f64xN t14 = mul_add_f64xN(splat_f64xN(0.17016742963752443), t11, splat_f64xN(0.1210582285327162));
    const f64xN t15 = mul_add_f64xN(mul_add_f64xN(t14, t11, splat_f64xN(0.15386556843033836)), t11, splat_f64xN(0.22222223964380086));
    const f64xN t16 = mul_add_f64xN(t13, square, mul_add_f64xN(t15, t11, splat_f64xN(0.40000000000156216)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t16, square, splat_f64xN(0.6666666666666631)), -kept);
    return max_f64xN(splat_f64xN(0.0), x) + mul_add_f64xN(s, slope, by_polynomial);
}
#endif

OPSMITH_INLINE double opsmith_softplus_float64(double x) {
    return lane_f64xN(softplus_f64xN(splat_f64xN(x)), 0);
}

#endif
