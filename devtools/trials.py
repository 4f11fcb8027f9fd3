"""Judges the slopes that a derivative gives against those that differences give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_low

import numpy as np

from opsmith.codegen.dtypes import DType
from opsmith.codegen.model import Op
from opsmith.devtools.differences import Measured
from opsmith.devtools.findings import Finding, not_checked
from opsmith.devtools.slopes import Probe, Reading


@dataclass(frozen=True)
class Trial:
    probe: Probe
    wanted: Measured
    found: Reading
    scatter: float = 0  # how far rounding is known to move what was found

    @property
    def agrees_closely(self) -> bool:
        """In its leading digits, and so with no allowance for terms that cancel."""
        wanted = self.wanted
        return abs(self.found.slope - wanted.slope) < wanted.tolerance * abs(wanted.slope)

    def __str__(self) -> str:
        probe, found = self.probe, self.found
        what = "the second derivative" if probe.inner else "the slope"
        return (
            f"at {probe.batch.describe(0)}, {what} along '{probe.name}' is "
            f"{self.wanted.slope:.7g} by differences, but {found.slope:.7g} by {found.source}"
        )


class Trials:
    """Those of one derivative of one body, in one T."""

    def __init__(self, t: DType, names: Sequence[str], gradient: "Trials | None" = None) -> None:
        """A derivative that is checked after the `gradient` takes the op's units from that."""
        self.t, self.names, self.all = t, names, list[Trial]()
        self._gradient = gradient
        self._largest_value = 0.0
        self._usual_slopes: dict[str, float] = {}

    def add(self, trial: Trial) -> None:
        self.all.append(trial)
        self._largest_value = max(self._largest_value, abs(trial.wanted.value))
        name = trial.probe.name
        slopes = [abs(each.wanted.slope) for each in self.all if each.probe.name == name]
        self._usual_slopes[name] = median_low(np.nan_to_num(slopes, posinf=0))

    @property
    def _unit(self) -> float:
        largest = (self._gradient or self)._largest_value
        # Below 1e-50 the values are the evaluator's rounding of a result that is always 0.
        return largest if 1e-50 < largest < 1 else 1

    def _floor(self, trial: Trial) -> float:
        """The error of a slope that cancels to nothing. It is in the op's own units."""
        wanted, unit = trial.wanted, self._unit
        share = max(2.0 ** (4 - trial.probe.precision.significand), wanted.tolerance**2)
        usual_error = wanted.tolerance * min(self._usual_slopes[trial.probe.name], unit)
        # Small values may come of larger terms, but get no more room than values of size 1 do.
        floor = min(unit * share + usual_error / 20, share) + abs(wanted.value) * share
        return floor + trial.scatter + (unit * wanted.noise if trial.probe.inner else 0)

    def _allowed(self, trial: Trial, terms: float) -> float:
        # Where the terms of a gradient cancel, its error is still that of the terms.
        return trial.wanted.tolerance * max(abs(trial.wanted.slope), terms) + self._floor(trial)

    def error(self, trial: Trial) -> float:
        """As a share of what is allowed."""
        found = trial.found
        share = abs(found.slope - trial.wanted.slope) / self._allowed(trial, found.terms)
        return float(np.nan_to_num(share, nan=np.inf))

    def smooth(self, name: str | None = None) -> list[Trial]:
        """The trials that lie at no kink or jump, and whose slope the dtype can hold."""
        return [t for t in self.all if name in (None, t.probe.name) and self._is_smooth(t)]

    def _is_smooth(self, trial: Trial) -> bool:
        wanted, dtype = trial.wanted, trial.probe.precision
        # Along an axis of one element there is no spread, and `std` has no slope.
        shapes = (values.shape[1:] for values in trial.probe.batch.inputs.values())
        if np.isnan(trial.found.slope) and any(len(shape) > 1 and 1 in shape for shape in shapes):
            return False
        jump = 2.0 ** (4 * dtype.bits // 5) * (1 + abs(wanted.value))
        steepest = min(jump, 2.0 ** (3 * dtype.max_exponent // 4))
        # Where the op is chaotic, the terms of `vjp` are vast, and would excuse any bend.
        terms = min(trial.found.terms, 100 * abs(wanted.slope))
        allowed = self._allowed(replace(trial, scatter=0), terms)
        return abs(wanted.bend) <= allowed and abs(wanted.slope) < steepest

    def decisive(self, name: str) -> list[Trial]:
        """The trials in which a wrong factor would show."""
        smooth = self.smooth(name)
        return [t for t in smooth if abs(t.wanted.slope) > 4 * self._floor(t) or t.agrees_closely]

    def is_flat(self, name: str) -> bool:
        smooth = self.smooth(name)
        return all(abs(t.wanted.slope) <= t.wanted.noise and not t.agrees_closely for t in smooth)

    def can_tell(self, name: str) -> bool:
        return bool(self.decisive(name) or (self.smooth(name) and self.is_flat(name)))

    def gap(self, op: Op, what: str) -> Finding | None:
        """Why the trials prove nothing for one of the inputs, if that is so."""
        for name in self.names:
            if not self.smooth(name):
                return not_checked(
                    f"along '{name}', every input tried is at a kink, a jump or too steep a slope",
                    "add `examples` at which the op is smooth",
                )
            # A derived slope can't be asked for more, as it is right to the result's rounding.
            if op.grad and not self.can_tell(name):
                return not_checked(
                    f"the {what} along '{name}' is lost in the rounding of the {self.t} result",
                    "add `examples` at which it is steeper, or a wider dtype",
                )
        return None


def disagreement(
    op: Op, bodies: Sequence[Trials], fault: str = "disagrees with differences"
) -> Finding | None:
    errors = [(trials.error(trial), trial) for trials in bodies for trial in trials.smooth()]
    wrong = sorted((pair for pair in errors if pair[0] > 1), key=lambda pair: -pair[0])
    if not wrong:
        return None
    finding = Finding(f"{fault} in {len(wrong)} of {len(errors)} trials")
    if op.grad:
        finding.summary += f"; check `grad` at {op.grad.where.file}:{op.grad.where.line}"
    finding.fail(str(wrong[len(wrong) // 2][1]))
    return finding


def conclude(op: Op, bodies: Sequence[Trials], what: str) -> Finding:
    gaps = (trials.gap(op, what) for trials in bodies)
    if failure := disagreement(op, bodies) or next(filter(None, gaps), None):
        return failure
    count = sum(len(trials.smooth()) for trials in bodies)
    dtypes = " and ".join(trials.t.name for trials in bodies)
    flat = {name: None for trials in bodies for name in trials.names if trials.is_flat(name)}
    names = ", ".join(f"'{name}'" for name in flat)
    return Finding(
        f"agrees with differences in {count} trials, in {dtypes}",
        details=[f"the {what} along {names} was 0 in all of them"] if flat else [],
    )
