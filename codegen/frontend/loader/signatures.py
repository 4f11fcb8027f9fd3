"""Reads `(inputs, *, parameters) -> results`, together with the op's `types`."""

import ast
import keyword
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ...dtypes import BOOL, DTYPE_SYNONYMS, DTYPES, FLOAT64, INT64, DType
from ...errors import DeclarationError, Location, did_you_mean
from ...model import MAX_RANK, Formula, Input, Number, Parameter, Result, Signature, TypeRule
from .excerpt import Excerpt
from .formulas import check_depth, read_formula
from .limits import (
    MAX_DIMS,
    MAX_NAME_LENGTH,
    MAX_OPERANDS,
    MAX_PARAMETERS,
    MAX_ROW_LENGTH,
    MAX_SIZES,
)
from .literals import as_python_reads, read_number, read_value
from .nodes import Entry, Scalar, as_scalar

_RULES: tuple[TypeRule, ...] = ("T", "real", "accumulated", "dtype", "lower", "upper", "truth")
_TYPES: dict[str, TypeRule] = {str(rule): rule for rule in (*DTYPES.values(), *_RULES)}
_SHAPE = "write it as `(x, row[n], *, scale=1.0) -> y[n]`"


def _closing(excerpt: Excerpt, start: int) -> int:
    """The index of the bracket that closes the one at `start`."""
    depth = 0
    for found in re.compile(r"[][()]").finditer(excerpt.text, start):
        depth += 1 if found[0] in "([" else -1
        if depth == 0 and excerpt.text[start] + found[0] in ("()", "[]"):
            return found.start()
        if depth == 0:
            break
    raise DeclarationError(excerpt.at(start), f"'{excerpt.text[start]}' is never closed")


def _split(excerpt: Excerpt) -> Iterator[Excerpt]:
    """The parts between the commas that no bracket encloses. A last comma is optional."""
    start = depth = 0
    for found in re.finditer(r"[][(),]", excerpt.text):
        depth += (found[0] in "([") - (found[0] in ")]")
        if found[0] == "," and depth == 0:
            yield excerpt.cut(start, found.start())
            start = found.end()
    if excerpt.text[start:].strip():
        yield excerpt.cut(start)


class _Argument(NamedTuple):
    """`name[dims]=default`, before its role is known."""

    name: str
    where: Location
    dims: list[Excerpt]
    default: Excerpt | None


def _read_dims(excerpt: Excerpt, start: int, end: int) -> list[Excerpt]:
    dims = []
    for dim in _split(excerpt.cut(start + 1, end)):
        dims.append(dim)
        if len(dims) > MAX_RANK:
            cause = f"more than the limit of {MAX_RANK} dimensions of its own"
            raise DeclarationError(dim.where, cause, "further dimensions broadcast")
    if not dims:
        raise DeclarationError(
            excerpt.at(start), "there is no size in these brackets", "write `x` or `x[n]`"
        )
    return dims


def _read_argument(excerpt: Excerpt) -> _Argument:
    text = excerpt.text
    end = len(re.split(r"[\[=:]", text, maxsplit=1)[0])
    name = as_python_reads(text[:end].strip())
    if keyword.iskeyword(name):
        cause = f"'{name}' is a keyword of Python, and can't be a name"
        raise DeclarationError(excerpt.where, cause, f"write '{name}_'")
    if not name.isidentifier():
        found = f", not '{name[:MAX_NAME_LENGTH]}'" if name else ""
        raise DeclarationError(excerpt.where, f"expected a name in the signature{found}", _SHAPE)
    dims = []
    if text[end:].startswith("["):
        start, end = end, _closing(excerpt, end) + 1
        dims = _read_dims(excerpt, start, end - 1)
    rest = excerpt.cut(end)
    if rest.text.startswith(":"):
        cause = "the signature of a kernel op takes no annotations"
        raise DeclarationError(rest.where, cause, "give types under `dtypes` and `types`")
    if rest.text and not rest.text.startswith("="):
        raise DeclarationError(rest.where, f"expected a comma after '{name}'", _SHAPE)
    return _Argument(name, excerpt.where, dims, rest.cut(1) if rest.text else None)


def _read_default(name: str, default: Excerpt, expected: str = "a number") -> Number:
    number = read_number(default.parse_expression("a default"))
    if number is None:
        cause = f"the default of '{name}' is not {expected}"
        raise DeclarationError(default.where, cause, f"write a literal, as in '{name}=1.0'")
    return number


