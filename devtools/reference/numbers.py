"""Numbers, as the evaluator holds them.

Integers and bools are Python's. An inexact number is mpmath's, unless it is one for which IEEE 754
has rules of its own: zeros, infinities and NaN are Python floats, or Python complex numbers.
"""

import ast
import math
import random
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import mpmath

from opsmith.codegen.dtypes import BOOL, DType
from opsmith.codegen.model import Formula

mp = mpmath.mp.clone()
mp.prec = 200

_EXPONENT_LIMIT = 4096  # far past float64, and small enough that `exp` of any number is quick


class Unavailable(Exception):
    """The evaluator has no meaning for something in the formula, such as a call of a C body."""


class HasCBody(Unavailable):
    """There is no formula to evaluate."""


class Undecided(Exception):
    """The evaluator gives no verdict on these inputs."""


def spacing(size: Any, dtype: DType) -> Any:
    """One ULP of a finite number of this size."""
    least = 3 - dtype.max_exponent
    exponent = max(mp.frexp(size)[1], least) if size else least
    return mp.ldexp(1, exponent - dtype.significand)


def is_special(value: Any) -> bool:
    return isinstance(value, float | complex)


def is_finite(value: Any) -> bool:
    return not is_special(value) or (math.isfinite(value.real) and math.isfinite(value.imag))


def exact(value: Any) -> Any:
    """Any inexact number, in the form in which the evaluator holds it."""
    if isinstance(value, complex | mp.mpc):
        is_ordinary = value != 0 and mp.isfinite(value) and abs(mp.mag(value)) < _EXPONENT_LIMIT
        return mp.mpc(value) if is_ordinary else complex(value)
    number = mp.mpf(value)
    if not mp.isnormal(number):
        return float(value)
    if abs(magnitude := mp.mag(number)) > _EXPONENT_LIMIT:
        return (math.inf if magnitude > 0 else 0.0) * int(mp.sign(number))
    return number


def round_to(value: Any, dtype: DType) -> Any:
    """To nearest even, with the dtype's subnormals and overflow."""
    if is_special(value):
        return value
    if dtype.kind == "complex":
        parts = (round_to(exact(part), dtype.real) for part in (value.real, value.imag))
        return exact(complex(*map(float, parts)))
    step = spacing(value, dtype)
    rounded = mp.nint(value / step) * step
    if not rounded or mp.mag(rounded) > dtype.max_exponent:
        return (math.inf if rounded else 0.0) * int(mp.sign(value))
    return rounded


def wrap(value: int, dtype: DType) -> int:
    if dtype is BOOL:
        return bool(value)
    least = dtype.limits[0]
    return int((value - least) % 2**dtype.bits + least)


def convert(value: Any, dtype: DType) -> Any:
    """A number as one of the dtype's kind. An inexact one is not rounded."""
    if dtype is BOOL:
        return bool(value != 0)
    if dtype.kind == "complex":
        return exact(complex(value) if is_special(value) else mp.mpc(value))
    if isinstance(value, complex | mp.mpc):
        value = exact(value.real)
    if dtype.is_inexact:
        return exact(value) if isinstance(value, int) else value
    if isinstance(value, int):
        return wrap(value, dtype)
    least, greatest = dtype.limits
    return 0 if value != value else int(min(max(value, least), greatest))


class Site(NamedTuple):
    """Where in a formula an operation is written."""

    formula: Formula
    node: ast.AST


class Step(NamedTuple):
    site: Site
    value: Any
    dtype: DType


@dataclass
class Arithmetic:
    """How one evaluation treats inexact results. By default, it keeps all their digits."""

    rounds: bool = False  # as a kernel does, after each operation
    jitter: random.Random | None = None  # then also errs, by about as much as a kernel may
    smooth: bool = False  # casts don't round and asserts pass, so that differences can be taken
    steps: list[Step] | None = None  # a record of the inexact results
    work: int = field(default=0, init=False)
    work_limit: int = 100_000

    def spend(self, work: int = 1) -> None:
        self.work += work
        if self.work > self.work_limit:
            raise Undecided

    def cast(self, value: Any, dtype: DType) -> Any:
        value = convert(value, dtype)
        return round_to(value, dtype) if dtype.is_inexact and not self.smooth else value

    def store(self, value: Any, dtype: DType) -> Any:
        return self.cast(value, dtype) if self.rounds else convert(value, dtype)

    def finish(self, value: Any, dtype: DType, site: Site, scale: Any = 0) -> Any:
        """An operation's result, as kept. It errs by ULP of itself, or of a larger `scale`."""
        self.spend()
        value = convert(value, dtype)
        if not dtype.is_inexact:
            return value
        if self.rounds:
            if self.jitter and not is_special(value):
                error = self.jitter.uniform(-2, 2) * spacing(max(abs(value), scale), dtype.computed)
                value = exact(value + error)
            value = round_to(value, dtype.computed)
        if self.steps is not None:
            self.steps.append(Step(site, value, dtype.computed))
        return value
