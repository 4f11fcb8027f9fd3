"""Compares an op's derivatives with differences, until each input has had trials that could fail.

The trials are found for the gradient. Forward mode and second derivatives then take the same."""

import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np

from opsmith.codegen.dtypes import FLOAT64, DType
from opsmith.codegen.model import Library, Op, resolve_type
from opsmith.devtools.differences import Differences
from opsmith.devtools.findings import Finding, not_checked
from opsmith.devtools.kernels import Results, run_contiguous
from opsmith.devtools.samples import FAR_OUT, ORDINARY, Batch
from opsmith.devtools.search import Search, telling_results
from opsmith.devtools.slopes import (
    DerivativeRaised,
    NoDerivative,
    Reader,
    by_forward_over_forward,
    by_jvp,
    by_reverse_over_forward,
    by_vjp,
    draw_probes,
)
from opsmith.devtools.trials import Trial, Trials, conclude, disagreement

_ENOUGH_TRIALS = 8  # for each input
_SEARCHED_BATCHES = 10
_TRIES_FOR_A_SLOPE = 600  # some ops, such as `floor`, have none anywhere
_EXACT_POINTS = 32
_NUDGES = 8


def _float_inputs(op: Op, t: DType) -> list[str]:
    return [i.name for i in op.signature.inputs if resolve_type(i.type, t).kind == "floating"]


def _samples(batches: Iterable[Batch], count: int) -> Iterator[Batch]:
    return (batch.only([k]) for batch in batches for k in range(min(count, batch.count)))


