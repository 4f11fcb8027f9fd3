"""Describes a Python function as JSON: its source, and what each of its global names stands for.

That text is the op's key in the cache, and what another process builds it from. Making it imports
nothing of the compiler. codegen/frontend/python.py reads it.
"""

import ast
import builtins
import inspect
import linecache
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from opsmith.codegen.locks import generator_lock
from opsmith.runtime._core import DType, Op, Tensor, dtypes

Described = list[Any]

_MAX_ELEMENTS = 100_000  # MAX_CONSTANT_ELEMENTS, in the loader
_MAX_TUPLE = 64  # a longer one of numbers becomes an array
# The modules whose functions the language has, and its prefix for each.
_MODULES = {
    "numpy": "np",
    "numpy.linalg": "np.linalg",
    "math": "math",
    "cmath": "np",
    "scipy.special": "special",
    "builtins": "python",
    "opsmith.stdlib.random": "random",
    "opsmith": "np",
}
_LIBRARIES = ("numpy", "scipy", "torch", "jax", "pandas", "random", "opsmith")


class NoSource(Exception):
    """A function was made from text that Python has not kept."""


def _parsed(text: str) -> ast.Module:
    with generator_lock:
        return ast.parse(text)


def _lambda_source(code: CodeType, lines: list[str]) -> str:
    """Of several on its line, the innermost that holds all the instructions."""
    spans = [p for p in code.co_positions() if p[0] and p[3] and p[:3:2] != p[1::2]]
    text, found = "".join(lines), None
    for node in ast.walk(_parsed(text)):
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            start = node.body.lineno, node.body.col_offset
            end = node.body.end_lineno or 0, node.body.end_col_offset or 0
            if all(start <= (a or 0, c or 0) and (b or 0, d or 0) <= end for a, b, c, d in spans):
                found = node
    if found is None:
        raise NoSource
    return f"({' ' * (found.col_offset - 1)}{ast.get_source_segment(text, found)})"


def source_of(function: FunctionType) -> tuple[str, int]:
    """Text that parses by itself and keeps its columns, and the number of its first line."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    lines = linecache.getlines(code.co_filename, function.__globals__)
    if len(lines) < code.co_firstlineno:
        raise NoSource
    if code.co_name == "<lambda>":
        return _lambda_source(code, lines), code.co_firstlineno
    text = "".join(inspect.getblock(lines[code.co_firstlineno - 1 :]))
    return (
        (f"if 1:\n{text}", code.co_firstlineno - 1)
        if text[0].isspace()
        else (text, code.co_firstlineno)
    )


def _global_paths(source: str, code: CodeType) -> Iterator[list[str]]:
    """Each name of the body that is not a variable, with the attributes after it."""
    definition = next(
        n for n in ast.walk(_parsed(source)) if isinstance(n, ast.FunctionDef | ast.Lambda)
    )
    body = definition.body if isinstance(definition.body, list) else [definition.body]
    nodes = [node for root in body for node in ast.walk(root)]
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    for node in (node for node in nodes if node not in inner):
        parts: list[str] = []
        while isinstance(node, ast.Attribute):
            parts.insert(0, node.attr)
            node = node.value
        if isinstance(node, ast.Name) and node.id not in (*code.co_varnames, *code.co_cellvars):
            yield [node.id, *parts]


def _look_up(function: FunctionType, name: str) -> Any:
    """Raises KeyError or ValueError for a name that has no value yet."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
    if name in cells:
        return cells[name].cell_contents
    return function.__globals__[name] if name in function.__globals__ else vars(builtins)[name]


def _language_name(value: object) -> str | None:
    name = getattr(value, "__name__", None)
    if isinstance(value, np.dtype | DType):
        return f"np.{value.name}"
    if isinstance(value, type) and issubclass(value, np.number | np.bool_) and name in dtypes:
        return f"np.{name}"
    if value is getattr(sys.modules.get("numba"), "prange", _language_name):
        return "python.range"
    for module, prefix in _MODULES.items():
        if isinstance(name, str) and vars(sys.modules.get(module, Capture)).get(name) is value:
            return f"{prefix}.{name}"
    return None


def _numbers(array: np.ndarray[Any, Any], dtype: str | None) -> Described:
    if array.size > _MAX_ELEMENTS or array.ndim > 8:
        cause = f"a constant has at most 8 dimensions and {_MAX_ELEMENTS:,} elements"
        return ["refused", cause, "pass the array as an input"]
    values = [[z.real, z.imag] if isinstance(z, complex) else z for z in array.ravel().tolist()]
    return ["numbers", values, array.shape, dtype]


