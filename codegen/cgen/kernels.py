"""Writes a program as the loop of a kernel."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from ..dtypes import BOOL, FLOAT64, DType
from ..ir.nodes import Expr
from ..ir.statements import (
    Allocate,
    Block,
    Pass,
    Program,
    Store,
    descend,
    expressions,
    reads,
    writes,
)
from ..templating import render
from .folds import write_fold
from .maps import write_map
from .spelling import c_type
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
    is_result: bool


class _Function:
    """The variables and the lines of a program."""

    def __init__(
        self,
        unit: Unit,
        name: str,
        program: Program,
        source: str = "call->",
        results: Sequence[Expr] = (),
        count: str = "call->count",
    ) -> None:
        self.writer = writer = Writer()
        self._program, self._source, self._count = program, source, count
        used = reads(program.body).union(writes(program.body), *(expr.free for expr in results))
        self.operands = [
            _Operand(
                f"{'const ' if array.role == 'input' else ''}{array.dtype.c}",
                writer.arrays.setdefault(array, writer.name(array.name)),
                place,
                array.role == "result",
            )
            for place, array in enumerate(program.operands)
            if array in used
        ]
        self.given = [
            self._take(symbol, text) for symbol, text in self._sources() if symbol in used
        ]
        self.scratch = self._declare_scratch(program.body)
        numbers = itertools.count(1)
        unread = {array for array in program.operands if array.role == "input"}
        may_be_in_place = program.count is not None and program.steps is None

        def write_pass(statements: StatementWriter, each: Pass) -> None:
            if each.reductions:
                write_fold(
                    statements, each, f"{name.removesuffix('_loop')}_pass{next(numbers)}", unread
                )
            else:
                write_map(statements, each, may_be_in_place=may_be_in_place)
            unread.difference_update(reads([each]))

        writer.expect([*expressions(program.body), *results])
        failure = "&call->failure" if source else "failure"
        StatementWriter(writer, unit, write_pass, failure).block(program.body)

    def _sources(self) -> list[tuple[Expr, str]]:
        program, call = self._program, self._source
        sources = [(program.count, self._count)] if program.count else []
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

    def _declare_scratch(self, body: Block) -> list[str]:
        """Returns the names of the scratch rows that lie on the heap."""
        writer, on_heap = self.writer, []
        changed = (s.array for s in descend(body) if isinstance(s, Allocate | Store))
        for array in dict.fromkeys(a for a in changed if a.role == "scratch"):
            name = writer.arrays[array] = writer.name(array.name)
            if array.capacity is not None:
                writer.line(f"{array.dtype.c} {name}[{array.capacity}];")
                continue
            while writer.name(f"{name}_memory") != f"{name}_memory":
                name = writer.arrays[array] = writer.name(array.name)
            writer.line(f"{array.dtype.c} *{name} = NULL;")
            on_heap.append(f"{name}_memory")
        return on_heap

    def render(self, template: str, name: str, **context: object) -> str:
        lines = self.writer.lines
        return render(
            template,
            name=name,
            operands=self.operands,
            given=self.given,
            scratch=self.scratch,
            lines=lines,
            **context,
        )


def write_loop(unit: Unit, name: str, program: Program) -> str:
    """Returns the name of the function, which is an earlier one's if that has the same text."""
    template = "kernel_rows.c.j2" if program.count is None else "kernel_elements.c.j2"
    return unit.add(name, _Function(unit, name, program).render(template, name))


def write_widening_loop(
    unit: Unit,
    name: str,
    wide_loop: str,
    dtypes: Sequence[DType],
    program: Program,
    *,
    inline: bool,
) -> str:
    """A loop on half operands, around a loop on float32 ones.

    With `inline`, most elements skip the buffers of that call, whose cost a cheap op would feel.
    """
    function = _Function(unit, name, program, count="OPSMITH_HALF_CHUNK")
    operands = [(operand, dtypes[operand.place]) for operand in function.operands]
    text = function.render(
        "kernel_halves.c.j2",
        name,
        wide_loop=wide_loop,
        inline=inline,
        dtypes=[f"OPSMITH_{dtype.name.upper()}" for dtype in dtypes],
        input_count=sum(array.role == "input" for array in program.operands),
        halves=[(operand, dtype) for operand, dtype in operands if dtype.is_half],
        others=[operand for operand, dtype in operands if not dtype.is_half],
    )
    return unit.add(name, text)


def write_sizes(unit: Unit, program: Program, computed: dict[int, Expr]) -> str:
    """The function that checks an op's sizes, and computes those at the given places."""
    function = _Function(unit, "resolve_sizes", program, "", list(computed.values()))
    for place, size in computed.items():
        function.writer.line(f"sizes[{place}] = {function.writer.code(size)};")
    return function.render("kernel_sizes.c.j2", "resolve_sizes")
