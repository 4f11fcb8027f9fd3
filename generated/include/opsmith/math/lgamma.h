/* Generated from stdlib/math/lgamma.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_LGAMMA_H
#define OPSMITH_MATH_LGAMMA_H

#include "opsmith/math/lgamma_wide.h"
#include "opsmith/vector.h"

/* lgamma(x).
 * Method:  from 1/2 to 6, (x - 1) (x - 2) / (x + 2.5) times a polynomial; below,
 *          lgamma(x + 1) - log(x); above, Stirling's formula with a fitted remainder.
 * Domain:  every float. +inf at the poles and the infinities.
 * Hard:    negative x. It takes the recurrence down to -12, and then the reflection formula.
 *          Where their terms cancel, it goes to the C library in a wider type.
 * Error:   4 ULP. Near the zeros below 0 it is absolute, under one epsilon. */
#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f32xN lgamma_harder_f32xN(f32xN x, f32xN result, m32xN wanted) {
    const f32xN flags = select_f32xN(wanted, splat_f32xN(1), splat_f32xN(0));
    for (int k = 0; k < OPSMITH_LANES32; k++) {
        if (flags[k] != 0) result[k] = opsmith_lgamma_wide32(x[k]);
    }
    return result;
}

OPSMITH_OUTLINE f32xN lgamma_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    static _Alignas(64) const float log_hi[] = {
        0.0f, 0.04800415f, 0.081329346f, 0.09841919f,
        0.1335144f, 0.15151978f, 0.18856812f, 0.20761108f,
        0.22705078f, 0.26705933f, 0.2876587f, 0.30871582f,
        0.3302307f, 0.35220337f, 0.3746643f, 0.39767456f,
        0.4212036f, 0.44528198f, 0.44528198f, 0.47000122f,
        0.4953003f, 0.52127075f, 0.52127075f, 0.5479431f,
        0.5753479f, 0.5753479f, 0.6035156f, 0.6325073f,
        0.6325073f, 0.6623535f, 0.6623535f, 0.69314575f,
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
    static _Alignas(64) const float log_lo[] = {
        0.0f, 5.068796e-06f, 1.629375e-05f, 2.088336e-05f,
        1.6988328e-05f, 3.0122737e-05f, 2.3054574e-05f, 2.8280794e-05f,
        6.669385e-06f, 3.459077e-06f, 2.3381046e-05f, 1.9661336e-05f,
        1.097398e-05f, 1.7224449e-05f, 2.91428e-05f, 8.407119e-06f,
        9.851795e-06f, 2.9034234e-05f, 2.9034234e-05f, 2.4085425e-06f,
        2.1144262e-05f, 2.617168e-05f, 2.617168e-05f, 2.2055481e-05f,
        1.6244512e-05f, 1.6244512e-05f, 1.939687e-05f, 1.5234525e-05f,
        1.5234525e-05f, 2.2006268e-05f, 2.2006268e-05f, 1.4286068e-06f,
    };
    const f32xN fraction = x - round_f32xN(x);
    const m32xN is_pole = equal_f32xN(fraction, splat_f32xN(0.0f));
    const f32xN a = -x;
    const m32xN is_reflected = less_f32xN(splat_f32xN(12.0f), a);
    const f32xN t = a - 0.5f;
    const f32xN unit = select_f32xN(less_f32xN(a, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset = (u32xN)(a * unit) - 1060439283u;
    const u32xN total = offset + (1065353216u - (u32xN)unit);
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const f32xN logarithm_hi = k * 0.69314575f;
    const u32xN fraction2 = offset & 8388607u;
    const f32xN f = (f32xN)(fraction2 + 1060439283u) - 1.0f;
    const f32xN t2 = f * f;
    const f32xN t3 = mul_add_f32xN(splat_f32xN(-0.07619065f), t2, splat_f32xN(-0.13248086f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, t2, splat_f32xN(-0.1660841f)), t2, splat_f32xN(-0.2500161f));
    const f32xN t5 = mul_add_f32xN(splat_f32xN(0.12912986f), t2, splat_f32xN(0.14180851f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t5, t2, splat_f32xN(0.20002005f)), t2, splat_f32xN(0.33333325f));
    const f32xN t7 = mul_add_f32xN(mul_add_f32xN(t4, f, t6), f, splat_f32xN(-0.49999988f));
    const f32xN logarithm_lo = f + mul_add_f32xN(t2, t7, k * 1.4286068e-06f);
    const f32xN t8 = 1.0f / a;
    const f32xN series = mul_add_f32xN(splat_f32xN(-0.0027461187f), t8 * t8, splat_f32xN(0.08333304f));
    const f32xN shifted = mul_add_f32xN(fraction, splat_f32xN(2.0f), splat_f32xN(12582912.0f));
    const u32xN t9 = (u32xN)shifted;
    const f32xN t10 = mul_add_f32xN(shifted - 12582912.0f, splat_f32xN(-0.5f), fraction);
    const f32xN r = t10 * 3.1415927f;
    const f32xN square = r * r;
    const f32xN t11 = mul_add_f32xN(splat_f32xN(2.4392224e-05f), square, splat_f32xN(-0.0013886951f));
    const f32xN bend = mul_add_f32xN(mul_add_f32xN(t11, square, splat_f32xN(0.041666638f)), square, splat_f32xN(-0.5f));
    const f32xN cosine = mul_add_f32xN(square, bend, splat_f32xN(1.0f));
    const f32xN t12 = mul_add_f32xN(splat_f32xN(-0.0001947334f), square, splat_f32xN(0.008331838f));
    const f32xN rest_lo = mul_add_f32xN(t10, splat_f32xN(3.1415927f), -r);
    const f32xN t13 = mul_add_f32xN(-(r * square), mul_add_f32xN(t12, square, splat_f32xN(-0.1666665f)), -rest_lo);
    const f32xN sine = r - t13;
    const f32xN t14 = select_f32xN(less_i32xN((i32xN)(t9 << 31u), splat_i32xN(0)), cosine, sine);
    const f32xN sine2 = abs_f32xN((f32xN)((u32xN)t14 ^ ((t9 << 30u) & 2147483648u)));
    const f32xN t15 = a * sine2 * 0.31830987f;
    const f32xN k2 = exponent_f32xN(t15);
    const f32xN mantissa = mantissa_f32xN(t15);
    const u32xN entry = (u32xN)mantissa >> 18u;
    const f32xN hi = lookup_f32xN(log_hi, entry);
    const f32xN reciprocal = lookup_f32xN(reciprocals, entry);
    const f32xN r2 = mul_add_f32xN(mantissa, reciprocal, splat_f32xN(-1.0f));
    const f32xN t16 = mul_add_f32xN(splat_f32xN(-0.24593456f), r2, splat_f32xN(0.3334166f));
    const f32xN lo = lookup_f32xN(log_lo, entry);
    const f32xN small = mul_add_f32xN(r2 * r2, mul_add_f32xN(t16, r2, splat_f32xN(-0.5000011f)), mul_add_f32xN(k2, splat_f32xN(1.4286068e-06f), lo));
    const f32xN reflection = mul_add_f32xN(k2, splat_f32xN(0.69314575f), hi) + (r2 + small);
    const f32xN rest = mul_add_f32xN(t, logarithm_lo, mul_add_f32xN(t8, series, splat_f32xN(0.41893855f)) + reflection);
    const f32xN reflected = -mul_add_f32xN(t, logarithm_hi - 1.0f, rest);
    const f32xN d = x - floor_f32xN(x);
    const f32xN t17 = -d;
    const f32xN t18 = mul_add_f32xN(-t17, d, t17) / (d + 3.5f);
    const f32xN t19 = (d + -0.75f) / (d + 2.75f);
    const f32xN t20 = t19 * t19;
    const f32xN t21 = t20 * t20;
    const f32xN t22 = mul_add_f32xN(splat_f32xN(0.47996116f), t19, splat_f32xN(0.03089137f));
    const f32xN t23 = mul_add_f32xN(splat_f32xN(0.034701824f), t19, splat_f32xN(-0.037907716f));
    const f32xN t24 = mul_add_f32xN(splat_f32xN(-0.084021494f), t21, mul_add_f32xN(t22, t20, t23));
    const f32xN t25 = mul_add_f32xN(splat_f32xN(0.27326292f), t19, splat_f32xN(-0.025065826f));
    const f32xN t26 = mul_add_f32xN(splat_f32xN(0.29526827f), t19, splat_f32xN(-0.036421567f));
    const f32xN t27 = mul_add_f32xN(splat_f32xN(0.40947235f), t19, splat_f32xN(-0.056576926f));
    const f32xN t28 = mul_add_f32xN(splat_f32xN(0.6523909f), t19, splat_f32xN(-0.20180105f));
    const f32xN t29 = mul_add_f32xN(mul_add_f32xN(t25, t20, t26), t21, mul_add_f32xN(t27, t20, t28));
    const f32xN t30 = mul_add_f32xN(mul_add_f32xN(t24, t21 * t21, t29), t19, splat_f32xN(-0.08690791f));
    const f32xN start = mul_add_f32xN(t18, t30, t18 + t18);
    const f32xN t31 = select_f32xN(less_f32xN(x, splat_f32xN(0.0f)), x + 1.0f, splat_f32xN(1.0f));
    const f32xN t32 = x * t31;
    const f32xN t33 = mul_add_f32xN(splat_f32xN(0.0f), t31, mul_add_f32xN(x, t31, -t32));
    const f32xN t34 = select_f32xN(less_f32xN(x, splat_f32xN(-1.0f)), x + 2.0f, splat_f32xN(1.0f));
    const f32xN t35 = t32 * t34;
    const f32xN t36 = select_f32xN(less_f32xN(x, splat_f32xN(-2.0f)), x + 3.0f, splat_f32xN(1.0f));
    const f32xN t37 = t35 * t36;
    const f32xN t38 = mul_add_f32xN(mul_add_f32xN(t33, t34, mul_add_f32xN(t32, t34, -t35)), t36, mul_add_f32xN(t35, t36, -t37));
    const f32xN t39 = select_f32xN(less_f32xN(x, splat_f32xN(-3.0f)), x + 4.0f, splat_f32xN(1.0f));
    const f32xN t40 = t37 * t39;
    const f32xN t41 = select_f32xN(less_f32xN(x, splat_f32xN(-4.0f)), x + 5.0f, splat_f32xN(1.0f));
    const f32xN t42 = t40 * t41;
    const f32xN t43 = mul_add_f32xN(mul_add_f32xN(t38, t39, mul_add_f32xN(t37, t39, -t40)), t41, mul_add_f32xN(t40, t41, -t42));
    const f32xN t44 = select_f32xN(less_f32xN(x, splat_f32xN(-5.0f)), x + 6.0f, splat_f32xN(1.0f));
    const f32xN t45 = t42 * t44;
    const f32xN t46 = select_f32xN(less_f32xN(x, splat_f32xN(-6.0f)), x + 7.0f, splat_f32xN(1.0f));
    const f32xN t47 = t45 * t46;
    const f32xN t48 = mul_add_f32xN(mul_add_f32xN(t43, t44, mul_add_f32xN(t42, t44, -t45)), t46, mul_add_f32xN(t45, t46, -t47));
    const f32xN t49 = select_f32xN(less_f32xN(x, splat_f32xN(-7.0f)), x + 8.0f, splat_f32xN(1.0f));
    const f32xN t50 = t47 * t49;
    const f32xN t51 = select_f32xN(less_f32xN(x, splat_f32xN(-8.0f)), x + 9.0f, splat_f32xN(1.0f));
    const f32xN t52 = t50 * t51;
    const f32xN t53 = mul_add_f32xN(mul_add_f32xN(t48, t49, mul_add_f32xN(t47, t49, -t50)), t51, mul_add_f32xN(t50, t51, -t52));
    const f32xN t54 = select_f32xN(less_f32xN(x, splat_f32xN(-9.0f)), x + 10.0f, splat_f32xN(1.0f));
    const f32xN t55 = t52 * t54;
    const f32xN t56 = select_f32xN(less_f32xN(x, splat_f32xN(-10.0f)), x + 11.0f, splat_f32xN(1.0f));
    const f32xN t57 = t55 * t56;
    const f32xN t58 = mul_add_f32xN(mul_add_f32xN(t53, t54, mul_add_f32xN(t52, t54, -t55)), t56, mul_add_f32xN(t55, t56, -t57));
    const f32xN factor = select_f32xN(less_f32xN(x, splat_f32xN(-11.0f)), x + 12.0f, splat_f32xN(1.0f));
    const f32xN exact_hi = t57 * factor;
    const f32xN exact_lo = mul_add_f32xN(t57, factor, -exact_hi);
    const f32xN product_lo = mul_add_f32xN(t58, factor, exact_lo);
    const f32xN t59 = abs_f32xN(exact_hi);
    const f32xN unit2 = select_f32xN(less_f32xN(t59, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset2 = (u32xN)(t59 * unit2) - 1060439283u;
    const u32xN fraction3 = offset2 & 8388607u;
    const f32xN f2 = (f32xN)(fraction3 + 1060439283u) - 1.0f;
    const f32xN t60 = f2 * f2;
    const f32xN t61 = mul_add_f32xN(splat_f32xN(-0.07619065f), t60, splat_f32xN(-0.13248086f));
    const f32xN t62 = mul_add_f32xN(mul_add_f32xN(t61, t60, splat_f32xN(-0.1660841f)), t60, splat_f32xN(-0.2500161f));
    const f32xN t63 = mul_add_f32xN(splat_f32xN(0.12912986f), t60, splat_f32xN(0.14180851f));
    const f32xN t64 = mul_add_f32xN(mul_add_f32xN(t63, t60, splat_f32xN(0.20002005f)), t60, splat_f32xN(0.33333325f));
    const f32xN t65 = mul_add_f32xN(mul_add_f32xN(t62, f2, t64), f2, splat_f32xN(-0.49999988f));
    const u32xN total2 = offset2 + (1065353216u - (u32xN)unit2);
    const f32xN k3 = f32xN_from_i32xN((i32xN)total2 >> 23);
    const f32xN logarithm_lo2 = f2 + mul_add_f32xN(t60, t65, k3 * 1.4286068e-06f);
    const f32xN logarithm_hi2 = k3 * 0.69314575f;
    const f32xN result = select_f32xN(is_reflected, reflected, start - product_lo / exact_hi - logarithm_lo2 - logarithm_hi2);
    const f32xN t66 = select_f32xN(is_reflected, reflection * -4.0f, splat_f32xN(0.03125f));
    const m32xN cancels = less_f32xN(abs_f32xN(result), t66);
    const f32xN provisional = select_f32xN(wanted, select_f32xN(is_pole, splat_f32xN(__builtin_inff()), result), usual);
    const m32xN hard_lanes = and_m32xN(wanted, and_m32xN(cancels, not_m32xN(is_pole)));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return lgamma_harder_f32xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f32xN lgamma_f32xN(f32xN x) {
    static _Alignas(64) const float log_hi[] = {
        0.0f, 0.04800415f, 0.081329346f, 0.09841919f,
        0.1335144f, 0.15151978f, 0.18856812f, 0.20761108f,
        0.22705078f, 0.26705933f, 0.2876587f, 0.30871582f,
        0.3302307f, 0.35220337f, 0.3746643f, 0.39767456f,
        0.4212036f, 0.44528198f, 0.44528198f, 0.47000122f,
        0.4953003f, 0.52127075f, 0.52127075f, 0.5479431f,
        0.5753479f, 0.5753479f, 0.6035156f, 0.6325073f,
        0.6325073f, 0.6623535f, 0.6623535f, 0.69314575f,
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
    static _Alignas(64) const float log_lo[] = {
        0.0f, 5.068796e-06f, 1.629375e-05f, 2.088336e-05f,
        1.6988328e-05f, 3.0122737e-05f, 2.3054574e-05f, 2.8280794e-05f,
        6.669385e-06f, 3.459077e-06f, 2.3381046e-05f, 1.9661336e-05f,
        1.097398e-05f, 1.7224449e-05f, 2.91428e-05f, 8.407119e-06f,
        9.851795e-06f, 2.9034234e-05f, 2.9034234e-05f, 2.4085425e-06f,
        2.1144262e-05f, 2.617168e-05f, 2.617168e-05f, 2.2055481e-05f,
        1.6244512e-05f, 1.6244512e-05f, 1.939687e-05f, 1.5234525e-05f,
        1.5234525e-05f, 2.2006268e-05f, 2.2006268e-05f, 1.4286068e-06f,
    };
    const f32xN a = abs_f32xN(x);
    const m32xN is_high = less_f32xN(splat_f32xN(6.0f), a);
    const f32xN k = exponent_f32xN(a);
    const f32xN mantissa = mantissa_f32xN(a);
    const u32xN entry = (u32xN)mantissa >> 18u;
    const f32xN hi = lookup_f32xN(log_hi, entry);
    const f32xN reciprocal = lookup_f32xN(reciprocals, entry);
    const f32xN r = mul_add_f32xN(mantissa, reciprocal, splat_f32xN(-1.0f));
    const f32xN t = mul_add_f32xN(splat_f32xN(-0.24593456f), r, splat_f32xN(0.3334166f));
    const f32xN lo = lookup_f32xN(log_lo, entry);
    const f32xN small = mul_add_f32xN(r * r, mul_add_f32xN(t, r, splat_f32xN(-0.5000011f)), mul_add_f32xN(k, splat_f32xN(1.4286068e-06f), lo));
    const f32xN logarithm = mul_add_f32xN(k, splat_f32xN(0.69314575f), hi) + (r + small);
    const m32xN is_low = less_f32xN(a, splat_f32xN(0.5f));
    const f32xN d = select_f32xN(is_low, a, a - 1.0f);
    const f32xN t2 = -d;
    const f32xN t3 = select_f32xN(is_high, splat_f32xN(1.0f), mul_add_f32xN(-t2, d, t2));
    const f32xN q = t3 / select_f32xN(is_high, a, d + 3.5f);
    const f32xN series = mul_add_f32xN(splat_f32xN(-0.0027461187f), q * q, splat_f32xN(0.08333304f));
    const f32xN stirling = mul_add_f32xN(a - 0.5f, logarithm - 1.0f, mul_add_f32xN(q, series, splat_f32xN(0.41893855f)));
    const f32xN t4 = (d + -0.75f) / (d + 2.75f);
    const f32xN t5 = t4 * t4;
    const f32xN t6 = t5 * t5;
    const f32xN t7 = mul_add_f32xN(splat_f32xN(0.47996116f), t4, splat_f32xN(0.03089137f));
    const f32xN t8 = mul_add_f32xN(splat_f32xN(0.034701824f), t4, splat_f32xN(-0.037907716f));
    const f32xN t9 = mul_add_f32xN(splat_f32xN(-0.084021494f), t6, mul_add_f32xN(t7, t5, t8));
    const f32xN t10 = mul_add_f32xN(splat_f32xN(0.27326292f), t4, splat_f32xN(-0.025065826f));
    const f32xN t11 = mul_add_f32xN(splat_f32xN(0.29526827f), t4, splat_f32xN(-0.036421567f));
    const f32xN t12 = mul_add_f32xN(splat_f32xN(0.40947235f), t4, splat_f32xN(-0.056576926f));
    const f32xN t13 = mul_add_f32xN(splat_f32xN(0.6523909f), t4, splat_f32xN(-0.20180105f));
    const f32xN t14 = mul_add_f32xN(mul_add_f32xN(t10, t5, t11), t6, mul_add_f32xN(t12, t5, t13));
    const f32xN t15 = mul_add_f32xN(mul_add_f32xN(t9, t6 * t6, t14), t4, splat_f32xN(-0.08690791f));
    const f32xN t16 = mul_add_f32xN(q, t15, q + q) - select_f32xN(is_low, logarithm, splat_f32xN(0.0f));
    const f32xN result = select_f32xN(is_high, stirling, t16);
    const f32xN provisional = result;
    const m32xN hard_lanes = and_m32xN(less_f32xN(x, splat_f32xN(0.0f)), less_f32xN(splat_f32xN(-__builtin_inff()), x));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return lgamma_hard_f32xN(x, provisional, hard_lanes);
}
#elif OPSMITH_HAS_FMA
OPSMITH_OUTLINE f32xN lgamma_harder_f32xN(f32xN x, f32xN result, m32xN wanted) {
    const f32xN flags = select_f32xN(wanted, splat_f32xN(1), splat_f32xN(0));
    for (int k = 0; k < OPSMITH_LANES32; k++) {
        if (flags[k] != 0) result[k] = opsmith_lgamma_wide32(x[k]);
    }
    return result;
}

OPSMITH_OUTLINE f32xN lgamma_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN fraction = x - round_f32xN(x);
    const m32xN is_pole = equal_f32xN(fraction, splat_f32xN(0.0f));
    const f32xN a = -x;
    const m32xN is_reflected = less_f32xN(splat_f32xN(12.0f), a);
    const f32xN t = a - 0.5f;
    const f32xN unit = select_f32xN(less_f32xN(a, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset = (u32xN)(a * unit) - 1060439283u;
    const u32xN total = offset + (1065353216u - (u32xN)unit);
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const f32xN logarithm_hi = k * 0.69314575f;
    const u32xN fraction2 = offset & 8388607u;
    const f32xN f = (f32xN)(fraction2 + 1060439283u) - 1.0f;
    const f32xN t2 = f * f;
    const f32xN t3 = mul_add_f32xN(splat_f32xN(-0.07619065f), t2, splat_f32xN(-0.13248086f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, t2, splat_f32xN(-0.1660841f)), t2, splat_f32xN(-0.2500161f));
    const f32xN t5 = mul_add_f32xN(splat_f32xN(0.12912986f), t2, splat_f32xN(0.14180851f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t5, t2, splat_f32xN(0.20002005f)), t2, splat_f32xN(0.33333325f));
    const f32xN t7 = mul_add_f32xN(mul_add_f32xN(t4, f, t6), f, splat_f32xN(-0.49999988f));
    const f32xN logarithm_lo = f + mul_add_f32xN(t2, t7, k * 1.4286068e-06f);
    const f32xN t8 = 1.0f / a;
    const f32xN series = mul_add_f32xN(splat_f32xN(-0.0027461187f), t8 * t8, splat_f32xN(0.08333304f));
    const f32xN shifted = mul_add_f32xN(fraction, splat_f32xN(2.0f), splat_f32xN(12582912.0f));
    const u32xN t9 = (u32xN)shifted;
    const f32xN t10 = mul_add_f32xN(shifted - 12582912.0f, splat_f32xN(-0.5f), fraction);
    const f32xN r = t10 * 3.1415927f;
    const f32xN square = r * r;
    const f32xN t11 = mul_add_f32xN(splat_f32xN(2.4392224e-05f), square, splat_f32xN(-0.0013886951f));
    const f32xN bend = mul_add_f32xN(mul_add_f32xN(t11, square, splat_f32xN(0.041666638f)), square, splat_f32xN(-0.5f));
    const f32xN cosine = mul_add_f32xN(square, bend, splat_f32xN(1.0f));
    const f32xN t12 = mul_add_f32xN(splat_f32xN(-0.0001947334f), square, splat_f32xN(0.008331838f));
    const f32xN rest_lo = mul_add_f32xN(t10, splat_f32xN(3.1415927f), -r);
    const f32xN t13 = mul_add_f32xN(-(r * square), mul_add_f32xN(t12, square, splat_f32xN(-0.1666665f)), -rest_lo);
    const f32xN sine = r - t13;
    const f32xN t14 = select_f32xN(less_i32xN((i32xN)(t9 << 31u), splat_i32xN(0)), cosine, sine);
    const f32xN sine2 = abs_f32xN((f32xN)((u32xN)t14 ^ ((t9 << 30u) & 2147483648u)));
    const f32xN t15 = a * sine2 * 0.31830987f;
    const f32xN unit2 = select_f32xN(less_f32xN(t15, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset2 = (u32xN)(t15 * unit2) - 1060439283u;
    const u32xN total2 = offset2 + (1065353216u - (u32xN)unit2);
    const f32xN k2 = f32xN_from_i32xN((i32xN)total2 >> 23);
    const u32xN fraction3 = offset2 & 8388607u;
    const f32xN f2 = (f32xN)(fraction3 + 1060439283u) - 1.0f;
    const f32xN t16 = f2 * f2;
    const f32xN t17 = mul_add_f32xN(splat_f32xN(-0.07619065f), t16, splat_f32xN(-0.13248086f));
    const f32xN t18 = mul_add_f32xN(mul_add_f32xN(t17, t16, splat_f32xN(-0.1660841f)), t16, splat_f32xN(-0.2500161f));
    const f32xN t19 = mul_add_f32xN(splat_f32xN(0.12912986f), t16, splat_f32xN(0.14180851f));
    const f32xN t20 = mul_add_f32xN(mul_add_f32xN(t19, t16, splat_f32xN(0.20002005f)), t16, splat_f32xN(0.33333325f));
    const f32xN t21 = mul_add_f32xN(mul_add_f32xN(t18, f2, t20), f2, splat_f32xN(-0.49999988f));
    const f32xN t22 = mul_add_f32xN(k2, splat_f32xN(0.69314575f), f2 + mul_add_f32xN(t16, t21, k2 * 1.4286068e-06f));
    const f32xN least = t15 - 3.4028235e+38f;
    const f32xN t23 = select_f32xN(equal_f32xN(t15, splat_f32xN(0.0f)), splat_f32xN(-__builtin_inff()), max_f32xN(t22, least));
    const f32xN reflection = select_f32xN(less_f32xN(t15, splat_f32xN(0.0f)), splat_f32xN(__builtin_nanf("")), t23);
    const f32xN rest = mul_add_f32xN(t, logarithm_lo, mul_add_f32xN(t8, series, splat_f32xN(0.41893855f)) + reflection);
    const f32xN reflected = -mul_add_f32xN(t, logarithm_hi - 1.0f, rest);
    const f32xN d = x - floor_f32xN(x);
    const f32xN t24 = -d;
    const f32xN t25 = mul_add_f32xN(-t24, d, t24) / (d + 3.5f);
    const f32xN t26 = (d + -0.75f) / (d + 2.75f);
    const f32xN t27 = t26 * t26;
    const f32xN t28 = t27 * t27;
    const f32xN t29 = mul_add_f32xN(splat_f32xN(0.47996116f), t26, splat_f32xN(0.03089137f));
    const f32xN t30 = mul_add_f32xN(splat_f32xN(0.034701824f), t26, splat_f32xN(-0.037907716f));
    const f32xN t31 = mul_add_f32xN(splat_f32xN(-0.084021494f), t28, mul_add_f32xN(t29, t27, t30));
    const f32xN t32 = mul_add_f32xN(splat_f32xN(0.27326292f), t26, splat_f32xN(-0.025065826f));
    const f32xN t33 = mul_add_f32xN(splat_f32xN(0.29526827f), t26, splat_f32xN(-0.036421567f));
    const f32xN t34 = mul_add_f32xN(splat_f32xN(0.40947235f), t26, splat_f32xN(-0.056576926f));
    const f32xN t35 = mul_add_f32xN(splat_f32xN(0.6523909f), t26, splat_f32xN(-0.20180105f));
    const f32xN t36 = mul_add_f32xN(mul_add_f32xN(t32, t27, t33), t28, mul_add_f32xN(t34, t27, t35));
    const f32xN t37 = mul_add_f32xN(mul_add_f32xN(t31, t28 * t28, t36), t26, splat_f32xN(-0.08690791f));
    const f32xN start = mul_add_f32xN(t25, t37, t25 + t25);
    const f32xN t38 = select_f32xN(less_f32xN(x, splat_f32xN(0.0f)), x + 1.0f, splat_f32xN(1.0f));
    const f32xN t39 = x * t38;
    const f32xN t40 = mul_add_f32xN(splat_f32xN(0.0f), t38, mul_add_f32xN(x, t38, -t39));
    const f32xN t41 = select_f32xN(less_f32xN(x, splat_f32xN(-1.0f)), x + 2.0f, splat_f32xN(1.0f));
    const f32xN t42 = t39 * t41;
    const f32xN t43 = select_f32xN(less_f32xN(x, splat_f32xN(-2.0f)), x + 3.0f, splat_f32xN(1.0f));
    const f32xN t44 = t42 * t43;
    const f32xN t45 = mul_add_f32xN(mul_add_f32xN(t40, t41, mul_add_f32xN(t39, t41, -t42)), t43, mul_add_f32xN(t42, t43, -t44));
    const f32xN t46 = select_f32xN(less_f32xN(x, splat_f32xN(-3.0f)), x + 4.0f, splat_f32xN(1.0f));
    const f32xN t47 = t44 * t46;
    const f32xN t48 = select_f32xN(less_f32xN(x, splat_f32xN(-4.0f)), x + 5.0f, splat_f32xN(1.0f));
    const f32xN t49 = t47 * t48;
    const f32xN t50 = mul_add_f32xN(mul_add_f32xN(t45, t46, mul_add_f32xN(t44, t46, -t47)), t48, mul_add_f32xN(t47, t48, -t49));
    const f32xN t51 = select_f32xN(less_f32xN(x, splat_f32xN(-5.0f)), x + 6.0f, splat_f32xN(1.0f));
    const f32xN t52 = t49 * t51;
    const f32xN t53 = select_f32xN(less_f32xN(x, splat_f32xN(-6.0f)), x + 7.0f, splat_f32xN(1.0f));
    const f32xN t54 = t52 * t53;
    const f32xN t55 = mul_add_f32xN(mul_add_f32xN(t50, t51, mul_add_f32xN(t49, t51, -t52)), t53, mul_add_f32xN(t52, t53, -t54));
    const f32xN t56 = select_f32xN(less_f32xN(x, splat_f32xN(-7.0f)), x + 8.0f, splat_f32xN(1.0f));
    const f32xN t57 = t54 * t56;
    const f32xN t58 = select_f32xN(less_f32xN(x, splat_f32xN(-8.0f)), x + 9.0f, splat_f32xN(1.0f));
    const f32xN t59 = t57 * t58;
    const f32xN t60 = mul_add_f32xN(mul_add_f32xN(t55, t56, mul_add_f32xN(t54, t56, -t57)), t58, mul_add_f32xN(t57, t58, -t59));
    const f32xN t61 = select_f32xN(less_f32xN(x, splat_f32xN(-9.0f)), x + 10.0f, splat_f32xN(1.0f));
    const f32xN t62 = t59 * t61;
    const f32xN t63 = select_f32xN(less_f32xN(x, splat_f32xN(-10.0f)), x + 11.0f, splat_f32xN(1.0f));
    const f32xN t64 = t62 * t63;
    const f32xN t65 = mul_add_f32xN(mul_add_f32xN(t60, t61, mul_add_f32xN(t59, t61, -t62)), t63, mul_add_f32xN(t62, t63, -t64));
    const f32xN factor = select_f32xN(less_f32xN(x, splat_f32xN(-11.0f)), x + 12.0f, splat_f32xN(1.0f));
    const f32xN exact_hi = t64 * factor;
    const f32xN exact_lo = mul_add_f32xN(t64, factor, -exact_hi);
    const f32xN product_lo = mul_add_f32xN(t65, factor, exact_lo);
    const f32xN t66 = abs_f32xN(exact_hi);
    const f32xN unit3 = select_f32xN(less_f32xN(t66, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset3 = (u32xN)(t66 * unit3) - 1060439283u;
    const u32xN fraction4 = offset3 & 8388607u;
    const f32xN f3 = (f32xN)(fraction4 + 1060439283u) - 1.0f;
    const f32xN t67 = f3 * f3;
    const f32xN t68 = mul_add_f32xN(splat_f32xN(-0.07619065f), t67, splat_f32xN(-0.13248086f));
    const f32xN t69 = mul_add_f32xN(mul_add_f32xN(t68, t67, splat_f32xN(-0.1660841f)), t67, splat_f32xN(-0.2500161f));
    const f32xN t70 = mul_add_f32xN(splat_f32xN(0.12912986f), t67, splat_f32xN(0.14180851f));
    const f32xN t71 = mul_add_f32xN(mul_add_f32xN(t70, t67, splat_f32xN(0.20002005f)), t67, splat_f32xN(0.33333325f));
    const f32xN t72 = mul_add_f32xN(mul_add_f32xN(t69, f3, t71), f3, splat_f32xN(-0.49999988f));
    const u32xN total3 = offset3 + (1065353216u - (u32xN)unit3);
    const f32xN k3 = f32xN_from_i32xN((i32xN)total3 >> 23);
    const f32xN logarithm_lo2 = f3 + mul_add_f32xN(t67, t72, k3 * 1.4286068e-06f);
    const f32xN logarithm_hi2 = k3 * 0.69314575f;
    const f32xN result = select_f32xN(is_reflected, reflected, start - product_lo / exact_hi - logarithm_lo2 - logarithm_hi2);
    const f32xN t73 = select_f32xN(is_reflected, reflection * -4.0f, splat_f32xN(0.03125f));
    const m32xN cancels = less_f32xN(abs_f32xN(result), t73);
    const f32xN provisional = select_f32xN(wanted, select_f32xN(is_pole, splat_f32xN(__builtin_inff()), result), usual);
    const m32xN hard_lanes = and_m32xN(wanted, and_m32xN(cancels, not_m32xN(is_pole)));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return lgamma_harder_f32xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f32xN lgamma_f32xN(f32xN x) {
    const f32xN a = abs_f32xN(x);
    const m32xN is_high = less_f32xN(splat_f32xN(6.0f), a);
    const f32xN unit = select_f32xN(less_f32xN(a, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset = (u32xN)(a * unit) - 1060439283u;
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
    const f32xN t7 = mul_add_f32xN(k, splat_f32xN(0.69314575f), f + mul_add_f32xN(t, t6, k * 1.4286068e-06f));
    const f32xN least = a - 3.4028235e+38f;
    const f32xN t8 = select_f32xN(equal_f32xN(a, splat_f32xN(0.0f)), splat_f32xN(-__builtin_inff()), max_f32xN(t7, least));
    const f32xN logarithm = select_f32xN(less_f32xN(a, splat_f32xN(0.0f)), splat_f32xN(__builtin_nanf("")), t8);
    const m32xN is_low = less_f32xN(a, splat_f32xN(0.5f));
    const f32xN d = select_f32xN(is_low, a, a - 1.0f);
    const f32xN t9 = -d;
    const f32xN t10 = select_f32xN(is_high, splat_f32xN(1.0f), mul_add_f32xN(-t9, d, t9));
    const f32xN q = t10 / select_f32xN(is_high, a, d + 3.5f);
    const f32xN series = mul_add_f32xN(splat_f32xN(-0.0027461187f), q * q, splat_f32xN(0.08333304f));
    const f32xN stirling = mul_add_f32xN(a - 0.5f, logarithm - 1.0f, mul_add_f32xN(q, series, splat_f32xN(0.41893855f)));
    const f32xN t11 = (d + -0.75f) / (d + 2.75f);
    const f32xN t12 = t11 * t11;
    const f32xN t13 = t12 * t12;
    const f32xN t14 = mul_add_f32xN(splat_f32xN(0.47996116f), t11, splat_f32xN(0.03089137f));
    const f32xN t15 = mul_add_f32xN(splat_f32xN(0.034701824f), t11, splat_f32xN(-0.037907716f));
    const f32xN t16 = mul_add_f32xN(splat_f32xN(-0.084021494f), t13, mul_add_f32xN(t14, t12, t15));
    const f32xN t17 = mul_add_f32xN(splat_f32xN(0.27326292f), t11, splat_f32xN(-0.025065826f));
    const f32xN t18 = mul_add_f32xN(splat_f32xN(0.29526827f), t11, splat_f32xN(-0.036421567f));
    const f32xN t19 = mul_add_f32xN(splat_f32xN(0.40947235f), t11, splat_f32xN(-0.056576926f));
    const f32xN t20 = mul_add_f32xN(splat_f32xN(0.6523909f), t11, splat_f32xN(-0.20180105f));
    const f32xN t21 = mul_add_f32xN(mul_add_f32xN(t17, t12, t18), t13, mul_add_f32xN(t19, t12, t20));
    const f32xN t22 = mul_add_f32xN(mul_add_f32xN(t16, t13 * t13, t21), t11, splat_f32xN(-0.08690791f));
    const f32xN t23 = mul_add_f32xN(q, t22, q + q) - select_f32xN(is_low, logarithm, splat_f32xN(0.0f));
    const f32xN result = select_f32xN(is_high, stirling, t23);
    const f32xN provisional = result;
    const m32xN hard_lanes = and_m32xN(less_f32xN(x, splat_f32xN(0.0f)), less_f32xN(splat_f32xN(-__builtin_inff()), x));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return lgamma_hard_f32xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN lgamma_harder_f32xN(f32xN x, f32xN result, m32xN wanted) {
    const f32xN flags = select_f32xN(wanted, splat_f32xN(1), splat_f32xN(0));
    for (int k = 0; k < OPSMITH_LANES32; k++) {
        if (flags[k] != 0) result[k] = opsmith_lgamma_wide32(x[k]);
    }
    return result;
}

OPSMITH_OUTLINE f32xN lgamma_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN fraction = x - round_f32xN(x);
    const m32xN is_pole = equal_f32xN(fraction, splat_f32xN(0.0f));
    const f32xN a = -x;
    const m32xN is_reflected = less_f32xN(splat_f32xN(12.0f), a);
    const f32xN t = a - 0.5f;
    const f32xN unit = select_f32xN(less_f32xN(a, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset = (u32xN)(a * unit) - 1060439283u;
    const u32xN total = offset + (1065353216u - (u32xN)unit);
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const f32xN logarithm_hi = k * 0.69314575f;
    const f32xN t2 = logarithm_hi - 1.0f;
    const f32xN t3 = t * t2;
    const f32xN t4 = (f32xN)((u32xN)t & 4294963200u);
    const f32xN t5 = (f32xN)((u32xN)t2 & 4294963200u);
    const f32xN t6 = t2 - t5;
    const f32xN t7 = t - t4;
    const u32xN fraction2 = offset & 8388607u;
    const f32xN f = (f32xN)(fraction2 + 1060439283u) - 1.0f;
    const f32xN t8 = f * f;
    const f32xN t9 = mul_add_f32xN(splat_f32xN(-0.07619065f), t8, splat_f32xN(-0.13248086f));
    const f32xN t10 = mul_add_f32xN(mul_add_f32xN(t9, t8, splat_f32xN(-0.1660841f)), t8, splat_f32xN(-0.2500161f));
    const f32xN t11 = mul_add_f32xN(splat_f32xN(0.12912986f), t8, splat_f32xN(0.14180851f));
    const f32xN t12 = mul_add_f32xN(mul_add_f32xN(t11, t8, splat_f32xN(0.20002005f)), t8, splat_f32xN(0.33333325f));
    const f32xN t13 = mul_add_f32xN(mul_add_f32xN(t10, f, t12), f, splat_f32xN(-0.49999988f));
    const f32xN logarithm_lo = f + mul_add_f32xN(t8, t13, k * 1.4286068e-06f);
    const f32xN t14 = 1.0f / a;
    const f32xN series = mul_add_f32xN(splat_f32xN(-0.0027461187f), t14 * t14, splat_f32xN(0.08333304f));
    const f32xN shifted = mul_add_f32xN(fraction, splat_f32xN(2.0f), splat_f32xN(12582912.0f));
    const u32xN t15 = (u32xN)shifted;
    const f32xN t16 = mul_add_f32xN(shifted - 12582912.0f, splat_f32xN(-0.5f), fraction);
    const f32xN r = t16 * 3.1415927f;
    const f32xN square = r * r;
    const f32xN t17 = mul_add_f32xN(splat_f32xN(2.4392224e-05f), square, splat_f32xN(-0.0013886951f));
    const f32xN bend = mul_add_f32xN(mul_add_f32xN(t17, square, splat_f32xN(0.041666638f)), square, splat_f32xN(-0.5f));
    const f32xN t18 = (f32xN)((u32xN)t16 & 4294963200u);
    const f32xN t19 = t16 - t18;
    const f32xN rest_lo = t18 * 3.140625f - r + t18 * 0.000967741f + t19 * 3.140625f + t19 * 0.000967741f;
    const f32xN t20 = -rest_lo;
    const f32xN cosine = 1.0f + (square * bend + r * t20);
    const f32xN t21 = mul_add_f32xN(splat_f32xN(-0.0001947334f), square, splat_f32xN(0.008331838f));
    const f32xN t22 = mul_add_f32xN(-(r * square), mul_add_f32xN(t21, square, splat_f32xN(-0.1666665f)), t20);
    const f32xN sine = r - t22;
    const f32xN t23 = select_f32xN(less_i32xN((i32xN)(t15 << 31u), splat_i32xN(0)), cosine, sine);
    const f32xN sine2 = abs_f32xN((f32xN)((u32xN)t23 ^ ((t15 << 30u) & 2147483648u)));
    const f32xN t24 = a * sine2 * 0.31830987f;
    const f32xN unit2 = select_f32xN(less_f32xN(t24, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset2 = (u32xN)(t24 * unit2) - 1060439283u;
    const u32xN total2 = offset2 + (1065353216u - (u32xN)unit2);
    const f32xN k2 = f32xN_from_i32xN((i32xN)total2 >> 23);
    const u32xN fraction3 = offset2 & 8388607u;
    const f32xN f2 = (f32xN)(fraction3 + 1060439283u) - 1.0f;
    const f32xN t25 = f2 * f2;
    const f32xN t26 = mul_add_f32xN(splat_f32xN(-0.07619065f), t25, splat_f32xN(-0.13248086f));
    const f32xN t27 = mul_add_f32xN(mul_add_f32xN(t26, t25, splat_f32xN(-0.1660841f)), t25, splat_f32xN(-0.2500161f));
    const f32xN t28 = mul_add_f32xN(splat_f32xN(0.12912986f), t25, splat_f32xN(0.14180851f));
    const f32xN t29 = mul_add_f32xN(mul_add_f32xN(t28, t25, splat_f32xN(0.20002005f)), t25, splat_f32xN(0.33333325f));
    const f32xN t30 = mul_add_f32xN(mul_add_f32xN(t27, f2, t29), f2, splat_f32xN(-0.49999988f));
    const f32xN t31 = mul_add_f32xN(k2, splat_f32xN(0.69314575f), f2 + mul_add_f32xN(t25, t30, k2 * 1.4286068e-06f));
    const f32xN least = t24 - 3.4028235e+38f;
    const f32xN t32 = select_f32xN(equal_f32xN(t24, splat_f32xN(0.0f)), splat_f32xN(-__builtin_inff()), max_f32xN(t31, least));
    const f32xN reflection = select_f32xN(less_f32xN(t24, splat_f32xN(0.0f)), splat_f32xN(__builtin_nanf("")), t32);
    const f32xN t33 = mul_add_f32xN(t14, series, splat_f32xN(0.41893855f)) + reflection;
    const f32xN rest = mul_add_f32xN(t, logarithm_lo, t33);
    const f32xN reflected = -(t3 + (t4 * t5 - t3 + t4 * t6 + t7 * t5 + t7 * t6 + rest));
    const f32xN d = x - floor_f32xN(x);
    const f32xN t34 = -d;
    const f32xN t35 = t34 * d;
    const f32xN t36 = (f32xN)((u32xN)t34 & 4294963200u);
    const f32xN t37 = (f32xN)((u32xN)d & 4294963200u);
    const f32xN t38 = d - t37;
    const f32xN t39 = t34 - t36;
    const f32xN t40 = t34 - t35 - (t36 * t37 - t35 + t36 * t38 + t39 * t37 + t39 * t38);
    const f32xN t41 = t40 / (d + 3.5f);
    const f32xN t42 = (d + -0.75f) / (d + 2.75f);
    const f32xN t43 = t42 * t42;
    const f32xN t44 = t43 * t43;
    const f32xN t45 = mul_add_f32xN(splat_f32xN(0.47996116f), t42, splat_f32xN(0.03089137f));
    const f32xN t46 = mul_add_f32xN(splat_f32xN(0.034701824f), t42, splat_f32xN(-0.037907716f));
    const f32xN t47 = mul_add_f32xN(splat_f32xN(-0.084021494f), t44, mul_add_f32xN(t45, t43, t46));
    const f32xN t48 = mul_add_f32xN(splat_f32xN(0.27326292f), t42, splat_f32xN(-0.025065826f));
    const f32xN t49 = mul_add_f32xN(splat_f32xN(0.29526827f), t42, splat_f32xN(-0.036421567f));
    const f32xN t50 = mul_add_f32xN(splat_f32xN(0.40947235f), t42, splat_f32xN(-0.056576926f));
    const f32xN t51 = mul_add_f32xN(splat_f32xN(0.6523909f), t42, splat_f32xN(-0.20180105f));
    const f32xN t52 = mul_add_f32xN(mul_add_f32xN(t48, t43, t49), t44, mul_add_f32xN(t50, t43, t51));
    const f32xN t53 = mul_add_f32xN(mul_add_f32xN(t47, t44 * t44, t52), t42, splat_f32xN(-0.08690791f));
    const f32xN start = mul_add_f32xN(t41, t53, t41 + t41);
    const f32xN t54 = select_f32xN(less_f32xN(x, splat_f32xN(0.0f)), x + 1.0f, splat_f32xN(1.0f));
    const f32xN t55 = (f32xN)((u32xN)x & 4294963200u);
    const f32xN t56 = (f32xN)((u32xN)t54 & 4294963200u);
    const f32xN t57 = x * t54;
    const f32xN t58 = t54 - t56;
    const f32xN t59 = x - t55;
    const f32xN t60 = mul_add_f32xN(splat_f32xN(0.0f), t54, t55 * t56 - t57 + t55 * t58 + t59 * t56 + t59 * t58);
    const f32xN t61 = select_f32xN(less_f32xN(x, splat_f32xN(-1.0f)), x + 2.0f, splat_f32xN(1.0f));
    const f32xN t62 = (f32xN)((u32xN)t57 & 4294963200u);
    const f32xN t63 = (f32xN)((u32xN)t61 & 4294963200u);
    const f32xN t64 = t57 * t61;
    const f32xN t65 = t61 - t63;
    const f32xN t66 = t57 - t62;
    const f32xN t67 = mul_add_f32xN(t60, t61, t62 * t63 - t64 + t62 * t65 + t66 * t63 + t66 * t65);
    const f32xN t68 = select_f32xN(less_f32xN(x, splat_f32xN(-2.0f)), x + 3.0f, splat_f32xN(1.0f));
    const f32xN t69 = (f32xN)((u32xN)t64 & 4294963200u);
    const f32xN t70 = (f32xN)((u32xN)t68 & 4294963200u);
    const f32xN t71 = t64 * t68;
    const f32xN t72 = t68 - t70;
    const f32xN t73 = t64 - t69;
    const f32xN t74 = mul_add_f32xN(t67, t68, t69 * t70 - t71 + t69 * t72 + t73 * t70 + t73 * t72);
    const f32xN t75 = select_f32xN(less_f32xN(x, splat_f32xN(-3.0f)), x + 4.0f, splat_f32xN(1.0f));
    const f32xN t76 = (f32xN)((u32xN)t71 & 4294963200u);
    const f32xN t77 = (f32xN)((u32xN)t75 & 4294963200u);
    const f32xN t78 = t71 * t75;
    const f32xN t79 = t75 - t77;
    const f32xN t80 = t71 - t76;
    const f32xN t81 = mul_add_f32xN(t74, t75, t76 * t77 - t78 + t76 * t79 + t80 * t77 + t80 * t79);
    const f32xN t82 = select_f32xN(less_f32xN(x, splat_f32xN(-4.0f)), x + 5.0f, splat_f32xN(1.0f));
    const f32xN t83 = (f32xN)((u32xN)t78 & 4294963200u);
    const f32xN t84 = (f32xN)((u32xN)t82 & 4294963200u);
    const f32xN t85 = t78 * t82;
    const f32xN t86 = t82 - t84;
    const f32xN t87 = t78 - t83;
    const f32xN t88 = mul_add_f32xN(t81, t82, t83 * t84 - t85 + t83 * t86 + t87 * t84 + t87 * t86);
    const f32xN t89 = select_f32xN(less_f32xN(x, splat_f32xN(-5.0f)), x + 6.0f, splat_f32xN(1.0f));
    const f32xN t90 = (f32xN)((u32xN)t85 & 4294963200u);
    const f32xN t91 = (f32xN)((u32xN)t89 & 4294963200u);
    const f32xN t92 = t85 * t89;
    const f32xN t93 = t89 - t91;
    const f32xN t94 = t85 - t90;
    const f32xN t95 = mul_add_f32xN(t88, t89, t90 * t91 - t92 + t90 * t93 + t94 * t91 + t94 * t93);
    const f32xN t96 = select_f32xN(less_f32xN(x, splat_f32xN(-6.0f)), x + 7.0f, splat_f32xN(1.0f));
    const f32xN t97 = (f32xN)((u32xN)t92 & 4294963200u);
    const f32xN t98 = (f32xN)((u32xN)t96 & 4294963200u);
    const f32xN t99 = t92 * t96;
    const f32xN t100 = t96 - t98;
    const f32xN t101 = t92 - t97;
    const f32xN t102 = mul_add_f32xN(t95, t96, t97 * t98 - t99 + t97 * t100 + t101 * t98 + t101 * t100);
    const f32xN t103 = select_f32xN(less_f32xN(x, splat_f32xN(-7.0f)), x + 8.0f, splat_f32xN(1.0f));
    const f32xN t104 = (f32xN)((u32xN)t99 & 4294963200u);
    const f32xN t105 = (f32xN)((u32xN)t103 & 4294963200u);
    const f32xN t106 = t99 * t103;
    const f32xN t107 = t103 - t105;
    const f32xN t108 = t99 - t104;
    const f32xN t109 = mul_add_f32xN(t102, t103, t104 * t105 - t106 + t104 * t107 + t108 * t105 + t108 * t107);
    const f32xN t110 = select_f32xN(less_f32xN(x, splat_f32xN(-8.0f)), x + 9.0f, splat_f32xN(1.0f));
    const f32xN t111 = (f32xN)((u32xN)t106 & 4294963200u);
    const f32xN t112 = (f32xN)((u32xN)t110 & 4294963200u);
    const f32xN t113 = t106 * t110;
    const f32xN t114 = t110 - t112;
    const f32xN t115 = t106 - t111;
    const f32xN t116 = mul_add_f32xN(t109, t110, t111 * t112 - t113 + t111 * t114 + t115 * t112 + t115 * t114);
    const f32xN t117 = select_f32xN(less_f32xN(x, splat_f32xN(-9.0f)), x + 10.0f, splat_f32xN(1.0f));
    const f32xN t118 = (f32xN)((u32xN)t113 & 4294963200u);
    const f32xN t119 = (f32xN)((u32xN)t117 & 4294963200u);
    const f32xN t120 = t113 * t117;
    const f32xN t121 = t117 - t119;
    const f32xN t122 = t113 - t118;
    const f32xN t123 = mul_add_f32xN(t116, t117, t118 * t119 - t120 + t118 * t121 + t122 * t119 + t122 * t121);
    const f32xN t124 = select_f32xN(less_f32xN(x, splat_f32xN(-10.0f)), x + 11.0f, splat_f32xN(1.0f));
    const f32xN t125 = (f32xN)((u32xN)t120 & 4294963200u);
    const f32xN t126 = (f32xN)((u32xN)t124 & 4294963200u);
    const f32xN t127 = t120 * t124;
    const f32xN t128 = t124 - t126;
    const f32xN t129 = t120 - t125;
    const f32xN t130 = mul_add_f32xN(t123, t124, t125 * t126 - t127 + t125 * t128 + t129 * t126 + t129 * t128);
    const f32xN factor = select_f32xN(less_f32xN(x, splat_f32xN(-11.0f)), x + 12.0f, splat_f32xN(1.0f));
    const f32xN t131 = (f32xN)((u32xN)t127 & 4294963200u);
    const f32xN t132 = (f32xN)((u32xN)factor & 4294963200u);
    const f32xN exact_hi = t127 * factor;
    const f32xN t133 = factor - t132;
    const f32xN t134 = t127 - t131;
    const f32xN exact_lo = t131 * t132 - exact_hi + t131 * t133 + t134 * t132 + t134 * t133;
    const f32xN product_lo = mul_add_f32xN(t130, factor, exact_lo);
    const f32xN t135 = abs_f32xN(exact_hi);
    const f32xN unit3 = select_f32xN(less_f32xN(t135, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset3 = (u32xN)(t135 * unit3) - 1060439283u;
    const u32xN fraction4 = offset3 & 8388607u;
    const f32xN f3 = (f32xN)(fraction4 + 1060439283u) - 1.0f;
    const f32xN t136 = f3 * f3;
    const f32xN t137 = mul_add_f32xN(splat_f32xN(-0.07619065f), t136, splat_f32xN(-0.13248086f));
    const f32xN t138 = mul_add_f32xN(mul_add_f32xN(t137, t136, splat_f32xN(-0.1660841f)), t136, splat_f32xN(-0.2500161f));
    const f32xN t139 = mul_add_f32xN(splat_f32xN(0.12912986f), t136, splat_f32xN(0.14180851f));
    const f32xN t140 = mul_add_f32xN(mul_add_f32xN(t139, t136, splat_f32xN(0.20002005f)), t136, splat_f32xN(0.33333325f));
    const f32xN t141 = mul_add_f32xN(mul_add_f32xN(t138, f3, t140), f3, splat_f32xN(-0.49999988f));
    const u32xN total3 = offset3 + (1065353216u - (u32xN)unit3);
    const f32xN k3 = f32xN_from_i32xN((i32xN)total3 >> 23);
    const f32xN logarithm_lo2 = f3 + mul_add_f32xN(t136, t141, k3 * 1.4286068e-06f);
    const f32xN logarithm_hi2 = k3 * 0.69314575f;
    const f32xN result = select_f32xN(is_reflected, reflected, start - product_lo / exact_hi - logarithm_lo2 - logarithm_hi2);
    const f32xN t142 = select_f32xN(is_reflected, reflection * -4.0f, splat_f32xN(0.03125f));
    const m32xN cancels = less_f32xN(abs_f32xN(result), t142);
    const f32xN provisional = select_f32xN(wanted, select_f32xN(is_pole, splat_f32xN(__builtin_inff()), result), usual);
    const m32xN hard_lanes = and_m32xN(wanted, and_m32xN(cancels, not_m32xN(is_pole)));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return lgamma_harder_f32xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f32xN lgamma_f32xN(f32xN x) {
    const f32xN a = abs_f32xN(x);
    const m32xN is_high = less_f32xN(splat_f32xN(6.0f), a);
    const f32xN unit = select_f32xN(less_f32xN(a, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset = (u32xN)(a * unit) - 1060439283u;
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
    const f32xN t7 = mul_add_f32xN(k, splat_f32xN(0.69314575f), f + mul_add_f32xN(t, t6, k * 1.4286068e-06f));
    const f32xN least = a - 3.4028235e+38f;
    const f32xN t8 = select_f32xN(equal_f32xN(a, splat_f32xN(0.0f)), splat_f32xN(-__builtin_inff()), max_f32xN(t7, least));
    const f32xN logarithm = select_f32xN(less_f32xN(a, splat_f32xN(0.0f)), splat_f32xN(__builtin_nanf("")), t8);
    const m32xN is_low = less_f32xN(a, splat_f32xN(0.5f));
    const f32xN d = select_f32xN(is_low, a, a - 1.0f);
    const f32xN t9 = -d;
    const f32xN t10 = t9 * d;
    const f32xN t11 = (f32xN)((u32xN)t9 & 4294963200u);
    const f32xN t12 = (f32xN)((u32xN)d & 4294963200u);
    const f32xN t13 = d - t12;
    const f32xN t14 = t9 - t11;
    const f32xN t15 = select_f32xN(is_high, splat_f32xN(1.0f), t9 - t10 - (t11 * t12 - t10 + t11 * t13 + t14 * t12 + t14 * t13));
    const f32xN q = t15 / select_f32xN(is_high, a, d + 3.5f);
    const f32xN series = mul_add_f32xN(splat_f32xN(-0.0027461187f), q * q, splat_f32xN(0.08333304f));
    const f32xN stirling = mul_add_f32xN(a - 0.5f, logarithm - 1.0f, mul_add_f32xN(q, series, splat_f32xN(0.41893855f)));
    const f32xN t16 = (d + -0.75f) / (d + 2.75f);
    const f32xN t17 = t16 * t16;
    const f32xN t18 = t17 * t17;
    const f32xN t19 = mul_add_f32xN(splat_f32xN(0.47996116f), t16, splat_f32xN(0.03089137f));
    const f32xN t20 = mul_add_f32xN(splat_f32xN(0.034701824f), t16, splat_f32xN(-0.037907716f));
    const f32xN t21 = mul_add_f32xN(splat_f32xN(-0.084021494f), t18, mul_add_f32xN(t19, t17, t20));
    const f32xN t22 = mul_add_f32xN(splat_f32xN(0.27326292f), t16, splat_f32xN(-0.025065826f));
    const f32xN t23 = mul_add_f32xN(splat_f32xN(0.29526827f), t16, splat_f32xN(-0.036421567f));
    const f32xN t24 = mul_add_f32xN(splat_f32xN(0.40947235f), t16, splat_f32xN(-0.056576926f));
    const f32xN t25 = mul_add_f32xN(splat_f32xN(0.6523909f), t16, splat_f32xN(-0.20180105f));
    const f32xN t26 = mul_add_f32xN(mul_add_f32xN(t22, t17, t23), t18, mul_add_f32xN(t24, t17, t25));
    const f32xN t27 = mul_add_f32xN(mul_add_f32xN(t21, t18 * t18, t26), t16, splat_f32xN(-0.08690791f));
    const f32xN t28 = mul_add_f32xN(q, t27, q + q) - select_f32xN(is_low, logarithm, splat_f32xN(0.0f));
    const f32xN result = select_f32xN(is_high, stirling, t28);
    const f32xN provisional = result;
    const m32xN hard_lanes = and_m32xN(less_f32xN(x, splat_f32xN(0.0f)), less_f32xN(splat_f32xN(-__builtin_inff()), x));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return lgamma_hard_f32xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_lgamma_float32(float x) {
    return lane_f32xN(lgamma_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f64xN lgamma_harder_f64xN(f64xN x, f64xN result, m64xN wanted) {
    const f64xN flags = select_f64xN(wanted, splat_f64xN(1), splat_f64xN(0));
    for (int k = 0; k < OPSMITH_LANES64; k++) {
        if (flags[k] != 0) result[k] = opsmith_lgamma_wide64(x[k]);
    }
    return result;
}

OPSMITH_OUTLINE f64xN lgamma_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    static _Alignas(64) const double log_hi[] = {
        0.0, 0.09844007281299127, 0.1335313926242634, 0.20763936477806055,
        0.24686007793116005, 0.2876820724513891, 0.33024168687052224, 0.3746934494411107,
        0.42121346507610724, 0.4700036292456389, 0.5212969236331446, 0.5212969236331446,
        0.575364144903233, 0.6325225587434034, 0.6325225587434034, 0.693147180559663,
    };
    static _Alignas(64) const double reciprocals[] = {
        1.0, 0.90625, 0.875, 0.8125,
        0.78125, 0.75, 0.71875, 0.6875,
        0.65625, 0.625, 0.59375, 0.59375,
        0.5625, 0.53125, 0.53125, 0.5,
    };
    static _Alignas(64) const double log_lo[] = {
        0.0, 2.6124491647247346e-13, 2.592334117923104e-13, 1.839482528479895e-13,
        3.657488373208597e-13, 3.918237769963822e-13, 5.4612144489920215e-14, 2.9997833694248845e-13,
        1.9630983790222844e-13, 9.667719603235566e-14, 1.4147162625920442e-13, 1.4147162625920442e-13,
        3.2890020310630024e-13, 1.0711543657844876e-13, 1.0711543657844876e-13, 2.8235290563031577e-13,
    };
    const f64xN fraction = x - round_f64xN(x);
    const m64xN is_pole = equal_f64xN(fraction, splat_f64xN(0.0));
    const f64xN a = -x;
    const m64xN is_reflected = less_f64xN(splat_f64xN(12.0), a);
    const f64xN t = a - 0.5;
    const f64xN unit = select_f64xN(less_f64xN(a, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(a * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const f64xN logarithm_hi = k * 0.6931471805601177;
    const u64xN fraction2 = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction2 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t2 = square * square;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t2, splat_f64xN(0.1818356285141965));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t2, splat_f64xN(0.22222198604917034));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t4, t2, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t5, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN t6 = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, k * -1.7239444525614835e-13));
    const f64xN logarithm_lo = f + t6;
    const f64xN t7 = 1.0 / a;
    const f64xN t8 = t7 * t7;
    const f64xN t9 = mul_add_f64xN(splat_f64xN(-0.001418983068775411), t8, splat_f64xN(0.0008238139477858393));
    const f64xN t10 = mul_add_f64xN(mul_add_f64xN(t9, t8, splat_f64xN(-0.0005949030579699632)), t8, splat_f64xN(0.0007936475231499123));
    const f64xN series = mul_add_f64xN(mul_add_f64xN(t10, t8, splat_f64xN(-0.0027777777625974088)), t8, splat_f64xN(0.08333333333330868));
    const f64xN shifted = mul_add_f64xN(fraction, splat_f64xN(2.0), splat_f64xN(6755399441055744.0));
    const u64xN t11 = (u64xN)shifted;
    const f64xN t12 = mul_add_f64xN(shifted - 6755399441055744.0, splat_f64xN(-0.5), fraction);
    const f64xN r = t12 * 3.141592653589793;
    const f64xN square2 = r * r;
    const f64xN t13 = mul_add_f64xN(splat_f64xN(-1.1358649450051315e-11), square2, splat_f64xN(2.0875703695117846e-09));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, square2, splat_f64xN(-2.755731420653037e-07)), square2, splat_f64xN(2.4801587288974385e-05));
    const f64xN t15 = mul_add_f64xN(mul_add_f64xN(t14, square2, splat_f64xN(-0.0013888888888873316)), square2, splat_f64xN(0.041666666666666595));
    const f64xN bend = mul_add_f64xN(t15, square2, splat_f64xN(-0.5));
    const f64xN cosine = mul_add_f64xN(square2, bend, splat_f64xN(1.0));
    const f64xN t16 = mul_add_f64xN(splat_f64xN(1.5895457587570364e-10), square2, splat_f64xN(-2.5050734707701346e-08));
    const f64xN t17 = mul_add_f64xN(mul_add_f64xN(t16, square2, splat_f64xN(2.7557313539983993e-06)), square2, splat_f64xN(-0.000198412698293613));
    const f64xN t18 = mul_add_f64xN(mul_add_f64xN(t17, square2, splat_f64xN(0.008333333333321842)), square2, splat_f64xN(-0.1666666666666663));
    const f64xN rest_lo = mul_add_f64xN(t12, splat_f64xN(3.141592653589793), -r);
    const f64xN sine = r - mul_add_f64xN(-(r * square2), t18, -rest_lo);
    const f64xN t19 = select_f64xN(less_i64xN((i64xN)(t11 << UINT64_C(63)), splat_i64xN(0)), cosine, sine);
    const u64xN t20 = (u64xN)t19 ^ ((t11 << UINT64_C(62)) & UINT64_C(9223372036854775808));
    const f64xN sine2 = abs_f64xN((f64xN)t20);
    const f64xN t21 = a * sine2 * 0.3183098861837907;
    const f64xN k2 = exponent_f64xN(t21);
    const f64xN mantissa = mantissa_f64xN(t21);
    const u64xN entry = (u64xN)mantissa >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN reciprocal = lookup_f64xN(reciprocals, entry);
    const f64xN r2 = mul_add_f64xN(mantissa, reciprocal, splat_f64xN(-1.0));
    const f64xN t22 = r2 * r2;
    const f64xN t23 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t22, splat_f64xN(-0.1250308639807438));
    const f64xN t24 = mul_add_f64xN(mul_add_f64xN(t23, t22, splat_f64xN(-0.16666663527832232)), t22, splat_f64xN(-0.25000000001227246));
    const f64xN t25 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t22, splat_f64xN(0.14285776955661939));
    const f64xN t26 = mul_add_f64xN(mul_add_f64xN(t25, t22, splat_f64xN(0.19999999931564866)), t22, splat_f64xN(0.3333333333335181));
    const f64xN t27 = mul_add_f64xN(mul_add_f64xN(t24, r2, t26), r2, splat_f64xN(-0.49999999999999867));
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN small = mul_add_f64xN(t22, t27, mul_add_f64xN(k2, splat_f64xN(2.8235290563031577e-13), lo));
    const f64xN reflection = mul_add_f64xN(k2, splat_f64xN(0.693147180559663), hi) + (r2 + small);
    const f64xN t28 = mul_add_f64xN(t7, series, splat_f64xN(0.4189385332046727)) + reflection;
    const f64xN rest = mul_add_f64xN(t, logarithm_lo, t28);
    const f64xN reflected = -mul_add_f64xN(t, logarithm_hi - 1.0, rest);
    const f64xN d = x - floor_f64xN(x);
    const f64xN t29 = -d;
    const f64xN t30 = mul_add_f64xN(-t29, d, t29) / (d + 3.5);
    const f64xN t31 = (d + -0.75) / (d + 2.75);
    const f64xN t32 = mul_add_f64xN(splat_f64xN(1.0448243005121494), t31, splat_f64xN(-0.09425974355456748));
    const f64xN t33 = t31 * t31;
    const f64xN t34 = t33 * t33;
    const f64xN t35 = mul_add_f64xN(splat_f64xN(-1.5128417960910963), t31, splat_f64xN(0.11912476771075135));
    const f64xN t36 = mul_add_f64xN(splat_f64xN(1.3754341512896997), t31, splat_f64xN(-0.1035926619300113));
    const f64xN t37 = t34 * t34;
    const f64xN t38 = mul_add_f64xN(splat_f64xN(-0.5680567033089607), t31, splat_f64xN(0.033635680872600486));
    const f64xN t39 = mul_add_f64xN(splat_f64xN(0.3219158122406054), t31, splat_f64xN(-0.02419004424400085));
    const f64xN t40 = mul_add_f64xN(splat_f64xN(0.04905805295360528), t31, splat_f64xN(-0.008717007719959072));
    const f64xN t41 = mul_add_f64xN(splat_f64xN(0.12496589039585758), t31, splat_f64xN(-0.013357340671593387));
    const f64xN t42 = mul_add_f64xN(mul_add_f64xN(t38, t33, t39), t34, mul_add_f64xN(t40, t33, t41));
    const f64xN t43 = mul_add_f64xN(mul_add_f64xN(t32, t34, mul_add_f64xN(t35, t33, t36)), t37, t42);
    const f64xN t44 = mul_add_f64xN(splat_f64xN(0.12703881386288246), t31, splat_f64xN(-0.014347744078958377));
    const f64xN t45 = mul_add_f64xN(splat_f64xN(0.14495946003371), t31, splat_f64xN(-0.016317053987789563));
    const f64xN t46 = mul_add_f64xN(splat_f64xN(0.16627687748132872), t31, splat_f64xN(-0.018830366228897506));
    const f64xN t47 = mul_add_f64xN(splat_f64xN(0.19519601497030337), t31, splat_f64xN(-0.022309440173410335));
    const f64xN t48 = mul_add_f64xN(mul_add_f64xN(t44, t33, t45), t34, mul_add_f64xN(t46, t33, t47));
    const f64xN t49 = mul_add_f64xN(splat_f64xN(0.236311901274144), t31, splat_f64xN(-0.02748263105173374));
    const f64xN t50 = mul_add_f64xN(splat_f64xN(0.29947618669706194), t31, splat_f64xN(-0.03623994133307881));
    const f64xN t51 = mul_add_f64xN(splat_f64xN(0.40924823802625754), t31, splat_f64xN(-0.05658252118602595));
    const f64xN t52 = mul_add_f64xN(splat_f64xN(0.6523953374451049), t31, splat_f64xN(-0.20180100866808878));
    const f64xN t53 = mul_add_f64xN(mul_add_f64xN(t49, t33, t50), t34, mul_add_f64xN(t51, t33, t52));
    const f64xN t54 = mul_add_f64xN(mul_add_f64xN(t43, t37 * t37, mul_add_f64xN(t48, t37, t53)), t31, splat_f64xN(-0.08690792353566074));
    const f64xN start = mul_add_f64xN(t30, t54, t30 + t30);
    const f64xN t55 = select_f64xN(less_f64xN(x, splat_f64xN(0.0)), x + 1.0, splat_f64xN(1.0));
    const f64xN t56 = x * t55;
    const f64xN t57 = mul_add_f64xN(splat_f64xN(0.0), t55, mul_add_f64xN(x, t55, -t56));
    const f64xN t58 = select_f64xN(less_f64xN(x, splat_f64xN(-1.0)), x + 2.0, splat_f64xN(1.0));
    const f64xN t59 = t56 * t58;
    const f64xN t60 = select_f64xN(less_f64xN(x, splat_f64xN(-2.0)), x + 3.0, splat_f64xN(1.0));
    const f64xN t61 = t59 * t60;
    const f64xN t62 = mul_add_f64xN(mul_add_f64xN(t57, t58, mul_add_f64xN(t56, t58, -t59)), t60, mul_add_f64xN(t59, t60, -t61));
    const f64xN t63 = select_f64xN(less_f64xN(x, splat_f64xN(-3.0)), x + 4.0, splat_f64xN(1.0));
    const f64xN t64 = t61 * t63;
    const f64xN t65 = select_f64xN(less_f64xN(x, splat_f64xN(-4.0)), x + 5.0, splat_f64xN(1.0));
    const f64xN t66 = t64 * t65;
    const f64xN t67 = mul_add_f64xN(mul_add_f64xN(t62, t63, mul_add_f64xN(t61, t63, -t64)), t65, mul_add_f64xN(t64, t65, -t66));
    const f64xN t68 = select_f64xN(less_f64xN(x, splat_f64xN(-5.0)), x + 6.0, splat_f64xN(1.0));
    const f64xN t69 = t66 * t68;
    const f64xN t70 = select_f64xN(less_f64xN(x, splat_f64xN(-6.0)), x + 7.0, splat_f64xN(1.0));
    const f64xN t71 = t69 * t70;
    const f64xN t72 = mul_add_f64xN(mul_add_f64xN(t67, t68, mul_add_f64xN(t66, t68, -t69)), t70, mul_add_f64xN(t69, t70, -t71));
    const f64xN t73 = select_f64xN(less_f64xN(x, splat_f64xN(-7.0)), x + 8.0, splat_f64xN(1.0));
    const f64xN t74 = t71 * t73;
    const f64xN t75 = select_f64xN(less_f64xN(x, splat_f64xN(-8.0)), x + 9.0, splat_f64xN(1.0));
    const f64xN t76 = t74 * t75;
    const f64xN t77 = mul_add_f64xN(mul_add_f64xN(t72, t73, mul_add_f64xN(t71, t73, -t74)), t75, mul_add_f64xN(t74, t75, -t76));
    const f64xN t78 = select_f64xN(less_f64xN(x, splat_f64xN(-9.0)), x + 10.0, splat_f64xN(1.0));
    const f64xN t79 = t76 * t78;
    const f64xN t80 = select_f64xN(less_f64xN(x, splat_f64xN(-10.0)), x + 11.0, splat_f64xN(1.0));
    const f64xN t81 = t79 * t80;
    const f64xN t82 = mul_add_f64xN(mul_add_f64xN(t77, t78, mul_add_f64xN(t76, t78, -t79)), t80, mul_add_f64xN(t79, t80, -t81));
    const f64xN factor = select_f64xN(less_f64xN(x, splat_f64xN(-11.0)), x + 12.0, splat_f64xN(1.0));
    const f64xN exact_hi = t81 * factor;
    const f64xN exact_lo = mul_add_f64xN(t81, factor, -exact_hi);
    const f64xN product_lo = mul_add_f64xN(t82, factor, exact_lo);
    const f64xN t83 = abs_f64xN(exact_hi);
    const f64xN unit2 = select_f64xN(less_f64xN(t83, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset2 = (u64xN)(t83 * unit2) - UINT64_C(4604544271217802189);
    const u64xN fraction3 = offset2 & UINT64_C(4503599627370495);
    const f64xN f2 = (f64xN)(fraction3 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half2 = f2 * 0.5;
    const f64xN s2 = f2 / (2.0 + f2);
    const f64xN square3 = s2 * s2;
    const f64xN t84 = square3 * square3;
    const f64xN t85 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t84, splat_f64xN(0.1818356285141965));
    const f64xN t86 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t84, splat_f64xN(0.22222198604917034));
    const f64xN t87 = mul_add_f64xN(mul_add_f64xN(t85, t84, splat_f64xN(0.2857142874203052)), square3, mul_add_f64xN(t86, t84, splat_f64xN(0.3999999999941663)));
    const f64xN slope2 = mul_add_f64xN(square3, mul_add_f64xN(t87, square3, splat_f64xN(0.6666666666666734)), half2 * f2);
    const u64xN total2 = offset2 + (UINT64_C(4607182418800017408) - (u64xN)unit2);
    const f64xN t88 = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k3 = t88 - 4503599627372544.0;
    const f64xN t89 = mul_add_f64xN(-half2, f2, mul_add_f64xN(s2, slope2, k3 * -1.7239444525614835e-13));
    const f64xN logarithm_lo2 = f2 + t89;
    const f64xN logarithm_hi2 = k3 * 0.6931471805601177;
    const f64xN result = select_f64xN(is_reflected, reflected, start - product_lo / exact_hi - logarithm_lo2 - logarithm_hi2);
    const f64xN t90 = select_f64xN(is_reflected, reflection * -4.0, splat_f64xN(0.03125));
    const m64xN cancels = less_f64xN(abs_f64xN(result), t90);
    const f64xN provisional = select_f64xN(wanted, select_f64xN(is_pole, splat_f64xN(__builtin_inf()), result), usual);
    const m64xN hard_lanes = and_m64xN(wanted, and_m64xN(cancels, not_m64xN(is_pole)));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return lgamma_harder_f64xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f64xN lgamma_f64xN(f64xN x) {
    static _Alignas(64) const double log_hi[] = {
        0.0, 0.09844007281299127, 0.1335313926242634, 0.20763936477806055,
        0.24686007793116005, 0.2876820724513891, 0.33024168687052224, 0.3746934494411107,
        0.42121346507610724, 0.4700036292456389, 0.5212969236331446, 0.5212969236331446,
        0.575364144903233, 0.6325225587434034, 0.6325225587434034, 0.693147180559663,
    };
    static _Alignas(64) const double reciprocals[] = {
        1.0, 0.90625, 0.875, 0.8125,
        0.78125, 0.75, 0.71875, 0.6875,
        0.65625, 0.625, 0.59375, 0.59375,
        0.5625, 0.53125, 0.53125, 0.5,
    };
    static _Alignas(64) const double log_lo[] = {
        0.0, 2.6124491647247346e-13, 2.592334117923104e-13, 1.839482528479895e-13,
        3.657488373208597e-13, 3.918237769963822e-13, 5.4612144489920215e-14, 2.9997833694248845e-13,
        1.9630983790222844e-13, 9.667719603235566e-14, 1.4147162625920442e-13, 1.4147162625920442e-13,
        3.2890020310630024e-13, 1.0711543657844876e-13, 1.0711543657844876e-13, 2.8235290563031577e-13,
    };
    const f64xN a = abs_f64xN(x);
    const m64xN is_high = less_f64xN(splat_f64xN(6.0), a);
    const f64xN k = exponent_f64xN(a);
    const f64xN mantissa = mantissa_f64xN(a);
    const u64xN entry = (u64xN)mantissa >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN reciprocal = lookup_f64xN(reciprocals, entry);
    const f64xN r = mul_add_f64xN(mantissa, reciprocal, splat_f64xN(-1.0));
    const f64xN t = r * r;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t, splat_f64xN(-0.1250308639807438));
    const f64xN t3 = mul_add_f64xN(mul_add_f64xN(t2, t, splat_f64xN(-0.16666663527832232)), t, splat_f64xN(-0.25000000001227246));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t, splat_f64xN(0.14285776955661939));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t4, t, splat_f64xN(0.19999999931564866)), t, splat_f64xN(0.3333333333335181));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t3, r, t5), r, splat_f64xN(-0.49999999999999867));
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN small = mul_add_f64xN(t, t6, mul_add_f64xN(k, splat_f64xN(2.8235290563031577e-13), lo));
    const f64xN logarithm = mul_add_f64xN(k, splat_f64xN(0.693147180559663), hi) + (r + small);
    const m64xN is_low = less_f64xN(a, splat_f64xN(0.5));
    const f64xN d = select_f64xN(is_low, a, a - 1.0);
    const f64xN t7 = -d;
    const f64xN t8 = select_f64xN(is_high, splat_f64xN(1.0), mul_add_f64xN(-t7, d, t7));
    const f64xN q = t8 / select_f64xN(is_high, a, d + 3.5);
    const f64xN t9 = q * q;
    const f64xN t10 = mul_add_f64xN(splat_f64xN(-0.001418983068775411), t9, splat_f64xN(0.0008238139477858393));
    const f64xN t11 = mul_add_f64xN(mul_add_f64xN(t10, t9, splat_f64xN(-0.0005949030579699632)), t9, splat_f64xN(0.0007936475231499123));
    const f64xN series = mul_add_f64xN(mul_add_f64xN(t11, t9, splat_f64xN(-0.0027777777625974088)), t9, splat_f64xN(0.08333333333330868));
    const f64xN stirling = mul_add_f64xN(a - 0.5, logarithm - 1.0, mul_add_f64xN(q, series, splat_f64xN(0.4189385332046727)));
    const f64xN t12 = (d + -0.75) / (d + 2.75);
    const f64xN t13 = mul_add_f64xN(splat_f64xN(1.0448243005121494), t12, splat_f64xN(-0.09425974355456748));
    const f64xN t14 = t12 * t12;
    const f64xN t15 = t14 * t14;
    const f64xN t16 = mul_add_f64xN(splat_f64xN(-1.5128417960910963), t12, splat_f64xN(0.11912476771075135));
    const f64xN t17 = mul_add_f64xN(splat_f64xN(1.3754341512896997), t12, splat_f64xN(-0.1035926619300113));
    const f64xN t18 = t15 * t15;
    const f64xN t19 = mul_add_f64xN(splat_f64xN(-0.5680567033089607), t12, splat_f64xN(0.033635680872600486));
    const f64xN t20 = mul_add_f64xN(splat_f64xN(0.3219158122406054), t12, splat_f64xN(-0.02419004424400085));
    const f64xN t21 = mul_add_f64xN(splat_f64xN(0.04905805295360528), t12, splat_f64xN(-0.008717007719959072));
    const f64xN t22 = mul_add_f64xN(splat_f64xN(0.12496589039585758), t12, splat_f64xN(-0.013357340671593387));
    const f64xN t23 = mul_add_f64xN(mul_add_f64xN(t19, t14, t20), t15, mul_add_f64xN(t21, t14, t22));
    const f64xN t24 = mul_add_f64xN(mul_add_f64xN(t13, t15, mul_add_f64xN(t16, t14, t17)), t18, t23);
    const f64xN t25 = mul_add_f64xN(splat_f64xN(0.12703881386288246), t12, splat_f64xN(-0.014347744078958377));
    const f64xN t26 = mul_add_f64xN(splat_f64xN(0.14495946003371), t12, splat_f64xN(-0.016317053987789563));
    const f64xN t27 = mul_add_f64xN(splat_f64xN(0.16627687748132872), t12, splat_f64xN(-0.018830366228897506));
    const f64xN t28 = mul_add_f64xN(splat_f64xN(0.19519601497030337), t12, splat_f64xN(-0.022309440173410335));
    const f64xN t29 = mul_add_f64xN(mul_add_f64xN(t25, t14, t26), t15, mul_add_f64xN(t27, t14, t28));
    const f64xN t30 = mul_add_f64xN(splat_f64xN(0.236311901274144), t12, splat_f64xN(-0.02748263105173374));
    const f64xN t31 = mul_add_f64xN(splat_f64xN(0.29947618669706194), t12, splat_f64xN(-0.03623994133307881));
    const f64xN t32 = mul_add_f64xN(splat_f64xN(0.40924823802625754), t12, splat_f64xN(-0.05658252118602595));
    const f64xN t33 = mul_add_f64xN(splat_f64xN(0.6523953374451049), t12, splat_f64xN(-0.20180100866808878));
    const f64xN t34 = mul_add_f64xN(mul_add_f64xN(t30, t14, t31), t15, mul_add_f64xN(t32, t14, t33));
    const f64xN t35 = mul_add_f64xN(mul_add_f64xN(t24, t18 * t18, mul_add_f64xN(t29, t18, t34)), t12, splat_f64xN(-0.08690792353566074));
    const f64xN t36 = mul_add_f64xN(q, t35, q + q) - select_f64xN(is_low, logarithm, splat_f64xN(0.0));
    const f64xN result = select_f64xN(is_high, stirling, t36);
    const f64xN provisional = result;
    const m64xN hard_lanes = and_m64xN(less_f64xN(x, splat_f64xN(0.0)), less_f64xN(splat_f64xN(-__builtin_inf()), x));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return lgamma_hard_f64xN(x, provisional, hard_lanes);
}
#elif OPSMITH_HAS_FMA
OPSMITH_OUTLINE f64xN lgamma_harder_f64xN(f64xN x, f64xN result, m64xN wanted) {
    const f64xN flags = select_f64xN(wanted, splat_f64xN(1), splat_f64xN(0));
    for (int k = 0; k < OPSMITH_LANES64; k++) {
        if (flags[k] != 0) result[k] = opsmith_lgamma_wide64(x[k]);
    }
    return result;
}

OPSMITH_OUTLINE f64xN lgamma_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN fraction = x - round_f64xN(x);
    const m64xN is_pole = equal_f64xN(fraction, splat_f64xN(0.0));
    const f64xN a = -x;
    const m64xN is_reflected = less_f64xN(splat_f64xN(12.0), a);
    const f64xN t = a - 0.5;
    const f64xN unit = select_f64xN(less_f64xN(a, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(a * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const f64xN logarithm_hi = k * 0.6931471805601177;
    const u64xN fraction2 = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction2 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t2 = square * square;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t2, splat_f64xN(0.1818356285141965));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t2, splat_f64xN(0.22222198604917034));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t4, t2, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t5, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN t6 = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, k * -1.7239444525614835e-13));
    const f64xN logarithm_lo = f + t6;
    const f64xN t7 = 1.0 / a;
    const f64xN t8 = t7 * t7;
    const f64xN t9 = mul_add_f64xN(splat_f64xN(-0.001418983068775411), t8, splat_f64xN(0.0008238139477858393));
    const f64xN t10 = mul_add_f64xN(mul_add_f64xN(t9, t8, splat_f64xN(-0.0005949030579699632)), t8, splat_f64xN(0.0007936475231499123));
    const f64xN series = mul_add_f64xN(mul_add_f64xN(t10, t8, splat_f64xN(-0.0027777777625974088)), t8, splat_f64xN(0.08333333333330868));
    const f64xN shifted = mul_add_f64xN(fraction, splat_f64xN(2.0), splat_f64xN(6755399441055744.0));
    const u64xN t11 = (u64xN)shifted;
    const f64xN t12 = mul_add_f64xN(shifted - 6755399441055744.0, splat_f64xN(-0.5), fraction);
    const f64xN r = t12 * 3.141592653589793;
    const f64xN square2 = r * r;
    const f64xN t13 = mul_add_f64xN(splat_f64xN(-1.1358649450051315e-11), square2, splat_f64xN(2.0875703695117846e-09));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, square2, splat_f64xN(-2.755731420653037e-07)), square2, splat_f64xN(2.4801587288974385e-05));
    const f64xN t15 = mul_add_f64xN(mul_add_f64xN(t14, square2, splat_f64xN(-0.0013888888888873316)), square2, splat_f64xN(0.041666666666666595));
    const f64xN bend = mul_add_f64xN(t15, square2, splat_f64xN(-0.5));
    const f64xN cosine = mul_add_f64xN(square2, bend, splat_f64xN(1.0));
    const f64xN t16 = mul_add_f64xN(splat_f64xN(1.5895457587570364e-10), square2, splat_f64xN(-2.5050734707701346e-08));
    const f64xN t17 = mul_add_f64xN(mul_add_f64xN(t16, square2, splat_f64xN(2.7557313539983993e-06)), square2, splat_f64xN(-0.000198412698293613));
    const f64xN t18 = mul_add_f64xN(mul_add_f64xN(t17, square2, splat_f64xN(0.008333333333321842)), square2, splat_f64xN(-0.1666666666666663));
    const f64xN rest_lo = mul_add_f64xN(t12, splat_f64xN(3.141592653589793), -r);
    const f64xN sine = r - mul_add_f64xN(-(r * square2), t18, -rest_lo);
    const f64xN t19 = select_f64xN(less_i64xN((i64xN)(t11 << UINT64_C(63)), splat_i64xN(0)), cosine, sine);
    const u64xN t20 = (u64xN)t19 ^ ((t11 << UINT64_C(62)) & UINT64_C(9223372036854775808));
    const f64xN sine2 = abs_f64xN((f64xN)t20);
    const f64xN t21 = a * sine2 * 0.3183098861837907;
    const f64xN unit2 = select_f64xN(less_f64xN(t21, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset2 = (u64xN)(t21 * unit2) - UINT64_C(4604544271217802189);
    const u64xN total2 = offset2 + (UINT64_C(4607182418800017408) - (u64xN)unit2);
    const f64xN t22 = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k2 = t22 - 4503599627372544.0;
    const u64xN fraction3 = offset2 & UINT64_C(4503599627370495);
    const f64xN f2 = (f64xN)(fraction3 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half2 = f2 * 0.5;
    const f64xN s2 = f2 / (2.0 + f2);
    const f64xN square3 = s2 * s2;
    const f64xN t23 = square3 * square3;
    const f64xN t24 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t23, splat_f64xN(0.1818356285141965));
    const f64xN t25 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t23, splat_f64xN(0.22222198604917034));
    const f64xN t26 = mul_add_f64xN(mul_add_f64xN(t24, t23, splat_f64xN(0.2857142874203052)), square3, mul_add_f64xN(t25, t23, splat_f64xN(0.3999999999941663)));
    const f64xN slope2 = mul_add_f64xN(square3, mul_add_f64xN(t26, square3, splat_f64xN(0.6666666666666734)), half2 * f2);
    const f64xN t27 = mul_add_f64xN(-half2, f2, mul_add_f64xN(s2, slope2, k2 * -1.7239444525614835e-13));
    const f64xN least = t21 - 1.7976931348623157e+308;
    const f64xN t28 = max_f64xN(mul_add_f64xN(k2, splat_f64xN(0.6931471805601177), f2 + t27), least);
    const f64xN t29 = select_f64xN(equal_f64xN(t21, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t28);
    const f64xN reflection = select_f64xN(less_f64xN(t21, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t29);
    const f64xN t30 = mul_add_f64xN(t7, series, splat_f64xN(0.4189385332046727)) + reflection;
    const f64xN rest = mul_add_f64xN(t, logarithm_lo, t30);
    const f64xN reflected = -mul_add_f64xN(t, logarithm_hi - 1.0, rest);
    const f64xN d = x - floor_f64xN(x);
    const f64xN t31 = -d;
    const f64xN t32 = mul_add_f64xN(-t31, d, t31) / (d + 3.5);
    const f64xN t33 = (d + -0.75) / (d + 2.75);
    const f64xN t34 = mul_add_f64xN(splat_f64xN(1.0448243005121494), t33, splat_f64xN(-0.09425974355456748));
    const f64xN t35 = t33 * t33;
    const f64xN t36 = t35 * t35;
    const f64xN t37 = mul_add_f64xN(splat_f64xN(-1.5128417960910963), t33, splat_f64xN(0.11912476771075135));
    const f64xN t38 = mul_add_f64xN(splat_f64xN(1.3754341512896997), t33, splat_f64xN(-0.1035926619300113));
    const f64xN t39 = t36 * t36;
    const f64xN t40 = mul_add_f64xN(splat_f64xN(-0.5680567033089607), t33, splat_f64xN(0.033635680872600486));
    const f64xN t41 = mul_add_f64xN(splat_f64xN(0.3219158122406054), t33, splat_f64xN(-0.02419004424400085));
    const f64xN t42 = mul_add_f64xN(splat_f64xN(0.04905805295360528), t33, splat_f64xN(-0.008717007719959072));
    const f64xN t43 = mul_add_f64xN(splat_f64xN(0.12496589039585758), t33, splat_f64xN(-0.013357340671593387));
    const f64xN t44 = mul_add_f64xN(mul_add_f64xN(t40, t35, t41), t36, mul_add_f64xN(t42, t35, t43));
    const f64xN t45 = mul_add_f64xN(mul_add_f64xN(t34, t36, mul_add_f64xN(t37, t35, t38)), t39, t44);
    const f64xN t46 = mul_add_f64xN(splat_f64xN(0.12703881386288246), t33, splat_f64xN(-0.014347744078958377));
    const f64xN t47 = mul_add_f64xN(splat_f64xN(0.14495946003371), t33, splat_f64xN(-0.016317053987789563));
    const f64xN t48 = mul_add_f64xN(splat_f64xN(0.16627687748132872), t33, splat_f64xN(-0.018830366228897506));
    const f64xN t49 = mul_add_f64xN(splat_f64xN(0.19519601497030337), t33, splat_f64xN(-0.022309440173410335));
    const f64xN t50 = mul_add_f64xN(mul_add_f64xN(t46, t35, t47), t36, mul_add_f64xN(t48, t35, t49));
    const f64xN t51 = mul_add_f64xN(splat_f64xN(0.236311901274144), t33, splat_f64xN(-0.02748263105173374));
    const f64xN t52 = mul_add_f64xN(splat_f64xN(0.29947618669706194), t33, splat_f64xN(-0.03623994133307881));
    const f64xN t53 = mul_add_f64xN(splat_f64xN(0.40924823802625754), t33, splat_f64xN(-0.05658252118602595));
    const f64xN t54 = mul_add_f64xN(splat_f64xN(0.6523953374451049), t33, splat_f64xN(-0.20180100866808878));
    const f64xN t55 = mul_add_f64xN(mul_add_f64xN(t51, t35, t52), t36, mul_add_f64xN(t53, t35, t54));
    const f64xN t56 = mul_add_f64xN(mul_add_f64xN(t45, t39 * t39, mul_add_f64xN(t50, t39, t55)), t33, splat_f64xN(-0.08690792353566074));
    const f64xN start = mul_add_f64xN(t32, t56, t32 + t32);
    const f64xN t57 = select_f64xN(less_f64xN(x, splat_f64xN(0.0)), x + 1.0, splat_f64xN(1.0));
    const f64xN t58 = x * t57;
    const f64xN t59 = mul_add_f64xN(splat_f64xN(0.0), t57, mul_add_f64xN(x, t57, -t58));
    const f64xN t60 = select_f64xN(less_f64xN(x, splat_f64xN(-1.0)), x + 2.0, splat_f64xN(1.0));
    const f64xN t61 = t58 * t60;
    const f64xN t62 = select_f64xN(less_f64xN(x, splat_f64xN(-2.0)), x + 3.0, splat_f64xN(1.0));
    const f64xN t63 = t61 * t62;
    const f64xN t64 = mul_add_f64xN(mul_add_f64xN(t59, t60, mul_add_f64xN(t58, t60, -t61)), t62, mul_add_f64xN(t61, t62, -t63));
    const f64xN t65 = select_f64xN(less_f64xN(x, splat_f64xN(-3.0)), x + 4.0, splat_f64xN(1.0));
    const f64xN t66 = t63 * t65;
    const f64xN t67 = select_f64xN(less_f64xN(x, splat_f64xN(-4.0)), x + 5.0, splat_f64xN(1.0));
    const f64xN t68 = t66 * t67;
    const f64xN t69 = mul_add_f64xN(mul_add_f64xN(t64, t65, mul_add_f64xN(t63, t65, -t66)), t67, mul_add_f64xN(t66, t67, -t68));
    const f64xN t70 = select_f64xN(less_f64xN(x, splat_f64xN(-5.0)), x + 6.0, splat_f64xN(1.0));
    const f64xN t71 = t68 * t70;
    const f64xN t72 = select_f64xN(less_f64xN(x, splat_f64xN(-6.0)), x + 7.0, splat_f64xN(1.0));
    const f64xN t73 = t71 * t72;
    const f64xN t74 = mul_add_f64xN(mul_add_f64xN(t69, t70, mul_add_f64xN(t68, t70, -t71)), t72, mul_add_f64xN(t71, t72, -t73));
    const f64xN t75 = select_f64xN(less_f64xN(x, splat_f64xN(-7.0)), x + 8.0, splat_f64xN(1.0));
    const f64xN t76 = t73 * t75;
    const f64xN t77 = select_f64xN(less_f64xN(x, splat_f64xN(-8.0)), x + 9.0, splat_f64xN(1.0));
    const f64xN t78 = t76 * t77;
    const f64xN t79 = mul_add_f64xN(mul_add_f64xN(t74, t75, mul_add_f64xN(t73, t75, -t76)), t77, mul_add_f64xN(t76, t77, -t78));
    const f64xN t80 = select_f64xN(less_f64xN(x, splat_f64xN(-9.0)), x + 10.0, splat_f64xN(1.0));
    const f64xN t81 = t78 * t80;
    const f64xN t82 = select_f64xN(less_f64xN(x, splat_f64xN(-10.0)), x + 11.0, splat_f64xN(1.0));
    const f64xN t83 = t81 * t82;
    const f64xN t84 = mul_add_f64xN(mul_add_f64xN(t79, t80, mul_add_f64xN(t78, t80, -t81)), t82, mul_add_f64xN(t81, t82, -t83));
    const f64xN factor = select_f64xN(less_f64xN(x, splat_f64xN(-11.0)), x + 12.0, splat_f64xN(1.0));
    const f64xN exact_hi = t83 * factor;
    const f64xN exact_lo = mul_add_f64xN(t83, factor, -exact_hi);
    const f64xN product_lo = mul_add_f64xN(t84, factor, exact_lo);
    const f64xN t85 = abs_f64xN(exact_hi);
    const f64xN unit3 = select_f64xN(less_f64xN(t85, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset3 = (u64xN)(t85 * unit3) - UINT64_C(4604544271217802189);
    const u64xN fraction4 = offset3 & UINT64_C(4503599627370495);
    const f64xN f3 = (f64xN)(fraction4 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half3 = f3 * 0.5;
    const f64xN s3 = f3 / (2.0 + f3);
    const f64xN square4 = s3 * s3;
    const f64xN t86 = square4 * square4;
    const f64xN t87 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t86, splat_f64xN(0.1818356285141965));
    const f64xN t88 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t86, splat_f64xN(0.22222198604917034));
    const f64xN t89 = mul_add_f64xN(mul_add_f64xN(t87, t86, splat_f64xN(0.2857142874203052)), square4, mul_add_f64xN(t88, t86, splat_f64xN(0.3999999999941663)));
    const f64xN slope3 = mul_add_f64xN(square4, mul_add_f64xN(t89, square4, splat_f64xN(0.6666666666666734)), half3 * f3);
    const u64xN total3 = offset3 + (UINT64_C(4607182418800017408) - (u64xN)unit3);
    const f64xN t90 = (f64xN)((total3 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k3 = t90 - 4503599627372544.0;
    const f64xN t91 = mul_add_f64xN(-half3, f3, mul_add_f64xN(s3, slope3, k3 * -1.7239444525614835e-13));
    const f64xN logarithm_lo2 = f3 + t91;
    const f64xN logarithm_hi2 = k3 * 0.6931471805601177;
    const f64xN result = select_f64xN(is_reflected, reflected, start - product_lo / exact_hi - logarithm_lo2 - logarithm_hi2);
    const f64xN t92 = select_f64xN(is_reflected, reflection * -4.0, splat_f64xN(0.03125));
    const m64xN cancels = less_f64xN(abs_f64xN(result), t92);
    const f64xN provisional = select_f64xN(wanted, select_f64xN(is_pole, splat_f64xN(__builtin_inf()), result), usual);
    const m64xN hard_lanes = and_m64xN(wanted, and_m64xN(cancels, not_m64xN(is_pole)));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return lgamma_harder_f64xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f64xN lgamma_f64xN(f64xN x) {
    const f64xN a = abs_f64xN(x);
    const m64xN is_high = less_f64xN(splat_f64xN(6.0), a);
    const f64xN unit = select_f64xN(less_f64xN(a, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(a * unit) - UINT64_C(4604544271217802189);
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
    const f64xN t5 = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, k * -1.7239444525614835e-13));
    const f64xN least = a - 1.7976931348623157e+308;
    const f64xN t6 = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + t5), least);
    const f64xN t7 = select_f64xN(equal_f64xN(a, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t6);
    const f64xN logarithm = select_f64xN(less_f64xN(a, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t7);
    const m64xN is_low = less_f64xN(a, splat_f64xN(0.5));
    const f64xN d = select_f64xN(is_low, a, a - 1.0);
    const f64xN t8 = -d;
    const f64xN t9 = select_f64xN(is_high, splat_f64xN(1.0), mul_add_f64xN(-t8, d, t8));
    const f64xN q = t9 / select_f64xN(is_high, a, d + 3.5);
    const f64xN t10 = q * q;
    const f64xN t11 = mul_add_f64xN(splat_f64xN(-0.001418983068775411), t10, splat_f64xN(0.0008238139477858393));
    const f64xN t12 = mul_add_f64xN(mul_add_f64xN(t11, t10, splat_f64xN(-0.0005949030579699632)), t10, splat_f64xN(0.0007936475231499123));
    const f64xN series = mul_add_f64xN(mul_add_f64xN(t12, t10, splat_f64xN(-0.0027777777625974088)), t10, splat_f64xN(0.08333333333330868));
    const f64xN stirling = mul_add_f64xN(a - 0.5, logarithm - 1.0, mul_add_f64xN(q, series, splat_f64xN(0.4189385332046727)));
    const f64xN t13 = (d + -0.75) / (d + 2.75);
    const f64xN t14 = mul_add_f64xN(splat_f64xN(1.0448243005121494), t13, splat_f64xN(-0.09425974355456748));
    const f64xN t15 = t13 * t13;
    const f64xN t16 = t15 * t15;
    const f64xN t17 = mul_add_f64xN(splat_f64xN(-1.5128417960910963), t13, splat_f64xN(0.11912476771075135));
    const f64xN t18 = mul_add_f64xN(splat_f64xN(1.3754341512896997), t13, splat_f64xN(-0.1035926619300113));
    const f64xN t19 = t16 * t16;
    const f64xN t20 = mul_add_f64xN(splat_f64xN(-0.5680567033089607), t13, splat_f64xN(0.033635680872600486));
    const f64xN t21 = mul_add_f64xN(splat_f64xN(0.3219158122406054), t13, splat_f64xN(-0.02419004424400085));
    const f64xN t22 = mul_add_f64xN(splat_f64xN(0.04905805295360528), t13, splat_f64xN(-0.008717007719959072));
    const f64xN t23 = mul_add_f64xN(splat_f64xN(0.12496589039585758), t13, splat_f64xN(-0.013357340671593387));
    const f64xN t24 = mul_add_f64xN(mul_add_f64xN(t20, t15, t21), t16, mul_add_f64xN(t22, t15, t23));
    const f64xN t25 = mul_add_f64xN(mul_add_f64xN(t14, t16, mul_add_f64xN(t17, t15, t18)), t19, t24);
    const f64xN t26 = mul_add_f64xN(splat_f64xN(0.12703881386288246), t13, splat_f64xN(-0.014347744078958377));
    const f64xN t27 = mul_add_f64xN(splat_f64xN(0.14495946003371), t13, splat_f64xN(-0.016317053987789563));
    const f64xN t28 = mul_add_f64xN(splat_f64xN(0.16627687748132872), t13, splat_f64xN(-0.018830366228897506));
    const f64xN t29 = mul_add_f64xN(splat_f64xN(0.19519601497030337), t13, splat_f64xN(-0.022309440173410335));
    const f64xN t30 = mul_add_f64xN(mul_add_f64xN(t26, t15, t27), t16, mul_add_f64xN(t28, t15, t29));
    const f64xN t31 = mul_add_f64xN(splat_f64xN(0.236311901274144), t13, splat_f64xN(-0.02748263105173374));
    const f64xN t32 = mul_add_f64xN(splat_f64xN(0.29947618669706194), t13, splat_f64xN(-0.03623994133307881));
    const f64xN t33 = mul_add_f64xN(splat_f64xN(0.40924823802625754), t13, splat_f64xN(-0.05658252118602595));
    const f64xN t34 = mul_add_f64xN(splat_f64xN(0.6523953374451049), t13, splat_f64xN(-0.20180100866808878));
    const f64xN t35 = mul_add_f64xN(mul_add_f64xN(t31, t15, t32), t16, mul_add_f64xN(t33, t15, t34));
    const f64xN t36 = mul_add_f64xN(mul_add_f64xN(t25, t19 * t19, mul_add_f64xN(t30, t19, t35)), t13, splat_f64xN(-0.08690792353566074));
    const f64xN t37 = mul_add_f64xN(q, t36, q + q) - select_f64xN(is_low, logarithm, splat_f64xN(0.0));
    const f64xN result = select_f64xN(is_high, stirling, t37);
    const f64xN provisional = result;
    const m64xN hard_lanes = and_m64xN(less_f64xN(x, splat_f64xN(0.0)), less_f64xN(splat_f64xN(-__builtin_inf()), x));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return lgamma_hard_f64xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN lgamma_harder_f64xN(f64xN x, f64xN result, m64xN wanted) {
    const f64xN flags = select_f64xN(wanted, splat_f64xN(1), splat_f64xN(0));
    for (int k = 0; k < OPSMITH_LANES64; k++) {
        if (flags[k] != 0) result[k] = opsmith_lgamma_wide64(x[k]);
    }
    return result;
}

OPSMITH_OUTLINE f64xN lgamma_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN fraction = x - round_f64xN(x);
    const m64xN is_pole = equal_f64xN(fraction, splat_f64xN(0.0));
    const f64xN a = -x;
    const m64xN is_reflected = less_f64xN(splat_f64xN(12.0), a);
    const f64xN t = a - 0.5;
    const f64xN unit = select_f64xN(less_f64xN(a, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(a * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const f64xN logarithm_hi = k * 0.6931471805601177;
    const f64xN t2 = logarithm_hi - 1.0;
    const f64xN t3 = t * t2;
    const f64xN t4 = (f64xN)((u64xN)t & UINT64_C(18446744073575333888));
    const f64xN t5 = (f64xN)((u64xN)t2 & UINT64_C(18446744073575333888));
    const f64xN t6 = t2 - t5;
    const f64xN t7 = t - t4;
    const u64xN fraction2 = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction2 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t8 = square * square;
    const f64xN t9 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t8, splat_f64xN(0.1818356285141965));
    const f64xN t10 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t8, splat_f64xN(0.22222198604917034));
    const f64xN t11 = mul_add_f64xN(mul_add_f64xN(t9, t8, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t10, t8, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t11, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN t12 = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, k * -1.7239444525614835e-13));
    const f64xN logarithm_lo = f + t12;
    const f64xN t13 = 1.0 / a;
    const f64xN t14 = t13 * t13;
    const f64xN t15 = mul_add_f64xN(splat_f64xN(-0.001418983068775411), t14, splat_f64xN(0.0008238139477858393));
    const f64xN t16 = mul_add_f64xN(mul_add_f64xN(t15, t14, splat_f64xN(-0.0005949030579699632)), t14, splat_f64xN(0.0007936475231499123));
    const f64xN series = mul_add_f64xN(mul_add_f64xN(t16, t14, splat_f64xN(-0.0027777777625974088)), t14, splat_f64xN(0.08333333333330868));
    const f64xN shifted = mul_add_f64xN(fraction, splat_f64xN(2.0), splat_f64xN(6755399441055744.0));
    const u64xN t17 = (u64xN)shifted;
    const f64xN t18 = mul_add_f64xN(shifted - 6755399441055744.0, splat_f64xN(-0.5), fraction);
    const f64xN r = t18 * 3.141592653589793;
    const f64xN square2 = r * r;
    const f64xN t19 = mul_add_f64xN(splat_f64xN(-1.1358649450051315e-11), square2, splat_f64xN(2.0875703695117846e-09));
    const f64xN t20 = mul_add_f64xN(mul_add_f64xN(t19, square2, splat_f64xN(-2.755731420653037e-07)), square2, splat_f64xN(2.4801587288974385e-05));
    const f64xN t21 = mul_add_f64xN(mul_add_f64xN(t20, square2, splat_f64xN(-0.0013888888888873316)), square2, splat_f64xN(0.041666666666666595));
    const f64xN bend = mul_add_f64xN(t21, square2, splat_f64xN(-0.5));
    const f64xN t22 = (f64xN)((u64xN)t18 & UINT64_C(18446744073575333888));
    const f64xN t23 = t18 - t22;
    const f64xN t24 = t22 * 3.1415926218032837 - r + t22 * 3.1786509424591713e-08 + t23 * 3.1415926218032837;
    const f64xN rest_lo = t24 + t23 * 3.1786509424591713e-08;
    const f64xN t25 = -rest_lo;
    const f64xN cosine = 1.0 + (square2 * bend + r * t25);
    const f64xN t26 = mul_add_f64xN(splat_f64xN(1.5895457587570364e-10), square2, splat_f64xN(-2.5050734707701346e-08));
    const f64xN t27 = mul_add_f64xN(mul_add_f64xN(t26, square2, splat_f64xN(2.7557313539983993e-06)), square2, splat_f64xN(-0.000198412698293613));
    const f64xN t28 = mul_add_f64xN(mul_add_f64xN(t27, square2, splat_f64xN(0.008333333333321842)), square2, splat_f64xN(-0.1666666666666663));
    const f64xN sine = r - mul_add_f64xN(-(r * square2), t28, t25);
    const f64xN t29 = select_f64xN(less_i64xN((i64xN)(t17 << UINT64_C(63)), splat_i64xN(0)), cosine, sine);
    const u64xN t30 = (u64xN)t29 ^ ((t17 << UINT64_C(62)) & UINT64_C(9223372036854775808));
    const f64xN sine2 = abs_f64xN((f64xN)t30);
    const f64xN t31 = a * sine2 * 0.3183098861837907;
    const f64xN unit2 = select_f64xN(less_f64xN(t31, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset2 = (u64xN)(t31 * unit2) - UINT64_C(4604544271217802189);
    const u64xN total2 = offset2 + (UINT64_C(4607182418800017408) - (u64xN)unit2);
    const f64xN t32 = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k2 = t32 - 4503599627372544.0;
    const u64xN fraction3 = offset2 & UINT64_C(4503599627370495);
    const f64xN f2 = (f64xN)(fraction3 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half2 = f2 * 0.5;
    const f64xN s2 = f2 / (2.0 + f2);
    const f64xN square3 = s2 * s2;
    const f64xN t33 = square3 * square3;
    const f64xN t34 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t33, splat_f64xN(0.1818356285141965));
    const f64xN t35 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t33, splat_f64xN(0.22222198604917034));
    const f64xN t36 = mul_add_f64xN(mul_add_f64xN(t34, t33, splat_f64xN(0.2857142874203052)), square3, mul_add_f64xN(t35, t33, splat_f64xN(0.3999999999941663)));
    const f64xN slope2 = mul_add_f64xN(square3, mul_add_f64xN(t36, square3, splat_f64xN(0.6666666666666734)), half2 * f2);
    const f64xN t37 = mul_add_f64xN(-half2, f2, mul_add_f64xN(s2, slope2, k2 * -1.7239444525614835e-13));
    const f64xN least = t31 - 1.7976931348623157e+308;
    const f64xN t38 = max_f64xN(mul_add_f64xN(k2, splat_f64xN(0.6931471805601177), f2 + t37), least);
    const f64xN t39 = select_f64xN(equal_f64xN(t31, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t38);
    const f64xN reflection = select_f64xN(less_f64xN(t31, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t39);
    const f64xN t40 = mul_add_f64xN(t13, series, splat_f64xN(0.4189385332046727)) + reflection;
    const f64xN rest = mul_add_f64xN(t, logarithm_lo, t40);
    const f64xN reflected = -(t3 + (t4 * t5 - t3 + t4 * t6 + t7 * t5 + t7 * t6 + rest));
    const f64xN d = x - floor_f64xN(x);
    const f64xN t41 = -d;
    const f64xN t42 = t41 * d;
    const f64xN t43 = (f64xN)((u64xN)t41 & UINT64_C(18446744073575333888));
    const f64xN t44 = (f64xN)((u64xN)d & UINT64_C(18446744073575333888));
    const f64xN t45 = d - t44;
    const f64xN t46 = t41 - t43;
    const f64xN t47 = t41 - t42 - (t43 * t44 - t42 + t43 * t45 + t46 * t44 + t46 * t45);
    const f64xN t48 = t47 / (d + 3.5);
    const f64xN t49 = (d + -0.75) / (d + 2.75);
    const f64xN t50 = mul_add_f64xN(splat_f64xN(1.0448243005121494), t49, splat_f64xN(-0.09425974355456748));
    const f64xN t51 = t49 * t49;
    const f64xN t52 = t51 * t51;
    const f64xN t53 = mul_add_f64xN(splat_f64xN(-1.5128417960910963), t49, splat_f64xN(0.11912476771075135));
    const f64xN t54 = mul_add_f64xN(splat_f64xN(1.3754341512896997), t49, splat_f64xN(-0.1035926619300113));
    const f64xN t55 = t52 * t52;
    const f64xN t56 = mul_add_f64xN(splat_f64xN(-0.5680567033089607), t49, splat_f64xN(0.033635680872600486));
    const f64xN t57 = mul_add_f64xN(splat_f64xN(0.3219158122406054), t49, splat_f64xN(-0.02419004424400085));
    const f64xN t58 = mul_add_f64xN(splat_f64xN(0.04905805295360528), t49, splat_f64xN(-0.008717007719959072));
    const f64xN t59 = mul_add_f64xN(splat_f64xN(0.12496589039585758), t49, splat_f64xN(-0.013357340671593387));
    const f64xN t60 = mul_add_f64xN(mul_add_f64xN(t56, t51, t57), t52, mul_add_f64xN(t58, t51, t59));
    const f64xN t61 = mul_add_f64xN(mul_add_f64xN(t50, t52, mul_add_f64xN(t53, t51, t54)), t55, t60);
    const f64xN t62 = mul_add_f64xN(splat_f64xN(0.12703881386288246), t49, splat_f64xN(-0.014347744078958377));
    const f64xN t63 = mul_add_f64xN(splat_f64xN(0.14495946003371), t49, splat_f64xN(-0.016317053987789563));
    const f64xN t64 = mul_add_f64xN(splat_f64xN(0.16627687748132872), t49, splat_f64xN(-0.018830366228897506));
    const f64xN t65 = mul_add_f64xN(splat_f64xN(0.19519601497030337), t49, splat_f64xN(-0.022309440173410335));
    const f64xN t66 = mul_add_f64xN(mul_add_f64xN(t62, t51, t63), t52, mul_add_f64xN(t64, t51, t65));
    const f64xN t67 = mul_add_f64xN(splat_f64xN(0.236311901274144), t49, splat_f64xN(-0.02748263105173374));
    const f64xN t68 = mul_add_f64xN(splat_f64xN(0.29947618669706194), t49, splat_f64xN(-0.03623994133307881));
    const f64xN t69 = mul_add_f64xN(splat_f64xN(0.40924823802625754), t49, splat_f64xN(-0.05658252118602595));
    const f64xN t70 = mul_add_f64xN(splat_f64xN(0.6523953374451049), t49, splat_f64xN(-0.20180100866808878));
    const f64xN t71 = mul_add_f64xN(mul_add_f64xN(t67, t51, t68), t52, mul_add_f64xN(t69, t51, t70));
    const f64xN t72 = mul_add_f64xN(mul_add_f64xN(t61, t55 * t55, mul_add_f64xN(t66, t55, t71)), t49, splat_f64xN(-0.08690792353566074));
    const f64xN start = mul_add_f64xN(t48, t72, t48 + t48);
    const f64xN t73 = select_f64xN(less_f64xN(x, splat_f64xN(0.0)), x + 1.0, splat_f64xN(1.0));
    const f64xN t74 = (f64xN)((u64xN)x & UINT64_C(18446744073575333888));
    const f64xN t75 = (f64xN)((u64xN)t73 & UINT64_C(18446744073575333888));
    const f64xN t76 = x * t73;
    const f64xN t77 = t73 - t75;
    const f64xN t78 = x - t74;
    const f64xN t79 = mul_add_f64xN(splat_f64xN(0.0), t73, t74 * t75 - t76 + t74 * t77 + t78 * t75 + t78 * t77);
    const f64xN t80 = select_f64xN(less_f64xN(x, splat_f64xN(-1.0)), x + 2.0, splat_f64xN(1.0));
    const f64xN t81 = (f64xN)((u64xN)t76 & UINT64_C(18446744073575333888));
    const f64xN t82 = (f64xN)((u64xN)t80 & UINT64_C(18446744073575333888));
    const f64xN t83 = t76 * t80;
    const f64xN t84 = t80 - t82;
    const f64xN t85 = t76 - t81;
    const f64xN t86 = mul_add_f64xN(t79, t80, t81 * t82 - t83 + t81 * t84 + t85 * t82 + t85 * t84);
    const f64xN t87 = select_f64xN(less_f64xN(x, splat_f64xN(-2.0)), x + 3.0, splat_f64xN(1.0));
    const f64xN t88 = (f64xN)((u64xN)t83 & UINT64_C(18446744073575333888));
    const f64xN t89 = (f64xN)((u64xN)t87 & UINT64_C(18446744073575333888));
    const f64xN t90 = t83 * t87;
    const f64xN t91 = t87 - t89;
    const f64xN t92 = t83 - t88;
    const f64xN t93 = mul_add_f64xN(t86, t87, t88 * t89 - t90 + t88 * t91 + t92 * t89 + t92 * t91);
    const f64xN t94 = select_f64xN(less_f64xN(x, splat_f64xN(-3.0)), x + 4.0, splat_f64xN(1.0));
    const f64xN t95 = (f64xN)((u64xN)t90 & UINT64_C(18446744073575333888));
    const f64xN t96 = (f64xN)((u64xN)t94 & UINT64_C(18446744073575333888));
    const f64xN t97 = t90 * t94;
    const f64xN t98 = t94 - t96;
    const f64xN t99 = t90 - t95;
    const f64xN t100 = mul_add_f64xN(t93, t94, t95 * t96 - t97 + t95 * t98 + t99 * t96 + t99 * t98);
    const f64xN t101 = select_f64xN(less_f64xN(x, splat_f64xN(-4.0)), x + 5.0, splat_f64xN(1.0));
    const f64xN t102 = (f64xN)((u64xN)t97 & UINT64_C(18446744073575333888));
    const f64xN t103 = (f64xN)((u64xN)t101 & UINT64_C(18446744073575333888));
    const f64xN t104 = t97 * t101;
    const f64xN t105 = t101 - t103;
    const f64xN t106 = t97 - t102;
    const f64xN t107 = mul_add_f64xN(t100, t101, t102 * t103 - t104 + t102 * t105 + t106 * t103 + t106 * t105);
    const f64xN t108 = select_f64xN(less_f64xN(x, splat_f64xN(-5.0)), x + 6.0, splat_f64xN(1.0));
    const f64xN t109 = (f64xN)((u64xN)t104 & UINT64_C(18446744073575333888));
    const f64xN t110 = (f64xN)((u64xN)t108 & UINT64_C(18446744073575333888));
    const f64xN t111 = t104 * t108;
    const f64xN t112 = t108 - t110;
    const f64xN t113 = t104 - t109;
    const f64xN t114 = mul_add_f64xN(t107, t108, t109 * t110 - t111 + t109 * t112 + t113 * t110 + t113 * t112);
    const f64xN t115 = select_f64xN(less_f64xN(x, splat_f64xN(-6.0)), x + 7.0, splat_f64xN(1.0));
    const f64xN t116 = (f64xN)((u64xN)t111 & UINT64_C(18446744073575333888));
    const f64xN t117 = (f64xN)((u64xN)t115 & UINT64_C(18446744073575333888));
    const f64xN t118 = t111 * t115;
    const f64xN t119 = t115 - t117;
    const f64xN t120 = t111 - t116;
    const f64xN t121 = mul_add_f64xN(t114, t115, t116 * t117 - t118 + t116 * t119 + t120 * t117 + t120 * t119);
    const f64xN t122 = select_f64xN(less_f64xN(x, splat_f64xN(-7.0)), x + 8.0, splat_f64xN(1.0));
    const f64xN t123 = (f64xN)((u64xN)t118 & UINT64_C(18446744073575333888));
    const f64xN t124 = (f64xN)((u64xN)t122 & UINT64_C(18446744073575333888));
    const f64xN t125 = t118 * t122;
    const f64xN t126 = t122 - t124;
    const f64xN t127 = t118 - t123;
    const f64xN t128 = mul_add_f64xN(t121, t122, t123 * t124 - t125 + t123 * t126 + t127 * t124 + t127 * t126);
    const f64xN t129 = select_f64xN(less_f64xN(x, splat_f64xN(-8.0)), x + 9.0, splat_f64xN(1.0));
    const f64xN t130 = (f64xN)((u64xN)t125 & UINT64_C(18446744073575333888));
    const f64xN t131 = (f64xN)((u64xN)t129 & UINT64_C(18446744073575333888));
    const f64xN t132 = t125 * t129;
    const f64xN t133 = t129 - t131;
    const f64xN t134 = t125 - t130;
    const f64xN t135 = mul_add_f64xN(t128, t129, t130 * t131 - t132 + t130 * t133 + t134 * t131 + t134 * t133);
    const f64xN t136 = select_f64xN(less_f64xN(x, splat_f64xN(-9.0)), x + 10.0, splat_f64xN(1.0));
    const f64xN t137 = (f64xN)((u64xN)t132 & UINT64_C(18446744073575333888));
    const f64xN t138 = (f64xN)((u64xN)t136 & UINT64_C(18446744073575333888));
    const f64xN t139 = t132 * t136;
    const f64xN t140 = t136 - t138;
    const f64xN t141 = t132 - t137;
    const f64xN t142 = mul_add_f64xN(t135, t136, t137 * t138 - t139 + t137 * t140 + t141 * t138 + t141 * t140);
    const f64xN t143 = select_f64xN(less_f64xN(x, splat_f64xN(-10.0)), x + 11.0, splat_f64xN(1.0));
    const f64xN t144 = (f64xN)((u64xN)t139 & UINT64_C(18446744073575333888));
    const f64xN t145 = (f64xN)((u64xN)t143 & UINT64_C(18446744073575333888));
    const f64xN t146 = t139 * t143;
    const f64xN t147 = t143 - t145;
    const f64xN t148 = t139 - t144;
    const f64xN t149 = mul_add_f64xN(t142, t143, t144 * t145 - t146 + t144 * t147 + t148 * t145 + t148 * t147);
    const f64xN factor = select_f64xN(less_f64xN(x, splat_f64xN(-11.0)), x + 12.0, splat_f64xN(1.0));
    const f64xN t150 = (f64xN)((u64xN)t146 & UINT64_C(18446744073575333888));
    const f64xN t151 = (f64xN)((u64xN)factor & UINT64_C(18446744073575333888));
    const f64xN exact_hi = t146 * factor;
    const f64xN t152 = factor - t151;
    const f64xN t153 = t146 - t150;
    const f64xN exact_lo = t150 * t151 - exact_hi + t150 * t152 + t153 * t151 + t153 * t152;
    const f64xN product_lo = mul_add_f64xN(t149, factor, exact_lo);
    const f64xN t154 = abs_f64xN(exact_hi);
    const f64xN unit3 = select_f64xN(less_f64xN(t154, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset3 = (u64xN)(t154 * unit3) - UINT64_C(4604544271217802189);
    const u64xN fraction4 = offset3 & UINT64_C(4503599627370495);
    const f64xN f3 = (f64xN)(fraction4 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half3 = f3 * 0.5;
    const f64xN s3 = f3 / (2.0 + f3);
    const f64xN square4 = s3 * s3;
    const f64xN t155 = square4 * square4;
    const f64xN t156 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t155, splat_f64xN(0.1818356285141965));
    const f64xN t157 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t155, splat_f64xN(0.22222198604917034));
    const f64xN t158 = mul_add_f64xN(mul_add_f64xN(t156, t155, splat_f64xN(0.2857142874203052)), square4, mul_add_f64xN(t157, t155, splat_f64xN(0.3999999999941663)));
    const f64xN slope3 = mul_add_f64xN(square4, mul_add_f64xN(t158, square4, splat_f64xN(0.6666666666666734)), half3 * f3);
    const u64xN total3 = offset3 + (UINT64_C(4607182418800017408) - (u64xN)unit3);
    const f64xN t159 = (f64xN)((total3 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k3 = t159 - 4503599627372544.0;
    const f64xN t160 = mul_add_f64xN(-half3, f3, mul_add_f64xN(s3, slope3, k3 * -1.7239444525614835e-13));
    const f64xN logarithm_lo2 = f3 + t160;
    const f64xN logarithm_hi2 = k3 * 0.6931471805601177;
    const f64xN result = select_f64xN(is_reflected, reflected, start - product_lo / exact_hi - logarithm_lo2 - logarithm_hi2);
    const f64xN t161 = select_f64xN(is_reflected, reflection * -4.0, splat_f64xN(0.03125));
    const m64xN cancels = less_f64xN(abs_f64xN(result), t161);
    const f64xN provisional = select_f64xN(wanted, select_f64xN(is_pole, splat_f64xN(__builtin_inf()), result), usual);
    const m64xN hard_lanes = and_m64xN(wanted, and_m64xN(cancels, not_m64xN(is_pole)));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return lgamma_harder_f64xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f64xN lgamma_f64xN(f64xN x) {
    const f64xN a = abs_f64xN(x);
    const m64xN is_high = less_f64xN(splat_f64xN(6.0), a);
    const f64xN unit = select_f64xN(less_f64xN(a, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(a * unit) - UINT64_C(4604544271217802189);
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
    const f64xN t5 = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, k * -1.7239444525614835e-13));
    const f64xN least = a - 1.7976931348623157e+308;
    const f64xN t6 = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + t5), least);
    const f64xN t7 = select_f64xN(equal_f64xN(a, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t6);
    const f64xN logarithm = select_f64xN(less_f64xN(a, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t7);
    const m64xN is_low = less_f64xN(a, splat_f64xN(0.5));
    const f64xN d = select_f64xN(is_low, a, a - 1.0);
    const f64xN t8 = -d;
    const f64xN t9 = t8 * d;
    const f64xN t10 = (f64xN)((u64xN)t8 & UINT64_C(18446744073575333888));
    const f64xN t11 = (f64xN)((u64xN)d & UINT64_C(18446744073575333888));
    const f64xN t12 = d - t11;
    const f64xN t13 = t8 - t10;
    const f64xN t14 = select_f64xN(is_high, splat_f64xN(1.0), t8 - t9 - (t10 * t11 - t9 + t10 * t12 + t13 * t11 + t13 * t12));
    const f64xN q = t14 / select_f64xN(is_high, a, d + 3.5);
    const f64xN t15 = q * q;
    const f64xN t16 = mul_add_f64xN(splat_f64xN(-0.001418983068775411), t15, splat_f64xN(0.0008238139477858393));
    const f64xN t17 = mul_add_f64xN(mul_add_f64xN(t16, t15, splat_f64xN(-0.0005949030579699632)), t15, splat_f64xN(0.0007936475231499123));
    const f64xN series = mul_add_f64xN(mul_add_f64xN(t17, t15, splat_f64xN(-0.0027777777625974088)), t15, splat_f64xN(0.08333333333330868));
    const f64xN stirling = mul_add_f64xN(a - 0.5, logarithm - 1.0, mul_add_f64xN(q, series, splat_f64xN(0.4189385332046727)));
    const f64xN t18 = (d + -0.75) / (d + 2.75);
    const f64xN t19 = mul_add_f64xN(splat_f64xN(1.0448243005121494), t18, splat_f64xN(-0.09425974355456748));
    const f64xN t20 = t18 * t18;
    const f64xN t21 = t20 * t20;
    const f64xN t22 = mul_add_f64xN(splat_f64xN(-1.5128417960910963), t18, splat_f64xN(0.11912476771075135));
    const f64xN t23 = mul_add_f64xN(splat_f64xN(1.3754341512896997), t18, splat_f64xN(-0.1035926619300113));
    const f64xN t24 = t21 * t21;
    const f64xN t25 = mul_add_f64xN(splat_f64xN(-0.5680567033089607), t18, splat_f64xN(0.033635680872600486));
    const f64xN t26 = mul_add_f64xN(splat_f64xN(0.3219158122406054), t18, splat_f64xN(-0.02419004424400085));
    const f64xN t27 = mul_add_f64xN(splat_f64xN(0.04905805295360528), t18, splat_f64xN(-0.008717007719959072));
    const f64xN t28 = mul_add_f64xN(splat_f64xN(0.12496589039585758), t18, splat_f64xN(-0.013357340671593387));
    const f64xN t29 = mul_add_f64xN(mul_add_f64xN(t25, t20, t26), t21, mul_add_f64xN(t27, t20, t28));
    const f64xN t30 = mul_add_f64xN(mul_add_f64xN(t19, t21, mul_add_f64xN(t22, t20, t23)), t24, t29);
    const f64xN t31 = mul_add_f64xN(splat_f64xN(0.12703881386288246), t18, splat_f64xN(-0.014347744078958377));
    const f64xN t32 = mul_add_f64xN(splat_f64xN(0.14495946003371), t18, splat_f64xN(-0.016317053987789563));
    const f64xN t33 = mul_add_f64xN(splat_f64xN(0.16627687748132872), t18, splat_f64xN(-0.018830366228897506));
    const f64xN t34 = mul_add_f64xN(splat_f64xN(0.19519601497030337), t18, splat_f64xN(-0.022309440173410335));
    const f64xN t35 = mul_add_f64xN(mul_add_f64xN(t31, t20, t32), t21, mul_add_f64xN(t33, t20, t34));
    const f64xN t36 = mul_add_f64xN(splat_f64xN(0.236311901274144), t18, splat_f64xN(-0.02748263105173374));
    const f64xN t37 = mul_add_f64xN(splat_f64xN(0.29947618669706194), t18, splat_f64xN(-0.03623994133307881));
    const f64xN t38 = mul_add_f64xN(splat_f64xN(0.40924823802625754), t18, splat_f64xN(-0.05658252118602595));
    const f64xN t39 = mul_add_f64xN(splat_f64xN(0.6523953374451049), t18, splat_f64xN(-0.20180100866808878));
    const f64xN t40 = mul_add_f64xN(mul_add_f64xN(t36, t20, t37), t21, mul_add_f64xN(t38, t20, t39));
    const f64xN t41 = mul_add_f64xN(mul_add_f64xN(t30, t24 * t24, mul_add_f64xN(t35, t24, t40)), t18, splat_f64xN(-0.08690792353566074));
    const f64xN t42 = mul_add_f64xN(q, t41, q + q) - select_f64xN(is_low, logarithm, splat_f64xN(0.0));
    const f64xN result = select_f64xN(is_high, stirling, t42);
    const f64xN provisional = result;
    const m64xN hard_lanes = and_m64xN(less_f64xN(x, splat_f64xN(0.0)), less_f64xN(splat_f64xN(-__builtin_inf()), x));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return lgamma_hard_f64xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_lgamma_float64(double x) {
    return lane_f64xN(lgamma_f64xN(splat_f64xN(x)), 0);
}

#endif
