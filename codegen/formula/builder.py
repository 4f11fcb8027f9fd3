"""Collects the statements of a program, under the condition on which they run."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ..dtypes import FLOAT64, INT64, DType
from ..ir import algebra
from ..ir.algebra import TRUE, ZERO, Rewriter, both, counter
from ..ir.cost import has_expensive_part, is_expensive
from ..ir.nodes import MAX_LENGTH, POSITION, ROW, Array, Expr, symbol, walk
from ..ir.ranges import always_equal
from ..ir.statements import (
    Allocate,
    Block,
    Check,
    Let,
    Loop,
    Pass,
    Reduction,
    ReductionKind,
    Statement,
    Store,
    descend,
    rewrite,
    rewrite_pass,
    rewrite_store,
)
from .values import Mistake, Type, Value

_MAX_STACK_ELEMENTS = 64

Shape = tuple[Expr, ...]


def as_length(expr: Expr) -> Expr:
    return algebra.minimum(algebra.maximum(expr, ZERO), algebra.integer(MAX_LENGTH))


def view(array: Array, shape: Shape, type: Type) -> Value:
    """All of an array, as a value of this shape."""
    place = POSITION if shape else ZERO
    if len(shape) == 2:
        place = algebra.add(algebra.multiply(ROW, shape[1]), POSITION)
    return Value(algebra.load(array, place), type, shape)


def store_to(target: Expr, value: Expr, guard: Expr = TRUE) -> Store:
    """Writes where the load `target` reads."""
    array = target.detail
    if array.dtype.is_half and value.op == "cast" and value.args[0].dtype is FLOAT64:
        value = value.args[0]  # through float32 it would round twice
    return Store(array, target.args[0], value, guard)


class Builder:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.guard = TRUE  # whether control reaches this place
        self.mask: Value | None = None  # within an arm of a test on a row: where it is selected
        self.copies = 1  # how often unrolling repeats what is being traced
        self.mutable: set[Array] = set()
        self._known: dict[Hashable, Expr] = {}

    @contextmanager
    def under(self, test: Expr) -> Iterator[None]:
        outer, self.guard = self.guard, both(self.guard, test)
        yield
        self.guard = outer

    @contextmanager
    def masked(self, mask: Value | None) -> Iterator[None]:
        outer, self.mask = self.mask, mask
        yield
        self.mask = outer

    @contextmanager
    def nested(self) -> Iterator[list[Statement]]:
        """Collects the body of a loop or pass, which runs only if control reaches that."""
        outer = self.statements, self.guard, self._known
        self.statements, self.guard, self._known = [], TRUE, dict(self._known)
        yield self.statements
        self.statements, self.guard, self._known = outer

    def checkpoint(self) -> Callable[[], None]:
        """Returns a function that undoes all that is built from now on."""
        statements, length = self.statements, len(self.statements)
        guard, mask, copies, known = self.guard, self.mask, self.copies, dict(self._known)

        def restore() -> None:
            del statements[length:]
            self.statements, self.guard, self.mask, self.copies = statements, guard, mask, copies
            self._known = dict(known)

        return restore

    def if_reached(self, length: Expr) -> Expr:
        return algebra.select(self.guard, length, ZERO)

    def check(self, check: Check) -> None:
        """Adds a check that holds wherever its operand is not selected."""
        test = algebra.implies(self.guard, check.test)
        if test is not TRUE and self.mask is not None and not check.protects_rows:
            test = algebra.implies(self.any_selected(self.mask), test)
        # A test that has passed stays passed, as expressions don't read what kernels write.
        if test is not TRUE and (Check, test, check.protects_rows) not in self._known:
            self._known[Check, test, check.protects_rows] = TRUE
            self.statements.append(replace(check, test=test))

    def any_selected(self, mask: Value) -> Expr:
        if len(mask.shape) == 2:
            return TRUE
        return self.reduce("max", mask.expr, mask.shape[0])

    def require_equal(self, left: Expr, right: Expr, message: str) -> Expr:
        if always_equal(left, right):
            return TRUE
        if left.is_constant and right.is_constant and self.guard is TRUE:
            raise Mistake(f"{message}: {left.detail} and {right.detail}")
        test = algebra.compare("equal", left, right)
        self.check(Check(test, "value", message, "%lld and %lld", (left, right), True))
        return test

    def require_length(self, length: Expr, what: str) -> Expr:
        """A length that the formula computes, once it is known to be usable."""
        for test, fault in (
            (algebra.compare("less_equal", ZERO, length), "negative"),
            (algebra.compare("less_equal", length, algebra.integer(MAX_LENGTH)), "too large"),
        ):
            self.check(Check(test, "value", f"{what} is {fault}", "%lld", (length,), True))
        return as_length(length)

    def common_shape(self, values: Sequence[Value]) -> tuple[Shape, Expr]:
        """The shape in which the values combine element by element, and whether they may."""
        shape = max((value.shape for value in values), key=len)
        valid = both(*(value.valid for value in values))
        for value in values:
            for left, right in zip(reversed(shape), reversed(value.shape), strict=False):
                valid = both(valid, self.require_equal(left, right, "rows have unequal lengths"))
        return shape, valid

    def pin(self, expr: Expr) -> Expr:
        """A single value, read now if it comes from memory that a kernel writes."""
        if all(array.role == "input" for array in expr.arrays):
            return expr
        pinned = symbol(expr.label or "element", expr.dtype)
        self.statements.append(Let(pinned, expr))
        return pinned

    def scratch(self, name: str, dtype: DType, shape: Shape, *, may_grow: bool = False) -> Array:
        size = self._size(shape)
        small = size.span[1] <= _MAX_STACK_ELEMENTS and not may_grow
        array = Array(name, dtype.computed, "scratch", max(size.span[1], 1) if small else None)
        self.allocate(array, shape)
        return array

    def allocate(self, array: Array, shape: Shape) -> None:
        self.statements.append(Allocate(array, self.if_reached(self._size(shape))))

    @staticmethod
    def _size(shape: Shape) -> Expr:
        if len(shape) == 1:
            return shape[0]
        size = algebra.multiply(*shape)
        if size.span[1] <= MAX_LENGTH:
            return size
        # A product that would wrap becomes a size that no allocation can meet.
        rough = algebra.multiply(*(algebra.cast(length, FLOAT64) for length in shape))
        fits = algebra.compare("less", rough, algebra.constant(MAX_LENGTH, FLOAT64))
        return algebra.select(fits, size, algebra.integer(MAX_LENGTH))

    def for_each(self, shape: Shape, stores: Sequence[Store], body: Block = ()) -> None:
        """Runs the body and the stores at every ROW and POSITION of the shape."""
        if len(shape) == 1:
            self.statements.append(Pass(self.if_reached(shape[0]), body, tuple(stores)))
            return
        row = counter("row", ZERO, shape[0])
        each = rewrite_pass(Pass(shape[1], body, tuple(stores)), Rewriter({ROW: row}))
        self.statements.append(Loop(row, ZERO, self.if_reached(shape[0]), (each,)))

    def fill(self, target: Value, source: Expr) -> None:
        """Stores elements, or one value everywhere, in a view of an array."""
        self.for_each(target.shape, [store_to(target.expr, source)])

    def copy(self, value: Value, name: str = "row") -> Value:
        copied = view(self.scratch(name, value.dtype, value.shape), value.shape, value.type)
        self.fill(copied, value.expr)
        return copied

    def freeze(self, value: Value, name: str = "row") -> Value:
        """The value as it is now, whatever is stored later."""
        if value.shape and not self.mutable.isdisjoint(value.expr.arrays):
            return self.copy(value, name)
        return value

    def _once(self, key: Hashable, expr: Expr, make: Callable[[], Expr]) -> Expr:
        if not self.mutable.isdisjoint(expr.arrays):
            return make()
        found = self._known.get((key, expr, TRUE)) or self._known.get((key, expr, self.guard))
        if found is None:
            found = self._known[key, expr, self.guard] = make()
        return found

    def reduce(self, kind: ReductionKind, element: Expr, length: Expr) -> Expr:
        def make() -> Expr:
            finds = kind in ("argmin", "argmax")
            total = symbol(kind, INT64, (0, MAX_LENGTH)) if finds else symbol(kind, element.dtype)
            reduction = Reduction(kind, total, element)
            self.statements.append(Pass(self.if_reached(length), reductions=(reduction,)))
            return total

        return self._once((kind, length), element, make)

    def elementwise(
        self, arguments: Sequence[Value], compute: Callable[[list[Value]], list[Value]]
    ) -> list[Value]:
        """Applies a function of single values to each element of the arguments."""
        if not any(argument.shape for argument in arguments):
            return compute(list(arguments))
        shape, valid = self.common_shape(arguments)
        body, results, elements = self.trace_element(shape, arguments, compute)
        needs_value = any(not isinstance(statement, Check) for statement in body)
        if needs_value:
            rows = [view(self.scratch("row", r.dtype, shape), shape, r.type) for r in results]
            stores = [store_to(row.expr, r.expr) for row, r in zip(rows, results, strict=True)]
            self.run_elements(shape, body, stores, elements)
            return rows
        if body:
            self.run_elements(shape, body, [], elements)
        place = Rewriter(elements)
        rows = [Value(place(result.expr), result.type, shape, valid) for result in results]
        # The arguments are settled already, so only what the function adds can be expensive.
        costly = (any(map(is_expensive, walk([result.expr]))) for result in results)
        return [self.settle(row) if may else row for row, may in zip(rows, costly, strict=True)]

    def settle(self, row: Value) -> Value:
        """Stores an expensive row, to compute it once. Fusion drops the array if it can."""
        if not has_expensive_part([row.expr]):
            return row
        stored = self._once(row.shape, row.expr, lambda: self.copy(row).expr)
        return Value(stored, row.type, row.shape)

    def best_of(self, best: Value, candidates: Sequence[Value]) -> Value:
        """The `min` or `max` of several values. Only a gradient cares which of them tie."""
        return best

    def trace_element(
        self,
        shape: Shape,
        arguments: Sequence[Value],
        compute: Callable[[list[Value]], list[Value]],
    ) -> tuple[Block, list[Value], dict[Expr, Expr]]:
        """Traces one element with stand-ins for the rows, as its own rows also use POSITION."""
        elements: dict[Expr, Expr] = {}

        def stand_in(row: Value) -> Value:
            name = symbol("element", row.expr.dtype)
            elements[name] = row.expr
            return Value(name, row.type, absent=row.absent)

        selected = TRUE
        if self.mask is not None:
            selected = stand_in(self.mask.holding(self.selected_in(shape))).expr
        with self.nested() as body, self.under(selected), self.masked(None):
            results = compute([stand_in(a) if a.shape else a for a in arguments])
        return tuple(body), results, elements

    def selected_in(self, shape: Shape) -> Expr:
        """Whether the mask selects each element of a row. Only equal lengths line up with it."""
        mask = self.mask
        if mask is None:
            return TRUE
        ends = zip(reversed(mask.shape), reversed(shape), strict=False)
        same = both(*(algebra.compare("equal", *pair) for pair in ends))
        if len(mask.shape) > len(shape):
            return TRUE
        if same is TRUE:
            return mask.expr
        return algebra.select(same, guard_loads(mask.expr, same), self.any_selected(mask))

    def fits_in_a_pass(self, body: Block) -> bool:
        return not any(isinstance(statement, Pass | Allocate) for statement in descend(body))

    def run_elements(
        self, shape: Shape, body: Block, stores: Sequence[Store], elements: dict[Expr, Expr]
    ) -> None:
        """Runs what `trace_element` gave, and stores results at ROW and POSITION."""
        if self.fits_in_a_pass(body):
            place = Rewriter(elements)
            self.for_each(shape, [rewrite_store(s, place) for s in stores], rewrite(body, place))
            return
        # Passes don't nest, so an element with rows of its own gets a plain loop.
        counters = [counter("element", ZERO, length) for length in shape]
        at = Rewriter(dict(zip((POSITION, ROW), reversed(counters), strict=False)))
        block: Block = (
            *(Let(name, at(element)) for name, element in elements.items()),
            *body,
            *(rewrite_store(store, at) for store in stores),
        )
        for each, length in zip(reversed(counters), reversed(shape), strict=True):
            block = (Loop(each, ZERO, self.if_reached(length), block),)
        self.statements += block


def guard_loads(row: Expr, valid: Expr, spared: Collection[Expr] = ()) -> Expr:
    """A lazy row that reads nothing unless `valid`, but for loads that depend on `spared`."""

    def guard(part: Expr) -> Expr:
        is_of_row = part.op == "load" and not part.free.isdisjoint((POSITION, ROW))
        if not is_of_row or not part.free.isdisjoint(spared):
            return part
        return algebra.load(part.detail, part.args[0], both(part.args[1], valid))

    return row if valid is TRUE else Rewriter({}, guard)(row)
