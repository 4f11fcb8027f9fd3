"""Compares an op's kernels with a high-precision evaluation of its formula."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DType
from opsmith.codegen.model import CBody, Library, Op
from opsmith.runtime.tools.expected import Expected, Outcome, numbers_of
from opsmith.runtime.tools.findings import Finding
from opsmith.runtime.tools.kernels import Results, run_contiguous, run_each_layout
from opsmith.runtime.tools.reference.calls import Body, prepare
from opsmith.runtime.tools.reference.numbers import Unavailable, Undecided, mp
from opsmith.runtime.tools.samples import ORDINARY, WIDE, Batch, Sampler

Kernels = Mapping[str, Callable[..., Any]]  # by CPU target

_WORK_PER_BATCH = 5_000
_WORTH_TELLING = 1_000  # ULP


def _batches(op: Op, t: DType) -> Iterator[Batch]:
    sampler = Sampler(op, t)
    ordinary = chain(sampler.batches(ORDINARY, 2), sampler.batches(WIDE, 2 if sampler.rank else 1))
    return chain(sampler.example_batches(), ordinary, sampler.special_batches())


def _show(outcome: Outcome) -> str:
    def numbers(values: Any) -> str:
        if isinstance(values, np.ndarray):
            return f"[{', '.join([*map(numbers, values[:8]), *['...'] * (len(values) > 8)])}]"
        return str(values if isinstance(values, int | float) else mp.nstr(values, 17))

    return ", ".join(map(numbers, outcome)) if isinstance(outcome, tuple) else outcome.__name__


def _expectations(body: Body, batch: Batch) -> list[Expected]:
    found: list[Expected] = []
    for sample in range(batch.count):
        try:
            found.append(Expected(body, batch, sample))
        except Undecided:
            break
        if sum(expected.work for expected in found) > _WORK_PER_BATCH:
            break
    return found


def _outcome(results: Results, position: int) -> Outcome:
    if not isinstance(results, tuple):
        return results
    return tuple(numbers_of(result[position]) for result in results)


def _are_identical(left: Results, right: Results) -> bool:
    if not isinstance(left, tuple) or not isinstance(right, tuple):
        return left is right
    return all(np.array_equal(a, b, equal_nan=a.dtype.kind in "fc") for a, b in zip(left, right))


class _Comparison:
    def __init__(self, kernels: Kernels) -> None:
        self.kernels = kernels
        self.finding = Finding("")
        self.errors: dict[Expected, float] = {}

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
        if not self.finding.has_failed and not expected.accepts(outcome):
            self.finding.fail(
                f"{expected} gave {_show(outcome)} ({how}), "
                f"but the formula gives {_show(expected.outcome)}"
            )
        # At the ends of a dtype's range nearly any formula overflows, which is not worth telling.
        if isinstance(expected.outcome, tuple) and not expected.batch.is_special:
            self.errors[expected] = max(self.errors.get(expected, 0), expected.error(outcome))

    def conclude(self, t: DType) -> Finding:
        worst_first = sorted(self.errors, key=lambda expected: -self.errors[expected])
        if not worst_first:
            self.finding.summary = "no valid input was found; add `examples`"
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


def _check_agreement(op: Op, t: DType, kernels: Kernels, reason: str) -> Finding:
    """With no true values, the kernels can still be compared with each other."""
    finding = Finding(f"strides and targets agree; no high-precision value, as {reason}")
    for batch in _batches(op, t):
        first = run_contiguous(next(iter(kernels.values())), batch)
        for target, kernel in kernels.items():
            runs = dict(run_each_layout(kernel, batch))
            # Only plain C promises the same bits on every target.
            wanted = first if isinstance(op.bodies[t], CBody) else runs["contiguous"]
            for layout in ("contiguous", "strided"):
                if not _are_identical(runs[layout], wanted):
                    finding.summary = "the results depend on the strides or the CPU target"
                    finding.fail(f"they differ ({target}, {layout}) near {batch.describe(0)}")
    return finding


def check_values(op: Op, t: DType, library: Library, kernels: Kernels) -> Finding:
    try:
        body = prepare(op, t, library)
    except Unavailable as reason:
        return _check_agreement(op, t, kernels, str(reason))
    comparison = _Comparison(kernels)
    for batch in _batches(op, t):
        expectations = _expectations(body, batch)
        valid = [expected for expected in expectations if isinstance(expected.outcome, tuple)]
        invalid = [[expected] for expected in expectations if expected not in valid]
        for group in filter(None, [valid, *invalid[:3]]):
            with suppress(Undecided):
                comparison.compare(batch, group)
    return comparison.conclude(t)
