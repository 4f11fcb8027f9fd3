"""`opsmith bench`: times each op of a file beside the same formula in NumPy."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import FLOAT32, FLOAT64, DType
from opsmith.codegen.loader import load_file
from opsmith.codegen.model import Library, Op
from opsmith.runtime._core import cpu_target, get_num_threads
from opsmith.runtime.building import build
from opsmith.runtime.tools.kernels import as_tuple, run_contiguous
from opsmith.runtime.tools.numpy_formula import numpy_function
from opsmith.runtime.tools.numpy_functions import NoEquivalent
from opsmith.runtime.tools.samples import ORDINARY, Batch, Sampler
from opsmith.runtime.tools.vectorised import is_vectorised

_ELEMENT_COUNTS = (2**4, 2**8, 2**12, 2**16, 2**20)
_ROW_LENGTH, _MATRIX_LENGTH = 256, 16
_SECONDS_PER_POINT = 0.03
_SLOWEST_CALL_SECONDS = 0.3  # past this, larger sizes are left out


@dataclass(frozen=True)
class Point:
    elements: int
    seconds: float
    numpy_seconds: float | None


@dataclass(frozen=True)
class Curve:
    title: str
    points: list[Point]
    note: str = ""


def _best_times(calls: Sequence[Callable[[], object]]) -> list[float]:
    """The calls take turns, so that a busy moment slows them alike."""
    best = [math.inf] * len(calls)
    repeats = [1] * len(calls)
    deadline = time.perf_counter() + _SECONDS_PER_POINT * len(calls)
    rounds = 0
    while rounds < 2 or time.perf_counter() < deadline:
        for index, call in enumerate(calls):
            start = time.perf_counter()
            for _ in range(repeats[index]):
                call()
            best[index] = min(best[index], (time.perf_counter() - start) / repeats[index])
            repeats[index] = math.ceil(1e-3 / best[index])
        rounds += 1
    return best


def _valid_batch(op: Op, dtype: DType, kernel: Any) -> Batch | None:
    """Some samples on which the op doesn't raise."""
    sampler = Sampler(op, dtype)
    length = _MATRIX_LENGTH if sampler.rank == 2 else _ROW_LENGTH
    sizes = dict.fromkeys(op.signature.size_names, length)
    random = [sampler.batch(spread, sizes, count=64 if sizes else 4096) for spread in ORDINARY]
    for batch in (*random, *sampler.example_batches()):
        if isinstance(run_contiguous(kernel, batch), tuple):
            return batch
    return None


