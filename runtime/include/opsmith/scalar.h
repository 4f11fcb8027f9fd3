/* The operations of formulas that C has no operator for. All are defined for every argument,
 * since a kernel computes both arms of a branch. */
#ifndef OPSMITH_SCALAR_H
#define OPSMITH_SCALAR_H

#include "opsmith/base.h"

/* For a test that seldom holds. The empty statement keeps the compiler from making it a select. */
OPSMITH_INLINE bool opsmith_branch_on(bool test) {
    if (!OPSMITH_HARDLY_EVER(test)) return false;
    __asm__ volatile("");
    return true;
}

#define OPSMITH_DEFINE_FLOAT_OPERATIONS(name, complex_name, type, suffix)                          \
    OPSMITH_INLINE type opsmith_abs_##name(type x) { return __builtin_fabs##suffix(x); }           \
    OPSMITH_INLINE type opsmith_sqrt_##name(type x) { return __builtin_sqrt##suffix(x); }          \
    /* The select is one instruction, which gives `b` if either is NaN. The test is a branch, so   \
     * that a running maximum doesn't wait for it. */                                              \
    OPSMITH_INLINE type opsmith_maximum_##name(type a, type b) {                                   \
        return opsmith_branch_on(a != a) ? a : a > b ? a : b;                                      \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_minimum_##name(type a, type b) {                                   \
        return opsmith_branch_on(a != a) ? a : a < b ? a : b;                                      \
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

#define OPSMITH_DEFINE_INTEGER_OPERATIONS(name, type, unsigned_type)                               \
    OPSMITH_INLINE bool opsmith_is_negative_##name(type x) { return (type)(-1) < 1 && x < 1 && x; }\
    OPSMITH_INLINE type opsmith_select_##name(bool test, type chosen, type otherwise) {            \
        return test ? chosen : otherwise;                                                          \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_maximum_##name(type a, type b) { return a > b ? a : b; }           \
    OPSMITH_INLINE type opsmith_minimum_##name(type a, type b) { return a < b ? a : b; }           \
    OPSMITH_INLINE type opsmith_abs_##name(type x) {                                               \
        return opsmith_is_negative_##name(x) ? (type)(0 - (unsigned_type)x) : x;                   \
    }                                                                                              \
    /* In unsigned numbers, because gcc rewrites the signed -a / b as -(a / b) in spite of         \
     * -fwrapv, which is wrong for the least integer. Here that also cannot trap. */               \
    OPSMITH_INLINE type opsmith_divide_magnitudes_##name(type a, type b) {                         \
        const bool flips = opsmith_is_negative_##name(b);                                          \
        const bool is_below_zero = flips ? a > 0 : opsmith_is_negative_##name(a);                  \
        const unsigned_type sign = (unsigned_type)(0 - (unsigned_type)is_below_zero);              \
        const unsigned_type dividend = flips ? 0 - (unsigned_type)a : (unsigned_type)a;            \
        const unsigned_type divisor = (unsigned_type)opsmith_abs_##name(b);                        \
        return (type)(((unsigned_type)(dividend ^ sign) / divisor) ^ sign);                        \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_floor_divide_##name(type a, type b) {                              \
        return b == 0 ? 0 : opsmith_divide_magnitudes_##name(a, b);                                \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_remainder_##name(type a, type b) {                                 \
        const unsigned_type quotient = (unsigned_type)opsmith_floor_divide_##name(a, b);           \
        return b == 0 ? 0 : (type)((unsigned_type)a - 1u * quotient * (unsigned_type)b);           \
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

OPSMITH_DEFINE_INTEGER_OPERATIONS(int8, int8_t, uint8_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(int16, int16_t, uint16_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(int32, int32_t, uint32_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(int64, int64_t, uint64_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(uint8, uint8_t, uint8_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(uint16, uint16_t, uint16_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(uint32, uint32_t, uint32_t)
OPSMITH_DEFINE_INTEGER_OPERATIONS(uint64, uint64_t, uint64_t)

/* The place that a Python index means: a negative one counts from the end. The first test is also
 * that of the check which follows, so a usual index costs one branch, and its load doesn't wait. */
OPSMITH_INLINE int64_t opsmith_wrap(int64_t index, int64_t length) {
    /* If gcc saw that the index is one of two that were checked, it would branch on which. */
    __asm__("" : "+r"(index));
    if (!opsmith_branch_on((uint64_t)index >= (uint64_t)length)) return index;
    return index < 0 ? index + length : index;
}

OPSMITH_INLINE bool opsmith_within(int64_t place, int64_t length) {
    return (uint64_t)place < (uint64_t)length;
}

#endif