class Capture:
    """The functions of one op. A name keeps the value that it had when it was first found."""

    def __init__(self, file: str) -> None:
        self.functions: list[dict[str, Any]] = []
        self._file, self._numbers = file, dict[FunctionType, int]()
        self._waiting: list[tuple[FunctionType, list[str]]] = []
        self._ops: list[tuple[Described, Op]] = []

    def add(self, function: FunctionType) -> int:
        if function in self._numbers:
            return self._numbers[function]
        (source, line), code = source_of(function), function.__code__
        file = "" if code.co_filename == self._file else code.co_filename
        scope: dict[str, Described] = {}
        number = self._numbers[function] = len(self.functions)
        self.functions.append(
            {
                "name": function.__name__,
                "file": file,
                "line": line,
                "source": source,
                "scope": scope,
            }
        )
        positional = reversed(code.co_varnames[: code.co_argcount])
        defaults = dict(zip(positional, reversed(function.__defaults__ or ()))) | (
            function.__kwdefaults__ or {}
        )
        scope.update((f"{name}=", self._describe(name, value)) for name, value in defaults.items())
        for parts in _global_paths(source, code):
            if not self._find(function, parts):
                self._waiting.append((function, parts))
        return number

    def finish(self) -> None:
        """Looks again for the names that had no value, and takes in the ops that are called."""
        while self._waiting:
            function, parts = self._waiting.pop()
            if not self._find(function, parts):
                self._scope(function)[parts[0]] = ["refused", f"unknown name '{parts[0]}'"]
        while self._ops:
            described, op = self._ops.pop()
            described[:] = vars(op)["_library"].as_callee()

    def _scope(self, function: FunctionType) -> dict[str, Described]:
        scope: dict[str, Described] = self.functions[self._numbers[function]]["scope"]
        return scope

    def _find(self, function: FunctionType, parts: list[str]) -> bool:
        try:
            path, value = parts[0], _look_up(function, parts[0])
        except (KeyError, ValueError):
            return False
        for part in parts[1:]:
            is_namespace = isinstance(value, ModuleType | SimpleNamespace) or hasattr(
                value, "_fields"
            )
            if not (is_namespace or hasattr(value, "__dataclass_fields__")) or not hasattr(
                value, part
            ):
                break
            path, value = f"{path}.{part}", getattr(value, part)
        if path not in self._scope(function):
            self._scope(function)[path] = self._describe(path, value)
        return True

    def _describe_op(self, path: str, op: Op) -> Described:
        if hasattr(vars(op).get("_library"), "as_callee"):  # a decorated function
            self._ops.append(([], op))
            return self._ops[-1][0]
        received = getattr(vars(op).get("_library"), "recipe", None)  # its module is not imported
        recipe = received or vars(sys.modules[op.__module__]).get("__recipe__")
        if not recipe or recipe.extern_files or recipe.declaration.is_python:
            return ["refused", f"'{path}' is compiled from files that this op cannot take in"]
        data, file, folder, _ = recipe.declaration
        return ["declared", data.decode(), file or "<text>", str(folder), op.__name__]

    def _describe(self, path: str, value: Any) -> Described:
        if value is None or isinstance(value, str):
            return ["named", "None"] if value is None else ["text", value]
        if isinstance(value, np.ndarray | np.generic | Tensor) and value.dtype.name in dtypes:
            array = np.asarray(value)
            return _numbers(
                array.astype(float) if array.dtype.kind == "V" else array, array.dtype.name
            )
        if isinstance(value, int | float | complex):
            return _numbers(np.array(value, object), None)
        if isinstance(value, tuple | list):
            if len(value) > _MAX_TUPLE and all(isinstance(part, int | float) for part in value):
                return _numbers(np.array(value, object), None)
            return ["tuple", [self._describe(path, part) for part in value]]
        if name := _language_name(value):
            return ["named", name]
        if isinstance(value, Op):
            return self._describe_op(path, value)
        home = str(
            getattr(value, "__module__", None) or type(getattr(value, "__self__", value)).__module__
        )
        if callable(value) and home.partition(".")[0].lstrip("_") in _LIBRARIES:
            if "random" in home:
                return ["named", f"np.random.{path.rpartition('.')[2]}"]
            return [
                "refused",
                f"the language has no function '{path}'",
                "write it with NumPy's, or a loop",
            ]
        value = getattr(value, "py_func", value)  # of Numba
        if isinstance(value, FunctionType):
            try:
                return ["function", self.add(value)]
            except NoSource:
                return ["refused", f"the source of '{path}' cannot be found"]
        hint = "an op can use numbers, tuples, arrays, plain functions and other ops"
        return ["refused", f"'{path}' is a {type(value).__name__}, which a kernel cannot use", hint]
