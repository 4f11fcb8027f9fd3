/* Generated from stdlib/math/sinh.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_SINH_H
#define OPSMITH_MATH_SINH_H

#include "opsmith/vector.h"

/* sinh(x).
 * Method:  sinh(k ln 2) cosh(r) + cosh(k ln 2) sinh(r), by two polynomials and no division.
 * Domain:  every float. Infinite past 89.41 (float64: 710.47); -0 stays -0.
 * Error:   under 1.5 ULP. */
OPSMITH_INLINE f32xN sinh_f32xN(f32xN x) {
    const f32xN t = min_f32xN(splat_f32xN(89.5f), abs_f32xN(x));
    const f32xN shifted = mul_add_f32xN(t, splat_f32xN(1.442695f), splat_f32xN(12583037.0f));
    const f32xN scale = (f32xN)((u32xN)shifted << 23u);
    const u32xN limited = (u32xN)min_f32xN(splat_f32xN(1073741800.0f), scale);
    const f32xN down = (f32xN)(3170893824u - (limited + limited));
    const f32xN total = 2.0f + down;
    const f32xN k = shifted - 12583037.0f;
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), t);
    const f32xN difference = 2.0f - down;
    const f32xN head = mul_add_f32xN(total, r_hi, difference);
    const f32xN r = mul_add_f32xN(k, splat_f32xN(-1.4286068e-06f), r_hi);
    const f32xN square = r * r;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.00019974097f), square, splat_f32xN(0.008333175f));
    const f32xN odd = mul_add_f32xN(r * square, mul_add_f32xN(t2, square, splat_f32xN(0.16666667f)), k * -1.4286068e-06f);
    const f32xN t3 = mul_add_f32xN(splat_f32xN(0.0013935429f), square, splat_f32xN(0.04166646f));
    const f32xN even = square * mul_add_f32xN(t3, square, splat_f32xN(0.5f));
    return (head + mul_add_f32xN(total, odd, difference * even)) * copysign_f32xN(scale, x);
}

OPSMITH_INLINE float opsmith_sinh_float32(float x) {
    return lane_f32xN(sinh_f32xN(splat_f32xN(x)), 0);
}

OPSMITH_INLINE f64xN sinh_f64xN(f64xN x) {
    const f64xN t = min_f64xN(splat_f64xN(710.6), abs_f64xN(x));
    const f64xN shifted = mul_add_f64xN(t, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441056765.0));
    const f64xN scale = (f64xN)((u64xN)shifted << UINT64_C(52));
    const u64xN limited = (u64xN)min_f64xN(splat_f64xN(1073741824.0), scale);
    const f64xN down = (f64xN)(UINT64_C(13808036457517940736) - (limited + limited));
    const f64xN total = 2.0 + down;
    const f64xN k = shifted - 6755399441056765.0;
    const f64xN r_hi = mul_add_f64xN(k, splat_f64xN(-0.6931471805601177), t);
    const f64xN difference = 2.0 - down;
    const f64xN head = mul_add_f64xN(total, r_hi, difference);
    const f64xN r = mul_add_f64xN(k, splat_f64xN(1.7239444525614835e-13), r_hi);
    const f64xN square = r * r;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(2.5109320102287013e-08), square, splat_f64xN(2.7557243453258704e-06));
    const f64xN t3 = mul_add_f64xN(mul_add_f64xN(t2, square, splat_f64xN(0.00019841269886815285)), square, splat_f64xN(0.008333333333321386));
    const f64xN odd = mul_add_f64xN(r * square, mul_add_f64xN(t3, square, splat_f64xN(0.16666666666666677)), k * 1.7239444525614835e-13);
    const f64xN t4 = mul_add_f64xN(splat_f64xN(2.7631806359006283e-07), square, splat_f64xN(2.480148851373418e-05));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t4, square, splat_f64xN(0.001388888894835127)), square, splat_f64xN(0.04166666666651048));
    const f64xN even = square * mul_add_f64xN(t5, square, splat_f64xN(0.5000000000000013));
    return (head + mul_add_f64xN(total, odd, difference * even)) * copysign_f64xN(scale, x);
}

OPSMITH_INLINE double opsmith_sinh_float64(double x) {
    return lane_f64xN(sinh_f64xN(splat_f64xN(x)), 0);
}

/* cosh(x).
 * Method:  cosh(k ln 2) cosh(r) + sinh(k ln 2) sinh(r), with the polynomials of sinh.
 *          With AVX-512, h + 1 / 4h, where h = e^|x| / 2.
 * Domain:  every float. +inf past 89.41 (float64: 710.47).
 * Error:   under 1.5 ULP. */
