/* Generated from stdlib/math/gelu_slope.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_GELU_SLOPE_H
#define OPSMITH_MATH_GELU_SLOPE_H

#include "opsmith/vector.h"

/* gelu'(x).
 * Method:  with a = |x|, gelu'(-a) = 1 - gelu'(a) is e^(-a^2 / 2) times the difference of a
 *          polynomial in a / (a + 4), and a phi(0).
 * Domain:  every float. -0 far below zero, and at -inf.
 * Error:   absolute, under two epsilon. From -1 down to the subnormal results it is also
 *          relative, under 1e-5 (float64: 1e-12). */
OPSMITH_INLINE f32xN gelu_slope_f32xN(f32xN x) {
    const f32xN a = min_f32xN(splat_f32xN(15.0f), abs_f32xN(x));
    const f32xN t = a * -0.5f * a;
    const f32xN shifted = mul_add_f32xN(t, splat_f32xN(1.442695f), splat_f32xN(12583103.0f));
    const f32xN k = shifted - 12583103.0f;
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), t);
    const f32xN r = mul_add_f32xN(k, splat_f32xN(-1.4286068e-06f), r_hi);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.0013820955f), r, splat_f32xN(0.008368684f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, r, splat_f32xN(0.041668266f)), r, splat_f32xN(0.16666521f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, r, splat_f32xN(0.49999994f)), r, splat_f32xN(1.0f));
    const f32xN t5 = mul_add_f32xN(t4, r, splat_f32xN(1.0f)) * (f32xN)((u32xN)shifted << 23u);
    const f32xN u = a / (a + 4.0f);
    const f32xN t6 = mul_add_f32xN(u, splat_f32xN(2.0f), splat_f32xN(-1.0f));
    const f32xN t7 = mul_add_f32xN(splat_f32xN(0.0029476562f), t6, splat_f32xN(-0.0014126603f));
    const f32xN t8 = mul_add_f32xN(mul_add_f32xN(t7, t6, splat_f32xN(-0.03305881f)), t6, splat_f32xN(0.1564869f));
    const f32xN t9 = mul_add_f32xN(mul_add_f32xN(t8, t6, splat_f32xN(-0.44322732f)), t6, splat_f32xN(0.9407653f));
    const f32xN line = mul_add_f32xN(a, splat_f32xN(-2.1626705e-20f), splat_f32xN(2.7105054e-20f));
    const f32xN factor = mul_add_f32xN(u * mul_add_f32xN(t9, t6, splat_f32xN(-1.6223578f)), splat_f32xN(2.7105054e-20f), line);
    const f32xN below = t5 * factor;
    return select_f32xN(less_f32xN(splat_f32xN(0.0f), x), 1.0f - below, below);
}

OPSMITH_INLINE float opsmith_gelu_slope_float32(float x) {
    return lane_f32xN(gelu_slope_f32xN(splat_f32xN(x)), 0);
}

OPSMITH_INLINE f64xN gelu_slope_f64xN(f64xN x) {
    const f64xN a = min_f64xN(splat_f64xN(39.0), abs_f64xN(x));
    const f64xN t = a * -0.5 * a;
    const f64xN shifted = mul_add_f64xN(t, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441056895.0));
    const f64xN k = shifted - 6755399441056895.0;
    const f64xN r_hi = mul_add_f64xN(k, splat_f64xN(-0.6931471805601177), t);
    const f64xN r = mul_add_f64xN(k, splat_f64xN(1.7239444525614835e-13), r_hi);
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), t2, splat_f64xN(2.480149294505734e-05));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(0.0013888888943891199)), t2, splat_f64xN(0.041666666666528275));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(2.5006789683681465e-08), t2, splat_f64xN(2.755756084392312e-06));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(0.00019841269541993612)), t2, splat_f64xN(0.008333333333473353));
    const f64xN t7 = mul_add_f64xN(t4, r, mul_add_f64xN(t6, t2, splat_f64xN(0.16666666666666458)));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, r, splat_f64xN(0.5000000000000011)), r, splat_f64xN(1.0));
    const f64xN t9 = mul_add_f64xN(t8, r, splat_f64xN(1.0)) * (f64xN)((u64xN)shifted << UINT64_C(52));
    const f64xN u = a / (a + 4.0);
    const f64xN t10 = mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(-1.0));
    const f64xN t11 = mul_add_f64xN(splat_f64xN(7.22459263899268e-09), t10, splat_f64xN(-1.0950685019317366e-08));
    const f64xN t12 = t10 * t10;
    const f64xN t13 = t12 * t12;
    const f64xN t14 = t13 * t13;
    const f64xN t15 = mul_add_f64xN(splat_f64xN(-1.5563512896729671e-07), t10, splat_f64xN(-1.3248506216690556e-07));
    const f64xN t16 = mul_add_f64xN(splat_f64xN(9.56960411152236e-07), t10, splat_f64xN(1.6158967327752425e-06));
    const f64xN t17 = mul_add_f64xN(splat_f64xN(-4.961489880444926e-06), t10, splat_f64xN(-1.2224289361950711e-05));
    const f64xN t18 = mul_add_f64xN(splat_f64xN(3.07694487869928e-05), t10, splat_f64xN(8.381922077464828e-05));
    const f64xN t19 = mul_add_f64xN(mul_add_f64xN(t15, t12, t16), t13, mul_add_f64xN(t17, t12, t18));
    const f64xN t20 = mul_add_f64xN(splat_f64xN(-0.0002660444178558567), t10, splat_f64xN(-0.00048269267408931763));
    const f64xN t21 = mul_add_f64xN(splat_f64xN(0.0030379489055419907), t10, splat_f64xN(-0.0010077005090660558));
    const f64xN t22 = mul_add_f64xN(splat_f64xN(-0.03296068147577733), t10, splat_f64xN(0.15641989789148517));
    const f64xN t23 = mul_add_f64xN(splat_f64xN(-0.44324952724097977), t10, splat_f64xN(0.9407665485982959));
    const f64xN t24 = mul_add_f64xN(mul_add_f64xN(t20, t12, t21), t13, mul_add_f64xN(t22, t12, t23));
    const f64xN t25 = mul_add_f64xN(mul_add_f64xN(t11, t14 * t14, mul_add_f64xN(t19, t14, t24)), t10, splat_f64xN(-1.6223574347921252));
    const f64xN line = mul_add_f64xN(a, splat_f64xN(-1.1723859922901128e-39), splat_f64xN(1.4693679385278594e-39));
    const f64xN factor = mul_add_f64xN(u * t25, splat_f64xN(1.4693679385278594e-39), line);
    const f64xN below = t9 * factor;
    return select_f64xN(less_f64xN(splat_f64xN(0.0), x), 1.0 - below, below);
}

OPSMITH_INLINE double opsmith_gelu_slope_float64(double x) {
    return lane_f64xN(gelu_slope_f64xN(splat_f64xN(x)), 0);
}

#endif