def _scaled(batch: Batch) -> Iterator[tuple[int, Batch]]:
    per_sample = max(max(values[0].size for values in batch.inputs.values()), 1)
    for count in sorted({max(elements // per_sample, 1) for elements in _ELEMENT_COUNTS}):
        inputs = {n: np.resize(v, (count, *v.shape[1:])) for n, v in batch.inputs.items()}
        yield count * per_sample, replace(batch, inputs=inputs, count=count)


def _numpy_call(batch: Batch, library: Library) -> Callable[[], Any]:
    if any(batch.dtype_of(name).name == "bfloat16" for name in batch.inputs):
        raise NoEquivalent("it has no bfloat16")
    function = numpy_function(batch.op, batch.t, library)
    return partial(function, {**batch.inputs, **batch.parameters}, batch.count)


def _check_equivalent(batch: Batch, library: Library, kernel: Any) -> None:
    """A time means little unless the two do the same work."""
    try:
        theirs = as_tuple(_numpy_call(batch, library)())
    except (TypeError, ValueError, IndexError, OverflowError, AttributeError) as error:
        raise NoEquivalent(f"it raises {type(error).__name__}: {error}") from None
    for ours, other in zip(as_tuple(run_contiguous(kernel, batch)), theirs):
        fits = not np.ndim(other) or np.shape(other)[1:] == ours.shape[1:]
        if not fits or np.isclose(ours, other, 1e-2, 1e-2, equal_nan=True).sum() < 0.9 * ours.size:
            raise NoEquivalent("by its own rules it gives other results")


def _measure(op: Op, dtype: DType, library: Library, kernel: Any) -> Curve:
    vectorised = "vectorised" if is_vectorised(op, dtype, library) else "not vectorised"
    curve = Curve(f"{op.name}, {dtype}: {vectorised}", [])
    batch = _valid_batch(op, dtype, kernel)
    if batch is None:
        return replace(curve, note="no valid input was found; add `examples`")
    try:
        _check_equivalent(batch, library, kernel)
    except NoEquivalent as reason:
        curve = replace(curve, note=f"no time for NumPy: {reason}")
    for elements, sized in _scaled(batch):
        inputs = sized.tensors() if dtype.name == "bfloat16" else sized.inputs
        calls: list[Callable[[], Any]] = [partial(kernel, *inputs.values(), **sized.keywords())]
        calls += [] if curve.note else [_numpy_call(sized, library)]
        ours, *theirs = _best_times(calls)
        curve.points.append(Point(elements, ours, theirs[0] if theirs else None))
        if max(ours, *theirs, 0) > _SLOWEST_CALL_SECONDS:
            break
    return curve


def _duration(seconds: float) -> str:
    unit, scale = next((u, s) for u, s in (("us", 1e6), ("ms", 1e3), ("s", 0)) if seconds * s < 1e3)
    return f"{seconds * (scale or 1):.2f} {unit}"


def _print(curve: Curve) -> None:
    print(f"\n{curve.title}")
    if curve.note:
        print(f"  {curve.note}")
    print(f"  {'elements':>10} {'opsmith':>11} {'NumPy':>11} {'speed-up':>9}")
    for point in curve.points:
        theirs, ratio = "-", "-"
        if point.numpy_seconds:
            theirs = _duration(point.numpy_seconds)
            ratio = f"{point.numpy_seconds / point.seconds:.1f}x"
        print(f"  {point.elements:>10,} {_duration(point.seconds):>11} {theirs:>11} {ratio:>9}")


def _draw(curves: Sequence[Curve], figure: Any) -> None:
    columns = max(min(len(curves), 4), 1)
    rows = max(math.ceil(len(curves) / columns), 1)
    figure.set_size_inches(4 * columns, 3 * rows)
    for position, curve in enumerate(curves, 1):
        axes = figure.add_subplot(rows, columns, position)
        sizes = [point.elements for point in curve.points]
        for label, seconds in (
            ("opsmith", [point.seconds for point in curve.points]),
            ("NumPy", [point.numpy_seconds for point in curve.points if point.numpy_seconds]),
        ):
            if seconds:
                each = [1e9 * total / size for total, size in zip(seconds, sizes)]
                axes.loglog(sizes, each, marker="o", label=label)
                axes.legend()
        axes.set(xlabel="elements", ylabel="ns per element")
        axes.set_title(curve.title, fontsize="medium")


def _timed_dtypes(op: Op) -> list[DType]:
    return [dtype for dtype in op.dtypes if dtype in (FLOAT32, FLOAT64)] or [op.dtypes[-1]]


def run_benchmarks(file: str, plot: Path | None) -> None:
    if plot:  # fail now, not after the timing
        from matplotlib.figure import Figure

        figure = Figure(layout="constrained")
        if plot.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
            raise OSError(f"cannot draw to {plot}: end its name in .png, .svg or .pdf")
        plot.parent.mkdir(parents=True, exist_ok=True)
    library, module = load_file(file), build(file)
    threads = get_num_threads()
    print(f"Timing {file} on {cpu_target()}, with up to {threads} threads; NumPy uses one")
    curves = []
    for op in library.ops.values():
        if isinstance(op, Op) and not op.is_private and op.signature.inputs:
            for dtype in _timed_dtypes(op):
                with np.errstate(all="ignore"):
                    curves.append(_measure(op, dtype, library, attrgetter(op.name)(module)))
                _print(curves[-1])
    if plot:
        _draw(curves, figure)
        figure.savefig(plot)
