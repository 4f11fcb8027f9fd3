/* Generated from stdlib/math/asin.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_ASIN_H
#define OPSMITH_MATH_ASIN_H

#include "opsmith/vector.h"

/* asin(x).
 * Method:  a polynomial up to 1/2; above, pi / 2 - 2 asin(sqrt((1 - x) / 2)).
 * Domain:  every float. NaN outside [-1, 1].
 * Error:   2 ULP. */
OPSMITH_INLINE f32xN asin_f32xN(f32xN x) {
    const f32xN a = abs_f32xN(x);
    const m32xN is_outer = less_f32xN(splat_f32xN(0.5f), a);
    const f32xN quarters = select_f32xN(is_outer, splat_f32xN(1.0f), splat_f32xN(0.0f));
    const f32xN outer = mul_add_f32xN(a, splat_f32xN(-0.5f), splat_f32xN(0.5f));
    const f32xN root = sqrt_f32xN(outer);
    const f32xN t = select_f32xN(is_outer, root * -2.0f, a);
    const f32xN square = min_f32xN(a * a, outer);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.042158347f), square, splat_f32xN(0.024184752f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, square, splat_f32xN(0.045469154f)), square, splat_f32xN(0.074953094f));
    const f32xN tail = mul_add_f32xN(t * square, mul_add_f32xN(t3, square, splat_f32xN(0.16666752f)), quarters * 0.008296327f);
    return copysign_f32xN(mul_add_f32xN(quarters, splat_f32xN(1.5625f), t) + tail, x);
}

OPSMITH_INLINE float opsmith_asin_float32(float x) {
    return lane_f32xN(asin_f32xN(splat_f32xN(x)), 0);
}

OPSMITH_INLINE f64xN asin_f64xN(f64xN x) {
    const f64xN a = abs_f64xN(x);
    const m64xN is_outer = less_f64xN(splat_f64xN(0.5), a);
    const f64xN quarters = select_f64xN(is_outer, splat_f64xN(1.0), splat_f64xN(0.0));
    const f64xN outer = mul_add_f64xN(a, splat_f64xN(-0.5), splat_f64xN(0.5));
    const f64xN root = sqrt_f64xN(outer);
    const f64xN t = select_f64xN(is_outer, root * -2.0, a);
    const f64xN square = min_f64xN(a * a, outer);
    const f64xN t2 = mul_add_f64xN(splat_f64xN(0.03191451587824269), square, splat_f64xN(-0.01622746787293507));
    const f64xN t3 = square * square;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.01953027314572389), square, splat_f64xN(0.0065272572106324514));
    const f64xN t5 = t3 * t3;
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.012169373825952642), square, splat_f64xN(0.013885211401163012));
    const f64xN t7 = mul_add_f64xN(splat_f64xN(0.017359707127081094), square, splat_f64xN(0.022371757899308786));
    const f64xN t8 = mul_add_f64xN(splat_f64xN(0.030381959142984274), square, splat_f64xN(0.044642856828191524));
    const f64xN t9 = mul_add_f64xN(splat_f64xN(0.07500000000337163), square, splat_f64xN(0.16666666666665408));
    const f64xN t10 = mul_add_f64xN(mul_add_f64xN(t6, t3, t7), t5, mul_add_f64xN(t8, t3, t9));
    const f64xN tail = mul_add_f64xN(t * square, mul_add_f64xN(mul_add_f64xN(t2, t3, t4), t5 * t5, t10), quarters * 0.008296326794896619);
    return copysign_f64xN(mul_add_f64xN(quarters, splat_f64xN(1.5625), t) + tail, x);
}

OPSMITH_INLINE double opsmith_asin_float64(double x) {
    return lane_f64xN(asin_f64xN(splat_f64xN(x)), 0);
}

/* acos(x).
 * Method:  pi / 2 - asin(x) for |x| <= 1/2; else 2 asin(sqrt((1 - |x|) / 2)), or pi less that.
 * Domain:  every float. NaN outside [-1, 1].
 * Error:   2 ULP. */
OPSMITH_INLINE f32xN acos_f32xN(f32xN x) {
    const f32xN a = abs_f32xN(x);
    const m32xN is_outer = less_f32xN(splat_f32xN(0.5f), a);
    const f32xN side = copysign_f32xN(splat_f32xN(1.0f), x);
    const f32xN quarters = 1.0f - select_f32xN(is_outer, side, splat_f32xN(0.0f));
    const f32xN outer = mul_add_f32xN(a, splat_f32xN(-0.5f), splat_f32xN(0.5f));
    const f32xN root = sqrt_f32xN(outer);
    const f32xN t = select_f32xN(is_outer, (side + side) * root, -x);
    const f32xN square = min_f32xN(a * a, outer);
    const f32xN t2 = mul_add_f32xN(splat_f32xN(0.042158347f), square, splat_f32xN(0.024184752f));
    const f32xN t3 = mul_add_f32xN(mul_add_f32xN(t2, square, splat_f32xN(0.045469154f)), square, splat_f32xN(0.074953094f));
    const f32xN tail = mul_add_f32xN(t * square, mul_add_f32xN(t3, square, splat_f32xN(0.16666752f)), quarters * 0.008296327f);
    return mul_add_f32xN(quarters, splat_f32xN(1.5625f), t) + tail;
}

OPSMITH_INLINE float opsmith_acos_float32(float x) {
    return lane_f32xN(acos_f32xN(splat_f32xN(x)), 0);
}

OPSMITH_INLINE f64xN acos_f64xN(f64xN x) {
    const f64xN a = abs_f64xN(x);
    const m64xN is_outer = less_f64xN(splat_f64xN(0.5), a);
    const f64xN side = copysign_f64xN(splat_f64xN(1.0), x);
    const f64xN quarters = 1.0 - select_f64xN(is_outer, side, splat_f64xN(0.0));
    const f64xN outer = mul_add_f64xN(a, splat_f64xN(-0.5), splat_f64xN(0.5));
    const f64xN root = sqrt_f64xN(outer);
    const f64xN t = select_f64xN(is_outer, (side + side) * root, -x);
    const f64xN square = min_f64xN(a * a, outer);
    const f64xN t2 = mul_add_f64xN(splat_f64xN(0.03191451587824269), square, splat_f64xN(-0.01622746787293507));
    const f64xN t3 = square * square;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(0.01953027314572389), square, splat_f64xN(0.0065272572106324514));
    const f64xN t5 = t3 * t3;
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.012169373825952642), square, splat_f64xN(0.013885211401163012));
    const f64xN t7 = mul_add_f64xN(splat_f64xN(0.017359707127081094), square, splat_f64xN(0.022371757899308786));
    const f64xN t8 = mul_add_f64xN(splat_f64xN(0.030381959142984274), square, splat_f64xN(0.044642856828191524));
    const f64xN t9 = mul_add_f64xN(splat_f64xN(0.07500000000337163), square, splat_f64xN(0.16666666666665408));
    const f64xN t10 = mul_add_f64xN(mul_add_f64xN(t6, t3, t7), t5, mul_add_f64xN(t8, t3, t9));
    const f64xN tail = mul_add_f64xN(t * square, mul_add_f64xN(mul_add_f64xN(t2, t3, t4), t5 * t5, t10), quarters * 0.008296326794896619);
    return mul_add_f64xN(quarters, splat_f64xN(1.5625), t) + tail;
}

OPSMITH_INLINE double opsmith_acos_float64(double x) {
    return lane_f64xN(acos_f64xN(splat_f64xN(x)), 0);
}

#endif
