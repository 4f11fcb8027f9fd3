/* Generated from stdlib/math/logaddexp.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_LOGADDEXP_H
#define OPSMITH_MATH_LOGADDEXP_H

#include "opsmith/vector.h"

/* log(e^x + e^y).
 * Method:  max + log(1 + e^(min - max)), with the difference and the exponential kept as pairs.
 * Domain:  every pair of floats. NaN if either is; otherwise +inf if either is.
 * Error:   under 1.5 ULP.
 *          Where a negative max cancels the logarithm, the error is absolute, under one epsilon. */
#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f32xN logaddexp_f32xN(f32xN x, f32xN y) {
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
    const f32xN larger = max_f32xN(x, y);
    const f32xN smaller = min_f32xN(y, x);
    const f32xN t = -larger;
    const f32xN gap_hi = smaller + t;
    const f32xN limited_hi = max_f32xN(gap_hi, splat_f32xN(-176.0f));
    const f32xN shifted = mul_add_f32xN(limited_hi, splat_f32xN(1.442695f), splat_f32xN(393216.0f));
    const u32xN t2 = (u32xN)shifted;
    const f32xN power = lookup_f32xN(powers, t2);
    const f32xN k = shifted - 393216.0f;
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), limited_hi);
    const f32xN miss = lookup_f32xN(misses, t2);
    const f32xN t3 = gap_hi - smaller;
    const f32xN gap_lo = smaller - (gap_hi - t3) + (t - t3);
    const f32xN limited_lo = select_f32xN(less_f32xN(splat_f32xN(-176.0f), gap_hi), gap_lo, splat_f32xN(0.0f));
    const f32xN r_lo = mul_add_f32xN(k, splat_f32xN(-1.4286068e-06f), miss + limited_lo);
    const f32xN r = r_hi + r_lo;
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.16666692f), r, splat_f32xN(0.5000037f));
    const f32xN excess = r_hi + mul_add_f32xN(r * r, t4, r_lo);
    const f32xN hi = mul_add_f32xN(power, excess, power);
    const f32xN t5 = select_f32xN(less_f32xN(k, splat_f32xN(-253.0f)), splat_f32xN(-__builtin_inff()), k);
    const f32xN by_table_hi = scale_f32xN(hi, t5);
    const f32xN total = 1.0f + by_table_hi;
    const f32xN k2 = exponent_f32xN(total);
    const u32xN entry = (u32xN)total >> 18u;
    const f32xN hi2 = lookup_f32xN(log_hi, entry);
    const f32xN offset_hi = mul_add_f32xN(k2, splat_f32xN(0.69314575f), hi2);
    const f32xN factor = scale_f32xN(lookup_f32xN(reciprocals, entry), -k2);
    const f32xN r2 = mul_add_f32xN(by_table_hi, factor, factor - 1.0f);
    const f32xN t6 = mul_add_f32xN(splat_f32xN(-0.24593456f), r2, splat_f32xN(0.3334166f));
    const f32xN lo = mul_add_f32xN(power, excess, power - hi);
    const f32xN by_table_lo = scale_f32xN(lo, t5);
    const f32xN lo2 = lookup_f32xN(log_lo, entry);
    const f32xN offset_lo = mul_add_f32xN(k2, splat_f32xN(1.4286068e-06f), lo2);
    const f32xN small = mul_add_f32xN(r2 * r2, mul_add_f32xN(t6, r2, splat_f32xN(-0.5000011f)), mul_add_f32xN(by_table_lo, factor, offset_lo));
    const f32xN by_table = offset_hi + (r2 + small);
    return select_f32xN(not_equal_f32xN(x, x), x, larger + by_table);
}
#else
OPSMITH_INLINE f32xN logaddexp_f32xN(f32xN x, f32xN y) {
    const f32xN larger = max_f32xN(x, y);
    const f32xN smaller = min_f32xN(y, x);
    const f32xN t = -larger;
    const f32xN gap_hi = smaller + t;
    const f32xN limited_hi = max_f32xN(gap_hi, splat_f32xN(-176.0f));
    const f32xN shifted = mul_add_f32xN(limited_hi, splat_f32xN(1.442695f), splat_f32xN(12583166.0f));
    const f32xN k = shifted - 12583166.0f;
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), limited_hi);
    const f32xN head_hi = 1.0f + r_hi;
    const f32xN head_lo = r_hi - (head_hi - 1.0f);
    const f32xN t2 = gap_hi - smaller;
    const f32xN gap_lo = smaller - (gap_hi - t2) + (t - t2);
    const f32xN limited_lo = select_f32xN(less_f32xN(splat_f32xN(-176.0f), gap_hi), gap_lo, splat_f32xN(0.0f));
    const f32xN r_lo = k * -1.4286068e-06f + limited_lo;
    const f32xN t3 = r_hi + r_lo;
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.0013820955f), t3, splat_f32xN(0.008368684f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, t3, splat_f32xN(0.041668266f)), t3, splat_f32xN(0.16666521f));
    const f32xN t6 = mul_add_f32xN(t3 * t3, mul_add_f32xN(t5, t3, splat_f32xN(0.49999994f)), r_lo);
    const f32xN t7 = head_lo + t6;
    const f32xN p_hi = head_hi + t7;
    const u32xN t8 = (u32xN)shifted;
    const u32xN half = t8 >> 1u;
    const f32xN t9 = (f32xN)(half << 23u);
    const f32xN t10 = (f32xN)((t8 - half) << 23u);
    const f32xN by_polynomial_hi = p_hi * t9 * t10;
    const f32xN total = 1.0f + by_polynomial_hi;
    const u32xN total2 = (u32xN)total - 1060439283u;
    const f32xN k2 = f32xN_from_i32xN((i32xN)total2 >> 23);
    const u32xN fraction = total2 & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t11 = f * f;
    const f32xN t12 = mul_add_f32xN(splat_f32xN(-0.07619065f), t11, splat_f32xN(-0.13248086f));
    const f32xN t13 = mul_add_f32xN(mul_add_f32xN(t12, t11, splat_f32xN(-0.1660841f)), t11, splat_f32xN(-0.2500161f));
    const f32xN t14 = mul_add_f32xN(splat_f32xN(0.12912986f), t11, splat_f32xN(0.14180851f));
    const f32xN t15 = mul_add_f32xN(mul_add_f32xN(t14, t11, splat_f32xN(0.20002005f)), t11, splat_f32xN(0.33333325f));
    const f32xN t16 = mul_add_f32xN(mul_add_f32xN(t13, f, t15), f, splat_f32xN(-0.49999988f));
    const f32xN lost = by_polynomial_hi - (total - 1.0f);
    const f32xN p_lo = t7 - (p_hi - head_hi);
    const f32xN by_polynomial_lo = p_lo * t9 * t10;
    const f32xN scale = (f32xN)(1073741824u - (total2 - fraction));
    const f32xN scaled = (lost + by_polynomial_lo) * scale;
    const f32xN reciprocal = mul_add_f32xN(mul_add_f32xN(f, splat_f32xN(0.42f), splat_f32xN(-0.52f)), f, splat_f32xN(0.5f));
    const f32xN small = mul_add_f32xN(scaled, reciprocal, k2 * 1.4286068e-06f);
    const f32xN by_polynomial = mul_add_f32xN(k2, splat_f32xN(0.69314575f), f + mul_add_f32xN(t11, t16, small));
    return select_f32xN(not_equal_f32xN(x, x), x, larger + by_polynomial);
}
#endif

