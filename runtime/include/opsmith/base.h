/* What every kernel and math function is written with.
 *
 * Such code is compiled once per CPU target, with -DOPSMITH_TARGET=<name> and
 * -fno-math-errno -fno-trapping-math -ffp-contract=off -fwrapv. */
#ifndef OPSMITH_BASE_H
#define OPSMITH_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Without optimisation, each inlined copy would have its own variables on the stack. */
#if !defined(__OPTIMIZE__) && !defined(OPSMITH_INLINE)
#define OPSMITH_INLINE static inline __attribute__((unused))
#elif !defined(OPSMITH_INLINE)
#define OPSMITH_INLINE static inline __attribute__((always_inline, unused))
#endif
/* Branches or calls the C library, so that inlining would only cost build time. */
#define OPSMITH_OUTLINE static __attribute__((noinline, unused))

/* For a loop round a C body. Unlike `restrict`, it lets a result be the same array as an input. */
#if defined(__clang__)
#define OPSMITH_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#pragma clang diagnostic ignored "-Wpass-failed" /* a loop that calls C is allowed to stay scalar */
#else
#define OPSMITH_INDEPENDENT _Pragma("GCC ivdep")
#endif

/* A plain hint means one time in ten. After many such exits, the compiler would take the rest of a
 * kernel for cold code. */
#define OPSMITH_HARDLY_EVER(test) __builtin_expect_with_probability(test, 1, 0.0001)

#define OPSMITH_JOIN_EXPANDED(name, suffix) name##_##suffix
#define OPSMITH_JOIN(name, suffix) OPSMITH_JOIN_EXPANDED(name, suffix)
#define OPSMITH_FOR_TARGET(name) OPSMITH_JOIN(name, OPSMITH_TARGET)

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define OPSMITH_HAS_FMA 1
#else
#define OPSMITH_HAS_FMA 0
#endif

#define OPSMITH_DEFINE_FLOAT_BASICS(name, type, bits_type, fused)                                  \
    OPSMITH_INLINE bits_type opsmith_bits_##name(type x) {                                         \
        return (union { type value; bits_type bits; }){.value = x}.bits;                           \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_from_bits_##name(bits_type bits) {                                 \
        return (union { bits_type bits; type value; }){.bits = bits}.value;                        \
    }                                                                                              \
    OPSMITH_INLINE type opsmith_select_##name(bool test, type chosen, type otherwise) {            \
        return test ? chosen : otherwise;                                                          \
    }                                                                                              \
    /* Fused only in hardware: the C library's fma is 60 times slower than two operations. */      \
    OPSMITH_INLINE type opsmith_mul_add_##name(type a, type b, type c) {                           \
        return OPSMITH_HAS_FMA ? fused(a, b, c) : a * b + c;                                       \
    }

OPSMITH_DEFINE_FLOAT_BASICS(float32, float, uint32_t, __builtin_fmaf)
OPSMITH_DEFINE_FLOAT_BASICS(float64, double, uint64_t, __builtin_fma)

#endif
