/* Generated from stdlib/math/sin.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_SIN_H
#define OPSMITH_MATH_SIN_H

#include "opsmith/vector.h"

/* sin(x).
 * Method:  x = n pi / 2 + r; polynomials give sin(r) and cos(r).
 * Domain:  every float; NaN at the infinities. Beyond 2^20 (2^18 without FMA; float64: 2^40),
 *          x is hard.
 * Error:   under 1.5 ULP. */
#if OPSMITH_HAS_FMA
OPSMITH_OUTLINE f32xN sin_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    static _Alignas(64) const float quarters_0[] = {
        0.0f, 2.3841858e-06f, 3.862381e-05f, 0.0006213188f,
        0.009946823f, 0.15915489f, 2.5464787f, 0.7436652f,
        3.8986468f, 2.3783503f, 2.0536075f, 0.8577204f,
        1.723527f, 3.5764313f, 1.2229052f, 3.5664868f,
        1.0637913f, 1.0206676f, 0.33068752f, 1.2910008f,
        0.6560149f, 2.4962435f, 3.9399009f, 3.0384207f,
        0.61473465f, 1.8357615f, 1.3721895f, 1.9550366f,
        3.280591f, 0.48945904f, 3.8313513f, 1.3016272f,
    };
    static _Alignas(64) const float quarters_1[] = {
        1.5178193e-07f, 4.4325873e-08f, 2.3237743e-07f, 3.801793e-07f,
        3.608231e-07f, 5.112412e-08f, 3.411488e-07f, 2.1317192e-07f,
        7.289083e-08f, 2.1257915e-07f, 6.34069e-08f, 6.08365e-08f,
        1.9710512e-08f, 3.153682e-07f, 2.775201e-07f, 1.487877e-07f,
        4.7325494e-07f, 4.1952256e-07f, 3.664104e-08f, 1.0941989e-07f,
        3.2020745e-07f, 3.5494782e-07f, 4.3395704e-07f, 2.675926e-07f,
        4.667849e-07f, 3.160016e-07f, 2.8765407e-07f, 3.1093094e-07f,
        2.0652385e-07f, 4.433594e-07f, 4.180306e-07f, 1.2769874e-08f,
    };
    static _Alignas(64) const float quarters_2[] = {
        4.875576e-14f, 4.1127746e-14f, 3.2766338e-14f, 1.2670705e-14f,
        3.2201055e-14f, 3.6261345e-15f, 1.1748347e-15f, 1.879741e-14f,
        1.6541483e-14f, 3.7290144e-14f, 2.820819e-14f, 5.34272e-14f,
        2.1839762e-15f, 3.494364e-14f, 4.7507557e-14f, 2.1156538e-14f,
        5.428756e-14f, 1.5949759e-14f, 2.7822545e-14f, 4.725687e-14f,
        1.7145519e-14f, 4.6954634e-14f, 1.2309781e-14f, 2.6426276e-14f,
        2.4916565e-14f, 7.611438e-16f, 1.21783145e-14f, 2.432285e-14f,
        4.8105095e-14f, 3.0717087e-14f, 3.6726095e-14f, 1.9183385e-14f,
    };
    static _Alignas(64) const float quarters_3[] = {
        3.458157e-21f, 1.1204129e-21f, 4.374081e-21f, 2.2226658e-21f,
        1.6813391e-21f, 6.5726406e-21f, 3.518307e-21f, 2.0828028e-21f,
        6.219803e-21f, 4.6491597e-21f, 6.6239226e-21f, 4.338811e-21f,
        1.6583525e-21f, 6.2048603e-21f, 4.4100844e-21f, 2.798714e-21f,
        4.1218515e-21f, 4.9632606e-21f, 4.873275e-21f, 3.433499e-21f,
        7.258841e-22f, 4.837886e-21f, 2.8672867e-21f, 5.219013e-21f,
        2.1890454e-21f, 1.1434189e-21f, 4.742178e-21f, 1.3359508e-21f,
        1.0464295e-21f, 3.1903451e-21f, 3.6116806e-21f, 3.5767815e-21f,
    };
    const u32xN t = (u32xN)x;
    const u32xN within_group = t & 2181038079u;
    const f32xN m = (f32xN)(within_group + 1258291200u);
    const u32xN group = t >> 25u;
    const f32xN t2 = lookup_f32xN(quarters_0, group);
    const f32xN t3 = m * t2;
    const f32xN t4 = mul_add_f32xN(round_f32xN(t3 * 0.25f), splat_f32xN(-4.0f), t3);
    const f32xN t5 = t4 + 24.0f - 24.0f;
    const f32xN t6 = mul_add_f32xN(m, t2, -t3);
    const f32xN t7 = mul_add_f32xN(round_f32xN(t6 * 0.25f), splat_f32xN(-4.0f), t6);
    const f32xN t8 = t7 + 24.0f - 24.0f;
    const f32xN t9 = lookup_f32xN(quarters_1, group);
    const f32xN t10 = m * t9;
    const f32xN t11 = mul_add_f32xN(round_f32xN(t10 * 0.25f), splat_f32xN(-4.0f), t10);
    const f32xN t12 = t11 + 24.0f - 24.0f;
    const f32xN t13 = mul_add_f32xN(m, t9, -t10);
    const f32xN t14 = t13 + 24.0f - 24.0f;
    const f32xN t15 = lookup_f32xN(quarters_2, group);
    const f32xN t16 = m * t15;
    const f32xN t17 = t16 + 24.0f - 24.0f;
    const f32xN large = t5 + t8 + t12 + t14 + t17;
    const f32xN shifted = large + 12582912.0f;
    const u32xN t18 = (u32xN)shifted;
    const f32xN t19 = large - (shifted - 12582912.0f);
    const f32xN t20 = t4 - t5;
    const f32xN t21 = t20 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t22 = t7 - t8;
    const f32xN t23 = t22 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t24 = t11 - t12;
    const f32xN t25 = t24 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t26 = t13 - t14;
    const f32xN t27 = t26 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t28 = t16 - t17;
    const f32xN t29 = t28 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t30 = mul_add_f32xN(m, t15, -t16);
    const f32xN t31 = t30 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t32 = lookup_f32xN(quarters_3, group);
    const f32xN product_hi = m * t32;
    const f32xN t33 = product_hi + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN medium = t21 + t23 + t25 + t27 + t29 + t31 + t33;
    const f32xN fraction_hi = t19 + medium;
    const f32xN product_hi2 = fraction_hi * 1.5707963f;
    const f32xN product_lo = mul_add_f32xN(fraction_hi, splat_f32xN(1.5707963f), -product_hi2);
    const f32xN t34 = fraction_hi - t19;
    const f32xN head_lo = t19 - (fraction_hi - t34) + (medium - t34);
    const f32xN first = t20 - t21;
    const f32xN t35 = first + (t22 - t23) + (t24 - t25) + (t26 - t27) + (t28 - t29) + (t30 - t31);
    const f32xN rest = mul_add_f32xN(m, t32, -product_hi);
    const f32xN small = t35 + (product_hi - t33) + rest;
    const f32xN fraction_lo = head_lo + small;
    const f32xN cross = mul_add_f32xN(fraction_hi, splat_f32xN(7.54979e-08f), fraction_lo * 1.5707963f);
    const f32xN t36 = product_lo + cross;
    const f32xN rest_hi = product_hi2 + t36;
    const f32xN r = rest_hi + (x - x);
    const f32xN square = r * r;
    const f32xN t37 = mul_add_f32xN(splat_f32xN(2.4392224e-05f), square, splat_f32xN(-0.0013886951f));
    const f32xN bend = mul_add_f32xN(mul_add_f32xN(t37, square, splat_f32xN(0.041666638f)), square, splat_f32xN(-0.5f));
    const f32xN cosine = mul_add_f32xN(square, bend, splat_f32xN(1.0f));
    const f32xN t38 = mul_add_f32xN(splat_f32xN(-0.0001947334f), square, splat_f32xN(0.008331838f));
    const f32xN rest_lo = t36 - (rest_hi - product_hi2);
    const f32xN t39 = mul_add_f32xN(-(r * square), mul_add_f32xN(t38, square, splat_f32xN(-0.1666665f)), -rest_lo);
    const f32xN sine = r - t39;
    const f32xN t40 = select_f32xN(less_i32xN((i32xN)(t18 << 31u), splat_i32xN(0)), cosine, sine);
    return select_f32xN(wanted, (f32xN)((u32xN)t40 ^ ((t18 << 30u) & 2147483648u)), usual);
}