#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f32xN cosh_f32xN(f32xN x) {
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
    const f32xN t = min_f32xN(splat_f32xN(89.5f), abs_f32xN(x));
    const f32xN shifted = mul_add_f32xN(t, splat_f32xN(1.442695f), splat_f32xN(393216.0f));
    const u32xN t2 = (u32xN)shifted;
    const f32xN power = lookup_f32xN(powers, t2);
    const f32xN k = shifted - 393216.0f;
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), t);
    const f32xN miss = lookup_f32xN(misses, t2);
    const f32xN r_lo = mul_add_f32xN(k, splat_f32xN(-1.4286068e-06f), miss);
    const f32xN r = r_hi + r_lo;
    const f32xN t3 = mul_add_f32xN(splat_f32xN(0.16666692f), r, splat_f32xN(0.5000037f));
    const f32xN excess = r_hi + mul_add_f32xN(r * r, t3, r_lo);
    const f32xN half = scale_f32xN(mul_add_f32xN(power, excess, power), k - 1.0f);
    return half + 0.25f / half;
}
#else
OPSMITH_INLINE f32xN cosh_f32xN(f32xN x) {
    const f32xN t = min_f32xN(splat_f32xN(89.5f), abs_f32xN(x));
    const f32xN shifted = mul_add_f32xN(t, splat_f32xN(1.442695f), splat_f32xN(12583037.0f));
    const f32xN scale = (f32xN)((u32xN)shifted << 23u);
    const u32xN limited = (u32xN)min_f32xN(splat_f32xN(1073741800.0f), scale);
    const f32xN down = (f32xN)(3170893824u - (limited + limited));
    const f32xN difference = 2.0f - down;
    const f32xN k = shifted - 12583037.0f;
    const f32xN r_hi = mul_add_f32xN(k, splat_f32xN(-0.69314575f), t);
    const f32xN head = mul_add_f32xN(difference, r_hi, down);
    const f32xN r = mul_add_f32xN(k, splat_f32xN(-1.4286068e-06f), r_hi);
    const f32xN square = r * r;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.00019974097f), square, splat_f32xN(0.008333175f));
    const f32xN odd = mul_add_f32xN(r * square, mul_add_f32xN(t2, square, splat_f32xN(0.16666667f)), k * -1.4286068e-06f);
    const f32xN total = 2.0f + down;
    const f32xN t3 = mul_add_f32xN(splat_f32xN(0.0013935429f), square, splat_f32xN(0.04166646f));
    const f32xN even = square * mul_add_f32xN(t3, square, splat_f32xN(0.5f));
    const f32xN by_polynomials = (2.0f + (head + mul_add_f32xN(difference, odd, total * even))) * scale;
    return by_polynomials;
}
#endif

OPSMITH_INLINE float opsmith_cosh_float32(float x) {
    return lane_f32xN(cosh_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f64xN cosh_f64xN(f64xN x) {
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
    const f64xN t = min_f64xN(splat_f64xN(710.6), abs_f64xN(x));
    const f64xN shifted = mul_add_f64xN(t, splat_f64xN(1.4426950408889634), splat_f64xN(422212465065984.0));
    const u64xN t2 = (u64xN)shifted;
    const f64xN power = lookup_f64xN(powers, t2);
    const f64xN k = shifted - 422212465065984.0;
    const f64xN r_hi = mul_add_f64xN(k, splat_f64xN(-0.6931471805601177), t);
    const f64xN miss = lookup_f64xN(misses, t2);
    const f64xN r_lo = mul_add_f64xN(k, splat_f64xN(1.7239444525614835e-13), miss);
    const f64xN r = r_hi + r_lo;
    const f64xN t3 = r * r;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.001388910462754362), t3, splat_f64xN(0.04166666666130509));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.00019841458558034485), t3, splat_f64xN(0.008333333332975012));
    const f64xN t6 = mul_add_f64xN(t4, r, mul_add_f64xN(t5, t3, splat_f64xN(0.16666666666666669)));
    const f64xN t7 = mul_add_f64xN(t3, mul_add_f64xN(t6, r, splat_f64xN(0.5000000000000003)), r_lo);
    const f64xN excess = r_hi + t7;
    const f64xN half = scale_f64xN(mul_add_f64xN(power, excess, power), k - 1.0);
    return half + 0.25 / half;
}
#else
OPSMITH_INLINE f64xN cosh_f64xN(f64xN x) {
    const f64xN t = min_f64xN(splat_f64xN(710.6), abs_f64xN(x));
    const f64xN shifted = mul_add_f64xN(t, splat_f64xN(1.4426950408889634), splat_f64xN(6755399441056765.0));
    const f64xN scale = (f64xN)((u64xN)shifted << UINT64_C(52));
    const u64xN limited = (u64xN)min_f64xN(splat_f64xN(1073741824.0), scale);
    const f64xN down = (f64xN)(UINT64_C(13808036457517940736) - (limited + limited));
    const f64xN difference = 2.0 - down;
    const f64xN k = shifted - 6755399441056765.0;
    const f64xN r_hi = mul_add_f64xN(k, splat_f64xN(-0.6931471805601177), t);
    const f64xN head = mul_add_f64xN(difference, r_hi, down);
    const f64xN r = mul_add_f64xN(k, splat_f64xN(1.7239444525614835e-13), r_hi);
    const f64xN square = r * r;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(2.5109320102287013e-08), square, splat_f64xN(2.7557243453258704e-06));
    const f64xN t3 = mul_add_f64xN(mul_add_f64xN(t2, square, splat_f64xN(0.00019841269886815285)), square, splat_f64xN(0.008333333333321386));
    const f64xN odd = mul_add_f64xN(r * square, mul_add_f64xN(t3, square, splat_f64xN(0.16666666666666677)), k * 1.7239444525614835e-13);
    const f64xN total = 2.0 + down;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(2.7631806359006283e-07), square, splat_f64xN(2.480148851373418e-05));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t4, square, splat_f64xN(0.001388888894835127)), square, splat_f64xN(0.04166666666651048));
    const f64xN even = square * mul_add_f64xN(t5, square, splat_f64xN(0.5000000000000013));
    const f64xN by_polynomials = (2.0 + (head + mul_add_f64xN(difference, odd, total * even))) * scale;
    return by_polynomials;
}
#endif

OPSMITH_INLINE double opsmith_cosh_float64(double x) {
    return lane_f64xN(cosh_f64xN(splat_f64xN(x)), 0);
}

#endif
