"""The derivatives of a compiled package: in Python, and as C functions."""

import importlib
import shutil
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import children

import opsmith
from opsmith.codegen.cli import main

pytestmark = pytest.mark.slow

DECLARED = """\
library: slopes
import: [../common/powers.yaml]
extern: {headers: [gain.h], sources: [gain.c]}
ops:
  steps:
    signature: (x[n], w=None, *, lag=1) -> y[n - lag]
    dtypes: [float64]
    formula: |
      for i in range(n - lag):
          y[i] = cube(x[i + lag]) - (x[i] if w is None else w * x[i])
  steps_vjp: {signature: (x), dtypes: [float64], formula: x * x * _gain(1.0)}
  pick: {signature: "(table[n], j)", dtypes: [float64], types: {j: int64}, formula: "table[j]"}
  _gain: {signature: (x), dtypes: [float64], c: "result = x * gain_factor();", grad: pass}
  opaque: {signature: (x), dtypes: [float64], c: "result = x;"}
"""
FILES = {
    "common/powers.yaml": "ops: {cube: {signature: (x), formula: x * x * x}}",
    "project/gain.h": "double gain_factor(void);\n",
    "project/gain.c": '#include "gain.h"\ndouble gain_factor(void) { return 3; }\n',
    "project/slopes.yaml": DECLARED,
}
X = np.array([1.0, 2.0, 3.0])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Of the package, whose sources are gone."""
    sources, built = tmp_path_factory.mktemp("sources"), tmp_path_factory.mktemp("built")
    for name, text in FILES.items():
        (sources / name).parent.mkdir(exist_ok=True)
        (sources / name).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPSMITH_TARGETS", "baseline")
        assert main(["build", str(sources / "project/slopes.yaml"), "-o", str(built)]) == 0
    shutil.rmtree(sources)
    return built


@pytest.fixture(scope="module")
def slopes(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("slopes")
    del sys.modules["slopes"], sys.modules["slopes._ffi"]


def run(folder, code, **environment):
    setup = f"import sys\nsys.path.insert(0, {str(folder)!r})\nimport slopes\nif True:"
    return children.run(setup + code, **environment)


def test_first_derivatives_need_no_compiler(folder):
    code = """
        x, n = np.array([1.0, 2.0, 3.0]), 10**6
        print(slopes.steps.vjp(1.0, x, 2.0, wrt="w")[1], slopes.steps.jvp((None, 1.0), x, 2.0))
        print(*slopes.steps.value_and_grad(x, wrt="x"), *opsmith.square.value_and_grad(x, wrt="x"))
        print(slopes.pick.vjp(1.0, np.ones(n), np.arange(n) // 2)[0][0], "yaml" in sys.modules)
    """
    printed = run(folder, code, CC="/nonexistent").splitlines()
    assert printed == ["-3.0 [-1. -2.]", "32.0 [-1. 11. 27.] 14.0 [2. 4. 6.]", "2.0 False"]


def test_a_higher_derivative_is_compiled_from_what_the_package_carries(slopes):
    assert_array_equal(slopes.steps.hessian(X), np.diag([0, 12, 18]))
    assert slopes.steps_vjp.hessian(5.0) == 6


def test_a_c_body_has_no_derivative_of_any_kind(slopes):
    for call in (slopes.opaque.hessian, slopes.opaque.value_and_grad):
        with pytest.raises(NotImplementedError, match="C body of opaque"):
            call(X)
    assert not hasattr(slopes.lib, "slopes_opaque_tensor_vjp")


def test_a_package_without_its_declaration_has_only_first_derivatives(folder, tmp_path):
    shutil.copytree(folder / "slopes", tmp_path / "slopes", ignore=lambda *_: ["_declaration.zip"])
    code = """
        print(slopes.steps_vjp.jvp((1.0,), 2.0).item())
        try: slopes.steps_vjp.hessian(2.0)
        except NotImplementedError as error: print(error)
    """
    first, message = run(tmp_path, code).splitlines()
    assert first == "12.0" and "no declaration" in message and "build it again" in message


def test_flat_functions_give_both_modes(slopes):
    lib, ffi = slopes.lib, slopes.ffi
    x, w, c = (ffi.new("double[]", values) for values in ([1, 2, 3], [2], [1, 10]))
    d_x, d_w, d_y = ffi.new("double[3]"), ffi.new("double[1]"), ffi.new("double[2]")
    assert lib.slopes_steps_float64_vjp(3, c, x, w, 1, d_x, d_w) == 0
    assert (list(d_x), list(d_w)) == ([-2, -8, 270], [-21])
    assert lib.slopes_steps_float64_jvp(3, ffi.NULL, w, x, w, 1, d_y) == 0
    assert list(d_y) == [-2, -4]
    assert lib.slopes_steps_float64_vjp(3, c, x, ffi.NULL, 2, x, ffi.NULL) == 0
    assert list(x) == [-1, 0, 27]
    assert lib.slopes_steps_float64_vjp(3, c, x, w, 4, d_x, d_w) != 0
    assert lib.slopes_steps_float64_vjp(3, c, ffi.NULL, w, 1, d_x, d_w) != 0
    assert ffi.string(lib.slopes_opsmith_error()) == b"steps.vjp: an array is NULL"
    assert lib.slopes_steps_vjp_float64_vjp(1, w, w, d_w) == 0 and d_w[0] == 24


def pointer(values):
    return opsmith.to_pointer(opsmith.asarray(values))


def test_functions_on_tensors_broadcast_and_sum(slopes):
    lib, ffi = slopes.lib, slopes.ffi
    columns, w = np.stack([X, -X], 1), pointer(2.0)
    x, d_x, d_w, d_y = pointer(columns), *(ffi.new("opsmith_tensor **") for _ in range(3))
    assert lib.slopes_steps_tensor_vjp(pointer([[1, 0], [10, 1]]), x, w, 1, 0, d_x, d_w) == 0
    assert opsmith.from_pointer(d_x[0]).tolist() == [[-2, 0], [-8, -2], [270, 27]]
    assert opsmith.from_pointer(d_w[0]).item() == -19
    assert lib.slopes_steps_tensor_jvp(ffi.NULL, w, x, w, 1, 0, d_y) == 0
    assert opsmith.from_pointer(d_y[0]).tolist() == [[-2, 2], [-4, 4]]
    in_place = ffi.new("opsmith_tensor **", ffi.cast("opsmith_tensor *", x))
    assert lib.slopes_steps_tensor_vjp(w, x, ffi.NULL, 1, 0, in_place, ffi.NULL) == 0
    assert columns.tolist() == [[-2, -2], [22, 22], [54, 54]]
    assert lib.slopes_steps_tensor_vjp(x, x, w, 1, 0, in_place, ffi.NULL) != 0
    assert b"the cotangent has shape (3, 2)" in ffi.string(lib.slopes_opsmith_error())


def test_a_function_on_tensors_shares_a_table(slopes):
    j = np.random.default_rng(0).integers(10**5, size=(50_000, 2))
    place = slopes.ffi.new("opsmith_tensor **")
    arguments = pointer(1.0), pointer(np.ones((2, 10**5))), pointer(j)
    assert slopes.lib.slopes_pick_tensor_vjp(*arguments, -1, False, place) == 0
    expected = [np.bincount(column, minlength=10**5) for column in j.T]
    assert_array_equal(opsmith.from_pointer(place[0]), expected)
