"""Writes the statements of a scheduled program."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..ir.algebra import FALSE, ONE, TRUE, negation
from ..ir.nodes import Array, Expr
from ..ir.statements import (
    Allocate,
    Block,
    CallC,
    Check,
    Fetch,
    Fold,
    If,
    Let,
    Loop,
    Poll,
    Run,
    Statement,
    Store,
)
from ..ir.traversal import arguments, writes
from ..templating import c_string
from . import operations
from .operations import Code, c_type
from .unit import Unit
from .writer import Writer


@dataclass
class StatementWriter:
    writer: Writer
    unit: Unit
    operands: Sequence[Array] = ()
    write_apart: "Callable[[StatementWriter, Fold | Loop], None] | None" = None
    failure: str = "&call->failure"
    windows: dict[Fetch, str] = field(default_factory=dict)

    def region(self, block: Block, results: Sequence[Expr] = ()) -> None:
        """The caller goes on to write the results."""
        writer = self.writer
        writer.expect([*(expr for statement in block for expr in arguments(statement)), *results])
        for statement in block:
            self._statement(statement)
            writer.forget(writes([statement]))

    def _statement(self, statement: Statement) -> None:
        writer = self.writer
        match statement:
            case Let(symbol, value):
                writer.bind(symbol, self._snapshot(value, symbol.label).text)
            case Store(array, index, value, guard):
                code = writer.code(value)
                if array.dtype.is_half:
                    code = operations.to_half(array.dtype, value.dtype, code)
                self._guarded(guard, f"{writer.arrays[array]}[{writer.code(index)}] = {code};")
            case Run(call):
                writer.line(f"{writer.code(call)};")
            case Check():
                self._check(statement)
            case Allocate(array) if array.capacity is None:
                self.allocate(statement)
            case Loop() if not statement.shared_work:
                self._loop(statement)
            case If():
                self._branch(statement)
            case Fold() | Loop():  # each becomes a function of its own
                assert self.write_apart
                self.write_apart(self, statement)
            case CallC():
                self._call(statement)
            case Poll(work):
                work_text = writer.code(work)
                writer.line(f"if (opsmith_spend(call, {work_text})) return OPSMITH_INTERRUPTED;")
            case Fetch():
                self._fetch(statement)

    def _guarded(self, guard: Expr, text: str) -> None:
        self.writer.line(text if guard is TRUE else f"if ({self.writer.code(guard)}) {text}")

    def _require_memory(self, pointer: str) -> None:
        self.writer.line(f"if ({pointer} == NULL) return opsmith_out_of_memory(&call->failure);")

    def allocate(self, allocation: Allocate) -> None:
        writer = self.writer
        name, memory = writer.arrays[allocation.array], writer.memory[allocation.array]
        function = "opsmith_extend" if allocation.keeps else "opsmith_reserve"
        length = writer.code(allocation.length)
        writer.line(f"{name} = {function}({memory}, {length}, sizeof *{name});")
        self._require_memory(name)

    def _fetch(self, fetch: Fetch) -> None:
        writer, array = self.writer, fetch.array
        row, part = writer.arrays[array], writer.name(f"{array.name}_part")
        ends = f"{writer.code(fetch.begin)}, {writer.code(fetch.end)}"
        given = f"call, {self.operands.index(array)}, {row}, {ends}, {self.windows[fetch]}"
        writer.line(f"const {array.dtype.c} *{part} = opsmith_fetch({given});")
        self._require_memory(part)
        writer.arrays[array] = part

    def _check(self, check: Check) -> None:
        writer = self.writer
        with writer.block(f"if ({writer.code(negation(check.test))})"):
            values = [*(str(writer.code(value)) for value in check.values), "0", "0"][:2]
            detail = c_string(check.detail) if check.detail else "NULL"
            writer.line(
                f"return opsmith_refuse({self.failure}, OPSMITH_{check.error.upper()}_ERROR,"
            )
            writer.line(f"    {c_string(check.message)}, {detail}, {values[0]}, {values[1]});")

    def _branch(self, branch: If) -> None:
        writer, test = self.writer, self.writer.code(branch.test)
        names = [writer.variable(merged.symbol) for merged in branch.merged]
        opening = f"if (OPSMITH_RARELY({test}))" if branch.is_rare else f"if ({test})"
        for head, block, values in (
            (opening, branch.chosen, [merged.chosen for merged in branch.merged]),
            ("else", branch.otherwise, [merged.otherwise for merged in branch.merged]),
        ):
            if head == opening or block or values:
                with writer.block(head):
                    self.region(block, values)
                    for name, value in zip(names, values, strict=True):
                        writer.line(f"{name} = {writer.code(value, is_assigned=True)};")
        for merged, name in zip(branch.merged, names, strict=True):
            writer.bind(merged.symbol, name)

    def _loop(self, loop: Loop) -> None:
        writer = self.writer
        start, stop = writer.code(loop.start), writer.named(loop.stop)
        step = None if loop.step is ONE else writer.code(loop.step)
        firsts = [writer.code(carried.initial) for carried in loop.carried]
        names = list(map(writer.variable, (carried.symbol for carried in loop.carried), firsts))
        writer.forget(writes([loop]))
        if loop.is_independent:
            writer.line("OPSMITH_INDEPENDENT")
        with writer.counting(loop.counter, start, stop, step):
            for carried, name in zip(loop.carried, names, strict=True):
                writer.bind(carried.symbol, name)
            self.region(loop.body, [loop.leave, *(carried.next for carried in loop.carried)])
            # The variables change together, and last.
            leave = None if loop.leave is FALSE else self._snapshot(loop.leave, "leave")
            for name, value in zip(names, self._nexts(loop), strict=True):
                writer.line(f"{name} = {value};")
            if leave:
                writer.line(f"if ({leave}) break;")
        for carried, name in zip(loop.carried, names, strict=True):
            writer.bind(carried.final, name)

    def _nexts(self, loop: Loop) -> list[Code]:
        """A value gets a name first only if it reads a variable that is assigned before its own."""
        assigned: set[Expr] = set()
        values = []
        for carried in loop.carried:
            if assigned.isdisjoint(carried.next.free):
                values.append(self.writer.code(carried.next, is_assigned=True))
            else:
                values.append(self._snapshot(carried.next))
            assigned.add(carried.symbol)
        return values

    def _snapshot(self, value: Expr, label: str = "") -> Code:
        """A name that keeps the value of a loop's variable, and gives a constant its C type."""
        code = self.writer.named(value, label)
        return code if value.args else self.writer.define(value, code, label)

    def _call(self, call: CallC) -> None:
        writer, given = self.writer, []
        for variable, argument in zip(call.function.variables, call.arguments, strict=True):
            if isinstance(argument, Array):
                given.append(writer.arrays[argument])
            elif variable.is_result:
                name = writer.name(variable.name)
                writer.line(f"{c_type(variable.dtype)} {name} = 0;")
                writer.bind(argument, name)
                given.append(f"&{name}")
            else:
                given.append(writer.code(argument).text)
        self._guarded(call.guard, f"{operations.call(self.unit.name_of(call.function), *given)};")
