"""Finds the single values of a Python function that are arrays of no dimensions to NumPy.

A kernel holds one as a number. But two names can share it, so aliases.py must follow it too.
"""

import ast
from collections.abc import Iterator, Set

from ...model import Dialect, Formula, Function
from ..syntax import changed_names, dotted_name, nodes_of
from .expressions import Observed
from .uses import updated_names

_MAKERS = frozenset({"array", "asarray", "broadcast_to", "reshape", "squeeze", "where"})
_FILLERS = frozenset({"empty", "full", "ones", "zeros"})


def _makes_a_box(node: ast.AST, observed: Observed, giving_boxes: Set[Formula]) -> bool:
    if isinstance(node, ast.Subscript):
        parts = getattr(node.slice, "elts", [node.slice])
        return isinstance(node.ctx, ast.Load) and any(ast.unparse(part) == "..." for part in parts)
    callee = observed.callees.get(node)
    if callee and callee.function and callee.function.formula.dialect is Dialect.PYTHON:
        return callee.function.formula in giving_boxes
    name = callee.name if callee else ""
    return name in _MAKERS or name.removesuffix("_like") in _FILLERS


def _pairs(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for pair in zip(target.elts, value.elts):
            yield from _pairs(*pair)
    yield target, value


def _holds_a_box(node: ast.AST, names: set[str], found: set[ast.AST]) -> bool:
    match node:
        case ast.Name(name):
            return name in names
        case ast.IfExp(_, chosen, otherwise):
            return chosen in found or otherwise in found
        case ast.Call(ast.Attribute(owner, "copy" | "astype")):
            return owner in found
    return False


def boxes_in(formula: Formula, observed: Observed, giving_boxes: set[Formula]) -> set[ast.AST]:
    """The expressions that may be one. A variable that is one anywhere counts everywhere.

    `giving_boxes` has the functions that may return one, and may gain this one.
    """
    nodes, found, names = nodes_of(formula.statements), set[ast.AST](), set[str]()
    assignments = (node for node in nodes if isinstance(node, ast.Assign))
    pairs = [p for node in assignments for each in node.targets for p in _pairs(each, node.value)]
    singles = [node for node in nodes if node not in observed.arrays]
    more = {node for node in singles if _makes_a_box(node, observed, giving_boxes)}
    while more:
        found |= more
        names |= {name.id for name, value in pairs if isinstance(name, ast.Name) and value in found}
        more = {node for node in singles if _holds_a_box(node, names, found)} - found
    if any(isinstance(node, ast.Return) and node.value in found for node in nodes):
        giving_boxes.add(formula)
    return found


def updated_arguments(call: ast.Call, function: Function) -> Iterator[ast.expr]:
    """Those that the function would change, if they were arrays."""
    formula = function.formula
    if formula.dialect is not Dialect.PYTHON:
        return
    updated = {name.id for name in updated_names(formula.statements)}
    updated |= changed_names(formula.statements)
    for inner in (node for node in nodes_of(formula.statements) if isinstance(node, ast.Call)):
        if isinstance(callee := formula.scope.get(dotted_name(inner.func) or ""), Function):
            updated.update(map(ast.unparse, updated_arguments(inner, callee)))
    given = [*zip(function.parameters, call.args), *((k.arg, k.value) for k in call.keywords)]
    for name, node in given:
        if name in updated:
            is_marked = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
            yield getattr(node, "value", node) if is_marked else node
