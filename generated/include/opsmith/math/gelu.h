/* Generated from stdlib/math/gelu.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_GELU_H
#define OPSMITH_MATH_GELU_H

#include "opsmith/vector.h"

/* gelu(x).
 * Method:  max(x, 0) - a Phi(-a) with a = |x|. In float32 a polynomial gives log2(Phi(-a)). In
 *          float64, 2 Phi(-a) is e^(-a^2 / 2) / (1 + a) times a polynomial in a / (a + 6).
 * Domain:  every float. -0 far below zero, and at -inf.
 * Error:   4 ULP. In float32 below -1 it is absolute, under one epsilon, but 9 bits are right
 *          for bfloat16. */
#if OPSMITH_HAS_FMA
OPSMITH_INLINE f32xN gelu_f32xN(f32xN x) {
    const f32xN a = min_f32xN(splat_f32xN(14.5f), abs_f32xN(x));
    const f32xN t = a * a;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(1.6239078e-09f), a, splat_f32xN(-5.141349e-08f));
    const f32xN t3 = t * t;
    const f32xN t4 = mul_add_f32xN(splat_f32xN(9.146962e-07f), a, splat_f32xN(-9.98353e-06f));
    const f32xN t5 = mul_add_f32xN(splat_f32xN(6.7362394e-05f), a, splat_f32xN(-0.000245457f));
    const f32xN t6 = mul_add_f32xN(splat_f32xN(-6.800284e-05f), a, splat_f32xN(0.007021709f));
    const f32xN t7 = mul_add_f32xN(splat_f32xN(-0.052485574f), a, splat_f32xN(-0.45920828f));
    const f32xN t8 = mul_add_f32xN(mul_add_f32xN(t4, t, t5), t3, mul_add_f32xN(t6, t, t7));
    const f32xN t9 = mul_add_f32xN(mul_add_f32xN(splat_f32xN(-2.2062607e-11f), t, t2), t3 * t3, t8);
    const f32xN slope = mul_add_f32xN(t9, a, splat_f32xN(-1.1511054f));
    const f32xN shifted = mul_add_f32xN(a, slope, splat_f32xN(12582976.0f));
    const f32xN t10 = mul_add_f32xN(-(-a), slope, 12582976.0f - shifted);
    const f32xN t11 = mul_add_f32xN(splat_f32xN(0.00015326466f), t10, splat_f32xN(0.0013390806f));
    const f32xN t12 = mul_add_f32xN(mul_add_f32xN(t11, t10, splat_f32xN(0.009618506f)), t10, splat_f32xN(0.0555036f));
    const f32xN t13 = mul_add_f32xN(mul_add_f32xN(t12, t10, splat_f32xN(0.24022648f)), t10, splat_f32xN(0.6931472f));
    const f32xN p = mul_add_f32xN(t13, t10, splat_f32xN(1.0f));
    const f32xN loss = a * (f32xN)((u32xN)p + ((u32xN)shifted << 23u));
    return mul_add_f32xN(loss, splat_f32xN(-2.7105054e-20f), max_f32xN(splat_f32xN(-0.0f), x));
}
#else
OPSMITH_INLINE f32xN gelu_f32xN(f32xN x) {
    const f32xN a = min_f32xN(splat_f32xN(14.5f), abs_f32xN(x));
    const f32xN t = a * a;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(1.6239078e-09f), a, splat_f32xN(-5.141349e-08f));
    const f32xN t3 = t * t;
    const f32xN t4 = mul_add_f32xN(splat_f32xN(9.146962e-07f), a, splat_f32xN(-9.98353e-06f));
    const f32xN t5 = mul_add_f32xN(splat_f32xN(6.7362394e-05f), a, splat_f32xN(-0.000245457f));
    const f32xN t6 = mul_add_f32xN(splat_f32xN(-6.800284e-05f), a, splat_f32xN(0.007021709f));
    const f32xN t7 = mul_add_f32xN(splat_f32xN(-0.052485574f), a, splat_f32xN(-0.45920828f));
    const f32xN t8 = mul_add_f32xN(mul_add_f32xN(t4, t, t5), t3, mul_add_f32xN(t6, t, t7));
    const f32xN t9 = mul_add_f32xN(mul_add_f32xN(splat_f32xN(-2.2062607e-11f), t, t2), t3 * t3, t8);
    const f32xN slope = mul_add_f32xN(t9, a, splat_f32xN(-1.1511054f));
    const f32xN shifted = mul_add_f32xN(a, slope, splat_f32xN(12582976.0f));
    const f32xN t10 = -a;
    const f32xN t11 = t10 * slope;
    const f32xN t12 = (f32xN)((u32xN)t10 & 4294963200u);
    const f32xN t13 = (f32xN)((u32xN)slope & 4294963200u);
    const f32xN t14 = slope - t13;
    const f32xN t15 = t10 - t12;
    const f32xN t16 = 12582976.0f - shifted - t11 - (t12 * t13 - t11 + t12 * t14 + t15 * t13 + t15 * t14);
    const f32xN t17 = mul_add_f32xN(splat_f32xN(0.00015326466f), t16, splat_f32xN(0.0013390806f));
    const f32xN t18 = mul_add_f32xN(mul_add_f32xN(t17, t16, splat_f32xN(0.009618506f)), t16, splat_f32xN(0.0555036f));
    const f32xN t19 = mul_add_f32xN(mul_add_f32xN(t18, t16, splat_f32xN(0.24022648f)), t16, splat_f32xN(0.6931472f));
    const f32xN p = mul_add_f32xN(t19, t16, splat_f32xN(1.0f));
    const f32xN loss = a * (f32xN)((u32xN)p + ((u32xN)shifted << 23u));
    return mul_add_f32xN(loss, splat_f32xN(-2.7105054e-20f), max_f32xN(splat_f32xN(-0.0f), x));
}
#endif