OPSMITH_INLINE f32xN sin_f32xN(f32xN x) {
    const f32xN shifted = mul_add_f32xN(x, splat_f32xN(0.63661975f), splat_f32xN(12582912.0f));
    const u32xN t = (u32xN)shifted;
    const f32xN n = shifted - 12582912.0f;
    const f32xN first = mul_add_f32xN(n, splat_f32xN(-1.5707963f), x);
    const f32xN coarse = mul_add_f32xN(n, splat_f32xN(7.54979e-08f), splat_f32xN(0.75f)) - 0.75f;
    const f32xN r = first - coarse;
    const f32xN square = r * r;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(2.4392224e-05f), square, splat_f32xN(-0.0013886951f));
    const f32xN bend = mul_add_f32xN(mul_add_f32xN(t2, square, splat_f32xN(0.041666638f)), square, splat_f32xN(-0.5f));
    const f32xN cosine = mul_add_f32xN(square, bend, splat_f32xN(1.0f));
    const f32xN t3 = mul_add_f32xN(splat_f32xN(-0.0001947334f), square, splat_f32xN(0.008331838f));
    const f32xN excess = mul_add_f32xN(n, splat_f32xN(-1.7151245e-15f), mul_add_f32xN(n, splat_f32xN(7.54979e-08f), -coarse));
    const f32xN t4 = mul_add_f32xN(-(r * square), mul_add_f32xN(t3, square, splat_f32xN(-0.1666665f)), excess);
    const f32xN sine = r - t4;
    const f32xN t5 = select_f32xN(less_i32xN((i32xN)(t << 31u), splat_i32xN(0)), cosine, sine);
    const f32xN provisional = (f32xN)((u32xN)t5 ^ ((t << 30u) & 2147483648u));
    const m32xN hard_lanes = less_f32xN(splat_f32xN(1048576.0f), abs_f32xN(x));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return sin_hard_f32xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN sin_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    static _Alignas(64) const float quarters_0[] = {
        0.0f, 2.3841858e-06f, 3.862381e-05f, 0.0006213188f,
        0.009946823f, 0.15915489f, 2.5464787f, 0.7436652f,
        3.8986468f, 2.3783503f, 2.0536075f, 0.8577204f,
        1.723527f, 3.5764313f, 1.2229052f, 3.5664868f,
        1.0637913f, 1.0206676f, 0.33068752f, 1.2910008f,
        0.6560149f, 2.4962435f, 3.9399009f, 3.0384207f,
        0.61473465f, 1.8357615f, 1.3721895f, 1.9550366f,
        3.280591f, 0.48945904f, 3.8313513f, 1.3016272f,
    };
    static _Alignas(64) const float quarters_1[] = {
        1.5178193e-07f, 4.4325873e-08f, 2.3237743e-07f, 3.801793e-07f,
        3.608231e-07f, 5.112412e-08f, 3.411488e-07f, 2.1317192e-07f,
        7.289083e-08f, 2.1257915e-07f, 6.34069e-08f, 6.08365e-08f,
        1.9710512e-08f, 3.153682e-07f, 2.775201e-07f, 1.487877e-07f,
        4.7325494e-07f, 4.1952256e-07f, 3.664104e-08f, 1.0941989e-07f,
        3.2020745e-07f, 3.5494782e-07f, 4.3395704e-07f, 2.675926e-07f,
        4.667849e-07f, 3.160016e-07f, 2.8765407e-07f, 3.1093094e-07f,
        2.0652385e-07f, 4.433594e-07f, 4.180306e-07f, 1.2769874e-08f,
    };
    static _Alignas(64) const float quarters_2[] = {
        4.875576e-14f, 4.1127746e-14f, 3.2766338e-14f, 1.2670705e-14f,
        3.2201055e-14f, 3.6261345e-15f, 1.1748347e-15f, 1.879741e-14f,
        1.6541483e-14f, 3.7290144e-14f, 2.820819e-14f, 5.34272e-14f,
        2.1839762e-15f, 3.494364e-14f, 4.7507557e-14f, 2.1156538e-14f,
        5.428756e-14f, 1.5949759e-14f, 2.7822545e-14f, 4.725687e-14f,
        1.7145519e-14f, 4.6954634e-14f, 1.2309781e-14f, 2.6426276e-14f,
        2.4916565e-14f, 7.611438e-16f, 1.21783145e-14f, 2.432285e-14f,
        4.8105095e-14f, 3.0717087e-14f, 3.6726095e-14f, 1.9183385e-14f,
    };
    static _Alignas(64) const float quarters_3[] = {
        3.458157e-21f, 1.1204129e-21f, 4.374081e-21f, 2.2226658e-21f,
        1.6813391e-21f, 6.5726406e-21f, 3.518307e-21f, 2.0828028e-21f,
        6.219803e-21f, 4.6491597e-21f, 6.6239226e-21f, 4.338811e-21f,
        1.6583525e-21f, 6.2048603e-21f, 4.4100844e-21f, 2.798714e-21f,
        4.1218515e-21f, 4.9632606e-21f, 4.873275e-21f, 3.433499e-21f,
        7.258841e-22f, 4.837886e-21f, 2.8672867e-21f, 5.219013e-21f,
        2.1890454e-21f, 1.1434189e-21f, 4.742178e-21f, 1.3359508e-21f,
        1.0464295e-21f, 3.1903451e-21f, 3.6116806e-21f, 3.5767815e-21f,
    };
    const u32xN t = (u32xN)x;
    const u32xN within_group = t & 2181038079u;
    const u32xN t2 = within_group + 1258291200u;
    const f32xN m = (f32xN)t2;
    const u32xN group = t >> 25u;
    const f32xN t3 = lookup_f32xN(quarters_0, group);
    const f32xN t4 = m * t3;
    const f32xN t5 = mul_add_f32xN(round_f32xN(t4 * 0.25f), splat_f32xN(-4.0f), t4);
    const f32xN t6 = t5 + 24.0f - 24.0f;
    const f32xN t7 = (f32xN)(t2 & 4294963200u);
    const f32xN t8 = (f32xN)((u32xN)t3 & 4294963200u);
    const f32xN t9 = t3 - t8;
    const f32xN t10 = m - t7;
    const f32xN t11 = t7 * t8 - t4 + t7 * t9 + t10 * t8 + t10 * t9;
    const f32xN t12 = mul_add_f32xN(round_f32xN(t11 * 0.25f), splat_f32xN(-4.0f), t11);
    const f32xN t13 = t12 + 24.0f - 24.0f;
    const f32xN t14 = lookup_f32xN(quarters_1, group);
    const f32xN t15 = m * t14;
    const f32xN t16 = mul_add_f32xN(round_f32xN(t15 * 0.25f), splat_f32xN(-4.0f), t15);
    const f32xN t17 = t16 + 24.0f - 24.0f;
    const f32xN t18 = (f32xN)((u32xN)t14 & 4294963200u);
    const f32xN t19 = t14 - t18;
    const f32xN t20 = t7 * t18 - t15 + t7 * t19 + t10 * t18 + t10 * t19;
    const f32xN t21 = t20 + 24.0f - 24.0f;
    const f32xN t22 = lookup_f32xN(quarters_2, group);
    const f32xN t23 = m * t22;
    const f32xN t24 = t23 + 24.0f - 24.0f;
    const f32xN large = t6 + t13 + t17 + t21 + t24;
    const f32xN shifted = large + 12582912.0f;
    const u32xN t25 = (u32xN)shifted;
    const f32xN t26 = large - (shifted - 12582912.0f);
    const f32xN t27 = t5 - t6;
    const f32xN t28 = t27 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t29 = t12 - t13;
    const f32xN t30 = t29 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t31 = t16 - t17;
    const f32xN t32 = t31 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t33 = t20 - t21;
    const f32xN t34 = t33 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t35 = t23 - t24;
    const f32xN t36 = t35 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t37 = (f32xN)((u32xN)t22 & 4294963200u);
    const f32xN t38 = t22 - t37;
    const f32xN t39 = t7 * t37 - t23 + t7 * t38 + t10 * t37 + t10 * t38;
    const f32xN t40 = t39 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t41 = lookup_f32xN(quarters_3, group);
    const f32xN product_hi = m * t41;
    const f32xN t42 = product_hi + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN medium = t28 + t30 + t32 + t34 + t36 + t40 + t42;
    const f32xN fraction_hi = t26 + medium;
    const f32xN product_hi2 = fraction_hi * 1.5707963f;
    const f32xN t43 = (f32xN)((u32xN)fraction_hi & 4294963200u);
    const f32xN t44 = fraction_hi - t43;
    const f32xN t45 = t43 * 1.5703125f - product_hi2 + t43 * 0.0004837513f + t44 * 1.5703125f;
    const f32xN product_lo = t45 + t44 * 0.0004837513f;
    const f32xN t46 = fraction_hi - t26;
    const f32xN head_lo = t26 - (fraction_hi - t46) + (medium - t46);
    const f32xN first = t27 - t28;
    const f32xN t47 = first + (t29 - t30) + (t31 - t32) + (t33 - t34) + (t35 - t36) + (t39 - t40);
    const f32xN t48 = (f32xN)((u32xN)t41 & 4294963200u);
    const f32xN t49 = t41 - t48;
    const f32xN rest = t7 * t48 - product_hi + t7 * t49 + t10 * t48 + t10 * t49;
    const f32xN small = t47 + (product_hi - t42) + rest;
    const f32xN fraction_lo = head_lo + small;
    const f32xN cross = mul_add_f32xN(fraction_hi, splat_f32xN(7.54979e-08f), fraction_lo * 1.5707963f);
    const f32xN t50 = product_lo + cross;
    const f32xN rest_hi = product_hi2 + t50;
    const f32xN r = rest_hi + (x - x);
    const f32xN square = r * r;
    const f32xN t51 = mul_add_f32xN(splat_f32xN(2.4392224e-05f), square, splat_f32xN(-0.0013886951f));
    const f32xN bend = mul_add_f32xN(mul_add_f32xN(t51, square, splat_f32xN(0.041666638f)), square, splat_f32xN(-0.5f));
    const f32xN rest_lo = t50 - (rest_hi - product_hi2);
    const f32xN t52 = -rest_lo;
    const f32xN cosine = 1.0f + (square * bend + r * t52);
    const f32xN t53 = mul_add_f32xN(splat_f32xN(-0.0001947334f), square, splat_f32xN(0.008331838f));
    const f32xN t54 = mul_add_f32xN(-(r * square), mul_add_f32xN(t53, square, splat_f32xN(-0.1666665f)), t52);
    const f32xN sine = r - t54;
    const f32xN t55 = select_f32xN(less_i32xN((i32xN)(t25 << 31u), splat_i32xN(0)), cosine, sine);
    return select_f32xN(wanted, (f32xN)((u32xN)t55 ^ ((t25 << 30u) & 2147483648u)), usual);
}

