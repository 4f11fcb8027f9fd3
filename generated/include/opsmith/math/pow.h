/* Generated from stdlib/math/pow.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_POW_H
#define OPSMITH_MATH_POW_H

#include "opsmith/vector.h"

/* x^y.
 * Method:  e^(y log x), with the logarithm and the product kept as pairs. With AVX-512, both
 *          functions use tables. Without, float32 is computed in float64.
 * Domain:  every pair of floats. All but a positive normal x with a moderate y are hard.
 * Error:   under 1.0 ULP. Exact where the result is a float, as in 10^3. */
#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f32xN pow_hard_f32xN(f32xN x, f32xN y, f32xN usual, m32xN wanted) {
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
    const f32xN a = abs_f32xN(x);
    const f32xN mantissa = mantissa_f32xN(a);
    const u32xN entry = (u32xN)mantissa >> 18u;
    const f32xN reciprocal = lookup_f32xN(reciprocals, entry);
    const f32xN r = mul_add_f32xN(mantissa, reciprocal, splat_f32xN(-1.0f));
    const f32xN t = r * r;
    const f32xN k = exponent_f32xN(a);
    const f32xN hi = lookup_f32xN(log_hi, entry);
    const f32xN offset_hi = mul_add_f32xN(k, splat_f32xN(0.69314575f), hi);
    const f32xN lo = lookup_f32xN(log_lo, entry);
    const f32xN offset_lo = mul_add_f32xN(k, splat_f32xN(1.4286068e-06f), lo);
    const f32xN t2 = mul_add_f32xN(t, mul_add_f32xN(r, splat_f32xN(0.33333334f), splat_f32xN(-0.5f)), offset_hi + offset_lo + r);
    const f32xN shifted = mul_add_f32xN(y * 1.442695f, t2, splat_f32xN(393216.0f));
    const f32xN k2 = shifted - 393216.0f;
    const m32xN t3 = and_m32xN(less_f32xN(abs_f32xN(k2), splat_f32xN(158.75f)), less_f32xN(splat_f32xN(0.0f), a));
    const u32xN t4 = (u32xN)shifted;
    const f32xN power = lookup_f32xN(powers, t4);
    const f32xN minus_half = r * -0.5f;
    const f32xN head = mul_add_f32xN(minus_half, r, r);
    const f32xN log_hi2 = offset_hi + head;
    const f32xN cube = t * r;
    const f32xN t5 = mul_add_f32xN(splat_f32xN(0.19583726f), r, splat_f32xN(-0.250066f));
    const f32xN head_lo = mul_add_f32xN(minus_half, r, r - head);
    const f32xN total_lo = head - (log_hi2 - offset_hi);
    const f32xN log_lo2 = mul_add_f32xN(cube, mul_add_f32xN(t5, r, splat_f32xN(0.3333347f)), offset_lo + head_lo + total_lo);
    const f32xN miss = lookup_f32xN(misses, t4);
    const f32xN t6 = mul_add_f32xN(y, log_lo2, mul_add_f32xN(k2, splat_f32xN(0.00021219444f), miss));
    const f32xN r2 = mul_add_f32xN(y, log_hi2, k2 * -0.6933594f) + t6;
    const f32xN t7 = mul_add_f32xN(splat_f32xN(0.1666672f), r2, splat_f32xN(0.50000536f));
    const f32xN unscaled = mul_add_f32xN(power * r2, mul_add_f32xN(t7, r2, splat_f32xN(1.0f)), power);
    const m32xN t8 = or_m32xN(equal_f32xN(y, splat_f32xN(0.0f)), equal_f32xN(a, splat_f32xN(1.0f)));
    const f32xN trend = (a - 1.0f) * y;
    const f32xN t9 = select_f32xN(less_f32xN(trend, splat_f32xN(0.0f)), splat_f32xN(0.0f), trend * __builtin_inff());
    const f32xN limit = select_f32xN(t8, splat_f32xN(1.0f), t9);
    const f32xN magnitude = select_f32xN(and_m32xN(t3, less_f32xN(a, splat_f32xN(__builtin_inff()))), scale_f32xN(unscaled, k2), limit);
    const f32xN t10 = abs_f32xN(y);
    const f32xN limited = min_f32xN(splat_f32xN(8388608.0f), t10);
    const f32xN limited2 = min_f32xN(splat_f32xN(8388608.0f), t10 * 0.5f);
    const f32xN whole_sign = select_f32xN(equal_f32xN(limited2 + 8388608.0f - 8388608.0f, limited2), splat_f32xN(1.0f), copysign_f32xN(splat_f32xN(1.0f), x));
    const f32xN fractional_sign = select_f32xN(less_f32xN(x + x, x), splat_f32xN(__builtin_nanf("")), splat_f32xN(1.0f));
    const f32xN t11 = select_f32xN(equal_f32xN(limited + 8388608.0f - 8388608.0f, limited), whole_sign, fractional_sign);
    const f32xN result = magnitude * t11;
    return select_f32xN(wanted, result, usual);
}

