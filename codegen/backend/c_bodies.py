"""Wraps a user's `c` body in a function, placed so that the compiler's errors name the YAML."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from ..errors import DeclarationError
from ..ir.statements import CFunction, CVariable
from ..render.c_names import is_keyword, is_reserved
from .operations import c_type


@dataclass(frozen=True)
class WrappedBody:
    name: str
    op: str
    t: str
    parameters: list[tuple[str, str]]  # each one's type and name
    results: list[tuple[str, str, str]]  # the type, name and pointer of each single result
    unused: list[str]
    macros: list[str]  # names of variables that a header may have taken
    file: str
    lines: list[tuple[int, str]]  # each with its line in the YAML file


def _parameter(variable: CVariable, pointer: str) -> tuple[str, str]:
    if variable.is_row:
        return f"{'' if variable.is_result else 'const '}{variable.dtype.c} *", variable.name
    if variable.is_result:
        return f"{c_type(variable.dtype)} *", pointer
    return f"{c_type(variable.dtype)} ", variable.name


def wrap(function: CFunction, name: str) -> WrappedBody:
    body = function.body
    for variable in function.variables:
        if is_keyword(variable.name) or variable.name == "T":
            cause = f"'{variable.name}' already has a meaning in C, so a C body cannot see it"
            raise DeclarationError(body.where, cause, "rename it, or write a formula")
    if re.search(r"\breturn\b", re.sub(r'(?s)/\*.*?\*/|//[^\n]*|"(\\.|[^"])*"', "", body.text)):
        cause = "a C body assigns its results, and doesn't 'return'"
        raise DeclarationError(body.where, cause, "write 'result = ...;', and use if and else")
    placed = zip(body.lines, body.text.split("\n"), strict=False)
    singles = (v for v in function.variables if v.is_result and not v.is_row)
    names = [variable.name for variable in function.variables]
    mark = "opsmith_"
    while any(f"{mark}{name}" in names for name in names):
        mark += "to_"
    return WrappedBody(
        name,
        function.op,
        c_type(function.t),
        [_parameter(variable, mark + variable.name) for variable in function.variables],
        [(c_type(variable.dtype), variable.name, mark + variable.name) for variable in singles],
        [v.name for v in function.variables if v.is_row or not v.is_result],
        list(filter(is_reserved, names)),
        PurePath(body.where.file).name,
        [(where.line, " " * (where.column - 1) + text) for where, text in placed],
    )
