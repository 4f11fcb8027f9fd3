"""`opsmith bench`: times each op of a file beside the same formula in NumPy or Numba."""

import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import FLOAT32, FLOAT64, DType
from opsmith.codegen.model import Op
from opsmith.devtools.by_numpy.operations import PYTHON_ERRORS
from opsmith.devtools.choices import Choices
from opsmith.devtools.kernels import as_tuple, run_contiguous
from opsmith.devtools.numpy_functions import NoEquivalent
from opsmith.devtools.peers import Peer, peers_of
from opsmith.devtools.reference.numbers import Unavailable
from opsmith.devtools.reference.terms import KERNEL_ERRORS
from opsmith.devtools.samples import ORDINARY, Batch
from opsmith.devtools.search import Search
from opsmith.devtools.sources import Source
from opsmith.devtools.vectorised import describe_vectors
from opsmith.runtime._core import cpu_target, get_num_threads
from opsmith.runtime.building import build_for_target

_ELEMENT_COUNTS = (2**4, 2**8, 2**12, 2**16, 2**20)
_LENGTHS_BY_RANK = (1, 256, 16, 6)
_MOST_ELEMENTS = 2**22  # of one sample whose sizes grow
_MOST_RESULTS = 2**26  # elements of one call; an outer product has many for few inputs
_LARGEST_KEPT_NBYTES = 31 << 20  # glibc ignores a block of 32 MiB or more
_SEARCH_SECONDS = 10
_SECONDS_PER_POINT = 0.03
_SLOWEST_CALL_SECONDS = 0.3  # past this, larger sizes are left out


@dataclass(frozen=True)
class Point:
    elements: int
    seconds: float
    peer_seconds: float | None

    @property
    def slower(self) -> float:
        return max(self.seconds, self.peer_seconds or 0)


@dataclass(frozen=True)
class Curve:
    title: str
    points: list[Point]
    peer: str = "NumPy"
    note: str = ""


def _keep_freed_memory() -> None:
    """Spares the peer's temporaries their page faults, as in a program that has run for a while.

    glibc hands freed memory back to the system, until it has seen a larger block freed."""
    np.empty(_LARGEST_KEPT_NBYTES, np.uint8)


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


def _valid_batch(search: Search) -> Batch | None:
    """Some samples on which the op doesn't raise."""
    sampler, kernel = search.usual_sampler(), search.kernel
    length = _LENGTHS_BY_RANK[min(sampler.rank, 3)]
    sizes = dict.fromkeys(search.op.signature.size_names, length)
    count = 4096 if not sizes else 2 if search.sizes else 64
    random = (sampler.batch(spread, sizes, count=count) for spread in ORDINARY)
    examples = () if search.sizes else sampler.example_batches()
    for batch in chain(random, examples, (each.only([0]) for each in search.batches())):
        # Sizes that the user asks for may need longer than a sample is given.
        outcome = run_contiguous(kernel, batch)
        if isinstance(outcome, tuple) or (search.sizes and outcome is TimeoutError):
            return batch
    return None


