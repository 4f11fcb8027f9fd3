"""The operators of user_ops.yaml, against NumPy and SciPy references in float64."""

from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal, special, stats
from scipy.spatial import distance

import opsmith

SEED = 2718
FLOATS = [np.float32, np.float64]
ROW_SHAPES = [(5,), (3, 37), (2, 3, 16), (2, 1031)]


@pytest.fixture(scope="module")
def lib():
    return opsmith.build(str(Path(__file__).with_name("user_ops.yaml")))


@pytest.fixture
def rng():
    return np.random.default_rng(SEED)


@pytest.fixture(params=FLOATS)
def dtype(request):
    return request.param


@pytest.fixture(params=["contiguous", "strided"])
def draw(request, rng, dtype):
    """Make uniform random arrays of the dtype, plain or as views with gaps."""

    def make(shape, low=-2.0, high=2.0):
        values = rng.uniform(low, high, shape).astype(dtype)
        return strided(values) if request.param == "strided" else values

    return make


def strided(values):
    """The same values, stored backwards in every second element of the last axis."""
    filler = np.nan if values.dtype.kind == "f" else 99
    shape = (*values.shape[:-1], 2 * values.shape[-1])
    view = np.full(shape, filler, values.dtype)[..., ::-2]
    view[...] = values
    return view


def wide(*arrays):
    """Float64 copies of the float arrays; integer arrays stay as they are."""
    return [a.astype(np.float64) if a.dtype.kind == "f" else a for a in arrays]


def assert_equal(actual, expected, dtype):
    assert isinstance(actual, np.ndarray)
    assert (actual.dtype, actual.shape) == (dtype, np.shape(expected))
    np.testing.assert_array_equal(actual, expected)


def assert_close(actual, expected, dtype, *, units=16, scale=0.0):
    """Allow an error of `units` epsilons of `abs(expected) + scale`.

    `scale` is the size of the terms that cancel in the result, where some do.
    """
    assert isinstance(actual, np.ndarray)
    assert (actual.dtype, actual.shape) == (dtype, np.shape(expected))
    tolerance = units * float(np.finfo(dtype).eps)
    np.testing.assert_allclose(
        actual.astype(np.float64), expected, rtol=tolerance, atol=tolerance * scale
    )


def assert_vjp(op, reference, inputs, **parameters):
    """Compare `op.vjp` with central differences of the reference, taken in float64."""
    dtype, points = inputs[0].dtype, wide(*inputs)
    value = reference(*points, **parameters)
    weights = np.random.default_rng(1).uniform(0.5, 1.5, np.shape(value)).astype(dtype)
    cotangent = tuple(weights) if isinstance(value, tuple) else weights
    found = op.vjp(cotangent, *inputs, **parameters)
    assert isinstance(found, tuple)
    for point, actual in zip(points, found, strict=True):
        if point.dtype.kind != "f":
            assert actual is None
            continue
        expected = np.zeros(point.shape)
        for index in np.ndindex(point.shape):
            center = point[index]
            step = 1e-6 * max(1.0, abs(center))
            for sign in (1, -1):
                point[index] = center + sign * step
                total = np.sum(weights * np.asarray(reference(*points, **parameters)))
                expected[index] += sign * total / (2 * step)
            point[index] = center
        tolerance = 1e-6 if dtype == np.float64 else 1e-4
        assert np.isfinite(expected).all()
        assert actual.shape == point.shape
        np.testing.assert_allclose(
            actual, expected, rtol=tolerance, atol=tolerance * np.abs(expected).max()
        )


# haversine


def haversine(lat1, lon1, lat2, lon2, radius=6371.0):
    def direction(lat, lon):
        parts = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)
        return np.stack(np.broadcast_arrays(*parts), axis=-1)

    u, v = direction(lat1, lon1), direction(lat2, lon2)
    sine = np.linalg.norm(np.cross(u, v), axis=-1)
    return radius * np.arctan2(sine, np.sum(u * v, axis=-1))


