/* Generated from stdlib/math/complex_arithmetic.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_COMPLEX_ARITHMETIC_H
#define OPSMITH_MATH_COMPLEX_ARITHMETIC_H

#include "opsmith/math/complex_scalar.h"
#include "opsmith/vector.h"

/* z w.
 * Method:  the schoolbook product.
 * Hard:    a product that isn't finite.
 * Error:   within 4 ULP of the result's modulus. */
OPSMITH_OUTLINE f32xN multiply_complex_real_hard_f32xN(f32xN z_real, f32xN z_imag, f32xN w_real, f32xN w_imag, f32xN result, m32xN wanted) {
    const f32xN flags = select_f32xN(wanted, splat_f32xN(1), splat_f32xN(0));
    for (int k = 0; k < OPSMITH_LANES32; k++) {
        if (flags[k] != 0) result[k] = __real__ opsmith_wide_productf(__builtin_complex(z_real[k], z_imag[k]), __builtin_complex(w_real[k], w_imag[k]));
    }
    return result;
}

OPSMITH_INLINE f32xN multiply_complex_real_f32xN(f32xN z_real, f32xN z_imag, f32xN w_real, f32xN w_imag) {
    const f32xN real = mul_add_f32xN(z_real, w_real, -(z_imag * w_imag));
    const f32xN imag = mul_add_f32xN(z_real, w_imag, z_imag * w_real);
    const m32xN is_finite = and_m32xN(less_f32xN(abs_f32xN(real), splat_f32xN(__builtin_inff())), less_f32xN(abs_f32xN(imag), splat_f32xN(__builtin_inff())));
    const f32xN provisional = real;
    const m32xN hard_lanes = not_m32xN(is_finite);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return multiply_complex_real_hard_f32xN(z_real, z_imag, w_real, w_imag, provisional, hard_lanes);
}

OPSMITH_OUTLINE f32xN multiply_complex_imag_hard_f32xN(f32xN z_real, f32xN z_imag, f32xN w_real, f32xN w_imag, f32xN result, m32xN wanted) {
    const f32xN flags = select_f32xN(wanted, splat_f32xN(1), splat_f32xN(0));
    for (int k = 0; k < OPSMITH_LANES32; k++) {
        if (flags[k] != 0) result[k] = __imag__ opsmith_wide_productf(__builtin_complex(z_real[k], z_imag[k]), __builtin_complex(w_real[k], w_imag[k]));
    }
    return result;
}

OPSMITH_INLINE f32xN multiply_complex_imag_f32xN(f32xN z_real, f32xN z_imag, f32xN w_real, f32xN w_imag) {
    const f32xN imag = mul_add_f32xN(z_real, w_imag, z_imag * w_real);
    const f32xN real = mul_add_f32xN(z_real, w_real, -(z_imag * w_imag));
    const m32xN is_finite = and_m32xN(less_f32xN(abs_f32xN(real), splat_f32xN(__builtin_inff())), less_f32xN(abs_f32xN(imag), splat_f32xN(__builtin_inff())));
    const f32xN provisional = imag;
    const m32xN hard_lanes = not_m32xN(is_finite);
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return multiply_complex_imag_hard_f32xN(z_real, z_imag, w_real, w_imag, provisional, hard_lanes);
}

OPSMITH_INLINE float _Complex opsmith_multiply_complex64(float _Complex z, float _Complex w) {
    return opsmith_productf(z, w);
}

OPSMITH_OUTLINE f64xN multiply_complex_real_hard_f64xN(f64xN z_real, f64xN z_imag, f64xN w_real, f64xN w_imag, f64xN result, m64xN wanted) {
    const f64xN flags = select_f64xN(wanted, splat_f64xN(1), splat_f64xN(0));
    for (int k = 0; k < OPSMITH_LANES64; k++) {
        if (flags[k] != 0) result[k] = __real__ opsmith_wide_product(__builtin_complex(z_real[k], z_imag[k]), __builtin_complex(w_real[k], w_imag[k]));
    }
    return result;
}

OPSMITH_INLINE f64xN multiply_complex_real_f64xN(f64xN z_real, f64xN z_imag, f64xN w_real, f64xN w_imag) {
    const f64xN real = mul_add_f64xN(z_real, w_real, -(z_imag * w_imag));
    const f64xN imag = mul_add_f64xN(z_real, w_imag, z_imag * w_real);
    const m64xN is_finite = and_m64xN(less_f64xN(abs_f64xN(real), splat_f64xN(__builtin_inf())), less_f64xN(abs_f64xN(imag), splat_f64xN(__builtin_inf())));
    const f64xN provisional = real;
    const m64xN hard_lanes = not_m64xN(is_finite);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return multiply_complex_real_hard_f64xN(z_real, z_imag, w_real, w_imag, provisional, hard_lanes);
}

