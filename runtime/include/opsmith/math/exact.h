/* Sums and products together with their rounding errors, barring overflow and underflow. */
#ifndef OPSMITH_MATH_EXACT_H
#define OPSMITH_MATH_EXACT_H

#include "opsmith/base.h"

#define OPSMITH_DEFINE_EXACT(width, type, upper_half_mask)                                         \
    /* The number hi + lo, where lo is much the smaller. */                                        \
    typedef struct {                                                                               \
        type hi, lo;                                                                               \
    } opsmith_pair##width;                                                                         \
    /* Needs |a| >= |b|, or a = 0. */                                                              \
    OPSMITH_INLINE opsmith_pair##width opsmith_fast_two_sum##width(type a, type b) {               \
        const type sum = a + b;                                                                    \
        return (opsmith_pair##width){sum, b - (sum - a)};                                          \
    }                                                                                              \
    OPSMITH_INLINE opsmith_pair##width opsmith_two_sum##width(type a, type b) {                    \
        const type sum = a + b, b_part = sum - a;                                                  \
        return (opsmith_pair##width){sum, (a - (sum - b_part)) + (b - b_part)};                    \
    }                                                                                              \
    /* hi has half of the significand, so that the product of two such is exact. */                \
    OPSMITH_INLINE opsmith_pair##width opsmith_split##width(type x) {                              \
        const type hi =                                                                            \
            opsmith_from_bits_float##width(opsmith_bits_float##width(x) & upper_half_mask);        \
        return (opsmith_pair##width){hi, x - hi};                                                  \
    }                                                                                              \
    OPSMITH_INLINE opsmith_pair##width opsmith_two_product##width(type a, type b) {                \
        const type product = a * b;                                                                \
        const opsmith_pair##width x = opsmith_split##width(a), y = opsmith_split##width(b);        \
        const type error = OPSMITH_HAS_FMA                                                         \
            ? opsmith_mul_add_float##width(a, b, -product)                                         \
            : x.hi * y.hi - product + x.hi * y.lo + x.lo * y.hi + x.lo * y.lo;                     \
        return (opsmith_pair##width){product, error};                                              \
    }                                                                                              \
    /* c - a * b for c near a * b, rounded once on every target. */                                \
    OPSMITH_INLINE type opsmith_residual##width(type c, type a, type b) {                          \
        const opsmith_pair##width product = opsmith_two_product##width(a, b);                      \
        return OPSMITH_HAS_FMA ? opsmith_mul_add_float##width(-a, b, c)                            \
                               : c - product.hi - product.lo;                                      \
    }                                                                                              \
    /* a * b + c for c well below a * b: on every target, nearly as good as one rounding. */       \
    OPSMITH_INLINE type opsmith_product_plus##width(type a, type b, type c) {                      \
        const opsmith_pair##width product = opsmith_two_product##width(a, b);                      \
        return OPSMITH_HAS_FMA ? opsmith_mul_add_float##width(a, b, c)                             \
                               : product.hi + (product.lo + c);                                    \
    }

OPSMITH_DEFINE_EXACT(32, float, UINT32_MAX << 12)
OPSMITH_DEFINE_EXACT(64, double, UINT64_MAX << 27)

#endif