@pytest.mark.parametrize("length", [0, 1, 37, 1031])
def test_haversine(lib, draw, dtype, length):
    points = [draw(length, -1, 1) for _ in range(4)]
    assert_close(lib.haversine(*points), haversine(*wide(*points)), dtype, scale=6371)


def test_haversine_broadcasts_and_takes_a_radius(lib, draw, dtype):
    points = [draw(shape, -1, 1) for shape in [(5, 1), (5, 1), (19,), (2, 1, 19)]]
    expected = haversine(*wide(*points), radius=1.5)
    assert_close(lib.haversine(*points, radius=1.5), expected, dtype, scale=1.5)


@pytest.mark.parametrize(
    ("given", "other", "promoted"),
    [
        (np.float32, 0.25, np.float32),
        (np.float32, np.array(0.25), np.float64),
        (np.float16, 0.25, np.float32),
        (np.int32, 1, np.float64),
    ],
)
def test_haversine_promotes(lib, given, other, promoted):
    lat = np.array([-1, 0, 1], given)
    expected = haversine(*wide(lat, lat), other, other)
    assert_close(lib.haversine(lat, lat, other, other), expected, promoted, scale=6371)


def test_haversine_passes_nan_through_min(lib, dtype):
    lat = np.array([np.nan, 0.0], dtype)
    assert_close(lib.haversine(lat, 0.0, 0.0, 0.0), [np.nan, 0.0], dtype)


def test_haversine_ufunc_takes_the_radius_last(lib, rng):
    points = rng.uniform(-1, 1, (4, 19))
    assert isinstance(lib.haversine.ufunc, np.ufunc)
    expected = haversine(*points, radius=2.0)
    assert_close(lib.haversine.ufunc(*points, 2.0), expected, np.float64, scale=2)


def test_haversine_refuses_complex(lib):
    with pytest.raises(TypeError, match="haversine") as caught:
        lib.haversine(np.ones(3, np.complex128), 0.0, 0.0, 0.0)
    assert "complex128" in str(caught.value)
    assert "float64" in str(caught.value)


def test_haversine_gradient(lib, draw):
    points = [draw(shape, -1, 1) for shape in [(3, 1), (3, 1), (5,), (5,)]]
    assert_vjp(lib.haversine, haversine, points, radius=2.0)


# black_scholes


def black_scholes(spot, strike, expiry, volatility, rate=0.0):
    """Discounted expected payoffs under a log-normal price; the put is by parity."""
    time = np.where(expiry > 0, expiry, 1.0)
    forward, variance = spot * np.exp(rate * time), volatility**2 * time

    def above_strike(drift):
        return stats.norm.sf(np.log(strike / forward), drift, np.sqrt(variance))

    payoff = forward * above_strike(variance / 2) - strike * above_strike(-variance / 2)
    discount = np.where(expiry > 0, np.exp(-rate * time), 1.0)
    call = np.where(expiry > 0, discount * payoff, np.maximum(spot - strike, 0))
    return call, call - spot + discount * strike


def test_black_scholes(lib, draw, dtype):
    spot, strike = draw((7, 1), 50, 150), draw(37, 50, 150)
    expiry, volatility = draw((7, 37), -0.5, 2), draw(37, 0.1, 0.6)
    expiry[0, :3] = 0
    prices = lib.black_scholes(spot, strike, expiry, volatility, rate=0.03)
    call, put = black_scholes(*wide(spot, strike, expiry, volatility), rate=0.03)
    assert prices._fields == ("call", "put")
    assert_close(prices.call, call, dtype, scale=150)
    assert_close(prices.put, put, dtype, scale=150)


def test_black_scholes_fills_a_tuple_of_outs(lib, draw, dtype):
    spot, put = draw(19, 50, 150), draw(19)
    expected = black_scholes(*wide(spot), 100.0, 0.5, 0.25)
    lib.black_scholes(spot, 100.0, 0.5, 0.25, out=(spot, put))
    assert_close(spot, expected[0], dtype, scale=150)
    assert_close(put, expected[1], dtype, scale=150)


def test_private_op_is_not_exported(lib):
    assert not hasattr(lib, "_normal_cdf")


