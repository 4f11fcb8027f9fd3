"""Turns the product of one row with a matrix into loops that read the matrix once, in order.

It is bound by memory, so nothing is packed, and a cast or a scale happens as an element is loaded.
Threads share the columns, each of which adds its terms in an order of its own.
"""

from collections.abc import Callable, Iterator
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
from ..ir.contractions import column_stores, is_along_depth, matrix_loads, plus_term
from ..ir.lengths import clamped, distance, pieces, rounded_up
from ..ir.nodes import POSITION, Array, Expr, new_scratch, symbol
from ..ir.primitives import PREFETCH, address, apply
from ..ir.ranges import slope
from ..ir.statements import (
    Allocate,
    Block,
    Carried,
    Contract,
    If,
    Loop,
    Map,
    Merged,
    Poll,
    Run,
    Statement,
    Store,
    named,
)
from ..ir.vectors import lane_count, thread_count
from .panels import Axis
from .reductions import horizontal
from .registers import lane_wise
from .small_products import in_registers, is_best_scalar, is_small, scalar_product
from .strips import Body
from .vectorise import vectorise_stores

_ROWS_AT_ONCE = 8  # of a matrix whose rows are scaled and added
_COLUMNS_AT_ONCE = 4  # of one whose columns each meet the row
_TERMS_PER_LANE = 128  # before a total is widened
_NARROWEST, _WIDEST = integer(64), integer(4096)  # in columns, the part that a thread takes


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
        body = vectorise_stores(Map(columns.length, stores=(store,)))
        return Loop(index, begin, end, body, step=integer(count))

    clearing = Map(columns.length, stores=(Store(sums, POSITION, constant(0, sums.dtype)),))
    return clearing, adding(start, whole, _ROWS_AT_ONCE), adding(whole, stop, 1)


def _prefetches(loads: list[Expr], first: Expr, count: Expr) -> Iterator[Run]:
    """The CPU's own prefetcher falls behind on several short or narrow columns: 1.5x for int8."""
    for each in loads:
        place = address(each.detail, algebra.substitute(each.args[0], {POSITION: first}))
        yield Run(
            apply(PREFETCH.name, place, multiply(count, integer(each.detail.dtype.bits // 8)))
        )


def _dots(
    terms: list[Expr], ahead: list[Expr], start: Expr, stop: Expr, block: list[Statement]
) -> list[Expr]:
    """The sum of each term, from POSITION `start` to `stop`. The loads `ahead` will be next."""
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
    *hoisted, main = registers.statements
    assert isinstance(main, Loop)
    main = replace(
        main, body=(*_prefetches(ahead, index, shape.width), *main.body), is_counted=True
    )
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
    block += (*hoisted, main, If(has_tail, tuple(lanes.registers.statements), (), flat))
    return [horizontal("sum", tuple(each.symbol for each in parts)) for parts in merged]


def _dot_products(contract: Contract, columns: Axis, sums: Array) -> Block:
    """For a matrix that is contiguous along the depth."""
    step, start, stop = contract.depth
    left, begin = counter("column", ZERO, columns.length), counter("begin", start, stop)
    places = [add(left, integer(k)) for k in range(_COLUMNS_AT_ONCE)]
    # Past the last column, that one is done again.
    reals = (add(columns.first, minimum(place, subtract(columns.length, ONE))) for place in places)
    terms = [algebra.substitute(contract.term, {POSITION: real, step: POSITION}) for real in reals]
    dense = [
        m for m in matrix_loads(contract) if slope(m.args[0], step) == 1 and not m.args[0].arrays
    ]
    nexts = (add(columns.first, add(place, integer(_COLUMNS_AT_ONCE))) for place in places)
    ahead = [
        algebra.substitute(m, {POSITION: column, step: POSITION}) for column in nexts for m in dense
    ]
    chunk, body = multiply(lane_count(32), integer(_TERMS_PER_LANE)), list[Statement]()
    end = named("end", add(begin, distance(begin, stop, chunk)), body)
    carried = []
    for part in _dots(terms, ahead, begin, end, body):
        total, final = (symbol("total", sums.dtype) for _ in range(2))
        following = add(total, cast(part, sums.dtype))
        carried.append(Carried(total, constant(0, sums.dtype), following, final))
    body.append(Poll(subtract(end, begin)))
    chunks = Loop(begin, start, stop, tuple(body), tuple(carried), step=chunk)
    stores = (Store(sums, place, each.final) for place, each in zip(places, carried, strict=True))
    return (Loop(left, ZERO, columns.length, (chunks, *stores), step=integer(_COLUMNS_AT_ONCE)),)


def _in_parts(
    contract: Contract, width: Expr, summed: Callable[[Contract, Axis, Array], Block]
) -> Loop:
    _, start, stop = contract.columns
    parts, body = pieces(distance(start, stop), width), list[Statement]()
    part = counter("part", ZERO, parts)
    sums = new_scratch("sums", contract.total.dtype, width.span[1])
    first = named("first", add(start, multiply(part, width)), body)
    columns = Axis(POSITION, first, named("width", distance(first, stop, width), body))
    body += (Allocate(sums, width), *summed(contract, columns, sums))
    body.append(column_stores(contract, first, columns.length, load(sums, POSITION)))
    work = multiply(cast(width, FLOAT64), cast(distance(*contract.depth[1:]), FLOAT64))
    return Loop(part, ZERO, parts, tuple(body), shared_work=work)


def _in_vectors(contract: Contract) -> Block:
    if is_along_depth(contract):
        return (_in_parts(contract, _NARROWEST, _dot_products),)
    block: list[Statement] = []
    share = rounded_up(pieces(distance(*contract.columns[1:]), thread_count()), _NARROWEST)
    width = named("share", clamped(share, _NARROWEST, _WIDEST), block)
    block.append(_in_parts(contract, width, _scaled_rows))
    return (If(is_small(contract), in_registers(contract), tuple(block)),)


def row_product(contract: Contract) -> Block:
    """It may raise `NotVectorisable`."""
    step, (_, first, last) = contract.depth.counter, contract.columns
    if contract.depth.stop is not ONE:
        return (If(is_best_scalar(contract), scalar_product(contract), _in_vectors(contract)),)
    term = algebra.substitute(contract.term, {POSITION: add(POSITION, first), step: ZERO})
    return (
        column_stores(contract, first, distance(first, last), cast(term, contract.total.dtype)),
    )
