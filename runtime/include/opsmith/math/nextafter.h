/* The neighbour of x on the side of y; y itself if they are equal, and NaN if either is. */
#ifndef OPSMITH_MATH_NEXTAFTER_H
#define OPSMITH_MATH_NEXTAFTER_H

#include "opsmith/convert.h"

/* The bits of a positive float count up with its value; `decode` turns them back into one. */
#define OPSMITH_DEFINE_STEP(name, bits, type, f, encode, decode)                                   \
    OPSMITH_INLINE type opsmith_step_##name(type x, type y) {                                      \
        const type size = __builtin_fabs##f(x);                                                    \
        const type side = opsmith_select_float##bits(x == 0, y, x);                                \
        const type further = __builtin_copysign##f(1, side) * y;                                   \
        const type next = opsmith_select_float##bits(further > size, decode(encode(size) + 1),     \
                                                     decode(encode(size) - 1));                    \
        const type stay = opsmith_select_float##bits(x == y, y, x + y);                            \
        return opsmith_select_float##bits((x < y) | (x > y), __builtin_copysign##f(next, side),    \
                                          stay);                                                   \
    }

OPSMITH_DEFINE_STEP(in32, 32, float, f, opsmith_bits_float32, opsmith_from_bits_float32)
OPSMITH_DEFINE_STEP(in64, 64, double, , opsmith_bits_float64, opsmith_from_bits_float64)
OPSMITH_DEFINE_STEP(in16, 32, float, f, opsmith_float16_from_float32, opsmith_widen_float16)
OPSMITH_DEFINE_STEP(in16b, 32, float, f, opsmith_bfloat16_from_float32, opsmith_widen_bfloat16)

OPSMITH_INLINE float opsmith_nextafter_float32(float x, float y) { return opsmith_step_in32(x, y); }

OPSMITH_INLINE double opsmith_nextafter_float64(double x, double y) {
    return opsmith_step_in64(x, y);
}

/* Inside a formula, a half may hold more bits than its type has, so these round first. */
OPSMITH_INLINE float opsmith_nextafter_float16_float32(float x, float y) {
    return opsmith_step_in16(opsmith_widen_float16(opsmith_float16_from_float32(x)),
                             opsmith_widen_float16(opsmith_float16_from_float32(y)));
}

OPSMITH_INLINE float opsmith_nextafter_bfloat16_float32(float x, float y) {
    return opsmith_step_in16b(opsmith_widen_bfloat16(opsmith_bfloat16_from_float32(x)),
                              opsmith_widen_bfloat16(opsmith_bfloat16_from_float32(y)));
}

#endif
