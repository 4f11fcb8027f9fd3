/* The scalar casts that C lacks or leaves undefined.
 *
 * float16 and bfloat16 are held as their bits. Narrowing rounds once, to nearest even. A NaN keeps
 * its sign and the top of its payload, as it does in the CPUs' own instructions.
 * A float becomes an integer by truncating and saturating, and NaN gives 0. */
#ifndef OPSMITH_CONVERT_H
#define OPSMITH_CONVERT_H

#include "opsmith/base.h"

/* The exponent biases of float32 and float16 differ by this, in a float32's exponent field. */
#define OPSMITH_FLOAT16_REBIAS ((127 - 15) << 23)

OPSMITH_INLINE float opsmith_widen_float16(uint16_t half) {
    const int32_t magnitude = half & 0x7fff;
    const int32_t normal = (magnitude << 13) + OPSMITH_FLOAT16_REBIAS;
    /* Lend a subnormal the leading 1 of the least normal number, then take it away. */
    const float subnormal = opsmith_from_bits_float32((uint32_t)normal + (1 << 23)) - 0x1p-14f;
    uint32_t bits = magnitude < 0x0400 ? opsmith_bits_float32(subnormal) : (uint32_t)normal;
    bits |= magnitude >= 0x7c00 ? 0x7f800000 : 0;
    bits |= magnitude > 0x7c00 ? 0x00400000 : 0;
    return opsmith_from_bits_float32(bits | (uint32_t)(half & 0x8000) << 16);
}

OPSMITH_INLINE float opsmith_widen_bfloat16(uint16_t half) {
    return opsmith_from_bits_float32((uint32_t)half << 16);
}

/* Adds what makes cutting off the low bits round to nearest even. */
OPSMITH_INLINE uint32_t opsmith_bias_to_even(uint32_t bits, int cut) {
    return bits + ((1u << (cut - 1)) - 1) + (bits >> cut & 1);
}

OPSMITH_INLINE uint16_t opsmith_float16_from_float32(float x) {
    const float size = __builtin_fabsf(x);
    const uint32_t magnitude = opsmith_bits_float32(size);
    const uint32_t normal = opsmith_bias_to_even(magnitude - OPSMITH_FLOAT16_REBIAS, 13) >> 13;
    /* Floats just above 1/2 are spaced as the subnormals are, so the sum does the rounding. */
    const uint32_t subnormal = opsmith_bits_float32(size + 0.5f) - opsmith_bits_float32(0.5f);
    uint32_t half = size < 0x1p-14f ? subnormal : normal;
    half = size >= 0x1p16f ? 0x7c00 : half;
    half = x != x ? 0x7e00 | (magnitude >> 13 & 0x03ff) : half;
    return (uint16_t)(half | (opsmith_bits_float32(x) >> 16 & 0x8000));
}

OPSMITH_INLINE uint16_t opsmith_bfloat16_from_float32(float x) {
    const uint32_t bits = opsmith_bits_float32(x);
    /* Selecting floats keeps the work in 32-bit lanes, so that only the result is packed. */
    const float quiet = opsmith_from_bits_float32(bits | 0x00400000);
    const float biased = opsmith_from_bits_float32(opsmith_bias_to_even(bits, 16));
    return (uint16_t)(opsmith_bits_float32(opsmith_select_float32(x != x, quiet, biased)) >> 16);
}

/* Clears the low bits, and sets the next one if any of them was set. A later rounding to at least
 * two bits fewer then gives what rounding the original would. */
OPSMITH_INLINE uint64_t opsmith_round_to_odd(uint64_t bits, int cut) {
    const uint64_t low = (UINT64_C(1) << cut) - 1;
    return (bits | ((bits & low) + low)) & ~low;
}

/* 13 bits are enough for both half types, and few enough to be exact in a subnormal float32. */
OPSMITH_INLINE float opsmith_stand_in_for_float64(double x) {
    return (float)opsmith_from_bits_float64(opsmith_round_to_odd(opsmith_bits_float64(x), 53 - 13));
}