class _Check:
    """The derivatives of one body, in one T."""

    def __init__(self, search: Search, library: Library) -> None:
        op, t, kernel = search.op, search.t, search.kernel
        self.t, self.kernel, self.names = t, kernel, _float_inputs(op, t)
        self.differences, self.search = Differences(op, t, library, kernel), search
        self.rng = np.random.default_rng(0)
        self.trials = Trials(t, self.names)

    def gradient(self) -> Trials:
        sampler = self.search.usual_sampler()
        far_out = sampler.batches(FAR_OUT, 2) if self.t is FLOAT64 else ()
        # One element has no spread, and `sqrt(var(x))` no slope there.
        usual = (
            batch
            for batch in chain(sampler.batches(ORDINARY, 3), far_out)
            if all(values.shape[1:] != (1,) for values in batch.inputs.values())
        )
        # An example often lies just where the slope is undefined, so these lie near it.
        near_examples = map(sampler.jittered, sampler.example_batches())
        unusual = _samples(chain(near_examples, self.search.at_thresholds()), 2)
        self._try_in_time(chain(_samples(usual, 2 if sampler.rank else 5), unusual))
        self._fill_gaps(self.search.batches())
        self._fill_gaps(self.search.batches(self._has_slope, _TRIES_FOR_A_SLOPE))
        for sample in _samples(sampler.example_batches(), _ENOUGH_TRIALS):
            self._try(sample, [name for name in self.names if not self.trials.smooth(name)])
        if valid := [trial.probe.batch for trial in self.trials.smooth()]:
            fullest = max(valid, key=lambda sample: len(sample.inputs))
            self._try_in_time(islice(self.search.at_exact_points(fullest), _EXACT_POINTS))
        return self.trials

    def _try_in_time(self, samples: Iterable[Batch]) -> None:
        for sample in samples:
            if self.search.is_late and all(map(self.trials.decisive, self.names)):
                break
            results = run_contiguous(self.kernel, sample)
            if isinstance(results, tuple) and all(np.isfinite(each).all() for each in results):
                self._try(sample, self.names)

    def _fill_gaps(self, batches: Iterator[Batch]) -> None:
        samples = _samples(islice(batches, _SEARCHED_BATCHES), 2)
        while (lacking := self._lacking()) and (sample := next(samples, None)):
            self._try(sample, lacking)

    def _lacking(self) -> list[str]:
        return [name for name in self.names if len(self.trials.decisive(name)) < _ENOUGH_TRIALS]

    def _has_slope(self, sample: Batch, results: Results) -> bool:
        """Whether the results move with an input that lacks trials."""
        if not isinstance(results, tuple) or not telling_results(sample, results):
            return False
        nudged = {name: sample.inputs[name] * 1.01 for name in self._lacking()}
        moved = run_contiguous(self.kernel, replace(sample, inputs={**sample.inputs, **nudged}))
        return isinstance(moved, tuple) and not all(map(np.array_equal, moved, results))

    def _try(self, sample: Batch, names: Collection[str]) -> None:
        if names and telling_results(sample, run_contiguous(self.kernel, sample)):
            for probe in draw_probes(self.kernel, sample, names, self.rng):
                found = by_vjp(self.kernel, probe)
                self.trials.add(Trial(probe, self.differences.measure(probe, found.slope), found))

    def with_other_cotangents(self) -> Trials:
        """The weights lie near 1, where a `grad` that clips its cotangent would pass."""
        trials = Trials(self.t, self.names, self.trials)
        for first in self.trials.smooth():
            dtype = first.probe.precision
            large = 2.0 ** min(dtype.max_exponent // 6, 60)
            least_exact = 2.0 ** (dtype.significand - dtype.max_exponent)
            for factor in (-1, large, 1 / large):
                found = by_vjp(self.kernel, first.probe, factor)
                has_underflowed = factor == 1 / large and first.found.terms * factor < least_exact
                has_overflowed = factor == large and not math.isfinite(found.slope)
                if not has_underflowed and not has_overflowed:
                    trials.add(replace(first, found=found))
        return trials

    def forward(self) -> Trials:
        trials = Trials(self.t, self.names, self.trials)
        for first in self.trials.smooth():
            trial = replace(first, found=by_jvp(self.kernel, first.probe))
            self._add(trials, trial, by_jvp, first.found.terms)
        return trials

    def second(self, deadline: float) -> Trials:
        trials = Trials(self.t, self.names, self.trials)
        # Not only the smooth ones: where the slope is 0, any curve looks like a bend beside it.
        for first in (each for each in self.trials.all if self.trials.error(each) <= 1):
            if time.monotonic() > deadline and trials.can_tell(first.probe.name):
                continue
            probe = first.probe.with_inner(self.rng)
            found = by_reverse_over_forward(self.kernel, probe)
            trial = Trial(probe, self.differences.measure(probe, found.slope), found)
            self._add(trials, trial, by_reverse_over_forward, found.terms)
            if time.monotonic() <= deadline:  # it is one more kernel to compile
                trial = replace(trial, found=by_forward_over_forward(self.kernel, probe))
                self._add(trials, trial, by_forward_over_forward, found.terms)
        return trials

    def _add(self, trials: Trials, trial: Trial, read: Reader, terms: float) -> None:
        """Forward mode sums inside the kernel, so only reverse mode shows `terms` that cancel."""
        found = trial.found._replace(terms=max(trial.found.terms, terms))
        is_plain = trial.agrees_closely or found.slope == trial.wanted.slope
        scatter = 0 if is_plain else self._scatter(trial, read)
        trials.add(replace(trial, found=found, scatter=scatter))

    def _scatter(self, trial: Trial, read: Reader) -> float:
        """A derivative may lose far more digits than the gradient. Then its slopes nearby scatter.

        The point itself is left out, since a `grad` may be wrong just there."""
        share = 2.0 ** (-trial.probe.precision.computed.significand / 2)
        nearby = (trial.probe.nudged(share, self.rng) for _ in range(_NUDGES))
        valid = (
            p for p in nearby if telling_results(p.batch, run_contiguous(self.kernel, p.batch))
        )
        slopes = [slope for p in valid if math.isfinite(slope := read(self.kernel, p).slope)]
        return 4 * (max(slopes) - min(slopes)) if slopes else 0


def _check_each(
    checks: Iterable[_Check],
    run: Callable[[_Check], Trials],
    judge: Callable[[Mapping[_Check, Trials]], Finding],
) -> tuple[Finding, list[_Check]]:
    """What one derivative shows in all the bodies, and the checks of those that have it."""
    found, reasons = {}, {}
    try:
        with np.errstate(all="ignore"):
            for check in checks:
                try:
                    found[check] = run(check)
                except NoDerivative as reason:
                    reasons[check.t] = str(reason)
            if not found:
                cause = next(iter(reasons.values()), "no input is a real float")
                return Finding(cause, applies=False), []
            finding = judge(found)
    except DerivativeRaised as words:
        return Finding("raises where the op does not", has_failed=True, details=[str(words)]), []
    finding.details += [f"none in {t}: {reason}" for t, reason in reasons.items()]
    return finding, list(found)


def _judge(op: Op, what: str, found: Mapping[_Check, Trials]) -> Finding:
    return conclude(op, list(found.values()), what)


def _judge_gradient(op: Op, found: Mapping[_Check, Trials]) -> Finding:
    bodies = list(found.values())
    in_vain = [check.search for check, trials in found.items() if not trials.all]
    if in_vain and not disagreement(op, bodies):
        return not_checked(in_vain[0].why_in_vain())
    finding = conclude(op, bodies, "slope")
    if finding.has_failed:
        return finding
    scaled = [check.with_other_cotangents() for check in found if check.search.clues.grads]
    return disagreement(op, scaled, "is not linear in its cotangent") or finding


def _not_tried(before: Finding, name: str) -> Finding:
    cause = f"not tried, as the {name} failed" if before.applies else f"there is no {name}"
    return Finding(cause, applies=False)


def check_derivatives(
    op: Op, searches: Mapping[DType, Search], library: Library, seconds: float
) -> dict[str, Finding]:
    """Each follows from the one before, so only the first that fails is told.

    `seconds` are for the second derivatives. The others keep to the deadline of the searches."""
    # The gradient of a body is one formula, so narrower floats show no more than their rounding.
    narrow_first = sorted(searches, key=lambda t: (t.kind == "floating", t.significand))
    widest = {op.bodies[t]: t for t in narrow_first if _float_inputs(op, t)}
    checks = [_Check(searches[t], library) for t in widest.values()]
    if op.signature.updates:
        gradient = Finding("an op with `updates` has none", applies=False)
    else:
        gradient, checks = _check_each(checks, _Check.gradient, partial(_judge_gradient, op))
    if gradient.verdict != "ok":
        rest = _not_tried(gradient, "gradient")
        return {"gradient": gradient, "forward": rest, "second": rest}
    forward, checks = _check_each(checks, _Check.forward, partial(_judge, op, "slope"))
    if forward.verdict != "ok":
        second = _not_tried(forward, "forward derivative")
    else:
        forward.details = [line for line in forward.details if line not in gradient.details]
        run = partial(_Check.second, deadline=time.monotonic() + seconds)
        second, _ = _check_each(checks, run, partial(_judge, op, "second derivative"))
    return {"gradient": gradient, "forward": forward, "second": second}