OPSMITH_OUTLINE f64xN multiply_complex_imag_hard_f64xN(f64xN z_real, f64xN z_imag, f64xN w_real, f64xN w_imag, f64xN result, m64xN wanted) {
    const f64xN flags = select_f64xN(wanted, splat_f64xN(1), splat_f64xN(0));
    for (int k = 0; k < OPSMITH_LANES64; k++) {
        if (flags[k] != 0) result[k] = __imag__ opsmith_wide_product(__builtin_complex(z_real[k], z_imag[k]), __builtin_complex(w_real[k], w_imag[k]));
    }
    return result;
}

OPSMITH_INLINE f64xN multiply_complex_imag_f64xN(f64xN z_real, f64xN z_imag, f64xN w_real, f64xN w_imag) {
    const f64xN imag = mul_add_f64xN(z_real, w_imag, z_imag * w_real);
    const f64xN real = mul_add_f64xN(z_real, w_real, -(z_imag * w_imag));
    const m64xN is_finite = and_m64xN(less_f64xN(abs_f64xN(real), splat_f64xN(__builtin_inf())), less_f64xN(abs_f64xN(imag), splat_f64xN(__builtin_inf())));
    const f64xN provisional = imag;
    const m64xN hard_lanes = not_m64xN(is_finite);
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return multiply_complex_imag_hard_f64xN(z_real, z_imag, w_real, w_imag, provisional, hard_lanes);
}

OPSMITH_INLINE double _Complex opsmith_multiply_complex128(double _Complex z, double _Complex w) {
    return opsmith_product(z, w);
}

/* z / w.
 * Method:  Smith's, which squares nothing.
 * Hard:    an operand near an end of the range, or a zero divisor.
 * Error:   within 4 ULP of the result's modulus. */
OPSMITH_OUTLINE f32xN divide_complex_real_hard_f32xN(f32xN z_real, f32xN z_imag, f32xN w_real, f32xN w_imag, f32xN result, m32xN wanted) {
    const f32xN flags = select_f32xN(wanted, splat_f32xN(1), splat_f32xN(0));
    for (int k = 0; k < OPSMITH_LANES32; k++) {
        if (flags[k] != 0) result[k] = __real__ opsmith_wide_quotientf(__builtin_complex(z_real[k], z_imag[k]), __builtin_complex(w_real[k], w_imag[k]));
    }
    return result;
}

OPSMITH_INLINE f32xN divide_complex_real_f32xN(f32xN z_real, f32xN z_imag, f32xN w_real, f32xN w_imag) {
    const f32xN t = abs_f32xN(w_real);
    const f32xN t2 = abs_f32xN(w_imag);
    const m32xN turns = less_f32xN(t, t2);
    const f32xN y = select_f32xN(turns, -z_real, z_imag);
    const f32xN smaller = select_f32xN(turns, -w_real, w_imag);
    const f32xN larger = select_f32xN(turns, w_imag, w_real);
    const f32xN ratio = smaller / larger;
    const f32xN x = select_f32xN(turns, z_imag, z_real);
    const f32xN divisor = mul_add_f32xN(smaller, ratio, larger);
    const f32xN above = abs_f32xN(z_real) + abs_f32xN(z_imag);
    const f32xN below = t + t2;
    const m32xN t3 = not_m32xN(less_f32xN(above + below, splat_f32xN(1.2676506e+30f)));
    const m32xN t4 = and_m32xN(less_f32xN(above, splat_f32xN(7.888609e-31f)), less_f32xN(splat_f32xN(0.0f), above));
    const m32xN is_hard = or_m32xN(or_m32xN(t3, less_f32xN(below, splat_f32xN(7.888609e-31f))), t4);
    const f32xN provisional = mul_add_f32xN(y, ratio, x) / divisor;
    const m32xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return divide_complex_real_hard_f32xN(z_real, z_imag, w_real, w_imag, provisional, hard_lanes);
}

