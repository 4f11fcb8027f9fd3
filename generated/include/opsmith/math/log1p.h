/* Generated from stdlib/math/log1p.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_LOG1P_H
#define OPSMITH_MATH_LOG1P_H

#include "opsmith/vector.h"

/* log(1 + x).
 * Method:  the logarithm of 1 + x as rounded, corrected for the rounding.
 * Domain:  every float. -inf at -1, NaN below; -0 stays -0.
 * Error:   under 1.1 ULP. */
#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f32xN log1p_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN t = select_f32xN(less_f32xN(x, splat_f32xN(-1.0f)), splat_f32xN(__builtin_nanf("")), x);
    const f32xN t2 = select_f32xN(equal_f32xN(x, splat_f32xN(-1.0f)), splat_f32xN(-__builtin_inff()), t);
    return select_f32xN(wanted, t2, usual);
}

OPSMITH_INLINE f32xN log1p_f32xN(f32xN x) {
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
    const f32xN total = 1.0f + x;
    const f32xN k = exponent_f32xN(total);
    const u32xN entry = (u32xN)total >> 18u;
    const f32xN hi = lookup_f32xN(log_hi, entry);
    const f32xN offset_hi = mul_add_f32xN(k, splat_f32xN(0.69314575f), hi);
    const f32xN factor = scale_f32xN(lookup_f32xN(reciprocals, entry), -k);
    const f32xN r = mul_add_f32xN(x, factor, factor - 1.0f);
    const f32xN t = mul_add_f32xN(splat_f32xN(-0.24593456f), r, splat_f32xN(0.3334166f));
    const f32xN lo = lookup_f32xN(log_lo, entry);
    const f32xN offset_lo = mul_add_f32xN(k, splat_f32xN(1.4286068e-06f), lo);
    const f32xN small = mul_add_f32xN(r * r, mul_add_f32xN(t, r, splat_f32xN(-0.5000011f)), offset_lo);
    const f32xN by_table = offset_hi + (r + small);
    const f32xN signed_ = copysign_f32xN(by_table, x);
    const f32xN provisional = signed_;
    const m32xN hard_lanes = or_m32xN(less_equal_f32xN(x, splat_f32xN(-1.0f)), equal_f32xN(x, splat_f32xN(__builtin_inff())));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return log1p_hard_f32xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN log1p_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN t = select_f32xN(less_f32xN(x, splat_f32xN(-1.0f)), splat_f32xN(__builtin_nanf("")), x);
    const f32xN t2 = select_f32xN(equal_f32xN(x, splat_f32xN(-1.0f)), splat_f32xN(-__builtin_inff()), t);
    return select_f32xN(wanted, t2, usual);
}

OPSMITH_INLINE f32xN log1p_f32xN(f32xN x) {
    const f32xN total = 1.0f + x;
    const u32xN total2 = (u32xN)total - 1060439283u;
    const f32xN k = f32xN_from_i32xN((i32xN)total2 >> 23);
    const u32xN fraction = total2 & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t = f * f;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.07619065f), t, splat_f32xN(-0.13248086f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, t, splat_f32xN(-0.1660841f)), t, splat_f32xN(-0.2500161f));
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.12912986f), t, splat_f32xN(0.14180851f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, t, splat_f32xN(0.20002005f)), t, splat_f32xN(0.33333325f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t3, f, t5), f, splat_f32xN(-0.49999988f));
    const f32xN lost = x - (total - 1.0f);
    const f32xN scale = (f32xN)(1073741824u - (total2 - fraction));
    const f32xN scaled = lost * scale;
    const f32xN reciprocal = mul_add_f32xN(mul_add_f32xN(f, splat_f32xN(0.42f), splat_f32xN(-0.52f)), f, splat_f32xN(0.5f));
    const f32xN small = mul_add_f32xN(scaled, reciprocal, k * 1.4286068e-06f);
    const f32xN by_polynomial = mul_add_f32xN(k, splat_f32xN(0.69314575f), f + mul_add_f32xN(t, t6, small));
    const f32xN tiny_kept = select_f32xN(less_f32xN(abs_f32xN(x), splat_f32xN(5.9604645e-08f)), x, by_polynomial);
    const f32xN provisional = tiny_kept;
    const m32xN hard_lanes = or_m32xN(less_equal_f32xN(x, splat_f32xN(-1.0f)), equal_f32xN(x, splat_f32xN(__builtin_inff())));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return log1p_hard_f32xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_log1p_float32(float x) {
    return lane_f32xN(log1p_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f64xN log1p_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN t = select_f64xN(less_f64xN(x, splat_f64xN(-1.0)), splat_f64xN(__builtin_nan("")), x);
    const f64xN t2 = select_f64xN(equal_f64xN(x, splat_f64xN(-1.0)), splat_f64xN(-__builtin_inf()), t);
    return select_f64xN(wanted, t2, usual);
}

OPSMITH_INLINE f64xN log1p_f64xN(f64xN x) {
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
    const f64xN total = 1.0 + x;
    const f64xN k = exponent_f64xN(total);
    const u64xN entry = (u64xN)total >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN offset_hi = mul_add_f64xN(k, splat_f64xN(0.693147180559663), hi);
    const f64xN factor = scale_f64xN(lookup_f64xN(reciprocals, entry), -k);
    const f64xN r = mul_add_f64xN(x, factor, factor - 1.0);
    const f64xN t = r * r;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t, splat_f64xN(-0.1250308639807438));
    const f64xN t3 = mul_add_f64xN(mul_add_f64xN(t2, t, splat_f64xN(-0.16666663527832232)), t, splat_f64xN(-0.25000000001227246));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t, splat_f64xN(0.14285776955661939));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t4, t, splat_f64xN(0.19999999931564866)), t, splat_f64xN(0.3333333333335181));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t3, r, t5), r, splat_f64xN(-0.49999999999999867));
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN offset_lo = mul_add_f64xN(k, splat_f64xN(2.8235290563031577e-13), lo);
    const f64xN small = mul_add_f64xN(t, t6, offset_lo);
    const f64xN by_table = offset_hi + (r + small);
    const f64xN signed_ = copysign_f64xN(by_table, x);
    const f64xN provisional = signed_;
    const m64xN hard_lanes = or_m64xN(less_equal_f64xN(x, splat_f64xN(-1.0)), equal_f64xN(x, splat_f64xN(__builtin_inf())));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return log1p_hard_f64xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN log1p_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN t = select_f64xN(less_f64xN(x, splat_f64xN(-1.0)), splat_f64xN(__builtin_nan("")), x);
    const f64xN t2 = select_f64xN(equal_f64xN(x, splat_f64xN(-1.0)), splat_f64xN(-__builtin_inf()), t);
    return select_f64xN(wanted, t2, usual);
}