OPSMITH_INLINE float opsmith_logaddexp_float32(float x, float y) {
    return lane_f32xN(logaddexp_f32xN(splat_f32xN(x), splat_f32xN(y)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f64xN logaddexp_f64xN(f64xN x, f64xN y) {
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
    const f64xN larger = max_f64xN(x, y);
    const f64xN smaller = min_f64xN(y, x);
    const f64xN t = -larger;
    const f64xN gap_hi = smaller + t;
    const f64xN limited_hi = max_f64xN(gap_hi, splat_f64xN(-1418.0));
    const f64xN shifted = mul_add_f64xN(limited_hi, splat_f64xN(1.4426950408889634), splat_f64xN(422212465065984.0));
    const u64xN t2 = (u64xN)shifted;
    const f64xN power = lookup_f64xN(powers, t2);
    const f64xN k = shifted - 422212465065984.0;
    const f64xN r_hi = mul_add_f64xN(k, splat_f64xN(-0.6931471805601177), limited_hi);
    const f64xN miss = lookup_f64xN(misses, t2);
    const f64xN t3 = gap_hi - smaller;
    const f64xN gap_lo = smaller - (gap_hi - t3) + (t - t3);
    const f64xN limited_lo = select_f64xN(less_f64xN(splat_f64xN(-1418.0), gap_hi), gap_lo, splat_f64xN(0.0));
    const f64xN r_lo = mul_add_f64xN(k, splat_f64xN(1.7239444525614835e-13), miss + limited_lo);
    const f64xN r = r_hi + r_lo;
    const f64xN t4 = r * r;
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.001388910462754362), t4, splat_f64xN(0.04166666666130509));
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.00019841458558034485), t4, splat_f64xN(0.008333333332975012));
    const f64xN t7 = mul_add_f64xN(t5, r, mul_add_f64xN(t6, t4, splat_f64xN(0.16666666666666669)));
    const f64xN t8 = mul_add_f64xN(t4, mul_add_f64xN(t7, r, splat_f64xN(0.5000000000000003)), r_lo);
    const f64xN excess = r_hi + t8;
    const f64xN hi = mul_add_f64xN(power, excess, power);
    const f64xN t9 = select_f64xN(less_f64xN(k, splat_f64xN(-2045.0)), splat_f64xN(-__builtin_inf()), k);
    const f64xN by_table_hi = scale_f64xN(hi, t9);
    const f64xN total = 1.0 + by_table_hi;
    const f64xN k2 = exponent_f64xN(total);
    const u64xN entry = (u64xN)total >> UINT64_C(48);
    const f64xN hi2 = lookup_f64xN(log_hi, entry);
    const f64xN offset_hi = mul_add_f64xN(k2, splat_f64xN(0.693147180559663), hi2);
    const f64xN factor = scale_f64xN(lookup_f64xN(reciprocals, entry), -k2);
    const f64xN r2 = mul_add_f64xN(by_table_hi, factor, factor - 1.0);
    const f64xN t10 = r2 * r2;
    const f64xN t11 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t10, splat_f64xN(-0.1250308639807438));
    const f64xN t12 = mul_add_f64xN(mul_add_f64xN(t11, t10, splat_f64xN(-0.16666663527832232)), t10, splat_f64xN(-0.25000000001227246));
    const f64xN t13 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t10, splat_f64xN(0.14285776955661939));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, t10, splat_f64xN(0.19999999931564866)), t10, splat_f64xN(0.3333333333335181));
    const f64xN t15 = mul_add_f64xN(mul_add_f64xN(t12, r2, t14), r2, splat_f64xN(-0.49999999999999867));
    const f64xN lo = mul_add_f64xN(power, excess, power - hi);
    const f64xN by_table_lo = scale_f64xN(lo, t9);
    const f64xN lo2 = lookup_f64xN(log_lo, entry);
    const f64xN offset_lo = mul_add_f64xN(k2, splat_f64xN(2.8235290563031577e-13), lo2);
    const f64xN small = mul_add_f64xN(t10, t15, mul_add_f64xN(by_table_lo, factor, offset_lo));
    const f64xN by_table = offset_hi + (r2 + small);
    return select_f64xN(not_equal_f64xN(x, x), x, larger + by_table);
}
#else
OPSMITH_INLINE f64xN logaddexp_f64xN(f64xN x, f64xN y) {
    const f64xN larger = max_f64xN(x, y);
    const f64xN smaller = min_f64xN(y, x);
    const f64xN t = -larger;
    const f64xN gap_hi = smaller + t;
    const f64xN limited_hi = max_f64xN(gap_hi, splat_f64xN(-1418.0));
    const f64xN shifted = mul_add_f64xN(limited_hi, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441057790.0));
    const f64xN k = shifted - 6755399441057790.0;
    const f64xN r_hi = mul_add_f64xN(k, splat_f64xN(-0.6931471805601177), limited_hi);
    const f64xN head_hi = 1.0 + r_hi;
    const f64xN head_lo = r_hi - (head_hi - 1.0);
    const f64xN t2 = gap_hi - smaller;
    const f64xN gap_lo = smaller - (gap_hi - t2) + (t - t2);
    const f64xN limited_lo = select_f64xN(less_f64xN(splat_f64xN(-1418.0), gap_hi), gap_lo, splat_f64xN(0.0));
    const f64xN r_lo = k * 1.7239444525614835e-13 + limited_lo;
    const f64xN t3 = r_hi + r_lo;
    const f64xN t4 = t3 * t3;
    const f64xN t5 = mul_add_f64xN(splat_f64xN(2.7630281908745564e-07), t4, splat_f64xN(2.480149294505734e-05));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t4, splat_f64xN(0.0013888888943891199)), t4, splat_f64xN(0.041666666666528275));
    const f64xN t7 = mul_add_f64xN(splat_f64xN(2.5006789683681465e-08), t4, splat_f64xN(2.755756084392312e-06));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, t4, splat_f64xN(0.00019841269541993612)), t4, splat_f64xN(0.008333333333473353));
    const f64xN t9 = mul_add_f64xN(t6, t3, mul_add_f64xN(t8, t4, splat_f64xN(0.16666666666666458)));
    const f64xN t10 = mul_add_f64xN(t4, mul_add_f64xN(t9, t3, splat_f64xN(0.5000000000000011)), r_lo);
    const f64xN t11 = head_lo + t10;
    const f64xN p_hi = head_hi + t11;
    const u64xN t12 = (u64xN)shifted;
    const u64xN half = t12 >> UINT64_C(1);
    const f64xN t13 = (f64xN)(half << UINT64_C(52));
    const f64xN t14 = (f64xN)((t12 - half) << UINT64_C(52));
    const f64xN by_polynomial_hi = p_hi * t13 * t14;
    const f64xN total = 1.0 + by_polynomial_hi;
    const u64xN total2 = (u64xN)total - UINT64_C(4604544271217802189);
    const f64xN t15 = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k2 = t15 - 4503599627372544.0;
    const u64xN fraction = total2 & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half2 = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t16 = square * square;
    const f64xN t17 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t16, splat_f64xN(0.1818356285141965));
    const f64xN t18 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t16, splat_f64xN(0.22222198604917034));
    const f64xN t19 = mul_add_f64xN(mul_add_f64xN(t17, t16, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t18, t16, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t19, square, splat_f64xN(0.6666666666666734)), half2 * f);
    const f64xN lost = by_polynomial_hi - (total - 1.0);
    const f64xN p_lo = t11 - (p_hi - head_hi);
    const f64xN by_polynomial_lo = p_lo * t13 * t14;
    const f64xN scale = (f64xN)(UINT64_C(4611686018427387904) - (total2 - fraction));
    const f64xN scaled = (lost + by_polynomial_lo) * scale;
    const f64xN reciprocal = mul_add_f64xN(mul_add_f64xN(f, splat_f64xN(0.42), splat_f64xN(-0.52)), f, splat_f64xN(0.5));
    const f64xN small = mul_add_f64xN(scaled, reciprocal, k2 * -1.7239444525614835e-13);
    const f64xN by_polynomial = mul_add_f64xN(k2, splat_f64xN(0.6931471805601177), f + mul_add_f64xN(-half2, f, mul_add_f64xN(s, slope, small)));
    return select_f64xN(not_equal_f64xN(x, x), x, larger + by_polynomial);
}
#endif

OPSMITH_INLINE double opsmith_logaddexp_float64(double x, double y) {
    return lane_f64xN(logaddexp_f64xN(splat_f64xN(x), splat_f64xN(y)), 0);
}

#endif
