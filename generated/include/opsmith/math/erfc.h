/* Generated from stdlib/math/erfc.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_ERFC_H
#define OPSMITH_MATH_ERFC_H

#include "opsmith/vector.h"

/* erfc(x).
 * Method:  e^(-x^2) / (1 + 2x) times a polynomial in x / (x + 2), or in float64 x / (x + 4).
 *          Below 0, 2 - erfc(-x).
 * Domain:  every float. Subnormal above 9.20 (float64: 26.55), and 0 above 10.06 (27.23).
 * Error:   4 ULP. */
#if OPSMITH_HAS_FMA
OPSMITH_INLINE f32xN erfc_f32xN(f32xN x) {
    const f32xN a = min_f32xN(splat_f32xN(10.125f), abs_f32xN(x));
    const f32xN shifted = mul_add_f32xN(a * a, splat_f32xN(-1.442695f), splat_f32xN(12583103.0f));
    const f32xN k = shifted - 12583103.0f;
    const f32xN r_hi = mul_add_f32xN(-a, a, k * -0.69314575f);
    const f32xN r_lo = k * -1.4286068e-06f;
    const f32xN r = r_hi + r_lo;
    const f32xN t = mul_add_f32xN(splat_f32xN(0.0013820955f), r, splat_f32xN(0.008368684f));
    const f32xN t2 = mul_add_f32xN(mul_add_f32xN(t, r, splat_f32xN(0.041668266f)), r, splat_f32xN(0.16666521f));
    const f32xN t3 = mul_add_f32xN(r * r, mul_add_f32xN(t2, r, splat_f32xN(0.49999994f)), r_lo);
    const f32xN growth = r_hi + t3;
    const f32xN u = a / (a + 2.0f);
    const f32xN t4 = mul_add_f32xN(u, splat_f32xN(2.0f), splat_f32xN(-1.0f));
    const f32xN t5 = mul_add_f32xN(splat_f32xN(-0.00080495264f), t4, splat_f32xN(-0.0016689003f));
    const f32xN t6 = t4 * t4;
    const f32xN t7 = mul_add_f32xN(splat_f32xN(0.0042861737f), t4, splat_f32xN(0.012987867f));
    const f32xN t8 = mul_add_f32xN(splat_f32xN(-0.029096358f), t4, splat_f32xN(-0.0793143f));
    const f32xN t9 = mul_add_f32xN(splat_f32xN(0.40742162f), t4, splat_f32xN(-0.7394845f));
    const f32xN t10 = mul_add_f32xN(mul_add_f32xN(t5, t6, t7), t6 * t6, mul_add_f32xN(t8, t6, t9));
    const f32xN t11 = u * mul_add_f32xN(t10, t4, splat_f32xN(0.5539568f));
    const f32xN power = (f32xN)((u32xN)shifted << 23u);
    const f32xN t12 = mul_add_f32xN(growth + mul_add_f32xN(growth, t11, t11), power, power);
    const f32xN tail = t12 / mul_add_f32xN(a, splat_f32xN(2.0f), splat_f32xN(1.0f));
    const f32xN side = copysign_f32xN(splat_f32xN(1.0f), x);
    return mul_add_f32xN(tail, side * 5.421011e-20f, 1.0f - side);
}
#else
OPSMITH_INLINE f32xN erfc_f32xN(f32xN x) {
    const f32xN a = min_f32xN(splat_f32xN(10.125f), abs_f32xN(x));
    const f32xN t = a * a;
    const f32xN shifted = mul_add_f32xN(t, splat_f32xN(-1.442695f), splat_f32xN(12583103.0f));
    const f32xN k = shifted - 12583103.0f;
    const f32xN t2 = (f32xN)((u32xN)a & 4294963200u);
    const f32xN t3 = a - t2;
    const f32xN r_hi = k * -0.69314575f - t - (t2 * t2 - t + t2 * t3 + t3 * t2 + t3 * t3);
    const f32xN r_lo = k * -1.4286068e-06f;
    const f32xN r = r_hi + r_lo;
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.0013820955f), r, splat_f32xN(0.008368684f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, r, splat_f32xN(0.041668266f)), r, splat_f32xN(0.16666521f));
    const f32xN t6 = mul_add_f32xN(r * r, mul_add_f32xN(t5, r, splat_f32xN(0.49999994f)), r_lo);
    const f32xN growth = r_hi + t6;
    const f32xN u = a / (a + 2.0f);
    const f32xN t7 = mul_add_f32xN(u, splat_f32xN(2.0f), splat_f32xN(-1.0f));
    const f32xN t8 = mul_add_f32xN(splat_f32xN(-0.00080495264f), t7, splat_f32xN(-0.0016689003f));
    const f32xN t9 = t7 * t7;
    const f32xN t10 = mul_add_f32xN(splat_f32xN(0.0042861737f), t7, splat_f32xN(0.012987867f));
    const f32xN t11 = mul_add_f32xN(splat_f32xN(-0.029096358f), t7, splat_f32xN(-0.0793143f));
    const f32xN t12 = mul_add_f32xN(splat_f32xN(0.40742162f), t7, splat_f32xN(-0.7394845f));
    const f32xN t13 = mul_add_f32xN(mul_add_f32xN(t8, t9, t10), t9 * t9, mul_add_f32xN(t11, t9, t12));
    const f32xN t14 = u * mul_add_f32xN(t13, t7, splat_f32xN(0.5539568f));
    const f32xN power = (f32xN)((u32xN)shifted << 23u);
    const f32xN t15 = mul_add_f32xN(growth + mul_add_f32xN(growth, t14, t14), power, power);
    const f32xN tail = t15 / mul_add_f32xN(a, splat_f32xN(2.0f), splat_f32xN(1.0f));
    const f32xN side = copysign_f32xN(splat_f32xN(1.0f), x);
    return mul_add_f32xN(tail, side * 5.421011e-20f, 1.0f - side);
}
#endif