def test_black_scholes_gradient(lib, draw):
    spot, strike = draw((2, 1), 80, 120), draw(5, 80, 120)
    expiry, volatility = draw((2, 5), 0.2, 2), draw(5, 0.1, 0.6)
    expiry[0, :2] = -0.5  # the branch not taken is NaN here
    inputs = [spot, strike, expiry, volatility]
    assert_vjp(lib.black_scholes, black_scholes, inputs, rate=0.03)


# swiglu


def swiglu(gate, up):
    return special.expit(gate) * gate * up


@pytest.mark.parametrize("shapes", [[(1031,), (1031,)], [(3, 37), (3, 1)]])
def test_swiglu(lib, draw, dtype, shapes):
    gate, up = draw(shapes[0], -20, 20), draw(shapes[1])
    assert_close(lib.swiglu(gate, up), swiglu(*wide(gate, up)), dtype)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_swiglu_far_from_zero(lib, dtype):
    gate = np.array([-1e4, 0, 1e4, np.inf, np.nan], dtype)
    assert_close(lib.swiglu(gate, 2), [0, 0, 2e4, np.inf, np.nan], dtype, scale=1e-20)


def test_swiglu_gradient(lib, draw):
    assert_vjp(lib.swiglu, swiglu, [draw((2, 19), -6, 6), draw(19)])


# layer_norm


def layer_norm(x, weight=1.0, bias=0.0, eps=1e-5):
    deviation = np.hypot(x.std(axis=-1, keepdims=True), np.sqrt(eps))
    return bias + weight * (x - x.mean(axis=-1, keepdims=True)) / deviation


@pytest.mark.parametrize("shape", ROW_SHAPES)
@pytest.mark.parametrize("given", [1, 2, 3])
def test_layer_norm_with_and_without_defaults(lib, draw, dtype, shape, given):
    inputs = [draw(shape, -1, 3), draw(shape[-1]), draw(shape[-1])][:given]
    assert_close(lib.layer_norm(*inputs), layer_norm(*wide(*inputs)), dtype, scale=2)


def test_layer_norm_takes_a_bias_without_a_weight(lib, draw, dtype):
    x, bias = draw((3, 19)), draw(19)
    expected = layer_norm(*wide(x), 1.0, *wide(bias), eps=0.5)
    assert_close(lib.layer_norm(x, bias=bias, eps=0.5), expected, dtype, scale=2)


@pytest.mark.parametrize("axis", [0, 1, -2])
def test_layer_norm_axis(lib, draw, dtype, axis):
    x = draw((7, 19, 7))
    weight, bias = draw(x.shape[axis]), draw(x.shape[axis])
    rows = layer_norm(*wide(np.moveaxis(x, axis, -1), weight, bias))
    actual = lib.layer_norm(x, weight, bias, axis=axis)
    assert_close(actual, np.moveaxis(rows, -1, axis), dtype, scale=2)


def test_layer_norm_gradient(lib, draw):
    assert_vjp(lib.layer_norm, layer_norm, [draw((3, 19)), draw(19), draw(19)])


def test_layer_norm_gradient_covers_only_the_inputs_given(lib, draw):
    assert_vjp(lib.layer_norm, layer_norm, [draw((3, 5))], eps=0.5)


# rms_norm


def rms_norm(x, weight=1.0, eps=1e-6, axis=-1):
    rows = np.moveaxis(x, axis, -1)
    power = np.linalg.norm(rows, axis=-1, keepdims=True) ** 2 / rows.shape[-1]
    return np.moveaxis(weight * rows * (power + eps) ** -0.5, -1, axis)


@pytest.mark.parametrize("shape", ROW_SHAPES)
def test_rms_norm(lib, draw, dtype, shape):
    x, weight = draw(shape), draw(shape[-1])
    assert_close(lib.rms_norm(x), rms_norm(*wide(x)), dtype)
    assert_close(lib.rms_norm(x, weight), rms_norm(*wide(x, weight)), dtype)