def _check_fits(name: str, default: Excerpt, value: Number, dtype: DType) -> None:
    if isinstance(value, float) or not dtype.limits[0] <= value <= dtype.limits[1]:
        raise DeclarationError(default.where, f"the default of '{name}' does not fit {dtype}")


def _read_input_dim(dim: Excerpt) -> str | int:
    match dim.parse_expression("a size"):
        case ast.Name(name):
            return name
        case ast.Constant(int(length)) if not isinstance(length, bool):
            if length > MAX_ROW_LENGTH:
                raise DeclarationError(dim.where, "this size is larger than the limit of 2**48")
            return length
        case ast.BinOp() as size:
            return ast.unparse(size)
    raise DeclarationError(
        dim.where, "the size of an input must be a name, a whole number or arithmetic"
    )


class _Reader:
    def __init__(self, text: str, types: Mapping[str, Entry]) -> None:
        self.types = {as_python_reads(name): entry for name, entry in types.items()}
        self.roles: dict[str, str] = {}
        self.computed: dict[str, Excerpt] = {}  # the inputs' sizes that are arithmetic
        self.signature = Signature(text, (), (), (), results_are_named=False)

    def claim(self, name: str, where: Location, role: str) -> None:
        if name in self.roles and not self.roles[name] == role == "a size":
            cause = f"repeated name '{name}': it is already {self.roles[name]}"
            raise DeclarationError(where, cause)
        if name == "__debug__":
            raise DeclarationError(where, f"the name '{name}' is already taken, by Python")
        if name == "out" and role in ("an input", "a parameter"):
            cause = f"{role} can't be called 'out': every op takes `out=` for its results"
            raise DeclarationError(where, cause, "rename it, or make it a result")
        self.roles[name] = role

    def rule(self, name: str) -> TypeRule | None:
        if name not in self.types:
            return None
        written = as_scalar(self.types[name].value, f"the type of '{name}'")
        if written.text not in _TYPES:
            cause = (
                f"unknown type '{written.text}'{did_you_mean(written.text, _TYPES, DTYPE_SYNONYMS)}"
            )
            raise DeclarationError(written.where, cause, "use a dtype, T, real or accumulated")
        return _TYPES[written.text]

    def read_arguments(self, excerpt: Excerpt) -> None:
        after_star = False
        for part in _split(excerpt):
            now = self.signature
            if part.text == "*" and not after_star:
                after_star = True
            elif part.text == "/":
                if after_star or now.positional_only_count or not now.inputs:
                    raise DeclarationError(part.where, "'/' comes once, after an input")
                self.signature = replace(now, positional_only_count=len(now.inputs))
            elif after_star:
                self.read_parameter(_read_argument(part))
            else:
                self.read_input(_read_argument(part))
        sizes = {text: self.read_result_dim(dim) for text, dim in self.computed.items()}
        self.signature = replace(self.signature, computed_sizes=sizes)
        for argument in self.signature.inputs:
            if argument.name in ("axis", "keepdims") and self.takes_axis:
                cause = f"an input can't be called '{argument.name}' in an op on rows"
                raise DeclarationError(argument.where, cause, "such an op gains that argument")

    @property
    def takes_axis(self) -> bool:
        return max((len(argument.dims) for argument in self.signature.inputs), default=0) == 1

    def read_input(self, argument: _Argument) -> None:
        name, where, written_dims, default = argument
        self.claim(name, where, "an input")
        dims = tuple(map(_read_input_dim, written_dims))
        for dim, written in zip(dims, written_dims, strict=True):
            if isinstance(dim, str):
                self.claim(dim, written.where, "a size")
            if isinstance(dim, str) and not dim.isidentifier():
                if default:
                    raise DeclarationError(
                        written.where, "an input of a computed size has no default"
                    )
                self.computed[dim] = written
        earlier, value = self.signature.inputs, None
        if default is None and earlier and not earlier[-1].required:
            raise DeclarationError(where, f"'{name}' has no default, but follows an input with one")
        if default and default.text != "None":
            value = _read_default(name, default, "a number or None")
            if isinstance(value, int):
                _check_fits(name, default, value, INT64)
        read = Input(name, where, dims, self.rule(name) or "T", default is None, value)
        self.signature = replace(self.signature, inputs=(*earlier, read))
        self.check_counts(where)

    def read_parameter(self, argument: _Argument) -> None:
        name, where, dims, default = argument
        if dims:
            cause = f"the parameter '{name}' must be a scalar"
            raise DeclarationError(where, cause, "a row is an input, and comes before the '*'")
        self.claim(name, where, "a parameter")
        if name in ("axis", "keepdims", "dtype"):
            if name in self.types:
                raise DeclarationError(self.types[name].key.where, f"'{name}' takes no type")
            (self.read_dtype if name == "dtype" else self.read_axis_or_keepdims)(argument)
            return
        value = _read_default(name, default) if default else None
        dtype = self.parameter_dtype(name, value)
        if default and value is not None:
            if dtype is not FLOAT64 or isinstance(value, int):
                _check_fits(name, default, value, INT64 if dtype is FLOAT64 else dtype)
            value = float(value) if dtype is FLOAT64 else bool(value) if dtype is BOOL else +value
        parameters = (*self.signature.parameters, Parameter(name, where, dtype, value))
        self.signature = replace(self.signature, parameters=parameters)
        self.check_counts(where)

    def parameter_dtype(self, name: str, default: Number | None) -> DType:
        rule = self.rule(name)
        if rule is None:
            return {bool: BOOL, int: INT64}.get(type(default), FLOAT64)
        if not isinstance(rule, DType) or rule.kind == "complex":
            cause = f"the parameter '{name}' must be a float, an integer or a bool"
            hint = "name a dtype, or make it an input"
            raise DeclarationError(self.types[name].value.where, cause, hint)
        return FLOAT64 if rule.kind == "floating" else rule

    def read_dtype(self, argument: _Argument) -> None:
        default = argument.default
        name = default.text.strip("'\"") if default else "None"
        if default and name != "None" and name not in DTYPES:
            cause = f"unknown dtype '{name}'{did_you_mean(name, DTYPES, DTYPE_SYNONYMS)}"
            raise DeclarationError(default.where, cause)
        self.signature = replace(
            self.signature, has_dtype=True, needs_dtype=not default, default_dtype=DTYPES.get(name)
        )

    def read_axis_or_keepdims(self, argument: _Argument) -> None:
        name, where, _, default = argument
        if not self.takes_axis:
            cause = f"only an op with row inputs and no matrix takes '{name}'"
            raise DeclarationError(where, cause, "a row is written `x[n]`")
        written = default.text.replace(" ", "") if default else ""
        if name == "keepdims":
            if written != "False":
                raise DeclarationError(where, "the default of 'keepdims' must be False")
        elif written == "None":
            self.signature = replace(self.signature, axis=None)
        elif not re.fullmatch(r"[-+]?[0-9]{1,9}", written):
            raise DeclarationError(where, "the default of 'axis' must be an integer or None")
        elif not -MAX_DIMS <= int(written) < MAX_DIMS:
            raise DeclarationError(where, f"this axis is past the limit of {MAX_DIMS} dimensions")
        else:
            self.signature = replace(self.signature, axis=int(written))

    def read_results(self, excerpt: Excerpt) -> None:
        if excerpt.text.startswith("(") and _closing(excerpt, 0) == len(excerpt.text) - 1:
            excerpt = excerpt.cut(1, -1)
        for part in _split(excerpt):
            name, where, dims, default = _read_argument(part)
            if default:
                raise DeclarationError(default.where, "a result has no default; it starts as zeros")
            if dims and self.takes_axis and self.roles.get("keepdims") == "a parameter":
                raise DeclarationError(where, "an op with a row result takes no 'keepdims'")
            self.add_result(name, where, tuple(map(self.read_result_dim, dims)))
        if not self.signature.results:
            raise DeclarationError(excerpt.where, "expected a result after '->'", _SHAPE)
        self.signature = replace(self.signature, results_are_named=True)

    def add_result(self, name: str, where: Location, dims: tuple[Formula, ...] = ()) -> None:
        self.claim(name, where, "a result")
        results = (*self.signature.results, Result(name, where, dims, self.rule(name)))
        self.signature = replace(self.signature, results=results)
        self.check_counts(where)

    def read_result_dim(self, dim: Excerpt) -> Formula:
        dim.parse_expression("a size")
        formula = read_formula(dim, "the size")
        whole = [p.name for p in self.signature.parameters if p.dtype is not FLOAT64]
        known = [*self.signature.size_names, *whole]
        for node in ast.walk(formula.statements[0]):
            match node:
                case ast.Name(name) if name not in known and node not in formula.calls:
                    cause = f"unknown size '{name}'{did_you_mean(name, known)}"
                    if name in self.roles:
                        cause = f"'{name}' is not a size or an int parameter"
                    hint = "a size is computed from the sizes that inputs fix, and int parameters"
                    raise dim.mistake(node, cause, hint)
                case ast.Constant(float() | complex()) | ast.BinOp(op=ast.Div()):
                    raise dim.mistake(node, "a size must be an integer", "divide with '//'")
        return formula

    def check_counts(self, where: Location) -> None:
        now = self.signature
        sizes = {str(dim) for argument in now.inputs for dim in argument.dims}
        sizes |= {dim.text for result in now.results for dim in result.dims}
        for count, limit, what in (
            (len(now.inputs) + len(now.results), MAX_OPERANDS, "inputs and results"),
            (len(now.parameters), MAX_PARAMETERS, "parameters"),
            (len(sizes), MAX_SIZES, "sizes"),
        ):
            if count > limit:
                raise DeclarationError(where, f"more than the limit of {limit} {what}")

    def check_types(self) -> None:
        typed = [name for name, role in self.roles.items() if role != "a size"]
        for name, entry in self.types.items():
            if name not in typed:
                cause = f"'{name}' is not an argument or a result{did_you_mean(name, typed)}"
                raise DeclarationError(entry.key.where, cause)
            takes_dtype = self.roles[name] == "an input" and self.signature.has_dtype
            if self.rule(name) == "dtype" and not takes_dtype:
                cause = "the type 'dtype' is for an input of an op that has a `dtype` parameter"
                raise DeclarationError(entry.value.where, cause)
            if self.rule(name) == "truth" and self.roles[name] != "an input":
                raise DeclarationError(entry.value.where, "the type 'truth' is for an input")
            may_be_none = any(i.name == name and i.may_be_none for i in self.signature.inputs)
            if self.rule(name) in ("lower", "upper") and not may_be_none:
                cause = f"the type '{self.rule(name)}' is for an input whose default is None"
                raise DeclarationError(entry.value.where, cause)