OPSMITH_INLINE f32xN pow_f32xN(f32xN x, f32xN y) {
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
    const f32xN mantissa = mantissa_f32xN(x);
    const u32xN entry = (u32xN)mantissa >> 18u;
    const f32xN reciprocal = lookup_f32xN(reciprocals, entry);
    const f32xN r = mul_add_f32xN(mantissa, reciprocal, splat_f32xN(-1.0f));
    const f32xN t = r * r;
    const f32xN k = exponent_f32xN(x);
    const f32xN hi = lookup_f32xN(log_hi, entry);
    const f32xN offset_hi = mul_add_f32xN(k, splat_f32xN(0.69314575f), hi);
    const f32xN lo = lookup_f32xN(log_lo, entry);
    const f32xN offset_lo = mul_add_f32xN(k, splat_f32xN(1.4286068e-06f), lo);
    const f32xN t2 = mul_add_f32xN(t, mul_add_f32xN(r, splat_f32xN(0.33333334f), splat_f32xN(-0.5f)), offset_hi + offset_lo + r);
    const f32xN shifted = mul_add_f32xN(y * 1.442695f, t2, splat_f32xN(393216.0f));
    const u32xN t3 = (u32xN)shifted;
    const f32xN power = lookup_f32xN(powers, t3);
    const f32xN minus_half = r * -0.5f;
    const f32xN head = mul_add_f32xN(minus_half, r, r);
    const f32xN log_hi2 = offset_hi + head;
    const f32xN k2 = shifted - 393216.0f;
    const f32xN cube = t * r;
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.19583726f), r, splat_f32xN(-0.250066f));
    const f32xN head_lo = mul_add_f32xN(minus_half, r, r - head);
    const f32xN total_lo = head - (log_hi2 - offset_hi);
    const f32xN log_lo2 = mul_add_f32xN(cube, mul_add_f32xN(t4, r, splat_f32xN(0.3333347f)), offset_lo + head_lo + total_lo);
    const f32xN miss = lookup_f32xN(misses, t3);
    const f32xN t5 = mul_add_f32xN(y, log_lo2, mul_add_f32xN(k2, splat_f32xN(0.00021219444f), miss));
    const f32xN r2 = mul_add_f32xN(y, log_hi2, k2 * -0.6933594f) + t5;
    const f32xN t6 = mul_add_f32xN(splat_f32xN(0.1666672f), r2, splat_f32xN(0.50000536f));
    const f32xN unscaled = mul_add_f32xN(power * r2, mul_add_f32xN(t6, r2, splat_f32xN(1.0f)), power);
    const m32xN is_hard = not_m32xN(less_f32xN(abs_f32xN(k2), splat_f32xN(158.75f)));
    const f32xN provisional = scale_f32xN(unscaled, k2);
    const m32xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return pow_hard_f32xN(x, y, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN pow_hard_f32xN(f32xN x, f32xN y, f32xN usual, m32xN wanted) {
    const f32xN a = abs_f32xN(x);
    const f32xN unit = select_f32xN(less_f32xN(a, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset = (u32xN)(a * unit) - 1060439283u;
    const u32xN fraction = offset & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f64xN f2 = f64xN_from_low_f32xN(f);
    const f64xN s = f2 / (2.0 + f2);
    const f64xN t = s * s;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(0.34072805480366497), t, splat_f64xN(0.4116728226051874));
    const f64xN t3 = mul_add_f64xN(mul_add_f64xN(t2, t, splat_f64xN(0.5770835833912398)), t, splat_f64xN(0.9617966733489057));
    const u32xN total = offset + (1065353216u - (u32xN)unit);
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const f64xN log2 = mul_add_f64xN(s, mul_add_f64xN(t3, t, splat_f64xN(2.8853900817900824)), f64xN_from_low_f32xN(k));
    const f64xN exponent = min_f64xN(splat_f64xN(200.0), max_f64xN(splat_f64xN(-200.0), log2 * f64xN_from_low_f32xN(y)));
    const f64xN shifted = exponent + 6755399441056767.0;
    const f64xN r = exponent - (shifted - 6755399441056767.0);
    const f64xN t4 = r * r;
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.001339887316665728), t4, splat_f64xN(0.05550332472407513));
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.00015353397704721873), t4, splat_f64xN(0.009618437212879546));
    const f64xN t7 = mul_add_f64xN(t5, r, mul_add_f64xN(t6, t4, splat_f64xN(0.2402264791492201)));
    const f64xN p = mul_add_f64xN(mul_add_f64xN(t7, r, splat_f64xN(0.6931472028572724)), r, splat_f64xN(1.0));
    const f64xN f3 = f64xN_from_high_f32xN(f);
    const f64xN s2 = f3 / (2.0 + f3);
    const f64xN t8 = s2 * s2;
    const f64xN t9 = mul_add_f64xN(splat_f64xN(0.34072805480366497), t8, splat_f64xN(0.4116728226051874));
    const f64xN t10 = mul_add_f64xN(mul_add_f64xN(t9, t8, splat_f64xN(0.5770835833912398)), t8, splat_f64xN(0.9617966733489057));
    const f64xN log2_2 = mul_add_f64xN(s2, mul_add_f64xN(t10, t8, splat_f64xN(2.8853900817900824)), f64xN_from_high_f32xN(k));
    const f64xN t11 = max_f64xN(splat_f64xN(-200.0), log2_2 * f64xN_from_high_f32xN(y));
    const f64xN exponent2 = min_f64xN(splat_f64xN(200.0), t11);
    const f64xN shifted2 = exponent2 + 6755399441056767.0;
    const f64xN r2 = exponent2 - (shifted2 - 6755399441056767.0);
    const f64xN t12 = r2 * r2;
    const f64xN t13 = mul_add_f64xN(splat_f64xN(0.001339887316665728), t12, splat_f64xN(0.05550332472407513));
    const f64xN t14 = mul_add_f64xN(splat_f64xN(0.00015353397704721873), t12, splat_f64xN(0.009618437212879546));
    const f64xN t15 = mul_add_f64xN(t13, r2, mul_add_f64xN(t14, t12, splat_f64xN(0.2402264791492201)));
    const f64xN p2 = mul_add_f64xN(mul_add_f64xN(t15, r2, splat_f64xN(0.6931472028572724)), r2, splat_f64xN(1.0));
    const f32xN value = f32xN_from_f64xN(p * (f64xN)((u64xN)shifted << UINT64_C(52)), p2 * (f64xN)((u64xN)shifted2 << UINT64_C(52)));
    const m32xN t16 = and_m32xN(equal_f32xN(value, value), less_f32xN(splat_f32xN(0.0f), a));
    const m32xN t17 = or_m32xN(equal_f32xN(y, splat_f32xN(0.0f)), equal_f32xN(a, splat_f32xN(1.0f)));
    const f32xN trend = (a - 1.0f) * y;
    const f32xN t18 = select_f32xN(less_f32xN(trend, splat_f32xN(0.0f)), splat_f32xN(0.0f), trend * __builtin_inff());
    const f32xN limit = select_f32xN(t17, splat_f32xN(1.0f), t18);
    const f32xN magnitude = select_f32xN(and_m32xN(t16, less_f32xN(a, splat_f32xN(__builtin_inff()))), value, limit);
    const f32xN t19 = abs_f32xN(y);
    const f32xN limited = min_f32xN(splat_f32xN(8388608.0f), t19);
    const f32xN limited2 = min_f32xN(splat_f32xN(8388608.0f), t19 * 0.5f);
    const f32xN whole_sign = select_f32xN(equal_f32xN(limited2 + 8388608.0f - 8388608.0f, limited2), splat_f32xN(1.0f), copysign_f32xN(splat_f32xN(1.0f), x));
    const f32xN fractional_sign = select_f32xN(less_f32xN(x + x, x), splat_f32xN(__builtin_nanf("")), splat_f32xN(1.0f));
    const f32xN t20 = select_f32xN(equal_f32xN(limited + 8388608.0f - 8388608.0f, limited), whole_sign, fractional_sign);
    const f32xN result = magnitude * t20;
    return select_f32xN(wanted, result, usual);
}

