"""Python threads that race to do the same thing. A free-threaded Python runs them truly at once."""

import contextlib
import multiprocessing
import pickle
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import children
from support.declarations import library, op

import opsmith
from opsmith.codegen.locks import generator_lock

THREADS = 6
IS_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
# Under the GIL, more rounds would find nothing more.
ROUNDS = 20_000 if IS_FREE_THREADED else 200


def race(work):
    """What each thread returns. They start together, and each is given its number."""
    barrier = threading.Barrier(THREADS)

    def start(number):
        barrier.wait()
        return work(number)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(start, range(THREADS)))


@pytest.mark.skipif(not IS_FREE_THREADED, reason="needs a free-threaded Python")
def test_nothing_turns_the_gil_on(tmp_path):
    code = """
        import sys
        f = opsmith.build(text=text).f
        f.ufunc(np.ones(3)), f.vjp(np.ones(3), np.ones(3))
        print(sys._is_gil_enabled())
    """
    text = library(f=op("(x)", "exp(x)"))
    assert children.run(code, text, OPSMITH_CACHE_DIR=tmp_path) == "False"


def test_calls_of_one_op():
    x = np.arange(50_000.0)
    totals = race(lambda k: {float(opsmith.sum(opsmith.add(x, k))) for _ in range(ROUNDS // 20)})
    assert totals == [{x.sum() + k * x.size} for k in range(THREADS)]


def test_a_storage_has_one_object_while_others_come_and_go():
    tensor = opsmith.ones(4)
    assert all(race(lambda _: all(tensor.storage is tensor[1:].storage for _ in range(ROUNDS))))
    assert tensor.storage.use_count == 2


def test_a_list_that_changes_while_it_is_read():
    rows = [[0.5] * 20 for _ in range(20)]

    def work(number):
        seen = set()
        for step in range(ROUNDS):
            if number % 2:
                rows[step % 20] = [float("0.5") for _ in range(20)] if step % 50 else 0.5
                rows[step % 20] = row = [float("0.5") for _ in range(20)]
                row.append(row.pop())
            else:
                with contextlib.suppress(IndexError, RuntimeError, ValueError):
                    seen.add(float(opsmith.sum(opsmith.asarray(rows))))
        return seen

    assert set().union(*race(work)) <= {200}
    assert opsmith.asarray(rows).shape == (20, 20)


def test_first_calls_in_several_dtypes(tmp_path, monkeypatch):
    monkeypatch.setenv("OPSMITH_CACHE_DIR", str(tmp_path))
    dtypes = ["float32", "float64"]
    f = opsmith.build(text=library(f=op("(x) -> (a, b)", "a, b = x + 1, x * 3", dtypes))).f

    def work(number):
        x = np.full(3, number, dtypes[number % 2])
        return [result.tolist() for result in (f if number else f.ufunc)(x)]

    assert race(work) == [[[k + 1] * 3, [k * 3] * 3] for k in range(THREADS)]


def test_first_calls_of_functions_that_share_a_helper():
    @opsmith.op(dtypes="float64")
    def inner(x):
        return late(x) + 1

    @opsmith.op(dtypes="float64")
    def outer(x):
        return 2 * inner(x)

    def late(x):
        return x * x

    assert race(lambda k: float((inner, outer)[k % 2](3.0))) == [10, 20] * (THREADS // 2)


@pytest.mark.skipif(not IS_FREE_THREADED, reason="test_build.py has this for the GIL")
def test_builds_of_different_ops_that_share_expressions(tmp_path, monkeypatch):
    monkeypatch.setenv("OPSMITH_CACHE_DIR", str(tmp_path))
    x = np.linspace(0, 1, 40)

    def work(number):
        text = library(f=op("(x[n])", f"{number // 2} + sum(exp(x) * sort(x))"))
        f = pickle.loads(pickle.dumps(opsmith.build(text=text).f))
        return f(x), f.vjp(1.0, x)[0][0]

    expected = [(k // 2 + np.sum(np.exp(x) * x), 1) for k in range(THREADS)]
    np.testing.assert_allclose(race(work), expected)


def exit_once_locked():
    with generator_lock:
        sys.exit(7)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_is_forked_during_a_build_can_build():
    child = multiprocessing.get_context("fork").Process(target=exit_once_locked, daemon=True)
    forking = threading.Thread(target=child.start)
    with generator_lock:
        forking.start()
        forking.join()
    child.join(60)
    assert child.exitcode == 7
