"""Seeded arrays, and the declarations of users' ops. Light enough for a fresh process."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import opsmith

ROOT = Path(__file__).parents[1]
MILLION = 1 << 20
FLOATS = ("float32", "float64")

Shape = int | tuple[int, ...]
Span = tuple[float, float]


def uniform(shape: Shape, dtype: Any, *spans: Span) -> list[np.ndarray]:
    """One array for each span, of values that lie in it."""
    generator = np.random.default_rng(0)
    drawn = np.float64 if dtype == "float64" else np.float32
    arrays = []
    for low, high in spans:
        values = generator.random(shape, drawn)
        values *= high - low
        values += low
        arrays.append(values.astype(dtype, copy=False))
    return arrays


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
    return opsmith.build(ROOT / "tests/cases/user_ops.yaml")


@cache
def example_ops() -> Any:
    return opsmith.build(ROOT / "examples/package/smoothing.yaml")


def named_op(name: str) -> Any:
    """The user's op of that name, or else the standard library's."""
    return getattr(user_ops(), name, None) or getattr(opsmith, name)
