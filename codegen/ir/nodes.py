"""Expressions: pure, total and shared, so that equal ones are the same object.

No operation can trap, so both arms of a branch are computed and one is selected. Arithmetic may
move to wherever its symbols are known. A load is safe only if the loops around it run, since their
bounds also stand for the branch that they lie in, and for checks that were moved out of them.
"""

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal
from weakref import WeakValueDictionary

from ..dtypes import INT64, DType

MAX_SIZE = 2**48  # of an argument: OPSMITH_MAX_ROW_LENGTH
MAX_LENGTH = 2**50  # of a row that a formula makes; no memory could hold one that is longer
_MAX_STACK_ELEMENTS = 64

Span = tuple[int, int]

_serials = itertools.count()


@dataclass(frozen=True, eq=False)
class Array:
    """Contiguous memory. Loads give, and stores take, its dtype's compute type."""

    name: str
    dtype: DType
    role: Literal["input", "result", "scratch", "table"]
    capacity: int | None = None  # in elements, if that is fixed
    values: tuple[complex, ...] = ()  # of a table


def new_scratch(name: str, dtype: DType, max_count: int | None) -> Array:
    """A short one has a capacity, and so can lie on the stack."""
    small = max_count is not None and max_count <= _MAX_STACK_ELEMENTS
    return Array(name, dtype.computed, "scratch", max(max_count or 1, 1) if small else None)


class Expr:
    """An operation on `args`. Build one with the functions of `algebra`.

    `detail` is a constant's value, a load's array, a call's function or a symbol's bounds.
    `free` has the symbols and arrays below it, and `span` bounds an integer's value.
    """

    __slots__ = ("__weakref__", "args", "detail", "dtype", "free", "label", "op", "serial", "span")

    def __init__(
        self, op: str, args: "tuple[Expr, ...]", dtype: DType, detail: Any, span: Span | None
    ) -> None:
        self.op, self.args, self.dtype, self.detail = op, args, dtype, detail
        self.span = span or dtype.limits
        self.serial = next(_serials)
        self.label = ""  # the formula's name for it, which only makes the C readable
        own = [self] if op == "symbol" else [detail] if isinstance(detail, Array) else []
        self.free: frozenset[Expr | Array] = frozenset(own)
        for arg in args:
            # Sharing the larger set keeps a long formula's memory linear.
            small, large = sorted((self.free, arg.free), key=len)
            self.free = large if small <= large else large | small

    def __repr__(self) -> str:
        if self.op in ("symbol", "constant"):
            return self.label or repr(self.detail)
        name = getattr(self.detail, "name", self.op)
        return f"{name}({', '.join(map(repr, self.args))})"

    @property
    def is_constant(self) -> bool:
        return self.op == "constant"

    @property
    def arrays(self) -> set[Array]:
        return {item for item in self.free if isinstance(item, Array)}


_interned: WeakValueDictionary[Hashable, Expr] = WeakValueDictionary()


def node(
    op: str, args: tuple[Expr, ...], dtype: DType, detail: Any = None, span: Span | None = None
) -> Expr:
    """The one expression with these parts, as it stands."""
    # The text of a constant tells 0.0 from -0.0, and equals itself for NaN.
    key = (op, args, dtype, repr(detail) if op == "constant" else detail)
    found = _interned.get(key)
    if found is None:
        found = _interned[key] = Expr(op, args, dtype, detail, span)
    return found


def symbol(
    label: str, dtype: DType, span: Span | None = None, bounds: tuple[Expr, Expr] | None = None
) -> Expr:
    """A new name for a value. `bounds` are the least and greatest value of a loop's counter."""
    made = Expr("symbol", (), dtype, bounds, span)
    made.label = label
    return made


def symbol_like(value: Expr) -> Expr:
    """A new symbol that can stand for the value."""
    return symbol(value.label, value.dtype, value.span)


# The place in a row, and the row of a matrix. A `Map` binds POSITION.
POSITION = symbol("i", INT64, (0, MAX_LENGTH))
ROW = symbol("row", INT64, (0, MAX_LENGTH))
# An array of rank k has the last k. A product has more than its operands until it is summed.
AXES = (*(symbol("axis", INT64, (0, MAX_LENGTH)) for _ in range(14)), ROW, POSITION)


def walk(
    roots: Iterable[Expr],
    enter: Callable[[Expr], bool] = lambda _: True,
    arguments: Callable[[Expr], tuple[Expr, ...]] = attrgetter("args"),
) -> Iterator[Expr]:
    """Each expression that passes `enter`, once, after its arguments. It takes any depth."""
    seen: set[Expr] = set()
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        expr, expanded = stack.pop()
        if expanded:
            yield expr
        elif expr not in seen and enter(expr):
            seen.add(expr)
            stack.append((expr, True))
            stack.extend((arg, False) for arg in reversed(arguments(expr)))
