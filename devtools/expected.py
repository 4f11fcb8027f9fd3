"""What a formula should give for a sample, and whether a kernel's answer is near enough."""

import ast
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DType
from opsmith.codegen.errors import Location
from opsmith.devtools.reference.calls import Body
from opsmith.devtools.reference.numbers import (
    Arithmetic,
    Step,
    Undecided,
    convert,
    exact,
    is_finite,
    mp,
    round_to,
    spacing,
)
from opsmith.devtools.reference.terms import KERNEL_ERRORS, each
from opsmith.devtools.samples import Batch

# Any formula may be this many ULP off. More has to be explained by its own roundings.
_ALWAYS_NEAR = 4
_ROUNDED_TRIALS = 24
_MARGIN = 8

Outcome = tuple[Any, ...] | type[Exception]


def as_number(value: Any) -> Any:
    return value if isinstance(value, int) else exact(value)


def numbers_of(values: Any) -> Any:
    """An array, or one number, as the evaluator holds it."""
    held = np.asarray(values)
    return each(as_number, held.astype(object)) if held.ndim else as_number(held.item())


def ulp_error(found: Any, true: Any, dtype: DType, scale: Any = 0) -> float:
    """In ULP of the true value, or of `scale` if that is larger. Wrong integers are far off."""
    if not dtype.is_inexact:
        return 0 if found == true else math.inf
    if not is_finite(found) or not is_finite(true):
        nearest = round_to(true, dtype)
        if dtype.kind == "complex":
            return math.inf if is_finite(found) or is_finite(nearest) else 0
        return 0 if found == nearest or (found != found and true != true) else math.inf
    return float(abs(mp.mpmathify(found) - true) / spacing(max(abs(true), scale), dtype))


@dataclass(frozen=True)
class Loss:
    """The operation at which an evaluation in the kernel's precision goes most wrong."""

    where: Location
    text: str
    is_range: bool  # it overflows or underflows, rather than cancels


