"""Which elements of an array the iterations of a loop touch.

The lengths of arrays are symbols, so an index such as `(h * m + r) * n + j` is not linear in them.
These proofs work on polynomials instead.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import reduce
from typing import NamedTuple

from . import algebra
from .algebra import ONE, ZERO, subtract
from .nodes import AXES, POSITION, Array, Expr, walk
from .ranges import always_at_most
from .statements import Allocate, Block, CallC, Contract, Loop, Map, Statement, Store
from .traversal import arguments, regions, writes

Monomial = tuple[Expr, ...]  # its factors, oldest first
Polynomial = dict[Monomial, int]
Bounds = Mapping[Expr, tuple[Expr, Expr]]  # the least and the greatest value

_MAX_TERMS = 64


def _sum(terms: Iterable[tuple[Monomial, int]]) -> Polynomial:
    total = defaultdict[Monomial, int](int)
    for monomial, factor in terms:
        total[tuple(sorted(monomial, key=lambda atom: atom.serial))] += factor
    return {monomial: factor for monomial, factor in total.items() if factor}


def _product(left: Polynomial, right: Polynomial) -> Polynomial:
    return _sum(((*a, *b), x * y) for a, x in left.items() for b, y in right.items())


def _difference(left: Polynomial, right: Polynomial) -> Polynomial:
    return _sum([*left.items(), *_product(right, {(): -1}).items()])


def _polynomial(root: Expr) -> Polynomial:
    def operands(expr: Expr) -> tuple[Expr, ...]:
        return expr.args if expr.op in ("add", "subtract", "multiply") else ()

    found: dict[Expr, Polynomial] = {}
    for expr in walk([root], arguments=operands):
        parts = [found[arg] for arg in operands(expr)]
        if not parts or len(parts[0]) * len(parts[1]) > _MAX_TERMS:
            found[expr] = _sum([((), expr.detail) if expr.is_constant else ((expr,), 1)])
        elif expr.op == "add":
            found[expr] = _sum([*parts[0].items(), *parts[1].items()])
        else:
            found[expr] = (_difference if expr.op == "subtract" else _product)(*parts)
    return found[root]


def _expression(total: Polynomial) -> Expr:
    terms = (reduce(algebra.multiply, atoms, algebra.integer(k)) for atoms, k in total.items())
    return reduce(algebra.add, terms, ZERO)


def are_equal(left: Expr, right: Expr) -> bool:
    return _polynomial(left) == _polynomial(right)


def _is_nonnegative(total: Polynomial) -> bool:
    if all(k > 0 and all(atom.span[0] >= 0 for atom in atoms) for atoms, k in total.items()):
        return True
    return always_at_most(ZERO, _expression(total))


def _extreme(total: Polynomial, bounds: Bounds, *, is_greatest: bool) -> Polynomial | None:
    """A bound on it that has none of the bounded atoms."""
    for _ in range(_MAX_TERMS):
        monomial = next((atoms for atoms in total if not bounds.keys().isdisjoint(atoms)), None)
        if monomial is None:
            return total
        atom = next(each for each in reversed(monomial) if each in bounds)
        others = tuple(each for each in monomial if each is not atom)
        if len(others) + 1 < len(monomial) or any(each.span[0] < 0 for each in others):
            return None
        factor = total[monomial]
        end = _polynomial(bounds[atom][(factor > 0) == is_greatest])
        rest = ((atoms, k) for atoms, k in total.items() if atoms != monomial)
        total = _sum([*rest, *_product({others: factor}, end).items()])
    return None


def _is_within(offset: Polynomial, pitch: Polynomial, bounds: Bounds) -> bool:
    least, most = (_extreme(offset, bounds, is_greatest=side) for side in (False, True))
    if least is None or most is None:
        return False
    room = _difference(_difference(pitch, most), {(): 1})
    return _is_nonnegative(least) and _is_nonnegative(room)


def covers_once(index: Expr, lengths: Mapping[Expr, Expr]) -> bool:
    """Whether the index is another for each value of these one or two axes, and one is dense."""
    strides = {axis: algebra.stride(index, axis) for axis in lengths}
    dense = next((axis for axis, stride in strides.items() if stride is ONE), None)
    others = (stride for axis, stride in strides.items() if axis is not dense)
    return bool(dense and all(each and always_at_most(lengths[dense], each) for each in others))


class _Access(NamedTuple):
    array: Array
    place: Expr | None  # None if it may touch any element
    bounds: Bounds


def _checked(valid: Expr) -> Bounds:
    """The indices that an access tests before it is made."""
    tests = walk([valid], arguments=lambda test: test.args if test.op == "and" else ())
    return {t.args[0]: (ZERO, subtract(t.args[1], ONE)) for t in tests if t.op == "within"}


def _own_bounds(statement: Statement) -> Bounds:
    match statement:
        case Loop():
            ranges = [(statement.counter, statement.start, statement.stop)]
        case Map():
            ranges = [(POSITION, ZERO, statement.length)]
        case Contract():
            ranges = [statement.columns, statement.depth, *filter(None, [statement.rows])]
        case _:
            ranges = []
    return {index: (start, subtract(stop, ONE)) for index, start, stop in ranges}


def _loads(roots: Iterable[Expr], bounds: Bounds) -> Iterator[_Access]:
    for load in (expr for expr in walk(roots) if expr.op == "load"):
        yield _Access(load.detail, load.args[0], {**_checked(load.args[1]), **bounds})


def _accesses(block: Block, bounds: Bounds) -> Iterator[_Access]:
    for statement in block:
        yield from _loads(arguments(statement), bounds)
        if isinstance(statement, Store):
            yield _Access(statement.array, statement.index, {**_checked(statement.guard), **bounds})
        elif isinstance(statement, Allocate):
            yield _Access(statement.array, None, {})
        elif isinstance(statement, CallC):
            yield from (_Access(a, None, {}) for a in statement.arguments if isinstance(a, Array))
        inside = {**bounds, **_own_bounds(statement)}
        for region in regions(statement):
            yield from _accesses(region.body, inside)
            yield from _loads(region.results, inside)


class Slab(NamedTuple):
    """Iteration r stays within `pitch` elements from `base + r * pitch` on."""

    pitch: Polynomial
    base: Polynomial

    @property
    def shape(self) -> list[Expr] | None:
        """Lengths whose product is the pitch, if the first slab starts the array."""
        if self.base or len(self.pitch) != 1:
            return None
        ((atoms, factor),) = self.pitch.items()
        return [*atoms, *[algebra.integer(factor)] * (factor > 1 or not atoms)]


def _slab(access: _Access, row: Expr, changing: Set[Expr | Array]) -> Slab | None:
    if access.place is None:
        return None
    pitch, base, offset = Polynomial(), Polynomial(), Polynomial()
    for atoms, factor in _polynomial(access.place).items():
        moving = [atom for atom in atoms if not changing.isdisjoint(atom.free)]
        if moving == [row]:
            pitch[tuple(atom for atom in atoms if atom is not row)] = factor
        elif not access.bounds.keys() >= set(moving):
            return None
        else:
            has_outer_counter = not moving and any(a.op == "symbol" and a.detail for a in atoms)
            (base if has_outer_counter else offset)[atoms] = factor
    return Slab(pitch, base) if pitch and _is_within(offset, pitch, access.bounds) else None


def within_slab(index: Expr, row: Expr) -> Expr:
    """The index less `row * pitch`. The rest may still depend on the row, as `labels[row]` does."""
    terms = {atoms: k for atoms, k in _polynomial(index).items() if row not in atoms}
    if any(row in atom.free for atoms in terms for atom in atoms):
        return _expression(terms)
    return algebra.substitute(index, {row: ZERO})  # which keeps the expressions that others share


def slabs(row: Expr, body: Block) -> dict[Array, Slab]:
    """The arrays of which each iteration of a loop has a part to itself."""
    changing = {row, *AXES, *writes(body)}
    found: dict[Array, Slab | None] = {}
    # An axis that nothing binds is in a gradient's note of a call. That reads no more than the
    # call's own statements do, so its range counts as empty.
    for access in _accesses(body, dict.fromkeys(AXES, (ZERO, algebra.integer(-1)))):
        slab = _slab(access, row, changing)
        found[access.array] = slab if found.get(access.array, slab) == slab else None
    return {array: slab for array, slab in found.items() if slab}
