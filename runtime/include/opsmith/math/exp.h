/* e^x, and the steps of it that other families share. */
#ifndef OPSMITH_MATH_EXP_H
#define OPSMITH_MATH_EXP_H

#include "opsmith/math/clamp.h"
#include "opsmith/math/fitted/exp.h"

/* Adding one of these rounds to an integer, which is left in the low bits. */
#define OPSMITH_ROUNDER_F32 0x1.8p23f
#define OPSMITH_ROUNDER_F64 0x1.8p52

/* The largest |x| for which 2^k is a product of two floats. At the low end both are 0, which spares
 * e^-inf and e^-1e9, so common under a mask, the slow path that an underflow takes. */
#define OPSMITH_EXP_LIMIT_F32 176.0f
#define OPSMITH_EXP_LIMIT_F64 1418.0

/* Twice the bias of an exponent field: one for each of those two factors. */
#define OPSMITH_TWO_BIASES_F32 254
#define OPSMITH_TWO_BIASES_F64 2046

/* x = k ln 2 + r, with k an integer and |r| <= ln(2) / 2. */
typedef struct {
    float r;
    float r_hi, r_lo; /* r before it was rounded */
    uint32_t biased; /* the low bits hold k + bias */
} opsmith_exp_reduced32;

OPSMITH_INLINE opsmith_exp_reduced32 opsmith_exp_reduce32(float x, int bias) {
    const float rounder = OPSMITH_ROUNDER_F32 + (float)bias;
    const float shifted = opsmith_mul_add_float32(x, OPSMITH_LOG2E_F32, rounder);
    const float k = shifted - rounder;
    const float r_hi = opsmith_mul_add_float32(k, -OPSMITH_LN2_HI_F32, x); /* exact */
    return (opsmith_exp_reduced32){
        .r = opsmith_mul_add_float32(k, -OPSMITH_LN2_LO_F32, r_hi),
        .r_hi = r_hi,
        .r_lo = k * -OPSMITH_LN2_LO_F32,
        .biased = opsmith_bits_float32(shifted),
    };
}

/* The power of two whose exponent field is the low bits of `biased`. */
OPSMITH_INLINE float opsmith_exp_power32(uint32_t biased) {
    return opsmith_from_bits_float32(biased << 23);
}

/* p 2^k, where `biased` has two biases. 2^k may not fit a float; each half of it does. */
OPSMITH_INLINE float opsmith_exp_scale32(float p, uint32_t biased) {
    const uint32_t half = biased >> 1;
    return p * opsmith_exp_power32(half) * opsmith_exp_power32(biased - half);
}

/* e^r for a reduced r. */
OPSMITH_INLINE float opsmith_exp_near_zero32(float r) {
    const float slope = opsmith_mul_add_float32(opsmith_exp_poly32(r), r, 1.0f);
    return opsmith_mul_add_float32(slope, r, 1.0f);
}

/* e^r - 1 - r_hi: what is left after the terms that are exact. */
OPSMITH_INLINE float opsmith_exp_tail32(opsmith_exp_reduced32 x) {
    return opsmith_mul_add_float32(x.r * x.r, opsmith_exp_poly32(x.r), x.r_lo);
}

/* factor e^(hi + lo), for any hi, |lo| < 2^-8, and a factor that is not itself extreme. */
OPSMITH_INLINE float opsmith_exp_times32(float hi, float lo, float factor) {
    hi = opsmith_clamp32(hi, -OPSMITH_EXP_LIMIT_F32, OPSMITH_EXP_LIMIT_F32);
    opsmith_exp_reduced32 x = opsmith_exp_reduce32(hi, OPSMITH_TWO_BIASES_F32);
    x.r_lo += lo;
    x.r = x.r_hi + x.r_lo;
    const float excess = x.r_hi + opsmith_exp_tail32(x);
    return opsmith_exp_scale32(opsmith_mul_add_float32(factor, excess, factor), x.biased);
}

OPSMITH_INLINE float opsmith_exp_sum32(float hi, float lo) {
    return opsmith_exp_times32(hi, lo, 1.0f);
}

