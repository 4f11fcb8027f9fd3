"""Reads a `def` or a `lambda` as a plain function."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...errors import DeclarationError
from ...model import Dialect, Entity, Formula, Function
from .formulas import Text, formula_of

Definition = ast.FunctionDef | ast.Lambda


def parameters_of(definition: Definition) -> list[str]:
    arguments = definition.args
    return [each.arg for each in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]


def read_body(
    definition: Definition, text: Text, dialect: Dialect, scope: Mapping[str, Entity]
) -> Formula:
    for starred in filter(None, (definition.args.vararg, definition.args.kwarg)):
        cause = "a function with `*` or `**` arguments is not supported"
        raise DeclarationError(text.locate(starred), cause, "name each argument")
    body = definition.body
    statements: list[ast.stmt]
    statements = body if isinstance(body, list) else [ast.copy_location(ast.Return(body), body)]
    formula = formula_of(
        statements, text, "the function", dialect, scope, parameters_of(definition)
    )
    return replace(formula, where=text.locate(definition))


def function_of(
    name: str,
    definition: Definition,
    formula: Formula,
    defaults: Mapping[str, ast.expr] | None = None,
    cores: Sequence[int] = (),
) -> Function:
    """`defaults` stand in for the written ones, whose values Python fixed long ago."""
    arguments, parameters = definition.args, parameters_of(definition)
    count = len(parameters) - len(arguments.kwonlyargs)
    written = zip(
        parameters[count - len(arguments.defaults) :], (*arguments.defaults, *arguments.kw_defaults)
    )
    own = {key: node for key, node in written if node} if defaults is None else defaults
    return Function(name, formula, tuple(parameters), count, own, tuple(cores))
