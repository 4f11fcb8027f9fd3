"""Writes the op for a seed. Its declaration is valid, though its kernel may raise."""

import random
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from .expressions import Expressions
from .formula import HALVES, Formula, Operand
from .idioms import Idioms
from .names import Names, op_name

DTYPES = (
    *("float64", "float32") * 4,
    *("int32", "int64") * 2,
    *("int8", "int16", "uint8", "uint16", "uint32", "uint64", "complex64", "complex128", *HALVES),
)
GRADIENT_DTYPES = (*["float64"] * 5, *["float32"] * 3, *HALVES)
INDEX_DTYPES = ("int64", "int64", "int64", "int32", "int8", "uint8", "uint64")
# Numbers of statements, and their depths. Small bodies build sooner, and more passes apply to them.
BODY_SIZES = ((0, 0), *[(1, 1)] * 4, *[(1, 2)] * 3, (2, 1), (2, 1), (2, 2), (1, 3))
# A gradient is a build of its own, which costs as much as several ops.
SEEDS_PER_GRADIENT = 10
SEEDS_PER_IDIOM = 4


def write(seed: int) -> Formula:
    rng = random.Random(seed)
    has_gradient = seed % SEEDS_PER_GRADIENT == 0
    dtype = rng.choice(GRADIENT_DTYPES if has_gradient else DTYPES)
    return Writer(rng, seed, op_name(seed), dtype, has_gradient).public_op()


def indented(lines: list[str]) -> str:
    return textwrap.indent("\n".join(lines), "    ")


