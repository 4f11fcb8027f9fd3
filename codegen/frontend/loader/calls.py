"""Checks, before anything is inlined, that ops' calls of each other end and stay small."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from ...errors import DeclarationError
from ...model import Declared, Formula, Library, Op
from .limits import MAX_CHAIN, MAX_NESTING, MAX_NODES, too_long_a_chain, too_many_nodes


class _Extent(NamedTuple):
    """How large a body is once its calls are inlined."""

    size: int = 1
    depth: int = 0
    call_depth: int = 0


def _callees(formula: Formula, op: Op, library: Library) -> Iterator[tuple[ast.Name, Op, Library]]:
    signature = op.signature
    local_names = {*signature.size_names, *(argument.name for argument in signature.arguments)}
    for call in formula.calls:
        home = library if call.id in library.ops else library.standard
        if home is not library and isinstance(imported := library.imported.get(call.id), Declared):
            home = imported.library
        if home and call.id not in local_names and isinstance(found := home.ops.get(call.id), Op):
            yield call, found, home


class _Measurer:
    def __init__(self) -> None:
        self.extents: dict[Op, _Extent] = {}
        self.callers: list[Op] = []

    def measure_op(self, op: Op, library: Library) -> _Extent:
        if op not in self.extents:
            self.callers.append(op)
            formulas = [b for b in dict.fromkeys(op.bodies.values()) if isinstance(b, Formula)]
            extents = [_Extent(), *(self.measure(formula, op, library) for formula in formulas)]
            self.extents[op] = _Extent(*map(max, zip(*extents, strict=True)))
            self.callers.pop()
        return self.extents[op]

    def measure(self, formula: Formula, op: Op, library: Library) -> _Extent:
        size, depth, call_depth = formula.size, formula.depth, 0
        for call, callee, home in _callees(formula, op, library):
            if callee in self.callers:
                raise self._recursion(formula, call, callee, library)
            too_deep = len(self.callers) > MAX_NESTING and home is library
            inlined = _Extent(call_depth=MAX_NESTING) if too_deep else self.measure_op(callee, home)
            size += inlined.size
            depth = max(depth, formula.depth + inlined.depth)
            call_depth = max(call_depth, inlined.call_depth + (home is library))
            if call_depth > MAX_NESTING:
                cause = f"the nesting of calls is deeper than the limit of {MAX_NESTING} levels"
                raise DeclarationError(formula.locate(call), cause)
            if size > MAX_NODES:
                raise too_many_nodes(formula.locate(call), f"inlining expands '{op.name}'")
            if depth > 2 * MAX_CHAIN:
                raise too_long_a_chain(formula.locate(call))
        return _Extent(size, depth, call_depth)

    def _recursion(
        self, formula: Formula, call: ast.Name, callee: Op, library: Library
    ) -> DeclarationError:
        cycle = [*self.callers[self.callers.index(callee) :], callee]
        cause = f"recursion is not supported: {' calls '.join(repr(op.name) for op in cycle)}"
        hint = "use a `for` loop"
        if library.standard and callee.name in library.standard.ops:
            hint = f"this file's '{callee.name}' hides the standard library's; rename it"
        return DeclarationError(formula.locate(call), cause, hint)


def check_calls(library: Library) -> None:
    measurer = _Measurer()
    for op in library.ops.values():
        if isinstance(op, Op):
            measurer.measure_op(op, library)
            if op.grad:  # it may call its own op, since no call inlines a `grad` in turn
                measurer.measure(op.grad, op, library)