OPSMITH_INLINE float opsmith_gelu_float32(float x) {
    return lane_f32xN(gelu_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_FMA
OPSMITH_INLINE f64xN gelu_f64xN(f64xN x) {
    const f64xN a = min_f64xN(splat_f64xN(38.75), abs_f64xN(x));
    const f64xN t = a * 0.5;
    const f64xN shifted = mul_add_f64xN(a * t, splat_f64xN(-1.4426950408889634), splat_f64xN(6755399441056831.0));
    const f64xN k = shifted - 6755399441056831.0;
    const f64xN r_hi = mul_add_f64xN(-a, t, k * -0.6931471805601177);
    const f64xN r_lo = k * 1.7239444525614835e-13;
    const f64xN r = r_hi + r_lo;
    const f64xN t2 = r * r;
    const f64xN t3 = t2 * t2;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), r, splat_f64xN(2.755756084392312e-06));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(2.480149294505734e-05), r, splat_f64xN(0.00019841269541993612));
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.0013888888943891199), r, splat_f64xN(0.008333333333473353));
    const f64xN t7 = mul_add_f64xN(splat_f64xN(0.041666666666528275), r, splat_f64xN(0.16666666666666458));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t4, t2, t5), t3, mul_add_f64xN(t6, t2, t7));
    const f64xN t9 = mul_add_f64xN(mul_add_f64xN(splat_f64xN(2.5006789683681465e-08), t3 * t3, t8), r, splat_f64xN(0.5000000000000011));
    const f64xN growth = r_hi + mul_add_f64xN(t2, t9, r_lo);
    const f64xN u = a / (a + 6.0);
    const f64xN t10 = mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(-1.0));
    const f64xN t11 = t10 * t10;
    const f64xN t12 = t11 * t11;
    const f64xN t13 = mul_add_f64xN(splat_f64xN(4.352224174883159e-09), t10, splat_f64xN(-6.699749140048788e-08));
    const f64xN t14 = mul_add_f64xN(splat_f64xN(-8.897520555181436e-09), t10, splat_f64xN(5.410362424415005e-07));
    const f64xN t15 = mul_add_f64xN(splat_f64xN(5.709255038012988e-09), t12, mul_add_f64xN(t13, t11, t14));
    const f64xN t16 = t12 * t12;
    const f64xN t17 = mul_add_f64xN(splat_f64xN(-5.470162564001457e-07), t10, splat_f64xN(-3.455390825866027e-06));
    const f64xN t18 = mul_add_f64xN(splat_f64xN(1.0592875747337228e-05), t10, splat_f64xN(7.059671066095311e-06));
    const f64xN t19 = mul_add_f64xN(splat_f64xN(-0.00011247386675417412), t10, splat_f64xN(0.0002636522461605301));
    const f64xN t20 = mul_add_f64xN(splat_f64xN(0.00021430644747505554), t10, splat_f64xN(-0.00369028479595205));
    const f64xN t21 = mul_add_f64xN(mul_add_f64xN(t17, t11, t18), t12, mul_add_f64xN(t19, t11, t20));
    const f64xN t22 = mul_add_f64xN(splat_f64xN(0.015432906873136806), t10, splat_f64xN(-0.04367218460621552));
    const f64xN t23 = mul_add_f64xN(splat_f64xN(0.09665964121982516), t10, splat_f64xN(-0.17572555809533302));
    const f64xN t24 = mul_add_f64xN(splat_f64xN(0.2660954263467096), t10, splat_f64xN(-0.33066149567569936));
    const f64xN t25 = mul_add_f64xN(splat_f64xN(0.31316794855731744), t10, splat_f64xN(-0.15392225030759457));
    const f64xN t26 = mul_add_f64xN(mul_add_f64xN(t22, t11, t23), t12, mul_add_f64xN(t24, t11, t25));
    const f64xN t27 = mul_add_f64xN(mul_add_f64xN(t15, t16 * t16, mul_add_f64xN(t21, t16, t26)), t10, splat_f64xN(-0.18617919891548823));
    const f64xN t28 = u * t27;
    const f64xN power = (f64xN)((u64xN)shifted << UINT64_C(52));
    const f64xN t29 = mul_add_f64xN(growth + mul_add_f64xN(growth, t28, t28), power, power);
    const f64xN loss = t29 * (a / (1.0 + a));
    return mul_add_f64xN(loss, splat_f64xN(-2.710505431213761e-20), max_f64xN(splat_f64xN(-0.0), x));
}
#else
OPSMITH_INLINE f64xN gelu_f64xN(f64xN x) {
    const f64xN a = min_f64xN(splat_f64xN(38.75), abs_f64xN(x));
    const f64xN t = a * 0.5;
    const f64xN t2 = a * t;
    const f64xN shifted = mul_add_f64xN(t2, splat_f64xN(-1.4426950408889634), splat_f64xN(6755399441056831.0));
    const f64xN k = shifted - 6755399441056831.0;
    const f64xN t3 = (f64xN)((u64xN)a & UINT64_C(18446744073575333888));
    const f64xN t4 = (f64xN)((u64xN)t & UINT64_C(18446744073575333888));
    const f64xN t5 = t - t4;
    const f64xN t6 = a - t3;
    const f64xN r_hi = k * -0.6931471805601177 - t2 - (t3 * t4 - t2 + t3 * t5 + t6 * t4 + t6 * t5);
    const f64xN r_lo = k * 1.7239444525614835e-13;
    const f64xN r = r_hi + r_lo;
    const f64xN t7 = r * r;
    const f64xN t8 = t7 * t7;
    const f64xN t9 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), r, splat_f64xN(2.755756084392312e-06));
    const f64xN t10 = mul_add_f64xN(splat_f64xN(2.480149294505734e-05), r, splat_f64xN(0.00019841269541993612));
    const f64xN t11 = mul_add_f64xN(splat_f64xN(0.0013888888943891199), r, splat_f64xN(0.008333333333473353));
    const f64xN t12 = mul_add_f64xN(splat_f64xN(0.041666666666528275), r, splat_f64xN(0.16666666666666458));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t9, t7, t10), t8, mul_add_f64xN(t11, t7, t12));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(splat_f64xN(2.5006789683681465e-08), t8 * t8, t13), r, splat_f64xN(0.5000000000000011));
    const f64xN growth = r_hi + mul_add_f64xN(t7, t14, r_lo);
    const f64xN u = a / (a + 6.0);
    const f64xN t15 = mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(-1.0));
    const f64xN t16 = t15 * t15;
    const f64xN t17 = t16 * t16;
    const f64xN t18 = mul_add_f64xN(splat_f64xN(4.352224174883159e-09), t15, splat_f64xN(-6.699749140048788e-08));
    const f64xN t19 = mul_add_f64xN(splat_f64xN(-8.897520555181436e-09), t15, splat_f64xN(5.410362424415005e-07));
    const f64xN t20 = mul_add_f64xN(splat_f64xN(5.709255038012988e-09), t17, mul_add_f64xN(t18, t16, t19));
    const f64xN t21 = t17 * t17;
    const f64xN t22 = mul_add_f64xN(splat_f64xN(-5.470162564001457e-07), t15, splat_f64xN(-3.455390825866027e-06));
    const f64xN t23 = mul_add_f64xN(splat_f64xN(1.0592875747337228e-05), t15, splat_f64xN(7.059671066095311e-06));
    const f64xN t24 = mul_add_f64xN(splat_f64xN(-0.00011247386675417412), t15, splat_f64xN(0.0002636522461605301));
    const f64xN t25 = mul_add_f64xN(splat_f64xN(0.00021430644747505554), t15, splat_f64xN(-0.00369028479595205));
    const f64xN t26 = mul_add_f64xN(mul_add_f64xN(t22, t16, t23), t17, mul_add_f64xN(t24, t16, t25));
    const f64xN t27 = mul_add_f64xN(splat_f64xN(0.015432906873136806), t15, splat_f64xN(-0.04367218460621552));
    const f64xN t28 = mul_add_f64xN(splat_f64xN(0.09665964121982516), t15, splat_f64xN(-0.17572555809533302));
    const f64xN t29 = mul_add_f64xN(splat_f64xN(0.2660954263467096), t15, splat_f64xN(-0.33066149567569936));
    const f64xN t30 = mul_add_f64xN(splat_f64xN(0.31316794855731744), t15, splat_f64xN(-0.15392225030759457));
    const f64xN t31 = mul_add_f64xN(mul_add_f64xN(t27, t16, t28), t17, mul_add_f64xN(t29, t16, t30));
    const f64xN t32 = mul_add_f64xN(mul_add_f64xN(t20, t21 * t21, mul_add_f64xN(t26, t21, t31)), t15, splat_f64xN(-0.18617919891548823));
    const f64xN t33 = u * t32;
    const f64xN power = (f64xN)((u64xN)shifted << UINT64_C(52));
    const f64xN t34 = mul_add_f64xN(growth + mul_add_f64xN(growth, t33, t33), power, power);
    const f64xN loss = t34 * (a / (1.0 + a));
    return mul_add_f64xN(loss, splat_f64xN(-2.710505431213761e-20), max_f64xN(splat_f64xN(-0.0), x));
}
#endif

