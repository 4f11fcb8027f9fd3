"""Gives the code of the sweep the forward values that it reads.

- Before a store, what it overwrites is saved, and the reverse puts that back.
- An array that only one iteration uses lies on the tape, in a new place each time.
- A symbol that has gone out of scope is computed again if that is cheap, and otherwise saved.
- An iteration that needs nothing of the others in memory saves only the loop's variables. It is run
  again just before its reverse, so attention never holds its table of scores.
- An inner loop with a state of its own saves that at its start, and is likewise run again.
- An outermost loop that would fill a long tape gets checkpoints.

All that might be needed is saved, and pruning later drops what the reverse turns out not to read.
"""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from ..ir.algebra import FALSE, ONE, load, subtract
from ..ir.footprints import slabs
from ..ir.nodes import MAX_SIZE, POSITION, Array, Expr, symbol
from ..ir.renaming import relocate, renamed
from ..ir.statements import (
    Allocate,
    Block,
    CallC,
    Check,
    Contract,
    If,
    Loop,
    Map,
    Statement,
    Store,
)
from ..ir.traversal import (
    descend,
    reads,
    regions,
    stores_in,
    with_blocks,
    writes,
    written_arrays,
)
from ..transforms.prune import pruned
from .checkpoints import TAPE_ELEMENTS, checkpointed, snapshot
from .computation import Computation, Item, Lazy
from .loops import Pair, again, downwards, noting_its_end, without_constants
from .marks import called_rule
from .scopes import Scope, Step
from .slots import SHORT, Nest, Site, Slot, trip_count
from .symbols import Symbols

_FEW = 4  # a tape of this many values for each element of an input is no larger than is usual


def _loop_of(step: Step) -> Loop:
    assert isinstance(step.statement, Loop)
    return step.statement


def _movable(scope: Scope) -> frozenset[Array]:
    """Its arrays that can have a new place for each iteration."""
    block = [step.statement for step in scope.steps]
    counts = Counter(s.array for s in descend(block) if isinstance(s, Allocate))
    given_to_c = reads(each for each in descend(block) if isinstance(each, CallC))
    once = (s.array for s in block if isinstance(s, Allocate) and counts[s.array] == 1)
    return frozenset(array for array in once if array in scope.locals and array not in given_to_c)


@dataclass(frozen=True)
class _Context:
    site: Site
    reused: frozenset[Array] = frozenset()  # arrays of one iteration, which the next overwrites
    rows: frozenset[Array] = frozenset()  # those, and all that the loops around it fill by maps
    movable: frozenset[Array] = frozenset()  # those of this block that can lie on a tape

    def to_restore(self, step: Step) -> set[Array]:
        return step.was_read | {
            s.array for s in stores_in([step.statement]) if s.array in self.reused
        }


@dataclass(frozen=True)
class _Findings:
    """What the first round tells the second."""

    unused: Set[Array] = frozenset()  # arrays of one iteration, that the reverse doesn't read
    appetites: Mapping[Step, list[Expr]] = field(default_factory=dict)  # of loops with checkpoints

    def __bool__(self) -> bool:
        return bool(self.unused or self.appetites)


