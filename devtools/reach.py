"""Which ops the two evaluators of formulas can take: those in YAML, on rows and matrices."""

import ast

from opsmith.codegen.frontend.loader.literals import read_number
from opsmith.codegen.frontend.syntax import dotted_name, nodes_of
from opsmith.codegen.model import Dialect, Formula, Library, Op


def _is_beyond(node: ast.AST, library: Library) -> bool:
    match node:
        case ast.Attribute():
            return not (dotted_name(node) or "").startswith("builtin.")
        case ast.Subscript(_, key):
            parts = getattr(key, "elts", [key])
            return any(isinstance(p, ast.Constant) and p.value in (None, ...) for p in parts)
        case ast.Call(_, arguments, keywords):
            given = [*arguments, *(keyword.value for keyword in keywords)]
            is_too_deep = dotted_name(node.func) == "zeros" and len(arguments) > 2
            return is_too_deep or any(isinstance(each, ast.Tuple) for each in given)
        case ast.Assign([ast.Name()], ast.Tuple()) | ast.List() | ast.Starred():
            return True
        case ast.Tuple(parts):
            return any(isinstance(part, ast.Tuple) for part in parts)
        case ast.Name(name):
            return name in library.constants or name in library.imported
    return False


def _is_of_length_one(node: ast.AST) -> bool:
    match node:
        case ast.Slice(ast.expr() as lower, ast.BinOp(start, ast.Add(), ast.Constant(1))):
            return ast.unparse(lower) == ast.unparse(start)
        case ast.Slice(lower, upper):
            first, end = (read_number(each) if each else 0 for each in (lower, upper))
            return first is not None and end == first + 1
        case ast.Call(ast.Name("zeros" | "arange"), lengths):
            return 1 in map(read_number, lengths)
    return False


def has_axis_of_length_one(op: Op) -> bool:
    """Whether a kernel knows of one, and may stretch it. The evaluator stretches none."""
    formulas = [body for body in op.bodies.values() if isinstance(body, Formula)]
    nodes = (node for formula in formulas for node in nodes_of(formula.statements))
    is_declared = any(1 in given.dims for given in op.signature.inputs)
    return is_declared or any(map(_is_of_length_one, nodes))


def what_is_beyond(op: Op, formula: Formula, library: Library) -> str | None:
    """The first thing in the op that they have no meaning for."""
    signature = op.signature
    if formula.dialect is not Dialect.YAML:
        return "Python functions"
    if signature.updates:
        return "`updates`"
    if signature.computed_sizes:
        return "computed sizes of inputs"
    if any(len(operand.dims) > 2 for operand in signature.operands):
        return "arrays of more than two dimensions"
    beyond = (node for node in nodes_of(formula.statements) if _is_beyond(node, library))
    return next((f"'{ast.unparse(node)}'" for node in beyond), None)
