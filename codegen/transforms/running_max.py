"""Runs a softmax that feeds a product in blocks, so that no whole row of scores exists.

    top = max s[i]                          for each block of positions:
    total = sum exp(s[i] - top)                 higher = max(top, max s[i])
    w[i] = exp(s[i] - top) / total              shrink = exp(top - higher)
    y[j] = sum w[i] * v[i, j]                   w[i] = exp(s[i] - higher)
                                                total = total * shrink + sum w[i]
                                                o[j] = o[j] * shrink + sum w[i] * v[i, j]
                                                top = higher
                                            y[j] = o[j] / total

This is the online softmax. The scores may be any formula.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..dtypes import INT64
from ..ir import algebra
from ..ir.algebra import (
    TRUE,
    ZERO,
    Rewriter,
    add,
    cast,
    compare,
    constant,
    integer,
    load,
    multiply,
    select,
    subtract,
)
from ..ir.contractions import column_stores
from ..ir.lengths import clamped, pieces, quotient
from ..ir.nodes import POSITION, Array, Expr, symbol
from ..ir.renaming import relocate
from ..ir.statements import (
    Allocate,
    Block,
    Bound,
    Carried,
    Check,
    Contract,
    Let,
    Loop,
    Map,
    Reduction,
    Statement,
    Store,
    named,
)
from ..ir.traversal import reads, stores_in, writes
from .sweeps import Sweep, restricted

_BLOCK = integer(512)


class _Split(NamedTuple):
    """An expression as `weight * scale`. Only the first depends on the position."""

    weight: Expr
    scale: Expr
    degree: int  # the power of the exponential in it


def _split(expr: Expr, exponential: Expr, totals: set[Expr]) -> _Split | None:
    one = constant(1, expr.dtype)
    if expr is exponential or totals.isdisjoint(expr.free):
        return _Split(expr, one, expr is exponential)
    if POSITION not in expr.free:
        return _Split(one, expr, 0)
    if expr.op not in ("multiply", "divide"):
        return None
    left, right = (_split(arg, exponential, totals) for arg in expr.args)
    if not left or not right or (expr.op == "divide" and right.degree):
        return None
    weight, scale = (algebra.binary(expr.op, a, b) for a, b in zip(left[:2], right[:2]))
    return _Split(weight, scale, left.degree + right.degree)


@dataclass(frozen=True)
class Softmax:
    sweep: Sweep
    length: Expr
    scoring: Sequence[Statement]  # the statements of the sweep up to that of the maximum
    top: Reduction
    total: Reduction
    exponential: Expr  # exp(score - top)
    product: Contract
    weight: Expr  # of the product's term: its factor at POSITION, but for `scale`
    scale: Expr
    matrix: Expr  # and its other factor


def _stored(statements: Sequence[Statement]) -> Rewriter:
    """Puts what these maps stored in the place of its loads."""
    values: dict[Expr, Expr] = {}
    for each in (statement for statement in statements if isinstance(statement, Map)):
        earlier = Rewriter(values)
        values |= {load(store.array, POSITION): earlier(store.value) for store in each.stores}
    return Rewriter(values)


def _is_shifted_score(exponential: Expr, top: Reduction, maximum: Map) -> bool:
    if exponential.op != "call" or exponential.detail.name not in ("exp", "exp2"):
        return False
    (difference,) = exponential.args
    if difference.op != "subtract":
        return False
    score, shift = difference.args
    if shift.op == "select" and shift.args[0] is compare("less", ZERO, maximum.length):
        shift = shift.args[1]
    return shift is top.symbol and _stored([maximum])(score) is top.value


def find_softmax(sweep: Sweep, length: Expr) -> Softmax | None:
    """The weights must be exp(score - top) times factors that the maximum doesn't enter, so that a
    later and higher one only scales them. Nothing else may see them, as they never exist whole."""
    statements = list(sweep.statements)
    reducing = [each for each in statements if isinstance(each, Map) and each.reductions]
    if [[r.kind for r in each.reductions] for each in reducing] != [["max"], ["sum"]]:
        return None
    (maximum, summing), cut = reducing, statements.index(reducing[0]) + 1
    (top,), (total,) = maximum.reductions, summing.reductions
    scoring, rest = statements[:cut], statements[cut:]
    products = [each for each in statements if sweep.statements[each] is not POSITION]
    if len(products) != 1 or not isinstance(product := products[0], Contract):
        return None
    others = [each for each in statements if each is not product]
    stores = stores_in(others)
    is_private = all(store.array in sweep.rows and store.guard is TRUE for store in stores)
    if not is_private or any(isinstance(each, Loop) for each in others):
        return None
    if product not in rest or not all(isinstance(each, Map) or each is product for each in rest):
        return None
    exponential = _stored(rest[: rest.index(summing)])(total.value)
    exponential = exponential.args[0] if exponential.op == "cast" else exponential
    if not _is_shifted_score(exponential, top, maximum) or product.term.op != "multiply":
        return None
    weights, matrix = sorted(product.term.args, key=lambda factor: POSITION in factor.free)
    totals = {top.symbol, total.symbol}
    if POSITION in weights.free or not matrix.free.isdisjoint(totals | sweep.rows):
        return None
    weights = algebra.substitute(weights, {product.depth.counter: POSITION})
    split = _split(_stored(rest[: rest.index(product)])(weights), exponential, totals)
    if not split or split.degree != 1:
        return None
    return Softmax(sweep, length, scoring, top, total, exponential, product, *split[:2], matrix)


def _in_blocks(found: Softmax, window: tuple[Expr, Expr], sums: Array, weights: Array) -> Block:
    dtype, product, exponential = found.exponential.dtype, found.product, found.exponential
    least, zero = constant(-math.inf, dtype), constant(0, dtype)
    ends = [
        Bound(symbol("lowest", INT64, window[0].span), window[0], "min", is_uniform=True),
        Bound(symbol("highest", INT64, window[1].span), window[1], "max", is_uniform=True),
    ]
    start, stop = quotient(ends[0].symbol, _BLOCK), pieces(ends[1].symbol, _BLOCK)
    number, body = algebra.counter("block", start, stop), list[Statement]()
    origin = multiply(number, _BLOCK)
    first = named("first", clamped(window[0], origin, add(origin, _BLOCK)), body)
    last = named("last", clamped(window[1], first, add(origin, _BLOCK)), body)
    top, total = symbol("top", dtype), symbol("total", found.total.symbol.dtype)
    own_top, own_total = symbol("max", dtype), symbol("sum", total.dtype)
    *scoring, maximum = found.scoring
    assert isinstance(maximum, Map)
    stores = (
        *(s for s in maximum.stores if s.array is not weights),
        Store(weights, POSITION, found.top.value),
    )
    scoring.append(
        replace(maximum, stores=stores, reductions=(replace(found.top, symbol=own_top),))
    )
    body += (restricted(each, POSITION, first, last, _BLOCK) for each in scoring)
    higher = named("higher", algebra.maximum(top, own_top), body)
    shift = named("shift", select(compare("equal", higher, least), zero, higher), body)
    shrink = named("shrink", algebra.call(exponential.detail, subtract(top, shift)), body)
    shifted = algebra.call(exponential.detail, subtract(load(weights, POSITION), shift))
    summing = Map(
        found.length,
        stores=(
            Store(weights, POSITION, algebra.substitute(found.weight, {exponential: shifted})),
        ),
        reductions=(Reduction("sum", own_total, cast(shifted, total.dtype)),),
        places=maximum.places,
    )
    body.append(restricted(summing, POSITION, first, last, _BLOCK))
    step, kept = product.depth.counter, multiply(load(sums, POSITION), cast(shrink, sums.dtype))
    adding = replace(
        product,
        term=multiply(load(weights, step), found.matrix),
        stores=(Store(sums, POSITION, add(kept, product.total)),),
    )
    body.append(restricted(adding, step, first, last, _BLOCK))
    rows = {*found.sweep.rows, weights}
    moved = relocate(tuple(body), lambda a, i: (a, subtract(i, origin) if a in rows else i))
    grown = add(multiply(total, cast(shrink, total.dtype)), own_total)
    carried = (
        Carried(top, least, higher, found.top.symbol),
        Carried(total, constant(0, total.dtype), grown, symbol("total", total.dtype)),
    )
    return (*ends, Loop(number, start, stop, moved, carried))


def _room_for_weights(found: Softmax) -> Array:
    """They overwrite the scores if they can, so that twice as many rows fit in the cache."""
    dtype = found.exponential.dtype
    still_read = algebra.substitute(found.weight, {found.exponential: constant(1, dtype)}).arrays
    filled = (store.array for store in stores_in(found.scoring))
    spare = (array for array in filled if array.dtype is dtype and array not in still_read)
    return next(spare, None) or Array("weights", dtype, "scratch")


def with_running_max(block: Block, found: Softmax, bounds: Sequence[Bound] = ()) -> Block | None:
    """`bounds` are those of a mask's window. None if other statements are in the way."""
    swept, product = list(found.sweep.statements), found.product
    begin, end = block.index(swept[0]), block.index(swept[-1]) + 1
    between = tuple(each for each in block[begin:end] if each not in swept)
    if not all(isinstance(each, Allocate | Check) for each in between):
        return None
    if not reads(between).isdisjoint(writes(swept)):
        return None
    sums = Array("weighted", product.total.dtype, "scratch")
    weights = _room_for_weights(found)
    most, width = algebra.minimum(found.length, _BLOCK), product.columns.stop
    before = [
        replace(each, length=most)
        if isinstance(each, Allocate) and each.array in found.sweep.rows
        else each
        for each in (*block[:begin], *between)
    ]
    before += [Allocate(weights, most)] if weights not in found.sweep.rows else []
    before += (*bounds, Allocate(sums, width))
    before.append(Map(width, stores=(Store(sums, POSITION, constant(0, sums.dtype)),)))
    first, last = [bound.symbol for bound in bounds] or (ZERO, found.length)
    *ends, loop = _in_blocks(found, (first, last), sums, weights)
    assert isinstance(loop, Loop)
    # Where every score is -inf, so is the maximum, and their difference is NaN.
    top, has_any = found.top.symbol, compare("less", ZERO, found.length)
    is_void = algebra.both(has_any, compare("equal", top, constant(-math.inf, top.dtype)))

    def unless_void(value: Expr) -> Expr:
        return select(is_void, constant(math.nan, value.dtype), value)

    total = Let(found.total.symbol, unless_void(loop.carried[1].final))
    scale = select(has_any, unless_void(found.scale), constant(0, found.scale.dtype))
    result = multiply(load(sums, POSITION), cast(scale, sums.dtype))
    return (*before, *ends, loop, total, column_stores(product, ZERO, width, result), *block[end:])
