/* Generated from stdlib/math/exp2.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_EXP2_H
#define OPSMITH_MATH_EXP2_H

#include "opsmith/vector.h"

/* 2^x.
 * Method:  x = k + r; a polynomial of degree 6 (float64: 11) gives 2^r.
 *          With AVX-512, a table gives the fraction of k, and the degree is 3 (float64: 6).
 * Domain:  every float. +inf from 128 (float64: 1024) up, 0 from -150 (-1075) down.
 * Error:   under 1.1 ULP. Exact at integers. */
#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f32xN exp2_f32xN(f32xN x) {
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
    const f32xN limited = min_f32xN(splat_f32xN(254.0f), x);
    const f32xN shifted = limited + 393216.0f;
    const f32xN power = lookup_f32xN(powers, (u32xN)shifted);
    const f32xN k = shifted - 393216.0f;
    const f32xN r = limited - k;
    const f32xN t = mul_add_f32xN(splat_f32xN(0.055496633f), r, splat_f32xN(0.24022841f));
    const f32xN t2 = mul_add_f32xN(power * r, mul_add_f32xN(t, r, splat_f32xN(0.6931472f)), power);
    const f32xN t3 = select_f32xN(less_f32xN(limited, splat_f32xN(-150.0f)), splat_f32xN(0.0f), t2);
    return scale_f32xN(t3, k);
}
#else
OPSMITH_INLINE f32xN exp2_f32xN(f32xN x) {
    const f32xN limited = min_f32xN(splat_f32xN(254.0f), x);
    const f32xN t = max_f32xN(splat_f32xN(-254.0f), limited);
    const f32xN shifted = t + 12583166.0f;
    const f32xN r = t - (shifted - 12583166.0f);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.00015326466f), r, splat_f32xN(0.0013390806f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, r, splat_f32xN(0.009618506f)), r, splat_f32xN(0.0555036f));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t3, r, splat_f32xN(0.24022648f)), r, splat_f32xN(0.6931472f));
    const u32xN t5 = (u32xN)shifted;
    const u32xN half = t5 >> 1u;
    return mul_add_f32xN(t4, r, splat_f32xN(1.0f)) * (f32xN)(half << 23u) * (f32xN)((t5 - half) << 23u);
}
#endif

OPSMITH_INLINE float opsmith_exp2_float32(float x) {
    return lane_f32xN(exp2_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f64xN exp2_f64xN(f64xN x) {
    static _Alignas(64) const double powers[] = {
        1.0, 1.0442737824274138, 1.0905077326652577, 1.1387886347566916,
        1.189207115002721, 1.241857812073484, 1.2968395546510096, 1.3542555469368927,
        1.4142135623730951, 1.4768261459394993, 1.5422108254079407, 1.6104903319492543,
        1.681792830507429, 1.7562521603732995, 1.8340080864093424, 1.9152065613971474,
    };
    const f64xN limited = min_f64xN(splat_f64xN(2046.0), x);
    const f64xN shifted = limited + 422212465065984.0;
    const f64xN power = lookup_f64xN(powers, (u64xN)shifted);
    const f64xN k = shifted - 422212465065984.0;
    const f64xN r = limited - k;
    const f64xN t = mul_add_f64xN(splat_f64xN(0.00015403815497771684), r, splat_f64xN(0.0013333818289855812));
    const f64xN t2 = mul_add_f64xN(mul_add_f64xN(t, r, splat_f64xN(0.009618129105696958)), r, splat_f64xN(0.05550410865216609));
    const f64xN t3 = mul_add_f64xN(mul_add_f64xN(t2, r, splat_f64xN(0.2402265069591011)), r, splat_f64xN(0.6931471805599468));
    const f64xN t4 = select_f64xN(less_f64xN(limited, splat_f64xN(-1075.0)), splat_f64xN(0.0), mul_add_f64xN(power * r, t3, power));
    return scale_f64xN(t4, k);
}
#else
OPSMITH_INLINE f64xN exp2_f64xN(f64xN x) {
    const f64xN limited = min_f64xN(splat_f64xN(2046.0), x);
    const f64xN t = max_f64xN(splat_f64xN(-2046.0), limited);
    const f64xN shifted = t + 6755399441057790.0;
    const f64xN r = t - (shifted - 6755399441057790.0);
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(4.438863387287227e-10), t2, splat_f64xN(1.017816004630377e-07));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(1.5252733633956347e-05)), t2, splat_f64xN(0.001333355814654635));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(7.0732324491616e-09), t2, splat_f64xN(1.3215438839101289e-06));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(0.00015403530449030684)), t2, splat_f64xN(0.009618129107601608));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, t2, splat_f64xN(0.05550410866482172)), r, mul_add_f64xN(t6, t2, splat_f64xN(0.24022650695910108)));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, r, splat_f64xN(0.6931471805599453)), r, splat_f64xN(1.0));
    const u64xN t9 = (u64xN)shifted;
    const u64xN half = t9 >> UINT64_C(1);
    return t8 * (f64xN)(half << UINT64_C(52)) * (f64xN)((t9 - half) << UINT64_C(52));
}
#endif

OPSMITH_INLINE double opsmith_exp2_float64(double x) {
    return lane_f64xN(exp2_f64xN(splat_f64xN(x)), 0);
}

#endif