def test_rms_norm_axis(lib, draw, dtype):
    x, weight = draw((19, 19)), draw(19)
    expected = rms_norm(*wide(x, weight), eps=0.25, axis=0)
    assert_close(lib.rms_norm(x, weight, eps=0.25, axis=0), expected, dtype)


def test_rms_norm_computes_float16_in_float32(lib, rng):
    x = rng.uniform(300, 900, (3, 37)).astype(np.float16)  # each square overflows
    assert_close(lib.rms_norm(x), rms_norm(*wide(x)), np.float16, units=0.51)


def test_rms_norm_gradient(lib, draw):
    assert_vjp(lib.rms_norm, rms_norm, [draw((19, 3)), draw(19)], axis=0)


# cosine_similarity


def cosine_similarity(a, b):
    return 1 - np.vectorize(distance.cosine, signature="(n),(n)->()")(a, b)


@pytest.mark.parametrize("shape", ROW_SHAPES)
def test_cosine_similarity(lib, draw, dtype, shape):
    a, b = draw(shape), draw(shape)
    expected = cosine_similarity(*wide(a, b))
    assert_close(lib.cosine_similarity(a, b), expected, dtype, scale=1)


def test_cosine_similarity_of_all_pairs(lib, draw, dtype):
    a, b = draw((5, 37)), draw((3, 37))
    expected = 1 - distance.cdist(*wide(a, b), "cosine")
    assert_close(lib.cosine_similarity(a[:, None], b), expected, dtype, scale=1)


def test_cosine_similarity_axis_and_keepdims(lib, draw, dtype):
    a, b = draw((37, 5)), draw((37, 5))
    expected = cosine_similarity(*wide(a.T, b.T))
    assert_close(lib.cosine_similarity(a, b, axis=0), expected, dtype, scale=1)
    kept = lib.cosine_similarity(a, b, axis=0, keepdims=True)
    assert_close(kept, expected[None], dtype, scale=1)


def test_cosine_similarity_of_a_zero_row(lib, dtype):
    actual = lib.cosine_similarity(np.zeros(5, dtype), np.ones(5, dtype))
    assert_equal(actual, 0, dtype)


def test_cosine_similarity_gradient(lib, draw):
    assert_vjp(lib.cosine_similarity, cosine_similarity, [draw((3, 7)), draw(7)])


# cross_entropy


def cross_entropy(logits, label):
    chosen = np.arange(logits.shape[-1]) == label[..., None]
    return -np.where(chosen, special.log_softmax(logits, axis=-1), 0).sum(axis=-1)


@pytest.mark.parametrize("shape", ROW_SHAPES)
@pytest.mark.parametrize("offset", [0, 1000])
def test_cross_entropy(lib, draw, rng, dtype, shape, offset):
    logits = draw(shape, offset - 8, offset + 8)
    label = rng.integers(0, shape[-1], shape[:-1], np.int64)
    expected = cross_entropy(*wide(logits), label)
    assert_close(lib.cross_entropy(logits, label), expected, dtype, scale=1)


def test_cross_entropy_axis(lib, draw, rng, dtype):
    logits, label = draw((2, 19, 5)), strided(rng.integers(0, 19, (2, 5), np.int64))
    expected = cross_entropy(*wide(np.moveaxis(logits, 1, -1)), label)
    assert_close(lib.cross_entropy(logits, label, axis=1), expected, dtype, scale=1)


def test_cross_entropy_broadcasts_a_row_over_labels_of_either_sign(lib, draw, dtype):
    logits, label = draw(7), np.arange(-7, 7, dtype=np.int64)
    expected = cross_entropy(*wide(logits), label % 7)
    assert_close(lib.cross_entropy(logits, label), expected, dtype, scale=1)


@pytest.mark.parametrize("bad", [7, -8, 2**32, 2**63 - 1, -(2**63)])
def test_cross_entropy_refuses_a_bad_label(lib, dtype, bad):
    label = np.zeros(37, np.int64)
    label[20] = bad
    with pytest.raises(IndexError):
        lib.cross_entropy(np.ones((37, 7), dtype), label)


