"""Many views of one array in a file, at two sizes."""

import timeit
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

import opsmith

from ..inputs import scratch_folder
from ..model import Gauge, Section

COUNT = 1000
LIMIT = 14  # n log n gives 13.3

Views = Callable[[int], Iterable[Any]]


def columns(count: int) -> np.ndarray:
    return np.ones((64, count), np.float32).T


def windows(count: int) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(np.ones(2 * count), count + 1)


def tensor_columns(count: int) -> opsmith.Tensor:
    return opsmith.asarray(columns(count))


def seconds(views: Views, suffix: str, loads: bool, count: int) -> float:
    path = scratch_folder() / f"views{suffix}"
    save = partial(opsmith.save, path, {f"v{i}": view for i, view in enumerate(views(count))})
    save()
    return min(timeit.repeat(partial(opsmith.load, path) if loads else save, number=1, repeat=3))


def tenfold(name: str, views: Views, suffix: str = ".npz", loads: bool = False) -> Gauge:
    measure = partial(seconds, views, suffix, loads)
    return Gauge(name, lambda: measure(10 * COUNT) / measure(COUNT), "x", LIMIT)


SECTIONS = [
    Section(
        "views",
        "Ten times the views in a file",
        "The time for 10,000 views of one array over that for 1,000. A column has 64 elements.",
        [
            tenfold("save a Tensor's columns", tensor_columns),
            tenfold("save a NumPy matrix's columns", columns),
            tenfold("save overlapping windows", windows),
            tenfold("save columns as safetensors", columns, ".safetensors"),
            tenfold("load a Tensor's columns", tensor_columns, loads=True),
            tenfold("load a NumPy matrix's columns", columns, loads=True),
        ],
    ),
]
