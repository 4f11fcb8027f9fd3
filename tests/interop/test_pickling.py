"""Ops sent to other processes, which have neither the declaration's files nor our cache."""

import copy
import multiprocessing
import operator
import pickle
import shutil

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster

import opsmith as xp

FILES = {
    "ops/scaled.yaml": """
extern: {headers: [triple.h], sources: [../c/triple.c], include_dirs: [../c]}
ops:
  tripled: {signature: (x), dtypes: float64, c: "result = triple(x);"}
  ends:
    signature: (x[n]) -> (first, last)
    dtypes: float64
    formula: first, last = x[0], x[-1]
  plus: {signature: "(a, b=2)", native: operator.add}
""",
    "c/triple.h": "double triple(double x);\n",
    "c/triple.c": '#include "triple.h"\ndouble triple(double x) { return 3 * x; }\n',
}
VALUES = np.arange(12.0).reshape(3, 4)


@pytest.fixture(scope="module")
def lib(tmp_path_factory):
    folder = tmp_path_factory.mktemp("declaration")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    library = xp.build(folder / "ops/scaled.yaml")
    shutil.rmtree(folder)
    return library


@pytest.fixture
def other_cache(lib, tmp_path, monkeypatch):
    monkeypatch.setenv("OPSMITH_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_an_installed_op_pickles_by_name():
    data = pickle.dumps(xp.add)
    assert pickle.loads(data) is copy.deepcopy(xp.add) is xp.add and len(data) < 100


def test_in_one_process_an_op_comes_back_as_itself(lib):
    for thing in (lib, lib.tripled, lib.tripled.ufunc):
        assert pickle.loads(pickle.dumps(thing)) is copy.deepcopy(thing) is thing


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(lib, other_cache, method):
    functions = [lib.tripled, lib.tripled.ufunc, lib.ends, xp.negative]
    with multiprocessing.get_context(method).Pool(1) as pool:
        pending = pool.starmap_async(operator.call, [(f, VALUES) for f in functions])
        direct, through_ufunc, ends, negated = pending.get(timeout=120)
    assert direct.tolist() == through_ufunc.tolist() == (-3 * negated).tolist()
    assert (ends.first.tolist(), ends.last.tolist()) == ([0, 4, 8], [3, 7, 11])


def test_a_cluster_of_processes(lib, other_cache):
    x = da.from_array(VALUES, chunks=2)
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
        closure = x.map_blocks(lambda block: lib.tripled(block), dtype=float)
        *tripled, last = da.compute(lib.tripled(x), lib.tripled.ufunc(x), closure, lib.ends(x).last)
    for result in tripled:
        np.testing.assert_array_equal(result, 3 * VALUES)
    assert last.tolist() == [3, 7, 11]
    assert any(other_cache.rglob("_kernels.so"))


def test_a_native_op_carries_its_declaration_too(lib):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply_async(lib.plus, (5,)).get(timeout=120) == 7
