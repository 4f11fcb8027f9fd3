"""Writes random expressions over the variables in scope.

Every value has the op's type `T`, every index is a 64-bit integer, and only casts lead from one
to the other. So a variable keeps one type, and Python's types at run time are the compiler's.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from .formula import HALVES, Formula, Operand, kind_of

Part = Callable[[int], str]  # writes an expression of at most this depth

# In a pattern, {0} has the shape of the outcome. {1} has it too, or is a scalar or a weak number.
ARITHMETIC = ("{0} + {1}", "{0} - {1}", "{0} * {1}", "{1} - {0}", "{0} + {1}", "-{0}", "{0} ** 2")
ORDERED = ("min({0}, {1})", "max({0}, {1})", "abs({0})", "{0} * ({0} > {1})")
SMOOTH = (
    *("sin({0})", "cos({0})", "sin({0})", "tanh({0})", "atan({0})", "erf({0})", "sigmoid({0})"),
    *("exp(min({0}, 3))", "log(1 + abs({0}))", "sqrt(1 + {0} ** 2)", "{1} / (1 + abs({0}))"),
    *("relu({0})", "floor({0})", "{0} / 4", "(sqrt({0}) if {0} > 0.25 else {0})"),
)
ROUGH = (
    *("{0} / {1}", "sqrt(abs({0}))", "log({0})", "exp({0})", "sign({0})", "{0} // 2", "{0} % 1.5"),
    *("T(int16({0}))", "T(uint8({0}))", "T(float64({0}) * 0.1)", "sin({0} * 1e9)", "{0} ** 3"),
)
INTEGER = (
    *("{0} // {1}", "{0} % {1}", "{0} & {1}", "{0} | {1}", "{0} ^ {1}", "~{0}", "sign({0})"),
    *("{0} << 3", "{0} >> 2", "{0} << {1}", "{0} >> {1}", "{0} // 7", "-{0} // 3", "-{0} % 3"),
    *("T(uint8({0}))", "T(int64({0}) * 3 // 2)", "T({0} / 2)", "{0} ** ({1} & 3)"),
)
SIGNED = ("{0} % -3", "{0} // -1", "{0} // 3 - -{0} // 3", "(3**{0} if {0} >= 0 else {0})")
COMPLEX = (
    *("conj({0})", "{0} * 1j", "{0} / (1 + abs({0}))", "{0} / {1}", "T(real({0}))"),
    *("imag({0}) * {0}", "exp({0} / (1 + abs({0})))", "{0} + (0.5 - 2j)"),
)
INDEX = (
    *("{0} + {1}", "{0} - {1}", "{0} + 1", "{0} - 1", "-{0}", "2 * {0}", "{0} // 2", "-{0} % 3"),
    *("{0} % {1}", "{0} // {1}", "min({0}, {1})", "max({0}, {1})", "abs({0})", "{0} & 3"),
    *("-{0} // 3", "{0} >> 1"),
)
EXTREME_INDICES = ("10**12", "-10**12", "9223372036854775807", "-9223372036854775807 - 1")


def grouped(size: str) -> str:
    return f"({size})" if " " in size else size


@dataclass
class Scope:
    """What an expression may read."""

    values: list[Operand] = field(default_factory=list)  # elements, rows and matrices of type T
    optional: list[Operand] = field(default_factory=list)  # the same, but they may be None
    integers: list[Operand] = field(default_factory=list)  # inputs of some integer type
    indices: list[str] = field(default_factory=list)  # parameters and variables, of any magnitude
    sizes: list[str] = field(default_factory=list)
    counters: list[tuple[str, str | None]] = field(default_factory=list)  # with the size they span
    factors: list[str] = field(default_factory=list)  # float parameters
    exponents: list[str] = field(default_factory=list)  # inputs that have shortcuts
    helpers: list[Formula] = field(default_factory=list)

    def copy(self) -> "Scope":
        return Scope(**{name: list(members) for name, members in vars(self).items()})

    def of_rank(self, *ranks: int) -> list[Operand]:
        return [value for value in self.values if len(value.shape) in ranks]


class Expressions:
    def __init__(self, rng: random.Random, dtype: str, is_smooth: bool) -> None:
        """A smooth formula has a finite gradient almost everywhere."""
        self.rng, self.dtype, self.is_smooth = rng, dtype, is_smooth
        self.kind = kind_of(dtype)
        self.scope = Scope()
        # One bad index ends a call, so most formulas must have few, or no value would be compared.
        self.risk = 0.02 if is_smooth else rng.choice([0, 0.05, 0.1, 0.4])
        floating = SMOOTH if is_smooth else SMOOTH + ROUGH
        own = {"f": floating, "c": COMPLEX, "i": INTEGER + SIGNED, "u": INTEGER}[self.kind]
        self._patterns = (own, ARITHMETIC if self.kind == "c" else ARITHMETIC + ORDERED)

    def pick(self, *choices):
        return self.rng.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def index(self, depth: int = 1) -> str:
        """An integer that may have any value."""
        scope = self.scope
        if depth > 0 and self.chance(0.5):
            return f"({self.pick(*INDEX).format(self.index(depth - 1), self.index(depth - 1))})"
        if scope.integers and self.chance(0.25):
            return f"int64({self.element(self.pick(*scope.integers), is_simple=True)})"
        if depth > 0 and self.kind != "c" and self.chance(0.1):
            if scope.of_rank(1) and self.chance(0.5):
                return f"{self.pick('argmax', 'argmin')}({self.pick(*scope.of_rank(1)).name})"
            return f"int64({self.scalar(0)})"
        if scope.of_rank(1, 2) and self.chance(0.05):
            return f"len({self.pick(*scope.of_rank(1, 2)).name}{self.pick('', '[1::2]')})"
        counters = [name for name, _ in scope.counters]
        return self.pick(*counters * 3, *scope.indices * 2, *scope.sizes, self.pick("1", "2", "3"))

    def position(self, size: str) -> str:
        """An index into an axis of this size, which is mostly in range."""
        if self.chance(self.risk):
            inputs = [self.element(each, is_simple=True) for each in self.scope.integers]
            anything = [self.index(2), self.index(1), self.index(0), f"-{self.index(0)} % 3"]
            return self.pick(*anything, *self.scope.indices, *inputs, self.pick(*EXTREME_INDICES))
        counters = [name for name, spanned in self.scope.counters if spanned == size]
        if counters and self.chance(0.8):
            i = self.pick(*counters)
            return self.pick(i, i, i, i, f"{i} - 1", f"{size} - 1 - {i}", f"-1 - {i}", f"{i} // 2")
        index = self.index()
        wrapped, clamped = f"{index} % {grouped(size)}", f"max(0, min({index}, {size} - 1))"
        return self.pick("0", "-1", f"{grouped(size)} // 2", wrapped, clamped)

    def element(self, array: Operand, is_simple: bool = False) -> str:
        if not array.shape:
            return array.name
        counters = {size: name for name, size in self.scope.counters}
        choose = (lambda size: counters.get(size, "0")) if is_simple else self.position
        return f"{array.name}[{', '.join(map(choose, array.shape))}]"

    def slice(self) -> str:
        i = self.index()
        ends = ["", "", "", "1", "-1", "2", i, f"{i} + 2", f"-{i}"]
        step = self.pick("", "", "", ":2", ":-1", ":-3")
        if self.chance(self.risk / 2):
            step, ends = f":{self.index(0)}", [*ends, *EXTREME_INDICES]
        return f"[{self.pick(*ends)}:{self.pick(*ends)}{step}]"

    def window(self) -> str:
        """One slice, or slices of slices."""
        return "".join(self.slice() for _ in range(self.pick(1, 1, 2, 3)))

    def number(self) -> str:
        """A weak number that fits `T`."""
        numbers = ["0", "1", "2", "3", "5", "100"]
        if self.kind in "fc":
            numbers = ["1", "2", "3", "0.5", "2.75", "0.1", *self.scope.factors * 2]
        if self.kind in "fc" or self.dtype == "int64":
            numbers += self.scope.sizes
        return self.pick(*numbers)

    def comparison(self, part: Part, depth: int) -> str:
        left, right = part(depth), self.pick(part, self.scalar, lambda _: self.number())(depth - 1)
        if self.kind == "c":
            left, right = f"{self.pick('real', 'imag', 'abs')}({left})", f"real(T({right}))"
        return f"{left} {self.pick('<', '<=', '>', '>=', '<', '>', '==', '!=')} {right}"

    def test(self, depth: int, part: Part | None = None) -> str:
        """A truth value, or a row of them if `part` writes rows."""
        if depth > 0 and self.chance(0.3):
            first, second = self.test(depth - 1, part), self.test(depth - 1, part)
            return f"({self.pick('', '', 'not ')}{first} {self.pick('and', 'or')} {second})"
        if part or self.chance(0.55):
            return self.comparison(part or self.scalar, depth)
        if self.scope.of_rank(1, 2) and self.chance(0.5):
            if self.chance(0.4):
                rows = partial(self.row, self.size())
                return f"{self.pick('any', 'all')}({self.comparison(rows, 0)})"
            guard, element = self.guarded_element()
            return f"({guard} and {self.comparison(lambda _: element, 0)})"
        return f"{self.index()} {self.pick('<', '>', '>=', '==', '!=')} {self.index(0)}"

    def guarded_element(self) -> tuple[str, str]:
        """A test, and a load that is safe only where it holds."""
        size, i = self.size(), self.index()
        guards = [
            f"0 <= {i} < {size}",
            f"({i} >= 0 and {i} < {size})",
            f"-{grouped(size)} <= {i} < 0",
        ]
        return self.pick(*guards), f"{self.row(size, 0)}[{i}]"

    def combination(self, part: Part, depth: int, is_row: bool) -> str:
        """An operation that keeps the shape of `part`."""
        first = part(depth - 1)
        helpers = [each for each in self.scope.helpers if not each.inputs[0].shape]
        if helpers and self.chance(0.2):
            first = self.call(self.pick(*helpers), first, self.pick(part, self.scalar)(0))
            if self.chance(0.5):
                return first
        elif not self.chance(0.15):
            if self.scope.exponents and self.chance(0.2):
                return f"({first} ** {self.pick(*self.scope.exponents)})"
            second = self.pick(part, part, self.scalar, lambda _: self.number())(depth - 1)
            return self.operation(first, second)
        if is_row and self.chance(0.7):
            other = self.pick(part, self.scalar, lambda _: self.number())(depth - 1)
            return f"({first} if {self.test(depth - 1, part)} else {other})"
        return f"({first} if {self.test(depth - 1)} else {part(depth - 1)})"

    def operation(self, first: str, second: str) -> str:
        return f"({self.pick(*self.pick(*self._patterns)).format(first, second)})"

    def call(self, helper: Formula, *arguments: str) -> str:
        keyword = self.pick("", f", {next(iter(helper.parameters))}={self.index(0)}")
        return f"{helper.name}({', '.join(arguments)}{keyword})"

    def scalar(self, depth: int) -> str:
        arrays = self.scope.of_rank(1, 2)
        if arrays and self.chance(0.45 if self.scope.counters else 0.2):
            return self.element(self.pick(*arrays))
        if depth <= 0 or self.chance(0.1):
            return self.or_optional(self.pick(*self.scope.of_rank(0)).name, ())
        if arrays and self.chance(0.25):
            return self.reduction(depth)
        if arrays and self.chance(0.1):
            guard, element = self.guarded_element()
            return f"({element} if {guard} else {self.scalar(0)})"
        if self.chance(0.08):
            return f"T({self.test(0) if self.is_smooth else self.pick(self.test(0), self.index())})"
        return self.combination(self.scalar, depth, is_row=False)

    def reduction(self, depth: int) -> str:
        size = self.size()
        row, other = self.row(size, depth - 1), self.row(size, 0)
        choices = [self.total("sum", row), self.total("sum", row + self.window())]
        choices += [f"({row} @ {other})"]
        if matrices := self.scope.of_rank(2):
            corner = f"{self.pick(*matrices).name}[{self.slice()[1:-1]}, {self.slice()[1:-1]}]"
            choices.append(self.total("sum", corner + self.pick("[0]", "[-1]", "[:, 0]")))
        if self.kind != "c":
            part = row + self.window() if self.chance(self.risk) else row
            choices += [f"max({part})", f"min({part})"]
        if self.kind in "iu":
            choices += [f"T(prod({row}))", f"T(sum({row} > {other}))", f"T(sum({row}) // 3)"]
        else:
            choices += [f"mean({row})", f"var({row})" if self.kind == "f" else f"sum({row})"]
        for helper in self.scope.helpers:
            if helper.inputs[0].shape:
                call = self.call(helper, row, self.scalar(0))
                choices += [call, call]
        return self.pick(*choices)

    def total(self, function: str, row: str) -> str:
        """Integers add up in 64 bits, so their total needs a cast."""
        return f"T({function}({row}))" if self.kind in "iu" else f"{function}({row})"

    def size(self) -> str:
        """The length of some row in scope."""
        return self.pick(*self.pick(*self.scope.of_rank(1, 2)).shape)

    def or_optional(self, given: str, shape: tuple[str, ...]) -> str:
        for optional in self.scope.optional:
            if optional.shape == shape and self.chance(0.3):
                return f"({given} if {optional.name} is None else {optional.name})"
        return given

    def line_of(self, array: Operand, size: str) -> str:
        """A row, or a row or column of a matrix, that has this size."""
        if len(array.shape) == 1:
            return array.name
        height, width = array.shape
        if width == size and (height != size or self.chance(0.5)):
            return f"{array.name}[{self.position(height)}]"
        return f"{array.name}[:, {self.position(width)}]"

    def row(self, size: str, depth: int) -> str:
        array = self.pick(*(each for each in self.scope.values if size in each.shape))
        if depth <= 0 or self.chance(0.1):
            row = self.or_optional(self.line_of(array, size), (size,))
            can_count = not (self.is_smooth and self.dtype in HALVES)
            counted = f"({row} + T(arange({size})))" if can_count else row
            return self.pick(*[row] * 7, f"{row}[::-1]", f"{row}[::-1]", counted)
        if len(array.shape) == 2 and self.chance(0.4):
            height, width = array.shape
            if height == size:
                return f"({self.matrix(array.shape, depth - 1)} @ {self.row(width, depth - 1)})"
            return f"({self.row(height, depth - 1)} @ {self.matrix(array.shape, depth - 1)})"
        if self.chance(0.08):
            return self.total("cumulative_sum", self.row(size, depth - 1))
        return self.combination(partial(self.row, size), depth, is_row=True)

    def matrix(self, shape: tuple[str, ...], depth: int) -> str:
        matrices = self.scope.of_rank(2)
        name = self.pick(*(each.name for each in matrices if each.shape == shape))
        if depth <= 0:
            return self.pick(name, name, name, f"{name}[::-1]", f"{name}[:, ::-1]")
        squares = [each.name for each in matrices if each.shape == (shape[1], shape[1])]
        if squares and self.chance(0.4):
            return f"({name} @ {self.pick(*squares)})"
        second = self.pick(self.matrix(shape, 0), self.row(shape[1], 0), self.scalar(0))
        pattern = self.pick(*self.pick(*self._patterns))
        return f"({pattern.format(self.matrix(shape, depth - 1), second)})"

    def shaped(self, shape: tuple[str, ...], depth: int) -> str:
        if len(shape) == 2:
            return self.matrix(shape, min(depth, 1))
        return self.row(shape[0], depth) if shape else self.scalar(depth)
