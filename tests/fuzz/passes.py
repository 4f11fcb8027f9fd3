"""Compares the program after each pass with the traced one, in the interpreter. No C is compiled.

The results must be equal, but for what a reduction in another order may change.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from support.programs import TARGETS, Refused, Runner

from opsmith.codegen.autodiff.computation import NotDerivable
from opsmith.codegen.dtypes import DTYPES, DType
from opsmith.codegen.frontend.loader import load_text
from opsmith.codegen.inspection import History, Step, gradient_history, history
from opsmith.codegen.ir.interpreter import NotInterpretable, Target, Trap
from opsmith.codegen.ir.interpreter.reductions import reduce_in_order
from opsmith.codegen.ir.nodes import walk
from opsmith.codegen.ir.traversal import contracts, expressions

from .cases import Case, cases, random_values
from .checks import Mismatch, describe
from .formula import Formula, declaration, kind_of

TRACED_STEPS = 40_000  # for one row; Python is slow
QUICK_STEPS = 300
SHARE_OF_PASSES = 0.2
# A vector program may take more steps than the traced one, but not this many times more.
HANG_FACTOR = 200
# Up to these, each call has a random number of elements or rows: enough for the widest main loop.
MAX_ELEMENTS, MAX_ROWS_ACROSS, MAX_ROWS = 300, 40, 20
MAX_CALL_STEPS = 12_000
ORDERS = 24  # of the reductions, that are tried before a difference counts as a fault
SUM_ROUNDINGS = 8  # how often one term may be rounded on its way into a sum

Results = list[np.ndarray]


def check_passes(formula: Formula, announce: Callable[[str], None], counts: Counter[str]) -> None:
    announce("the passes")
    library = load_text(declaration([formula]))
    op, t = library.ops[formula.name], DTYPES[formula.dtype]
    names = [each.name for each in formula.inputs]
    rng = np.random.default_rng(formula.seed)
    histories = {(): history(op, library, t)}
    try:
        gradient = gradient_history(op, library, t) if kind_of(formula.dtype) == "f" else None
    except NotDerivable:
        gradient = None
    for each in filter(None, (histories[()], gradient)):
        counts.update(
            {f"programs changed by {step.name}" for step, is_new in each.changes[1:] if is_new}
        )
    for case in cases(formula, rng):
        literals = tuple((names.index(name), value) for name, value in case.numbers.items())
        if literals not in histories:
            histories[literals] = history(op, library, t, dict(literals))
        forward = _runner(formula, histories[literals], case)
        text = " | ".join(describe(sample, case.parameters) for sample in case.samples)
        comparison = Comparison(forward, rng, counts)
        comparison.check(lambda step, text=text: announce(f"{step}: {text}"))
        if gradient and comparison.passing and rng.random() < 0.5:
            for kernels in _apart_from_fallback(gradient):
                reverse = _with_cotangents(kernels, _rows(forward, comparison.passing), rng)
                Comparison(reverse, rng, counts).check(
                    lambda step, text=text: announce(f"the gradient, {step}: {text}")
                )
            counts["gradients interpreted"] += 1


def _apart_from_fallback(gradient: History) -> Iterator[History]:
    """A fallback starts from a traced program of its own."""
    for is_fallback in (False, True):
        steps = tuple(s for s in gradient.steps if (s.kernel == "fallback") == is_fallback)
        if steps:
            yield replace(gradient, steps=steps)


def _runner(formula: Formula, lowered: History, case: Case) -> Runner:
    """An input that is left out has its default, or zeros for None."""
    given = case.samples[0]
    sizes = {
        size: length
        for each in formula.inputs
        if each.name in given
        for size, length in zip(each.shape, given[each.name].shape)
    }
    inputs, absent = [], []
    for place, each in enumerate(formula.inputs):
        if each.name in given:
            inputs.append(np.stack([sample[each.name] for sample in case.samples]))
            continue
        absent += [place] * (each.default == "None")
        shape = (len(case.samples), *map(sizes.get, each.shape))
        inputs.append(np.full(shape, 0 if place in absent else int(each.default), each.dtype))
    parameters = tuple((formula.parameters | case.parameters).values())
    return Runner(lowered, inputs, parameters, tuple(absent))


def _with_cotangents(gradient: History, forward: Runner, rng: np.random.Generator) -> Runner:
    results = [each for each in forward.blank_results() if kind_of(each.dtype.name) == "f"]
    cotangents = [random_values(rng, "float64", result.shape, "dyadic") for result in results]
    pairs = zip([*cotangents, *forward.inputs], gradient.traced.program.operands)
    inputs = [given.astype(array.dtype.name) for given, array in pairs]
    absent = tuple(place + len(cotangents) for place in forward.absent)
    return Runner(gradient, inputs, forward.parameters, absent)


def _rows(runner: Runner, rows: Sequence[int], **options) -> Runner:
    inputs = [array[list(rows)] for array in runner.inputs]
    return replace(runner, inputs=inputs, options=options, outcomes=[])


def _is_exact(terms: np.ndarray) -> bool:
    """Whether float32 holds every partial sum."""
    return bool(np.all(terms * 64 % 1 == 0) and np.abs(terms).sum() < 2**18)


def _sum_error(terms: np.ndarray) -> float:
    """The most by which two orders differ. Widened float32 terms may be added in float32."""
    if len(terms) < 2 or _is_exact(terms):
        return 0.0
    is_narrow = np.array_equal(terms.astype(np.float32), terms, equal_nan=True)
    info, size = np.finfo(np.float32 if is_narrow else np.float64), np.abs(terms).sum()
    in_order = len(terms) * np.finfo(np.float64).eps
    return size * (SUM_ROUNDINGS * float(info.eps) + in_order)


def disturbed(rng: random.Random, *, has_products: bool) -> Callable:
    """Reductions that give any value that another order of their terms might.

    In a matrix product, a term that overflows alone may not when it is fused with its addition."""

    def reduce(kind: str, dtype: DType, terms: Sequence):
        total = reduce_in_order(kind, dtype, terms)
        if not dtype.is_inexact or kind.startswith("arg"):
            return total
        shuffled = reduce_in_order(kind, dtype, rng.sample(terms, len(terms)))
        parts = np.array(terms, np.complex128)
        may_overflow = np.isinf(np.abs(parts[np.isfinite(parts)]).sum())
        if kind == "sum" and (may_overflow or (has_products and np.isinf(parts).any())):
            return type(total)(rng.choice((np.inf, -np.inf, np.nan, 0)))  # some orders overflow
        if kind != "sum" or not np.isfinite(shuffled):
            return shuffled
        real, imag = (rng.choice((-1, 1)) * _sum_error(part) for part in (parts.real, parts.imag))
        return type(total)(shuffled + (complex(real, imag) if dtype.kind == "complex" else real))

    return reduce


def _equal(found: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Zeros must have the same sign, but any NaN is as good as another."""
    if found.dtype.kind == "c":
        return _equal(found.real, wanted.real) & _equal(found.imag, wanted.imag)
    same_bits = (found == wanted) & (np.signbit(found) == np.signbit(wanted))
    return same_bits | ((found != found) & (wanted != wanted))


