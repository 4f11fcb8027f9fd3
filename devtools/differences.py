"""Measures the slope that a probe asks for, of the first or second order, by differences."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from opsmith.codegen.dtypes import FLOAT64, DType
from opsmith.codegen.model import Library, Op
from opsmith.devtools.by_numpy.calls import outcome
from opsmith.devtools.by_numpy.operations import Run
from opsmith.devtools.expected import Expected, numbers_of
from opsmith.devtools.kernels import run_contiguous
from opsmith.devtools.reference.calls import Body, prepare
from opsmith.devtools.reference.numbers import Arithmetic, Unavailable, Undecided, exact, mp
from opsmith.devtools.reference.terms import each
from opsmith.devtools.samples import Array
from opsmith.devtools.slopes import DerivativeRaised, Probe, by_jvp, narrowest, wide

_LONG_DIRECTION = 100

# The weighted sum of the results, after a step along the probe's direction and one along `inner`.
Total = Callable[[Any, Any], Any]


class Measured(NamedTuple):
    value: float  # of the sum, or for a second derivative of the sum's slope
    slope: float
    tolerance: float
    noise: float  # what the rounding of the differences can add to the slope
    bend: float  # how far the slope moves over the step, or over a few ULP if that is more


@dataclass(frozen=True)
class _Line:
    """The function whose slope is wanted, of the step along the probe's direction."""

    at: Callable[[Any], Any]
    step: Any
    rounding: Any  # of its values
    least_tolerance: float = 0
    has_long_steps: bool = False
    # If it is itself a difference on one side, the same on the other.
    mirrored: Callable[[Any], Any] | None = None


def _weighted(probe: Probe, results: Any) -> Any:
    if not isinstance(results, tuple):
        return mp.nan
    pairs = [(w, np.ravel(r)) for w, r in zip(probe.weights, results) if w is not None]
    return mp.fsum(float(a) * mp.mpmathify(b) for w, r in pairs for a, b in zip(w.flat, r) if a)


def _moves(probe: Probe, step: Any, inner_step: Any) -> Iterator[tuple[str, Any, Array]]:
    yield probe.name, step, probe.direction
    yield from ((name, inner_step, direction) for name, direction in probe.inner.items())


def _moved_inputs(probe: Probe, step: float, inner_step: float = 0) -> dict[str, Array]:
    inputs = dict(probe.batch.inputs)
    for name, length, direction in _moves(probe, step, inner_step):
        inputs[name] = wide(inputs[name]) + length * direction
    return inputs


def _by_formula(probe: Probe, body: Body) -> Total:
    expected = Expected(body, probe.batch, 0)
    if expected.outcome is ValueError and expected.evaluate(Arithmetic(smooth=True)) is ValueError:
        raise Undecided  # the kernel took this input, so it has stretched an axis

    def move(length: Any, x: Any, direction: Any) -> Any:
        return exact(x + length * direction)

    def total(step: Any, inner_step: Any) -> Any:
        moved = {name: expected.arguments[name] for name in (probe.name, *probe.inner)}
        for name, length, direction in _moves(probe, step, inner_step):
            if length:
                moved[name] = each(partial(move, length), moved[name], numbers_of(direction[0]))
        return _weighted(probe, expected.evaluate(Arithmetic(smooth=True), **moved))

    return total


def _by_numpy(probe: Probe, library: Library) -> Total:
    batch = probe.batch

    def total(step: Any, inner_step: Any) -> Any:
        inputs = {name: x[0] for name, x in _moved_inputs(probe, step, inner_step).items()}
        arguments = {**inputs, **batch.parameters}
        try:
            results = outcome(batch.op, batch.t, library, arguments, Run(is_wide=True))
        except Undecided:
            if step or inner_step:
                return mp.nan
            raise
        return _weighted(probe, results)

    return total


def _by_kernel(probe: Probe, kernel: Any, step: float) -> Any:
    """`jvp` has been checked by now, and so its differences can judge a second derivative."""
    batch = replace(probe.batch, inputs=_moved_inputs(probe, step))
    results = run_contiguous(kernel, batch)
    if not isinstance(results, tuple):
        return mp.nan
    if not probe.inner:
        return _weighted(probe, tuple(map(wide, results)))
    try:
        return mp.mpf(by_jvp(kernel, replace(probe, batch=batch), probe.inner).slope)
    except DerivativeRaised:
        return mp.nan


def _nested(total: Total, step: Any, inner_step: Any, rounding: Any) -> _Line:
    """The inner step is far the shorter, or it would smooth a kink into a curve."""
    total = cache(total)

    def inner_slope(length: Any, step: Any) -> Any:
        return (total(step, length) - total(step, 0)) / length

    at, mirrored = partial(inner_slope, inner_step), partial(inner_slope, -inner_step)
    return _Line(at, step, rounding / inner_step, mirrored=mirrored)


