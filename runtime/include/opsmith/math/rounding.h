/* Rounding to a whole number. Exact; a zero keeps its sign, and NaN stays NaN. */
#ifndef OPSMITH_MATH_ROUNDING_H
#define OPSMITH_MATH_ROUNDING_H

#include "opsmith/base.h"

#if defined(__SSE4_1__) || defined(__aarch64__)
#define OPSMITH_DEFINE_ROUNDING(bits, type, f, whole_from)                                         \
    OPSMITH_INLINE type opsmith_nearest##bits(type x) { return __builtin_rint##f(x); }             \
    OPSMITH_INLINE type opsmith_down##bits(type x) { return __builtin_floor##f(x); }               \
    OPSMITH_INLINE type opsmith_up##bits(type x) { return __builtin_ceil##f(x); }                  \
    OPSMITH_INLINE type opsmith_inward##bits(type x) { return __builtin_trunc##f(x); }
#else
/* From whole_from up, floats have no fraction, so adding it rounds a smaller number. */
#define OPSMITH_DEFINE_ROUNDING(bits, type, f, whole_from)                                         \
    OPSMITH_INLINE type opsmith_nearest##bits(type x) {                                            \
        const type size = __builtin_fabs##f(x);                                                    \
        const type shift = opsmith_select_float##bits(size < whole_from, whole_from, 0);           \
        return __builtin_copysign##f((size + shift) - shift, x);                                   \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_down##bits(type x) {                                               \
        const type nearest = opsmith_nearest##bits(x);                                             \
        return nearest - opsmith_select_float##bits(nearest > x, 1, 0);                            \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_up##bits(type x) { return -opsmith_down##bits(-x); }               \
    OPSMITH_INLINE type opsmith_inward##bits(type x) {                                             \
        return __builtin_copysign##f(opsmith_down##bits(__builtin_fabs##f(x)), x);                 \
    }
#endif

OPSMITH_DEFINE_ROUNDING(32, float, f, 0x1p23f)
OPSMITH_DEFINE_ROUNDING(64, double, , 0x1p52)

/* Ties go to the even neighbour. */
OPSMITH_INLINE float opsmith_round_float32(float x) { return opsmith_nearest32(x); }
OPSMITH_INLINE double opsmith_round_float64(double x) { return opsmith_nearest64(x); }
OPSMITH_INLINE float opsmith_floor_float32(float x) { return opsmith_down32(x); }
OPSMITH_INLINE double opsmith_floor_float64(double x) { return opsmith_down64(x); }
OPSMITH_INLINE float opsmith_ceil_float32(float x) { return opsmith_up32(x); }
OPSMITH_INLINE double opsmith_ceil_float64(double x) { return opsmith_up64(x); }
OPSMITH_INLINE float opsmith_trunc_float32(float x) { return opsmith_inward32(x); }
OPSMITH_INLINE double opsmith_trunc_float64(double x) { return opsmith_inward64(x); }

#endif
