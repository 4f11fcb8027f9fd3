"""Passes adjoints from expressions down to symbols and arrays.

The adjoint of an expression stays an expression, which is passed on only when the walk leaves the
scope of one of its symbols. The adjoint of an array is another array.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from functools import reduce

from ..dtypes import FLOAT64, DType
from ..ir import algebra
from ..ir.algebra import FALSE, ZERO, Rewriter, cast, constant, counter, load
from ..ir.cost import is_slow
from ..ir.nodes import AXES, POSITION, Array, Expr, symbol, walk
from ..ir.ranges import offset_between
from ..ir.statements import Carried, Let, Loop, Map, Reduction, ReductionKind, Statement, Store
from ..ir.traversal import rewrite_store
from .computation import Item, Lazy, filled, new_array, zero
from .marks import rule_of
from .rules import by_expression
from .scaling import scale
from .slopes import Differential, slopes

Pending = dict[Expr, Differential]
Seeds = Sequence[tuple[Expr, Differential]]


def _split_factor(element: Expr) -> tuple[Expr, list[Expr]]:
    """A row's element as a part that varies along the row, times float64s that don't.

    They come innermost first. In another order, their product alone might overflow."""
    factors: list[Expr] = []
    while POSITION in element.free:
        fixed = [arg for arg in element.args if POSITION not in arg.free]
        if element.op == "negate":
            element = element.args[0]
            factors.insert(0, constant(-1, FLOAT64))
        elif element.op in ("multiply", "scale") and fixed:
            element = element.args[element.args[0] is fixed[0]]
            factors.insert(0, cast(fixed[0], FLOAT64))
        else:
            break
    return element, factors


def _interleave(first: Store, second: Store) -> bool:
    """Whether they never meet in a map, as x[3 * i] and x[3 * i + 1] don't."""
    if first.array is not second.array:
        return True
    stride, gap = algebra.stride(first.index, POSITION), offset_between(first.index, second.index)
    return bool(stride and stride.is_constant and gap and abs(gap) < abs(stride.detail))


def adjoint_symbol(expr: Expr, dtype: DType | None = None) -> Expr:
    return symbol(f"d_{expr.label or 'value'}", dtype or expr.dtype)