def test_cross_entropy_gradient(lib, draw):
    logits, label = draw((3, 7)), np.array([0, 6, 2], np.int64)
    logits[2] = 0.5  # every logit ties for the maximum
    assert_vjp(lib.cross_entropy, cross_entropy, [logits, label])


# cross3


@pytest.mark.parametrize("shapes", [[(3,), (3,)], [(37, 3), (3,)], [(5, 1, 3), (7, 3)]])
def test_cross3(lib, draw, dtype, shapes):
    a, b = draw(shapes[0]), draw(shapes[1])
    assert_close(lib.cross3(a, b), np.cross(*wide(a, b)), dtype, units=4, scale=4)


def test_cross3_axis(lib, draw, dtype):
    a, b = draw((3, 19)), draw((3, 19))
    expected = np.cross(*wide(a, b), axis=0)
    assert_close(lib.cross3(a, b, axis=0), expected, dtype, units=4, scale=4)


def test_cross3_wraps_in_int32(lib, rng):
    a, b = rng.integers(-(2**30), 2**30, (2, 19, 3), np.int64)
    actual = lib.cross3(a.astype(np.int32), b.astype(np.int32))
    assert_equal(actual, np.cross(a, b).astype(np.int32), np.int32)
    assert_equal(lib.cross3(a, b), np.cross(a, b), np.int64)


def test_cross3_gradient(lib, draw):
    assert_vjp(lib.cross3, np.cross, [draw((5, 3)), draw(3)])


# mahalanobis

mahalanobis = np.vectorize(distance.mahalanobis, signature="(n),(n),(n,n)->()")


@pytest.mark.parametrize("n", [1, 3, 19])
@pytest.mark.parametrize("models", [(), (2, 1)])
def test_mahalanobis(lib, draw, dtype, n, models):
    x, center, precision = draw((5, n)), draw((*models, n)), draw((*models, n, n))
    precision += 4 * n * np.eye(n, dtype=dtype)  # a dominant diagonal keeps it positive
    expected = mahalanobis(*wide(x, center, precision))
    assert_close(lib.mahalanobis(x, center, precision), expected, dtype)


# ewma


def ewma(x, alpha=0.1, axis=-1):
    state = (1 - alpha) * np.take(x, [0], axis)
    return signal.lfilter([alpha], [1, alpha - 1], x, axis, zi=state)[0]


@pytest.mark.parametrize("shape", ROW_SHAPES)
def test_ewma(lib, draw, dtype, shape):
    x = draw(shape)
    assert_close(lib.ewma(x), ewma(*wide(x)), dtype, scale=2)


def test_ewma_axis(lib, draw, dtype):
    x = draw((37, 5))
    expected = ewma(*wide(x), alpha=0.75, axis=0)
    assert_close(lib.ewma(x, alpha=0.75, axis=0), expected, dtype, scale=2)


@pytest.mark.parametrize("shift", [0, 1])
def test_ewma_out_may_overlap_the_input(lib, draw, dtype, shift):
    memory = draw(38)
    x, out = memory[:37], memory[shift : 37 + shift]
    expected = ewma(*wide(x))
    lib.ewma(x, out=out)
    assert_close(out, expected, dtype, scale=2)


def test_ewma_of_empty_rows(lib, dtype):
    assert_equal(lib.ewma(np.ones((3, 0), dtype)), np.ones((3, 0)), dtype)


@pytest.mark.parametrize("alpha", [0.0, 1.5, np.nan])
def test_ewma_refuses_a_bad_alpha(lib, alpha):
    with pytest.raises(ValueError, match="alpha must be in"):
        lib.ewma(np.ones(5), alpha=alpha)


def test_ewma_gradient_is_the_one_declared(lib, draw):
    assert_vjp(lib.ewma, ewma, [draw((2, 19))], alpha=0.3)


# rolling_mean


@pytest.mark.parametrize("window", [1, 7, 37])
@pytest.mark.parametrize(("shape", "axis"), [((3, 37), -1), ((37, 3), 0)])
def test_rolling_mean(lib, draw, dtype, window, shape, axis):
    x = draw(shape)
    expected = sliding_window_view(*wide(x), window, axis).mean(axis=-1)
    actual = lib.rolling_mean(x, window=window, axis=axis)
    assert_close(actual, expected, dtype, scale=2)


