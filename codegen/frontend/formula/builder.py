"""Builds the statements of a program, and decides which rows are stored."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from ...dtypes import FLOAT64, INT64, DType
from ...errors import Location
from ...ir import algebra
from ...ir.algebra import FALSE, ONE, TRUE, ZERO, Rewriter, both, counter
from ...ir.cost import is_expensive, is_slow
from ...ir.lengths import element_count
from ...ir.nodes import MAX_LENGTH, POSITION, Array, Expr, new_scratch, symbol, walk
from ...ir.ranges import always_equal
from ...ir.statements import (
    Allocate,
    Block,
    Check,
    Contract,
    Let,
    Loop,
    Map,
    Reduction,
    ReductionKind,
    Statement,
    Store,
)
from ...ir.traversal import descend, rewrite, rewrite_store, writes
from ...scoped import Scoped
from .nests import nest
from .regions import Branch, Region
from .shapes import Shape, as_length, axes, guard_loads, is_unit, varies, view
from .values import Mistake, Type, Value

_MAX_UNROLLED_AXIS = 4
_MAX_LAZY_NODES = 200
_MAX_FACTS = 16  # that one test gives, which keeps a long chain of tests linear


def store_to(target: Expr, value: Expr, guard: Expr = TRUE) -> Store:
    """Writes where the load `target` reads."""
    array = target.detail
    if array.dtype.is_half and value.op == "cast" and value.args[0].dtype is FLOAT64:
        value = value.args[0]  # through float32 it would round twice
    return Store(array, target.args[0], value, guard)


def _canonical(test: Expr) -> Expr:
    """A test of a length or a counter against 0, in terms of `0 < n`."""
    if test.op == "not":
        return algebra.negation(_canonical(test.args[0]))
    if test.op not in ("equal", "not_equal") or test.args[1] is not ZERO or test.args[0].span[0]:
        return test
    is_positive = algebra.compare("less", ZERO, test.args[0])
    return is_positive if test.op == "not_equal" else algebra.negation(is_positive)


def _implied(test: Expr) -> list[Expr]:
    """The test, and the parts of it that hold if it does."""
    facts = [test]
    for fact in facts:
        if len(facts) >= _MAX_FACTS:
            break
        if fact.op == "and":
            facts += fact.args
        elif fact.op == "not" and fact.args[0].op == "or":
            facts += map(algebra.negation, fact.args[0].args)
    return facts


class Builder:
    is_recording = False  # for a gradient

    def __init__(self) -> None:
        self.region = Region()  # to which statements go
        self.mask: Value | None = None  # within an arm of a test on a row: where it is selected
        self.row_checks = 0  # counts the checks under a mask that keep rows inside their arrays
        self.copies = 1  # how often unrolling repeats what is being traced
        self.mutable: set[Array] = set()
        self.loop_depth = 0
        # Nests then keep their loop over rows, so that they can be fused with the product's.
        self.has_contracted = False
        self.site: Callable[[], str] = str  # where an index is, for its error
        self.places: Callable[[], tuple[Location, ...]] = tuple  # of the user's statement
        # Each use of a changing array so far, with its first index if that alone picks the part.
        self.accesses: list[tuple[Array, Expr | None]] = []
        # What holds, was checked or was computed on every path to this point.
        self._known = Scoped[Hashable, Expr]()

    def emit(self, *statements: Statement) -> None:
        for statement in statements:
            self.region.note(statement)
            self.region.items.append(statement)

    @contextmanager
    def inside(self, region: Region, test: Expr = TRUE) -> Iterator[None]:
        """Builds at the end of a region, which runs only if the test holds."""
        outer, self.region = self.region, region
        with self._known.scope():
            for fact in map(_canonical, _implied(test)):
                self._known[fact], self._known[algebra.negation(fact)] = TRUE, FALSE
            yield
        self.region = outer

    @contextmanager
    def masked(self, mask: Value | None) -> Iterator[None]:
        outer, self.mask = self.mask, mask
        yield
        self.mask = outer

    @contextmanager
    def branching(self) -> Iterator[None]:
        """Closes the branches that are opened within it."""
        start = len(self.region.items)
        yield
        self.region.items[start:] = self.region.block(start)

    def when(self, test: Expr, compute: Callable[[], list[Value]]) -> list[Value]:
        """Values that are computed, and may be used, only if the test holds."""
        if test is TRUE:
            return compute()
        with self.branching():
            branch = Branch(test, self.region)
            with self.inside(branch.chosen, test):
                values = compute()
            return [value.rewritten(partial(branch.export, branch.chosen)) for value in values]

    def mark(self) -> tuple[int, int]:
        return len(self.region.items), self._known.mark()

    def take(self, mark: tuple[int, int], *, stays_known: bool = False) -> Block:
        """Removes the statements since a mark. What they compute `stays_known` only if they will
        be put back into the same region."""
        start, known = mark
        block = self.region.block(start)
        del self.region.items[start:]
        if not stays_known:
            self._known.undo(known)
        return block

    @property
    def is_conditional(self) -> bool:
        return self.region.parent is not None or self.mask is not None

    def decided(self, test: Expr) -> Expr:
        """The test, or a constant if the enclosing branches decide it."""
        test = _canonical(test)
        return test if test.is_constant else self._known.get(test, test)

    def check(self, check: Check) -> None:
        """Adds a check that holds wherever its operand is not selected."""
        test = TRUE if self.decided(check.test) is TRUE else check.test
        # One that protects rows stays even if a branch decides it, to keep them inside that branch.
        if check.test is TRUE or (test is TRUE and not check.protects_rows):
            return
        if self.mask is not None and not check.protects_rows:
            test = algebra.implies(self.any_selected(self.mask), test)
            if test is TRUE:
                return
        # A test that has passed stays passed, as expressions don't read what kernels write.
        key = Check, check.test if check.protects_rows else test, check.protects_rows
        if key not in self._known:
            self._known[key] = TRUE
            self.row_checks += check.protects_rows and self.mask is not None
            self.emit(replace(check, test=test))

    def any_selected(self, mask: Value) -> Expr:
        while len(mask.shape) > 1:
            mask = self._any_in_columns(mask)
        return self.reduce("max", mask.expr, mask.shape[0]) if mask.shape else mask.expr

    def _any_in_columns(self, mask: Value) -> Value:
        shape = mask.shape[1:]

        def make() -> Expr:
            found = self.copy(Value(FALSE, mask.type, shape), "any_in_column").expr
            with self.looping(mask.shape[:1]) as (row,):
                chosen = algebra.substitute(mask.expr, {axes(len(mask.shape))[0]: row})
                self.for_each(shape, [store_to(found, algebra.either(found, chosen))])
            return found

        return Value(self._once(("columns", mask.shape), mask.expr, make), mask.type, shape)

    @contextmanager
    def whole_rows(self) -> Iterator[None]:
        """For rows that are reduced or indexed: each element counts if any result is selected."""
        mask = self.mask
        with self.masked(mask and Value(self.any_selected(mask), mask.type)):
            yield

    def require_equal(self, left: Expr, right: Expr, message: str) -> Expr:
        if always_equal(left, right):
            return TRUE
        if left.is_constant and right.is_constant and not self.is_conditional:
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

    def broadcast(self, values: Sequence[Value]) -> tuple[Shape, Expr, list[Value]]:
        """The shape in which the values combine, whether they may, and each as it then reads."""
        widest, *others = sorted((value.shape for value in values), key=len, reverse=True)
        shape = list(widest)
        for other in others:
            for back in range(-len(other), 0):
                if other[back] is not shape[back] and is_unit(shape[back]):
                    both_units = is_unit(other[back])
                    shape[back] = (
                        algebra.minimum(shape[back], other[back]) if both_units else other[back]
                    )
        aligned = [self.stretched(value, tuple(shape)) for value in values]
        return tuple(shape), both(*(value.valid for value in aligned)), aligned

    def stretched(self, value: Value, shape: Shape) -> Value:
        """With the last lengths of the shape. Only an axis that is never longer than 1 stretches,
        since any other would leave every stride unknown until the call."""
        own = shape[len(shape) - len(value.shape) :]
        if own == value.shape == shape or not value.shape:
            return value
        pairs = zip(value.shape, own, strict=True)
        grown = [
            *shape[: -len(own)],
            *(new for old, new in pairs if old is not new and is_unit(old)),
        ]
        if POSITION in value.expr.free and any(n.span[1] > _MAX_UNROLLED_AXIS for n in grown):
            value = replace(self.materialise(value, is_slow), valid=value.valid)
        expr, valid, message = value.expr, value.valid, "rows have unequal lengths"
        for axis, old, new in zip(axes(len(own)), value.shape, own, strict=True):
            if old is ZERO or always_equal(old, new) or not is_unit(old):
                valid = both(valid, self.require_equal(new, old, message))
                continue
            is_one = algebra.compare("equal", old, ONE)
            test = algebra.either(is_one, algebra.compare("equal", old, new))
            self.check(Check(test, "value", message, "%lld and %lld", (new, old), True))
            expr = algebra.substitute(guard_loads(expr, is_one), {axis: ZERO})
            valid = both(valid, test)
        return Value(expr, value.type, own, valid, value.absent)

    def pin(self, expr: Expr) -> Expr:
        """A single value, read now if it comes from memory that a kernel writes."""
        if all(array.role in ("input", "table") for array in expr.arrays):
            return expr
        pinned = symbol(expr.label or "element", expr.dtype)
        self.emit(Let(pinned, expr))
        return pinned

    def scratch(self, name: str, dtype: DType, shape: Shape) -> Array:
        array = new_scratch(name, dtype, element_count(shape).span[1])
        self.allocate(array, shape)
        return array

    def allocate(self, array: Array, shape: Shape) -> None:
        self.emit(Allocate(array, element_count(shape)))

    def new_value(self, name: str, type: Type, shape: Shape) -> Value:
        """An array that has yet to be filled."""
        return view(self.scratch(name, type.dtype, shape), shape, type)

    @contextmanager
    def looping(self, shape: Shape, *disjoint: Array) -> Iterator[list[Expr]]:
        """Repeats what is built within it, with a counter for each axis."""
        counters = [counter("row", ZERO, length) for length in shape]
        if not shape:
            yield counters
            return
        self.loop_depth += 1
        with self.inside(body := Region()):
            yield counters
        self.loop_depth -= 1
        block = body.block()
        for each, length in zip(reversed(counters), reversed(shape), strict=True):
            block = (Loop(each, ZERO, length, block, disjoint=disjoint),)
        self.emit(*block)

    def for_each(self, shape: Shape, stores: Sequence[Store], body: Block = ()) -> None:
        """Runs the body and the stores at every element. No two may touch the same memory."""
        each = Map(ZERO, body, tuple(stores), places=self.places())
        self.emit(*nest(shape, each, is_inner=self.loop_depth > 0 and not self.has_contracted))

    def in_order(self, shape: Shape, store: Store) -> None:
        """Stores one element after another, for indices that may repeat."""
        with self.looping(shape) as counters:
            self.emit(rewrite_store(store, Rewriter(dict(zip(axes(len(shape)), counters)))))

    def fill(self, target: Value, source: Expr) -> None:
        """Stores elements, or one value everywhere, in a view of an array."""
        self.for_each(target.shape, [store_to(target.expr, source)])

    def copy(self, value: Value, name: str = "row") -> Value:
        copied = self.new_value(name, value.type, value.shape)
        self.fill(copied, value.expr)
        return copied

    def freeze(self, value: Value, name: str = "row") -> Value:
        """The value as it is now, whatever is stored later."""
        if value.shape and not self.mutable.isdisjoint(value.expr.arrays):
            return self.copy(value, name).standing_for(value)
        return value

    def _once(self, key: Hashable, expr: Expr, make: Callable[[], Expr]) -> Expr:
        if not self.mutable.isdisjoint(expr.arrays):
            return make()
        if (key, expr) not in self._known:
            self._known[key, expr] = make()
        return self._known[key, expr]

    def reduce(self, kind: ReductionKind, element: Expr, length: Expr) -> Expr:
        def make() -> Expr:
            finds = kind in ("argmin", "argmax")
            total = symbol(kind, INT64, (0, MAX_LENGTH)) if finds else symbol(kind, element.dtype)
            reduction = Reduction(kind, total, element)
            self.emit(Map(length, reductions=(reduction,), places=self.places()))
            return total

        return self._once((kind, length), element, make)

    def elementwise(
        self, arguments: Sequence[Value], compute: Callable[[list[Value]], list[Value]]
    ) -> list[Value]:
        """Applies a function of single values to each element of the arguments."""
        if not any(argument.shape for argument in arguments):
            return compute(list(arguments))
        shape, valid, arguments = self.broadcast(arguments)
        body, results, elements = self.trace_element(shape, arguments, compute)
        if writes(body):
            rows = [self.new_value("row", result.type, shape) for result in results]
            stores = [store_to(row.expr, r.expr) for row, r in zip(rows, results, strict=True)]
            self.run_elements(shape, body, stores, elements)
            return rows
        if body:
            self.run_elements(shape, body, [], elements)
        on_rows = Rewriter(elements)
        rows = [Value(on_rows(result.expr), result.type, shape, valid) for result in results]
        if len(shape) > 1:  # nests are not fused, so these wait until they are seen to be reused
            return rows
        # The arguments are materialised already, so only what the function adds can be expensive.
        costly = (any(map(is_expensive, walk([result.expr]))) for result in results)
        return [
            self.materialise(row) if may else row for row, may in zip(rows, costly, strict=True)
        ]

    def materialise(self, row: Value, is_costly: Callable[[Expr], bool] = is_expensive) -> Value:
        """Stores a costly array, to compute it once. Fusion drops a row's store if it can."""
        if not any(map(is_costly, walk([row.expr], varies))):
            return row
        stored = self._once(row.shape, row.expr, lambda: self.copy(row).expr)
        return Value(stored, row.type, row.shape).standing_for(row)

    def most_lazy_nodes(self, value: Value) -> int:
        return _MAX_LAZY_NODES

    def limit_size(self, value: Value, name: str) -> Value:
        """Stores a row with a long formula, since each index or slice of it would repeat that."""
        most_nodes = self.most_lazy_nodes(value)
        is_long = value.shape and sum(1 for _ in walk([value.expr], varies)) > most_nodes
        return self.copy(value, name).standing_for(value) if is_long else value

    def best_of(self, best: Value, candidates: Sequence[Value]) -> Value:
        """The `min` or `max` of several values. Only a gradient cares which of them tie."""
        return best

    def trace_element(
        self,
        shape: Shape,
        arguments: Sequence[Value],
        compute: Callable[[list[Value]], list[Value]],
    ) -> tuple[Block, list[Value], dict[Expr, Expr]]:
        """Traces one element with symbols for the rows, as its own rows also use POSITION."""
        elements: dict[Expr, Expr] = {}

        def element_of(row: Value) -> Value:
            name = symbol("element", row.expr.dtype)
            elements[name] = row.expr
            return Value(name, row.type, absent=row.absent)

        selected = TRUE
        if self.mask is not None:
            selected = element_of(self.mask.holding(self.selected_in(shape))).expr
        given = [element_of(argument) if argument.shape else argument for argument in arguments]
        with self.inside(body := Region()), self.masked(None):
            results = self.when(selected, lambda: compute(given))
        return body.block(), results, elements

    def selected_in(self, shape: Shape) -> Expr:
        """Whether the mask selects each element of a row. Only equal lengths line up with it."""
        mask = self.mask
        if mask is None:
            return TRUE
        while len(mask.shape) > len(shape):
            mask = self._any_in_columns(mask)
        ends = zip(reversed(mask.shape), reversed(shape), strict=False)
        same = both(*(algebra.compare("equal", *pair) for pair in ends))
        if same is TRUE:
            return mask.expr
        return algebra.select(same, guard_loads(mask.expr, same), self.any_selected(mask))

    def fits_in_a_map(self, body: Block) -> bool:
        return not any(isinstance(each, Map | Contract | Allocate) for each in descend(body))

    def run_elements(
        self, shape: Shape, body: Block, stores: Sequence[Store], elements: dict[Expr, Expr]
    ) -> None:
        """Runs what `trace_element` gave, and stores the results of each element."""
        if self.fits_in_a_map(body):
            on_rows = Rewriter(elements)
            self.for_each(
                shape, [rewrite_store(s, on_rows) for s in stores], rewrite(body, on_rows)
            )
            return
        # Maps don't nest, so an element with rows of its own gets a plain loop.
        with self.looping(shape, *(store.array for store in stores)) as counters:
            at = Rewriter(dict(zip(axes(len(shape)), counters, strict=True)))
            self.emit(*(Let(name, at(element)) for name, element in elements.items()), *body)
            self.emit(*(rewrite_store(store, at) for store in stores))