OPSMITH_INLINE f64xN log1p_f64xN(f64xN x) {
    const f64xN total = 1.0 + x;
    const u64xN total2 = (u64xN)total - UINT64_C(4604544271217802189);
    const f64xN t = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k = t - 4503599627372544.0;
    const u64xN fraction = total2 & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t2 = square * square;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t2, splat_f64xN(0.1818356285141965));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t2, splat_f64xN(0.22222198604917034));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t4, t2, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t5, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN lost = x - (total - 1.0);
    const f64xN scale = (f64xN)(UINT64_C(4611686018427387904) - (total2 - fraction));
    const f64xN scaled = lost * scale;
    const f64xN reciprocal = mul_add_f64xN(mul_add_f64xN(f, splat_f64xN(0.42), splat_f64xN(-0.52)), f, splat_f64xN(0.5));
    const f64xN small = mul_add_f64xN(scaled, reciprocal, k * -1.7239444525614835e-13);
    const f64xN by_polynomial = mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, small)));
    const f64xN tiny_kept = select_f64xN(less_f64xN(abs_f64xN(x), splat_f64xN(1.1102230246251565e-16)), x, by_polynomial);
    const f64xN provisional = tiny_kept;
    const m64xN hard_lanes = or_m64xN(less_equal_f64xN(x, splat_f64xN(-1.0)), equal_f64xN(x, splat_f64xN(__builtin_inf())));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return log1p_hard_f64xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_log1p_float64(double x) {
    return lane_f64xN(log1p_f64xN(splat_f64xN(x)), 0);
}

/* asinh(x).
 * Method:  log1p(a + a^2 / (1 + sqrt(1 + a^2))) with a = |x|; log(2 a) for a huge a.
 * Domain:  every float. -0 stays -0.
 * Error:   under 1.3 ULP. */
#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f32xN asinh_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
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
    const f32xN total = 1.0f + a;
    const f32xN k = exponent_f32xN(total);
    const f32xN t = k + 1.0f;
    const u32xN entry = (u32xN)total >> 18u;
    const f32xN hi = lookup_f32xN(log_hi, entry);
    const f32xN offset_hi = mul_add_f32xN(t, splat_f32xN(0.69314575f), hi);
    const f32xN factor = scale_f32xN(lookup_f32xN(reciprocals, entry), -k);
    const f32xN r = mul_add_f32xN(a, factor, factor - 1.0f);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.24593456f), r, splat_f32xN(0.3334166f));
    const f32xN lo = lookup_f32xN(log_lo, entry);
    const f32xN offset_lo = mul_add_f32xN(t, splat_f32xN(1.4286068e-06f), lo);
    const f32xN small = mul_add_f32xN(r * r, mul_add_f32xN(t2, r, splat_f32xN(-0.5000011f)), offset_lo);
    const f32xN by_table = offset_hi + (r + small);
    const f32xN t3 = select_f32xN(less_f32xN(a, splat_f32xN(__builtin_inff())), by_table, a);
    return select_f32xN(wanted, copysign_f32xN(t3, x), usual);
}

OPSMITH_INLINE f32xN asinh_f32xN(f32xN x) {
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
    const f32xN root = sqrt_f32xN(mul_add_f32xN(a, a, splat_f32xN(1.0f)));
    const f32xN t = a * a / (1.0f + root);
    const f32xN total_hi = a + t;
    const f32xN total = 1.0f + total_hi;
    const f32xN k = exponent_f32xN(total);
    const u32xN entry = (u32xN)total >> 18u;
    const f32xN hi = lookup_f32xN(log_hi, entry);
    const f32xN offset_hi = mul_add_f32xN(k, splat_f32xN(0.69314575f), hi);
    const f32xN factor = scale_f32xN(lookup_f32xN(reciprocals, entry), -k);
    const f32xN r = mul_add_f32xN(total_hi, factor, factor - 1.0f);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.24593456f), r, splat_f32xN(0.3334166f));
    const f32xN total_lo = t - (total_hi - a);
    const f32xN lo = lookup_f32xN(log_lo, entry);
    const f32xN offset_lo = mul_add_f32xN(k, splat_f32xN(1.4286068e-06f), lo);
    const f32xN small = mul_add_f32xN(r * r, mul_add_f32xN(t2, r, splat_f32xN(-0.5000011f)), mul_add_f32xN(total_lo, factor, offset_lo));
    const f32xN by_table = offset_hi + (r + small);
    const f32xN provisional = copysign_f32xN(by_table, x);
    const m32xN hard_lanes = less_f32xN(splat_f32xN(67108864.0f), a);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return asinh_hard_f32xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN asinh_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN a = abs_f32xN(x);
    const f32xN total = 1.0f + a;
    const u32xN total2 = (u32xN)total - 1060439283u;
    const f32xN k = f32xN_from_i32xN((i32xN)total2 >> 23);
    const f32xN k2 = k + 1.0f;
    const u32xN fraction = total2 & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t = f * f;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.07619065f), t, splat_f32xN(-0.13248086f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, t, splat_f32xN(-0.1660841f)), t, splat_f32xN(-0.2500161f));
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.12912986f), t, splat_f32xN(0.14180851f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, t, splat_f32xN(0.20002005f)), t, splat_f32xN(0.33333325f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t3, f, t5), f, splat_f32xN(-0.49999988f));
    const f32xN lost = a - (total - 1.0f);
    const f32xN scale = (f32xN)(1073741824u - (total2 - fraction));
    const f32xN scaled = lost * scale;
    const f32xN reciprocal = mul_add_f32xN(mul_add_f32xN(f, splat_f32xN(0.42f), splat_f32xN(-0.52f)), f, splat_f32xN(0.5f));
    const f32xN small = mul_add_f32xN(scaled, reciprocal, k2 * 1.4286068e-06f);
    const f32xN by_polynomial = mul_add_f32xN(k2, splat_f32xN(0.69314575f), f + mul_add_f32xN(t, t6, small));
    const f32xN t7 = select_f32xN(less_f32xN(a, splat_f32xN(__builtin_inff())), by_polynomial, a);
    return select_f32xN(wanted, copysign_f32xN(t7, x), usual);
}

