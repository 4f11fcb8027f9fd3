/* The operations of formulas that C has no operator for. All are branch-free, and defined for
 * every argument, since a kernel computes both arms of a branch. */
#ifndef OPSMITH_SCALAR_H
#define OPSMITH_SCALAR_H

#include "opsmith/base.h"
#include "opsmith/math/clamp.h"

#define OPSMITH_DEFINE_FLOAT_OPERATIONS(name, complex_name, type, suffix)                          \
    OPSMITH_INLINE type opsmith_abs_##name(type x) { return __builtin_fabs##suffix(x); }           \
    OPSMITH_INLINE type opsmith_sqrt_##name(type x) { return __builtin_sqrt##suffix(x); }          \
    /* The first select is one instruction, which gives `b` if either is NaN. */                   \
    OPSMITH_INLINE type opsmith_maximum_##name(type a, type b) {                                   \
        const type larger = a > b ? a : b;                                                         \
        return a != a ? a : larger;                                                                \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_minimum_##name(type a, type b) {                                   \
        const type smaller = a < b ? a : b;                                                        \
        return a != a ? a : smaller;                                                               \
    }                                                                                              \
    OPSMITH_INLINE type _Complex opsmith_make_##complex_name(type real, type imag) {               \
        return __builtin_complex(real, imag);                                                      \
    }                                                                                              \
    OPSMITH_INLINE type _Complex opsmith_select_##complex_name(bool test, type _Complex chosen,    \
                                                               type _Complex otherwise) {          \
        return __builtin_complex(test ? __real__ chosen : __real__ otherwise,                      \
                                 test ? __imag__ chosen : __imag__ otherwise);                     \
    }

OPSMITH_DEFINE_FLOAT_OPERATIONS(float32, complex64, float, f)
OPSMITH_DEFINE_FLOAT_OPERATIONS(float64, complex128, double, )

/* No target divides integers in vectors. A float with room for both operands truncates to the
 * same quotient, and a constant divisor becomes a multiplication. */
#define OPSMITH_QUOTIENT(type, through, whole, a, b)                                               \
    (sizeof(type) == 8 || __builtin_constant_p(b) ? (type)((a) / (b))                              \
                                                  : (type)(whole)((through)(a) / (through)(b)))

#define OPSMITH_DEFINE_INTEGER_OPERATIONS(name, type, unsigned_type, through, whole)               \
    OPSMITH_INLINE bool opsmith_is_negative_##name(type x) { return (type)(-1) < 1 && x < 1 && x; }\
    OPSMITH_INLINE type opsmith_select_##name(bool test, type chosen, type otherwise) {            \
        return test ? chosen : otherwise;                                                          \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_maximum_##name(type a, type b) { return a > b ? a : b; }           \
    OPSMITH_INLINE type opsmith_minimum_##name(type a, type b) { return a < b ? a : b; }           \
    OPSMITH_INLINE type opsmith_abs_##name(type x) {                                               \
        return opsmith_is_negative_##name(x) ? (type)(0 - (unsigned_type)x) : x;                   \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_floor_divide_##name(type a, type b) {                              \
        /* The least integer divided by -1 would trap. */                                          \
        const bool negates = opsmith_is_negative_##name(b) & (b == (type)(-1));                    \
        const type divisor = (type)(b + (type)(b == 0) + 2 * (type)negates);                       \
        const type quotient = OPSMITH_QUOTIENT(type, through, whole, a, divisor);                  \
        const bool rounded_up = opsmith_is_negative_##name((type)(a ^ divisor)) &                  \
                                ((type)(quotient * divisor) != a);                                 \
        const type result = negates ? (type)(0 - (unsigned_type)a) : (type)(quotient - rounded_up);\
        return b == 0 ? 0 : result;                                                                \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_remainder_##name(type a, type b) {                                 \
        const type rest = (type)(a - opsmith_floor_divide_##name(a, b) * b);                       \
        return b == 0 ? 0 : rest;                                                                  \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_shift_left_##name(type x, type count) {                            \
        const type shifted = (type)((unsigned_type)x << (count & (8 * (int)sizeof x - 1)));        \
        return (unsigned_type)count < 8 * sizeof x ? shifted : 0;                                  \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_shift_right_##name(type x, type count) {                           \
        const type shifted = (type)(x >> (count & (8 * (int)sizeof x - 1)));                       \
        const type emptied = (type)(opsmith_is_negative_##name(x) ? -1 : 0);                       \
        return (unsigned_type)count < 8 * sizeof x ? shifted : emptied;                            \
    }

OPSMITH_DEFINE_INTEGER_OPERATIONS(int8, int8_t, uint8_t, float, int32_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(int16, int16_t, uint16_t, float, int32_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(int32, int32_t, uint32_t, double, int32_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(int64, int64_t, uint64_t, double, int64_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(uint8, uint8_t, uint8_t, float, int32_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(uint16, uint16_t, uint16_t, float, int32_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(uint32, uint32_t, uint32_t, double, uint32_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(uint64, uint64_t, uint64_t, double, uint64_t)

/* The place that a Python index means: a negative one counts from the end. */
OPSMITH_INLINE int64_t opsmith_wrap(int64_t index, int64_t length) {
    return index < 0 ? index + length : index;
}

OPSMITH_INLINE bool opsmith_within(int64_t place, int64_t length) {
    return (uint64_t)place < (uint64_t)length;
}

#endif
