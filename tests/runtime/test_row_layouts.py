"""The layout of a row or a matrix in memory must not change what an op gives."""

import numpy as np
import pytest
from support.declarations import library, op

import opsmith

REDUCTION = "(x[n], *, axis=None)"

# Each op, and the same in NumPy on the elements in C order.
DEPENDS_ON_ORDER = {
    "first_row": (op("(m[r, c])", "sum(m[0])"), lambda m: m[0].sum()),
    "first_row_of_square": (op("(m[n, n])", "sum(m[0])"), lambda m: m[0].sum()),
    "first_replaced": (
        op(REDUCTION, "r = x * 1\nr[1] = 0\nreturn sum(r)"),
        lambda m: m.sum() - m[0, 1],
    ),
    "one_hot": (op(REDUCTION, "r = zeros(n)\nr[1] = 1\nreturn sum(r * x)"), lambda m: m[0, 1]),
    "moment": (op(REDUCTION, "sum(arange(n) * x)"), lambda m: np.arange(m.size) @ m.ravel()),
    "stored_positions": (
        op(REDUCTION, "r = zeros(n, dtype=int64)\nr[:] = arange(n)\ns = sum(x)\nreturn sum(r*x*s)"),
        lambda m: np.arange(m.size) @ m.ravel() * m.sum(),
    ),
    "head": (op("(x[n], *, axis=None, k=3)", "sum(x[:k])"), lambda m: m.ravel()[:3].sum()),
    "head_or_all": (
        op("(x[n], *, axis=None, k=3)", "sum(x[: n if k < 0 else k])"),
        lambda m: m.ravel()[:3].sum(),
    ),
}


@pytest.fixture(scope="module")
def lib():
    return opsmith.build(text=library(**{name: pair[0] for name, pair in DEPENDS_ON_ORDER.items()}))


@pytest.mark.parametrize("name", DEPENDS_ON_ORDER)
def test_a_fortran_ordered_matrix_is_read_in_c_order(lib, name):
    m = np.arange(16.0).reshape(4, 4) ** 2
    assert getattr(lib, name)(np.asfortranarray(m)) == DEPENDS_ON_ORDER[name][1](m)


def records(dtype, width):
    """The rows of the field `z` are `width` and a half complex numbers apart."""
    table = np.zeros(5, [("z", dtype, width), ("t", np.finfo(dtype).dtype)])
    table["z"], table["t"] = np.arange(5 * width).reshape(5, width) % 4 + 1j, 7
    return table


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
@pytest.mark.parametrize("width", [8, 40])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("name", ["sum", "mean", "var", "prod", "cumulative_sum", "count_nonzero"])
def test_a_complex_field_of_records(name, axis, width, dtype):
    z = records(dtype, width)["z"]
    for view in (z, z[::-1]):
        expected = getattr(np, name)(view.copy(), axis=axis)
        np.testing.assert_allclose(getattr(opsmith, name)(view, axis=axis), expected, rtol=1e-5)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_scan_into_a_field_of_records_leaves_the_other_fields(axis, dtype):
    table = records(dtype, 8)
    z = table["z"].copy()
    opsmith.cumulative_sum(z, axis=axis, out=table["z"])
    np.testing.assert_array_equal(table["z"], z.cumsum(axis))
    np.testing.assert_array_equal(table["t"], 7)