OPSMITH_OUTLINE f32xN divide_complex_imag_hard_f32xN(f32xN z_real, f32xN z_imag, f32xN w_real, f32xN w_imag, f32xN result, m32xN wanted) {
    const f32xN flags = select_f32xN(wanted, splat_f32xN(1), splat_f32xN(0));
    for (int k = 0; k < OPSMITH_LANES32; k++) {
        if (flags[k] != 0) result[k] = __imag__ opsmith_wide_quotientf(__builtin_complex(z_real[k], z_imag[k]), __builtin_complex(w_real[k], w_imag[k]));
    }
    return result;
}

OPSMITH_INLINE f32xN divide_complex_imag_f32xN(f32xN z_real, f32xN z_imag, f32xN w_real, f32xN w_imag) {
    const f32xN t = abs_f32xN(w_real);
    const f32xN t2 = abs_f32xN(w_imag);
    const m32xN turns = less_f32xN(t, t2);
    const f32xN x = select_f32xN(turns, z_imag, z_real);
    const f32xN smaller = select_f32xN(turns, -w_real, w_imag);
    const f32xN larger = select_f32xN(turns, w_imag, w_real);
    const f32xN ratio = smaller / larger;
    const f32xN y = select_f32xN(turns, -z_real, z_imag);
    const f32xN divisor = mul_add_f32xN(smaller, ratio, larger);
    const f32xN above = abs_f32xN(z_real) + abs_f32xN(z_imag);
    const f32xN below = t + t2;
    const m32xN t3 = not_m32xN(less_f32xN(above + below, splat_f32xN(1.2676506e+30f)));
    const m32xN t4 = and_m32xN(less_f32xN(above, splat_f32xN(7.888609e-31f)), less_f32xN(splat_f32xN(0.0f), above));
    const m32xN is_hard = or_m32xN(or_m32xN(t3, less_f32xN(below, splat_f32xN(7.888609e-31f))), t4);
    const f32xN provisional = mul_add_f32xN(-x, ratio, y) / divisor;
    const m32xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return divide_complex_imag_hard_f32xN(z_real, z_imag, w_real, w_imag, provisional, hard_lanes);
}

OPSMITH_INLINE float _Complex opsmith_divide_complex64(float _Complex z, float _Complex w) {
    return __builtin_complex(lane_f32xN(divide_complex_real_f32xN(splat_f32xN(__real__ z), splat_f32xN(__imag__ z), splat_f32xN(__real__ w), splat_f32xN(__imag__ w)), 0),
                             lane_f32xN(divide_complex_imag_f32xN(splat_f32xN(__real__ z), splat_f32xN(__imag__ z), splat_f32xN(__real__ w), splat_f32xN(__imag__ w)), 0));
}

OPSMITH_OUTLINE f64xN divide_complex_real_hard_f64xN(f64xN z_real, f64xN z_imag, f64xN w_real, f64xN w_imag, f64xN result, m64xN wanted) {
    const f64xN flags = select_f64xN(wanted, splat_f64xN(1), splat_f64xN(0));
    for (int k = 0; k < OPSMITH_LANES64; k++) {
        if (flags[k] != 0) result[k] = __real__ opsmith_wide_quotient(__builtin_complex(z_real[k], z_imag[k]), __builtin_complex(w_real[k], w_imag[k]));
    }
    return result;
}

OPSMITH_INLINE f64xN divide_complex_real_f64xN(f64xN z_real, f64xN z_imag, f64xN w_real, f64xN w_imag) {
    const f64xN t = abs_f64xN(w_real);
    const f64xN t2 = abs_f64xN(w_imag);
    const m64xN turns = less_f64xN(t, t2);
    const f64xN y = select_f64xN(turns, -z_real, z_imag);
    const f64xN smaller = select_f64xN(turns, -w_real, w_imag);
    const f64xN larger = select_f64xN(turns, w_imag, w_real);
    const f64xN ratio = smaller / larger;
    const f64xN x = select_f64xN(turns, z_imag, z_real);
    const f64xN divisor = mul_add_f64xN(smaller, ratio, larger);
    const f64xN above = abs_f64xN(z_real) + abs_f64xN(z_imag);
    const f64xN below = t + t2;
    const m64xN t3 = not_m64xN(less_f64xN(above + below, splat_f64xN(9.7453140114e+288)));
    const m64xN t4 = or_m64xN(t3, less_f64xN(below, splat_f64xN(1.0261342003245941e-289)));
    const m64xN t5 = and_m64xN(less_f64xN(above, splat_f64xN(1.0261342003245941e-289)), less_f64xN(splat_f64xN(0.0), above));
    const m64xN is_hard = or_m64xN(t4, t5);
    const f64xN provisional = mul_add_f64xN(y, ratio, x) / divisor;
    const m64xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return divide_complex_real_hard_f64xN(z_real, z_imag, w_real, w_imag, provisional, hard_lanes);
}

