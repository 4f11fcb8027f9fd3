"""Results whose sizes an op computes, for libraries that need them before any element is."""

import pickle

import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr
from support.declarations import library, op

import opsmith as xp

# The formula, its parameters, and the same in NumPy.
CASES = {
    "steps": (op("(x[n])", "x[1:] - x[:-1]"), {}, np.diff),
    "thinned": (op("(x[n], *, step=2)", "x[1::step]"), {"step": 3}, lambda x: x[..., 1::3]),
    "tail": (op("(x[n], *, start=1)", "x[start:]"), {"start": -2}, lambda x: x[..., -2:]),
    "corner": (op("(m[r, c])", "m[1:, 2:]"), {}, lambda m: m[1:, 2:]),
    "half": (
        op("(x[n]) -> y[n // 2]", "y[:] = x[:n // 2]"),
        {},
        lambda x: x[..., : x.shape[1] // 2],
    ),
    "called": (op("(x[n]) -> y[_most(n)]", "y[:] = x[:-1]"), {}, lambda x: x[..., :-1]),
    "rooted": (
        op("(x[n]) -> y[int64(sqrt(float64(n)))]", "y[:] = x[0]"),
        {},
        lambda x: x[:, :1] * np.ones(int(x.shape[1] ** 0.5)),
    ),
}
VALUES = np.arange(45.0).reshape(5, 9) ** 2


@pytest.fixture(scope="module")
def lib():
    ops = {name: case[0] for name, case in CASES.items()}
    return xp.build(text=library(**ops, _most=op("(n)", "n - 1", "int64")))


@pytest.fixture(params=["as built", "as 0.1.0 built it"])
def any_lib(request, lib, monkeypatch):
    if request.param != "as built":
        monkeypatch.setattr(lib._library, "size_expressions", {})
    return lib


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize("name", CASES)
def test_dask_knows_the_shape(any_lib, name):
    _, parameters, reference = CASES[name]
    result = getattr(any_lib, name)(da.from_array(VALUES, 2), **parameters)
    assert result.shape == reference(VALUES).shape
    np.testing.assert_array_equal(result.compute(), reference(VALUES))


@pytest.mark.parametrize("name", CASES)
def test_dask_with_chunks_of_unknown_size(any_lib, name):
    _, parameters, reference = CASES[name]
    x, function = da.from_array(VALUES, 2), getattr(any_lib, name)
    some_rows, some_columns = x[x[:, 0] > 0], x[:, x[0] > 0]
    if name != "corner":  # whose unknown rows are part of its matrix
        assert function(some_rows, **parameters).shape[1] == reference(VALUES).shape[1]
    for unknown, values in ((some_rows, VALUES[1:]), (some_columns, VALUES[:, 1:])):
        np.testing.assert_array_equal(function(unknown, **parameters).compute(), reference(values))


def test_xarray_names_the_dimensions(lib):
    table = xr.DataArray(VALUES, dims=("place", "time"))
    xr.testing.assert_equal(lib.steps(table), table.diff("time"))
    assert lib.corner(table).dims == ("result_dim0", "result_dim1")


def test_a_ufunc_tells_unnamed_sizes_apart(any_lib):
    np.testing.assert_array_equal(any_lib.corner.ufunc(VALUES), VALUES[1:, 2:])


def test_an_unnamed_size_that_needs_a_parameter_rules_out_a_ufunc(lib):
    with pytest.raises(TypeError, match="tail can't be a ufunc.*parameter 'start'"):
        lib.tail.ufunc(VALUES, 2)


@pytest.mark.parametrize("name", CASES)
def test_torch_knows_the_shape_from_symbols(any_lib, name):
    torch = pytest.importorskip("torch")
    from torch.fx.experimental.proxy_tensor import make_fx

    _, parameters, reference = CASES[name]

    def function(x):
        return x.new_zeros(getattr(any_lib, name)(x, **parameters).shape)

    graph = make_fx(function, tracing_mode="symbolic")(torch.tensor(VALUES))
    assert graph(torch.tensor(VALUES)).shape == reference(VALUES).shape
    is_named = "->" in CASES[name][0]["signature"]
    if name == "half" or (any_lib._library.size_expressions and (name == "called" or not is_named)):
        larger = np.ones((7, 20))
        assert graph(torch.tensor(larger)).shape == reference(larger).shape


def test_export_keeps_a_computed_length_dynamic(lib):
    torch = pytest.importorskip("torch")

    class Model(torch.nn.Module):
        def forward(self, x):
            return lib.steps(x) + x[1:] + xp.cumulative_sum(x, include_initial=True)[2:]

    length = torch.export.Dim("length", min=4)
    program = torch.export.export(Model(), (torch.ones(5).double(),), dynamic_shapes=({0: length},))
    x = torch.arange(8.0).double()
    torch.testing.assert_close(program.module()(x), x.diff() + x[1:] + x.cumsum(0)[1:])


def test_a_task_that_version_0_1_0_pickled_loads():
    task = xp.sin(da.zeros(2)).dask.layers.popitem()[1].task.func
    data = pickle.dumps(task, protocol=0).replace(b"runtime.interop.", b"runtime.ecosystem.")
    assert b"opsmith.runtime.ecosystem.calls" in data
    assert pickle.loads(data)(np.zeros(2)).tolist() == [0, 0]
