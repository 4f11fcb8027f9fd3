/* Limits on an argument, at one instruction each. NaN passes through them.
 *
 * Given `x > 89 ? 89 : x`, gcc works out what follows for the constant, and runs it on the
 * unlimited x in the other arm, where it may meet slow subnormals. So the limit is made opaque:
 * gcc must assume that a `used` variable can change, but still lifts its load out of a loop. */
#ifndef OPSMITH_MATH_CLAMP_H
#define OPSMITH_MATH_CLAMP_H

#include "opsmith/base.h"

#if defined(__clang__)
#define OPSMITH_OPAQUE const
#else
#define OPSMITH_OPAQUE __attribute__((used))
#endif

#define OPSMITH_DEFINE_CLAMPS(width, type)                                                         \
    static OPSMITH_OPAQUE type opsmith_opaque_one##width = 1;                                      \
    /* The same value, which gcc can no longer fold or branch on. */                               \
    OPSMITH_INLINE type opsmith_opaque##width(type constant) {                                     \
        return constant * opsmith_opaque_one##width;                                               \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_at_most##width(type x, type constant) {                            \
        const type limit = opsmith_opaque##width(constant);                                        \
        return opsmith_select_float##width(x > limit, limit, x);                                   \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_at_least##width(type x, type constant) {                           \
        const type limit = opsmith_opaque##width(constant);                                        \
        return opsmith_select_float##width(x < limit, limit, x);                                   \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_clamp##width(type x, type low, type high) {                        \
        return opsmith_at_most##width(opsmith_at_least##width(x, low), high);                      \
    }

OPSMITH_DEFINE_CLAMPS(32, float)
OPSMITH_DEFINE_CLAMPS(64, double)

#endif