class Writer(Expressions):
    def __init__(
        self, rng: random.Random, seed: int, name: str, dtype: str, has_gradient: bool
    ) -> None:
        super().__init__(rng, dtype, is_smooth=has_gradient)
        self.seed, self.name = seed, name
        self.names = Names(rng, name, dtype)
        self.inputs: list[Operand] = []
        self.results: list[Operand] = []
        self.parameters: dict[str, int | float] = {}
        self.shortcuts: dict[str, list[int | float]] = {}
        self.returned_shape: tuple[str, ...] = ()
        self.returned_slice = ""
        self.writable: list[Operand] = []
        self.stored: set[str] = set()  # the arrays that some statement writes to
        self.summary = ""  # the variable into which all others are added in the end

    def public_op(self) -> Formula:
        rank = self.pick(0, 1, 1, 1, 2)
        self.declare_inputs(rank)
        self.declare_results()
        if self.chance(0.15):
            self.scope.helpers.append(self.helper(f"_helper{self.seed}", rank))
        return self.finish(*self.pick(*BODY_SIZES))

    def helper(self, name: str, max_rank: int) -> Formula:
        """A private op of an element or a row, and an element, that returns an element."""
        inner = Writer(self.rng, self.seed, name, self.dtype, self.is_smooth)
        shape = (inner.new_size("n"),) if max_rank and self.chance(0.4) else ()
        inner.add_input("u", shape)
        inner.add_input("v", ())
        if self.chance(0.2):
            inner.scope.helpers.append(inner.helper(f"{name}_inner", len(shape)))
        return inner.finish(statement_count=self.pick(0, 1), depth=1)

    def new_size(self, plain: str) -> str:
        self.scope.sizes.append(self.names.new(plain))
        return self.scope.sizes[-1]

    def add_input(self, plain: str, shape: tuple[str, ...], default: str | None = None) -> Operand:
        operand = Operand(self.names.new(plain), shape, self.dtype, default)
        self.inputs.append(operand)
        (self.scope.optional if default == "None" else self.scope.values).append(operand)
        return operand

    def declare_inputs(self, rank: int) -> None:
        def size(plain: str) -> str:
            return self.pick("2", "3", "4", "8") if self.chance(0.2) else self.new_size(plain)

        row = (size("n"),) if rank else ()
        self.add_input("x", row)
        if rank == 2:
            other = (size("h"),) if self.chance(0.5) else row
            self.add_input("m", self.pick(row + other, other + row))
        elif self.chance(0.6):
            self.add_input("w", (size("h"),) if rank and self.chance(0.25) else row)
        element = self.add_input("a", ())
        if self.kind != "c" and not self.is_smooth and self.chance(0.3):
            values = [2, 0.5, -1] if self.kind == "f" else [2, 0]
            self.shortcuts[element.name] = [self.pick(*values)]
            self.scope.exponents.append(element.name)
        if self.chance(0.3):
            shape, dtype = self.pick((), row), self.pick(*INDEX_DTYPES)
            index = Operand(self.names.new("j"), shape, dtype, is_index=True)
            self.inputs.append(index)
            self.scope.integers.append(index)
        if self.chance(0.2):
            self.add_input("b", self.pick((), row), default=self.pick("None", "None", "1"))
        if self.kind in "fc" and self.chance(0.3):
            self.scope.factors.append(self.names.new("gain"))
            self.parameters[self.scope.factors[0]] = 0.75

    def declare_results(self) -> None:
        shapes = [operand.shape for operand in self.scope.values]
        if self.chance(0.4):
            self.returned_shape = self.pick((), *(shape for shape in shapes if len(shape) < 2))
            if self.returned_shape and self.chance(0.25):
                self.returned_slice = self.pick("[1:]", "[::2]", "[-2::-1]", "[:2]")
            return
        for n in self.scope.sizes[:1]:
            shapes.append((self.pick(f"{n} + 1", f"2 * {n}", f"{n} // 2", f"{n} - 1", "3"),))
        for plain in ["y", "z", "q"][: self.pick(1, 1, 1, 1, 2, 2, 3)]:
            shape, dtype = self.pick(*shapes), self.dtype
            if not shape and self.kind != "c" and not self.is_smooth and self.chance(0.3):
                dtype = self.pick("int64", "float64", "uint8")
            result = Operand(self.names.new(plain), shape, dtype)
            self.results.append(result)
            if dtype == self.dtype:
                self.scope.values.append(result)
                self.writable.append(result)

    def finish(self, statement_count: int, depth: int) -> Formula:
        self.scope.indices.append(self.names.new("k"))
        self.parameters = {self.scope.indices[0]: 2} | self.parameters
        lines = [self.new_variable("s", ())]
        self.summary = self.writable[-1].name
        if self.seed % SEEDS_PER_IDIOM == SEEDS_PER_IDIOM - 1:
            lines.append(self.idiom())
            statement_count = self.pick(0, 0, statement_count)
        lines += self.statements(statement_count, depth)
        lines += self.ending(self.pick(0, 0, 1) if len(lines) > 1 else 2)
        return Formula(
            self.seed,
            self.name,
            self.dtype,
            tuple(self.inputs),
            self.parameters,
            tuple(self.results),
            "\n".join(lines),
            self.shortcuts,
            tuple(self.scope.helpers),
            self.is_smooth,
        )

    def ending(self, depth: int) -> list[str]:
        """Statements that make the results depend on all that went before."""
        if not self.results:
            value = self.shaped(self.returned_shape, depth) + self.returned_slice
            return [f"return {value} + {self.summary}"]
        values = [f"{self.shaped(result.shape, depth)} + {self.summary}" for result in self.results]
        if self.chance(0.25):
            sums = [f"{result.name} + {value}" for result, value in zip(self.results, values)]
            is_typed = any(result.dtype != self.dtype for result in self.results)
            return ["return " + ", ".join(values if is_typed else sums)]
        # A row that loops have filled is sometimes left as it is, as it would be in real code.
        return [
            f"{result.name} {'+=' if result.dtype == self.dtype else '='} {value}"
            for result, value in zip(self.results, values)
            if result.name not in self.stored or self.chance(0.4)
        ]

    def new_variable(self, plain: str, shape: tuple[str, ...], value: str | None = None) -> str:
        value = value or self.shaped(shape, self.pick(0, 0, 1))
        variable = Operand(self.names.new(plain), shape, self.dtype)
        self.scope.values.append(variable)
        self.writable.append(variable)
        return f"{variable.name} = {value}"

    @contextmanager
    def local_scope(self) -> Iterator[None]:
        scope, writable = self.scope.copy(), list(self.writable)
        yield
        self.scope, self.writable = scope, writable

    def statements(self, count: int, depth: int) -> list[str]:
        """Each variable that they make is read at their end, so no store is dead."""
        with self.local_scope():
            known = len(self.writable)
            lines = [self.definition()] if count and self.chance(0.25 + 0.15 * depth) else []
            lines += [self.statement(depth) for _ in range(count)]
            for variable in self.writable[known:]:
                value = variable.name
                if len(variable.shape) == 2:
                    value = f"{value} @ {self.row(variable.shape[1], 0)}"
                value = self.total("sum", value) if variable.shape else value
                lines.append(f"{self.summary} {self.pick('+=', '-=')} {value}")
        return lines

    def block(self, depth: int) -> str:
        return indented(self.statements(self.pick(1, 1, 1, 2), depth - 1))

    def definition(self) -> str:
        arrays = self.scope.of_rank(1, 2)
        if self.chance(0.15):
            value = self.index()
            self.scope.indices.append(self.names.new("p"))
            return f"{self.scope.indices[-1]} = {value}"
        if not arrays and self.chance(0.2):
            return self.new_variable("r", ("3",), "zeros(3)")
        if not arrays or self.chance(0.2):
            return self.new_variable("t", ())
        shape = self.pick(*arrays).shape
        if self.chance(0.5):
            return self.new_variable("r", shape)
        if self.chance(0.15):
            shape = (self.size(), self.pick("2", self.size()))
        elif self.chance(self.risk):
            shape = (self.scope.indices[0],)
        return self.new_variable("r", shape, f"zeros({', '.join(shape)})")

    def statement(self, depth: int) -> str:
        if depth <= 0 or self.chance(0.25):
            return self.jump() if self.chance(0.15) else self.assignment()
        if any(len(each.shape) == 1 for each in self.writable) and self.chance(0.3):
            return self.elementwise_loop()
        if len(self.scope.counters) < 3 and self.chance(0.35 if self.scope.counters else 0.7):
            can_round = not (self.is_smooth and self.dtype in HALVES)
            has_total = self.kind != "c" and can_round and self.chance(0.15)
            return self.running_total(depth) if has_total else self.loop(depth)
        lines = [f"if {self.test(1)}:", self.block(depth)]
        if self.chance(0.15):
            lines += [f"elif {self.test(0)}:", self.block(depth)]
        if self.chance(0.3):
            lines += ["else:", self.block(depth)]
        return "\n".join(lines)

    def jump(self) -> str:
        if self.chance(0.2):
            return f'assert {self.test(1)} or {self.test(0)}, "it was asserted"'
        early = "return" if self.results else self.ending(1)[0]
        jumps = ["break", "continue"] * 2 if self.scope.counters else []
        return f"if {self.test(1)}:\n    {self.pick(early, *jumps)}"

    def bounds(self) -> tuple[str, str | None]:
        """The arguments of a `range`, and the size within which its counter stays."""
        sizes = [size for array in self.scope.of_rank(1, 2) for size in array.shape]
        if self.is_smooth:  # gradients are derived only through loops with literal bounds
            sizes = [size for size in sizes if size.isdigit()]
        if sizes and self.chance(0.75):
            n = self.pick(*sizes)
            return self.pick(n, n, n, n, f"1, {n}", f"{n} - 1, -1, -1", f"0, {n}, 2", f"{n} - 1"), n
        literal = self.pick("3", "2", "0", "1, 20, 6", "4, 0, -1", "5, 2", "20")
        if self.is_smooth or self.chance(0.4):
            return literal, None
        i, k = self.index(), self.index(0)
        choices = [k, f"{i} % 5", f"min({i}, 4)", f"{k}, {k} + 2", f"{k}, 3", f"{k}, -1, -1"]
        return self.pick(*choices, f"0, 6, {k}"), None

    def loop(self, depth: int, total: str | None = None) -> str:
        bounds, size = self.bounds()
        with self.local_scope():
            counter = self.names.new("i")
            self.scope.counters.append((counter, size))
            lines = [f"for {counter} in range({bounds}):"]
            if not total or self.chance(0.4):
                lines.append(self.block(depth))
            if total:
                lines.append(f"    {total} {self.pick('+=', '+=', '-=')} {self.scalar(2)}")
        return "\n".join(lines)

    def elementwise_loop(self) -> str:
        """A loop whose iterations are often independent, so that it can be vectorised."""
        target = self.pick(*(each for each in self.writable if len(each.shape) == 1))
        (size,) = target.shape
        if self.is_smooth and not size.isdigit():
            return self.assignment()
        self.stored.add(target.name)
        with self.local_scope():
            i = self.names.new("i")
            self.scope.counters.append((i, size))
            sources = [each for each in self.scope.values if each.shape == (size,)]
            costly = self.pick("sin", "cos", "exp") if self.kind == "f" else ""
            costly = "sin" if costly and self.is_smooth else costly
            load = f"{costly}({sources[0].name}[{i}])"
            value = self.pick(self.scalar(1), f"{load} * {self.scalar(0)}")
            body = f"{target.name}[{i}] {self.pick('=', '=', '+=')} {value}"
            if self.chance(0.5):
                test = self.pick(self.test(0), self.comparison(lambda _: load, 0))
                body = f"if {test}:\n{indented([body])}"
        return f"for {i} in range({size}):\n{indented([body])}"

    def idiom(self) -> str:
        arrays = [each for each in self.writable if each.shape]
        with self.local_scope():
            lines = []
            if not arrays and self.scope.of_rank(1):
                lines.append(self.new_variable("r", self.scope.of_rank(1)[0].shape))
                arrays.append(self.writable[-1])
            target = self.pick(*arrays or self.writable)
            self.stored.update([target.name] * bool(target.shape))
            is_local = bool(lines)
            lines.append(Idioms(self, self.names.new, self.summary).write(target))
            if is_local:
                lines.append(f"{self.summary} += {self.total('sum', target.name)}")
        return "\n".join(lines)

    def running_total(self, depth: int) -> str:
        total, zero = self.names.new("total"), "0.0" if self.kind == "f" else "0"
        return f"{total} = {zero}\n{self.loop(depth, total)}\n{self.summary} += T({total})"

    def assignment(self) -> str:
        arrays = [each for each in self.writable if each.shape]
        target = self.pick(*self.writable, *arrays * 2)
        sign = self.pick("=", "=", "=", "+=", "+=", "-=", "*=")
        if len(self.scope.indices) > 1 and self.chance(0.2):
            return f"{self.pick(*self.scope.indices[1:])} = {self.index()}"
        if not target.shape:
            if target.name != self.summary and self.scope.sizes and self.chance(0.15):
                row = self.row(self.pick(*self.scope.sizes), 1)
                return f"{target.name}, {self.summary} = {row}[:2]"
            if target.name != self.summary and self.chance(0.2):
                return f"{target.name}, {self.summary} = {self.summary}, {self.scalar(1)}"
            sign = "+=" if target.name == self.summary and self.chance(0.6) else sign
            return f"{target.name} {sign} {self.scalar(2)}"
        self.stored.add(target.name)
        if self.chance(0.8 if self.scope.counters else 0.25):
            return f"{self.element(target)} {sign} {self.scalar(2)}"
        if self.chance(0.3):
            return f"{target.name}{self.pick('', '[:]')} {sign} {self.shaped(target.shape, 2)}"
        size = self.pick(*target.shape)
        if len(target.shape) == 2:
            return f"{self.line_of(target, size)} {sign} {self.row(size, 1)}"
        window = self.slice()
        choices = [
            f"{target.name}{window} {sign} {self.row(size, 1)}{window}",
            f"{target.name}{window} {sign} {self.scalar(1)}",
            f"{target.name}[1:] {sign} {self.pick(target.name, self.row(size, 0))}[:-1]",
        ]
        if not size.isdigit() and self.chance(self.risk):
            return f"{target.name}[:{self.scope.indices[0]}] {sign} {self.row(size, 0)}"
        return self.pick(*choices)