def _uses_target(step: Step) -> bool:
    return any(expr.op in ("primitive", "target") for expr in walk(expressions(step.program.body)))


class Comparison:
    """Of one op's programs, on a few distinct rows."""

    def __init__(self, runner: Runner, rng: np.random.Generator, counts: Counter[str]) -> None:
        self._runner, self._rng, self._counts = runner, rng, counts
        self._expected: dict[int, Results | Refused] = {}
        self._spreads: dict[int, Results | None] = {}
        self._row_steps, self._last_call = 1, ""
        self.passing: list[int] = []

    def _traced(self, row: int, **options) -> Results | Refused:
        runner = _rows(self._runner, [row], max_steps=TRACED_STEPS, **options)
        try:
            return runner.run(runner.history.steps[0], Target())
        except Refused as refusal:
            return refusal
        finally:
            self._row_steps = max([self._row_steps, *(each.steps for each in runner.outcomes)])

    def check(self, announce: Callable[[str], None]) -> None:
        announce("the traced program")
        try:
            self._runner.blank_results()
        except Refused:  # so the runtime never calls the kernel
            return
        for row in range(len(self._runner.inputs[0])):
            try:
                self._expected[row] = self._traced(row)
            except NotInterpretable:
                self._counts["rows too long to interpret"] += 1
        self.passing = [row for row, each in self._expected.items() if isinstance(each, list)]
        try:
            self._check_steps(self._some_steps() if self._expected else (), announce)
        except Mismatch:
            # This finds the first pass that is at fault.
            last_call = self._last_call
            self._check_steps(product(self._changing_steps(), TARGETS), announce)
            announce(last_call)
            raise

    def _changing_steps(self) -> list[Step]:
        return [step for step, is_new in self._runner.history.changes[1:] if is_new]

    def _some_steps(self) -> Iterator[tuple[Step, Target]]:
        """Each op has many sets of rows, so one set needs only a few of the passes and widths."""
        for step in self._changing_steps():
            if self._rng.random() < SHARE_OF_PASSES:
                yield step, TARGETS[self._rng.integers(len(TARGETS))]
        for step in self._runner.history.last_steps:
            count = len(TARGETS) if self._row_steps < QUICK_STEPS and _uses_target(step) else 1
            yield from ((step, TARGETS[k]) for k in self._rng.permutation(len(TARGETS))[:count])

    def _check_steps(
        self, steps: Iterable[tuple[Step, Target]], announce: Callable[[str], None]
    ) -> None:
        failing = [row for row in self._expected if row not in self.passing]
        for step, target in steps:
            if step.kernel == "in_step" and not self._runner.is_in_step(target):
                continue
            orders = self._order(step, []), failing and self._order(step, failing)
            for order in filter(None, orders):
                where = f"{step.kernel}, after {step.name}, {target.vector_bytes} bytes"
                self._last_call = f"{where}, on rows {order}"
                announce(self._last_call)
                self._check_call(step, target, order)

    def _order(self, step: Step, failing: list[int]) -> list[int]:
        """Which row each row of a call is. With `failing`, one of those lies among the others."""
        most = {"across": MAX_ROWS_ACROSS, "in_step": MAX_ROWS}.get(step.kernel)
        if step.program.steps and not most:
            most = MAX_ROWS if self._rng.random() < 0.3 else 2
        if not most and not step.program.count:
            return failing[:1] or self.passing[:1]
        most = min(most or MAX_ELEMENTS, 2 + MAX_CALL_STEPS // self._row_steps)
        if not _uses_target(step):
            most = min(most, 6)
        order = (
            self._rng.choice(self.passing, self._rng.integers(1, most + 1)) if self.passing else []
        )
        order = list(map(int, order))
        for row in failing[:2]:
            order.insert(self._rng.integers(len(order) + 1), row)
        return order

    def _check_call(self, step: Step, target: Target, order: list[int]) -> None:
        budget = HANG_FACTOR * (self._row_steps + 100) * len(order)
        runner = _rows(self._runner, order, max_steps=budget)
        is_elementwise = step.kernel == "along" and step.program.count and not step.program.steps
        expected = [self._expected[row] for row in order]
        refusal = next((each for each in expected if isinstance(each, Refused)), None)
        # A call that may fail writes to a buffer of its own.
        in_place = is_elementwise and not refusal and self._rng.random() < 0.5
        try:
            found = runner.run(step, target, in_place=in_place)
        except Refused as error:
            fault = None if refusal else ("needless error", repr(error))
        except NotInterpretable as error:
            fault = ("hang", str(error))
        except Trap as trap:
            raise Mismatch(
                "trap", "\n".join([str(trap), *getattr(trap, "__notes__", [])])
            ) from None
        else:
            if not refusal:
                self._check_results(found, order)
            fault = refusal and ("missing error", f"the traced program gives {refusal!r}")
        if fault and all(self._spread(row) is not None for row in set(order)):
            raise Mismatch(*fault)
        self._counts[f"calls interpreted: {step.kernel}"] += 1

    def _check_results(self, found: Results, order: list[int]) -> None:
        for number, result in enumerate(found):
            first_places: dict[int, int] = {}
            for place, row in enumerate(order):
                first = first_places.setdefault(row, place)
                if first == place:
                    self._check_row(result[place], number, row, place)
                elif not _equal(result[place], result[first]).all():
                    both = f"{result[first]} at {first} and {result[place]} at {place}"
                    raise Mismatch("a row's value depends on its place", both)

    def _check_row(self, found: np.ndarray, number: int, row: int, place: int) -> None:
        wanted = self._expected[row][number][0]
        agrees = _equal(found, wanted)
        if agrees.all():
            self._counts["interpreted results equal"] += 1
            return
        spread = self._spread(row)
        with np.errstate(all="ignore"):
            radius = np.inf if spread is None else spread[number][0]
            distance = np.abs(np.complex128(found) - np.complex128(wanted))
            agrees |= ((distance <= radius) & (radius > 0)) | ~np.isfinite(radius)
        if not agrees.all():
            at = tuple(map(int, np.argwhere(~agrees)[0]))
            raise Mismatch(
                "wrong value",
                f"result {number} at {(place, *at)} is {found[at]}, but the traced program gives "
                f"{wanted[at]} ± {radius[at]:.2g}",
            )
        self._counts["interpreted results within the bound of their sums"] += 1

    def _spread(self, row: int) -> Results | None:
        """How far other orders can move each result. None if they can change whether it fails."""
        if row not in self._spreads:
            self._spreads[row] = self._measure_spread(row)
        return self._spreads[row]

    def _measure_spread(self, row: int) -> Results | None:
        expected, products = self._expected[row], contracts(self._runner.history.lowered.fused.body)
        reducer = disturbed(random.Random(row), has_products=bool(products))
        try:
            runs = [self._traced(row, reducer=reducer) for _ in range(ORDERS)]
        except NotInterpretable:
            return None
        if any(type(run) is not type(expected) for run in runs):
            return None
        if isinstance(expected, Refused):
            return []
        with np.errstate(all="ignore"):
            return [_radius(wanted, moved) for wanted, *moved in zip(expected, *runs)]


def _radius(wanted: np.ndarray, moved: Sequence[np.ndarray]) -> np.ndarray:
    """Twice the greatest move. It is not finite where an infinity or a NaN came or went."""
    wide = wanted.astype(np.complex128)
    moves = [
        np.where(_equal(each, wanted), 0, np.abs(each.astype(wide.dtype) - wide)) for each in moved
    ]
    has_moved = np.any([~_equal(each, wanted) for each in moved], axis=0)  # if only in sign
    return 2 * np.max(moves, axis=0) + has_moved * np.finfo(np.float64).tiny
