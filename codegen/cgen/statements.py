"""Writes statements that run one after another."""

from collections.abc import Callable
from dataclasses import dataclass

from ..ir.algebra import FALSE, TRUE
from ..ir.nodes import Array, Expr
from ..ir.statements import (
    Allocate,
    Block,
    CallC,
    Check,
    Let,
    Loop,
    Pass,
    Statement,
    Store,
    invariants,
    writes,
)
from ..templating import c_string
from . import spelling
from .spelling import Code, Level, c_type
from .unit import Unit
from .writer import Writer


def stored_value(writer: Writer, store: Store, *, named: bool = False) -> Code:
    """The value as the array holds it."""
    code = writer.named(store.value) if named else writer.code(store.value)
    dtype = store.array.dtype
    return spelling.to_half(dtype, store.value.dtype, code) if dtype.is_half else code


def _write_guarded(writer: Writer, guard: Expr, text: str) -> None:
    if guard is TRUE:
        writer.line(text)
        return
    with writer.block(f"if ({writer.code(guard)})"):
        writer.line(text)


def write_store(writer: Writer, store: Store, value: Code) -> None:
    assignment = f"{writer.arrays[store.array]}[{writer.code(store.place)}] = {value};"
    _write_guarded(writer, store.guard, assignment)


@dataclass
class StatementWriter:
    writer: Writer
    unit: Unit
    write_pass: "Callable[[StatementWriter, Pass], None]"
    failure: str = "&call->failure"

    def block(self, block: Block) -> None:
        for statement in block:
            self._statement(statement)
            self.writer.forget(writes([statement]))

    def _statement(self, statement: Statement) -> None:
        writer = self.writer
        match statement:
            case Let(symbol, value):
                writer.bind(symbol, self._snapshot(value, symbol.label).text)
            case Store():
                write_store(writer, statement, stored_value(writer, statement))
            case Check():
                self._check(statement)
            case Allocate(array, length) if array.capacity is None:
                name = writer.arrays[array]
                size = f"{writer.code(length)}, sizeof *{name}"
                function = "opsmith_extend" if statement.keeps else "opsmith_reserve"
                writer.line(f"{name} = {function}({name}_memory, {size});")
                with writer.block(f"if ({name} == NULL)"):
                    writer.line(f"return opsmith_out_of_memory({self.failure});")
            case Loop():
                self._loop(statement)
            case Pass():
                self.hoist(statement)
                self.write_pass(self, statement)
            case CallC():
                self._call(statement)

    def hoist(self, statement: Loop | Pass) -> None:
        self.writer.forget(writes([statement]))
        for expr in invariants(statement):
            self.writer.named(expr)

    def _check(self, check: Check) -> None:
        writer = self.writer
        with writer.block(f"if (!{writer.code(check.test).at_most(Level.ATOM)})"):
            values = [*(str(writer.code(value)) for value in check.values), "0", "0"][:2]
            detail = c_string(check.detail) if check.detail else "NULL"
            writer.line(
                f"return opsmith_refuse({self.failure}, OPSMITH_{check.error.upper()}_ERROR,"
            )
            writer.line(f"    {c_string(check.message)}, {detail}, {values[0]}, {values[1]});")

    def _loop(self, loop: Loop) -> None:
        writer = self.writer
        start, stop = writer.named(loop.start), writer.named(loop.stop)
        names = [writer.define(c.symbol, writer.code(c.initial), const=False) for c in loop.carried]
        self.hoist(loop)
        with writer.counting(loop.counter, start, stop):
            for carried, name in zip(loop.carried, names, strict=True):
                writer.bind(carried.symbol, name.text)
            self.block(loop.body)
            # The variables change together, and last.
            leave = (
                writer.define(loop.leave, writer.code(loop.leave), "leave")
                if (loop.leave is not FALSE)
                else None
            )
            nexts = [self._next(c.next, len(names) == 1) for c in loop.carried]
            for name, value in zip(names, nexts, strict=True):
                writer.line(f"{name} = {value};")
            if leave:
                with writer.block(f"if ({leave})"):
                    writer.line("break;")
        for carried, name in zip(loop.carried, names, strict=True):
            writer.bind(carried.final, name.text)

    def _next(self, value: Expr, is_alone: bool) -> Code:
        return self.writer.code(value) if is_alone else self._snapshot(value)

    def _snapshot(self, value: Expr, label: str = "") -> Code:
        """A name that keeps the value, even if that is a variable of a loop."""
        if value.op == "symbol" or value.is_constant:
            return self.writer.define(value, self.writer.code(value), label)
        return self.writer.named(value, label)

    def _call(self, call: CallC) -> None:
        writer, arguments = self.writer, []
        for variable, argument in zip(call.function.variables, call.arguments, strict=True):
            if isinstance(argument, Array):
                arguments.append(writer.arrays[argument])
            elif variable.is_result:
                name = writer.name(variable.name)
                writer.line(f"{c_type(variable.dtype)} {name} = 0;")
                writer.bind(argument, name)
                arguments.append(f"&{name}")
            else:
                arguments.append(writer.code(argument).text)
        text = f"{spelling.call(self.unit.name_of(call.function), *arguments)};"
        _write_guarded(writer, call.guard, text)