OPSMITH_OUTLINE f64xN divide_complex_imag_hard_f64xN(f64xN z_real, f64xN z_imag, f64xN w_real, f64xN w_imag, f64xN result, m64xN wanted) {
    const f64xN flags = select_f64xN(wanted, splat_f64xN(1), splat_f64xN(0));
    for (int k = 0; k < OPSMITH_LANES64; k++) {
        if (flags[k] != 0) result[k] = __imag__ opsmith_wide_quotient(__builtin_complex(z_real[k], z_imag[k]), __builtin_complex(w_real[k], w_imag[k]));
    }
    return result;
}

OPSMITH_INLINE f64xN divide_complex_imag_f64xN(f64xN z_real, f64xN z_imag, f64xN w_real, f64xN w_imag) {
    const f64xN t = abs_f64xN(w_real);
    const f64xN t2 = abs_f64xN(w_imag);
    const m64xN turns = less_f64xN(t, t2);
    const f64xN x = select_f64xN(turns, z_imag, z_real);
    const f64xN smaller = select_f64xN(turns, -w_real, w_imag);
    const f64xN larger = select_f64xN(turns, w_imag, w_real);
    const f64xN ratio = smaller / larger;
    const f64xN y = select_f64xN(turns, -z_real, z_imag);
    const f64xN divisor = mul_add_f64xN(smaller, ratio, larger);
    const f64xN above = abs_f64xN(z_real) + abs_f64xN(z_imag);
    const f64xN below = t + t2;
    const m64xN t3 = not_m64xN(less_f64xN(above + below, splat_f64xN(9.7453140114e+288)));
    const m64xN t4 = or_m64xN(t3, less_f64xN(below, splat_f64xN(1.0261342003245941e-289)));
    const m64xN t5 = and_m64xN(less_f64xN(above, splat_f64xN(1.0261342003245941e-289)), less_f64xN(splat_f64xN(0.0), above));
    const m64xN is_hard = or_m64xN(t4, t5);
    const f64xN provisional = mul_add_f64xN(-x, ratio, y) / divisor;
    const m64xN hard_lanes = is_hard;
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return divide_complex_imag_hard_f64xN(z_real, z_imag, w_real, w_imag, provisional, hard_lanes);
}

OPSMITH_INLINE double _Complex opsmith_divide_complex128(double _Complex z, double _Complex w) {
    return __builtin_complex(lane_f64xN(divide_complex_real_f64xN(splat_f64xN(__real__ z), splat_f64xN(__imag__ z), splat_f64xN(__real__ w), splat_f64xN(__imag__ w)), 0),
                             lane_f64xN(divide_complex_imag_f64xN(splat_f64xN(__real__ z), splat_f64xN(__imag__ z), splat_f64xN(__real__ w), splat_f64xN(__imag__ w)), 0));
}

/* |z|, as hypot gives it. */
OPSMITH_OUTLINE f32xN abs_complex_hard_f32xN(f32xN z_real, f32xN z_imag, f32xN usual, m32xN wanted) {
    const f32xN t = abs_f32xN(z_real);
    const f32xN t2 = abs_f32xN(z_imag);
    const m32xN t3 = or_m32xN(equal_f32xN(t, splat_f32xN(__builtin_inff())), equal_f32xN(t2, splat_f32xN(__builtin_inff())));
    const f32xN larger = max_f32xN(t2, t);
    const f32xN t4 = select_f32xN(less_f32xN(larger, splat_f32xN(9.094947e-13f)), splat_f32xN(1.23794004e+27f), splat_f32xN(1.0f));
    const f32xN scale = select_f32xN(less_f32xN(splat_f32xN(1099511600000.0f), larger), splat_f32xN(8.077936e-28f), t4);
    const f32xN t5 = z_real * scale;
    const f32xN t6 = z_imag * scale;
    const f32xN length = sqrt_f32xN(mul_add_f32xN(t5, t5, t6 * t6)) / scale;
    return select_f32xN(wanted, select_f32xN(t3, splat_f32xN(__builtin_inff()), length), usual);
}

