/* Generated from stdlib/math/digamma.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_DIGAMMA_H
#define OPSMITH_MATH_DIGAMMA_H

#include "opsmith/vector.h"

/* digamma(x).
 * Method:  six steps of digamma(x + 1) - 1 / x below 6, then a fitted asymptotic formula. It is
 *          always computed in float64.
 * Domain:  every float. -1 / x at either zero; NaN at the negative integers and at -inf.
 * Hard:    negative x, which takes the reflection formula.
 * Error:   about 1e-15, relative where the result exceeds 1 and absolute elsewhere. */
#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f32xN digamma_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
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
    const f64xN wide = f64xN_from_low_f32xN(x);
    const f64xN fraction = wide - round_f64xN(wide);
    const f64xN wide2 = f64xN_from_high_f32xN(x);
    const f64xN fraction2 = wide2 - round_f64xN(wide2);
    const m32xN t = m32xN_from_m64xN(equal_f64xN(fraction, splat_f64xN(0.0)), equal_f64xN(fraction2, splat_f64xN(0.0)));
    const f64xN t2 = 1.0 - wide;
    const m64xN is_stepped = less_f64xN(t2, splat_f64xN(6.0));
    const f64xN y = select_f64xN(is_stepped, t2 + 6.0, t2);
    const f64xN k = exponent_f64xN(y);
    const f64xN mantissa = mantissa_f64xN(y);
    const u64xN entry = (u64xN)mantissa >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN reciprocal = lookup_f64xN(reciprocals, entry);
    const f64xN r = mul_add_f64xN(mantissa, reciprocal, splat_f64xN(-1.0));
    const f64xN t3 = r * r;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t3, splat_f64xN(-0.1250308639807438));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t4, t3, splat_f64xN(-0.16666663527832232)), t3, splat_f64xN(-0.25000000001227246));
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t3, splat_f64xN(0.14285776955661939));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t6, t3, splat_f64xN(0.19999999931564866)), t3, splat_f64xN(0.3333333333335181));
    const f64xN t8 = mul_add_f64xN(mul_add_f64xN(t5, r, t7), r, splat_f64xN(-0.49999999999999867));
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN small = mul_add_f64xN(t3, t8, mul_add_f64xN(k, splat_f64xN(2.8235290563031577e-13), lo));
    const f64xN t9 = mul_add_f64xN(k, splat_f64xN(0.693147180559663), hi) + (r + small);
    const f64xN t10 = t2 + 5.0;
    const f64xN u = t2 * t10;
    const f64xN t11 = mul_add_f64xN(t2, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner = t11 / ((u + 4.0) * (u + 6.0));
    const f64xN steps = 1.0 / t2 + (inner + 1.0 / t10);
    const f64xN inverse = 1.0 / y;
    const f64xN square = inverse * inverse;
    const f64xN t12 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square, splat_f64xN(0.01979872357047032));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, square, splat_f64xN(-0.0075478889895022605)), square, splat_f64xN(0.00416632780665471));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, square, splat_f64xN(-0.003968251736219642)), square, splat_f64xN(0.008333333326316809));
    const f64xN remainder = mul_add_f64xN(square, mul_add_f64xN(t14, square, splat_f64xN(-0.08333333333332585)), inverse * -0.5);
    const f64xN t15 = t9 - select_f64xN(is_stepped, steps, splat_f64xN(0.0)) + remainder;
    const f64xN shifted = mul_add_f64xN(fraction, splat_f64xN(2.0), splat_f64xN(6755399441055744.0));
    const m64xN t16 = less_i64xN((i64xN)((u64xN)shifted << UINT64_C(63)), splat_i64xN(0));
    const f64xN t17 = mul_add_f64xN(shifted - 6755399441055744.0, splat_f64xN(-0.5), fraction);
    const f64xN r2 = t17 * 3.141592653589793;
    const f64xN square2 = r2 * r2;
    const f64xN t18 = -r2;
    const f64xN t19 = mul_add_f64xN(splat_f64xN(9.80052162027828e-06), square2, splat_f64xN(-2.4279195894721e-05));
    const f64xN t20 = square2 * square2;
    const f64xN t21 = t20 * t20;
    const f64xN t22 = mul_add_f64xN(splat_f64xN(4.864378898381999e-05), square2, splat_f64xN(-2.5639866426729455e-05));
    const f64xN t23 = mul_add_f64xN(splat_f64xN(6.722409615176853e-05), square2, splat_f64xN(8.355911286275463e-05));
    const f64xN t24 = mul_add_f64xN(splat_f64xN(0.0002437505059624739), square2, splat_f64xN(0.0005888648379057193));
    const f64xN t25 = mul_add_f64xN(splat_f64xN(0.0014560454939702172), square2, splat_f64xN(0.0035921008870864178));
    const f64xN t26 = mul_add_f64xN(splat_f64xN(0.008863237922013585), square2, splat_f64xN(0.021869488399328507));
    const f64xN t27 = mul_add_f64xN(splat_f64xN(0.053968253972903016), square2, splat_f64xN(0.13333333333325342));
    const f64xN t28 = mul_add_f64xN(mul_add_f64xN(t24, t20, t25), t21, mul_add_f64xN(t26, t20, t27));
    const f64xN t29 = mul_add_f64xN(mul_add_f64xN(t19, t21, mul_add_f64xN(t22, t20, t23)), t21 * t21, t28);
    const f64xN rest_lo = mul_add_f64xN(t17, splat_f64xN(3.141592653589793), t18);
    const f64xN excess = -rest_lo;
    const f64xN t30 = mul_add_f64xN(t18, mul_add_f64xN(t29, square2, splat_f64xN(0.3333333333333338)), excess);
    const f64xN over = mul_add_f64xN(square2, t30, excess);
    const f64xN tangent = r2 - over;
    const f64xN inverse2 = -1.0 / tangent;
    const f64xN t31 = -inverse2;
    const f64xN error = mul_add_f64xN(t31, over, mul_add_f64xN(-t31, r2, splat_f64xN(1.0)));
    const f64xN tangent2 = select_f64xN(t16, mul_add_f64xN(inverse2, error, inverse2), tangent);
    const f64xN t32 = select_f64xN(equal_f64xN(abs_f64xN(fraction), splat_f64xN(0.5)), splat_f64xN(0.0), 3.141592653589793 / tangent2);
    const f64xN result = t15 - t32;
    const f64xN t33 = 1.0 - wide2;
    const m64xN is_stepped2 = less_f64xN(t33, splat_f64xN(6.0));
    const f64xN y2 = select_f64xN(is_stepped2, t33 + 6.0, t33);
    const f64xN k2 = exponent_f64xN(y2);
    const f64xN mantissa2 = mantissa_f64xN(y2);
    const u64xN entry2 = (u64xN)mantissa2 >> UINT64_C(48);
    const f64xN hi2 = lookup_f64xN(log_hi, entry2);
    const f64xN reciprocal2 = lookup_f64xN(reciprocals, entry2);
    const f64xN r3 = mul_add_f64xN(mantissa2, reciprocal2, splat_f64xN(-1.0));
    const f64xN t34 = r3 * r3;
    const f64xN t35 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t34, splat_f64xN(-0.1250308639807438));
    const f64xN t36 = mul_add_f64xN(mul_add_f64xN(t35, t34, splat_f64xN(-0.16666663527832232)), t34, splat_f64xN(-0.25000000001227246));
    const f64xN t37 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t34, splat_f64xN(0.14285776955661939));
    const f64xN t38 = mul_add_f64xN(mul_add_f64xN(t37, t34, splat_f64xN(0.19999999931564866)), t34, splat_f64xN(0.3333333333335181));
    const f64xN t39 = mul_add_f64xN(mul_add_f64xN(t36, r3, t38), r3, splat_f64xN(-0.49999999999999867));
    const f64xN lo2 = lookup_f64xN(log_lo, entry2);
    const f64xN small2 = mul_add_f64xN(t34, t39, mul_add_f64xN(k2, splat_f64xN(2.8235290563031577e-13), lo2));
    const f64xN t40 = mul_add_f64xN(k2, splat_f64xN(0.693147180559663), hi2) + (r3 + small2);
    const f64xN t41 = t33 + 5.0;
    const f64xN u2 = t33 * t41;
    const f64xN t42 = mul_add_f64xN(t33, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u2, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner2 = t42 / ((u2 + 4.0) * (u2 + 6.0));
    const f64xN steps2 = 1.0 / t33 + (inner2 + 1.0 / t41);
    const f64xN inverse3 = 1.0 / y2;
    const f64xN square3 = inverse3 * inverse3;
    const f64xN t43 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square3, splat_f64xN(0.01979872357047032));
    const f64xN t44 = mul_add_f64xN(mul_add_f64xN(t43, square3, splat_f64xN(-0.0075478889895022605)), square3, splat_f64xN(0.00416632780665471));
    const f64xN t45 = mul_add_f64xN(mul_add_f64xN(t44, square3, splat_f64xN(-0.003968251736219642)), square3, splat_f64xN(0.008333333326316809));
    const f64xN remainder2 = mul_add_f64xN(square3, mul_add_f64xN(t45, square3, splat_f64xN(-0.08333333333332585)), inverse3 * -0.5);
    const f64xN t46 = t40 - select_f64xN(is_stepped2, steps2, splat_f64xN(0.0)) + remainder2;
    const f64xN shifted2 = mul_add_f64xN(fraction2, splat_f64xN(2.0), splat_f64xN(6755399441055744.0));
    const m64xN t47 = less_i64xN((i64xN)((u64xN)shifted2 << UINT64_C(63)), splat_i64xN(0));
    const f64xN t48 = mul_add_f64xN(shifted2 - 6755399441055744.0, splat_f64xN(-0.5), fraction2);
    const f64xN r4 = t48 * 3.141592653589793;
    const f64xN square4 = r4 * r4;
    const f64xN t49 = -r4;
    const f64xN t50 = mul_add_f64xN(splat_f64xN(9.80052162027828e-06), square4, splat_f64xN(-2.4279195894721e-05));
    const f64xN t51 = square4 * square4;
    const f64xN t52 = t51 * t51;
    const f64xN t53 = mul_add_f64xN(splat_f64xN(4.864378898381999e-05), square4, splat_f64xN(-2.5639866426729455e-05));
    const f64xN t54 = mul_add_f64xN(splat_f64xN(6.722409615176853e-05), square4, splat_f64xN(8.355911286275463e-05));
    const f64xN t55 = mul_add_f64xN(splat_f64xN(0.0002437505059624739), square4, splat_f64xN(0.0005888648379057193));
    const f64xN t56 = mul_add_f64xN(splat_f64xN(0.0014560454939702172), square4, splat_f64xN(0.0035921008870864178));
    const f64xN t57 = mul_add_f64xN(splat_f64xN(0.008863237922013585), square4, splat_f64xN(0.021869488399328507));
    const f64xN t58 = mul_add_f64xN(splat_f64xN(0.053968253972903016), square4, splat_f64xN(0.13333333333325342));
    const f64xN t59 = mul_add_f64xN(mul_add_f64xN(t55, t51, t56), t52, mul_add_f64xN(t57, t51, t58));
    const f64xN t60 = mul_add_f64xN(mul_add_f64xN(t50, t52, mul_add_f64xN(t53, t51, t54)), t52 * t52, t59);
    const f64xN rest_lo2 = mul_add_f64xN(t48, splat_f64xN(3.141592653589793), t49);
    const f64xN excess2 = -rest_lo2;
    const f64xN t61 = mul_add_f64xN(t49, mul_add_f64xN(t60, square4, splat_f64xN(0.3333333333333338)), excess2);
    const f64xN over2 = mul_add_f64xN(square4, t61, excess2);
    const f64xN tangent3 = r4 - over2;
    const f64xN inverse4 = -1.0 / tangent3;
    const f64xN t62 = -inverse4;
    const f64xN error2 = mul_add_f64xN(t62, over2, mul_add_f64xN(-t62, r4, splat_f64xN(1.0)));
    const f64xN tangent4 = select_f64xN(t47, mul_add_f64xN(inverse4, error2, inverse4), tangent3);
    const f64xN t63 = select_f64xN(equal_f64xN(abs_f64xN(fraction2), splat_f64xN(0.5)), splat_f64xN(0.0), 3.141592653589793 / tangent4);
    const f64xN result2 = t46 - t63;
    const f32xN t64 = select_f32xN(t, splat_f32xN(__builtin_nanf("")), f32xN_from_f64xN(result, result2));
    return select_f32xN(wanted, t64, usual);
}

