import numpy as np
import pytest
from support.declarations import build_op
from support.passes import After, numbers, text

SIGNATURE = "(x[n], h[k]) -> y[n]"
FILTER = """
    p = h * 1
    for i in range(n):
        p = tanh(p * x[i] + h)
        y[i] = sum(p * p) + max(p) * argmin(p)
"""


def filtered(x, h):
    p, y = h, np.empty_like(x)
    for i in range(x.shape[1]):
        p = np.tanh(p * x[:, i, None] + h)
        y[:, i] = (p * p).sum(axis=1) + p.max(axis=1) * p.argmin(axis=1)
    return y


def test_terms_come_from_a_vector_and_are_added_in_order():
    formula = "s = 0.0\nfor i in range(n):\n    s = sum(sin(h * s + x[i]))\n    y[i] = s"
    after = After("reduce_in_order", SIGNATURE, formula)
    assert after.text == text("""
        t1 = minimum(n, 8388608) * 8
        let in_order: bool = (t1 + minimum(k, 8388608) * 8 + t1) * LANES64 <= 8388608 and k <= 24
        var s: float64 = 0.0
        for i in 0..n:
            let x_value: float64 = x[i, if 0 < k]
            if in_order:
                allocate terms[k]
                map i_2 in 0..k:
                    t2 = sin(h[i_2] * s + x_value)
                    terms[i_2] = t2
                var sum: float64 = 0.0
                for i_2 in 0..k:
                    next sum = terms[i_2] + sum
                let sum_2: float64 = sum
            else:
                map i_2 in 0..k:
                    t3 = sin(h[i_2] * s + x_value)
                    reduce sum_3: float64 = sum(t3)
                let sum_2: float64 = sum_3
            y[i] = sum_2
            next s = sum_2
    """)


@pytest.mark.parametrize("length", [1, 7, 24, 25])
def test_short_and_long_rows_have_their_values(length):
    x, h = numbers(3, 4), numbers(3, length)
    After("reduce_in_order", SIGNATURE, FILTER).gives(filtered(x, h), x, h, rtol=1e-13)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_row_has_the_same_bits_alone_and_among_many(dtype):
    f, rng = build_op(SIGNATURE, FILTER, dtype), np.random.default_rng(0)
    for length in (3, 13, 24, 25):
        x, h, cotangent = (rng.normal(size=(35, n)).astype(dtype) for n in (9, length, 9))
        together = f(x, h), *f.vjp(cotangent, x, h)
        np.testing.assert_allclose(together[0], filtered(x, h), rtol=1e-3)
        for count in (1, 2, 3):
            few = x[:count], h[:count]
            for found, wanted in zip((f(*few), *f.vjp(cotangent[:count], *few)), together):
                np.testing.assert_array_equal(found, wanted[:count])


def test_terms_are_not_stored_where_the_data_gives_their_number():
    formula = "s = 0.5\nfor i in range(n):\n    s = sum(sin(arange(m) * s + x[i]))\n    y[i] = s"
    after = After("reduce_in_order", "(x[n], m) -> y[n]", formula, types={"m": "int64"})
    assert "if in_order" in after.text and "allocate" not in after.text


def test_an_error_names_the_index_that_the_sum_in_order_gave():
    formula = """
        s = 0.0
        for i in range(n):
            s = sum(h * x[i] + s)
            y[i] = sum(exp(t[int64(h * 0 + s)]))
    """
    f, h = build_op("(x[n], h[k], t[m]) -> y[n]", formula), [1e17, 9, -1e17, 1] + [0] * 12
    with pytest.raises(IndexError, match=f": {np.cumsum(h)[-1]:.0f}, for a length of 3"):
        f(np.ones(1), np.array(h), np.zeros(3))