OPSMITH_INLINE f32xN abs_complex_f32xN(f32xN z_real, f32xN z_imag) {
    const f32xN total = mul_add_f32xN(z_real, z_real, z_imag * z_imag);
    const m32xN t = not_equal_f32xN((f32xN)((u32xN)z_real | (u32xN)z_imag), splat_f32xN(0.0f));
    const m32xN is_tiny = and_m32xN(less_f32xN(total, splat_f32xN(9.8607613e-32f)), t);
    const f32xN provisional = sqrt_f32xN(total);
    const m32xN hard_lanes = or_m32xN(is_tiny, not_m32xN(less_f32xN(total, splat_f32xN(__builtin_inff()))));
    if (__builtin_expect(!any_m32xN(hard_lanes), 1)) return provisional;
    return abs_complex_hard_f32xN(z_real, z_imag, provisional, hard_lanes);
}

OPSMITH_INLINE float opsmith_abs_complex64(float _Complex z) {
    return lane_f32xN(abs_complex_f32xN(splat_f32xN(__real__ z), splat_f32xN(__imag__ z)), 0);
}

OPSMITH_OUTLINE f64xN abs_complex_hard_f64xN(f64xN z_real, f64xN z_imag, f64xN usual, m64xN wanted) {
    const f64xN t = abs_f64xN(z_real);
    const f64xN t2 = abs_f64xN(z_imag);
    const m64xN t3 = or_m64xN(equal_f64xN(t, splat_f64xN(__builtin_inf())), equal_f64xN(t2, splat_f64xN(__builtin_inf())));
    const f64xN larger = max_f64xN(t2, t);
    const f64xN t4 = select_f64xN(less_f64xN(larger, splat_f64xN(3.8725919148493183e-121)), splat_f64xN(5.260135901548374e+210), splat_f64xN(1.0));
    const f64xN scale = select_f64xN(less_f64xN(splat_f64xN(2.5822498780869086e+120), larger), splat_f64xN(1.90109156629516e-211), t4);
    const f64xN t5 = z_real * scale;
    const f64xN t6 = z_imag * scale;
    const f64xN length = sqrt_f64xN(mul_add_f64xN(t5, t5, t6 * t6)) / scale;
    return select_f64xN(wanted, select_f64xN(t3, splat_f64xN(__builtin_inf()), length), usual);
}

OPSMITH_INLINE f64xN abs_complex_f64xN(f64xN z_real, f64xN z_imag) {
    const f64xN total = mul_add_f64xN(z_real, z_real, z_imag * z_imag);
    const m64xN t = not_equal_f64xN((f64xN)((u64xN)z_real | (u64xN)z_imag), splat_f64xN(0.0));
    const m64xN is_tiny = and_m64xN(less_f64xN(total, splat_f64xN(1.0020841800044864e-292)), t);
    const f64xN provisional = sqrt_f64xN(total);
    const m64xN hard_lanes = or_m64xN(is_tiny, not_m64xN(less_f64xN(total, splat_f64xN(__builtin_inf()))));
    if (__builtin_expect(!any_m64xN(hard_lanes), 1)) return provisional;
    return abs_complex_hard_f64xN(z_real, z_imag, provisional, hard_lanes);
}

OPSMITH_INLINE double opsmith_abs_complex128(double _Complex z) {
    return lane_f64xN(abs_complex_f64xN(splat_f64xN(__real__ z), splat_f64xN(__imag__ z)), 0);
}

/* z / |z|; 0 for 0, and the direction of the infinite part if there is just one. */
OPSMITH_INLINE f32xN sign_complex_real_f32xN(f32xN z_real, f32xN z_imag) {
    const f32xN larger = max_f32xN(abs_f32xN(z_imag), abs_f32xN(z_real));
    const f32xN t = select_f32xN(less_f32xN(larger, splat_f32xN(9.094947e-13f)), splat_f32xN(1.23794004e+27f), splat_f32xN(1.0f));
    const f32xN scale = select_f32xN(less_f32xN(splat_f32xN(1099511600000.0f), larger), splat_f32xN(8.077936e-28f), t);
    const f32xN x = z_real * scale;
    const f32xN y = z_imag * scale;
    const f32xN length = sqrt_f32xN(mul_add_f32xN(x, x, y * y));
    const f32xN lead = abs_f32xN(x) - abs_f32xN(y);
    const f32xN real = select_f32xN(equal_f32xN(lead, splat_f32xN(__builtin_inff())), copysign_f32xN(splat_f32xN(1.0f), x), x / length);
    return select_f32xN(equal_f32xN(length, splat_f32xN(0.0f)), splat_f32xN(0.0f), real);
}