OPSMITH_INLINE f32xN asinh_f32xN(f32xN x) {
    const f32xN a = abs_f32xN(x);
    const f32xN root = sqrt_f32xN(mul_add_f32xN(a, a, splat_f32xN(1.0f)));
    const f32xN t = a * a / (1.0f + root);
    const f32xN total_hi = a + t;
    const f32xN total = 1.0f + total_hi;
    const u32xN total2 = (u32xN)total - 1060439283u;
    const f32xN k = f32xN_from_i32xN((i32xN)total2 >> 23);
    const u32xN fraction = total2 & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t2 = f * f;
    const f32xN t3 = mul_add_f32xN(splat_f32xN(-0.07619065f), t2, splat_f32xN(-0.13248086f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, t2, splat_f32xN(-0.1660841f)), t2, splat_f32xN(-0.2500161f));
    const f32xN t5 = mul_add_f32xN(splat_f32xN(0.12912986f), t2, splat_f32xN(0.14180851f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t5, t2, splat_f32xN(0.20002005f)), t2, splat_f32xN(0.33333325f));
    const f32xN t7 = mul_add_f32xN(mul_add_f32xN(t4, f, t6), f, splat_f32xN(-0.49999988f));
    const f32xN lost = total_hi - (total - 1.0f);
    const f32xN total_lo = t - (total_hi - a);
    const f32xN scale = (f32xN)(1073741824u - (total2 - fraction));
    const f32xN scaled = (lost + total_lo) * scale;
    const f32xN reciprocal = mul_add_f32xN(mul_add_f32xN(f, splat_f32xN(0.42f), splat_f32xN(-0.52f)), f, splat_f32xN(0.5f));
    const f32xN small = mul_add_f32xN(scaled, reciprocal, k * 1.4286068e-06f);
    const f32xN by_polynomial = mul_add_f32xN(k, splat_f32xN(0.69314575f), f + mul_add_f32xN(t2, t7, small));
    const f32xN provisional = copysign_f32xN(by_polynomial, x);
    const m32xN hard_lanes = less_f32xN(splat_f32xN(67108864.0f), a);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return asinh_hard_f32xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_asinh_float32(float x) {
    return lane_f32xN(asinh_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f64xN asinh_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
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
    const f64xN total = 1.0 + a;
    const f64xN k = exponent_f64xN(total);
    const f64xN t = k + 1.0;
    const u64xN entry = (u64xN)total >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN offset_hi = mul_add_f64xN(t, splat_f64xN(0.693147180559663), hi);
    const f64xN factor = scale_f64xN(lookup_f64xN(reciprocals, entry), -k);
    const f64xN r = mul_add_f64xN(a, factor, factor - 1.0);
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t2, splat_f64xN(-0.1250308639807438));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(-0.16666663527832232)), t2, splat_f64xN(-0.25000000001227246));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t2, splat_f64xN(0.14285776955661939));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(0.19999999931564866)), t2, splat_f64xN(0.3333333333335181));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, r, t6), r, splat_f64xN(-0.49999999999999867));
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN offset_lo = mul_add_f64xN(t, splat_f64xN(2.8235290563031577e-13), lo);
    const f64xN small = mul_add_f64xN(t2, t7, offset_lo);
    const f64xN by_table = offset_hi + (r + small);
    const f64xN t8 = select_f64xN(less_f64xN(a, splat_f64xN(__builtin_inf())), by_table, a);
    return select_f64xN(wanted, copysign_f64xN(t8, x), usual);
}

OPSMITH_INLINE f64xN asinh_f64xN(f64xN x) {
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
    const f64xN root = sqrt_f64xN(mul_add_f64xN(a, a, splat_f64xN(1.0)));
    const f64xN t = a * a / (1.0 + root);
    const f64xN total_hi = a + t;
    const f64xN total = 1.0 + total_hi;
    const f64xN k = exponent_f64xN(total);
    const u64xN entry = (u64xN)total >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN offset_hi = mul_add_f64xN(k, splat_f64xN(0.693147180559663), hi);
    const f64xN factor = scale_f64xN(lookup_f64xN(reciprocals, entry), -k);
    const f64xN r = mul_add_f64xN(total_hi, factor, factor - 1.0);
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t2, splat_f64xN(-0.1250308639807438));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(-0.16666663527832232)), t2, splat_f64xN(-0.25000000001227246));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t2, splat_f64xN(0.14285776955661939));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(0.19999999931564866)), t2, splat_f64xN(0.3333333333335181));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, r, t6), r, splat_f64xN(-0.49999999999999867));
    const f64xN total_lo = t - (total_hi - a);
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN offset_lo = mul_add_f64xN(k, splat_f64xN(2.8235290563031577e-13), lo);
    const f64xN small = mul_add_f64xN(t2, t7, mul_add_f64xN(total_lo, factor, offset_lo));
    const f64xN by_table = offset_hi + (r + small);
    const f64xN provisional = copysign_f64xN(by_table, x);
    const m64xN hard_lanes = less_f64xN(splat_f64xN(1.8014398509481984e+16), a);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return asinh_hard_f64xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN asinh_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN a = abs_f64xN(x);
    const f64xN total = 1.0 + a;
    const u64xN total2 = (u64xN)total - UINT64_C(4604544271217802189);
    const f64xN t = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k = t - 4503599627372544.0;
    const f64xN k2 = k + 1.0;
    const u64xN fraction = total2 & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t2 = square * square;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t2, splat_f64xN(0.1818356285141965));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t2, splat_f64xN(0.22222198604917034));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t4, t2, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t5, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN lost = a - (total - 1.0);
    const f64xN scale = (f64xN)(UINT64_C(4611686018427387904) - (total2 - fraction));
    const f64xN scaled = lost * scale;
    const f64xN reciprocal = mul_add_f64xN(mul_add_f64xN(f, splat_f64xN(0.42), splat_f64xN(-0.52)), f, splat_f64xN(0.5));
    const f64xN small = mul_add_f64xN(scaled, reciprocal, k2 * -1.7239444525614835e-13);
    const f64xN by_polynomial = mul_add_f64xN(k2, splat_f64xN(0.6931471805601177), f + mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, small)));
    const f64xN t6 = select_f64xN(less_f64xN(a, splat_f64xN(__builtin_inf())), by_polynomial, a);
    return select_f64xN(wanted, copysign_f64xN(t6, x), usual);
}

