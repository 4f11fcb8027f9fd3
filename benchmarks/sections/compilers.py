"""The same kernels, built with other flags and other compilers."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

from ..inputs import lone_op, positive_definite, uniform
from ..model import OURS, Calls, Race, Section, UnavailableError
from ..peers import bind
from .elementwise import COUNT, POSITIVE
from .formulas import ACTIVATION, PLACES
from .sequential import drawn

DEFAULT_BUILD = "default build"
COMPILERS = ("RECENT_GCC", "RECENT_CLANG")  # the variables that name them
LOW_LEVEL = "CFLAGS=-O2"

KERNELS: dict[str, Callable[[], list[Any]]] = {
    "haversine": partial(uniform, COUNT, "float32", *PLACES),
    "swiglu": partial(uniform, COUNT, "float32", ACTIVATION, ACTIVATION),
    "inlined_pow": partial(uniform, COUNT, "float64", POSITIVE, ACTIVATION),
    "inlined_sum": drawn("float32", (64, 1000)),
    "inlined_softmax": drawn("float32", (640, 100)),
    "layer_norm": drawn("float32", (80, 768), (768,), (768,)),
    "rolling_mean": drawn("float64", (64, 1000)),
    "filter5": drawn("float32", (1, 256, 256), (5, 5)),
    "cholesky": partial(positive_definite, 4096, 4),
    "recurrence": drawn("float32", (64, 250)),
}


def variables(build: str) -> dict[str, str]:
    if build == LOW_LEVEL:
        return {"CFLAGS": "-O2"}
    if not os.environ.get(build):
        raise UnavailableError(f"{build} names no compiler")
    return {"CC": os.environ[build]}


def build_calls(name: str, build: str) -> Calls:
    arrays = KERNELS[name]()
    dtype = arrays[0].dtype.name
    with mock.patch.dict(os.environ, variables(build)):
        rebuilt = lone_op(name, dtype)
    return bind({OURS: rebuilt, DEFAULT_BUILD: lone_op(name, dtype)}, arrays)


SECTIONS = [
    Section(
        "compilers",
        "Other compilers and flags",
        "A kernel built with `CFLAGS=-O2`, `CC=$RECENT_GCC` or `CC=$RECENT_CLANG`, against the "
        "default build of it.",
        [
            Race(
                f"{name.removeprefix('inlined_')}, {build}",
                partial(build_calls, name, build),
                1 / 1.3,
                release_target=None,
            )
            for name in KERNELS
            for build in (LOW_LEVEL, *COMPILERS)
        ],
    )
]
