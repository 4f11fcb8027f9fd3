/* Elementary functions of a complex number, with the cuts and special values of C99 Annex G.
 * Method:  the C library's double function where it is accurate, and its long double one where it
 *          isn't. Those that it lacks are built on it. complex64 rounds a double result.
 * Error:   within 4 ULP of the result's modulus. For exp2 that holds while |imag z| < 2^53, and
 *          for pow while |w log z| < 1000; past that the error grows in proportion. */
#ifndef OPSMITH_MATH_COMPLEX_FUNCTIONS_H
#define OPSMITH_MATH_COMPLEX_FUNCTIONS_H

#include "opsmith/math/complex_scalar.h"

/* The larger part's size, which stands in for the modulus. */
OPSMITH_INLINE double opsmith_extent(double _Complex z) {
    const double x = __builtin_fabs(__real__ z), y = __builtin_fabs(__imag__ z);
    return x > y ? x : y;
}

OPSMITH_OUTLINE double _Complex opsmith_sqrt_complex128(double _Complex z) {
    return __builtin_csqrt(z);
}
OPSMITH_OUTLINE double _Complex opsmith_exp_complex128(double _Complex z) {
    return __builtin_cexp(z);
}
OPSMITH_OUTLINE double _Complex opsmith_log_complex128(double _Complex z) {
    return __builtin_clog(z);
}
OPSMITH_OUTLINE double _Complex opsmith_sin_complex128(double _Complex z) {
    return __builtin_csin(z);
}
OPSMITH_OUTLINE double _Complex opsmith_cos_complex128(double _Complex z) {
    return __builtin_ccos(z);
}
OPSMITH_OUTLINE double _Complex opsmith_sinh_complex128(double _Complex z) {
    return __builtin_csinh(z);
}
OPSMITH_OUTLINE double _Complex opsmith_cosh_complex128(double _Complex z) {
    return __builtin_ccosh(z);
}
OPSMITH_OUTLINE double _Complex opsmith_acos_complex128(double _Complex z) {
    return __builtin_cacos(z);
}
OPSMITH_OUTLINE double _Complex opsmith_acosh_complex128(double _Complex z) {
    return __builtin_cacosh(z);
}

/* At an infinite x, Annex G gives tanh(x + iy) a zero with the sign of sin 2y, and the Array API
 * one with the sign of y. A zero y makes them agree. tan is the same, turned by a right angle. */
OPSMITH_INLINE double _Complex opsmith_settle_tanh(double _Complex z) {
    const double x = __real__ z, y = __imag__ z;
    return __builtin_isinf(x) ? __builtin_complex(x, __builtin_copysign(0, y)) : z;
}
OPSMITH_INLINE double _Complex opsmith_settle_tan(double _Complex z) {
    const double x = __real__ z, y = __imag__ z;
    return __builtin_isinf(y) ? __builtin_complex(__builtin_copysign(0, x), y) : z;
}

/* glibc's double versions of these reach 4 to 5 ULP. */
OPSMITH_OUTLINE double _Complex opsmith_tan_complex128(double _Complex z) {
    return (double _Complex)__builtin_ctanl(opsmith_settle_tan(z));
}
OPSMITH_OUTLINE double _Complex opsmith_tanh_complex128(double _Complex z) {
    return (double _Complex)__builtin_ctanhl(opsmith_settle_tanh(z));
}
OPSMITH_OUTLINE double _Complex opsmith_asin_complex128(double _Complex z) {
    return (double _Complex)__builtin_casinl(z);
}
OPSMITH_OUTLINE double _Complex opsmith_asinh_complex128(double _Complex z) {
    return (double _Complex)__builtin_casinhl(z);
}
OPSMITH_OUTLINE double _Complex opsmith_atan_complex128(double _Complex z) {
    return (double _Complex)__builtin_catanl(z);
}
OPSMITH_OUTLINE double _Complex opsmith_atanh_complex128(double _Complex z) {
    return (double _Complex)__builtin_catanhl(z);
}