def test_rolling_mean_keeps_its_total_in_float64(lib, draw, dtype):
    x = draw(1031, 1, 2)
    x[:100] *= 1e4  # a float32 total would keep the rounding errors of these
    expected = sliding_window_view(*wide(x), 20).mean(axis=-1)
    tolerance = {"units": 1} if dtype == np.float32 else {"scale": 2e4}
    assert_close(lib.rolling_mean(x), expected, dtype, **tolerance)


def test_rolling_mean_without_a_full_window_is_empty(lib, dtype):
    actual = lib.rolling_mean(np.ones((3, 5), dtype), window=6)
    assert_equal(actual, np.ones((3, 0)), dtype)


@pytest.mark.parametrize("window", [0, -3])
def test_rolling_mean_refuses_a_bad_window(lib, window):
    with pytest.raises(ValueError, match="window must be at least 1"):
        lib.rolling_mean(np.ones(5), window=window)


# mandelbrot


def mandelbrot(c, limit):
    z, steps = np.zeros_like(c), np.zeros(c.shape, np.int64)
    for _ in range(limit):
        inside = np.abs(z) <= 2
        z[inside] = z[inside] ** 2 + c[inside]
        steps += inside
    return steps


def test_mandelbrot(lib, draw, dtype):
    re, im = draw(37, -2.2, 0.8), draw((11, 1), -1.3, 1.3)
    c = re.astype(np.float64) + 1j * im.astype(np.float64)
    expected = mandelbrot(c, 40)
    # Rounding may change the count of a point whose close neighbours disagree.
    nudges = 1000 * float(np.finfo(dtype).eps) * np.array([1, -1, 1j, -1j])
    settled = np.all([mandelbrot(c + d, 40) == expected for d in nudges], axis=0)
    assert settled.mean() > 0.9
    actual = lib.mandelbrot(re, im, limit=40)
    assert actual.shape == c.shape
    assert_equal(actual[settled], expected[settled], np.int32)


def test_mandelbrot_exact_orbits(lib, dtype):
    re = np.array([0, -1, -2, 0.5, 1, 2, 3], dtype)
    assert_equal(lib.mandelbrot(re, 0.0), [100, 100, 100, 5, 3, 2, 1], np.int32)
    assert_equal(lib.mandelbrot(re, 0.0, limit=0), [0] * 7, np.int32)


# hash_mix


