/* Products, quotients, moduli and signs of complex numbers.
 * Method:  the schoolbook product, and Smith's quotient, which squares nothing.
 * Hard:    a product that isn't finite; a quotient with an operand near an end of the range, or
 *          with a zero divisor. Finite operands are then scaled to near 1. For the others, C's
 *          own operators give the infinities of Annex G.
 * Error:   within 4 ULP of the result's modulus.
 *
 * Multiply-adds are written out: otherwise gcc 12 fuses some in a loop's vector part alone. */
#ifndef OPSMITH_MATH_COMPLEX_ARITHMETIC_H
#define OPSMITH_MATH_COMPLEX_ARITHMETIC_H

#include "opsmith/math/hypot.h"

#define OPSMITH_DEFINE_COMPLEX_ARITHMETIC(bits, type, number, f, safe)                             \
    /* The larger part's size, which stands in for the modulus. */                                 \
    OPSMITH_INLINE type opsmith_extent##bits(number z) {                                           \
        const type x = __builtin_fabs##f(__real__ z), y = __builtin_fabs##f(__imag__ z);           \
        return opsmith_select_float##bits(x > y, x, y);                                            \
    }                                                                                              \
    OPSMITH_INLINE bool opsmith_parts_are_finite##bits(number z) {                                 \
        return (__builtin_fabs##f(__real__ z) < __builtin_inf##f()) &                              \
               (__builtin_fabs##f(__imag__ z) < __builtin_inf##f());                               \
    }                                                                                              \
    OPSMITH_INLINE int opsmith_magnitude##bits(number z) {                                         \
        return z == 0 ? 0 : __builtin_ilogb##f(opsmith_extent##bits(z));                           \
    }                                                                                              \
    OPSMITH_INLINE number opsmith_times_power_of_two##bits(number z, int exponent) {               \
        return __builtin_complex(__builtin_scalbn##f(__real__ z, exponent),                        \
                                 __builtin_scalbn##f(__imag__ z, exponent));                       \
    }                                                                                              \
    OPSMITH_INLINE number opsmith_near_one##bits(number z) {                                       \
        return opsmith_times_power_of_two##bits(z, -opsmith_magnitude##bits(z));                   \
    }                                                                                              \
                                                                                                   \
    OPSMITH_INLINE number opsmith_product_quick##bits(number z, number w) {                        \
        const type a = __real__ z, b = __imag__ z, c = __real__ w, d = __imag__ w;                 \
        return __builtin_complex(opsmith_mul_add_float##bits(a, c, -(b * d)),                      \
                                 opsmith_mul_add_float##bits(a, d, b * c));                        \
    }                                                                                              \
    OPSMITH_INLINE bool opsmith_product_is_hard##bits(number z, number w) {                        \
        return !opsmith_parts_are_finite##bits(opsmith_product_quick##bits(z, w));                 \
    }                                                                                              \
    OPSMITH_INLINE number opsmith_product_any##bits(number z, number w) {                          \
        const number quick = opsmith_product_quick##bits(z, w);                                    \
        if (opsmith_parts_are_finite##bits(quick)) {                                               \
            return quick;                                                                          \
        }                                                                                          \
        if (!opsmith_parts_are_finite##bits(z) || !opsmith_parts_are_finite##bits(w)) {            \
            return z * w;                                                                          \
        }                                                                                          \
        /* Unfused, so that equal terms cancel and leave no rounding error to overflow. */         \
        const number u = opsmith_near_one##bits(z), v = opsmith_near_one##bits(w);                 \
        const volatile type ac = __real__ u * __real__ v, ad = __real__ u * __imag__ v;            \
        const number scaled = opsmith_times_power_of_two##bits(                                    \
            __builtin_complex(ac - __imag__ u * __imag__ v, ad + __imag__ u * __real__ v),         \
            opsmith_magnitude##bits(z) + opsmith_magnitude##bits(w));                              \
        const type x = __real__ quick, y = __imag__ quick;                                         \
        return __builtin_complex(__builtin_isfinite(x) ? x : __real__ scaled,                      \
                                 __builtin_isfinite(y) ? y : __imag__ scaled);                     \
    }                                                                                              \
                                                                                                   \
    OPSMITH_INLINE number opsmith_quotient_quick##bits(number z, number w) {                       \
        const type a = __real__ z, b = __imag__ z, c = __real__ w, d = __imag__ w;                 \
        /* Multiplying both by -i makes the divisor's real part its larger one. */                 \
        const bool turn = __builtin_fabs##f(c) < __builtin_fabs##f(d);                             \
        const type x = opsmith_select_float##bits(turn, b, a);                                     \
        const type y = opsmith_select_float##bits(turn, -a, b);                                    \
        const type larger = opsmith_select_float##bits(turn, d, c);                                \
        const type smaller = opsmith_select_float##bits(turn, -c, d);                              \
        const type ratio = smaller / larger;                                                       \
        const type divisor = opsmith_mul_add_float##bits(smaller, ratio, larger);                  \
        return __builtin_complex(opsmith_mul_add_float##bits(y, ratio, x) / divisor,               \
                                 opsmith_mul_add_float##bits(-x, ratio, y) / divisor);             \
    }                                                                                              \
    OPSMITH_INLINE bool opsmith_quotient_is_hard##bits(number z, number w) {                       \
        const type above = __builtin_fabs##f(__real__ z) + __builtin_fabs##f(__imag__ z);          \
        const type below = __builtin_fabs##f(__real__ w) + __builtin_fabs##f(__imag__ w);          \
        return !(above + below < safe) | (below < 1 / safe) | ((above < 1 / safe) & (above > 0));  \
    }                                                                                              \
    OPSMITH_INLINE number opsmith_quotient_any##bits(number z, number w) {                         \
        if (!opsmith_quotient_is_hard##bits(z, w)) {                                               \
            return opsmith_quotient_quick##bits(z, w);                                             \
        }                                                                                          \
        if (!opsmith_parts_are_finite##bits(z) || !opsmith_parts_are_finite##bits(w) || w == 0) {  \
            return z / w;                                                                          \
        }                                                                                          \
        return opsmith_times_power_of_two##bits(                                                   \
            opsmith_quotient_quick##bits(opsmith_near_one##bits(z), opsmith_near_one##bits(w)),    \
            opsmith_magnitude##bits(z) - opsmith_magnitude##bits(w));                              \
    }                                                                                              \
                                                                                                   \
    /* z / |z|; 0 for 0, and the direction of the infinite part if there is just one. */           \
    OPSMITH_INLINE number opsmith_direction##bits(number z) {                                      \
        const type scale = opsmith_scale_for_square##bits(opsmith_extent##bits(z));                \
        const type x = scale * __real__ z, y = scale * __imag__ z;                                 \
        const type root = __builtin_sqrt##f(opsmith_mul_add_float##bits(x, x, y * y));             \
        const type across = __builtin_fabs##f(x) - __builtin_fabs##f(y), inf = __builtin_inf##f(); \
        type real = opsmith_select_float##bits(across == inf, __builtin_copysign##f(1, x),         \
                                               x / root);                                          \
        type imag = opsmith_select_float##bits(across == -inf, __builtin_copysign##f(1, y),        \
                                               y / root);                                          \
        real = opsmith_select_float##bits(root == 0, 0, real);                                     \
        imag = opsmith_select_float##bits(root == 0, 0, imag);                                     \
        return __builtin_complex(real, imag);                                                      \
    }