/* 2^z = 2^x cis(y ln 2), with the angle kept as a sum of two doubles. */
OPSMITH_OUTLINE double _Complex opsmith_exp2_complex128(double _Complex z) {
    const double ln2_hi = 0x1.62e42fefa39efp-1, ln2_lo = 0x1.abc9e3b39803fp-56;
    const double x = __real__ z, y = __imag__ z, angle = y * ln2_hi;
    if (y == 0) {
        return __builtin_complex(__builtin_exp2(x), y);
    }
    if (!(__builtin_fabs(x) < 4096) || !__builtin_isfinite(y)) {
        return __builtin_cexp(__builtin_complex(x, angle));
    }
    const double rest = __builtin_fma(y, ln2_hi, -angle) + y * ln2_lo, whole = __builtin_rint(x);
    const long double _Complex first = __builtin_cexp(__builtin_complex(0.0, angle));
    const long double _Complex turned = first * __builtin_cexp(__builtin_complex(0.0, rest));
    const double _Complex unscaled = (double _Complex)(turned * __builtin_exp2(x - whole));
    return __builtin_complex(__builtin_scalbn(__real__ unscaled, (int)whole),
                             __builtin_scalbn(__imag__ unscaled, (int)whole));
}

/* e^x cos y - 1 = expm1(x) cos y - 2 sin^2(y / 2), which doesn't cancel against the 1. */
OPSMITH_OUTLINE double _Complex opsmith_expm1_complex128(double _Complex z) {
    const double x = __real__ z, y = __imag__ z;
    if (!(__builtin_fabs(x) < 1)) {
        return __builtin_cexp(z) - 1;
    }
    const long double grown = __builtin_expm1(x + 0.0), half = __builtin_sin(y / 2);
    return __builtin_complex((double)(grown * __builtin_cos(y) - 2 * half * half),
                             (double)((grown + 1) * __builtin_sin(y)));
}

/* |1 + z|^2 = 1 + x (2 + x) + y^2. From x = -1/2 down, 1 + x loses nothing that matters. */
OPSMITH_OUTLINE double _Complex opsmith_log1p_complex128(double _Complex z) {
    const double x = __real__ z, y = __imag__ z;
    if (!(x > -0.5 && opsmith_extent(z) < 4)) {
        return __builtin_clog(__builtin_complex(1 + x, y));
    }
    if (y == 0) {
        return __builtin_complex(__builtin_log1p(x), y);
    }
    const long double excess = x * (2.0L + x) + (long double)y * y;
    return __builtin_complex(__builtin_log1p((double)excess) / 2, __builtin_atan2(y, 1 + x));
}

OPSMITH_OUTLINE double _Complex opsmith_log2_complex128(double _Complex z) {
    return (double _Complex)(__builtin_clogl(z) / __builtin_logl(2));
}

OPSMITH_OUTLINE double _Complex opsmith_log10_complex128(double _Complex z) {
    return (double _Complex)(__builtin_clogl(z) / __builtin_logl(10));
}

/* By squaring, so that 1j ** 2 is exactly -1. */
OPSMITH_INLINE long double _Complex opsmith_whole_power(long double _Complex z, int exponent) {
    int left = __builtin_abs(exponent) - 1;
    long double _Complex power = z;
    for (; left > 0; left /= 2, z *= z) {
        power = left % 2 ? power * z : power;
    }
    return exponent < 0 ? 1 / power : power;
}

/* z^0 is 1 for every z, and 0^w is 0 if w has a positive real part, as in NumPy. */
OPSMITH_OUTLINE double _Complex opsmith_pow_complex128(double _Complex z, double _Complex w) {
    const double x = __real__ w;
    if (w == 0 || (z == 0 && x > 0)) {
        return w == 0;
    }
    if (__imag__ w == 0 && __builtin_fabs(x) <= 100 && x == (int)x) {
        const double _Complex power = (double _Complex)opsmith_whole_power(z, (int)x);
        if (power == power) {
            return power;
        }
    }
    /* exp magnifies the error of its argument, so that is carried in two parts. */
    const long double _Complex exponent = w * __builtin_clogl(z);
    const double _Complex leading = (double _Complex)exponent, power = __builtin_cexp(leading);
    if (!opsmith_parts_are_finite(power) || !(opsmith_extent(leading) < 0x1p20)) {
        return power;
    }
    return exponent == leading ? power : (double _Complex)(power * (1 + (exponent - leading)));
}