OPSMITH_INLINE f32xN pow_f32xN(f32xN x, f32xN y) {
    const u32xN total = (u32xN)x - 1060439283u;
    const u32xN fraction = total & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f64xN f2 = f64xN_from_low_f32xN(f);
    const f64xN s = f2 / (2.0 + f2);
    const f64xN t = s * s;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(0.34072805480366497), t, splat_f64xN(0.4116728226051874));
    const f64xN t3 = mul_add_f64xN(mul_add_f64xN(t2, t, splat_f64xN(0.5770835833912398)), t, splat_f64xN(0.9617966733489057));
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const f64xN log2 = mul_add_f64xN(s, mul_add_f64xN(t3, t, splat_f64xN(2.8853900817900824)), f64xN_from_low_f32xN(k));
    const f64xN exponent = min_f64xN(splat_f64xN(200.0), max_f64xN(splat_f64xN(-200.0), log2 * f64xN_from_low_f32xN(y)));
    const f64xN shifted = exponent + 6755399441056767.0;
    const f64xN r = exponent - (shifted - 6755399441056767.0);
    const f64xN t4 = r * r;
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.001339887316665728), t4, splat_f64xN(0.05550332472407513));
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.00015353397704721873), t4, splat_f64xN(0.009618437212879546));
    const f64xN t7 = mul_add_f64xN(t5, r, mul_add_f64xN(t6, t4, splat_f64xN(0.2402264791492201)));
    const f64xN p = mul_add_f64xN(mul_add_f64xN(t7, r, splat_f64xN(0.6931472028572724)), r, splat_f64xN(1.0));
    const f64xN f3 = f64xN_from_high_f32xN(f);
    const f64xN s2 = f3 / (2.0 + f3);
    const f64xN t8 = s2 * s2;
    const f64xN t9 = mul_add_f64xN(splat_f64xN(0.34072805480366497), t8, splat_f64xN(0.4116728226051874));
    const f64xN t10 = mul_add_f64xN(mul_add_f64xN(t9, t8, splat_f64xN(0.5770835833912398)), t8, splat_f64xN(0.9617966733489057));
    const f64xN log2_2 = mul_add_f64xN(s2, mul_add_f64xN(t10, t8, splat_f64xN(2.8853900817900824)), f64xN_from_high_f32xN(k));
    const f64xN t11 = max_f64xN(splat_f64xN(-200.0), log2_2 * f64xN_from_high_f32xN(y));
    const f64xN exponent2 = min_f64xN(splat_f64xN(200.0), t11);
    const f64xN shifted2 = exponent2 + 6755399441056767.0;
    const f64xN r2 = exponent2 - (shifted2 - 6755399441056767.0);
    const f64xN t12 = r2 * r2;
    const f64xN t13 = mul_add_f64xN(splat_f64xN(0.001339887316665728), t12, splat_f64xN(0.05550332472407513));
    const f64xN t14 = mul_add_f64xN(splat_f64xN(0.00015353397704721873), t12, splat_f64xN(0.009618437212879546));
    const f64xN t15 = mul_add_f64xN(t13, r2, mul_add_f64xN(t14, t12, splat_f64xN(0.2402264791492201)));
    const f64xN p2 = mul_add_f64xN(mul_add_f64xN(t15, r2, splat_f64xN(0.6931472028572724)), r2, splat_f64xN(1.0));
    const f32xN value = f32xN_from_f64xN(p * (f64xN)((u64xN)shifted << UINT64_C(52)), p2 * (f64xN)((u64xN)shifted2 << UINT64_C(52)));
    const m32xN is_normal = and_m32xN(less_equal_f32xN(splat_f32xN(1.1754944e-38f), x), less_f32xN(x, splat_f32xN(__builtin_inff())));
    const m32xN is_hard = not_m32xN(and_m32xN(equal_f32xN(value, value), is_normal));
    const f32xN provisional = value;
    const m32xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return pow_hard_f32xN(x, y, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_pow_float32(float x, float y) {
    return lane_f32xN(pow_f32xN(splat_f32xN(x), splat_f32xN(y)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f64xN pow_harder_f64xN(f64xN x, f64xN y, f64xN usual, m64xN wanted) {
    const f64xN a = abs_f64xN(x);
    const f64xN unit = select_f64xN(less_f64xN(a, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(a * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const f64xN t = k * 0.6931471805601177;
    const u64xN fraction = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN divisor_hi = 2.0 + f;
    const f64xN reciprocal = 1.0 / divisor_hi;
    const f64xN s = f * reciprocal;
    const f64xN t2 = s + s;
    const f64xN head_hi = t + t2;
    const f64xN square_hi = s * s;
    const f64xN cube_hi = s * square_hi;
    const f64xN t3 = square_hi * square_hi;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.11675781816346213), t3, splat_f64xN(0.1538455842942656));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.11981742828098764), t3, splat_f64xN(0.1333626445404226));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t3, splat_f64xN(0.1818181884398449)), t3, splat_f64xN(0.2857142857144384));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, t3, splat_f64xN(0.2222222221778977)), square_hi, t6);
    const f64xN t8 = square_hi * mul_add_f64xN(t7, square_hi, splat_f64xN(0.3999999999999998));
    const f64xN factor_hi = 0.6666666666666666 + t8;
    const f64xN term_hi = cube_hi * factor_hi;
    const f64xN log_hi = head_hi + term_hi;
    const f64xN exponent_hi = log_hi * y;
    const m64xN t9 = and_m64xN(less_f64xN(abs_f64xN(exponent_hi), splat_f64xN(1418.0)), less_f64xN(splat_f64xN(0.0), a));
    const f64xN shifted = mul_add_f64xN(exponent_hi, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441057790.0));
    const f64xN k2 = shifted - 6755399441057790.0;
    const f64xN r_hi = mul_add_f64xN(k2, splat_f64xN(-0.6931471805601177), exponent_hi);
    const f64xN divisor_lo = f - (divisor_hi - 2.0);
    const f64xN remainder = mul_add_f64xN(-s, divisor_hi, f) - s * divisor_lo;
    const f64xN slope = mul_add_f64xN(square_hi + square_hi, 1.0 + square_hi, splat_f64xN(2.0));
    const f64xN factor_lo = t8 - (factor_hi - 0.6666666666666666);
    const f64xN square_lo = mul_add_f64xN(s, s, -square_hi);
    const f64xN cube_lo = mul_add_f64xN(s, square_hi, -cube_hi);
    const f64xN term_lo = mul_add_f64xN(cube_hi, factor_hi, -term_hi);
    const f64xN t10 = mul_add_f64xN(mul_add_f64xN(s, square_lo, cube_lo), factor_hi, term_lo);
    const f64xN lo = mul_add_f64xN(remainder * reciprocal, slope, mul_add_f64xN(cube_hi, factor_lo + 3.700743415417188e-17, t10));
    const f64xN head_lo = t2 - (head_hi - t);
    const f64xN total_lo = term_hi - (log_hi - head_hi);
    const f64xN log_lo = mul_add_f64xN(k, splat_f64xN(-1.7239444525614835e-13), lo + (head_lo + total_lo));
    const f64xN exponent_lo = mul_add_f64xN(log_hi, y, -exponent_hi);
    const f64xN r_lo = k2 * 1.7239444525614835e-13 + mul_add_f64xN(log_lo, y, exponent_lo);
    const f64xN t11 = r_hi + r_lo;
    const f64xN t12 = t11 * t11;
    const f64xN t13 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), t12, splat_f64xN(2.480149294505734e-05));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, t12, splat_f64xN(0.0013888888943891199)), t12, splat_f64xN(0.041666666666528275));
    const f64xN t15 = mul_add_f64xN(splat_f64xN(2.5006789683681465e-08), t12, splat_f64xN(2.755756084392312e-06));
    const f64xN t16 = mul_add_f64xN(mul_add_f64xN(t15, t12, splat_f64xN(0.00019841269541993612)), t12, splat_f64xN(0.008333333333473353));
    const f64xN t17 = mul_add_f64xN(t14, t11, mul_add_f64xN(t16, t12, splat_f64xN(0.16666666666666458)));
    const f64xN t18 = mul_add_f64xN(t12, mul_add_f64xN(t17, t11, splat_f64xN(0.5000000000000011)), r_lo);
    const f64xN t19 = select_f64xN(less_f64xN(k2, splat_f64xN(-2045.0)), splat_f64xN(-__builtin_inf()), k2);
    const m64xN t20 = or_m64xN(equal_f64xN(y, splat_f64xN(0.0)), equal_f64xN(a, splat_f64xN(1.0)));
    const f64xN trend = (a - 1.0) * y;
    const f64xN t21 = select_f64xN(less_f64xN(trend, splat_f64xN(0.0)), splat_f64xN(0.0), trend * __builtin_inf());
    const f64xN limit = select_f64xN(t20, splat_f64xN(1.0), t21);
    const f64xN magnitude = select_f64xN(and_m64xN(t9, less_f64xN(a, splat_f64xN(__builtin_inf()))), scale_f64xN(1.0 + (r_hi + t18), t19), limit);
    const f64xN t22 = abs_f64xN(y);
    const f64xN limited = min_f64xN(splat_f64xN(4503599627370496.0), t22);
    const m64xN t23 = equal_f64xN(limited + 4503599627370496.0 - 4503599627370496.0, limited);
    const f64xN limited2 = min_f64xN(splat_f64xN(4503599627370496.0), t22 * 0.5);
    const m64xN t24 = equal_f64xN(limited2 + 4503599627370496.0 - 4503599627370496.0, limited2);
    const f64xN whole_sign = select_f64xN(t24, splat_f64xN(1.0), copysign_f64xN(splat_f64xN(1.0), x));
    const f64xN fractional_sign = select_f64xN(less_f64xN(x + x, x), splat_f64xN(__builtin_nan("")), splat_f64xN(1.0));
    return select_f64xN(wanted, magnitude * select_f64xN(t23, whole_sign, fractional_sign), usual);
}