def _central(at: Callable[[Any], Any], step: Any) -> Any:
    return (at(step) - at(-step)) / (2 * step)


def _measure(line: _Line, probe: Probe, found: float) -> Measured:
    step, here, wanted = line.step, line.at(0), _central(line.at, line.step)
    tolerance = max(2.0 ** (-probe.precision.significand / 2) * 4, 1e-6, line.least_tolerance)
    reach = max(step, 2.0 ** (2 - probe.precision.computed.significand))
    bends = [abs(line.at(step) + line.at(-step) - 2 * here) / step**2 * reach]

    def gap(at: Callable[[Any], Any], short: Any) -> Any:
        return abs(_central(at, short) - wanted) - 4 * line.rounding / short

    if line.has_long_steps and abs(probe.direction).max() > _LONG_DIRECTION:
        # A long step crosses so many jumps of `floor` that they look like a slope.
        bends.append(gap(line.at, step * 2.0**-13))
    if not abs(found - wanted) <= tolerance * abs(wanted) + line.rounding / step:
        # A jump that is odd about the point, as that of `sign` at 0, does not bend the line. Nor
        # does a kink that only the inner step crosses. They show in other differences.
        bends.append(2 * gap(line.at, step / 4))
        bends += [gap(line.mirrored, step)] if line.mirrored else []
    noise = line.rounding / step
    bend = np.max(list(map(float, bends)))  # NaN if any is, at the edge of the op's domain
    return Measured(float(here), float(wanted), tolerance, float(noise), float(bend))


class Differences:
    """Of the formula in high precision, or else of what can best stand in for it."""

    def __init__(self, op: Op, t: DType, library: Library, kernel: Any) -> None:
        self.kernel = kernel
        self.library: Library | None = library  # None once NumPy has failed to run the formula
        self.body: Body | None = None
        with suppress(Unavailable):
            self.body = prepare(op, t, library)

    def measure(self, probe: Probe, found: float) -> Measured:
        """What was `found` decides only whether the point needs a closer look."""
        if self.body:
            try:
                return _measure(self._of_formula(probe, self.body), probe, found)
            except Undecided:
                self.body = None
        return _measure(self._of_stand_in(probe), probe, found)

    def _size(self, probe: Probe) -> float:
        """That of the sum's terms and of the inputs, whose rounding nested differences magnify."""
        results = run_contiguous(self.kernel, probe.batch)
        arrays = [*(results if isinstance(results, tuple) else ()), *probe.batch.inputs.values()]
        return 1 + sum(float(abs(wide(x[np.isfinite(x)])).sum()) for x in arrays)

    def _of_formula(self, probe: Probe, body: Body) -> _Line:
        total, step, ulp = _by_formula(probe, body), mp.ldexp(1, -80), mp.ldexp(1, 20 - mp.prec)
        if probe.inner:
            return _nested(total, mp.sqrt(step), step, ulp * self._size(probe))
        at = cache(lambda step: total(step, 0))
        return _Line(at, step, ulp * abs(at(0)))

    def _of_stand_in(self, probe: Probe) -> _Line:
        """The most precise kernel, or NumPy if that is not one of float64."""
        batch, bodies = probe.batch, probe.batch.op.bodies
        floats = [t for t in bodies if t.kind == batch.t.kind == "floating"]
        floats = [t for t in floats if bodies[t] is bodies[batch.t] or not probe.inner]
        widest = replace(batch, t=max(floats, key=lambda t: t.significand, default=batch.t))
        own = [dtype for dtype in probe.results if dtype is not batch.t]
        dtype = narrowest(widest.t, widest.dtype_of(probe.name), *own)
        # A narrow `vjp` of a normalised pair is only the rounding of terms that cancel.
        if dtype is FLOAT64 or not (total := self._of_numpy(probe)):
            at = partial(_by_kernel, replace(probe, batch=widest), self.kernel)
            return _rounded_line(at, dtype, 1e-4 if dtype is FLOAT64 else 2e-2)
        if not probe.inner:
            return _rounded_line(lambda step: total(step, 0), FLOAT64, 5e-3)
        line = _nested(total, 2.0**-12, 2.0**-20, 2.0**-51 * self._size(probe))
        return replace(line, least_tolerance=5e-3, has_long_steps=True)

    def _of_numpy(self, probe: Probe) -> Total | None:
        if self.library:
            total = _by_numpy(probe, self.library)
            try:
                return None if mp.isnan(total(0, 0)) else total
            except (Unavailable, Undecided):
                self.library = None
        return None


def _rounded_line(at: Callable[[Any], Any], dtype: DType, least_tolerance: float) -> _Line:
    at = cache(at)
    rounding = mp.ldexp(1 + abs(at(0)), 2 - dtype.significand)
    return _Line(at, 2.0 ** -(dtype.significand // 3), rounding, least_tolerance, dtype is FLOAT64)