OPSMITH_INLINE f64xN asinh_f64xN(f64xN x) {
    const f64xN a = abs_f64xN(x);
    const f64xN root = sqrt_f64xN(mul_add_f64xN(a, a, splat_f64xN(1.0)));
    const f64xN t = a * a / (1.0 + root);
    const f64xN total_hi = a + t;
    const f64xN total = 1.0 + total_hi;
    const u64xN total2 = (u64xN)total - UINT64_C(4604544271217802189);
    const f64xN t2 = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k = t2 - 4503599627372544.0;
    const u64xN fraction = total2 & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t3 = square * square;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t3, splat_f64xN(0.1818356285141965));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t3, splat_f64xN(0.22222198604917034));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t4, t3, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t5, t3, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t6, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN lost = total_hi - (total - 1.0);
    const f64xN total_lo = t - (total_hi - a);
    const f64xN scale = (f64xN)(UINT64_C(4611686018427387904) - (total2 - fraction));
    const f64xN scaled = (lost + total_lo) * scale;
    const f64xN reciprocal = mul_add_f64xN(mul_add_f64xN(f, splat_f64xN(0.42), splat_f64xN(-0.52)), f, splat_f64xN(0.5));
    const f64xN small = mul_add_f64xN(scaled, reciprocal, k * -1.7239444525614835e-13);
    const f64xN by_polynomial = mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, small)));
    const f64xN provisional = copysign_f64xN(by_polynomial, x);
    const m64xN hard_lanes = less_f64xN(splat_f64xN(1.8014398509481984e+16), a);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return asinh_hard_f64xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_asinh_float64(double x) {
    return lane_f64xN(asinh_f64xN(splat_f64xN(x)), 0);
}

/* acosh(x).
 * Method:  log1p(d + sqrt(d^2 + 2 d)) with d = x - 1 and the root refined to a pair;
 *          log(2 x) for a huge x.
 * Domain:  every float. NaN below 1.
 * Error:   under 1.0 ULP. */
#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f32xN acosh_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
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
    const f32xN total = 1.0f + a;
    const f32xN k = exponent_f32xN(total);
    const f32xN t = k + 1.0f;
    const u32xN entry = (u32xN)total >> 18u;
    const f32xN hi = lookup_f32xN(log_hi, entry);
    const f32xN offset_hi = mul_add_f32xN(t, splat_f32xN(0.69314575f), hi);
    const f32xN factor = scale_f32xN(lookup_f32xN(reciprocals, entry), -k);
    const f32xN r = mul_add_f32xN(a, factor, factor - 1.0f);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.24593456f), r, splat_f32xN(0.3334166f));
    const f32xN lo = lookup_f32xN(log_lo, entry);
    const f32xN offset_lo = mul_add_f32xN(t, splat_f32xN(1.4286068e-06f), lo);
    const f32xN small = mul_add_f32xN(r * r, mul_add_f32xN(t2, r, splat_f32xN(-0.5000011f)), offset_lo);
    const f32xN by_table = offset_hi + (r + small);
    const f32xN t3 = select_f32xN(less_f32xN(a, splat_f32xN(__builtin_inff())), by_table, a);
    return select_f32xN(wanted, copysign_f32xN(t3, x), usual);
}

OPSMITH_INLINE f32xN acosh_f32xN(f32xN x) {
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
    const f32xN d = max_f32xN(splat_f32xN(-1.0f), x - 1.0f);
    const f32xN t = d + d;
    const f32xN root = sqrt_f32xN(mul_add_f32xN(d, d, t));
    const f32xN total_hi = root + d;
    const f32xN total = 1.0f + total_hi;
    const f32xN k = exponent_f32xN(total);
    const u32xN entry = (u32xN)total >> 18u;
    const f32xN hi = lookup_f32xN(log_hi, entry);
    const f32xN offset_hi = mul_add_f32xN(k, splat_f32xN(0.69314575f), hi);
    const f32xN factor = scale_f32xN(lookup_f32xN(reciprocals, entry), -k);
    const f32xN r = mul_add_f32xN(total_hi, factor, factor - 1.0f);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.24593456f), r, splat_f32xN(0.3334166f));
    const f32xN total_lo = d - (total_hi - root);
    const f32xN remainder = mul_add_f32xN(d, d, mul_add_f32xN(-root, root, t));
    const f32xN t3 = mul_add_f32xN(root, splat_f32xN(2.0f), splat_f32xN(8.6736174e-19f));
    const f32xN root_lo = remainder / t3;
    const f32xN lo = lookup_f32xN(log_lo, entry);
    const f32xN offset_lo = mul_add_f32xN(k, splat_f32xN(1.4286068e-06f), lo);
    const f32xN small = mul_add_f32xN(r * r, mul_add_f32xN(t2, r, splat_f32xN(-0.5000011f)), mul_add_f32xN(total_lo + root_lo, factor, offset_lo));
    const f32xN by_table = offset_hi + (r + small);
    const f32xN provisional = by_table;
    const m32xN hard_lanes = less_f32xN(splat_f32xN(8388608.0f), x);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return acosh_hard_f32xN(x, provisional, hard_lanes);
}
#elif OPSMITH_HAS_FMA
OPSMITH_OUTLINE f32xN acosh_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN a = abs_f32xN(x);
    const f32xN total = 1.0f + a;
    const u32xN total2 = (u32xN)total - 1060439283u;
    const f32xN k = f32xN_from_i32xN((i32xN)total2 >> 23);
    const f32xN k2 = k + 1.0f;
    const u32xN fraction = total2 & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t = f * f;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.07619065f), t, splat_f32xN(-0.13248086f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, t, splat_f32xN(-0.1660841f)), t, splat_f32xN(-0.2500161f));
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.12912986f), t, splat_f32xN(0.14180851f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, t, splat_f32xN(0.20002005f)), t, splat_f32xN(0.33333325f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t3, f, t5), f, splat_f32xN(-0.49999988f));
    const f32xN lost = a - (total - 1.0f);
    const f32xN scale = (f32xN)(1073741824u - (total2 - fraction));
    const f32xN scaled = lost * scale;
    const f32xN reciprocal = mul_add_f32xN(mul_add_f32xN(f, splat_f32xN(0.42f), splat_f32xN(-0.52f)), f, splat_f32xN(0.5f));
    const f32xN small = mul_add_f32xN(scaled, reciprocal, k2 * 1.4286068e-06f);
    const f32xN by_polynomial = mul_add_f32xN(k2, splat_f32xN(0.69314575f), f + mul_add_f32xN(t, t6, small));
    const f32xN t7 = select_f32xN(less_f32xN(a, splat_f32xN(__builtin_inff())), by_polynomial, a);
    return select_f32xN(wanted, copysign_f32xN(t7, x), usual);
}

