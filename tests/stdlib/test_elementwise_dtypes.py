"""Every elementwise op on every real dtype, against NumPy in long double or Python's integers."""

import operator
from fractions import Fraction

import numpy as np
import pytest
from array_samples import (
    BOOL,
    COMPLEX,
    DTYPES,
    FLOATS,
    HALVES,
    INTEGERS,
    assert_same,
    comparable,
    rounded,
    special_values,
    ulp,
    wide_values,
)
from scipy import special

import opsmith as xp


def through_float64(function):
    return lambda x: function(x.astype(np.float64)).astype(np.longdouble)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


ROUNDING = ["ceil", "floor", "round", "trunc"]
EXACT_UNARY = [*ROUNDING, "abs", "negative", "positive", "square", "sign", "conj", "real", "imag"]
TESTS = ["isfinite", "isinf", "isnan", "signbit", "logical_not"]
COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
LOGICAL = ["logical_and", "logical_or", "logical_xor"]
ARITHMETIC = ["add", "subtract", "multiply", "maximum", "minimum"]
BITWISE = ["bitwise_and", "bitwise_or", "bitwise_xor"]
SHIFTS = ["bitwise_left_shift", "bitwise_right_shift"]
NUMPY_NAMES = (
    "acos acosh asin asinh atan atanh cbrt cos cosh exp exp2 expm1 log log10 log1p log2 "
    "reciprocal sin sinh sqrt tan tanh"
)
# The reference, and the error that is allowed in ULP.
SMOOTH = {name: (getattr(np, name), 2) for name in NUMPY_NAMES.split()} | {
    "rsqrt": (lambda x: 1 / np.sqrt(x), 2),
    "sigmoid": (sigmoid, 4),
    "softplus": (lambda x: np.logaddexp(0, x), 4),
}
# References in float64, which can judge only the narrower dtypes.
SMOOTH_IN_HALVES = {
    "erf": through_float64(special.erf),
    "erfc": through_float64(special.erfc),
    "lgamma": through_float64(lambda x: special.gammaln(np.where(np.isinf(x), np.inf, x))),
    "silu": lambda x: np.where(x == -np.inf, -0.0, x * sigmoid(x)),
    "gelu": through_float64(lambda x: np.where(x == -np.inf, -0.0, x * special.ndtr(x))),
}


def call(name, *arrays):
    return getattr(xp, name)(*map(xp.asarray, arrays))


def widened(x):
    return comparable(x).astype(np.longdouble)


def unary_inputs(rng, dtype):
    if dtype in HALVES:
        return np.arange(2**16, dtype=np.uint16).view(dtype)
    return wide_values(rng, 500, dtype)


def binary_inputs(rng, dtype, count=500):
    grids = np.meshgrid(special_values(dtype), special_values(dtype))
    return [np.append(grid, rng.permutation(wide_values(rng, count, dtype))) for grid in grids]


def assert_within(got, exact, dtype, ulps, *inputs):
    """NaN and infinities must be right, and a zero must have the right sign."""
    got = np.asarray(got)
    assert got.dtype == dtype
    got, want = widened(got), widened(rounded(exact, dtype))
    same = (got == want) | (np.isnan(got) & np.isnan(want))
    good = same | (np.isfinite(want) & (abs(got - exact) <= ulps * ulp(exact, dtype)))
    good &= (exact != 0) | (np.signbit(got) == np.signbit(exact))
    assert good.all(), [array[~good][:4] for array in (*inputs, got, exact)]


@pytest.mark.parametrize("name", EXACT_UNARY + TESTS)
def test_exact_unary(rng, name):
    for dtype in INTEGERS + FLOATS:
        x = unary_inputs(rng, dtype)
        if name in TESTS or dtype in INTEGERS:
            assert_same(call(name, x), getattr(np, name)(comparable(x)), dtype)
        else:
            assert_same(call(name, x), getattr(np, name)(comparable(x)).astype(dtype), dtype)


@pytest.mark.parametrize("name", SMOOTH)
def test_smooth_unary(rng, name):
    reference, ulps = SMOOTH[name]
    for dtype in FLOATS:
        x = unary_inputs(rng, dtype)
        assert_within(
            call(name, x), reference(widened(x)), dtype, 1 if dtype in HALVES else ulps, x
        )


@pytest.mark.parametrize("name", SMOOTH_IN_HALVES)
@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_special_function_on_every_half(rng, name, dtype):
    x = unary_inputs(rng, dtype)
    assert_within(call(name, x), SMOOTH_IN_HALVES[name](widened(x)), dtype, 1, x)


@pytest.mark.parametrize("name", [*SMOOTH, *SMOOTH_IN_HALVES])
def test_smooth_unary_takes_integers_as_float64(rng, name):
    for dtype in [BOOL, *INTEGERS]:
        x = wide_values(rng, 20, dtype)
        assert_same(call(name, x), call(name, x.astype(np.float64)), dtype)


@pytest.mark.parametrize("name", COMPARISONS + LOGICAL + ARITHMETIC + ["divide"])
def test_exact_binary(rng, name):
    for dtype in INTEGERS + FLOATS + ([] if name == "subtract" else [BOOL]):
        a, b = binary_inputs(rng, dtype)
        want = getattr(np, name)(comparable(a), comparable(b))
        want = want.astype(dtype) if dtype in HALVES and want.dtype != BOOL else want
        settled = (a != b) | (name not in ("maximum", "minimum"))  # either zero will do
        assert_same(call(name, a, b)[settled], want[settled], dtype)