def _scaled(batch: Batch, leading_shape: tuple[int, ...] | None) -> Iterator[tuple[int, Batch]]:
    per_sample = max(max(values[0].size for values in batch.inputs.values()), 1)
    counts = {max(elements // per_sample, 1) for elements in _ELEMENT_COUNTS}
    for count in sorted(counts) if leading_shape is None else [math.prod(leading_shape)]:
        inputs = {n: np.resize(v, (count, *v.shape[1:])) for n, v in batch.inputs.items()}
        yield count * per_sample, replace(batch, inputs=inputs, count=count)


def _check_equivalent(batch: Batch, peer: Peer, kernel: Any) -> None:
    """A time means little unless the two do the same work."""
    try:
        theirs = as_tuple(peer.results(batch))
    except Unavailable as reason:
        raise NoEquivalent(str(reason)) from None
    except (AssertionError, *PYTHON_ERRORS) as error:
        raise NoEquivalent(f"it raises {type(error).__name__}: {error}") from None
    results = run_contiguous(kernel, batch)
    for ours, other in zip(results, theirs) if isinstance(results, tuple) else ():
        fits = not np.ndim(other) or np.shape(other)[1:] == ours.shape[1:]
        if not fits or np.isclose(ours, other, 1e-2, 1e-2, equal_nan=True).sum() < 0.9 * ours.size:
            raise NoEquivalent("by its own rules it gives other results")


def _equivalent_peer(peers: Sequence[Peer], batch: Batch, kernel: Any) -> Peer:
    for peer in peers[:-1]:
        with suppress(NoEquivalent):
            _check_equivalent(batch, peer, kernel)
            return peer
    _check_equivalent(batch, peers[-1], kernel)
    return peers[-1]


def _point(elements: int, batch: Batch, kernel: Any, peer: Peer | None) -> Point:
    inputs = batch.tensors() if batch.t.name == "bfloat16" else batch.inputs
    calls: list[Callable[[], Any]] = [partial(kernel, *inputs.values(), **batch.keywords())]
    calls += [peer.call(batch)] if peer and peer.is_fair(batch) else []
    ours, *theirs = _best_times(calls)
    return Point(elements, ours, theirs[0] if theirs else None)


def _result_count(batch: Batch, kernel: Any) -> int:
    """The elements that the first sample gives."""
    results = run_contiguous(kernel, batch.only([0]))
    return sum(result.size for result in results) if isinstance(results, tuple) else 0


def _larger_samples(search: Search, peer: Peer) -> Iterator[Point]:
    """Calls on one sample, whose sizes all grow."""
    sampler, kernel, earlier = search.usual_sampler(), search.kernel, 0.0
    length = _LENGTHS_BY_RANK[min(sampler.rank, 3)]
    while (length := length * (4 if sampler.rank == 1 else 2)) ** sampler.rank <= _MOST_ELEMENTS:
        sizes = dict.fromkeys(search.op.signature.size_names, length)
        batches = (sampler.batch(spread, sizes, count=1) for spread in ORDINARY)
        batch = next((b for b in batches if isinstance(run_contiguous(kernel, b), tuple)), None)
        if batch is None:
            return
        elements = max(values.size for values in batch.inputs.values())
        try:
            _check_equivalent(batch, peer, kernel)
        except NoEquivalent:
            return
        yield (point := _point(elements, batch, kernel, peer))
        if _result_count(batch, kernel) > _MOST_ELEMENTS:
            return
        # The work, and NumPy's memory, may grow as any power of the sizes.
        if point.slower * (point.slower / earlier if earlier else 64) > _SLOWEST_CALL_SECONDS:
            return
        earlier = point.slower


def _measure(
    search: Search, source: Source, leading_shape: tuple[int, ...] | None
) -> Iterator[Curve]:
    op, dtype, kernel = search.op, search.t, search.kernel
    peers, peer = peers_of(op, source), None
    curve = Curve(
        f"{op.name}, {dtype}: {describe_vectors(op, dtype, source.library)}", [], peers[0].name
    )
    batch = _valid_batch(search)
    if batch is None:
        yield replace(curve, note="no valid input was found; add `examples`")
        return
    try:
        peer = _equivalent_peer(peers, batch, kernel)
    except NoEquivalent as reason:
        curve = replace(curve, note=f"no time for {curve.peer}: {reason}")
    results_per_sample = _result_count(batch, kernel)
    for elements, sized in _scaled(batch, leading_shape):
        if curve.points and sized.count * results_per_sample > _MOST_RESULTS:
            break
        try:
            curve.points.append(_point(elements, sized, kernel, peer))
        except (AssertionError, *KERNEL_ERRORS) as error:  # `updates` may spoil its own inputs
            yield replace(curve, note=f"a repeated call raised {type(error).__name__}: {error}")
            return
        if curve.points[-1].slower > _SLOWEST_CALL_SECONDS:
            break
    if peer and not all(point.peer_seconds for point in curve.points):
        why = "few rows: it would time Python's loop"
        why = "small arrays: it would time Python's calls" if peer.wants_large_samples else why
        curve = replace(curve, note=f"no time for NumPy on {why}")
    yield curve
    may_grow = op.signature.size_names and not search.sizes and leading_shape is None
    if peer and peer.wants_large_samples and may_grow:
        points = list(_larger_samples(search, peer))
        if any(point.peer_seconds for point in points):
            yield Curve(f"{op.name}, {dtype}: one call, with sizes that grow", points)


def _duration(seconds: float) -> str:
    unit, scale = next((u, s) for u, s in (("us", 1e6), ("ms", 1e3), ("s", 0)) if seconds * s < 1e3)
    return f"{seconds * (scale or 1):.2f} {unit}"


def _print(curve: Curve) -> None:
    print(f"\n{curve.title}")
    if curve.note:
        print(f"  {curve.note}")
    print(f"  {'elements':>10} {'opsmith':>11} {curve.peer:>11} {'speed-up':>9}")
    for point in curve.points:
        theirs, ratio = "-", "-"
        if point.peer_seconds:
            theirs = _duration(point.peer_seconds)
            ratio = f"{point.peer_seconds / point.seconds:.1f}x"
        print(f"  {point.elements:>10,} {_duration(point.seconds):>11} {theirs:>11} {ratio:>9}")


def _draw(curves: Sequence[Curve], figure: Any) -> None:
    columns = max(min(len(curves), 4), 1)
    rows = max(math.ceil(len(curves) / columns), 1)
    figure.set_size_inches(4 * columns, 3 * rows)
    for position, curve in enumerate(curves, 1):
        axes = figure.add_subplot(rows, columns, position)
        for label, seconds in (
            ("opsmith", {point.elements: point.seconds for point in curve.points}),
            (curve.peer, {p.elements: p.peer_seconds for p in curve.points if p.peer_seconds}),
        ):
            if seconds:
                each = [1e9 * total / size for size, total in seconds.items()]
                axes.loglog(list(seconds), each, marker="o", label=label)
                axes.legend()
        axes.set(xlabel="elements", ylabel="ns per element")
        axes.set_title(curve.title, fontsize="medium")


def _timed_dtypes(op: Op, choices: Choices) -> list[DType]:
    if choices.dtype:
        return choices.dtypes(op.dtypes)
    return [dtype for dtype in op.dtypes if dtype in (FLOAT32, FLOAT64)] or [op.dtypes[-1]]


def run_benchmarks(source: Source, choices: Choices, plot: Path | None) -> None:
    if plot:  # fail now, not after the timing
        from matplotlib.figure import Figure

        figure = Figure(layout="constrained")
        if plot.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
            raise OSError(f"cannot draw to {plot}: end its name in .png, .svg or .pdf")
        plot.parent.mkdir(parents=True, exist_ok=True)
    ops, threads = choices.ops(source.library), get_num_threads()
    module, file = build_for_target(source.declaration, cpu_target()), source.declaration.file
    print(f"Timing {file} on {cpu_target()}, with up to {threads} threads; its peer uses one")
    _keep_freed_memory()
    curves = []
    for op in ops:
        if isinstance(op, Op) and not op.is_private and op.signature.inputs:
            for dtype in _timed_dtypes(op, choices):
                kernel, deadline = attrgetter(op.name)(module), time.monotonic() + _SEARCH_SECONDS
                search = Search(op, dtype, source.library, kernel, deadline, choices.sizes(op))
                with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                    for curve in _measure(search, source, choices.leading_shape(op)):
                        curves.append(curve)
                        _print(curve)
    if plot:
        _draw(curves, figure)
        figure.savefig(plot)
