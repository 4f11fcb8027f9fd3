/* Python's x % y and x // y: the quotient is rounded down, so the remainder has the sign of y.
 * Method:  the whole part of |x| / |y| is right or one too many, and the exact remainder of that
 *          tells which.
 * Domain:  every float. With an infinity, x // y is floor(x / y), as the Array API prefers.
 * Hard:    a quotient too large for every integer near it to be a float. */
#ifndef OPSMITH_MATH_REMAINDER_H
#define OPSMITH_MATH_REMAINDER_H

#include "opsmith/math/fma.h"
#include "opsmith/math/rounding.h"

#define OPSMITH_DEFINE_DIVMOD(bits, type, f, fused, exact_below, splits_below)                     \
    typedef struct {                                                                               \
        type quotient, remainder;                                                                  \
    } opsmith_divmod##bits;                                                                        \
                                                                                                   \
    OPSMITH_INLINE bool opsmith_divmod_is_hard##bits(type x, type y) {                             \
        const type a = __builtin_fabs##f(x), b = __builtin_fabs##f(y);                             \
        const bool overflows = !OPSMITH_HAS_FMA & (a > splits_below);                              \
        return ((a / b >= exact_below) | overflows) & (a < __builtin_inf##f()) & (b > 0);          \
    }                                                                                              \
    /* Turns the results for |x| and |y| into those for x and y. */                                \
    OPSMITH_INLINE opsmith_divmod##bits opsmith_divmod_signs##bits(type q, type r, type x,         \
                                                                   type y) {                       \
        const type b = __builtin_fabs##f(y), sign = __builtin_copysign##f(1, x) * y;               \
        const bool steps_down = (sign < 0) & (r > 0);                                              \
        q += opsmith_select_float##bits(steps_down & (b < __builtin_inf##f()), 1, 0);              \
        r = opsmith_select_float##bits(steps_down, b - r, r);                                      \
        return (opsmith_divmod##bits){__builtin_copysign##f(q, sign),                              \
                                      __builtin_copysign##f(r, y)};                                \
    }                                                                                              \
    OPSMITH_INLINE opsmith_divmod##bits opsmith_divmod_quick##bits(type x, type y) {               \
        const type a = __builtin_fabs##f(x), b = __builtin_fabs##f(y);                             \
        const type q = opsmith_floor_float##bits(a / b);                                           \
        const type r = opsmith_select_float##bits(q == 0, a, fused(-q, b, a));                     \
        return opsmith_divmod_signs##bits(q - opsmith_select_float##bits(r < 0, 1, 0),             \
                                          r + opsmith_select_float##bits(r < 0, b, 0), x, y);      \
    }                                                                                              \
    OPSMITH_INLINE opsmith_divmod##bits opsmith_divmod_any##bits(type x, type y) {                 \
        if (!opsmith_divmod_is_hard##bits(x, y)) {                                                 \
            return opsmith_divmod_quick##bits(x, y);                                               \
        }                                                                                          \
        const type a = __builtin_fabs##f(x), b = __builtin_fabs##f(y);                             \
        const type r = __builtin_fmod##f(a, b);                                                    \
        /* Where only the size of x is hard, a smaller scale gives the exact quotient. */          \
        const type scale = 1 / splits_below;                                                       \
        const type q = a / b < exact_below                                                         \
                           ? opsmith_divmod_quick##bits(a * scale, b * scale).quotient             \
                           : (a - r) / b;                                                          \
        return opsmith_divmod_signs##bits(q, r, x, y);                                             \
    }

OPSMITH_DEFINE_DIVMOD(32, float, f, opsmith_fma_float32, 0x1p24f, 0x1p100f)
OPSMITH_DEFINE_DIVMOD(64, double, , opsmith_fma_fast_float64, 0x1p53, 0x1p980)

OPSMITH_INLINE bool opsmith_remainder_is_hard_float32(float x, float y) {
    return opsmith_divmod_is_hard32(x, y);
}
OPSMITH_INLINE float opsmith_remainder_fast_float32(float x, float y) {
    return opsmith_divmod_quick32(x, y).remainder;
}
OPSMITH_OUTLINE float opsmith_remainder_float32(float x, float y) {
    return opsmith_divmod_any32(x, y).remainder;
}

OPSMITH_INLINE bool opsmith_remainder_is_hard_float64(double x, double y) {
    return opsmith_divmod_is_hard64(x, y);
}
OPSMITH_INLINE double opsmith_remainder_fast_float64(double x, double y) {
    return opsmith_divmod_quick64(x, y).remainder;
}
OPSMITH_OUTLINE double opsmith_remainder_float64(double x, double y) {
    return opsmith_divmod_any64(x, y).remainder;
}

OPSMITH_INLINE bool opsmith_floor_divide_is_hard_float32(float x, float y) {
    return opsmith_divmod_is_hard32(x, y);
}
OPSMITH_INLINE float opsmith_floor_divide_fast_float32(float x, float y) {
    return opsmith_divmod_quick32(x, y).quotient;
}
OPSMITH_OUTLINE float opsmith_floor_divide_float32(float x, float y) {
    return opsmith_divmod_any32(x, y).quotient;
}

OPSMITH_INLINE bool opsmith_floor_divide_is_hard_float64(double x, double y) {
    return opsmith_divmod_is_hard64(x, y);
}
OPSMITH_INLINE double opsmith_floor_divide_fast_float64(double x, double y) {
    return opsmith_divmod_quick64(x, y).quotient;
}
OPSMITH_OUTLINE double opsmith_floor_divide_float64(double x, double y) {
    return opsmith_divmod_any64(x, y).quotient;
}

#endif