@pytest.mark.parametrize("name", [*BITWISE, *SHIFTS, "floor_divide", "remainder", "pow"])
def test_integer_binary(rng, name):
    for dtype in INTEGERS + ([BOOL] if name in BITWISE else []):
        a, b = binary_inputs(rng, dtype)
        b = np.maximum(b, 0) if name == "pow" else b
        assert_same(call(name, a, b), getattr(np, name)(a, b), dtype)
        assert_same(call("bitwise_invert", a), ~a, dtype)


@pytest.mark.parametrize("name", ["atan2", "hypot", "pow", "logaddexp"])
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_smooth_binary(rng, name, dtype):
    a, b = binary_inputs(rng, dtype)
    # Quiet NaNs: pow(1, signalling NaN) differs between libraries.
    a, b = (np.where(np.isnan(widened(x)), np.nan, widened(x)) for x in (a, b))
    exact = getattr(np, name)(a, b)
    kept = ~(abs(exact) < 1) | (name != "logaddexp")  # it crosses zero with an absolute error
    a, b = rounded(a[kept], dtype), rounded(b[kept], dtype)
    assert_within(call(name, a, b), exact[kept], dtype, 1 if dtype in HALVES else 2, a, b)


@pytest.mark.parametrize("name", ["copysign", "nextafter", "remainder"])
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_exact_float_binary(rng, name, dtype):
    a, b = binary_inputs(rng, dtype)
    if name == "nextafter":
        want = np.where(a == b, b, np.nextafter(a, b))
    else:
        want = getattr(np, name)(comparable(a), comparable(b)).astype(dtype)
    assert_same(call(name, a, b), want)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_float_floor_divide(rng, dtype):
    a, b = binary_inputs(rng, dtype)
    exact = np.floor(widened(a) / widened(b))
    for i in np.flatnonzero((exact != 0) & (abs(exact) < 2**60)):
        exact[i] = Fraction(float(a[i])) // Fraction(float(b[i]))
    whole = ulp(exact, dtype) <= 1
    got = call("floor_divide", a, b)
    assert_within(got[whole], exact[whole], dtype, 0, a[whole], b[whole])
    assert_within(got, exact, dtype, 2, a, b)


@pytest.mark.parametrize("dtype", FLOATS[2:], ids=str)
def test_fma_rounds_once(rng, dtype):
    a, b = binary_inputs(rng, dtype, 200)
    for c in (rng.permutation(a), -a * b, np.nextafter(-a * b, 0)):
        got = np.asarray(call("fma", a, b, c))
        wide = widened(a) * widened(b) + widened(c)
        finite = np.isfinite(got)
        np.testing.assert_array_equal(got[~finite], wide[~finite].astype(dtype))
        inside = finite & (abs(got) < np.finfo(dtype).max)
        columns = (a, b, c, got, np.nextafter(got, -np.inf), np.nextafter(got, np.inf))
        for row in zip(*(column[inside].tolist() for column in columns)):
            x, y, z, ours, below, above = map(Fraction, row)
            assert (below + ours) / 2 <= x * y + z <= (ours + above) / 2, row


@pytest.mark.parametrize("dtype", DTYPES[1:-2], ids=str)
def test_clip_relu_and_where(rng, dtype):
    x, low, high = (rng.permutation(wide_values(rng, 200, dtype)) for _ in range(3))
    want = np.minimum(np.maximum(comparable(x), comparable(low)), comparable(high))
    np.testing.assert_array_equal(comparable(np.asarray(call("clip", x, low, high))), want)
    rectified = comparable(np.asarray(call("relu", x)))
    np.testing.assert_array_equal(rectified, np.maximum(comparable(x), 0))
    assert_same(call("where", x > low, low, high), np.where(x > low, low, high))


@pytest.mark.parametrize("function", [operator.add, operator.mul, operator.truediv, operator.lt])
def test_mixed_dtypes_promote_as_in_numpy(rng, function):
    known = [d for d in DTYPES if d != HALVES[1] and (function != operator.lt or d not in COMPLEX)]
    for left in known:
        for right in known:
            a, b = rng.integers(0, 100, 9).astype(left), (2 ** rng.integers(0, 6, 9)).astype(right)
            assert_same(function(xp.asarray(a), xp.asarray(b)), function(a, b), (left, right))


def cast_by_the_rules(x, target):
    x = comparable(x)
    if target == BOOL or (target in INTEGERS and x.dtype.kind in "biu"):
        return x.astype(target)
    if target in COMPLEX:
        parts = [cast_by_the_rules(part, np.finfo(target).dtype) for part in (x.real, x.imag)]
        return np.stack(parts, axis=-1).view(target)[:, 0]
    wide = x.real.astype(np.longdouble)
    if target in FLOATS:
        return rounded(wide, target)
    info = np.iinfo(target)
    return np.clip(np.nan_to_num(np.trunc(wide)), info.min, info.max).astype(target)


@pytest.mark.parametrize("source", DTYPES, ids=str)
def test_astype_between_every_pair(rng, source):
    x = unary_inputs(rng, source)
    if source not in (BOOL, *HALVES):
        # Beside ties of the narrower types, where rounding twice goes wrong.
        ties = [
            2**top + 2 ** (top - cut) for top in (12, 30, 62) for cut in (8, 11, 24) if top > cut
        ]
        beside = np.array([tie + nudge for tie in ties for nudge in (-1, 0, 1)]).astype(source)
        x = np.concatenate([x, beside, (beside * (1 + 2.0**-40)).astype(source)])
    for target in DTYPES:
        if source not in COMPLEX or target in (BOOL, *COMPLEX):
            assert_same(xp.astype(xp.asarray(x), target), cast_by_the_rules(x, target), target)