OPSMITH_INLINE f32xN sin_f32xN(f32xN x) {
    const f32xN shifted = mul_add_f32xN(x, splat_f32xN(0.63661975f), splat_f32xN(12582912.0f));
    const u32xN t = (u32xN)shifted;
    const f32xN n = shifted - 12582912.0f;
    const f32xN t2 = n * 1.5707963f;
    const f32xN t3 = (f32xN)((u32xN)n & 4294963200u);
    const f32xN t4 = n - t3;
    const f32xN t5 = t3 * 1.5703125f - t2 + t3 * 0.0004837513f + t4 * 1.5703125f + t4 * 0.0004837513f;
    const f32xN first = x - t2 - t5;
    const f32xN coarse = mul_add_f32xN(n, splat_f32xN(7.54979e-08f), splat_f32xN(0.75f)) - 0.75f;
    const f32xN r = first - coarse;
    const f32xN square = r * r;
    const f32xN t6 = mul_add_f32xN(splat_f32xN(2.4392224e-05f), square, splat_f32xN(-0.0013886951f));
    const f32xN bend = mul_add_f32xN(mul_add_f32xN(t6, square, splat_f32xN(0.041666638f)), square, splat_f32xN(-0.5f));
    const f32xN t7 = n * -7.54979e-08f;
    const f32xN t8 = t3 * -7.5495336e-08f - t7 + t3 * -2.5650593e-12f + t4 * -7.5495336e-08f;
    const f32xN excess = mul_add_f32xN(n, splat_f32xN(-1.7151245e-15f), -coarse - t7 - (t8 + t4 * -2.5650593e-12f));
    const f32xN cosine = 1.0f + (square * bend + r * excess);
    const f32xN t9 = mul_add_f32xN(splat_f32xN(-0.0001947334f), square, splat_f32xN(0.008331838f));
    const f32xN t10 = mul_add_f32xN(-(r * square), mul_add_f32xN(t9, square, splat_f32xN(-0.1666665f)), excess);
    const f32xN sine = r - t10;
    const f32xN t11 = select_f32xN(less_i32xN((i32xN)(t << 31u), splat_i32xN(0)), cosine, sine);
    const f32xN provisional = (f32xN)((u32xN)t11 ^ ((t << 30u) & 2147483648u));
    const m32xN hard_lanes = less_f32xN(splat_f32xN(262144.0f), abs_f32xN(x));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return sin_hard_f32xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_sin_float32(float x) {
    return lane_f32xN(sin_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_FMA
OPSMITH_OUTLINE f64xN sin_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    static _Alignas(64) const double quarters_0[] = {
        0.0, 3.1891752352263616, 0.9178809315451133, 0.3230461795920121,
        2.1736676598599587, 0.5538220577239912, 1.1479073302346148, 3.7398008194767547,
        0.27634655484195214, 3.554761323131771, 2.229601884820335, 0.5466532556211208,
        3.0742184968430655, 1.8835665735656582, 2.811918555148817, 0.7809574482937673,
    };
    static _Alignas(64) const double quarters_1[] = {
        2.827159716856458e-16, 8.815061246557181e-16, 3.805724749108983e-16, 8.852604883771199e-16,
        7.61790469142223e-16, 1.0904249905917553e-17, 4.4082249790676595e-16, 4.0333818894136355e-16,
        4.052506356380446e-16, 5.439566766790939e-16, 2.715138581227373e-16, 4.995501743654718e-16,
        8.590070693915706e-16, 6.335433435763489e-16, 5.816083811093275e-16, 6.473210748692945e-16,
    };
    static _Alignas(64) const double quarters_2[] = {
        1.304332437777864e-31, 1.8336916158086918e-31, 1.0019634717537195e-31, 3.316729178754159e-32,
        1.1632675976156087e-31, 1.1163153731273584e-31, 4.4655291468209005e-32, 2.7851656377373545e-32,
        1.8645950656721408e-31, 1.5996320067710172e-31, 5.072718645520961e-32, 1.4829502433574822e-31,
        8.087525386912765e-32, 5.987980207535007e-32, 6.272411103558793e-32, 1.077374453311654e-31,
    };
    static _Alignas(64) const double quarters_3[] = {
        2.6416855797878527e-47, 5.778603428663271e-48, 1.605976838072448e-47, 6.656144684991964e-48,
        3.9819554679296956e-47, 2.5457831867119205e-47, 1.6016715984190018e-47, 8.167385885306411e-48,
        2.9013514256405096e-47, 4.320531870021818e-47, 4.784456783539034e-49, 8.917421400478656e-49,
        3.9260814152409072e-47, 8.203442411435454e-48, 4.1561986171127755e-47, 7.062418489970641e-48,
    };
    static _Alignas(64) const double quarters_4[] = {
        7.6679842134206e-63, 3.606812453240683e-63, 7.979011628701062e-63, 3.0502358687734283e-63,
        8.71831126243835e-63, 6.43648930760201e-63, 2.0372420363414937e-63, 7.752329998235847e-63,
        3.567927853552689e-63, 9.683131145330748e-63, 3.449313325085523e-63, 4.605104797756942e-63,
        2.0111311796688524e-63, 2.4070056113986452e-63, 7.152919258967058e-63, 5.203039611238266e-63,
    };
    const u64xN t = (u64xN)x;
    const u64xN within_group = t & UINT64_C(9511602413006487551);
    const f64xN m = (f64xN)(within_group + UINT64_C(4841369599423283200));
    const u64xN group = t >> UINT64_C(58);
    const f64xN t2 = lookup_f64xN(quarters_0, group);
    const f64xN t3 = m * t2;
    const f64xN t4 = mul_add_f64xN(round_f64xN(t3 * 0.25), splat_f64xN(-4.0), t3);
    const f64xN t5 = t4 + 24.0 - 24.0;
    const f64xN t6 = mul_add_f64xN(m, t2, -t3);
    const f64xN t7 = mul_add_f64xN(round_f64xN(t6 * 0.25), splat_f64xN(-4.0), t6);
    const f64xN t8 = t7 + 24.0 - 24.0;
    const f64xN t9 = lookup_f64xN(quarters_1, group);
    const f64xN t10 = m * t9;
    const f64xN t11 = mul_add_f64xN(round_f64xN(t10 * 0.25), splat_f64xN(-4.0), t10);
    const f64xN t12 = t11 + 24.0 - 24.0;
    const f64xN t13 = mul_add_f64xN(m, t9, -t10);
    const f64xN t14 = mul_add_f64xN(round_f64xN(t13 * 0.25), splat_f64xN(-4.0), t13);
    const f64xN t15 = t14 + 24.0 - 24.0;
    const f64xN t16 = lookup_f64xN(quarters_2, group);
    const f64xN t17 = m * t16;
    const f64xN t18 = mul_add_f64xN(round_f64xN(t17 * 0.25), splat_f64xN(-4.0), t17);
    const f64xN t19 = t18 + 24.0 - 24.0;
    const f64xN t20 = mul_add_f64xN(m, t16, -t17);
    const f64xN t21 = t20 + 24.0 - 24.0;
    const f64xN t22 = lookup_f64xN(quarters_3, group);
    const f64xN t23 = m * t22;
    const f64xN t24 = t23 + 24.0 - 24.0;
    const f64xN large = t5 + t8 + t12 + t15 + t19 + t21 + t24;
    const f64xN shifted = large + 6755399441055744.0;
    const u64xN t25 = (u64xN)shifted;
    const f64xN t26 = large - (shifted - 6755399441055744.0);
    const f64xN t27 = t4 - t5;
    const f64xN t28 = t27 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t29 = t7 - t8;
    const f64xN t30 = t29 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t31 = t11 - t12;
    const f64xN t32 = t31 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t33 = t14 - t15;
    const f64xN t34 = t33 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t35 = t18 - t19;
    const f64xN t36 = t35 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t37 = t20 - t21;
    const f64xN t38 = t37 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t39 = t23 - t24;
    const f64xN t40 = t39 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t41 = mul_add_f64xN(m, t22, -t23);
    const f64xN t42 = t41 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t43 = lookup_f64xN(quarters_4, group);
    const f64xN product_hi = m * t43;
    const f64xN t44 = product_hi + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN medium = t28 + t30 + t32 + t34 + t36 + t38 + t40 + t42 + t44;
    const f64xN fraction_hi = t26 + medium;
    const f64xN product_hi2 = fraction_hi * 1.5707963267948966;
    const f64xN product_lo = mul_add_f64xN(fraction_hi, splat_f64xN(1.5707963267948966), -product_hi2);
    const f64xN t45 = fraction_hi - t26;
    const f64xN head_lo = t26 - (fraction_hi - t45) + (medium - t45);
    const f64xN first = t27 - t28;
    const f64xN t46 = first + (t29 - t30) + (t31 - t32) + (t33 - t34) + (t35 - t36) + (t37 - t38);
    const f64xN rest = mul_add_f64xN(m, t43, -product_hi);
    const f64xN small = t46 + (t39 - t40) + (t41 - t42) + (product_hi - t44) + rest;
    const f64xN fraction_lo = head_lo + small;
    const f64xN cross = mul_add_f64xN(fraction_hi, splat_f64xN(6.123233995736766e-17), fraction_lo * 1.5707963267948966);
    const f64xN t47 = product_lo + cross;
    const f64xN rest_hi = product_hi2 + t47;
    const f64xN r = rest_hi + (x - x);
    const f64xN square = r * r;
    const f64xN t48 = mul_add_f64xN(splat_f64xN(-1.1358649450051315e-11), square, splat_f64xN(2.0875703695117846e-09));
    const f64xN t49 = mul_add_f64xN(mul_add_f64xN(t48, square, splat_f64xN(-2.755731420653037e-07)), square, splat_f64xN(2.4801587288974385e-05));
    const f64xN t50 = mul_add_f64xN(mul_add_f64xN(t49, square, splat_f64xN(-0.0013888888888873316)), square, splat_f64xN(0.041666666666666595));
    const f64xN bend = mul_add_f64xN(t50, square, splat_f64xN(-0.5));
    const f64xN cosine = mul_add_f64xN(square, bend, splat_f64xN(1.0));
    const f64xN t51 = mul_add_f64xN(splat_f64xN(1.5895457587570364e-10), square, splat_f64xN(-2.5050734707701346e-08));
    const f64xN t52 = mul_add_f64xN(mul_add_f64xN(t51, square, splat_f64xN(2.7557313539983993e-06)), square, splat_f64xN(-0.000198412698293613));
    const f64xN t53 = mul_add_f64xN(mul_add_f64xN(t52, square, splat_f64xN(0.008333333333321842)), square, splat_f64xN(-0.1666666666666663));
    const f64xN rest_lo = t47 - (rest_hi - product_hi2);
    const f64xN sine = r - mul_add_f64xN(-(r * square), t53, -rest_lo);
    const f64xN t54 = select_f64xN(less_i64xN((i64xN)(t25 << UINT64_C(63)), splat_i64xN(0)), cosine, sine);
    const u64xN t55 = (u64xN)t54 ^ ((t25 << UINT64_C(62)) & UINT64_C(9223372036854775808));
    return select_f64xN(wanted, (f64xN)t55, usual);
}

OPSMITH_INLINE f64xN sin_f64xN(f64xN x) {
    const f64xN shifted = mul_add_f64xN(x, splat_f64xN(0.6366197723675814), splat_f64xN(6755399441055744.0));
    const u64xN t = (u64xN)shifted;
    const f64xN n = shifted - 6755399441055744.0;
    const f64xN first = mul_add_f64xN(n, splat_f64xN(-1.5707963267948966), x);
    const f64xN t2 = mul_add_f64xN(n, splat_f64xN(6.123233995736766e-17), splat_f64xN(0.75));
    const f64xN coarse = t2 - 0.75;
    const f64xN r = first - coarse;
    const f64xN square = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(-1.1358649450051315e-11), square, splat_f64xN(2.0875703695117846e-09));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, square, splat_f64xN(-2.755731420653037e-07)), square, splat_f64xN(2.4801587288974385e-05));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t4, square, splat_f64xN(-0.0013888888888873316)), square, splat_f64xN(0.041666666666666595));
    const f64xN bend = mul_add_f64xN(t5, square, splat_f64xN(-0.5));
    const f64xN cosine = mul_add_f64xN(square, bend, splat_f64xN(1.0));
    const f64xN t6 = mul_add_f64xN(splat_f64xN(1.5895457587570364e-10), square, splat_f64xN(-2.5050734707701346e-08));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t6, square, splat_f64xN(2.7557313539983993e-06)), square, splat_f64xN(-0.000198412698293613));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, square, splat_f64xN(0.008333333333321842)), square, splat_f64xN(-0.1666666666666663));
    const f64xN excess = mul_add_f64xN(n, splat_f64xN(-1.4973849048591698e-33), mul_add_f64xN(n, splat_f64xN(6.123233995736766e-17), -coarse));
    const f64xN sine = r - mul_add_f64xN(-(r * square), t8, excess);
    const f64xN t9 = select_f64xN(less_i64xN((i64xN)(t << UINT64_C(63)), splat_i64xN(0)), cosine, sine);
    const u64xN t10 = (u64xN)t9 ^ ((t << UINT64_C(62)) & UINT64_C(9223372036854775808));
    const f64xN provisional = (f64xN)t10;
    const m64xN hard_lanes = less_f64xN(splat_f64xN(1099511627776.0), abs_f64xN(x));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return sin_hard_f64xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN sin_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    static _Alignas(64) const double quarters_0[] = {
        0.0, 3.1891752352263616, 0.9178809315451133, 0.3230461795920121,
        2.1736676598599587, 0.5538220577239912, 1.1479073302346148, 3.7398008194767547,
        0.27634655484195214, 3.554761323131771, 2.229601884820335, 0.5466532556211208,
        3.0742184968430655, 1.8835665735656582, 2.811918555148817, 0.7809574482937673,
    };
    static _Alignas(64) const double quarters_1[] = {
        2.827159716856458e-16, 8.815061246557181e-16, 3.805724749108983e-16, 8.852604883771199e-16,
        7.61790469142223e-16, 1.0904249905917553e-17, 4.4082249790676595e-16, 4.0333818894136355e-16,
        4.052506356380446e-16, 5.439566766790939e-16, 2.715138581227373e-16, 4.995501743654718e-16,
        8.590070693915706e-16, 6.335433435763489e-16, 5.816083811093275e-16, 6.473210748692945e-16,
    };
    static _Alignas(64) const double quarters_2[] = {
        1.304332437777864e-31, 1.8336916158086918e-31, 1.0019634717537195e-31, 3.316729178754159e-32,
        1.1632675976156087e-31, 1.1163153731273584e-31, 4.4655291468209005e-32, 2.7851656377373545e-32,
        1.8645950656721408e-31, 1.5996320067710172e-31, 5.072718645520961e-32, 1.4829502433574822e-31,
        8.087525386912765e-32, 5.987980207535007e-32, 6.272411103558793e-32, 1.077374453311654e-31,
    };
    static _Alignas(64) const double quarters_3[] = {
        2.6416855797878527e-47, 5.778603428663271e-48, 1.605976838072448e-47, 6.656144684991964e-48,
        3.9819554679296956e-47, 2.5457831867119205e-47, 1.6016715984190018e-47, 8.167385885306411e-48,
        2.9013514256405096e-47, 4.320531870021818e-47, 4.784456783539034e-49, 8.917421400478656e-49,
        3.9260814152409072e-47, 8.203442411435454e-48, 4.1561986171127755e-47, 7.062418489970641e-48,
    };
    static _Alignas(64) const double quarters_4[] = {
        7.6679842134206e-63, 3.606812453240683e-63, 7.979011628701062e-63, 3.0502358687734283e-63,
        8.71831126243835e-63, 6.43648930760201e-63, 2.0372420363414937e-63, 7.752329998235847e-63,
        3.567927853552689e-63, 9.683131145330748e-63, 3.449313325085523e-63, 4.605104797756942e-63,
        2.0111311796688524e-63, 2.4070056113986452e-63, 7.152919258967058e-63, 5.203039611238266e-63,
    };
    const u64xN t = (u64xN)x;
    const u64xN within_group = t & UINT64_C(9511602413006487551);
    const u64xN t2 = within_group + UINT64_C(4841369599423283200);
    const f64xN m = (f64xN)t2;
    const u64xN group = t >> UINT64_C(58);
    const f64xN t3 = lookup_f64xN(quarters_0, group);
    const f64xN t4 = m * t3;
    const f64xN t5 = mul_add_f64xN(round_f64xN(t4 * 0.25), splat_f64xN(-4.0), t4);
    const f64xN t6 = t5 + 24.0 - 24.0;
    const f64xN t7 = (f64xN)(t2 & UINT64_C(18446744073575333888));
    const f64xN t8 = (f64xN)((u64xN)t3 & UINT64_C(18446744073575333888));
    const f64xN t9 = t3 - t8;
    const f64xN t10 = m - t7;
    const f64xN t11 = t7 * t8 - t4 + t7 * t9 + t10 * t8 + t10 * t9;
    const f64xN t12 = mul_add_f64xN(round_f64xN(t11 * 0.25), splat_f64xN(-4.0), t11);
    const f64xN t13 = t12 + 24.0 - 24.0;
    const f64xN t14 = lookup_f64xN(quarters_1, group);
    const f64xN t15 = m * t14;
    const f64xN t16 = mul_add_f64xN(round_f64xN(t15 * 0.25), splat_f64xN(-4.0), t15);
    const f64xN t17 = t16 + 24.0 - 24.0;
    const f64xN t18 = (f64xN)((u64xN)t14 & UINT64_C(18446744073575333888));
    const f64xN t19 = t14 - t18;
    const f64xN t20 = t7 * t18 - t15 + t7 * t19 + t10 * t18 + t10 * t19;
    const f64xN t21 = mul_add_f64xN(round_f64xN(t20 * 0.25), splat_f64xN(-4.0), t20);
    const f64xN t22 = t21 + 24.0 - 24.0;
    const f64xN t23 = lookup_f64xN(quarters_2, group);
    const f64xN t24 = m * t23;
    const f64xN t25 = mul_add_f64xN(round_f64xN(t24 * 0.25), splat_f64xN(-4.0), t24);
    const f64xN t26 = t25 + 24.0 - 24.0;
    const f64xN t27 = (f64xN)((u64xN)t23 & UINT64_C(18446744073575333888));
    const f64xN t28 = t23 - t27;
    const f64xN t29 = t7 * t27 - t24 + t7 * t28 + t10 * t27 + t10 * t28;
    const f64xN t30 = t29 + 24.0 - 24.0;
    const f64xN t31 = lookup_f64xN(quarters_3, group);
    const f64xN t32 = m * t31;
    const f64xN t33 = t32 + 24.0 - 24.0;
    const f64xN large = t6 + t13 + t17 + t22 + t26 + t30 + t33;
    const f64xN shifted = large + 6755399441055744.0;
    const u64xN t34 = (u64xN)shifted;
    const f64xN t35 = large - (shifted - 6755399441055744.0);
    const f64xN t36 = t5 - t6;
    const f64xN t37 = t36 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t38 = t12 - t13;
    const f64xN t39 = t38 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t40 = t16 - t17;
    const f64xN t41 = t40 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t42 = t21 - t22;
    const f64xN t43 = t42 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t44 = t25 - t26;
    const f64xN t45 = t44 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t46 = t29 - t30;
    const f64xN t47 = t46 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t48 = t32 - t33;
    const f64xN t49 = t48 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t50 = (f64xN)((u64xN)t31 & UINT64_C(18446744073575333888));
    const f64xN t51 = t31 - t50;
    const f64xN t52 = t7 * t50 - t32 + t7 * t51 + t10 * t50 + t10 * t51;
    const f64xN t53 = t52 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t54 = lookup_f64xN(quarters_4, group);
    const f64xN product_hi = m * t54;
    const f64xN t55 = product_hi + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN medium = t37 + t39 + t41 + t43 + t45 + t47 + t49 + t53 + t55;
    const f64xN fraction_hi = t35 + medium;
    const f64xN product_hi2 = fraction_hi * 1.5707963267948966;
    const f64xN t56 = (f64xN)((u64xN)fraction_hi & UINT64_C(18446744073575333888));
    const f64xN t57 = t56 * 1.5707963109016418 - product_hi2 + t56 * 1.5893254712295857e-08;
    const f64xN t58 = fraction_hi - t56;
    const f64xN product_lo = t57 + t58 * 1.5707963109016418 + t58 * 1.5893254712295857e-08;
    const f64xN t59 = fraction_hi - t35;
    const f64xN head_lo = t35 - (fraction_hi - t59) + (medium - t59);
    const f64xN first = t36 - t37;
    const f64xN t60 = first + (t38 - t39) + (t40 - t41) + (t42 - t43) + (t44 - t45) + (t46 - t47);
    const f64xN t61 = (f64xN)((u64xN)t54 & UINT64_C(18446744073575333888));
    const f64xN t62 = t54 - t61;
    const f64xN rest = t7 * t61 - product_hi + t7 * t62 + t10 * t61 + t10 * t62;
    const f64xN small = t60 + (t48 - t49) + (t52 - t53) + (product_hi - t55) + rest;
    const f64xN fraction_lo = head_lo + small;
    const f64xN cross = mul_add_f64xN(fraction_hi, splat_f64xN(6.123233995736766e-17), fraction_lo * 1.5707963267948966);
    const f64xN t63 = product_lo + cross;
    const f64xN rest_hi = product_hi2 + t63;
    const f64xN r = rest_hi + (x - x);
    const f64xN square = r * r;
    const f64xN t64 = mul_add_f64xN(splat_f64xN(-1.1358649450051315e-11), square, splat_f64xN(2.0875703695117846e-09));
    const f64xN t65 = mul_add_f64xN(mul_add_f64xN(t64, square, splat_f64xN(-2.755731420653037e-07)), square, splat_f64xN(2.4801587288974385e-05));
    const f64xN t66 = mul_add_f64xN(mul_add_f64xN(t65, square, splat_f64xN(-0.0013888888888873316)), square, splat_f64xN(0.041666666666666595));
    const f64xN bend = mul_add_f64xN(t66, square, splat_f64xN(-0.5));
    const f64xN rest_lo = t63 - (rest_hi - product_hi2);
    const f64xN t67 = -rest_lo;
    const f64xN cosine = 1.0 + (square * bend + r * t67);
    const f64xN t68 = mul_add_f64xN(splat_f64xN(1.5895457587570364e-10), square, splat_f64xN(-2.5050734707701346e-08));
    const f64xN t69 = mul_add_f64xN(mul_add_f64xN(t68, square, splat_f64xN(2.7557313539983993e-06)), square, splat_f64xN(-0.000198412698293613));
    const f64xN t70 = mul_add_f64xN(mul_add_f64xN(t69, square, splat_f64xN(0.008333333333321842)), square, splat_f64xN(-0.1666666666666663));
    const f64xN sine = r - mul_add_f64xN(-(r * square), t70, t67);
    const f64xN t71 = select_f64xN(less_i64xN((i64xN)(t34 << UINT64_C(63)), splat_i64xN(0)), cosine, sine);
    const u64xN t72 = (u64xN)t71 ^ ((t34 << UINT64_C(62)) & UINT64_C(9223372036854775808));
    return select_f64xN(wanted, (f64xN)t72, usual);
}