OPSMITH_INLINE f32xN digamma_f32xN(f32xN x) {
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
    const f64xN t = f64xN_from_low_f32xN(x);
    const m64xN is_stepped = less_f64xN(t, splat_f64xN(6.0));
    const f64xN y = select_f64xN(is_stepped, t + 6.0, t);
    const f64xN k = exponent_f64xN(y);
    const f64xN mantissa = mantissa_f64xN(y);
    const u64xN entry = (u64xN)mantissa >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN reciprocal = lookup_f64xN(reciprocals, entry);
    const f64xN r = mul_add_f64xN(mantissa, reciprocal, splat_f64xN(-1.0));
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t2, splat_f64xN(-0.1250308639807438));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(-0.16666663527832232)), t2, splat_f64xN(-0.25000000001227246));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t2, splat_f64xN(0.14285776955661939));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(0.19999999931564866)), t2, splat_f64xN(0.3333333333335181));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, r, t6), r, splat_f64xN(-0.49999999999999867));
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN small = mul_add_f64xN(t2, t7, mul_add_f64xN(k, splat_f64xN(2.8235290563031577e-13), lo));
    const f64xN t8 = mul_add_f64xN(k, splat_f64xN(0.693147180559663), hi) + (r + small);
    const f64xN t9 = t + 5.0;
    const f64xN u = t * t9;
    const f64xN t10 = mul_add_f64xN(t, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner = t10 / ((u + 4.0) * (u + 6.0));
    const f64xN steps = 1.0 / t + (inner + 1.0 / t9);
    const f64xN inverse = 1.0 / y;
    const f64xN square = inverse * inverse;
    const f64xN t11 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square, splat_f64xN(0.01979872357047032));
    const f64xN t12 = mul_add_f64xN(mul_add_f64xN(t11, square, splat_f64xN(-0.0075478889895022605)), square, splat_f64xN(0.00416632780665471));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, square, splat_f64xN(-0.003968251736219642)), square, splat_f64xN(0.008333333326316809));
    const f64xN remainder = mul_add_f64xN(square, mul_add_f64xN(t13, square, splat_f64xN(-0.08333333333332585)), inverse * -0.5);
    const f64xN t14 = t8 - select_f64xN(is_stepped, steps, splat_f64xN(0.0)) + remainder;
    const f64xN t15 = f64xN_from_high_f32xN(x);
    const m64xN is_stepped2 = less_f64xN(t15, splat_f64xN(6.0));
    const f64xN y2 = select_f64xN(is_stepped2, t15 + 6.0, t15);
    const f64xN k2 = exponent_f64xN(y2);
    const f64xN mantissa2 = mantissa_f64xN(y2);
    const u64xN entry2 = (u64xN)mantissa2 >> UINT64_C(48);
    const f64xN hi2 = lookup_f64xN(log_hi, entry2);
    const f64xN reciprocal2 = lookup_f64xN(reciprocals, entry2);
    const f64xN r2 = mul_add_f64xN(mantissa2, reciprocal2, splat_f64xN(-1.0));
    const f64xN t16 = r2 * r2;
    const f64xN t17 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t16, splat_f64xN(-0.1250308639807438));
    const f64xN t18 = mul_add_f64xN(mul_add_f64xN(t17, t16, splat_f64xN(-0.16666663527832232)), t16, splat_f64xN(-0.25000000001227246));
    const f64xN t19 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t16, splat_f64xN(0.14285776955661939));
    const f64xN t20 = mul_add_f64xN(mul_add_f64xN(t19, t16, splat_f64xN(0.19999999931564866)), t16, splat_f64xN(0.3333333333335181));
    const f64xN t21 = mul_add_f64xN(mul_add_f64xN(t18, r2, t20), r2, splat_f64xN(-0.49999999999999867));
    const f64xN lo2 = lookup_f64xN(log_lo, entry2);
    const f64xN small2 = mul_add_f64xN(t16, t21, mul_add_f64xN(k2, splat_f64xN(2.8235290563031577e-13), lo2));
    const f64xN t22 = mul_add_f64xN(k2, splat_f64xN(0.693147180559663), hi2) + (r2 + small2);
    const f64xN t23 = t15 + 5.0;
    const f64xN u2 = t15 * t23;
    const f64xN t24 = mul_add_f64xN(t15, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u2, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner2 = t24 / ((u2 + 4.0) * (u2 + 6.0));
    const f64xN steps2 = 1.0 / t15 + (inner2 + 1.0 / t23);
    const f64xN inverse2 = 1.0 / y2;
    const f64xN square2 = inverse2 * inverse2;
    const f64xN t25 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square2, splat_f64xN(0.01979872357047032));
    const f64xN t26 = mul_add_f64xN(mul_add_f64xN(t25, square2, splat_f64xN(-0.0075478889895022605)), square2, splat_f64xN(0.00416632780665471));
    const f64xN t27 = mul_add_f64xN(mul_add_f64xN(t26, square2, splat_f64xN(-0.003968251736219642)), square2, splat_f64xN(0.008333333326316809));
    const f64xN remainder2 = mul_add_f64xN(square2, mul_add_f64xN(t27, square2, splat_f64xN(-0.08333333333332585)), inverse2 * -0.5);
    const f64xN t28 = t22 - select_f64xN(is_stepped2, steps2, splat_f64xN(0.0)) + remainder2;
    const f32xN provisional = f32xN_from_f64xN(t14, t28);
    const m32xN hard_lanes = less_f32xN(x, splat_f32xN(0.0f));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return digamma_hard_f32xN(x, provisional, hard_lanes);
}
#elif OPSMITH_HAS_FMA
OPSMITH_OUTLINE f32xN digamma_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f64xN wide = f64xN_from_low_f32xN(x);
    const f64xN fraction = wide - round_f64xN(wide);
    const f64xN wide2 = f64xN_from_high_f32xN(x);
    const f64xN fraction2 = wide2 - round_f64xN(wide2);
    const m32xN t = m32xN_from_m64xN(equal_f64xN(fraction, splat_f64xN(0.0)), equal_f64xN(fraction2, splat_f64xN(0.0)));
    const f64xN t2 = 1.0 - wide;
    const m64xN is_stepped = less_f64xN(t2, splat_f64xN(6.0));
    const f64xN y = select_f64xN(is_stepped, t2 + 6.0, t2);
    const f64xN unit = select_f64xN(less_f64xN(y, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(y * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const u64xN fraction3 = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction3 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t3 = square * square;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t3, splat_f64xN(0.1818356285141965));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t3, splat_f64xN(0.22222198604917034));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t4, t3, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t5, t3, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t6, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN t7 = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, k * -1.7239444525614835e-13));
    const f64xN least = y - 1.7976931348623157e+308;
    const f64xN t8 = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + t7), least);
    const f64xN t9 = select_f64xN(equal_f64xN(y, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t8);
    const f64xN t10 = select_f64xN(less_f64xN(y, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t9);
    const f64xN t11 = t2 + 5.0;
    const f64xN u = t2 * t11;
    const f64xN t12 = mul_add_f64xN(t2, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner = t12 / ((u + 4.0) * (u + 6.0));
    const f64xN steps = 1.0 / t2 + (inner + 1.0 / t11);
    const f64xN inverse = 1.0 / y;
    const f64xN square2 = inverse * inverse;
    const f64xN t13 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square2, splat_f64xN(0.01979872357047032));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, square2, splat_f64xN(-0.0075478889895022605)), square2, splat_f64xN(0.00416632780665471));
    const f64xN t15 = mul_add_f64xN(mul_add_f64xN(t14, square2, splat_f64xN(-0.003968251736219642)), square2, splat_f64xN(0.008333333326316809));
    const f64xN remainder = mul_add_f64xN(square2, mul_add_f64xN(t15, square2, splat_f64xN(-0.08333333333332585)), inverse * -0.5);
    const f64xN t16 = t10 - select_f64xN(is_stepped, steps, splat_f64xN(0.0)) + remainder;
    const f64xN shifted = mul_add_f64xN(fraction, splat_f64xN(2.0), splat_f64xN(6755399441055744.0));
    const m64xN t17 = less_i64xN((i64xN)((u64xN)shifted << UINT64_C(63)), splat_i64xN(0));
    const f64xN t18 = mul_add_f64xN(shifted - 6755399441055744.0, splat_f64xN(-0.5), fraction);
    const f64xN r = t18 * 3.141592653589793;
    const f64xN square3 = r * r;
    const f64xN t19 = -r;
    const f64xN t20 = mul_add_f64xN(splat_f64xN(9.80052162027828e-06), square3, splat_f64xN(-2.4279195894721e-05));
    const f64xN t21 = square3 * square3;
    const f64xN t22 = t21 * t21;
    const f64xN t23 = mul_add_f64xN(splat_f64xN(4.864378898381999e-05), square3, splat_f64xN(-2.5639866426729455e-05));
    const f64xN t24 = mul_add_f64xN(splat_f64xN(6.722409615176853e-05), square3, splat_f64xN(8.355911286275463e-05));
    const f64xN t25 = mul_add_f64xN(splat_f64xN(0.0002437505059624739), square3, splat_f64xN(0.0005888648379057193));
    const f64xN t26 = mul_add_f64xN(splat_f64xN(0.0014560454939702172), square3, splat_f64xN(0.0035921008870864178));
    const f64xN t27 = mul_add_f64xN(splat_f64xN(0.008863237922013585), square3, splat_f64xN(0.021869488399328507));
    const f64xN t28 = mul_add_f64xN(splat_f64xN(0.053968253972903016), square3, splat_f64xN(0.13333333333325342));
    const f64xN t29 = mul_add_f64xN(mul_add_f64xN(t25, t21, t26), t22, mul_add_f64xN(t27, t21, t28));
    const f64xN t30 = mul_add_f64xN(mul_add_f64xN(t20, t22, mul_add_f64xN(t23, t21, t24)), t22 * t22, t29);
    const f64xN rest_lo = mul_add_f64xN(t18, splat_f64xN(3.141592653589793), t19);
    const f64xN excess = -rest_lo;
    const f64xN t31 = mul_add_f64xN(t19, mul_add_f64xN(t30, square3, splat_f64xN(0.3333333333333338)), excess);
    const f64xN over = mul_add_f64xN(square3, t31, excess);
    const f64xN tangent = r - over;
    const f64xN inverse2 = -1.0 / tangent;
    const f64xN t32 = -inverse2;
    const f64xN error = mul_add_f64xN(t32, over, mul_add_f64xN(-t32, r, splat_f64xN(1.0)));
    const f64xN tangent2 = select_f64xN(t17, mul_add_f64xN(inverse2, error, inverse2), tangent);
    const f64xN t33 = select_f64xN(equal_f64xN(abs_f64xN(fraction), splat_f64xN(0.5)), splat_f64xN(0.0), 3.141592653589793 / tangent2);
    const f64xN result = t16 - t33;
    const f64xN t34 = 1.0 - wide2;
    const m64xN is_stepped2 = less_f64xN(t34, splat_f64xN(6.0));
    const f64xN y2 = select_f64xN(is_stepped2, t34 + 6.0, t34);
    const f64xN unit2 = select_f64xN(less_f64xN(y2, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset2 = (u64xN)(y2 * unit2) - UINT64_C(4604544271217802189);
    const u64xN total2 = offset2 + (UINT64_C(4607182418800017408) - (u64xN)unit2);
    const f64xN t35 = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k2 = t35 - 4503599627372544.0;
    const u64xN fraction4 = offset2 & UINT64_C(4503599627370495);
    const f64xN f2 = (f64xN)(fraction4 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half2 = f2 * 0.5;
    const f64xN s2 = f2 / (2.0 + f2);
    const f64xN square4 = s2 * s2;
    const f64xN t36 = square4 * square4;
    const f64xN t37 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t36, splat_f64xN(0.1818356285141965));
    const f64xN t38 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t36, splat_f64xN(0.22222198604917034));
    const f64xN t39 = mul_add_f64xN(mul_add_f64xN(t37, t36, splat_f64xN(0.2857142874203052)), square4, mul_add_f64xN(t38, t36, splat_f64xN(0.3999999999941663)));
    const f64xN slope2 = mul_add_f64xN(square4, mul_add_f64xN(t39, square4, splat_f64xN(0.6666666666666734)), half2 * f2);
    const f64xN t40 = mul_add_f64xN(-half2, f2, mul_add_f64xN(s2, slope2, k2 * -1.7239444525614835e-13));
    const f64xN least2 = y2 - 1.7976931348623157e+308;
    const f64xN t41 = max_f64xN(mul_add_f64xN(k2, splat_f64xN(0.6931471805601177), f2 + t40), least2);
    const f64xN t42 = select_f64xN(equal_f64xN(y2, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t41);
    const f64xN t43 = select_f64xN(less_f64xN(y2, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t42);
    const f64xN t44 = t34 + 5.0;
    const f64xN u2 = t34 * t44;
    const f64xN t45 = mul_add_f64xN(t34, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u2, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner2 = t45 / ((u2 + 4.0) * (u2 + 6.0));
    const f64xN steps2 = 1.0 / t34 + (inner2 + 1.0 / t44);
    const f64xN inverse3 = 1.0 / y2;
    const f64xN square5 = inverse3 * inverse3;
    const f64xN t46 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square5, splat_f64xN(0.01979872357047032));
    const f64xN t47 = mul_add_f64xN(mul_add_f64xN(t46, square5, splat_f64xN(-0.0075478889895022605)), square5, splat_f64xN(0.00416632780665471));
    const f64xN t48 = mul_add_f64xN(mul_add_f64xN(t47, square5, splat_f64xN(-0.003968251736219642)), square5, splat_f64xN(0.008333333326316809));
    const f64xN remainder2 = mul_add_f64xN(square5, mul_add_f64xN(t48, square5, splat_f64xN(-0.08333333333332585)), inverse3 * -0.5);
    const f64xN t49 = t43 - select_f64xN(is_stepped2, steps2, splat_f64xN(0.0)) + remainder2;
    const f64xN shifted2 = mul_add_f64xN(fraction2, splat_f64xN(2.0), splat_f64xN(6755399441055744.0));
    const m64xN t50 = less_i64xN((i64xN)((u64xN)shifted2 << UINT64_C(63)), splat_i64xN(0));
    const f64xN t51 = mul_add_f64xN(shifted2 - 6755399441055744.0, splat_f64xN(-0.5), fraction2);
    const f64xN r2 = t51 * 3.141592653589793;
    const f64xN square6 = r2 * r2;
    const f64xN t52 = -r2;
    const f64xN t53 = mul_add_f64xN(splat_f64xN(9.80052162027828e-06), square6, splat_f64xN(-2.4279195894721e-05));
    const f64xN t54 = square6 * square6;
    const f64xN t55 = t54 * t54;
    const f64xN t56 = mul_add_f64xN(splat_f64xN(4.864378898381999e-05), square6, splat_f64xN(-2.5639866426729455e-05));
    const f64xN t57 = mul_add_f64xN(splat_f64xN(6.722409615176853e-05), square6, splat_f64xN(8.355911286275463e-05));
    const f64xN t58 = mul_add_f64xN(splat_f64xN(0.0002437505059624739), square6, splat_f64xN(0.0005888648379057193));
    const f64xN t59 = mul_add_f64xN(splat_f64xN(0.0014560454939702172), square6, splat_f64xN(0.0035921008870864178));
    const f64xN t60 = mul_add_f64xN(splat_f64xN(0.008863237922013585), square6, splat_f64xN(0.021869488399328507));
    const f64xN t61 = mul_add_f64xN(splat_f64xN(0.053968253972903016), square6, splat_f64xN(0.13333333333325342));
    const f64xN t62 = mul_add_f64xN(mul_add_f64xN(t58, t54, t59), t55, mul_add_f64xN(t60, t54, t61));
    const f64xN t63 = mul_add_f64xN(mul_add_f64xN(t53, t55, mul_add_f64xN(t56, t54, t57)), t55 * t55, t62);
    const f64xN rest_lo2 = mul_add_f64xN(t51, splat_f64xN(3.141592653589793), t52);
    const f64xN excess2 = -rest_lo2;
    const f64xN t64 = mul_add_f64xN(t52, mul_add_f64xN(t63, square6, splat_f64xN(0.3333333333333338)), excess2);
    const f64xN over2 = mul_add_f64xN(square6, t64, excess2);
    const f64xN tangent3 = r2 - over2;
    const f64xN inverse4 = -1.0 / tangent3;
    const f64xN t65 = -inverse4;
    const f64xN error2 = mul_add_f64xN(t65, over2, mul_add_f64xN(-t65, r2, splat_f64xN(1.0)));
    const f64xN tangent4 = select_f64xN(t50, mul_add_f64xN(inverse4, error2, inverse4), tangent3);
    const f64xN t66 = select_f64xN(equal_f64xN(abs_f64xN(fraction2), splat_f64xN(0.5)), splat_f64xN(0.0), 3.141592653589793 / tangent4);
    const f64xN result2 = t49 - t66;
    const f32xN t67 = select_f32xN(t, splat_f32xN(__builtin_nanf("")), f32xN_from_f64xN(result, result2));
    return select_f32xN(wanted, t67, usual);
}

OPSMITH_INLINE f32xN digamma_f32xN(f32xN x) {
    const f64xN t = f64xN_from_low_f32xN(x);
    const m64xN is_stepped = less_f64xN(t, splat_f64xN(6.0));
    const f64xN y = select_f64xN(is_stepped, t + 6.0, t);
    const f64xN unit = select_f64xN(less_f64xN(y, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(y * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const u64xN fraction = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t2 = square * square;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t2, splat_f64xN(0.1818356285141965));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t2, splat_f64xN(0.22222198604917034));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t4, t2, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t5, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN t6 = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, k * -1.7239444525614835e-13));
    const f64xN least = y - 1.7976931348623157e+308;
    const f64xN t7 = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + t6), least);
    const f64xN t8 = select_f64xN(equal_f64xN(y, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t7);
    const f64xN t9 = select_f64xN(less_f64xN(y, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t8);
    const f64xN t10 = t + 5.0;
    const f64xN u = t * t10;
    const f64xN t11 = mul_add_f64xN(t, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner = t11 / ((u + 4.0) * (u + 6.0));
    const f64xN steps = 1.0 / t + (inner + 1.0 / t10);
    const f64xN inverse = 1.0 / y;
    const f64xN square2 = inverse * inverse;
    const f64xN t12 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square2, splat_f64xN(0.01979872357047032));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, square2, splat_f64xN(-0.0075478889895022605)), square2, splat_f64xN(0.00416632780665471));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, square2, splat_f64xN(-0.003968251736219642)), square2, splat_f64xN(0.008333333326316809));
    const f64xN remainder = mul_add_f64xN(square2, mul_add_f64xN(t14, square2, splat_f64xN(-0.08333333333332585)), inverse * -0.5);
    const f64xN t15 = t9 - select_f64xN(is_stepped, steps, splat_f64xN(0.0)) + remainder;
    const f64xN t16 = f64xN_from_high_f32xN(x);
    const m64xN is_stepped2 = less_f64xN(t16, splat_f64xN(6.0));
    const f64xN y2 = select_f64xN(is_stepped2, t16 + 6.0, t16);
    const f64xN unit2 = select_f64xN(less_f64xN(y2, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset2 = (u64xN)(y2 * unit2) - UINT64_C(4604544271217802189);
    const u64xN total2 = offset2 + (UINT64_C(4607182418800017408) - (u64xN)unit2);
    const f64xN t17 = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k2 = t17 - 4503599627372544.0;
    const u64xN fraction2 = offset2 & UINT64_C(4503599627370495);
    const f64xN f2 = (f64xN)(fraction2 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half2 = f2 * 0.5;
    const f64xN s2 = f2 / (2.0 + f2);
    const f64xN square3 = s2 * s2;
    const f64xN t18 = square3 * square3;
    const f64xN t19 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t18, splat_f64xN(0.1818356285141965));
    const f64xN t20 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t18, splat_f64xN(0.22222198604917034));
    const f64xN t21 = mul_add_f64xN(mul_add_f64xN(t19, t18, splat_f64xN(0.2857142874203052)), square3, mul_add_f64xN(t20, t18, splat_f64xN(0.3999999999941663)));
    const f64xN slope2 = mul_add_f64xN(square3, mul_add_f64xN(t21, square3, splat_f64xN(0.6666666666666734)), half2 * f2);
    const f64xN t22 = mul_add_f64xN(-half2, f2, mul_add_f64xN(s2, slope2, k2 * -1.7239444525614835e-13));
    const f64xN least2 = y2 - 1.7976931348623157e+308;
    const f64xN t23 = max_f64xN(mul_add_f64xN(k2, splat_f64xN(0.6931471805601177), f2 + t22), least2);
    const f64xN t24 = select_f64xN(equal_f64xN(y2, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t23);
    const f64xN t25 = select_f64xN(less_f64xN(y2, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t24);
    const f64xN t26 = t16 + 5.0;
    const f64xN u2 = t16 * t26;
    const f64xN t27 = mul_add_f64xN(t16, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u2, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner2 = t27 / ((u2 + 4.0) * (u2 + 6.0));
    const f64xN steps2 = 1.0 / t16 + (inner2 + 1.0 / t26);
    const f64xN inverse2 = 1.0 / y2;
    const f64xN square4 = inverse2 * inverse2;
    const f64xN t28 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square4, splat_f64xN(0.01979872357047032));
    const f64xN t29 = mul_add_f64xN(mul_add_f64xN(t28, square4, splat_f64xN(-0.0075478889895022605)), square4, splat_f64xN(0.00416632780665471));
    const f64xN t30 = mul_add_f64xN(mul_add_f64xN(t29, square4, splat_f64xN(-0.003968251736219642)), square4, splat_f64xN(0.008333333326316809));
    const f64xN remainder2 = mul_add_f64xN(square4, mul_add_f64xN(t30, square4, splat_f64xN(-0.08333333333332585)), inverse2 * -0.5);
    const f64xN t31 = t25 - select_f64xN(is_stepped2, steps2, splat_f64xN(0.0)) + remainder2;
    const f32xN provisional = f32xN_from_f64xN(t15, t31);
    const m32xN hard_lanes = less_f32xN(x, splat_f32xN(0.0f));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return digamma_hard_f32xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f32xN digamma_hard_f32xN(f32xN x, f32xN usual, m32xN wanted) {
    const f64xN wide = f64xN_from_low_f32xN(x);
    const f64xN fraction = wide - round_f64xN(wide);
    const f64xN wide2 = f64xN_from_high_f32xN(x);
    const f64xN fraction2 = wide2 - round_f64xN(wide2);
    const m32xN t = m32xN_from_m64xN(equal_f64xN(fraction, splat_f64xN(0.0)), equal_f64xN(fraction2, splat_f64xN(0.0)));
    const f64xN t2 = 1.0 - wide;
    const m64xN is_stepped = less_f64xN(t2, splat_f64xN(6.0));
    const f64xN y = select_f64xN(is_stepped, t2 + 6.0, t2);
    const f64xN unit = select_f64xN(less_f64xN(y, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(y * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const u64xN fraction3 = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction3 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t3 = square * square;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t3, splat_f64xN(0.1818356285141965));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t3, splat_f64xN(0.22222198604917034));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t4, t3, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t5, t3, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t6, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN t7 = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, k * -1.7239444525614835e-13));
    const f64xN least = y - 1.7976931348623157e+308;
    const f64xN t8 = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + t7), least);
    const f64xN t9 = select_f64xN(equal_f64xN(y, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t8);
    const f64xN t10 = select_f64xN(less_f64xN(y, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t9);
    const f64xN t11 = t2 + 5.0;
    const f64xN u = t2 * t11;
    const f64xN t12 = mul_add_f64xN(t2, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner = t12 / ((u + 4.0) * (u + 6.0));
    const f64xN steps = 1.0 / t2 + (inner + 1.0 / t11);
    const f64xN inverse = 1.0 / y;
    const f64xN square2 = inverse * inverse;
    const f64xN t13 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square2, splat_f64xN(0.01979872357047032));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, square2, splat_f64xN(-0.0075478889895022605)), square2, splat_f64xN(0.00416632780665471));
    const f64xN t15 = mul_add_f64xN(mul_add_f64xN(t14, square2, splat_f64xN(-0.003968251736219642)), square2, splat_f64xN(0.008333333326316809));
    const f64xN remainder = mul_add_f64xN(square2, mul_add_f64xN(t15, square2, splat_f64xN(-0.08333333333332585)), inverse * -0.5);
    const f64xN t16 = t10 - select_f64xN(is_stepped, steps, splat_f64xN(0.0)) + remainder;
    const f64xN shifted = mul_add_f64xN(fraction, splat_f64xN(2.0), splat_f64xN(6755399441055744.0));
    const m64xN t17 = less_i64xN((i64xN)((u64xN)shifted << UINT64_C(63)), splat_i64xN(0));
    const f64xN t18 = mul_add_f64xN(shifted - 6755399441055744.0, splat_f64xN(-0.5), fraction);
    const f64xN r = t18 * 3.141592653589793;
    const f64xN square3 = r * r;
    const f64xN t19 = mul_add_f64xN(splat_f64xN(9.80052162027828e-06), square3, splat_f64xN(-2.4279195894721e-05));
    const f64xN t20 = square3 * square3;
    const f64xN t21 = t20 * t20;
    const f64xN t22 = mul_add_f64xN(splat_f64xN(4.864378898381999e-05), square3, splat_f64xN(-2.5639866426729455e-05));
    const f64xN t23 = mul_add_f64xN(splat_f64xN(6.722409615176853e-05), square3, splat_f64xN(8.355911286275463e-05));
    const f64xN t24 = mul_add_f64xN(splat_f64xN(0.0002437505059624739), square3, splat_f64xN(0.0005888648379057193));
    const f64xN t25 = mul_add_f64xN(splat_f64xN(0.0014560454939702172), square3, splat_f64xN(0.0035921008870864178));
    const f64xN t26 = mul_add_f64xN(splat_f64xN(0.008863237922013585), square3, splat_f64xN(0.021869488399328507));
    const f64xN t27 = mul_add_f64xN(splat_f64xN(0.053968253972903016), square3, splat_f64xN(0.13333333333325342));
    const f64xN t28 = mul_add_f64xN(mul_add_f64xN(t24, t20, t25), t21, mul_add_f64xN(t26, t20, t27));
    const f64xN t29 = mul_add_f64xN(mul_add_f64xN(t19, t21, mul_add_f64xN(t22, t20, t23)), t21 * t21, t28);
    const f64xN t30 = (f64xN)((u64xN)t18 & UINT64_C(18446744073575333888));
    const f64xN t31 = t18 - t30;
    const f64xN t32 = t30 * 3.1415926218032837 - r + t30 * 3.1786509424591713e-08 + t31 * 3.1415926218032837;
    const f64xN rest_lo = t32 + t31 * 3.1786509424591713e-08;
    const f64xN excess = -rest_lo;
    const f64xN t33 = mul_add_f64xN(-r, mul_add_f64xN(t29, square3, splat_f64xN(0.3333333333333338)), excess);
    const f64xN over = mul_add_f64xN(square3, t33, excess);
    const f64xN tangent = r - over;
    const f64xN inverse2 = -1.0 / tangent;
    const f64xN t34 = -inverse2;
    const f64xN t35 = t34 * r;
    const f64xN t36 = (f64xN)((u64xN)t34 & UINT64_C(18446744073575333888));
    const f64xN t37 = (f64xN)((u64xN)r & UINT64_C(18446744073575333888));
    const f64xN t38 = r - t37;
    const f64xN t39 = t34 - t36;
    const f64xN t40 = 1.0 - t35 - (t36 * t37 - t35 + t36 * t38 + t39 * t37 + t39 * t38);
    const f64xN error = mul_add_f64xN(t34, over, t40);
    const f64xN tangent2 = select_f64xN(t17, mul_add_f64xN(inverse2, error, inverse2), tangent);
    const f64xN t41 = select_f64xN(equal_f64xN(abs_f64xN(fraction), splat_f64xN(0.5)), splat_f64xN(0.0), 3.141592653589793 / tangent2);
    const f64xN result = t16 - t41;
    const f64xN t42 = 1.0 - wide2;
    const m64xN is_stepped2 = less_f64xN(t42, splat_f64xN(6.0));
    const f64xN y2 = select_f64xN(is_stepped2, t42 + 6.0, t42);
    const f64xN unit2 = select_f64xN(less_f64xN(y2, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset2 = (u64xN)(y2 * unit2) - UINT64_C(4604544271217802189);
    const u64xN total2 = offset2 + (UINT64_C(4607182418800017408) - (u64xN)unit2);
    const f64xN t43 = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k2 = t43 - 4503599627372544.0;
    const u64xN fraction4 = offset2 & UINT64_C(4503599627370495);
    const f64xN f2 = (f64xN)(fraction4 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half2 = f2 * 0.5;
    const f64xN s2 = f2 / (2.0 + f2);
    const f64xN square4 = s2 * s2;
    const f64xN t44 = square4 * square4;
    const f64xN t45 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t44, splat_f64xN(0.1818356285141965));
    const f64xN t46 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t44, splat_f64xN(0.22222198604917034));
    const f64xN t47 = mul_add_f64xN(mul_add_f64xN(t45, t44, splat_f64xN(0.2857142874203052)), square4, mul_add_f64xN(t46, t44, splat_f64xN(0.3999999999941663)));
    const f64xN slope2 = mul_add_f64xN(square4, mul_add_f64xN(t47, square4, splat_f64xN(0.6666666666666734)), half2 * f2);
    const f64xN t48 = mul_add_f64xN(-half2, f2, mul_add_f64xN(s2, slope2, k2 * -1.7239444525614835e-13));
    const f64xN least2 = y2 - 1.7976931348623157e+308;
    const f64xN t49 = max_f64xN(mul_add_f64xN(k2, splat_f64xN(0.6931471805601177), f2 + t48), least2);
    const f64xN t50 = select_f64xN(equal_f64xN(y2, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t49);
    const f64xN t51 = select_f64xN(less_f64xN(y2, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t50);
    const f64xN t52 = t42 + 5.0;
    const f64xN u2 = t42 * t52;
    const f64xN t53 = mul_add_f64xN(t42, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u2, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner2 = t53 / ((u2 + 4.0) * (u2 + 6.0));
    const f64xN steps2 = 1.0 / t42 + (inner2 + 1.0 / t52);
    const f64xN inverse3 = 1.0 / y2;
    const f64xN square5 = inverse3 * inverse3;
    const f64xN t54 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square5, splat_f64xN(0.01979872357047032));
    const f64xN t55 = mul_add_f64xN(mul_add_f64xN(t54, square5, splat_f64xN(-0.0075478889895022605)), square5, splat_f64xN(0.00416632780665471));
    const f64xN t56 = mul_add_f64xN(mul_add_f64xN(t55, square5, splat_f64xN(-0.003968251736219642)), square5, splat_f64xN(0.008333333326316809));
    const f64xN remainder2 = mul_add_f64xN(square5, mul_add_f64xN(t56, square5, splat_f64xN(-0.08333333333332585)), inverse3 * -0.5);
    const f64xN t57 = t51 - select_f64xN(is_stepped2, steps2, splat_f64xN(0.0)) + remainder2;
    const f64xN shifted2 = mul_add_f64xN(fraction2, splat_f64xN(2.0), splat_f64xN(6755399441055744.0));
    const m64xN t58 = less_i64xN((i64xN)((u64xN)shifted2 << UINT64_C(63)), splat_i64xN(0));
    const f64xN t59 = mul_add_f64xN(shifted2 - 6755399441055744.0, splat_f64xN(-0.5), fraction2);
    const f64xN r2 = t59 * 3.141592653589793;
    const f64xN square6 = r2 * r2;
    const f64xN t60 = mul_add_f64xN(splat_f64xN(9.80052162027828e-06), square6, splat_f64xN(-2.4279195894721e-05));
    const f64xN t61 = square6 * square6;
    const f64xN t62 = t61 * t61;
    const f64xN t63 = mul_add_f64xN(splat_f64xN(4.864378898381999e-05), square6, splat_f64xN(-2.5639866426729455e-05));
    const f64xN t64 = mul_add_f64xN(splat_f64xN(6.722409615176853e-05), square6, splat_f64xN(8.355911286275463e-05));
    const f64xN t65 = mul_add_f64xN(splat_f64xN(0.0002437505059624739), square6, splat_f64xN(0.0005888648379057193));
    const f64xN t66 = mul_add_f64xN(splat_f64xN(0.0014560454939702172), square6, splat_f64xN(0.0035921008870864178));
    const f64xN t67 = mul_add_f64xN(splat_f64xN(0.008863237922013585), square6, splat_f64xN(0.021869488399328507));
    const f64xN t68 = mul_add_f64xN(splat_f64xN(0.053968253972903016), square6, splat_f64xN(0.13333333333325342));
    const f64xN t69 = mul_add_f64xN(mul_add_f64xN(t65, t61, t66), t62, mul_add_f64xN(t67, t61, t68));
    const f64xN t70 = mul_add_f64xN(mul_add_f64xN(t60, t62, mul_add_f64xN(t63, t61, t64)), t62 * t62, t69);
    const f64xN t71 = (f64xN)((u64xN)t59 & UINT64_C(18446744073575333888));
    const f64xN t72 = t59 - t71;
    const f64xN t73 = t71 * 3.1415926218032837 - r2 + t71 * 3.1786509424591713e-08 + t72 * 3.1415926218032837;
    const f64xN rest_lo2 = t73 + t72 * 3.1786509424591713e-08;
    const f64xN excess2 = -rest_lo2;
    const f64xN t74 = mul_add_f64xN(-r2, mul_add_f64xN(t70, square6, splat_f64xN(0.3333333333333338)), excess2);
    const f64xN over2 = mul_add_f64xN(square6, t74, excess2);
    const f64xN tangent3 = r2 - over2;
    const f64xN inverse4 = -1.0 / tangent3;
    const f64xN t75 = -inverse4;
    const f64xN t76 = t75 * r2;
    const f64xN t77 = (f64xN)((u64xN)t75 & UINT64_C(18446744073575333888));
    const f64xN t78 = (f64xN)((u64xN)r2 & UINT64_C(18446744073575333888));
    const f64xN t79 = r2 - t78;
    const f64xN t80 = t75 - t77;
    const f64xN t81 = 1.0 - t76 - (t77 * t78 - t76 + t77 * t79 + t80 * t78 + t80 * t79);
    const f64xN error2 = mul_add_f64xN(t75, over2, t81);
    const f64xN tangent4 = select_f64xN(t58, mul_add_f64xN(inverse4, error2, inverse4), tangent3);
    const f64xN t82 = select_f64xN(equal_f64xN(abs_f64xN(fraction2), splat_f64xN(0.5)), splat_f64xN(0.0), 3.141592653589793 / tangent4);
    const f64xN result2 = t57 - t82;
    const f32xN t83 = select_f32xN(t, splat_f32xN(__builtin_nanf("")), f32xN_from_f64xN(result, result2));
    return select_f32xN(wanted, t83, usual);
}

OPSMITH_INLINE f32xN digamma_f32xN(f32xN x) {
    const f64xN t = f64xN_from_low_f32xN(x);
    const m64xN is_stepped = less_f64xN(t, splat_f64xN(6.0));
    const f64xN y = select_f64xN(is_stepped, t + 6.0, t);
    const f64xN unit = select_f64xN(less_f64xN(y, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(y * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
    const u64xN fraction = offset & UINT64_C(4503599627370495);
    const f64xN f = (f64xN)(fraction + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half = f * 0.5;
    const f64xN s = f / (2.0 + f);
    const f64xN square = s * s;
    const f64xN t2 = square * square;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t2, splat_f64xN(0.1818356285141965));
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t2, splat_f64xN(0.22222198604917034));
    const f64xN t5 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(0.2857142874203052)), square, mul_add_f64xN(t4, t2, splat_f64xN(0.3999999999941663)));
    const f64xN slope = mul_add_f64xN(square, mul_add_f64xN(t5, square, splat_f64xN(0.6666666666666734)), half * f);
    const f64xN t6 = mul_add_f64xN(-half, f, mul_add_f64xN(s, slope, k * -1.7239444525614835e-13));
    const f64xN least = y - 1.7976931348623157e+308;
    const f64xN t7 = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + t6), least);
    const f64xN t8 = select_f64xN(equal_f64xN(y, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t7);
    const f64xN t9 = select_f64xN(less_f64xN(y, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t8);
    const f64xN t10 = t + 5.0;
    const f64xN u = t * t10;
    const f64xN t11 = mul_add_f64xN(t, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner = t11 / ((u + 4.0) * (u + 6.0));
    const f64xN steps = 1.0 / t + (inner + 1.0 / t10);
    const f64xN inverse = 1.0 / y;
    const f64xN square2 = inverse * inverse;
    const f64xN t12 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square2, splat_f64xN(0.01979872357047032));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, square2, splat_f64xN(-0.0075478889895022605)), square2, splat_f64xN(0.00416632780665471));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, square2, splat_f64xN(-0.003968251736219642)), square2, splat_f64xN(0.008333333326316809));
    const f64xN remainder = mul_add_f64xN(square2, mul_add_f64xN(t14, square2, splat_f64xN(-0.08333333333332585)), inverse * -0.5);
    const f64xN t15 = t9 - select_f64xN(is_stepped, steps, splat_f64xN(0.0)) + remainder;
    const f64xN t16 = f64xN_from_high_f32xN(x);
    const m64xN is_stepped2 = less_f64xN(t16, splat_f64xN(6.0));
    const f64xN y2 = select_f64xN(is_stepped2, t16 + 6.0, t16);
    const f64xN unit2 = select_f64xN(less_f64xN(y2, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset2 = (u64xN)(y2 * unit2) - UINT64_C(4604544271217802189);
    const u64xN total2 = offset2 + (UINT64_C(4607182418800017408) - (u64xN)unit2);
    const f64xN t17 = (f64xN)((total2 >> UINT64_C(52)) ^ UINT64_C(4841369599423285248));
    const f64xN k2 = t17 - 4503599627372544.0;
    const u64xN fraction2 = offset2 & UINT64_C(4503599627370495);
    const f64xN f2 = (f64xN)(fraction2 + UINT64_C(4604544271217802189)) - 1.0;
    const f64xN half2 = f2 * 0.5;
    const f64xN s2 = f2 / (2.0 + f2);
    const f64xN square3 = s2 * s2;
    const f64xN t18 = square3 * square3;
    const f64xN t19 = mul_add_f64xN(splat_f64xN(0.14795629563345125), t18, splat_f64xN(0.1818356285141965));
    const f64xN t20 = mul_add_f64xN(splat_f64xN(0.1531408502982037), t18, splat_f64xN(0.22222198604917034));
    const f64xN t21 = mul_add_f64xN(mul_add_f64xN(t19, t18, splat_f64xN(0.2857142874203052)), square3, mul_add_f64xN(t20, t18, splat_f64xN(0.3999999999941663)));
    const f64xN slope2 = mul_add_f64xN(square3, mul_add_f64xN(t21, square3, splat_f64xN(0.6666666666666734)), half2 * f2);
    const f64xN t22 = mul_add_f64xN(-half2, f2, mul_add_f64xN(s2, slope2, k2 * -1.7239444525614835e-13));
    const f64xN least2 = y2 - 1.7976931348623157e+308;
    const f64xN t23 = max_f64xN(mul_add_f64xN(k2, splat_f64xN(0.6931471805601177), f2 + t22), least2);
    const f64xN t24 = select_f64xN(equal_f64xN(y2, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t23);
    const f64xN t25 = select_f64xN(less_f64xN(y2, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t24);
    const f64xN t26 = t16 + 5.0;
    const f64xN u2 = t16 * t26;
    const f64xN t27 = mul_add_f64xN(t16, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u2, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner2 = t27 / ((u2 + 4.0) * (u2 + 6.0));
    const f64xN steps2 = 1.0 / t16 + (inner2 + 1.0 / t26);
    const f64xN inverse2 = 1.0 / y2;
    const f64xN square4 = inverse2 * inverse2;
    const f64xN t28 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square4, splat_f64xN(0.01979872357047032));
    const f64xN t29 = mul_add_f64xN(mul_add_f64xN(t28, square4, splat_f64xN(-0.0075478889895022605)), square4, splat_f64xN(0.00416632780665471));
    const f64xN t30 = mul_add_f64xN(mul_add_f64xN(t29, square4, splat_f64xN(-0.003968251736219642)), square4, splat_f64xN(0.008333333326316809));
    const f64xN remainder2 = mul_add_f64xN(square4, mul_add_f64xN(t30, square4, splat_f64xN(-0.08333333333332585)), inverse2 * -0.5);
    const f64xN t31 = t25 - select_f64xN(is_stepped2, steps2, splat_f64xN(0.0)) + remainder2;
    const f32xN provisional = f32xN_from_f64xN(t15, t31);
    const m32xN hard_lanes = less_f32xN(x, splat_f32xN(0.0f));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return digamma_hard_f32xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE float opsmith_digamma_float32(float x) {
    return lane_f32xN(digamma_f32xN(splat_f32xN(x)), 0);
}

#if OPSMITH_HAS_AVX512
OPSMITH_OUTLINE f64xN digamma_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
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
    const f64xN t = 1.0 - x;
    const m64xN is_stepped = less_f64xN(t, splat_f64xN(6.0));
    const f64xN y = select_f64xN(is_stepped, t + 6.0, t);
    const f64xN k = exponent_f64xN(y);
    const f64xN mantissa = mantissa_f64xN(y);
    const u64xN entry = (u64xN)mantissa >> UINT64_C(48);
    const f64xN hi = lookup_f64xN(log_hi, entry);
    const f64xN reciprocal = lookup_f64xN(reciprocals, entry);
    const f64xN r = mul_add_f64xN(mantissa, reciprocal, splat_f64xN(-1.0));
    const f64xN t2 = r * r;
    const f64xN t3 = mul_add_f64xN(splat_f64xN(-0.08983054062814243), t2, splat_f64xN(-0.1250308639807438));
    const f64xN t4 = mul_add_f64xN(mul_add_f64xN(t3, t2, splat_f64xN(-0.16666663527832232)), t2, splat_f64xN(-0.25000000001227246));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(0.11107040966863199), t2, splat_f64xN(0.14285776955661939));
    const f64xN t6 = mul_add_f64xN(mul_add_f64xN(t5, t2, splat_f64xN(0.19999999931564866)), t2, splat_f64xN(0.3333333333335181));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t4, r, t6), r, splat_f64xN(-0.49999999999999867));
    const f64xN lo = lookup_f64xN(log_lo, entry);
    const f64xN small = mul_add_f64xN(t2, t7, mul_add_f64xN(k, splat_f64xN(2.8235290563031577e-13), lo));
    const f64xN t8 = mul_add_f64xN(k, splat_f64xN(0.693147180559663), hi) + (r + small);
    const f64xN t9 = t + 5.0;
    const f64xN u = t * t9;
    const f64xN t10 = mul_add_f64xN(t, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner = t10 / ((u + 4.0) * (u + 6.0));
    const f64xN steps = 1.0 / t + (inner + 1.0 / t9);
    const f64xN inverse = 1.0 / y;
    const f64xN square = inverse * inverse;
    const f64xN t11 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square, splat_f64xN(0.01979872357047032));
    const f64xN t12 = mul_add_f64xN(mul_add_f64xN(t11, square, splat_f64xN(-0.0075478889895022605)), square, splat_f64xN(0.00416632780665471));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, square, splat_f64xN(-0.003968251736219642)), square, splat_f64xN(0.008333333326316809));
    const f64xN remainder = mul_add_f64xN(square, mul_add_f64xN(t13, square, splat_f64xN(-0.08333333333332585)), inverse * -0.5);
    const f64xN t14 = t8 - select_f64xN(is_stepped, steps, splat_f64xN(0.0)) + remainder;
    const f64xN shifted = mul_add_f64xN(fraction, splat_f64xN(2.0), splat_f64xN(6755399441055744.0));
    const m64xN t15 = less_i64xN((i64xN)((u64xN)shifted << UINT64_C(63)), splat_i64xN(0));
    const f64xN t16 = mul_add_f64xN(shifted - 6755399441055744.0, splat_f64xN(-0.5), fraction);
    const f64xN r2 = t16 * 3.141592653589793;
    const f64xN square2 = r2 * r2;
    const f64xN t17 = -r2;
    const f64xN t18 = mul_add_f64xN(splat_f64xN(9.80052162027828e-06), square2, splat_f64xN(-2.4279195894721e-05));
    const f64xN t19 = square2 * square2;
    const f64xN t20 = t19 * t19;
    const f64xN t21 = mul_add_f64xN(splat_f64xN(4.864378898381999e-05), square2, splat_f64xN(-2.5639866426729455e-05));
    const f64xN t22 = mul_add_f64xN(splat_f64xN(6.722409615176853e-05), square2, splat_f64xN(8.355911286275463e-05));
    const f64xN t23 = mul_add_f64xN(splat_f64xN(0.0002437505059624739), square2, splat_f64xN(0.0005888648379057193));
    const f64xN t24 = mul_add_f64xN(splat_f64xN(0.0014560454939702172), square2, splat_f64xN(0.0035921008870864178));
    const f64xN t25 = mul_add_f64xN(splat_f64xN(0.008863237922013585), square2, splat_f64xN(0.021869488399328507));
    const f64xN t26 = mul_add_f64xN(splat_f64xN(0.053968253972903016), square2, splat_f64xN(0.13333333333325342));
    const f64xN t27 = mul_add_f64xN(mul_add_f64xN(t23, t19, t24), t20, mul_add_f64xN(t25, t19, t26));
    const f64xN t28 = mul_add_f64xN(mul_add_f64xN(t18, t20, mul_add_f64xN(t21, t19, t22)), t20 * t20, t27);
    const f64xN rest_lo = mul_add_f64xN(t16, splat_f64xN(3.141592653589793), t17);
    const f64xN excess = -rest_lo;
    const f64xN t29 = mul_add_f64xN(t17, mul_add_f64xN(t28, square2, splat_f64xN(0.3333333333333338)), excess);
    const f64xN over = mul_add_f64xN(square2, t29, excess);
    const f64xN tangent = r2 - over;
    const f64xN inverse2 = -1.0 / tangent;
    const f64xN t30 = -inverse2;
    const f64xN error = mul_add_f64xN(t30, over, mul_add_f64xN(-t30, r2, splat_f64xN(1.0)));
    const f64xN tangent2 = select_f64xN(t15, mul_add_f64xN(inverse2, error, inverse2), tangent);
    const f64xN t31 = select_f64xN(equal_f64xN(abs_f64xN(fraction), splat_f64xN(0.5)), splat_f64xN(0.0), 3.141592653589793 / tangent2);
    const f64xN result = t14 - t31;
    const f64xN t32 = select_f64xN(equal_f64xN(fraction, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), result);
    return select_f64xN(wanted, t32, usual);
}