OPSMITH_OUTLINE f64xN pow_hard_f64xN(f64xN x, f64xN y, f64xN usual, m64xN wanted) {
    static _Alignas(64) const double reciprocals[] = {
        1.0, 0.90625, 0.875, 0.8125,
        0.78125, 0.75, 0.71875, 0.6875,
        0.65625, 0.625, 0.59375, 0.59375,
        0.5625, 0.53125, 0.53125, 0.5,
    };
    static _Alignas(64) const double log_hi[] = {
        0.0, 0.09844007281299127, 0.1335313926242634, 0.20763936477806055,
        0.24686007793116005, 0.2876820724513891, 0.33024168687052224, 0.3746934494411107,
        0.42121346507610724, 0.4700036292456389, 0.5212969236331446, 0.5212969236331446,
        0.575364144903233, 0.6325225587434034, 0.6325225587434034, 0.693147180559663,
    };
    static _Alignas(64) const double log_lo[] = {
        0.0, 2.6124491647247346e-13, 2.592334117923104e-13, 1.839482528479895e-13,
        3.657488373208597e-13, 3.918237769963822e-13, 5.4612144489920215e-14, 2.9997833694248845e-13,
        1.9630983790222844e-13, 9.667719603235566e-14, 1.4147162625920442e-13, 1.4147162625920442e-13,
        3.2890020310630024e-13, 1.0711543657844876e-13, 1.0711543657844876e-13, 2.8235290563031577e-13,
    };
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
    const f64xN a = abs_f64xN(x);
    const f64xN mantissa = mantissa_f64xN(a);
    const u64xN entry = (u64xN)mantissa >> UINT64_C(48);
    const f64xN reciprocal = lookup_f64xN(reciprocals, entry);
    const f64xN r = mul_add_f64xN(mantissa, reciprocal, splat_f64xN(-1.0));
    const f64xN t = r * r;
    const f64xN t2 = mul_add_f64xN(r, splat_f64xN(0.3333333333333333), splat_f64xN(-0.5));
    const f64xN k = exponent_f64xN(a);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN offset_hi = mul_add_f64xN(k, splat_f64xN(0.693147180559663), hi);
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN offset_lo = mul_add_f64xN(k, splat_f64xN(2.8235290563031577e-13), lo);
    const f64xN shifted = mul_add_f64xN(y * 1.4426950408889634, mul_add_f64xN(t, t2, offset_hi + offset_lo + r), splat_f64xN(422212465065984.0));
    const f64xN k2 = shifted - 422212465065984.0;
    const m64xN t3 = and_m64xN(less_f64xN(abs_f64xN(k2), splat_f64xN(1278.75)), less_f64xN(splat_f64xN(0.0), a));
    const u64xN t4 = (u64xN)shifted;
    const f64xN power = lookup_f64xN(powers, t4);
    const f64xN minus_half = r * -0.5;
    const f64xN head = mul_add_f64xN(minus_half, r, r);
    const f64xN log_hi2 = offset_hi + head;
    const f64xN cube = t * r;
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.0907420926034348), t, splat_f64xN(0.11111231276702699));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t, splat_f64xN(0.14285714115079573)), t, splat_f64xN(0.20000000000087328));
    const f64xN t7 = mul_add_f64xN(splat_f64xN(-0.07313621248668534), t, splat_f64xN(-0.10003288421059812));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, t, splat_f64xN(-0.12499996467859782)), t, splat_f64xN(-0.1666666666812233));
    const f64xN t9 = mul_add_f64xN(t6, r, mul_add_f64xN(t8, t, splat_f64xN(-0.24999999999999808)));
    const f64xN head_lo = mul_add_f64xN(minus_half, r, r - head);
    const f64xN total_lo = head - (log_hi2 - offset_hi);
    const f64xN log_lo2 = mul_add_f64xN(cube, mul_add_f64xN(t9, r, splat_f64xN(0.3333333333333332)), offset_lo + head_lo + total_lo);
    const f64xN miss = lookup_f64xN(misses, t4);
    const f64xN t10 = mul_add_f64xN(y, log_lo2, mul_add_f64xN(k2, splat_f64xN(-1.6465949582897082e-12), miss));
    const f64xN r2 = mul_add_f64xN(y, log_hi2, k2 * -0.6931471805582987) + t10;
    const f64xN t11 = r2 * r2;
    const f64xN t12 = mul_add_f64xN(splat_f64xN(0.008333548342307932), t11, splat_f64xN(0.16666666660021284));
    const f64xN t13 = mul_add_f64xN(splat_f64xN(0.0013889227926028817), t11, splat_f64xN(0.04166666665213685));
    const f64xN t14 = mul_add_f64xN(t12, r2, mul_add_f64xN(t13, t11, splat_f64xN(0.5000000000000019)));
    const f64xN unscaled = mul_add_f64xN(power * r2, mul_add_f64xN(t14, r2, splat_f64xN(1.000000000000005)), power);
    const m64xN t15 = or_m64xN(equal_f64xN(y, splat_f64xN(0.0)), equal_f64xN(a, splat_f64xN(1.0)));
    const f64xN trend = (a - 1.0) * y;
    const f64xN t16 = select_f64xN(less_f64xN(trend, splat_f64xN(0.0)), splat_f64xN(0.0), trend * __builtin_inf());
    const f64xN limit = select_f64xN(t15, splat_f64xN(1.0), t16);
    const f64xN magnitude = select_f64xN(and_m64xN(t3, less_f64xN(a, splat_f64xN(__builtin_inf()))), scale_f64xN(unscaled, k2), limit);
    const f64xN t17 = abs_f64xN(y);
    const f64xN limited = min_f64xN(splat_f64xN(4503599627370496.0), t17);
    const m64xN t18 = equal_f64xN(limited + 4503599627370496.0 - 4503599627370496.0, limited);
    const f64xN limited2 = min_f64xN(splat_f64xN(4503599627370496.0), t17 * 0.5);
    const m64xN t19 = equal_f64xN(limited2 + 4503599627370496.0 - 4503599627370496.0, limited2);
    const f64xN whole_sign = select_f64xN(t19, splat_f64xN(1.0), copysign_f64xN(splat_f64xN(1.0), x));
    const f64xN fractional_sign = select_f64xN(less_f64xN(x + x, x), splat_f64xN(__builtin_nan("")), splat_f64xN(1.0));
    const f64xN result = magnitude * select_f64xN(t18, whole_sign, fractional_sign);
    const f64xN provisional = select_f64xN(wanted, result, usual);
    const m64xN hard_lanes = and_m64xN(wanted, less_f64xN(splat_f64xN(512.0), t17));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return pow_harder_f64xN(x, y, provisional, hard_lanes);
}

