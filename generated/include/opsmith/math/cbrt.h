/* Generated from stdlib/math/cbrt.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_CBRT_H
#define OPSMITH_MATH_CBRT_H

#include "opsmith/vector.h"

/* The cube root of x.
 * Method:  a rough root y, times a polynomial for (1 + e)^(1/3), where 1 + e = x / y^3.
 * Domain:  every float. Zeros and infinities stay as they are.
 * Error:   under 0.6 ULP. Exact at cubes. */
#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f32xN cbrt_f32xN(f32xN x) {
    static _Alignas(64) const float cbrt_root[] = {
        1.0051752f, 1.01537f, 1.0254132f, 1.0351893f,
        1.0448588f, 1.0542973f, 1.0635593f, 1.072715f,
        1.0816703f, 1.0904938f, 1.0991948f, 1.1077341f,
        1.1162179f, 1.124477f, 1.1326624f, 1.1407157f,
        1.1487075f, 1.1564851f, 1.1642836f, 1.1719073f,
        1.179429f, 1.186866f, 1.1942333f, 1.201461f,
        1.2086315f, 1.2157716f, 1.2227348f, 1.2296965f,
        1.2365664f, 1.2432796f, 1.2499983f, 1.2566015f,
    };
    static _Alignas(64) const float cbrt_factor_hi[] = {
        1.0f, 1.2599211f, 1.2599211f, 1.587401f,
        1.0f, 1.2599211f, 1.2599211f, 1.587401f,
        1.0f, 1.2599211f, 1.2599211f, 1.587401f,
        1.0f, 1.2599211f, 1.2599211f, 1.587401f,
        1.0f, 1.2599211f, 1.2599211f, 1.587401f,
        1.0f, 1.2599211f, 1.2599211f, 1.587401f,
        1.0f, 1.2599211f, 1.2599211f, 1.587401f,
        1.0f, 1.2599211f, 1.2599211f, 1.587401f,
    };
    static _Alignas(64) const float cbrt_inverse[] = {
        0.9846336f, 0.9552719f, 0.9274774f, 0.9014481f,
        0.8766519f, 0.85331756f, 0.8312179f, 0.8101154f,
        0.7901605f, 0.771135f, 0.7529672f, 0.7356876f,
        0.7190401f, 0.70331234f, 0.6881744f, 0.6737018f,
        0.6597382f, 0.6465169f, 0.63361233f, 0.621327f,
        0.6095152f, 0.59812903f, 0.58712757f, 0.5765952f,
        0.5663935f, 0.55647296f, 0.54701996f, 0.5377819f,
        0.52886844f, 0.52034765f, 0.51200205f, 0.50397307f,
    };
    static _Alignas(64) const float cbrt_factor_lo[] = {
        0.0f, -2.4018702e-08f, -2.4018702e-08f, 1.9520385e-08f,
        0.0f, -2.4018702e-08f, -2.4018702e-08f, 1.9520385e-08f,
        0.0f, -2.4018702e-08f, -2.4018702e-08f, 1.9520385e-08f,
        0.0f, -2.4018702e-08f, -2.4018702e-08f, 1.9520385e-08f,
        0.0f, -2.4018702e-08f, -2.4018702e-08f, 1.9520385e-08f,
        0.0f, -2.4018702e-08f, -2.4018702e-08f, 1.9520385e-08f,
        0.0f, -2.4018702e-08f, -2.4018702e-08f, 1.9520385e-08f,
        0.0f, -2.4018702e-08f, -2.4018702e-08f, 1.9520385e-08f,
    };
    const f32xN a = abs_f32xN(x);
    const f32xN m = mantissa_f32xN(a);
    const u32xN piece = (u32xN)m >> 18u;
    const f32xN y = lookup_f32xN(cbrt_root, piece);
    const f32xN shifted = mul_add_f32xN(exponent_f32xN(x), splat_f32xN(0.33333334f), splat_f32xN(3145728.0f));
    const u32xN t = (u32xN)shifted;
    const f32xN factor_hi = lookup_f32xN(cbrt_factor_hi, t);
    const f32xN e = mul_add_f32xN(m, lookup_f32xN(cbrt_inverse, piece), splat_f32xN(-1.0f));
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.06169433f), e, splat_f32xN(-0.11111912f));
    const f32xN factor_lo = lookup_f32xN(cbrt_factor_lo, t);
    const f32xN rest = mul_add_f32xN(y * factor_hi * e, mul_add_f32xN(t2, e, splat_f32xN(0.33333334f)), y * factor_lo);
    const f32xN root = mul_add_f32xN(y, factor_hi, rest);
    return scale_f32xN(copysign_f32xN(root, x), shifted - 3145728.0f);
}
#else
OPSMITH_INLINE f32xN cbrt_f32xN(f32xN x) {
    const f32xN a = abs_f32xN(x);
    const m32xN is_ordinary = less_f32xN(a, a + a);
    const f32xN unit = select_f32xN(less_f32xN(a, splat_f32xN(1.1754944e-38f)), splat_f32xN(8388608.0f), splat_f32xN(1.0f));
    const u32xN offset = (u32xN)(a * unit) - 1060439283u;
    const u32xN fraction = offset & 8388607u;
    const f32xN f = (f32xN)(fraction + 1060439283u) - 1.0f;
    const u32xN total = offset + (1065353216u - (u32xN)unit);
    const f32xN k = f32xN_from_i32xN((i32xN)total >> 23);
    const f32xN q_shifted = mul_add_f32xN(k, splat_f32xN(0.33333334f), splat_f32xN(12583039.0f));
    const f32xN rest_shifted = mul_add_f32xN(q_shifted - 12583039.0f, splat_f32xN(-3.0f), k + 12583039.0f);
    const f32xN w = (1.0f + f) * (f32xN)((u32xN)rest_shifted << 23u);
    const f32xN t = mul_add_f32xN(splat_f32xN(-0.01955277f), w, splat_f32xN(0.153329f));
    const f32xN t2 = mul_add_f32xN(mul_add_f32xN(t, w, splat_f32xN(-0.47387728f)), w, splat_f32xN(0.8983656f));
    const u32xN t3 = (u32xN)mul_add_f32xN(t2, w, splat_f32xN(0.4435705f)) & 4294901760u;
    const f32xN y = (f32xN)t3;
    const f32xN cube = y * y * y;
    const f32xN e = (w - cube) / cube;
    const f32xN t4 = mul_add_f32xN(splat_f32xN(-0.03794243f), e, splat_f32xN(0.061654f));
    const f32xN t5 = mul_add_f32xN(mul_add_f32xN(t4, e, splat_f32xN(-0.11111125f)), e, splat_f32xN(0.33333334f));
    const f32xN root = mul_add_f32xN(y * e, t5, y);
    return select_f32xN(is_ordinary, root * copysign_f32xN((f32xN)((u32xN)q_shifted << 23u), x), x);
}
#endif