class _Tape:
    def __init__(
        self, lengths: Mapping[Array, Expr], findings: _Findings, run_once: Step | None
    ) -> None:
        self._lengths, self._findings, self.run_once = lengths, findings, run_once
        self._nests: dict[Step, Nest] = {}
        self._logs: dict[Array, Store] = {}  # the tapes of stores
        self._variables: dict[Step, set[Array]] = {}  # and those of each loop's own symbols
        self._homes: dict[Array, Slot] = {}  # where an array of one iteration has moved to
        self.resized: set[Array] = set()

    # ---- Blocks ----

    def in_one_scope(self, scope: Scope) -> Pair:
        """The reverse is to follow at once, so no symbol is lost."""
        pairs = [self._step(step, _Context(Site())) for step in scope.steps]
        backward = list(scope.adjoints[-1])
        for pair, code in zip(reversed(pairs), reversed(scope.adjoints[:-1]), strict=True):
            backward += *pair.backward, *code
        return Pair(tuple(s for pair in pairs for s in pair.forward), tuple(backward))

    def _apart(
        self, scope: Scope, context: _Context, given: Sequence[Expr], ends: Sequence[Expr]
    ) -> tuple[Pair, Symbols]:
        """`ends` are computed after the reverse."""
        if context.site.nest:
            own, movable = frozenset(scope.locals), _movable(scope)
            context = _Context(
                context.site, context.reused | own - movable, context.rows | own, movable
            )
        pairs = [self._step(step, context) for step in scope.steps]
        homes = {array: self._homes[array] for array in scope.locals if array in self._homes}

        def moved(block: Sequence[Statement]) -> Block:
            def at_home(array: Array, index: Expr) -> tuple[Array, Expr]:
                return (
                    (homes[array].array, homes[array].at(index))
                    if array in homes
                    else (array, index)
                )

            return relocate(tuple(block), at_home) if homes else tuple(block)

        forward = [moved(pair.forward) for pair in pairs]
        symbols = Symbols(
            context.site, given, forward, context.rows | {h.array for h in homes.values()}
        )
        backward = list(symbols.before(moved(scope.adjoints[-1]), len(pairs)))
        for place in reversed(range(len(pairs))):
            backward += symbols.before(moved(pairs[place].backward), place + 1)
            backward += symbols.before(moved(scope.adjoints[place]), place)
        backward += symbols.restored(frozenset[Item]().union(*(end.free for end in ends)), 0)
        return Pair((*chain(*forward), *symbols.saves), tuple(backward)), symbols

    def _allocation(self, allocation: Allocate, context: _Context) -> Block:
        array, nest = allocation.array, context.site.nest
        if array in context.movable:
            if array in self._findings.unused:
                return (allocation,)
            self._homes[array] = context.site.slot(array.name, array.dtype, allocation.length)
            return self._homes[array].before_saving
        if nest and not nest.changing.isdisjoint(allocation.length.free):
            self.resized.add(array)
        return (allocation,)

    def _step(self, step: Step, context: _Context) -> Pair:
        match statement := step.statement:
            case Loop() if context.site.nest is None:
                return self._outermost(step, context)
            case Loop():
                return self._inner_loop(step, context)
            case If():
                return self._branch(statement, step, context)
            case Allocate():
                return Pair(self._allocation(statement, context), ())
        saving: list[Statement] = []
        undoing: list[Statement] = []
        restored = context.to_restore(step)
        for store in (s for s in stores_in([statement]) if s.array in restored):
            pair = self._log(statement, store, context.site)
            saving += pair.forward
            undoing += pair.backward
        return Pair((*saving, statement), tuple(undoing))

    def _log(self, statement: Statement, store: Store, site: Site) -> Pair:
        """Saves what a store will overwrite, and puts that back."""
        length = None
        if isinstance(statement, Map | Contract):
            length = statement.length if isinstance(statement, Map) else statement.columns.stop
        slot = site.slot(f"{store.array.name}_before", store.array.dtype, length or ONE)
        index = slot.at(POSITION) if length else slot.at()
        self._logs[slot.array] = store

        def each(one: Store) -> Statement:
            return Map(length, stores=(one,)) if length else one

        saving = Store(slot.array, index, load(store.array, store.index, store.guard))
        undoing = replace(store, value=load(slot.array, index))
        return Pair((*slot.before_saving, each(saving)), (*slot.before_loading, each(undoing)))

    def _branch(self, branch: If, step: Step, context: _Context) -> Pair:
        inside = replace(context, site=replace(context.site, is_conditional=True))
        reverse = If(branch.test, (), (), step.merged)
        chosen, otherwise = (
            self._apart(scope, inside, (), region.results)[0]
            for scope, region in zip(step.scopes, regions(reverse), strict=True)
        )
        return Pair(
            (replace(branch, chosen=chosen.forward, otherwise=otherwise.forward),),
            (replace(reverse, chosen=chosen.backward, otherwise=otherwise.backward),),
        )

    # ---- Loops ----

    def _unread(self, step: Step) -> set[Array]:
        """What the loop stores only for the statements after it."""
        return (
            written_arrays([step.statement]) - {*step.scopes[0].private} - reads([step.statement])
        )

    def _as_it_is(self, step: Step) -> Block:
        """The loop's body, with scratch arrays that the later run of it doesn't share."""
        others = {array: replace(array) for array in step.scopes[0].private}
        return renamed(_loop_of(step).body, others)

    def _iteration(self, step: Step, context: _Context, site: Site) -> Pair:
        loop, (scope,) = _loop_of(step), step.scopes
        given, ends = [c.symbol for c in loop.carried], [c.next for c in step.carried]
        if context.to_restore(step):
            maps = (each for each in descend(loop.body) if isinstance(each, Map | Contract))
            rows = context.rows | {store.array for each in maps for store in each.stores}
            pair, symbols = self._apart(scope, replace(context, site=site, rows=rows), given, ends)
        else:
            replay, symbols = self.in_one_scope(scope), Symbols(site, given)
            rerun = again(replay.forward, self._unread(step), checks=step is self.run_once)
            needed = reads((*rerun, *replay.backward)).union(*(end.free for end in ends))
            backward = (*symbols.restored(needed, 0), *rerun, *replay.backward)
            pair = Pair((*self._as_it_is(step), *symbols.saves), backward)
        self._variables[step] = written_arrays(symbols.saves)
        return pair

    def _takes_any_order(self, step: Step, context: _Context) -> bool:
        restored, scopes = context.to_restore(step), step.scopes[0].nested()
        if step.is_recurrent or _loop_of(step).leave is not FALSE:
            return False
        is_reusing = restored and any(set(scope.locals) - _movable(scope) for scope in scopes)
        return restored | step.was_active <= step.own_parts and not is_reusing

    def _both_ways(self, step: Step, context: _Context, site: Site) -> Pair:
        assert site.nest
        body = self._iteration(step, context, site)
        loop, stop = noting_its_end(replace(_loop_of(step), body=body.forward))
        fixed, carried = without_constants(step.carried)
        back = Loop(loop.counter, loop.start, stop, body.backward, carried, where=loop.where)
        if self._takes_any_order(step, context) and site.nest.tops.isdisjoint(writes(back.body)):
            stored, apart = written_arrays(back.body), slabs(back.counter, back.body)
            back = replace(back, disjoint=tuple(array for array in apart if array in stored))
        else:
            back = downwards(back)
        return Pair((loop,), (*fixed, back))

    def _outermost(self, step: Step, context: _Context) -> Pair:
        loop = _loop_of(step)
        state = self._state(step, context)
        if step in self._findings.appetites and state is not None:
            fixed, carried = without_constants(step.carried)
            iteration, unread = partial(self._iteration, step, context), self._unread(step)
            pair = checkpointed(
                loop, carried, iteration, self._findings.appetites[step], state, unread
            )
            return Pair(pair.forward, (*fixed, *pair.backward))
        count = trip_count(loop) if loop.leave is FALSE or loop.stop.span[1] <= SHORT else None
        nest = self._nests[step] = Nest(writes([loop]), count, subtract(loop.counter, loop.start))
        (run,), backward = self._both_ways(step, context, Site.of(nest))
        if step is self.run_once:
            return Pair((), backward)
        run = with_blocks(run, lambda body: (*nest.growth, *body))
        return Pair((*nest.allocations, *nest.resets, run), backward)

    def _state(self, step: Step, context: _Context) -> dict[Array, Expr] | None:
        """The arrays to save so that the loop can start again. None if it changes their lengths."""
        needed, changing = context.to_restore(step), writes([step.statement])
        arrays = dict.fromkeys(s.array for s in stores_in([step.statement]) if s.array in needed)
        state = {array: self._lengths[array] for array in arrays}
        return state if all(changing.isdisjoint(n.free) for n in state.values()) else None

    def _has_own_state(self, step: Step, context: _Context) -> bool:
        """Whether it has variables, and overwrites only arrays that each iteration fills anew."""
        loop, needed, nest = _loop_of(step), context.to_restore(step), context.site.nest
        counters = {POSITION, *(s.counter for s in descend(loop.body) if isinstance(s, Loop))}

        def fills(store: Store) -> bool:
            moving = store.index.free & {POSITION, *(nest.changing if nest else ())}
            return bool(moving) and moving <= counters

        stores = [store for store in stores_in([loop]) if store.array in needed]
        is_rewritten = bool(loop.carried) or any(loop.counter not in s.index.free for s in stores)
        is_long = trip_count(loop).span[1] > SHORT
        return is_long and is_rewritten and all(s.array.capacity or fills(s) for s in stores)

    def _inner_loop(self, step: Step, context: _Context) -> Pair:
        loop = _loop_of(step)
        state = self._state(step, context) if self._has_own_state(step, context) else None
        if state is None:
            site, checks = context.site.within(loop)
            pair = self._both_ways(step, context, site)
            return Pair((*checks, *pair.forward), pair.backward)
        saved, pair = (
            snapshot(context.site, state),
            self._outermost(step, replace(context, site=Site())),
        )
        # The first run's results may be in scope, and the second needs none.
        finals = {each.final: symbol(each.final.label, each.final.dtype) for each in loop.carried}
        rerun = (_with_finals(s, finals) for s in again(pair.forward, self._unread(step)))
        return Pair(
            (*saved.forward, replace(loop, body=self._as_it_is(step))),
            (*saved.backward, *rerun, *pair.backward),
        )

    def findings(self, used: Set[Item]) -> _Findings:
        """`used` is what the reverse reads."""
        unused = {array for array, home in self._homes.items() if home.array not in used}
        return _Findings(unused, self._long_tapes(used))

    def _long_tapes(self, used: Set[Item]) -> dict[Step, list[Expr]]:
        """For each loop that deserves checkpoints, what an iteration adds to each of its tapes."""
        found, homes = {}, {home.array for home in self._homes.values()}
        for step, nest in self._nests.items():
            loop, tapes = _loop_of(step), [array for array in nest.appetites if array in used]
            appetites, count = [nest.appetites[array] for array in tapes], trip_count(loop)
            # The log of a store that moves along an array is no longer than that array.
            has_state = any(
                loop.counter not in self._logs[array].index.free
                if array in self._logs
                else array in self._variables[step] | homes
                for array in tapes
            )
            most = sum(each.span[1] for each in appetites)
            is_usual = loop.leave is FALSE and count.span[1] <= MAX_SIZE and most <= _FEW
            if has_state and not is_usual and most * count.span[1] > TAPE_ELEMENTS:
                found[step] = appetites
        return found