OPSMITH_INLINE f64xN sin_f64xN(f64xN x) {
    const f64xN shifted = mul_add_f64xN(x, splat_f64xN(0.6366197723675814), splat_f64xN(6755399441055744.0));
    const u64xN t = (u64xN)shifted;
    const f64xN n = shifted - 6755399441055744.0;
    const f64xN t2 = n * 1.5707963267948966;
    const f64xN t3 = (f64xN)((u64xN)n & UINT64_C(18446744073575333888));
    const f64xN t4 = n - t3;
    const f64xN t5 = t3 * 1.5707963109016418 - t2 + t3 * 1.5893254712295857e-08 + t4 * 1.5707963109016418;
    const f64xN first = x - t2 - (t5 + t4 * 1.5893254712295857e-08);
    const f64xN t6 = mul_add_f64xN(n, splat_f64xN(6.123233995736766e-17), splat_f64xN(0.75));
    const f64xN coarse = t6 - 0.75;
    const f64xN r = first - coarse;
    const f64xN square = r * r;
    const f64xN t7 = mul_add_f64xN(splat_f64xN(-1.1358649450051315e-11), square, splat_f64xN(2.0875703695117846e-09));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, square, splat_f64xN(-2.755731420653037e-07)), square, splat_f64xN(2.4801587288974385e-05));
    const f64xN t9 = mul_add_f64xN(mul_add_f64xN(t8, square, splat_f64xN(-0.0013888888888873316)), square, splat_f64xN(0.041666666666666595));
    const f64xN bend = mul_add_f64xN(t9, square, splat_f64xN(-0.5));
    const f64xN t10 = n * -6.123233995736766e-17;
    const f64xN t11 = t3 * -6.123233932053594e-17 - t10 + t3 * -6.368317178484799e-25 + t4 * -6.123233932053594e-17;
    const f64xN excess = mul_add_f64xN(n, splat_f64xN(-1.4973849048591698e-33), -coarse - t10 - (t11 + t4 * -6.368317178484799e-25));
    const f64xN cosine = 1.0 + (square * bend + r * excess);
    const f64xN t12 = mul_add_f64xN(splat_f64xN(1.5895457587570364e-10), square, splat_f64xN(-2.5050734707701346e-08));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, square, splat_f64xN(2.7557313539983993e-06)), square, splat_f64xN(-0.000198412698293613));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, square, splat_f64xN(0.008333333333321842)), square, splat_f64xN(-0.1666666666666663));
    const f64xN sine = r - mul_add_f64xN(-(r * square), t14, excess);
    const f64xN t15 = select_f64xN(less_i64xN((i64xN)(t << UINT64_C(63)), splat_i64xN(0)), cosine, sine);
    const u64xN t16 = (u64xN)t15 ^ ((t << UINT64_C(62)) & UINT64_C(9223372036854775808));
    const f64xN provisional = (f64xN)t16;
    const m64xN hard_lanes = less_f64xN(splat_f64xN(1099511627776.0), abs_f64xN(x));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return sin_hard_f64xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_sin_float64(double x) {
    return lane_f64xN(sin_f64xN(splat_f64xN(x)), 0);
}