OPSMITH_INLINE f32xN acosh_f32xN(f32xN x) {
    const f32xN d = max_f32xN(splat_f32xN(-1.0f), x - 1.0f);
    const f32xN t = d + d;
    const f32xN root = sqrt_f32xN(mul_add_f32xN(d, d, t));
    const f32xN total_hi = root + d;
    const f32xN total = 1.0f + total_hi;
    const u32xN total2 = (u32xN)total - 1060439283u;
    const f32xN k = f32xN_from_i32xN((i32xN)total2 >> 23);
    const u32xN fraction = total2 & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t2 = f * f;
    const f32xN t3 = mul_add_f32xN(splat_f32xN(-0.07619065f), t2, splat_f32xN(-0.13248086f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, t2, splat_f32xN(-0.1660841f)), t2, splat_f32xN(-0.2500161f));
    const f32xN t5 = mul_add_f32xN(splat_f32xN(0.12912986f), t2, splat_f32xN(0.14180851f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t5, t2, splat_f32xN(0.20002005f)), t2, splat_f32xN(0.33333325f));
    const f32xN t7 = mul_add_f32xN(mul_add_f32xN(t4, f, t6), f, splat_f32xN(-0.49999988f));
    const f32xN lost = total_hi - (total - 1.0f);
    const f32xN total_lo = d - (total_hi - root);
    const f32xN remainder = mul_add_f32xN(d, d, mul_add_f32xN(-root, root, t));
    const f32xN t8 = mul_add_f32xN(root, splat_f32xN(2.0f), splat_f32xN(8.6736174e-19f));
    const f32xN root_lo = remainder / t8;
    const f32xN scale = (f32xN)(1073741824u - (total2 - fraction));
    const f32xN scaled = (lost + (total_lo + root_lo)) * scale;
    const f32xN reciprocal = mul_add_f32xN(mul_add_f32xN(f, splat_f32xN(0.42f), splat_f32xN(-0.52f)), f, splat_f32xN(0.5f));
    const f32xN small = mul_add_f32xN(scaled, reciprocal, k * 1.4286068e-06f);
    const f32xN by_polynomial = mul_add_f32xN(k, splat_f32xN(0.69314575f), f + mul_add_f32xN(t2, t7, small));
    const f32xN provisional = by_polynomial;
    const m32xN hard_lanes = less_f32xN(splat_f32xN(8388608.0f), x);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return acosh_hard_f32xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN acosh_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN a = abs_f32xN(x);
    const f32xN total = 1.0f + a;
    const u32xN total2 = (u32xN)total - 1060439283u;
    const f32xN k = f32xN_from_i32xN((i32xN)total2 >> 23);
    const f32xN k2 = k + 1.0f;
    const u32xN fraction = total2 & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t = f * f;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.07619065f), t, splat_f32xN(-0.13248086f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, t, splat_f32xN(-0.1660841f)), t, splat_f32xN(-0.2500161f));
    const f32xN t4 = mul_add_f32xN(splat_f32xN(0.12912986f), t, splat_f32xN(0.14180851f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, t, splat_f32xN(0.20002005f)), t, splat_f32xN(0.33333325f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t3, f, t5), f, splat_f32xN(-0.49999988f));
    const f32xN lost = a - (total - 1.0f);
    const f32xN scale = (f32xN)(1073741824u - (total2 - fraction));
    const f32xN scaled = lost * scale;
    const f32xN reciprocal = mul_add_f32xN(mul_add_f32xN(f, splat_f32xN(0.42f), splat_f32xN(-0.52f)), f, splat_f32xN(0.5f));
    const f32xN small = mul_add_f32xN(scaled, reciprocal, k2 * 1.4286068e-06f);
    const f32xN by_polynomial = mul_add_f32xN(k2, splat_f32xN(0.69314575f), f + mul_add_f32xN(t, t6, small));
    const f32xN t7 = select_f32xN(less_f32xN(a, splat_f32xN(__builtin_inff())), by_polynomial, a);
    return select_f32xN(wanted, copysign_f32xN(t7, x), usual);
}

