"""Replaces each map by loops over vectors, or by a scalar loop where it has no vector form.

map i in 0..n:               for i in 0..whole by LANES32:
    y[i] = 2 * x[i]              store(y + i, 2 * load(x + i))
                             for i in whole..n by LANES32:
                                 store_first(y + i, 2 * load_first(x + i, n - i), n - i)
"""

from dataclasses import replace
from enum import Enum, auto

from ..ir.algebra import ZERO
from ..ir.nodes import Array, walk
from ..ir.statements import Block, CallC, Check, Map, Program, Statement
from ..ir.traversal import descend, expressions, reads, with_blocks
from ..ir.vectors import VectorType
from .reductions import vectorise_reductions
from .sequential import as_loop, iteration
from .shape import NotVectorisable
from .strips import Body, strips

# Below these lengths a scalar loop is unrolled, and its values stay in registers.
_LEAST_LENGTH, _LEAST_REDUCED_LENGTH = 8, 16


class Scope(Enum):
    """Which maps are vectorised. Reductions always are, so that their bits don't depend on it."""

    ALL = auto()
    UNCHECKED = auto()
    NONE = auto()


def vectorise_stores(each: Map, copies: int | None = None) -> Block:
    body = Body(iteration(each)[0])
    shape = replace(body.shape, copies=copies or body.copies_to_hide_latency)
    return tuple(
        strip.around(body.run(strip.shape, strip.first, strip.count).registers.statements)
        for strip in strips(shape, ZERO, each.length, has_unmasked_part=body.has_unmasked_part)
    )


def _as_scalar_loop(each: Map) -> Block:
    # The C compiler can see into a C body, and may vectorise it.
    only_calls_c = bool(each.body) and all(isinstance(s, CallC) for s in each.body)
    return (replace(as_loop(each), is_independent=only_calls_c),)


def is_unrolled(each: Map) -> bool:
    return each.length.span[1] < (_LEAST_REDUCED_LENGTH if each.reductions else _LEAST_LENGTH)


def _why_not_tried(each: Map, scope: Scope) -> str | None:
    if is_unrolled(each):
        return "it is short enough to be unrolled"
    if scope is Scope.UNCHECKED and any(isinstance(s, Check) for s in descend([each])):
        return "it holds a check, which must stop it before the next store"
    is_large = scope is Scope.NONE and not each.reductions
    return "the op is too large to be optimised fully" if is_large else None


def why_scalar(each: Map, scope: Scope) -> str | None:
    """In words for the formula's author. None if it becomes vector code."""
    if reason := _why_not_tried(each, scope):
        return reason
    made = vectorise_reductions(each, set()) if each.reductions else _vectorise_or_not(each)
    if any(isinstance(expr.dtype, VectorType) for expr in walk(expressions(made))):
        return None
    return "one of its operations has no vector form"


def _vectorise_or_not(each: Map) -> Block:
    try:
        return vectorise_stores(each)
    except NotVectorisable:
        return _as_scalar_loop(each)


def vectorise(program: Program, scope: Scope = Scope.ALL) -> Program:
    unread: set[Array] = {array for array in program.operands if array.role == "input"}

    def scheduled(statement: Statement) -> Block:
        if not isinstance(statement, Map):
            return (with_blocks(statement, block),)
        if _why_not_tried(statement, scope):
            return _as_scalar_loop(statement)
        fresh = set(unread)
        unread.difference_update(reads([statement]))
        if statement.reductions:
            return vectorise_reductions(statement, fresh)
        return _vectorise_or_not(statement)

    def block(statements: Block) -> Block:
        return tuple(made for statement in statements for made in scheduled(statement))

    return replace(program, body=block(program.body))