/* cos(x).
 * Method:  that of sin.
 * Domain:  that of sin.
 * Error:   under 1.5 ULP. */
#if OPSMITH_HAS_FMA
OPSMITH_OUTLINE f32xN cos_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    static _Alignas(64) const float quarters_0[] = {
        0.0f, 2.3841858e-06f, 3.862381e-05f, 0.0006213188f,
        0.009946823f, 0.15915489f, 2.5464787f, 0.7436652f,
        3.8986468f, 2.3783503f, 2.0536075f, 0.8577204f,
        1.723527f, 3.5764313f, 1.2229052f, 3.5664868f,
        1.0637913f, 1.0206676f, 0.33068752f, 1.2910008f,
        0.6560149f, 2.4962435f, 3.9399009f, 3.0384207f,
        0.61473465f, 1.8357615f, 1.3721895f, 1.9550366f,
        3.280591f, 0.48945904f, 3.8313513f, 1.3016272f,
    };
    static _Alignas(64) const float quarters_1[] = {
        1.5178193e-07f, 4.4325873e-08f, 2.3237743e-07f, 3.801793e-07f,
        3.608231e-07f, 5.112412e-08f, 3.411488e-07f, 2.1317192e-07f,
        7.289083e-08f, 2.1257915e-07f, 6.34069e-08f, 6.08365e-08f,
        1.9710512e-08f, 3.153682e-07f, 2.775201e-07f, 1.487877e-07f,
        4.7325494e-07f, 4.1952256e-07f, 3.664104e-08f, 1.0941989e-07f,
        3.2020745e-07f, 3.5494782e-07f, 4.3395704e-07f, 2.675926e-07f,
        4.667849e-07f, 3.160016e-07f, 2.8765407e-07f, 3.1093094e-07f,
        2.0652385e-07f, 4.433594e-07f, 4.180306e-07f, 1.2769874e-08f,
    };
    static _Alignas(64) const float quarters_2[] = {
        4.875576e-14f, 4.1127746e-14f, 3.2766338e-14f, 1.2670705e-14f,
        3.2201055e-14f, 3.6261345e-15f, 1.1748347e-15f, 1.879741e-14f,
        1.6541483e-14f, 3.7290144e-14f, 2.820819e-14f, 5.34272e-14f,
        2.1839762e-15f, 3.494364e-14f, 4.7507557e-14f, 2.1156538e-14f,
        5.428756e-14f, 1.5949759e-14f, 2.7822545e-14f, 4.725687e-14f,
        1.7145519e-14f, 4.6954634e-14f, 1.2309781e-14f, 2.6426276e-14f,
        2.4916565e-14f, 7.611438e-16f, 1.21783145e-14f, 2.432285e-14f,
        4.8105095e-14f, 3.0717087e-14f, 3.6726095e-14f, 1.9183385e-14f,
    };
    static _Alignas(64) const float quarters_3[] = {
        3.458157e-21f, 1.1204129e-21f, 4.374081e-21f, 2.2226658e-21f,
        1.6813391e-21f, 6.5726406e-21f, 3.518307e-21f, 2.0828028e-21f,
        6.219803e-21f, 4.6491597e-21f, 6.6239226e-21f, 4.338811e-21f,
        1.6583525e-21f, 6.2048603e-21f, 4.4100844e-21f, 2.798714e-21f,
        4.1218515e-21f, 4.9632606e-21f, 4.873275e-21f, 3.433499e-21f,
        7.258841e-22f, 4.837886e-21f, 2.8672867e-21f, 5.219013e-21f,
        2.1890454e-21f, 1.1434189e-21f, 4.742178e-21f, 1.3359508e-21f,
        1.0464295e-21f, 3.1903451e-21f, 3.6116806e-21f, 3.5767815e-21f,
    };
    const u32xN t = (u32xN)x;
    const u32xN within_group = t & 2181038079u;
    const f32xN m = (f32xN)(within_group + 1258291200u);
    const u32xN group = t >> 25u;
    const f32xN t2 = lookup_f32xN(quarters_0, group);
    const f32xN t3 = m * t2;
    const f32xN t4 = mul_add_f32xN(round_f32xN(t3 * 0.25f), splat_f32xN(-4.0f), t3);
    const f32xN t5 = t4 + 24.0f - 24.0f;
    const f32xN t6 = mul_add_f32xN(m, t2, -t3);
    const f32xN t7 = mul_add_f32xN(round_f32xN(t6 * 0.25f), splat_f32xN(-4.0f), t6);
    const f32xN t8 = t7 + 24.0f - 24.0f;
    const f32xN t9 = lookup_f32xN(quarters_1, group);
    const f32xN t10 = m * t9;
    const f32xN t11 = mul_add_f32xN(round_f32xN(t10 * 0.25f), splat_f32xN(-4.0f), t10);
    const f32xN t12 = t11 + 24.0f - 24.0f;
    const f32xN t13 = mul_add_f32xN(m, t9, -t10);
    const f32xN t14 = t13 + 24.0f - 24.0f;
    const f32xN t15 = lookup_f32xN(quarters_2, group);
    const f32xN t16 = m * t15;
    const f32xN t17 = t16 + 24.0f - 24.0f;
    const f32xN large = t5 + t8 + t12 + t14 + t17;
    const f32xN shifted = large + 12582912.0f;
    const u32xN t18 = (u32xN)shifted;
    const f32xN t19 = large - (shifted - 12582912.0f);
    const f32xN t20 = t4 - t5;
    const f32xN t21 = t20 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t22 = t7 - t8;
    const f32xN t23 = t22 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t24 = t11 - t12;
    const f32xN t25 = t24 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t26 = t13 - t14;
    const f32xN t27 = t26 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t28 = t16 - t17;
    const f32xN t29 = t28 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t30 = mul_add_f32xN(m, t15, -t16);
    const f32xN t31 = t30 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t32 = lookup_f32xN(quarters_3, group);
    const f32xN product_hi = m * t32;
    const f32xN t33 = product_hi + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN medium = t21 + t23 + t25 + t27 + t29 + t31 + t33;
    const f32xN fraction_hi = t19 + medium;
    const f32xN product_hi2 = fraction_hi * 1.5707963f;
    const f32xN product_lo = mul_add_f32xN(fraction_hi, splat_f32xN(1.5707963f), -product_hi2);
    const f32xN t34 = fraction_hi - t19;
    const f32xN head_lo = t19 - (fraction_hi - t34) + (medium - t34);
    const f32xN first = t20 - t21;
    const f32xN t35 = first + (t22 - t23) + (t24 - t25) + (t26 - t27) + (t28 - t29) + (t30 - t31);
    const f32xN rest = mul_add_f32xN(m, t32, -product_hi);
    const f32xN small = t35 + (product_hi - t33) + rest;
    const f32xN fraction_lo = head_lo + small;
    const f32xN cross = mul_add_f32xN(fraction_hi, splat_f32xN(7.54979e-08f), fraction_lo * 1.5707963f);
    const f32xN t36 = product_lo + cross;
    const f32xN rest_hi = product_hi2 + t36;
    const f32xN r = rest_hi + (x - x);
    const f32xN square = r * r;
    const f32xN t37 = mul_add_f32xN(splat_f32xN(-0.0001947334f), square, splat_f32xN(0.008331838f));
    const f32xN rest_lo = t36 - (rest_hi - product_hi2);
    const f32xN t38 = mul_add_f32xN(-(r * square), mul_add_f32xN(t37, square, splat_f32xN(-0.1666665f)), -rest_lo);
    const f32xN sine = r - t38;
    const f32xN t39 = mul_add_f32xN(splat_f32xN(2.4392224e-05f), square, splat_f32xN(-0.0013886951f));
    const f32xN bend = mul_add_f32xN(mul_add_f32xN(t39, square, splat_f32xN(0.041666638f)), square, splat_f32xN(-0.5f));
    const f32xN cosine = mul_add_f32xN(square, bend, splat_f32xN(1.0f));
    const f32xN t40 = select_f32xN(less_i32xN((i32xN)(t18 << 31u), splat_i32xN(0)), sine, cosine);
    return select_f32xN(wanted, (f32xN)((u32xN)t40 ^ (((t18 + 1u) << 30u) & 2147483648u)), usual);
}

