"""Compares `op.vjp` with differences of the op, along a random direction for each input."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DTYPES, FLOAT64, DType
from opsmith.codegen.model import Library, Op
from opsmith.runtime.tools.expected import Expected, numbers_of
from opsmith.runtime.tools.findings import Finding
from opsmith.runtime.tools.kernels import as_tuple, run_contiguous
from opsmith.runtime.tools.reference.calls import Body, prepare
from opsmith.runtime.tools.reference.numbers import Arithmetic, Unavailable, Undecided, exact, mp
from opsmith.runtime.tools.reference.terms import each
from opsmith.runtime.tools.samples import (
    FAR_OUT,
    ORDINARY,
    Array,
    Batch,
    Sampler,
    as_array,
    as_tensor,
    rounded,
)

_SAMPLES_PER_BATCH = 5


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
        return mp.fsum(float(a) * mp.mpmathify(b) for w, r in pairs for a, b in zip(w.flat, r))


def _along_formula(probe: _Probe, body: Body) -> tuple[Callable[[Any], Any], Any]:
    """The weighted sum of the results as a function of the step, and a step that suits it."""
    expected = Expected(body, probe.batch, 0)
    start, direction = expected.arguments[probe.name], numbers_of(probe.direction[0])

    def total(step: Any) -> Any:
        moved = each(lambda x, d: exact(x + step * d), start, direction)
        return probe.weighted(expected.evaluate(Arithmetic(smooth=True), **{probe.name: moved}))

    return total, mp.ldexp(1, -80)


def _along_kernel(probe: _Probe, kernel: Any) -> tuple[Callable[[Any], Any], Any]:
    """The same for an op with C in it, from its most precise kernel."""
    floats = [dtype for dtype in probe.batch.op.dtypes if dtype.kind == "floating"]
    batch = replace(probe.batch, t=max(floats, key=lambda dtype: dtype.significand))
    start = batch.inputs[probe.name].astype(np.float64)

    def total(step: Any) -> Any:
        inputs = {**batch.inputs, probe.name: start + step * probe.direction}
        results = run_contiguous(kernel, replace(batch, inputs=inputs))
        return probe.weighted(results if isinstance(results, type) else tuple(map(_wide, results)))

    return total, 2.0 ** -(batch.dtype_of(probe.name).significand // 3)


def _wide(values: Array) -> Array:
    return values.astype(np.float64) if values.dtype.kind == "f" else values


class _Check:
    def __init__(self, op: Op, t: DType, library: Library, kernel: Any) -> None:
        self.op, self.t, self.kernel = op, t, kernel
        self.rng = np.random.default_rng(0)
        self.tolerance = max(2.0 ** (-t.significand / 2) * 4, 1e-6)
        try:
            self.body: Body | None = prepare(op, t, library)
        except Unavailable:
            self.body = None
            self.tolerance = max(self.tolerance, 1e-4 if FLOAT64 in op.dtypes else 2e-2)

    def samples(self) -> Iterator[Batch]:
        sampler = Sampler(self.op, self.t)
        far_out = sampler.batches(FAR_OUT, 2) if self.t is FLOAT64 else ()
        for batch in chain(sampler.batches(ORDINARY, 3), far_out):
            if any(values.shape[1:] == (1,) for values in batch.inputs.values()):
                continue  # one element has no spread, and `sqrt(var(x))` no slope there
            count = 2 if sampler.rank else _SAMPLES_PER_BATCH
            yield from (batch.only([sample]) for sample in range(count))

    def mismatches(self, batch: Batch) -> Iterator[tuple[float, str]]:
        """For each input, the error as a share of the tolerance, and the words for it."""
        if not isinstance(run_contiguous(self.kernel, batch), tuple):
            return
        inputs, keywords = batch.tensors().values(), batch.keywords()
        results = as_tuple(self.kernel(*inputs, **keywords))
        if not all(np.isfinite(as_array(result)).all() for result in results):
            return
        weights = tuple(map(self._weights, results))
        tensors = [w if w is None else as_tensor(w, _dtype(r)) for w, r in zip(weights, results)]
        cotangent = tuple(tensors) if len(tensors) > 1 else tensors[0]
        gradients = self.kernel.vjp(cotangent, *inputs, **keywords) if _any(weights) else ()
        for name, gradient in zip(batch.inputs, gradients):
            if gradient is not None:
                direction = self.rng.uniform(0.5, 1.5, gradient.shape)
                direction *= self.rng.choice([-1, 1], gradient.shape) if gradient.ndim > 1 else 1
                probe = _Probe(batch, weights, name, direction)
                yield from self._compare(probe, _wide(as_array(gradient)) * direction)

    def _weights(self, result: Any) -> Array | None:
        if _dtype(result).kind != "floating":
            return None
        return rounded(self.rng.uniform(0.5, 1.5, result.shape), _dtype(result))

    def _compare(self, probe: _Probe, terms: Array) -> Iterator[tuple[float, str]]:
        try:
            total, step = (
                _along_formula(probe, self.body) if self.body else _along_kernel(probe, self.kernel)
            )
            before, here, after = total(-step), total(0), total(step)
        except Undecided:
            return
        wanted, bend = (
            float((after - before) / (2 * step)),
            float((after + before - 2 * here) / step),
        )
        # Where the terms of a gradient cancel, its error is still that of the terms.
        floor = (1 + abs(float(here))) * max(2.0 ** (4 - self.t.significand), self.tolerance**2)
        allowed = (
            self.tolerance * max(abs(wanted), np.nansum(abs(terms[np.isfinite(terms)]))) + floor
        )
        is_smooth = abs(bend) <= allowed and abs(wanted) < 2.0 ** (4 * self.t.bits // 5)
        if is_smooth:
            found = float(terms.sum())
            yield (
                float(np.nan_to_num(abs(found - wanted) / allowed, nan=np.inf)),
                f"at {probe.batch.describe(0)}, the slope along '{probe.name}' is {wanted:.7g} "
                f"by differences, but {found:.7g} by vjp",
            )


def _dtype(tensor: Any) -> DType:
    return DTYPES[tensor.dtype.name]


def _any(weights: tuple[Array | None, ...]) -> bool:
    return any(weight is not None for weight in weights)


def check_gradient(op: Op, library: Library, kernel: Any) -> Finding | None:
    """None if the op has no float to differentiate."""
    floats = [dtype for dtype in op.dtypes if dtype.kind == "floating"]
    # The gradient is one formula, so narrower floats show no more than their rounding.
    widest = {op.bodies[t]: t for t in sorted(floats, key=lambda dtype: dtype.significand)}
    mismatches: list[tuple[float, str]] = []
    try:
        for check in (_Check(op, t, library, kernel) for t in widest.values()):
            with np.errstate(all="ignore"):
                mismatches += chain.from_iterable(map(check.mismatches, check.samples()))
    except NotImplementedError as reason:
        return Finding(str(reason).partition("\n")[0])
    if not mismatches:
        return None
    wrong = [words for share, words in sorted(mismatches, reverse=True) if share > 1]
    if not wrong:
        return Finding(f"agrees with differences in {len(mismatches)} trials")
    finding = Finding(f"disagrees with differences in {len(wrong)} of {len(mismatches)} trials")
    if op.grad:
        finding.summary += f"; check `grad` at {op.grad.where.file}:{op.grad.where.line}"
    finding.fail(wrong[len(wrong) // 2])
    return finding
