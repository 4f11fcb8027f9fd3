"""Measures an op's slope by central differences, beside the one that `op.vjp` gives."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DTYPES, FLOAT64, DType
from opsmith.codegen.model import Library, Op
from opsmith.devtools.by_numpy.calls import outcome
from opsmith.devtools.by_numpy.operations import Run
from opsmith.devtools.expected import Expected, numbers_of
from opsmith.devtools.kernels import as_tuple, run_contiguous
from opsmith.devtools.reference.calls import Body, prepare
from opsmith.devtools.reference.numbers import Arithmetic, Unavailable, Undecided, exact, mp
from opsmith.devtools.reference.terms import KERNEL_ERRORS, each
from opsmith.devtools.samples import Array, Batch, as_array, as_tensor, rounded

_FORMULA_STEP = mp.ldexp(1, -80)
_LONG_DIRECTION = 100


class NoGradient(Exception):
    """The op has none by its nature, for the reason that is the message."""


class GradientRaised(Exception):
    """`vjp` raised at an input that the op takes."""


@dataclass(frozen=True)
class Trial:
    """The slope of a weighted sum of the results, along a random direction for one input."""

    batch: Batch
    name: str
    precision: DType  # the narrowest float on the way from that input to the results
    tolerance: float
    value: float  # of the sum
    wanted: float  # by differences
    noise: float  # what their own rounding can add to that
    bend: float  # how far the slope moves over the step, or over a few ULP if that is more
    found: float  # by vjp
    terms: float  # the sum of the magnitudes that make up `found`

    def __str__(self) -> str:
        return (
            f"at {self.batch.describe(0)}, the slope along '{self.name}' is {self.wanted:.7g} "
            f"by differences, but {self.found:.7g} by vjp"
        )


@dataclass(frozen=True)
class _Probe:
    """One sample, with weights for its results and a direction for one of its inputs."""

    batch: Batch
    weights: tuple[Array | None, ...]
    name: str
    direction: Array

    def weighted(self, results: Any) -> Any:
        if not isinstance(results, tuple):
            return mp.nan
        pairs = [(w, np.ravel(r)) for w, r in zip(self.weights, results) if w is not None]
        return mp.fsum(float(a) * mp.mpmathify(b) for w, r in pairs for a, b in zip(w.flat, r) if a)


def _along_formula(probe: _Probe, body: Body) -> Callable[[Any], Any]:
    """The weighted sum of the results, as a function of the step."""
    expected = Expected(body, probe.batch, 0)
    if expected.outcome is ValueError and expected.evaluate(Arithmetic(smooth=True)) is ValueError:
        raise Undecided  # the kernel took this input, so it has stretched an axis
    start, direction = expected.arguments[probe.name], numbers_of(probe.direction[0])

    def total(step: Any) -> Any:
        moved = each(lambda x, d: exact(x + step * d), start, direction)
        return probe.weighted(expected.evaluate(Arithmetic(smooth=True), **{probe.name: moved}))

    return total


def _along_kernel(probe: _Probe, kernel: Any) -> Callable[[Any], Any]:
    batch = probe.batch
    start = batch.inputs[probe.name].astype(np.float64)

    def total(step: Any) -> Any:
        inputs = {**batch.inputs, probe.name: start + step * probe.direction}
        results = run_contiguous(kernel, replace(batch, inputs=inputs))
        return probe.weighted(results if isinstance(results, type) else tuple(map(_wide, results)))

    return total


def _along_numpy(probe: _Probe, library: Library) -> Callable[[Any], Any]:
    batch = probe.batch
    start = batch.inputs[probe.name][0].astype(np.float64)

    def total(step: Any) -> Any:
        inputs = {name: values[0] for name, values in batch.inputs.items()}
        arguments = {**inputs, **batch.parameters, probe.name: start + step * probe.direction[0]}
        try:
            return probe.weighted(outcome(batch.op, batch.t, library, arguments, Run(is_wide=True)))
        except Undecided:
            if step:
                return mp.nan
            raise

    return total


def _wide(values: Array) -> Array:
    return values.astype(np.float64) if values.dtype.kind == "f" else values


def _dtype(tensor: Any) -> DType:
    return DTYPES[tensor.dtype.name]


def _narrowest(*dtypes: DType) -> DType:
    return min((d for d in dtypes if d.kind == "floating"), key=lambda dtype: dtype.significand)


class Slopes:
    def __init__(self, op: Op, t: DType, library: Library, kernel: Any) -> None:
        self.kernel, self.rng = kernel, np.random.default_rng(0)
        self.library: Library | None = library  # None once NumPy has failed to run the formula
        self.body: Body | None
        try:
            self.body = prepare(op, t, library)
        except Unavailable:
            self.body = None

    def trials(self, batch: Batch, names: Collection[str]) -> Iterator[Trial]:
        """One for each of those inputs, at a sample that the op takes."""
        inputs, keywords = batch.tensors().values(), batch.keywords()
        results = as_tuple(self.kernel(*inputs, **keywords))
        weights = tuple(map(self._weights, results))
        if all(weight is None for weight in weights):
            raise NoGradient("no result is a real float")
        tensors = [w if w is None else as_tensor(w, _dtype(r)) for w, r in zip(weights, results)]
        cotangent = tuple(tensors) if len(tensors) > 1 else tensors[0]
        try:
            gradients = self.kernel.vjp(cotangent, *inputs, **keywords)
        except NotImplementedError as refusal:
            raise NoGradient(str(refusal).partition("\n")[0]) from None
        except KERNEL_ERRORS as error:
            words = f"at {batch.describe(0)}, vjp raised {type(error).__name__}: {error}"
            raise GradientRaised(words) from None
        for name, gradient in zip(batch.inputs, gradients):
            if gradient is not None and name in names:
                probe = _Probe(batch, weights, name, self._direction(batch.inputs[name]))
                terms = _wide(as_array(gradient)) * probe.direction
                yield self._trial(probe, terms, [_dtype(result) for result in results])

    def _weights(self, result: Any) -> Array | None:
        if _dtype(result).kind != "floating":
            return None
        weights = self.rng.uniform(0.5, 1.5, result.shape) * np.isfinite(as_array(result))
        return rounded(weights, _dtype(result))

    def _direction(self, values: Array) -> Array:
        direction = self.rng.uniform(0.5, 1.5, values.shape)
        direction *= self.rng.choice([-1, 1], values.shape) if values.ndim > 1 else 1
        size = float(abs(values[np.isfinite(values)]).max(initial=0))
        return direction * (1 if size == 0 or 1e-3 < size < 100 else size)

    def _by_numpy(self, probe: _Probe) -> Callable[[Any], Any] | None:
        """For an op that has no float64 kernel to take differences of."""
        if self.library:
            total = _along_numpy(probe, self.library)
            try:
                return None if mp.isnan(total(0)) else total
            except (Unavailable, Undecided):
                self.library = None
        return None

    def _trial(self, probe: _Probe, terms: Array, results: list[DType]) -> Trial:
        batch, name = probe.batch, probe.name
        precision = _narrowest(batch.t, batch.dtype_of(name), *results)
        tolerance = max(2.0 ** (-precision.significand / 2) * 4, 1e-6)
        if self.body:
            try:
                total, step = _along_formula(probe, self.body), _FORMULA_STEP
                before, here, after = total(-step), total(0), total(step)
                rounding = mp.ldexp(abs(here), 20 - mp.prec)
            except Undecided:
                self.body = None
        if not self.body:  # NumPy, or else the most precise kernel, stands in for the formula
            floats = [t for t in batch.op.dtypes if t.kind == batch.t.kind == "floating"]
            widest = replace(batch, t=max(floats, key=lambda t: t.significand, default=batch.t))
            own = [dtype for dtype in results if dtype is not batch.t]
            stand_in = _narrowest(widest.t, widest.dtype_of(name), *own)
            by_numpy = None if stand_in is FLOAT64 else self._by_numpy(probe)
            stand_in = FLOAT64 if by_numpy else stand_in
            total = by_numpy or _along_kernel(replace(probe, batch=widest), self.kernel)
            step = 2.0 ** -(stand_in.significand // 3)
            before, here, after = total(-step), total(0), total(step)
            rounding = mp.ldexp(1 + abs(here), 2 - stand_in.significand)
            # A narrow `vjp` of a normalised pair is only the rounding of terms that cancel.
            tolerance = max(tolerance, 5e-3 if by_numpy else 1e-4 if stand_in is FLOAT64 else 2e-2)
        wanted = (after - before) / (2 * step)
        reach = max(step, 2.0 ** (2 - precision.computed.significand))
        bend = abs(after + before - 2 * here) / step**2 * reach
        if not self.body and stand_in is FLOAT64 and abs(probe.direction).max() > _LONG_DIRECTION:
            # A long step crosses so many jumps of `floor` that they look like a slope.
            short = step * 2.0**-13
            gap = abs((total(short) - total(-short)) / (2 * short) - wanted)
            bend = max(bend, gap - 4 * rounding / short)
        return Trial(
            batch,
            name,
            precision,
            tolerance,
            value=float(here),
            wanted=float(wanted),
            noise=float(rounding / step),
            bend=float(bend),
            found=float(terms.sum()),
            terms=float(abs(terms[np.isfinite(terms)]).sum()),
        )