OPSMITH_DEFINE_COMPLEX_ARITHMETIC(32, float, float _Complex, f, 0x1p100f)
OPSMITH_DEFINE_COMPLEX_ARITHMETIC(64, double, double _Complex, , 0x1p960)

OPSMITH_INLINE bool opsmith_multiply_is_hard_complex64(float _Complex z, float _Complex w) {
    return opsmith_product_is_hard32(z, w);
}
OPSMITH_INLINE float _Complex opsmith_multiply_fast_complex64(float _Complex z, float _Complex w) {
    return opsmith_product_quick32(z, w);
}
OPSMITH_OUTLINE float _Complex opsmith_multiply_complex64(float _Complex z, float _Complex w) {
    return opsmith_product_any32(z, w);
}

OPSMITH_INLINE bool opsmith_divide_is_hard_complex64(float _Complex z, float _Complex w) {
    return opsmith_quotient_is_hard32(z, w);
}
OPSMITH_INLINE float _Complex opsmith_divide_fast_complex64(float _Complex z, float _Complex w) {
    return opsmith_quotient_quick32(z, w);
}
OPSMITH_OUTLINE float _Complex opsmith_divide_complex64(float _Complex z, float _Complex w) {
    return opsmith_quotient_any32(z, w);
}

OPSMITH_INLINE float opsmith_abs_complex64(float _Complex z) {
    return opsmith_hypot_float32(__real__ z, __imag__ z);
}
OPSMITH_INLINE float _Complex opsmith_sign_complex64(float _Complex z) {
    return opsmith_direction32(z);
}

OPSMITH_INLINE bool opsmith_multiply_is_hard_complex128(double _Complex z, double _Complex w) {
    return opsmith_product_is_hard64(z, w);
}
OPSMITH_INLINE double _Complex opsmith_multiply_fast_complex128(double _Complex z,
                                                                double _Complex w) {
    return opsmith_product_quick64(z, w);
}
OPSMITH_OUTLINE double _Complex opsmith_multiply_complex128(double _Complex z, double _Complex w) {
    return opsmith_product_any64(z, w);
}

OPSMITH_INLINE bool opsmith_divide_is_hard_complex128(double _Complex z, double _Complex w) {
    return opsmith_quotient_is_hard64(z, w);
}
OPSMITH_INLINE double _Complex opsmith_divide_fast_complex128(double _Complex z,
                                                              double _Complex w) {
    return opsmith_quotient_quick64(z, w);
}
OPSMITH_OUTLINE double _Complex opsmith_divide_complex128(double _Complex z, double _Complex w) {
    return opsmith_quotient_any64(z, w);
}

OPSMITH_INLINE double opsmith_abs_complex128(double _Complex z) {
    return opsmith_hypot_float64(__real__ z, __imag__ z);
}
OPSMITH_INLINE double _Complex opsmith_sign_complex128(double _Complex z) {
    return opsmith_direction64(z);
}

#endif