OPSMITH_INLINE f32xN acosh_f32xN(f32xN x) {
    const f32xN d = max_f32xN(splat_f32xN(-1.0f), x - 1.0f);
    const f32xN t = d + d;
    const f32xN root = sqrt_f32xN(mul_add_f32xN(d, d, t));
    const f32xN total_hi = root + d;
    const f32xN total = 1.0f + total_hi;
    const u32xN total2 = (u32xN)total - 1060439283u;
    const f32xN k = f32xN_from_i32xN((i32xN)total2 >> 23);
    const u32xN fraction = total2 & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t2 = f * f;
    const f32xN t3 = mul_add_f32xN(splat_f32xN(-0.07619065f), t2, splat_f32xN(-0.13248086f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, t2, splat_f32xN(-0.1660841f)), t2, splat_f32xN(-0.2500161f));
    const f32xN t5 = mul_add_f32xN(splat_f32xN(0.12912986f), t2, splat_f32xN(0.14180851f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t5, t2, splat_f32xN(0.20002005f)), t2, splat_f32xN(0.33333325f));
    const f32xN t7 = mul_add_f32xN(mul_add_f32xN(t4, f, t6), f, splat_f32xN(-0.49999988f));
    const f32xN lost = total_hi - (total - 1.0f);
    const f32xN total_lo = d - (total_hi - root);
    const f32xN t8 = root * root;
    const f32xN t9 = (f32xN)((u32xN)root & 4294963200u);
    const f32xN t10 = root - t9;
    const f32xN remainder = mul_add_f32xN(d, d, t - t8 - (t9 * t9 - t8 + t9 * t10 + t10 * t9 + t10 * t10));
    const f32xN t11 = mul_add_f32xN(root, splat_f32xN(2.0f), splat_f32xN(8.6736174e-19f));
    const f32xN root_lo = remainder / t11;
    const f32xN scale = (f32xN)(1073741824u - (total2 - fraction));
    const f32xN scaled = (lost + (total_lo + root_lo)) * scale;
    const f32xN reciprocal = mul_add_f32xN(mul_add_f32xN(f, splat_f32xN(0.42f), splat_f32xN(-0.52f)), f, splat_f32xN(0.5f));
    const f32xN small = mul_add_f32xN(scaled, reciprocal, k * 1.4286068e-06f);
    const f32xN by_polynomial = mul_add_f32xN(k, splat_f32xN(0.69314575f), f + mul_add_f32xN(t2, t7, small));
    const f32xN provisional = by_polynomial;
    const m32xN hard_lanes = less_f32xN(splat_f32xN(8388608.0f), x);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return acosh_hard_f32xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_acosh_float32(float x) {
    return lane_f32xN(acosh_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f64xN acosh_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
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
    const f64xN total = 1.0 + a;
    const f64xN k = exponent_f64xN(total);
    const f64xN t = k + 1.0;
    const u64xN entry = (u64xN)total >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN offset_hi = mul_add_f64xN(t, splat_f64xN(0.693147180559663), hi);
    const f64xN factor = scale_f64xN(lookup_f64xN(reciprocals, entry), -k);
    const f64xN r = mul_add_f64xN(a, factor, factor - 1.0);
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t2, splat_f64xN(-0.1250308639807438));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(-0.16666663527832232)), t2, splat_f64xN(-0.25000000001227246));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t2, splat_f64xN(0.14285776955661939));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(0.19999999931564866)), t2, splat_f64xN(0.3333333333335181));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, r, t6), r, splat_f64xN(-0.49999999999999867));
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN offset_lo = mul_add_f64xN(t, splat_f64xN(2.8235290563031577e-13), lo);
    const f64xN small = mul_add_f64xN(t2, t7, offset_lo);
    const f64xN by_table = offset_hi + (r + small);
    const f64xN t8 = select_f64xN(less_f64xN(a, splat_f64xN(__builtin_inf())), by_table, a);
    return select_f64xN(wanted, copysign_f64xN(t8, x), usual);
}

OPSMITH_INLINE f64xN acosh_f64xN(f64xN x) {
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
    const f64xN d = max_f64xN(splat_f64xN(-1.0), x - 1.0);
    const f64xN t = d + d;
    const f64xN root = sqrt_f64xN(mul_add_f64xN(d, d, t));
    const f64xN total_hi = root + d;
    const f64xN total = 1.0 + total_hi;
    const f64xN k = exponent_f64xN(total);
    const u64xN entry = (u64xN)total >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN offset_hi = mul_add_f64xN(k, splat_f64xN(0.693147180559663), hi);
    const f64xN factor = scale_f64xN(lookup_f64xN(reciprocals, entry), -k);
    const f64xN r = mul_add_f64xN(total_hi, factor, factor - 1.0);
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t2, splat_f64xN(-0.1250308639807438));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(-0.16666663527832232)), t2, splat_f64xN(-0.25000000001227246));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t2, splat_f64xN(0.14285776955661939));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(0.19999999931564866)), t2, splat_f64xN(0.3333333333335181));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, r, t6), r, splat_f64xN(-0.49999999999999867));
    const f64xN total_lo = d - (total_hi - root);
    const f64xN remainder = mul_add_f64xN(d, d, mul_add_f64xN(-root, root, t));
    const f64xN t8 = mul_add_f64xN(root, splat_f64xN(2.0), splat_f64xN(8.673617379884035e-19));
    const f64xN root_lo = remainder / t8;
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN offset_lo = mul_add_f64xN(k, splat_f64xN(2.8235290563031577e-13), lo);
    const f64xN small = mul_add_f64xN(t2, t7, mul_add_f64xN(total_lo + root_lo, factor, offset_lo));
    const f64xN by_table = offset_hi + (r + small);
    const f64xN provisional = by_table;
    const m64xN hard_lanes = less_f64xN(splat_f64xN(4503599627370496.0), x);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return acosh_hard_f64xN(x, provisional, hard_lanes);
}
#elif OPSMITH_HAS_FMA
OPSMITH_OUTLINE f64xN acosh_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN a = abs_f64xN(x);
    const f64xN total = 1.0 + a;
    const u64xN total2 = (u64xN)total - UINT64_C(4604544271217802189);
    const f64xN t = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k = t - 4503599627372544.0;
    const f64xN k2 = k + 1.0;
    const u64xN fraction = total2 & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t2 = square * square;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t2, splat_f64xN(0.1818356285141965));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t2, splat_f64xN(0.22222198604917034));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t4, t2, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t5, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN lost = a - (total - 1.0);
    const f64xN scale = (f64xN)(UINT64_C(4611686018427387904) - (total2 - fraction));
    const f64xN scaled = lost * scale;
    const f64xN reciprocal = mul_add_f64xN(mul_add_f64xN(f, splat_f64xN(0.42), splat_f64xN(-0.52)), f, splat_f64xN(0.5));
    const f64xN small = mul_add_f64xN(scaled, reciprocal, k2 * -1.7239444525614835e-13);
    const f64xN by_polynomial = mul_add_f64xN(k2, splat_f64xN(0.6931471805601177), f + mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, small)));
    const f64xN t6 = select_f64xN(less_f64xN(a, splat_f64xN(__builtin_inf())), by_polynomial, a);
    return select_f64xN(wanted, copysign_f64xN(t6, x), usual);
}