OPSMITH_INLINE f32xN cos_f32xN(f32xN x) {
    const f32xN shifted = mul_add_f32xN(x, splat_f32xN(0.63661975f), splat_f32xN(12582912.0f));
    const u32xN t = (u32xN)shifted;
    const f32xN n = shifted - 12582912.0f;
    const f32xN first = mul_add_f32xN(n, splat_f32xN(-1.5707963f), x);
    const f32xN coarse = mul_add_f32xN(n, splat_f32xN(7.54979e-08f), splat_f32xN(0.75f)) - 0.75f;
    const f32xN r = first - coarse;
    const f32xN square = r * r;
    const f32xN t2 = mul_add_f32xN(splat_f32xN(-0.0001947334f), square, splat_f32xN(0.008331838f));
    const f32xN excess = mul_add_f32xN(n, splat_f32xN(-1.7151245e-15f), mul_add_f32xN(n, splat_f32xN(7.54979e-08f), -coarse));
    const f32xN t3 = mul_add_f32xN(-(r * square), mul_add_f32xN(t2, square, splat_f32xN(-0.1666665f)), excess);
    const f32xN sine = r - t3;
    const f32xN t4 = mul_add_f32xN(splat_f32xN(2.4392224e-05f), square, splat_f32xN(-0.0013886951f));
    const f32xN bend = mul_add_f32xN(mul_add_f32xN(t4, square, splat_f32xN(0.041666638f)), square, splat_f32xN(-0.5f));
    const f32xN cosine = mul_add_f32xN(square, bend, splat_f32xN(1.0f));
    const f32xN t5 = select_f32xN(less_i32xN((i32xN)(t << 31u), splat_i32xN(0)), sine, cosine);
    const f32xN provisional = (f32xN)((u32xN)t5 ^ (((t + 1u) << 30u) & 2147483648u));
    const m32xN hard_lanes = less_f32xN(splat_f32xN(1048576.0f), abs_f32xN(x));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return cos_hard_f32xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN cos_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    static _Alignas(64) const float quarters_0[] = {
        0.0f, 2.3841858e-06f, 3.862381e-05f, 0.0006213188f,
        0.009946823f, 0.15915489f, 2.5464787f, 0.7436652f,
        3.8986468f, 2.3783503f, 2.0536075f, 0.8577204f,
        1.723527f, 3.5764313f, 1.2229052f, 3.5664868f,
        1.0637913f, 1.0206676f, 0.33068752f, 1.2910008f,
        0.6560149f, 2.4962435f, 3.9399009f, 3.0384207f,
        0.61473465f, 1.8357615f, 1.3721895f, 1.9550366f,
        3.280591f, 0.48945904f, 3.8313513f, 1.3016272f,
    };
    static _Alignas(64) const float quarters_1[] = {
        1.5178193e-07f, 4.4325873e-08f, 2.3237743e-07f, 3.801793e-07f,
        3.608231e-07f, 5.112412e-08f, 3.411488e-07f, 2.1317192e-07f,
        7.289083e-08f, 2.1257915e-07f, 6.34069e-08f, 6.08365e-08f,
        1.9710512e-08f, 3.153682e-07f, 2.775201e-07f, 1.487877e-07f,
        4.7325494e-07f, 4.1952256e-07f, 3.664104e-08f, 1.0941989e-07f,
        3.2020745e-07f, 3.5494782e-07f, 4.3395704e-07f, 2.675926e-07f,
        4.667849e-07f, 3.160016e-07f, 2.8765407e-07f, 3.1093094e-07f,
        2.0652385e-07f, 4.433594e-07f, 4.180306e-07f, 1.2769874e-08f,
    };
    static _Alignas(64) const float quarters_2[] = {
        4.875576e-14f, 4.1127746e-14f, 3.2766338e-14f, 1.2670705e-14f,
        3.2201055e-14f, 3.6261345e-15f, 1.1748347e-15f, 1.879741e-14f,
        1.6541483e-14f, 3.7290144e-14f, 2.820819e-14f, 5.34272e-14f,
        2.1839762e-15f, 3.494364e-14f, 4.7507557e-14f, 2.1156538e-14f,
        5.428756e-14f, 1.5949759e-14f, 2.7822545e-14f, 4.725687e-14f,
        1.7145519e-14f, 4.6954634e-14f, 1.2309781e-14f, 2.6426276e-14f,
        2.4916565e-14f, 7.611438e-16f, 1.21783145e-14f, 2.432285e-14f,
        4.8105095e-14f, 3.0717087e-14f, 3.6726095e-14f, 1.9183385e-14f,
    };
    static _Alignas(64) const float quarters_3[] = {
        3.458157e-21f, 1.1204129e-21f, 4.374081e-21f, 2.2226658e-21f,
        1.6813391e-21f, 6.5726406e-21f, 3.518307e-21f, 2.0828028e-21f,
        6.219803e-21f, 4.6491597e-21f, 6.6239226e-21f, 4.338811e-21f,
        1.6583525e-21f, 6.2048603e-21f, 4.4100844e-21f, 2.798714e-21f,
        4.1218515e-21f, 4.9632606e-21f, 4.873275e-21f, 3.433499e-21f,
        7.258841e-22f, 4.837886e-21f, 2.8672867e-21f, 5.219013e-21f,
        2.1890454e-21f, 1.1434189e-21f, 4.742178e-21f, 1.3359508e-21f,
        1.0464295e-21f, 3.1903451e-21f, 3.6116806e-21f, 3.5767815e-21f,
    };
    const u32xN t = (u32xN)x;
    const u32xN within_group = t & 2181038079u;
    const u32xN t2 = within_group + 1258291200u;
    const f32xN m = (f32xN)t2;
    const u32xN group = t >> 25u;
    const f32xN t3 = lookup_f32xN(quarters_0, group);
    const f32xN t4 = m * t3;
    const f32xN t5 = mul_add_f32xN(round_f32xN(t4 * 0.25f), splat_f32xN(-4.0f), t4);
    const f32xN t6 = t5 + 24.0f - 24.0f;
    const f32xN t7 = (f32xN)(t2 & 4294963200u);
    const f32xN t8 = (f32xN)((u32xN)t3 & 4294963200u);
    const f32xN t9 = t3 - t8;
    const f32xN t10 = m - t7;
    const f32xN t11 = t7 * t8 - t4 + t7 * t9 + t10 * t8 + t10 * t9;
    const f32xN t12 = mul_add_f32xN(round_f32xN(t11 * 0.25f), splat_f32xN(-4.0f), t11);
    const f32xN t13 = t12 + 24.0f - 24.0f;
    const f32xN t14 = lookup_f32xN(quarters_1, group);
    const f32xN t15 = m * t14;
    const f32xN t16 = mul_add_f32xN(round_f32xN(t15 * 0.25f), splat_f32xN(-4.0f), t15);
    const f32xN t17 = t16 + 24.0f - 24.0f;
    const f32xN t18 = (f32xN)((u32xN)t14 & 4294963200u);
    const f32xN t19 = t14 - t18;
    const f32xN t20 = t7 * t18 - t15 + t7 * t19 + t10 * t18 + t10 * t19;
    const f32xN t21 = t20 + 24.0f - 24.0f;
    const f32xN t22 = lookup_f32xN(quarters_2, group);
    const f32xN t23 = m * t22;
    const f32xN t24 = t23 + 24.0f - 24.0f;
    const f32xN large = t6 + t13 + t17 + t21 + t24;
    const f32xN shifted = large + 12582912.0f;
    const u32xN t25 = (u32xN)shifted;
    const f32xN t26 = large - (shifted - 12582912.0f);
    const f32xN t27 = t5 - t6;
    const f32xN t28 = t27 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t29 = t12 - t13;
    const f32xN t30 = t29 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t31 = t16 - t17;
    const f32xN t32 = t31 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t33 = t20 - t21;
    const f32xN t34 = t33 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t35 = t23 - t24;
    const f32xN t36 = t35 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t37 = (f32xN)((u32xN)t22 & 4294963200u);
    const f32xN t38 = t22 - t37;
    const f32xN t39 = t7 * t37 - t23 + t7 * t38 + t10 * t37 + t10 * t38;
    const f32xN t40 = t39 + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN t41 = lookup_f32xN(quarters_3, group);
    const f32xN product_hi = m * t41;
    const f32xN t42 = product_hi + 1.1444092e-05f - 1.1444092e-05f;
    const f32xN medium = t28 + t30 + t32 + t34 + t36 + t40 + t42;
    const f32xN fraction_hi = t26 + medium;
    const f32xN product_hi2 = fraction_hi * 1.5707963f;
    const f32xN t43 = (f32xN)((u32xN)fraction_hi & 4294963200u);
    const f32xN t44 = fraction_hi - t43;
    const f32xN t45 = t43 * 1.5703125f - product_hi2 + t43 * 0.0004837513f + t44 * 1.5703125f;
    const f32xN product_lo = t45 + t44 * 0.0004837513f;
    const f32xN t46 = fraction_hi - t26;
    const f32xN head_lo = t26 - (fraction_hi - t46) + (medium - t46);
    const f32xN first = t27 - t28;
    const f32xN t47 = first + (t29 - t30) + (t31 - t32) + (t33 - t34) + (t35 - t36) + (t39 - t40);
    const f32xN t48 = (f32xN)((u32xN)t41 & 4294963200u);
    const f32xN t49 = t41 - t48;
    const f32xN rest = t7 * t48 - product_hi + t7 * t49 + t10 * t48 + t10 * t49;
    const f32xN small = t47 + (product_hi - t42) + rest;
    const f32xN fraction_lo = head_lo + small;
    const f32xN cross = mul_add_f32xN(fraction_hi, splat_f32xN(7.54979e-08f), fraction_lo * 1.5707963f);
    const f32xN t50 = product_lo + cross;
    const f32xN rest_hi = product_hi2 + t50;
    const f32xN r = rest_hi + (x - x);
    const f32xN square = r * r;
    const f32xN t51 = mul_add_f32xN(splat_f32xN(-0.0001947334f), square, splat_f32xN(0.008331838f));
    const f32xN rest_lo = t50 - (rest_hi - product_hi2);
    const f32xN t52 = -rest_lo;
    const f32xN t53 = mul_add_f32xN(-(r * square), mul_add_f32xN(t51, square, splat_f32xN(-0.1666665f)), t52);
    const f32xN sine = r - t53;
    const f32xN t54 = mul_add_f32xN(splat_f32xN(2.4392224e-05f), square, splat_f32xN(-0.0013886951f));
    const f32xN bend = mul_add_f32xN(mul_add_f32xN(t54, square, splat_f32xN(0.041666638f)), square, splat_f32xN(-0.5f));
    const f32xN cosine = 1.0f + (square * bend + r * t52);
    const f32xN t55 = select_f32xN(less_i32xN((i32xN)(t25 << 31u), splat_i32xN(0)), sine, cosine);
    return select_f32xN(wanted, (f32xN)((u32xN)t55 ^ (((t25 + 1u) << 30u) & 2147483648u)), usual);
}

