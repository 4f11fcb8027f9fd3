"""Finds the part of a row that a mask leaves, where the rest would add nothing to any result.

A score of -inf has the weight exp(-inf) = 0. So beyond `i <= r`, a maximum of the scores, a sum of
the weights and a product with them have nothing to do. What lies hidden there is taken to be
finite: a NaN in a key or a value that is never read doesn't reach the result.
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import reduce

from ..dtypes import INT64
from ..ir import algebra
from ..ir.accumulators import Accumulator
from ..ir.algebra import ONE, TRUE, ZERO, Rewriter, add, constant, integer, load, minimum
from ..ir.contractions import outer_product
from ..ir.lengths import clamped, distance
from ..ir.nodes import POSITION, Array, Expr, symbol, walk
from ..ir.statements import Block, Bound, Check, Contract, Loop, Map, Statement
from ..ir.traversal import descend, expressions, writes
from .intervals import EVERYWHERE, Interval, intersection, where_possible
from .sweeps import Sweep, sweep_along

_ALIGNMENT = 16  # of a window's start, so that its vectors lie within cache lines


def _is_constant(expr: Expr, value: float) -> bool:
    return expr.is_constant and expr.dtype.kind == "floating" and expr.detail == value


def _absorbed(expr: Expr) -> Expr:
    """Folds an operation on 0 or -inf with a finite value."""
    zero, args = constant(0, expr.dtype), expr.args
    match expr.op:
        case "add" if any(_is_constant(arg, 0) for arg in args):
            return args[_is_constant(args[0], 0)]
        case "add" | "subtract" if _is_constant(args[0], -math.inf):
            return args[0]
        case "add" if _is_constant(args[1], -math.inf):
            return args[1]
        case "divide" if _is_constant(args[0], -math.inf) and args[1].op == "sqrt":
            return args[0]
        case "multiply" | "divide" if _is_constant(args[0], 0):
            return zero
        case "multiply" if _is_constant(args[1], 0):
            return zero
        case "call" if expr.detail.name in ("exp", "exp2") and _is_constant(args[0], -math.inf):
            return zero
    return expr


def _adds_nothing_outside(sweep: Sweep, mask: Expr, is_hidden: bool) -> bool:
    """Whether the sweep has no effect where the mask has this value."""
    known: dict[Array, Expr] = {}
    for statement, index in sweep.statements.items():
        inner = outer_product(statement) if isinstance(statement, Loop) else statement
        assert isinstance(inner, Map | Contract)
        values = {load(array, index): value for array, value in known.items()}
        values[algebra.substitute(mask, {POSITION: index})] = constant(is_hidden, mask.dtype)
        outside = Rewriter(values, _absorbed)
        if isinstance(inner, Contract) and (inner is not statement or index is not POSITION):
            if not _is_constant(outside(inner.term), 0):
                return False
            continue
        for reduction in inner.reductions if isinstance(inner, Map) else ():
            start, value = (
                Accumulator(reduction.kind, reduction.value.dtype).start(),
                reduction.value,
            )
            if len(start) > 1 or not outside(value).is_constant:
                return False
            if outside(value).detail != start[0].detail:
                return False
        for store in inner.stores:
            value = outside(store.value)
            if store.array in sweep.rows:
                known.pop(store.array, None)
                known |= {store.array: value} if value.is_constant and store.guard is TRUE else {}
            elif value is not load(store.array, store.index):
                return False
    return True


def _masks(statement: Statement) -> list[tuple[Expr, bool]]:
    """Each test that chooses -inf, with its outcome when it does."""
    selects = (expr for expr in walk(expressions([statement])) if expr.op == "select")
    return [
        (test, _is_constant(chosen, -math.inf))
        for test, chosen, otherwise in (expr.args for expr in selects)
        if POSITION in test.free
        and (_is_constant(chosen, -math.inf) or _is_constant(otherwise, -math.inf))
    ]


@dataclass(frozen=True)
class Window:
    sweep: Sweep
    length: Expr
    first: Bound
    last: Bound


def _is_known_at_start(interval: Interval, later: Block, statement: Statement) -> bool:
    used = interval[0].free | interval[1].free
    between = descend(later[: later.index(statement)])
    has_loads = any(isinstance(item, Array) for item in used)
    may_be_unsafe = has_loads and any(isinstance(each, Check) for each in between)
    return used.isdisjoint(writes(later)) and not may_be_unsafe


def _window(block: Block, length: Expr, everywhere: Counter[Array]) -> Window | None:
    sweep = sweep_along(block, length, everywhere)
    if not sweep:
        return None
    later = block[block.index(next(iter(sweep.statements))) :]
    masks = {
        mask: statement for statement in reversed(sweep.statements) for mask in _masks(statement)
    }
    intervals = [
        interval
        for (test, is_hidden), statement in masks.items()
        if (interval := where_possible(test, not is_hidden)) != EVERYWHERE
        and _is_known_at_start(interval, later, statement)
        and _adds_nothing_outside(sweep, test, is_hidden)
    ]
    if not intervals:
        return None
    start, stop = reduce(intersection, intervals)
    # A row that is hidden whole keeps one position, and so gives the NaN that it would have.
    start = clamped(start, ZERO, distance(ONE, length))
    stop = clamped(stop, minimum(add(start, ONE), length), length)
    start = algebra.binary("and", start, integer(-_ALIGNMENT))
    first, last = (symbol(label, INT64, (0, length.span[1])) for label in ("first", "last"))
    return Window(sweep, length, Bound(first, start, "min"), Bound(last, stop, "max"))


def find_window(block: Block, everywhere: Counter[Array]) -> Window | None:
    maps = (each for each in block if isinstance(each, Map) and each.reductions)
    lengths = dict.fromkeys(each.length for each in maps)
    return next(filter(None, (_window(block, length, everywhere) for length in lengths)), None)