class Adjoints:
    def __init__(self, active: set[Item], changing: set[Array]) -> None:
        self.active = active
        self.arrays: dict[Array, Array] = {}
        self.changing = changing  # the arrays that are stored to, in either direction
        self.code: list[Statement] = []  # to which it writes
        self.pending: Pending = {}
        # Outside loops, additions to an input's gradient wait, to be made in one last map.
        self._waiting: dict[tuple[Expr, Expr], Differential] | None = {}
        self._is_in_map = False

    # ---- Writing ----

    def pin(self, expr: Expr) -> Expr:
        """A single value, read now if its memory may change."""
        if self.changing.isdisjoint(expr.free):
            return expr
        self.code.append(Let(pinned := symbol(expr.label or "d", expr.dtype), expr))
        return pinned

    def reduce(self, kind: ReductionKind, element: Expr, length: Expr) -> Expr:
        total = symbol(kind, element.dtype)
        self.code.append(Map(length, reductions=(Reduction(kind, total, element),)))
        return total

    def copy(self, element: Expr, length: Expr) -> Expr:
        allocation, row = new_array("d_row", element.dtype, [length])
        self.code += allocation, filled(allocation.array, length, element)
        self.changing.add(allocation.array)
        return row.expr

    def place_of(self, source: Expr) -> Expr:
        """The adjoint of the element that a load reads."""
        return load(self.arrays[source.detail], *source.args)

    def _plus(self, source: Expr, adjoint: Expr) -> Store:
        index, valid = source.args
        total = algebra.add(self.place_of(source), adjoint)
        return Store(self.arrays[source.detail], index, total, valid)

    # ---- Single values ----

    def add(self, expr: Expr, adjoint: Differential) -> None:
        if expr not in self.active or adjoint.live is FALSE:
            return
        if not self._is_in_map:
            adjoint = Differential(self.pin(adjoint.value), self.pin(adjoint.live))
        self.pending[expr] = self.pending[expr] + adjoint if expr in self.pending else adjoint

    def take(self, expr: Expr) -> Differential:
        return self.pending.pop(expr, None) or Differential.none(expr.dtype)

    def _pass_on(self, ends: Callable[[Expr], bool]) -> Iterator[tuple[Expr, Differential]]:
        """Of the expressions whose scope `ends`. Yields the loads that it comes to."""

        def enter(expr: Expr) -> bool:
            return expr in self.active and bool(expr.args) and (expr.op == "rule" or ends(expr))

        ruled: defaultdict[Expr, dict[int, Differential]] = defaultdict(dict)
        for expr in reversed(list(walk(self.pending, enter))):
            if expr in ruled:
                shares = by_expression(expr, ruled[expr])
                for (argument, _), share in zip(rule_of(expr).inputs(expr), shares, strict=True):
                    self.add(argument, share)
            elif expr not in self.pending:
                continue
            elif expr.op == "ruled":
                ruled[expr.args[1]][expr.detail] = self.take(expr)
            elif expr.op == "load":
                yield expr, self.take(expr)
            else:
                adjoint = self.take(expr)
                for slope in (each for each in slopes(expr) if each.argument in self.active):
                    self.add(slope.argument, slope.carry(adjoint, slope.argument.dtype))

    def close(self, items: Set[Item]) -> None:
        """Before these go out of scope, or change."""
        for source, adjoint in self._pass_on(lambda expr: not items.isdisjoint(expr.free)):
            self.code.append(self._plus(source, adjoint.masked))

    def finish(self, leaves: Sequence[Expr]) -> None:
        """Leaves only these pending."""
        for source, adjoint in self._pass_on(lambda expr: expr not in leaves):
            self.code.append(self._plus(source, adjoint.masked))
        for (length, source), adjoint in (self._waiting or {}).items():
            self.code.append(Map(length, stores=(self._plus(source, adjoint.masked),)))

    # ---- Rows ----

    def along(self, length: Expr, seeds: Seeds, spared: Set[Expr] = frozenset()) -> Pending:
        """Passes on the adjoints of a row's elements. A value that all of them use gets the sum.

        Returns those of the `spared` loads, in place of adding them to their arrays."""
        outer, self.pending, self._is_in_map = self.pending, {}, True
        for element, adjoint in seeds:
            self.add(element, adjoint)
        loads = dict(self._pass_on(lambda expr: POSITION in expr.free))
        shared, self.pending, self._is_in_map = self.pending, outer, False
        self._scatter(length, {source: d for source, d in loads.items() if source not in spared})
        for expr, adjoint in shared.items():
            element, factors = _split_factor(adjoint.value)
            wide = cast(Differential(element, adjoint.live).masked, FLOAT64)
            total = reduce(scale, factors, self.reduce("sum", wide, length))
            self.add(expr, Differential(cast(total, expr.dtype)))
        return {source: adjoint for source, adjoint in loads.items() if source in spared}

    def _scatter(self, length: Expr, loads: Mapping[Expr, Differential]) -> None:
        maps: list[list[Store]] = []
        for source, adjoint in loads.items():
            is_fixed = self.changing.isdisjoint(adjoint.masked.free | source.free)
            if algebra.stride(source.args[0], POSITION) in (None, ZERO):
                self._scatter_in_order(length, source, adjoint.masked)
            elif self._waiting is not None and is_fixed:
                earlier = self._waiting.get((length, source), Differential.none(source.dtype))
                self._waiting[length, source] = earlier + adjoint
            else:
                store = self._plus(source, adjoint.masked)
                fitting = (own for own in maps if all(_interleave(store, other) for other in own))
                if own := next(fitting, None):
                    own.append(store)
                else:
                    maps.append([store])
        self.code += (Map(length, stores=tuple(stores)) for stores in maps)

    def _scatter_in_order(self, length: Expr, source: Expr, adjoint: Expr) -> None:
        """Elements may share a place. Only the additions need be scalar."""
        if any(map(is_slow, walk([adjoint], lambda expr: POSITION in expr.free))):
            adjoint = self.copy(adjoint, length)
        index = counter("i", ZERO, length)
        store = rewrite_store(self._plus(source, adjoint), Rewriter({POSITION: index}))
        self.code.append(Loop(index, ZERO, length, (store,)))

    def seed(self, value: Lazy, adjoint: Differential) -> None:
        """Adds to the adjoint of a single value or an array."""
        expr, shape = value
        if expr not in self.active or adjoint.live is FALSE:
            return
        if len(shape) > 1:
            row = counter("row", ZERO, shape[0])
            at = Rewriter({AXES[-len(shape)]: row})
            with self.looping(row, shape[0]):
                inner = Differential(at(adjoint.value), at(adjoint.live))
                self.seed(Lazy(self.moved(expr, at), shape[1:]), inner)
        elif shape:
            self.along(shape[0], [(expr, adjoint)])
        else:
            self.add(expr, adjoint)

    def moved(self, root: Expr, change: Rewriter) -> Expr:
        """What an active expression becomes is active too."""
        self.active |= {change(expr) for expr in walk([root], self.active.__contains__)}
        return change(root)

    # ---- Regions ----

    @contextmanager
    def apart(self) -> Iterator[Pending]:
        """For a region. Yields what will be the adjoints of the values that it reads outside."""
        outer = self.pending, self._waiting, self.code
        self.pending, self._waiting = {}, None
        yield self.pending
        self.pending, self._waiting, self.code = outer

    @contextmanager
    def looping(self, index: Expr, length: Expr) -> Iterator[None]:
        """Repeats what is written within it."""
        with self.apart() as shared:
            body = self.code = []
            yield
            self.close({index})
        totals = totals_of(shared)
        self.code.append(Loop(index, ZERO, length, tuple(body), tuple(totals.values())))
        self.add_totals(totals)

    def add_totals(self, totals: Mapping[Expr, Carried]) -> None:
        for expr, total in totals.items():
            self.add(expr, Differential(cast(total.final, expr.dtype)))


def totals_of(shared: Pending) -> dict[Expr, Carried]:
    """The variables that add up, over a loop, the adjoints of what all its iterations read."""
    totals = {}
    for expr, adjoint in shared.items():
        total, final = (adjoint_symbol(expr, FLOAT64) for _ in range(2))
        following = algebra.add(total, cast(adjoint.masked, FLOAT64))
        totals[expr] = Carried(total, zero(FLOAT64), following, final)
    return totals