OPSMITH_INLINE double opsmith_gelu_float64(double x) {
    return lane_f64xN(gelu_f64xN(splat_f64xN(x)), 0);
}

/* x (1 + tanh(u)) / 2, where u = sqrt(2 / pi) (x + 0.044715 x^3).
 * Method:  x / (1 + 2^w), with the linear part of w = -2u / ln 2 left unrounded.
 * Domain:  every float. -0 far below zero, and at -inf.
 * Error:   4 ULP. Below -1 it is absolute, under one epsilon. */
#if OPSMITH_HAS_FMA
OPSMITH_INLINE f32xN gelu_tanh_f32xN(f32xN x) {
    const f32xN y = min_f32xN(splat_f32xN(6.0f), max_f32xN(splat_f32xN(-11.0f), x));
    const f32xN bend = mul_add_f32xN(y * y, splat_f32xN(-0.10294324f), splat_f32xN(-1.2948402e-08f));
    const f32xN shifted = mul_add_f32xN(y, bend - 2.3022082f, splat_f32xN(12582975.0f));
    const f32xN t = mul_add_f32xN(y, splat_f32xN(-2.3022082f), 12582975.0f - shifted);
    const f32xN r = mul_add_f32xN(y, bend, t);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.00015326466f), r, splat_f32xN(0.0013390806f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, r, splat_f32xN(0.009618506f)), r, splat_f32xN(0.0555036f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, r, splat_f32xN(0.24022648f)), r, splat_f32xN(0.6931472f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, r, splat_f32xN(1.0f)), (f32xN)((u32xN)shifted << 23u), splat_f32xN(5.421011e-20f));
    const f32xN result = y / t5 * 5.421011e-20f;
    return select_f32xN(less_f32xN(splat_f32xN(6.0f), x), x, result);
}
#else
OPSMITH_INLINE f32xN gelu_tanh_f32xN(f32xN x) {
    const f32xN y = min_f32xN(splat_f32xN(6.0f), max_f32xN(splat_f32xN(-11.0f), x));
    const f32xN bend = mul_add_f32xN(y * y, splat_f32xN(-0.10294324f), splat_f32xN(-1.2948402e-08f));
    const f32xN shifted = mul_add_f32xN(y, bend - 2.3022082f, splat_f32xN(12582975.0f));
    const f32xN t = y * 2.3022082f;
    const f32xN t2 = (f32xN)((u32xN)y & 4294963200u);
    const f32xN t3 = y - t2;
    const f32xN t4 = t2 * 2.3017578f - t + t2 * 0.0004503727f + t3 * 2.3017578f + t3 * 0.0004503727f;
    const f32xN r = mul_add_f32xN(y, bend, 12582975.0f - shifted - t - t4);
    const f32xN t5 = mul_add_f32xN(splat_f32xN(0.00015326466f), r, splat_f32xN(0.0013390806f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t5, r, splat_f32xN(0.009618506f)), r, splat_f32xN(0.0555036f));
    const f32xN t7 = mul_add_f32xN(mul_add_f32xN(t6, r, splat_f32xN(0.24022648f)), r, splat_f32xN(0.6931472f));
    const f32xN t8 = mul_add_f32xN(mul_add_f32xN(t7, r, splat_f32xN(1.0f)), (f32xN)((u32xN)shifted << 23u), splat_f32xN(5.421011e-20f));
    const f32xN result = y / t8 * 5.421011e-20f;
    return select_f32xN(less_f32xN(splat_f32xN(6.0f), x), x, result);
}
#endif

