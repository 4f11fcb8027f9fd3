/* What every target's primitives are written with: shuffles, and moving part of a register. */
#ifndef OPSMITH_VECTOR_BYTES_H
#define OPSMITH_VECTOR_BYTES_H

#include "opsmith/base.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "lanes are numbered from the low end");

#define OPSMITH_VECTOR(element, nbytes) element __attribute__((vector_size(nbytes)))
#define OPSMITH_USUALLY(test) __builtin_expect_with_probability(test, 1, 0.99)

/* For a loop whose count is a constant once it is inlined. Given a number, clang would unroll it
 * before that, and leave a loop for the remainder. */
#if defined(__clang__)
#define OPSMITH_UNROLLED _Pragma("clang loop unroll(full)")
#pragma clang diagnostic ignored "-Wpass-failed" /* the count may stay unknown */
#else
#define OPSMITH_UNROLLED _Pragma("GCC unroll 16")
#endif

/* The lanes of `a` and then `b`, by constant indices. `indices` is an integer vector type. */
#if defined(__clang__)
#define OPSMITH_SHUFFLE(indices, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define OPSMITH_SHUFFLE(indices, a, b, ...) __builtin_shuffle(a, b, (indices){__VA_ARGS__})
#endif

/* An lvalue at an address of any alignment, whatever type was last stored there. */
#define OPSMITH_AT(type, p)                                                                        \
    ((struct __attribute__((packed, may_alias)) { type value; } *)(p))->value

/* Elements as they lie in memory. Fewer than 16 bytes of them fill the low end of the least. */
typedef OPSMITH_VECTOR(uint8_t, 16) opsmith_raw16;
typedef OPSMITH_VECTOR(uint8_t, 32) opsmith_raw32;
typedef OPSMITH_VECTOR(uint8_t, 64) opsmith_raw64;
typedef OPSMITH_VECTOR(uint64_t, 16) opsmith_words;

OPSMITH_INLINE int64_t opsmith_clamp_count(int64_t count, int64_t lanes) {
    return count < 0 ? 0 : count < lanes ? count : lanes;
}

/* These move `nbytes % 16` bytes, a piece for each bit of that number. They stay in registers:
 * a vector load would wait a dozen cycles for narrower stores to a buffer. */
OPSMITH_INLINE opsmith_raw16 opsmith_read_few(const void *from, uint64_t nbytes) {
    const uint8_t *p = from;
    uint64_t last = 0;
    if (nbytes & 1) last = p[nbytes & 14];
    if (nbytes & 2) last = last << 16 | OPSMITH_AT(uint16_t, p + (nbytes & 12));
    if (nbytes & 4) last = last << 32 | OPSMITH_AT(uint32_t, p + (nbytes & 8));
    if (nbytes & 8) return (opsmith_raw16)(opsmith_words){OPSMITH_AT(uint64_t, p), last};
    return (opsmith_raw16)(opsmith_words){last, 0};
}

OPSMITH_INLINE void opsmith_write_few(void *to, opsmith_raw16 raw, uint64_t nbytes) {
    uint8_t *p = to;
    uint64_t next = ((opsmith_words)raw)[0];
    if (nbytes & 8) OPSMITH_AT(uint64_t, p) = next, next = ((opsmith_words)raw)[1];
    if (nbytes & 4) OPSMITH_AT(uint32_t, p + (nbytes & 8)) = (uint32_t)next, next >>= 32;
    if (nbytes & 2) OPSMITH_AT(uint16_t, p + (nbytes & 12)) = (uint16_t)next, next >>= 16;
    if (nbytes & 1) p[nbytes & 14] = (uint8_t)next;
}

#endif
