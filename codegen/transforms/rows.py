"""Merges the loops over rows around a contraction, so that no table lies between them.

    allocate d[m * n]                             for r in 0..m:
    for r in 0..m:                                    allocate d[n]
        contract: d[r * n + i] = sum(...)             contract: d[i] = sum(...)
    for r in 0..m:                                    y[r] = argmin d[i]
        y[r] = argmin d[r * n + i]

What a later loop needs whole, as attention does its keys, goes first and stays apart.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..ir import algebra
from ..ir.algebra import FALSE, ZERO, Rewriter
from ..ir.contractions import outer_product
from ..ir.footprints import slabs, within_slab
from ..ir.lengths import element_count
from ..ir.nodes import POSITION, Array, Expr, new_scratch
from ..ir.ranges import always_equal
from ..ir.renaming import relocate
from ..ir.statements import Allocate, Block, Check, Loop, Map, Program, Statement
from ..ir.traversal import (
    contracts,
    descend,
    mentions,
    reads,
    results,
    rewrite,
    with_blocks,
    writes,
)

_MAX_MEMBERS = 48  # which keeps a long formula's build time linear


@dataclass(frozen=True, eq=False)
class _Step:
    statement: Statement

    @cached_property
    def reads(self) -> set[Expr | Array]:
        return reads([self.statement]) - (self.all_writes - self.writes)

    @cached_property
    def all_writes(self) -> set[Expr | Array]:
        return writes([self.statement])

    @cached_property
    def writes(self) -> set[Expr | Array]:
        """What later statements can see."""
        shown = results(self.statement)
        return {item for item in self.all_writes if isinstance(item, Array) or item in shown}

    @cached_property
    def checks(self) -> list[Check]:
        return [each for each in descend([self.statement]) if isinstance(each, Check)]

    def shared_with(self, other: "_Step") -> set[Expr | Array]:
        return (self.writes & (other.reads | other.writes)) | (self.reads & other.writes)

    def must_follow(self, earlier: "_Step") -> bool:
        # A check may be what makes a later load safe.
        is_protected = bool(earlier.checks) and any(isinstance(each, Array) for each in self.reads)
        is_copy = not self.all_writes.isdisjoint(earlier.all_writes)
        return is_protected or is_copy or bool(self.shared_with(earlier))

    @cached_property
    def row_count(self) -> Expr | None:
        match self.statement:
            case Loop(start=start, carried=(), leave=leave) if start is ZERO and leave is FALSE:
                is_plain = not self.statement.stop.arrays and not outer_product(self.statement)
                return self.statement.stop if is_plain else None
            case Map(length, (), (_,), ()):
                return length
        return None

    def iteration(self, row: Expr) -> Block:
        if isinstance(self.statement, Map):
            return rewrite(self.statement.stores, Rewriter({POSITION: row}))
        assert isinstance(self.statement, Loop)
        return rewrite(self.statement.body, Rewriter({self.statement.counter: row}))


def _can_join(early: _Step, late: _Step) -> bool:
    """Whether an iteration of the later loop needs only the same one of the earlier."""
    if not early.row_count or not late.row_count:
        return False
    if not always_equal(early.row_count, late.row_count):
        return False
    # A gradient runs a copy of a loop, with the same symbols, and those must stay in two scopes.
    if any(isinstance(item, Expr) for item in early.all_writes & late.all_writes):
        return False
    row = algebra.counter("row", ZERO, early.row_count)
    return late.shared_with(early) <= slabs(row, early.iteration(row) + late.iteration(row)).keys()


def _needed_first(group: Sequence[_Step], step: _Step, *, joins: bool) -> list[_Step]:
    """The members that must be finished before the step, with all that they depend on."""
    first: list[_Step] = []
    for member in reversed(group):
        is_apart = step.must_follow(member) and not (joins and _can_join(member, step))
        if is_apart or any(later.must_follow(member) for later in first):
            first.insert(0, member)
    return first


def _groups(steps: Sequence[_Step]) -> Iterator[list[_Step]]:
    group: list[_Step] = []
    for step in steps:
        count = step.row_count
        own = group[0].row_count if group else count
        joins = bool(count and own and always_equal(count, own)) and len(group) < _MAX_MEMBERS
        if isinstance(step.statement, Map):  # alone it is a vector loop, which is better
            joins = joins and any(step.shared_with(member) for member in group)
        elif count and not joins and contracts([step.statement]):
            yield group
            group, joins = [], True
        first = _needed_first(group, step, joins=joins)
        group = [member for member in group if member not in first]
        yield from _groups(first) if group else [first]
        if joins:
            group.append(step)
        else:
            yield [step]
    yield group


def _merged(group: Sequence[_Step]) -> Loop:
    loops = [step.statement for step in group if isinstance(step.statement, Loop)]
    disjoint = [array for loop in loops for array in loop.disjoint]
    body = tuple(each for step in group for each in step.iteration(loops[0].counter))
    where = next((loop.where for loop in loops if loop.where), None)
    return replace(loops[0], body=body, disjoint=tuple(dict.fromkeys(disjoint)), where=where)


class _Fuser:
    def __init__(self, block: Block, outputs: Collection[Expr | Array]) -> None:
        self._elsewhere = mentions(block) + Counter(a for a in outputs if isinstance(a, Array))

    def _shrunk(self, loop: Loop, before: list[Statement]) -> Loop:
        """An array that only the loop uses, a row at a time, becomes one row."""
        inside, rows, allocations = mentions([loop]), dict[Array, Array](), list[Allocate]()
        owned = slabs(loop.counter, loop.body)
        for allocation in [each for each in before if isinstance(each, Allocate)]:
            array = allocation.array
            shape = owned[array].shape if array in owned else None
            if shape and self._elsewhere[array] == inside[array] + 1:
                before.remove(allocation)
                length = element_count(shape)
                rows[array] = new_scratch(array.name, array.dtype, length.span[1])
                allocations.append(Allocate(rows[array], length))

        def moved(array: Array, index: Expr) -> tuple[Array, Expr]:
            return (
                (rows[array], within_slab(index, loop.counter)) if array in rows else (array, index)
            )

        body = relocate(loop.body, moved)
        body = (*allocations, *body)
        self._elsewhere += mentions(body) - inside
        disjoint = (array for array in loop.disjoint if array not in rows)
        return replace(loop, body=body, disjoint=tuple(disjoint))

    def block(self, block: Block) -> Block:
        if not contracts(block):
            return block
        made: list[Statement] = []
        for group in _groups(list(map(_Step, block))):
            statements = [step.statement for step in group]
            if len(group) > 1 and contracts(statements):
                statements = [self._shrunk(_merged(group), made)]
            made += (with_blocks(statement, self.block) for statement in statements)
        return tuple(made)


def with_rows_fused(block: Block, outputs: Collection[Expr | Array] = ()) -> Block:
    """`outputs` are read after the block."""
    return _Fuser(block, outputs).block(block)


def fuse_rows(program: Program) -> Program:
    return replace(program, body=with_rows_fused(program.body))