OPSMITH_INLINE f64xN digamma_f64xN(f64xN x) {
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
    const m64xN is_stepped = less_f64xN(x, splat_f64xN(6.0));
    const f64xN y = select_f64xN(is_stepped, x + 6.0, x);
    const f64xN k = exponent_f64xN(y);
    const f64xN mantissa = mantissa_f64xN(y);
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
    const f64xN t7 = mul_add_f64xN(k, splat_f64xN(0.693147180559663), hi) + (r + small);
    const f64xN t8 = x + 5.0;
    const f64xN u = x * t8;
    const f64xN t9 = mul_add_f64xN(x, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner = t9 / ((u + 4.0) * (u + 6.0));
    const f64xN steps = 1.0 / x + (inner + 1.0 / t8);
    const f64xN inverse = 1.0 / y;
    const f64xN square = inverse * inverse;
    const f64xN t10 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square, splat_f64xN(0.01979872357047032));
    const f64xN t11 = mul_add_f64xN(mul_add_f64xN(t10, square, splat_f64xN(-0.0075478889895022605)), square, splat_f64xN(0.00416632780665471));
    const f64xN t12 = mul_add_f64xN(mul_add_f64xN(t11, square, splat_f64xN(-0.003968251736219642)), square, splat_f64xN(0.008333333326316809));
    const f64xN remainder = mul_add_f64xN(square, mul_add_f64xN(t12, square, splat_f64xN(-0.08333333333332585)), inverse * -0.5);
    const f64xN provisional = t7 - select_f64xN(is_stepped, steps, splat_f64xN(0.0)) + remainder;
    const m64xN hard_lanes = less_f64xN(x, splat_f64xN(0.0));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return digamma_hard_f64xN(x, provisional, hard_lanes);
}
#elif OPSMITH_HAS_FMA
OPSMITH_OUTLINE f64xN digamma_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN fraction = x - round_f64xN(x);
    const f64xN t = 1.0 - x;
    const m64xN is_stepped = less_f64xN(t, splat_f64xN(6.0));
    const f64xN y = select_f64xN(is_stepped, t + 6.0, t);
    const f64xN unit = select_f64xN(less_f64xN(y, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(y * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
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
    const f64xN least = y - 1.7976931348623157e+308;
    const f64xN t7 = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + t6), least);
    const f64xN t8 = select_f64xN(equal_f64xN(y, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t7);
    const f64xN t9 = select_f64xN(less_f64xN(y, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t8);
    const f64xN t10 = t + 5.0;
    const f64xN u = t * t10;
    const f64xN t11 = mul_add_f64xN(t, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner = t11 / ((u + 4.0) * (u + 6.0));
    const f64xN steps = 1.0 / t + (inner + 1.0 / t10);
    const f64xN inverse = 1.0 / y;
    const f64xN square2 = inverse * inverse;
    const f64xN t12 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square2, splat_f64xN(0.01979872357047032));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, square2, splat_f64xN(-0.0075478889895022605)), square2, splat_f64xN(0.00416632780665471));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, square2, splat_f64xN(-0.003968251736219642)), square2, splat_f64xN(0.008333333326316809));
    const f64xN remainder = mul_add_f64xN(square2, mul_add_f64xN(t14, square2, splat_f64xN(-0.08333333333332585)), inverse * -0.5);
    const f64xN t15 = t9 - select_f64xN(is_stepped, steps, splat_f64xN(0.0)) + remainder;
    const f64xN shifted = mul_add_f64xN(fraction, splat_f64xN(2.0), splat_f64xN(6755399441055744.0));
    const m64xN t16 = less_i64xN((i64xN)((u64xN)shifted << UINT64_C(63)), splat_i64xN(0));
    const f64xN t17 = mul_add_f64xN(shifted - 6755399441055744.0, splat_f64xN(-0.5), fraction);
    const f64xN r = t17 * 3.141592653589793;
    const f64xN square3 = r * r;
    const f64xN t18 = -r;
    const f64xN t19 = mul_add_f64xN(splat_f64xN(9.80052162027828e-06), square3, splat_f64xN(-2.4279195894721e-05));
    const f64xN t20 = square3 * square3;
    const f64xN t21 = t20 * t20;
    const f64xN t22 = mul_add_f64xN(splat_f64xN(4.864378898381999e-05), square3, splat_f64xN(-2.5639866426729455e-05));
    const f64xN t23 = mul_add_f64xN(splat_f64xN(6.722409615176853e-05), square3, splat_f64xN(8.355911286275463e-05));
    const f64xN t24 = mul_add_f64xN(splat_f64xN(0.0002437505059624739), square3, splat_f64xN(0.0005888648379057193));
    const f64xN t25 = mul_add_f64xN(splat_f64xN(0.0014560454939702172), square3, splat_f64xN(0.0035921008870864178));
    const f64xN t26 = mul_add_f64xN(splat_f64xN(0.008863237922013585), square3, splat_f64xN(0.021869488399328507));
    const f64xN t27 = mul_add_f64xN(splat_f64xN(0.053968253972903016), square3, splat_f64xN(0.13333333333325342));
    const f64xN t28 = mul_add_f64xN(mul_add_f64xN(t24, t20, t25), t21, mul_add_f64xN(t26, t20, t27));
    const f64xN t29 = mul_add_f64xN(mul_add_f64xN(t19, t21, mul_add_f64xN(t22, t20, t23)), t21 * t21, t28);
    const f64xN rest_lo = mul_add_f64xN(t17, splat_f64xN(3.141592653589793), t18);
    const f64xN excess = -rest_lo;
    const f64xN t30 = mul_add_f64xN(t18, mul_add_f64xN(t29, square3, splat_f64xN(0.3333333333333338)), excess);
    const f64xN over = mul_add_f64xN(square3, t30, excess);
    const f64xN tangent = r - over;
    const f64xN inverse2 = -1.0 / tangent;
    const f64xN t31 = -inverse2;
    const f64xN error = mul_add_f64xN(t31, over, mul_add_f64xN(-t31, r, splat_f64xN(1.0)));
    const f64xN tangent2 = select_f64xN(t16, mul_add_f64xN(inverse2, error, inverse2), tangent);
    const f64xN t32 = select_f64xN(equal_f64xN(abs_f64xN(fraction), splat_f64xN(0.5)), splat_f64xN(0.0), 3.141592653589793 / tangent2);
    const f64xN result = t15 - t32;
    const f64xN t33 = select_f64xN(equal_f64xN(fraction, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), result);
    return select_f64xN(wanted, t33, usual);
}

