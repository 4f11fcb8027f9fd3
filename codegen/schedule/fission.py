"""Runs a block of rows one statement at a time, so that a contraction meets them all at once.

    for r in begin..end:                    for r in begin..end: t[r, :] = norm(x[r, :])
        t[:] = norm(x[r, :])                contract r in begin..end: y[r, :] = t[r, :] @ w
        contract: y[r, :] = t[:] @ w

What passes from one part to the next gets a copy for each row. What is the same for all rows is
done once. Loops and branches that all rows take alike are split in the same way, from within.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import ZERO, Rewriter, add, both, compare, integer, load, multiply
from ..ir.contractions import outer_product
from ..ir.lengths import distance, padded, pieces
from ..ir.nodes import POSITION, Array, Expr, symbol, symbol_like
from ..ir.renaming import relocate, renamed
from ..ir.statements import (
    ROW_GROUP,
    Allocate,
    Block,
    Bound,
    Carried,
    Contract,
    If,
    Let,
    Loop,
    Map,
    Range,
    Reduction,
    ReductionKind,
    Statement,
    Store,
)
from ..ir.traversal import mentions, reads, results, rewrite_contract, stores_in, writes
from ..transforms.row_dependence import RowDependence, can_go_ahead

Segment = list[Statement]  # for one row after another


def _zero_unless(inside: Expr, index: Expr, term: Expr) -> Expr:
    def guarded(expr: Expr) -> Expr:
        is_along = expr.op == "load" and index in expr.args[0].free
        return load(expr.detail, expr.args[0], both(expr.args[1], inside)) if is_along else expr

    return Rewriter({}, guarded)(term)


class Fission:
    """`rows` has the loop's own counter, and a block has at most `height` of them."""

    def __init__(self, loop: Loop, dependence: RowDependence, rows: Range, height: Expr) -> None:
        self._dependence, self._rows, self._height = dependence, rows, height
        self._local_row = algebra.subtract(rows.counter, rows.start)
        self._count = distance(rows.start, rows.stop, height)
        self._mentions = mentions([loop])
        self._by_row: dict[Expr, Array] = {}  # where each row keeps the value of a symbol
        self._allocations: list[Allocate] = []
        self.pitches: dict[Array, Expr] = {}  # of the arrays that have a copy for each row
        self._loop = loop

    def statements(self, carried: Sequence[Carried]) -> Block:
        """The last of them has the loop's variables."""
        body = self._block(self._loop.body, carried=carried)

        def moved(array: Array, index: Expr) -> tuple[Array, Expr]:
            pitch = self.pitches.get(array)
            return array, add(multiply(self._local_row, pitch), index) if pitch else index

        on_heap = {array: replace(array, capacity=None) for array in self.pitches}
        return (*self._allocations, *renamed(relocate(body, moved), on_heap))

    def _keep(self, name: Expr, value: Expr) -> Store:
        if name not in self._by_row:
            self._by_row[name] = Array(f"{name.label or 'value'}_by_row", name.dtype, "scratch")
            self._allocations.append(Allocate(self._by_row[name], self._height))
        return Store(self._by_row[name], self._local_row, value)

    def _kept(self, statements: Segment, roots: Iterable[Expr] = ()) -> dict[Expr, Expr]:
        """The loads of the symbols that earlier parts defined for these statements."""
        used = reads(statements).union(*(root.free for root in roots)) - writes(statements)
        return {
            name: load(array, self._local_row)
            for name, array in self._by_row.items()
            if name in used
        }

    def _for_each_row(self, run: Segment, carried: Sequence[Carried] = ()) -> Loop:
        kept = self._kept(run, (each.next for each in carried))
        keeping = (self._keep(name, name) for statement in run for name in results(statement))
        body = (*map(Let, kept, kept.values()), *run, *keeping)
        stored = dict.fromkeys(store.array for store in stores_in(body))
        disjoint = tuple(array for array in stored if array not in self._dependence.accumulated)
        return Loop(*self._rows, body, tuple(carried), disjoint=disjoint)

    def _extreme(self, kind: ReductionKind, name: Expr, rows: Range, found: Expr) -> Map:
        """`rows` counts from the start of the block."""
        value = load(self._by_row[name], add(POSITION, rows.start))
        return Map(distance(*rows[1:], self._height), reductions=(Reduction(kind, found, value),))

    def _widened(self, bound: Bound) -> Statement:
        """It comes after the rows' own values of the bound."""
        name, size = bound.symbol, integer(ROW_GROUP)
        if bound.is_uniform:
            made = self._extreme(bound.kind, name, Range(POSITION, ZERO, self._count), name)
            del self._by_row[name]
            return made
        groups, found = pieces(self._count, size), symbol_like(name)
        group = algebra.counter("group", ZERO, groups)
        start = multiply(group, size)
        rows = Range(POSITION, start, algebra.minimum(add(start, size), self._count))
        extreme = self._extreme(bound.kind, name, rows, found)
        fill = Map(extreme.length, stores=(Store(self._by_row[name], add(POSITION, start), found),))
        return Loop(group, ZERO, groups, (extreme, fill))

    def _with_kept_values(self, contract: Contract) -> Contract:
        return rewrite_contract(contract, Rewriter(self._kept([contract])))

    def _hull_end(self, kind: ReductionKind, end: Expr, block: list[Statement]) -> Expr:
        if not self._dependence.varies(end):
            return end
        found = symbol_like(end)
        block.append(self._extreme(kind, end, Range(POSITION, ZERO, self._count), found))
        return found

    def _swapped(self, loop: Loop, contract: Contract) -> Block:
        """The outer products of all the rows add up to one product, whose depth is the rows."""
        ranges, term = [Range(loop.counter, loop.start, loop.stop), contract.columns], contract.term
        made: list[Statement] = []
        for place, (index, start, stop) in enumerate(ranges):
            if self._dependence.varies(start, stop):
                least, most = self._hull_end("min", start, made), self._hull_end("max", stop, made)
                inside = both(compare("less_equal", start, index), compare("less", index, stop))
                ranges[place], term = Range(index, least, most), _zero_unless(inside, index, term)
        contract = replace(contract, columns=ranges[1], depth=self._rows, term=term)
        body = (self._with_kept_values(contract),)
        return (*made, replace(loop, start=ranges[0].start, stop=ranges[0].stop, body=body))

    def _split_loop(self, loop: Loop) -> Iterator[Statement]:
        own = [each for each in loop.carried if self._dependence.varies(each.symbol)]
        if own:
            yield self._for_each_row([self._keep(each.symbol, each.initial) for each in own])
        # The variables change together, so every next value is known before the first is kept.
        nexts = [Let(symbol(each.symbol.label, each.symbol.dtype), each.next) for each in own]
        ending: Segment = [*nexts, *(self._keep(c.symbol, n.symbol) for c, n in zip(own, nexts))]
        uniform = tuple(each for each in loop.carried if each not in own)
        yield replace(loop, body=self._block(loop.body, ending), carried=uniform, disjoint=())
        self._by_row |= {each.final: self._by_row[each.symbol] for each in own}

    def _split_branch(self, branch: If) -> If:
        own = [each for each in branch.merged if self._dependence.varies(each.symbol)]
        chosen = self._block(branch.chosen, [self._keep(m.symbol, m.chosen) for m in own])
        other = self._block(branch.otherwise, [self._keep(m.symbol, m.otherwise) for m in own])
        uniform = tuple(each for each in branch.merged if each not in own)
        return replace(branch, chosen=chosen, otherwise=other, merged=uniform)

    def _together(self, statement: Statement) -> Iterable[Statement]:
        match statement:
            case Bound():
                return [self._widened(statement)]
            case Contract():
                return [replace(self._with_kept_values(statement), rows=self._rows)]
            case If():
                return [self._split_branch(statement)]
        assert isinstance(statement, Loop)
        inner = outer_product(statement)
        return self._swapped(statement, inner) if inner else self._split_loop(statement)

    def _parts(self, block: Block) -> tuple[list[Segment | Statement], Segment]:
        """The last run comes apart, as it may be empty."""
        parts: list[Segment | Statement] = []
        run: Segment = []
        for statement in block:
            is_joint = self._dependence.is_joint(statement)
            if not is_joint and not self._dependence.is_uniform(statement):
                run.append(statement)
                continue
            if is_joint and isinstance(statement, Bound):
                run.append(Let(statement.symbol, statement.value))
            if run and (is_joint or not can_go_ahead(statement, run)):
                parts.append(run)
                run = []
            parts.append(statement)
        return parts, run

    def _for_all_rows(self, allocation: Allocate) -> Allocate:
        length = allocation.length
        pitch = self.pitches[allocation.array] = length if length.span[1] < 16 else padded(length)
        return replace(allocation, length=multiply(pitch, self._height))

    def _block(
        self, block: Block, ending: Sequence[Statement] = (), carried: Sequence[Carried] = ()
    ) -> Block:
        parts, last = self._parts(block)
        runs = [(run, mentions(run)) for run in (*parts, last) if isinstance(run, list)]
        made: list[Statement] = []
        for part in parts:
            if isinstance(part, list):
                made.append(self._for_each_row(part))
            elif isinstance(part, Allocate) and self._dependence.varies(part.array):
                others = self._mentions[part.array] - 1
                if only := next((run for run, own in runs if own[part.array] == others > 0), None):
                    only.insert(0, part)
                else:
                    made.append(self._for_all_rows(part))
            else:
                made += self._together(part) if self._dependence.is_joint(part) else [part]
        if last or ending or carried:
            made.append(self._for_each_row([*last, *ending], carried))
        return tuple(made)