OPSMITH_INLINE f32xN sign_complex_imag_f32xN(f32xN z_real, f32xN z_imag) {
    const f32xN larger = max_f32xN(abs_f32xN(z_imag), abs_f32xN(z_real));
    const f32xN t = select_f32xN(less_f32xN(larger, splat_f32xN(9.094947e-13f)), splat_f32xN(1.23794004e+27f), splat_f32xN(1.0f));
    const f32xN scale = select_f32xN(less_f32xN(splat_f32xN(1099511600000.0f), larger), splat_f32xN(8.077936e-28f), t);
    const f32xN x = z_real * scale;
    const f32xN y = z_imag * scale;
    const f32xN length = sqrt_f32xN(mul_add_f32xN(x, x, y * y));
    const f32xN lead = abs_f32xN(x) - abs_f32xN(y);
    const f32xN imag = select_f32xN(equal_f32xN(lead, splat_f32xN(-__builtin_inff())), copysign_f32xN(splat_f32xN(1.0f), y), y / length);
    return select_f32xN(equal_f32xN(length, splat_f32xN(0.0f)), splat_f32xN(0.0f), imag);
}

OPSMITH_INLINE float _Complex opsmith_sign_complex64(float _Complex z) {
    return __builtin_complex(lane_f32xN(sign_complex_real_f32xN(splat_f32xN(__real__ z), splat_f32xN(__imag__ z)), 0),
                             lane_f32xN(sign_complex_imag_f32xN(splat_f32xN(__real__ z), splat_f32xN(__imag__ z)), 0));
}

OPSMITH_INLINE f64xN sign_complex_real_f64xN(f64xN z_real, f64xN z_imag) {
    const f64xN larger = max_f64xN(abs_f64xN(z_imag), abs_f64xN(z_real));
    const f64xN t = select_f64xN(less_f64xN(larger, splat_f64xN(3.8725919148493183e-121)), splat_f64xN(5.260135901548374e+210), splat_f64xN(1.0));
    const f64xN scale = select_f64xN(less_f64xN(splat_f64xN(2.5822498780869086e+120), larger), splat_f64xN(1.90109156629516e-211), t);
    const f64xN x = z_real * scale;
    const f64xN y = z_imag * scale;
    const f64xN length = sqrt_f64xN(mul_add_f64xN(x, x, y * y));
    const f64xN lead = abs_f64xN(x) - abs_f64xN(y);
    const f64xN real = select_f64xN(equal_f64xN(lead, splat_f64xN(__builtin_inf())), copysign_f64xN(splat_f64xN(1.0), x), x / length);
    return select_f64xN(equal_f64xN(length, splat_f64xN(0.0)), splat_f64xN(0.0), real);
}

OPSMITH_INLINE f64xN sign_complex_imag_f64xN(f64xN z_real, f64xN z_imag) {
    const f64xN larger = max_f64xN(abs_f64xN(z_imag), abs_f64xN(z_real));
    const f64xN t = select_f64xN(less_f64xN(larger, splat_f64xN(3.8725919148493183e-121)), splat_f64xN(5.260135901548374e+210), splat_f64xN(1.0));
    const f64xN scale = select_f64xN(less_f64xN(splat_f64xN(2.5822498780869086e+120), larger), splat_f64xN(1.90109156629516e-211), t);
    const f64xN x = z_real * scale;
    const f64xN y = z_imag * scale;
    const f64xN length = sqrt_f64xN(mul_add_f64xN(x, x, y * y));
    const f64xN lead = abs_f64xN(x) - abs_f64xN(y);
    const f64xN imag = select_f64xN(equal_f64xN(lead, splat_f64xN(-__builtin_inf())), copysign_f64xN(splat_f64xN(1.0), y), y / length);
    return select_f64xN(equal_f64xN(length, splat_f64xN(0.0)), splat_f64xN(0.0), imag);
}

OPSMITH_INLINE double _Complex opsmith_sign_complex128(double _Complex z) {
    return __builtin_complex(lane_f64xN(sign_complex_real_f64xN(splat_f64xN(__real__ z), splat_f64xN(__imag__ z)), 0),
                             lane_f64xN(sign_complex_imag_f64xN(splat_f64xN(__real__ z), splat_f64xN(__imag__ z)), 0));
}

#endif