OPSMITH_INLINE float opsmith_erfc_float32(float x) {
    return lane_f32xN(erfc_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_FMA
OPSMITH_INLINE f64xN erfc_f64xN(f64xN x) {
    const f64xN a = min_f64xN(splat_f64xN(27.25), abs_f64xN(x));
    const f64xN shifted = mul_add_f64xN(a * a, splat_f64xN(-1.4426950408889634), splat_f64xN(6755399441056831.0));
    const f64xN k = shifted - 6755399441056831.0;
    const f64xN r_hi = mul_add_f64xN(-a, a, k * -0.6931471805601177);
    const f64xN r_lo = k * 1.7239444525614835e-13;
    const f64xN r = r_hi + r_lo;
    const f64xN t = r * r;
    const f64xN t2 = t * t;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), r, splat_f64xN(2.755756084392312e-06));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(2.480149294505734e-05), r, splat_f64xN(0.00019841269541993612));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.0013888888943891199), r, splat_f64xN(0.008333333333473353));
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.041666666666528275), r, splat_f64xN(0.16666666666666458));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t3, t, t4), t2, mul_add_f64xN(t5, t, t6));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(splat_f64xN(2.5006789683681465e-08), t2 * t2, t7), r, splat_f64xN(0.5000000000000011));
    const f64xN growth = r_hi + mul_add_f64xN(t, t8, r_lo);
    const f64xN u = a / (a + 4.0);
    const f64xN t9 = mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(-1.0));
    const f64xN t10 = t9 * t9;
    const f64xN t11 = t10 * t10;
    const f64xN t12 = mul_add_f64xN(splat_f64xN(-2.3924025680901673e-08), t9, splat_f64xN(8.034325535899227e-09));
    const f64xN t13 = mul_add_f64xN(splat_f64xN(2.2291427346556514e-07), t9, splat_f64xN(-9.623342228250193e-08));
    const f64xN t14 = mul_add_f64xN(splat_f64xN(-3.6752901278236378e-09), t11, mul_add_f64xN(t12, t10, t13));
    const f64xN t15 = t11 * t11;
    const f64xN t16 = mul_add_f64xN(splat_f64xN(-1.573709813196225e-06), t9, splat_f64xN(2.175051968526699e-06));
    const f64xN t17 = mul_add_f64xN(splat_f64xN(9.25990478832488e-06), t9, splat_f64xN(-3.17087066873723e-05));
    const f64xN t18 = mul_add_f64xN(splat_f64xN(-1.7097002309018034e-05), t9, splat_f64xN(0.0003183412307699659));
    const f64xN t19 = mul_add_f64xN(splat_f64xN(-0.0007168525092211932), t9, splat_f64xN(-0.0007986941213119775));
    const f64xN t20 = mul_add_f64xN(mul_add_f64xN(t16, t10, t17), t11, mul_add_f64xN(t18, t10, t19));
    const f64xN t21 = mul_add_f64xN(splat_f64xN(0.01086263369820484), t9, splat_f64xN(-0.04325810182292255));
    const f64xN t22 = mul_add_f64xN(splat_f64xN(0.11759313293840928), t9, splat_f64xN(-0.25025386456093496));
    const f64xN t23 = mul_add_f64xN(splat_f64xN(0.4377195345552908), t9, splat_f64xN(-0.6397976666280278));
    const f64xN t24 = mul_add_f64xN(splat_f64xN(0.7759917751374732), t9, splat_f64xN(-0.7452324709322304));
    const f64xN t25 = mul_add_f64xN(mul_add_f64xN(t21, t10, t22), t11, mul_add_f64xN(t23, t10, t24));
    const f64xN t26 = mul_add_f64xN(mul_add_f64xN(t14, t15 * t15, mul_add_f64xN(t20, t15, t25)), t9, splat_f64xN(0.465990237251105));
    const f64xN t27 = u * t26;
    const f64xN power = (f64xN)((u64xN)shifted << UINT64_C(52));
    const f64xN t28 = mul_add_f64xN(growth + mul_add_f64xN(growth, t27, t27), power, power);
    const f64xN tail = t28 / mul_add_f64xN(a, splat_f64xN(2.0), splat_f64xN(1.0));
    const f64xN side = copysign_f64xN(splat_f64xN(1.0), x);
    return mul_add_f64xN(tail, side * 5.421010862427522e-20, 1.0 - side);
}
#else
OPSMITH_INLINE f64xN erfc_f64xN(f64xN x) {
    const f64xN a = min_f64xN(splat_f64xN(27.25), abs_f64xN(x));
    const f64xN t = a * a;
    const f64xN shifted = mul_add_f64xN(t, splat_f64xN(-1.4426950408889634), splat_f64xN(6755399441056831.0));
    const f64xN k = shifted - 6755399441056831.0;
    const f64xN t2 = (f64xN)((u64xN)a & UINT64_C(18446744073575333888));
    const f64xN t3 = a - t2;
    const f64xN r_hi = k * -0.6931471805601177 - t - (t2 * t2 - t + t2 * t3 + t3 * t2 + t3 * t3);
    const f64xN r_lo = k * 1.7239444525614835e-13;
    const f64xN r = r_hi + r_lo;
    const f64xN t4 = r * r;
    const f64xN t5 = t4 * t4;
    const f64xN t6 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), r, splat_f64xN(2.755756084392312e-06));
    const f64xN t7 = mul_add_f64xN(splat_f64xN(2.480149294505734e-05), r, splat_f64xN(0.00019841269541993612));
    const f64xN t8 = mul_add_f64xN(splat_f64xN(0.0013888888943891199), r, splat_f64xN(0.008333333333473353));
    const f64xN t9 = mul_add_f64xN(splat_f64xN(0.041666666666528275), r, splat_f64xN(0.16666666666666458));
    const f64xN t10 = mul_add_f64xN(mul_add_f64xN(t6, t4, t7), t5, mul_add_f64xN(t8, t4, t9));
    const f64xN t11 = mul_add_f64xN(mul_add_f64xN(splat_f64xN(2.5006789683681465e-08), t5 * t5, t10), r, splat_f64xN(0.5000000000000011));
    const f64xN growth = r_hi + mul_add_f64xN(t4, t11, r_lo);
    const f64xN u = a / (a + 4.0);
    const f64xN t12 = mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(-1.0));
    const f64xN t13 = t12 * t12;
    const f64xN t14 = t13 * t13;
    const f64xN t15 = mul_add_f64xN(splat_f64xN(-2.3924025680901673e-08), t12, splat_f64xN(8.034325535899227e-09));
    const f64xN t16 = mul_add_f64xN(splat_f64xN(2.2291427346556514e-07), t12, splat_f64xN(-9.623342228250193e-08));
    const f64xN t17 = mul_add_f64xN(splat_f64xN(-3.6752901278236378e-09), t14, mul_add_f64xN(t15, t13, t16));
    const f64xN t18 = t14 * t14;
    const f64xN t19 = mul_add_f64xN(splat_f64xN(-1.573709813196225e-06), t12, splat_f64xN(2.175051968526699e-06));
    const f64xN t20 = mul_add_f64xN(splat_f64xN(9.25990478832488e-06), t12, splat_f64xN(-3.17087066873723e-05));
    const f64xN t21 = mul_add_f64xN(splat_f64xN(-1.7097002309018034e-05), t12, splat_f64xN(0.0003183412307699659));
    const f64xN t22 = mul_add_f64xN(splat_f64xN(-0.0007168525092211932), t12, splat_f64xN(-0.0007986941213119775));
    const f64xN t23 = mul_add_f64xN(mul_add_f64xN(t19, t13, t20), t14, mul_add_f64xN(t21, t13, t22));
    const f64xN t24 = mul_add_f64xN(splat_f64xN(0.01086263369820484), t12, splat_f64xN(-0.04325810182292255));
    const f64xN t25 = mul_add_f64xN(splat_f64xN(0.11759313293840928), t12, splat_f64xN(-0.25025386456093496));
    const f64xN t26 = mul_add_f64xN(splat_f64xN(0.4377195345552908), t12, splat_f64xN(-0.6397976666280278));
    const f64xN t27 = mul_add_f64xN(splat_f64xN(0.7759917751374732), t12, splat_f64xN(-0.7452324709322304));
    const f64xN t28 = mul_add_f64xN(mul_add_f64xN(t24, t13, t25), t14, mul_add_f64xN(t26, t13, t27));
    const f64xN t29 = mul_add_f64xN(mul_add_f64xN(t17, t18 * t18, mul_add_f64xN(t23, t18, t28)), t12, splat_f64xN(0.465990237251105));
    const f64xN t30 = u * t29;
    const f64xN power = (f64xN)((u64xN)shifted << UINT64_C(52));
    const f64xN t31 = mul_add_f64xN(growth + mul_add_f64xN(growth, t30, t30), power, power);
    const f64xN tail = t31 / mul_add_f64xN(a, splat_f64xN(2.0), splat_f64xN(1.0));
    const f64xN side = copysign_f64xN(splat_f64xN(1.0), x);
    return mul_add_f64xN(tail, side * 5.421010862427522e-20, 1.0 - side);
}
#endif

OPSMITH_INLINE double opsmith_erfc_float64(double x) {
    return lane_f64xN(erfc_f64xN(splat_f64xN(x)), 0);
}

#endif
