"""What is known of a `for` loop. It is kept, since unrolling and inlining repeat the loop."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from ...model import Formula, Library, Op
from ..syntax import assigned_names, changed_names, dotted_name, indexed_name, nodes_of
from .items import Callee
from .names import resolve
from .shapes import Shape
from .values import Mistake, Type

_MULTIPLIES = (ast.Mult, ast.LShift)
_NODES_PER_LOOP = 100  # inference goes over a loop inside several times


@dataclass(frozen=True)
class Head:
    """What inference has found for a variable at the start of an iteration."""

    type: Type
    is_resized: bool = False
    may_be_none: bool = False
    may_be_filled: bool = False
    shape: Shape = ()  # of the row that the body makes of a single value
    given_shapes: tuple[Shape, ...] = ()  # of the formula's arguments, when `shape` was found


@dataclass(frozen=True)
class LoopFacts:
    assigned: list[str]  # in whole or in part
    summed: set[str]  # the variables that only `+=` and `-=` change
    multiplied: set[str]  # those that are assigned a multiple of themselves, as a hash is
    returns: bool
    size: int  # its statements and expressions, with those of the ops and functions that it calls
    heads: dict[str, Head] = field(default_factory=dict)

    @classmethod
    def of(cls, loop: ast.For, formula: Formula, library: Library) -> Self:
        nodes = nodes_of([loop])
        updates = (node for node in nodes if isinstance(node, ast.AugAssign))
        sums = {update.target for update in updates if isinstance(update.op, ast.Add | ast.Sub)}
        stored = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        return cls(
            [*assigned_names([loop]), *sorted(changed_names([loop]))],
            {name.id for name in stored} - {name.id for name in stored if name not in sums},
            {name for node in nodes for name in _multiplied(node)},
            any(isinstance(node, ast.Return) for node in nodes),
            _inlined_size(nodes, formula, library),
        )


def _multiplied(node: ast.AST) -> set[str]:
    if isinstance(node, ast.AugAssign) and isinstance(node.op, _MULTIPLIES):
        return set(filter(None, [indexed_name(node.target)]))
    if not isinstance(node, ast.Assign | ast.AugAssign):
        return set()
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    parts = ast.walk(node.value)
    products = [x for x in parts if isinstance(x, ast.BinOp) and isinstance(x.op, _MULTIPLIES)]
    return _names_in(products) & {name for x in targets if (name := indexed_name(x))}


def _names_in(nodes: Sequence[ast.AST]) -> set[str]:
    return {x.id for node in nodes for x in ast.walk(node) if isinstance(x, ast.Name)}


def _called_formulas(
    call: ast.Call, formula: Formula, library: Library
) -> list[tuple[Formula, Library]]:
    """The standard ops are too small to count."""
    try:
        callee = resolve(dotted_name(call.func) or "", formula, library)
    except Mistake:
        return []
    if not isinstance(callee, Callee):
        return []
    if callee.op and isinstance(callee.op.op, Op) and callee.op.library is not library.standard:
        bodies = dict.fromkeys(callee.op.op.bodies.values())
        return [(body, callee.op.library) for body in bodies if isinstance(body, Formula)]
    is_own = callee.function and not callee.op and callee.name != "zeros"
    return [(callee.function.formula, library)] if callee.function and is_own else []


def _inlined_size(nodes: list[ast.AST], formula: Formula, library: Library) -> int:
    size = sum(isinstance(node, ast.expr | ast.stmt) for node in nodes)
    size += _NODES_PER_LOOP * sum(isinstance(node, ast.For) for node in nodes[1:])
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        called = _called_formulas(call, formula, library)
        size += max((_size_of(*each) for each in called if each[0] is not formula), default=0)
    return size


@lru_cache(maxsize=1024)
def _size_of(formula: Formula, library: Library) -> int:
    return _inlined_size(nodes_of(formula.statements), formula, library)
