"""Turns the product of one row with a matrix into loops that read the matrix once, in order.

It is bound by memory, so nothing is packed, and a cast or a scale happens as an element is loaded.
Threads share the columns, each of which adds its terms in an order of its own.
"""

from collections.abc import Callable
from dataclasses import replace

from ..dtypes import BOOL, FLOAT64
from ..ir import algebra
from ..ir.algebra import (
    ONE,
    ZERO,
    Rewriter,
    add,
    cast,
    compare,
    constant,
    counter,
    integer,
    load,
    minimum,
    multiply,
    select,
    subtract,
)
from ..ir.contractions import column_stores, matrix_loads, plus_term, strided_loads
from ..ir.lengths import clamped, distance, pieces, rounded_up
from ..ir.nodes import POSITION, Array, Expr, new_scratch, symbol
from ..ir.statements import (
    Allocate,
    Block,
    Carried,
    Contract,
    If,
    Loop,
    Map,
    Merged,
    Statement,
    Store,
    named,
)
from ..ir.vectors import lane_count, thread_count
from .panels import Axis
from .reductions import horizontal
from .registers import lane_wise
from .strips import Body
from .vectorise import vectorise_stores

_ROWS_AT_ONCE = 8  # of a matrix whose rows are scaled and added
_COLUMNS_AT_ONCE = 4  # of one whose columns each meet the row
_TERMS_PER_LANE = 128  # before a total is widened
_NARROWEST, _WIDEST = integer(64), integer(4096)  # in columns, the part that a thread takes
_MAX_SMALL_DEPTH, _MAX_SMALL_WIDTH = integer(32), integer(32)


def _in_registers(contract: Contract) -> Block:
    """Each vector of columns goes down the whole of a small matrix."""
    _, first, last = contract.columns
    total, final = (symbol("total", contract.term.dtype) for _ in range(2))
    term = algebra.substitute(contract.term, {POSITION: add(POSITION, first)})
    carried = Carried(total, constant(0, total.dtype), plus_term(total, term), final)
    each = column_stores(contract, first, distance(first, last), cast(final, contract.total.dtype))
    return vectorise_stores(replace(each, body=(Loop(*contract.depth, (), (carried,)),)), copies=1)


def _scaled_rows(contract: Contract, columns: Axis, sums: Array) -> Block:
    """For a matrix that is contiguous along the columns."""
    step, start, stop = contract.depth
    whole = subtract(stop, algebra.binary("and", distance(start, stop), integer(_ROWS_AT_ONCE - 1)))

    def adding(begin: Expr, end: Expr, count: int) -> Loop:
        index = counter("k", begin, end)
        places = (
            {step: add(index, integer(k)), POSITION: add(POSITION, columns.first)}
            for k in range(count)
        )
        total, *terms = (algebra.substitute(contract.term, at) for at in places)
        for term in terms:
            total = plus_term(total, term)
        store = Store(sums, POSITION, add(load(sums, POSITION), cast(total, sums.dtype)))
        body = vectorise_stores(Map(columns.count, stores=(store,)))
        return Loop(index, begin, end, body, step=integer(count))

    clearing = Map(columns.count, stores=(Store(sums, POSITION, constant(0, sums.dtype)),))
    return clearing, adding(start, whole, _ROWS_AT_ONCE), adding(whole, stop, 1)


def _dots(terms: list[Expr], start: Expr, stop: Expr, block: list[Statement]) -> list[Expr]:
    """The sum of each term, from POSITION `start` to `stop`."""
    dtype, tails = terms[0].dtype, Body((), terms)
    shape = replace(tails.shape, copies=2 if tails.shape.bits == dtype.bits else 1)
    rest = algebra.binary("and", distance(start, stop), subtract(shape.width, ONE))
    whole = named("whole", subtract(stop, rest), block)
    index, carried = counter("k", start, whole), []
    for term in map(Rewriter({POSITION: add(POSITION, index)}), terms):
        total, final = (symbol("total", dtype) for _ in range(2))
        carried.append(Carried(total, constant(0, dtype), plus_term(total, term), final))
    loop = Loop(index, start, whole, (), tuple(carried), step=shape.width)
    registers = Body((loop,)).run(shape, ZERO, None).registers
    lanes = tails.run(shape, whole, rest)
    inside = lanes.named(lanes.active(), symbol("inside", BOOL))
    befores = [registers.of(each.final) for each in carried]
    afters = [
        lane_wise("add", before, lanes.registers.of(select(inside, tail, constant(0, dtype))))
        for before, tail in zip(befores, tails.values, strict=True)
    ]
    merged = [
        [Merged(symbol("total", part.dtype), added, part) for added, part in zip(after, before)]
        for after, before in zip(afters, befores, strict=True)
    ]
    has_tail, flat = compare("less", ZERO, rest), tuple(m for parts in merged for m in parts)
    block += (*registers.statements, If(has_tail, tuple(lanes.registers.statements), (), flat))
    return [horizontal("sum", tuple(each.symbol for each in parts)) for parts in merged]


