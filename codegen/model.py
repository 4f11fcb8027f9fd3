"""A declaration file as frozen data. Past the loader, its structure can be trusted."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Literal

from .derivative import Derivative
from .dtypes import BOOL, DType
from .errors import Location

Number = bool | int | float

# "dtype" is T for an input that is first cast to the call's `dtype=`. "lower" and "upper" are T
# for a bound, which a Python int beyond that end of T leaves out. "truth" is bool, from any dtype.
TypeRule = DType | Literal["T", "real", "accumulated", "dtype", "lower", "upper", "truth"]

# The rules of the inputs whose promotion is T.
PROMOTING: tuple[TypeRule, ...] = ("T", "dtype", "lower", "upper")


def resolve_type(rule: TypeRule, t: DType) -> DType:
    if isinstance(rule, DType):
        return rule
    if rule == "truth":
        return BOOL
    return t.real if rule == "real" else t.accumulated if rule == "accumulated" else t


MAX_RANK = 8  # of an array in a formula: OPSMITH_MAX_CORE_DIMS


class Dialect(Enum):
    """Where a formula was written, which decides what its names and its assignments mean."""

    YAML = auto()
    PYTHON = auto()  # arrays have NumPy's views, and keep their dtype when they are stored to
    PRELUDE = auto()  # the functions of the language itself, in stdlib/formulas


@dataclass(frozen=True, eq=False)
class Formula:
    """Statements of the supported subset.

    A lone expression has become a `return`, and every loop a `for` over a `range`."""

    text: str
    statements: tuple[ast.stmt, ...]
    where: Location
    locate: Callable[[ast.AST], Location]
    size: int = 0  # its statements and expressions, before inlining
    depth: int = 0  # of its tree
    calls: tuple[ast.Name, ...] = ()  # the names that it calls and never assigns
    dialect: Dialect = Dialect.YAML
    scope: "Mapping[str, Entity]" = field(default_factory=dict)  # by dotted name, outside YAML
    updated_arrays: frozenset[str] = frozenset()  # targets of `+=` that tracing found to be arrays


@dataclass(frozen=True, eq=False)
class Function:
    """A plain `def`. Unlike an op it has no T of its own, and takes arrays of any rank."""

    name: str
    formula: Formula
    parameters: tuple[str, ...]
    positional_count: int
    defaults: Mapping[str, ast.expr]
    cores: tuple[int, ...] = ()  # the ranks of its first arguments; further dimensions broadcast
    changes: frozenset[str] = frozenset()  # the arguments that it stores to


@dataclass(frozen=True, eq=False)
class Constant:
    """A number, or a read-only array in C order. Without a dtype it is weak."""

    values: tuple[complex, ...]
    shape: tuple[int, ...] = ()
    dtype: DType | None = None


@dataclass(frozen=True)
class Named:
    """Something of the language, by a name such as `np.sum` or `math.pi`."""

    name: str


@dataclass(frozen=True)
class Refused:
    """Something that a Python function mentions, and that no kernel can use."""

    cause: str
    hint: str = ""


@dataclass(frozen=True, eq=False)
class CBody:
    text: str
    where: Location
    lines: tuple[Location, ...]  # where each line of the text starts


@dataclass(frozen=True, eq=False)
class Input:
    name: str
    where: Location
    dims: tuple[str | int, ...] = ()  # fixed lengths, size names, and arithmetic on those
    type: TypeRule = "T"
    required: bool = True
    default: Number | None = None

    @property
    def may_be_none(self) -> bool:
        return not self.required and self.default is None


@dataclass(frozen=True, eq=False)
class Parameter:
    """A scalar after the `*`, other than `axis`, `keepdims` and `dtype`."""

    name: str
    where: Location
    dtype: DType  # float64, bool or an integer type
    default: Number | None = None  # None if it is required


@dataclass(frozen=True, eq=False)
class Result:
    name: str
    where: Location
    dims: tuple[Formula, ...] = ()  # each is one `return` of arithmetic on sizes and parameters
    type: TypeRule | None = None  # None if `types` doesn't name it


@dataclass(frozen=True, eq=False)
class Signature:
    text: str
    inputs: tuple[Input, ...]
    parameters: tuple[Parameter, ...]
    results: tuple[Result, ...]  # without `->`, one called "result", whose shape the body decides
    results_are_named: bool
    positional_only_count: int = 0
    axis: int | None = -1  # the default, for an op that gains `axis`
    has_dtype: bool = False
    needs_dtype: bool = False
    default_dtype: DType | None = None
    computed_sizes: Mapping[str, Formula] = field(default_factory=dict)  # of inputs, by their text
    updates: tuple[Input, ...] = ()  # to a kernel these are also its last results
    infers_results: bool = False  # whether they have the types of what a Python function returns

    @property
    def arguments(self) -> tuple[Input | Parameter | Result, ...]:
        return (*self.inputs, *self.parameters, *self.results)

    @property
    def operands(self) -> tuple[Input | Result, ...]:
        return (*self.inputs, *self.results, *self.updates)

    @property
    def defaults(self) -> dict[str, Number | None]:
        """Each input and parameter in order, with None for one that has no number as default."""
        given: list[Input | Parameter] = [*self.inputs, *self.parameters]
        return {argument.name: argument.default for argument in given}

    @property
    def size_names(self) -> tuple[str, ...]:
        dims = (dim for argument in self.inputs for dim in argument.dims)
        return tuple(dict.fromkeys(dim for dim in dims if isinstance(dim, str)))


@dataclass(frozen=True, eq=False)
class Example:
    text: str
    where: Location
    arguments: tuple[object, ...]
    keywords: Mapping[str, object]
    expected: object


@dataclass(frozen=True, eq=False)
class Op:
    """An op that becomes kernels."""

    name: str
    where: Location
    signature: Signature
    bodies: Mapping[DType, Formula | CBody]  # its dtypes, in the order of the table
    grad: Formula | None = None
    shortcuts: tuple[tuple[str, int | float], ...] = ()  # an input, and a value worth a kernel
    doc: str = ""
    examples: tuple[Example, ...] = ()
    method: str | None = None  # its name on Tensor
    operator: str | None = None
    saturates: bool = False  # whether a weak integer beyond T becomes T's limit, and doesn't wrap
    derivative: Derivative | None = None  # if it is no declared op, but a derivative of one

    @property
    def dtypes(self) -> tuple[DType, ...]:
        return tuple(self.bodies)

    @property
    def is_derivative(self) -> bool:
        return self.derivative is not None

    @property
    def is_private(self) -> bool:
        return self.name.startswith("_") or self.is_derivative


@dataclass(frozen=True, eq=False)
class NativeOp:
    """An op that a handwritten function implements."""

    name: str  # in the standard library it may be dotted, as `linalg.det`
    where: Location
    signature: str  # any Python signature, with or without annotations
    function: str
    doc: str = ""
    examples: tuple[Example, ...] = ()
    method: str | None = None
    operator: str | None = None


@dataclass(frozen=True)
class Extern:
    """Paths are as written, relative to `Library.folder`."""

    headers: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    library_dirs: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()  # the declaration files that it imports, at any depth
    where: Location | None = None


@dataclass(frozen=True, eq=False)
class Library:
    name: str
    file: str  # as messages name it
    folder: Path
    text: str
    ops: Mapping[str, Op | NativeOp]
    extern: Extern = Extern()
    standard: "Library | None" = None  # None in the standard library itself
    constants: Mapping[str, Constant] = field(default_factory=dict)
    imported: "Mapping[str, Declared | Constant]" = field(default_factory=dict)

    @property
    def is_standard(self) -> bool:
        return self.standard is None


@dataclass(frozen=True)
class Declared:
    op: Op | NativeOp
    library: Library


# What a name that is no variable stands for. An `Op` is one of the formula's own library.
Entity = Constant | Declared | Function | Named | Op | Refused | str | tuple["Entity", ...]