OPSMITH_INLINE f32xN cos_f32xN(f32xN x) {
    const f32xN shifted = mul_add_f32xN(x, splat_f32xN(0.63661975f), splat_f32xN(12582912.0f));
    const u32xN t = (u32xN)shifted;
    const f32xN n = shifted - 12582912.0f;
    const f32xN t2 = n * 1.5707963f;
    const f32xN t3 = (f32xN)((u32xN)n & 4294963200u);
    const f32xN t4 = n - t3;
    const f32xN t5 = t3 * 1.5703125f - t2 + t3 * 0.0004837513f + t4 * 1.5703125f + t4 * 0.0004837513f;
    const f32xN first = x - t2 - t5;
    const f32xN coarse = mul_add_f32xN(n, splat_f32xN(7.54979e-08f), splat_f32xN(0.75f)) - 0.75f;
    const f32xN r = first - coarse;
    const f32xN square = r * r;
    const f32xN t6 = mul_add_f32xN(splat_f32xN(-0.0001947334f), square, splat_f32xN(0.008331838f));
    const f32xN t7 = n * -7.54979e-08f;
    const f32xN t8 = t3 * -7.5495336e-08f - t7 + t3 * -2.5650593e-12f + t4 * -7.5495336e-08f;
    const f32xN excess = mul_add_f32xN(n, splat_f32xN(-1.7151245e-15f), -coarse - t7 - (t8 + t4 * -2.5650593e-12f));
    const f32xN t9 = mul_add_f32xN(-(r * square), mul_add_f32xN(t6, square, splat_f32xN(-0.1666665f)), excess);
    const f32xN sine = r - t9;
    const f32xN t10 = mul_add_f32xN(splat_f32xN(2.4392224e-05f), square, splat_f32xN(-0.0013886951f));
    const f32xN bend = mul_add_f32xN(mul_add_f32xN(t10, square, splat_f32xN(0.041666638f)), square, splat_f32xN(-0.5f));
    const f32xN cosine = 1.0f + (square * bend + r * excess);
    const f32xN t11 = select_f32xN(less_i32xN((i32xN)(t << 31u), splat_i32xN(0)), sine, cosine);
    const f32xN provisional = (f32xN)((u32xN)t11 ^ (((t + 1u) << 30u) & 2147483648u));
    const m32xN hard_lanes = less_f32xN(splat_f32xN(262144.0f), abs_f32xN(x));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return cos_hard_f32xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_cos_float32(float x) {
    return lane_f32xN(cos_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_FMA
OPSMITH_OUTLINE f64xN cos_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    static _Alignas(64) const double quarters_0[] = {
        0.0, 3.1891752352263616, 0.9178809315451133, 0.3230461795920121,
        2.1736676598599587, 0.5538220577239912, 1.1479073302346148, 3.7398008194767547,
        0.27634655484195214, 3.554761323131771, 2.229601884820335, 0.5466532556211208,
        3.0742184968430655, 1.8835665735656582, 2.811918555148817, 0.7809574482937673,
    };
    static _Alignas(64) const double quarters_1[] = {
        2.827159716856458e-16, 8.815061246557181e-16, 3.805724749108983e-16, 8.852604883771199e-16,
        7.61790469142223e-16, 1.0904249905917553e-17, 4.4082249790676595e-16, 4.0333818894136355e-16,
        4.052506356380446e-16, 5.439566766790939e-16, 2.715138581227373e-16, 4.995501743654718e-16,
        8.590070693915706e-16, 6.335433435763489e-16, 5.816083811093275e-16, 6.473210748692945e-16,
    };
    static _Alignas(64) const double quarters_2[] = {
        1.304332437777864e-31, 1.8336916158086918e-31, 1.0019634717537195e-31, 3.316729178754159e-32,
        1.1632675976156087e-31, 1.1163153731273584e-31, 4.4655291468209005e-32, 2.7851656377373545e-32,
        1.8645950656721408e-31, 1.5996320067710172e-31, 5.072718645520961e-32, 1.4829502433574822e-31,
        8.087525386912765e-32, 5.987980207535007e-32, 6.272411103558793e-32, 1.077374453311654e-31,
    };
    static _Alignas(64) const double quarters_3[] = {
        2.6416855797878527e-47, 5.778603428663271e-48, 1.605976838072448e-47, 6.656144684991964e-48,
        3.9819554679296956e-47, 2.5457831867119205e-47, 1.6016715984190018e-47, 8.167385885306411e-48,
        2.9013514256405096e-47, 4.320531870021818e-47, 4.784456783539034e-49, 8.917421400478656e-49,
        3.9260814152409072e-47, 8.203442411435454e-48, 4.1561986171127755e-47, 7.062418489970641e-48,
    };
    static _Alignas(64) const double quarters_4[] = {
        7.6679842134206e-63, 3.606812453240683e-63, 7.979011628701062e-63, 3.0502358687734283e-63,
        8.71831126243835e-63, 6.43648930760201e-63, 2.0372420363414937e-63, 7.752329998235847e-63,
        3.567927853552689e-63, 9.683131145330748e-63, 3.449313325085523e-63, 4.605104797756942e-63,
        2.0111311796688524e-63, 2.4070056113986452e-63, 7.152919258967058e-63, 5.203039611238266e-63,
    };
    const u64xN t = (u64xN)x;
    const u64xN within_group = t & UINT64_C(9511602413006487551);
    const f64xN m = (f64xN)(within_group + UINT64_C(4841369599423283200));
    const u64xN group = t >> UINT64_C(58);
    const f64xN t2 = lookup_f64xN(quarters_0, group);
    const f64xN t3 = m * t2;
    const f64xN t4 = mul_add_f64xN(round_f64xN(t3 * 0.25), splat_f64xN(-4.0), t3);
    const f64xN t5 = t4 + 24.0 - 24.0;
    const f64xN t6 = mul_add_f64xN(m, t2, -t3);
    const f64xN t7 = mul_add_f64xN(round_f64xN(t6 * 0.25), splat_f64xN(-4.0), t6);
    const f64xN t8 = t7 + 24.0 - 24.0;
    const f64xN t9 = lookup_f64xN(quarters_1, group);
    const f64xN t10 = m * t9;
    const f64xN t11 = mul_add_f64xN(round_f64xN(t10 * 0.25), splat_f64xN(-4.0), t10);
    const f64xN t12 = t11 + 24.0 - 24.0;
    const f64xN t13 = mul_add_f64xN(m, t9, -t10);
    const f64xN t14 = mul_add_f64xN(round_f64xN(t13 * 0.25), splat_f64xN(-4.0), t13);
    const f64xN t15 = t14 + 24.0 - 24.0;
    const f64xN t16 = lookup_f64xN(quarters_2, group);
    const f64xN t17 = m * t16;
    const f64xN t18 = mul_add_f64xN(round_f64xN(t17 * 0.25), splat_f64xN(-4.0), t17);
    const f64xN t19 = t18 + 24.0 - 24.0;
    const f64xN t20 = mul_add_f64xN(m, t16, -t17);
    const f64xN t21 = t20 + 24.0 - 24.0;
    const f64xN t22 = lookup_f64xN(quarters_3, group);
    const f64xN t23 = m * t22;
    const f64xN t24 = t23 + 24.0 - 24.0;
    const f64xN large = t5 + t8 + t12 + t15 + t19 + t21 + t24;
    const f64xN shifted = large + 6755399441055744.0;
    const u64xN t25 = (u64xN)shifted;
    const f64xN t26 = large - (shifted - 6755399441055744.0);
    const f64xN t27 = t4 - t5;
    const f64xN t28 = t27 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t29 = t7 - t8;
    const f64xN t30 = t29 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t31 = t11 - t12;
    const f64xN t32 = t31 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t33 = t14 - t15;
    const f64xN t34 = t33 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t35 = t18 - t19;
    const f64xN t36 = t35 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t37 = t20 - t21;
    const f64xN t38 = t37 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t39 = t23 - t24;
    const f64xN t40 = t39 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t41 = mul_add_f64xN(m, t22, -t23);
    const f64xN t42 = t41 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t43 = lookup_f64xN(quarters_4, group);
    const f64xN product_hi = m * t43;
    const f64xN t44 = product_hi + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN medium = t28 + t30 + t32 + t34 + t36 + t38 + t40 + t42 + t44;
    const f64xN fraction_hi = t26 + medium;
    const f64xN product_hi2 = fraction_hi * 1.5707963267948966;
    const f64xN product_lo = mul_add_f64xN(fraction_hi, splat_f64xN(1.5707963267948966), -product_hi2);
    const f64xN t45 = fraction_hi - t26;
    const f64xN head_lo = t26 - (fraction_hi - t45) + (medium - t45);
    const f64xN first = t27 - t28;
    const f64xN t46 = first + (t29 - t30) + (t31 - t32) + (t33 - t34) + (t35 - t36) + (t37 - t38);
    const f64xN rest = mul_add_f64xN(m, t43, -product_hi);
    const f64xN small = t46 + (t39 - t40) + (t41 - t42) + (product_hi - t44) + rest;
    const f64xN fraction_lo = head_lo + small;
    const f64xN cross = mul_add_f64xN(fraction_hi, splat_f64xN(6.123233995736766e-17), fraction_lo * 1.5707963267948966);
    const f64xN t47 = product_lo + cross;
    const f64xN rest_hi = product_hi2 + t47;
    const f64xN r = rest_hi + (x - x);
    const f64xN square = r * r;
    const f64xN t48 = mul_add_f64xN(splat_f64xN(1.5895457587570364e-10), square, splat_f64xN(-2.5050734707701346e-08));
    const f64xN t49 = mul_add_f64xN(mul_add_f64xN(t48, square, splat_f64xN(2.7557313539983993e-06)), square, splat_f64xN(-0.000198412698293613));
    const f64xN t50 = mul_add_f64xN(mul_add_f64xN(t49, square, splat_f64xN(0.008333333333321842)), square, splat_f64xN(-0.1666666666666663));
    const f64xN rest_lo = t47 - (rest_hi - product_hi2);
    const f64xN sine = r - mul_add_f64xN(-(r * square), t50, -rest_lo);
    const f64xN t51 = mul_add_f64xN(splat_f64xN(-1.1358649450051315e-11), square, splat_f64xN(2.0875703695117846e-09));
    const f64xN t52 = mul_add_f64xN(mul_add_f64xN(t51, square, splat_f64xN(-2.755731420653037e-07)), square, splat_f64xN(2.4801587288974385e-05));
    const f64xN t53 = mul_add_f64xN(mul_add_f64xN(t52, square, splat_f64xN(-0.0013888888888873316)), square, splat_f64xN(0.041666666666666595));
    const f64xN bend = mul_add_f64xN(t53, square, splat_f64xN(-0.5));
    const f64xN cosine = mul_add_f64xN(square, bend, splat_f64xN(1.0));
    const f64xN t54 = select_f64xN(less_i64xN((i64xN)(t25 << UINT64_C(63)), splat_i64xN(0)), sine, cosine);
    const u64xN t55 = ((t25 + UINT64_C(1)) << UINT64_C(62)) & UINT64_C(9223372036854775808);
    return select_f64xN(wanted, (f64xN)((u64xN)t54 ^ t55), usual);
}

OPSMITH_INLINE f64xN cos_f64xN(f64xN x) {
    const f64xN shifted = mul_add_f64xN(x, splat_f64xN(0.6366197723675814), splat_f64xN(6755399441055744.0));
    const u64xN t = (u64xN)shifted;
    const f64xN n = shifted - 6755399441055744.0;
    const f64xN first = mul_add_f64xN(n, splat_f64xN(-1.5707963267948966), x);
    const f64xN t2 = mul_add_f64xN(n, splat_f64xN(6.123233995736766e-17), splat_f64xN(0.75));
    const f64xN coarse = t2 - 0.75;
    const f64xN r = first - coarse;
    const f64xN square = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(1.5895457587570364e-10), square, splat_f64xN(-2.5050734707701346e-08));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, square, splat_f64xN(2.7557313539983993e-06)), square, splat_f64xN(-0.000198412698293613));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t4, square, splat_f64xN(0.008333333333321842)), square, splat_f64xN(-0.1666666666666663));
    const f64xN excess = mul_add_f64xN(n, splat_f64xN(-1.4973849048591698e-33), mul_add_f64xN(n, splat_f64xN(6.123233995736766e-17), -coarse));
    const f64xN sine = r - mul_add_f64xN(-(r * square), t5, excess);
    const f64xN t6 = mul_add_f64xN(splat_f64xN(-1.1358649450051315e-11), square, splat_f64xN(2.0875703695117846e-09));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t6, square, splat_f64xN(-2.755731420653037e-07)), square, splat_f64xN(2.4801587288974385e-05));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, square, splat_f64xN(-0.0013888888888873316)), square, splat_f64xN(0.041666666666666595));
    const f64xN bend = mul_add_f64xN(t8, square, splat_f64xN(-0.5));
    const f64xN cosine = mul_add_f64xN(square, bend, splat_f64xN(1.0));
    const f64xN t9 = select_f64xN(less_i64xN((i64xN)(t << UINT64_C(63)), splat_i64xN(0)), sine, cosine);
    const u64xN t10 = ((t + UINT64_C(1)) << UINT64_C(62)) & UINT64_C(9223372036854775808);
    const f64xN provisional = (f64xN)((u64xN)t9 ^ t10);
    const m64xN hard_lanes = less_f64xN(splat_f64xN(1099511627776.0), abs_f64xN(x));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return cos_hard_f64xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN cos_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    static _Alignas(64) const double quarters_0[] = {
        0.0, 3.1891752352263616, 0.9178809315451133, 0.3230461795920121,
        2.1736676598599587, 0.5538220577239912, 1.1479073302346148, 3.7398008194767547,
        0.27634655484195214, 3.554761323131771, 2.229601884820335, 0.5466532556211208,
        3.0742184968430655, 1.8835665735656582, 2.811918555148817, 0.7809574482937673,
    };
    static _Alignas(64) const double quarters_1[] = {
        2.827159716856458e-16, 8.815061246557181e-16, 3.805724749108983e-16, 8.852604883771199e-16,
        7.61790469142223e-16, 1.0904249905917553e-17, 4.4082249790676595e-16, 4.0333818894136355e-16,
        4.052506356380446e-16, 5.439566766790939e-16, 2.715138581227373e-16, 4.995501743654718e-16,
        8.590070693915706e-16, 6.335433435763489e-16, 5.816083811093275e-16, 6.473210748692945e-16,
    };
    static _Alignas(64) const double quarters_2[] = {
        1.304332437777864e-31, 1.8336916158086918e-31, 1.0019634717537195e-31, 3.316729178754159e-32,
        1.1632675976156087e-31, 1.1163153731273584e-31, 4.4655291468209005e-32, 2.7851656377373545e-32,
        1.8645950656721408e-31, 1.5996320067710172e-31, 5.072718645520961e-32, 1.4829502433574822e-31,
        8.087525386912765e-32, 5.987980207535007e-32, 6.272411103558793e-32, 1.077374453311654e-31,
    };
    static _Alignas(64) const double quarters_3[] = {
        2.6416855797878527e-47, 5.778603428663271e-48, 1.605976838072448e-47, 6.656144684991964e-48,
        3.9819554679296956e-47, 2.5457831867119205e-47, 1.6016715984190018e-47, 8.167385885306411e-48,
        2.9013514256405096e-47, 4.320531870021818e-47, 4.784456783539034e-49, 8.917421400478656e-49,
        3.9260814152409072e-47, 8.203442411435454e-48, 4.1561986171127755e-47, 7.062418489970641e-48,
    };
    static _Alignas(64) const double quarters_4[] = {
        7.6679842134206e-63, 3.606812453240683e-63, 7.979011628701062e-63, 3.0502358687734283e-63,
        8.71831126243835e-63, 6.43648930760201e-63, 2.0372420363414937e-63, 7.752329998235847e-63,
        3.567927853552689e-63, 9.683131145330748e-63, 3.449313325085523e-63, 4.605104797756942e-63,
        2.0111311796688524e-63, 2.4070056113986452e-63, 7.152919258967058e-63, 5.203039611238266e-63,
    };
    const u64xN t = (u64xN)x;
    const u64xN within_group = t & UINT64_C(9511602413006487551);
    const u64xN t2 = within_group + UINT64_C(4841369599423283200);
    const f64xN m = (f64xN)t2;
    const u64xN group = t >> UINT64_C(58);
    const f64xN t3 = lookup_f64xN(quarters_0, group);
    const f64xN t4 = m * t3;
    const f64xN t5 = mul_add_f64xN(round_f64xN(t4 * 0.25), splat_f64xN(-4.0), t4);
    const f64xN t6 = t5 + 24.0 - 24.0;
    const f64xN t7 = (f64xN)(t2 & UINT64_C(18446744073575333888));
    const f64xN t8 = (f64xN)((u64xN)t3 & UINT64_C(18446744073575333888));
    const f64xN t9 = t3 - t8;
    const f64xN t10 = m - t7;
    const f64xN t11 = t7 * t8 - t4 + t7 * t9 + t10 * t8 + t10 * t9;
    const f64xN t12 = mul_add_f64xN(round_f64xN(t11 * 0.25), splat_f64xN(-4.0), t11);
    const f64xN t13 = t12 + 24.0 - 24.0;
    const f64xN t14 = lookup_f64xN(quarters_1, group);
    const f64xN t15 = m * t14;
    const f64xN t16 = mul_add_f64xN(round_f64xN(t15 * 0.25), splat_f64xN(-4.0), t15);
    const f64xN t17 = t16 + 24.0 - 24.0;
    const f64xN t18 = (f64xN)((u64xN)t14 & UINT64_C(18446744073575333888));
    const f64xN t19 = t14 - t18;
    const f64xN t20 = t7 * t18 - t15 + t7 * t19 + t10 * t18 + t10 * t19;
    const f64xN t21 = mul_add_f64xN(round_f64xN(t20 * 0.25), splat_f64xN(-4.0), t20);
    const f64xN t22 = t21 + 24.0 - 24.0;
    const f64xN t23 = lookup_f64xN(quarters_2, group);
    const f64xN t24 = m * t23;
    const f64xN t25 = mul_add_f64xN(round_f64xN(t24 * 0.25), splat_f64xN(-4.0), t24);
    const f64xN t26 = t25 + 24.0 - 24.0;
    const f64xN t27 = (f64xN)((u64xN)t23 & UINT64_C(18446744073575333888));
    const f64xN t28 = t23 - t27;
    const f64xN t29 = t7 * t27 - t24 + t7 * t28 + t10 * t27 + t10 * t28;
    const f64xN t30 = t29 + 24.0 - 24.0;
    const f64xN t31 = lookup_f64xN(quarters_3, group);
    const f64xN t32 = m * t31;
    const f64xN t33 = t32 + 24.0 - 24.0;
    const f64xN large = t6 + t13 + t17 + t22 + t26 + t30 + t33;
    const f64xN shifted = large + 6755399441055744.0;
    const u64xN t34 = (u64xN)shifted;
    const f64xN t35 = large - (shifted - 6755399441055744.0);
    const f64xN t36 = t5 - t6;
    const f64xN t37 = t36 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t38 = t12 - t13;
    const f64xN t39 = t38 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t40 = t16 - t17;
    const f64xN t41 = t40 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t42 = t21 - t22;
    const f64xN t43 = t42 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t44 = t25 - t26;
    const f64xN t45 = t44 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t46 = t29 - t30;
    const f64xN t47 = t46 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t48 = t32 - t33;
    const f64xN t49 = t48 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t50 = (f64xN)((u64xN)t31 & UINT64_C(18446744073575333888));
    const f64xN t51 = t31 - t50;
    const f64xN t52 = t7 * t50 - t32 + t7 * t51 + t10 * t50 + t10 * t51;
    const f64xN t53 = t52 + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN t54 = lookup_f64xN(quarters_4, group);
    const f64xN product_hi = m * t54;
    const f64xN t55 = product_hi + 2.1316282072803006e-14 - 2.1316282072803006e-14;
    const f64xN medium = t37 + t39 + t41 + t43 + t45 + t47 + t49 + t53 + t55;
    const f64xN fraction_hi = t35 + medium;
    const f64xN product_hi2 = fraction_hi * 1.5707963267948966;
    const f64xN t56 = (f64xN)((u64xN)fraction_hi & UINT64_C(18446744073575333888));
    const f64xN t57 = t56 * 1.5707963109016418 - product_hi2 + t56 * 1.5893254712295857e-08;
    const f64xN t58 = fraction_hi - t56;
    const f64xN product_lo = t57 + t58 * 1.5707963109016418 + t58 * 1.5893254712295857e-08;
    const f64xN t59 = fraction_hi - t35;
    const f64xN head_lo = t35 - (fraction_hi - t59) + (medium - t59);
    const f64xN first = t36 - t37;
    const f64xN t60 = first + (t38 - t39) + (t40 - t41) + (t42 - t43) + (t44 - t45) + (t46 - t47);
    const f64xN t61 = (f64xN)((u64xN)t54 & UINT64_C(18446744073575333888));
    const f64xN t62 = t54 - t61;
    const f64xN rest = t7 * t61 - product_hi + t7 * t62 + t10 * t61 + t10 * t62;
    const f64xN small = t60 + (t48 - t49) + (t52 - t53) + (product_hi - t55) + rest;
    const f64xN fraction_lo = head_lo + small;
    const f64xN cross = mul_add_f64xN(fraction_hi, splat_f64xN(6.123233995736766e-17), fraction_lo * 1.5707963267948966);
    const f64xN t63 = product_lo + cross;
    const f64xN rest_hi = product_hi2 + t63;
    const f64xN r = rest_hi + (x - x);
    const f64xN square = r * r;
    const f64xN t64 = mul_add_f64xN(splat_f64xN(1.5895457587570364e-10), square, splat_f64xN(-2.5050734707701346e-08));
    const f64xN t65 = mul_add_f64xN(mul_add_f64xN(t64, square, splat_f64xN(2.7557313539983993e-06)), square, splat_f64xN(-0.000198412698293613));
    const f64xN t66 = mul_add_f64xN(mul_add_f64xN(t65, square, splat_f64xN(0.008333333333321842)), square, splat_f64xN(-0.1666666666666663));
    const f64xN rest_lo = t63 - (rest_hi - product_hi2);
    const f64xN t67 = -rest_lo;
    const f64xN sine = r - mul_add_f64xN(-(r * square), t66, t67);
    const f64xN t68 = mul_add_f64xN(splat_f64xN(-1.1358649450051315e-11), square, splat_f64xN(2.0875703695117846e-09));
    const f64xN t69 = mul_add_f64xN(mul_add_f64xN(t68, square, splat_f64xN(-2.755731420653037e-07)), square, splat_f64xN(2.4801587288974385e-05));
    const f64xN t70 = mul_add_f64xN(mul_add_f64xN(t69, square, splat_f64xN(-0.0013888888888873316)), square, splat_f64xN(0.041666666666666595));
    const f64xN bend = mul_add_f64xN(t70, square, splat_f64xN(-0.5));
    const f64xN cosine = 1.0 + (square * bend + r * t67);
    const f64xN t71 = select_f64xN(less_i64xN((i64xN)(t34 << UINT64_C(63)), splat_i64xN(0)), sine, cosine);
    const u64xN t72 = ((t34 + UINT64_C(1)) << UINT64_C(62)) & UINT64_C(9223372036854775808);
    return select_f64xN(wanted, (f64xN)((u64xN)t71 ^ t72), usual);
}