OPSMITH_INLINE f64xN acosh_f64xN(f64xN x) {
    const f64xN d = max_f64xN(splat_f64xN(-1.0), x - 1.0);
    const f64xN t = d + d;
    const f64xN root = sqrt_f64xN(mul_add_f64xN(d, d, t));
    const f64xN total_hi = root + d;
    const f64xN total = 1.0 + total_hi;
    const u64xN total2 = (u64xN)total - UINT64_C(4604544271217802189);
    const f64xN t2 = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k = t2 - 4503599627372544.0;
    const u64xN fraction = total2 & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t3 = square * square;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t3, splat_f64xN(0.1818356285141965));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t3, splat_f64xN(0.22222198604917034));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t4, t3, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t5, t3, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t6, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN lost = total_hi - (total - 1.0);
    const f64xN total_lo = d - (total_hi - root);
    const f64xN remainder = mul_add_f64xN(d, d, mul_add_f64xN(-root, root, t));
    const f64xN t7 = mul_add_f64xN(root, splat_f64xN(2.0), splat_f64xN(8.673617379884035e-19));
    const f64xN root_lo = remainder / t7;
    const f64xN scale = (f64xN)(UINT64_C(4611686018427387904) - (total2 - fraction));
    const f64xN scaled = (lost + (total_lo + root_lo)) * scale;
    const f64xN reciprocal = mul_add_f64xN(mul_add_f64xN(f, splat_f64xN(0.42), splat_f64xN(-0.52)), f, splat_f64xN(0.5));
    const f64xN small = mul_add_f64xN(scaled, reciprocal, k * -1.7239444525614835e-13);
    const f64xN by_polynomial = mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, small)));
    const f64xN provisional = by_polynomial;
    const m64xN hard_lanes = less_f64xN(splat_f64xN(4503599627370496.0), x);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return acosh_hard_f64xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN acosh_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN a = abs_f64xN(x);
    const f64xN total = 1.0 + a;
    const u64xN total2 = (u64xN)total - UINT64_C(4604544271217802189);
    const f64xN t = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k = t - 4503599627372544.0;
    const f64xN k2 = k + 1.0;
    const u64xN fraction = total2 & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t2 = square * square;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t2, splat_f64xN(0.1818356285141965));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t2, splat_f64xN(0.22222198604917034));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t4, t2, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t5, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN lost = a - (total - 1.0);
    const f64xN scale = (f64xN)(UINT64_C(4611686018427387904) - (total2 - fraction));
    const f64xN scaled = lost * scale;
    const f64xN reciprocal = mul_add_f64xN(mul_add_f64xN(f, splat_f64xN(0.42), splat_f64xN(-0.52)), f, splat_f64xN(0.5));
    const f64xN small = mul_add_f64xN(scaled, reciprocal, k2 * -1.7239444525614835e-13);
    const f64xN by_polynomial = mul_add_f64xN(k2, splat_f64xN(0.6931471805601177), f + mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, small)));
    const f64xN t6 = select_f64xN(less_f64xN(a, splat_f64xN(__builtin_inf())), by_polynomial, a);
    return select_f64xN(wanted, copysign_f64xN(t6, x), usual);
}

OPSMITH_INLINE f64xN acosh_f64xN(f64xN x) {
    const f64xN d = max_f64xN(splat_f64xN(-1.0), x - 1.0);
    const f64xN t = d + d;
    const f64xN root = sqrt_f64xN(mul_add_f64xN(d, d, t));
    const f64xN total_hi = root + d;
    const f64xN total = 1.0 + total_hi;
    const u64xN total2 = (u64xN)total - UINT64_C(4604544271217802189);
    const f64xN t2 = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k = t2 - 4503599627372544.0;
    const u64xN fraction = total2 & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t3 = square * square;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t3, splat_f64xN(0.1818356285141965));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t3, splat_f64xN(0.22222198604917034));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t4, t3, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t5, t3, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t6, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN lost = total_hi - (total - 1.0);
    const f64xN total_lo = d - (total_hi - root);
    const f64xN t7 = root * root;
    const f64xN t8 = (f64xN)((u64xN)root & UINT64_C(18446744073575333888));
    const f64xN t9 = root - t8;
    const f64xN remainder = mul_add_f64xN(d, d, t - t7 - (t8 * t8 - t7 + t8 * t9 + t9 * t8 + t9 * t9));
    const f64xN t10 = mul_add_f64xN(root, splat_f64xN(2.0), splat_f64xN(8.673617379884035e-19));
    const f64xN root_lo = remainder / t10;
    const f64xN scale = (f64xN)(UINT64_C(4611686018427387904) - (total2 - fraction));
    const f64xN scaled = (lost + (total_lo + root_lo)) * scale;
    const f64xN reciprocal = mul_add_f64xN(mul_add_f64xN(f, splat_f64xN(0.42), splat_f64xN(-0.52)), f, splat_f64xN(0.5));
    const f64xN small = mul_add_f64xN(scaled, reciprocal, k * -1.7239444525614835e-13);
    const f64xN by_polynomial = mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, small)));
    const f64xN provisional = by_polynomial;
    const m64xN hard_lanes = less_f64xN(splat_f64xN(4503599627370496.0), x);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return acosh_hard_f64xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_acosh_float64(double x) {
    return lane_f64xN(acosh_f64xN(splat_f64xN(x)), 0);
}

/* atanh(x).
 * Method:  log1p(2 a / (1 - a)) / 2 with a = |x|, corrected for the rounding of the ratio.
 * Domain:  every float. Infinite at -1 and 1, NaN beyond; -0 stays -0.
 * Error:   under 1.4 ULP. */
#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f32xN atanh_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN t = select_f32xN(equal_f32xN(abs_f32xN(x), splat_f32xN(1.0f)), x * __builtin_inff(), splat_f32xN(__builtin_nanf("")));
    return select_f32xN(wanted, t, usual);
}

OPSMITH_INLINE f32xN atanh_f32xN(f32xN x) {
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
    const f32xN t = a + a;
    const f32xN ratio = t / (1.0f - a);
    const f32xN total = 1.0f + ratio;
    const f32xN k = exponent_f32xN(total);
    const u32xN entry = (u32xN)total >> 18u;
    const f32xN hi = lookup_f32xN(log_hi, entry);
    const f32xN offset_hi = mul_add_f32xN(k, splat_f32xN(0.69314575f), hi);
    const f32xN factor = scale_f32xN(lookup_f32xN(reciprocals, entry), -k);
    const f32xN r = mul_add_f32xN(ratio, factor, factor - 1.0f);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.24593456f), r, splat_f32xN(0.3334166f));
    const f32xN remainder = mul_add_f32xN(ratio, a, t - ratio);
    const f32xN lo = lookup_f32xN(log_lo, entry);
    const f32xN offset_lo = mul_add_f32xN(k, splat_f32xN(1.4286068e-06f), lo);
    const f32xN small = mul_add_f32xN(r * r, mul_add_f32xN(t2, r, splat_f32xN(-0.5000011f)), mul_add_f32xN(remainder, factor, offset_lo));
    const f32xN by_table = offset_hi + (r + small);
    const f32xN provisional = by_table * copysign_f32xN(splat_f32xN(0.5f), x);
    const m32xN hard_lanes = less_equal_f32xN(splat_f32xN(1.0f), a);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return atanh_hard_f32xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN atanh_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN t = select_f32xN(equal_f32xN(abs_f32xN(x), splat_f32xN(1.0f)), x * __builtin_inff(), splat_f32xN(__builtin_nanf("")));
    return select_f32xN(wanted, t, usual);
}