def read_signature(scalar: Scalar, types: Mapping[str, Entry]) -> Signature:
    excerpt = Excerpt.of(scalar).on_one_line()
    excerpt.check_limits("the signature")
    if not excerpt.text.startswith("("):
        raise DeclarationError(excerpt.where, "a signature starts with '('", _SHAPE)
    end = _closing(excerpt, 0)
    reader = _Reader(excerpt.text, types)
    reader.read_arguments(excerpt.cut(1, end))
    rest = excerpt.cut(end + 1)
    if rest.text.startswith("->"):
        reader.read_results(rest.cut(2))
    elif rest.text:
        raise DeclarationError(rest.where, "expected '->' or the end of the signature", _SHAPE)
    else:
        reader.add_result("result", excerpt.where)
    reader.check_types()
    return reader.signature


def _check_native_arguments(arguments: ast.arguments, excerpt: Excerpt) -> None:
    """The bindings define a function with these, so nothing in them may fail or run."""
    for default in filter(None, [*arguments.defaults, *arguments.kw_defaults]):
        read_value(default, excerpt)
    seen = set()
    for node in ast.iter_child_nodes(arguments):
        if isinstance(node, ast.arg):
            if node.arg in seen or node.arg == "__debug__":
                raise excerpt.mistake(node, f"the name '{node.arg}' is already taken")
            seen.add(node.arg)


def read_native_signature(scalar: Scalar) -> str:
    excerpt = Excerpt.of(scalar).on_one_line()
    if excerpt.text.startswith("("):
        definition = excerpt.wrapped("def f", ":\n pass")
        match definition.parse("the signature"):
            case [ast.FunctionDef(args=arguments, body=[ast.Pass()]) as function]:
                check_depth(function, definition)
                _check_native_arguments(arguments, definition)
                return excerpt.text
    cause = "the signature of a native op must be that of a Python function"
    raise DeclarationError(excerpt.where, cause, "write it as `(x, /, *, copy=None)`")
