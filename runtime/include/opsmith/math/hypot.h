/* sqrt(x^2 + y^2).
 * Method:  both are scaled by a power of two that keeps the larger square in range.
 * Domain:  every float. An infinity gives +inf, even beside NaN.
 * Error:   at most 1.3 ULP. */
#ifndef OPSMITH_MATH_HYPOT_H
#define OPSMITH_MATH_HYPOT_H

#include "opsmith/base.h"

#define OPSMITH_DEFINE_HYPOT(bits, type, f, safe, factor)                                          \
    /* A power of two that brings a number to where its square is normal and finite. */            \
    OPSMITH_INLINE type opsmith_scale_for_square##bits(type size) {                                \
        const type up = opsmith_select_float##bits(size < 1 / safe, factor, 1);                    \
        return opsmith_select_float##bits(size > safe, 1 / factor, up);                            \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_hypotenuse##bits(type x, type y) {                                 \
        x = __builtin_fabs##f(x), y = __builtin_fabs##f(y);                                        \
        const type larger = opsmith_select_float##bits(x > y, x, y);                               \
        const type scale = opsmith_scale_for_square##bits(larger);                                 \
        const type a = scale * larger, b = scale * opsmith_select_float##bits(x > y, y, x);        \
        const type unscale = opsmith_from_bits_float##bits(2 * opsmith_bits_float##bits(1) -       \
                                                           opsmith_bits_float##bits(scale));       \
        const type root = __builtin_sqrt##f(opsmith_mul_add_float##bits(a, a, b * b));             \
        const type inf = __builtin_inf##f();                                                       \
        return opsmith_select_float##bits((x == inf) | (y == inf), inf, root * unscale);           \
    }

OPSMITH_DEFINE_HYPOT(32, float, f, 0x1p40f, 0x1p90f)
OPSMITH_DEFINE_HYPOT(64, double, , 0x1p400, 0x1p700)

OPSMITH_INLINE float opsmith_hypot_float32(float x, float y) { return opsmith_hypotenuse32(x, y); }

OPSMITH_INLINE double opsmith_hypot_float64(double x, double y) {
    return opsmith_hypotenuse64(x, y);
}

#endif
