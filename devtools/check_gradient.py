"""Compares `op.vjp` with differences of the op, until each input has had trials that could fail."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from statistics import median_low

import numpy as np

from opsmith.codegen.dtypes import FLOAT64, DType
from opsmith.codegen.model import Library, Op, resolve_type
from opsmith.devtools.findings import Finding, not_checked
from opsmith.devtools.kernels import Results, run_contiguous
from opsmith.devtools.samples import FAR_OUT, ORDINARY, Batch
from opsmith.devtools.search import Search, telling_results
from opsmith.devtools.slopes import GradientRaised, NoGradient, Slopes, Trial

_ENOUGH_TRIALS = 8  # for each input
_SEARCHED_BATCHES = 10
_TRIES_FOR_A_SLOPE = 600  # some ops, such as `floor`, have none anywhere


def _float_inputs(op: Op, t: DType) -> list[str]:
    return [i.name for i in op.signature.inputs if resolve_type(i.type, t).kind == "floating"]


def _samples(batches: Iterable[Batch], count: int) -> Iterator[Batch]:
    return (batch.only([k]) for batch in batches for k in range(min(count, batch.count)))


class _Check:
    """The trials of one body, in one T."""

    def __init__(self, search: Search, library: Library) -> None:
        op, t, kernel = search.op, search.t, search.kernel
        self.op, self.t, self.kernel, self.names = op, t, kernel, _float_inputs(op, t)
        self.slopes, self.search = Slopes(op, t, library, kernel), search
        self.trials: list[Trial] = []
        self.largest_value = 0.0
        self.usual_slopes: dict[str, float] = {}

    def run(self) -> None:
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
        for sample in chain(_samples(usual, 2 if sampler.rank else 5), unusual):
            if self.search.is_late and all(map(self.decisive, self.names)):
                break
            results = run_contiguous(self.kernel, sample)
            if isinstance(results, tuple) and all(np.isfinite(each).all() for each in results):
                self._try(sample, self.names)
        self._fill_gaps(self.search.batches())
        self._fill_gaps(self.search.batches(self._has_slope, _TRIES_FOR_A_SLOPE))
        for sample in _samples(sampler.example_batches(), _ENOUGH_TRIALS):
            self._try(sample, [name for name in self.names if not self.smooth(name)])

    def _fill_gaps(self, batches: Iterator[Batch]) -> None:
        samples = _samples(islice(batches, _SEARCHED_BATCHES), 2)
        while (lacking := self._lacking()) and (sample := next(samples, None)):
            self._try(sample, lacking)

    def _lacking(self) -> list[str]:
        return [name for name in self.names if len(self.decisive(name)) < _ENOUGH_TRIALS]

    def _has_slope(self, sample: Batch, results: Results) -> bool:
        """Whether the results move with an input that lacks trials."""
        if not isinstance(results, tuple) or not telling_results(sample, results):
            return False
        nudged = {name: sample.inputs[name] * 1.01 for name in self._lacking()}
        moved = run_contiguous(self.kernel, replace(sample, inputs={**sample.inputs, **nudged}))
        return isinstance(moved, tuple) and not all(map(np.array_equal, moved, results))

    def _try(self, sample: Batch, names: Collection[str]) -> None:
        if names and telling_results(sample, run_contiguous(self.kernel, sample)):
            for trial in self.slopes.trials(sample, names):
                self.trials.append(trial)
                self.largest_value = max(self.largest_value, abs(trial.value))
                slopes = [abs(each.wanted) for each in self.trials if each.name == trial.name]
                self.usual_slopes[trial.name] = median_low(np.nan_to_num(slopes, posinf=0))

    def _floor(self, trial: Trial) -> float:
        """The error of a slope that cancels to nothing. It is in the op's own units."""
        # Below 1e-50 the values are the evaluator's rounding of a result that is always 0.
        unit = self.largest_value if 1e-50 < self.largest_value < 1 else 1
        share = max(2.0 ** (4 - trial.precision.significand), trial.tolerance**2)
        usual_error = trial.tolerance * min(self.usual_slopes[trial.name], unit)
        # Small values may come of larger terms, but get no more room than values of size 1 do.
        return min(unit * share + usual_error / 20, share) + abs(trial.value) * share

    def _allowed(self, trial: Trial) -> float:
        # Where the terms of a gradient cancel, its error is still that of the terms.
        return trial.tolerance * max(abs(trial.wanted), trial.terms) + self._floor(trial)

    def error(self, trial: Trial) -> float:
        """As a share of what is allowed."""
        share = abs(trial.found - trial.wanted) / self._allowed(trial)
        return float(np.nan_to_num(share, nan=np.inf))

    def smooth(self, name: str) -> list[Trial]:
        """The trials that lie at no kink or jump, and whose slope the dtype can hold."""
        return [trial for trial in self.trials if trial.name == name and self._is_smooth(trial)]

    def _is_smooth(self, trial: Trial) -> bool:
        # Along an axis of one element there is no spread, and `std` has no slope.
        shapes = (values.shape[1:] for values in trial.batch.inputs.values())
        if np.isnan(trial.found) and any(len(shape) > 1 and 1 in shape for shape in shapes):
            return False
        dtype = trial.precision
        jump = 2.0 ** (4 * dtype.bits // 5) * (1 + abs(trial.value))
        steepest = min(jump, 2.0 ** (3 * dtype.max_exponent // 4))
        # Where the op is chaotic, the terms of `vjp` are vast, and would excuse any bend.
        allowed = self._allowed(replace(trial, terms=min(trial.terms, 100 * abs(trial.wanted))))
        return abs(trial.bend) <= allowed and abs(trial.wanted) < steepest

    def decisive(self, name: str) -> list[Trial]:
        """The trials in which a wrong factor would show."""
        return [
            trial
            for trial in self.smooth(name)
            if abs(trial.wanted) > 4 * self._floor(trial)
            or abs(trial.found - trial.wanted) < trial.tolerance * abs(trial.wanted)
        ]

    def is_flat(self, name: str) -> bool:
        return all(abs(trial.wanted) <= trial.noise for trial in self.smooth(name))

    def gap(self) -> Finding | None:
        """Why the trials prove nothing for one of the inputs, if that is so."""
        if not self.trials:
            return not_checked(self.search.why_in_vain())
        for name in self.names:
            if not self.smooth(name):
                return not_checked(
                    f"along '{name}', every input tried is at a kink, a jump or too steep a slope",
                    "add `examples` at which the op is smooth",
                )
            # A derived slope can't be asked for more, as it is right to the result's rounding.
            if self.op.grad and not self.decisive(name) and not self.is_flat(name):
                return not_checked(
                    f"the slope along '{name}' is lost in the rounding of the {self.t} result",
                    "add `examples` at which it is steeper, or a wider dtype",
                )
        return None


def _conclude(op: Op, checks: Sequence[_Check]) -> Finding:
    errors = [(c.error(trial), trial) for c in checks for n in c.names for trial in c.smooth(n)]
    if wrong := sorted((pair for pair in errors if pair[0] > 1), key=lambda pair: -pair[0]):
        finding = Finding(f"disagrees with differences in {len(wrong)} of {len(errors)} trials")
        if op.grad:
            finding.summary += f"; check `grad` at {op.grad.where.file}:{op.grad.where.line}"
        finding.fail(str(wrong[len(wrong) // 2][1]))
        return finding
    if gap := next(filter(None, (check.gap() for check in checks)), None):
        return gap
    dtypes = " and ".join(check.t.name for check in checks)
    flat = dict.fromkeys(name for check in checks for name in check.names if check.is_flat(name))
    return Finding(
        f"agrees with differences in {len(errors)} trials, in {dtypes}",
        details=[f"the slope along '{name}' was 0 in all of them" for name in flat],
    )


def check_gradient(op: Op, searches: Mapping[DType, Search], library: Library) -> Finding:
    if op.signature.updates:
        return Finding("an op with `updates` has none", applies=False)
    # The gradient of a body is one formula, so narrower floats show no more than their rounding.
    narrow_first = sorted(searches, key=lambda t: (t.kind == "floating", t.significand))
    widest = {op.bodies[t]: t for t in narrow_first if _float_inputs(op, t)}
    checks, reasons = [], {}
    for t in widest.values():
        check = _Check(searches[t], library)
        try:
            with np.errstate(all="ignore"):
                check.run()
            checks.append(check)
        except NoGradient as reason:
            reasons[t] = str(reason)
        except GradientRaised as words:
            return Finding("raises where the op does not", has_failed=True, details=[str(words)])
    if not checks:
        return Finding(next(iter(reasons.values()), "no input is a real float"), applies=False)
    finding = _conclude(op, checks)
    finding.details += [f"none in {t}: {reason}" for t, reason in reasons.items()]
    return finding
