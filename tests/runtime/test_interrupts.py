"""Ctrl-C, and signal handlers in general, during calls that would otherwise run for hours.

Each child has a limit on its CPU time, so a call that doesn't stop fails its test.
"""

import signal

import pytest
from support import children
from support.declarations import library, op

import opsmith

STEP = "x = 3.9 * x * (1 - x)"
COUNTED = {"types": {"k": "int64"}}
OPS = library(
    chaos=op(
        "(x, *, steps=1)",
        f"for i in range(steps):\n    {STEP}\nreturn x",
        ["float16", "float32", "float64"],
        grad=f"for i in range(steps):\n    {STEP}\nd_x = x * d_result",
    ),
    each=op("(x, k)", f"for i in range(k):\n    {STEP}\nreturn x", **COUNTED),
    until=op(
        "(x, *, steps=1)",
        f"for i in range(steps):\n    {STEP}\n    if x > 2:\n        break\nreturn x",
    ),
    nested=op(
        "(x, *, a=1, b=1)",
        f"""
        for i in range(a):
            for j in range(a):
                for k in range(a):
                    x = 1 - x
                    for m in range(b):
                        {STEP}
        return x
        """,
    ),
    fixed=op(
        "(x)",
        "".join(f"{'    ' * d}for i{d} in range(50):\n" for d in range(8))
        + f"{'    ' * 8}{STEP}\nreturn x",
    ),
    pair=op("(x, y)", "for i in range(1000):\n    x = 3.9 * x * (1 - x) * y\nreturn x"),
    series=op("(x, k)", "sum(x / (arange(k) + 1))", **COUNTED),
    sines=op(
        "(x[n], *, steps=1)",
        "s = 0.0\nfor i in range(steps):\n    s += sum(sin(arange(n) + s))\nreturn s",
    ),
    smooth=op(
        "(x[n], *, steps=1) -> y[n]",
        "y[:] = x\nfor i in range(steps):\n    y[:] = 3.9 * y * (1 - y)",
    ),
    checked=op("(x, k)", f"assert x > 0\nfor i in range(k):\n    {STEP}\nreturn x", **COUNTED),
    columns=op(
        "(x[n], *, steps=1)",
        """
        s = 0.0
        for k in range(steps):
            for i in range(n):
                s = s / 2 + x[i]
        return s
        """,
    ),
    dense=op("(x[k], w[k, n])", "sum(x @ w)"),
    in_c={
        "signature": "(x)",
        "dtypes": "float64",
        "c": "result = x; for (int i = 0; i < 50000; i++) result = 3.9 * result * (1 - result);",
    },
)

SETUP = """
import signal
lib = opsmith.build(text=text)
lib.chaos.vjp(np.ones(1), np.ones(1))  # builds the gradient
lib.dense(np.ones(1), np.ones((1, 1)))
FOREVER = 10**13

def repeated(value, *shape):
    return np.broadcast_to(value, shape)

def interrupt_after(seconds, handler=signal.default_int_handler):
    signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, seconds)
"""

ENDLESS_CALLS = [
    "lib.chaos(0.3, steps=FOREVER)",
    "lib.chaos(np.full(100, 0.3, np.float16), steps=FOREVER)",
    "lib.chaos(np.full(10**6, 0.3, np.float16), steps=10**5)",
    "lib.chaos.vjp(np.ones(1), np.full(1, 0.3), steps=FOREVER)",
    "lib.until(0.3, steps=FOREVER)",
    "lib.nested(0.3, a=1000, b=1000)",
    "lib.nested(0.3, a=10**6, b=0)",
    "lib.fixed(0.3)",
    "lib.each(np.full(10**6, 0.3), 10**6)",
    # The calling thread does the first elements, and then waits for the one with the last.
    "lib.each(np.full(10**6, 0.3), np.r_[np.full(10**6 - 1, 30), FOREVER])",
    "lib.checked(np.full(10**6, 0.3), 10**6)",
    "lib.series(1.0, FOREVER)",
    "lib.series(np.ones(10**6), 10**6)",
    "lib.sines(np.ones(10**5), steps=FOREVER)",
    "lib.smooth(np.full(10**5, 0.3), steps=FOREVER)",
    "lib.smooth(np.full((10**5, 3), 0.3), steps=10**7)",
    "lib.columns(np.ones((100, 100)), axis=0, steps=FOREVER)",
    "lib.in_c(np.full(10**6, 0.3))",
    "lib.dense(repeated(np.ones(2000), 10**6, 2000), np.ones((2000, 2000)))",
    "opsmith.sum(repeated(np.ones(10**6), 10**7, 10**6), axis=1)",
    "opsmith.sum(repeated(np.ones(100), FOREVER, 100), axis=0)",
    "opsmith.sum(repeated(1.0, FOREVER))",
    "opsmith.var(repeated(np.uint8(1), 2, FOREVER), axis=1)",
    "opsmith.prod(repeated(1.0, FOREVER))",
    "opsmith.multiply.vjp(1.0, np.ones((10**6, 1)), np.ones(10**6))",
    "lib.chaos.ufunc(0.3, FOREVER)",
    "lib.each.ufunc(np.full(10**6, 0.3), 10**6)",
    "lib.pair.ufunc.reduce(repeated(1.0, FOREVER))",
    "opsmith.add.ufunc.reduce(repeated(1.0, FOREVER))",
    "opsmith.add.ufunc.reduce(repeated(np.float32(1), FOREVER), dtype=float)",
    "opsmith.add.ufunc.reduce(repeated(np.ones(100), FOREVER, 100))",
]