OPSMITH_INLINE f64xN digamma_f64xN(f64xN x) {
    const m64xN is_stepped = less_f64xN(x, splat_f64xN(6.0));
    const f64xN y = select_f64xN(is_stepped, x + 6.0, x);
    const f64xN unit = select_f64xN(less_f64xN(y, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(y * unit) - UINT64_C(4604544271217802189);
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
    const f64xN least = y - 1.7976931348623157e+308;
    const f64xN t6 = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + t5), least);
    const f64xN t7 = select_f64xN(equal_f64xN(y, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t6);
    const f64xN t8 = select_f64xN(less_f64xN(y, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t7);
    const f64xN t9 = x + 5.0;
    const f64xN u = x * t9;
    const f64xN t10 = mul_add_f64xN(x, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner = t10 / ((u + 4.0) * (u + 6.0));
    const f64xN steps = 1.0 / x + (inner + 1.0 / t9);
    const f64xN inverse = 1.0 / y;
    const f64xN square2 = inverse * inverse;
    const f64xN t11 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square2, splat_f64xN(0.01979872357047032));
    const f64xN t12 = mul_add_f64xN(mul_add_f64xN(t11, square2, splat_f64xN(-0.0075478889895022605)), square2, splat_f64xN(0.00416632780665471));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, square2, splat_f64xN(-0.003968251736219642)), square2, splat_f64xN(0.008333333326316809));
    const f64xN remainder = mul_add_f64xN(square2, mul_add_f64xN(t13, square2, splat_f64xN(-0.08333333333332585)), inverse * -0.5);
    const f64xN provisional = t8 - select_f64xN(is_stepped, steps, splat_f64xN(0.0)) + remainder;
    const m64xN hard_lanes = less_f64xN(x, splat_f64xN(0.0));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return digamma_hard_f64xN(x, provisional, hard_lanes);
}
#else
OPSMITH_OUTLINE f64xN digamma_hard_f64xN(f64xN x, f64xN usual, m64xN wanted) {
    const f64xN fraction = x - round_f64xN(x);
    const f64xN t = 1.0 - x;
    const m64xN is_stepped = less_f64xN(t, splat_f64xN(6.0));
    const f64xN y = select_f64xN(is_stepped, t + 6.0, t);
    const f64xN unit = select_f64xN(less_f64xN(y, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(y * unit) - UINT64_C(4604544271217802189);
    const u64xN total = offset + (UINT64_C(4607182418800017408) - (u64xN)unit);
    const f64xN k = (f64xN)((total >> UINT64_C(52)) ^ UINT64_C(4841369599423285248)) - 4503599627372544.0;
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
    const f64xN least = y - 1.7976931348623157e+308;
    const f64xN t7 = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + t6), least);
    const f64xN t8 = select_f64xN(equal_f64xN(y, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t7);
    const f64xN t9 = select_f64xN(less_f64xN(y, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t8);
    const f64xN t10 = t + 5.0;
    const f64xN u = t * t10;
    const f64xN t11 = mul_add_f64xN(t, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner = t11 / ((u + 4.0) * (u + 6.0));
    const f64xN steps = 1.0 / t + (inner + 1.0 / t10);
    const f64xN inverse = 1.0 / y;
    const f64xN square2 = inverse * inverse;
    const f64xN t12 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square2, splat_f64xN(0.01979872357047032));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, square2, splat_f64xN(-0.0075478889895022605)), square2, splat_f64xN(0.00416632780665471));
    const f64xN t14 = mul_add_f64xN(mul_add_f64xN(t13, square2, splat_f64xN(-0.003968251736219642)), square2, splat_f64xN(0.008333333326316809));
    const f64xN remainder = mul_add_f64xN(square2, mul_add_f64xN(t14, square2, splat_f64xN(-0.08333333333332585)), inverse * -0.5);
    const f64xN t15 = t9 - select_f64xN(is_stepped, steps, splat_f64xN(0.0)) + remainder;
    const f64xN shifted = mul_add_f64xN(fraction, splat_f64xN(2.0), splat_f64xN(6755399441055744.0));
    const m64xN t16 = less_i64xN((i64xN)((u64xN)shifted << UINT64_C(63)), splat_i64xN(0));
    const f64xN t17 = mul_add_f64xN(shifted - 6755399441055744.0, splat_f64xN(-0.5), fraction);
    const f64xN r = t17 * 3.141592653589793;
    const f64xN square3 = r * r;
    const f64xN t18 = mul_add_f64xN(splat_f64xN(9.80052162027828e-06), square3, splat_f64xN(-2.4279195894721e-05));
    const f64xN t19 = square3 * square3;
    const f64xN t20 = t19 * t19;
    const f64xN t21 = mul_add_f64xN(splat_f64xN(4.864378898381999e-05), square3, splat_f64xN(-2.5639866426729455e-05));
    const f64xN t22 = mul_add_f64xN(splat_f64xN(6.722409615176853e-05), square3, splat_f64xN(8.355911286275463e-05));
    const f64xN t23 = mul_add_f64xN(splat_f64xN(0.0002437505059624739), square3, splat_f64xN(0.0005888648379057193));
    const f64xN t24 = mul_add_f64xN(splat_f64xN(0.0014560454939702172), square3, splat_f64xN(0.0035921008870864178));
    const f64xN t25 = mul_add_f64xN(splat_f64xN(0.008863237922013585), square3, splat_f64xN(0.021869488399328507));
    const f64xN t26 = mul_add_f64xN(splat_f64xN(0.053968253972903016), square3, splat_f64xN(0.13333333333325342));
    const f64xN t27 = mul_add_f64xN(mul_add_f64xN(t23, t19, t24), t20, mul_add_f64xN(t25, t19, t26));
    const f64xN t28 = mul_add_f64xN(mul_add_f64xN(t18, t20, mul_add_f64xN(t21, t19, t22)), t20 * t20, t27);
    const f64xN t29 = (f64xN)((u64xN)t17 & UINT64_C(18446744073575333888));
    const f64xN t30 = t17 - t29;
    const f64xN t31 = t29 * 3.1415926218032837 - r + t29 * 3.1786509424591713e-08 + t30 * 3.1415926218032837;
    const f64xN rest_lo = t31 + t30 * 3.1786509424591713e-08;
    const f64xN excess = -rest_lo;
    const f64xN t32 = mul_add_f64xN(-r, mul_add_f64xN(t28, square3, splat_f64xN(0.3333333333333338)), excess);
    const f64xN over = mul_add_f64xN(square3, t32, excess);
    const f64xN tangent = r - over;
    const f64xN inverse2 = -1.0 / tangent;
    const f64xN t33 = -inverse2;
    const f64xN t34 = t33 * r;
    const f64xN t35 = (f64xN)((u64xN)t33 & UINT64_C(18446744073575333888));
    const f64xN t36 = (f64xN)((u64xN)r & UINT64_C(18446744073575333888));
    const f64xN t37 = r - t36;
    const f64xN t38 = t33 - t35;
    const f64xN t39 = 1.0 - t34 - (t35 * t36 - t34 + t35 * t37 + t38 * t36 + t38 * t37);
    const f64xN error = mul_add_f64xN(t33, over, t39);
    const f64xN tangent2 = select_f64xN(t16, mul_add_f64xN(inverse2, error, inverse2), tangent);
    const f64xN t40 = select_f64xN(equal_f64xN(abs_f64xN(fraction), splat_f64xN(0.5)), splat_f64xN(0.0), 3.141592653589793 / tangent2);
    const f64xN result = t15 - t40;
    const f64xN t41 = select_f64xN(equal_f64xN(fraction, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), result);
    return select_f64xN(wanted, t41, usual);
}

