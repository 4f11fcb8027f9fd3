"""Readings that need a process in which nothing else has run. No peer is imported here."""

import os
import re
import subprocess
import sys
import tempfile
import time
import timeit
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

import opsmith

from .differences import check_gradients
from .inputs import MILLION, ROOT, gibibyte, lone_op, named_op, uniform
from .model import Call, UnavailableError
from .product_inputs import heads, product_ops

MEBIBYTE = 1 << 20
TRIES = 3


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def _peak_mebibytes() -> float:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) / 1024


def _peak_growth(call: Call) -> float:
    Path("/proc/self/clear_refs").write_text("5")  # Linux resets the peak to the present size
    before = _peak_mebibytes()
    result = call()
    growth = _peak_mebibytes() - before
    del result
    return growth


def spare_mebibytes(name: str, shape: tuple[int, ...], arity: int, axis: int | None) -> float:
    opsmith.set_num_threads(1)
    op = named_op(name) if axis is None else partial(named_op(name), axis=axis)
    arrays = uniform(shape, "float32", *[(0, 1)] * arity)
    op(*(array[:2] for array in arrays))  # pages the code in
    growth = _peak_growth(partial(op, *arrays))
    return max(0.0, float(growth - op(*arrays).nbytes / MEBIBYTE))


def save_mebibytes() -> float:
    with tempfile.TemporaryDirectory() as folder:
        return _peak_growth(partial(opsmith.save, Path(folder, "model.npz"), gibibyte()))


def load_mebibytes() -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.npz")
        opsmith.save(path, gibibyte())
        return max(0.0, _peak_growth(partial(opsmith.load, path)) - 1024)


def call_cost(name: str, count: int, *, into_out: bool = False) -> Cost:
    """The memory includes the input."""
    opsmith.set_num_threads(1)
    before = _peak_mebibytes()
    x = np.ones(count, np.float32)
    call = partial(getattr(opsmith, name), x, out=x.copy() if into_out else None)
    seconds = min(timeit.repeat(call, number=1, repeat=TRIES))
    return Cost(seconds, _peak_mebibytes() - before)


def _reduced_array(layout: str, count: int) -> np.ndarray:
    if layout == "cast":
        return np.ones(count, np.uint8)
    if layout == "broadcast":
        return np.broadcast_to(np.float32(1), count)
    matrix = np.ones((count // 1024, 1025), np.float32)
    return matrix.T if layout == "transposed" else matrix[:, :-1]


def reduction_mebibytes(name: str, layout: str, count: int) -> float:
    opsmith.set_num_threads(1)
    op = getattr(opsmith, name)
    op(_reduced_array(layout, 4096))  # pages the code in
    return _peak_growth(partial(op, _reduced_array(layout, count)))


def lookup_cost(table_axis: int, count: int) -> Cost:
    """Looks up `count` indices in each of two float32 tables of that length, with a float64 op."""
    opsmith.set_num_threads(1)
    entry = '{signature: "(table[n], j)", dtypes: float64, types: {j: int64}, formula: "table[j]"}'
    lookup = opsmith.build(text=f"ops: {{lookup: {entry}}}").lookup
    tables = np.expand_dims(np.ones((2, count), np.float32), 1 - table_axis)
    call = partial(lookup, tables, np.expand_dims(np.arange(count), table_axis))
    mebibytes = _peak_growth(call)
    return Cost(min(timeit.repeat(call, number=1, repeat=TRIES)), mebibytes)


def attention_mebibytes(tokens: int, backward: bool) -> float:
    """The memory includes the operands and the results."""
    opsmith.set_num_threads(1)
    op = product_ops().causal_attention

    def call(q: np.ndarray, k: np.ndarray, v: np.ndarray) -> object:
        return op.vjp(v, q, k, v) if backward else op(q, k, v)

    call(*heads(16))  # builds the op, and pages its code in
    arrays = heads(tokens)
    size = arrays[0].nbytes / MEBIBYTE
    # The results count in full, even where they reuse pages that the build has freed.
    return 3 * size + max(_peak_growth(partial(call, *arrays)), (3 if backward else 1) * size)


def tape_megabytes() -> float:
    opsmith.set_num_threads(1)
    op = lone_op("reservoir", "float64")
    inputs = [*uniform(MILLION, "float64", (0, 1)), *uniform(100, "float64", (0, 0.9))]
    op.vjp(1.0, inputs[0][:16], inputs[1])  # builds the gradient, and pages its code in
    gradients: list[np.ndarray] = []
    mebibytes = _peak_growth(lambda: gradients.extend(op.vjp(1.0, *inputs)))
    check_gradients(op, 1.0, inputs, gradients, step=1e-5)
    return mebibytes * MEBIBYTE / 1e6


def build_cost(op_count: int) -> Cost:
    """The memory is that of the whole Python process."""
    ops = (
        f"  op{i}: {{signature: (x), dtypes: float32, formula: exp(x) * x + {i}}}"
        for i in range(op_count)
    )
    with tempfile.TemporaryDirectory() as folder:
        os.environ["OPSMITH_CACHE_DIR"] = folder
        start = time.perf_counter()
        library = opsmith.build(text="\n".join(["ops:", *ops]))
        assert library.lib  # which compiles every op
        return Cost(time.perf_counter() - start, _peak_mebibytes())


def _milliseconds(setup: str, statement: str, **environment: str) -> float:
    script = f"import timeit; print(timeit.timeit({statement!r}, {setup!r}, number=1))"
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package has its bytecode
    output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | environment)
    return 1000 * float(output)


def import_milliseconds(**environment: str) -> float:
    return min(_milliseconds("import numpy", "import opsmith", **environment) for _ in range(TRIES))


def build_milliseconds(cached: bool, **environment: str) -> float:
    statement = f"opsmith.build({str(ROOT / 'examples/geo.yaml')!r}).haversine(0., 0., 1., 1.)"
    build = partial(_milliseconds, "import opsmith", statement)
    with tempfile.TemporaryDirectory() as folder:
        caches = [folder] * (1 + TRIES) if cached else [f"{folder}/{i}" for i in range(TRIES)]
        return min(build(**environment | {"OPSMITH_CACHE_DIR": cache}) for cache in caches)


def demo_seconds() -> float:
    if not (ROOT / ".git").exists():
        raise UnavailableError("there is no git history to clone")
    # The outer make passes its own variables on, and any of these would spare the clone some work.
    inherited = ("MAKEFLAGS", "VENV", "PYTHONPATH", "OPSMITH_TARGETS")
    environment = {name: value for name, value in os.environ.items() if name not in inherited}
    with tempfile.TemporaryDirectory() as folder:
        environment["OPSMITH_CACHE_DIR"] = f"{folder}/cache"
        subprocess.run(["git", "clone", "--quiet", ROOT, f"{folder}/clone"], check=True)
        start = time.perf_counter()
        subprocess.check_output(["make", "demo"], cwd=f"{folder}/clone", env=environment)
        return time.perf_counter() - start


def library_build_seconds() -> float:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"OPSMITH_CACHE_DIR": f"{folder}/cache"}
        environment.pop("OPSMITH_TARGETS", None)
        command = [sys.executable, "-m", "codegen.toolchain.checkout", f"{folder}/package"]
        start = time.perf_counter()
        subprocess.run(command, cwd=ROOT, env=environment, check=True)
        return time.perf_counter() - start
