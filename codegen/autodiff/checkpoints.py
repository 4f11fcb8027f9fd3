"""Cuts a long loop into segments, of which only one has a tape at a time.

    for segment in 0..count:                  for segment in count..0:
        if it is not the last:                    if it is not the last:
            save the state                            restore the state, and run it again
        run it, onto the tape                     go back through it

A loop whose tape is small is one segment, and so pays nothing. Otherwise the segments are as long
as makes the tape and the saved states equal, and memory grows as the root of the loop's length.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from ..dtypes import BOOL, FLOAT64, INT64
from ..ir import algebra
from ..ir.algebra import FALSE, ONE, ZERO, add, cast, compare, constant, load, multiply, subtract
from ..ir.lengths import pieces
from ..ir.nodes import MAX_LENGTH, POSITION, Array, Expr, symbol
from ..ir.statements import Carried, If, Loop, Map, Statement, Store, named
from ..ir.traversal import writes
from ..transforms.versions import nested_variables
from .computation import filled
from .loops import Pair, again, downwards, noting_its_end, with_counter_as
from .slots import Nest, Site, as_count, trip_count

TAPE_ELEMENTS = 2**15  # a tape of this many stays in the second cache, and is not worth cutting
_ASSUMED_STEPS = 1024  # of a loop that may end early


def snapshot(site: Site, state: Mapping[Array, Expr]) -> Pair:
    """Saves whole arrays, of these lengths; and brings them back."""
    saving: list[Statement] = []
    restoring: list[Statement] = []
    for array, length in state.items():
        slot = site.slot(f"{array.name}_saved", array.dtype, length)
        store = Store(slot.array, slot.at(POSITION), load(array, POSITION))
        saving += *slot.before_saving, Map(length, stores=(store,))
        restoring += *slot.before_loading, filled(array, length, load(slot.array, store.index))
    return Pair(tuple(saving), tuple(restoring))


def _total(counts: Sequence[Expr]) -> Expr:
    return reduce(add, (cast(count, FLOAT64) for count in counts), constant(1, FLOAT64))


def _segment_length(steps: Expr, appetites: Sequence[Expr], state: Sequence[Expr]) -> Expr:
    def for_each_step(elements: Expr) -> Expr:
        return algebra.binary("divide", elements, _total(appetites))

    balanced = algebra.unary("sqrt", for_each_step(multiply(cast(steps, FLOAT64), _total(state))))
    length = algebra.maximum(balanced, for_each_step(constant(TAPE_ELEMENTS, FLOAT64)))
    whole = cast(algebra.minimum(length, constant(MAX_LENGTH, FLOAT64)), INT64)
    return add(as_count(whole), ONE)


def checkpointed(
    loop: Loop,
    adjoints: Sequence[Carried],
    iteration: Callable[[Site], Pair],
    appetites: Sequence[Expr],
    state: Mapping[Array, Expr],
    unread: set[Array],
) -> Pair:
    """`appetites` are the elements that an iteration adds to each tape. `state` has the length of
    each array that one needs from another, and `unread` are the others that it stores to."""
    count, may_leave = trip_count(loop), loop.leave is not FALSE
    before: list[Statement] = []
    # A length in memory is read once, so that the segment's number gives each saved state's place.
    state = {a: named(f"{a.name}_length", n, before) if n.arrays else n for a, n in state.items()}
    sizes = [*state.values(), algebra.integer(len(loop.carried))]
    expected = algebra.integer(_ASSUMED_STEPS) if may_leave else count
    length = named("segment_length", _segment_length(expected, appetites, sizes), before)
    total = named("segments", pieces(count, length), before)
    segment = algebra.counter("segment", ZERO, total)
    start: list[Statement] = []
    # Only the last segment runs just once. So where the count is known, the first is the short one.
    spare = ZERO if may_leave else named("spare", subtract(multiply(total, length), count), before)
    first = named("first", as_count(subtract(multiply(segment, length), spare)), start)
    skipped = algebra.select(compare("equal", segment, ZERO), spare, ZERO)
    most = as_count(subtract(length, skipped))
    steps = named("steps", algebra.minimum(as_count(subtract(count, first)), most), start)
    step = algebra.counter("step", ZERO, steps)
    index, changing = add(add(loop.start, first), step), {*writes([loop, *start]), segment, step}

    tape = Nest(changing, None if may_leave else algebra.minimum(count, length), step)
    body = iteration(Site.of(tape))
    outer, inner = nested_variables(loop)
    run = Loop(
        step, ZERO, steps, (*tape.growth, *body.forward), tuple(inner), loop.leave, loop.where
    )
    run = with_counter_as(run, loop.counter, index)

    saved = Nest(changing, None if may_leave else as_count(subtract(total, ONE)), segment)
    arrays, site = snapshot(Site.of(saved), state), Site.of(saved)
    slots = [site.slot(f"{each.symbol.label}_saved", each.symbol.dtype) for each in outer]
    assert not saved.tops  # a `break` would leave a state on a stack
    variables = [Store(s.array, s.at(), each.symbol) for s, each in zip(slots, outer, strict=True)]
    saving = If(
        compare("less", add(segment, ONE), total), (*saved.growth, *arrays.forward, *variables)
    )
    restored = (replace(c, initial=load(s.array, s.at())) for c, s in zip(run.carried, slots))
    rerun = again((replace(run, carried=tuple(restored), leave=FALSE),), unread)

    has_left, last_steps = FALSE, steps
    if may_leave:
        run, reached = noting_its_end(run)
        has_left, last_steps = symbol("has_left", BOOL), symbol("reached", INT64, reached.span)
        flag = Carried(symbol("has_left", BOOL), FALSE, run.leave, has_left)
        run = replace(run, carried=(*run.carried, flag))
        outer.append(Carried(symbol("reached", INT64), ZERO, reached, last_steps))
    segments = Loop(
        segment, ZERO, total, (*start, saving, *tape.resets, run), tuple(outer), has_left
    )
    segments, total_run = noting_its_end(segments)

    is_earlier = compare("less", add(segment, ONE), total_run)
    stop = algebra.select(is_earlier, steps, last_steps)
    outer, inner = nested_variables(replace(loop, carried=tuple(adjoints)))
    back = with_counter_as(Loop(step, ZERO, stop, body.backward, tuple(inner)), loop.counter, index)
    returning = *start, If(is_earlier, (*arrays.backward, *tape.resets, *rerun)), downwards(back)
    return Pair(
        (*before, *tape.allocations, *saved.allocations, segments),
        (downwards(Loop(segment, ZERO, total_run, returning, tuple(outer))),),
    )
