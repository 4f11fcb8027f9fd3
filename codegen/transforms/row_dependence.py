"""What differs between the rows of a loop, and which of its statements the rows can do together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ..ir.algebra import FALSE, load
from ..ir.contractions import is_simple_pairing, outer_product
from ..ir.footprints import slabs
from ..ir.nodes import Array, Expr
from ..ir.statements import (
    Allocate,
    Block,
    Bound,
    CallC,
    Check,
    Contract,
    If,
    Let,
    Loop,
    Statement,
)
from ..ir.traversal import (
    allocated_in,
    children,
    contracts,
    descend,
    mentions,
    reads,
    results,
    stores_in,
    writes,
    written_arrays,
)

Item = Expr | Array


def _is_only_added_to(array: Array, block: Block) -> bool:
    stores = [store for store in stores_in(block) if store.array is array]
    for store in stores:
        old = load(array, store.index, store.guard)
        total, parts = store.value, [store.index, store.guard]
        while total.op == "add":
            total, term = total.args
            parts.append(term)
        if total is not old or any(array in part.free for part in parts):
            return False
    return mentions(block)[array] == 2 * len(stores)


def can_go_ahead(statement: Statement, earlier: Sequence[Statement]) -> bool:
    """Whether a statement that all rows share may come before some of their own."""
    is_checked = any(isinstance(each, Check) for each in descend(earlier))
    may_be_unsafe = is_checked and any(isinstance(item, Array) for item in reads([statement]))
    return not may_be_unsafe and reads(earlier).isdisjoint(writes([statement]))


def _holds_row_products(statement: Statement) -> bool:
    found = contracts([statement])
    return bool(found) and not any(each.rows for each in found)


class RowDependence:
    """`everywhere` has the mentions of arrays in the whole program."""

    def __init__(self, loop: Loop, everywhere: Counter[Array]) -> None:
        self._loop, self._everywhere = loop, everywhere
        self._private = set(allocated_in(loop.body))
        shared = written_arrays(loop.body) - self._private
        # Rows meet in these. That is allowed only if they add to them, as a gradient's rows do.
        self.accumulated = shared - {*loop.disjoint, *slabs(loop.counter, loop.body)}
        self._varying: set[Item] = {loop.counter, *shared}
        known = 0
        while known != len(self._varying):
            known = len(self._varying)
            self._spread(loop.body)

    def varies(self, *items: Item) -> bool:
        free = (item.free if isinstance(item, Expr) else {item} for item in items)
        return not all(map(self._varying.isdisjoint, free))

    def is_uniform(self, statement: Statement) -> bool:
        """Whether once will do for all rows."""
        if isinstance(statement, Allocate):
            return not self.varies(statement.length)
        return self._varying.isdisjoint(reads([statement]) | writes([statement]))

    def _can_split(self, statement: Statement) -> bool:
        """Whether it is a loop or a branch around a product, and all rows take it alike."""
        if not isinstance(statement, Loop | If) or not _holds_row_products(statement):
            return False
        if isinstance(statement, If):
            return not self.varies(statement.test)
        is_plain = statement.leave is FALSE and not outer_product(statement)
        return is_plain and not self.varies(statement.start, statement.stop)

    def _spread(self, block: Block) -> None:
        for statement in block:
            if isinstance(statement, Bound) and statement.is_uniform:
                continue
            if not self._can_split(statement):
                if not self.is_uniform(statement):
                    self._varying |= writes([statement]) - self._own_indices(statement)
                continue
            self._spread(children(statement))
            for each in statement.carried if isinstance(statement, Loop) else ():
                if self.varies(each.initial, each.next):
                    self._varying |= {each.symbol, each.final}
            for merged in statement.merged if isinstance(statement, If) else ():
                if self.varies(merged.chosen, merged.otherwise):
                    self._varying.add(merged.symbol)

    @staticmethod
    def _own_indices(statement: Statement) -> set[Item]:
        inside: set[Item] = {item for item in writes([statement]) if isinstance(item, Expr)}
        return inside.difference(results(statement))

    @cached_property
    def _grouped(self) -> set[Item]:
        """The symbols that are the same within each group of rows."""
        found: set[Item] = set()
        for each in descend(self._loop.body):
            if isinstance(each, Bound) or (
                isinstance(each, Let) and each.value.free & self._varying <= found
            ):
                found.add(each.symbol)
        return found

    def _is_grouped(self, *ends: Expr) -> bool:
        return all(end in self._grouped or not self.varies(end) for end in ends)

    def _is_matrix_product(self, contract: Contract) -> bool:
        ends = (*contract.columns[1:], *contract.depth[1:])
        meeting = (self.accumulated & writes([contract])).difference(
            slabs(self._loop.counter, (contract,))
        )
        if meeting or not self._is_grouped(*ends):
            return False
        is_paired = is_simple_pairing(contract.term, self._varying)
        return is_paired and self.varies(contract.term)

    def _adds_outer_products(self, loop: Loop) -> bool:
        contract = outer_product(loop)
        if not contract or not writes(contract.stores) <= self.accumulated:
            return False
        places = [part for store in contract.stores for part in (store.index, store.guard)]
        is_plain = all(store.value.args[1] is contract.total for store in contract.stores)
        ends = loop.start, loop.stop, *contract.columns[1:]
        return is_plain and not self.varies(*places) and self._is_grouped(*ends)

    def is_joint(self, statement: Statement) -> bool:
        """Whether it is to be done for all rows at once, though they differ."""
        if self.is_uniform(statement):
            return False
        if isinstance(statement, Contract):
            return not statement.rows and self._is_matrix_product(statement)
        if isinstance(statement, Loop) and self._adds_outer_products(statement):
            return True
        return isinstance(statement, Bound) or self._can_split(statement)

    def _steps(self, block: Block) -> Iterator[Statement]:
        for statement in block:
            is_split = self._can_split(statement) and not self.is_uniform(statement)
            yield from self._steps(children(statement)) if is_split else [statement]

    def _can_have_copies(self, steps: Block) -> bool:
        """Each scratch array needs one length for all rows, unless only one step knows of it."""
        lengths, body = dict[Array, Expr](), self._loop.body
        changing = writes(body).difference(*map(results, body))
        for step in steps:
            if isinstance(step, Allocate):
                if (
                    self.varies(step.length)
                    or (self.varies(step.array) and not changing.isdisjoint(step.length.free))
                    or lengths.setdefault(step.array, step.length) is not step.length
                ):
                    return False
                continue
            inside = allocated_in([step])
            if inside and any(mentions([step])[a] != self._everywhere[a] for a in inside):
                return False
        return True

    def gains_from_blocks(self) -> bool:
        """Whether rows can run together, and a matrix product would come of it."""
        loop, steps = self._loop, tuple(self._steps(self._loop.body))
        if not any(self.is_joint(step) and not isinstance(step, Bound) for step in steps):
            return False
        own, variables = mentions([loop]), {each.symbol for each in loop.carried}
        if loop.leave is not FALSE or not variables.isdisjoint(reads(loop.body)):
            return False
        if any(isinstance(each, CallC) for each in descend(loop.body)):
            return False
        if any(own[array] != self._everywhere[array] for array in self._private):
            return False
        is_independent = all(_is_only_added_to(array, loop.body) for array in self.accumulated)
        return is_independent and self._can_have_copies(steps)


def with_uniform_first(loop: Loop) -> Block:
    """Moves out of the loop all that is the same for every row, unless some of that can't move."""
    dependence = RowDependence(loop, mentions([loop]))
    first: list[Statement] = []
    rest: list[Statement] = []
    for statement in loop.body:
        is_own = isinstance(statement, Allocate) and dependence.varies(statement.array)
        if is_own or not dependence.is_uniform(statement):
            rest.append(statement)
        elif can_go_ahead(statement, rest):
            first.append(statement)
        else:
            return (loop,)
    return (*first, replace(loop, body=tuple(rest)))
