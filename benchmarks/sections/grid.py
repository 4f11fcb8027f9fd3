"""One memory-bound op and one compute-bound op, over sizes, layouts and thread counts."""

from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
import torch

import opsmith

from .. import elementwise_peers
from ..inputs import FLOATS, MILLION, count_name, named_op, uniform
from ..model import (
    ALL_THREADS,
    COMPILED,
    COPY,
    NUMBA,
    NUMEXPR,
    NUMPY,
    ONE_THREAD,
    OURS,
    TORCH,
    Calls,
    Race,
    Section,
)
from ..peers import Function, bind, evaluate, plain_copy
from .formulas import PLACES

COUNTS = (8, 1000, 65_536, MILLION, 16 * MILLION)
LAYOUTS = ("contiguous", "strided", "broadcast")
OPS = ("add", "swiglu")
SPAN = (-4, 4)
NUMBA_PARALLEL_FROM = 65_536  # below this, its threads cost more than they gain
NO_SLOWER = 1 / 1.05

ROW_LENGTHS = {8: 4, 1000: 100, 65_536: 256}


def operands(count: int, layout: str) -> list[np.ndarray]:
    if layout == "strided":
        return [x[::2] for x in uniform(2 * count, "float32", SPAN, SPAN)]
    x, y = uniform(count, "float32", SPAN, SPAN)
    if layout == "broadcast":
        length = ROW_LENGTHS.get(count, 1024)
        return [x.reshape(-1, length), y[:length].copy()]
    return [x, y]


def arithmetic(name: str, target: str) -> dict[str, Function]:
    def add(x: Any, y: Any) -> Any:
        return x + y

    def multiply(x: Any, y: Any) -> Any:
        return x * y

    kernel, expression = {"add": (add, "x + y"), "multiply": (multiply, "x * y")}[name]
    return {
        OURS: getattr(opsmith, name),
        NUMPY: getattr(np, name),
        TORCH: kernel,
        COMPILED: kernel,
        NUMBA: elementwise_peers.vectorize(kernel, "float32", target),
        NUMEXPR: lambda x, y: evaluate(expression, x=x, y=y),
    }


@cache
def contenders(name: str, layout: str, threads: int, target: str) -> dict[str, Function]:
    """torch.compile specialises on the thread count, and plans its threads for the first size
    that it sees, so that is a large one."""
    is_fused = name == "swiglu"
    found = elementwise_peers.swiglu("float32", target) if is_fused else arithmetic(name, target)
    found[COMPILED] = torch.compile(found[TORCH], fullgraph=True, dynamic=True)
    bind(found, operands(2 * MILLION, layout))[COMPILED]()
    return found


def grid_calls(name: str, count: int, layout: str, threads: int) -> Calls:
    # Numba would start its threads anew for each row of a broadcast.
    is_parallel = threads > 1 and count >= NUMBA_PARALLEL_FROM and layout != "broadcast"
    target = "parallel" if is_parallel else "cpu"
    arrays = operands(count, layout)
    calls = bind(contenders(name, layout, threads, target), arrays)
    if name != "swiglu":
        calls[COPY] = plain_copy(arrays[0].nbytes + sum(array.nbytes for array in arrays))
    return calls


def grid_section(key: str, title: str, threads: int) -> Section:
    def race(name: str, layout: str, count: int) -> Race:
        has_target = name != "swiglu" and (layout, count) == ("contiguous", COUNTS[-1])
        prepare = partial(grid_calls, name, count, layout, threads)
        target = 1.0 if has_target else None
        return Race(f"{name}, {layout}, {count_name(count)}", prepare, target, threads)

    note = (
        "float32. Strided inputs skip every other element; a broadcast is a matrix and a row. "
        "torch.compile has one kernel for all sizes. NumPy always uses one thread."
    )
    cases = [*product(OPS, LAYOUTS, COUNTS), ("multiply", "contiguous", COUNTS[-1])]
    return Section(key, title, note, [race(*case) for case in cases])


def threads_race(
    name: str, op: str, arrays: Callable[[], Any], target: float = NO_SLOWER, **parameters: Any
) -> Race:
    def prepare() -> Calls:
        function = named_op(op)
        return dict.fromkeys([OURS, ONE_THREAD], partial(function, *arrays(), **parameters))

    return Race(f"{op}, {name}", prepare, target, 2 if target > 1 else ALL_THREADS)


def matrix(count: int) -> list[np.ndarray]:
    return operands(count, "broadcast")[:1]


SECTIONS = [
    grid_section("grid", "Sizes and layouts on one thread", 1),
    grid_section("grid-threads", "Sizes and layouts on all threads", ALL_THREADS),
    Section(
        "threads",
        "All threads against one",
        "float32, unless stated. Haversine runs on two threads.",
        [
            *(
                threads_race(
                    f"{dtype}, 1M", "haversine", partial(uniform, MILLION, dtype, *PLACES), 1.6
                )
                for dtype in FLOATS
            ),
            *(
                threads_race(f"{layout}, {count_name(count)}", op, partial(operands, count, layout))
                for op, layout, count in product(OPS, LAYOUTS, COUNTS)
            ),
            *(
                threads_race(
                    f"axis={axis}, {count_name(count)}", op, partial(matrix, count), axis=axis
                )
                for op, axis in (("sum", None), ("sum", 0), ("softmax", -1))
                for count in COUNTS[2:]
            ),
        ],
    ),
]
