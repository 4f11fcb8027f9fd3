/* Complex products and quotients, one at a time.
 *
 * Near the ends of the range, finite operands are taken in a wider type, where nothing overflows or
 * underflows on the way. For the others, C's own operators give the infinities of Annex G. */
#ifndef OPSMITH_MATH_COMPLEX_SCALAR_H
#define OPSMITH_MATH_COMPLEX_SCALAR_H

#include "opsmith/base.h"

#define OPSMITH_DEFINE_COMPLEX_SCALAR(f, bits, number, wide)                                       \
    OPSMITH_INLINE bool opsmith_parts_are_finite##f(number z) {                                    \
        return __builtin_isfinite(__real__ z) && __builtin_isfinite(__imag__ z);                   \
    }                                                                                              \
    OPSMITH_OUTLINE number opsmith_wide_product##f(number z, number w) {                           \
        if (!opsmith_parts_are_finite##f(z) || !opsmith_parts_are_finite##f(w)) return z * w;      \
        return (number)((wide)z * (wide)w);                                                        \
    }                                                                                              \
    OPSMITH_OUTLINE number opsmith_wide_quotient##f(number z, number w) {                          \
        if (!opsmith_parts_are_finite##f(z) || !opsmith_parts_are_finite##f(w)) return z / w;      \
        return (number)((wide)z / (wide)w);                                                        \
    }                                                                                              \
    /* The steps of the vector form, for sequential loops. */                                      \
    OPSMITH_INLINE number opsmith_product##f(number z, number w) {                                 \
        const number product = __builtin_complex(                                                  \
            opsmith_mul_add_float##bits(__real__ z, __real__ w, -(__imag__ z * __imag__ w)),       \
            opsmith_mul_add_float##bits(__real__ z, __imag__ w, __imag__ z * __real__ w));         \
        return opsmith_parts_are_finite##f(product) ? product : opsmith_wide_product##f(z, w);     \
    }

OPSMITH_DEFINE_COMPLEX_SCALAR(f, 32, float _Complex, double _Complex)
OPSMITH_DEFINE_COMPLEX_SCALAR(, 64, double _Complex, long double _Complex)

#endif