OPSMITH_INLINE float opsmith_cbrt_float32(float x) {
    return lane_f32xN(cbrt_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f64xN cbrt_f64xN(f64xN x) {
    static _Alignas(64) const double cbrt_root[] = {
        1.0103147961374408, 1.0303103412526218, 1.0495661319664251, 1.0681733426272029,
        1.0861440390839945, 1.1035181470088167, 1.1203660980565646, 1.1367251288880955,
        1.152576224595051, 1.1680953448557012, 1.183127639320205, 1.1978831068362341,
        1.2122295413989324, 1.2262152175350973, 1.2399149709219193, 1.2533659461029045,
    };
    static _Alignas(64) const double cbrt_factor_hi[] = {
        1.0, 1.2599210498948732, 1.2599210498948732, 1.5874010519681996,
        1.0, 1.2599210498948732, 1.2599210498948732, 1.5874010519681996,
        1.0, 1.2599210498948732, 1.2599210498948732, 1.5874010519681996,
        1.0, 1.2599210498948732, 1.2599210498948732, 1.5874010519681996,
    };
    static _Alignas(64) const double cbrt_inverse[] = {
        0.9696831746542439, 0.9143149550286627, 0.864909317008875, 0.8204928361278999,
        0.780436784287838, 0.7441518432328179, 0.7110827180704902, 0.6808220573859998,
        0.6531170628110234, 0.6274297692009031, 0.6038168102433373, 0.5817771757940103,
        0.5613651011652696, 0.5423752902214406, 0.5245951712174458, 0.5078861007494638,
    };
    static _Alignas(64) const double cbrt_factor_lo[] = {
        0.0, -2.589933375300507e-17, -2.589933375300507e-17, -1.0869008194197823e-16,
        0.0, -2.589933375300507e-17, -2.589933375300507e-17, -1.0869008194197823e-16,
        0.0, -2.589933375300507e-17, -2.589933375300507e-17, -1.0869008194197823e-16,
        0.0, -2.589933375300507e-17, -2.589933375300507e-17, -1.0869008194197823e-16,
    };
    const f64xN a = abs_f64xN(x);
    const f64xN m = mantissa_f64xN(a);
    const u64xN piece = (u64xN)m >> UINT64_C(48);
    const f64xN y = lookup_f64xN(cbrt_root, piece);
    const f64xN shifted = mul_add_f64xN(exponent_f64xN(x), splat_f64xN(0.3333333333333333), splat_f64xN(1688849860263936.0));
    const u64xN t = (u64xN)shifted;
    const f64xN factor_hi = lookup_f64xN(cbrt_factor_hi, t);
    const f64xN e = mul_add_f64xN(m, lookup_f64xN(cbrt_inverse, piece), splat_f64xN(-1.0));
    const f64xN t2 = mul_add_f64xN(splat_f64xN(-0.015861200978764037), e, splat_f64xN(0.019029254919197575));
    const f64xN t3 = e * e;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(-0.023472011348481415), e, splat_f64xN(0.030178306992550925));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(-0.04115226337970277), e, splat_f64xN(0.061728395066739744));
    const f64xN t6 = mul_add_f64xN(splat_f64xN(-0.11111111111111098), e, splat_f64xN(0.333333333333333));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t2, t3, t4), t3 * t3, mul_add_f64xN(t5, t3, t6));
    const f64xN factor_lo = lookup_f64xN(cbrt_factor_lo, t);
    const f64xN rest = mul_add_f64xN(y * factor_hi * e, t7, y * factor_lo);
    const f64xN root = mul_add_f64xN(y, factor_hi, rest);
    return scale_f64xN(copysign_f64xN(root, x), shifted - 1688849860263936.0);
}
#else
OPSMITH_INLINE f64xN cbrt_f64xN(f64xN x) {
    const f64xN a = abs_f64xN(x);
    const m64xN is_ordinary = less_f64xN(a, a + a);
    const f64xN unit = select_f64xN(less_f64xN(a, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(a * unit) - UINT64_C(4604544271217802189);
    const u64xN fraction = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const f64xN q_shifted = mul_add_f64xN(k, splat_f64xN(0.3333333333333333), splat_f64xN(6755399441056767.0));
    const f64xN rest_shifted = mul_add_f64xN(q_shifted - 6755399441056767.0, splat_f64xN(-3.0), k + 6755399441056767.0);
    const f64xN w = (1.0 + f) * (f64xN)((u64xN)rest_shifted << UINT64_C(52));
    const f64xN t = mul_add_f64xN(splat_f64xN(-0.019552762744114927), w, splat_f64xN(0.15332897700808223));
    const f64xN t2 = mul_add_f64xN(mul_add_f64xN(t, w, splat_f64xN(-0.4738772661599176)), w, splat_f64xN(0.8983656273683207));
    const u64xN t3 = (u64xN)mul_add_f64xN(t2, w, splat_f64xN(0.44357049044879304)) & UINT64_C(18446744004990074880);
    const f64xN y = (f64xN)t3;
    const f64xN cube = y * y * y;
    const f64xN e = (w - cube) / cube;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(-0.02347328221629465), e, splat_f64xN(0.030179516061458186));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t4, e, splat_f64xN(-0.041152263343606735)), e, splat_f64xN(0.061728395040564966));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, e, splat_f64xN(-0.11111111111111134)), e, splat_f64xN(0.3333333333333334));
    const f64xN root = mul_add_f64xN(y * e, t6, y);
    const f64xN t7 = root * copysign_f64xN((f64xN)((u64xN)q_shifted << UINT64_C(52)), x);
    return select_f64xN(is_ordinary, t7, x);
}
#endif

OPSMITH_INLINE double opsmith_cbrt_float64(double x) {
    return lane_f64xN(cbrt_f64xN(splat_f64xN(x)), 0);
}

#endif