def _with_finals(statement: Statement, finals: Mapping[Expr, Expr]) -> Statement:
    if not isinstance(statement, Loop):
        return statement
    carried = (
        replace(each, final=finals.get(each.final, each.final)) for each in statement.carried
    )
    return replace(statement, carried=tuple(carried))


def _keeping(block: Block, arrays: Set[Array]) -> Block:
    return tuple(
        replace(statement, keeps=True)
        if isinstance(statement, Allocate) and statement.array in arrays
        else with_blocks(statement, partial(_keeping, arrays=arrays))
        for statement in block
    )


def _with_calls_kept(block: Block) -> Block:
    """A further derivative would read the inputs of each `grad`, so pruning must not drop those."""
    return tuple(
        Check(rule, "value", "")
        if (rule := called_rule(each))
        else with_blocks(each, _with_calls_kept)
        for each in block
    )


def _is_only_for_its_reverse(step: Step, scope: Scope, outputs: Set[Item]) -> bool:
    """Of the last statement. Such a loop is run just once, an iteration before each reverse."""
    loop = step.statement
    if not isinstance(loop, Loop) or loop.carried or loop.leave is not FALSE or step.was_read:
        return False
    needed = reads(scope.adjoints[-1]) | outputs
    stored = written_arrays([loop])
    return bool(stored) and stored.isdisjoint(needed) and step.was_active <= step.own_parts


def taped(
    scope: Scope, lengths: Mapping[Array, Expr], gradients: tuple[Lazy, ...], kept: Sequence[Lazy]
) -> Computation:
    """What the reverse reads shows only after pruning, so a loop takes a second round."""
    outputs = frozenset[Item]().union(*(each.expr.free for each in (*gradients, *kept)))
    is_run_once = scope.steps and _is_only_for_its_reverse(scope.steps[-1], scope, outputs)
    tape = _Tape(lengths, _Findings(), scope.steps[-1] if is_run_once else None)
    forward, backward = tape.in_one_scope(scope)
    if findings := tape.findings(reads(pruned(_with_calls_kept(backward), outputs))):
        tape = _Tape(lengths, findings, tape.run_once)
        forward, backward = tape.in_one_scope(scope)
    statements = (step.statement for inner in scope.nested() for step in inner.steps)
    counts = Counter(s.array for s in statements if isinstance(s, Allocate))
    resized = tape.resized | {array for array, count in counts.items() if count > 1}
    return Computation(_keeping((*forward, *backward), resized), gradients)