/* e^x in float32.
 * Method:  x = k ln 2 + r; a degree-6 polynomial gives e^r.
 * Domain:  every float. +inf above 88.72, subnormal below -87.34, 0 below -103.98.
 * Error:   under 0.9 ULP with FMA and 1.2 without, over all 2^32 inputs.
 * Coefficients: python -m codegen.fit exp */
OPSMITH_INLINE float opsmith_exp_float32(float x) {
    x = opsmith_clamp32(x, -OPSMITH_EXP_LIMIT_F32, OPSMITH_EXP_LIMIT_F32);
    const opsmith_exp_reduced32 reduced = opsmith_exp_reduce32(x, OPSMITH_TWO_BIASES_F32);
    return opsmith_exp_scale32(opsmith_exp_near_zero32(reduced.r), reduced.biased);
}

typedef struct {
    double r;
    double r_hi, r_lo; /* r before it was rounded */
    uint64_t biased; /* the low bits hold k + bias */
} opsmith_exp_reduced64;

OPSMITH_INLINE opsmith_exp_reduced64 opsmith_exp_reduce64(double x, int bias) {
    const double rounder = OPSMITH_ROUNDER_F64 + (double)bias;
    const double shifted = opsmith_mul_add_float64(x, OPSMITH_LOG2E_F64, rounder);
    const double k = shifted - rounder;
    const double r_hi = opsmith_mul_add_float64(k, -OPSMITH_LN2_HI_F64, x); /* exact */
    return (opsmith_exp_reduced64){
        .r = opsmith_mul_add_float64(k, -OPSMITH_LN2_LO_F64, r_hi),
        .r_hi = r_hi,
        .r_lo = k * -OPSMITH_LN2_LO_F64,
        .biased = opsmith_bits_float64(shifted),
    };
}

OPSMITH_INLINE double opsmith_exp_power64(uint64_t biased) {
    return opsmith_from_bits_float64(biased << 52);
}

OPSMITH_INLINE double opsmith_exp_scale64(double p, uint64_t biased) {
    const uint64_t half = biased >> 1;
    return p * opsmith_exp_power64(half) * opsmith_exp_power64(biased - half);
}

OPSMITH_INLINE double opsmith_exp_near_zero64(double r) {
    const double slope = opsmith_mul_add_float64(opsmith_exp_poly64(r), r, 1.0);
    return opsmith_mul_add_float64(slope, r, 1.0);
}

OPSMITH_INLINE double opsmith_exp_tail64(opsmith_exp_reduced64 x) {
    return opsmith_mul_add_float64(x.r * x.r, opsmith_exp_poly64(x.r), x.r_lo);
}

OPSMITH_INLINE double opsmith_exp_times64(double hi, double lo, double factor) {
    hi = opsmith_clamp64(hi, -OPSMITH_EXP_LIMIT_F64, OPSMITH_EXP_LIMIT_F64);
    opsmith_exp_reduced64 x = opsmith_exp_reduce64(hi, OPSMITH_TWO_BIASES_F64);
    x.r_lo += lo;
    x.r = x.r_hi + x.r_lo;
    const double excess = x.r_hi + opsmith_exp_tail64(x);
    return opsmith_exp_scale64(opsmith_mul_add_float64(factor, excess, factor), x.biased);
}

OPSMITH_INLINE double opsmith_exp_sum64(double hi, double lo) {
    return opsmith_exp_times64(hi, lo, 1.0);
}

/* e^x in float64.
 * Method:  x = k ln 2 + r; a degree-11 polynomial gives e^r.
 * Domain:  every double. +inf above 709.78, subnormal below -708.40, 0 below -745.14.
 * Error:   under 0.9 ULP with FMA and 1.2 without, sampled.
 * Coefficients: python -m codegen.fit exp */
OPSMITH_INLINE double opsmith_exp_float64(double x) {
    x = opsmith_clamp64(x, -OPSMITH_EXP_LIMIT_F64, OPSMITH_EXP_LIMIT_F64);
    const opsmith_exp_reduced64 reduced = opsmith_exp_reduce64(x, OPSMITH_TWO_BIASES_F64);
    return opsmith_exp_scale64(opsmith_exp_near_zero64(reduced.r), reduced.biased);
}

#endif
