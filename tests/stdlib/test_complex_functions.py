"""Complex ops: finite values against mpmath, and the rest against C99 Annex G."""

import cmath
import itertools
import operator
from math import inf, nan, pi

import mpmath
import numpy as np
import pytest
from array_samples import COMPLEX, assert_same, wide_values

import opsmith as xp

pytestmark = pytest.mark.parametrize("dtype", COMPLEX, ids=str)

IN_CMATH = [
    "sqrt",
    "exp",
    "log",
    "log10",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "asin",
    "acos",
    "atan",
    "asinh",
    "acosh",
    "atanh",
]
UNARY = {name: getattr(mpmath, name) for name in [*IN_CMATH, "expm1", "log1p", "sign"]} | {
    "log2": lambda z: mpmath.log(z, 2),
    "exp2": lambda z: 2**z,
    "abs": abs,
    "square": lambda z: z * z,
    "reciprocal": lambda z: 1 / z,
}
GROWING = ("exp", "exp2", "expm1", "sin", "cos", "tan", "sinh", "cosh", "tanh")


def finite_values(rng, dtype, count=25):
    """No part is zero, since mpmath has no signed zero to pick a side of a cut with."""
    near = np.exp(2j * pi * rng.random(count)) * (1 + 1e-4 * rng.normal(size=count))
    z = np.concatenate([wide_values(rng, count, dtype), near, near - 1, near * 1e-5]).astype(dtype)
    return rng.permutation(z[np.isfinite(z) & (z.real != 0) & (z.imag != 0)])


def assert_accurate(name, reference, *arrays, precision=200):
    results = getattr(xp, name)(*map(xp.asarray, arrays)).tolist()
    info = np.finfo(arrays[0].dtype)
    for got, *row in zip(results, *(array.tolist() for array in arrays)):
        # Inverse functions cancel as many bits as the parts' exponents span.
        spread = max(abs(mpmath.mag(part)) for z in row for part in (z.real, z.imag) if part)
        with mpmath.workprec(precision + 2 * spread):
            exact = reference(*map(mpmath.mpc, row))
            if abs(exact) < float(info.max):
                spacing = float(np.spacing(info.dtype.type(float(abs(exact)) / 2))) * 2
                assert abs(got - exact) <= 4 * spacing, (row, got, complex(exact))


@pytest.mark.parametrize("name", UNARY)
def test_unary_is_within_4_ulp_of_the_modulus(rng, name, dtype):
    z = finite_values(rng, dtype)
    assert_accurate(name, UNARY[name], z[abs(z) < 1e4] if name in GROWING else z)


@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide"])
def test_arithmetic_at_every_scale(rng, name, dtype):
    z = finite_values(rng, dtype, 100)
    reference = getattr(operator, {"divide": "truediv"}.get(name, name[:3]))
    assert_accurate(name, reference, z, rng.permutation(z))


def test_pow(rng, dtype):
    z = finite_values(rng, dtype)
    assert_accurate(
        "pow", operator.pow, z, (rng.normal(size=(len(z), 2)) @ [0.5, 0.5j]).astype(dtype)
    )
    assert_accurate("pow", operator.pow, z, rng.integers(-9, 9, len(z)).astype(dtype))
    bases, exponents = np.array([[1j, 0, 0, nan, 1 + 1j], [2, 0, 2.5, 0, -2]], dtype)
    assert (xp.asarray(bases) ** xp.asarray(exponents)).tolist() == [-1, 1, 0, 1, -0.5j]


def test_product_does_not_overflow_in_the_middle(dtype):
    big = float(np.finfo(dtype).max)
    z = np.array([cmath.rect(1.1 * big**0.5, pi / 8), complex(big, big)], dtype)
    got = (xp.asarray(z) * xp.asarray(np.array([z[0], z[1].conjugate()]))).tolist()
    assert got[0] / big == pytest.approx(cmath.rect(1.21, pi / 4), rel=1e-6)
    assert got[1] == complex(inf, 0)


def test_infinite_operands_follow_annex_g(dtype):
    infinite, one = (xp.asarray([z] * 19, dtype=dtype) for z in (complex(inf, inf), 1))
    assert xp.all(xp.isinf(infinite * one) & xp.isinf(infinite / one) & xp.isinf(one / 0))
    assert xp.all(one / infinite == 0)
    assert abs(xp.asarray(complex(nan, -inf), dtype=dtype)) == inf


@pytest.mark.parametrize("name", IN_CMATH)
def test_cuts_zeros_and_infinities_match_cmath(name, dtype):
    parts = [sign * size for size in (0.0, 0.5, 2.0, inf) for sign in (1, -1)]
    for z in itertools.starmap(complex, itertools.product(parts, parts)):
        try:
            want = getattr(cmath, name)(z)
        except ValueError:  # Annex G signals there, and leaves signs open
            continue
        if name in ("tan", "tanh") and cmath.isinf(z):  # the Array API differs on the zero's sign
            want = complex(*np.copysign([want.real, want.imag], [z.real, z.imag]))
        got = complex(getattr(xp, name)(xp.asarray(z, dtype=dtype)))
        assert [got.real, got.imag] == pytest.approx([want.real, want.imag], rel=1e-6), z
        if not (np.isinf(z.real) and np.isinf(z.imag)):
            assert (np.signbit([got.real, got.imag]) == np.signbit([want.real, want.imag])).all(), z


@pytest.mark.parametrize(
    "name", ["conj", "real", "imag", "negative", "positive", "round", "isnan", "isinf", "isfinite"]
)
def test_exact_ops(rng, name, dtype):
    z = wide_values(rng, 200, dtype)
    assert_same(getattr(xp, name)(xp.asarray(z)), getattr(np, name)(z))