OPSMITH_INLINE float opsmith_gelu_tanh_float32(float x) {
    return lane_f32xN(gelu_tanh_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_FMA
OPSMITH_INLINE f64xN gelu_tanh_f64xN(f64xN x) {
    const f64xN y = min_f64xN(splat_f64xN(8.0), max_f64xN(splat_f64xN(-22.0), x));
    const f64xN bend = mul_add_f64xN(y * y, splat_f64xN(-0.1029432395800235), splat_f64xN(-1.3132826040769712e-16));
    const f64xN shifted = mul_add_f64xN(y, bend - 2.3022081981443248, splat_f64xN(6755399441056255.0));
    const f64xN t = mul_add_f64xN(y, splat_f64xN(-2.3022081981443248), 6755399441056255.0 - shifted);
    const f64xN r = mul_add_f64xN(y, bend, t);
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(4.438863387287227e-10), t2, splat_f64xN(1.017816004630377e-07));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(1.5252733633956347e-05)), t2, splat_f64xN(0.001333355814654635));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(7.0732324491616e-09), t2, splat_f64xN(1.3215438839101289e-06));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(0.00015403530449030684)), t2, splat_f64xN(0.009618129107601608));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, t2, splat_f64xN(0.05550410866482172)), r, mul_add_f64xN(t6, t2, splat_f64xN(0.24022650695910108)));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, r, splat_f64xN(0.6931471805599453)), r, splat_f64xN(1.0));
    const f64xN t9 = mul_add_f64xN(t8, (f64xN)((u64xN)shifted << UINT64_C(52)), splat_f64xN(7.458340731200207e-155));
    const f64xN result = y / t9 * 7.458340731200207e-155;
    return select_f64xN(less_f64xN(splat_f64xN(8.0), x), x, result);
}
#else
OPSMITH_INLINE f64xN gelu_tanh_f64xN(f64xN x) {
    const f64xN y = min_f64xN(splat_f64xN(8.0), max_f64xN(splat_f64xN(-22.0), x));
    const f64xN bend = mul_add_f64xN(y * y, splat_f64xN(-0.1029432395800235), splat_f64xN(-1.3132826040769712e-16));
    const f64xN shifted = mul_add_f64xN(y, bend - 2.3022081981443248, splat_f64xN(6755399441056255.0));
    const f64xN t = y * 2.3022081981443248;
    const f64xN t2 = (f64xN)((u64xN)y & UINT64_C(18446744073575333888));
    const f64xN t3 = y - t2;
    const f64xN t4 = t2 * 2.302208185195923 - t + t2 * 1.2948401906243134e-08 + t3 * 2.302208185195923;
    const f64xN t5 = 6755399441056255.0 - shifted - t - (t4 + t3 * 1.2948401906243134e-08);
    const f64xN r = mul_add_f64xN(y, bend, t5);
    const f64xN t6 = r * r;
    const f64xN t7 = mul_add_f64xN(splat_f64xN(4.438863387287227e-10), t6, splat_f64xN(1.017816004630377e-07));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, t6, splat_f64xN(1.5252733633956347e-05)), t6, splat_f64xN(0.001333355814654635));
    const f64xN t9 = mul_add_f64xN(splat_f64xN(7.0732324491616e-09), t6, splat_f64xN(1.3215438839101289e-06));
    const f64xN t10 = mul_add_f64xN(mul_add_f64xN(t9, t6, splat_f64xN(0.00015403530449030684)), t6, splat_f64xN(0.009618129107601608));
    const f64xN t11 = mul_add_f64xN(mul_add_f64xN(t8, t6, splat_f64xN(0.05550410866482172)), r, mul_add_f64xN(t10, t6, splat_f64xN(0.24022650695910108)));
    const f64xN t12 = mul_add_f64xN(mul_add_f64xN(t11, r, splat_f64xN(0.6931471805599453)), r, splat_f64xN(1.0));
    const f64xN t13 = mul_add_f64xN(t12, (f64xN)((u64xN)shifted << UINT64_C(52)), splat_f64xN(7.458340731200207e-155));
    const f64xN result = y / t13 * 7.458340731200207e-155;
    return select_f64xN(less_f64xN(splat_f64xN(8.0), x), x, result);
}
#endif

OPSMITH_INLINE double opsmith_gelu_tanh_float64(double x) {
    return lane_f64xN(gelu_tanh_f64xN(splat_f64xN(x)), 0);
}

#endif