OPSMITH_INLINE f64xN digamma_f64xN(f64xN x) {
    const m64xN is_stepped = less_f64xN(x, splat_f64xN(6.0));
    const f64xN y = select_f64xN(is_stepped, x + 6.0, x);
    const f64xN unit = select_f64xN(less_f64xN(y, splat_f64xN(2.2250738585072014e-308)), splat_f64xN(4503599627370496.0), splat_f64xN(1.0));
    const u64xN offset = (u64xN)(y * unit) - UINT64_C(4604544271217802189);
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
    const f64xN least = y - 1.7976931348623157e+308;
    const f64xN t6 = max_f64xN(mul_add_f64xN(k, splat_f64xN(0.6931471805601177), f + t5), least);
    const f64xN t7 = select_f64xN(equal_f64xN(y, splat_f64xN(0.0)), splat_f64xN(-__builtin_inf()), t6);
    const f64xN t8 = select_f64xN(less_f64xN(y, splat_f64xN(0.0)), splat_f64xN(__builtin_nan("")), t7);
    const f64xN t9 = x + 5.0;
    const f64xN u = x * t9;
    const f64xN t10 = mul_add_f64xN(x, splat_f64xN(2.0), splat_f64xN(5.0)) * mul_add_f64xN(u, splat_f64xN(2.0), splat_f64xN(10.0));
    const f64xN inner = t10 / ((u + 4.0) * (u + 6.0));
    const f64xN steps = 1.0 / x + (inner + 1.0 / t9);
    const f64xN inverse = 1.0 / y;
    const f64xN square2 = inverse * inverse;
    const f64xN t11 = mul_add_f64xN(splat_f64xN(-0.04999740969764993), square2, splat_f64xN(0.01979872357047032));
    const f64xN t12 = mul_add_f64xN(mul_add_f64xN(t11, square2, splat_f64xN(-0.0075478889895022605)), square2, splat_f64xN(0.00416632780665471));
    const f64xN t13 = mul_add_f64xN(mul_add_f64xN(t12, square2, splat_f64xN(-0.003968251736219642)), square2, splat_f64xN(0.008333333326316809));
    const f64xN remainder = mul_add_f64xN(square2, mul_add_f64xN(t13, square2, splat_f64xN(-0.08333333333332585)), inverse * -0.5);
    const f64xN provisional = t8 - select_f64xN(is_stepped, steps, splat_f64xN(0.0)) + remainder;
    const m64xN hard_lanes = less_f64xN(x, splat_f64xN(0.0));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return digamma_hard_f64xN(x, provisional, hard_lanes);
}
#endif

OPSMITH_INLINE double opsmith_digamma_float64(double x) {
    return lane_f64xN(digamma_f64xN(splat_f64xN(x)), 0);
}

#endif
