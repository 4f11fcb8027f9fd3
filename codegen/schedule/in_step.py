"""Derives the program that runs several rows in step, one in each lane.

    for i in 0..n:                      for i in 0..n:
        s = tanh(x[i] + s)                  s = tanh(load(x + i * WIDTH) + s)
        y[i] = s                            store(y + i * WIDTH, s)

It serves rows that can't be vectorised along their length: those with a sequential loop, and
short ones. Its operands are tiles of transposed rows, which opsmith/tiles.h makes.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..dtypes import FLOAT32, FLOAT64, INT64
from ..ir import algebra
from ..ir.algebra import ONE, TRUE, ZERO, Rewriter, both, compare, integer
from ..ir.cost import is_expensive, is_slow
from ..ir.nodes import MAX_SIZE, Array, Expr, symbol, walk
from ..ir.statements import Allocate, Block, If, Let, Loop, Map, Program, Statement
from ..ir.traversal import (
    allocated_in,
    children,
    descend,
    expressions,
    reads,
    regions,
    rewrite,
    with_blocks,
    writes,
)
from .accesses import Lanes, with_room_for_lanes
from .divergence import Varying
from .sequential import without_maps
from .shape import NotVectorisable, Shape
from .vectoriser import Vectoriser, expanded

_SHORT_ROW = 24  # a longer one fills enough vectors by itself
_MAX_TILE_NBYTES = 2**23  # with the scratch rows
_TAPE_FACTOR = 4  # a derivative holds this much more, and should run in step where its op does
_MAX_INTERLEAVED_OPERATIONS = 400
# A transposition costs about as much as this many scalar operations for each element.
_OPERATIONS_PER_ELEMENT = 4


@dataclass(frozen=True)
class InStep:
    program: Program
    width: Expr  # the rows of a tile
    lengths: tuple[Expr, ...]  # of each operand's row; 0 if it isn't used
    count: Expr  # a symbol for the call's number of rows
    suits: Expr  # whether the call's sizes and parameters allow it
    is_recurrent: bool  # whether it serves a sequential loop, and not only short rows
    rounds_otherwise: bool  # whether a row at a time may give other bits

    @property
    def is_chosen(self) -> Expr:
        # Threads change the count, and must not change a bit.
        if self.rounds_otherwise:
            return self.suits
        is_full_enough = compare("less_equal", self.width, algebra.multiply(self.count, integer(4)))
        return both(self.suits, compare("less", ONE, self.count), is_full_enough)


def _is_sequential(statement: Statement) -> bool:
    return isinstance(statement, Loop) and not any(
        isinstance(inner, Map | Loop) for inner in descend(statement.body)
    )


def _inner_maps(block: Block, is_nested: bool = False) -> Iterator[Map]:
    for statement in block:
        if not isinstance(statement, Map):
            is_loop = isinstance(statement, Loop)
            yield from _inner_maps(children(statement), is_nested or is_loop)
        elif is_nested or statement.reductions:
            yield statement


def depends_on_order(each: Map) -> bool:
    """Even a maximum does, in which of two zeros or NaNs it gives."""
    return any(reduction.value.dtype.is_inexact for reduction in each.reductions)


def _only_moves(each: Map) -> bool:
    is_plain = all(s.value.is_constant or s.value.op == "load" for s in each.stores)
    return is_plain and not each.body and not each.reductions


def _maps_to_keep_short(block: Block) -> list[Map]:
    """Those that would be better vectorised along their row, were it long.

    Beside maps that compute, one that fills or saves a whole matrix has no say."""
    maps = list(_inner_maps(block))
    return [each for each in maps if not _only_moves(each)] or maps


def _gains(program: Program, lengths: Sequence[Expr]) -> bool:
    statements = list(descend(program.body))
    operations = [expr for expr in walk(expressions(program.body)) if expr.args]
    is_costly = any(map(is_slow, operations))
    rows = [array for array, length in zip(program.operands, lengths) if length not in (ZERO, ONE)]
    if any(array.dtype.kind == "complex" for array in program.operands):
        return False
    if any(array.dtype.bits < 32 for array in rows) and not any(map(is_expensive, operations)):
        return False
    has_floats = any(array.dtype in (FLOAT32, FLOAT64) for array in rows)
    if any(map(_is_sequential, statements)):
        return has_floats or is_costly or len(operations) > 3 * _OPERATIONS_PER_ELEMENT
    if not has_floats:
        return False
    if all(length.is_constant for length in lengths) and not is_costly:
        return len(operations) > _OPERATIONS_PER_ELEMENT * sum(length.detail for length in lengths)
    reductions = (r for each in statements if isinstance(each, Map) for r in each.reductions)
    return is_costly or any(reduction.value.dtype.is_inexact for reduction in reductions)


def _taken_arms(block: Block) -> Iterator[Statement]:
    """A branch whose test is known gives way to that arm, so that the other need not vectorise."""
    for statement in block:
        if isinstance(statement, If) and statement.test.is_constant:
            arm = regions(statement)[statement.test is not TRUE]
            yield from _taken_arms(arm.body)
            yield from map(Let, (each.symbol for each in statement.merged), arm.results)
        else:
            yield with_blocks(statement, lambda inner: tuple(_taken_arms(inner)))


def _given(program: Program) -> tuple[set[Expr], Rewriter]:
    """The call's sizes and parameters, and what puts them in the place of names made of them."""
    known, values = {*program.sizes, *program.parameters}, dict[Expr, Expr]()
    for let in (each for each in descend(program.body) if isinstance(each, Let)):
        if let.value.free <= known | values.keys():
            values[let.symbol] = algebra.substitute(let.value, values)
    return known, Rewriter(values)