OPSMITH_INLINE f32xN atanh_f32xN(f32xN x) {
    const f32xN a = abs_f32xN(x);
    const f32xN t = a + a;
    const f32xN ratio = t / (1.0f - a);
    const f32xN total = 1.0f + ratio;
    const u32xN total2 = (u32xN)total - 1060439283u;
    const f32xN k = f32xN_from_i32xN((i32xN)total2 >> 23);
    const u32xN fraction = total2 & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const f32xN t2 = f * f;
    const f32xN t3 = mul_add_f32xN(splat_f32xN(-0.07619065f), t2, splat_f32xN(-0.13248086f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, t2, splat_f32xN(-0.1660841f)), t2, splat_f32xN(-0.2500161f));
    const f32xN t5 = mul_add_f32xN(splat_f32xN(0.12912986f), t2, splat_f32xN(0.14180851f));
    const f32xN t6 = mul_add_f32xN(mul_add_f32xN(t5, t2, splat_f32xN(0.20002005f)), t2, splat_f32xN(0.33333325f));
    const f32xN t7 = mul_add_f32xN(mul_add_f32xN(t4, f, t6), f, splat_f32xN(-0.49999988f));
    const f32xN lost = ratio - (total - 1.0f);
    const f32xN remainder = mul_add_f32xN(ratio, a, t - ratio);
    const f32xN scale = (f32xN)(1073741824u - (total2 - fraction));
    const f32xN scaled = (lost + remainder) * scale;
    const f32xN reciprocal = mul_add_f32xN(mul_add_f32xN(f, splat_f32xN(0.42f), splat_f32xN(-0.52f)), f, splat_f32xN(0.5f));
    const f32xN small = mul_add_f32xN(scaled, reciprocal, k * 1.4286068e-06f);
    const f32xN by_polynomial = mul_add_f32xN(k, splat_f32xN(0.69314575f), f + mul_add_f32xN(t2, t7, small));
    const f32xN provisional = by_polynomial * copysign_f32xN(splat_f32xN(0.5f), x);
    const m32xN hard_lanes = less_equal_f32xN(splat_f32xN(1.0f), a);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return atanh_hard_f32xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_atanh_float32(float x) {
    return lane_f32xN(atanh_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f64xN atanh_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN t = select_f64xN(equal_f64xN(abs_f64xN(x), splat_f64xN(1.0)), x * __builtin_inf(), splat_f64xN(__builtin_nan("")));
    return select_f64xN(wanted, t, usual);
}

OPSMITH_INLINE f64xN atanh_f64xN(f64xN x) {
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
    const f64xN t = a + a;
    const f64xN ratio = t / (1.0 - a);
    const f64xN total = 1.0 + ratio;
    const f64xN k = exponent_f64xN(total);
    const u64xN entry = (u64xN)total >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN offset_hi = mul_add_f64xN(k, splat_f64xN(0.693147180559663), hi);
    const f64xN factor = scale_f64xN(lookup_f64xN(reciprocals, entry), -k);
    const f64xN r = mul_add_f64xN(ratio, factor, factor - 1.0);
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t2, splat_f64xN(-0.1250308639807438));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(-0.16666663527832232)), t2, splat_f64xN(-0.25000000001227246));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t2, splat_f64xN(0.14285776955661939));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(0.19999999931564866)), t2, splat_f64xN(0.3333333333335181));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, r, t6), r, splat_f64xN(-0.49999999999999867));
    const f64xN remainder = mul_add_f64xN(ratio, a, t - ratio);
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN offset_lo = mul_add_f64xN(k, splat_f64xN(2.8235290563031577e-13), lo);
    const f64xN small = mul_add_f64xN(t2, t7, mul_add_f64xN(remainder, factor, offset_lo));
    const f64xN by_table = offset_hi + (r + small);
    const f64xN provisional = by_table * copysign_f64xN(splat_f64xN(0.5), x);
    const m64xN hard_lanes = less_equal_f64xN(splat_f64xN(1.0), a);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return atanh_hard_f64xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN atanh_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN t = select_f64xN(equal_f64xN(abs_f64xN(x), splat_f64xN(1.0)), x * __builtin_inf(), splat_f64xN(__builtin_nan("")));
    return select_f64xN(wanted, t, usual);
}

OPSMITH_INLINE f64xN atanh_f64xN(f64xN x) {
    const f64xN a = abs_f64xN(x);
    const f64xN t = a + a;
    const f64xN ratio = t / (1.0 - a);
    const f64xN total = 1.0 + ratio;
    const u64xN total2 = (u64xN)total - UINT64_C(4604544271217802189);
    const f64xN t2 = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k = t2 - 4503599627372544.0;
    const u64xN fraction = total2 & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t3 = square * square;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t3, splat_f64xN(0.1818356285141965));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t3, splat_f64xN(0.22222198604917034));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t4, t3, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t5, t3, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t6, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN lost = ratio - (total - 1.0);
    const f64xN remainder = mul_add_f64xN(ratio, a, t - ratio);
    const f64xN scale = (f64xN)(UINT64_C(4611686018427387904) - (total2 - fraction));
    const f64xN scaled = (lost + remainder) * scale;
    const f64xN reciprocal = mul_add_f64xN(mul_add_f64xN(f, splat_f64xN(0.42), splat_f64xN(-0.52)), f, splat_f64xN(0.5));
    const f64xN small = mul_add_f64xN(scaled, reciprocal, k * -1.7239444525614835e-13);
    const f64xN by_polynomial = mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, small)));
    const f64xN provisional = by_polynomial * copysign_f64xN(splat_f64xN(0.5), x);
    const m64xN hard_lanes = less_equal_f64xN(splat_f64xN(1.0), a);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return atanh_hard_f64xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_atanh_float64(double x) {
    return lane_f64xN(atanh_f64xN(splat_f64xN(x)), 0);
}

#endif
