"""A program as reverse mode sees it: with what each statement may overwrite, and with room between
the statements for the code that passes their adjoints on."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field

from ..dtypes import INT64
from ..ir import algebra
from ..ir.algebra import ONE, ZERO, load
from ..ir.footprints import slabs
from ..ir.lengths import clamped
from ..ir.nodes import MAX_LENGTH, Array, Expr
from ..ir.statements import Allocate, Block, CallC, Carried, If, Loop, Merged, Statement, Store
from ..ir.traversal import descend, mentions, reads, regions, stores_in, with_blocks, written_arrays
from .computation import Item, holder
from .marks import called_rule, rule_of


@dataclass(eq=False)
class Step:
    """A forward statement."""

    statement: Statement
    scopes: "list[Scope]"
    was_read: set[Array]  # of the arrays that it changes, those whose old contents had a use
    was_active: set[Array]  # and those whose old contents may have an adjoint
    own_parts: set[Array]  # of a loop: the arrays in which no two iterations meet
    # From the sweep: the adjoints that a loop's reverse carries, or that a branch's gives.
    carried: tuple[Carried, ...] = ()
    merged: tuple[Merged, ...] = ()
    is_recurrent: bool = False  # whether an adjoint passes from one iteration to another


@dataclass(eq=False)
class Scope:
    """A forward block. `adjoints[k]` is to run with memory as it was before `steps[k]`."""

    steps: list[Step]
    locals: list[Array]  # which nothing outside it knows of, and no scope inside it has to itself
    adjoints: list[list[Statement]] = field(init=False)

    def __post_init__(self) -> None:
        self.adjoints = [[] for _ in range(len(self.steps) + 1)]

    def nested(self) -> "Iterator[Scope]":
        yield self
        for step in self.steps:
            for scope in step.scopes:
                yield from scope.nested()

    @property
    def private(self) -> list[Array]:
        return [array for scope in self.nested() for array in scope.locals]


def _scratch_in(block: Block) -> list[Array]:
    found = (s.array for s in descend(block) if isinstance(s, Allocate | Store))
    return list(dict.fromkeys(found))


def _inner_blocks(statement: Statement) -> list[Block]:
    return (
        [region.body for region in regions(statement)] if isinstance(statement, Loop | If) else []
    )


def _owned(block: Block, everywhere: Counter[Array], is_whole: bool) -> list[Array]:
    def all_within(inner: Block) -> list[Array]:
        counts = mentions(inner)
        return [array for array in _scratch_in(inner) if counts[array] == everywhere[array]]

    deeper = {a for s in block for inner in _inner_blocks(s) for a in all_within(inner)}
    own = _scratch_in(block) if is_whole else all_within(block)
    return [array for array in own if array not in deeper]


def _everywhere(body: Block, outside: Sequence[Expr]) -> Counter[Array]:
    """`outside` are read after the body."""
    return mentions(body) + Counter(array for expr in outside for array in expr.arrays)


def with_known_lengths(body: Block, outside: Sequence[Expr]) -> tuple[Block, dict[Array, Expr]]:
    """An expression for the length of each scratch array, which holds wherever that is used.

    An array that is allocated in several places, or deeper than it is used, notes its greatest."""
    everywhere, lengths = _everywhere(body, outside), dict[Array, Expr]()
    counts = Counter(s.array for s in descend(body) if isinstance(s, Allocate))
    notes: dict[Array, Array] = {}

    def noting(statement: Statement) -> Block:
        if not isinstance(statement, Allocate) or statement.array not in notes:
            return (with_blocks(statement, measured) if _inner_blocks(statement) else statement,)
        note = notes[statement.array]
        return statement, Store(note, ZERO, algebra.maximum(load(note, ZERO), statement.length))

    def measured(block: Block, is_whole: bool = False) -> Block:
        direct = {s.array: s.length for s in block if isinstance(s, Allocate)}
        starts: list[Statement] = []
        for array in _owned(block, everywhere, is_whole):
            if counts[array] == 1 and array in direct:
                lengths[array] = direct[array]
            elif array.capacity:
                lengths[array] = algebra.integer(array.capacity)
            else:
                note = notes[array] = Array(f"{array.name}_length", INT64, "scratch", 1)
                lengths[array] = clamped(load(note, ZERO), ZERO, algebra.integer(MAX_LENGTH))
                lengths[note] = ONE
                starts += Allocate(array, ZERO), Allocate(note, ONE), Store(note, ZERO, ZERO)
        return (*starts, *(made for statement in block for made in noting(statement)))

    return measured(body, is_whole=True), lengths


class _History:
    """What the statements so far have done, and the earlier iterations of their loops."""

    def __init__(self, everywhere: Counter[Array], active: Set[Item]) -> None:
        self._everywhere, self._active = everywhere, active
        self._read, self._stored, self._has_adjoint = set[Item](), set[Item](), set[Item]()

    def _given_adjoints(self, statement: Statement) -> Iterator[Item]:
        for each in descend([statement]):
            if isinstance(each, Store) and each.value in self._active:
                yield each.array
            elif rule := called_rule(each):
                yield from (holder(result.expr) for result in rule_of(rule).results(rule))

    def scope(self, block: Block, *, is_whole: bool = False) -> Scope:
        return Scope(list(map(self._step, block)), _owned(block, self._everywhere, is_whole))

    def _step(self, statement: Statement) -> Step:
        stored = {store.array for store in stores_in([statement])}
        read, active = reads([statement]), set(self._given_adjoints(statement))
        if isinstance(statement, Loop):
            step = self._loop(statement, read, active)
        else:
            was_read = stored & (self._read if isinstance(statement, If) else self._read | read)
            step = Step(statement, [], was_read, stored & self._has_adjoint, set())
            step.scopes = list(map(self.scope, _inner_blocks(statement)))
        self._read |= read
        self._stored |= written_arrays([statement]) if isinstance(statement, CallC) else stored
        self._has_adjoint |= active
        return step

    def _loop(self, loop: Loop, read: Set[Item], active: Set[Item]) -> Step:
        inside = mentions(loop.body)
        lasting = {a for a in written_arrays(loop.body) if inside[a] != self._everywhere[a]}
        own_parts = lasting & {*loop.disjoint, *slabs(loop.counter, loop.body)}
        own_parts -= {array for end in regions(loop)[0].results for array in end.arrays}
        repeated = lasting - own_parts
        self._read |= repeated & read
        self._stored |= repeated
        self._has_adjoint |= repeated & active
        was_read = lasting & (self._read | (self._stored & read))
        step = Step(loop, [], was_read, lasting & self._has_adjoint, own_parts)
        step.scopes = [self.scope(loop.body)]
        return step


def scope_of(body: Block, outside: Sequence[Expr], active: Set[Item]) -> Scope:
    everywhere = _everywhere(body, outside)
    return _History(everywhere, active).scope(body, is_whole=True)
