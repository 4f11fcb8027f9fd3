"""The pool under Python threads and fork, and what long use leaves behind in the process."""

import contextlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opsmith


@pytest.fixture(autouse=True)
def keep_thread_count():
    before = opsmith.get_num_threads()
    yield
    opsmith.set_num_threads(before)


def run_python(script, **environment):
    inherited = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    command = [sys.executable, "-c", script]
    done = subprocess.run(
        command, env=inherited | environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize(
    ("environment", "count"),
    [
        ({"OPSMITH_NUM_THREADS": "5", "OMP_NUM_THREADS": "3"}, "5"),
        ({"OPSMITH_NUM_THREADS": "", "OMP_NUM_THREADS": "3,2"}, "3"),
        ({}, "1"),
    ],
)
def test_default_thread_count(environment, count):
    script = """
import os
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
import opsmith
print(opsmith.get_num_threads())
"""
    assert run_python(script, **environment) == count


def test_bits_do_not_depend_on_the_thread_count():
    x = np.random.default_rng(1).normal(size=(701, 1103)).astype(np.float32)

    def compute(threads):
        opsmith.set_num_threads(threads)
        results = [opsmith.exp(x), opsmith.sum(x.reshape(-1)[:-1].reshape(2, -1), axis=1)]
        for rows in (x, x.T, x[::2, ::3]):
            results += [opsmith.sum(rows, axis=axis) for axis in (None, 0, 1)]
            results += [opsmith.var(rows, axis=0), opsmith.softmax(rows, axis=0)]
        return [result.tobytes() for result in results]

    assert compute(1) == compute(2) == compute(7)


def test_eight_python_threads_at_once():
    opsmith.set_num_threads(3)
    x = np.arange(200_000.0)
    shared = opsmith.asarray(x)

    def work(number):
        for _ in range(25):
            assert np.array_equal(shared[number:] * number, x[number:] * number)
            assert float(opsmith.sum(shared)) == 199_999 * 100_000
            with pytest.raises(ValueError, match=rf"\({number},\)"):
                shared + shared[:number]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(2, 10)))
    assert shared.storage.use_count == opsmith.asarray(x).storage.use_count


def test_fork_while_the_pool_is_busy():
    script = """
import os, signal, threading
import numpy as np, opsmith

x = np.linspace(0, 1, 300_000)
want = opsmith.exp(x)
stop = threading.Event()

def keep_busy():
    while not stop.is_set():
        opsmith.exp(x)

thread = threading.Thread(target=keep_busy)
thread.start()
statuses = set()
for _ in range(20):
    child = os.fork()
    if not child:
        signal.alarm(60)
        right = np.array_equal(opsmith.exp(x), want)
        os._exit(0 if right and len(os.listdir("/proc/self/task")) > 1 else 1)
    statuses.add(os.waitpid(child, 0)[1])
stop.set()
thread.join()
print(statuses, np.array_equal(opsmith.exp(x), want))
"""
    assert run_python(script, OPSMITH_NUM_THREADS="3") == "{0} True"


def test_loading_leaves_the_floating_point_mode_alone():
    script = """
import struct

def probe(tiny=5e-324, third=1.0 / 3):
    return struct.pack("4d", tiny * 3, 2.3e-308 * third, third + 1e-30, third - 1e-30)

before = probe()
import opsmith
lib = opsmith.build(text="ops: {half: {signature: (x), dtypes: float64, formula: x / 2}}")
print(lib.half(opsmith.zeros(1_000_000) + 2e-323)[-1].item(), probe() == before)
"""
    fast_math = os.environ.get("CFLAGS", "") + " -ffast-math"
    assert run_python(script, CFLAGS=fast_math) == "1e-323 True"


def resident_nbytes():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer holds on to freed memory")
def test_a_million_calls_leave_memory_and_counts_flat():
    array = np.arange(12.0).reshape(3, 4)
    x, small = opsmith.asarray(array.copy()), opsmith.asarray(np.ones(3, np.int8))
    calls = [
        lambda: x + x,
        lambda: opsmith.add(array, 1.5),
        lambda: opsmith.maximum(x, x[::-1], out=x),
        lambda: opsmith.sum(x, axis=(0, 1), dtype=opsmith.int8),
        lambda: opsmith.astype(x.T, opsmith.float32),
        lambda: np.from_dlpack(x[1]),
        lambda: x + small,
        lambda: small + 300,
        lambda: opsmith.add(array, x, out=small),
        lambda: opsmith.max(x[:0], axis=0),
    ]

    def measure_after(rounds):
        for call in calls:
            for _ in range(rounds):
                with contextlib.suppress(ValueError, TypeError, OverflowError):
                    call()
        counts = [*map(sys.getrefcount, (array, x, small, x.dtype)), x.storage.use_count]
        return counts, resident_nbytes()

    counts_before, nbytes_before = measure_after(1000)
    counts, nbytes = measure_after(100_000)
    assert counts == counts_before
    assert nbytes - nbytes_before < 1_000_000  # one call in ten leaking 16 bytes would exceed this


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer holds on to freed memory")
def test_the_cache_of_freed_blocks_is_bounded():
    before = resident_nbytes()
    tensors = [opsmith.empty(2**26, dtype=opsmith.uint8) for _ in range(6)]
    while tensors:
        tensors.pop()[::4096] = 1
    assert resident_nbytes() - before < 270 * 2**20
