"""How Python calls an op: its arguments, with those that it gains, as a `def` lists them."""

import ast
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from ..dtypes import BOOL, FLOAT64, DType
from ..model import NativeOp, Op
from .c_files import RenderedOp

Role = Literal["input", "optional input", "out", "dtype", "axes", "int", "float", "bool", "mark"]


@dataclass(frozen=True)
class Argument:
    name: str  # or "/" or "*"
    role: Role
    required: bool = True
    default: object = None


def arguments_of(op: Op, rendered: RenderedOp) -> Iterator[Argument]:
    signature = op.signature
    for count, given in enumerate(signature.inputs, 1):
        role: Role = "optional input" if given.may_be_none else "input"
        yield Argument(given.name, role, given.required, given.default)
        if count == signature.positional_only_count:
            yield Argument("/", "mark")
    yield Argument("*", "mark")
    for scalar in signature.parameters:
        role = "float" if scalar.dtype is FLOAT64 else "bool" if scalar.dtype is BOOL else "int"
        yield Argument(scalar.name, role, scalar.default is None, scalar.default)
    if rendered.has_axis:
        yield Argument("axis", "axes" if signature.axis is None else "int", False, signature.axis)
    if signature.has_dtype:
        yield Argument("dtype", "dtype", signature.needs_dtype, signature.default_dtype)
    if rendered.has_keepdims:
        yield Argument("keepdims", "bool", False, False)
    yield Argument("out", "out", False)


def spell_in_bindings(value: object) -> str:
    if isinstance(value, DType):
        return f'_dtypes["{value.name}"]'
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value).replace("inf", "_math.inf").replace("nan", "_math.nan")
    return repr(value)


def kernel_signature(op: Op, rendered: RenderedOp, spell: Callable[[object], str] = repr) -> str:
    return ", ".join(
        argument.name if argument.required else f"{argument.name}={spell(argument.default)}"
        for argument in arguments_of(op, rendered)
    )


def native_definition(op: NativeOp) -> ast.FunctionDef:
    (definition,) = ast.parse(f"def f{op.signature}:\n pass").body
    assert isinstance(definition, ast.FunctionDef)
    return definition


class _ForBindings(ast.NodeTransformer):
    """Drops annotations, and finds the names in defaults where no op can hide them."""

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_Name(self, node: ast.Name) -> ast.Name:
        is_number = isinstance(getattr(math, node.id, None), float)
        return ast.Name(f"_math.{node.id}" if is_number else f'_dtypes["{node.id}"]')


def native_signature(op: NativeOp) -> str:
    return ast.unparse(_ForBindings().visit(native_definition(op).args))