OPSMITH_INLINE f64xN pow_f64xN(f64xN x, f64xN y) {
    static _Alignas(64) const double powers[] = {
        1.0, 1.0442737824274138, 1.0905077326652577, 1.1387886347566916,
        1.189207115002721, 1.241857812073484, 1.2968395546510096, 1.3542555469368927,
        1.4142135623730951, 1.4768261459394993, 1.5422108254079407, 1.6104903319492543,
        1.681792830507429, 1.7562521603732995, 1.8340080864093424, 1.9152065613971474,
    };
    static _Alignas(64) const double reciprocals[] = {
        1.0, 0.90625, 0.875, 0.8125,
        0.78125, 0.75, 0.71875, 0.6875,
        0.65625, 0.625, 0.59375, 0.59375,
        0.5625, 0.53125, 0.53125, 0.5,
    };
    static _Alignas(64) const double log_hi[] = {
        0.0, 0.09844007281299127, 0.1335313926242634, 0.20763936477806055,
        0.24686007793116005, 0.2876820724513891, 0.33024168687052224, 0.3746934494411107,
        0.42121346507610724, 0.4700036292456389, 0.5212969236331446, 0.5212969236331446,
        0.575364144903233, 0.6325225587434034, 0.6325225587434034, 0.693147180559663,
    };
    static _Alignas(64) const double log_lo[] = {
        0.0, 2.6124491647247346e-13, 2.592334117923104e-13, 1.839482528479895e-13,
        3.657488373208597e-13, 3.918237769963822e-13, 5.4612144489920215e-14, 2.9997833694248845e-13,
        1.9630983790222844e-13, 9.667719603235566e-14, 1.4147162625920442e-13, 1.4147162625920442e-13,
        3.2890020310630024e-13, 1.0711543657844876e-13, 1.0711543657844876e-13, 2.8235290563031577e-13,
    };
    static _Alignas(64) const double misses[] = {
        0.0, 8.189317638195514e-17, -2.7939114859515733e-17, 7.826573258636076e-17,
        3.3484623336251524e-17, 3.750854201303127e-17, 1.9572585293112036e-17, 5.68648095791174e-17,
        -6.835808657661923e-17, -2.3591094770850053e-17, 5.1548301170786783e-17, 1.5341410053603723e-17,
        4.875160526227062e-17, 1.685487290628973e-17, 1.790126907604513e-17, -5.5450656186394274e-17,
    };
    const f64xN mantissa = mantissa_f64xN(x);
    const u64xN entry = (u64xN)mantissa >> UINT64_C(48);
    const f64xN reciprocal = lookup_f64xN(reciprocals, entry);
    const f64xN r = mul_add_f64xN(mantissa, reciprocal, splat_f64xN(-1.0));
    const f64xN t = r * r;
    const f64xN t2 = mul_add_f64xN(r, splat_f64xN(0.3333333333333333), splat_f64xN(-0.5));
    const f64xN k = exponent_f64xN(x);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN offset_hi = mul_add_f64xN(k, splat_f64xN(0.693147180559663), hi);
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN offset_lo = mul_add_f64xN(k, splat_f64xN(2.8235290563031577e-13), lo);
    const f64xN shifted = mul_add_f64xN(y * 1.4426950408889634, mul_add_f64xN(t, t2, offset_hi + offset_lo + r), splat_f64xN(422212465065984.0));
    const u64xN t3 = (u64xN)shifted;
    const f64xN power = lookup_f64xN(powers, t3);
    const f64xN minus_half = r * -0.5;
    const f64xN head = mul_add_f64xN(minus_half, r, r);
    const f64xN log_hi2 = offset_hi + head;
    const f64xN k2 = shifted - 422212465065984.0;
    const f64xN cube = t * r;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.0907420926034348), t, splat_f64xN(0.11111231276702699));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t4, t, splat_f64xN(0.14285714115079573)), t, splat_f64xN(0.20000000000087328));
    const f64xN t6 = mul_add_f64xN(splat_f64xN(-0.07313621248668534), t, splat_f64xN(-0.10003288421059812));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t6, t, splat_f64xN(-0.12499996467859782)), t, splat_f64xN(-0.1666666666812233));
    const f64xN t8 = mul_add_f64xN(t5, r, mul_add_f64xN(t7, t, splat_f64xN(-0.24999999999999808)));
    const f64xN head_lo = mul_add_f64xN(minus_half, r, r - head);
    const f64xN total_lo = head - (log_hi2 - offset_hi);
    const f64xN log_lo2 = mul_add_f64xN(cube, mul_add_f64xN(t8, r, splat_f64xN(0.3333333333333332)), offset_lo + head_lo + total_lo);
    const f64xN miss = lookup_f64xN(misses, t3);
    const f64xN t9 = mul_add_f64xN(y, log_lo2, mul_add_f64xN(k2, splat_f64xN(-1.6465949582897082e-12), miss));
    const f64xN r2 = mul_add_f64xN(y, log_hi2, k2 * -0.6931471805582987) + t9;
    const f64xN t10 = r2 * r2;
    const f64xN t11 = mul_add_f64xN(splat_f64xN(0.008333548342307932), t10, splat_f64xN(0.16666666660021284));
    const f64xN t12 = mul_add_f64xN(splat_f64xN(0.0013889227926028817), t10, splat_f64xN(0.04166666665213685));
    const f64xN t13 = mul_add_f64xN(t11, r2, mul_add_f64xN(t12, t10, splat_f64xN(0.5000000000000019)));
    const f64xN unscaled = mul_add_f64xN(power * r2, mul_add_f64xN(t13, r2, splat_f64xN(1.000000000000005)), power);
    const m64xN is_hard = or_m64xN(not_m64xN(less_f64xN(abs_f64xN(k2), splat_f64xN(1278.75))), less_f64xN(splat_f64xN(512.0), abs_f64xN(y)));
    const f64xN provisional = scale_f64xN(unscaled, k2);
    const m64xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return pow_hard_f64xN(x, y, provisional, hard_lanes);
}
#elif OPSMITH_HAS_FMA
OPSMITH_OUTLINE f64xN pow_hard_f64xN(f64xN x, f64xN y, f64xN usual, m64xN wanted) {
    const f64xN a = abs_f64xN(x);
    const f64xN unit = select_f64xN(less_f64xN(a, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(a * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const f64xN t = k * 0.6931471805601177;
    const u64xN fraction = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN divisor_hi = 2.0 + f;
    const f64xN reciprocal = 1.0 / divisor_hi;
    const f64xN s = f * reciprocal;
    const f64xN t2 = s + s;
    const f64xN head_hi = t + t2;
    const f64xN square_hi = s * s;
    const f64xN cube_hi = s * square_hi;
    const f64xN t3 = square_hi * square_hi;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.11675781816346213), t3, splat_f64xN(0.1538455842942656));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.11981742828098764), t3, splat_f64xN(0.1333626445404226));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t3, splat_f64xN(0.1818181884398449)), t3, splat_f64xN(0.2857142857144384));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, t3, splat_f64xN(0.2222222221778977)), square_hi, t6);
    const f64xN t8 = square_hi * mul_add_f64xN(t7, square_hi, splat_f64xN(0.3999999999999998));
    const f64xN factor_hi = 0.6666666666666666 + t8;
    const f64xN term_hi = cube_hi * factor_hi;
    const f64xN log_hi = head_hi + term_hi;
    const f64xN exponent_hi = log_hi * y;
    const m64xN t9 = and_m64xN(less_f64xN(abs_f64xN(exponent_hi), splat_f64xN(1418.0)), less_f64xN(splat_f64xN(0.0), a));
    const f64xN shifted = mul_add_f64xN(exponent_hi, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441057790.0));
    const f64xN k2 = shifted - 6755399441057790.0;
    const f64xN r_hi = mul_add_f64xN(k2, splat_f64xN(-0.6931471805601177), exponent_hi);
    const f64xN divisor_lo = f - (divisor_hi - 2.0);
    const f64xN remainder = mul_add_f64xN(-s, divisor_hi, f) - s * divisor_lo;
    const f64xN slope = mul_add_f64xN(square_hi + square_hi, 1.0 + square_hi, splat_f64xN(2.0));
    const f64xN factor_lo = t8 - (factor_hi - 0.6666666666666666);
    const f64xN square_lo = mul_add_f64xN(s, s, -square_hi);
    const f64xN cube_lo = mul_add_f64xN(s, square_hi, -cube_hi);
    const f64xN term_lo = mul_add_f64xN(cube_hi, factor_hi, -term_hi);
    const f64xN t10 = mul_add_f64xN(mul_add_f64xN(s, square_lo, cube_lo), factor_hi, term_lo);
    const f64xN lo = mul_add_f64xN(remainder * reciprocal, slope, mul_add_f64xN(cube_hi, factor_lo + 3.700743415417188e-17, t10));
    const f64xN head_lo = t2 - (head_hi - t);
    const f64xN total_lo = term_hi - (log_hi - head_hi);
    const f64xN log_lo = mul_add_f64xN(k, splat_f64xN(-1.7239444525614835e-13), lo + (head_lo + total_lo));
    const f64xN exponent_lo = mul_add_f64xN(log_hi, y, -exponent_hi);
    const f64xN r_lo = k2 * 1.7239444525614835e-13 + mul_add_f64xN(log_lo, y, exponent_lo);
    const f64xN t11 = r_hi + r_lo;
    const f64xN t12 = t11 * t11;
    const f64xN t13 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), t12, splat_f64xN(2.480149294505734e-05));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, t12, splat_f64xN(0.0013888888943891199)), t12, splat_f64xN(0.041666666666528275));
    const f64xN t15 = mul_add_f64xN(splat_f64xN(2.5006789683681465e-08), t12, splat_f64xN(2.755756084392312e-06));
    const f64xN t16 = mul_add_f64xN(mul_add_f64xN(t15, t12, splat_f64xN(0.00019841269541993612)), t12, splat_f64xN(0.008333333333473353));
    const f64xN t17 = mul_add_f64xN(t14, t11, mul_add_f64xN(t16, t12, splat_f64xN(0.16666666666666458)));
    const f64xN t18 = mul_add_f64xN(t12, mul_add_f64xN(t17, t11, splat_f64xN(0.5000000000000011)), r_lo);
    const u64xN t19 = (u64xN)shifted;
    const u64xN half = t19 >> UINT64_C(1);
    const f64xN t20 = (1.0 + (r_hi + t18)) * (f64xN)(half << UINT64_C(52)) * (f64xN)((t19 - half) << UINT64_C(52));
    const m64xN t21 = or_m64xN(equal_f64xN(y, splat_f64xN(0.0)), equal_f64xN(a, splat_f64xN(1.0)));
    const f64xN trend = (a - 1.0) * y;
    const f64xN t22 = select_f64xN(less_f64xN(trend, splat_f64xN(0.0)), splat_f64xN(0.0), trend * __builtin_inf());
    const f64xN limit = select_f64xN(t21, splat_f64xN(1.0), t22);
    const f64xN magnitude = select_f64xN(and_m64xN(t9, less_f64xN(a, splat_f64xN(__builtin_inf()))), t20, limit);
    const f64xN t23 = abs_f64xN(y);
    const f64xN limited = min_f64xN(splat_f64xN(4503599627370496.0), t23);
    const m64xN t24 = equal_f64xN(limited + 4503599627370496.0 - 4503599627370496.0, limited);
    const f64xN limited2 = min_f64xN(splat_f64xN(4503599627370496.0), t23 * 0.5);
    const m64xN t25 = equal_f64xN(limited2 + 4503599627370496.0 - 4503599627370496.0, limited2);
    const f64xN whole_sign = select_f64xN(t25, splat_f64xN(1.0), copysign_f64xN(splat_f64xN(1.0), x));
    const f64xN fractional_sign = select_f64xN(less_f64xN(x + x, x), splat_f64xN(__builtin_nan("")), splat_f64xN(1.0));
    const f64xN result = magnitude * select_f64xN(t24, whole_sign, fractional_sign);
    return select_f64xN(wanted, result, usual);
}