def _dot_products(contract: Contract, columns: Axis, sums: Array) -> Block:
    """For a matrix that is contiguous along the depth."""
    step, start, stop = contract.depth
    left, begin = counter("column", ZERO, columns.count), counter("begin", start, stop)
    places = [add(left, integer(k)) for k in range(_COLUMNS_AT_ONCE)]
    # Past the last column, that one is done again.
    reals = (add(columns.first, minimum(place, subtract(columns.count, ONE))) for place in places)
    terms = [algebra.substitute(contract.term, {POSITION: real, step: POSITION}) for real in reals]
    chunk, body = multiply(lane_count(32), integer(_TERMS_PER_LANE)), list[Statement]()
    end = named("end", add(begin, distance(begin, stop, chunk)), body)
    carried = []
    for part in _dots(terms, begin, end, body):
        total, final = (symbol("total", sums.dtype) for _ in range(2))
        following = add(total, cast(part, sums.dtype))
        carried.append(Carried(total, constant(0, sums.dtype), following, final))
    chunks = Loop(begin, start, stop, tuple(body), tuple(carried), step=chunk)
    stores = (Store(sums, place, each.final) for place, each in zip(places, carried, strict=True))
    return (Loop(left, ZERO, columns.count, (chunks, *stores), step=integer(_COLUMNS_AT_ONCE)),)


def _in_parts(
    contract: Contract, width: Expr, summed: Callable[[Contract, Axis, Array], Block]
) -> Loop:
    _, start, stop = contract.columns
    parts, body = pieces(distance(start, stop), width), list[Statement]()
    part, sums = (
        counter("part", ZERO, parts),
        new_scratch("sums", contract.total.dtype, width.span[1]),
    )
    first = named("first", add(start, multiply(part, width)), body)
    columns = Axis(POSITION, first, named("width", distance(first, stop, width), body))
    body += (Allocate(sums, width), *summed(contract, columns, sums))
    body.append(column_stores(contract, first, columns.count, load(sums, POSITION)))
    work = multiply(cast(width, FLOAT64), cast(distance(*contract.depth[1:]), FLOAT64))
    return Loop(part, ZERO, parts, tuple(body), shared_work=work)


def row_product(contract: Contract) -> Block:
    """It may raise `NotVectorisable`."""
    step, (_, first, last) = contract.depth.index, contract.columns
    length, depth = distance(first, last), distance(*contract.depth[1:])
    if contract.depth.stop is ONE:
        term = algebra.substitute(contract.term, {POSITION: add(POSITION, first), step: ZERO})
        return (column_stores(contract, first, length, cast(term, contract.total.dtype)),)
    matrices = [each for each in matrix_loads(contract) if step in each.free]
    across, along = (sum(strided_loads(m, axis) for m in matrices) for axis in (POSITION, step))
    if across > along:
        return (_in_parts(contract, _NARROWEST, _dot_products),)
    block: list[Statement] = []
    share = rounded_up(pieces(length, thread_count()), _NARROWEST)
    large = _in_parts(
        contract, named("share", clamped(share, _NARROWEST, _WIDEST), block), _scaled_rows
    )
    is_small = algebra.both(
        compare("less_equal", depth, _MAX_SMALL_DEPTH),
        compare("less_equal", length, _MAX_SMALL_WIDTH),
    )
    return (If(is_small, _in_registers(contract), (*block, large)),)
