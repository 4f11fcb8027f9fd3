/* Python's x % y and x // y, for a finite x and a y that is neither 0 nor anywhere near as large. */
#ifndef OPSMITH_MATH_HUGE_QUOTIENT_H
#define OPSMITH_MATH_HUGE_QUOTIENT_H

#include "opsmith/base.h"

#define OPSMITH_DEFINE_HUGE_QUOTIENT(bits, type, f)                                                \
    OPSMITH_INLINE type opsmith_huge_remainder##bits(type x, type y) {                             \
        const type r = __builtin_fmod##f(x, y);                                                    \
        return __builtin_copysign##f(r != 0 && (x < 0) != (y < 0) ? r + y : r, y);                 \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_huge_quotient##bits(type x, type y) {                              \
        const type r = __builtin_fmod##f(x, y), q = (x - r) / y;                                   \
        return r != 0 && (x < 0) != (y < 0) ? q - 1 : q;                                           \
    }

OPSMITH_DEFINE_HUGE_QUOTIENT(32, float, f)
OPSMITH_DEFINE_HUGE_QUOTIENT(64, double, )

#endif
