"""Seeded arrays, and the declarations of users' ops. Light enough for a fresh process."""

import atexit
import math
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import opsmith

ROOT = Path(__file__).parents[1]
MILLION = 1 << 20
USER_OPS = ROOT / "tests/compiler/user_ops.yaml"
CACHE_LINE = 64
FLOATS = ("float32", "float64")

Shape = int | tuple[int, ...]
Span = tuple[float, float]


def _empty(shape: Shape, dtype: Any) -> np.ndarray:
    """It starts 16 bytes into a cache line, as NumPy's large arrays do.

    Smaller ones start wherever malloc has room, which would favour one process over another."""
    nbytes = math.prod(np.atleast_1d(shape)) * np.dtype(dtype).itemsize
    memory = np.empty(nbytes + CACHE_LINE, np.uint8)
    start = (16 - memory.ctypes.data) % CACHE_LINE
    return memory[start : start + nbytes].view(dtype).reshape(shape)


def _cast(values: np.ndarray, dtype: Any) -> np.ndarray:
    result = _empty(values.shape, dtype)
    result[...] = values
    return result


def uniform(shape: Shape, dtype: Any, *spans: Span) -> list[np.ndarray]:
    """One array for each span, of values that lie in it."""
    generator = np.random.default_rng(0)
    drawn = np.float64 if dtype == "float64" else np.float32
    arrays = []
    for low, high in spans:
        values = generator.random(dtype=drawn, out=_empty(shape, drawn))
        values *= high - low
        values += low
        # No copy is freed without need: its pages could hide a temporary from the memory probes.
        arrays.append(values if values.dtype == dtype else _cast(values, dtype))
    return arrays


def prices_and_signals(shape: tuple[int, int]) -> list[np.ndarray]:
    """A random walk with steps of up to 1%, and a signal that is positive at one step in 20."""
    steps, signals = uniform(shape, "float64", (-0.01, 0.01), (-0.95, 0.05))
    return [100 * np.exp(steps.cumsum(-1)), signals]


def positive_definite(count: int, size: int) -> list[np.ndarray]:
    (roots,) = uniform((count, size, size), "float64", (-1, 1))
    return [roots @ roots.mT + np.eye(size)]


def gibibyte() -> dict[str, np.ndarray]:
    (first,) = uniform(16 * MILLION, "float32", (0, 1))
    return {f"layer{i}": first + i for i in range(16)}


@cache
def scratch_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="opsmith-bench-")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def count_name(count: int) -> str:
    return f"{count // MILLION}M" if count >= MILLION else f"{count:,}"


@cache
def user_ops() -> Any:
    return opsmith.build(USER_OPS)


@cache
def example_ops() -> Any:
    return opsmith.build(ROOT / "examples/package/smoothing.yaml")


def lone_op(name: str, dtype: str) -> Any:
    """An op of the benchmark's or else the user's, built alone and for one dtype, to save time."""
    import yaml

    files = (USER_OPS, ROOT / "benchmarks/ops.yaml")
    users, own = (yaml.safe_load(file.read_text())["ops"] for file in files)
    declaration = (users | own)[name] | {"dtypes": dtype}
    return getattr(opsmith.build(text=yaml.safe_dump({"ops": {name: declaration}})), name)


def named_op(name: str) -> Any:
    """The user's op of that name, or else the standard library's."""
    return getattr(user_ops(), name, None) or getattr(opsmith, name)