OPSMITH_INLINE f64xN cos_f64xN(f64xN x) {
    const f64xN shifted = mul_add_f64xN(x, splat_f64xN(0.6366197723675814), splat_f64xN(6755399441055744.0));
    const u64xN t = (u64xN)shifted;
    const f64xN n = shifted - 6755399441055744.0;
    const f64xN t2 = n * 1.5707963267948966;
    const f64xN t3 = (f64xN)((u64xN)n & UINT64_C(18446744073575333888));
    const f64xN t4 = n - t3;
    const f64xN t5 = t3 * 1.5707963109016418 - t2 + t3 * 1.5893254712295857e-08 + t4 * 1.5707963109016418;
    const f64xN first = x - t2 - (t5 + t4 * 1.5893254712295857e-08);
    const f64xN t6 = mul_add_f64xN(n, splat_f64xN(6.123233995736766e-17), splat_f64xN(0.75));
    const f64xN coarse = t6 - 0.75;
    const f64xN r = first - coarse;
    const f64xN square = r * r;
    const f64xN t7 = mul_add_f64xN(splat_f64xN(1.5895457587570364e-10), square, splat_f64xN(-2.5050734707701346e-08));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t7, square, splat_f64xN(2.7557313539983993e-06)), square, splat_f64xN(-0.000198412698293613));
    const f64xN t9 = mul_add_f64xN(mul_add_f64xN(t8, square, splat_f64xN(0.008333333333321842)), square, splat_f64xN(-0.1666666666666663));
    const f64xN t10 = n * -6.123233995736766e-17;
    const f64xN t11 = t3 * -6.123233932053594e-17 - t10 + t3 * -6.368317178484799e-25 + t4 * -6.123233932053594e-17;
    const f64xN excess = mul_add_f64xN(n, splat_f64xN(-1.4973849048591698e-33), -coarse - t10 - (t11 + t4 * -6.368317178484799e-25));
    const f64xN sine = r - mul_add_f64xN(-(r * square), t9, excess);
    const f64xN t12 = mul_add_f64xN(splat_f64xN(-1.1358649450051315e-11), square, splat_f64xN(2.0875703695117846e-09));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, square, splat_f64xN(-2.755731420653037e-07)), square, splat_f64xN(2.4801587288974385e-05));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, square, splat_f64xN(-0.0013888888888873316)), square, splat_f64xN(0.041666666666666595));
    const f64xN bend = mul_add_f64xN(t14, square, splat_f64xN(-0.5));
    const f64xN cosine = 1.0 + (square * bend + r * excess);
    const f64xN t15 = select_f64xN(less_i64xN((i64xN)(t << UINT64_C(63)), splat_i64xN(0)), sine, cosine);
    const u64xN t16 = ((t + UINT64_C(1)) << UINT64_C(62)) & UINT64_C(9223372036854775808);
    const f64xN provisional = (f64xN)((u64xN)t15 ^ t16);
    const m64xN hard_lanes = less_f64xN(splat_f64xN(1099511627776.0), abs_f64xN(x));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return cos_hard_f64xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_cos_float64(double x) {
    return lane_f64xN(cos_f64xN(splat_f64xN(x)), 0);
}

#endif