OPSMITH_INLINE f64xN pow_f64xN(f64xN x, f64xN y) {
    const u64xN total = (u64xN)x - UINT64_C(4604544271217802189);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const f64xN t = k * 0.6931471805601177;
    const u64xN fraction = total & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN divisor_hi = 2.0 + f;
    const f64xN reciprocal = 1.0 / divisor_hi;
    const f64xN s = f * reciprocal;
    const f64xN t2 = s + s;
    const f64xN head_hi = t + t2;
    const f64xN square_hi = s * s;
    const f64xN cube_hi = s * square_hi;
    const f64xN t3 = square_hi * square_hi;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.11675781816346213), t3, splat_f64xN(0.1538455842942656));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.11981742828098764), t3, splat_f64xN(0.1333626445404226));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t3, splat_f64xN(0.1818181884398449)), t3, splat_f64xN(0.2857142857144384));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, t3, splat_f64xN(0.2222222221778977)), square_hi, t6);
    const f64xN t8 = square_hi * mul_add_f64xN(t7, square_hi, splat_f64xN(0.3999999999999998));
    const f64xN factor_hi = 0.6666666666666666 + t8;
    const f64xN term_hi = cube_hi * factor_hi;
    const f64xN log_hi = head_hi + term_hi;
    const f64xN exponent_hi = log_hi * y;
    const f64xN shifted = mul_add_f64xN(exponent_hi, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441057790.0));
    const f64xN k2 = shifted - 6755399441057790.0;
    const f64xN r_hi = mul_add_f64xN(k2, splat_f64xN(-0.6931471805601177), exponent_hi);
    const f64xN divisor_lo = f - (divisor_hi - 2.0);
    const f64xN remainder = mul_add_f64xN(-s, divisor_hi, f) - s * divisor_lo;
    const f64xN slope = mul_add_f64xN(square_hi + square_hi, 1.0 + square_hi, splat_f64xN(2.0));
    const f64xN factor_lo = t8 - (factor_hi - 0.6666666666666666);
    const f64xN square_lo = mul_add_f64xN(s, s, -square_hi);
    const f64xN cube_lo = mul_add_f64xN(s, square_hi, -cube_hi);
    const f64xN term_lo = mul_add_f64xN(cube_hi, factor_hi, -term_hi);
    const f64xN t9 = mul_add_f64xN(mul_add_f64xN(s, square_lo, cube_lo), factor_hi, term_lo);
    const f64xN lo = mul_add_f64xN(remainder * reciprocal, slope, mul_add_f64xN(cube_hi, factor_lo + 3.700743415417188e-17, t9));
    const f64xN head_lo = t2 - (head_hi - t);
    const f64xN total_lo = term_hi - (log_hi - head_hi);
    const f64xN log_lo = mul_add_f64xN(k, splat_f64xN(-1.7239444525614835e-13), lo + (head_lo + total_lo));
    const f64xN exponent_lo = mul_add_f64xN(log_hi, y, -exponent_hi);
    const f64xN r_lo = k2 * 1.7239444525614835e-13 + mul_add_f64xN(log_lo, y, exponent_lo);
    const f64xN t10 = r_hi + r_lo;
    const f64xN t11 = t10 * t10;
    const f64xN t12 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), t11, splat_f64xN(2.480149294505734e-05));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, t11, splat_f64xN(0.0013888888943891199)), t11, splat_f64xN(0.041666666666528275));
    const f64xN t14 = mul_add_f64xN(splat_f64xN(2.5006789683681465e-08), t11, splat_f64xN(2.755756084392312e-06));
    const f64xN t15 = mul_add_f64xN(mul_add_f64xN(t14, t11, splat_f64xN(0.00019841269541993612)), t11, splat_f64xN(0.008333333333473353));
    const f64xN t16 = mul_add_f64xN(t13, t10, mul_add_f64xN(t15, t11, splat_f64xN(0.16666666666666458)));
    const f64xN t17 = mul_add_f64xN(t11, mul_add_f64xN(t16, t10, splat_f64xN(0.5000000000000011)), r_lo);
    const u64xN t18 = (u64xN)shifted;
    const u64xN half = t18 >> UINT64_C(1);
    const m64xN is_normal = and_m64xN(less_equal_f64xN(splat_f64xN(2.2250738585072014e-308), x), less_f64xN(x, splat_f64xN(__builtin_inf())));
    const m64xN t19 = and_m64xN(less_f64xN(abs_f64xN(exponent_hi), splat_f64xN(1418.0)), is_normal);
    const m64xN is_hard = not_m64xN(t19);
    const f64xN provisional = (1.0 + (r_hi + t17)) * (f64xN)(half << UINT64_C(52)) * (f64xN)((t18 - half) << UINT64_C(52));
    const m64xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return pow_hard_f64xN(x, y, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN pow_hard_f64xN(f64xN x, f64xN y, f64xN usual, m64xN wanted) {
    const f64xN a = abs_f64xN(x);
    const f64xN unit = select_f64xN(less_f64xN(a, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(a * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const f64xN t = k * 0.6931471805601177;
    const u64xN fraction = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN divisor_hi = 2.0 + f;
    const f64xN reciprocal = 1.0 / divisor_hi;
    const f64xN s = f * reciprocal;
    const f64xN t2 = s + s;
    const f64xN head_hi = t + t2;
    const f64xN square_hi = s * s;
    const f64xN cube_hi = s * square_hi;
    const f64xN t3 = square_hi * square_hi;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.11675781816346213), t3, splat_f64xN(0.1538455842942656));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.11981742828098764), t3, splat_f64xN(0.1333626445404226));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t3, splat_f64xN(0.1818181884398449)), t3, splat_f64xN(0.2857142857144384));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, t3, splat_f64xN(0.2222222221778977)), square_hi, t6);
    const f64xN t8 = square_hi * mul_add_f64xN(t7, square_hi, splat_f64xN(0.3999999999999998));
    const f64xN factor_hi = 0.6666666666666666 + t8;
    const f64xN term_hi = cube_hi * factor_hi;
    const f64xN log_hi = head_hi + term_hi;
    const f64xN exponent_hi = log_hi * y;
    const m64xN t9 = and_m64xN(less_f64xN(abs_f64xN(exponent_hi), splat_f64xN(1418.0)), less_f64xN(splat_f64xN(0.0), a));
    const f64xN shifted = mul_add_f64xN(exponent_hi, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441057790.0));
    const f64xN k2 = shifted - 6755399441057790.0;
    const f64xN r_hi = mul_add_f64xN(k2, splat_f64xN(-0.6931471805601177), exponent_hi);
    const f64xN t10 = s * divisor_hi;
    const f64xN t11 = (f64xN)((u64xN)s & UINT64_C(18446744073575333888));
    const f64xN t12 = (f64xN)((u64xN)divisor_hi & UINT64_C(18446744073575333888));
    const f64xN t13 = divisor_hi - t12;
    const f64xN t14 = s - t11;
    const f64xN divisor_lo = f - (divisor_hi - 2.0);
    const f64xN remainder = f - t10 - (t11 * t12 - t10 + t11 * t13 + t14 * t12 + t14 * t13) - s * divisor_lo;
    const f64xN slope = mul_add_f64xN(square_hi + square_hi, 1.0 + square_hi, splat_f64xN(2.0));
    const f64xN factor_lo = t8 - (factor_hi - 0.6666666666666666);
    const f64xN square_lo = t11 * t11 - square_hi + t11 * t14 + t14 * t11 + t14 * t14;
    const f64xN t15 = (f64xN)((u64xN)square_hi & UINT64_C(18446744073575333888));
    const f64xN t16 = square_hi - t15;
    const f64xN cube_lo = t11 * t15 - cube_hi + t11 * t16 + t14 * t15 + t14 * t16;
    const f64xN t17 = (f64xN)((u64xN)cube_hi & UINT64_C(18446744073575333888));
    const f64xN t18 = (f64xN)((u64xN)factor_hi & UINT64_C(18446744073575333888));
    const f64xN t19 = factor_hi - t18;
    const f64xN t20 = cube_hi - t17;
    const f64xN term_lo = t17 * t18 - term_hi + t17 * t19 + t20 * t18 + t20 * t19;
    const f64xN t21 = mul_add_f64xN(mul_add_f64xN(s, square_lo, cube_lo), factor_hi, term_lo);
    const f64xN lo = mul_add_f64xN(remainder * reciprocal, slope, mul_add_f64xN(cube_hi, factor_lo + 3.700743415417188e-17, t21));
    const f64xN head_lo = t2 - (head_hi - t);
    const f64xN total_lo = term_hi - (log_hi - head_hi);
    const f64xN log_lo = mul_add_f64xN(k, splat_f64xN(-1.7239444525614835e-13), lo + (head_lo + total_lo));
    const f64xN t22 = (f64xN)((u64xN)log_hi & UINT64_C(18446744073575333888));
    const f64xN t23 = (f64xN)((u64xN)y & UINT64_C(18446744073575333888));
    const f64xN t24 = y - t23;
    const f64xN t25 = log_hi - t22;
    const f64xN exponent_lo = t22 * t23 - exponent_hi + t22 * t24 + t25 * t23 + t25 * t24;
    const f64xN r_lo = k2 * 1.7239444525614835e-13 + mul_add_f64xN(log_lo, y, exponent_lo);
    const f64xN t26 = r_hi + r_lo;
    const f64xN t27 = t26 * t26;
    const f64xN t28 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), t27, splat_f64xN(2.480149294505734e-05));
    const f64xN t29 = mul_add_f64xN(mul_add_f64xN(t28, t27, splat_f64xN(0.0013888888943891199)), t27, splat_f64xN(0.041666666666528275));
    const f64xN t30 = mul_add_f64xN(splat_f64xN(2.5006789683681465e-08), t27, splat_f64xN(2.755756084392312e-06));
    const f64xN t31 = mul_add_f64xN(mul_add_f64xN(t30, t27, splat_f64xN(0.00019841269541993612)), t27, splat_f64xN(0.008333333333473353));
    const f64xN t32 = mul_add_f64xN(t29, t26, mul_add_f64xN(t31, t27, splat_f64xN(0.16666666666666458)));
    const f64xN t33 = mul_add_f64xN(t27, mul_add_f64xN(t32, t26, splat_f64xN(0.5000000000000011)), r_lo);
    const u64xN t34 = (u64xN)shifted;
    const u64xN half = t34 >> UINT64_C(1);
    const f64xN t35 = (1.0 + (r_hi + t33)) * (f64xN)(half << UINT64_C(52)) * (f64xN)((t34 - half) << UINT64_C(52));
    const m64xN t36 = or_m64xN(equal_f64xN(y, splat_f64xN(0.0)), equal_f64xN(a, splat_f64xN(1.0)));
    const f64xN trend = (a - 1.0) * y;
    const f64xN t37 = select_f64xN(less_f64xN(trend, splat_f64xN(0.0)), splat_f64xN(0.0), trend * __builtin_inf());
    const f64xN limit = select_f64xN(t36, splat_f64xN(1.0), t37);
    const f64xN magnitude = select_f64xN(and_m64xN(t9, less_f64xN(a, splat_f64xN(__builtin_inf()))), t35, limit);
    const f64xN t38 = abs_f64xN(y);
    const f64xN limited = min_f64xN(splat_f64xN(4503599627370496.0), t38);
    const m64xN t39 = equal_f64xN(limited + 4503599627370496.0 - 4503599627370496.0, limited);
    const f64xN limited2 = min_f64xN(splat_f64xN(4503599627370496.0), t38 * 0.5);
    const m64xN t40 = equal_f64xN(limited2 + 4503599627370496.0 - 4503599627370496.0, limited2);
    const f64xN whole_sign = select_f64xN(t40, splat_f64xN(1.0), copysign_f64xN(splat_f64xN(1.0), x));
    const f64xN fractional_sign = select_f64xN(less_f64xN(x + x, x), splat_f64xN(__builtin_nan("")), splat_f64xN(1.0));
    const f64xN result = magnitude * select_f64xN(t39, whole_sign, fractional_sign);
    return select_f64xN(wanted, result, usual);
}

