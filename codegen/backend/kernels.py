"""Writes scheduled programs as the loops of a kernel."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..dtypes import BOOL, FLOAT64
from ..ir.nodes import Array, Expr
from ..ir.statements import Block, Fetch, Fold, Loop, Program
from ..ir.traversal import descend, reads, writes
from ..schedule.in_step import InStep
from ..schedule.row_blocks import LEAST_ROWS
from ..schedule.shared_matrices import Batched
from ..templating import render
from .folds import write_fold
from .memory import arrays_in, declare_arrays
from .operations import c_type
from .shared_loops import private_arrays, write_shared_loop
from .statements import StatementWriter
from .unit import Unit
from .writer import Writer


@dataclass(frozen=True)
class _Given:
    """A variable that the kernel takes from its call."""

    type: str
    name: str
    value: str


@dataclass(frozen=True)
class _Operand:
    pointee: str
    name: str
    place: int


class _Function:
    """The variables and the lines of a program, and the C of its results."""

    def __init__(
        self,
        unit: Unit,
        name: str,
        program: Program,
        results: Sequence[Expr] = (),
        source: str = "call->",
    ) -> None:
        self.writer = writer = Writer()
        self._name, self._program, self._source = name, program, source
        unit.include_for(program.body, results)
        used = reads(program.body).union(writes(program.body), *(expr.free for expr in results))
        self._operands = [
            _Operand(
                f"{'const ' if array.role == 'input' else ''}{array.dtype.c}",
                self._name_of(array),
                place,
            )
            for place, array in enumerate(program.operands)
            if array in used
        ]
        self._given = [self._take(name, text) for name, text in self._sources() if name in used]
        numbers = itertools.count(1)

        def write_numbered(statements: StatementWriter, part: Fold | Loop) -> None:
            stem = name.removesuffix("_loop").removesuffix("_along")
            if isinstance(part, Fold):
                write_fold(statements, part, f"{stem}_fold{next(numbers)}")
            else:
                write_shared_loop(statements, part, f"{stem}_range{next(numbers)}")

        failure = "&call->failure" if source else "failure"
        statements = StatementWriter(writer, unit, program.operands, write_numbered, failure)
        self._declare_memory(statements, program.body)
        statements.region(program.body, results)
        self.results = [writer.code(result).text for result in results]

    def _name_of(self, array: Array) -> str:
        self.writer.arrays[array] = self.writer.name(array.name)
        return self.writer.arrays[array]

    def _sources(self) -> list[tuple[Expr, str]]:
        program, call = self._program, self._source
        sources = [(program.count, "call->count")] if program.count else []
        sources += ((size, f"{call}sizes[{place}]") for size, place in program.sizes.items())
        for place, parameter in enumerate(program.parameters):
            member = "real" if parameter.dtype is FLOAT64 else "integer"
            text = f"{call}parameters[{place}].{member}"
            sources.append((parameter, f"{text} != 0" if parameter.dtype is BOOL else text))
        sources += (
            (flag, f"call->absent >> {place} & 1") for flag, place in program.absent.items()
        )
        for step, place in (program.steps or {}).items():
            sources.append(
                (step, f"call->steps[{place}] / {program.operands[place].dtype.bits // 8}")
            )
        return sources

    def _take(self, symbol: Expr, text: str) -> _Given:
        name = self.writer.name(symbol.label)
        self.writer.bind(symbol, name)
        return _Given(c_type(symbol.dtype), name, text)

    def _declare_memory(self, statements: StatementWriter, body: Block) -> None:
        writer = self.writer
        for fetch in (statement for statement in descend(body) if isinstance(statement, Fetch)):
            statements.windows[fetch] = writer.name(f"{fetch.array.name}_window")
            writer.line(f"OPSMITH_WINDOW({statements.windows[fetch]});")
        private = private_arrays(body)
        declare_arrays(statements, [array for array in arrays_in(body) if array not in private])

    def render(self, template: str, **context: object) -> str:
        return render(
            template,
            name=self._name,
            operands=self._operands,
            given=self._given,
            scratch=list(self.writer.memory.values()),
            lines=self.writer.lines,
            **context,
        )


def write_loop(
    unit: Unit, name: str, program: Program, *, is_tiled: bool = False, is_rare: bool = False
) -> str:
    """Returns the name of the function, which is an earlier one's if that has the same text."""
    does_one_row = program.count is None and not is_tiled
    template = "kernel_rows.c.j2" if does_one_row else "kernel_elements.c.j2"
    # gcc then optimises it for size, in a fraction of the time.
    attributes = "__attribute__((cold)) " * is_rare
    return unit.add(name, _Function(unit, name, program).render(template, attributes=attributes))


def write_backed(unit: Unit, name: str, loop: str, second: str, role: str, program: Program) -> str:
    """The loop that runs a second one if the first fails: its "diagnosis" or its "fallback"."""
    arguments: list[object] = [loop, second]
    if role == "fallback" and program.count is None:
        role, arguments = "row_fallback", [*arguments, len(program.operands)]
    return unit.add(name, render("kernel_backed.c.j2", name=name, arguments=arguments, role=role))


def write_batch_choice(unit: Unit, name: str, along: str, together: str, batched: Batched) -> str:
    """The loop that chooses between a row at a time and one matrix product."""
    function = _Function(unit, name, replace(batched.program, body=()), [batched.largest])
    text = function.render(
        "kernel_batch_choice.c.j2",
        along=along,
        together=together,
        matrices=sorted(batched.matrices),
        largest=function.results[0],
        least_rows=LEAST_ROWS,
    )
    return unit.add(name, text)


def write_choice(unit: Unit, name: str, along: str, tiled: str, in_step: InStep) -> str:
    """The loop that chooses between a row at a time and rows in step."""
    program = replace(in_step.program, body=(), count=in_step.count)
    function = _Function(unit, name, program, [in_step.is_chosen, in_step.width, *in_step.lengths])
    is_chosen, width, *lengths = function.results
    unit.headers.add("opsmith/tiles.h")
    text = function.render(
        "kernel_choice.c.j2",
        along=along,
        tiled=tiled,
        is_chosen=is_chosen,
        rounds_otherwise=in_step.rounds_otherwise,
        width=width,
        lengths=lengths,
        itemsizes=[array.dtype.bits // 8 for array in program.operands],
        input_count=sum(array.role == "input" for array in program.operands),
    )
    return unit.add(name, text)


def write_sizes(program: Program, computed: dict[int, Expr]) -> str:
    """The function that checks an op's sizes, and computes those at the given places."""
    unit = Unit("", "")
    function = _Function(unit, "resolve_sizes", program, list(computed.values()), source="")
    sizes = list(zip(computed, function.results, strict=True))
    return function.render("kernel_sizes.c.j2", sizes=sizes, headers=sorted(unit.headers))
