/* Generated from stdlib/math/log.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_LOG_H
#define OPSMITH_MATH_LOG_H

#include "opsmith/vector.h"

/* log(x).
 * Method:  x = 2^k (1 + f); a polynomial in f (float64: in f / (2 + f)) gives log(1 + f).
 *          With AVX-512, a table brings 1 + f near 1, and the degree is 4 (float64: 10).
 * Domain:  every float. -inf at either zero, NaN below.
 * Error:   under 1.0 ULP. */
#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f32xN log_f32xN(f32xN x) {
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
    const f32xN k = exponent_f32xN(x);
    const f32xN mantissa = mantissa_f32xN(x);
    const u32xN entry = (u32xN)mantissa >> 18u;
    const f32xN hi = lookup_f32xN(log_hi, entry);
    const f32xN reciprocal = lookup_f32xN(reciprocals, entry);
    const f32xN r = mul_add_f32xN(mantissa, reciprocal, splat_f32xN(-1.0f));
    const f32xN t = mul_add_f32xN(splat_f32xN(-0.24593456f), r, splat_f32xN(0.3334166f));
    const f32xN lo = lookup_f32xN(log_lo, entry);
    const f32xN small = mul_add_f32xN(r * r, mul_add_f32xN(t, r, splat_f32xN(-0.5000011f)), mul_add_f32xN(k, splat_f32xN(1.4286068e-06f), lo));
    return mul_add_f32xN(k, splat_f32xN(0.69314575f), hi) + (r + small);
}
#else
OPSMITH_OUTLINE f32xN log_harder_f32xN(f32xN x, f32xN usual, m32xN wanted) {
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
    const f32xN t7 = mul_add_f32xN(k, splat_f32xN(0.69314575f), f + mul_add_f32xN(t, t6, k * 1.4286068e-06f));
    return select_f32xN(wanted, t7, usual);
}

OPSMITH_OUTLINE f32xN log_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f32xN t = select_f32xN(equal_f32xN(x, splat_f32xN(0.0f)), splat_f32xN(-__builtin_inff()), splat_f32xN(__builtin_nanf("")));
    const m32xN t2 = and_m32xN(less_f32xN(splat_f32xN(0.0f), x), less_f32xN(x, splat_f32xN(1.1754944e-38f)));
    const f32xN provisional = select_f32xN(wanted, t, usual);
    const m32xN hard_lanes = and_m32xN(wanted, t2);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return log_harder_f32xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f32xN log_f32xN(f32xN x) {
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
    const f32xN t7 = mul_add_f32xN(k, splat_f32xN(0.69314575f), f + mul_add_f32xN(t, t6, k * 1.4286068e-06f));
    const f32xN least = x - 3.4028235e+38f;
    const f32xN normal = max_f32xN(t7, least);
    const f32xN provisional = normal;
    const m32xN hard_lanes = less_f32xN(x, splat_f32xN(1.1754944e-38f));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return log_hard_f32xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_log_float32(float x) {
    return lane_f32xN(log_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f64xN log_f64xN(f64xN x) {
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
    const f64xN k = exponent_f64xN(x);
    const f64xN mantissa = mantissa_f64xN(x);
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
    return mul_add_f64xN(k, splat_f64xN(0.693147180559663), hi) + (r + small);
}
#else
OPSMITH_OUTLINE f64xN log_harder_f64xN(f64xN x, f64xN usual, m64xN wanted) {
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
    const f64xN t5 = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, k * -1.7239444525614835e-13));
    return select_f64xN(wanted, mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + t5), usual);
}

OPSMITH_OUTLINE f64xN log_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN t = select_f64xN(equal_f64xN(x, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), splat_f64xN(__builtin_nan("")));
    const m64xN t2 = and_m64xN(less_f64xN(splat_f64xN(0.0), x), less_f64xN(x, splat_f64xN(2.2250738585072014e-308)));
    const f64xN provisional = select_f64xN(wanted, t, usual);
    const m64xN hard_lanes = and_m64xN(wanted, t2);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return log_harder_f64xN(x, provisional, hard_lanes);
}

OPSMITH_INLINE f64xN log_f64xN(f64xN x) {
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
    const f64xN t5 = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, k * -1.7239444525614835e-13));
    const f64xN least = x - 1.7976931348623157e+308;
    const f64xN normal = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + t5), least);
    const f64xN provisional = normal;
    const m64xN hard_lanes = less_f64xN(x, splat_f64xN(2.2250738585072014e-308));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return log_hard_f64xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_log_float64(double x) {
    return lane_f64xN(log_f64xN(splat_f64xN(x)), 0);
}

#endif