OPSMITH_OUTLINE float _Complex opsmith_pow_complex64(float _Complex z, float _Complex w) {
    return (float _Complex)opsmith_pow_complex128(z, w);
}
OPSMITH_OUTLINE float _Complex opsmith_sqrt_complex64(float _Complex z) {
    return (float _Complex)__builtin_csqrt(z);
}
OPSMITH_OUTLINE float _Complex opsmith_exp_complex64(float _Complex z) {
    return (float _Complex)__builtin_cexp(z);
}
OPSMITH_OUTLINE float _Complex opsmith_exp2_complex64(float _Complex z) {
    return (float _Complex)opsmith_exp2_complex128(z);
}
OPSMITH_OUTLINE float _Complex opsmith_expm1_complex64(float _Complex z) {
    return (float _Complex)opsmith_expm1_complex128(z);
}
OPSMITH_OUTLINE float _Complex opsmith_log_complex64(float _Complex z) {
    return (float _Complex)__builtin_clog(z);
}
OPSMITH_OUTLINE float _Complex opsmith_log2_complex64(float _Complex z) {
    return (float _Complex)(__builtin_clog(z) / __builtin_log(2));
}
OPSMITH_OUTLINE float _Complex opsmith_log10_complex64(float _Complex z) {
    return (float _Complex)(__builtin_clog(z) / __builtin_log(10));
}
OPSMITH_OUTLINE float _Complex opsmith_log1p_complex64(float _Complex z) {
    return (float _Complex)opsmith_log1p_complex128(z);
}
OPSMITH_OUTLINE float _Complex opsmith_sin_complex64(float _Complex z) {
    return (float _Complex)__builtin_csin(z);
}
OPSMITH_OUTLINE float _Complex opsmith_cos_complex64(float _Complex z) {
    return (float _Complex)__builtin_ccos(z);
}
OPSMITH_OUTLINE float _Complex opsmith_tan_complex64(float _Complex z) {
    return (float _Complex)__builtin_ctan(opsmith_settle_tan(z));
}
OPSMITH_OUTLINE float _Complex opsmith_sinh_complex64(float _Complex z) {
    return (float _Complex)__builtin_csinh(z);
}
OPSMITH_OUTLINE float _Complex opsmith_cosh_complex64(float _Complex z) {
    return (float _Complex)__builtin_ccosh(z);
}
OPSMITH_OUTLINE float _Complex opsmith_tanh_complex64(float _Complex z) {
    return (float _Complex)__builtin_ctanh(opsmith_settle_tanh(z));
}
OPSMITH_OUTLINE float _Complex opsmith_asin_complex64(float _Complex z) {
    return (float _Complex)__builtin_casin(z);
}
OPSMITH_OUTLINE float _Complex opsmith_acos_complex64(float _Complex z) {
    return (float _Complex)__builtin_cacos(z);
}
OPSMITH_OUTLINE float _Complex opsmith_atan_complex64(float _Complex z) {
    return (float _Complex)__builtin_catan(z);
}
OPSMITH_OUTLINE float _Complex opsmith_asinh_complex64(float _Complex z) {
    return (float _Complex)__builtin_casinh(z);
}
OPSMITH_OUTLINE float _Complex opsmith_acosh_complex64(float _Complex z) {
    return (float _Complex)__builtin_cacosh(z);
}
OPSMITH_OUTLINE float _Complex opsmith_atanh_complex64(float _Complex z) {
    return (float _Complex)__builtin_catanh(z);
}

#endif
