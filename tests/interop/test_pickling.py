"""Ops sent to other processes, which have neither the declaration's files nor our cache."""

import asyncio
import copy
import inspect
import multiprocessing
import operator
import os
import pickle
import shutil
import subprocess
import sys

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster, Worker
from support import children

import opsmith as xp
from opsmith.runtime.pickling import restore_library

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
LONE = "ops: {square: {signature: (x), dtypes: float64, formula: x * x}}"
LAZY = """
ops:
  square: {doc: Squares., signature: "(x, *, scale=1.0)", formula: scale * x * x}
  halves: {signature: "(x[n]) -> y[n // 2]", formula: "y = x[: n // 2]"}
"""
SCHEDULER = """
import asyncio
from distributed import Scheduler

async def serve():
    async with Scheduler(host="127.0.0.1", port=0, dashboard_address=None) as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()

asyncio.run(serve())
"""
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


def test_a_process_with_no_compiler_loads_ops_and_sends_them_on(lib, tmp_path):
    lone, lazy = xp.build(text=LONE), xp.build(text=LAZY)
    sent = [lib, lib.tripled, lib.tripled.ufunc, lib.plus, lone.square, lazy.square]
    code = """
        import inspect, pickle
        things = pickle.loads(text)
        assert not any(hasattr(thing, "func") for thing in things) and repr(things)
        print(repr(things[-1].__doc__), inspect.signature(things[-1]))
        print(pickle.dumps(things).hex())
        for function in things[1:]:
            try:
                function(1.0)
            except opsmith.BuildError as error:
                print(str(error).split(":")[0])
    """
    options = {"CC": "no-such-compiler", "OPSMITH_CACHE_DIR": tmp_path / "cache"}
    described, returned, *errors = children.run(code, pickle.dumps(sent), **options).splitlines()
    assert described == f"{lazy.square.__doc__!r} {inspect.signature(lazy.square)}"
    assert list(map(id, pickle.loads(bytes.fromhex(returned)))) == list(map(id, sent))
    assert errors == ["no C compiler"] * 5
    assert not list(tmp_path.glob("cache/libraries"))


def test_a_received_op_does_all_that_a_built_one_does(lib, tmp_path):
    lazy = xp.build(text=LAZY)
    (tmp_path / "caller.py").write_text("def twice(x):\n    return 2 * square(x)\n")
    code = f"""
        import pickle, sys
        square, halves, ufunc, ends, library = pickle.loads(text)
        assert pickle.loads(text)[0] is square
        sys.path.append({str(tmp_path)!r})
        import caller
        caller.square = square
        x = np.array([1.0, 2.0])
        assert opsmith.op(caller.twice)(x).tolist() == [2, 8]
        assert square.vjp(np.ones(2), x)[0].tolist() == [2, 4]
        assert square(x.astype(np.float32), scale=2).tolist() == [2, 8]
        assert halves(x).tolist() == [1]
        assert isinstance(ufunc, np.ufunc) and ufunc.__doc__ == {lib.tripled.ufunc.__doc__!r}
        assert ufunc.nin == 1 and ufunc(x).tolist() == [3, 6]
        print(ends(x).last, library.plus(1), hasattr(library, "minus"))
    """
    sent = pickle.dumps((lazy.square, lazy.halves, lib.tripled.ufunc, lib.ends, lib))
    assert children.run(code, sent, cpu_seconds=60) == "2.0 3 False"


def test_a_pickle_of_the_first_release_still_loads():
    library = xp.build(text=LONE)

    class AsReleased:
        def __reduce__(self):
            return restore_library, (library.__name__, library.__recipe__)

    code = "import pickle; print(getattr(pickle.loads(text), 'square')(3.0))"
    assert children.run(code, pickle.dumps(AsReleased())) == "9.0"


@pytest.mark.slow
def test_a_dask_scheduler_needs_no_compiler(lib):
    async def compute(address):
        x = da.from_array(VALUES, chunks=2)
        closure = x.map_blocks(lambda block: lib.tripled(block), dtype=float)
        arrays = [lib.tripled(x), lib.tripled.ufunc(x), closure, 3 * lib.ends(x[..., None]).last]
        worker = Worker(address, host="127.0.0.1")
        async with worker, Client(address, asynchronous=True) as client:
            return await client.gather(client.compute(arrays))

    command = [sys.executable, "-c", SCHEDULER]
    environment = os.environ | {"CC": "no-such-compiler"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as scheduler:
        try:
            address = scheduler.stdout.readline().strip()
            results = asyncio.run(asyncio.wait_for(compute(address), 120))
        finally:
            scheduler.kill()
    assert [result.tolist() for result in results] == [(3 * VALUES).tolist()] * 4