def hash_mix(keys, seed=0):
    def mix(key):
        z = (key + seed + 11400714819323198485) % 2**64
        for shift, factor in [(30, 13787848793156543929), (27, 10723151780598845931)]:
            z = (z ^ z // 2**shift) * factor % 2**64
        return z ^ z // 2**31

    return np.array([mix(int(k)) for k in keys.flat], np.uint64).reshape(keys.shape)


@pytest.mark.parametrize("seed", [0, 2**62 + 1])
def test_hash_mix(lib, rng, seed):
    keys = rng.integers(0, 2**64, (3, 345), np.uint64)
    keys[0, :3] = np.array([0, 2**63, 2**64 - 1], np.uint64)
    expected = hash_mix(keys, seed)
    assert_equal(lib.hash_mix(keys, seed=seed), expected, np.uint64)
    assert_equal(lib.hash_mix(strided(keys), seed=seed), expected, np.uint64)


def test_hash_mix_of_zero_is_the_first_splitmix64_output(lib):
    assert lib.hash_mix(np.zeros(1, np.uint64)).tolist() == [0xE220A8397B1DCDAF]


def test_hash_mix_widens_smaller_keys(lib, rng):
    keys = rng.integers(0, 2**32, 19, np.uint32)
    assert_equal(lib.hash_mix(keys), hash_mix(keys), np.uint64)


@pytest.mark.parametrize("name", ["int64", "float64"])
def test_hash_mix_refuses_keys_that_uint64_cannot_hold(lib, name):
    with pytest.raises(TypeError, match="hash_mix"):
        lib.hash_mix(np.ones(3, name))


# quantize


@pytest.mark.parametrize("coverage", [1.0, 0.4])
@pytest.mark.parametrize(("shape", "axis"), [((2, 1031), -1), ((37, 5), 0)])
def test_quantize(lib, draw, dtype, coverage, shape, axis):
    x = draw(shape)
    scale = coverage / 127 * np.linalg.norm(*wide(x), np.inf, axis, keepdims=True)
    actual = lib.quantize(x, coverage=coverage, axis=axis)
    assert_close(actual.scale, scale.squeeze(axis), dtype, units=4)
    assert (actual.codes.dtype, actual.codes.shape) == (np.int8, shape)
    # A quotient within rounding error of a half may go either way.
    miss = np.abs(actual.codes - np.clip(x / scale, -128, 127))
    assert miss.max() <= 0.5 + 4 * 128 * np.finfo(dtype).eps


def test_quantize_saturates_and_turns_nan_into_zero(lib, dtype):
    x = np.array([[254, -254, 128, -129, 2.25, -2.75], [0] * 6], dtype)
    codes, scale = lib.quantize(x, coverage=0.5)
    assert_equal(codes, [[127, -128, 127, -128, 2, -3], [0] * 6], np.int8)
    assert_equal(scale, [1, 0], dtype)


def test_quantize_saturates_infinite_quotients(lib, dtype):
    codes, _ = lib.quantize(np.array([3, -3, 0], dtype), coverage=0.0)
    assert_equal(codes, [127, -128, 0], np.int8)


def test_quantize_refuses_an_empty_row(lib):
    with pytest.raises(ValueError):
        lib.quantize(np.ones((3, 0)))


# max_drawdown


@pytest.mark.parametrize(("shape", "axis"), [((1,), -1), ((2, 1031), -1), ((37, 5), 0)])
def test_max_drawdown(lib, draw, dtype, shape, axis):
    prices = draw(shape, 50, 150)
    expected = 1 - np.min(prices / np.maximum.accumulate(*wide(prices), axis), axis)
    assert_close(lib.max_drawdown(prices, axis=axis), expected, dtype, units=4, scale=1)


def test_max_drawdown_of_rising_and_missing_prices(lib, dtype):
    prices = np.array([[1, 2, 3, 4], [4, np.nan, 2, 3], [4, 8, 2, 16]], dtype)
    assert_close(lib.max_drawdown(prices), [0, np.nan, 0.75], dtype)


def test_max_drawdown_of_an_empty_row_is_out_of_range(lib):
    with pytest.raises(IndexError):
        lib.max_drawdown(np.ones((3, 0)))


def test_max_drawdown_gradient(lib):
    # The drawdown is 1 - low / peak, with a peak of 8 and a low of 2.
    (slope,) = lib.max_drawdown.vjp(1.0, np.array([4.0, 8, 2, 16]))
    assert slope.tolist() == [0, 2 / 8**2, -1 / 8, 0]


# expi


def test_expi(lib, draw, dtype):
    x = draw((3, 37), 0.01, 20)
    assert_close(lib.expi(x), special.expi(*wide(x)), dtype, units=64, scale=1)


def test_expi_gradient_is_the_one_declared(lib, draw):
    assert_vjp(lib.expi, special.expi, [draw(19, 0.2, 4)])


# Sizes


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("layer_norm", [(3, 5), (5,), (4,)]),
        ("rms_norm", [(3, 5), (1,)]),
        ("cosine_similarity", [(3, 5), (3, 6)]),
        ("cosine_similarity", [(3, 5), (2, 5)]),
        ("cross3", [(5, 4), (5, 4)]),
        ("mahalanobis", [(3,), (3,), (4, 3)]),
        ("swiglu", [(3,), (4,)]),
    ],
)
def test_unequal_sizes_are_refused(lib, name, shapes):
    with pytest.raises(ValueError):
        getattr(lib, name)(*[np.ones(shape) for shape in shapes])