class Expected:
    """The true outcome of one sample. Raises `Undecided` if finding it takes too long."""

    def __init__(self, body: Body, batch: Batch, sample: int) -> None:
        self.body, self.batch, self.sample = body, batch, sample
        self.arguments = {name: as_number(value) for name, value in batch.parameters.items()}
        for given in batch.op.signature.inputs:
            value = None if given.default is None else as_number(given.default)
            if given.name in batch.inputs:
                value = numbers_of(batch.inputs[given.name][sample])
            elif value is not None:
                value = Arithmetic().cast(value, batch.dtype_of(given.name))
            self.arguments[given.name] = value
        arithmetic = Arithmetic()
        self.outcome = self.evaluate(arithmetic)
        self.work = arithmetic.work
        self._rounded: list[Outcome] = []

    def __str__(self) -> str:
        return self.batch.describe(self.sample)

    @property
    def telling_results(self) -> set[int]:
        """The positions of the results that hold a finite number. Empty rows tell nothing."""
        if not isinstance(self.outcome, tuple) or self.batch.has_empty_input:
            return set()
        return {k for k, values in enumerate(self.outcome) if any(map(is_finite, _flat(values)))}

    def evaluate(self, arithmetic: Arithmetic, **changed: Any) -> Outcome:
        try:
            return self.body.run(self.arguments | changed, arithmetic)
        except KERNEL_ERRORS as error:
            return type(error)
        except (TypeError, AttributeError):  # a variable that is a row on only some paths
            raise Undecided from None

    def rounded_outcomes(self) -> Iterator[Outcome]:
        """What correct kernels might give: first with rounding to nearest, then with jitter."""
        for trial in range(_ROUNDED_TRIALS):
            if trial == len(self._rounded):
                jitter = random.Random(trial) if trial else None
                self._rounded.append(self.evaluate(Arithmetic(rounds=True, jitter=jitter)))
            yield self._rounded[trial]

    def _elements(self, outcome: Outcome) -> list[tuple[Any, DType]] | None:
        """The numbers of an outcome, if it has the shape of the true one."""
        if not isinstance(outcome, tuple) or _form(outcome) != _form(self.outcome):
            return None
        results = zip(outcome, self.body.result_types)
        return [(x, type.dtype) for values, type in results for x in _flat(values)]

    def _errors(self, outcome: Outcome) -> list[float]:
        pairs = zip(self._elements(outcome) or [], self._elements(self.outcome) or [])
        return [ulp_error(found, true, dtype) for (found, dtype), (true, _) in pairs]

    def error(self, outcome: Outcome) -> float:
        """The worst error in ULP, for a row or matrix in those of its largest element."""
        if not isinstance(outcome, tuple) or not isinstance(self.outcome, tuple):
            return 0 if outcome is self.outcome else math.inf
        if self._elements(outcome) is None:
            return math.inf
        errors = [0.0]
        for found, true, type in zip(outcome, self.outcome, self.body.result_types):
            scale = max((abs(x) for x in _flat(true) if is_finite(x)), default=0)
            errors += [
                ulp_error(*pair, type.dtype, scale) for pair in zip(_flat(found), _flat(true))
            ]
        return max(errors)

    def accepts(self, outcome: Outcome) -> bool:
        """Whether rounding, at the operations that the formula has, can account for the outcome."""
        if self._elements(outcome) is None:
            others = chain([self.outcome], self.rounded_outcomes())
            return any(_form(other) == _form(outcome) for other in others)
        far = {k: error for k, error in enumerate(self._errors(outcome)) if error > _ALWAYS_NEAR}
        for other in self.rounded_outcomes() if far else ():
            if self._elements(other) is None:
                return True
            errors = self._errors(other)
            far = {k: error for k, error in far.items() if error > _MARGIN * errors[k]}
            if not far:
                break
        return not far

    @cached_property
    def sensitivity(self) -> float:
        """How many ULP the result moves when the inputs move by about one."""
        jitter = random.Random(0)

        def nudged(name: str) -> Any:
            dtype = self.batch.dtype_of(name)
            size = mp.ldexp(1, -dtype.computed.significand)
            return each(
                lambda x: convert(exact(x * (1 + size * jitter.uniform(-2, 2))), dtype),
                self.arguments[name],
            )

        names = [name for name in self.batch.inputs if self.batch.dtype_of(name).is_inexact]
        errors = [0.0]
        with suppress(Undecided):
            for _ in range(4):
                moved = self.evaluate(Arithmetic(), **{name: nudged(name) for name in names})
                errors.append(self.error(moved))
        return max(errors)

    def find_loss(self) -> Loss | None:
        true: list[Step] = []
        rounded: list[Step] = []
        with suppress(Undecided):
            self.evaluate(Arithmetic(steps=true))
            self.evaluate(Arithmetic(rounds=True, steps=rounded))
        return _greatest_loss(true, rounded, self.batch.t.computed)


def _form(outcome: Outcome) -> list[tuple[int, ...]] | None:
    """The results' shapes. Errors are all alike, since a kernel may find a later fault first."""
    return list(map(np.shape, outcome)) if isinstance(outcome, tuple) else None


def _flat(values: Any) -> Sequence[Any]:
    return list(values.flat) if isinstance(values, np.ndarray) else [values]


def _greatest_loss(true: Sequence[Step], rounded: Sequence[Step], t: DType) -> Loss | None:
    """Follow both evaluations while they take one path, to where the error grows the most."""
    loss, growth, worst = None, 1.0, 1.0
    for wanted, (site, value, dtype) in zip(true, rounded):
        if wanted.site != site:
            break
        nearest = round_to(wanted.value, dtype)
        is_range = is_finite(wanted.value) and not is_finite(nearest)
        is_tiny = is_finite(nearest) and 0 < abs(wanted.value) < spacing(0, dtype) * 2**8
        error = math.inf if is_range else ulp_error(value, wanted.value, dtype)
        error *= 2.0 ** ((t.significand or dtype.significand) - dtype.significand)  # in ULP of T
        if error / worst > growth or (is_tiny and not loss):
            loss = Loss(site.formula.locate(site.node), ast.unparse(site.node), is_range or is_tiny)
            growth = max(error / worst, 64 if is_tiny else 1)
        worst = max(worst, error)
    return loss
