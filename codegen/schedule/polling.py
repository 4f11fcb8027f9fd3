"""Cuts long loops into chunks, between which a kernel can stop, or fetch more of a streamed row.

    for i in 0..n:                 for begin in 0..n by 4096:
        total += x[i]                  end = min(begin + 4096, n)
                                       fetch x[begin:end]
                                       for i in begin..end:
                                           total += x[i]
                                       poll (end - begin) * 2

Work is in the units of opsmith/poll.h. That of a short loop is counted by whatever holds it.
"""

from collections.abc import Iterable
from dataclasses import replace

from ..dtypes import BOOL, UINT64
from ..ir import algebra
from ..ir.algebra import FALSE, ONE, add, cast, compare, integer, multiply, select, subtract
from ..ir.cost import is_expensive
from ..ir.nodes import Expr, symbol, walk
from ..ir.ranges import offset_between
from ..ir.statements import (
    Block,
    CallC,
    Carried,
    Fetch,
    Fold,
    If,
    Let,
    Loop,
    Poll,
    Program,
    Statement,
)
from ..ir.traversal import arguments, descend, expressions, regions
from ..transforms.versions import either_version, nested_variables

MAX_CHUNK_LENGTH = 4096  # in iterations
_SHORT_LOOP = 256  # OPSMITH_SHORT_LOOP
_MAX_CHUNK_WORK = 2**20
_MAX_UNCOUNTED_WORK = 2**13  # of a row; the runtime's own count of rows allows for this much
_FUNCTION_WORK = 16
_COUNT_WORK = 12  # an iteration with this much hides the update of the budget in memory
_C_BODY_WORK = 2**14  # it may hide a loop, so this spends OPSMITH_BUDGET in 256 calls
_SAFE_BOUND = 2**62


def work_of(roots: Iterable[Expr]) -> int:
    found = (expr for expr in walk(roots) if expr.args)
    return max(sum(_FUNCTION_WORK if is_expensive(expr) else 1 for expr in found), 1)


def most_iterations(start: Expr, stop: Expr, step: Expr = ONE) -> int:
    distance = offset_between(start, stop) or stop.span[1] - start.span[0]
    return max(-(-distance // step.span[0]), 0)


def _is_within(start: Expr, stop: Expr, length: Expr) -> Expr:
    """Whether `stop` is at most `length` past `start`. Their distance may exceed an int64."""
    return compare("less_equal", cast(subtract(stop, start), UINT64), cast(length, UINT64))


def _in_chunks(loop: Loop, work: int, is_innermost: bool) -> Loop:
    fitting = max(_MAX_CHUNK_WORK // work, _SHORT_LOOP if is_innermost else 1)
    step = multiply(loop.step, integer(min(1 << fitting.bit_length() - 1, MAX_CHUNK_LENGTH)))
    begin = algebra.counter("begin", loop.start, loop.stop)
    end = symbol("end", begin.dtype, (begin.span[0], max(begin.span[1], loop.stop.span[1])))
    bound, is_last = algebra.minimum(add(begin, step), loop.stop), FALSE
    if loop.stop.span[1] > _SAFE_BOUND:  # so `begin + step` may wrap
        bound = select(_is_within(begin, loop.stop, step), loop.stop, add(begin, step))
        is_last = compare("equal", end, loop.stop)
    outer, inner = nested_variables(loop)
    reached = end
    if loop.leave is not FALSE:
        has_left, reached = symbol("has_left", BOOL), symbol("reached", begin.dtype)
        inner.append(Carried(symbol("has_left", BOOL), FALSE, loop.leave, has_left))
        following = add(loop.counter, loop.step)
        inner.append(Carried(symbol("reached", begin.dtype), begin, following, reached))
        is_last = algebra.either(has_left, is_last)
    body: Block = (
        Let(end, bound),
        *(Fetch(array, begin, end) for array in loop.streamed),
        replace(loop, start=begin, stop=end, carried=tuple(inner), streamed=()),
        _poll(subtract(reached, begin), loop.step, work),
    )
    return Loop(begin, loop.start, loop.stop, body, tuple(outer), is_last, step=step)


def _poll(distance: Expr, step: Expr, work: int) -> Poll:
    """A vector operation counts as a few scalar ones."""
    return Poll(multiply(distance, integer(work if step is ONE else max(work // 4, 1))))


def _polled_loop(loop: Loop, is_cut_by_runtime: bool) -> tuple[Block, int]:
    if loop.is_counted:
        return (loop,), 0
    body, work = _polled(loop.body)
    work += work_of(regions(loop)[0].results)
    loop, inside = replace(loop, body=body), list(descend(body))
    if loop.shared_work:  # each thread has a range of its own, so there are no chunks
        return (replace(loop, body=(*body, Poll(integer(work)))),), 0
    is_innermost = not any(isinstance(statement, Loop | Fold) for statement in inside)
    count = most_iterations(loop.start, loop.stop, loop.step)
    if count <= _SHORT_LOOP and (count * work <= _MAX_CHUNK_WORK or is_innermost):
        return (loop,), count * work
    if is_cut_by_runtime and work <= _MAX_UNCOUNTED_WORK and is_innermost:
        return (loop,), 0
    if is_innermost and count <= MAX_CHUNK_LENGTH:
        distance = algebra.maximum(subtract(loop.stop, loop.start), algebra.ZERO)
        return (loop, _poll(distance, loop.step, work)), 0
    is_short = _is_within(loop.start, loop.stop, integer(_SHORT_LOOP))
    if is_short is FALSE and loop.leave is not FALSE and work >= _COUNT_WORK and not loop.streamed:
        # A `while` mostly ends within a few iterations, and to set up a chunk would cost more.
        return (replace(loop, body=(*body, Poll(integer(work)))),), 0
    chunks = _in_chunks(loop, work, is_innermost)
    is_scalar = not any(expr.op == "primitive" for expr in walk(expressions([loop])))
    if is_innermost and is_scalar and work <= _FUNCTION_WORK and is_short is not FALSE:
        # Counting would double the time of a short row, so that has a copy which doesn't count.
        return (either_version(is_short, replace(loop, streamed=()), chunks),), _SHORT_LOOP * work
    return (chunks,), 0


def _polled(block: Block, is_cut_by_runtime: bool = False) -> tuple[Block, int]:
    """Also gives the most work that the block does without counting it."""
    made: list[Statement] = []
    work = work_of(expr for statement in block for expr in arguments(statement))
    for statement in block:
        statements: Block = (statement,)
        uncounted = 0
        match statement:
            case Loop():
                statements, uncounted = _polled_loop(statement, is_cut_by_runtime)
            case If():
                chosen, first = _polled(statement.chosen, is_cut_by_runtime)
                otherwise, second = _polled(statement.otherwise, is_cut_by_runtime)
                statements = (replace(statement, chosen=chosen, otherwise=otherwise),)
                values = (value for region in regions(statement) for value in region.results)
                uncounted = max(first, second) + work_of(values)
            case Fold():
                uncounted = _SHORT_LOOP * statement.work
            case CallC():
                uncounted = _C_BODY_WORK
        made += statements
        work += uncounted
    return tuple(made), work


def add_polling(program: Program) -> Program:
    # The runtime itself cuts a plain loop over elements into blocks.
    is_elementwise = program.count is not None and program.steps is None
    body, uncounted = _polled(program.body, is_elementwise)
    first = (Poll(integer(uncounted)),) if uncounted > _MAX_UNCOUNTED_WORK else ()
    return replace(program, body=(*first, *body))
