"""A package that the first release compiled, with op table version 1, runs on today's runtime."""

import os
import subprocess
import sys

import pytest
from support import children
from support.declarations import library, op
from support.paths import ROOT

pytestmark = pytest.mark.slow

RELEASE = "3ea6409"
OPS = library(
    cube=op("(x, *, shift=0.0)", "x**3 + shift", ["float16", "float32", "float64"]),
    energy=op("(x[n], *, axis=None)", "sum(x * x)", ["float64", "complex128"]),
    first_row=op("(m[r, c])", "sum(m[0])"),
    pick=op("(table[n], j)", "table[j]", types={"j": "int64"}),
)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """The folder of the package `released`. The generator needs nothing compiled."""
    source, folder = tmp_path_factory.mktemp("release"), tmp_path_factory.mktemp("packages")
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
    (source / "released.yaml").write_text(OPS)
    subprocess.run(
        [sys.executable, "-m", "codegen", "build", "released.yaml", "-o", folder],
        cwd=source,
        env=os.environ | {"OPSMITH_TARGETS": "baseline", "OPSMITH_CACHE_DIR": f"{source}/cache"},
        check=True,
    )
    return folder


def run(packages, code, threads=1):
    setup = f"import sys\nsys.path.insert(0, {str(packages)!r})\nimport released\nif True:"
    return children.run(setup + code, OPSMITH_NUM_THREADS=threads)


def test_its_table_is_of_version_1(packages):
    code = """
        import ctypes
        kernels = ctypes.CDLL(f"{released.__path__[0]}/_kernels.so")
        print(ctypes.c_uint32.in_dll(kernels, "released_opsmith_table").value)
    """
    assert run(packages, code) == "1"


@pytest.mark.parametrize("threads", [1, 3])
def test_its_ops_gradients_and_ufuncs_run(packages, threads):
    code = """
        from numpy.testing import assert_array_equal as check, assert_raises
        x = np.arange(10.0**6).reshape(1000, 1000) % 7
        for dtype in (np.float16, np.float32, np.float64):
            check(released.cube(x.astype(dtype), shift=1), x**3 + 1)
        check(released.cube.ufunc(x, 1.0), x**3 + 1)
        check(released.cube.vjp(np.ones_like(x), x)[0], 3 * x**2)
        for axis in (None, 0, 1):
            check(released.energy(x, axis=axis), (x * x).sum(axis))
        check(released.energy(x[:, :-1].astype(np.uint8)), (x * x)[:, :-1].sum())
        check(released.energy.ufunc(x), (x * x).sum(1))
        check(released.energy.vjp(1.0, x)[0], 2 * x)
        check(released.pick(x.astype(np.float32), [[1], [5]]), x[:, [1, 5]].T)
        assert_raises(IndexError, released.pick, x, 1000)
    """
    run(packages, code, threads)


def test_it_has_what_follows_from_vjp_and_says_how_to_get_the_rest(packages):
    code = """
        print(*released.energy.value_and_grad(np.array([1.0, 2.0]), wrt="x"))
        print(released.pick.vjp(1.0, np.ones(100), np.zeros(7, int))[0][0])
        for call in (lambda: released.cube.jvp((1.0,), 2.0), lambda: released.cube.hessian(2.0)):
            try: call()
            except NotImplementedError as error: print("build it again" in str(error))
    """
    assert run(packages, code).splitlines() == ["5.0 [2. 4.]", "7.0", "True", "True"]


def test_its_ops_pair_labels(packages):
    pytest.importorskip("xarray")
    code = """
        import xarray as xr
        x = xr.DataArray(np.arange(6.0).reshape(2, 3), dims=("a", "b"))
        energy = released.energy(x, axis=0)
        print(energy.dims, energy.values.tolist(), float(released.pick(x[1], 2)))
    """
    assert run(packages, code) == "('b',) [9.0, 17.0, 29.0] 5.0"


def test_its_ops_run_in_jax(packages):
    pytest.importorskip("jax")
    code = """if True:
        import jax, released
        x = jax.numpy.arange(3.0)
        slopes = jax.jit(jax.vmap(jax.grad(lambda x, s: released.cube(x, shift=s))))(x, x)
        print(slopes.tolist(), jax.grad(released.pick)(x, 1).tolist(), released.energy(x))
        try:
            jax.jvp(released.cube, (x,), (x,))
        except NotImplementedError as error:
            print("build it again" in str(error))
    """
    # Not through `children`, whose limit on addresses is too low for XLA.
    output = subprocess.check_output([sys.executable, "-c", code], cwd=packages, text=True)
    assert output == "[0.0, 3.0, 12.0] [0.0, 1.0, 0.0] 5.0\nTrue\n"


def test_the_runtime_mends_its_layout_faults(packages):
    code = """
        z = np.ones(3, [("z", complex, 8), ("t", float)])["z"]
        m = np.asfortranarray(np.arange(12.0).reshape(3, 4))
        print(released.energy(z, axis=0).real.tolist(), released.first_row(m))
    """
    assert run(packages, code) == f"{[3.0] * 8} 6.0"


@pytest.mark.parametrize("threads", [1, 3])
def test_it_stops_between_blocks(packages, threads):
    code = """
        import signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            released.energy(np.broadcast_to(np.ones(10**6), (10**7, 10**6)), axis=1)
        except KeyboardInterrupt:
            print(released.cube(2.0))
    """
    assert run(packages, code, threads) == "8.0"