@pytest.fixture(scope="module")
def ops():
    """Builds them here, so that the children find them in the cache."""
    opsmith.build(text=OPS).chaos.vjp(1.0, 1.0)
    opsmith.build(text=OPS).dense([1.0], [[1.0]])
    return OPS


def run(code, ops, threads):
    return children.run(f"{SETUP}\nif True:{code}", ops, OPSMITH_NUM_THREADS=threads)


@pytest.mark.parametrize("threads", [1, 3])
def test_every_kind_of_call_stops_and_the_next_one_works(ops, threads):
    code = f"""
        import sys
        for call in {ENDLESS_CALLS!r}:
            print(call, file=sys.stderr, flush=True)
            try:
                interrupt_after(0.05)
                eval(compile(call, "call", "eval"))
            except KeyboardInterrupt:
                assert opsmith.sum(opsmith.add(np.ones(10**6), 1)) == 2 * 10**6
                print("stopped")
    """
    assert run(code, ops, threads).split() == ["stopped"] * len(ENDLESS_CALLS)


def test_ctrl_c_from_outside(ops):
    code = "f = opsmith.build(text=text).chaos\nprint(flush=True)\nf(0.3, steps=10**13)"
    with children.start(code, ops) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in child.communicate()[1]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_handler_may_call_ops_and_return_or_raise_its_own_exception(ops, threads):
    code = """
        sums = []
        def handler(*_):
            sums.append(int(opsmith.sum(np.ones(10**6))))
            if len(sums) == 3:
                raise ValueError("enough")
            interrupt_after(0.01, handler)
        interrupt_after(0.05, handler)
        try:
            lib.chaos(np.full(10**6, 0.3), steps=FOREVER)
        except ValueError as error:
            print(error, sums)
    """
    assert run(code, ops, threads) == "enough [1000000, 1000000, 1000000]"


@pytest.mark.parametrize("threads", [1, 3])
def test_a_call_that_handlers_break_into_gives_its_usual_result(ops, threads):
    code = """
        def handler(*_):
            opsmith.sum(np.ones(10**6))
            interrupt_after(0.01, handler)
        handler()
        total = opsmith.sum(repeated(np.arange(1000.0), 10**6, 1000))
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        print(int(total))
    """
    assert run(code, ops, threads) == str(10**6 * sum(range(1000)))


@pytest.mark.parametrize("call", ["lib.chaos(0.3, steps=FOREVER)", "lib.chaos.ufunc(0.3, FOREVER)"])
def test_a_call_that_seemed_brief_lets_other_threads_run(ops, call):
    code = f"""
        import _thread, threading
        threading.Thread(target=lambda: {call}, daemon=True).start()
        threading.Timer(0.1, _thread.interrupt_main).start()
        try:
            {call}
        except KeyboardInterrupt:
            print("stopped")
    """
    assert run(code, ops, 1) == "stopped"


@pytest.mark.parametrize(
    "statement",
    [
        "target[...] = 1",
        "target[...] = repeated(np.float32(1), size)",
        "target[1:] = target[:-1]",
        "target[repeated(True, size)] = 1",
        "opsmith.add(repeated(np.uint8(1), size), 0, out=target)",
        "opsmith.astype(repeated(True, size), opsmith.uint8)",
    ],
)
def test_a_large_copy_stops_part_way(ops, statement):
    """Untouched pages cost nothing, so the peak shows how far the copy came."""
    code = f"""
        size = 1 << 29
        target = opsmith.asarray(np.zeros(size, np.uint8))
        def copy():
            try:
                interrupt_after(0.002)
                {statement}
            except KeyboardInterrupt:
                print("stopped")
        print(extra_bytes(copy) < size * 0.9)
    """
    assert run(code, ops, 1).split() == ["stopped", "True"]


@pytest.mark.skipif(children.IS_SANITIZED, reason="the sanitizer holds on to freed memory")
def test_a_stopped_call_frees_its_memory(ops):
    code = """
        x = np.ones(4 * 10**6, np.float32)
        def stop_often(count):
            for _ in range(count):
                for f in (lib.smooth, lib.sines):
                    try:
                        interrupt_after(0.05)
                        f(x, steps=FOREVER)
                    except KeyboardInterrupt:
                        pass
        stop_often(2)
        print(extra_bytes(stop_often, 6))
    """
    assert int(run(code, ops, 1)) < 10**8  # each call takes more than 6 * 10**7