OPSMITH_INLINE f64xN pow_f64xN(f64xN x, f64xN y) {
    const u64xN total = (u64xN)x - UINT64_C(4604544271217802189);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const f64xN t = k * 0.6931471805601177;
    const u64xN fraction = total & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN divisor_hi = 2.0 + f;
    const f64xN reciprocal = 1.0 / divisor_hi;
    const f64xN s = f * reciprocal;
    const f64xN t2 = s + s;
    const f64xN head_hi = t + t2;
    const f64xN square_hi = s * s;
    const f64xN cube_hi = s * square_hi;
    const f64xN t3 = square_hi * square_hi;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.11675781816346213), t3, splat_f64xN(0.1538455842942656));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.11981742828098764), t3, splat_f64xN(0.1333626445404226));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t3, splat_f64xN(0.1818181884398449)), t3, splat_f64xN(0.2857142857144384));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, t3, splat_f64xN(0.2222222221778977)), square_hi, t6);
    const f64xN t8 = square_hi * mul_add_f64xN(t7, square_hi, splat_f64xN(0.3999999999999998));
    const f64xN factor_hi = 0.6666666666666666 + t8;
    const f64xN term_hi = cube_hi * factor_hi;
    const f64xN log_hi = head_hi + term_hi;
    const f64xN exponent_hi = log_hi * y;
    const f64xN shifted = mul_add_f64xN(exponent_hi, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441057790.0));
    const f64xN k2 = shifted - 6755399441057790.0;
    const f64xN r_hi = mul_add_f64xN(k2, splat_f64xN(-0.6931471805601177), exponent_hi);
    const f64xN t9 = s * divisor_hi;
    const f64xN t10 = (f64xN)((u64xN)s & UINT64_C(18446744073575333888));
    const f64xN t11 = (f64xN)((u64xN)divisor_hi & UINT64_C(18446744073575333888));
    const f64xN t12 = divisor_hi - t11;
    const f64xN t13 = s - t10;
    const f64xN divisor_lo = f - (divisor_hi - 2.0);
    const f64xN remainder = f - t9 - (t10 * t11 - t9 + t10 * t12 + t13 * t11 + t13 * t12) - s * divisor_lo;
    const f64xN slope = mul_add_f64xN(square_hi + square_hi, 1.0 + square_hi, splat_f64xN(2.0));
    const f64xN factor_lo = t8 - (factor_hi - 0.6666666666666666);
    const f64xN square_lo = t10 * t10 - square_hi + t10 * t13 + t13 * t10 + t13 * t13;
    const f64xN t14 = (f64xN)((u64xN)square_hi & UINT64_C(18446744073575333888));
    const f64xN t15 = square_hi - t14;
    const f64xN cube_lo = t10 * t14 - cube_hi + t10 * t15 + t13 * t14 + t13 * t15;
    const f64xN t16 = (f64xN)((u64xN)cube_hi & UINT64_C(18446744073575333888));
    const f64xN t17 = (f64xN)((u64xN)factor_hi & UINT64_C(18446744073575333888));
    const f64xN t18 = factor_hi - t17;
    const f64xN t19 = cube_hi - t16;
    const f64xN term_lo = t16 * t17 - term_hi + t16 * t18 + t19 * t17 + t19 * t18;
    const f64xN t20 = mul_add_f64xN(mul_add_f64xN(s, square_lo, cube_lo), factor_hi, term_lo);
    const f64xN lo = mul_add_f64xN(remainder * reciprocal, slope, mul_add_f64xN(cube_hi, factor_lo + 3.700743415417188e-17, t20));
    const f64xN head_lo = t2 - (head_hi - t);
    const f64xN total_lo = term_hi - (log_hi - head_hi);
    const f64xN log_lo = mul_add_f64xN(k, splat_f64xN(-1.7239444525614835e-13), lo + (head_lo + total_lo));
    const f64xN t21 = (f64xN)((u64xN)log_hi & UINT64_C(18446744073575333888));
    const f64xN t22 = (f64xN)((u64xN)y & UINT64_C(18446744073575333888));
    const f64xN t23 = y - t22;
    const f64xN t24 = log_hi - t21;
    const f64xN exponent_lo = t21 * t22 - exponent_hi + t21 * t23 + t24 * t22 + t24 * t23;
    const f64xN r_lo = k2 * 1.7239444525614835e-13 + mul_add_f64xN(log_lo, y, exponent_lo);
    const f64xN t25 = r_hi + r_lo;
    const f64xN t26 = t25 * t25;
    const f64xN t27 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), t26, splat_f64xN(2.480149294505734e-05));
    const f64xN t28 = mul_add_f64xN(mul_add_f64xN(t27, t26, splat_f64xN(0.0013888888943891199)), t26, splat_f64xN(0.041666666666528275));
    const f64xN t29 = mul_add_f64xN(splat_f64xN(2.5006789683681465e-08), t26, splat_f64xN(2.755756084392312e-06));
    const f64xN t30 = mul_add_f64xN(mul_add_f64xN(t29, t26, splat_f64xN(0.00019841269541993612)), t26, splat_f64xN(0.008333333333473353));
    const f64xN t31 = mul_add_f64xN(t28, t25, mul_add_f64xN(t30, t26, splat_f64xN(0.16666666666666458)));
    const f64xN t32 = mul_add_f64xN(t26, mul_add_f64xN(t31, t25, splat_f64xN(0.5000000000000011)), r_lo);
    const u64xN t33 = (u64xN)shifted;
    const u64xN half = t33 >> UINT64_C(1);
    const m64xN is_normal = and_m64xN(less_equal_f64xN(splat_f64xN(2.2250738585072014e-308), x), less_f64xN(x, splat_f64xN(__builtin_inf())));
    const m64xN t34 = and_m64xN(less_f64xN(abs_f64xN(exponent_hi), splat_f64xN(1418.0)), is_normal);
    const m64xN is_hard = not_m64xN(t34);
    const f64xN provisional = (1.0 + (r_hi + t32)) * (f64xN)(half << UINT64_C(52)) * (f64xN)((t33 - half) << UINT64_C(52));
    const m64xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return pow_hard_f64xN(x, y, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_pow_float64(double x, double y) {
    return lane_f64xN(pow_f64xN(splat_f64xN(x), splat_f64xN(y)), 0);
}

#endif
