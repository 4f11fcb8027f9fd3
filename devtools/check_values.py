"""Compares an op's kernels with a high-precision evaluation of its formula."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DType
from opsmith.codegen.model import CBody, Library, Op
from opsmith.devtools.check_examples import has_telling_example
from opsmith.devtools.check_numpy import check_against_numpy
from opsmith.devtools.clues import with_callees
from opsmith.devtools.coverage import Coverage
from opsmith.devtools.expected import Expected, Outcome, numbers_of
from opsmith.devtools.findings import Finding, not_checked
from opsmith.devtools.kernels import Results, run_contiguous, run_each_layout
from opsmith.devtools.reach import has_axis_of_length_one
from opsmith.devtools.reference.calls import Body, prepare
from opsmith.devtools.reference.numbers import HasCBody, Unavailable, Undecided, mp
from opsmith.devtools.samples import Batch
from opsmith.devtools.search import Search, telling_results

Kernels = Mapping[str, Callable[..., Any]]  # by CPU target

_WORK_PER_BATCH = 5_000
_MOST_UNDECIDED = 6  # each costs seconds
_WORTH_TELLING = 1_000  # ULP


def _show(outcome: Outcome) -> str:
    def numbers(values: Any) -> str:
        if isinstance(values, np.ndarray):
            return f"[{', '.join([*map(numbers, values[:8]), *['...'] * (len(values) > 8)])}]"
        return str(values if isinstance(values, int | float) else mp.nstr(values, 17))

    return ", ".join(map(numbers, outcome)) if isinstance(outcome, tuple) else outcome.__name__


def _outcome(results: Results, position: int) -> Outcome:
    if not isinstance(results, tuple):
        return results
    return tuple(numbers_of(result[position]) for result in results)


def _are_identical(left: Results, right: Results) -> bool:
    if not isinstance(left, tuple) or not isinstance(right, tuple):
        return left is right
    return all(np.array_equal(a, b, equal_nan=a.dtype.kind in "fc") for a, b in zip(left, right))


class _Comparison:
    def __init__(self, body: Body, library: Library, kernels: Kernels, coverage: Coverage) -> None:
        self.body, self.kernels, self.coverage = body, kernels, coverage
        self.may_stretch = any(map(has_axis_of_length_one, with_callees(body.op, library)))
        self.finding = Finding("")
        self.errors: dict[Expected, float] = {}
        self.undecided_count = 0

    def run(self) -> None:
        for batch in self.coverage.batches():
            if self.undecided_count >= _MOST_UNDECIDED and not self.errors:
                break
            expectations = self._expectations(batch)
            valid = [expected for expected in expectations if isinstance(expected.outcome, tuple)]
            invalid = [[expected] for expected in expectations if expected not in valid]
            for group in filter(None, [valid, *invalid[:3]]):
                self.compare(batch, group)
            for expected in filter(self.errors.__contains__, valid):
                self.coverage.counts.update(expected.telling_results)

    def _expectations(self, batch: Batch) -> list[Expected]:
        found: list[Expected] = []
        for sample in range(batch.count):
            try:
                found.append(Expected(self.body, batch, sample))
            except Undecided:
                self.undecided_count += 1
                break
            if sum(expected.work for expected in found) > _WORK_PER_BATCH:
                break
        return found

    def compare(self, batch: Batch, group: Sequence[Expected]) -> None:
        """Run the samples together. One that raises spoils the call, so then each runs alone."""
        judged: list[Results] = []
        for target, kernel in self.kernels.items():
            for layout, results in run_each_layout(kernel, batch.only([e.sample for e in group])):
                if len(group) > 1 and not isinstance(results, tuple):
                    for expected in group:
                        self.compare(batch, [expected])
                    return
                if not any(_are_identical(results, earlier) for earlier in judged):
                    judged.append(results)
                    for position, expected in enumerate(group):
                        self._judge(expected, _outcome(results, position), f"{target}, {layout}")

    def _judge(self, expected: Expected, outcome: Outcome, how: str) -> None:
        try:
            is_wrong = not self.finding.has_failed and not expected.accepts(outcome)
        except Undecided:
            self.undecided_count += 1
            return
        if is_wrong and expected.outcome is ValueError and self.may_stretch:
            raise Unavailable("it doesn't stretch an axis of length 1")
        if is_wrong:
            self.finding.fail(
                f"{expected} gave {_show(outcome)} ({how}), "
                f"but the formula gives {_show(expected.outcome)}"
            )
        # At the ends of a dtype's range nearly any formula overflows, which is not worth telling.
        if expected.telling_results and not expected.batch.is_special:
            self.errors[expected] = max(self.errors.get(expected, 0), expected.error(outcome))

    def conclude(self, t: DType) -> Finding:
        worst_first = sorted(self.errors, key=lambda expected: -self.errors[expected])
        if not worst_first:
            self.finding.summary = "differs from the formula"
            return self.finding
        worst, middle = worst_first[0], worst_first[len(worst_first) // 2]
        self.finding.summary = (
            f"worst error {self.errors[worst]:.3g} ULP (median {self.errors[middle]:.2g}, "
            f"of {len(worst_first)} inputs), at {worst}"
        )
        if not self.finding.has_failed:
            self.finding.details += self._explain(worst_first, t)
        return self.finding

    def _explain(self, worst_first: Sequence[Expected], t: DType) -> list[str]:
        notes: dict[str, str] = {}
        for expected in worst_first[:12]:
            error = self.errors[expected]
            if error < _WORTH_TELLING or not (loss := expected.find_loss()):
                continue
            place = f"`{loss.text}` ({loss.where.file}:{loss.where.line}:{loss.where.column})"
            is_total = error >= 2 ** (t.computed.significand - 2)
            digits = "all its digits" if is_total else f"{math.log10(error):.0f} digits"
            if loss.is_range:
                notes.setdefault("range", f"{place} overflows or underflows, at {expected}")
            elif error > 100 * expected.sensitivity:
                notes.setdefault("ill-conditioned", f"it loses {digits} in {place}, at {expected}")
            else:
                note = f"it loses {digits} in {place}, as rounding its inputs does, at {expected}"
                notes.setdefault("sensitive", note)
        if "ill-conditioned" in notes:
            notes.pop("sensitive", None)
        return [f"{kind}: {note}" for kind, note in sorted(notes.items())]


def _check_agreement(kernels: Kernels, search: Search, reason: Unavailable) -> Finding:
    """With no true values, the kernels can still be compared with each other."""
    op, coverage = search.op, Coverage(search)
    is_plain_c = isinstance(op.bodies[search.t], CBody)
    for whole in coverage.batches():
        # One sample that raises spoils the call for the rest.
        batch, first = whole, run_contiguous(search.kernel, whole)
        if first is ValueError or first is IndexError:
            batch = whole.only([0])
            first = run_contiguous(search.kernel, batch)
        for target, kernel in kernels.items() if first is not TimeoutError else ():
            runs = dict(run_each_layout(kernel, batch))
            # Only plain C promises the same bits on every target, and along any axis.
            wanted = first if is_plain_c else runs["contiguous"]
            for layout in runs if is_plain_c else ["strided"]:
                if not _are_identical(runs[layout], wanted):
                    where = f"they differ ({target}, {layout}) near {batch.describe(0)}"
                    return Finding("the results depend on the strides or the target", True, [where])
        coverage.counts.update(dict.fromkeys(telling_results(batch, first), batch.count))
    if coverage.has_gap:
        return not_checked(search.why_in_vain())
    if not isinstance(reason, HasCBody) and not has_telling_example(op):
        cause = f"the evaluator has no high-precision value, as {reason}"
        return not_checked(cause, "add `examples`, which then stand in for it")
    return Finding(f"strides and targets agree; no high-precision value, as {reason}")


def _check_otherwise(
    kernels: Kernels, search: Search, library: Library, reason: Unavailable
) -> Finding:
    if not isinstance(reason, HasCBody):
        try:
            return check_against_numpy(search, library, kernels)
        except HasCBody as other:
            reason = other
        except Unavailable as other:
            reason = Unavailable(f"{reason}, and NumPy has none, as {other}")
    return _check_agreement(kernels, search, reason)


def check_values(
    op: Op, t: DType, library: Library, kernels: Kernels, search: Search | None = None
) -> Finding:
    search = search or Search(op, t, library, next(iter(kernels.values())))
    try:
        comparison = _Comparison(prepare(op, t, library), library, kernels, Coverage(search))
        comparison.run()
    except Unavailable as reason:
        return _check_otherwise(kernels, search, library, reason)
    if comparison.finding.has_failed or not comparison.coverage.has_gap:
        return comparison.conclude(t)
    if comparison.undecided_count:
        too_long = Unavailable("the formula takes too many steps")
        return _check_otherwise(kernels, search, library, too_long)
    return not_checked(search.why_in_vain())
