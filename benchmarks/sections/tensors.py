"""Small calls, moving data, and files."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import opsmith

from ..inputs import MILLION, gibibyte, scratch_folder, uniform
from ..model import NUMPY, OURS, Call, Calls, Race, Section

Work = Callable[..., Call]  # takes a namespace and its arrays


def beside_numpy(name: str, work: Work, arrays: Callable[[], Any], target: float) -> Race:
    def prepare() -> Calls:
        made = arrays()
        return {OURS: work(opsmith, *map(opsmith.asarray, made)), NUMPY: work(np, *made)}

    return Race(name, prepare, target)


def eights() -> list[np.ndarray]:
    return uniform(8, "float64", (0, 1), (0, 1))


def add_arrays_calls() -> Calls:
    return {OURS: partial(opsmith.add, *eights()), NUMPY: partial(np.add, *eights())}


def square() -> list[np.ndarray]:
    return uniform((4096, 4096), "float32", (0, 1))


def millions() -> list[np.ndarray]:
    return uniform(MILLION, "float32", (0, 1), (0, 1))


def with_indices() -> list[np.ndarray]:
    return [millions()[0], np.random.default_rng(0).integers(MILLION, size=MILLION)]


def with_mask() -> list[np.ndarray]:
    x, y = millions()
    return [x, y < 0.5]


def assign_zero(xp: Any, x: Any, key: Any) -> Call:
    target = xp.asarray(x, copy=True)

    def assign() -> Any:
        target[key] = 0
        return target

    return assign


def numpy_save(path: Path, arrays: dict[str, Any]) -> Path:
    with path.open("wb") as file:
        np.savez(file, **arrays)
        file.flush()
        os.fsync(file.fileno())
    return path


def our_save(path: Path, arrays: dict[str, Any]) -> Path:
    opsmith.save(path, arrays)
    return path


def numpy_load(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as file:
        return dict(file)


def save_calls() -> Calls:
    arrays = gibibyte()
    return {
        OURS: partial(our_save, scratch_folder() / "ours.npz", arrays),
        NUMPY: partial(numpy_save, scratch_folder() / "numpy.npz", arrays),
    }


def load_calls() -> Calls:
    paths = {name: save() for name, save in save_calls().items()}
    return {OURS: partial(opsmith.load, paths[OURS]), NUMPY: partial(numpy_load, paths[NUMPY])}


SMALL: dict[str, Work] = {
    "slice": lambda xp, x, y: lambda: x[2:6],
    "reshape": lambda xp, x, y: partial(np.ndarray.reshape if xp is np else xp.reshape, x, (2, 4)),
    "zeros": lambda xp, x, y: partial(xp.zeros, 8),
    "asarray of a list": lambda xp, x, y: partial(xp.asarray, [1.0, 2.0, 3.0]),
}

SECTIONS = [
    Section(
        "calls",
        "Small calls",
        "8 elements of float64.",
        [
            beside_numpy("add on Tensors", lambda xp, x, y: partial(xp.add, x, y), eights, 2),
            Race("add on NumPy arrays", add_arrays_calls, 1),
            *(beside_numpy(name, work, eights, 1 / 1.5) for name, work in SMALL.items()),
        ],
    ),
    Section(
        "movement",
        "Moving data",
        "float32. A 4096 x 4096 matrix is transposed into row order; the others take 1M elements.",
        [
            beside_numpy(
                "transposed copy", lambda xp, x: partial(xp.reshape, x.T, (-1,)), square, 0.9
            ),
            beside_numpy("concat", lambda xp, *parts: partial(xp.concat, parts), millions, 0.9),
            beside_numpy("take", lambda xp, x, at: partial(xp.take, x, at), with_indices, 0.9),
            beside_numpy("mask", lambda xp, x, mask: lambda: x[mask], with_mask, 0.9),
            beside_numpy("assign at indices", assign_zero, with_indices, 0.9),
            beside_numpy("assign under a mask", assign_zero, with_mask, 0.9),
        ],
    ),
    Section(
        "files",
        "Saving and loading",
        "1 GiB in 16 arrays, against `numpy.savez` with an `fsync`, and `numpy.load`.",
        [
            Race("save", save_calls, 1, outcome=partial(opsmith.load, mmap=True)),
            Race("load", load_calls, 1),
        ],
    ),
]