def bounded_lengths(program: Program) -> dict[Expr, Expr]:
    """Of the maps to keep short, the lengths that the call fixes, each with the most that it is."""
    known, as_given = _given(program)
    maps = _maps_to_keep_short(program.body)
    most = {each.length: as_given(_unguarded(each.length)) for each in maps}
    return {length: bound for length, bound in most.items() if bound.free <= known}


def _scratch_lengths(program: Program) -> dict[Array, Expr] | None:
    """The most that each array on the heap is asked to hold. None unless the call fixes that."""
    known, as_given = _given(program)
    most: dict[Array, Expr] = {}
    for statement in descend(program.body):
        if isinstance(statement, Allocate) and statement.array.capacity is None:
            length = as_given(_unguarded(statement.length))
            most[statement.array] = algebra.maximum(most.get(statement.array, length), length)
    return most if all(length.free <= known for length in most.values()) else None


def _never_growing(block: Block, most: Mapping[Array, Expr]) -> Block:
    """The lanes share an array's memory, so to grow it for some would lose the others' rows."""
    return tuple(
        replace(statement, length=most[statement.array])
        if isinstance(statement, Allocate) and statement.array in most
        else with_blocks(statement, lambda inner: _never_growing(inner, most))
        for statement in block
    )


def _suits(
    program: Program, held: Sequence[tuple[Array, Expr]], width: Expr, room: int
) -> Expr | None:
    """`held` has the length of each array that a row needs."""
    known = _given(program)[0]
    if not all(length.free <= known for _, length in held):
        return None
    nbytes, limit = ZERO, integer(room)
    for array, length in held:
        length = algebra.minimum(algebra.maximum(length, ZERO), limit)
        nbytes = algebra.add(nbytes, algebra.multiply(length, integer(array.dtype.bits // 8)))
    tests = [compare("less_equal", algebra.multiply(nbytes, width), limit)]
    bounded = bounded_lengths(program)
    for each in _maps_to_keep_short(program.body):
        bounds = [bounded[each.length]] if each.length in bounded else program.sizes
        tests += (compare("less_equal", bound, integer(_SHORT_ROW)) for bound in bounds)
    return both(*tests)


def _knowing_short_sizes(program: Program) -> tuple[Block, dict[Expr, int]]:
    """Its body without maps, and its sizes. Those that must be short get a second, bounded name."""
    lengths = (_unguarded(each.length) for each in _maps_to_keep_short(program.body))
    short = {n: symbol(n.label, INT64, (0, _SHORT_ROW)) for n in lengths if n in program.sizes}
    sizes = {**program.sizes, **{name: program.sizes[size] for size, name in short.items()}}
    return without_maps(tuple(_taken_arms(rewrite(program.body, Rewriter(short))))), sizes


def _usual_version(program: Program) -> tuple[Program, Expr]:
    """Of a program that `bound_parameters` has split; and the test under which that runs."""
    match program.body:
        case [If(is_rare=True) as versions]:
            return replace(program, body=versions.otherwise), algebra.negation(versions.test)
    return program, TRUE


def _unguarded(length: Expr) -> Expr:
    return length.args[1] if length.op == "select" and length.args[2] is ZERO else length


def in_step(program: Program, lengths: Sequence[Expr], *, is_derivative: bool) -> InStep | None:
    """None where it would not be faster than a row at a time, or cannot be done."""
    program, is_usual = _usual_version(program)
    used = reads(program.body) | writes(program.body)
    lengths = [length if a in used else ZERO for a, length in zip(program.operands, lengths)]
    scratch = _scratch_lengths(program)
    if scratch is None or not _gains(program, lengths):
        return None
    program = replace(program, body=_never_growing(program.body, scratch))
    body, sizes = _knowing_short_sizes(program)
    arrays = [*program.operands, *allocated_in(body)]
    try:
        body = expanded(body, Varying(body, arrays))
        varying = Varying(body, arrays)
        operations = list(walk(expressions(body), varying.__contains__))
        is_recurrent = any(map(_is_sequential, descend(program.body)))
        copies = 2 if is_recurrent and len(operations) <= _MAX_INTERLEAVED_OPERATIONS else 1
        shape = Shape(max(Shape.holding(varying.dtypes(body)).bits, 32), copies)
        tiles = {array: with_room_for_lanes(array, shape) for array in arrays}
        lanes = Lanes(shape, varying, tiles)
        Vectoriser(lanes).block(body)
    except NotVectorisable:
        return None
    body = tuple(lanes.registers.statements)
    families = {expr.detail.family for expr in walk(expressions(body)) if expr.op == "primitive"}
    if families & {"gather", "scatter"} and not any(map(is_expensive, operations)):
        return None
    count = symbol("count", INT64, (0, MAX_SIZE))
    held = [*zip(program.operands, lengths, strict=True), *scratch.items()]
    room = _MAX_TILE_NBYTES * (_TAPE_FACTOR if is_derivative else 1)
    suits = _suits(program, held, shape.width, room)
    if suits is None or suits is algebra.FALSE:
        return None
    operands = tuple(tiles[array] for array in program.operands)
    tiled = replace(program, body=body, operands=operands, sizes=sizes)
    # Only a loop that the formula wrote has a place. The others visit the elements of an array.
    has_steps = is_recurrent or any(isinstance(s, Loop) and s.where for s in descend(program.body))
    reorders = any(map(depends_on_order, _inner_maps(program.body)))
    suits = both(is_usual, suits)
    return InStep(tiled, shape.width, tuple(lengths), count, suits, has_steps, reorders)