/* The low 52 bits as a double. Before AVX-512, x86 has no vector instruction for this. */
OPSMITH_INLINE double opsmith_float64_from_low_bits(uint64_t x) {
    const uint64_t low = x & ((UINT64_C(1) << 52) - 1);
    return opsmith_from_bits_float64(low | opsmith_bits_float64(0x1p52)) - 0x1p52;
}

/* A double that rounds to any narrower float as the integer itself does. */
OPSMITH_INLINE double opsmith_stand_in_for_uint64(uint64_t x) {
    const double large = opsmith_float64_from_low_bits(opsmith_round_to_odd(x, 12) >> 12) * 0x1p12;
    return opsmith_select_float64(large >= 0x1p52, large, opsmith_float64_from_low_bits(x));
}

OPSMITH_INLINE double opsmith_stand_in_for_int64(int64_t x) {
    const uint64_t negative = (uint64_t)x >> 63;
    const double size = opsmith_stand_in_for_uint64(((uint64_t)x ^ -negative) + negative);
    return opsmith_from_bits_float64(opsmith_bits_float64(size) | negative << 63);
}

#define OPSMITH_DEFINE_NARROWING(half)                                                             \
    OPSMITH_INLINE uint16_t opsmith_##half##_from_float64(double x) {                              \
        return opsmith_##half##_from_float32(opsmith_stand_in_for_float64(x));                     \
    }                                                                                              \
    OPSMITH_INLINE uint16_t opsmith_##half##_from_int64(int64_t x) {                               \
        return opsmith_##half##_from_float64(opsmith_stand_in_for_int64(x));                       \
    }                                                                                              \
    OPSMITH_INLINE uint16_t opsmith_##half##_from_uint64(uint64_t x) {                             \
        return opsmith_##half##_from_float64(opsmith_stand_in_for_uint64(x));                      \
    }

OPSMITH_DEFINE_NARROWING(float16)
OPSMITH_DEFINE_NARROWING(bfloat16)

/* For an integer type whose limits the float type holds exactly. */
#define OPSMITH_DEFINE_CLAMPING(name, source, type, least, greatest)                               \
    OPSMITH_INLINE name##_t opsmith_##name##_from_##source(type x) {                               \
        x = opsmith_select_##source(x == x, x, 0);                                                 \
        x = opsmith_select_##source(x > (type)(least), x, (type)(least));                          \
        return (name##_t)opsmith_select_##source(x < (type)(greatest), x, (type)(greatest));       \
    }

/* For one whose greatest value rounds up to the power of two that is just out of range. */
#define OPSMITH_DEFINE_SATURATING(name, source, type, least, greatest)                             \
    OPSMITH_INLINE name##_t opsmith_##name##_from_##source(type x) {                               \
        const type inside = opsmith_select_##source(x < (type)(greatest), x, 0);                   \
        const type above = opsmith_select_##source(inside > (type)(least), inside, (type)(least)); \
        return (name##_t)above | (x >= (type)(greatest) ? (greatest) : 0);                         \
    }

#define OPSMITH_DEFINE_TRUNCATION(source, type, DEFINE_32_BITS)                                    \
    OPSMITH_DEFINE_CLAMPING(int8, source, type, INT8_MIN, INT8_MAX)                                \
    OPSMITH_DEFINE_CLAMPING(uint8, source, type, 0, UINT8_MAX)                                     \
    OPSMITH_DEFINE_CLAMPING(int16, source, type, INT16_MIN, INT16_MAX)                             \
    OPSMITH_DEFINE_CLAMPING(uint16, source, type, 0, UINT16_MAX)                                   \
    DEFINE_32_BITS(int32, source, type, INT32_MIN, INT32_MAX)                                      \
    DEFINE_32_BITS(uint32, source, type, 0, UINT32_MAX)                                            \
    OPSMITH_DEFINE_SATURATING(int64, source, type, INT64_MIN, INT64_MAX)                           \
    OPSMITH_DEFINE_SATURATING(uint64, source, type, 0, UINT64_MAX)

OPSMITH_DEFINE_TRUNCATION(float32, float, OPSMITH_DEFINE_SATURATING)
OPSMITH_DEFINE_TRUNCATION(float64, double, OPSMITH_DEFINE_CLAMPING)

#endif
